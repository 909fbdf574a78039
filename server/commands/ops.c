#include <stdlib.h>

#include "api/reports/operators.h"
#include "ops/runtime/registry.h"
#include "server/command.h"

static int run(const cli_command *self, int argc, char **argv)
{
    bool as_json = false, lists_all = false;
    const cli_option options[] = {{"json", OPTION_SWITCH, &as_json, "List them as JSON"},
                                  {"all", OPTION_SWITCH, &lists_all,
                                   "Also list those that run only inside a model, such as loops"},
                                  {0}};
    api_env env;
    cli_operands names = parse_options(self, argc, argv, options, &env);
    if (names.count == 0 && !as_json) {
        for (size_t i = 0; i < (lists_all ? registry_total() : registry_size()); i++)
            printf("%-32s %s\n", registry_at(i)->name, registry_default(registry_at(i))->summary);
        return EXIT_SUCCESS;
    }

    arena memory;
    api_ctx api;
    arena_init(&memory, NULL, env.limits.max_request_memory);
    api_begin(&api, &env, &memory);
    bool done = true;
    if (names.count == 0) {
        api_reply reply = {&api.op};
        describe_operators(&reply);
        done = print_reply(&reply, false);
    }
    for (size_t i = 0; done && i < names.count; i++) {
        api_reply reply = {&api.op};
        done = describe_operator(names.words[i], &reply) && print_reply(&reply, !as_json);
    }
    arena_release(&memory);
    return done ? EXIT_SUCCESS : complain_of(&api.op.error);
}

const cli_command command_ops = {"ops", "[NAME...]", "List the operators, or describe some", NULL,
                                 run};

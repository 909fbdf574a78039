#include <stdlib.h>
#include <string.h>

#include "api/reports/operators.h"
#include "ops/runtime/operator_advice.h"
#include "ops/runtime/registry.h"
#include "server/command.h"

/* The dialect that the operands name, if that is all that they do. A dot may follow it, as the
 * shell's completion leaves one. */
static const op_dialect *dialect_among(cli_operands names)
{
    phrase name = {0};
    phrase_add(&name, "%s", names.count == 1 ? names.words[0] : "");
    char *dot = strrchr(name.text, '.');
    if (dot && !dot[1])
        *dot = '\0';
    return dialect_named(name.text);
}

static void list_operators(const op_dialect *dialect, bool lists_all)
{
    for (size_t i = 0; i < (lists_all ? registry_total() : registry_size()); i++) {
        const op_entry *op = registry_at(i);
        if (!dialect || op->home == dialect)
            printf("%-32s %s\n", op->name, registry_default(op)->summary);
    }
}

static void keep_dialect(json_t *list, const op_dialect *dialect)
{
    for (size_t i = json_array_size(list); dialect && i-- > 0;) {
        const json_t *own = json_object_get(json_array_get(list, i), "dialect");
        if (own && strcmp(json_string_value(own), dialect->name) != 0)
            json_array_remove(list, i);
    }
}

static int run(const cli_command *self, int argc, char **argv)
{
    bool as_json = false, lists_all = false;
    const cli_option options[] = {{"json", OPTION_SWITCH, &as_json, "List them as JSON"},
                                  {"all", OPTION_SWITCH, &lists_all,
                                   "Also list those that run only inside a model, such as loops"},
                                  {0}};
    api_env env;
    cli_operands names = parse_options(self, argc, argv, options, &env);
    const op_dialect *dialect = dialect_among(names);
    names.count -= dialect != NULL;
    if (names.count == 0 && !as_json) {
        list_operators(dialect, lists_all);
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
        keep_dialect(json_object_get(reply.root, "ops"), dialect);
        keep_dialect(json_object_get(reply.root, "model_ops"), dialect);
        done = print_reply(&reply, false);
    }
    for (size_t i = 0; done && i < names.count; i++) {
        api_reply reply = {&api.op};
        done = describe_operator(names.words[i], &reply) && print_reply(&reply, !as_json);
    }
    arena_release(&memory);
    return done ? EXIT_SUCCESS : complain_of(&api.op.error);
}

const cli_command command_ops = {
    "ops", "[DIALECT | NAME...]", "List the operators, or describe some",
    "  opserve ops tflite            lists that dialect\n"
    "  opserve ops tflite.CONV_2D    gives its inputs, attributes and an example\n",
    run};

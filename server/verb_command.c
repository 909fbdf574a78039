#include <stdlib.h>

#include "api/verb.h"
#include "server/command.h"

int run_verb_command(const cli_command *self, int argc, char **argv)
{
    api_env env;
    cli_operands operands = parse_options(self, argc, argv, NULL, &env);
    if (operands.count != 1)
        return complain("%s takes one case file, or - for standard input", self->name);

    arena memory;
    api_ctx api;
    arena_init(&memory, NULL, env.limits.max_request_memory);
    api_begin(&api, &env, &memory);
    byte_span text;
    api_case c;
    api_reply reply = {&api.op};
    bool done =
        read_file(&api.op, operands.words[0], &text) && case_parse(&api, text, (byte_span){0}, &c);
    c.wants_binary = false;
    done =
        done && verb_answer(&api, verb_find(self->name), &c, &reply) && print_reply(&reply, false);
    arena_release(&memory);
    return !done ? complain_of(&api.op.error) : reply.is_mismatch ? EXIT_MISMATCH : EXIT_SUCCESS;
}

#include <stdlib.h>

#include "api/case/case.h"
#include "api/case/write.h"
#include "ops/verify/generate.h"
#include "server/command.h"

static bool print_cases(api_ctx *api, const char *name, const char *arithmetic,
                        const char *datatype, size_t seed, size_t count)
{
    op_ctx *ctx = &api->op;
    const op_entry *op = registry_find(ctx, name);
    case_constraints constraints = {0};
    if (!op || !read_arithmetic(ctx, json_string(arithmetic), &constraints.arithmetic))
        return false;
    tensor typed = {.path = ""};
    if (datatype && !read_datatype(ctx, datatype, &typed))
        return false;
    constraints.dtypes = datatype ? DT_BIT(typed.dtype) : 0;
    for (size_t i = 0; i < count; i++) {
        arena_mark before = ctx->arena->top;
        generated_case generated;
        if (!generate_case(ctx, op, &constraints, seed, i, &generated))
            return false;
        api_reply reply = {ctx};
        reply.root = json_pack("{ss}", "id", ctx_printf(ctx, "%s-%zu-%zu", op->name, seed, i));
        json_object_update(reply.root, case_json(&reply, &generated.call, &generated.node));
        if (!print_reply(&reply, false))
            return false;
        arena_rewind(ctx->arena, before);
    }
    return true;
}

static int run(const cli_command *self, int argc, char **argv)
{
    size_t seed = 0, count = 20;
    const char *arithmetic = "reference", *datatype = NULL;
    const cli_option options[] = {
        {"seed", OPTION_COUNT, &seed, "The same seed gives the same suite"},
        {"count", OPTION_COUNT, &count, "How many cases", 1},
        {"arithmetic", OPTION_TEXT, &arithmetic, "Whose rounding the outputs follow"},
        {"datatype", OPTION_TEXT, &datatype, "Of the first input"},
        {0},
    };
    api_env env;
    cli_operands operands = parse_options(self, argc, argv, options, &env);
    if (operands.count != 1)
        return complain("cases takes one operator");
    arena memory;
    api_ctx api;
    arena_init(&memory, NULL, env.limits.max_request_memory);
    api_begin(&api, &env, &memory);
    bool done = print_cases(&api, operands.words[0], arithmetic, datatype, seed, count);
    arena_release(&memory);
    return done ? EXIT_SUCCESS : complain_of(&api.op.error);
}

const cli_command command_cases = {"cases", "OP", "Generate a suite of cases", NULL, run};

/* An uploaded .tflite, .circle or .onnx file: described, run on zeros, and opened in its turns and
 * steps. */
#include "ops/graph/execute.h"
#include "ops/graph/scratch.h"
#include "ops/runtime/arithmetics.h"
#include "tests/fuzz/support/fuzz.h"

static bool run_on_zeros(op_ctx *ctx, const graph *g, const arithmetic_def *base)
{
    tensor *inputs = ctx_alloc(ctx, g->input_count, sizeof *inputs);
    const op_arithmetic *arithmetics = arithmetic_throughout(ctx, g, base);
    const bool *wanted = tensor_mask(ctx, g, g->outputs, g->output_count);
    if (!inputs || !arithmetics || !wanted)
        return false;
    for (size_t i = 0; i < g->input_count; i++) {
        tensor *t = &inputs[i];
        *t = g->tensors[g->inputs[i]].tensor;
        t->shape.rank = t->shape.rank == RANK_UNKNOWN ? 0 : t->shape.rank;
        for (int axis = 0; axis < t->shape.rank; axis++)
            t->shape.dims[axis] = t->shape.dims[axis] == SIZE_UNKNOWN ? 2 : t->shape.dims[axis];
        if (!(t->data = ctx_zeroed(ctx, tensor_bytes(t), 1)))
            return false;
    }
    op_ctx planning = *ctx;
    if (!(planning.arena = nested_arena(ctx)))
        return false;
    const graph_plan *plan = graph_compile(
        &planning, g, &(plan_request){inputs, arithmetics, wanted, .most_variants = 2});
    graph_result result;
    return plan && graph_execute(ctx, plan, &(run_request){inputs, wanted}, &result);
}

/* Each of these unrolls the model's run. */
static void look_inside(fuzz_part model, size_t choice)
{
    const struct {
        const char *path;
        fuzz_part first, second;
    } requests[] = {
        {"/api/v1/run", FUZZ_TEXT("outputs", "*"), FUZZ_TEXT("turn", "all")},
        {"/api/v1/run", FUZZ_TEXT("steps", "2"), FUZZ_TEXT("step", "1")},
        {"/api/v1/extract", FUZZ_TEXT("steps", "2"), FUZZ_TEXT("node", "3")},
        {"/api/v1/trace", FUZZ_TEXT("turn", "1"), FUZZ_TEXT("node", "4")},
        {"/api/v1/run", FUZZ_TEXT("signature", "repeat"), FUZZ_TEXT("turn", "0")},
    };
    choice %= COUNT_OF(requests);
    const fuzz_part parts[] = {model, FUZZ_TEXT("seed", "1"), requests[choice].first,
                               requests[choice].second};
    fuzz_post_parts(requests[choice].path, parts, COUNT_OF(parts));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const fuzz_part part = {"model", "m.tflite", {(const char *)data, size}};
    fuzz_post_parts(size % 2 ? "/api/v1/inspect" : "/api/v1/shapes", &part, 1);
    look_inside(part, size / 2);

    arena memory;
    api_ctx api;
    graph g;
    arena_init(&memory, NULL, fuzz_env()->limits.max_request_memory);
    api_begin(&api, fuzz_env(), &memory);
    if (graph_read(&api.op, data, size, NULL, &g))
        run_on_zeros(&api.op, &g, arithmetic_at(size / 2 % arithmetic_count()));
    arena_release(&memory);
    return 0;
}

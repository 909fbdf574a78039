#include "ops/core/cancel.h"
#include "ops/dialects/onnx/shared/random_fill.h"
#include "ops/families/shape_rules.h"
#include "ops/kernels/math64.h"

typedef struct {
    int dtype;
    int64_t sample_size;
    float seed;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const tensor *logits = &node->in[0];
    if (!require_layout(ctx, logits, 2, "[batch, classes]"))
        return false;
    if (size_on(logits, 1) == 0)
        return fail_shape(ctx, logits, "input has no classes; give at least one");
    node->out[0].shape = SHAPE_OF(size_on(logits, 0), a->sample_size);
    return onnx_infer_stated_dtype(ctx, node, a->dtype);
}

/* The running sums of one row's e^logit, all divided alike. A logit that is not finite adds 0. */
static void accumulate(const tensor *logits, size_t row, double *sums, pacer *pace)
{
    const size_t classes = (size_t)logits->shape.dims[1];
    double largest = -INFINITY, total = 0;
    for (size_t i = 0; i < classes; i++) {
        sums[i] = tensor_real(logits, row * classes + i);
        largest = isfinite(sums[i]) ? fmax(largest, sums[i]) : largest;
    }
    for (size_t i = 0; i < classes && keep_going(pace, 1); i++)
        sums[i] = total += isfinite(sums[i]) ? exp_f64(sums[i] - largest) : 0;
}

/* Or the last, if none is. */
static size_t first_above(const double *sums, size_t count, double value)
{
    size_t low = 0, high = count - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (sums[middle] > value)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const attrs *a = node->attrs;
    const tensor *logits = &node->in[0], *out = &node->out[0];
    const size_t classes = (size_t)logits->shape.dims[1], samples = (size_t)a->sample_size;
    double *sums = ctx_alloc(ctx, classes, sizeof *sums);
    random_draws draws = start_draws(node, a->seed, DT_F64);
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(out); sums && i < count && keep_going(&pace, 1); i++) {
        if (i % samples == 0)
            accumulate(logits, i / samples, sums, &pace);
        element_set_bits(out->dtype, out->data, i,
                         first_above(sums, classes, draw_uniform(&draws) * sums[classes - 1]));
    }
    return sums && ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    draft_input(draft, 0, draft_shape(draft, 2, 2), -2, 2);
    draft_seed(draft);
}

const op_def onnx_multinomial[] = ONNX_VERSIONS(
    (SINCE(7, ON_IEEE_FLOATS), SINCE(22, ON_FLOATS)), .name = "Multinomial",
    .summary = "Draws classes for each row, each with a chance in proportion to e^input.",
    .notes = RANDOM_NOTES, .verified = ONNX_RUNTIME_RUN, .meaning = "multinomial",
    .traits = OP_IS_RANDOM, .inputs = PORTS({"input"}), .outputs = PORTS({"output", TYPE_U}),
    .types[TYPE_U].accepted = ON_I32 | ON_I64,
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, dtype, ATTR_ENUM), .names = onnx_datatype_names,
                    .fallback = "INT32", .samples = "INT32|INT64", .doc = "The output's datatype."},
                   {ATTR(attrs, sample_size, ATTR_INT), .fallback = "1", .min = 1, .max = INT32_MAX,
                    .samples = "4|1|20", .doc = "Draws for each row."},
                   RANDOM_SEED(attrs)),
    .infer = infer, .prepare = prepare, .propose = propose);

#include <float.h>
#include <inttypes.h>
#include <sleef.h>

#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/random.h"

/* The kernel passes over this many blocks for each sample, far more than it uses. */
enum { BLOCKS_PER_SAMPLE = 512, WORK_PER_CLASS = 32 };

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *logits = &node->in[0], *samples = &node->in[1];
    tensor *out = &node->out[0];
    if (!require_rank_between(ctx, logits, 2, 2) || !require_rank_between(ctx, samples, 0, 0))
        return false;
    if (logits->shape.rank == 2 && logits->shape.dims[1] == 0)
        return fail_shape(ctx, logits, "logits has no classes; give at least one");
    if (samples->data && tensor_integer(samples, 0) < 0)
        return fail_data(ctx, samples, "num_samples is %" PRId64 "; give 0 or more",
                         tensor_integer(samples, 0));
    out->dtype = out->dtype == DT_NONE ? DT_I64 : out->dtype;
    out->shape = (shape){2,
                         {logits->shape.rank == 2 ? logits->shape.dims[0] : SIZE_UNKNOWN,
                          samples->data ? tensor_integer(samples, 0) : SIZE_UNKNOWN}};
    return true;
}

/* The running totals of the classes' weights. One whose logit is not finite has none. */
static void add_up(const float *logits, size_t classes, double *totals, pacer *pace)
{
    float largest = -FLT_MAX;
    for (size_t i = 0; i < classes; i++)
        largest = isfinite(logits[i]) && logits[i] > largest ? logits[i] : largest;
    double total = 0;
    for (size_t i = 0; i < classes && keep_going(pace, WORK_PER_CLASS); i++) {
        total += isfinite(logits[i]) ? Sleef_cinz_expd1_u10purec((double)logits[i] - largest) : 0;
        totals[i] = total;
    }
}

static size_t first_above(const double *totals, size_t count, double value)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (totals[middle] > value)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Each takes two words, for a fraction of 52 bits. */
static double random_fraction(const random_blocks *blocks, size_t index)
{
    uint32_t words[WORDS_PER_BLOCK];
    random_block(blocks, index / 2, words);
    const uint32_t *own = &words[index % 2 * 2];
    return (double)((uint64_t)(own[0] % (1u << 20)) << 32 | own[1]) * 0x1p-52;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *out = node->out;
    const size_t rows = (size_t)out->shape.dims[0], samples = (size_t)out->shape.dims[1];
    const size_t classes = (size_t)node->in->shape.dims[1];
    const uint64_t skipped =
        rows * parts_of(samples, WORDS_PER_BLOCK) * WORDS_PER_BLOCK * BLOCKS_PER_SAMPLE;
    double *totals = ctx_zeroed(ctx, classes, sizeof *totals);
    random_blocks blocks;
    if (!totals || !take_random_blocks(ctx, node, skipped, &blocks))
        return false;
    pacer pace = {ctx};
    for (size_t i = 0; i < rows * samples && keep_going(&pace, WORK_PER_BLOCK); i++) {
        if (i % samples == 0)
            add_up((const float *)node->in->data + i / samples * classes, classes, totals, &pace);
        const double drawn = random_fraction(&blocks, i) * totals[classes - 1];
        element_set_bits(out->dtype, out->data, i, first_above(totals, classes, drawn));
    }
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    draft->in[0].shape = draft_shape(draft, 2, 2);
    draft_scalar(draft, &draft->in[1], draft_size(draft));
    draft_seeds(draft);
}

const op_def tflite_multinomial[] = {
    {
        .name = "MULTINOMIAL",
        .summary = "Classes drawn for each row, with the probabilities that its softmax gives.",
        .notes = RANDOM_NOTES " A logit that is not finite is never drawn, and a row of only such "
                              "gives the number of classes.",
        .verified = TFLITE_RUN,
        .meaning = "philox_multinomial",
        .traits = OP_IS_RANDOM,
        .inputs =
            PORTS({"logits", .doc = "[batch, classes]."}, {"num_samples", TYPE_U, PORT_VALUE}),
        .outputs = PORTS({"output", TYPE_V}),
        .types = {[TYPE_T] = {ON_F32}, [TYPE_U] = {ON_I32}, [TYPE_V] = {ON_I32 | ON_I64}},
        .attrs = tflite_random_attrs,
        .attrs_size = sizeof(random_options),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

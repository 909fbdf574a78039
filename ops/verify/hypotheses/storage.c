/* Hypotheses on how values are held, on their way in and out. */
#include <string.h>

#include "ops/core/half.h"
#include "ops/families/lanes.h"
#include "ops/verify/hypothesis.h"

static const shape layouts[] = {{4, {0, 3, 1, 2}}, {4, {0, 2, 3, 1}}, {2, {1, 0}}};

static void transpose(const trial *t, const tensor *reference, size_t start, size_t count,
                      void *values)
{
    if (reference->shape.rank == layouts[t->choice].rank)
        read_transposed(reference, &layouts[t->choice], start, count, values);
}

bool try_layout_transposed(trial *t)
{
    static const char *const habits[] = {"NCHW order, not NHWC", "NHWC order, not NCHW",
                                         "columns, not rows"};
    t->skips_run = true;
    t->finish = transpose;
    return t->run->node.out[0].shape.rank == layouts[t->choice].rank &&
           trial_says(t, "The values are right, but stored in %s. Undo the transposition %s.",
                      habits[t->choice], shape_phrase(&layouts[t->choice]).text);
}

static size_t vector_width(const trial *t)
{
    return (size_t)4 << t->choice;
}

static void clear_tail(const trial *t, const tensor *reference, size_t start, size_t count,
                       void *values)
{
    size_t total = tensor_count(reference), tail = total - total % vector_width(t);
    size_t kept = tail > start ? tail - start : 0, size = dtype_size(reference->dtype);
    if (kept < count)
        memset((char *)values + kept * size, 0, (count - kept) * size);
}

bool try_tail_unwritten(trial *t)
{
    size_t left = tensor_count(&t->run->node.out[0]) % vector_width(t);
    t->skips_run = true;
    t->finish = clear_tail;
    return trial_says(t,
                      "You never write the last %zu element%s, which vectors of %zu leave over. "
                      "Add a loop for the remainder.",
                      left, plural(left), vector_width(t));
}

static void log_of_rounded_sum(const trial *t, const tensor *reference, size_t start, size_t count,
                               void *values)
{
    for (size_t i = 0; i < count; i++) {
        element_set_real(reference->dtype, values, i, 1 + tensor_real(t->call.inputs, start + i));
        double sum = element_real(reference->dtype, values, i);
        element_set_real(reference->dtype, values, i, log(sum));
    }
}

bool try_naive_log1p(trial *t)
{
    t->skips_run = true;
    t->finish = log_of_rounded_sum;
    return trial_means(t, "log1p") &&
           trial_says(t,
                      "You compute log(1 + x), and the sum loses a small x's digits. Call log1p.");
}

typedef void value_change(isa set, dtype type, size_t count, const void *in, void *out);

/* False if no input is of these datatypes. */
static bool change_inputs(trial *t, dtype_set types, value_change *change)
{
    bool has_any = false;
    for (tensor *in = t->call.inputs; in < t->call.inputs + t->call.input_count; in++) {
        const void *values = in->data;
        if (!dtype_in(in->dtype, types))
            continue;
        if (!tensor_allocate(t->ctx, in))
            return false;
        change(t->ctx->isa, in->dtype, tensor_count(in), values, in->data);
        has_any = true;
    }
    return has_any;
}

static void through_fp16(isa set, dtype type, size_t count, const void *in, void *out)
{
    uint16_t halves[SURVEY_BLOCK];
    for (size_t start = 0; start < count; start += SURVEY_BLOCK) {
        size_t length = block_length(start, count);
        lane_convert(set, DT_F32, DT_F16, length, (const float *)in + start, halves);
        lane_convert(set, DT_F16, DT_F32, length, halves, (float *)out + start);
    }
}

static void round_results(const trial *t, const tensor *reference, size_t start, size_t count,
                          void *values)
{
    if (reference->dtype == DT_F32)
        through_fp16(t->ctx->isa, DT_F32, count, values, values);
}

bool try_fp16_precision(trial *t)
{
    const attr_def *slope = attr_with_role(t->run->node.def, ROLE_SLOPE);
    if (slope) {
        double rounded = f16_to_f32(f16_from_f64(attr_load(slope, t->run->node.attrs).real));
        call_set(&t->call, (attr_value){slope->name, VALUE_REAL, .real = rounded});
    }
    t->finish = round_results;
    return change_inputs(t, ON_F32, through_fp16) &&
           trial_says(t, "Your inputs and results pass through FP16. Keep them in FP32, or compare "
                         "with a tolerance that suits FP16.");
}

static void flush(isa set, dtype type, size_t count, const void *in, void *out)
{
    uint64_t infinity = 0; /* has every bit of the exponent, and no other */
    element_set_real(type, &infinity, 0, INFINITY);
    KERNEL(set, survey)->flush[dtype_size(type)](count, in, out, element_bits(type, &infinity, 0));
}

static void flush_results(const trial *t, const tensor *reference, size_t start, size_t count,
                          void *values)
{
    if (dtype_in(reference->dtype, ON_FLOATS))
        flush(t->ctx->isa, reference->dtype, count, values, values);
}

bool try_flush_to_zero(trial *t)
{
    t->finish = flush_results;
    return change_inputs(t, ON_FLOATS, flush) &&
           trial_says(t, "Your subnormal inputs and results become zero. Turn flush-to-zero off, "
                         "or compare with a small atol.");
}

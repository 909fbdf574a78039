#include "ops/dialects/onnx/shared/scatter_reductions.h"

#include "ops/families/points.h"
#include "ops/kernels/arithmetic.h"

static double combined(int reduction, double a, double b)
{
    if (reduction == COMBINE_ADD || isnan(a) || isnan(b))
        return a + b;
    if (reduction == COMBINE_MUL)
        return a * b;
    const bool is_a_larger = a > b || (a == b && !signbit(a));
    return is_a_larger == (reduction == COMBINE_MAXIMUM) ? a : b;
}

static void combine_each(const row *r, int reduction, dtype type)
{
    for (size_t i = 0; i < r->count; i++) {
        const double value =
            combined(reduction, element_real(type, r->in[0], i), element_real(type, r->in[1], i));
        if (type == DT_BOOL)
            element_set_bits(type, r->out, i, value != 0);
        else
            element_set_real(type, r->out, i, settled_f64(value));
    }
}

/* A kernel for the datatypes that those of kernels/arithmetic.h lack. */
#define PLAIN_ROW(name, reduction, type)                                                           \
    static void name(const row *r)                                                                 \
    {                                                                                              \
        combine_each(r, reduction, type);                                                          \
    }
#define PLAIN_KERNEL(name, reduction)                                                              \
    PLAIN_ROW(name##_bool, reduction, DT_BOOL)                                                     \
    PLAIN_ROW(name##_f16, reduction, DT_F16)                                                       \
    PLAIN_ROW(name##_bf16, reduction, DT_BF16)                                                     \
    static const row_kernel name = {                                                               \
        {[DT_BOOL] = name##_bool, [DT_F16] = name##_f16, [DT_BF16] = name##_bf16}};

PLAIN_KERNEL(plain_add, COMBINE_ADD)
PLAIN_KERNEL(plain_multiply, COMBINE_MUL)
PLAIN_KERNEL(plain_maximum, COMBINE_MAXIMUM)
PLAIN_KERNEL(plain_minimum, COMBINE_MINIMUM)

const row_kernel *scatter_combiner(isa set, int reduction, dtype type)
{
    const row_kernel *const kernels[][2] = {
        [COMBINE_ADD] = {KERNEL(set, add), &plain_add},
        [COMBINE_MUL] = {KERNEL(set, multiply), &plain_multiply},
        [COMBINE_MAXIMUM] = {KERNEL(set, maximum), &plain_maximum},
        [COMBINE_MINIMUM] = {KERNEL(set, minimum), &plain_minimum},
    };
    return kernels[reduction][kernels[reduction][0]->on[type] ? 0 : 1];
}

typedef struct {
    __int128 integer;
    double real; /* each step is rounded to the lane, as in ONNX's evaluator */
    double wide; /* serves where that overflows */
    int64_t count;
} total;

static void add_element(total *sum, const tensor *t, size_t index)
{
    const double value = tensor_real(t, index);
    sum->real = sum->count > 0 ? in_lane(t->dtype, sum->real + value) : value;
    sum->wide += value;
    if (dtype_is_signed_integer(t->dtype))
        sum->integer += tensor_integer(t, index);
    else if (dtype_is_integer(t->dtype))
        sum->integer += element_bits(t->dtype, t->data, index);
    sum->count++;
}

static void store_mean(const tensor *out, size_t index, const total *sum)
{
    if (dtype_is_float(out->dtype)) {
        const double mean = (isfinite(sum->real) ? sum->real : sum->wide) / (double)sum->count;
        element_set_real(out->dtype, out->data, index, settled_f64(in_lane(out->dtype, mean)));
        return;
    }
    const __int128 floored = sum->integer / sum->count - (sum->integer % sum->count < 0);
    element_set_bits(out->dtype, out->data, index, (uint64_t)floored);
}

static bool average(op_ctx *ctx, const op_node *node, const void *state)
{
    const scatter_spec *spec = state;
    const tensor *data = &node->in[0], *updates = &node->in[spec->updates];
    const size_t count = tensor_count(data);
    int64_t *places = ctx_alloc(ctx, spec->count, sizeof *places);
    total *totals = ctx_zeroed(ctx, count, sizeof *totals);
    if (!places || !totals || !spec->find(ctx, node, places))
        return false;
    pacer pace = {ctx};
    for (size_t i = 0; i < count && keep_going(&pace, 1); i++)
        add_element(&totals[i], data, i);
    for (size_t i = 0; i < spec->count * spec->length && keep_going(&pace, 1); i++)
        add_element(&totals[(size_t)places[i / spec->length] * spec->length + i % spec->length],
                    updates, i);
    for (size_t i = 0; i < count && keep_going(&pace, 1); i++)
        store_mean(&node->out[0], i, &totals[i]);
    return ctx_check_time(ctx);
}

bool scatter_mean_plan(op_ctx *ctx, op_plan *plan, const scatter_spec *spec)
{
    *plan = (op_plan){ctx_copy(ctx, spec, sizeof *spec), average};
    return plan->state != NULL;
}

/* FP32 operators that sum a row, in onnxruntime's order and precision. */
#include <float.h>

#include "ops/arithmetics/onnxruntime/builds.h"
#include "ops/arithmetics/onnxruntime/layer_norm.h"
#include "ops/arithmetics/onnxruntime/reciprocal.h"
#include "ops/core/claim.h"
#include "ops/dialects/onnx/shared/reduce.h"
#include "ops/kernels/nan.h"
#include "ops/kernels/runtime_curves.h"

/* The first input as [outer, length, inner]. A row runs over `length`. */
typedef struct row_plan {
    op_plan usual; /* the operator's own, which knows the tolerance of each element */
    size_t length, inner;
    /* `y` has room for a row. Both are contiguous. */
    void (*compute)(const op_ctx *ctx, const op_node *node, size_t index, const float *x, float *y,
                    size_t length);
    bool gives_one; /* value for each row, and not a row */
} row_plan;

typedef struct {
    const op_ctx *ctx;
    const op_node *node;
    const row_plan *plan;
    float *scratch; /* two rows for each worker */
} row_job;

static void compute_rows(void *state, size_t begin, size_t end, size_t worker)
{
    const row_job *job = state;
    const size_t length = job->plan->length, inner = job->plan->inner;
    const float *in = job->node->in[0].data;
    float *out = job->node->out[0].data, *x = job->scratch + 2 * worker * length, *y = x + length;
    for (size_t index = begin; index < end; index++) {
        const size_t start = index / inner * inner * length + index % inner;
        for (size_t i = 0; i < length; i++)
            x[i] = in[start + i * inner];
        job->plan->compute(job->ctx, job->node, index, x, y, length);
        if (job->plan->gives_one)
            out[index] = SETTLED(y[0]);
        for (size_t i = 0; !job->plan->gives_one && i < length; i++)
            out[start + i * inner] = SETTLED(y[i]);
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    enum { WORK_PER_ELEMENT = 16 };
    const row_plan *plan = state;
    row_job job = {ctx, node, plan,
                   ctx_alloc(ctx, 2 * ctx_workers(ctx) * plan->length, sizeof(float))};
    return job.scratch && parallel_for(ctx, tensor_count(node->in) / plan->length,
                                       WORK_PER_ELEMENT * plan->length, compute_rows, &job);
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    const op_plan *usual = &((const row_plan *)state)->usual;
    return usual->bound_sums(ctx, node, usual->state, atols);
}

/* Rows run over the axes from `first` to before `end`. */
static bool plan_rows(op_ctx *ctx, const op_node *node, op_plan *plan, int first, int end,
                      row_plan own)
{
    const shape *s = &node->in[0].shape;
    own.length = shape_product(s, first, end);
    own.inner = shape_product(s, end, s->rank);
    if (!node->def->prepare(ctx, node, &own.usual))
        return false;
    *plan = (op_plan){ctx_copy(ctx, &own, sizeof own), execute,
                      .bound_sums = own.usual.bound_sums ? bound_sums : NULL};
    return plan->state != NULL;
}

static bool has_fp32_rows(const op_node *node)
{
    return is_fp32(node) && tensor_count(node->in) > 0 && node->output_count == 1;
}

static float join_four(const op_node *node, const float v[4])
{
    return is_on_arm(&node->arithmetic) ? (v[0] + v[1]) + (v[2] + v[3])
                                        : (v[0] + v[2]) + (v[1] + v[3]);
}

/* Whole vectors of four, then their lanes, then the rest one by one. */
static float sum_by_fours(const op_node *node, const float *x, size_t length)
{
    float v[4] = {0};
    size_t i = 0;
    for (; i < length / 4 * 4; i++)
        v[i % 4] += x[i];
    float sum = join_four(node, v);
    for (; i < length; i++)
        sum += x[i];
    return sum;
}

/* x86-64 sums the last, partial vector in its lanes too. */
static float sum_in_lanes(const float *x, size_t length, size_t lanes)
{
    float v[16] = {0};
    for (size_t i = 0; i < length; i++)
        v[i % lanes] += x[i];
    for (size_t i = 0; i < 8; i++)
        v[i] += v[8 + i];
    return ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]));
}

static void softmax_row(const op_ctx *ctx, const op_node *node, size_t index, const float *x,
                        float *y, size_t length)
{
    const size_t lanes = float_lanes(&node->arithmetic);
    real_args greatest = {-FLT_MAX};
    for (size_t i = 0; i < length; i++)
        greatest.alpha = x[i] > greatest.alpha ? x[i] : greatest.alpha;
    const row_kernel *terms =
        lanes == 16 ? KERNEL(ctx->isa, gradual_softmax_term) : KERNEL(ctx->isa, softmax_term);
    terms->on[DT_F32](&(row){length, {x}, y, &greatest});
    const float factor = 1 / (is_on_arm(&node->arithmetic) ? sum_by_fours(node, y, length)
                                                           : sum_in_lanes(y, length, lanes));
    for (size_t i = 0; i < length; i++)
        y[i] *= factor;
}

static bool prepare_softmax(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    enum { OPSET_WITH_ONE_AXIS = 13 };
    int axis;
    return resolve_node_axis(ctx, node, &axis) &&
           plan_rows(ctx, node, plan, axis,
                     node->opset >= OPSET_WITH_ONE_AXIS ? axis + 1 : node->in[0].shape.rank,
                     (row_plan){.compute = softmax_row});
}

static void mean_row(const op_ctx *ctx, const op_node *node, size_t index, const float *x, float *y,
                     size_t length)
{
    y[0] = sum_by_fours(node, x, length) / (float)length;
}

static bool prepare_global_average(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_rows(ctx, node, plan, 2, node->in[0].shape.rank,
                     (row_plan){.compute = mean_row, .gives_one = true});
}

/* Eigen sums two vectors at a time, from the first element whose address suits them. A tensor's own
 * address always does. Then come the elements before those, and then the ones after. */
static void aligned_mean_row(const op_ctx *ctx, const op_node *node, size_t index, const float *x,
                             float *y, size_t length)
{
    const size_t first = smaller((4 - index * length % 4) % 4, length);
    const size_t in_fours = (length - first) / 4 * 4, in_eights = in_fours / 8 * 8;
    float v[8] = {0};
    for (size_t i = 0; i < in_eights; i++)
        v[i % 8] += x[first + i];
    for (size_t i = 0; i < 4; i++)
        v[i] = v[i] + v[4 + i] + (in_fours > in_eights ? x[first + in_eights + i] : 0);
    float sum = join_four(node, v);
    for (size_t i = 0; i < length; i++)
        sum += i < first || i >= first + in_fours ? x[i] : 0;
    y[0] = sum / (float)length;
}

static bool prepare_mean(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const int rank = node->in[0].shape.rank;
    axis_set axes;
    if (!onnx_reduced_axes(ctx, node, &axes))
        return false;
    int first = rank;
    while (first > 0 && axis_in(first - 1, axes))
        first--;
    /* Means over other axes than the last ones take other paths. */
    if (first == rank || (axes & ((1u << first) - 1)) != 0)
        return node->def->prepare(ctx, node, plan);
    return plan_rows(ctx, node, plan, first, rank,
                     (row_plan){.compute = aligned_mean_row, .gives_one = true});
}

static void layer_row(const op_ctx *ctx, const op_node *node, size_t index, const float *x,
                      float *y, size_t length)
{
    const row_parameters parameters = {node->in[1].data, node->in[2].data,
                                       (float)attribute_of(node, "epsilon").real};
    normalize_row(&node->arithmetic, &parameters, x, y, length);
}

static int first_row_axis(const op_node *node)
{
    const int axis = (int)attribute_of(node, "axis").integer;
    return axis < 0 ? axis + node->in[0].shape.rank : axis;
}

/* Whether the scale and the bias are the same for all rows, and have a value for each element. */
static bool has_parameters_of_a_row(const op_node *node)
{
    const shape *x = &node->in[0].shape;
    const int rank = x->rank - first_row_axis(node);
    const size_t length = shape_product(x, x->rank - rank, x->rank);
    for (const tensor *t = node->in + 1; t < node->in + 3; t++)
        if (tensor_is_present(t) && (t->shape.rank > rank || tensor_count(t) != length))
            return false;
    return has_fp32_rows(node);
}

static bool prepare_layer_normalization(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_rows(ctx, node, plan, first_row_axis(node), node->in[0].shape.rank,
                     (row_plan){.compute = layer_row});
}

/* The mean is folded into the bias. A row is one channel of one image. */
static void batch_row(const op_ctx *ctx, const op_node *node, size_t index, const float *x,
                      float *y, size_t length)
{
    enum { GAIN = 1, OFFSET, MEAN, VARIANCE };
    const op_arithmetic *a = &node->arithmetic;
    float own[VARIANCE + 1];
    const size_t channels = tensor_count(&node->in[GAIN]), channel = index % channels;
    for (size_t i = GAIN; i <= VARIANCE; i++)
        own[i] = (float)tensor_real(&node->in[i], channel);
    const float epsilon = (float)attribute_of(node, "epsilon").real;
    const float factor =
        reciprocal_at(a, sqrtf(own[VARIANCE] + epsilon), channel, channels) * own[GAIN];
    const float offset = arithmetic_multiply_add(a, -own[MEAN], factor, own[OFFSET]);
    for (size_t i = 0; i < length; i++)
        y[i] = arithmetic_multiply_add(a, x[i], factor, offset);
}

static bool normalizes_by_channel(const op_node *node)
{
    const bool trains =
        attr_find(node->def->attrs, "training_mode") && attribute_of(node, "training_mode").integer;
    for (size_t i = 1; i < node->input_count; i++)
        if (node->in[i].dtype != DT_F32 || node->in[i].shape.rank != 1)
            return false;
    return has_fp32_rows(node) && node->in[0].shape.rank >= 2 && !trains;
}

static bool prepare_batch_normalization(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return plan_rows(ctx, node, plan, 2, node->in[0].shape.rank, (row_plan){.compute = batch_row});
}

const op_claim onnxruntime_rows_claims[] = {
    {"onnx.BatchNormalization", .takes = normalizes_by_channel,
     .prepare = prepare_batch_normalization},
    {"onnx.GlobalAveragePool", .takes = has_fp32_rows, .prepare = prepare_global_average},
    {"onnx.LayerNormalization", .takes = has_parameters_of_a_row,
     .prepare = prepare_layer_normalization},
    {"onnx.ReduceMean", .takes = has_fp32_rows, .prepare = prepare_mean},
    {"onnx.Softmax", .takes = has_fp32_rows, .prepare = prepare_softmax},
    {0},
};

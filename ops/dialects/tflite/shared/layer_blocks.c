#include "ops/dialects/tflite/shared/layer_blocks.h"

#include "ops/core/half.h"
#include "ops/kernels/linear.h"

bool check_block_filter(op_ctx *ctx, const op_node *node)
{
    const tensor *filter = &node->in[1];
    const int64_t depth = size_from_end(&filter->shape, 0);
    if (!is_hybrid_layer(node) || filter->dtype != DT_I4 || filter->quant.axis != 1 ||
        (depth != SIZE_UNKNOWN && depth % filter->quant.block_size != 0))
        return fail_quantization(ctx, filter,
                                 "filter is quantized in blocks, which suits only FP32 input and "
                                 "INT4 rows of whole blocks; give one scale for each row");
    return require_symmetric_filter(ctx, filter);
}

typedef struct {
    contraction sums;
    block_recipe recipe;
} block_layer;

typedef struct {
    const op_node *node;
    const block_recipe *recipe;
    size_t units, depth;
    row_coding *codings;
    int16_t *centred;
} block_job;

static bool code_input(op_ctx *ctx, const op_node *node, const block_layer *layer, block_job *job)
{
    const int64_t *sizes = node->in[1].shape.dims;
    const size_t depth = (size_t)sizes[1], rows = tensor_count(node->in) / depth;
    *job = (block_job){node,
                       &layer->recipe,
                       (size_t)sizes[0],
                       depth,
                       ctx_alloc(ctx, rows, sizeof *job->codings),
                       ctx_alloc(ctx, rows, depth * sizeof *job->centred)};
    if (!job->codings || !job->centred)
        return false;
    for (size_t i = 0; i < rows; i++) {
        const float *values = (const float *)node->in[0].data + i * depth;
        float range[2] = {0, 0};
        KERNEL(ctx->isa, linear)->widen_range(depth, values, range);
        job->codings[i] = layer->recipe.coder(range[0], range[1]);
        KERNEL(ctx->isa, dynamic_range)
            ->quantize(&job->codings[i], depth, values, job->centred + i * depth);
    }
    return true;
}

/* As in the kernel, the zero point's share is taken off only after all blocks are scaled. */
static float compute_element(const block_job *job, size_t index, op_trace *trace)
{
    const tensor *filter = &job->node->in[1], *bias = &job->node->in[2];
    const size_t row = index / job->units, unit = index % job->units;
    const size_t length = (size_t)filter->quant.block_size, blocks = job->depth / length;
    const row_coding *coding = &job->codings[row];
    const int16_t *centred = job->centred + row * job->depth;
    const int8_t *weights = (const int8_t *)filter->data + unit * job->depth;
    float products = 0, weight_total = 0;
    trace_f32(trace, "input_scale", coding->scale, "from the range of the input's row %zu", row);
    for (size_t block = 0; block < blocks; block++) {
        int64_t sum = 0, weight_sum = 0;
        for (size_t i = block * length; i < (block + 1) * length; i++) {
            sum += (int64_t)centred[i] * weights[i];
            weight_sum += weights[i];
        }
        sum += weight_sum * (int64_t)coding->zero_point;
        const float stated = channel_scale(filter, unit * blocks + block);
        const float scale =
            job->recipe->has_bf16_scales ? bf16_to_f32(bf16_from_f32(stated)) : stated;
        trace_integer(trace, "block_sum", sum,
                      "of codes times weights in block %zu, whose scale is %.9g", block, scale);
        products += (float)sum * scale;
        weight_total += (float)weight_sum * scale;
    }
    const float real = (products - coding->zero_point * weight_total) * coding->scale;
    const float biased = bias->data ? real + ((const float *)bias->data)[unit] : real;
    const float result = clamped_real(biased, job->recipe->range.min, job->recipe->range.max);
    trace_f32(trace, "output", result,
              "(the scaled sums - %g * the scaled weights) * input_scale + bias, activated",
              coding->zero_point);
    return result;
}

static void compute_elements(void *state, size_t begin, size_t end, size_t worker)
{
    const block_job *job = state;
    for (size_t i = begin; i < end; i++)
        ((float *)job->node->out[0].data)[i] = compute_element(job, i, NULL);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    block_job job;
    return code_input(ctx, node, state, &job) &&
           parallel_for(ctx, tensor_count(node->out), job.depth, compute_elements, &job);
}

static void trace_blocks(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    block_job job;
    if (code_input(trace->ctx, node, state, &job))
        compute_element(&job, index, trace);
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    return bound_hybrid_sums(ctx, node, &((const block_layer *)state)->sums, atols);
}

bool plan_block_layer_under(op_ctx *ctx, const op_node *node, op_plan *plan,
                            const block_recipe *recipe)
{
    block_layer *layer = ctx_zeroed(ctx, 1, sizeof *layer);
    if (!layer)
        return false;
    layer->recipe = *recipe;
    *plan = (op_plan){layer, execute, trace_blocks, bound_sums};
    return layer_contraction(ctx, node, FULLY_CONNECTED, &layer->sums);
}

bool plan_block_layer(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (layer_activation(node) != FUSED_NONE)
        return fail_key(
            ctx, ERR_UNSUPPORTED, "/attributes", "fused_activation_function",
            "the kernel for weights in blocks ignores a fused activation, which opserve "
            "does not follow; give NONE");
    const block_recipe recipe = {asymmetric_coding, .range = open_float_range(FUSED_NONE)};
    return plan_block_layer_under(ctx, node, plan, &recipe);
}

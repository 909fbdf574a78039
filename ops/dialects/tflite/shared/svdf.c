#include "ops/dialects/tflite/shared/svdf.h"

#include <inttypes.h>
#include <string.h>

#include "ops/families/convolution.h"

bool infer_svdf_shapes(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    const int64_t rank = ((const svdf_attrs *)node->attrs)->rank;
    if (!require_layout(ctx, &in[SVDF_INPUT], 2, "[batch, depth]") ||
        !require_layout(ctx, &in[SVDF_TIME], 2, "[filters, memory]"))
        return false;
    const int64_t batches = size_on(in, 0), filters = size_on(&in[SVDF_TIME], 0);
    if (filters != SIZE_UNKNOWN && filters % rank != 0)
        return fail_attribute(ctx, "rank",
                              "rank is %" PRId64 ", but there are %" PRId64
                              " filters; give a divisor of that",
                              rank, filters);
    const int64_t units = filters == SIZE_UNKNOWN ? SIZE_UNKNOWN : filters / rank;
    const int64_t remembered = shape_is_known(&in[SVDF_TIME].shape)
                                   ? (int64_t)smaller(tensor_count(&in[SVDF_TIME]), INT64_MAX)
                                   : SIZE_UNKNOWN;
    node->out[0].shape = (shape){2, {batches, units}};
    node->out[1].shape = in[SVDF_STATE].shape;
    node->out[1].quant = in[SVDF_STATE].quant;
    node->work = fmax((double)batches, 1) * (double)tensor_count(&in[SVDF_FEATURE]);
    return require_sizes(ctx, &in[SVDF_FEATURE], &(shape){2, {filters, size_on(in, 1)}},
                         "[filters, depth]") &&
           require_sizes(ctx, &in[SVDF_BIAS], &(shape){1, {units}}, "[filters / rank]") &&
           require_sizes(ctx, &in[SVDF_STATE], &(shape){2, {batches, remembered}},
                         "[batch, filters * memory]");
}

typedef struct {
    size_t batches, units, rank, memory;
    weight_product floats;
    inner_sums codes;
    rescaler to_state, to_output;
    svdf_state_rules state;
    code_range range;
} svdf;

/* Drops each filter's oldest value, which leaves its last place for the new one. */
static void age_state(const op_node *node, void *state)
{
    const tensor *before = &node->in[SVDF_STATE];
    const size_t size = dtype_size(before->dtype);
    memcpy(state, (const char *)before->data + size, tensor_bytes(before) - size);
}

static bool execute_floats(op_ctx *ctx, const op_node *node, const void *plan)
{
    const svdf *p = plan;
    const tensor *time = &node->in[SVDF_TIME], *bias = &node->in[SVDF_BIAS];
    const size_t filters = p->units * p->rank;
    float *features = biased_rows(ctx, NULL, p->batches, filters);
    float *out = node->out[0].data, *state = node->out[1].data;
    if (!features || !add_weight_product(ctx, node, &p->floats, node->in[0].data, features))
        return false;
    age_state(node, state);
    for (size_t i = 0; i < p->batches * p->units; i++) {
        float total = 0;
        for (size_t filter = i * p->rank; filter < (i + 1) * p->rank; filter++) {
            float *memory = state + filter * p->memory, sum = 0;
            const size_t first_weight = filter % filters * p->memory;
            memory[p->memory - 1] = settled_f32(features[filter]);
            for (size_t k = 0; k < p->memory; k++)
                sum += real_weight(time, first_weight + k) * memory[k];
            total += sum;
        }
        out[i] = bias->data ? total + ((const float *)bias->data)[i % p->units] : total;
    }
    const svdf_attrs *attrs = node->attrs;
    activate_floats(ctx->isa, attrs->fused_activation_function, p->batches * p->units, out, out);
    return true;
}

/* It wraps. */
static uint32_t weigh_memory(const svdf *p, const tensor *time, size_t first_weight,
                             const void *state, size_t first)
{
    uint32_t sum = 0;
    if (time->dtype == DT_I8) {
        const int8_t *weights = time->data, *memory = state;
        for (size_t k = 0; k < p->memory; k++)
            sum +=
                (uint32_t)(weights[first_weight + k] * (memory[first + k] - p->state.zero_point));
    } else {
        const int16_t *weights = time->data, *memory = state;
        for (size_t k = 0; k < p->memory; k++)
            sum +=
                (uint32_t)(weights[first_weight + k] * (memory[first + k] - p->state.zero_point));
    }
    return sum;
}

/* Output `index`. It also gives that unit's filters their newest values in the aged `state`. */
static int32_t compute_code(const op_node *node, const svdf *p, const int32_t *features,
                            void *state, size_t index, op_trace *trace)
{
    const tensor *time = &node->in[SVDF_TIME], *bias = &node->in[SVDF_BIAS];
    const dtype type = time->dtype;
    const int32_t highest = type == DT_I8 && !p->state.clamps_to_int16 ? INT8_MAX : INT16_MAX;
    uint32_t total = bias->data ? ((const uint32_t *)bias->data)[index % p->units] : 0;
    for (size_t filter = index * p->rank; filter < (index + 1) * p->rank; filter++) {
        trace_integer(trace, "feature", features[filter],
                      "input * weights_feature, for one filter");
        const int32_t value = rescale(&p->to_state, features[filter], "feature", trace);
        const int32_t held = value > highest ? highest : value < -highest ? -highest - 1 : value;
        element_set_bits(type, state, (filter + 1) * p->memory - 1,
                         (uint64_t)((int64_t)held + p->state.zero_point));
        total += weigh_memory(p, time, filter % (p->units * p->rank) * p->memory, state,
                              filter * p->memory);
    }
    trace_integer(trace, "accumulator", (int32_t)total,
                  "bias + each filter's new state * weights_time, in 32 bits");
    return code_from(&p->range, rescale(&p->to_output, (int32_t)total, "accumulator", trace),
                     trace);
}

static const int32_t *compute_features(op_ctx *ctx, const op_node *node, const svdf *p)
{
    int32_t *features = ctx_alloc(ctx, tensor_count(&p->codes.sums), sizeof *features);
    return features && inner_sums_run(ctx, node, &p->codes, node->in[0].data, features) ? features
                                                                                        : NULL;
}

static bool execute_codes(op_ctx *ctx, const op_node *node, const void *plan)
{
    const svdf *p = plan;
    const int32_t *features = compute_features(ctx, node, p);
    int8_t *out = node->out[0].data;
    age_state(node, node->out[1].data);
    for (size_t i = 0; features && i < p->batches * p->units; i++)
        out[i] = (int8_t)compute_code(node, p, features, node->out[1].data, i, NULL);
    return features != NULL;
}

static void trace_codes(const op_node *node, const void *plan, size_t index, op_trace *trace)
{
    const int32_t *features = compute_features(trace->ctx, node, plan);
    void *state = ctx_alloc(trace->ctx, tensor_bytes(&node->in[SVDF_STATE]), 1);
    if (!features || !state)
        return;
    age_state(node, state);
    compute_code(node, plan, features, state, index, trace);
}

bool svdf_plan(op_ctx *ctx, const op_node *node, op_plan *plan, svdf_state_rules rules)
{
    const svdf_attrs *attrs = node->attrs;
    const tensor *in = node->in;
    svdf *p = ctx_alloc(ctx, 1, sizeof *p);
    if (!p || !require_filled_inputs(ctx, node))
        return false;
    const int64_t *sizes = node->out[0].shape.dims;
    *p = (svdf){(size_t)sizes[0], (size_t)sizes[1], (size_t)attrs->rank,
                (size_t)in[SVDF_TIME].shape.dims[1], .state = rules};
    if (in->dtype == DT_F32) {
        *plan = (op_plan){p, execute_floats};
        return weight_product_plan(ctx, node, SVDF_FEATURE, p->batches,
                                   attrs->asymmetric_quantize_inputs, &p->floats);
    }
    const float state_scale = tensor_scale(&in[SVDF_STATE]);
    p->to_state = own_rescaler(node, RATIO_FLOAT, tensor_scale(in), tensor_scale(&in[SVDF_FEATURE]),
                               state_scale);
    p->to_output = own_rescaler(node, RATIO_FLOAT, state_scale, tensor_scale(&in[SVDF_TIME]),
                                tensor_scale(node->out));
    p->range = output_range(node);
    *plan = (op_plan){p, execute_codes, trace_codes};
    const contraction c = rows_by_weights(node, SVDF_FEATURE, p->batches);
    return inner_sums_plan(ctx, node, &c, DT_I8, tensor_zero_point(in), DT_I32, &p->codes);
}

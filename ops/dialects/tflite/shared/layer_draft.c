/* Random cases of TensorFlow Lite's layers. One that the arithmetic refuses is drawn again. */
#include "ops/dialects/tflite/shared/layer_shuffled.h"

/* The filter of most models; now and then one that only some kernels take. */
static dtype draft_filter_type(op_draft *draft, layer_kind kind, dtype input)
{
    static const dtype rarer[] = {DT_I8, DT_I4, DT_I2, DT_U8, DT_I16};
    if (draft->is_example || rng_one_in(draft->rng, 2))
        return input == DT_I16 && kind != BATCH_MATMUL ? DT_I8 : input;
    if (input == DT_F32 && !rng_one_in(draft->rng, 3))
        return DT_I8;
    return rarer[rng_between(draft->rng, 0, COUNT_OF(rarer) - 1)];
}

static dtype draft_bias_type(op_draft *draft, layer_kind kind, dtype input)
{
    draft_unset(draft, "quantized_bias_type");
    if (input != DT_I16)
        return input == DT_F32 ? DT_F32 : DT_I32;
    if (kind == DEPTHWISE_CONV || !rng_one_in(draft->rng, 3))
        return DT_I64;
    draft_set_int(draft, "quantized_bias_type", TENSOR_TYPE_INT32);
    return DT_I32;
}

/* Halves of 1/32, often at the ends of a range that makes 1/32 the scale, so that ties are common.
 */
static void draft_half_steps(op_draft *draft, tensor *input)
{
    const int64_t lowest = rng_one_in(draft->rng, 2) ? INT8_MIN : -INT8_MAX;
    if (!tensor_allocate(draft->ctx, input))
        return;
    for (size_t i = 0; i < tensor_count(input); i++) {
        const int64_t end = rng_one_in(draft->rng, 2) ? lowest : INT8_MAX;
        const int64_t halves = rng_one_in(draft->rng, 3)
                                   ? 2 * end
                                   : rng_between(draft->rng, 2 * lowest, 2 * (int64_t)INT8_MAX);
        ((float *)input->data)[i] = (float)halves / 64;
    }
}

static void draft_dynamic_range(op_draft *draft, layer_kind kind, const layer_draft *layer)
{
    const shape *filter = &layer->weights->shape;
    int axis = layer->channel_axis;
    if (kind == BATCH_MATMUL) {
        const layer_attrs *attrs = draft_attrs(draft);
        axis = filter->rank - (attrs && attrs->adj_y ? 2 : 1);
    }
    /* These kernels read a scale for each channel, however few there are. */
    const bool has_groups = kind == CONV && filter->dims[3] != layer->input->shape.dims[3];
    const bool needs_all = has_groups || kind == TRANSPOSE_CONV || kind == DEPTHWISE_CONV;
    const bool has_one =
        !needs_all && (layer->weights->dtype == DT_U8 || rng_one_in(draft->rng, 3));
    draft_hybrid_weights(draft, layer->weights, has_one ? -1 : axis);
    if (rng_one_in(draft->rng, 3))
        draft_half_steps(draft, layer->input);
    else
        draft_values(draft, layer->input, rng_one_in(draft->rng, 4) ? 0 : -4, 4);
    if (layer->bias) {
        layer->bias->quant = (quantization){0};
        draft_values(draft, layer->bias, -2, 2);
    }
}

static void draft_wide_output(op_draft *draft, layer_kind kind, const layer_draft *layer)
{
    tensor *out = layer->output;
    if (kind == FULLY_CONNECTED && dtype_in(out->dtype, TFLITE_BYTES) && tensor_is_quantized(out)) {
        out->dtype = DT_I16;
        draft_quantize(draft, out, tensor_scale(out) / (layer->input->dtype == DT_U8 ? 256 : 4), 0);
    } else if (kind == BATCH_MATMUL && out->dtype == DT_I8) {
        out->dtype = DT_I32;
        out->quant = (quantization){0};
    }
}

void propose_tflite_layer(op_draft *draft)
{
    const layer_kind kind = (layer_kind)draft->def->variant;
    const layer_attrs *attrs = kind == FULLY_CONNECTED ? draft_attrs(draft) : NULL;
    if (attrs && attrs->weights_format != 0) {
        draft_shuffled_layer(draft);
        return;
    }
    layer_draft layer = draft_layer_shapes(draft, kind, kind == CONV);
    const dtype input = layer.output->dtype = layer.input->dtype;
    const dtype filter = layer.weights->dtype = draft_filter_type(draft, kind, input);
    const dtype bias = draft_bias_type(draft, kind, input);
    if (layer.bias && (tensor_is_present(layer.bias) || kind == CONV || rng_one_in(draft->rng, 2)))
        layer.bias->dtype = bias;
    if (input == DT_F32)
        layer.output->quant = (quantization){0};
    if (input == DT_F32 && filter != DT_F32) {
        draft_dynamic_range(draft, kind, &layer);
        return;
    }
    const bool takes_zero_point = (kind == BATCH_MATMUL && input == DT_I8) ||
                                  (kind == FULLY_CONNECTED && rng_one_in(draft->rng, 8));
    layer.is_symmetric = filter != DT_U8 && !(filter == DT_I8 && takes_zero_point);
    if (!layer.is_symmetric)
        layer.channel_axis = -1;
    draft_layer_values(draft, &layer);
    if (!draft->is_example && rng_one_in(draft->rng, 6))
        draft_wide_output(draft, kind, &layer);
}

#include "ops/dialects/microsoft/shared/scaled_product.h"
#include "ops/dialects/microsoft/shared/self_attention.h"

enum { INPUT_SCALE = SELF_BIAS + 1, WEIGHT_SCALE, MASK, INPUT_ZERO_POINT, WEIGHT_ZERO_POINT, PAST };

static const self_ports ports = {MASK, PAST, NO_PORT};
static const integer_ports product = {INPUT_SCALE,  INPUT_ZERO_POINT,  SELF_WEIGHTS,
                                      WEIGHT_SCALE, WEIGHT_ZERO_POINT, NO_PORT,
                                      NO_PORT,      SELF_BIAS};

static bool infer(op_ctx *ctx, op_node *node)
{
    return infer_self_attention(ctx, node, &ports) &&
           check_integer_parameters(ctx, node, &product, size_on(&node->in[SELF_WEIGHTS], 1),
                                    false);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const scaled_operands operands = {SELF_INPUT,   INPUT_SCALE,  INPUT_ZERO_POINT,
                                      SELF_WEIGHTS, WEIGHT_SCALE, WEIGHT_ZERO_POINT,
                                      SELF_BIAS};
    pipeline p;
    pipeline_start(&p, ctx, node);
    const pipe_value projected = projection_scratch(&p);
    pipeline_scaled_product(&p, &operands, projected);
    return finish_self_attention(&p, plan, &ports, projected);
}

static void propose(op_draft *draft)
{
    tensor *in = draft->in;
    draft_self_attention(draft, &ports);
    const double terms = (double)in[SELF_WEIGHTS].shape.dims[0];
    draft_integer_layer(draft, &product,
                        (layer_draft){&in[SELF_INPUT], &in[SELF_WEIGHTS], draft->out,
                                      .terms = terms, .channel_axis = 1});
}

const op_def microsoft_q_attention[] = {
    {
        .name = "QAttention",
        .summary = "Attention whose input and weights are quantized.",
        .notes = "The projection is that of MatMulIntegerToFloat, and the rest is in "
                 "FP32. " SUMS_ONLY_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_projected_attention",
        .inputs =
            PORTS({"input", .doc = SELF_INPUT_DOC}, {"weight", TYPE_U, .doc = SELF_WEIGHTS_DOC},
                  {"bias", TYPE_V}, {"input_scale", TYPE_V}, {"weight_scale", TYPE_V},
                  {"mask_index", TYPE_W, PORT_OPTIONAL, MASK_DOC},
                  {"input_zero_point", TYPE_T, PORT_OPTIONAL},
                  {"weight_zero_point", TYPE_U, PORT_OPTIONAL | PORT_VALUE},
                  {"past", TYPE_V, PORT_OPTIONAL, SELF_PAST_DOC}),
        .outputs = PORTS({"output", TYPE_V}, {"present", TYPE_V, PORT_OPTIONAL}),
        .types =
            {[TYPE_T] = {ON_U8}, [TYPE_U] = {ONNX_BYTES}, [TYPE_V] = {ON_F32}, [TYPE_W] = {ON_I32}},
        .attrs = ATTRS(head_attrs, HEAD_ATTRS, UNUSED_FLAG(do_rotary),
                       UNUSED_FLAG(past_present_share_buffer)),
        .tolerance = HEADS_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

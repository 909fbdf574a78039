#include "ops/dialects/microsoft/shared/self_attention.h"
#include "ops/families/matmul.h"

enum { MASK = SELF_BIAS + 1, PAST, SCORE_BIAS, PAST_LENGTH };

static const self_ports ports = {MASK, PAST, SCORE_BIAS};

static bool infer(op_ctx *ctx, op_node *node)
{
    return infer_self_attention(ctx, node, &ports);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    pipeline p;
    pipeline_start(&p, ctx, node);
    const pipe_value input = pipeline_cast(&p, SELF_INPUT, DT_F32);
    const pipe_value weights = pipeline_cast(&p, SELF_WEIGHTS, DT_F32);
    const pipe_value bias = pipeline_cast(&p, SELF_BIAS, DT_F32);
    const pipe_value projected = projection_scratch(&p);
    stage *s = pipeline_add(&p, "the projection", VALUES(input, weights, bias), VALUES(projected));
    if (!s)
        return false;
    contraction c = matmul_contraction(&s->node, &(matmul){SELF_INPUT, SELF_WEIGHTS});
    contraction_add_bias(&c, &s->node, SELF_BIAS);
    return float_contraction_plan(ctx, &s->node, &s->plan, &c, PLAIN_FLOATS) &&
           finish_self_attention(&p, plan, &ports, projected);
}

static void propose(op_draft *draft)
{
    draft->in[SELF_BIAS].dtype = draft->in[SELF_INPUT].dtype; /* onnxruntime's kernel needs one */
    draft_omit(&draft->in[PAST_LENGTH]);
    draft_self_attention(draft, &ports);
    draft_values(draft, &draft->in[SELF_INPUT], -2, 2);
    draft_values(draft, &draft->in[SELF_WEIGHTS], -0.5, 0.5);
}

const op_def microsoft_attention[] = {
    {
        .name = "Attention",
        .summary =
            "Self-attention with several heads, from the projection of its input to its context.",
        .notes = "FP16 is computed in FP32. As onnxruntime on the CPU, opserve lacks do_rotary, a "
                 "shared buffer, and masks of rank 4.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "projected_attention",
        .inputs =
            PORTS({"input", .doc = SELF_INPUT_DOC}, {"weights", .doc = SELF_WEIGHTS_DOC},
                  {"bias", TYPE_T, PORT_OPTIONAL}, {"mask_index", TYPE_U, PORT_OPTIONAL, MASK_DOC},
                  {"past", TYPE_T, PORT_OPTIONAL, SELF_PAST_DOC},
                  {"attention_bias", TYPE_T, PORT_OPTIONAL, SCORE_BIAS_DOC},
                  {"past_sequence_length", TYPE_U, PORT_OPTIONAL, "Not read"}),
        .outputs = PORTS({"output"}, {"present", TYPE_T, PORT_OPTIONAL}),
        .types = {[TYPE_T] = {ON_F32 | ON_F16}, [TYPE_U] = {ON_I32}},
        .attrs = ATTRS(head_attrs, HEAD_ATTRS,
                       {ATTR(head_attrs, qkv_hidden_sizes, ATTR_INTS), .optional = true, .min = 1,
                        .max = INT32_MAX, .doc = "The columns of Q, K and V; equal if left out."},
                       UNUSED_FLAG(do_rotary), UNUSED_FLAG(past_present_share_buffer),
                       {ATTR(head_attrs, rotary_embedding_dim, ATTR_INT), .fallback = "0",
                        .doc = "Only for do_rotary."}),
        .tolerance = HEADS_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

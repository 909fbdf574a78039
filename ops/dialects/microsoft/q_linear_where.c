#include "ops/dialects/microsoft/shared/qlinear.h"

enum { CONDITION, X, X_SCALE, Y = 4, Y_SCALE, Z_SCALE = 7 };

static bool infer(op_ctx *ctx, op_node *node)
{
    tensor operands[] = {node->in[CONDITION], node->in[X], node->in[Y]};
    op_node view = node_with_inputs(node, operands, COUNT_OF(operands));
    return check_codings(ctx, node) && infer_broadcast(ctx, &view);
}

typedef struct {
    coding x, y, z;
    uint8_t x_table[256], y_table[256];
} choice;

static int32_t formula(const void *args, const int32_t *codes, size_t position, op_trace *trace)
{
    const choice *c = args;
    return codes[0] ? recode(&c->x, &c->z, codes[1], trace) : recode(&c->y, &c->z, codes[2], trace);
}

static void choose_row(const row *r)
{
    const choice *c = r->args;
    const uint8_t *conditions = r->in[0], *x = r->in[1], *y = r->in[2];
    uint8_t *out = r->out;
    for (size_t i = 0, count = r->count; i < count; i++)
        out[i] = conditions[i] ? c->x_table[x[i]] : c->y_table[y[i]];
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    choice c = {coding_at(node, X_SCALE), coding_at(node, Y_SCALE), coding_at(node, Z_SCALE)};
    fill_recoding_table(&c.x, &c.z, c.x_table);
    fill_recoding_table(&c.y, &c.z, c.y_table);
    const tensor *in = node->in;
    return elementwise_plan(
        ctx, node, plan,
        &(elementwise_spec){.row = choose_row,
                            .formula = formula,
                            ARGS(c),
                            .operands = {{&in[CONDITION]}, {&in[X]}, {&in[Y]}}});
}

static void propose(op_draft *draft)
{
    tensor operands[] = {draft->in[CONDITION], draft->in[X], draft->in[Y]};
    op_draft view = draft_with_inputs(draft, operands, COUNT_OF(operands));
    propose_broadcast(&view);
    draft->in[CONDITION] = operands[0];
    draft->in[X] = operands[1];
    draft->in[Y] = operands[2];
    const bool ties = draft_wants_ties(draft);
    draft_coding(draft, X_SCALE, 0.05, ties);
    draft_coding(draft, Y_SCALE, 0.05, ties);
    draft_coding(draft, Z_SCALE, 0.08, ties);
}

const op_def microsoft_q_linear_where[] = {
    {
        .name = "QLinearWhere",
        .summary = "X where the condition holds, otherwise Y, with broadcasting, requantized.",
        .notes = "The chosen code is dequantized and quantized in FP32.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_select",
        .inputs = PORTS({"condition", TYPE_V}, {"X"}, SCALE_PORT("x_scale"),
                        ZERO_POINT_PORT("x_zero_point", 0), {"Y"}, SCALE_PORT("y_scale"),
                        ZERO_POINT_PORT("y_zero_point", 0), SCALE_PORT("z_scale"),
                        ZERO_POINT_PORT("z_zero_point", 0)),
        .outputs = PORTS({"Z"}),
        .types = {[TYPE_T] = {ONNX_BYTES}, [TYPE_U] = {ON_F32}, [TYPE_V] = {ON_BOOL}},
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

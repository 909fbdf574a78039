#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/dialects/onnx/shared/random_draws.h"
#include "ops/families/points.h"
#include "ops/families/strided.h"

enum { DATA, RATIO, TRAINING_MODE };

typedef struct {
    float ratio;
    int64_t seed;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    for (const tensor *t = &node->in[RATIO]; t < node->in + node->input_count; t++)
        if (tensor_is_present(t) && shape_is_known(&t->shape) && tensor_count(t) != 1)
            return fail_shape(ctx, t, "%s has shape %s; give one number", t->name,
                              shape_phrase(&t->shape).text);
    for (size_t i = 1; i < node->output_count; i++)
        node->out[i].shape = node->in[DATA].shape;
    return infer_like_input(ctx, node);
}

static bool drops_at_random(const op_node *node)
{
    if (node->input_count <= TRAINING_MODE || !tensor_is_present(&node->in[TRAINING_MODE]))
        return false;
    const tensor *ratio = &node->in[RATIO];
    return tensor_integer(&node->in[TRAINING_MODE], 0) &&
           (!tensor_is_present(ratio) || tensor_real(ratio, 0) != 0);
}

static bool drop(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *x = &node->in[DATA], *given = &node->in[RATIO];
    const float ratio = tensor_is_present(given) ? (float)tensor_real(given, 0) : 0.5f;
    if (!(ratio >= 0 && ratio < 1))
        return fail_data(ctx, given, "ratio is %g; give 0 to below 1", (double)ratio);
    random_draws draws = start_draws(node, (double)((const attrs *)node->attrs)->seed, DT_F32);
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(x); i < count && keep_going(&pace, 1); i++) {
        const bool stays = draw_uniform(&draws) >= ratio;
        const double scaled = in_lane(x->dtype, stays * tensor_real(x, i) / (1 - ratio));
        element_set_real(x->dtype, node->out[0].data, i, settled_f64(scaled));
        if (node->output_count > 1)
            element_set_bits(DT_BOOL, node->out[1].data, i, stays);
    }
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (drops_at_random(node)) {
        plan->execute = drop;
        return true;
    }
    strided_move moves[] = {move_whole(&node->in[DATA].shape),
                            {.output = 1, .extent = node->in[DATA].shape}};
    if (node->output_count > 1) {
        uint64_t one = 1;
        if (dtype_is_float(node->out[1].dtype))
            element_set_real(node->out[1].dtype, &one, 0, 1);
        if (!(moves[1].constant = ctx_copy(ctx, &one, sizeof one)))
            return false;
    }
    return strided_plan(ctx, plan, moves, node->output_count);
}

static void propose(op_draft *draft)
{
    for (size_t i = RATIO; i < draft->call.input_count; i++) {
        draft->in[i].shape.rank = 0;
        if (tensor_is_present(&draft->in[i]))
            draft_values(draft, &draft->in[i], 0, i == RATIO ? 0.9 : 1);
    }
    draft_set_int(draft, "seed", rng_between(draft->rng, 0, 1 << 24));
    draft->call.output_count = !draft->is_example && rng_one_in(draft->rng, 3) ? 2 : 1;
}

static const attr_def early_attrs[] = {
    {ATTR(attrs, ratio, ATTR_F32), .fallback = "0.5", .doc = "Not read: it serves in training."},
    {0},
};
static const port_def inputs[] = {
    {"data"},
    {"ratio", TYPE_V, PORT_VALUE | PORT_OPTIONAL},
    {"training_mode", TYPE_U, PORT_VALUE | PORT_OPTIONAL},
    {0},
};

const op_def onnx_dropout[] = ONNX_VERSIONS(
    (SINCE(7, ON_IEEE_FLOATS, .attrs = early_attrs, .attrs_size = sizeof(attrs),
           .outputs = PORTS({"output"}, {"mask", TYPE_T, PORT_OPTIONAL})),
     SINCE(10, ON_IEEE_FLOATS, .attrs = early_attrs, .attrs_size = sizeof(attrs)),
     SINCE(12, ON_IEEE_FLOATS, .inputs = inputs), SINCE(13, ON_FLOATS, .inputs = inputs),
     SINCE(22, ON_FLOATS, .inputs = inputs, .types[TYPE_V].accepted = ON_BF16)),
    .name = "Dropout",
    .summary = "The input as it is; in training, with elements dropped at random.",
    .notes = "Outside training the mask is all true. In training an element stays with a chance of "
             "1 - ratio, and is divided by that. " RANDOM_NOTES,
    .verified = ONNX_VERIFIED, .meaning = "dropout", .inputs = PORTS({"data"}),
    .outputs = PORTS({"output"}, {"mask", TYPE_U, PORT_OPTIONAL}),
    .types[TYPE_U].accepted = ON_BOOL, .types[TYPE_V].accepted = ON_IEEE_FLOATS,
    .attrs = ATTRS(attrs, {ATTR(attrs, seed, ATTR_INT), .optional = true,
                           .doc = "It starts the draws of training."}),
    .infer = infer, .prepare = prepare, .propose = propose);

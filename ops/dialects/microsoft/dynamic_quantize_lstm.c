#include <string.h>

#include "ops/dialects/microsoft/shared/scaled_product.h"
#include "ops/dialects/onnx/shared/recurrent.h"
#include "ops/kernels/runtime_curves.h"

enum { W_SCALE = RECURRENT_PEEPHOLES + 1, W_ZERO_POINT, R_SCALE, R_ZERO_POINT, INPUTS };
enum { MOST_DIRECTIONS = 2, PRODUCTS = PRODUCT_OF_STATE + 1 };

static bool infer(op_ctx *ctx, op_node *node)
{
    recurrent_sizes s;
    if (!read_recurrent_sizes(ctx, node, true, &s))
        return false;
    for (const tensor *t = &node->in[W_SCALE]; t < node->in + INPUTS; t++) {
        const shape wanted = t->shape.rank == 2
                                 ? SHAPE_OF(s.directions, size_product(s.gates, s.hidden))
                                 : SHAPE_OF(s.directions);
        if (!require_shaped(ctx, t, wanted, "[directions], or [directions, 4 * hidden size]"))
            return false;
    }
    return infer_recurrent_outputs(ctx, node, &s);
}

typedef struct {
    recurrent_sizes sizes;
    op_plan products[MOST_DIRECTIONS][PRODUCTS];
} lstm;

/* One direction's product, as a node of its own. */
enum { ROWS, WEIGHTS, SCALE, ZERO_POINT, PRODUCT_INPUTS };

typedef struct {
    op_node node;
    tensor in[PRODUCT_INPUTS], out;
} product_node;

static tensor of_direction(const tensor *t, size_t direction)
{
    tensor part = *t;
    part.shape = shape_reduced(&t->shape, 1, false);
    part.data = t->data ? (char *)t->data + direction * tensor_bytes(&part) : NULL;
    part.is_weight &= direction == 0; /* a model knows its weights by their first byte */
    return part;
}

static const op_node *describe_product(const op_node *node, const recurrent_sizes *s,
                                       size_t direction, recurrent_product which, product_node *p)
{
    const bool is_of_input = which == PRODUCT_OF_INPUT;
    const int64_t rows = is_of_input ? size_product(s->steps, s->batch) : s->batch;
    p->in[ROWS] = (tensor){.name = "rows",
                           .dtype = DT_F32,
                           .shape = SHAPE_OF(rows, is_of_input ? s->input : s->hidden)};
    p->in[WEIGHTS] = of_direction(&node->in[is_of_input ? RECURRENT_W : RECURRENT_R], direction);
    p->in[SCALE] = of_direction(&node->in[is_of_input ? W_SCALE : R_SCALE], direction);
    p->in[ZERO_POINT] =
        of_direction(&node->in[is_of_input ? W_ZERO_POINT : R_ZERO_POINT], direction);
    p->out =
        (tensor){.name = "sums", .dtype = DT_F32, .shape = SHAPE_OF(rows, s->gates * s->hidden)};
    p->node = node_with_inputs(node, p->in, PRODUCT_INPUTS);
    p->node.out = &p->out;
    p->node.output_count = 1;
    return &p->node;
}

typedef struct {
    const lstm *plan;
    size_t *step; /* of the next product of the state */
} run;

/* Rows that no item needs do not count in the range. In onnxruntime those are the steps past the
 * longest item, and an item's state from the second step after its end. */
static bool clear_idle_rows(op_ctx *ctx, const op_node *node, const run *r, recurrent_product which,
                            tensor *rows)
{
    const tensor *lengths = &node->in[RECURRENT_LENGTHS];
    if (!tensor_is_present(lengths) || tensor_count(rows) == 0)
        return true;
    if (!(rows->data = ctx_copy(ctx, rows->data, tensor_bytes(rows))))
        return false;
    const size_t batch = (size_t)r->plan->sizes.batch,
                 row_size = (size_t)rows->shape.dims[1] * sizeof(float);
    size_t longest = 0;
    for (size_t item = 0; item < batch; item++) {
        const size_t length = (size_t)tensor_integer(lengths, item);
        longest = length > longest ? length : longest;
        if (which == PRODUCT_OF_STATE && *r->step > length)
            memset((char *)rows->data + item * row_size, 0, row_size);
    }
    if (which == PRODUCT_OF_INPUT)
        memset((char *)rows->data + longest * batch * row_size, 0,
               tensor_bytes(rows) - longest * batch * row_size);
    return true;
}

static bool multiply(op_ctx *ctx, const op_node *node, const void *state, size_t direction,
                     recurrent_product which, const void *rows, void *sums)
{
    const run *r = state;
    const op_plan *plan = &r->plan->products[direction][which];
    product_node p;
    describe_product(node, &r->plan->sizes, direction, which, &p);
    p.in[ROWS].data = (void *)rows;
    p.out.data = sums;
    const arena_mark before = ctx->arena->top;
    const bool done =
        tensor_count(&p.out) == 0 || (clear_idle_rows(ctx, node, r, which, &p.in[ROWS]) &&
                                      plan->execute(ctx, &p.node, plan->state));
    arena_rewind(ctx->arena, before);
    *r->step = which == PRODUCT_OF_INPUT ? 0 : *r->step + 1;
    return done;
}

/* onnxruntime adds R's biases to W's beforehand. */
static bool join_biases(op_ctx *ctx, tensor *bias)
{
    if (!tensor_is_present(bias))
        return true;
    float *values = bias->data = ctx_copy(ctx, bias->data, tensor_bytes(bias));
    const size_t half = (size_t)bias->shape.dims[1] / 2;
    for (size_t start = 0; values && start < tensor_count(bias); start += 2 * half) {
        for (size_t i = start; i < start + half; i++) {
            values[i] += values[i + half];
            values[i + half] = -0.0f;
        }
    }
    return values != NULL;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const lstm *l = state;
    tensor in[INPUTS];
    memcpy(in, node->in, sizeof in);
    const op_node view = node_with_inputs(node, in, INPUTS);
    size_t step = 0;
    const recurrent_weights weights = {multiply, &(run){l, &step},
                                       KERNEL(ctx->isa, rational_sigmoid),
                                       KERNEL(ctx->isa, rational_tanh)};
    return join_biases(ctx, &in[RECURRENT_BIAS]) && run_recurrent(ctx, &view, &l->sizes, &weights);
}

static bool product_plan(op_ctx *ctx, const op_node *product, op_plan *plan)
{
    pipeline p;
    pipeline_start(&p, ctx, product);
    scaled_operands operands = {
        .b = WEIGHTS, .b_scale = SCALE, .b_zero_point = ZERO_POINT, .bias = NO_VALUE};
    pipeline_quantize_input(&p, ROWS, &operands);
    pipeline_scaled_product(&p, &operands, pipeline_output(&p, 0));
    return pipeline_finish(&p, plan);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    lstm *l = ctx_zeroed(ctx, 1, sizeof *l);
    *plan = (op_plan){l, execute};
    if (!l || !read_recurrent_sizes(ctx, node, true, &l->sizes))
        return false;
    product_node p;
    for (size_t direction = 0; direction < (size_t)l->sizes.directions; direction++)
        for (recurrent_product which = 0; which <= PRODUCT_OF_STATE; which++)
            if (!product_plan(ctx, describe_product(node, &l->sizes, direction, which, &p),
                              &l->products[direction][which]))
                return false;
    return true;
}

/* onnxruntime wants all of a matrix's zero points equal, and 0 if they are signed. */
static void draft_weights(op_draft *draft, size_t port, size_t scale_port)
{
    const shape floats = draft->in[port].shape;
    const dtype type = draft->in[port].dtype;
    const shape each = rng_one_in(draft->rng, 2) ? SHAPE_OF(floats.dims[0], floats.dims[1])
                                                 : SHAPE_OF(floats.dims[0]);
    const double zero_point = type == DT_I8 ? 0 : (double)rng_between(draft->rng, 100, 156);
    draft_input(draft, port, SHAPE_OF(floats.dims[0], floats.dims[2], floats.dims[1]),
                (double)dtype_min(type), (double)dtype_max(type));
    draft_input(draft, scale_port, each, 0.002, 0.006);
    draft_input(draft, scale_port + 1, each, zero_point, zero_point);
}

static void propose(op_draft *draft)
{
    onnx_propose_recurrent(draft);
    draft_unset(draft, "activations");
    draft_unset(draft, "activation_alpha");
    draft_unset(draft, "activation_beta");
    if (draft->in[RECURRENT_W].shape.rank != 3 || draft->in[RECURRENT_R].shape.rank != 3)
        return;
    draft_weights(draft, RECURRENT_W, W_SCALE);
    draft_weights(draft, RECURRENT_R, R_SCALE);
}

const op_def microsoft_dynamic_quantize_lstm[] = {
    {
        .name = "DynamicQuantizeLSTM",
        .summary = "onnx.LSTM with quantized weights, whose input and state are quantized by their "
                   "own ranges.",
        .notes = "All of X gets one scale, and so does each step's state for the whole batch; with "
                 "several threads, "
                 "onnxruntime gives each thread's items their own. Sigmoid and Tanh are "
                 "onnxruntime's approximations, "
                 "since a last bit of the state can change a code. " SUMS_ONLY_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "dynamic_quantize_lstm",
        .inputs = PORTS({"X", .doc = "[steps, batch, input size]"},
                        {"W", TYPE_V, .doc = "[directions, input size, 4 * hidden size]"},
                        {"R", TYPE_V, .doc = "[directions, hidden size, 4 * hidden size]"},
                        {"B", TYPE_T, PORT_OPTIONAL}, {"sequence_lens", TYPE_U, PORT_OPTIONAL},
                        {"initial_h", TYPE_T, PORT_OPTIONAL}, {"initial_c", TYPE_T, PORT_OPTIONAL},
                        {"P", TYPE_T, PORT_OPTIONAL},
                        {"W_scale", .doc = "[directions], or [directions, 4 * hidden size]"},
                        {"W_zero_point", TYPE_V, PORT_VALUE}, {"R_scale"},
                        {"R_zero_point", TYPE_V, PORT_VALUE}),
        .outputs = PORTS(RECURRENT_OUTPUTS, {"Y_c", TYPE_T, PORT_OPTIONAL}),
        .types = {[TYPE_T] = {ON_F32}, [TYPE_U] = {ON_I32}, [TYPE_V] = {ONNX_BYTES}},
        .attrs = ATTRS(recurrent_attrs, RECURRENT_ATTRS("As in onnx.LSTM."),
                       RECURRENT_FLAG(input_forget, "The forget gate is 1 - the input gate.")),
        .variant = LSTM_GATES,
        .tolerance = RECURRENT_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

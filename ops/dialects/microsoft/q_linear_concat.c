#include <string.h>

#include "ops/dialects/microsoft/shared/qlinear.h"
#include "ops/families/layout.h"
#include "ops/families/sweep.h"
#include "ops/kernels/bytes.h"

/* Each part is three inputs: its codes, its scale and its zero point. */
enum { Y_SCALE, Y_ZERO_POINT, FIRST_PART, PORTS_PER_PART = 3 };

typedef struct {
    int64_t axis;
} attrs;

static size_t port_of_part(size_t part)
{
    return FIRST_PART + part * PORTS_PER_PART;
}

/* The node as a plain Concat of the parts' codes. */
static bool plain_concat(op_ctx *ctx, const op_node *node, op_node *view)
{
    const size_t count = (node->input_count - FIRST_PART) / PORTS_PER_PART;
    *view = node_with_inputs(node, ctx_alloc(ctx, count, sizeof(tensor)), count);
    for (size_t i = 0; view->in && i < count; i++)
        view->in[i] = node->in[port_of_part(i)];
    return view->in != NULL;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    if ((node->input_count - FIRST_PART) % PORTS_PER_PART != 0)
        return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                    "%zu inputs follow Y_zero_point; give three for each part: its codes, its "
                    "scale and its zero point",
                    node->input_count - FIRST_PART);
    for (size_t i = 0; i < node->input_count; i++) {
        const tensor *in = &node->in[i];
        /* Y_scale and Y_zero_point lie as the last two inputs of a part would. */
        const bool is_scale = i % PORTS_PER_PART == Y_SCALE;
        const bool is_part = i % PORTS_PER_PART == FIRST_PART;
        const dtype wanted = is_scale ? DT_F32 : node->in[Y_ZERO_POINT].dtype;
        if (in->dtype != wanted)
            return fail_datatype(ctx, in, "%s is %s; give %s, as %s", in->name,
                                 dtype_name(in->dtype), dtype_name(wanted),
                                 is_scale ? "it is a scale" : "Y_zero_point is");
        if (!is_part && !require_one_number(ctx, in))
            return false;
    }
    op_node view;
    node->work = 256.0 * (double)node->input_count;
    return plain_concat(ctx, node, &view) && infer_concat(ctx, &view);
}

/* Gives `part` the codes that it has under the output's coding. */
static bool recode_part(op_ctx *ctx, const coding *from, const coding *to, tensor *part)
{
    if (tensor_count(part) == 0 || (from->scale == to->scale && from->zero_point == to->zero_point))
        return true;
    uint8_t table[256];
    fill_recoding_table(from, to, table);
    const void *codes = part->data;
    const sweep_port port = {part->shape, DT_U8, DT_U8};
    const sweep *s = sweep_prepare(ctx, KERNEL(ctx->isa, bytes)->look_up, table, &port, 1, &port);
    return s && tensor_allocate(ctx, part) && sweep_run(ctx, s, &codes, part->data);
}

/* The scales are read here: they share a port with the codes, whose values `prepare` lacks. */
static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const op_plan *join = state;
    const coding to = coding_at(node, Y_SCALE);
    op_node view;
    if (!plain_concat(ctx, node, &view))
        return false;
    for (size_t i = 0; i < view.input_count; i++) {
        const coding from = coding_at(node, port_of_part(i) + 1);
        if (!recode_part(ctx, &from, &to, &view.in[i]))
            return false;
    }
    return join->execute(ctx, &view, join->state);
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const op_plan *join = state;
    op_node view;
    if (!plain_concat(trace->ctx, node, &view))
        return;
    size_t source;
    const size_t port = port_of_part(strided_source(&view, join->state, index, &source)->input);
    const coding from = coding_at(node, port + 1), to = coding_at(node, Y_SCALE);
    trace_element(trace, &node->in[port], source);
    recode(&from, &to, (int32_t)tensor_integer(&node->in[port], source), trace);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    op_plan *join = ctx_zeroed(ctx, 1, sizeof *join);
    op_node view;
    *plan = (op_plan){join, execute, trace_one};
    return join && plain_concat(ctx, node, &view) && prepare_concat(ctx, &view, join);
}

static void propose(op_draft *draft)
{
    tensor parts[DRAFT_VARIADIC_ROOM] = {0};
    const size_t count = draft->call.input_count - FIRST_PART;
    tensor *in = ctx_zeroed(draft->ctx, port_of_part(count), sizeof *in);
    if (!in)
        return;
    op_draft view = draft_with_inputs(draft, parts, count);
    propose_concat(&view);
    memcpy(in, draft->in, FIRST_PART * sizeof *in);
    *draft = draft_with_inputs(&view, in, port_of_part(count));
    const bool ties = draft_wants_ties(draft);
    draft_coding(draft, Y_SCALE, 0.08, ties);
    for (size_t i = 0; i < count; i++) {
        tensor *part = &in[port_of_part(i)];
        part[0] = (tensor){.dtype = in[Y_ZERO_POINT].dtype, .shape = parts[i].shape};
        part[1] = in[Y_SCALE];
        part[2] = in[Y_ZERO_POINT];
        if (!rng_one_in(draft->rng, 4))
            draft_coding(draft, port_of_part(i) + 1, 0.05, ties);
    }
}

const op_def microsoft_q_linear_concat[] = {
    {
        .name = "QLinearConcat",
        .summary = "Joins quantized tensors along one axis, requantized.",
        .notes = "A part whose scale or zero point is not the output's is dequantized and "
                 "quantized in FP32.",
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_concat",
        .inputs = PORTS({"Y_scale", TYPE_U}, {"Y_zero_point"},
                        {"inputs", TYPE_V, PORT_VARIADIC | PORT_MIXES_TYPES,
                         .doc = "Three for each part: its codes, its scale and its zero point"}),
        .outputs = PORTS({"Y"}),
        .types = {[TYPE_T] = {ONNX_BYTES}, [TYPE_U] = {ON_F32}, [TYPE_V] = {ONNX_BYTES | ON_F32}},
        .attrs =
            ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .doc = "The only one that may differ."}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

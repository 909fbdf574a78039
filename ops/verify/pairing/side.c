#include "ops/verify/pairing/side.h"

#include <math.h>
#include <string.h>

#include "ops/graph/scratch.h"
#include "ops/graph/step.h"

const char *meaning_of_node(const graph_node *node)
{
    return node->op ? node_version(node)->meaning : "";
}

static bool is_any_of(const char *meaning, const char *const *whole)
{
    while (*whole && strcmp(meaning, *whole) != 0)
        whole++;
    return *whole != NULL;
}

bool node_means_any(const graph_node *node, const char *const *meanings)
{
    return is_any_of(meaning_of_node(node), meanings);
}

static bool contains_any_of(const char *meaning, const char *const *parts)
{
    while (*parts && !strstr(meaning, *parts))
        parts++;
    return *parts != NULL;
}

node_role role_of_node(const graph_node *node)
{
    const char *meaning = meaning_of_node(node);
    if (is_any_of(meaning,
                  NAMES("identity", "reshape", "flatten", "squeeze", "unsqueeze", "transpose",
                        "cast", "dropout", "dequantize", "dequantize_linear")))
        return NODE_MOVES;
    if (is_any_of(meaning, NAMES("pad", "mirror_pad")))
        return NODE_PADS;
    if (is_any_of(meaning, NAMES("quantize", "quantize_linear")))
        return NODE_QUANTIZES;
    return contains_any_of(meaning, NAMES("conv", "matmul", "gemm", "fully_connected", "einsum",
                                          "attention", "lstm", "rnn", "gru", "svdf"))
               ? NODE_STARTS_LAYER
               : NODE_OTHER;
}

static bool keeps_codes(const graph_node *node)
{
    return role_of_node(node) == NODE_MOVES &&
           !contains_any_of(meaning_of_node(node), NAMES("dequantize", "cast"));
}

tensor *side_copy(op_ctx *ctx, const model_side *side, const tensor *values)
{
    return ctx_copy(ctx, values, side->graph->tensor_count * sizeof *values);
}

bool side_call(op_ctx *ctx, const model_side *side, size_t index, const tensor *values,
               op_call *call)
{
    return graph_call(ctx, side->graph, index, values, &side->arithmetics[index], call);
}

bool side_execute(op_ctx *ctx, const model_side *side, size_t index, const op_call *call,
                  tensor *values)
{
    const graph_node *node = &side->graph->nodes[index];
    if (node->problem)
        return fail(ctx, node->problem_code, "/model", "%s", node->problem);
    graph_step step = {.arithmetic = side->arithmetics[index]};
    op_call own;
    side_arena scratch;
    side_enter(ctx, &scratch);
    bool done = (call || side_call(ctx, side, index, values, &own)) &&
                step_prepare(ctx, node, call ? call : &own, &step) &&
                node_execute(ctx, &step.node, &step.plan);
    side_leave(ctx, &scratch);
    for (size_t i = 0; done && i < node->output_count; i++) {
        if (node->outputs[i] == NOWHERE)
            continue;
        tensor *out = &values[node->outputs[i]];
        take_value(out, &step.node.out[i]);
        done = (out->data = ctx_copy(ctx, out->data, tensor_bytes(out))) != NULL;
    }
    arena_release(&scratch.memory);
    side->fell_back[index] |= step.fell_back && values == side->values;
    return done && ctx_check_time(ctx);
}

bool side_redo(op_ctx *ctx, const model_side *side, size_t index, const tensor *earlier,
               tensor *values)
{
    const graph_node *node = &side->graph->nodes[index];
    for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
        if (*t != NOWHERE && values[*t].data != earlier[*t].data)
            return side_execute(ctx, side, index, NULL, values);
    for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
        if (*t != NOWHERE)
            values[*t] = earlier[*t];
    return true;
}

size_t side_layer(const model_side *side, size_t t)
{
    for (const graph_node *node; (node = side_writer(side, t)); t = node->inputs[0])
        if (role_of_node(node) != NODE_MOVES && role_of_node(node) != NODE_QUANTIZES)
            break;
    return side->graph->tensors[t].producer;
}

static bool names_a_scale(const graph_node *node, size_t position)
{
    const port_def *ports = node->op ? node_version(node)->inputs : NULL;
    return ports && position < node->input_count && node->inputs[position] != NOWHERE &&
           strstr(port_at(ports, position)->name, "scale");
}

/* From the input at `position`, and the zero point after it. It leaves `coding` alone unless there
 * is one scale, and its value is known. */
static bool read_coding(op_ctx *ctx, const graph_node *node, size_t position, const tensor *values,
                        quantization *coding)
{
    const tensor *scale = &values[node->inputs[position]];
    const size_t next = position + 1 < node->input_count ? node->inputs[position + 1] : NOWHERE;
    const tensor *zero = next == NOWHERE ? NULL : &values[next];
    if (!scale->data || tensor_count(scale) != 1 || !dtype_is_float(scale->dtype) ||
        !(tensor_real(scale, 0) > 0) ||
        (zero && (!zero->data || tensor_count(zero) != 1 || !dtype_is_integer(zero->dtype))))
        return true;
    const double real = tensor_real(scale, 0);
    const int64_t code = zero ? tensor_integer(zero, 0) : 0;
    *coding = (quantization){1, .scales = ctx_copy(ctx, &real, sizeof real),
                             .zero_points = ctx_copy(ctx, &code, sizeof code)};
    return coding->scales && coding->zero_points;
}

/* The first node that reads an input, or what other nodes have only moved of it. NULL if there is
 * none.
 */
static const graph_node *first_user(const graph *g, size_t input)
{
    for (const graph_node *node = g->nodes; node < g->nodes + g->node_count; node++) {
        if (node->problem || node->input_count == 0 || node->inputs[0] != input)
            continue;
        if (!keeps_codes(node))
            return node;
        input = node->outputs[0];
    }
    return NULL;
}

/* Gives `codes` the quantization that the node states in its second and third inputs, if it does.
 */
static void add_stated_coding(op_ctx *ctx, const graph *g, const graph_node *node, tensor *codes)
{
    const tensor *declared = node && names_a_scale(node, 1) ? declared_tensors(ctx, g) : NULL;
    if (declared && !read_coding(ctx, node, 1, declared, &codes->quant))
        codes->quant.count = 0;
}

tensor input_as_read(op_ctx *ctx, const graph *g, size_t input)
{
    tensor codes = g->tensors[input].tensor;
    if (dtype_is_integer(codes.dtype) && !holds_codes(&codes))
        add_stated_coding(ctx, g, first_user(g, input), &codes);
    return codes;
}

real_range range_of_input(op_ctx *ctx, const graph *g, size_t input)
{
    tensor codes = input_as_read(ctx, g, input);
    const graph_node *user = first_user(g, input);
    if (user && role_of_node(user) == NODE_QUANTIZES) {
        codes = g->tensors[user->outputs[0]].tensor;
        add_stated_coding(ctx, g, user, &codes);
    }
    return range_of(&codes);
}

/* An ONNX operator takes codes, then their scale, then their zero point. */
static bool note_codings(op_ctx *ctx, model_side *side, const graph_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        const size_t t = node->inputs[i];
        if (t != NOWHERE && side->codings[t].count == 0 &&
            dtype_is_integer(side->values[t].dtype) && names_a_scale(node, i + 1) &&
            !read_coding(ctx, node, i + 1, side->values, &side->codings[t]))
            return false;
    }
    return true;
}

/* No node need read an output, so the writer's own word counts too. */
static bool note_written_coding(op_ctx *ctx, model_side *side, const graph_node *node)
{
    quantization *coding = &side->codings[node->outputs[0]];
    if (coding->count > 0 || !dtype_is_integer(side->values[node->outputs[0]].dtype))
        return true;
    if (keeps_codes(node) && side->codings[node->inputs[0]].count == 1)
        *coding = side->codings[node->inputs[0]];
    for (size_t i = 0; i < node->input_count; i++) {
        const char *port =
            names_a_scale(node, i) ? port_at(node_version(node)->inputs, i)->name : "";
        if (is_any_of(port, NAMES("y_scale", "Y_scale", "C_scale")))
            return read_coding(ctx, node, i, side->values, coding);
    }
    return true;
}

static bool reads_signal(const model_side *side, const graph_node *node)
{
    const port_def *ports = node_version(node)->inputs;
    for (size_t i = 0; ports && i < node->input_count; i++)
        if (node->inputs[i] != NOWHERE && side->is_signal[node->inputs[i]] &&
            !(port_at(ports, i)->flags & PORT_SHAPE_ONLY))
            return true;
    return node_is_random(node);
}

static bool run_own(op_ctx *ctx, model_side *side)
{
    const graph *g = side->graph;
    for (size_t index = 0; index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        if (!side->is_needed[index])
            continue;
        if (!side_execute(ctx, side, index, NULL, side->values))
            return error_prefix(ctx, node_phrase(g, index).text);
        if (!note_codings(ctx, side, node) || !note_written_coding(ctx, side, node))
            return false;
        for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
            if (*t != NOWHERE)
                side->is_signal[*t] = reads_signal(side, node);
    }
    return true;
}

/* A node that makes indexes or decisions of real numbers magnifies any noise in those, so it starts
 * afresh as a layer does. */
static bool starts_afresh(const model_side *side, const graph_node *node)
{
    const tensor out = side_view(side, side->values, node->outputs[0]);
    return role_of_node(node) == NODE_STARTS_LAYER ||
           (role_of_node(node) == NODE_OTHER && !holds_reals(&out));
}

static bool find_layer_ends(op_ctx *ctx, model_side *side)
{
    const graph *g = side->graph;
    bool *leads_on = ctx_copy(ctx, side->is_output, g->tensor_count * sizeof *leads_on);
    for (size_t index = g->node_count; leads_on && index-- > 0;) {
        const graph_node *node = &g->nodes[index];
        if (!side->is_needed[index] || !side->is_signal[node->outputs[0]])
            continue;
        const bool passes_on = role_of_node(node) == NODE_MOVES || role_of_node(node) == NODE_PADS;
        for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++)
            if (*t != NOWHERE)
                side->is_layer_end[*t] = side->is_output[*t] || (leads_on[*t] && !passes_on);
        if (passes_on)
            leads_on[node->inputs[0]] |= leads_on[node->outputs[0]];
        for (size_t i = 0; starts_afresh(side, node) && i < node->input_count; i++)
            if (node->inputs[i] != NOWHERE)
                leads_on[node->inputs[i]] = true;
    }
    return leads_on != NULL;
}

/* Codes may be transposed or reshaped before the node that states their quantization. */
static void pass_codings_back(model_side *side)
{
    for (size_t index = side->graph->node_count; index-- > 0;) {
        const graph_node *node = &side->graph->nodes[index];
        if (side->is_needed[index] && keeps_codes(node) &&
            side->codings[node->inputs[0]].count == 0 && side->codings[node->outputs[0]].count == 1)
            side->codings[node->inputs[0]] = side->codings[node->outputs[0]];
    }
}

bool side_start(op_ctx *ctx, const unrolled_run *run, model_side *side)
{
    const graph *g = &run->graph;
    *side = (model_side){.graph = g,
                         .arithmetics = run->arithmetics,
                         .fell_back = ctx_zeroed(ctx, g->node_count, sizeof(bool)),
                         .values = declared_tensors(ctx, g),
                         .codings = ctx_alloc(ctx, g->tensor_count, sizeof(quantization)),
                         .is_signal = tensor_mask(ctx, g, g->inputs, g->input_count),
                         .is_layer_end = tensor_mask(ctx, g, NULL, 0),
                         .is_output = tensor_mask(ctx, g, g->outputs, g->output_count)};
    if (!ctx_check_memory(ctx) || !(side->is_needed = graph_needed_nodes(ctx, g, side->is_output)))
        return false;
    for (size_t t = 0; t < g->tensor_count; t++)
        side->codings[t] = side->values[t].quant;
    for (size_t i = 0; i < g->input_count; i++)
        take_value(&side->values[g->inputs[i]], &run->inputs[i]);
    if (!run_own(ctx, side))
        return false;
    pass_codings_back(side);
    return find_layer_ends(ctx, side);
}

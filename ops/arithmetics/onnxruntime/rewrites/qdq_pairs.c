/* Where QuantizeLinear and DequantizeLinear stand, and so which groups can be fused later. */
#include <float.h>
#include <math.h>

#include "ops/arithmetics/onnxruntime/rewrites/rules.h"

typedef struct {
    dtype type;
    float scale;
    int32_t zero_point;
    bool has_zero_point;
} grid;

/* Whether the node has one constant scale, and one constant zero point or none. */
static bool read_grid(graph_editor *e, const edited_node *node, grid *g)
{
    double scale, zero_point = 0;
    *g = (grid){codes_type(e, node), .has_zero_point = node_input(node, ZERO_POINT) != NOWHERE};
    if (!dtype_in(g->type, ON_I8 | ON_U8 | ON_I16 | ON_U16) ||
        !constant_number(e, node_input(node, SCALE), &scale) ||
        (g->has_zero_point && !constant_number(e, node_input(node, ZERO_POINT), &zero_point)))
        return false;
    g->scale = (float)scale;
    g->zero_point = (int32_t)zero_point;
    return true;
}

static bool grids_equal(const grid *a, const grid *b)
{
    return a->type == b->type && a->scale == b->scale && a->zero_point == b->zero_point;
}

static bool is_on_grid(graph_editor *e, const edited_node *node, const grid *g)
{
    grid own;
    return read_grid(e, node, &own) && own.has_zero_point && grids_equal(&own, g);
}

static float lowest_real(const grid *g)
{
    return (float)(dtype_min(g->type) - g->zero_point) * g->scale;
}

static float highest_real(const grid *g)
{
    return (float)((int64_t)dtype_max(g->type) - g->zero_point) * g->scale;
}

static void redirect_reads(graph_editor *e, size_t from, size_t to)
{
    for (const tensor_read *read = e->links[from].reads; read; read = read->next) {
        const graph_node *reader = &read->reader->node;
        if (read->position < reader->input_count - reader->capture_count &&
            reader->inputs[read->position] == from)
            editor_set_input(e, read->reader, read->position, to);
    }
}

void keep_dequantizers_unfolded(graph_editor *e, edited_node *node)
{
    if (!is_dequantize(node) || !editor_is_constant(e, node_output(node)))
        return;
    node->stays_unfolded = true;
    e->has_changed = true;
}

/* Some exporters give each reader of a tensor a QuantizeLinear of its own. */
void merge_equal_quantizers(graph_editor *e, edited_node *node)
{
    enum { MOST_READS_SEARCHED = 64 }; /* so that the time stays in proportion to the graph */
    grid own, other;
    if (!is_quantize(node) || e->links[node_output(node)].is_exposed || !read_grid(e, node, &own))
        return;
    const tensor_read *read = e->links[node_input(node, VALUES)].reads;
    for (int i = 0; read && read->reader != node && i < MOST_READS_SEARCHED;
         i++, read = read->next) {
        edited_node *earlier = read->reader;
        /* The session pools equal scales, but not equal 8-bit zero points. */
        if (earlier->is_live && is_quantize(earlier) && read->position == VALUES &&
            node_input(earlier, ZERO_POINT) == node_input(node, ZERO_POINT) &&
            read_grid(e, earlier, &other) && grids_equal(&own, &other)) {
            redirect_reads(e, node_output(node), node_output(earlier));
            node->is_live = false;
            return;
        }
    }
}

/* The grid that covers just what both do. False if they share no range. */
static bool intersect(const grid *a, const grid *b, grid *both)
{
    const float low = fmaxf(lowest_real(a), lowest_real(b));
    const float high = fminf(highest_real(a), highest_real(b));
    const float least = (float)dtype_min(a->type), greatest = (float)dtype_max(a->type);
    *both = *a;
    if (grids_equal(a, b))
        return true;
    both->scale = (high - low) / (greatest - least);
    const float zero_point = roundf(least - low / both->scale);
    if (!(zero_point >= least && zero_point <= greatest))
        return false;
    both->zero_point = (int32_t)zero_point;
    return true;
}

/* Two pairs in a row round twice. The session rounds once, to a grid of its own. */
void merge_double_pairs(graph_editor *e, edited_node *first)
{
    edited_node *between = is_quantize(first) ? sole_reader(e, node_output(first)) : NULL;
    edited_node *second = is_dequantize(between) ? sole_reader(e, node_output(between)) : NULL;
    grid outer, inner, both;
    if (!second || !is_quantize(second) || e->links[node_output(second)].is_exposed ||
        !read_grid(e, first, &outer) || !is_on_grid(e, between, &outer) ||
        !read_grid(e, second, &inner) || !outer.has_zero_point || !inner.has_zero_point ||
        inner.type != outer.type || editor_tensor(e, node_input(first, SCALE)).dtype != DT_F32 ||
        !intersect(&outer, &inner, &both))
        return;
    const tensor_read *reads = e->links[node_output(second)].reads;
    for (const tensor_read *read = reads; read; read = read->next)
        if (!is_dequantize(read->reader) || !is_on_grid(e, read->reader, &inner))
            return;
    const size_t scale = add_number(e, DT_F32, both.scale);
    const size_t zero_point = add_number(e, both.type, both.zero_point);
    const size_t codes = editor_add_node(
        e, first, same_node(first, TENSORS(node_input(first, VALUES), scale, zero_point)));
    for (const tensor_read *read = reads; read && codes != NOWHERE; read = read->next) {
        editor_set_input(e, read->reader, VALUES, codes);
        editor_set_input(e, read->reader, SCALE, scale);
        editor_set_input(e, read->reader, ZERO_POINT, zero_point);
    }
    second->is_live = codes == NOWHERE;
}

/* Whether its output holds only values of its first input, and the session knows that. */
static bool only_moves_values(const edited_node *node)
{
    enum { OPSET_WITH_POOLED_BYTES = 12 };
    if (!node)
        return false;
    return node_is(node, "onnx.Reshape") || node_is(node, "onnx.Transpose") ||
           node_is(node, "onnx.Squeeze") || node_is(node, "onnx.Unsqueeze") ||
           node_is(node, "onnx.Slice") ||
           (node_is(node, "onnx.MaxPool") && node->node.opset >= OPSET_WITH_POOLED_BYTES);
}

/* Quantizes `t` just before `anchor`, on the grid of the node `like`. It fills `inputs` with what
 * dequantizes it again. The constants are copies, since those of `like` may be written later. */
static void add_quantizer(graph_editor *e, edited_node *anchor, size_t t, const edited_node *like,
                          const grid *g, size_t inputs[3])
{
    inputs[SCALE] = add_number(e, editor_tensor(e, node_input(like, SCALE)).dtype, g->scale);
    inputs[ZERO_POINT] = add_number(e, g->type, g->zero_point);
    inputs[VALUES] = editor_add_node(
        e, anchor,
        (node_recipe){"onnx.QuantizeLinear", TENSORS(t, inputs[SCALE], inputs[ZERO_POINT])});
}

/* Conv, Reshape, QuantizeLinear: the Conv gets a quantizer, and can be fused. */
void quantize_before_moves(graph_editor *e, edited_node *quantize)
{
    grid g;
    size_t t = node_input(quantize, VALUES);
    if (!is_quantize(quantize) || !sole_reader(e, t) || !read_grid(e, quantize, &g))
        return;
    for (edited_node *move = e->links[t].writer; only_moves_values(move);
         move = e->links[t].writer) {
        size_t pair[3];
        t = node_input(move, 0);
        if (!e->links[t].writer || !sole_reader(e, t) || is_dequantize(e->links[t].writer))
            return;
        add_quantizer(e, move, t, quantize, &g, pair);
        editor_set_input(
            e, move, 0,
            editor_add_node(e, move, (node_recipe){"onnx.DequantizeLinear", {pair, 3}}));
    }
}

/* DequantizeLinear, Reshape, Conv: the Conv gets a dequantizer, and can be fused. The rule then
 * meets that new node, and goes on from there. */
void quantize_after_moves(graph_editor *e, edited_node *dequantize)
{
    edited_node *move = is_dequantize(dequantize) ? sole_reader(e, node_output(dequantize)) : NULL;
    grid g;
    if (!only_moves_values(move) || move->node.output_count > 1 || is_quantized_anywhere(e, move) ||
        editor_is_constant(e, node_input(dequantize, VALUES)) || !read_grid(e, dequantize, &g))
        return;
    size_t pair[3];
    const tensor_list inputs = {move->node.inputs, move->node.input_count};
    add_quantizer(e, move, editor_add_node(e, move, same_node(move, inputs)), dequantize, &g, pair);
    editor_replace(e, move, node_output(move), (node_recipe){"onnx.DequantizeLinear", {pair, 3}});
}

static bool read_bound(graph_editor *e, const edited_node *clip, size_t position, const char *name,
                       double *bound)
{
    *bound = real_attribute(clip, name, *bound);
    return node_input(clip, position) == NOWHERE ||
           constant_number(e, node_input(clip, position), bound);
}

static bool is_clip_redundant(graph_editor *e, const edited_node *clip, const grid *g)
{
    double low = -FLT_MAX, high = FLT_MAX;
    if (!read_bound(e, clip, 1, "min", &low) || !read_bound(e, clip, 2, "max", &high))
        return false;
    return rintf((float)low / g->scale) + (float)g->zero_point <= (float)dtype_min(g->type) &&
           rintf((float)high / g->scale) + (float)g->zero_point >= (float)dtype_max(g->type);
}

/* Where the quantizer saturates as the clamp would, this changes nothing by itself. */
void drop_clamp_before_quantizer(graph_editor *e, edited_node *clamp)
{
    const bool is_relu = node_is(clamp, "onnx.Relu");
    edited_node *quantize = sole_reader(e, node_output(clamp));
    grid g;
    if (!(is_relu || node_is(clamp, "onnx.Clip")) || !is_quantize(quantize) ||
        node_input(quantize, VALUES) != node_output(clamp) || !read_grid(e, quantize, &g) ||
        !(g.scale > 0))
        return;
    if (is_relu ? g.zero_point == dtype_min(g.type) : is_clip_redundant(e, clamp, &g))
        editor_set_input(e, quantize, VALUES, node_input(clamp, 0));
}

/* On x86-64 the integer kernels want UINT8 activations. The session converts an INT8 pair only if
 * the pair has one reader, so a node next to a branch stays in floats. */
void make_pair_unsigned(graph_editor *e, edited_node *quantize)
{
    enum { OFFSET = 128 };
    const size_t codes = node_output(quantize);
    edited_node *dequantize = is_quantize(quantize) ? sole_reader(e, codes) : NULL;
    double zero_point, theirs = 0;
    if (is_on_arm(&quantize->arithmetic) || !is_dequantize(dequantize) ||
        codes_type(e, quantize) != DT_I8 || editor_is_constant(e, codes) ||
        !constant_number(e, node_input(quantize, ZERO_POINT), &zero_point) ||
        (node_input(dequantize, ZERO_POINT) != NOWHERE &&
         !constant_number(e, node_input(dequantize, ZERO_POINT), &theirs)) ||
        theirs != zero_point)
        return;
    const tensor_links *reals = &e->links[node_output(dequantize)];
    if (reals->read_count + reals->is_exposed != 1)
        return;
    const size_t moved_zero_point = add_number(e, DT_U8, zero_point + OFFSET);
    const size_t moved =
        editor_add_node(e, quantize,
                        (node_recipe){"onnx.QuantizeLinear",
                                      TENSORS(node_input(quantize, VALUES),
                                              node_input(quantize, SCALE), moved_zero_point)});
    if (moved == NOWHERE)
        return;
    editor_set_input(e, dequantize, VALUES, moved);
    editor_set_input(e, dequantize, ZERO_POINT, moved_zero_point);
    /* Whoever asks for the INT8 codes gets these, moved back. */
    const size_t centred = editor_add_node(
        e, quantize,
        (node_recipe){"onnx.DequantizeLinear",
                      TENSORS(moved, add_number(e, DT_F32, 1), add_number(e, DT_U8, OFFSET))});
    replace_by_cast(e, quantize, codes, centred, DT_I8);
    e->links[codes].is_converted = true;
}

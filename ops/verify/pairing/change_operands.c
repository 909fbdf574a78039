/* Changes to what a node reads: the order of its operands and of their elements, its weights, and
 * whether it is there at all. */
#include <string.h>

#include "ops/graph/step.h"
#include "ops/verify/pairing/changes.h"

/* Constants that differ by less than this share of their energy hold the same numbers, but for
 * rounding. */
static const double SAME_WEIGHTS = 0.01;

static bool is_signal(const changing *c, size_t position)
{
    return position < c->node->input_count && c->node->inputs[position] != NOWHERE &&
           c->own->side->is_signal[c->node->inputs[position]];
}

static tensor input_view(const changing *c, size_t position)
{
    return side_view(c->own->side, c->own->values, c->node->inputs[position]);
}

static const char *input_name(const changing *c, size_t position)
{
    return graph_tensor_name(c->own->side->graph, c->node->inputs[position]);
}

/* With input `position` holding the values of `source`. */
static bool try_input(changing *c, const change *what, size_t position, const element_map *map,
                      const tensor *source)
{
    arena_mark before = c->ctx->arena->top;
    tensor in = input_view(c, position);
    op_call call;
    if (!call_copy(c->ctx, &c->call, &call) || !take_values(c->ctx, &in, map, source))
        return false;
    call.inputs[position].data = in.data;
    const bool done = try_change(c, what, &call, 0);
    arena_rewind(c->ctx->arena, before);
    return done;
}

static bool try_leaving_out(changing *c)
{
    const tensor out = side_view(c->own->side, c->own->values, c->node->outputs[0]);
    const node_role role = role_of_node(c->node);
    const change what = {*c->model == 'B' ? "extra-operator" : "missing-operator", {"is left out"}};
    for (size_t i = 0; role == NODE_OTHER && i < c->node->input_count; i++) {
        if (!is_signal(c, i))
            continue;
        const tensor in = input_view(c, i);
        if (shape_equal(&in.shape, &out.shape) && holds_reals(&in) && holds_reals(&out) &&
            !try_change(c, &what, NULL, i))
            return false;
    }
    return true;
}

static bool try_exchanging_operands(changing *c)
{
    op_call call;
    if (c->call.input_count < 2 || !tensor_is_present(&c->call.inputs[1]) ||
        c->call.inputs[0].dtype != c->call.inputs[1].dtype || role_of_node(c->node) == NODE_MOVES)
        return true;
    if (!call_copy(c->ctx, &c->call, &call))
        return false;
    call.inputs[0] = c->call.inputs[1];
    call.inputs[1] = c->call.inputs[0];
    return try_change(
        c, &(change){"operand-order", {"takes its first two inputs in the other order"}}, &call, 0);
}

/* A reshape of NCHW gives other rows than one of NHWC. */
static bool try_other_layouts(changing *c)
{
    const bool flattens = node_means_any(c->node, NAMES("reshape", "flatten", "fully_connected"));
    if (!flattens || !is_signal(c, 0) || !is_numeric(c->call.inputs))
        return true;
    const tensor in = input_view(c, 0);
    const shape flat = {1, {(int64_t)tensor_count(&in)}};
    element_map maps[MOST_MAPS];
    for (size_t i = 1, count = list_maps(&flat, &in.shape, false, maps); i < count; i++) {
        change what = {"flatten-layout"};
        phrase_add(&what.how, "takes its input of shape %s in the layout %s, as after a transpose",
                   shape_phrase(&in.shape).text, shape_phrase(&maps[i].sizes).text);
        if (!try_input(c, &what, 0, &maps[i], &in))
            return false;
    }
    return true;
}

/* A copy of `t` that is reversed along each of `axes`, which has a bit for each. */
static bool reverse_axes(op_ctx *ctx, const tensor *t, unsigned axes, tensor *reversed)
{
    *reversed = (tensor){.dtype = DT_F64, .shape = t->shape};
    size_t strides[MAX_RANK];
    shape_strides(&t->shape, strides);
    if (!tensor_allocate(ctx, reversed))
        return false;
    for (size_t i = 0, count = tensor_count(t); i < count; i++) {
        int64_t at[MAX_RANK];
        size_t source = 0;
        shape_coordinates(&t->shape, i, at);
        for (int axis = 0; axis < t->shape.rank; axis++)
            source += strides[axis] *
                      (size_t)(axes >> axis & 1u ? t->shape.dims[axis] - 1 - at[axis] : at[axis]);
        set_real(reversed, i, real_at(t, source));
    }
    return true;
}

/* One axis reversed is RGB for BGR. Two neighbours of one size are a kernel that was flipped. */
static bool try_reversed(changing *c, size_t position)
{
    const tensor own = input_view(c, position);
    const shape *s = &own.shape;
    for (int axis = 0; axis < s->rank; axis++) {
        const bool has_twin = axis + 1 < s->rank && s->dims[axis + 1] == s->dims[axis];
        for (int both = 0; s->dims[axis] > 1 && both <= has_twin; both++) {
            arena_mark before = c->ctx->arena->top;
            change what = {"weights-layout"};
            phrase_add(&what.how, "has %s reversed along axis %d%s",
                       quoted(input_name(c, position)).text, axis, both ? " and the next" : "");
            tensor reversed;
            if (!reverse_axes(c->ctx, &own, (both ? 3u : 1u) << axis, &reversed) ||
                !try_input(c, &what, position, &(element_map){0}, &reversed))
                return false;
            arena_rewind(c->ctx->arena, before);
        }
    }
    return true;
}

static bool try_transposed(changing *c, size_t position)
{
    const tensor own = input_view(c, position);
    element_map maps[MOST_MAPS];
    change what = {"weights-layout"};
    phrase_add(&what.how, "has axes of %s exchanged", quoted(input_name(c, position)).text);
    for (size_t i = 1, count = list_maps(&own.shape, &own.shape, true, maps); i < count; i++)
        if (!try_input(c, &what, position, &maps[i], &own))
            return false;
    return true;
}

static bool is_weight_at(const stretch *s, const graph_node *node, size_t position)
{
    const size_t t = node->inputs[position];
    if (t == NOWHERE || s->side->is_signal[t] || strstr(meaning_of_node(node), "quantize_linear"))
        return false;
    const tensor view = side_view(s->side, s->values, t);
    return holds_reals(&view) && tensor_count(&view) > 1;
}

/* Weights that hold the other model's numbers in another order were laid out wrongly. */
static bool try_lent_weights(changing *c, size_t position, const tensor *lent)
{
    const tensor own = input_view(c, position);
    const value_gap gap = closest_pair(&own, 0, lent).gap;
    element_map maps[MOST_MAPS];
    for (size_t i = 0, count = list_maps(&own.shape, &lent->shape, true, maps); i < count; i++) {
        const double error = measure_values(&own, &maps[i], lent).error;
        const bool is_reordered =
            gap.error < SAME_WEIGHTS * gap.spread && gap.error < SAME_WEIGHTS * error;
        change what = {is_reordered ? "weights-layout" : "weights"};
        phrase_add(&what.how, "has the other model's %s in place of %s%s", quoted(lent->name).text,
                   quoted(input_name(c, position)).text,
                   is_reordered ? ", which holds those numbers in another order" : "");
        if (error > 0 && !try_input(c, &what, position, &maps[i], lent))
            return false;
    }
    return true;
}

static bool try_weights_of_other(changing *c, size_t position)
{
    const stretch *other = c->other;
    for (const size_t *index = other->nodes; index < other->nodes + other->count; index++) {
        const graph_node *node = &other->side->graph->nodes[*index];
        for (size_t i = 0; i < node->input_count; i++) {
            if (!is_weight_at(other, node, i))
                continue;
            const tensor lent = side_view(other->side, other->values, node->inputs[i]);
            if (tensor_count(&lent) == tensor_count(&c->call.inputs[position]) &&
                !try_lent_weights(c, position, &lent))
                return false;
        }
    }
    return true;
}

static bool try_without_bias(changing *c, size_t position)
{
    tensor zeros = {.dtype = DT_F64, .shape = c->call.inputs[position].shape};
    if (position < 2 || role_of_node(c->node) != NODE_STARTS_LAYER || zeros.shape.rank != 1)
        return true;
    change what = {*c->model == 'A' ? "bias-dropped" : "extra-bias"};
    phrase_add(&what.how, "has zeros for its bias %s", quoted(input_name(c, position)).text);
    zeros.data = ctx_zeroed(c->ctx, tensor_count(&zeros), sizeof(double));
    return zeros.data && try_input(c, &what, position, &(element_map){0}, &zeros);
}

static double scale_of_channel(const tensor *t, size_t channel)
{
    return t->quant.scales[channel < t->quant.count ? channel : 0];
}

/* Kernels add a bias's codes to the sum as they are, whatever scale the file states for them. A
 * converter that shares one bias among layers can leave it at another layer's scale. */
static bool try_requantized_bias(changing *c)
{
    enum { BIAS = 2 };
    const tensor *in = c->call.inputs;
    if (role_of_node(c->node) != NODE_STARTS_LAYER || c->call.input_count <= BIAS ||
        !holds_codes(&in[0]) || !holds_codes(&in[1]) || !holds_codes(&in[BIAS]))
        return true;
    tensor mended = {.dtype = DT_F64, .shape = in[BIAS].shape};
    if (!tensor_allocate(c->ctx, &mended))
        return false;
    for (size_t i = 0, count = tensor_count(&mended); i < count; i++) {
        const double of_sums = scale_of_channel(&in[0], 0) * scale_of_channel(&in[1], i);
        set_real(&mended, i, real_at(&in[BIAS], i) * scale_of_channel(&in[BIAS], i) / of_sums);
    }
    change what = {"bias-scale"};
    phrase_add(&what.how, "has its bias quantized at the input's scale times the weights'");
    return try_input(c, &what, BIAS, &(element_map){0}, &mended);
}

bool change_operands(changing *c)
{
    if (!try_requantized_bias(c) || !try_leaving_out(c) || !try_exchanging_operands(c) ||
        !try_other_layouts(c))
        return false;
    for (size_t i = 0; i < c->node->input_count; i++)
        if (is_weight_at(c->own, c->node, i) &&
            !(try_without_bias(c, i) && try_reversed(c, i) && try_transposed(c, i) &&
              try_weights_of_other(c, i)))
            return false;
    return true;
}

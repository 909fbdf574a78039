/* FP32 convolutions and matrix products, summed in the order of onnxruntime on one thread. A
 * quantizer after them then meets the same ties. */
#include "ops/arithmetics/onnxruntime/builds.h"
#include "ops/arithmetics/onnxruntime/sums/patches.h"
#include "ops/kernels/nan.h"

/* Each goes through the terms block by block, and adds a block's sum to the result so far. */
typedef enum {
    FUSED_BLOCKS,  /* a block is one chain of fused multiply-adds */
    ONE_CHAIN,     /* the same, but the chain starts from the result so far */
    ROUNDED_FOURS, /* x86-64's vector times a matrix: four rounded products at a time */
    EIGHT_LANES,   /* its matrix times a vector: every eighth rounded product in one sum */
} float_order;

typedef struct {
    patch_plan patches;
    float_recipe recipe;
    float_order order;
    size_t block;        /* terms */
    bool starts_at_bias; /* or else the bias is added last */
    bool lanes_by_row;   /* EIGHT_LANES goes through positions, and not through columns */
} ordered_plan;

typedef struct {
    const ordered_plan *plan;
    const patch *p;
    float_sums total;
} summation;

static void add_scaled(summation *s, const float_sums *part, float factor)
{
    for (size_t i = 0; i < s->p->terms.column_count; i++)
        for (size_t l = 0; l < s->p->lane_count; l++)
            s->total.at[i][l] = factor == 1 ? part->at[i][l] + s->total.at[i][l]
                                            : fmaf(part->at[i][l], factor, s->total.at[i][l]);
}

static void add_rounded_fours(summation *s, size_t first, size_t end)
{
    while (first < end) {
        const size_t count = end - first >= 4 ? 4 : end - first >= 2 ? 2 : 1;
        float_sums part = {0};
        s->p->kernels->add_rounded(&s->p->terms, first, first + count, 1, &part);
        add_scaled(s, &part, 1);
        first += count;
    }
}

/* The kernel finishes four results at a time, then two, then one, each in a way of its own. */
static float join_eight(const float v[8], size_t index, size_t count)
{
    if (index < count / 4 * 4)
        return (v[0] + v[1] + v[2] + v[3]) + (v[4] + v[5] + v[6] + v[7]);
    if (index < count / 2 * 2)
        return ((v[0] + v[2]) + (v[4] + v[6])) + ((v[1] + v[3]) + (v[5] + v[7]));
    return ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]));
}

static void add_eight_lanes(summation *s, size_t first, size_t end)
{
    const patch *p = s->p;
    const contraction *c = &s->plan->patches.c;
    float_sums lanes[8] = {0};
    for (size_t k = 0; k < 8; k++)
        p->kernels->add_rounded(&p->terms, first + k, end, 8, &lanes[k]);
    for (size_t i = 0; i < p->terms.column_count; i++) {
        for (size_t l = 0; l < p->lane_count; l++) {
            float v[8];
            for (size_t k = 0; k < 8; k++)
                v[k] = lanes[k].at[i][l];
            s->total.at[i][l] += s->plan->lanes_by_row
                                     ? join_eight(v, p->position + l, count_positions(c))
                                     : join_eight(v, p->column + i, c->columns);
        }
    }
}

static void add_block(summation *s, size_t first, size_t end)
{
    float_sums part = {0};
    switch (s->plan->order) {
    case FUSED_BLOCKS:
        s->p->kernels->add_fused(&s->p->terms, first, end, 1, &part);
        add_scaled(s, &part, s->plan->recipe.alpha);
        break;
    case ONE_CHAIN:
        s->p->kernels->add_fused(&s->p->terms, first, end, 1, &s->total);
        break;
    case ROUNDED_FOURS:
        add_rounded_fours(s, first, end);
        break;
    case EIGHT_LANES:
        add_eight_lanes(s, first, end);
        break;
    }
}

static void add_blocks(summation *s, size_t first, size_t end)
{
    for (; first < end; first += s->plan->block)
        add_block(s, first, smaller(first + s->plan->block, end));
}

/* A transposed convolution is a matrix product for each tap, and then the sum of those. */
static void add_tap_by_tap(summation *s)
{
    const size_t depth = s->plan->patches.c.depth;
    for (size_t first = 0; first < s->p->term_count; first += depth) {
        summation tap = {s->plan, s->p};
        add_blocks(&tap, first, first + depth);
        add_scaled(s, &tap.total, 1);
    }
}

static void add_bias(summation *s, const op_node *node)
{
    const patch_plan *patches = &s->plan->patches;
    const contraction *c = &patches->c;
    const float *bias = node->in[c->bias_port].data;
    for (size_t i = 0; i < s->p->terms.column_count; i++)
        for (size_t l = 0; l < s->p->lane_count; l++)
            s->total.at[i][l] +=
                s->plan->recipe.beta *
                bias[bias_index(c, node, s->p->channel + i, patch_output(patches, s->p, i, l))];
}

static void finish(const patch_plan *patches, const op_node *node, const patch *p)
{
    const ordered_plan *plan = (const ordered_plan *)patches;
    summation s = {plan, p};
    if (patches->c.has_bias && plan->starts_at_bias)
        add_bias(&s, node);
    if (patches->c.is_transposed)
        add_tap_by_tap(&s);
    else
        add_blocks(&s, 0, p->term_count);
    if (patches->c.has_bias && !plan->starts_at_bias)
        add_bias(&s, node);
    float *out = node->out[0].data;
    for (size_t i = 0; i < p->terms.column_count; i++) {
        for (size_t l = 0; l < p->lane_count; l++) {
            float y = s.total.at[i][l];
            y = y < plan->recipe.min ? plan->recipe.min : y;
            y = y > plan->recipe.max ? plan->recipe.max : y;
            out[patch_output(patches, p, i, l)] = SETTLED(y);
        }
    }
}

/* The matrix product that the runtime makes of a contraction: [rows, terms] by [terms, columns]. */
typedef struct {
    size_t rows, terms, columns;
    bool transposes_left, transposes_right;
} product;

enum { PANEL_SIDE = 128, PACKED_BLOCK = 256, NARROWEST_PANEL = 16 };

/* It works on panels of one area, so fewer columns give longer blocks. */
static size_t block_of(const product *m)
{
    size_t width = PANEL_SIDE, block = PANEL_SIDE;
    while (m->columns < m->terms && !m->transposes_left && width > NARROWEST_PANEL &&
           width / 2 >= m->columns) {
        width /= 2;
        block *= 2;
    }
    return block;
}

/* A product with a vector has kernels of its own. */
static void order_product(ordered_plan *plan, const op_node *node, const product *m)
{
    const bool is_plain =
        plan->recipe.alpha == 1 && (plan->recipe.beta == 1 || !plan->patches.c.has_bias);
    const bool is_row = is_plain && m->rows == 1 && !m->transposes_left;
    const bool is_column = is_plain && m->columns == 1 && !(m->transposes_right && m->terms > 1);
    plan->block = m->terms;
    if (is_on_arm(&node->arithmetic) && is_row && !m->transposes_right) {
        plan->order = ONE_CHAIN;
    } else if (!is_on_arm(&node->arithmetic) && (is_row || is_column)) {
        const bool runs_along_rows = is_row ? m->transposes_right : !m->transposes_left;
        plan->order = runs_along_rows ? EIGHT_LANES : ROUNDED_FOURS;
        plan->lanes_by_row = !is_row && !is_convolution(node);
    } else {
        plan->block = block_of(m);
    }
}

static void order_matrices(ordered_plan *plan, const op_node *node)
{
    const contraction *c = &plan->patches.c;
    const tensor *weights = &node->in[c->weights.port];
    const product m = {count_positions(c), c->depth, c->columns, c->input.step.depth != 1,
                       c->weights.step.column != 1};
    plan->starts_at_bias = true;
    if (weights->is_weight && weights->shape.rank == 2)
        plan->block = PACKED_BLOCK;
    else
        order_product(plan, node, &m);
}

static bool is_padded(const contraction *c)
{
    for (const window_axis *a = c->window.axes; a < c->window.axes + c->window.rank; a++)
        if (a->before != 0 || a->after != 0)
            return true;
    return false;
}

/* On x86-64, constant weights are regrouped by as many channels as a vector holds. */
static bool order_by_channel_blocks(ordered_plan *plan, const op_node *node)
{
    enum { CHANNEL_MULTIPLE = 4 };
    const contraction *c = &plan->patches.c;
    const size_t lanes = float_lanes(&node->arithmetic), taps = count_taps(c);
    const bool is_depthwise = c->depth == 1 && c->columns == 1;
    const bool suits = c->groups == 1 ? c->depth < lanes || c->depth % CHANNEL_MULTIPLE == 0
                       : is_depthwise ? c->groups % CHANNEL_MULTIPLE == 0
                                      : c->depth % lanes == 0 && c->columns % lanes == 0;
    if (is_on_arm(&node->arithmetic) || c->window.rank != 2 || !suits ||
        !node->in[c->weights.port].is_weight || (c->has_bias && !node->in[c->bias_port].is_weight))
        return false;
    plan->patches.channel_group = c->depth < lanes ? 1 : lanes;
    plan->block = c->depth >= lanes && taps == 1 && !is_padded(c)
                      ? PANEL_SIDE
                      : plan->patches.channel_group * taps;
    return true;
}

static void order_convolution(ordered_plan *plan, const op_node *node)
{
    const contraction *c = &plan->patches.c;
    const size_t taps = count_taps(c), positions = count_positions(c);
    if (c->is_transposed) {
        plan->patches.channel_group = c->depth;
        const size_t inputs = shape_product(&node->in[c->input.port].shape, 2, c->window.rank + 2);
        plan->block = block_of(
            &(product){c->columns * taps, c->depth, inputs, !node->in[c->weights.port].is_weight});
    } else if (!order_by_channel_blocks(plan, node)) {
        order_product(plan, node, &(product){c->columns, taps * c->depth, positions});
    }
}

/* Sums the terms' magnitudes, whose order does not matter. */
static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    ordered_plan plain = *(const ordered_plan *)state;
    const contraction *c = &plain.patches.c;
    plain.recipe =
        (float_recipe){fabsf(plain.recipe.alpha), fabsf(plain.recipe.beta), -INFINITY, INFINITY};
    return bound_linear_sums(ctx, node, &(op_plan){&plain, execute_patches},
                             (double)count_taps(c) * (double)c->depth, atols[0]);
}

static bool is_all_fp32(const op_node *node, const contraction *c)
{
    return node->in[c->input.port].dtype == DT_F32 && node->in[c->weights.port].dtype == DT_F32 &&
           (!c->has_bias || node->in[c->bias_port].dtype == DT_F32) && node->out[0].dtype == DT_F32;
}

bool plan_ordered_floats(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                         float_recipe recipe)
{
    if (!is_all_fp32(node, c) || tensor_count(&node->out[0]) == 0 || c->depth == 0)
        return true;
    ordered_plan own = {{*c, 1, 0, finish}, recipe};
    if (is_convolution(node))
        order_convolution(&own, node);
    else
        order_matrices(&own, node);
    *plan = (op_plan){ctx_copy(ctx, &own, sizeof own), execute_patches, .bound_sums = bound_sums};
    return plan->state != NULL;
}

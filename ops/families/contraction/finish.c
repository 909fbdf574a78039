/* Turning a panel's sums into outputs: by a kernel if one can, and else by the plain formula. */
#include "ops/families/contraction/tiling.h"
#include "ops/kernels/copy.h"

/* States a rescaler as kernels/tile_outputs.h has it. False if the kernel has no such form. */
static bool set_lane(lane_rescalers *lanes, size_t lane, const rescaler *r, bool keeps_negatives)
{
    if (lanes->uses_ratio || r->rounding == ROUND_FP32_HALF_EVEN) {
        lanes->ratio[lane] = (float)r->real;
        return lanes->uses_ratio && r->rounding == ROUND_FP32_HALF_EVEN;
    }
    bool twice = r->rounding == ROUND_DOUBLE || r->rounding == ROUND_DOUBLE_UP;
    if (!twice && r->rounding != ROUND_HALF_UP && r->rounding != ROUND_FLOOR)
        return false;
    if (r->multiplier == 0)
        return true;
    if (r->shift >= 0 || r->multiplier < 0 || r->multiplier > INT32_MAX)
        return false;
    lanes->multiplier[lane] = (int32_t)r->multiplier;
    lanes->shift[lane] = (uint8_t)(-r->shift - 1);
    /* Two roundings are one shift, once the first one's half is added to the second one's. */
    int64_t first_half = twice ? 1 << 30 : 0, last_half = (int64_t)1 << (30 - r->shift);
    lanes->offset[lane] = r->rounding == ROUND_FLOOR ? 0 : first_half + last_half;
    if (r->rounding == ROUND_DOUBLE && keeps_negatives)
        lanes->negative_steps |= (uint16_t)(1u << lane);
    return true;
}

static finisher choose_integer_finisher(const integer_recipe *recipe, panel *panel)
{
    const code_range *range = &recipe->range;
    if (recipe->sums_in_64_bits || (recipe->rescalers && range->wraps))
        return FINISH_ELEMENTS;
    if (!recipe->rescalers)
        return FINISH_INTEGERS;
    if (dtype_size(range->dtype) != 1)
        return FINISH_ELEMENTS;
    const rescaler *first = &recipe->rescalers[panel->first_channel];
    uint8_t flip = range->dtype == DT_U8 ? 0x80 : 0;
    panel->rescalers = (lane_rescalers){.uses_ratio = first->rounding == ROUND_FP32_HALF_EVEN,
                                        .zero_point = (int8_t)(range->zero_point - flip),
                                        .min = (int8_t)(range->min - flip),
                                        .max = (int8_t)(range->max - flip),
                                        .flip = flip};
    for (size_t lane = 0; lane < panel->lanes; lane++)
        if (!set_lane(&panel->rescalers, lane, first + lane, range->min < range->zero_point))
            return FINISH_ELEMENTS;
    return FINISH_CODES;
}

static void describe_panel(const op_node *node, const contraction_plan *p, size_t index,
                           panel *panel)
{
    const contraction *c = &p->c;
    const tiling *t = p->tiling;
    size_t group = first_group(t, index / t->panels), column = index % t->panels * LANES;
    panel->first_channel = group * c->columns + column;
    panel->lanes = smaller(LANES, t->is_depthwise ? c->groups - group : c->columns - column);
    if (!p->is_float) {
        int32_t middle = node->in[c->weights.port].dtype == DT_U8 ? 128 : 0;
        for (size_t lane = 0; lane < panel->lanes; lane++)
            panel->zero_points[lane] =
                (int8_t)(weight_zero_point(p, panel->first_channel + lane) - middle);
        if (!c->bias_broadcasts && node->arithmetic.habits.accumulator_bits == 0)
            panel->finisher = choose_integer_finisher(&p->integers, panel);
    } else if (!c->bias_broadcasts && node->out[0].dtype == DT_F32 && p->floats.alpha == 1) {
        panel->finisher = FINISH_FLOATS;
        for (size_t lane = 0; c->has_bias && lane < panel->lanes; lane++) {
            double bias = tensor_real(&node->in[c->bias_port], panel->first_channel + lane);
            panel->bias[lane] = p->floats.beta * (float)bias + 0.0f;
        }
    }
}

panel *describe_panels(op_ctx *ctx, const op_node *node, const contraction_plan *p)
{
    size_t count = p->tiling->slices * p->tiling->panels;
    panel *panels = ctx_zeroed(ctx, count, sizeof *panels);
    pacer pace = {ctx};
    for (size_t i = 0; panels && i < count && keep_going(&pace, LANES); i++)
        describe_panel(node, p, i, &panels[i]);
    return panels && ctx_check_time(ctx) ? panels : NULL;
}

typedef struct {
    isa set;
    const op_node *node;
    const contraction_plan *plan;
    const panel *panel;
    int32_t *sums;
    size_t rows;
    size_t index, row_step, lane_step; /* in the output; one of the steps is 1 */
} block;

static void store_elements(const block *b)
{
    for (size_t row = 0; row < b->rows; row++) {
        for (size_t lane = 0; lane < b->panel->lanes; lane++) {
            const void *at = &b->sums[row * LANES + lane];
            sum_value sum = b->plan->is_float ? (sum_value){.real = *(const float *)at}
                                              : (sum_value){(uint64_t) * (const int32_t *)at};
            store_element(b->plan, b->node, sum, b->panel->first_channel + lane,
                          b->index + row * b->row_step + lane * b->lane_step);
        }
    }
}

static void store_codes(const block *b)
{
    uint8_t codes[BLOCK_ROWS * LANES], *out = (uint8_t *)b->node->out[0].data + b->index;
    size_t lanes = b->panel->lanes;
    tile_output o = b->lane_step == 1 ? (tile_output){b->sums, out, b->rows, lanes, b->row_step}
                                      : (tile_output){b->sums, codes, b->rows, LANES, LANES};
    KERNEL(b->set, tile_outputs)->requantize(&o, &b->panel->rescalers);
    if (b->lane_step != 1)
        KERNEL(b->set, copy)
            ->plane[1](&(copy_plane){out, codes, (ptrdiff_t)lanes, (ptrdiff_t)b->rows,
                                     (ptrdiff_t)b->lane_step, (ptrdiff_t)b->row_step, 1, LANES});
}

/* For FP32 and INT32. */
static void store_words(const block *b)
{
    const contraction_plan *p = b->plan;
    void *out = (int32_t *)b->node->out[0].data + b->index;
    size_t lanes = b->panel->lanes;
    if (p->is_float) {
        tile_output o = b->lane_step == 1 ? (tile_output){b->sums, out, b->rows, lanes, b->row_step}
                                          : (tile_output){b->sums, b->sums, b->rows, LANES, LANES};
        KERNEL(b->set, tile_outputs)
            ->finish_floats(&o, b->panel->bias, p->floats.min, p->floats.max);
    }
    const tile_input_kernels *kernels = KERNEL(b->set, tile_inputs);
    if (b->lane_step != 1)
        kernels->copy_words(&(block_copy){out, b->sums, lanes, b->rows, b->lane_step, 1, LANES});
    else if (!p->is_float)
        kernels->copy_words(&(block_copy){out, b->sums, b->rows, lanes, b->row_step, LANES, 1});
}

static void finish_block(const block *b)
{
    if (b->panel->finisher == FINISH_ELEMENTS)
        store_elements(b);
    else if (b->panel->finisher == FINISH_CODES)
        store_codes(b);
    else
        store_words(b);
}

bool are_alike_in_codes(const panel *panels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (panels[i].finisher != FINISH_CODES ||
            panels[i].rescalers.uses_ratio != panels[0].rescalers.uses_ratio)
            return false;
    return true;
}

static void store_strip_of_codes(const tile_output_kernels *kernels, const op_node *node,
                                 size_t row_step, const strip_sums *s)
{
    const lane_rescalers *rescalers[MOST_PANELS];
    for (size_t i = 0; i < s->panel_count; i++)
        rescalers[i] = &s->panels[i].rescalers;
    const size_t lanes = (s->panel_count - 1) * LANES + s->panels[s->panel_count - 1].lanes;
    kernels->requantize_strip(
        &(tile_output){s->sums, (uint8_t *)node->out[0].data + s->index, s->rows, lanes, row_step},
        s->panel_step, rescalers);
}

void finish_strip(isa set, const op_node *node, const contraction_plan *p, const strip_sums *s)
{
    const contraction_steps *step = &p->c.output;
    const size_t lane_step = p->tiling->is_depthwise ? step->group : step->column;
    const tile_output_kernels *kernels = KERNEL(set, tile_outputs);
    if (kernels->requantize_strip && s->panel_count > 1 && lane_step == 1 &&
        are_alike_in_codes(s->panels, s->panel_count)) {
        store_strip_of_codes(kernels, node, step->position, s);
        return;
    }
    for (size_t i = 0; i < s->panel_count; i++)
        finish_block(&(block){set, node, p, &s->panels[i], s->sums + i * s->panel_step, s->rows,
                              s->index + i * LANES * lane_step, step->position, lane_step});
}

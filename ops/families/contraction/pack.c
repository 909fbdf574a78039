/* Arranging the weights, biases and rescalers in panels. Integer weights stay bytes, so that a
 * model's plans take little more memory than its file. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ops/core/packing.h"
#include "ops/families/contraction/tiling.h"

/* False if the kernel has no form for this rescaler. */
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
    lanes->shift[lane] = -r->shift - 1;
    /* Two roundings are one shift, once the first one's half is added to the second one's. */
    lanes->offset[lane] =
        r->rounding == ROUND_FLOOR ? 0 : ((int64_t)1 << (30 - r->shift)) + (twice ? 1 << 30 : 0);
    if (r->rounding == ROUND_DOUBLE && keeps_negatives) {
        lanes->negative_step[lane] = 1u << 31;
        lanes->has_negative_step = true;
    }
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
    if (!c->bias_broadcasts && !p->is_float)
        panel->finisher = choose_integer_finisher(&p->integers, panel);
    else if (!c->bias_broadcasts && node->out[0].dtype == DT_F32 && p->floats.alpha == 1)
        panel->finisher = FINISH_FLOATS;

    int32_t middle = node->in[c->weights.port].dtype == DT_U8 ? 128 : 0;
    for (size_t lane = 0; lane < panel->lanes; lane++) {
        size_t channel = panel->first_channel + lane;
        panel->zero_points[lane] = (int8_t)(weight_zero_point(p, channel) - middle);
        if (!c->has_bias || panel->finisher == FINISH_ELEMENTS)
            continue;
        const tensor *bias = &node->in[c->bias_port];
        if (p->is_float)
            panel->bias[lane] = p->floats.beta * (float)tensor_real(bias, channel) + 0.0f;
        else
            panel->initial[lane] = (int32_t)(uint32_t)tensor_integer(bias, channel);
    }
}

typedef struct {
    isa set;
    const contraction_plan *plan;
    const tensor *weights;
    const panel *panels;
    char *values;
    size_t panel_bytes;
    atomic_bool suit_tiles;
} packing;

static size_t lane_step(const contraction_plan *p)
{
    return p->tiling->is_depthwise ? p->c.weights.step.group : p->c.weights.step.column;
}

static bool needs_finite_weights(const contraction_plan *p)
{
    for (int i = 0; i < p->c.window.rank && !p->c.reads_padding; i++) {
        const window_axis *a = &p->c.window.axes[i];
        if (p->spread[i] > 1 || a->before > 0 ||
            window_source(a, a->output - 1, a->kernel - 1) >= a->input)
            return true;
    }
    return false;
}

/* False if a weight would turn padding, which tiles multiply, into NaN. */
static bool pack_floats(const packing *job, const panel *panel, size_t start, float *to)
{
    const contraction_plan *p = job->plan;
    size_t depth = p->c.depth, depth_step = p->c.weights.step.depth, step = lane_step(p);
    if (panel->lanes < LANES)
        memset(to, 0, job->panel_bytes);
    for (size_t tap = 0; tap < p->taps; tap++) {
        size_t from = start + tap_start(p, tap);
        float *rows = to + tap * depth * LANES;
        if (job->weights->dtype == DT_F32)
            KERNEL(job->set, float_tiles)
                ->copy(&(block_copy){rows, (const float *)job->weights->data + from, depth,
                                     panel->lanes, LANES, depth_step, step});
        for (size_t i = 0; job->weights->dtype != DT_F32 && i < depth; i++)
            for (size_t lane = 0; lane < panel->lanes; lane++)
                rows[i * LANES + lane] =
                    (float)tensor_real(job->weights, from + i * depth_step + lane * step);
    }
    if (!needs_finite_weights(p))
        return true;
    for (size_t i = 0; i < p->taps * depth * LANES; i++)
        if (!isfinite(to[i]))
            return false;
    return true;
}

/* Adjacent terms stay adjacent, so they move two at a time. */
static void pack_pairs(int8_t *to, const uint8_t *from, size_t pairs, size_t lanes, size_t step,
                       uint8_t flip)
{
    for (size_t lane = 0; lane < lanes; lane++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < pairs; i++) {
            uint16_t pair;
            memcpy(&pair, from + lane * step + 2 * i, sizeof pair);
            pair ^= (uint16_t)(flip * 0x101);
            memcpy(to + (i * LANES + lane) * 2, &pair, sizeof pair);
        }
    }
}

/* False if a sum that is due in 64 bits might not fit the tiles' 32. */
static bool pack_bytes(const packing *job, const panel *panel, size_t start, int8_t *to)
{
    const contraction_plan *p = job->plan;
    const tiling *t = p->tiling;
    const uint8_t *bytes = job->weights->data, flip = job->weights->dtype == DT_U8 ? 0x80 : 0;
    size_t depth = p->c.depth, depth_step = p->c.weights.step.depth, step = lane_step(p);
    for (size_t i = 0; i < 2 * (size_t)LANES; i++)
        to[i] = panel->zero_points[i / 2];
    for (size_t i = 2 * (size_t)LANES; i < job->panel_bytes; i += 2 * (size_t)LANES)
        memcpy(to + i, to, 2 * (size_t)LANES);
    for (size_t tap = 0; tap < p->taps; tap++) {
        size_t first = tap / t->taps_per_run * t->run_length + tap % t->taps_per_run * depth;
        const uint8_t *from = bytes + start + tap_start(p, tap);
        size_t paired = depth_step == 1 && first % 2 == 0 ? depth - depth % 2 : 0;
        pack_pairs(to + first * LANES, from, paired / 2, panel->lanes, step, flip);
        for (size_t i = paired, term = first + i; i < depth; i++, term++)
            for (size_t lane = 0; lane < panel->lanes; lane++)
                to[(term / 2 * LANES + lane) * 2 + term % 2] =
                    (int8_t)(from[lane * step + i * depth_step] ^ flip);
    }
    int64_t magnitudes[LANES] = {0};
    for (size_t i = 0; p->integers.sums_in_64_bits && i < job->panel_bytes; i++)
        if ((magnitudes[i / 2 % LANES] += abs(to[i] - panel->zero_points[i / 2 % LANES])) >
            INT32_MAX / -INT16_MIN)
            return false;
    return true;
}

static void pack_panels(void *state, size_t begin, size_t end, size_t worker)
{
    packing *job = state;
    const contraction_plan *p = job->plan;
    const contraction_steps *step = &p->c.weights.step;
    size_t count = p->tiling->slices * p->tiling->panels;
    for (size_t i = begin; i < end; i++) {
        const panel *panel = &job->panels[i % count];
        size_t start = i / count * step->batch + panel->first_channel / p->c.columns * step->group +
                       panel->first_channel % p->c.columns * step->column;
        void *to = job->values + i * job->panel_bytes;
        if (!(p->is_float ? pack_floats(job, panel, start, to) : pack_bytes(job, panel, start, to)))
            atomic_store(&job->suit_tiles, false);
    }
}

/* All that the packed bytes depend on besides the weights. */
static const size_t *layout_key(op_ctx *ctx, const contraction_plan *p, const panel *panels,
                                size_t *size)
{
    const contraction *c = &p->c;
    const contraction_steps *step = &c->weights.step;
    const size_t fixed[] = {c->groups,
                            c->depth,
                            c->columns,
                            p->taps,
                            step->batch,
                            step->group,
                            step->position,
                            step->depth,
                            step->column,
                            c->is_transposed,
                            p->tiling->taps_per_run,
                            p->is_float ? needs_finite_weights(p) : p->integers.sums_in_64_bits};
    size_t count = p->is_float ? 0 : p->tiling->slices * p->tiling->panels;
    *size = sizeof fixed + count * LANES;
    size_t *key = ctx_alloc(ctx, *size, 1);
    if (key)
        memcpy(key, fixed, sizeof fixed);
    for (size_t i = 0; key && i < count; i++)
        memcpy((char *)key + sizeof fixed + i * LANES, panels[i].zero_points, LANES);
    return key;
}

const packed_weights *pack_weights(op_ctx *ctx, const op_node *node, const contraction_plan *p,
                                   bool may_share)
{
    const tiling *t = p->tiling;
    const tensor *weights = &node->in[p->c.weights.port];
    size_t count = t->slices * t->panels, total = count * shape_count(&p->c.weights.batch);
    size_t panel_bytes = t->runs * t->run_length * LANES * (p->is_float ? sizeof(float) : 1);
    panel *panels = ctx_zeroed(ctx, count, sizeof *panels);
    if (!panels)
        return NULL;
    for (size_t i = 0; i < count; i++)
        describe_panel(node, p, i, &panels[i]);

    /* One more byte holds suit_tiles. */
    size_t size = total * panel_bytes, key_size = 0;
    bool is_shared = may_share && weights->is_weight, is_filled = false;
    const size_t *key = is_shared ? layout_key(ctx, p, panels, &key_size) : NULL;
    char *values = key ? packing_for(ctx, weights, key, key_size, size + 1, &is_filled)
                       : ctx_alloc(ctx, size + 1, 1);
    if (!values)
        return NULL;
    if (!is_filled) {
        packing job = {ctx->isa, p, weights, panels, values, panel_bytes, true};
        /* Bytes that other plans will use must not be left half filled. */
        op_ctx filling = {.team = ctx->team, .cancelled = is_shared ? NULL : ctx->cancelled};
        parallel_for(&filling, total, panel_bytes, pack_panels, &job);
        values[size] = atomic_load(&job.suit_tiles) ? 1 : 0;
    }
    packed_weights packed = {values[size] != 0, panels, values, panel_bytes};
    return ctx_check_time(ctx) ? ctx_copy(ctx, &packed, sizeof packed) : NULL;
}

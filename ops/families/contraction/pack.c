/* Arranging the weights in strips. Integer weights stay bytes, so that a model's plans take little
 * more memory than its file. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ops/core/mapping.h"
#include "ops/core/packing.h"
#include "ops/families/contraction/tiling.h"

/* What the plans of one model share. The lanes' totals follow the values. */
typedef struct {
    bool is_complete; /* a cancelled request leaves the filling to the next plan */
    atomic_bool suit_tiles;
    _Alignas(ARENA_ALIGNMENT) char values[];
} packed_block;

typedef struct {
    const op_ctx *ctx;
    const contraction_plan *plan;
    const tensor *weights;
    const panel *panels;
    size_t panel_bytes;
    packed_block *block;
    uint32_t *totals; /* [batch][slice][panel][lane]: the sum of a lane's weights, for quads */
} packing;

typedef struct {
    const panel *panels;
    size_t lanes, width; /* those in use, and all of them */
    size_t start;        /* its first element in the weights */
    char *values;
    uint32_t *totals;
} strip;

static size_t lane_step(const contraction_plan *p)
{
    return p->tiling->is_depthwise ? p->c.weights.step.group : p->c.weights.step.column;
}

static int8_t zero_point_of(const strip *s, size_t lane)
{
    return s->panels[lane / LANES].zero_points[lane % LANES];
}

/* UINT8 weights turn into INT8. */
static uint8_t flip_of(const tensor *weights)
{
    return weights->dtype == DT_U8 ? 0x80 : 0;
}

/* Tiles multiply padding as zeros, where the formula may skip it. */
static bool needs_finite_weights(const contraction_plan *p)
{
    return p->is_float && p->tiling->is_padded && !p->c.reads_padding;
}

static bool are_finite(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

/* These three pack `count` terms from the weights' element `from` on, as the strip's terms from
 * `first` on. */
static void pack_float_terms(const packing *job, const strip *s, size_t from, size_t first,
                             size_t count)
{
    const tensor *weights = job->weights;
    size_t depth_step = job->plan->c.weights.step.depth, step = lane_step(job->plan);
    float *rows = (float *)s->values + first * s->width;
    if (s->lanes < s->width)
        memset(rows, 0, count * s->width * sizeof *rows);
    if (weights->dtype == DT_F32) {
        KERNEL(job->ctx->isa, tile_inputs)
            ->copy_words(&(block_copy){rows, (const float *)weights->data + from, count, s->lanes,
                                       s->width, depth_step, step});
        return;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t lane = 0; lane < s->lanes; lane++)
            rows[i * s->width + lane] =
                (float)tensor_real(weights, from + i * depth_step + lane * step);
}

/* A depthwise tap is one term. These few weights are stored without their zero points. */
static void pack_depthwise_term(const packing *job, const strip *s, size_t from, size_t first)
{
    const uint8_t *bytes = (const uint8_t *)job->weights->data + from, flip = flip_of(job->weights);
    for (size_t lane = 0, at = first * LANES; lane < s->lanes; lane++, at++) {
        int weight = (int8_t)(bytes[lane * lane_step(job->plan)] ^ flip) - zero_point_of(s, lane);
        if (job->plan->tiling->form == FORM_DEPTHWISE_QUAD)
            ((int8_t *)s->values)[at * WORD_BYTES + quad_place(lane) % WORD_BYTES] = (int8_t)weight;
        else
            ((int16_t *)s->values)[at] = (int16_t)weight;
    }
}

/* Terms that are adjacent at the source move a word at a time. `size` is a constant. */
ALWAYS_INLINE void pack_words(char *to, const uint8_t *from, const strip *s, size_t words,
                              size_t size, size_t step, uint8_t flip)
{
    const uint32_t flips = flip * 0x01010101u;
    const size_t lanes = s->lanes, width = s->width;
    for (size_t i = 0; i < words; i++) {
        for (size_t lane = 0; lane < lanes; lane++) {
            uint32_t word = 0;
            memcpy(&word, from + lane * step + i * size, size);
            word ^= flips;
            memcpy(to + (i * width + lane) * size, &word, size);
        }
    }
}

static void pack_byte_terms(const packing *job, const strip *s, size_t from, size_t first,
                            size_t count)
{
    const uint8_t *bytes = (const uint8_t *)job->weights->data + from, flip = flip_of(job->weights);
    const size_t depth_step = job->plan->c.weights.step.depth, step = lane_step(job->plan);
    const size_t size = terms_per_word(job->plan->tiling->form), lanes = s->lanes;
    const size_t words = depth_step == 1 && first % size == 0 ? count / size : 0;
    if (size == WORD_BYTES)
        pack_words(s->values + first * s->width, bytes, s, words, WORD_BYTES, step, flip);
    else
        pack_words(s->values + first * s->width, bytes, s, words, WORD_BYTES / 2, step, flip);
    for (size_t i = words * size; i < count; i++) {
        size_t place = (first + i) % size;
        uint8_t *to = (uint8_t *)s->values + (first + i - place) * s->width + place;
        for (size_t lane = 0; lane < lanes; lane++)
            to[lane * size] = bytes[lane * step + i * depth_step] ^ flip;
    }
}

/* A weight that equals its zero point adds nothing, so those fill each span's last word. */
static void pad_spans(const packing *job, const strip *s)
{
    const tiling *t = job->plan->tiling;
    size_t size = terms_per_word(t->form), used = t->taps_per_span * job->plan->c.depth % size;
    for (size_t end = t->span_words; used > 0 && end <= t->panel_words; end += t->span_words) {
        int8_t *word = (int8_t *)s->values + (end - 1) * s->width * size;
        for (size_t lane = 0; lane < s->lanes; lane++)
            memset(word + lane * size + used, zero_point_of(s, lane), size - used);
    }
}

/* Whether each lane's sum stays within 32 bits, whatever INT16 inputs it meets. */
static bool sums_fit_32_bits(const tiling *t, const strip *s)
{
    const int64_t most = INT32_MAX / -INT16_MIN;
    const size_t size = weight_bytes_per_word(t->form);
    const bool are_shorts = t->form == FORM_DEPTHWISE_SHORT;
    for (size_t lane = 0; lane < s->lanes; lane++) {
        int64_t magnitude = 0;
        for (size_t word = 0; word < t->panel_words; word++) {
            size_t at = word * s->width + lane;
            if (are_shorts)
                magnitude += abs(((const int16_t *)s->values)[at]);
            for (size_t i = 0; !are_shorts && i < size; i++)
                magnitude += abs((int8_t)s->values[at * size + i] - zero_point_of(s, lane));
            if (magnitude > most)
                return false;
        }
    }
    return true;
}

static bool pack_taps(const packing *job, const strip *s)
{
    const contraction_plan *p = job->plan;
    const tiling *t = p->tiling;
    const size_t depth = p->c.depth, span_terms = t->span_words * terms_per_word(t->form);
    pacer pace = {job->ctx};
    for (size_t tap = 0; tap < p->taps; tap++) {
        size_t first = tap / t->taps_per_span * span_terms + tap % t->taps_per_span * depth;
        for (size_t done = 0, count; done < depth; done += count) {
            size_t from = s->start + tap_start(p, tap) + done * p->c.weights.step.depth;
            count = smaller(depth - done, WORK_BETWEEN_LOOKS);
            if (p->is_float)
                pack_float_terms(job, s, from, first + done, count);
            else if (t->is_depthwise)
                pack_depthwise_term(job, s, from, first);
            else
                pack_byte_terms(job, s, from, first + done, count);
            if (!keep_going(&pace, count))
                return false;
        }
    }
    return true;
}

/* False if its values would make tiles differ from the formula. */
static bool pack_strip(const packing *job, const strip *s)
{
    const contraction_plan *p = job->plan;
    const tiling *t = p->tiling;
    if (!p->is_float && (s->lanes < s->width || t->is_depthwise))
        memset(s->values, 0, s->width / LANES * job->panel_bytes);
    if (!pack_taps(job, s))
        return false;
    if (p->is_float)
        return !needs_finite_weights(p) ||
               are_finite((const float *)s->values, t->panel_words * s->width);
    pad_spans(job, s);
    if (has_quads(t->form)) {
        memset(s->totals, 0, s->width * sizeof *s->totals);
        KERNEL(job->ctx->isa, tile_inputs)
            ->total_lanes((const int8_t *)s->values, t->panel_words, s->width, s->totals);
    }
    return !p->integers.sums_in_64_bits || sums_fit_32_bits(t, s);
}

static void pack_strips(void *state, size_t begin, size_t end, size_t worker)
{
    const packing *job = state;
    const contraction *c = &job->plan->c;
    const tiling *t = job->plan->tiling;
    const contraction_steps *step = &c->weights.step;
    size_t strips = parts_of(t->panels, t->strip_panels);
    for (size_t i = begin; i < end; i++) {
        size_t in_slice = i % strips * t->strip_panels, slice = i / strips;
        size_t first = slice * t->panels + in_slice;
        size_t panels = smaller(t->strip_panels, t->panels - in_slice);
        const panel *own = &job->panels[first % (t->slices * t->panels)];
        strip s = {.panels = own,
                   .lanes = (panels - 1) * LANES + own[panels - 1].lanes,
                   .width = panels * LANES,
                   .start = slice / t->slices * step->batch +
                            own->first_channel / c->columns * step->group +
                            own->first_channel % c->columns * step->column,
                   .values = job->block->values + first * job->panel_bytes,
                   .totals = has_quads(t->form) ? job->totals + first * LANES : NULL};
        if (!pack_strip(job, &s))
            atomic_store(&job->block->suit_tiles, false);
    }
}

/* All that packed weights depend on besides their values. Two keys are compared byte by byte, so
 * the flags are as wide as the sizes, which leaves no padding. */
typedef struct {
    size_t groups, depth, columns, taps, taps_per_span, form, strip_panels;
    contraction_steps step;
    size_t is_transposed, needs_finite_weights, sums_in_64_bits;
    int8_t zero_points[][LANES]; /* for each panel, if the weights are integers */
} layout_key;

static const layout_key *describe_layout(op_ctx *ctx, const contraction_plan *p,
                                         const panel *panels, size_t *size)
{
    const contraction *c = &p->c;
    const tiling *t = p->tiling;
    size_t listed = p->is_float ? 0 : t->slices * t->panels;
    *size = sizeof(layout_key) + listed * LANES;
    layout_key *key = ctx_alloc(ctx, 1, *size);
    if (!key)
        return NULL;
    *key = (layout_key){.groups = c->groups,
                        .depth = c->depth,
                        .columns = c->columns,
                        .taps = p->taps,
                        .taps_per_span = t->taps_per_span,
                        .form = t->form,
                        .strip_panels = t->strip_panels,
                        .step = c->weights.step,
                        .is_transposed = c->is_transposed,
                        .needs_finite_weights = needs_finite_weights(p),
                        .sums_in_64_bits = p->integers.sums_in_64_bits};
    for (size_t i = 0; i < listed; i++)
        memcpy(key->zero_points[i], panels[i].zero_points, LANES);
    return key;
}

/* A block for `value_bytes`: one that an earlier plan began, if it may be shared, or a new one. */
static packed_block *find_block(op_ctx *ctx, const packing *job, size_t value_bytes, bool may_share)
{
    /* The arena aligns only allocations of this size or more. */
    enum { SMALLEST_ALIGNED = 256 };
    size_t size = SMALLEST_ALIGNED + value_bytes;
    bool is_earlier = false;
    packed_block *block;
    if (may_share && job->weights->is_weight) {
        size_t key_size;
        const layout_key *key = describe_layout(ctx, job->plan, job->panels, &key_size);
        block = key ? packing_for(ctx, job->weights, key, key_size, size, &is_earlier) : NULL;
    } else {
        block = ctx_alloc(ctx, 1, size);
    }
    if (block && !is_earlier)
        block->is_complete = false;
    return block;
}

/* `count` is that of the panels in all batches. */
static bool fill_block(op_ctx *ctx, packing *job, size_t count, bool may_share)
{
    const tiling *t = job->plan->tiling;
    size_t total_bytes = has_quads(t->form) ? LANES * sizeof *job->totals : 0;
    job->block = find_block(ctx, job, count * (job->panel_bytes + total_bytes), may_share);
    if (!job->block)
        return false;
    job->totals = (uint32_t *)(job->block->values + count * job->panel_bytes);
    if (job->block->is_complete)
        return true;
    atomic_store(&job->block->suit_tiles, true);
    size_t strips = count / t->panels * parts_of(t->panels, t->strip_panels);
    job->block->is_complete =
        parallel_for(ctx, strips, t->strip_panels * job->panel_bytes, pack_strips, job);
    if (may_share && job->weights->is_weight)
        mapping_release_pages(job->weights->data);
    return job->block->is_complete;
}

/* Sums of floats start from 0. Those of integers start from the bias, unless store_element adds it,
 * and from what the input's zero point takes away. */
static const int32_t *initial_sums(op_ctx *ctx, const op_node *node, const packing *job,
                                   size_t count)
{
    const contraction_plan *p = job->plan;
    const tiling *t = p->tiling;
    uint32_t *initial = ctx_zeroed(ctx, count * LANES, sizeof *initial);
    uint32_t input_zero_point = (uint32_t)staged_zero_point(node, p);
    uint32_t terms = (uint32_t)(t->panel_words * terms_per_word(t->form));
    for (size_t i = 0; initial && !p->is_float && i < count; i++) {
        const panel *panel = &job->panels[i % (t->slices * t->panels)];
        for (size_t lane = 0, at = i * LANES; lane < panel->lanes; lane++, at++) {
            if (p->c.has_bias && panel->finisher != FINISH_ELEMENTS)
                initial[at] = (uint32_t)tensor_integer(&node->in[p->c.bias_port],
                                                       panel->first_channel + lane);
            uint32_t zero_point = (uint32_t)panel->zero_points[lane];
            if (has_quads(t->form))
                initial[at] -= input_zero_point * (job->totals[at] - terms * zero_point);
        }
    }
    return (const int32_t *)initial;
}

static bool have_zero_points(const panel *panels, size_t count)
{
    static const int8_t zeros[LANES];
    for (size_t i = 0; i < count; i++)
        if (memcmp(panels[i].zero_points, zeros, LANES) != 0)
            return true;
    return false;
}

const packed_weights *pack_weights(op_ctx *ctx, const op_node *node, const contraction_plan *p,
                                   bool may_share)
{
    const tiling *t = p->tiling;
    size_t per_batch = t->slices * t->panels, count = per_batch * shape_count(&p->c.weights.batch);
    packing job = {.ctx = ctx,
                   .plan = p,
                   .weights = &node->in[p->c.weights.port],
                   .panels = describe_panels(ctx, node, p),
                   .panel_bytes = t->panel_words * LANES * weight_bytes_per_word(t->form)};
    if (!job.panels || !fill_block(ctx, &job, count, may_share))
        return NULL;
    packed_weights packed = {
        .suit_tiles = job.block->suit_tiles,
        .need_row_totals = !t->is_depthwise && have_zero_points(job.panels, per_batch),
        .panels = job.panels,
        .initial = initial_sums(ctx, node, &job, count),
        .values = job.block->values,
        .panel_bytes = job.panel_bytes,
    };
    return packed.initial ? ctx_copy(ctx, &packed, sizeof packed) : NULL;
}

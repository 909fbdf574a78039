/* Whether tiles suit a contraction, in which form, and how its output is cut into bands. */
#include "ops/families/contraction/tiling.h"

#include <math.h>

/* A band's staged input stays in the second-level cache while the strips pass over it. A depthwise
 * one is read by a single panel, and needs only enough rows that few are staged twice. */
enum { DENSE_BAND_BYTES = 256 << 10, DEPTHWISE_BAND_BYTES = 64 << 10 };

/* A tile's weights stay in the first-level cache while its rows pass over them. */
enum { CHUNK_BYTES = 24 << 10 };

/* Staging and packing may multiply a tensor's size by this, plus some elements that are no burden.
 */
enum { MOST_GROWTH = 4, SMALL_COUNT = 1 << 18 };

static bool has_tile_types(const op_node *node, const contraction_plan *p)
{
    dtype input = node->in[p->c.input.port].dtype, weights = node->in[p->c.weights.port].dtype;
    if (p->is_float)
        return input != DT_F64 && node->arithmetic.habits.sums == HELD_AS_FP32;
    return dtype_in(dtype_carrier(weights), ON_I8 | ON_U8) &&
           (input == DT_I16 ? p->integers.input_zero_point == 0 : dtype_in(input, ON_I8 | ON_U8));
}

static bool suits_quads(const op_node *node, const contraction_plan *p, const tiling *t)
{
    /* Quads are padded with the zero point, and what that adds must be the same in every phase. */
    dtype input = node->in[p->c.input.port].dtype;
    int32_t zero_point = p->integers.input_zero_point;
    if (t->kernels->sizes->quads == NO_QUADS || input == DT_I16 || p->c.is_transposed ||
        zero_point < dtype_min(input) || zero_point > (int32_t)dtype_max(input))
        return false;
    /* A depthwise row has no one total of its input, to correct for the weights' zero points. */
    int32_t middle = node->in[p->c.weights.port].dtype == DT_U8 ? 128 : 0;
    for (size_t channel = 0; t->is_depthwise && channel < p->c.groups; channel++)
        if (weight_zero_point(p, channel) != middle)
            return false;
    return true;
}

static tile_form choose_form(const op_node *node, const contraction_plan *p, const tiling *t)
{
    if (p->is_float)
        return t->is_depthwise ? FORM_DEPTHWISE_FLOAT : FORM_FLOAT;
    if (suits_quads(node, p, t))
        return t->is_depthwise ? FORM_DEPTHWISE_QUAD : FORM_QUAD;
    return t->is_depthwise ? FORM_DEPTHWISE_SHORT : FORM_PAIR;
}

static bool is_modest(double count, const tensor *source)
{
    return count <= MOST_GROWTH * (double)tensor_count(source) + SMALL_COUNT;
}

/* How much of the padded input `outputs` neighbouring outputs read. */
static double reach(const contraction_plan *p, int axis, size_t outputs)
{
    const window_axis *a = &p->c.window.axes[axis];
    int64_t taps = tap_coordinate(p, axis, a->kernel - 1) - tap_coordinate(p, axis, 0) + 1;
    size_t strides = (outputs - 1) / (size_t)p->spread[axis];
    return (double)strides * (double)a->stride + (double)taps;
}

/* A slab is one place on the first axis. The height is a multiple of that axis's spread, so that
 * all bands have the same phases. */
static size_t band_height(const contraction_plan *p, const tiling *t, double slab_bytes,
                          size_t workers)
{
    const window_axis *a = &p->c.window.axes[0];
    size_t outputs = (size_t)a->output, spread = (size_t)p->spread[0];
    size_t slabs = parts_of(outputs, spread);
    size_t slab_rows = parts_of(p->positions / outputs, t->phase_count / axis_phases(p, 0));
    double budget = t->is_depthwise ? DEPTHWISE_BAND_BYTES : DENSE_BAND_BYTES;
    double fitting = (budget / slab_bytes - reach(p, 0, 1)) / (double)a->stride + 1;
    size_t least = parts_of(FEWEST_BAND_ROWS, slab_rows);
    size_t most = t->phase_count > 1 ? least : parts_of(MOST_BAND_ROWS, slab_rows);
    if (t->is_depthwise && t->phase_count == 1)
        most *= 2;
    size_t height = (size_t)fmax((double)least, fmin(fitting, (double)most));
    size_t bands = parts_of(slabs, height);
    /* Threads that have bands of their own need not read what the others wrote. */
    size_t shared_evenly = parts_of(bands, workers) * workers;
    if (slabs / shared_evenly >= least)
        bands = shared_evenly;
    return smaller(parts_of(slabs, bands) * spread, outputs);
}

/* A wide dilation makes each band stage far more than it reads. Staging could then take much longer
 * than the work that the node declares. */
static bool repays_staging(const contraction_plan *p, const tiling *t, size_t channels)
{
    enum { MOST_STAGED_PER_TERM = 64 };
    double inputs = 1, terms = (double)p->positions * (double)p->taps * (double)p->c.columns;
    for (int i = 0; i < p->c.window.rank; i++)
        inputs *= (double)p->c.window.axes[i].input;
    double staged = (double)t->bands * (double)t->staged_count / (double)channels;
    return staged <= MOST_STAGED_PER_TERM * (inputs + terms);
}

static bool reads_beyond_input(const contraction_plan *p)
{
    for (int i = 0; i < p->c.window.rank; i++) {
        const window_axis *a = &p->c.window.axes[i];
        double first = (double)tap_coordinate(p, i, 0);
        if (first < 0 || first + reach(p, i, (size_t)a->output) > (double)a->input)
            return true;
    }
    return false;
}

static bool can_read_in_place(const tensor *input, const contraction_plan *p, const tiling *t)
{
    dtype staged = t->form == FORM_FLOAT                      ? DT_F32
                   : t->form == FORM_PAIR                     ? DT_I16
                   : t->kernels->sizes->quads == SIGNED_QUADS ? DT_I8
                                                              : DT_U8;
    return !t->is_depthwise && input->dtype == staged && p->c.window.rank == 1 && p->taps == 1 &&
           p->spread[0] == 1 && !t->is_padded && p->c.input.step.depth == 1 &&
           p->c.depth % terms_per_word(t->form) == 0;
}

static bool lay_out_band(const op_node *node, const contraction_plan *p, tiling *t, size_t workers)
{
    const window *w = &p->c.window;
    const tensor *input = &node->in[p->c.input.port];
    size_t channels = t->is_depthwise ? LANES : p->c.depth;
    double slab = (double)channels;
    for (int i = 1; i < w->rank; i++)
        slab *= reach(p, i, (size_t)w->axes[i].output);
    t->band_height = band_height(p, t, slab * (double)staged_size(t), workers);
    t->bands = parts_of((size_t)w->axes[0].output, t->band_height);
    t->band_positions = p->positions / (size_t)w->axes[0].output * t->band_height;
    /* Several phases gather the sums of a whole band. */
    double gathered =
        t->phase_count > 1 ? (double)(t->band_positions * t->strip_panels) * LANES : 0;
    if (!is_modest(slab * reach(p, 0, t->band_height), input) || !is_modest(gathered, node->out))
        return false;
    t->is_padded = reads_beyond_input(p);
    t->reads_in_place = can_read_in_place(input, p, t);
    size_t step = t->reads_in_place ? p->c.input.step.position : channels;
    for (int i = w->rank - 1; i >= 0; i--) {
        t->sizes[i] = (size_t)reach(p, i, i == 0 ? t->band_height : (size_t)w->axes[i].output);
        t->steps[i] = step;
        step *= t->sizes[i];
    }
    t->staged_count = t->reads_in_place ? 0 : step;
    return repays_staging(p, t, channels);
}

/* Undilated taps along the last axis are adjacent, so they make one span. That is what keeps a
 * first layer, with its three channels, efficient. */
static void lay_out_weights(const contraction_plan *p, tiling *t)
{
    int axis = p->c.window.rank - 1;
    const window_axis *last = &p->c.window.axes[axis];
    bool are_adjacent = !t->is_depthwise && last->dilation == 1 && p->spread[axis] == 1;
    t->taps_per_span = are_adjacent ? (size_t)last->kernel : 1;
    t->span_words = parts_of(t->taps_per_span * p->c.depth, terms_per_word(t->form));
    t->panel_words = p->taps / t->taps_per_span * t->span_words;
    t->slices = t->is_depthwise ? parts_of(p->c.groups, LANES) : p->c.groups;
    t->panels = parts_of(p->c.columns, LANES);
    t->strip_panels = parts_of(t->panels, parts_of(t->panels, t->kernels->sizes->panels));
    t->chunk_words = CHUNK_BYTES / (t->strip_panels * LANES * weight_bytes_per_word(t->form));
}

bool choose_tiling(op_ctx *ctx, const op_node *node, contraction_plan *p,
                   const tile_kernels *kernels)
{
    const contraction *c = &p->c;
    if (p->taps == 0 || tensor_count(&node->in[c->input.port]) == 0 || !has_tile_types(node, p))
        return true;
    tiling t = {.kernels = kernels,
                .is_depthwise = c->groups > 1 && c->depth == 1 && c->columns == 1,
                .phase_count = 1};
    for (int i = 0; i < c->window.rank; i++)
        t.phase_count *= axis_phases(p, i);
    t.form = choose_form(node, p, &t);
    lay_out_weights(p, &t);
    double packed = (double)shape_count(&c->weights.batch) * (double)(t.slices * t.panels) * LANES *
                    (double)(t.panel_words * terms_per_word(t.form));
    if (!is_modest(packed, &node->in[c->weights.port]) ||
        !lay_out_band(node, p, &t, ctx_workers(ctx)))
        return true;
    return list_phases(ctx, p, &t) && (p->tiling = ctx_copy(ctx, &t, sizeof t));
}

bool skip_needless_staging(op_ctx *ctx, const op_node *node, contraction_plan *p)
{
    if (p->tiling->steps[0] != p->c.input.step.position ||
        !can_read_in_place(&node->in[p->c.input.port], p, p->tiling))
        return true;
    tiling t = *p->tiling;
    t.reads_in_place = true;
    t.staged_count = 0;
    p->tiling = ctx_copy(ctx, &t, sizeof t);
    return p->tiling != NULL;
}

/* Listing where a band's outputs and taps lie in its staged input, sorted by phase. */
#include "ops/families/contraction/tiling.h"

#define NO_PHASE SIZE_MAX

typedef struct {
    size_t phase;
    size_t start; /* in bytes */
} staged_place;

static staged_place place_of_row(const contraction_plan *p, const tiling *t, size_t position)
{
    staged_place place = {0};
    size_t phase_step = 1;
    for (int i = p->c.window.rank - 1; i >= 0; i--) {
        const window_axis *a = &p->c.window.axes[i];
        size_t output = position, spread = (size_t)p->spread[i];
        if (i > 0) {
            output = position % (size_t)a->output;
            position /= (size_t)a->output;
        }
        if (spread > 1) {
            place.phase += output % spread * phase_step;
            phase_step *= axis_phases(p, i);
            output /= spread;
        }
        place.start += output * (size_t)a->stride * t->steps[i] * staged_size(t);
    }
    return place;
}

/* The phase is NO_PHASE if the tap meets the input at no output. */
static staged_place place_of_tap(const contraction_plan *p, const tiling *t, size_t index)
{
    staged_place place = {0};
    size_t phase_step = 1;
    for (int i = p->c.window.rank - 1; i >= 0; i--) {
        const window_axis *a = &p->c.window.axes[i];
        int64_t tap = (int64_t)(index % (size_t)a->kernel);
        index /= (size_t)a->kernel;
        int64_t coordinate = tap_coordinate(p, i, tap);
        size_t first_output = (size_t)(coordinate * p->spread[i] - window_source(a, 0, tap));
        if (first_output >= axis_phases(p, i))
            return (staged_place){NO_PHASE};
        place.phase += first_output * phase_step;
        phase_step *= axis_phases(p, i);
        place.start +=
            (size_t)(coordinate - tap_coordinate(p, i, 0)) * t->steps[i] * staged_size(t);
    }
    return place;
}

static bool list_rows(op_ctx *ctx, const contraction_plan *p, tiling *t, phase *phases)
{
    bool has_several = t->phase_count > 1;
    size_t *starts = ctx_alloc(ctx, t->band_positions, sizeof *starts);
    size_t *positions = ctx_alloc(ctx, has_several ? t->band_positions : 0, sizeof *positions);
    if (!starts || !positions)
        return false;
    pacer pace = {ctx};
    for (size_t n = 0; has_several && n < t->band_positions && keep_going(&pace, 1); n++)
        phases[place_of_row(p, t, n).phase].rows++;
    for (size_t i = 0, listed = 0; i < t->phase_count; i++) {
        phases[i].first_row = listed;
        listed += phases[i].rows;
        phases[i].rows = 0;
    }
    for (size_t n = 0; n < t->band_positions && keep_going(&pace, 1); n++) {
        staged_place place = place_of_row(p, t, n);
        size_t row = phases[place.phase].first_row + phases[place.phase].rows++;
        starts[row] = place.start;
        if (has_several)
            positions[row] = n;
    }
    t->row_starts = starts;
    t->row_positions = positions;
    return ctx_check_time(ctx);
}

/* Each span is cut evenly into runs that fit a chunk. Within a phase they keep their order, which
 * is that of the sum. */
static bool list_runs(op_ctx *ctx, const contraction_plan *p, tiling *t, phase *phases)
{
    size_t spans = p->taps / t->taps_per_span;
    size_t run_words = parts_of(t->span_words, parts_of(t->span_words, t->chunk_words));
    size_t runs_per_span = parts_of(t->span_words, run_words);
    tile_run *runs = ctx_alloc(ctx, spans * runs_per_span, sizeof *runs);
    if (!runs)
        return false;
    pacer pace = {ctx};
    for (size_t span = 0; span < spans && keep_going(&pace, 1); span++) {
        staged_place place = place_of_tap(p, t, span * t->taps_per_span);
        if (place.phase != NO_PHASE)
            phases[place.phase].runs += runs_per_span;
    }
    for (size_t i = 0, listed = 0; i < t->phase_count; i++) {
        phases[i].first_run = listed;
        listed += phases[i].runs;
        phases[i].runs = 0;
    }
    for (size_t span = 0; span < spans && keep_going(&pace, runs_per_span); span++) {
        staged_place place = place_of_tap(p, t, span * t->taps_per_span);
        for (size_t word = 0; place.phase != NO_PHASE && word < t->span_words; word += run_words)
            runs[phases[place.phase].first_run + phases[place.phase].runs++] =
                (tile_run){.input_start = place.start + word * WORD_BYTES,
                           .first_word = span * t->span_words + word,
                           .words = smaller(run_words, t->span_words - word)};
    }
    t->runs = runs;
    return ctx_check_time(ctx);
}

bool list_phases(op_ctx *ctx, const contraction_plan *p, tiling *t)
{
    phase *phases = ctx_zeroed(ctx, t->phase_count, sizeof *phases);
    t->phases = phases;
    return phases && list_rows(ctx, p, t, phases) && list_runs(ctx, p, t, phases);
}

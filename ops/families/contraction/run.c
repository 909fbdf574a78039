/* Passing the strips over the bands. */
#include <string.h>

#include "ops/families/contraction/tiling.h"

enum {
    SHALLOW_BLOCK_ROWS = 96, /* their sums stay in the first-level cache until they are finished */
    ITEMS_PER_WORKER = 8,    /* so that the workers end together */
    LONGEST_ITEM = 1 << 28,  /* in multiply-adds */
    PANELS_PER_LINE = 4,     /* workers that share a cache line of codes slow each other */
    FEWEST_WORDS_TO_FETCH = 32,
    TERMS_PER_UNIT_OF_WORK = 4,
};

/* One worker's scratch memory. */
typedef struct {
    stage room;
    size_t pass;       /* the batch, band and slice that `input` holds */
    const char *input; /* NULL at first */
    uint32_t *row_totals;
    int32_t *block_sums, *band_sums; /* [panel][row][lane]; the second only for several phases */
} workspace;

typedef struct {
    const op_ctx *ctx;
    const op_node *node;
    const contraction_plan *plan;
    const packed_weights *weights;
    const char *weights_end;
    size_t block_rows;
    size_t parts, panels_per_part; /* a band's strips are shared out when bands are few */
    workspace *workspaces;
} tile_job;

/* One strip over one band. */
typedef struct {
    const tile_job *job;
    const workspace *space;
    const panel *panels;
    size_t panel_count;
    const char *weights;
    const int32_t *initial;
    size_t positions;    /* fewer in the last band */
    size_t output_start; /* of its first position and lane */
} strip_pass;

/* The step between the panels of sums for `rows`. */
static size_t panel_step(size_t rows)
{
    return (rows + SPARE_ROWS) * LANES;
}

/* Gives the tile the next runs that fit a chunk. The weights after those are needed next. */
static void take_chunk(const strip_pass *s, tile *next, const tile_run *end)
{
    const tiling *t = s->job->plan->tiling;
    const tile_run *last = next->runs += next->run_count;
    size_t words = last->words;
    while (last + 1 < end && words + last[1].words <= t->chunk_words)
        words += (++last)->words;
    next->run_count = (size_t)(last + 1 - next->runs);
    size_t word_bytes = s->panel_count * LANES * weight_bytes_per_word(t->form);
    next->upcoming = s->weights + (last->first_word + last->words) * word_bytes;
    next->upcoming_bytes =
        smaller(words * word_bytes, (size_t)(s->job->weights_end - next->upcoming));
}

/* The outputs that a chunk should fetch, so that they are in the cache when the block is finished.
 * Each chunk takes its share. A shallow tile has no time in which to hide that. */
static stretches outputs_to_fetch(const strip_pass *s, const tile *chunk, size_t first_row)
{
    const contraction_plan *p = s->job->plan;
    const tiling *t = p->tiling;
    if (t->phase_count > 1 || t->is_depthwise || t->panel_words < FEWEST_WORDS_TO_FETCH)
        return (stretches){0};
    const tensor *out = &s->job->node->out[0];
    const contraction_steps *step = &p->c.output;
    size_t size = dtype_size(out->dtype);
    size_t lanes = (s->panel_count - 1) * LANES + s->panels[s->panel_count - 1].lanes;
    stretches all = step->column == 1
                        ? (stretches){NULL, chunk->rows, step->position * size, lanes * size}
                        : (stretches){NULL, lanes, step->column * size, chunk->rows * size};
    const tile_run *last = &chunk->runs[chunk->run_count - 1];
    size_t begin = chunk->runs->first_word * all.count / t->panel_words;
    size_t end = (last->first_word + last->words) * all.count / t->panel_words;
    size_t start = (s->output_start + first_row * step->position) * size + begin * all.step;
    return (stretches){(const char *)out->data + start, end - begin, all.step, all.bytes};
}

/* Leaves in block_sums the sums of `rows` rows of a phase, from the tiling's row `first` on. */
static void sum_block(const strip_pass *s, const phase *phase, size_t first, size_t rows)
{
    const tile_job *job = s->job;
    const tiling *t = job->plan->tiling;
    tile next = {.input = s->space->input,
                 .row_starts = t->row_starts + first,
                 .rows = rows,
                 .runs = t->runs + phase->first_run,
                 .weights = s->weights,
                 .panels = s->panel_count,
                 .initial = s->initial,
                 .sums = s->space->block_sums,
                 .panel_step = panel_step(job->block_rows)};
    const tile_run *end = next.runs + phase->runs;
    while (next.runs + next.run_count < end && !ctx_is_cancelled(job->ctx)) {
        take_chunk(s, &next, end);
        next.outputs = outputs_to_fetch(s, &next, first);
        t->kernels->sum[t->form](&next);
        next.initial = NULL;
    }
    for (size_t i = 0; i < s->panel_count; i++) {
        int32_t *sums = next.sums + i * next.panel_step;
        for (size_t row = 0; phase->runs == 0 && row < rows; row++)
            memcpy(sums + row * LANES, s->initial + i * LANES, LANES * sizeof *sums);
        if (job->weights->need_row_totals)
            KERNEL(job->ctx->isa, tile_outputs)
                ->subtract_zero_points(sums, rows, s->space->row_totals + first,
                                       s->panels[i].zero_points);
    }
}

/* `sums` are those of the band's positions from `first` on, with `step` between their panels. */
static void finish_panels(const strip_pass *s, int32_t *sums, size_t step, size_t first,
                          size_t rows)
{
    const contraction_plan *p = s->job->plan;
    finish_strip(s->job->ctx->isa, s->job->node, p,
                 &(strip_sums){s->panels, s->panel_count, sums, step, rows,
                               s->output_start + first * p->c.output.position});
}

static void run_one_phase(const strip_pass *s)
{
    size_t most = s->job->block_rows;
    for (size_t row = 0; row < s->positions && !ctx_is_cancelled(s->job->ctx); row += most) {
        size_t rows = smaller(most, s->positions - row);
        sum_block(s, s->job->plan->tiling->phases, row, rows);
        finish_panels(s, s->space->block_sums, panel_step(most), row, rows);
    }
}

/* Moves the block's sums to their positions in the band. */
static void scatter_block(const strip_pass *s, size_t first, size_t rows)
{
    const tiling *t = s->job->plan->tiling;
    for (size_t i = 0; i < s->panel_count; i++) {
        const int32_t *from = s->space->block_sums + i * panel_step(s->job->block_rows);
        int32_t *to = s->space->band_sums + i * panel_step(t->band_positions);
        for (size_t row = 0; row < rows; row++)
            memcpy(to + t->row_positions[first + row] * LANES, from + row * LANES,
                   LANES * sizeof *to);
    }
}

static void run_several_phases(const strip_pass *s)
{
    const op_ctx *ctx = s->job->ctx;
    const tiling *t = s->job->plan->tiling;
    size_t most = s->job->block_rows;
    for (const phase *phase = t->phases; phase < t->phases + t->phase_count; phase++) {
        size_t end = phase->first_row + phase->rows;
        for (size_t row = phase->first_row; row < end && !ctx_is_cancelled(ctx); row += most) {
            sum_block(s, phase, row, smaller(most, end - row));
            scatter_block(s, row, smaller(most, end - row));
        }
    }
    for (size_t row = 0; row < s->positions && !ctx_is_cancelled(ctx); row += most)
        finish_panels(s, s->space->band_sums + row * LANES, panel_step(t->band_positions), row,
                      smaller(most, s->positions - row));
}

static void total_rows(const tile_job *job, workspace *space, size_t positions)
{
    const tiling *t = job->plan->tiling;
    for (const phase *phase = t->phases; phase < t->phases + t->phase_count; phase++) {
        size_t end = t->phase_count == 1 ? positions : phase->first_row + phase->rows;
        for (size_t row = phase->first_row; row < end && !ctx_is_cancelled(job->ctx);
             row += SHALLOW_BLOCK_ROWS) {
            const tile rows = {space->input, t->row_starts + row,
                               smaller(SHALLOW_BLOCK_ROWS, end - row), t->runs + phase->first_run,
                               phase->runs};
            KERNEL(job->ctx->isa, tile_inputs)
                ->total_rows(&rows, t->form, t->kernels->sizes->quads, space->row_totals + row);
        }
    }
}

static void run_item(const tile_job *job, workspace *space, size_t item)
{
    const contraction_plan *p = job->plan;
    const tiling *t = p->tiling;
    const packed_weights *packed = job->weights;
    size_t pass = item / job->parts, first = item % job->parts * job->panels_per_part;
    band_place at = {pass / t->slices / t->bands, pass / t->slices % t->bands, pass % t->slices};
    size_t position = at.band * t->band_positions;
    strip_pass s = {job, space, .positions = smaller(t->band_positions, p->positions - position)};
    if (!space->input || space->pass != pass) {
        space->input = stage_band(job->ctx->isa, job->node, p, at, &space->room);
        space->pass = pass;
        if (packed->need_row_totals)
            total_rows(job, space, s.positions);
    }

    const contraction_operand panels = {
        .batch = p->c.weights.batch, .step = {.batch = t->slices * t->panels, .group = t->panels}};
    const contraction_steps *step = &p->c.output;
    size_t start = operand_start(&p->c, &panels, at.batch, at.slice);
    for (size_t i = first; i < smaller(first + job->panels_per_part, t->panels);
         i += t->strip_panels) {
        s.panels = &packed->panels[at.slice * t->panels + i];
        s.panel_count = smaller(t->strip_panels, t->panels - i);
        fetch_ahead(s.panels, s.panel_count * sizeof *s.panels);
        s.weights = packed->values + (start + i) * packed->panel_bytes;
        s.initial = packed->initial + (start + i) * LANES;
        if (i + 2 * s.panel_count <= t->panels)
            fetch_ahead(s.initial + s.panel_count * LANES, s.panel_count * LANES * WORD_BYTES);
        s.output_start = at.batch * step->batch + first_group(t, at.slice) * step->group +
                         position * step->position + i * LANES * step->column;
        (t->phase_count == 1 ? run_one_phase : run_several_phases)(&s);
    }
}

static void run_items(void *state, size_t begin, size_t end, size_t worker)
{
    const tile_job *job = state;
    for (size_t item = begin; item < end; item++)
        run_item(job, &job->workspaces[worker], item);
}

static bool allocate_workspaces(op_ctx *ctx, tile_job *job)
{
    const tiling *t = job->plan->tiling;
    size_t band_sums = t->phase_count > 1 ? t->strip_panels * panel_step(t->band_positions) : 0;
    size_t row_totals = job->weights->need_row_totals ? t->band_positions : 0;
    job->workspaces = ctx_alloc(ctx, ctx_workers(ctx), sizeof(workspace));
    for (size_t i = 0; job->workspaces && i < ctx_workers(ctx); i++)
        job->workspaces[i] = (workspace){
            .room = {ctx_alloc(ctx, t->staged_count * staged_size(t) + WORD_BYTES, 1)},
            .row_totals = ctx_alloc(ctx, row_totals, sizeof(uint32_t)),
            .block_sums = ctx_alloc(ctx, t->strip_panels * panel_step(job->block_rows), WORD_BYTES),
            .band_sums = ctx_alloc(ctx, band_sums, WORD_BYTES)};
    return ctx_check_memory(ctx);
}

bool run_tiles(op_ctx *ctx, const op_node *node, const contraction_plan *p,
               const packed_weights *weights)
{
    if (suits_direct_depthwise(p, weights))
        return run_direct_depthwise(ctx, node, p, weights);
    const tiling *t = p->tiling;
    size_t workers = ctx_workers(ctx), passes = shape_count(&p->c.batch) * t->bands * t->slices;
    size_t panel_terms = parts_of(t->band_positions, t->phase_count) * t->panel_words *
                         terms_per_word(t->form) * LANES;
    size_t parts = workers > 1 ? parts_of(workers * ITEMS_PER_WORKER, passes) : 1;
    size_t share = smaller(parts_of(t->panels, parts), 1 + LONGEST_ITEM / panel_terms);
    size_t unit = t->strip_panels == 1 && !p->is_float ? PANELS_PER_LINE : t->strip_panels;
    size_t all_panels = shape_count(&p->c.weights.batch) * t->slices * t->panels;
    bool is_shallow = t->panel_words <= t->chunk_words && t->strip_panels != 1;
    tile_job job = {
        .ctx = ctx,
        .node = node,
        .plan = p,
        .weights = weights,
        .weights_end = weights->values + all_panels * weights->panel_bytes,
        .block_rows = smaller(is_shallow ? SHALLOW_BLOCK_ROWS : BLOCK_ROWS, t->band_positions),
        .panels_per_part = parts_of(share, unit) * unit,
    };
    job.parts = parts_of(t->panels, job.panels_per_part);
    size_t item_terms = smaller(job.panels_per_part, t->panels) * panel_terms;
    return allocate_workspaces(ctx, &job) &&
           parallel_for(ctx, passes * job.parts, item_terms / TERMS_PER_UNIT_OF_WORK, run_items,
                        &job);
}

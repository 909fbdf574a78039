#include "ops/dialects/microsoft/shared/code_panels.h"

#include <string.h>

#include "ops/core/cancel.h"
#include "ops/core/packing.h"
#include "ops/kernels/arithmetic.h"
#include "ops/kernels/block_codes.h"

enum { ROWS, BIAS };
enum { ROWS_AT_ONCE = 128 };

/* Panel after panel, each as code_panel has it. Columns past the last are zeros. */
typedef struct {
    size_t depth, columns, block_size, bits;
    size_t blocks, words_per_column;
    uint32_t *words;
    float *zero_points, *scales;
} panels;

typedef struct {
    const panels *panels;
    const op_node *node;
    const block_code_kernels *kernels;
    row_fn *add;
    size_t rows;
    float *scratch; /* for each worker: a panel's weights, then its sums */
} job;

static size_t panel_count(const panels *p)
{
    return parts_of(p->columns, PANEL_COLUMNS);
}

static size_t scratch_per_worker(const panels *p)
{
    return (p->depth + ROWS_AT_ONCE) * PANEL_COLUMNS;
}

static void store_sums(const job *j, const panel_rows *done, size_t first_row, size_t first_column)
{
    const tensor *bias = &j->node->in[BIAS];
    const size_t columns = j->panels->columns,
                 count = smaller(PANEL_COLUMNS, columns - first_column);
    /* Adding 0 turns a bias of -0 into +0, as in a contraction. */
    float addends[PANEL_COLUMNS] = {0};
    for (size_t c = 0; tensor_is_present(bias) && c < count; c++)
        addends[c] += ((const float *)bias->data)[first_column + c];
    float *out = (float *)j->node->out->data + first_row * columns + first_column;
    for (size_t i = 0; i < done->rows; i++)
        j->add(&(row){count, {done->sums + i * PANEL_COLUMNS, addends}, out + i * columns});
}

static void multiply_panels(void *state, size_t begin, size_t end, size_t worker)
{
    const job *j = state;
    const panels *p = j->panels;
    float *scratch = j->scratch + worker * scratch_per_worker(p);
    for (size_t item = begin; item < end; item++) {
        const size_t first_row = item / panel_count(p) * ROWS_AT_ONCE;
        const size_t first_column = item % panel_count(p) * PANEL_COLUMNS;
        const code_panel panel = {p->depth,
                                  p->block_size,
                                  p->bits,
                                  p->words + first_column * p->words_per_column,
                                  p->zero_points + first_column * p->blocks,
                                  p->scales + first_column * p->blocks};
        const panel_rows rows = {(const float *)j->node->in[ROWS].data + first_row * p->depth,
                                 smaller(ROWS_AT_ONCE, j->rows - first_row),
                                 scratch + p->depth * PANEL_COLUMNS, scratch};
        j->kernels->multiply(&panel, &rows);
        store_sums(j, &rows, first_row, first_column);
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const panels *p = state;
    job j = {p,
             node,
             KERNEL(ctx->isa, block_codes),
             KERNEL(ctx->isa, add)->on[DT_F32],
             tensor_count(&node->in[ROWS]) / p->depth,
             ctx_alloc(ctx, ctx_workers(ctx), scratch_per_worker(p) * sizeof(float))};
    return j.scratch && parallel_for(ctx, parts_of(j.rows, ROWS_AT_ONCE) * panel_count(p),
                                     smaller(j.rows, ROWS_AT_ONCE) * p->depth * PANEL_COLUMNS,
                                     multiply_panels, &j);
}

/* Where column `column` has the value of `step` among `steps`. */
static size_t place_in_panels(size_t column, size_t step, size_t steps)
{
    return (column / PANEL_COLUMNS * steps + step) * PANEL_COLUMNS + column % PANEL_COLUMNS;
}

static void fill_words(const panels *p, const char *codes)
{
    const size_t count = p->words_per_column;
    memset(p->words, 0, panel_count(p) * PANEL_COLUMNS * count * sizeof *p->words);
    for (size_t column = 0; column < p->columns; column++)
        for (size_t word = 0; word < count; word++, codes += sizeof *p->words)
            memcpy(&p->words[place_in_panels(column, word, count)], codes, sizeof *p->words);
}

bool code_panels_plan(op_ctx *ctx, op_plan *plan, const panel_source *source)
{
    const packed_sizes *s = &source->sizes;
    panels p = {(size_t)s->K, (size_t)s->N, (size_t)s->block_size, source->bits};
    p.blocks = parts_of(p.depth, p.block_size);
    const size_t column_bytes = p.blocks * p.block_size * p.bits / 8;
    p.words_per_column = column_bytes / sizeof *p.words;
    const size_t padded = panel_count(&p) * PANEL_COLUMNS;
    const size_t layout[] = {PANEL_COLUMNS, p.columns, column_bytes};
    bool is_filled;
    p.words =
        packing_for(ctx, source->codes, layout, sizeof layout, padded * column_bytes, &is_filled);
    if (!p.words)
        return false;
    if (!is_filled)
        fill_words(&p, source->codes->data);
    p.zero_points = ctx_zeroed(ctx, padded * p.blocks, sizeof(float));
    p.scales = ctx_zeroed(ctx, padded * p.blocks, sizeof(float));
    if (!p.zero_points || !p.scales)
        return false;
    pacer pace = {ctx};
    for (size_t column = 0; column < p.columns && keep_going(&pace, p.blocks); column++) {
        for (size_t block = 0; block < p.blocks; block++) {
            const block_coding coding = source->coding(source->node, column, block);
            p.zero_points[place_in_panels(column, block, p.blocks)] = coding.zero_point;
            p.scales[place_in_panels(column, block, p.blocks)] = coding.scale;
        }
    }
    *plan = (op_plan){ctx_copy(ctx, &p, sizeof p), execute};
    return plan->state && ctx_check_time(ctx);
}

/* A contraction in register tiles, whose words are those of kernels/tiles.h.
 *
 * The output is cut into bands along its first spatial axis. For one band and one slice of the
 * input's channels, a worker stages the input that the band reads: channels last, padded, and in
 * the tiles' form. Every tap is then a fixed distance from its row's start, and no input element is
 * copied once for each tap. A slice is a group, or 16 groups of a depthwise layer.
 *
 * In a transposed convolution, which taps meet the input depends on the remainder of the output's
 * position by the stride. Each remainder is a phase, and sums only its own taps. */
#pragma once

#include "ops/families/contraction/plan.h"
#include "ops/kernels/tile_inputs.h"
#include "ops/kernels/tile_outputs.h"

/* Rows of one phase in a band. However deep the input, enough must share each pass over the
 * weights. */
enum { FEWEST_BAND_ROWS = 64, MOST_BAND_ROWS = 384 };

/* Ranges of a tiling's rows and runs. */
typedef struct {
    size_t first_row, rows, first_run, runs;
} phase;

typedef struct tiling {
    const tile_kernels *kernels;
    tile_form form;
    bool is_depthwise;
    bool is_padded;      /* some of the staged input is padding */
    bool reads_in_place; /* the input already is what staging would make */
    size_t slices, panels,
        strip_panels; /* the panels of one slice, and of all strips but its last */
    size_t bands, band_height, band_positions;

    /* The staged input: its size and step on each axis, and all its elements. */
    size_t sizes[MAX_WINDOW_RANK], steps[MAX_WINDOW_RANK], staged_count;

    /* A panel's weights come in spans of adjacent taps, each padded to whole words. */
    size_t taps_per_span, span_words, panel_words;
    size_t chunk_words; /* that one tile may sum; no run is longer */

    const phase *phases;
    size_t phase_count;
    const tile_run *runs;
    const size_t *row_starts;
    const size_t *row_positions; /* in the band; with one phase they simply ascend */
} tiling;

/* Who turns a panel's sums into outputs: a kernel, or store_element. */
typedef enum { FINISH_ELEMENTS, FINISH_FLOATS, FINISH_CODES, FINISH_INTEGERS } finisher;

typedef struct {
    union {
        float bias[LANES];
        lane_rescalers rescalers;
    };
    int8_t zero_points[LANES]; /* of the weights, once they are INT8 */
    finisher finisher;
    size_t first_channel, lanes;
} panel;

/* An integer tile multiplies the weights as they are stored, and one of quads the input too. With x
 * and w those values, and X and W their zero points, the sum of (x - X)(w - W) is made up as
 *
 *     sum(x w) - X sum(w - W) - W sum(x).
 *
 * The second term is part of `initial`, and the third is taken off afterwards. */
typedef struct packed_weights {
    bool suit_tiles;        /* false if their values would make tiles differ from the formula */
    bool need_row_totals;   /* for the third term */
    const panel *panels;    /* [slice][panel] */
    const int32_t *initial; /* [batch][slice][panel][lane] */
    const char *values;     /* [batch][slice][strip], with panel_bytes for each panel of a strip */
    size_t panel_bytes;
} packed_weights;

/* NULL for a plan of any other family. */
const contraction_plan *contraction_plan_of(const op_plan *plan);

/* Sets p->tiling if these tiles suit the contraction. */
bool choose_tiling(op_ctx *ctx, const op_node *node, contraction_plan *p,
                   const tile_kernels *kernels);

/* For a plan whose input has got other steps since it was tiled. */
bool skip_needless_staging(op_ctx *ctx, const op_node *node, contraction_plan *p);

/* Fills in the phases, runs and rows of a tiling whose band is laid out. */
bool list_phases(op_ctx *ctx, const contraction_plan *p, tiling *t);

/* All that a panel's outputs need besides their sums. NULL on failure. */
panel *describe_panels(op_ctx *ctx, const op_node *node, const contraction_plan *p);

/* NULL on failure. Only `prepare` may share the bytes with a model's other plans. */
const packed_weights *pack_weights(op_ctx *ctx, const op_node *node, const contraction_plan *p,
                                   bool may_share);

typedef struct {
    size_t batch, band, slice;
} band_place;

/* One worker's room for a band's input. It remembers its padding, which most bands share. */
typedef struct {
    char *bytes;
    bool is_used;
    size_t band; /* the last that it held */
} stage;

/* Returns the band's input, which is in `room` unless it is read in place. */
const char *stage_band(isa set, const op_node *node, const contraction_plan *p, band_place at,
                       stage *room);

/* The input's zero point as the tiles see it, which is 0 unless their form has quads. */
int32_t staged_zero_point(const op_node *node, const contraction_plan *p);

/* What staging makes of padding, and the bit that it flips in a byte. */
int32_t staged_padding(const op_node *node, const contraction_plan *p);
uint8_t staged_flip(const op_node *node, const contraction_plan *p);

bool suits_direct_depthwise(const contraction_plan *p, const packed_weights *weights);
bool run_direct_depthwise(op_ctx *ctx, const op_node *node, const contraction_plan *p,
                          const packed_weights *weights);

bool run_tiles(op_ctx *ctx, const op_node *node, const contraction_plan *p,
               const packed_weights *weights);

/* The most rows that one call of finish_strip takes: whole steps, and a 14 by 14 image. */
enum { BLOCK_ROWS = 216 };

/* Neighbouring positions of a strip. */
typedef struct {
    const panel *panels;
    size_t panel_count;
    int32_t *sums; /* [panel][row][lane] */
    size_t panel_step, rows;
    size_t index; /* of the first in the output */
} strip_sums;

/* Stores their outputs. It may overwrite the sums. */
void finish_strip(isa set, const op_node *node, const contraction_plan *p, const strip_sums *s);

/* Whether one kernel can turn the sums of all these panels into codes. */
bool are_alike_in_codes(const panel *panels, size_t count);

/* Of one staged element. */
static inline size_t staged_size(const tiling *t)
{
    return has_quads(t->form) ? 1 : WORD_BYTES / terms_per_word(t->form);
}

static inline size_t first_group(const tiling *t, size_t slice)
{
    return t->is_depthwise ? slice * LANES : slice;
}

/* The input coordinate that a tap reads for the first output of its phase. Each further output of
 * the phase reads one stride further. */
static inline int64_t tap_coordinate(const contraction_plan *p, int axis, int64_t tap)
{
    int64_t place = window_source(&p->c.window.axes[axis], 0, tap), spread = p->spread[axis];
    return place > 0 ? (place + spread - 1) / spread : place / spread;
}

/* How many of an axis's phases have any output. */
static inline size_t axis_phases(const contraction_plan *p, int axis)
{
    return smaller((size_t)p->spread[axis], (size_t)p->c.window.axes[axis].output);
}

/* Each run of a model finds these far from the cache, and has work to do before it needs them. */
static inline void fetch_ahead(const void *start, size_t bytes)
{
    enum { CACHE_LINE = 64 };
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}

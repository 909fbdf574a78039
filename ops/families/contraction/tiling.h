/* A contraction in register tiles.
 *
 * The output is cut into bands along its first spatial axis. For one band and one slice of the
 * input's channels, a worker stages the input that the band reads: channels last, padded, and as
 * FP32 or centred INT16. Every tap is then a fixed distance from its row's start, and no input
 * element is copied once for each tap. A slice is a group, or 16 groups of a depthwise layer. */
#pragma once

#include "ops/families/contraction/plan.h"
#include "ops/kernels/tiles.h"

typedef struct tiling {
    bool is_depthwise;
    bool reads_in_place;   /* the input already is what staging would make */
    size_t slices, panels; /* panels of one slice */
    size_t bands, band_height, band_positions;

    /* The staged input: its size and step on each axis, and all its elements. */
    size_t sizes[MAX_WINDOW_RANK], steps[MAX_WINDOW_RANK], staged_count;

    /* As in a `tile`. Integer tiles pad the runs, or each run, to an even length. */
    const size_t *row_starts, *run_starts;
    size_t runs, run_length, taps_per_run;
} tiling;

/* Who turns a panel's sums into outputs: a kernel, or store_element. */
typedef enum { FINISH_ELEMENTS, FINISH_FLOATS, FINISH_CODES, FINISH_INTEGERS } finisher;

typedef struct {
    union {
        float bias[LANES];
        int32_t initial[LANES];
    };
    lane_rescalers rescalers;
    int8_t zero_points[LANES];
    finisher finisher;
    size_t first_channel, lanes;
} panel;

typedef struct packed_weights {
    bool suit_tiles;     /* false if their values would make tiles differ from the formula */
    const panel *panels; /* [slice][panel] */
    const char *values;  /* [batch][slice][panel], each of panel_bytes */
    size_t panel_bytes;
} packed_weights;

/* Sets p->tiling if tiles suit the contraction. */
bool choose_tiling(op_ctx *ctx, const op_node *node, contraction_plan *p);

/* NULL on failure. Only `prepare` may share the bytes with a model's other plans. */
const packed_weights *pack_weights(op_ctx *ctx, const op_node *node, const contraction_plan *p,
                                   bool may_share);

typedef struct {
    size_t batch, band, slice;
} band_place;

/* Returns the band's staged input, which is `scratch` unless it is read in place. */
const void *stage_band(isa set, const op_node *node, const contraction_plan *p, band_place at,
                       void *scratch);

bool run_tiles(op_ctx *ctx, const op_node *node, const contraction_plan *p,
               const packed_weights *weights);

static inline size_t staged_size(const contraction_plan *p)
{
    return p->is_float ? sizeof(float) : sizeof(int16_t);
}

static inline size_t first_group(const tiling *t, size_t slice)
{
    return t->is_depthwise ? slice * LANES : slice;
}

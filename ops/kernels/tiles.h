/* The inner loops of convolutions and matrix products.
 *
 * A panel is 16 output channels, its lanes. A strip is a few neighbouring panels. A tile sums one
 * strip for a number of output positions, its rows. Its step is to take one 32-bit word of a row's
 * input, multiply it by a word of weights in every lane, and add that to the lane's sum. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ops/kernels/per_isa.h"

enum { LANES = 16, WORD_BYTES = 4, MOST_PANELS = 4 };

/* What a word of input holds, and what one lane of the weights holds for it. Integer sums wrap in
 * 32 bits, and no product or partial sum saturates. */
typedef enum {
    FORM_FLOAT,           /* one FP32, and one FP32 */
    FORM_PAIR,            /* two INT16, and two INT8 */
    FORM_QUAD,            /* four bytes, and four INT8 */
    FORM_DEPTHWISE_FLOAT, /* as FORM_FLOAT, but the lanes read neighbouring words of the input */
    FORM_DEPTHWISE_SHORT, /* likewise, with one INT16 in the word's low half, and one INT16 */
    FORM_DEPTHWISE_QUAD,  /* as FORM_QUAD, but see quad_place */
    FORM_COUNT
} tile_form;

/* In FORM_DEPTHWISE_QUAD the lanes share four words, which hold one byte for each. A lane reads the
 * word with its own byte, and its weights for the other three are 0. This is that byte's place. */
static inline size_t quad_place(size_t lane)
{
    return lane % 4 * WORD_BYTES + lane / 4;
}

static inline bool has_quads(tile_form form)
{
    return form == FORM_QUAD || form == FORM_DEPTHWISE_QUAD;
}

static inline size_t terms_per_word(tile_form form)
{
    return form == FORM_QUAD ? 4 : form == FORM_PAIR ? 2 : 1;
}

static inline size_t weight_bytes_per_word(tile_form form)
{
    return form == FORM_PAIR || form == FORM_DEPTHWISE_SHORT ? 2 : WORD_BYTES;
}

/* Words that are neighbours in the input and in the weights. A depthwise run has one. */
typedef struct {
    size_t input_start; /* in bytes from the row's start */
    size_t first_word, words;
} tile_run;

/* A tile may write sums for up to this many rows beyond its last. */
enum { SPARE_ROWS = 8 };

/* Stretches of memory at even distances. */
typedef struct {
    const char *start;
    size_t count, step, bytes;
} stretches;

typedef struct {
    const char *input;
    const size_t *row_starts; /* in bytes */
    size_t rows;
    const tile_run *runs;
    size_t run_count;    /* at least 1 */
    const char *weights; /* [word][panel][lane] */
    size_t panels;
    const int32_t *initial; /* [panel][lane], as bits; NULL to go on from what `sums` holds */
    int32_t *sums;          /* [panel][row][lane], FP32 or INT32 */
    size_t panel_step;      /* in `sums` */
    /* Weights that a later tile needs. This one fetches them into the cache as it goes. */
    const char *upcoming;
    size_t upcoming_bytes;
    stretches outputs; /* where the sums will go, which it fetches too */
} tile;

typedef enum { NO_QUADS, UNSIGNED_QUADS, SIGNED_QUADS } quad_kind;

/* How an instruction set cuts up the work. The sums of one step fill most of its registers. */
typedef struct {
    size_t panels;      /* the most in a strip */
    size_t rows;        /* in one step over a strip of more than half that many */
    size_t narrow_rows; /* over a narrower strip, and in a depthwise tile */
    quad_kind quads;    /* how it reads the input's bytes, if the set has the forms with quads */
} tile_sizes;

struct depthwise_block;

typedef struct {
    const tile_sizes *sizes;
    void (*sum[FORM_COUNT])(const tile *t);
    void (*direct_depthwise)(const struct depthwise_block *b); /* NULL if the set has none */
} tile_kernels;

DECLARE_KERNEL(tile_kernels, tiles);
extern const tile_kernels tiles_avx512vnni, tiles_neondot;

static inline const tile_kernels *tiles_of(isa set)
{
#if defined(__x86_64__)
    if (set == ISA_AVX512_VNNI)
        return &tiles_avx512vnni;
#elif defined(__aarch64__)
    if (set == ISA_NEON_DOT)
        return &tiles_neondot;
#endif
    return KERNEL(set, tiles);
}

/* The tiles of every instruction set. A set brings its sizes, below, and its vectors. Given
 * TILE_SIZES, plain C stands in for a set's vectors, so any CPU can test any set's tiles. */
#include "ops/kernels/tiles.h"

#include "ops/kernels/simd/direct_depthwise.h"
#include "ops/kernels/simd/words.h"

/* Where speed does not matter, one copy of the loops serves all forms and sizes. */
#if defined(TILE_SIZES) || defined(OPSERVE_SANITIZED)
#undef ALWAYS_INLINE
#define ALWAYS_INLINE static inline
#endif

#ifdef TILE_SIZES
#define IS_STAND_IN
#else
#define TILE_SIZES ISA_NAME(sizes)
#endif

#define MAYBE_UNUSED __attribute__((unused))
MAYBE_UNUSED static const tile_sizes sizes_scalar = {.panels = 1, .rows = 1, .narrow_rows = 1};
MAYBE_UNUSED static const tile_sizes sizes_avx2 = {.panels = 1, .rows = 6, .narrow_rows = 4};
MAYBE_UNUSED static const tile_sizes sizes_avx512 = {.panels = 4, .rows = 6, .narrow_rows = 8};
MAYBE_UNUSED static const tile_sizes sizes_avx512vnni = {
    .panels = 4, .rows = 6, .narrow_rows = 8, .quads = UNSIGNED_QUADS};
MAYBE_UNUSED static const tile_sizes sizes_neon = {.panels = 1, .rows = 5, .narrow_rows = 4};
MAYBE_UNUSED static const tile_sizes sizes_neondot = {
    .panels = 1, .rows = 5, .narrow_rows = 4, .quads = SIGNED_QUADS};

enum { VECTORS_PER_PANEL = LANES / VECTOR_LANES, CACHE_LINE = 64 };

/* What one step keeps in registers. Its sizes are constants wherever it is used. */
typedef struct {
    size_t rows, vectors;
    word_vector sums[SPARE_ROWS][MOST_PANELS * VECTORS_PER_PANEL];
    const char *inputs[SPARE_ROWS];
} step;

typedef struct {
    const char *next;
    size_t bytes_per_word;
} prefetcher;

ALWAYS_INLINE bool is_depthwise(tile_form form)
{
    return form >= FORM_DEPTHWISE_FLOAT;
}

ALWAYS_INLINE word_vector load_weights(tile_form form, const char *from)
{
    if (form == FORM_PAIR)
        return load_bytes_as_shorts(from);
    return form == FORM_DEPTHWISE_SHORT ? load_shorts_as_words(from) : load_words(from);
}

ALWAYS_INLINE word_vector load_input(tile_form form, const char *from, size_t vector)
{
    if (form == FORM_DEPTHWISE_QUAD)
        return load_four_repeated_words(from + vector * VECTOR_LANES % 4 * WORD_BYTES);
    return is_depthwise(form) ? load_words(from + vector * sizeof(word_vector))
                              : load_repeated_word(from);
}

ALWAYS_INLINE word_vector add_products(tile_form form, word_vector sums, word_vector input,
                                       word_vector weights)
{
    if (form == FORM_FLOAT || form == FORM_DEPTHWISE_FLOAT)
        return add_float_products(sums, input, weights);
    if (has_quads(form))
        return add_quad_products(sums, input, weights, TILE_SIZES.quads == SIGNED_QUADS,
                                 form == FORM_QUAD);
    return add_pair_products(sums, input, weights);
}

ALWAYS_INLINE int32_t *sums_at(const tile *t, size_t row, size_t vector)
{
    return t->sums + vector / VECTORS_PER_PANEL * t->panel_step + row * LANES +
           vector % VECTORS_PER_PANEL * VECTOR_LANES;
}

/* Rows beyond the tile's last repeat its input. */
ALWAYS_INLINE void begin_step(step *s, const tile *t, size_t first_row)
{
    const size_t *starts = t->row_starts + first_row;
    size_t repeated[SPARE_ROWS];
    if (__builtin_expect(first_row + s->rows > t->rows, 0)) {
        for (size_t r = 0; r < s->rows; r++)
            repeated[r] = starts[first_row + r < t->rows ? r : 0];
        starts = repeated;
    }
    UNROLLED
    for (size_t r = 0; r < s->rows; r++)
        s->inputs[r] = t->input + starts[r];
    if (t->initial) {
        UNROLLED
        for (size_t r = 0; r < s->rows; r++) {
            UNROLLED
            for (size_t v = 0; v < s->vectors; v++)
                s->sums[r][v] = load_words(t->initial + v * VECTOR_LANES);
        }
    } else {
        UNROLLED
        for (size_t r = 0; r < s->rows; r++) {
            UNROLLED
            for (size_t v = 0; v < s->vectors; v++)
                s->sums[r][v] = load_words(sums_at(t, first_row + r, v));
        }
    }
}

/* Adds the products of the word that lies `at` bytes into each row. */
ALWAYS_INLINE void add_word(step *s, tile_form form, size_t at, const char *weights)
{
    word_vector loaded[MOST_PANELS * VECTORS_PER_PANEL];
    UNROLLED
    for (size_t v = 0; v < s->vectors; v++)
        loaded[v] = load_weights(form, weights + v * VECTOR_LANES * weight_bytes_per_word(form));
    UNROLLED
    for (size_t r = 0; r < s->rows; r++) {
        const char *word = s->inputs[r] + at;
        UNROLLED
        for (size_t v = 0; v < s->vectors; v++) {
            word_vector input = load_input(form, word, v);
            s->sums[r][v] = add_products(form, s->sums[r][v], input, loaded[v]);
        }
    }
}

ALWAYS_INLINE void sum_step(const tile *t, tile_form form, size_t panels, size_t first_row,
                            size_t rows, prefetcher *ahead)
{
    const size_t word_bytes = panels * LANES * weight_bytes_per_word(form);
    step s;
    s.rows = rows;
    s.vectors = panels * VECTORS_PER_PANEL;
    begin_step(&s, t, first_row);
    const tile_run *run = t->runs;
    do {
        const char *weights = t->weights + run->first_word * word_bytes;
        size_t at = run->input_start, end = at + run->words * WORD_BYTES;
        do {
            add_word(&s, form, at, weights);
            if (is_depthwise(form))
                break;
            __builtin_prefetch(ahead->next, 0, 2);
            ahead->next += ahead->bytes_per_word;
            weights += word_bytes;
            at += WORD_BYTES;
        } while (at != end);
    } while (++run != t->runs + t->run_count);
    UNROLLED
    for (size_t r = 0; r < s.rows; r++) {
        UNROLLED
        for (size_t v = 0; v < s.vectors; v++)
            store_words(sums_at(t, first_row + r, v), s.sums[r][v]);
    }
}

/* Spreads the fetches over all the steps, since a burst of them would hold up the tile's own. */
static prefetcher plan_prefetches(const tile *t, size_t rows_per_step)
{
    size_t words = 0;
    for (size_t i = 0; i < t->run_count; i++)
        words += t->runs[i].words;
    words *= (t->rows + rows_per_step - 1) / rows_per_step;
    size_t share = words > 0 ? t->upcoming_bytes / words : 0;
    return (prefetcher){t->upcoming, share < CACHE_LINE ? share : CACHE_LINE};
}

/* Fetches the share of the outputs that falls to the rows from `first` to `end`. */
static void fetch_outputs(const tile *t, size_t first, size_t end)
{
    const stretches *o = &t->outputs;
    size_t last = end < t->rows ? end * o->count / t->rows : o->count;
    for (size_t i = first * o->count / t->rows; i < last; i++)
        for (size_t at = 0; at < o->bytes; at += CACHE_LINE)
            __builtin_prefetch(o->start + i * o->step + at, 0, 2);
}

/* Whole steps, and then perhaps a shorter one. */
ALWAYS_INLINE void sum_strip(const tile *given, tile_form form, size_t panels)
{
    const tile t = *given;
    const bool is_narrow = is_depthwise(form) || 2 * panels <= TILE_SIZES.panels;
    const size_t rows = is_narrow ? TILE_SIZES.narrow_rows : TILE_SIZES.rows, half = rows / 2;
    prefetcher ahead = is_depthwise(form) ? (prefetcher){0} : plan_prefetches(given, rows);
    size_t row = 0;
    for (; row + half < t.rows; row += rows) {
        if (!is_depthwise(form) && t.outputs.count > 0)
            fetch_outputs(given, row, row + rows);
        sum_step(&t, form, panels, row, rows, &ahead);
    }
    if (half > 1 && row + 1 < t.rows)
        sum_step(&t, form, panels, row, half, &ahead);
    else if (half > 0 && row < t.rows)
        sum_step(&t, form, panels, row, 1, &ahead);
}

ALWAYS_INLINE void sum_dense(const tile *t, tile_form form)
{
    if (TILE_SIZES.panels >= 4 && t->panels == 4)
        sum_strip(t, form, 4);
    else if (TILE_SIZES.panels >= 3 && t->panels == 3)
        sum_strip(t, form, 3);
    else if (TILE_SIZES.panels >= 2 && t->panels == 2)
        sum_strip(t, form, 2);
    else
        sum_strip(t, form, 1);
}

static void sum_floats(const tile *t)
{
    sum_dense(t, FORM_FLOAT);
}

static void sum_pairs(const tile *t)
{
    sum_dense(t, FORM_PAIR);
}

static void sum_quads(const tile *t)
{
    if (TILE_SIZES.quads != NO_QUADS)
        sum_dense(t, FORM_QUAD);
}

static void sum_depthwise_floats(const tile *t)
{
    sum_strip(t, FORM_DEPTHWISE_FLOAT, 1);
}

static void sum_depthwise_shorts(const tile *t)
{
    sum_strip(t, FORM_DEPTHWISE_SHORT, 1);
}

static void sum_depthwise_quads(const tile *t)
{
    if (TILE_SIZES.quads != NO_QUADS)
        sum_strip(t, FORM_DEPTHWISE_QUAD, 1);
}

const tile_kernels ISA_NAME(tiles) = {
    &TILE_SIZES,
    {
        [FORM_FLOAT] = sum_floats,
        [FORM_PAIR] = sum_pairs,
        [FORM_QUAD] = sum_quads,
        [FORM_DEPTHWISE_FLOAT] = sum_depthwise_floats,
        [FORM_DEPTHWISE_SHORT] = sum_depthwise_shorts,
        [FORM_DEPTHWISE_QUAD] = sum_depthwise_quads,
    },
#if defined(__AVX512VNNI__) || defined(IS_STAND_IN)
    convolve_block,
#endif
};

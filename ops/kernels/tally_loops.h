/* The two loops of a tally_kernel. tally.c includes this once for each kernel, having defined:
 *
 *   NAME        The functions are called NAME_across and NAME_along.
 *   ELEMENT     The C type of what is read.
 *   TOTAL       The C type of the totals.
 *   COMBINE     One of the COMBINE_* of partials.h.
 *   USUAL_STEP  Optional: a step besides 1 that deserves a loop of its own.
 *
 * They are undefined again at the end. */

#ifndef USUAL_STEP
#define USUAL_STEP 1
#endif
#define NAMED(job) ISA_EXPAND(NAME, job)

/* Each of a group's totals takes in `terms` elements, from its `first` on. */
ALWAYS_INLINE void NAMED(take)(tally_span s, size_t group, size_t first, size_t terms, size_t step)
{
    TOTAL *restrict totals = (TOTAL *)s.totals + group * s.count;
    const ELEMENT *restrict in = (const ELEMENT *)s.in + group * s.group_step + first * s.stride;
    INDEPENDENT
    for (size_t i = 0; i < s.count; i++) {
        TOTAL total = totals[i];
#pragma GCC unroll 3
        for (size_t k = 0; k < terms; k++) {
            const TOTAL next = (TOTAL)in[i * step + k * s.stride];
            total = (TOTAL)COMBINE(total, next);
        }
        totals[i] = total;
    }
}

/* Taking several terms at once stores the totals less often. */
ALWAYS_INLINE void NAMED(take_all)(tally_span s, size_t at_once, size_t step)
{
    for (size_t group = 0; group < s.groups; group++) {
        size_t taken = 0;
        for (; at_once > 1 && taken + at_once <= s.length; taken += at_once)
            NAMED(take)(s, group, taken, at_once, step);
        for (; taken < s.length; taken++)
            NAMED(take)(s, group, taken, 1, step);
    }
}

/* A step that the compiler knows lets it use vectors. */
static void NAMED(across)(const tally_span *span)
{
    const tally_span s = *span;
    if (s.step == 1) /* NOLINTNEXTLINE(misc-redundant-expression): ELEMENT may be double */
        NAMED(take_all)(s, sizeof(ELEMENT) < sizeof(double) ? 3 : 1, 1);
    else if (s.step == USUAL_STEP)
        NAMED(take_all)(s, 3, USUAL_STEP);
    else
        NAMED(take_all)(s, 1, s.step);
}

static inline void NAMED(along)(void *totals, const void *matrix, size_t rows, size_t length)
{
    for (size_t r = 0; r < rows; r++) {
        const ELEMENT *in = (const ELEMENT *)matrix + r * length;
        TOTAL total = ((TOTAL *)totals)[r];
        COMBINE_RUN(TOTAL, COMBINE, total, length, i, in[i]);
        ((TOTAL *)totals)[r] = total;
    }
}

#undef NAME
#undef ELEMENT
#undef TOTAL
#undef COMBINE
#undef USUAL_STEP
#undef NAMED

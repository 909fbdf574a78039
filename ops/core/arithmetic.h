/* Whose rounding an operator follows, and the single changes that `compare` tries on it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How x * m becomes an integer, where m is about M * 2^(shift - 31). */
typedef enum {
    ROUND_NATIVE,    /* no override */
    ROUND_DOUBLE,    /* the high half of x * M, ties upward; then the shift, ties away from zero */
    ROUND_DOUBLE_UP, /* the same, with ties upward both times */
    ROUND_HALF_UP,   /* this and the next four round the exact x * M * 2^(shift - 31) once */
    ROUND_HALF_AWAY,
    ROUND_HALF_EVEN,
    ROUND_FLOOR,
    ROUND_TOWARD_ZERO,
    ROUND_FP32_HALF_EVEN, /* this and the next two round the FP32 product of x and m */
    ROUND_FP32_HALF_AWAY,
    ROUND_FP32_TOWARD_ZERO,
    ROUND_FP64_HALF_AWAY, /* the FP64 product */
    ROUND_COUNT
} rounding_mode;

/* How m = a * b / c is evaluated from FP32 scales. */
typedef enum {
    RATIO_NATIVE, /* no override */
    RATIO_FLOAT,
    RATIO_MIXED, /* the product in FP32, the quotient in FP64 */
    RATIO_DOUBLE,
    RATIO_FLOAT_WEIGHTS_FIRST, /* in FP32, as are the next two: a * (b / c) */
    RATIO_FLOAT_INPUT_FIRST,   /* (a / c) * b */
    RATIO_FLOAT_RECIPROCAL,    /* a * b * (1 / c) */
    RATIO_COUNT
} ratio_precision;

/* Mistakes that no change to a case's inputs or attributes can express. */
enum {
    FAULT_NO_SATURATION = 1 << 0,   /* a quantized result keeps its low bits, unclamped */
    FAULT_MAX_FORMULA = 1 << 1,     /* a leaky unit takes the larger of its two branches */
    FAULT_MISSING_RESCALE = 1 << 2, /* a leaky unit's positive side, or a sum, is not rescaled */
    FAULT_ZERO_PADDING = 1 << 3,    /* padded positions hold code 0, not the zero point */
};

/* What becomes of a code that lies beyond its datatype. */
typedef enum {
    CLAMP_NATIVE,    /* no override */
    CLAMP_SYMMETRIC, /* the lowest code of a signed datatype is never given */
    CLAMP_NONE,      /* it keeps its low bits */
    CLAMP_COUNT
} clamp_habit;

/* The precision in which a device holds an FP32 value. */
typedef enum { HELD_AS_FP32, HELD_AS_TF32, HELD_AS_FP16, HELD_AS_BF16, HELD_COUNT } held_precision;

enum { CODE_TABLE_SIZE = 256 };

/* The overrides that concern no multiplier, and so suit any operator. All zeros changes nothing. */
typedef struct {
    /* A layer's finished integer sum, bias included, wraps in so many bits; 0 for its own width. */
    int accumulator_bits;
    bool accumulator_saturates; /* in place of wrapping */
    bool works_in_floats;       /* it dequantizes, runs the FP32 kernel, and quantizes */
    clamp_habit clamp;
    held_precision operands, sums, results;
    /* CODE_TABLE_SIZE results of an 8-bit function, from the lowest input up; or NULL. */
    const int16_t *table;
} device_habits;

enum { MAX_PARENTS = 6 };

struct graph_editor;
struct own_sums;

/* One implementation of a dialect's operators. Each is a folder of ops/arithmetics, which also
 * holds its claims on single operators. */
typedef struct arithmetic_def {
    const char *name;     /* as a case spells it */
    const char *title;    /* the implementation, to fit "this is the result of ..." */
    const char *verified; /* a sentence: the version that was run, or the source that was read */
    /* Sentences for the manual's table of runtimes. */
    const char *recognized_by; /* how users can tell that this is the one that they run */
    const char *departures;    /* from the reference, in short */
    /* Whose claims serve, in this order, wherever its own say nothing. The reference comes last
     * without being listed; a parent's parents must be listed too. */
    const struct arithmetic_def *parents[MAX_PARENTS];
    bool shares_claims; /* as another build of its first parent, it claims all that that does */
    int order;          /* lists show the lowest first */
    int popularity;     /* of two that fit a result, the higher is the likelier to have made it */

    /* Defaults for all of its operators. Each may be left out. */
    rounding_mode rounding;    /* in place of ROUND_DOUBLE */
    ratio_precision precision; /* in place of each operator's own */
    size_t vector_bytes;       /* where its vector loops round unlike their scalar tails */
    bool fuses_multiply_add;   /* its compiler rounds a * b + c once */

    /* Optional: its order and width for sums of products. See ops/families/own_sums.h. */
    const struct own_sums *sums;
    /* Optional: changes a graph as the runtime does before it runs one. See ops/graph/editor.h. */
    bool (*rewrite)(struct graph_editor *editor);
} arithmetic_def;

/* Each operator's own definition. */
extern const arithmetic_def reference_arithmetic;

/* An implementation, and the changes that a user or `compare` makes on top of it. All zeros is the
 * reference. */
typedef struct {
    const arithmetic_def *base; /* read it with arithmetic_base, since NULL is the reference */
    bool is_custom;             /* it has overrides */
    rounding_mode rounding;
    ratio_precision precision;
    int multiplier_bits; /* 2 to 32, the sign included; 0 for the native 32 */
    unsigned faults;
    bool cuts_multiplier; /* its dropped bits are not rounded */
    device_habits habits;
} op_arithmetic;

static inline const arithmetic_def *arithmetic_base(const op_arithmetic *arithmetic)
{
    return arithmetic->base ? arithmetic->base : &reference_arithmetic;
}

/* Whether it is `def` with no overrides. */
static inline bool arithmetic_is(const op_arithmetic *arithmetic, const arithmetic_def *def)
{
    return !arithmetic->is_custom && arithmetic_base(arithmetic) == def;
}

static inline bool arithmetic_is_reference(const op_arithmetic *arithmetic)
{
    return arithmetic_is(arithmetic, &reference_arithmetic);
}

/* Whether it has overrides that need an operator which `rescales`. */
bool arithmetic_needs_multiplier(const op_arithmetic *arithmetic);

/* The same arithmetic without those. */
op_arithmetic arithmetic_without_multiplier(const op_arithmetic *arithmetic);

/* Whether a quantized result keeps its low bits, unclamped. */
static inline bool arithmetic_wraps(const op_arithmetic *arithmetic)
{
    return (arithmetic->faults & FAULT_NO_SATURATION) || arithmetic->habits.clamp == CLAMP_NONE;
}

/* a * b + c as the base's compiler has it. */
float arithmetic_multiply_add(const op_arithmetic *arithmetic, float a, float b, float c);

bool arithmetic_equal(const op_arithmetic *a, const op_arithmetic *b);

#define CUSTOM_ARITHMETIC_NAME "custom"

/* Its base's name, or CUSTOM_ARITHMETIC_NAME if it has overrides. */
const char *arithmetic_name(const op_arithmetic *arithmetic);

/* Each is indexed by its enum and ends with NULL. */
extern const char *const rounding_names[], *const precision_names[];
extern const char *const clamp_names[], *const held_precision_names[];

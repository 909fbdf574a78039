#include "ops/verify/match.h"

#include <string.h>

#include "ops/core/byte_string.h"
#include "ops/families/lanes.h"

enum { COMPARED_AT_ONCE = 1024 };

static survey_bound bound_of(const op_tolerance *tolerance)
{
    return tolerance->is_relative
               ? (survey_bound){0, tolerance->rtol, tolerance->atol, tolerance->atols}
               : (survey_bound){tolerance->ulps, 0, -1};
}

uint64_t ulp_distance(dtype type, const void *a, const void *b, size_t index)
{
    if (type == DT_BYTES)
        return span_order(element_string(a, index), element_string(b, index)) != 0;
    if (type == DT_C64) {
        uint64_t real = ulp_distance(DT_F32, a, b, 2 * index);
        uint64_t imaginary = ulp_distance(DT_F32, a, b, 2 * index + 1);
        return real > imaginary ? real : imaginary;
    }
    uint64_t sign = dtype_sign_bit(type);
    uint64_t x = ordinal(element_bits(type, a, index), sign, dtype_is_float(type));
    uint64_t y = ordinal(element_bits(type, b, index), sign, dtype_is_float(type));
    return steps_with_nans(x > y ? x - y : y - x, element_real(type, a, index),
                           element_real(type, b, index));
}

typedef struct {
    uint64_t steps;
    double wanted, got, error;
} element_gap;

static double modulus(double real, double imaginary)
{
    return sqrt(real * real + imaginary * imaginary);
}

/* Complex numbers are measured by their moduli. Unequal strings are infinitely far apart, so that
 * no tolerance lets them pass. */
static element_gap gap_at(dtype type, const void *reference, const void *given, size_t index)
{
    element_gap gap = {ulp_distance(type, reference, given, index),
                       element_real(type, reference, index), element_real(type, given, index)};
    if (type == DT_C64) {
        const double wanted = ((const float *)reference)[2 * index + 1];
        const double got = ((const float *)given)[2 * index + 1];
        gap.error = modulus(
            survey_error(ulp_distance(DT_F32, reference, given, 2 * index), gap.wanted, gap.got),
            survey_error(ulp_distance(DT_F32, reference, given, 2 * index + 1), wanted, got));
        gap.wanted = modulus(gap.wanted, wanted);
        gap.got = modulus(gap.got, got);
    } else if (type == DT_BYTES) {
        gap.error = gap.steps > 0 ? INFINITY : 0;
    } else {
        gap.error =
            dtype_is_float(type) ? survey_error(gap.steps, gap.wanted, gap.got) : (double)gap.steps;
    }
    return gap;
}

static bool gap_is_allowed(const op_tolerance *tolerance, element_gap gap, size_t index)
{
    survey_bound bound = bound_of(tolerance);
    bound.atol = bound.atols ? bound.atols[index] : bound.atol;
    return survey_accepts(bound, gap.steps, gap.error, gap.wanted);
}

bool element_matches(const op_tolerance *tolerance, dtype type, const void *reference,
                     const void *given, size_t index)
{
    return gap_is_allowed(tolerance, gap_at(type, reference, given, index), index);
}

static void survey_one_by_one(const op_tolerance *tolerance, dtype type, const void *reference,
                              const void *given, survey_block *b)
{
    b->off_count = 0;
    for (size_t i = 0; i < b->count; i++) {
        const element_gap gap = gap_at(type, reference, given, i);
        b->steps[i] = gap.steps;
        b->wanted[i] = gap.wanted;
        b->got[i] = gap.got;
        b->errors[i] = gap.error;
        b->is_off[i] = !gap_is_allowed(tolerance, gap, i);
        b->off_count += b->is_off[i];
    }
}

/* Unequal 64-bit integers may round to one double, which would hide the larger. */
static void keep_order(dtype type, const uint64_t *reference, const uint64_t *given,
                       survey_block *b)
{
    const uint64_t sign = dtype_sign_bit(type);
    for (size_t i = 0; i < b->count; i++) {
        bool is_above = ordinal(given[i], sign, false) > ordinal(reference[i], sign, false);
        if (b->steps[i] > 0 && b->got[i] == b->wanted[i])
            b->got[i] = nextafter(b->got[i], is_above ? INFINITY : -INFINITY);
    }
}

bool survey(isa set, const op_tolerance *tolerance, dtype type, const void *reference,
            const void *given, survey_block *block)
{
    if (memcmp(reference, given, block->count * dtype_size(type)) == 0)
        return false;
    if (dtype_in(type, ON_COMPOUND)) {
        survey_one_by_one(tolerance, type, reference, given, block);
        return true;
    }
    const survey_kernels *kernels = KERNEL(set, survey);
    lane_convert(set, type, DT_F64, block->count, reference, block->wanted);
    lane_convert(set, type, DT_F64, block->count, given, block->got);
    kernels->count_steps[dtype_size(type)](block, type, reference, given);
    kernels->judge(block, type, bound_of(tolerance));
    if (dtype_in(type, ON_I64 | ON_U64))
        keep_order(type, reference, given, block);
    return true;
}

size_t next_mismatch(const op_tolerance *tolerance, const tensor *reference, const tensor *given,
                     size_t start)
{
    size_t count = tensor_count(reference), size = dtype_size(reference->dtype);
    while (start < count) {
        size_t end = count - start > COMPARED_AT_ONCE ? start + COMPARED_AT_ONCE : count;
        if (memcmp((const char *)reference->data + start * size,
                   (const char *)given->data + start * size, (end - start) * size) == 0)
            start = end;
        for (; start < end; start++)
            if (!element_matches(tolerance, reference->dtype, reference->data, given->data, start))
                return start;
    }
    return count;
}

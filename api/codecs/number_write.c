/* One element as JSON text that reads back to the same bits. */
#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "api/codecs/number.h"
#include "ops/core/half.h"

/* Many parsers refuse a number without a point or an exponent if 64 bits cannot hold it. */
#define TOO_LARGE_FOR_INT64 0x1p63f

static char *write_word(char *text, const char *word)
{
    while (*word)
        *text++ = *word++;
    return text;
}

/* Writes `aim` to so many digits. NULL if that is not read back as the element `bits`. */
static inline char *try_digits(char *text, dtype type, uint16_t bits, double aim, int digits)
{
    double rounded = aim;
    chars_to_f64(text, chars_from_digits(text, aim, digits), &rounded);
    const uint16_t read_back = type == DT_F16 ? f16_from_f64(rounded) : bf16_from_f64(rounded);
    return read_back == bits ? chars_from_f64(text, rounded) : NULL;
}

/* The shortest text for an FP16 or BF16 element, which <charconv> lacks. */
static char *write_half(char *text, dtype type, uint16_t bits, double value)
{
    /* The numbers that round to a power of two reach half a step above it, but only a quarter of
     * one below. If any short decimal is among them, the one nearest to their middle is. */
    int exponent;
    const bool is_power_of_two = fabs(frexp(value, &exponent)) == 0.5;
    const double step = value / (1 << dtype_table[type].format.fraction_bits);
    for (int digits = 1;; digits++) {
        char *end = try_digits(text, type, bits, value, digits);
        if (!end && is_power_of_two)
            end = try_digits(text, type, bits, value + step / 8, digits);
        if (end)
            return end;
    }
}

static char *write_float(char *text, dtype type, const void *data, size_t index)
{
    const double value = element_real(type, data, index);
    if (isnan(value))
        return write_word(text, "\"NaN\"");
    if (isinf(value))
        return write_word(text, value > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    if (value == 0)
        return write_word(text, signbit(value) ? "-0.0" : "0");

    char *end;
    if (type == DT_F32)
        end = chars_from_f32(text, (float)value);
    else if (dtype_size(type) == sizeof(uint16_t))
        end = write_half(text, type, ((const uint16_t *)data)[index], value);
    else /* A narrow float is written in full: the shortest text for an FP8's 448 would be 450. */
        end = chars_from_f64(text, value);
    if (fabs(value) >= TOO_LARGE_FOR_INT64 && !memchr(text, 'e', (size_t)(end - text)))
        end = chars_from_digits(text, value, DBL_DECIMAL_DIG);
    return end;
}

char *number_write(char *text, dtype type, const void *data, size_t index)
{
    if (type == DT_F32) {
        const float value = ((const float *)data)[index];
        const bool is_ordinary = fabsf(value) > 0 && fabsf(value) < TOO_LARGE_FOR_INT64;
        if (is_ordinary)
            return chars_from_f32(text, value);
    }
    if (dtype_is_float(type))
        return write_float(text, type, data, index);
    if (type == DT_C64) {
        text = number_write(write_word(text, "["), DT_F32, data, 2 * index);
        text = number_write(write_word(text, ","), DT_F32, data, 2 * index + 1);
        return write_word(text, "]");
    }
    assert(type != DT_BYTES);
    if (type == DT_BOOL)
        return write_word(text, ((const uint8_t *)data)[index] ? "true" : "false");
    if (type == DT_U64)
        return chars_from_u64(text, ((const uint64_t *)data)[index]);
    return chars_from_i64(text, element_integer(type, data, index));
}

size_t number_width(dtype type)
{
    if (dtype_in(type, ON_F16 | ON_BF16 | ON_F32))
        return 16; /* a sign and nine digits, with a point and an exponent or with zeros */
    if (dtype_is_float(type))
        return strlen("-1.2345678901234567e-308");
    if (type == DT_C64)
        return 2 * number_width(DT_F32) + strlen("[,]");
    if (type == DT_BYTES)
        return strlen("''"); /* at the least */
    switch (dtype_size(type)) {
    case 1:
        return strlen("false");
    case 2:
        return strlen("-32768");
    case 4:
        return strlen("-2147483648");
    default:
        return strlen("-9223372036854775808");
    }
}

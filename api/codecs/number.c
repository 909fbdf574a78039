#include "api/codecs/number.h"

#include <fenv.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "api/codecs/json_document.h"
#include "ops/core/half.h"

enum { EXPONENT_CAP = 1000000000, SAFE_DIGITS = 19, LOWEST_POWER = -37 };

static inline bool is_digit(const char *at, const char *end)
{
    return at < end && (unsigned char)(*at - '0') < 10;
}

static inline const char *add_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; is_digit(at, end); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

/* Eight characters at a time, since a loop over a fraction's digits ends unpredictably. */
static inline const char *add_many_digits(const char *at, const char *end, uint64_t *digits)
{
    static const uint64_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    const uint64_t each = 0x0101010101010101;
    uint64_t word;
    while (end - at >= (ptrdiff_t)sizeof word) {
        memcpy(&word, at, sizeof word);
        word ^= '0' * each;
        /* The top bit of each byte above 9. A carry spoils only bytes after the first of them. */
        uint64_t others = ((word + 0x76 * each) | word) & 0x80 * each;
        unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
        word = word << (32 - 4 * count) << (32 - 4 * count);
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
        *digits = *digits * powers[count] + (uint32_t)(word * 10000 + (word >> 32));
        at += count;
        if (!is_digit(at, end))
            return at;
    }
    return add_digits(at, end, digits);
}

/* For a mantissa that may not fit 64 bits: keeps the leading digits that do. */
static void rescan_long_mantissa(const char *at, const char *end, decimal *number)
{
    bool is_full = false;
    number->digits = 0;
    for (; at < end; at++) {
        uint64_t more;
        if (*at == '.')
            continue;
        is_full = is_full || __builtin_mul_overflow(number->digits, 10u, &more) ||
                  __builtin_add_overflow(more, (uint64_t)(*at - '0'), &more);
        if (is_full) {
            number->exponent++;
            number->is_exact &= *at == '0';
        } else {
            number->digits = more;
        }
    }
}

static const char *scan_exponent(const char *at, const char *end, int64_t *exponent)
{
    const char *digit = at + 1;
    bool is_negative = digit < end && *digit == '-';
    digit += digit < end && (*digit == '-' || *digit == '+');
    if (!is_digit(digit, end))
        return at;
    int64_t size = 0;
    for (; is_digit(digit, end); digit++)
        size = size < EXPONENT_CAP ? size * 10 + (*digit - '0') : size;
    *exponent += is_negative ? -size : size;
    return digit;
}

bool decimal_scan(const char *text, const char *end, decimal *number)
{
    *number = (decimal){.text = text, .is_negative = text < end && *text == '-', .is_exact = true};
    const char *first = text + number->is_negative;
    if (!is_digit(first, end))
        return false;
    const char *at = add_digits(first, end, &number->digits);
    if (at - first > 1 && *first == '0') {
        at = first + 1;
        number->digits = 0;
    }
    if (at < end && *at == '.' && is_digit(at + 1, end)) {
        const char *fraction = at + 1;
        at = add_many_digits(fraction, end, &number->digits);
        number->exponent = fraction - at;
    }
    if (at - first > SAFE_DIGITS)
        rescan_long_mantissa(first, at, number);
    if (at < end && (*at == 'e' || *at == 'E'))
        at = scan_exponent(at, end, &number->exponent);
    number->end = at;
    return true;
}

static bool store_integer(const decimal *number, dtype type, void *data, size_t index)
{
    uint64_t size = number->digits;
    int64_t exponent = size > 0 ? number->exponent : 0;
    for (; exponent < 0 && size % 10 == 0; exponent++)
        size /= 10;
    for (; exponent > 0; exponent--)
        if (__builtin_mul_overflow(size, 10u, &size))
            return false;
    uint64_t limit = number->is_negative ? -(uint64_t)dtype_min(type) : dtype_max(type);
    element_set_bits(type, data, index, number->is_negative ? -size : size);
    return number->is_exact && exponent == 0 && size <= limit;
}

/* A double within 4 ulps of the number, after three roundings, unless its exponent is far out. */
static inline bool estimate(const decimal *number, double *value)
{
    static const double powers[] = {
        1e-37, 1e-36, 1e-35, 1e-34, 1e-33, 1e-32, 1e-31, 1e-30, 1e-29, 1e-28, 1e-27, 1e-26,
        1e-25, 1e-24, 1e-23, 1e-22, 1e-21, 1e-20, 1e-19, 1e-18, 1e-17, 1e-16, 1e-15, 1e-14,
        1e-13, 1e-12, 1e-11, 1e-10, 1e-9,  1e-8,  1e-7,  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,
        1e-1,  1e0,   1e1,   1e2,   1e3,   1e4,   1e5,   1e6,   1e7,   1e8,   1e9,   1e10};
    if (number->exponent < LOWEST_POWER || number->exponent >= LOWEST_POWER + (int)COUNT_OF(powers))
        return false;
    double size = (double)number->digits * powers[number->exponent - LOWEST_POWER];
    *value = f64_from_bits(f64_bits(size) | (uint64_t)number->is_negative << 63);
    return true;
}

/* What a number that <charconv> found out of range becomes. */
static double out_of_range(const decimal *number)
{
    double size = number->exponent > 0 ? INFINITY : 0;
    return number->is_negative ? -size : size;
}

static double nearest_f64(const decimal *number)
{
    double value;
    return chars_to_f64(number->text, number->end, &value) ? value : out_of_range(number);
}

static inline float nearest_f32(const decimal *number)
{
    /* FP32 drops 29 bits of a double. Unless they are close to a tie, the estimate decides; it is
     * never an FP32 subnormal, where more bits go. */
    const uint64_t dropped = (1u << 29) - 1, tie = 1u << 28, margin = 8;
    double close;
    if (estimate(number, &close) && (f64_bits(close) & dropped) - (tie - margin) > 2 * margin)
        return (float)close;
    float value;
    return chars_to_f32(number->text, number->end, &value) ? value : (float)out_of_range(number);
}

/* Which side of its nearest double the number lies on: -1, 0 or 1. */
static int side_of(const decimal *number, double nearest)
{
    /* A tie of a 16-bit format has under 130 significant digits, so later ones only break it. */
    char text[200];
    size_t length = 0;
    int64_t whole_digits = 0, leading_zeros = 0;
    bool in_fraction = false, has_more = false;
    const char *at = number->text + number->is_negative;
    text[length++] = '.';
    for (; at < number->end && *at != 'e' && *at != 'E'; at++) {
        in_fraction |= *at == '.';
        whole_digits += !in_fraction;
        if (*at == '0' && length == 1)
            leading_zeros++;
        else if (*at != '.' && length < 150)
            text[length++] = *at;
        else
            has_more |= *at > '0';
    }
    int64_t exponent = whole_digits - leading_zeros;
    if (at < number->end)
        scan_exponent(at, number->end, &exponent);
    text[length++] = has_more ? '1' : '0';
    text[length++] = 'e';
    *chars_from_i64(text + length, exponent) = '\0';

    fesetround(FE_DOWNWARD);
    double below = strtod(text, NULL);
    fesetround(FE_UPWARD);
    double above = strtod(text, NULL);
    fesetround(FE_TONEAREST);
    return ((above > fabs(nearest)) - (below < fabs(nearest))) * (number->is_negative ? -1 : 1);
}

static uint16_t half_from_f64(dtype type, double value)
{
    return type == DT_F16 ? f16_from_f64(value) : bf16_from_f64(value);
}

static uint16_t nearest_half(const decimal *number, dtype type)
{
    /* The double may be a tie that the number only came close to. Every tie fits a float. */
    double value = nearest_f64(number), step = fabs(value) * DBL_EPSILON;
    if (value != 0 && isfinite(value) && (float)value == value &&
        half_from_f64(type, value - step) != half_from_f64(type, value + step))
        value += step * side_of(number, value);
    return half_from_f64(type, value);
}

bool decimal_store(const decimal *number, dtype type, void *data, size_t index)
{
    if (type == DT_F32) {
        float value = nearest_f32(number);
        ((float *)data)[index] = value;
        return !isinf(value);
    }
    if (!dtype_in(type, ON_FLOATS))
        return store_integer(number, type, data, index);
    if (type == DT_F64)
        ((double *)data)[index] = nearest_f64(number);
    else
        ((uint16_t *)data)[index] = nearest_half(number, type);
    return !isinf(element_real(type, data, index));
}

/* Flattened, so that a number stays in registers from its scan to its store. */
__attribute__((flatten)) size_t decimals_read(const char **text, const char *end, dtype type,
                                              void *data, size_t first, size_t most)
{
    const char *at = *text;
    size_t count = 0;
    for (decimal number; count < most; count++) {
        if (!decimal_scan(at, end, &number) || number.end == end || *number.end != ',' ||
            !decimal_store(&number, type, data, first + count))
            break;
        at = json_skip_space(number.end + 1, end);
    }
    *text = at;
    return count;
}

static char *write_word(char *text, const char *word)
{
    while (*word)
        *text++ = *word++;
    return text;
}

static char *write_half(char *text, dtype type, uint16_t bits, double value)
{
    /* The values that round to a power of two reach twice as far above it as below. If any short
     * decimal is among them, the one nearest to their middle is. */
    int exponent;
    bool is_lopsided = fabs(frexp(value, &exponent)) == 0.5;
    double middle = is_lopsided ? value * (1 + (type == DT_F16 ? 0x1p-13 : 0x1p-10)) : value;
    for (int digits = 1;; digits++) {
        const double aims[] = {value, middle};
        for (size_t i = 0; i <= is_lopsided; i++) {
            double candidate = value;
            chars_to_f64(text, chars_from_digits(text, aims[i], digits), &candidate);
            if (half_from_f64(type, candidate) == bits)
                return chars_from_f64(text, candidate);
        }
    }
}

char *number_write(char *text, dtype type, const void *data, size_t index)
{
    /* The usual float first, told by its bits: neither zero, nor as large as 2^63. */
    if (type == DT_F32 && (f32_bits(((const float *)data)[index]) << 1) - 1 < 0xbdffffff)
        return chars_from_f32(text, ((const float *)data)[index]);
    if (type == DT_BOOL)
        return write_word(text, ((const uint8_t *)data)[index] ? "true" : "false");
    if (type == DT_U64)
        return chars_from_u64(text, ((const uint64_t *)data)[index]);
    if (!dtype_in(type, ON_FLOATS))
        return chars_from_i64(text, element_integer(type, data, index));

    double value = type == DT_F32 ? ((const float *)data)[index] : element_real(type, data, index);
    if (!isfinite(value))
        return write_word(text, isnan(value) ? "\"NaN\""
                                : value > 0  ? "\"Infinity\""
                                             : "\"-Infinity\"");
    if (value == 0)
        return write_word(text, signbit(value) ? "-0.0" : "0");
    char *end = type == DT_F32   ? chars_from_f32(text, (float)value)
                : type == DT_F64 ? chars_from_f64(text, value)
                                 : write_half(text, type, ((const uint16_t *)data)[index], value);
    /* Many parsers refuse a bare integer that 64 bits cannot hold. */
    if (fabs(value) >= 0x1p63 && !memchr(text, 'e', (size_t)(end - text)))
        end = chars_from_digits(text, value, DBL_DECIMAL_DIG);
    return end;
}

size_t number_width(dtype type)
{
    static const size_t by_size[] = {[1] = 5, [2] = 6, [4] = 11, [8] = 20};
    return type == DT_F64 ? 24 : dtype_in(type, ON_FLOATS) ? 16 : by_size[dtype_size(type)];
}

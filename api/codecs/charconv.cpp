#include "api/codecs/charconv.h"

#include <charconv>

bool chars_to_f32(const char *text, const char *end, float *value)
{
    return std::from_chars(text, end, *value).ec == std::errc();
}

bool chars_to_f64(const char *text, const char *end, double *value)
{
    return std::from_chars(text, end, *value).ec == std::errc();
}

char *chars_from_f32(char *text, float value)
{
    /* A whole number takes a tenth of the time this way. From 100000 on, 1e+05 may be shorter. */
    if (value != 0 && value > -1e5f && value < 1e5f &&
        value == static_cast<float>(static_cast<int>(value)))
        return std::to_chars(text, text + NUMBER_TEXT_SIZE, static_cast<int>(value)).ptr;
    return std::to_chars(text, text + NUMBER_TEXT_SIZE, value).ptr;
}

char *chars_from_f64(char *text, double value)
{
    return std::to_chars(text, text + NUMBER_TEXT_SIZE, value).ptr;
}

char *chars_from_i64(char *text, int64_t value)
{
    return std::to_chars(text, text + NUMBER_TEXT_SIZE, value).ptr;
}

char *chars_from_u64(char *text, uint64_t value)
{
    return std::to_chars(text, text + NUMBER_TEXT_SIZE, value).ptr;
}

char *chars_from_digits(char *text, double value, int digits)
{
    return std::to_chars(text, text + NUMBER_TEXT_SIZE, value, std::chars_format::scientific,
                         digits - 1)
        .ptr;
}

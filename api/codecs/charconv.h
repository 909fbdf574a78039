/* C's way to C++17's <charconv>, which is exact and several times faster than strtod and printf. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { NUMBER_TEXT_SIZE = 64 }; /* enough for a complex number */

/* The text is a well-formed number. False if it overflows or underflows. */
bool chars_to_f32(const char *text, const char *end, float *value);
bool chars_to_f64(const char *text, const char *end, double *value);

/* Each writes the shortest text that reads back the same, with no NUL, and returns its end. */
char *chars_from_f32(char *text, float value);
char *chars_from_f64(char *text, double value);
char *chars_from_i64(char *text, int64_t value);
char *chars_from_u64(char *text, uint64_t value);

/* The same, but rounded to so many significant digits. */
char *chars_from_digits(char *text, double value, int digits);

#ifdef __cplusplus
}
#endif

/* One tensor element to and from decimal text, losing nothing. */
#pragma once

#include "api/codecs/charconv.h"
#include "ops/core/dtype.h"

/* About digits * 10^exponent. */
typedef struct {
    const char *text, *end;
    bool is_negative;
    bool is_exact; /* false if there were more digits than `digits` holds */
    uint64_t digits;
    int64_t exponent;
} decimal;

/* Reads the longest number of JSON's grammar at `text`. False if none starts there. */
bool decimal_scan(const char *text, const char *end, decimal *number);

/* Stores the nearest value of a float type, or the exact one of any other. False if it won't fit.
 */
bool decimal_store(const decimal *number, dtype type, void *data, size_t index);

/* Stores up to `most` numbers from index `first` on, as long as each fits and a comma follows it
 * at once. Returns how many, and moves `text` past them, their commas and the spaces after. */
size_t decimals_read(const char **text, const char *end, dtype type, void *data, size_t first,
                     size_t most);

/* Writes at most number_width(type) characters, though `text` needs room for NUMBER_TEXT_SIZE, and
 * returns their end. It is JSON: non-finite values are quoted, and BOOL is true or false. */
char *number_write(char *text, dtype type, const void *data, size_t index);
size_t number_width(dtype type);

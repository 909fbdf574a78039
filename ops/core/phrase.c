#include "ops/core/phrase.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { QUOTE_LIMIT = 60, NAME_LIMIT = 64 };

void phrase_add(phrase *p, const char *format, ...)
{
    size_t used = strlen(p->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(p->text + used, sizeof p->text - used, format, arguments);
    va_end(arguments);
}

void phrase_add_item(phrase *p, size_t index, size_t count, const char *conjunction,
                     const char *item)
{
    if (index > 0 && index + 1 == count)
        phrase_add(p, " %s %s", conjunction, item);
    else
        phrase_add(p, "%s%s", index > 0 ? ", " : "", item);
}

phrase quoted_span(const char *text, size_t size)
{
    phrase p = {0};
    bool cut = size > QUOTE_LIMIT;
    phrase_add(&p, "'%.*s%s'", cut ? QUOTE_LIMIT : (int)size, text, cut ? "..." : "");
    return p;
}

phrase quoted(const char *text)
{
    return quoted_span(text, strnlen(text, QUOTE_LIMIT + 1));
}

phrase shape_phrase(const shape *s)
{
    phrase p = {0};
    phrase_add(&p, s->rank == RANK_UNKNOWN ? "[-2" : "[");
    for (int axis = 0; axis < s->rank; axis++)
        phrase_add(&p, "%s%" PRId64, axis > 0 ? ", " : "", s->dims[axis]);
    phrase_add(&p, "]");
    return p;
}

phrase dtypes_phrase(dtype_set set)
{
    phrase p = {0};
    size_t index = 0;
    for (dtype type = DT_BOOL; type < DT_COUNT; type++)
        if (dtype_in(type, set))
            phrase_add_item(&p, index++, (size_t)__builtin_popcount(set), "or", dtype_name(type));
    return p;
}

phrase bytes_phrase(size_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    phrase p = {0};
    phrase_add(&p, "%s%.4g %s", bytes == SIZE_MAX ? "over " : "", amount, units[unit]);
    return p;
}

/* The length of the printable UTF-8 character at `c`, or 0. */
static size_t printable_length(const unsigned char *c)
{
    if (c[0] < 0x80)
        return c[0] >= 0x20 && c[0] != 0x7f;
    size_t length = c[0] >= 0xf0 ? 4 : c[0] >= 0xe0 ? 3 : 2;
    uint32_t point = c[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((c[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (c[i] & 0x3fu);
    }
    static const uint32_t lowest[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    bool surrogate = point >= 0xd800 && point <= 0xdfff;
    bool valid = c[0] >= 0xc2 && c[0] <= 0xf4 && point >= lowest[length] && point <= 0x10ffff;
    return valid && !surrogate ? length : 0;
}

void make_printable(char *text)
{
    while (*text) {
        size_t length = printable_length((const unsigned char *)text);
        if (length == 0)
            *text++ = '?';
        text += length;
    }
}

static size_t fold_name(const char *name, char folded[NAME_LIMIT])
{
    size_t length = 0;
    for (; *name && length < NAME_LIMIT; name++)
        if (*name != '_')
            folded[length++] = (char)tolower((unsigned char)*name);
    return length;
}

size_t name_distance(const char *a, const char *b)
{
    char x[NAME_LIMIT], y[NAME_LIMIT];
    size_t x_length = fold_name(a, x), y_length = fold_name(b, y);
    size_t row[NAME_LIMIT + 1];
    for (size_t j = 0; j <= y_length; j++)
        row[j] = j;
    for (size_t i = 0; i < x_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < y_length; j++) {
            size_t replaced = diagonal + (x[i] != y[j]);
            diagonal = row[j + 1];
            row[j + 1] = smaller(replaced, smaller(row[j], row[j + 1]) + 1);
        }
    }
    return row[y_length];
}

static bool has_letters_of(const char *name, const char *other)
{
    for (; *other; other++)
        if (!strchr(name, *other))
            return false;
    return true;
}

/* Short words that are two edits apart are seldom slips, as scale and shape are not, unless one
 * only lacks or swaps letters of the other. */
static bool is_near(const char *name, const char *other, size_t distance)
{
    const size_t length = strnlen(name, NAME_LIMIT);
    if (distance <= 1 || distance <= length / 4)
        return true;
    return distance <= 1 + length / 3 &&
           (has_letters_of(name, other) || has_letters_of(other, name));
}

phrase suggestion(const char *name, const char *const *names)
{
    const char *nearest = NULL;
    size_t count = 0, best = SIZE_MAX;
    for (; names[count]; count++) {
        size_t distance = name_distance(name, names[count]);
        if (distance < best && is_near(name, names[count], distance)) {
            best = distance;
            nearest = names[count];
        }
    }
    phrase p = {0};
    if (nearest) {
        phrase_add(&p, "; did you mean '%s'?", nearest);
        return p;
    }
    phrase_add(&p, count > 0 ? "; use " : "; leave it out");
    for (size_t i = 0; i < count; i++)
        phrase_add_item(&p, i, count, "or", names[i]);
    return p;
}

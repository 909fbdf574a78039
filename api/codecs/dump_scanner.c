#include "api/codecs/dump_scanner.h"

#include <ctype.h>

#include "api/codecs/span.h"
#include "ops/core/phrase.h"

enum { TIGHT_COMMA = 1, NO_COMMA = 2, TIME_CHECK_INTERVAL = 1 << 16 };

#define refuse_at(s, at, ...)                                                                      \
    (fail_data((s)->ctx, (s)->t, __VA_ARGS__) || dump_scanner_locate(s, at))

bool dump_scanner_locate(dump_scanner *s, const char *at)
{
    size_t line = 1, column = 1;
    for (const char *c = s->text; c < at; c++) {
        bool ends_line = *c == '\n' || (*c == '\r' && (c + 1 == s->end || c[1] != '\n'));
        line += ends_line;
        column = ends_line ? 1 : column + 1;
    }
    phrase place = {0};
    phrase_add(&place, "line %zu, column %zu", line, column);
    s->has_failed = true;
    return error_prefix(s->ctx, place.text);
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* Past the comment or preprocessor line at `at`; `at` if there is none. "#N/A" is a spreadsheet's
 * missing value, and a comment would hide it. */
static const char *skip_comment(const char *at, const char *end)
{
    byte_span rest = {at, (size_t)(end - at)};
    if (span_starts_with(rest, "/*")) {
        const char *close = memmem(at + 2, rest.size - 2, "*/", 2);
        return close ? close + 2 : end;
    }
    bool is_hash = *at == '#' && !(rest.size > 1 && isupper((unsigned char)at[1]));
    if (is_hash || span_starts_with(rest, "//"))
        while (at < end && !is_line_end(*at))
            at++;
    return at;
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end) {
        const char *next = isspace((unsigned char)*at) ? at + 1 : skip_comment(at, end);
        if (next == at)
            break;
        at = next;
    }
    return at;
}

/* The first `wanted` outside comments, or `end`. */
static const char *find_in_code(const char *at, const char *end, char wanted)
{
    if (!memchr(at, wanted, (size_t)(end - at)))
        return end;
    for (at = skip_blanks(at, end); at < end && *at != wanted;)
        at = skip_blanks(at + 1, end);
    return at;
}

static dtype type_of_c_word(byte_span word, bool is_unsigned)
{
    static const struct {
        const char *word;
        dtype type, if_unsigned;
    } words[] = {
        {"char", DT_I8, DT_U8}, {"short", DT_I16, DT_U16}, {"int", DT_I32, DT_U32},
        {"float", DT_F32},      {"double", DT_F64},        {"bool", DT_BOOL},
        {"_Float16", DT_F16},   {"__fp16", DT_F16},        {"q7_t", DT_I8},
        {"q15_t", DT_I16},      {"q31_t", DT_I32},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (span_is(word, words[i].word))
            return is_unsigned ? words[i].if_unsigned : words[i].type;
    char name[16] = {0};
    if (word.size < 3 || word.size > sizeof name ||
        memcmp(word.bytes + word.size - 2, "_t", 2) != 0)
        return DT_NONE;
    return dtype_from_name(memcpy(name, word.bytes, word.size - 2));
}

static void add_declared_size(shape *s, const char *at, const char *end)
{
    int64_t size = 0;
    const char *first = at = skip_blanks(at, end);
    for (; at < end && isdigit((unsigned char)*at) && size < INT32_MAX; at++)
        size = size * 10 + (*at - '0');
    const char *close = skip_blanks(at, end);
    if (s->rank == RANK_UNKNOWN || s->rank == MAX_RANK || at == first || close == end ||
        *close != ']')
        s->rank = RANK_UNKNOWN;
    else
        s->dims[s->rank++] = size;
}

static void read_declaration(dump_scanner *s, const char *at, const char *end)
{
    bool is_unsigned = false;
    s->declared_type = DT_NONE;
    s->declared_shape = (shape){0};
    while ((at = skip_blanks(at, end)) < end) {
        byte_span word = {at, 0};
        for (; at < end && (isalnum((unsigned char)*at) || *at == '_'); at++)
            word.size++;
        is_unsigned |= span_is(word, "unsigned");
        if (s->declared_type == DT_NONE)
            s->declared_type = type_of_c_word(word, is_unsigned);
        if (word.size == 0 && *at++ == '[')
            add_declared_size(&s->declared_shape, at, end);
    }
    if (s->declared_shape.rank == 0)
        s->declared_shape.rank = RANK_UNKNOWN;
}

/* Moves to the first "= {" or "= [", and reads the statement that it is part of. */
static void find_initializer(dump_scanner *s)
{
    for (const char *at = s->at, *equals; (equals = find_in_code(at, s->end, '=')) < s->end;) {
        const char *value = skip_blanks(equals + 1, s->end), *semicolon;
        if (value < s->end && (*value == '{' || *value == '[')) {
            while ((semicolon = find_in_code(at, equals, ';')) < equals)
                at = semicolon + 1;
            read_declaration(s, at, equals);
            s->is_declared = true;
            s->at = value;
            return;
        }
        at = value;
    }
}

bool dump_scanner_start(op_ctx *ctx, byte_span text, const tensor *t, dump_scanner *s)
{
    if (span_is_utf16(text))
        return fail_data(ctx, t, "the text is UTF-16; save it as UTF-8");
    text = text.size > 0 ? span_without_bom(text) : span_of("");
    *s = (dump_scanner){ctx,
                        t,
                        text.bytes,
                        text.bytes,
                        text.bytes + text.size,
                        .declared_shape.rank = RANK_UNKNOWN,
                        .value_depth = -1};
    for (int axis = 0; axis < MAX_RANK; axis++)
        s->nesting.dims[axis] = SIZE_UNKNOWN;
    find_initializer(s);
    return true;
}

static bool open_bracket(dump_scanner *s)
{
    if (s->depth == MAX_RANK)
        return refuse_at(s, s->at, "the brackets nest deeper than rank %d", MAX_RANK);
    s->lengths[s->depth++]++;
    s->lengths[s->depth] = 0;
    s->follows_item = false;
    return true;
}

static bool close_bracket(dump_scanner *s)
{
    if (s->depth == 0)
        return refuse_at(s, s->at, "this bracket closes nothing; remove it");
    int64_t length = s->lengths[s->depth--], *known = &s->nesting.dims[s->depth];
    s->is_uneven |= *known != SIZE_UNKNOWN && *known != length;
    *known = length;
    s->follows_item = true;
    s->has_ended = s->is_declared && s->depth == 0;
    return true;
}

static bool pass_separator(dump_scanner *s)
{
    bool was_after_item = s->follows_item;
    s->follows_item = false;
    const char *next = s->at + 1;
    while (!was_after_item && next < s->end && *next && strchr(",; \t", *next))
        next++;
    /* A spreadsheet pads its short and empty rows with separators. */
    if (!was_after_item && (next == s->end || is_line_end(*next))) {
        s->at = next - 1;
        return true;
    }
    return was_after_item || refuse_at(s, s->at, "a value is missing before this separator");
}

static bool finish(dump_scanner *s)
{
    if (s->depth > 0)
        return refuse_at(s, s->end, "a bracket is still open, so the text is truncated");
    const char *equals = s->at;
    while (s->has_ended && (equals = find_in_code(equals, s->end, '=')) < s->end) {
        equals = skip_blanks(equals + 1, s->end);
        if (equals < s->end && (*equals == '{' || *equals == '['))
            return refuse_at(s, equals, "a second array starts here; give each a file of its own");
    }
    bool is_even = !s->is_uneven && s->value_depth > 0 && s->lengths[0] == 1;
    s->nesting.rank = is_even ? s->value_depth : RANK_UNKNOWN;
    return false;
}

/* "1,5 2,5" is two numbers in half of the world, and four in the other half. */
static bool check_separators(dump_scanner *s, const char *begin)
{
    byte_span gap = {s->last_end, s->last_end ? (size_t)(begin - s->last_end) : 0};
    unsigned kind = span_is(gap, ",") ? TIGHT_COMMA : gap.size > 0 ? NO_COMMA : 0;
    for (size_t i = 0; kind != TIGHT_COMMA && i < gap.size; i++) {
        if (is_line_end(gap.bytes[i]))
            s->line_separators = 0;
        if (is_line_end(gap.bytes[i]) || strchr(",[]{}", gap.bytes[i]))
            kind = 0;
    }
    s->line_separators |= kind;
    return s->line_separators != (TIGHT_COMMA | NO_COMMA) ||
           refuse_at(s, begin,
                     "this line mixes commas with other separators, so they may be decimal commas; "
                     "write 1.5 with a point, and keep to one separator");
}

static bool ends_value(const char *at, const char *end)
{
    switch (*at) {
    case ',':
    case ';':
    case '{':
    case '}':
    case '[':
    case ']':
        return true;
    case '/':
        return at + 1 < end && (at[1] == '/' || at[1] == '*');
    default:
        return isspace((unsigned char)*at);
    }
}

static bool take_value(dump_scanner *s, byte_span *value)
{
    const char *begin = s->at;
    /* A spreadsheet quotes a cell that has a separator in it, as "1,234.5" has. */
    while (*begin == '"' && s->at + 1 < s->end && s->at[1] != '"' && !is_line_end(s->at[1]))
        s->at++;
    while (++s->at < s->end && !ends_value(s->at, s->end))
        continue;
    *value = (byte_span){begin, (size_t)(s->at - begin)};
    if (!check_separators(s, begin))
        return false;
    s->last_end = s->at;
    s->follows_item = true;
    s->lengths[s->depth]++;
    bool changes_depth = s->value_depth >= 0 && s->value_depth != s->depth;
    if (changes_depth && !s->is_declared)
        return refuse_at(s, begin,
                         "the values lie in different brackets, so some may be indices or times; "
                         "keep only the tensor's values");
    s->is_uneven |= changes_depth;
    s->value_depth = s->depth;
    s->has_failed = ++s->count % TIME_CHECK_INTERVAL == 0 && !ctx_check_time(s->ctx);
    return !s->has_failed;
}

bool dump_scanner_next(dump_scanner *s, byte_span *value)
{
    for (; !s->has_ended && (s->at = skip_blanks(s->at, s->end)) < s->end; s->at++) {
        char c = *s->at;
        if (!ends_value(s->at, s->end))
            return take_value(s, value);
        if (!(c == '{' || c == '['   ? open_bracket(s)
              : c == '}' || c == ']' ? close_bracket(s)
                                     : pass_separator(s)))
            return false;
    }
    return finish(s);
}

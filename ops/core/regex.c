/* A pattern becomes a program, whose possible states all advance together, a character at a time:
 * Thompson's construction, with Pike's way of carrying the group. */
#include "ops/core/regex.h"

#include <ctype.h>
#include <stdlib.h>

#include "ops/core/phrase.h"
#include "ops/core/span.h"

/* Far above a log's pattern; they bound the work for a character, and the recursion. */
enum { MOST_STEPS = 1024, DEEPEST_NESTING = 32 };
enum { CHARACTERS = 256, WORK_BETWEEN_CHECKS = 1 << 20 };

/* In UTF-8, a character beyond ASCII is a leading byte and some that follow it. */
enum { FIRST_FOLLOWING_BYTE = 0x80, FIRST_LEADING_BYTE = 0xc0 };

typedef struct {
    enum {
        STEP_TAKE,
        STEP_PREFER_NEXT, /* go on both at the next step and, second best, at `jump` */
        STEP_PREFER_JUMP,
        STEP_JUMP,
        STEP_AT_START,
        STEP_AT_END,
        STEP_AT_WORD_EDGE,
        STEP_OFF_WORD_EDGE,
        STEP_GROUP_START,
        STEP_GROUP_END,
        STEP_MATCH,
    } kind;
    int jump; /* from this step, so that a run of steps can be moved or copied */
    uint8_t takes[CHARACTERS / 8];
} step;

typedef struct {
    int at;
    const char *start, *group_start, *group_end;
} state;

/* In order of preference. */
typedef struct {
    state states[MOST_STEPS];
    int count;
} state_list;

struct regex {
    op_ctx *ctx;
    step steps[MOST_STEPS];
    int count;

    byte_span rest; /* of the pattern, while it is compiled */
    int groups, depth;
    bool is_re2;
    const char *problem;
    bool is_lacked; /* the problem is not the pattern's */

    state_list lists[2];
    size_t round, reached_in[MOST_STEPS]; /* the round in which each step was last reached */
    size_t work;
};

/* Compiling */

static bool refuse(regex *r, const char *problem)
{
    r->problem = problem;
    return false;
}

static bool refuse_as_lacked(regex *r, const char *problem)
{
    r->is_lacked = true;
    return refuse(r, problem);
}

static bool take(regex *r, const char *text)
{
    const bool is_next = span_starts_with(r->rest, text);
    r->rest = span_after(r->rest, is_next ? strlen(text) : 0);
    return is_next;
}

static uint8_t take_any(regex *r)
{
    const uint8_t c = (uint8_t)*r->rest.bytes;
    r->rest = span_after(r->rest, 1);
    return c;
}

/* False without digits. A number too large to be written out is cut down, and refused later. */
static bool take_count(regex *r, size_t *count)
{
    const size_t size = r->rest.size;
    for (*count = 0; r->rest.size > 0 && isdigit((unsigned char)*r->rest.bytes);)
        *count = smaller(10 * *count + (size_t)(take_any(r) - '0'), MOST_STEPS + 1);
    return r->rest.size < size;
}

static bool insert(regex *r, int at, step added)
{
    if (r->count == MOST_STEPS)
        return refuse(r, "it is too long, with its repetitions written out");
    memmove(&r->steps[at + 1], &r->steps[at], (size_t)(r->count++ - at) * sizeof added);
    r->steps[at] = added;
    return true;
}

static bool append(regex *r, step added)
{
    return insert(r, r->count, added);
}

static void include_range(step *s, int first, int last)
{
    for (int c = first; c <= last; c++)
        s->takes[c / 8] |= (uint8_t)(1 << c % 8);
}

static bool includes(const step *s, uint8_t c)
{
    return s->takes[c / 8] >> c % 8 & 1;
}

static int is_word_character(int c)
{
    return isalnum(c) || c == '_';
}

/* RE2's \s leaves the vertical tab out. */
static int is_re2_space(int c)
{
    return isspace(c) && c != '\v';
}

static void include_class(step *s, int (*is_kind)(int))
{
    for (int c = 0; c < CHARACTERS; c++)
        if (is_kind(c))
            include_range(s, c, c);
}

static void invert(step *s)
{
    for (size_t i = 0; i < sizeof s->takes; i++)
        s->takes[i] = (uint8_t)~s->takes[i];
}

static bool parse_named_class(regex *r, step *s)
{
    static const struct {
        const char *name;
        int (*is_kind)(int);
    } classes[] = {{"alnum:]", isalnum}, {"alpha:]", isalpha}, {"blank:]", isblank},
                   {"cntrl:]", iscntrl}, {"digit:]", isdigit}, {"graph:]", isgraph},
                   {"lower:]", islower}, {"print:]", isprint}, {"punct:]", ispunct},
                   {"space:]", isspace}, {"upper:]", isupper}, {"xdigit:]", isxdigit}};
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        if (take(r, classes[i].name)) {
            include_class(s, classes[i].is_kind);
            return true;
        }
    }
    return refuse(r, "it names an unknown [:class:]");
}

/* After a backslash: \d, \s, \w or a capital of these. False if it is none. */
static bool parse_class_escape(regex *r, step *s)
{
    if (r->rest.size == 0 || !is_one_of(*r->rest.bytes, "dswDSW"))
        return false;
    const uint8_t c = take_any(r), letter = (uint8_t)tolower(c);
    step named = {STEP_TAKE};
    include_class(&named, letter == 'd'   ? isdigit
                          : letter == 'w' ? is_word_character
                          : r->is_re2     ? is_re2_space
                                          : isspace);
    if (isupper(c))
        invert(&named);
    for (size_t i = 0; i < sizeof s->takes; i++)
        s->takes[i] |= named.takes[i];
    return true;
}

/* After a backslash: the one character that is meant. */
static bool parse_escaped_character(regex *r, uint8_t *c)
{
    static const char letters[] = "tnrfva", controls[] = "\t\n\r\f\v\a";
    if (r->rest.size == 0)
        return refuse(r, "it ends with a backslash");
    *c = take_any(r);
    if (!isalnum(*c))
        return true;
    if (is_one_of((char)*c, r->is_re2 ? letters : "t")) {
        *c = (uint8_t)controls[strchr(letters, *c) - letters];
        return true;
    }
    if (!r->is_re2)
        return refuse(r, "of letters and digits, only d, s, w and t may follow a backslash");
    if (*c != 'x' || r->rest.size < 2 || !is_one_of(r->rest.bytes[0], "01234567") ||
        !isxdigit((unsigned char)r->rest.bytes[1]))
        return refuse_as_lacked(r, "opserve lacks one of its escapes, such as \\p or \\Q");
    *c = (uint8_t)strtol((char[]){r->rest.bytes[0], r->rest.bytes[1], '\0'}, NULL, 16);
    r->rest = span_after(r->rest, 2);
    return true;
}

/* In POSIX, a backslash within brackets is itself. */
static bool parse_bracketed_character(regex *r, uint8_t *c)
{
    *c = take_any(r);
    if (r->is_re2 && *c == '\\' && !parse_escaped_character(r, c))
        return false;
    return !r->is_re2 || *c < FIRST_FOLLOWING_BYTE ||
           refuse_as_lacked(r, "opserve lacks characters beyond ASCII within brackets; use |");
}

static bool parse_bracketed_item(regex *r, step *s)
{
    if (take(r, "[:"))
        return parse_named_class(r, s);
    const byte_span before = r->rest;
    if (r->is_re2 && take(r, "\\") && parse_class_escape(r, s))
        return true;
    r->rest = before;
    uint8_t first, last;
    if (!parse_bracketed_character(r, &first))
        return false;
    last = first;
    const bool is_range = r->rest.size > 1 && r->rest.bytes[1] != ']' && take(r, "-");
    if (is_range && !parse_bracketed_character(r, &last))
        return false;
    include_range(s, first, last);
    return first <= last || refuse(r, "a range runs backwards; put - first or last in brackets");
}

static bool parse_brackets(regex *r, step *s)
{
    const bool is_inverted = take(r, "^");
    for (bool is_first = true; is_first || !take(r, "]"); is_first = false) {
        if (r->rest.size == 0)
            return refuse(r, "a [ is not closed");
        if (!parse_bracketed_item(r, s))
            return false;
    }
    if (is_inverted)
        invert(s);
    return true;
}

/* For RE2, a set that has the bytes beyond ASCII takes one whole character of them. */
static bool append_set(regex *r, step set)
{
    if (!r->is_re2 || !includes(&set, FIRST_LEADING_BYTE))
        return append(r, set);
    step following = {STEP_TAKE};
    include_range(&following, FIRST_FOLLOWING_BYTE, FIRST_LEADING_BYTE - 1);
    for (size_t i = 0; i < sizeof set.takes; i++)
        set.takes[i] &= (uint8_t)~following.takes[i];
    return append(r, set) && append(r, (step){STEP_PREFER_NEXT, 3}) && append(r, following) &&
           append(r, (step){STEP_PREFER_JUMP, -1});
}

/* For RE2, with the bytes that follow it, so that a repetition covers the whole character. */
static bool append_literal(regex *r, uint8_t c)
{
    step s = {STEP_TAKE};
    include_range(&s, c, c);
    const uint8_t next = r->rest.size > 0 ? (uint8_t)*r->rest.bytes : 0;
    const bool goes_on = r->is_re2 && next >= FIRST_FOLLOWING_BYTE && next < FIRST_LEADING_BYTE;
    return append(r, s) && (!goes_on || append_literal(r, take_any(r)));
}

static bool parse_escape(regex *r)
{
    static const struct {
        const char *letter;
        step test;
    } places[] = {{"A", {STEP_AT_START}},
                  {"z", {STEP_AT_END}},
                  {"b", {STEP_AT_WORD_EDGE}},
                  {"B", {STEP_OFF_WORD_EDGE}}};
    for (size_t i = 0; r->is_re2 && i < COUNT_OF(places); i++)
        if (take(r, places[i].letter))
            return append(r, places[i].test);
    step set = {STEP_TAKE};
    uint8_t c;
    if (parse_class_escape(r, &set))
        return append_set(r, set);
    return parse_escaped_character(r, &c) && append_literal(r, c);
}

/* After "(?". A group's name means nothing here. */
static bool parse_group_kind(regex *r)
{
    if (take(r, ":"))
        return true;
    if (!take(r, "P<") && !take(r, "<"))
        return refuse_as_lacked(r, "opserve lacks flags, such as (?i)");
    while (r->rest.size > 0 && is_word_character((unsigned char)*r->rest.bytes))
        take_any(r);
    return take(r, ">") || refuse(r, "a group's name is not closed");
}

static bool parse_choices(regex *r);

static bool parse_group(regex *r)
{
    const bool is_first = r->groups++ == 0;
    if (r->is_re2 && take(r, "?") && !parse_group_kind(r))
        return false;
    if (++r->depth > DEEPEST_NESTING)
        return refuse(r, "its groups nest too deeply");
    if ((is_first && !append(r, (step){STEP_GROUP_START})) || !parse_choices(r))
        return false;
    r->depth--;
    return (take(r, ")") || refuse(r, "a ( is not closed")) &&
           (!is_first || append(r, (step){STEP_GROUP_END}));
}

static bool parse_atom(regex *r)
{
    step s = {STEP_TAKE};
    const uint8_t c = take_any(r);
    switch (c) {
    case '(':
        return parse_group(r);
    case '^':
        return append(r, (step){STEP_AT_START});
    case '$':
        return append(r, (step){STEP_AT_END});
    case '[':
        return parse_brackets(r, &s) && append_set(r, s);
    case '\\':
        return parse_escape(r);
    case '*':
    case '+':
    case '?':
        return refuse(r, "a *, + or ? has nothing before it to repeat");
    case '.':
        if (r->is_re2)
            include_range(&s, '\n', '\n');
        invert(&s);
        return append_set(r, s);
    default:
        return append_literal(r, c);
    }
}

/* Makes the steps from `first` on run `least` to `most` times. SIZE_MAX is no limit. */
static bool repeat(regex *r, int first, size_t least, size_t most)
{
    const int length = r->count - first;
    const size_t copies = most != SIZE_MAX ? most : least > 0 ? least : 1;
    if (length == 0 || copies == 0) {
        r->count = first;
        return true;
    }
    for (size_t copy = 1; copy < copies; copy++)
        for (int i = 0; i < length; i++)
            if (!append(r, r->steps[first + i]))
                return false;
    if (most == SIZE_MAX && !append(r, (step){STEP_PREFER_JUMP, -length}))
        return false;
    for (size_t copy = copies; copy > least; copy--) {
        const int at = first + (int)(copy - 1) * length;
        if (!insert(r, at, (step){STEP_PREFER_NEXT, r->count + 1 - at}))
            return false;
    }
    return true;
}

static bool parse_repetitions(regex *r, int first)
{
    for (;;) {
        size_t least = 0, most = SIZE_MAX;
        if (take(r, "+")) {
            least = 1;
        } else if (take(r, "?")) {
            most = 1;
        } else if (r->rest.size > 1 && isdigit((unsigned char)r->rest.bytes[1]) && take(r, "{")) {
            bool is_valid = take_count(r, &least);
            if (!take(r, ","))
                most = least;
            else if (!span_starts_with(r->rest, "}"))
                is_valid = is_valid && take_count(r, &most);
            if (!is_valid || most < least || !take(r, "}"))
                return refuse(r, "a count in braces is wrong");
        } else if (!take(r, "*")) {
            return true;
        }
        if (!repeat(r, first, least, most))
            return false;
        if (r->is_re2) /* It makes the repetition lazy, which cannot matter to a whole match. */
            take(r, "?");
    }
}

static bool parse_choices(regex *r)
{
    const int first = r->count;
    while (r->rest.size > 0 && !is_one_of(*r->rest.bytes, "|)")) {
        const int atom = r->count;
        if (!parse_atom(r) || !parse_repetitions(r, atom))
            return false;
    }
    if (!take(r, "|"))
        return true;
    if (!insert(r, first, (step){STEP_PREFER_NEXT, r->count + 2 - first}))
        return false;
    const int leap = r->count;
    if (!append(r, (step){STEP_JUMP}) || !parse_choices(r))
        return false;
    r->steps[leap].jump = r->count - leap;
    return true;
}

static bool parse_pattern(regex *r)
{
    if ((r->is_re2 && !append(r, (step){STEP_AT_START})) || !parse_choices(r))
        return false;
    if (r->rest.size > 0)
        return refuse(r, "a ) closes nothing");
    if (!r->is_re2 && r->groups == 0)
        return refuse(r, "it has no group; put parentheses around the values");
    return (!r->is_re2 || append(r, (step){STEP_AT_END})) && append(r, (step){STEP_MATCH});
}

static regex *compile(op_ctx *ctx, const char *pattern, bool is_re2, const char *where)
{
    regex *r = ctx_zeroed(ctx, 1, sizeof *r);
    if (!r)
        return NULL;
    r->ctx = ctx;
    r->rest = span_of(pattern);
    r->is_re2 = is_re2;
    if (parse_pattern(r))
        return r;
    const error_code code = r->is_lacked ? ERR_UNSUPPORTED : is_re2 ? ERR_ATTRIBUTE : ERR_MALFORMED;
    error_set(ctx, code, where, NULL, "the pattern %s cannot be used: %s", quoted(pattern).text,
              r->problem);
    return NULL;
}

regex *regex_compile(op_ctx *ctx, const char *pattern)
{
    return compile(ctx, pattern, false, "/pattern");
}

regex *regex_compile_whole(op_ctx *ctx, const char *pattern, const char *where)
{
    return compile(ctx, pattern, true, where);
}

/* Matching */

static bool is_word_edge(byte_span line, const char *position)
{
    const bool is_after = position > line.bytes && is_word_character((unsigned char)position[-1]);
    const bool is_before = position < span_end(line) && is_word_character((unsigned char)*position);
    return is_after != is_before;
}

/* Follows a state through the steps that take no character, at `position` in `line`. */
static void reach(regex *r, state_list *list, state s, byte_span line, const char *position)
{
    while (r->reached_in[s.at] != r->round) {
        r->reached_in[s.at] = r->round;
        r->work++;
        const step *own = &r->steps[s.at];
        state preferred = s;
        switch (own->kind) {
        case STEP_TAKE:
        case STEP_MATCH:
            list->states[list->count++] = s;
            return;
        case STEP_PREFER_NEXT:
        case STEP_PREFER_JUMP:
            preferred.at += own->kind == STEP_PREFER_NEXT ? 1 : own->jump;
            reach(r, list, preferred, line, position);
            break;
        case STEP_AT_START:
        case STEP_AT_END:
            if (position != (own->kind == STEP_AT_START ? line.bytes : span_end(line)))
                return;
            break;
        case STEP_AT_WORD_EDGE:
        case STEP_OFF_WORD_EDGE:
            if (is_word_edge(line, position) != (own->kind == STEP_AT_WORD_EDGE))
                return;
            break;
        case STEP_GROUP_START:
            s.group_start = position;
            break;
        case STEP_GROUP_END:
            s.group_end = position;
            break;
        case STEP_JUMP:
            break;
        }
        s.at += own->kind == STEP_JUMP || own->kind == STEP_PREFER_NEXT ? own->jump : 1;
    }
}

bool regex_search(regex *r, byte_span line, byte_span *group)
{
    state_list *now = &r->lists[0], *next = &r->lists[1];
    state best = {0};
    now->count = 0;
    r->round++;
    for (const char *at = line.bytes;; at++) {
        if (!best.start)
            reach(r, now, (state){0, at, at, at}, line, at);
        r->round++;
        next->count = 0;
        /* States that started further left come first, and a match rules out those after them. */
        for (int i = 0; i < now->count && (!best.start || now->states[i].start <= best.start);
             i++) {
            state s = now->states[i];
            const step *own = &r->steps[s.at++];
            if (own->kind == STEP_MATCH)
                best = s;
            else if (at < span_end(line) && includes(own, (uint8_t)*at))
                reach(r, next, s, line, at + 1);
        }
        if (r->work > WORK_BETWEEN_CHECKS) {
            r->work = 0;
            if (!ctx_check_time(r->ctx))
                return false;
        }
        if (at == span_end(line) || (best.start && next->count == 0))
            break;
        state_list *finished = now;
        now = next;
        next = finished;
    }
    *group = best.start ? span_between(best.group_start, best.group_end) : (byte_span){0};
    return true;
}

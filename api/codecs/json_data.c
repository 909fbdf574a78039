#include "api/codecs/json_data.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "api/codecs/complex_values.h"
#include "api/codecs/number.h"
#include "api/codecs/string_values.h"
#include "ops/core/phrase.h"

enum { SEGMENT = 8192, WORK_PER_NUMBER = 64, LONGEST_RUN = 1 << 16 };
enum { STRETCH = 32 << 10, WORK_PER_CHARACTER = 8, COUNT_BLOCK = 128 };

typedef struct {
    op_ctx *ctx;
    const json_document *document;
    const char *at, *end;
    tensor *t;
    size_t room, count;
    shape nesting; /* RANK_UNKNOWN until the first value or empty list */
} reader;

static bool refuse_value(reader *r, const char *end)
{
    dtype type = r->t->dtype;
    phrase cure = {0}, where = {0};
    if (type == DT_BOOL)
        phrase_add(&cure, "give true or false");
    else if (dtype_is_float(type) && !dtype_holds_real(type, INFINITY))
        phrase_add(&cure, "give a finite number in its range");
    else if (dtype_is_float(type))
        phrase_add(&cure, "give a number in its range, NaN, Infinity or -Infinity");
    else
        phrase_add(&cure, "give a whole number from %" PRId64 " to %" PRIu64, dtype_min(type),
                   dtype_max(type));
    phrase_add(&where, "%s/data/%zu", r->t->path, r->count);
    return fail(r->ctx, ERR_DATA, where.text, "element %zu of %s is %s, which %s cannot hold; %s",
                r->count, r->t->path, quoted_span(r->at, (size_t)(end - r->at)).text,
                dtype_name(type), cure.text);
}

static bool read_word(reader *r)
{
    static const struct {
        const char *text;
        enum { FOR_NONE, FOR_FLOATS, FOR_BOOL } use;
        double value;
    } words[] = {
        {"NaN", FOR_FLOATS, NAN},
        {"\"NaN\"", FOR_FLOATS, NAN},
        {"Infinity", FOR_FLOATS, INFINITY},
        {"\"Infinity\"", FOR_FLOATS, INFINITY},
        {"-Infinity", FOR_FLOATS, -INFINITY},
        {"\"-Infinity\"", FOR_FLOATS, -INFINITY},
        {"true", FOR_BOOL, 1},
        {"false", FOR_BOOL, 0},
        {"null", FOR_NONE, 0},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t length = strlen(words[i].text);
        if ((size_t)(r->end - r->at) < length || memcmp(r->at, words[i].text, length) != 0)
            continue;
        const dtype type = r->t->dtype;
        const double value = words[i].value;
        if (words[i].use == FOR_BOOL && type == DT_BOOL)
            element_set_bits(type, r->t->data, r->count, (uint64_t)value);
        else if (words[i].use == FOR_FLOATS && dtype_is_float(type) &&
                 dtype_holds_real(type, value))
            element_set_real(type, r->t->data, r->count, value);
        else
            return refuse_value(r, r->at + length);
        r->at += length;
        return true;
    }
    if (r->at < r->end && (*r->at == '"' || *r->at == '{'))
        return refuse_value(r, *r->at == '"' ? json_skip_string(r->at, r->end) : r->end);
    return fail_syntax(r->ctx, r->document, r->at, "expected a number, such as 0.5 or -3");
}

/* Where a string's JSON ends, or whatever stands in its place. */
static const char *end_of_string(const char *at, const char *end)
{
    if (at < end && *at == '"')
        return json_skip_string(at, end);
    const char *close = at < end && *at == '{' ? memchr(at, '}', (size_t)(end - at)) : NULL;
    while (!close && at < end && *at != ',' && *at != ']')
        at++;
    return close ? close + 1 : at;
}

static bool read_string(reader *r)
{
    const char *start = r->at;
    r->at = end_of_string(start, r->end);
    return string_from_json(r->ctx, (byte_span){start, (size_t)(r->at - start)}, r->t, r->count);
}

static inline bool read_element(reader *r)
{
    decimal number;
    if (r->t->dtype == DT_BYTES) {
        if (!read_string(r))
            return false;
    } else if (!decimal_scan(r->at, r->end, &number)) {
        if (!read_word(r))
            return false;
    } else if (decimal_store(&number, r->t->dtype, r->t->data, r->count)) {
        r->at = number.end;
    } else {
        return refuse_value(r, number.end);
    }
    r->count++;
    return ctx_check_time(r->ctx);
}

static bool refuse_ragged(reader *r)
{
    return fail_data(
        r->ctx, r->t,
        "the lists in %s differ in length or depth near element %zu; nest them evenly, "
        "or give flat data and a shape",
        r->t->path, r->count);
}

static inline bool reach_values(reader *r, int depth)
{
    if (r->nesting.rank == RANK_UNKNOWN)
        r->nesting.rank = depth;
    return r->nesting.rank == depth || refuse_ragged(r);
}

/* A stretch of a flat list that starts at a value and ends after a comma. */
typedef struct {
    const char *begin, *end;
    size_t first, commas, read;
} stretch;

typedef struct {
    const tensor *t;
    stretch *stretches;
} team_reader;

static void count_commas(void *state, size_t begin, size_t end, size_t worker)
{
    for (stretch *s = ((team_reader *)state)->stretches + begin; begin++ < end; s++) {
        const char *at = s->begin;
        for (; s->end - at >= COUNT_BLOCK; at += COUNT_BLOCK) {
            unsigned char found = 0;
            for (int i = 0; i < COUNT_BLOCK; i++)
                found = (unsigned char)(found + (at[i] == ','));
            s->commas += found;
        }
        for (; at < s->end; at++)
            s->commas += *at == ',';
    }
}

static void read_stretches(void *state, size_t begin, size_t end, size_t worker)
{
    const team_reader *team = state;
    for (stretch *s = team->stretches + begin; begin++ < end; s++)
        s->read =
            decimals_read(&s->begin, s->end, team->t->dtype, team->t->data, s->first, s->commas);
}

/* Goes as far as the list holds plain numbers. Whatever follows, errors too, is left to one
 * thread, so the result is the same. */
static bool read_as_team(reader *r)
{
    team_reader team = {r->t,
                        ctx_alloc(r->ctx, (size_t)(r->end - r->at) / STRETCH, sizeof(stretch))};
    size_t count = 0;
    for (const char *at = r->at, *comma; team.stretches && r->end - at > STRETCH; count++) {
        if (!(comma = memchr(at + STRETCH, ',', (size_t)(r->end - at - STRETCH))))
            break;
        team.stretches[count] = (stretch){at, json_skip_space(comma + 1, r->end)};
        at = team.stretches[count].end;
    }
    if (!team.stretches || !parallel_for(r->ctx, count, STRETCH, count_commas, &team))
        return false;
    size_t next = r->count;
    for (size_t i = 0; i < count; next += team.stretches[i++].commas)
        team.stretches[i].first = next;
    if (next >= r->room) /* strings hold commas that were not counted when room was made */
        return true;
    if (!parallel_for(r->ctx, count, (size_t)STRETCH * WORK_PER_CHARACTER, read_stretches, &team))
        return false;
    for (const stretch *s = team.stretches; s < team.stretches + count; s++) {
        r->at = s->begin;
        r->count += s->read;
        if (s->read < s->commas)
            break;
    }
    return true;
}

static bool read_plain_run(reader *r, bool is_start_of_flat_list, int64_t *length)
{
    size_t before = r->count;
    if (r->t->dtype == DT_BYTES)
        return true;
    if (is_start_of_flat_list && r->ctx->team && r->end - r->at > 4 * STRETCH && !read_as_team(r))
        return false;
    r->count += decimals_read(&r->at, r->end, r->t->dtype, r->t->data, r->count, LONGEST_RUN);
    *length += (int64_t)(r->count - before);
    return true;
}

static bool read_list(reader *r, int depth)
{
    if (depth == MAX_RANK)
        return fail_shape(r->ctx, r->t, "%s nests deeper than rank %d, the highest there is",
                          r->t->path, MAX_RANK);
    int64_t length = 0;
    r->at = json_skip_space(r->at + 1, r->end);
    bool is_closed = r->at < r->end && *r->at == ']';
    if (is_closed && !reach_values(r, depth + 1))
        return false;
    while (!is_closed) {
        if (r->nesting.rank == depth + 1 && !read_plain_run(r, length == 1 && depth == 0, &length))
            return false;
        bool is_list = r->at < r->end && *r->at == '[';
        if (is_list ? !read_list(r, depth + 1) : !read_element(r) || !reach_values(r, depth + 1))
            return false;
        length++;
        r->at = json_skip_space(r->at, r->end);
        if (r->at == r->end || (*r->at != ',' && *r->at != ']'))
            return fail_syntax(r->ctx, r->document, r->at, "expected a comma or ]");
        is_closed = *r->at == ']';
        if (!is_closed)
            r->at = json_skip_space(r->at + 1, r->end);
    }
    r->at++;
    int64_t *known = &r->nesting.dims[depth];
    if (*known == SIZE_UNKNOWN)
        *known = length;
    return *known == length || refuse_ragged(r);
}

static bool read_complex(op_ctx *ctx, const json_document *document, const json_cut *cut, tensor *t,
                         shape *found)
{
    tensor parts = {.name = t->name, .path = t->path, .dtype = DT_F32};
    if (!json_data_read(ctx, document, cut, &parts, found))
        return false;
    t->data = parts.data;
    return pair_up_parts(ctx, t, found);
}

bool json_data_read(op_ctx *ctx, const json_document *document, const json_cut *cut, tensor *t,
                    shape *found)
{
    if (t->dtype == DT_C64)
        return read_complex(ctx, document, cut, t, found);
    reader r = {
        ctx, document, cut->begin, cut->end, t, cut->commas + 1, .nesting.rank = RANK_UNKNOWN};
    for (int axis = 0; axis < MAX_RANK; axis++)
        r.nesting.dims[axis] = SIZE_UNKNOWN;
    t->data = ctx_alloc(ctx, r.room, dtype_size(t->dtype));
    if (!t->data || (*r.at == '[' ? !read_list(&r, 0) : !read_element(&r) || !reach_values(&r, 0)))
        return false;
    *found = r.nesting;
    return r.at == r.end || fail_syntax(ctx, document, r.at, "expected a comma or }");
}

typedef struct {
    const tensor *t;
    size_t count, room; /* of one segment's text */
    char *text;
    size_t *sizes;
} writer;

static void write_segments(void *state, size_t begin, size_t end, size_t worker)
{
    const writer *w = state;
    for (size_t segment = begin; segment < end; segment++) {
        char *start = w->text + segment * w->room, *at = start;
        for (size_t i = segment * SEGMENT; i < w->count && i < (segment + 1) * SEGMENT; i++) {
            *at++ = i == 0 ? '[' : ',';
            at = number_write(at, w->t->dtype, w->t->data, i);
        }
        w->sizes[segment] = (size_t)(at - start);
    }
}

static bool write_strings(byte_chain *out, const tensor *t)
{
    chain_text(out, "[");
    for (size_t i = 0, count = tensor_count(t); i < count; i++) {
        const char *json = string_as_json(out->ctx, tensor_string(t, i));
        if (!json || !ctx_check_time(out->ctx))
            return false;
        chain_text(out, i > 0 ? "," : "");
        chain_attach(out, json, strlen(json));
    }
    chain_text(out, "]");
    return true;
}

bool json_data_write(byte_chain *out, const tensor *t)
{
    if (t->dtype == DT_BYTES)
        return write_strings(out, t);
    size_t count = tensor_count(t), segments = parts_of(count, SEGMENT);
    size_t room = smaller(count, SEGMENT) * (number_width(t->dtype) + 1) + NUMBER_TEXT_SIZE;
    writer w = {t, count, room, ctx_alloc(out->ctx, segments, room),
                ctx_alloc(out->ctx, segments, sizeof(size_t))};
    if (!w.text || !w.sizes ||
        !parallel_for(out->ctx, segments, (size_t)SEGMENT * WORK_PER_NUMBER, write_segments, &w))
        return false;
    for (size_t segment = 0; segment < segments; segment++)
        chain_attach(out, w.text + segment * room, w.sizes[segment]);
    chain_text(out, count > 0 ? "]" : "[]");
    return true;
}

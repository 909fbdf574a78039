#include "api/codecs/json_document.h"

#include <string.h>

#include "api/codecs/charconv.h"
#include "api/codecs/growth.h"
#include "api/codecs/json_memory.h"
#include "api/codecs/json_plain.h"
#include "api/codecs/span.h"
#include "ops/core/phrase.h"

enum { SCAN_BLOCK = 32, LONGEST_ESCAPED_KEY = 26 };

static bool is_file_name(const json_document *document)
{
    byte_span text = {document->text, (size_t)(document->end - document->text)};
    return text.size > strlen(".json") && span_ends_with(text, ".json") &&
           !memchr(text.bytes, '{', text.size);
}

static const char *likely_cause(const json_document *document, const char *at)
{
    static const struct {
        const char *text, *cause;
    } signs[] = {
        {"\x93NUMPY", "this is a .npy file; give it as NAME=x.npy, or to curl as -F NAME=@x.npy"},
        {"'", "strings take double quotes, not single quotes"},
        {"\xe2\x80", "strings take straight double quotes, not typographic ones"},
        {"//", "JSON has no comments; use a \"note\" key"},
        {"/*", "JSON has no comments; use a \"note\" key"},
        {"#", "JSON has no comments; use a \"note\" key"},
        {"True", "write true in lower case"},
        {"False", "write false in lower case"},
        {"None", "write null"},
        {"NaN", "outside data, quote it: \"NaN\""},
        {"Infinity", "outside data, quote it: \"Infinity\""},
        {"nan", "write NaN"},
        {"inf", "write Infinity"},
        {"-inf", "write -Infinity"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (span_starts_with((byte_span){at, (size_t)(document->end - at)}, signs[i].text))
            return signs[i].cause;
    if (is_file_name(document))
        return "this is a file's name, not its text; with curl, put @ before it";
    const char *before = at;
    while (before > document->text && json_skip_space(before - 1, at) == at)
        before--;
    bool follows_comma = before > document->text && before[-1] == ',';
    if (follows_comma && at < document->end && (*at == ']' || *at == '}'))
        return "JSON allows no trailing comma; remove it";
    return NULL;
}

bool fail_syntax(op_ctx *ctx, const json_document *document, const char *at, const char *problem)
{
    size_t line = document->first_line, column = 1;
    for (const char *c = document->text; c < at; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xc0) != 0x80);
    }
    const char *cause = likely_cause(document, at);
    return fail(ctx, ERR_MALFORMED, "", "invalid JSON at line %zu, column %zu: %s", line, column,
                cause ? cause : problem);
}

const char *json_skip_string(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        if (*at == '"')
            return at + 1;
        at += *at == '\\' && at + 1 < end;
    }
    return end;
}

static bool refuse_depth(api_ctx *api)
{
    return fail_limit(&api->op, "max_json_depth", "",
                      "the JSON nests deeper than the limit of %zu; flatten it",
                      api->env->limits.max_json_depth);
}

/* Passes whole blocks that hold no bracket, brace or quote. The loop over one vectorizes. */
static const char *skip_plain_blocks(const char *at, const char *end, size_t *commas)
{
    for (; end - at >= SCAN_BLOCK; at += SCAN_BLOCK) {
        unsigned char found = 0, special = 0;
        for (int i = 0; i < SCAN_BLOCK; i++) {
            found = (unsigned char)(found + (at[i] == ','));
            special |=
                (unsigned char)(((at[i] | 0x20) == '{') | ((at[i] | 0x20) == '}') | (at[i] == '"'));
        }
        if (special)
            break;
        *commas += found;
    }
    return at;
}

/* Passes digits, signs, points and commas, which all lie between + and 9. */
static const char *skip_numbers(const char *at, const char *end, size_t *commas)
{
    size_t found = 0;
    for (; at < end && *at >= '+' && *at <= '9'; at++)
        found += *at == ',';
    *commas += found;
    return at;
}

bool json_measure_value(const char *end, size_t most_depth, json_cut *cut)
{
    const char *at = cut->begin, *next_skip = at;
    for (size_t depth = 0; at < end;) {
        char c = *at;
        bool closes = c == ']' || c == '}';
        if (depth == 0 && (closes || c == ',' || json_skip_space(at, at + 1) > at))
            break;
        at = c == '"' ? json_skip_string(at, end) : at + 1;
        cut->commas += c == ',';
        depth = depth + (c == '[' || c == '{') - closes;
        if (depth > most_depth)
            return false;
        if (depth == 0 && (closes || c == '"'))
            break;
        if (depth > 0 && at >= next_skip) {
            at = skip_plain_blocks(at, end, &cut->commas);
            next_skip = end - at > SCAN_BLOCK ? at + SCAN_BLOCK : end;
        }
        if (depth > 0)
            at = skip_numbers(at, next_skip, &cut->commas);
    }
    cut->end = at;
    return true;
}

static bool is_data_key(const char *begin, const char *end)
{
    size_t size = (size_t)(end - begin);
    if (size > LONGEST_ESCAPED_KEY || !memchr(begin, '\\', size))
        return size == 6 && memcmp(begin, "\"data\"", 6) == 0;
    const char *key = json_string_value(json_load_in_arena(begin, size, NULL));
    return key && strcmp(key, "data") == 0;
}

static bool is_bare_negative_zero(const char *text, const char *at, const char *end)
{
    bool in_exponent = at > text && (at[-1] | 0x20) == 'e';
    return !in_exponent && end - at > 2 && at[1] == '0' && !strchr(".eE0123456789", at[2]);
}

bool json_add_cut(op_ctx *ctx, json_document *document, json_cut cut)
{
    document->cuts = with_room_for_one(ctx, document->cuts, document->cut_count, sizeof cut);
    if (!document->cuts)
        return false;
    document->cuts[document->cut_count++] = cut;
    return true;
}

/* Also leaves in `kept` how much of the text is outside the cuts. */
static bool find_cuts(api_ctx *api, json_document *document, size_t *kept)
{
    const char *at = document->text, *end = document->end;
    size_t depth = 0, cut_size = 0;
    while (at < end && (size_t)(at - document->text) - cut_size <= api->env->limits.max_json_size) {
        const char *token = at;
        json_cut cut = {0};
        at = *token == '"' ? json_skip_string(at, end) : at + 1;
        if (*token == '"' && is_data_key(token, at)) {
            const char *colon = json_skip_space(at, end);
            if (colon == end || *colon != ':')
                continue;
            cut = (json_cut){.begin = json_skip_space(colon + 1, end), .is_data = true};
            if (!json_measure_value(end, api->env->limits.max_json_depth - depth, &cut))
                return refuse_depth(api);
        } else if (*token == '-' && is_bare_negative_zero(document->text, token, end)) {
            cut = (json_cut){.begin = token, .end = token + 2};
        } else if (*token == '[' || *token == '{') {
            if (++depth > api->env->limits.max_json_depth)
                return refuse_depth(api);
        } else if (*token == ']' || *token == '}') {
            depth -= depth > 0;
        }
        if (cut.end != cut.begin) {
            if (!json_add_cut(&api->op, document, cut))
                return false;
            cut_size += (size_t)(cut.end - cut.begin);
            at = cut.end;
        }
    }
    *kept = (size_t)(at - document->text) - cut_size;
    return *kept <= api->env->limits.max_json_size ||
           fail_limit(&api->op, "max_json_size", "",
                      "the JSON outside data passes the limit of %s; send less",
                      bytes_phrase(api->env->limits.max_json_size).text);
}

/* The text with each cut replaced: data by the cut's index, -0 by -0.0. Returns its size. */
static size_t write_skeleton(json_document *document, char *skeleton)
{
    char *to = skeleton;
    const char *from = document->text;
    for (size_t i = 0; i < document->cut_count; i++) {
        json_cut *cut = &document->cuts[i];
        to = mempcpy(to, from, (size_t)(cut->begin - from));
        to = cut->is_data ? chars_from_u64(to, i) : mempcpy(to, "-0.0", 4);
        *to++ = ' ';
        cut->stand_in_end = (size_t)(to - skeleton);
        from = cut->end;
    }
    return (size_t)((char *)mempcpy(to, from, (size_t)(document->end - from)) - skeleton);
}

static bool report_jansson_error(op_ctx *ctx, const json_document *document, json_error_t *error)
{
    /* jansson stops just after the token that it did not expect, and quotes that token. */
    size_t position = error->position > 0 ? (size_t)error->position : 0;
    const char *near = strstr(error->text, " near '");
    size_t token = near ? strlen(near) - strlen(" near ''") : 0;
    position -= token <= position ? token : 0;
    const char *at = document->text;
    size_t start = 0;
    for (size_t i = 0; i < document->cut_count && document->cuts[i].stand_in_end <= position; i++) {
        at = document->cuts[i].end;
        start = document->cuts[i].stand_in_end;
    }
    at = position - start < (size_t)(document->end - at) ? at + (position - start) : document->end;
    return fail_syntax(ctx, document, at, error->text);
}

bool json_document_read(api_ctx *api, byte_span text, size_t first_line, json_document *document)
{
    op_ctx *ctx = &api->op;
    text = text.size > 0 ? span_without_bom(text) : span_of("");
    const char *begin = text.bytes, *end = begin + text.size;
    *document = (json_document){.text = begin, .end = end, .first_line = first_line};
    if (span_is_utf16(text) ||
        (end - begin >= 2 && (begin[0] == '{' || begin[1] == '{') && (!begin[0] || !begin[1])))
        return fail_syntax(ctx, document, begin, "the text is UTF-16; save it as UTF-8");
    if (json_skip_space(begin, end) == end)
        return fail_syntax(ctx, document, begin, "it is empty; send a JSON object");
    if (json_read_plain(api, document))
        return true;

    size_t kept;
    if (!find_cuts(api, document, &kept))
        return false;
    char *skeleton = ctx_alloc(ctx, kept + document->cut_count * NUMBER_TEXT_SIZE, 1);
    if (!skeleton)
        return false;
    json_error_t error = {0};
    document->root = json_load_in_arena(skeleton, write_skeleton(document, skeleton), &error);
    return ctx_check_memory(ctx) && (document->root || report_jansson_error(ctx, document, &error));
}

const json_cut *json_document_data(const json_document *document, const json_t *value)
{
    size_t index = (size_t)json_integer_value(value);
    return json_is_integer(value) && index < document->cut_count ? &document->cuts[index] : NULL;
}

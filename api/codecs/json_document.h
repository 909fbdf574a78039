/* A request's JSON. jansson reads all of it but the value of each "data" key: it has no NaN, no
 * large UINT64 and no FP32, and spends 40 bytes on an element. json_plain.c spares it the
 * short and plain documents too. */
#pragma once

#include "api/codecs/chain.h"
#include "api/context.h"

/* A piece of the text that jansson sees a stand-in for. */
typedef struct {
    const char *begin, *end;
    size_t commas;
    bool is_data;        /* or else the number -0, whose sign jansson would drop */
    size_t stand_in_end; /* in the text that jansson reads */
} json_cut;

typedef struct {
    json_t *root;
    const char *text, *end;
    size_t first_line; /* the number of the text's first line in its file */
    json_cut *cuts;
    size_t cut_count;
} json_document;

/* The text must outlive the document. It may start with a UTF-8 byte-order mark. */
bool json_document_read(api_ctx *api, byte_span text, size_t first_line, json_document *document);

/* The text of `value`, which the root holds under a "data" key. NULL if `value` is NULL. */
const json_cut *json_document_data(const json_document *document, const json_t *value);

/* Fails as `malformed`, with the line and column of `at` and the likely cause if one shows there.
 */
bool fail_syntax(op_ctx *ctx, const json_document *document, const char *at, const char *problem);

static inline const char *json_skip_space(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* Past the closing quote of the string that opens at `at`; `end` if there is none. */
const char *json_skip_string(const char *at, const char *end);

/* Finds the end of the value at cut->begin, and counts its commas. False if it nests deeper than
 * `most_depth`. Its grammar is checked when it is decoded. */
bool json_measure_value(const char *end, size_t most_depth, json_cut *cut);
bool json_add_cut(op_ctx *ctx, json_document *document, json_cut cut);

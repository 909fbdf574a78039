#include "server/net/head.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "api/http/http.h"
#include "ops/core/phrase.h"
#include "server/net/quirks.h"

enum { LENGTH, CODING, JSON_LENGTH, AUTHORIZATION, REQUEST_ID, KNOWN_HEADERS };

static const char *const names[KNOWN_HEADERS] = {
    "Content-Length", "Transfer-Encoding", JSON_LENGTH_HEADER, "Authorization", "X-Request-Id",
};

typedef struct {
    op_ctx *ctx;
    const char *values[KNOWN_HEADERS];
    bool is_refused;
} header_scan;

static bool is_word(const char *text, const char *punctuation)
{
    const char *at = text;
    while (isalnum((unsigned char)*at) || (*at && strchr(punctuation, *at)))
        at++;
    return at > text && !*at;
}

static bool note_header(header_scan *scan, const char *name, const char *value)
{
    if (!is_word(name, "-_.!#$%&'*+^`|~") || strchr(value, '\r') ||
        quirk_header_is_folded(name, value))
        return fail(scan->ctx, ERR_MALFORMED, "",
                    "the header %s is malformed; send each on one line, with no space in its name",
                    quoted(name).text);
    for (size_t i = 0; i < KNOWN_HEADERS; i++) {
        if (toupper((unsigned char)*name) != *names[i] || strcasecmp(name, names[i]) != 0)
            continue;
        if (scan->values[i] && i != REQUEST_ID)
            return fail(scan->ctx, ERR_MALFORMED, "", "the header %s comes twice; send it once",
                        names[i]);
        scan->values[i] = value;
    }
    return true;
}

static enum MHD_Result on_header(void *state, enum MHD_ValueKind kind, const char *name,
                                 const char *value)
{
    header_scan *scan = state;
    scan->is_refused = !note_header(scan, name, value);
    return scan->is_refused ? MHD_NO : MHD_YES;
}

bool head_read(op_ctx *ctx, struct MHD_Connection *http, const char *version, request_head *head)
{
    header_scan scan = {ctx};
    MHD_get_connection_values(http, MHD_HEADER_KIND, on_header, &scan);
    const char *length = scan.values[LENGTH], *coding = scan.values[CODING];
    const char *json_length = scan.values[JSON_LENGTH], *id = scan.values[REQUEST_ID];
    *head = (request_head){
        .content_length = length ? strtoull(length, NULL, 10) : 0,
        .is_chunked = coding != NULL,
        .json_length = json_length ? strtoull(json_length, NULL, 10) : 0,
        .authorization = scan.values[AUTHORIZATION],
        .request_id = id && is_word(id, "-_.:/+=") && strlen(id) <= LONGEST_REQUEST_ID ? id : NULL,
    };
    if (scan.is_refused)
        return false;
    if (length && coding)
        return fail(ctx, ERR_MALFORMED, "",
                    "the request has both Content-Length and Transfer-Encoding; send one");
    if (coding && (strcasecmp(coding, "chunked") != 0 || strcmp(version, "HTTP/1.0") == 0))
        return fail(ctx, ERR_MALFORMED, "",
                    "Transfer-Encoding is %s; send Content-Length, or chunked over HTTP/1.1",
                    quoted(coding).text);
    return true;
}

const char *head_path(const char *target)
{
    if (strncasecmp(target, "http://", strlen("http://")) != 0 &&
        strncasecmp(target, "https://", strlen("https://")) != 0)
        return target;
    const char *host = strstr(target, "://") + strlen("://"), *path = strchr(host, '/');
    return path ? path : "/";
}

bool head_has_token(const request_head *head, const char *token)
{
    static const char scheme[] = "Bearer ";
    if (!head->authorization || strncasecmp(head->authorization, scheme, strlen(scheme)) != 0)
        return false;
    const char *given = head->authorization + strlen(scheme);
    given += strspn(given, " ");
    size_t size = strlen(token), given_size = strlen(given);
    while (given_size > 0 && (given[given_size - 1] == ' ' || given[given_size - 1] == '\t'))
        given_size--;
    volatile size_t difference = size ^ given_size;
    for (size_t i = 0; i < size; i++)
        difference |= (unsigned char)(token[i] ^ given[i < given_size ? i : 0]);
    return difference == 0;
}

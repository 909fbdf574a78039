#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/net/body.h"
#include "tests/fuzz/support/fuzz.h"

typedef struct {
    block_source source;
    size_t count, failing; /* the allocation of this number fails; none if it is 0 */
    size_t held;
} counting_source;

static const fuzz_request *current;
static size_t requests, successes, failed_allocations;

static void require(bool holds, const char *what, const char *reply)
{
    if (holds)
        return;
    fprintf(stderr, "expected %s from %s %s, but the reply is\n%.2000s\n", what, current->method,
            current->path, reply);
    abort();
}

static void *acquire(block_source *source, size_t size)
{
    counting_source *self = (counting_source *)source;
    void *block;
    if (++self->count == self->failing || posix_memalign(&block, ARENA_ALIGNMENT, size) != 0)
        return NULL;
    self->held += size;
    return block;
}

static void release(block_source *source, void *block, size_t size)
{
    ((counting_source *)source)->held -= size;
    free(block);
}

static const char *find_header(void *connection, const char *name)
{
    for (size_t i = 0; i < MAX_FUZZ_HEADERS && current->headers[i].name; i++)
        if (strcasecmp(current->headers[i].name, name) == 0)
            return current->headers[i].value;
    return NULL;
}

api_env *fuzz_env(void)
{
    static api_env env;
    if (env.limits.max_body == 0) {
        api_adopt_jansson();
        env.limits = default_limits;
        env.limits.max_body = 1 << 20;
        env.limits.max_request_memory = 16 << 20;
        env.limits.max_work = 1 << 18;
        env.limits.max_cases = 8;
        env.isa = isa_is_available(ISA_AVX512) ? ISA_AVX2 : isa_best();
    }
    return &env;
}

const char *fuzz_verb_path(uint8_t choice)
{
    static const char *const paths[] = {"/api/v1/run", "/api/v1/shapes", "/api/v1/compare",
                                        "/api/v1/diff", "/api/v1/trace"};
    return paths[choice % COUNT_OF(paths)];
}

typedef struct {
    unsigned status;
    char *body; /* from malloc, with a NUL after it */
    size_t size, allocations;
} outcome;

/* Copying reads every byte, so that the sanitizer sees a part that points astray. */
static outcome collect(const http_response *response)
{
    outcome result = {response->status, calloc(response->size + 1, 1)};
    for (const byte_span *part = response->parts; part && result.size < response->size; part++) {
        memcpy(result.body + result.size, part->bytes, part->size);
        result.size += part->size;
    }
    return result;
}

static void check_form(const http_response *response, const outcome *result)
{
    static const char no_message[] = "{\"error\":\"\"";
    require((response->status == 200) == (response->error == ERR_NONE) &&
                strncmp(result->body, no_message, strlen(no_message)) != 0,
            "success, or an error with a message", result->body);
    if (!response->content_type || strcmp(response->content_type, "application/json") != 0 ||
        result->size > 1 << 16)
        return;
    arena memory;
    api_ctx api;
    arena_init(&memory, NULL, SIZE_MAX);
    api_begin(&api, fuzz_env(), &memory);
    size_t flags = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL;
    require(json_loadb(result->body, result->size, flags, NULL) != NULL, "JSON", result->body);
    arena_release(&memory);
}

static outcome serve(isa set, size_t failing)
{
    counting_source source = {{acquire, release}};
    const char *json_length = find_header(NULL, JSON_LENGTH_HEADER);
    request_body body;
    body_init(&body, &source.source, json_length ? strtoull(json_length, NULL, 10) : 0);
    if (current->body.size > 0)
        body_append(&body, current->body.bytes, current->body.size, current->body.size);
    source.count = 0;
    source.failing = failing;

    arena memory;
    api_ctx api;
    arena_init(&memory, &source.source, fuzz_env()->limits.max_request_memory);
    api_begin(&api, fuzz_env(), &memory);
    api.op.isa = set;
    http_request request = {current->method, current->path, find_header, .body = body_bytes(&body)};
    http_response response;
    http_handle(&api, &request, &response);

    outcome result = collect(&response);
    result.allocations = source.count;
    check_form(&response, &result);
    arena_release(&memory);
    body_release(&body);
    require(source.held == 0, "all memory back", result.body);
    return result;
}

static void report(void)
{
    printf("served %zu, succeeded %zu, starved %zu\n", requests, successes, failed_allocations);
}

/* Every one of the first thousand, then an even sample: the time grows with the square. */
static void starve(size_t allocations)
{
    for (size_t failing = 1; failing <= allocations; failed_allocations++) {
        outcome result = serve(fuzz_env()->isa, failing);
        require(result.status == 503, "503 when memory runs out", result.body);
        free(result.body);
        failing += failing < 1000 ? 1 : 1 + allocations / 200;
    }
}

void fuzz_serve(const fuzz_request *request)
{
    current = request;
    outcome result = serve(fuzz_env()->isa, 0);
    if (requests++ == 0)
        atexit(report);
    successes += result.status == 200;
    require(result.status < 500, "no server error", result.body);
    if (request->compares_isas && result.status == 200) {
        outcome scalar = serve(ISA_SCALAR, 0);
        if (scalar.status == 200 && strcmp(scalar.body, result.body) != 0) {
            fprintf(stderr, "the scalar kernels give\n%.2000s\n", scalar.body);
            require(false, "the same", result.body);
        }
        free(scalar.body);
    }
    free(result.body);
    if (getenv("FUZZ_STARVE"))
        starve(result.allocations);
}

/* The document that asks for a generated suite. See docs/suites.md. */
#pragma once

#include "api/codecs/json_document.h"
#include "api/codecs/reply.h"
#include "ops/verify/suite.h"

enum { DEFAULT_CASE_COUNT = 20, MAX_CASE_AXIS = 4096, LONGEST_SUITE_NAME = 40 };

typedef struct {
    case_suite suite;
    size_t count;
    const char *format; /* as given, or NULL */
    const char *name;   /* a C identifier */
    const char *origin; /* for a header's first line, if the cases are not drawn from `suite` */
} suite_request;

/* Refuses a name that is no C identifier. */
bool check_suite_name(op_ctx *ctx, const char *name);

bool suite_request_read(api_ctx *api, const json_document *document, suite_request *request);

/* Generates the suite's next case, and names it. */
bool suite_request_next(op_ctx *ctx, suite_request *request, generated_case *c, const char **id);

json_t *generated_case_json(api_reply *reply, const generated_case *c, const char *id);

/* Adds the case to `out` as one line of JSON. */
bool generated_case_line(byte_chain *out, const generated_case *c, const char *id);

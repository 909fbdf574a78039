/* A verb's request from within a program, whose tensors stay in that program's buffers. */
#pragma once

#include "api/case/form.h"
#include "api/codecs/reply.h"

/* The raw values of a tensor that the document states without them. */
typedef struct {
    bool is_output;
    size_t index;
    byte_span bytes;
} lent_values;

/* One of these, or neither. */
typedef struct {
    struct model *open;
    const char *path;
} model_source;

typedef struct {
    const char *verb;
    json_document document;
    const lent_values *lent;
    size_t lent_count;
    model_source model, reference;
    form_parts files; /* as the parts `tensors` of a form */
} local_request;

/* `reply` starts as (api_reply){ctx}. It is binary if the verb gives tensors, whose bytes may lie
 * in those that were lent, or in an open model. */
bool local_answer(api_ctx *api, const local_request *request, api_reply *reply);

/* The reply's JSON alone, followed by a NUL. NULL on failure. */
char *local_reply_json(api_reply *reply, size_t *size);

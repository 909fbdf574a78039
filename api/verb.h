/* A verb takes a case and gives a reply. HTTP and the command line call the same ones. */
#pragma once

#include "api/case/case.h"
#include "api/codecs/reply.h"

/* Each file api/verbs/NAME.c exports `const api_verb verbs_NAME[]`, which ends with {0}. A verb has
 * one entry for operators and may have another, in any file, for models. */
typedef struct {
    const char *name;
    const char *summary; /* of the entry for operators */
    bool (*answer)(api_ctx *api, api_case *c, api_reply *reply);
    bool is_for_models;
    bool takes_reference; /* it is for two models, and no other entry is */
    bool is_predictable;  /* ctx->work_limit and the arena's limit bound its time */
} api_verb;

/* The entries for operators; NULL past the last. */
const api_verb *verb_at(size_t index);
const api_verb *verb_find(const char *name);

/* Answers with the entry that suits the case. `reply` starts as (api_reply){ctx}. */
bool verb_answer(api_ctx *api, const api_verb *verb, api_case *c, api_reply *reply);

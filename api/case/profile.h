/* A device's profile as JSON, and a case that follows one. See docs/profiles.md. */
#pragma once

#include "api/case/case.h"
#include "api/codecs/reply.h"
#include "ops/runtime/profile.h"

enum { PROFILE_FORMAT = 1, MOST_NOTED_KINDS = 4 };

/* Kinds of node for which the result may not be the device's. */
typedef struct {
    node_kind kinds[MOST_NOTED_KINDS];
    size_t count;
    bool has_more;
} doubtful_kinds;

typedef struct case_profile {
    device_profile device;
    doubtful_kinds uncovered, inexact; /* filled as the rules are looked up */
} case_profile;

/* Reads the value of the case's key "profile". */
bool read_profile(op_ctx *ctx, const json_document *document, json_t *object,
                  case_profile **profile);

json_t *profile_json(api_reply *reply, const device_profile *profile);

/* Replaces `arithmetic` if a rule covers the call. */
void follow_profile(op_ctx *ctx, case_profile *profile, const op_entry *op, const op_call *call,
                    op_arithmetic *arithmetic);

/* Tells of the nodes that no rule covered, or only an inexact one. */
void note_profile(api_reply *reply, const api_case *c);

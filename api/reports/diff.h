/* A diff as JSON and as text. docs/diff-and-trace.md lists the keys. */
#pragma once

#include "api/codecs/reply.h"
#include "ops/verify/diff.h"

/* Adds its keys to reply->root. */
void reply_diff(api_reply *reply, const op_run *run, const op_diff *diff);

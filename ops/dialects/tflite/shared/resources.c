#include "ops/dialects/tflite/shared/resources.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool declare_resource(op_ctx *ctx, const char *kind, uint64_t id, size_t *number)
{
    char name[sizeof "ffffffffffffffff"];
    snprintf(name, sizeof name, "%" PRIx64, id);
    if (!session_declare(ctx, kind, name, number))
        return false;
    /* A new variable needs a name that lasts as long as the session. */
    op_variable *variable = &ctx->session->variables[*number];
    if (variable->name != name)
        return true;
    char *kept = arena_alloc(ctx->session->memory, sizeof name);
    variable->name = kept ? memcpy(kept, name, sizeof name) : "";
    return kept || (ctx_check_memory(ctx) && fail_no_memory(ctx));
}

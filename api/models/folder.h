/* Which models a folder holds. */
#pragma once

#include "ops/core/context.h"

typedef struct model_file {
    struct model_file *next;
    const char *name, *version, *path;
    const char *rival; /* another entry of the folder that has the same name, or NULL */
} model_file;

/* NAME.EXT, and the highest version of NAME/VERSION/model.EXT; each name once. */
bool scan_models(op_ctx *ctx, const char *folder, model_file **first);

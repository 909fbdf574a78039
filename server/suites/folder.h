/* Results that lie in a folder, as ID/OUTPUT.SUFFIX or ID.SUFFIX. */
#pragma once

#include "api/reports/results.h"

typedef struct {
    result_source source;
    const char *path;
} result_folder;

bool folder_open(op_ctx *ctx, const char *path, result_folder *folder);

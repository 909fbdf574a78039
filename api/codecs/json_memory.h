#pragma once

#include <jansson.h>

#include "ops/core/arena.h"

/* Makes jansson allocate from `memory` on this thread. */
void json_use_arena(arena *memory);

/* json_loadb that survives a failed allocation, which jansson 2.14's scanner does not. */
json_t *json_load_in_arena(const char *text, size_t size, json_error_t *error);

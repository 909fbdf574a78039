/* jansson's nodes come from the request's arena, so that no code frees them one by one. */
#pragma once

#include <jansson.h>

#include "ops/core/arena.h"

/* Replaces jansson's allocator, of which a process has one. See api_adopt_jansson. */
void json_install_allocator(void);

/* Makes jansson allocate from `memory` on this thread or, if it is NULL, as it did before
 * json_install_allocator. Returns what it allocated from until now. */
arena *json_use_arena(arena *memory);

/* json_loadb that survives a failed allocation, which jansson 2.14's scanner does not. */
json_t *json_load_in_arena(const char *text, size_t size, json_error_t *error);

/* The same, but strings may hold NULs. None may go into a reply, where a NUL marks a stand-in. */
json_t *json_load_with_nuls(const char *text, size_t size, json_error_t *error);

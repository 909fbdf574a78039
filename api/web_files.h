/* The files inside the binary: the page of api/web, the manual and the page's samples. */
#pragma once

#include "ops/core/byte_string.h"

typedef struct {
    const char *name; /* outside api/web, its path with a hyphen for each slash */
    const char *media_type;
    byte_span bytes; /* followed by a NUL */
} web_file;

/* The build writes it. It ends with {0}. */
extern const web_file web_files[];

/* NULL if there is none of that name. */
const web_file *web_file_find(const char *name);

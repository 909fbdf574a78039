/* What `extract` writes other than a case: a model, or a C header. */
#pragma once

#include "api/case/case.h"
#include "server/options.h"

/* By its suffix. `path` may be NULL. */
bool is_extracted_file(const char *path);

/* Takes the word nodes=A-B out of the operands, and gives its value; NULL if there is none. */
const char *take_range_word(cli_operands *operands);

/* `range` may be NULL. */
bool write_extracted_file(api_ctx *api, api_case *c, const char *range, const char *path);

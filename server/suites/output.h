/* The files that `cases` and `check` write. */
#pragma once

#include "server/command.h"

/* Standard output if `path` is NULL or "-". NULL on failure. */
FILE *open_output(op_ctx *ctx, const char *path);

/* Closes `file`, which may be NULL. Is `so_far`, unless closing fails. */
bool close_output(op_ctx *ctx, FILE *file, bool so_far);

bool write_file(const byte_chain *contents, const char *path);

/* It may exist already. */
bool make_folder(op_ctx *ctx, const char *path);

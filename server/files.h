/* The files that the command line reads and writes. */
#pragma once

#include <stdio.h>

#include "api/codecs/chain.h"

/* "-" is standard input. The bytes lie in the arena, aligned as any of its allocations is. */
bool read_file(op_ctx *ctx, const char *path, byte_span *contents);

bool write_chain(const byte_chain *chain, FILE *file);

/* Standard output if `path` is NULL or "-". NULL on failure. */
FILE *open_output(op_ctx *ctx, const char *path);

/* Closes `file`, which may be NULL. Is `so_far`, unless closing fails. */
bool close_output(op_ctx *ctx, FILE *file, bool so_far);

/* False if `path` is NULL, as it is when making it failed. */
bool write_file(const byte_chain *contents, const char *path);

bool is_folder(const char *path);

/* It may exist already. */
bool make_folder(op_ctx *ctx, const char *path);

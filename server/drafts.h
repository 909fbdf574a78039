/* Output that appears whole or not at all. It is written as a hidden draft, which takes the place
 * of the old output once it is complete. For the main thread of a command.
 *
 * While a draft exists, SIGINT, SIGTERM and SIGHUP only mark it as unwanted. The signal ends the
 * process when the last draft has been cleared away. */
#pragma once

#include <stdio.h>

#include "ops/core/context.h"

/* Set by those signals. As a context's `cancelled`, it makes long work stop promptly. */
extern atomic_bool drafts_are_unwanted;

typedef struct {
    FILE *stream;       /* what to write to */
    const char *path;   /* as the user gave it */
    const char *target; /* that path with its links followed; NULL if there is no draft */
    const char *draft;  /* NULL if the draft has no name */
    bool copies_over;   /* the old file must stay the same file, so its contents are replaced */
} file_draft;

/* Whether writing to `path` would replace a file, as against making one or feeding a stream. */
bool would_replace_file(const char *path);

/* Standard output, which is NULL or "-", and pipes and devices are written directly. */
bool file_draft_open(op_ctx *ctx, const char *path, file_draft *file);

/* Puts the draft in place if `is_whole`, or else discards it. False unless it is now in place. */
bool file_draft_close(op_ctx *ctx, file_draft *file, bool is_whole);

typedef struct {
    const char *path;
    const char *draft; /* the folder to fill, which lies inside `path` */
    bool is_new;
} folder_draft;

/* The folder may exist already. */
bool folder_draft_open(op_ctx *ctx, const char *path, folder_draft *folder);

/* If `is_whole`, it calls `clear` to remove what is stale, and moves the draft's files into the
 * folder. Files of other names stay. Else the folder is left as it was, and this is false. */
bool folder_draft_close(op_ctx *ctx, folder_draft *folder, bool is_whole,
                        bool (*clear)(op_ctx *ctx, const char *path));

/* A private folder under $TMPDIR, which holds signals back as a draft does. NULL on failure. */
const char *scratch_folder_open(op_ctx *ctx);

/* Removes it, with all that it holds. */
void scratch_folder_close(const char *path);

/* Fills the error from errno, and is false. */
bool fail_to_write(op_ctx *ctx, const char *path);

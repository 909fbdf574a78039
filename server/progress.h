/* A line on standard error that tells how far a long command has come. */
#pragma once

#include <pthread.h>

#include "ops/graph/progress.h"
#include "server/options.h"

typedef struct {
    bool is_forced;   /* by the flag */
    work_count count; /* the command's to keep up */
    const char *command, *unit;
    bool is_running, must_stop;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopping;
} progress_line;

cli_option progress_option(progress_line *line);

/* On a terminal, or anywhere with the flag. A command that ends within a second shows nothing.
 * `unit` is what is counted, in the plural. */
void progress_start(progress_line *line, const char *command, const char *unit);

/* Clears a terminal's line, so call it before printing. */
void progress_stop(progress_line *line);

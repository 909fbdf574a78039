/* Runs another program to its end, and keeps the last of what it printed. */
#pragma once

#include "ops/core/context.h"

enum { KEPT_OUTPUT = 4096 };

typedef struct {
    enum { PROCESS_EXITED, PROCESS_KILLED, PROCESS_TIMED_OUT } ending;
    int number;                   /* its exit status, or the signal that killed it */
    char output[KEPT_OUTPUT + 1]; /* of both streams, with spaces for NULs */
} process_result;

/* Its input is empty. It gets a process group of its own, all of which is killed after `timeout`
 * seconds, or once `unwanted` is set. False if it cannot be started. */
bool run_process(op_ctx *ctx, char *const *words, size_t timeout, const atomic_bool *unwanted,
                 process_result *result);

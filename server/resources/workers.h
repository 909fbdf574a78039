/* libuv's thread pool, of which a process has one. For any thread. */
#pragma once

#include "ops/core/context.h"

enum { MAX_THREADS = 256 };

/* Call it once. `threads` may compute at a time, or one per core if it is 0; no thread starts
 * before there is work. The team splits a large tensor among those that are free, and any number
 * of contexts may share it: `api.op.team = workers_start(0)`. NULL if the system refuses. */
thread_team *workers_start(size_t threads);

/* Runs `task` on a thread of its own, at once: there are enough for the team's helpers, for as many
 * tasks as the team has members, and for workers_spare more. */
void workers_run(void (*task)(void));
size_t workers_spare(void);

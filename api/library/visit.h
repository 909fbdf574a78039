/* One call from within a program, on that program's thread. The thread gets the locale and the
 * floating-point environment that the engine needs, and afterwards has its own again. */
#pragma once

#include <fenv.h>
#include <locale.h>

#include "api/library/engine.h"
#include "ops/core/lookout.h"

typedef struct {
    locale_t locale;
    fenv_t floats;
    int error_number;
    lookout *lookout;
} thread_state;

typedef struct {
    lookout lookout;
    api_ctx api;
    arena memory;
    thread_state callers;
    atomic_bool is_stopped;
    int (*should_stop)(void *argument);
    void *stop_argument;
    int64_t next_question; /* in milliseconds */
} visit;

/* `engine` may be NULL. `v` must stay where it is until its memory is released. If it is
 * false, the call is refused; the visit must be ended all the same. */
bool visit_begin(visit *v, const opserve_engine *engine);

/* As opserve_call.should_stop. The function runs with the caller's state. */
void visit_allow_stopping(visit *v, int (*should_stop)(void *argument), void *argument);

/* What the call made lasts until the caller releases v->memory. */
void visit_end(visit *v);

/* The error, with how to raise a limit that it names. */
op_error visit_error(const visit *v);

/* Bytes that outlive the visit's memory. */
typedef struct {
    void *data;
    size_t size;
    void *block; /* for free(); NULL if there is no memory */
} kept_bytes;

/* They are copied unless they are large, and an allocation of the visit's own. */
kept_bytes visit_keep(visit *v, byte_span bytes);

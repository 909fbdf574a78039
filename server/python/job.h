/* The part of a call from Python that runs without the interpreter's lock. */
#pragma once

#include "api/library/request.h"
#include "api/library/visit.h"

typedef struct python_job {
    bool (*work)(visit *v, struct python_job *self);
    opserve_engine *engine;
    local_request request; /* but for its document, which is in `text` */
    byte_span text;
    const char *path;

    /* What came of it. The caller frees `kept`, and the block of each. */
    bool is_done;
    op_error error;
    unsigned status;  /* that a server would give the error */
    kept_bytes *kept; /* the reply's JSON, and then the bytes of its tensors */
    size_t kept_count;
    void *opened;
} python_job;

/* Each is a job's `work`. */
bool answer_verb(visit *v, python_job *job);
bool answer_route(visit *v, python_job *job); /* `path`, with `text` as the body of a POST */
bool open_engine(visit *v, python_job *job);  /* `text` has the options */
bool open_model(visit *v, python_job *job);   /* from `path`, or else `text` */

/* `should_stop` may be NULL. */
void job_run(python_job *job, int (*should_stop)(void *argument), void *argument);

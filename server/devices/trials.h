/* Parts of one model, run on the device and judged as `compare` judges a dump. */
#pragma once

#include "api/codecs/reply.h"
#include "api/models/call.h"
#include "ops/graph/write/part.h"
#include "server/devices/runner.h"

typedef struct {
    api_ctx *api;
    device_runner *runner;
    api_case *stated;
    model_call call;
    byte_span file;
    /* By tensor: what a part is fed. It is the reference's value, or the device's behind a node
     * that opserve cannot run. */
    tensor *values;
    json_t *notes; /* what became of the runs that told nothing */
} test_bench;

typedef enum { TRIAL_RIGHT, TRIAL_WRONG, TRIAL_UNTOLD } trial_result;

typedef struct {
    model_part part;
    trial_result result;
    bool has_run;
    op_error reason; /* if it is untold */
    tensor *outputs; /* the device's, if it has run */
    /* If it is wrong: the main graph's nodes that are blamed, and the one that wrote the tensor. */
    bool *blamed;
    size_t writer;
} part_trial;

/* The case names the model and its inputs. */
bool bench_open(api_ctx *api, api_case *c, device_runner *runner, test_bench *bench);

/* `trial` comes with its part. A runner that fails or declines leaves it untold; this is false only
 * if no other trial could work either. */
bool try_part(test_bench *bench, const char *purpose, part_trial *trial);

/* The reply of `compare` for a trial that has run, with the whole model's node numbers. */
bool judge_trial(api_ctx *api, const test_bench *bench, const part_trial *trial, api_reply *reply);

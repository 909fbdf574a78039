/* The user's command that runs a model file on a device. For the main thread of a command. */
#pragma once

#include "ops/graph/write/nodes.h"
#include "server/options.h"

/* The exit status by which a runner says that its device does not take the model. */
enum { EXIT_DECLINED = 77 };

typedef enum {
    RUN_DONE,
    RUN_DECLINED,
    RUN_FAILED, /* it crashed, hung, or left no outputs; another model may still work */
    RUN_BROKEN, /* it cannot be started, or opserve itself has failed, so stop */
} run_outcome;

/* Start from device_runner_defaults(). */
typedef struct {
    const char *command; /* the text after --runner */
    size_t timeout;      /* seconds for one run */
    bool shows_progress; /* a line on standard error for each run that has a purpose */
    size_t runs;         /* so far, whatever came of them */
    char **words;
} device_runner;

device_runner device_runner_defaults(void);

/* Entries for a command's list of options. */
cli_option runner_option(device_runner *runner);
cli_option runner_timeout_option(device_runner *runner);

/* Checks the command, and splits it into words that lie in the context's arena. */
bool runner_open(op_ctx *ctx, device_runner *runner);

/* Runs the model on its inputs' values. `outputs` has room for each of the model's, and gets them
 * in that order, with the datatypes and shapes that the device gave. Unless the run is done, the
 * context's error says why, in the runner's own words. `purpose` is for the progress, as "nodes 0
 * to 31", or NULL. */
run_outcome runner_run(api_ctx *api, device_runner *runner, const written_model *model,
                       const char *purpose, tensor *outputs);

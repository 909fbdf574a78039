/* Packing many probes into each model, and finding the ones that a device declines. */
#pragma once

#include "ops/graph/write/nodes.h"
#include "ops/verify/identify/subject.h"

typedef enum {
    DEVICE_ANSWERED,
    DEVICE_DECLINED, /* or failed on this model. The context's error has its words */
    DEVICE_BROKEN,   /* nothing more can be sent */
} device_answer;

typedef struct probed_device {
    /* `outputs` has room for each of the model's. `purpose` is for the progress. */
    device_answer (*run)(struct probed_device *self, const written_model *model,
                         const char *purpose, tensor *outputs);
    size_t runs_left;
    size_t most_bytes; /* of one model's tensors, unless one design of one subject has more */
} probed_device;

/* Sends probes[i], a list of subjects->items[i], and gives each answered one its `observed`. It
 * leaves `spared_runs` unused. False if the device is broken. */
bool send_probes(op_ctx *ctx, probed_device *device, const subject_list *subjects,
                 probe *const *probes, size_t spared_runs);

/* Results from a device, which gets each case as a model. */
#pragma once

#include "api/reports/results.h"
#include "server/devices/runner.h"

typedef struct {
    result_source source;
    device_runner runner;
} result_device;

/* Takes the runner's settings. */
bool device_open(op_ctx *ctx, result_device *device);

/* `identify` on the user's runner. */
#pragma once

#include "api/reports/identification.h"
#include "server/devices/trials.h"

typedef struct {
    size_t most_runs;
    size_t most_model_bytes;
} learning_limits;

/* `found` comes with its subjects. `bench` is the user's model, or NULL. */
bool learn_device(api_ctx *api, device_runner *runner, learning_limits limits, test_bench *bench,
                  identification *found);

/* The kinds of node that the bench's model has, with their values in its run. */
bool subjects_of_bench(test_bench *bench, subject_list *subjects);

/* The counts and times of /v2/models/NAME/stats, since the process began. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Moments on statistics_clock. A request that failed has only the first and the last. */
typedef struct {
    uint64_t began, decoded, computed, ended;
} inference_times;

uint64_t statistics_clock(void);

/* `subject` is an operator's or a model's own name. */
void statistics_record(const char *subject, bool succeeded, const inference_times *times);

/* One entry of `model_stats`, which is called `name`. */
json_t *statistics_json(const char *subject, const char *name, const char *version);

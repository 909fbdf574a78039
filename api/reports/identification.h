/* What `identify` found out about a device, for people and for programs. */
#pragma once

#include "api/codecs/reply.h"
#include "ops/verify/identify/subject.h"

/* The user's model, run whole on the device and under the profile. */
typedef struct {
    bool has_run;
    const char *refusal; /* the runner's words, if it was tried and did not run */
    size_t elements, wrong_elements;
    double largest_error;
    bool is_within_tolerance;      /* its outputs are floats that differ, as compare allows */
    const arithmetic_def *runtime; /* if only a named arithmetic, throughout, gave every bit */
} whole_model_check;

typedef struct {
    subject_list subjects;
    device_profile profile;
    whole_model_check model;
    size_t runs;
} identification;

/* The reply has `match`, `runs`, `operators`, `model`, `profile` and `text`. */
void reply_identification(api_reply *reply, const identification *found);

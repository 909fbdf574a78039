/* The search for the first node that a device gets wrong. docs/devices.md has the method. */
#pragma once

#include "server/devices/trials.h"

typedef enum {
    FOUND_NOTHING,
    FOUND_NODE,        /* it is wrong alone too */
    FOUND_PART,        /* no node is wrong alone, but these together are */
    FOUND_UNCONFIRMED, /* the device gave no result for it alone */
} finding_kind;

typedef struct {
    finding_kind kind;
    part_trial evidence; /* the run whose comparison tells most */
    part_trial smallest; /* unless nothing was found: the part that shows the fault */
    bool outputs_match;  /* of the model as it is */
    bool vanishes;       /* the fault does, when every tensor is an output */
} bisection;

bool bisect_model(test_bench *bench, bisection *found);

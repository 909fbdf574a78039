/* Which runtime made a dump: the arithmetics in which the whole model gives it. */
#pragma once

#include "api/models/dump.h"
#include "ops/verify/diagnose.h"

typedef struct {
    findings exact; /* each gives every tensor that was sent, and ran every node itself */
    findings near;  /* if there is none: the closest, if it leaves half the mismatches or fewer */
} runtime_fits;

/* It looks only if the dump differs from the model's own run. */
bool find_runtime_fits(api_ctx *api, const dump_call *d, const localization *found,
                       runtime_fits *fits);

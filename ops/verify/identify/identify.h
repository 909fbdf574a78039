/* Working out a device's arithmetic from the outputs of models that it runs. */
#pragma once

#include "ops/verify/identify/sending.h"

/* Probes and fits each subject, until fresh probes confirm its rules or the runs are used up. It
 * leaves `spared_runs` unused. False if the device is broken. */
bool identify_subjects(op_ctx *ctx, probed_device *device, subject_list *subjects,
                       size_t spared_runs);

bool profile_of_subjects(op_ctx *ctx, const subject_list *subjects, device_profile *profile);

/* Whether the named arithmetic, unchanged, is the subject's best or fits as well. */
bool subject_fits_runtime(const subject *s, const arithmetic_def *runtime);

/* What other libraries and languages call the datatypes. */
#pragma once

#include "ops/core/dtype.h"

/* As dtype_from_name, and also f32, float, int8_t, torch.float16 and the like. */
dtype dtype_from_spelling(const char *name);

/* For advice on a name that is no datatype's: those that it may stand for, or else all. */
dtype_set dtypes_meant_by(const char *name);

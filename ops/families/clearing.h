/* Zeroing an output that can be far larger than the inputs. */
#pragma once

#include "ops/core/context.h"

/* False if the request is cancelled meanwhile: fresh pages of a gigabyte take about a second. */
bool clear_tensor(op_ctx *ctx, const tensor *t);

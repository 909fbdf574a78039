/* What MindSpore's operators have in common. */
#pragma once

#include "ops/families/elementwise.h"

enum { MINDSPORE_NUMERIC = ON_INTEGERS | ON_IEEE_FLOATS };

#define MINDSPORE_SOURCE_READ "MindSpore 1.x and MindSpore Lite: source read, not run."

/* The numbers of `activation_type` that fuse; the table names them all. */
enum { MINDSPORE_NO_ACTIVATION = 0, MINDSPORE_RELU = 1, MINDSPORE_RELU6 = 3 };
extern const char *const mindspore_activations[];

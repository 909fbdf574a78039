#pragma once

#include "ops/arithmetics/xnnpack/layers.h"

/* This version runs a pointwise CONV_2D as a FULLY_CONNECTED over the pixels. */
xnnpack_layer_rules litert_xnnpack_layer_rules(const op_node *node);

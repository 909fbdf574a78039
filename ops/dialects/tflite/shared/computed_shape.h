/* XNNPACK takes a node only if the model file holds the shape that it is to give. The reader sets
 * this attribute otherwise, so that the node means the same as a case of its own. */
#pragma once

#include "ops/core/schema.h"

#define COMPUTED_SHAPE "has_computed_shape"

#define COMPUTED_SHAPE_ATTR(owner)                                                                 \
    {                                                                                              \
        ATTR(owner, has_computed_shape, ATTR_BOOL),                                                \
            .optional = true, .samples = "",                                                       \
            .doc = "The output's size is no constant of the model, so XNNPACK declines the node."  \
    }

static inline bool has_computed_shape(const op_node *node)
{
    const attr_def *def = attr_find(node->def->attrs, COMPUTED_SHAPE);
    return def && attr_load(def, node->attrs).integer;
}

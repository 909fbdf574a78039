/* The resizes, as TensorFlow Lite and ONE share them. A macro holds fields of op_def. */
#pragma once

#include "ops/dialects/tflite/shared/layout.h"

typedef struct {
    bool align_corners, half_pixel_centers, has_computed_shape;
} resize_options;

bool tflite_infer_resize(op_ctx *ctx, op_node *node);
void tflite_propose_resize(op_draft *draft);

/* The distance in the input between neighbours in the output, on axis 1 or 2. */
float tflite_resize_step(const op_node *node, int axis);

/* It takes further attributes. */
#define TFLITE_RESIZE(...)                                                                         \
    .inputs = PORTS({"input", TYPE_T, 0, "[batch, height, width, channels]."},                     \
                    {"size", TYPE_U, PORT_VALUE, "The new height and width."}),                    \
    .types[TYPE_U].accepted = ON_I32,                                                              \
    .attrs = ATTRS(resize_options,                                                                 \
                   {ATTR(resize_options, align_corners, ATTR_BOOL), .fallback = "false",           \
                    .doc = "The corner pixels of input and output coincide."},                     \
                   {ATTR(resize_options, half_pixel_centers, ATTR_BOOL), .fallback = "false",      \
                    .doc = "A pixel lies at its index plus 0.5."},                                 \
                   ##__VA_ARGS__),                                                                 \
    .propose = tflite_propose_resize

/* The two input positions around an output position, and how far it is from the first. */
typedef struct {
    int64_t low, high;
    float fraction;
    int32_t fixed_fraction;
} neighbours;

typedef neighbours neighbour_finder(const op_node *node, int axis, int64_t position);

/* All zeros is the reference kernel. */
typedef struct {
    bool multiplies_weights_first; /* in FP32, before the pixel */
    rounding_mode rounding;        /* of the fixed-point sum, in place of ties away from zero */
    /* Other positions, with so many bits in their fixed fractions. UINT8 then uses those too. */
    neighbour_finder *find_neighbours;
    int fraction_bits;
} bilinear_rules;

bool tflite_infer_bilinear(op_ctx *ctx, op_node *node);
bool tflite_bilinear_plan(op_ctx *ctx, const op_node *node, op_plan *plan, bilinear_rules rules);

/* With `has_fixed_point`, UINT8 positions have 16 fractional bits unless an option is set. */
bool tflite_nearest_plan(op_ctx *ctx, const op_node *node, op_plan *plan, bool has_fixed_point);

/* The windows a - b cos(t) + c cos(2 t), where t goes once around. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/sum_error.h"

typedef struct {
    bool periodic;
    int output_datatype;
    float alpha, beta;
} cosine_window_attrs;

#define OUTPUT_DATATYPE(owner)                                                                     \
    {                                                                                              \
        ATTR(owner, output_datatype, ATTR_ENUM),                                                   \
            .names = onnx_datatype_names, .fallback = "FLOAT", .samples = "FLOAT|FLOAT|DOUBLE",    \
            .doc = "An integer goes toward zero."                                                  \
    }
#define COSINE_WINDOW_ATTRS                                                                        \
    OUTPUT_DATATYPE(cosine_window_attrs),                                                          \
    {                                                                                              \
        ATTR(cosine_window_attrs, periodic, ATTR_BOOL),                                            \
            .fallback = "1", .doc = "t reaches 2 pi just after the last element, not at it."       \
    }

/* The fields of op_def that they share. */
#define COSINE_WINDOW                                                                              \
    .notes = "Computed in FP64, then rounded once. One element that is not periodic is NaN.",      \
    .verified = ONNX_VERIFIED, .inputs = PORTS({"size", TYPE_T, PORT_VALUE}),                      \
    .outputs = PORTS({"output", TYPE_U}), .types[TYPE_U].accepted = ON_FLOATS | ON_INTEGERS,       \
    .attrs = ATTRS(cosine_window_attrs, COSINE_WINDOW_ATTRS), .tolerance = SUM_TOLERANCE,          \
    .infer = infer_cosine_window, .propose = propose_cosine_window

bool infer_cosine_window(op_ctx *ctx, op_node *node);
bool cosine_window_plan(op_ctx *ctx, op_plan *plan, double a, double b, double c);
void propose_cosine_window(op_draft *draft);

#include "ops/dialects/onnx/shared/resize.h"
#include "ops/families/sum_error.h"

enum { LAST_UPSAMPLE_OPSET = 9 };

/* Runtimes refuse it in any later opset. */
static void propose(op_draft *draft)
{
    if (draft->def->since == LAST_UPSAMPLE_OPSET)
        draft->call.opset = LAST_UPSAMPLE_OPSET;
    onnx_propose_resize(draft);
}

#define MODE                                                                                       \
    {                                                                                              \
        ATTR(resize_attrs, mode, ATTR_ENUM), .names = NAMES("nearest", "linear"),                  \
                                             .fallback = "nearest",                                \
                                             .doc = "How neighbours are combined."                 \
    }

const op_def onnx_upsample[] = ONNX_VERSIONS(
    (SINCE(7, ONNX_TENSORS, .inputs = PORTS({"X"}),
           .attrs = ATTRS(resize_attrs, MODE,
                          {ATTR(resize_attrs, scales, ATTR_REALS), .doc = "One for each axis."})),
     SINCE(LAST_UPSAMPLE_OPSET, ONNX_TENSORS,
           .inputs = PORTS({"X"}, {"scales", TYPE_V, PORT_VALUE}),
           .attrs = ATTRS(resize_attrs, MODE))),
    .name = "Upsample", .summary = "Enlarges axes, as Resize of opset 10 does.",
    .notes = "ONNX withdrew it in opset 10, and wants scales of 1 or more; opserve insists on "
             "neither. Integers are interpolated as in Resize.",
    .verified = ONNX_VERIFIED, .meaning = "upsample", .outputs = PORTS({"Y"}),
    .types[TYPE_V].accepted = ON_F32, .tolerance = SUM_TOLERANCE, .infer = onnx_infer_resize,
    .prepare = onnx_prepare_resize, .propose = propose);

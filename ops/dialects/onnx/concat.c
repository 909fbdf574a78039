#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/layout.h"

typedef struct {
    int64_t axis;
} attrs;

const op_def onnx_concat[] = ONNX_VERSIONS(
    (SINCE(4, ONNX_TENSORS), SINCE(13, ON_ALL)), .name = "Concat",
    .summary = "Joins tensors along one axis.", .verified = ONNX_VERIFIED, .meaning = "concat",
    .types[TYPE_T] = {ON_COMPOUND}, .inputs = PORTS({"inputs", TYPE_T, PORT_VARIADIC}),
    .outputs = PORTS({"concat_result"}),
    .attrs = ATTRS(attrs, {ATTR(attrs, axis, ATTR_INT), .doc = "The only one that may differ."}),
    .infer = infer_concat, .prepare = prepare_concat, .propose = propose_concat);

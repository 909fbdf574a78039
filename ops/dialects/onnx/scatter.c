#include "ops/dialects/onnx/shared/indexing.h"

const op_def onnx_scatter[] = ONNX_VERSIONS(
    (SINCE(9, ONNX_TENSORS)), .name = "Scatter", .summary = "ScatterElements under its first name.",
    .notes = "ONNX deprecates it from opset 11.", .verified = ONNX_VERIFIED,
    .meaning = "scatter_elements", .inputs = PORTS({"data"}, {"indices", TYPE_U}, {"updates"}),
    .outputs = PORTS({"output"}), .types[TYPE_U].accepted = ON_I32 | ON_I64,
    .attrs = ATTRS(indexing_attrs, {ATTR(indexing_attrs, axis, ATTR_INT), .fallback = "0",
                                    .doc = "The axis that indices runs along."}),
    .infer = infer_scatter_elements, .prepare = prepare_scatter_elements,
    .propose = propose_scatter_elements);

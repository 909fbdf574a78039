#include "ops/dialects/onnx/shared/indexing.h"

#define AXIS                                                                                       \
    {                                                                                              \
        ATTR(indexing_attrs, axis, ATTR_INT), .fallback = "0",                                     \
                                              .doc = "The axis that indices runs along."           \
    }
#define REDUCTION(...)                                                                             \
    {                                                                                              \
        ATTR(indexing_attrs, reduction, ATTR_ENUM),                                                \
            .names = NAMES(__VA_ARGS__), .fallback = "none",                                       \
            .doc = "How an update is combined with what is there."                                 \
    }

const op_def onnx_scatter_elements[] = ONNX_VERSIONS(
    (SINCE(11, ONNX_TENSORS), SINCE(13, ON_ALL),
     SINCE(16, ON_ALL, .attrs = ATTRS(indexing_attrs, AXIS, REDUCTION("none", "add", "mul"))),
     SINCE(18, ON_ALL,
           .attrs = ATTRS(indexing_attrs, AXIS, REDUCTION("none", "add", "mul", "max", "min"))),
     SINCE(29, ON_ALL,
           .attrs =
               ATTRS(indexing_attrs, AXIS, REDUCTION("none", "add", "mul", "max", "min", "mean")))),
    .name = "ScatterElements",
    .summary = "data, with each update at its own coordinates, but for its index on one axis.",
    .meaning = "scatter_elements", .types[TYPE_U].accepted = ON_I32 | ON_I64,
    .attrs = ATTRS(indexing_attrs, AXIS),
    .notes = "A negative index counts from the end, and one out of range is refused. Updates are "
             "applied in order, so of two for one place the later stays. max and min give NaN if "
             "either side is NaN. mean counts the element itself too; it rounds integers down.",
    .verified = ONNX_VERIFIED, .inputs = PORTS({"data"}, {"indices", TYPE_U}, {"updates"}),
    .outputs = PORTS({"output"}), .infer = infer_scatter_elements,
    .prepare = prepare_scatter_elements, .propose = propose_scatter_elements);

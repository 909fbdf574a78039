#include "ops/dialects/onnx/shared/resize.h"
#include "ops/families/sum_error.h"

#define COORDINATES(...)                                                                           \
    {                                                                                              \
        ATTR(resize_attrs, coordinate_transformation_mode, ATTR_ENUM),                             \
            .names = NAMES(__VA_ARGS__), .fallback = "half_pixel",                                 \
            .doc = "Where in the input a position of the output lies."                             \
    }

#define FILTER_ATTRS                                                                               \
    {ATTR(resize_attrs, mode, ATTR_ENUM), .names = NAMES("nearest", "linear", "cubic"),            \
     .fallback = "nearest", .doc = "How neighbours are combined."},                                \
        {ATTR(resize_attrs, nearest_mode, ATTR_ENUM),                                              \
         .names = NAMES("round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),               \
         .fallback = "round_prefer_floor", .doc = "Which neighbour is the nearest."},              \
        {ATTR(resize_attrs, cubic_coeff_a, ATTR_F32), .fallback = "-0.75",                         \
         .samples = "-0.75|-0.5", .doc = "The cubic filter's slope at a distance of 1."},          \
        {ATTR(resize_attrs, exclude_outside, ATTR_BOOL), .fallback = "0", .samples = "0|0|0|1",    \
         .doc = "Neighbours beyond the input have no weight, in place of the edge's value."},      \
    {                                                                                              \
        ATTR(resize_attrs, extrapolation_value, ATTR_ANY_F32),                                     \
            .fallback = "0", .samples = "0|10",                                                    \
            .doc = "The result where tf_crop_and_resize leaves the input."                         \
    }

#define AXIS_ATTRS                                                                                 \
    {ATTR(resize_attrs, antialias, ATTR_BOOL), .fallback = "0", .samples = "0|0|1",                \
     .doc = "Widen the filter by as much as an axis shrinks."},                                    \
        {ATTR(resize_attrs, axes, ATTR_INTS), .optional = true,                                    \
         .doc = "The axes that roi, scales and sizes speak of; all if left out."},                 \
    {                                                                                              \
        ATTR(resize_attrs, keep_aspect_ratio_policy, ATTR_ENUM),                                   \
            .names = NAMES("stretch", "not_larger", "not_smaller"), .fallback = "stretch",         \
            .samples = "stretch|stretch|stretch|not_larger|not_smaller",                           \
            .doc = "With sizes: whether all axes take one scale, the smallest or the largest."     \
    }

static const attr_def attrs_10[] = {
    {ATTR(resize_attrs, mode, ATTR_ENUM), .names = NAMES("nearest", "linear"),
     .fallback = "nearest", .doc = "How neighbours are combined."},
    {0},
};
/* ONNX dropped tf_half_pixel_for_nn in opset 13, but tf2onnx still writes it, and onnxruntime runs
 * it. */
static const attr_def attrs_11[] = {
    FILTER_ATTRS,
    COORDINATES("asymmetric", "half_pixel", "", "pytorch_half_pixel", "align_corners",
                "tf_crop_and_resize", "tf_half_pixel_for_nn"),
    {0},
};
static const attr_def attrs_18[] = {
    FILTER_ATTRS,
    AXIS_ATTRS,
    COORDINATES("asymmetric", "half_pixel", "", "pytorch_half_pixel", "align_corners",
                "tf_crop_and_resize", "tf_half_pixel_for_nn"),
    {0},
};
static const attr_def attrs_19[] = {
    FILTER_ATTRS,
    AXIS_ATTRS,
    COORDINATES("asymmetric", "half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                "align_corners", "tf_crop_and_resize", "tf_half_pixel_for_nn"),
    {0},
};

static const port_def inputs_11[] = {
    {"X"},
    {"roi", TYPE_U, PORT_VALUE},
    {"scales", TYPE_V, PORT_VALUE},
    {"sizes", TYPE_W, PORT_VALUE | PORT_OPTIONAL},
    {0},
};

const op_def onnx_resize[] = ONNX_VERSIONS(
    (SINCE(10, ONNX_TENSORS, .attrs = attrs_10, .attrs_size = sizeof(resize_attrs),
           .inputs = PORTS({"X"}, {"scales", TYPE_V, PORT_VALUE})),
     SINCE(11, ONNX_TENSORS, .attrs = attrs_11, .attrs_size = sizeof(resize_attrs),
           .inputs = inputs_11),
     SINCE(13, ON_ALL, .attrs = attrs_11, .attrs_size = sizeof(resize_attrs)),
     SINCE(18, ON_ALL, .attrs = attrs_18, .attrs_size = sizeof(resize_attrs)),
     SINCE(19, ON_ALL, .attrs = attrs_19, .attrs_size = sizeof(resize_attrs))),
    .name = "Resize",
    .summary = "Resizes any axes, by the nearest neighbour or by linear or cubic interpolation.",
    .notes =
        "Coordinates and new sizes are computed in FP32, as in onnxruntime, and one within "
        "1e-6 of a half counts as a tie. The tolerance does not allow for coordinates "
        "computed another way. As there and in "
        "ONNX's evaluator, roi does not change the output's size. "
        "In opset 10, nearest rounds down when an axis grows and up when it shrinks. "
        "ONNX does not say how interpolated integers round, so INT8, UINT8 and INT32 follow "
        "onnxruntime's mode linear, which sums in FP32 and truncates. For bytes whose "
        "channels are last, it cuts each axis's weights to 10 bits, and sums exactly. A default "
        "session may move a quantized image's channels last, which no arithmetic follows.",
    .verified = ONNX_VERIFIED, .meaning = "resize",
    .inputs = PORTS({"X"}, {"roi", TYPE_U, PORT_VALUE | PORT_OPTIONAL},
                    {"scales", TYPE_V, PORT_VALUE | PORT_OPTIONAL},
                    {"sizes", TYPE_W, PORT_VALUE | PORT_OPTIONAL}),
    .outputs = PORTS({"Y"}), .types[TYPE_U].accepted = ON_IEEE_FLOATS,
    .types[TYPE_V].accepted = ON_F32, .types[TYPE_W].accepted = ON_I64, .tolerance = SUM_TOLERANCE,
    .infer = onnx_infer_resize, .prepare = onnx_prepare_resize, .propose = onnx_propose_resize);

#include "ops/families/cast.h"
#include "ops/dialects/onnx/shared/elementwise.h"
#include "ops/dialects/onnx/shared/narrow.h"
#include "ops/dialects/onnx/shared/string_cast.h"

enum { USUAL = ON_ALL | ON_BYTES, ANY = USUAL | ON_NARROW };

typedef struct {
    int to, round_mode;
    bool saturate;
} attrs;

#define TO                                                                                         \
    {                                                                                              \
        ATTR(attrs, to, ATTR_ENUM),                                                                \
            .names = onnx_datatype_names,                                                          \
            .doc = "The output's datatype, by ONNX's name or number: FLOAT or 1."                  \
    }
#define SATURATE                                                                                   \
    {                                                                                              \
        ATTR(attrs, saturate, ATTR_BOOL), .fallback = "1", .doc = "For 8-bit floats only.",        \
                                          .samples = "1"                                           \
    }
#define ROUND_MODE                                                                                 \
    {                                                                                              \
        ATTR(attrs, round_mode, ATTR_ENUM), .names = NAMES("up", "down", "nearest"),               \
                                            .fallback = "up", .doc = "For FLOAT8E8M0 only.",       \
                                            .samples = "up"                                        \
    }

static bool infer(op_ctx *ctx, op_node *node)
{
    return onnx_dtype_attribute(ctx, "to", ((const attrs *)node->attrs)->to, &node->out[0].dtype) &&
           onnx_check_narrow(ctx, node) && infer_like_input(ctx, node);
}

static void propose(op_draft *draft)
{
    draft_set_int(draft, "to",
                  onnx_datatype_number(draft->is_example ? DT_I32 : draft->out[0].dtype));
    draft->out[0].dtype = DT_NONE;
    if (draft->in[0].dtype == DT_BYTES)
        draft_numerals(draft, draft->in);
    else if (!draft->is_example && draft->in[0].dtype != DT_BOOL && rng_one_in(draft->rng, 3)) {
        double reach = (double)((uint64_t)1 << rng_between(draft->rng, 7, 63));
        draft_values(draft, &draft->in[0], -reach / 4, reach);
    }
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const dtype from = node->in[0].dtype, to = node->out[0].dtype;
    const attrs *a = node->attrs;
    if (from == DT_BYTES || to == DT_BYTES)
        return string_cast_plan(ctx, node, plan);
    if (dtype_in(from, ON_NARROW) || dtype_in(to, ON_NARROW))
        return narrow_cast_plan(ctx, node, plan, a->saturate, (power_rounding)a->round_mode);
    return cast_plan(ctx, node, plan);
}

const op_def onnx_cast[] = ONNX_VERSIONS(
    (SINCE(6, ONNX_TENSORS, .types[TYPE_U] = {ONNX_TENSORS}, .attrs = ATTRS(attrs, TO)),
     SINCE(9, ONNX_TENSORS | ON_BYTES, .types[TYPE_U] = {ONNX_TENSORS | ON_BYTES},
           .attrs = ATTRS(attrs, TO)),
     SINCE(13, USUAL, .types[TYPE_U] = {USUAL}, .attrs = ATTRS(attrs, TO)),
     SINCE(19, ANY, .types[TYPE_U] = {ANY}, .attrs = ATTRS(attrs, TO, SATURATE)),
     SINCE(24, ANY, .types[TYPE_U] = {ANY}, .attrs = ATTRS(attrs, TO, SATURATE, ROUND_MODE))),
    .name = "Cast", .summary = "The input in another datatype.",
    .notes =
        "Floats round to nearest, ties to even, and overflow to infinity; 64-bit integers "
        "reach FP16 and BF16 through FP64. Integers keep their low bits. Anything but a zero "
        "is true, NaN too. A float becomes an integer toward zero. Where that does not fit, "
        "ONNX defines nothing, and opserve does as x86-64 does: it converts to INT32 (for "
        "UINT32 and wider, to INT64), which gives the lowest value for NaN or an overflow, "
        "and keeps the low bits. UINT64 is exact below 2^64, and 0 from there. onnxruntime's "
        "results for these depend on the element's position. To an integer of 2 or 4 bits, a "
        "float is rounded with halves away from zero, as in onnxruntime; ONNX's evaluator "
        "truncates. FP64 reaches a narrow float in one rounding, as in the evaluator; "
        "onnxruntime goes through FP32. Floats of 4 and 6 bits always saturate, and NaN "
        "becomes a zero there. For FP8E8M0, zero and negative numbers lie below the range, "
        "as in onnxruntime. Without saturate, onnxruntime departs from ONNX's table, which "
        "opserve follows: it gives 448 for 480 to 496 in FP8E4M3FN, and NaN for 61440 to "
        "65536 in FP8E5M2. "
        "It also takes an 8-bit -0 for true, and the least FP8E8M0 for false. A narrow "
        "datatype needs the opset that added it. A float that does not fit 2 or 4 bits gives 0, "
        "where onnxruntime keeps the low bits. As in onnxruntime, a float becomes a string of 8 "
        "digits at most, or NaN, INF or -INF, and a string is read for as long as it is a number.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "cast", .inputs = PORTS({"input"}),
    .outputs = PORTS({"output", TYPE_U}), .infer = infer, .prepare = prepare, .propose = propose);

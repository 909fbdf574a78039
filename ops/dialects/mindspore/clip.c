#include "ops/dialects/mindspore/shared/mindspore.h"

typedef struct {
    float min, max;
} attrs;

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    if (!(a->min <= a->max))
        return fail_attribute(ctx, "max",
                              "min is %g and max is %g; give a max that is not below min",
                              (double)a->min, (double)a->max);
    return mindspore_clamp_plan(ctx, node, plan, a->min, a->max);
}

const op_def mindspore_clip[] = {
    {
        .name = "Clip",
        .summary = "x, raised to min and lowered to max.",
        .notes = "Both bounds default to 0, where ONNX has none. INT32 takes them rounded toward "
                 "zero. NaN gives min, as in MindSpore 2.10 and Lite's x86-64 build; ONNX keeps "
                 "it. Equal bounds run here; Lite refuses them.",
        .verified = MINDSPORE_BOTH_RUN,
        .meaning = "clip",
        MINDSPORE_UNARY(ON_IEEE_FLOATS | ON_I32),
        .attrs = ATTRS(attrs,
                       {ATTR(attrs, min, ATTR_ANY_F32), .fallback = "0", .doc = "The lower bound.",
                        .samples = "-1|0|-2.5|0.3"},
                       {ATTR(attrs, max, ATTR_ANY_F32), .fallback = "0",
                        .doc = "The upper bound; not below min.", .samples = "1|6|2.5|0.7"}),
        .prepare = prepare,
    },
    {0},
};

#include "ops/core/claim.h"
#include "ops/dialects/tflite/shared/detection_post_process.h"

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const detection_options *o = node->attrs;
    if (!o->use_regular_nms && o->max_classes_per_detection > 1)
        return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", "max_classes_per_detection",
                        "with several classes for a box, TFLite Micro's kernel writes them to the "
                        "wrong places, even past its outputs; give 1");
    return node->def->prepare(ctx, node, plan);
}

const op_claim micro_detection_claims[] = {
    {"tflite.TFLite_Detection_PostProcess", .types = {ON_F32, ON_F32}, .prepare = prepare},
    {0},
};

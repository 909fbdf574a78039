#include "ops/verify/hypotheses/known.h"

#include <string.h>

#define LOST_IN_LITE "MindSpore Lite's loader drops this operator's activation."

/* The operators' notes tell of the same behaviour. A runtime that has an arithmetic needs no row:
 * `compare` runs that, and names it. */
static const struct {
    const char *op, *cause, *sentence;
} behaviours[] = {
    {"mindspore.Log1p", "naive-log1p", "The CPU kernel of MindSpore 2.10 does this."},
    {"mindspore.SubFusion", "activation-dropped", LOST_IN_LITE},
    {"mindspore.DivFusion", "activation-dropped", LOST_IN_LITE},
    {"mindspore.ExpFusion", "attribute-ignored",
     "MindSpore Lite drops the scale where there is a shift, and the base where the scale is 1."},
    {"mindspore.FloorDiv", "truncation", "MindSpore Lite's INT32 kernel does this."},
    {"mindspore.FloorDiv", "other-operator", "MindSpore Lite's INT32 kernel rounds toward zero."},
    {"mindspore.Round", "other-formula",
     "On x86-64, MindSpore Lite's scalar tail sends ties away from zero."},
    {"mindspore.Rsqrt", "approximation",
     "On x86-64, MindSpore Lite's vector loop returns the processor's 12-bit estimate."},
    {"mindspore.Cos", "approximation",
     "On x86-64, MindSpore Lite's vector loop reduces x in FP32, so its error grows with x."},
    {"mindspore.Log", "special-values",
     "On x86-64, MindSpore Lite's vector loop gives finite numbers for zero, infinity and NaN."},
};

const char *known_behaviour(const op_node *node, const char *cause)
{
    for (size_t i = 0; i < COUNT_OF(behaviours); i++)
        if (strcmp(behaviours[i].op, node->name) == 0 && strcmp(behaviours[i].cause, cause) == 0)
            return behaviours[i].sentence;
    return NULL;
}

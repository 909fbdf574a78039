/* Without VNNI, x86-64 multiplies UINT8 by INT8 with one instruction that adds each two
 * neighbouring products and saturates their sum at 16 bits. The zero points are made up for
 * afterwards. */
#include "ops/arithmetics/onnxruntime/builds.h"
#include "ops/arithmetics/onnxruntime/sums/patches.h"
#include "ops/quant/wide.h"

typedef struct {
    patch_plan patches;
    integer_recipe recipe;
} saturating_plan;

static void finish(const patch_plan *patches, const op_node *node, const patch *p)
{
    const integer_recipe *r = &((const saturating_plan *)patches)->recipe;
    const contraction *c = &patches->c;
    const tensor *out = &node->out[0];
    float zero_points[SUM_COLUMNS] = {0};
    for (size_t i = 0; r->weight_zero_points && i < p->terms.column_count; i++)
        zero_points[i] = (float)r->weight_zero_points[p->channel + i];
    integer_sums sums;
    p->kernels->sum_saturated_pairs(&p->terms, p->term_count, (float)r->input_zero_point,
                                    zero_points, &sums);
    for (size_t i = 0; i < p->terms.column_count; i++) {
        for (size_t l = 0; l < p->lane_count; l++) {
            const size_t at = patch_output(patches, p, i, l);
            const int64_t bias = c->has_bias
                                     ? tensor_integer(&node->in[c->bias_port],
                                                      bias_index(c, node, p->channel + i, at))
                                     : 0;
            int32_t result = (int32_t)(sums.at[i][l] + (uint32_t)bias);
            if (r->rescalers)
                result = code_from(
                    &r->range, rescale_wide(&r->rescalers[p->channel + i], result, "", NULL), NULL);
            element_set_bits(out->dtype, out->data, at, (uint64_t)result);
        }
    }
}

/* Weights of 7 bits, which the quantizer's reduce_range gives, cannot saturate. */
static bool are_weights_small(const tensor *weights)
{
    enum { LARGEST_SAFE = 64 };
    const int8_t *codes = weights->dtype == DT_I8 ? weights->data : NULL;
    for (size_t i = 0, count = tensor_count(weights); codes && i < count; i++)
        if (codes[i] < -LARGEST_SAFE || codes[i] > LARGEST_SAFE)
            return false;
    return codes != NULL;
}

/* QLinearConv has a kernel for these that widens to 16 bits first. */
static bool is_plain_depthwise(const contraction *c, const integer_recipe *recipe)
{
    for (size_t i = 1; recipe->weight_zero_points && i < c->groups; i++)
        if (recipe->weight_zero_points[i] != recipe->weight_zero_points[0])
            return false;
    return c->depth == 1 && c->columns == 1;
}

bool plan_saturated_pairs(op_ctx *ctx, const op_node *node, op_plan *plan, const contraction *c,
                          const integer_recipe *recipe)
{
    const tensor *input = &node->in[c->input.port], *weights = &node->in[c->weights.port];
    /* ConvInteger multiplies the weights by the image, and the others the input by the weights. */
    const bool has_weights_first = is_convolution(node) && !recipe->rescalers;
    const tensor *left = has_weights_first ? weights : input;
    const tensor *right = has_weights_first ? input : weights;
    if (left->dtype != DT_U8 || right->dtype != DT_I8 || tensor_count(&node->out[0]) == 0 ||
        c->depth == 0 || are_weights_small(weights) ||
        (is_convolution(node) && !has_weights_first && is_plain_depthwise(c, recipe)))
        return true;
    const bool pads_with_zeros = node->arithmetic.faults & FAULT_ZERO_PADDING;
    const saturating_plan own = {{*c, has_weights_first ? 1 : c->depth,
                                  pads_with_zeros ? 0 : (float)recipe->input_zero_point, finish},
                                 *recipe};
    *plan = (op_plan){ctx_copy(ctx, &own, sizeof own), execute_patches};
    return plan->state != NULL;
}

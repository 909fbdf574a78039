/* The order in which a session applies its rewrites. */
#include "ops/arithmetics/onnxruntime/rewrites/rules.h"

/* It goes through each level until nothing changes, but at most this often. */
enum { MOST_ROUNDS = 10 };

static rewrite_rule *const basic_level[] = {
    keep_dequantizers_unfolded,
    fuse_reciprocal_product,
    fold_into_convolution,
    merge_double_pairs,
    merge_equal_quantizers,
    fuse_product_and_bias,
    fuse_gelu,
    fuse_layer_normalization,
    quantize_before_moves,
    quantize_after_moves,
    quantize_float_parameters,
    NULL,
};

static rewrite_rule *const extended_level[] = {
    drop_clamp_before_quantizer, make_pair_unsigned,  fuse_qdq_group, fuse_weight_only_product,
    fuse_scaled_integer_product, fuse_scaled_product, NULL,
};

static bool apply_level(graph_editor *e, rewrite_rule *const *rules)
{
    bool has_changed = e->has_changed;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        e->has_changed = false;
        for (rewrite_rule *const *rule = rules; *rule; rule++)
            if (!editor_apply(e, *rule))
                return false;
        if (!e->has_changed)
            break;
        has_changed = true;
    }
    e->has_changed = has_changed;
    return true;
}

bool rewrite_as_onnxruntime(graph_editor *e)
{
    return apply_level(e, basic_level) && apply_level(e, extended_level) &&
           editor_apply(e, mark_isolated_half) && editor_apply(e, widen_half) &&
           editor_apply(e, skip_cast_to_half);
}

/* The rewrites of a default session that can change numbers. It has many more, which only move
 * values or save time. docs/onnxruntime.md describes each. */
#pragma once

#include "ops/arithmetics/onnxruntime/builds.h"
#include "ops/graph/editor.h"

/* qdq_pairs.c: where QuantizeLinear and DequantizeLinear stand. */
rewrite_rule keep_dequantizers_unfolded, merge_equal_quantizers, merge_double_pairs,
    quantize_before_moves, quantize_after_moves, drop_clamp_before_quantizer, make_pair_unsigned;

/* qdq_weights.c: constants that the session quantizes or repacks itself. */
rewrite_rule quantize_float_parameters, fuse_weight_only_product;

/* qdq_groups.c */
rewrite_rule fuse_qdq_group;

/* products.c: what joins a convolution or a matrix product. */
rewrite_rule fold_into_convolution, fuse_product_and_bias, fuse_scaled_integer_product,
    fuse_scaled_product;

/* formulas.c: several nodes that become one. */
rewrite_rule fuse_reciprocal_product, fuse_gelu, fuse_layer_normalization;

/* half.c */
rewrite_rule mark_isolated_half, widen_half, skip_cast_to_half;

/* The inputs of QuantizeLinear and DequantizeLinear. */
enum { VALUES, SCALE, ZERO_POINT };

/* The inputs of Conv, Gemm and MatMul. */
enum { INPUT, WEIGHTS, BIAS };

/* Each takes the operator of ONNX or that of com.microsoft, and NULL. */
bool is_quantize(const edited_node *node);
bool is_dequantize(const edited_node *node);

/* The DequantizeLinear that writes this input of the node, or NULL. */
edited_node *dequantizer_at(const graph_editor *e, const edited_node *node, size_t position);

/* Whether any QuantizeLinear reads the node's output. */
bool is_quantized_anywhere(const graph_editor *e, const edited_node *node);

/* The datatype of the integers that a QuantizeLinear writes, or a DequantizeLinear reads. */
dtype codes_type(const graph_editor *e, const edited_node *node);

/* Whether it has one element, and a rank of 0 or 1. */
bool is_single(const graph_editor *e, size_t t);

/* Whether it is such a tensor and a constant. */
bool constant_number(graph_editor *e, size_t t, double *number);

size_t add_number(graph_editor *e, dtype type, double number);

/* The other input of a node that has two. */
size_t other_input(const edited_node *node, size_t t);

/* The node again, with other inputs. */
node_recipe same_node(const edited_node *node, tensor_list inputs);

/* editor_add_node and editor_replace, with a Cast of `source`. */
size_t add_cast(graph_editor *e, edited_node *anchor, size_t source, dtype to);
bool replace_by_cast(graph_editor *e, edited_node *anchor, size_t t, size_t source, dtype to);

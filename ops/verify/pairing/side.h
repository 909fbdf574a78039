/* One of two models that are compared. It runs node by node, so that any of its values can be
 * replaced, and any node changed. */
#pragma once

#include "ops/verify/pairing/values.h"
#include "ops/verify/unroll.h"

/* What a node does, as far as the pairing cares. */
typedef enum {
    NODE_OTHER,
    NODE_MOVES, /* gives its first input's values in another shape, order or datatype */
    NODE_PADS,
    NODE_QUANTIZES,
    NODE_STARTS_LAYER /* sums products: a convolution, a product of matrices, a recurrent layer */
} node_role;

node_role role_of_node(const graph_node *node);

/* Empty for an operator that opserve lacks. */
const char *meaning_of_node(const graph_node *node);

/* The list ends with NULL. */
bool node_means_any(const graph_node *node, const char *const *meanings);

typedef struct {
    const graph *graph; /* an unrolled run */
    const op_arithmetic *arithmetics;
    const bool *is_needed; /* by node */
    bool *fell_back;       /* by node */
    /* The rest go by tensor. */
    tensor *values;        /* of the model's own run */
    quantization *codings; /* of codes, even where an ONNX file gives that only to their readers */
    bool *is_signal;       /* it follows from the values of the model's inputs */
    /* Converters fuse, split and fold nodes within a layer, but keep what goes into the next one.
     * That is a layer's end, as is an output of the model. */
    bool *is_layer_end;
    bool *is_output;
} model_side;

/* Runs the model. */
bool side_start(op_ctx *ctx, const unrolled_run *run, model_side *side);

/* Tensor `t` of `values`, which go by the side's tensors, with the quantization of its codes. */
static inline tensor side_view(const model_side *side, const tensor *values, size_t t)
{
    tensor view = values[t];
    view.quant = side->codings[t];
    return view;
}

/* A copy of `values`. NULL on failure. */
tensor *side_copy(op_ctx *ctx, const model_side *side, const tensor *values);

/* Node `index` as a call on `values`. */
bool side_call(op_ctx *ctx, const model_side *side, size_t index, const tensor *values,
               op_call *call);

/* Executes the node on `call`, or if that is NULL on `values`, and puts its outputs there. */
bool side_execute(op_ctx *ctx, const model_side *side, size_t index, const op_call *call,
                  tensor *values);

/* The same, but where `values` give the node what `earlier` did, it takes the outputs from those.
 */
bool side_redo(op_ctx *ctx, const model_side *side, size_t index, const tensor *earlier,
               tensor *values);

/* The node that writes tensor `t`, or NULL. */
static inline const graph_node *side_writer(const model_side *side, size_t t)
{
    const size_t index = side->graph->tensors[t].producer;
    return index == NOWHERE ? NULL : &side->graph->nodes[index];
}

/* The node that computes the values of `t`, which later ones may have moved or quantized. NOWHERE
 * if those are an input's. */
size_t side_layer(const model_side *side, size_t t);

/* An input as the file declares it, but with the quantization that an ONNX file gives to its
 * reader. */
tensor input_as_read(op_ctx *ctx, const graph *g, size_t input);

/* What the codes stand for that the model first makes of an input, from its file alone. All numbers
 * if it does not quantize that input at once. */
real_range range_of_input(op_ctx *ctx, const graph *g, size_t input);

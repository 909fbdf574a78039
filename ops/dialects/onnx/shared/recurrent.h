/* What RNN, GRU and LSTM have in common. An operator's `variant` is its number of gates. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"

enum { RNN_GATES = 1, GRU_GATES = 3, LSTM_GATES = 4 };

enum {
    RECURRENT_X,
    RECURRENT_W,
    RECURRENT_R,
    RECURRENT_BIAS,
    RECURRENT_LENGTHS,
    RECURRENT_INITIAL_H,
    RECURRENT_INITIAL_C, /* LSTM alone has these two */
    RECURRENT_PEEPHOLES,
};

enum { RECURRENT_FORWARD, RECURRENT_REVERSE, RECURRENT_BOTH_WAYS };

/* One that an operator lacks is 0. */
typedef struct {
    int direction;
    int64_t hidden_size;
    const char *activations;
    real_list activation_alpha, activation_beta;
    float clip;
    bool layout, input_forget, linear_before_reset;
} recurrent_attrs;

#define RECURRENT_FLAG(field, doc_)                                                                \
    {                                                                                              \
        ATTR(recurrent_attrs, field, ATTR_BOOL), .fallback = "0", .doc = (doc_)                    \
    }
#define RECURRENT_LAYOUT RECURRENT_FLAG(layout, "The batch comes first in X, the states and Y.")
#define RECURRENT_ATTRS(activations_doc)                                                           \
    {ATTR(recurrent_attrs, direction, ATTR_ENUM), .fallback = "forward",                           \
     .names = NAMES("forward", "reverse", "bidirectional"), .doc = "Which way X is read."},        \
        {ATTR(recurrent_attrs, hidden_size, ATTR_INT), .optional = true, .min = 1,                 \
         .max = INT32_MAX, .doc = "The size of the state; taken from R if left out."},             \
        {ATTR(recurrent_attrs, activations, ATTR_TEXT), .optional = true,                          \
         .doc = (activations_doc)},                                                                \
        {ATTR(recurrent_attrs, activation_alpha, ATTR_REALS), .optional = true,                    \
         .doc = "One for each activation that takes an alpha, in order."},                         \
        {ATTR(recurrent_attrs, activation_beta, ATTR_REALS), .optional = true,                     \
         .doc = "One for each activation that takes a beta, in order."},                           \
    {                                                                                              \
        ATTR(recurrent_attrs, clip, ATTR_F32), .optional = true, .samples = "100|100|0.5",         \
                                               .doc = "Bounds the magnitude of each gate's sum."   \
    }

#define RECURRENT_INPUTS                                                                           \
    {"X", .doc = "[steps, batch, input size]"},                                                    \
        {"W", .doc = "[directions, gates * hidden size, input size]"},                             \
        {"R", .doc = "[directions, gates * hidden size, hidden size]"},                            \
        {"B", TYPE_T, PORT_OPTIONAL,                                                               \
         "[directions, 2 * gates * hidden size]: W's biases, then R's"},                           \
        {"sequence_lens", TYPE_U, PORT_OPTIONAL, "How many steps each batch item has."},           \
    {                                                                                              \
        "initial_h", TYPE_T, PORT_OPTIONAL, "[directions, batch, hidden size]"                     \
    }
#define RECURRENT_OUTPUTS                                                                          \
    {"Y", .doc = "[steps, directions, batch, hidden size]"},                                       \
    {                                                                                              \
        "Y_h", TYPE_T, PORT_OPTIONAL                                                               \
    }

#define RECURRENT_NOTES                                                                            \
    " Write activations with commas between, those of the second direction last. They are Relu, "  \
    "Tanh, Sigmoid, Affine, LeakyRelu, ThresholdedRelu, ScaledTanh, HardSigmoid, Elu, Softsign "   \
    "and Softplus. Y is 0 past an item's length, and so are the last states of an item of length " \
    "0. FP16 and BF16 are computed in FP32, the states too."
#define RECURRENT_TOLERANCE WITHIN(1e-4, 1e-5)

/* Any may be SIZE_UNKNOWN during inference. */
typedef struct {
    int64_t steps, batch, input, hidden, directions, gates;
} recurrent_sizes;

/* Checks the inputs' shapes. With `transposes_weights`, W and R have their gates on the last axis.
 */
bool read_recurrent_sizes(op_ctx *ctx, const op_node *node, bool transposes_weights,
                          recurrent_sizes *s);

/* Sets the outputs' shapes, the work and the tolerance. */
bool infer_recurrent_outputs(op_ctx *ctx, op_node *node, const recurrent_sizes *s);

/* The products that a direction needs. Each takes rows in the float_lane() of X. */
typedef enum {
    PRODUCT_OF_INPUT, /* all steps * batch rows of X, by W */
    PRODUCT_OF_STATE, /* `batch` rows by R; without linear_before_reset, by GRU's first two gates */
    PRODUCT_OF_RESET_STATE, /* and then by its third */
    RECURRENT_PRODUCTS
} recurrent_product;

typedef struct {
    bool (*multiply)(op_ctx *ctx, const op_node *node, const void *state, size_t direction,
                     recurrent_product which, const void *rows, void *sums);
    const void *state;
    const row_kernel *sigmoid, *tanh; /* optional: a framework's own, in place of ours */
} recurrent_weights;

/* For a plan's `execute`. */
bool run_recurrent(op_ctx *ctx, const op_node *node, const recurrent_sizes *s,
                   const recurrent_weights *weights);

/* The functions of an op_def whose weights are floats. */
bool onnx_infer_recurrent(op_ctx *ctx, op_node *node);
bool onnx_prepare_recurrent(op_ctx *ctx, const op_node *node, op_plan *plan);
void onnx_propose_recurrent(op_draft *draft);

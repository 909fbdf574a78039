/* The LSTM cell, with its optional parts: peepholes, a projection, layer normalization, and an
 * input gate that is coupled to the forget gate. */
#pragma once

#include "ops/dialects/tflite/shared/recurrent.h"

/* For op_def. The operator's `variant` is its recurrence_form. */
bool infer_lstm(op_ctx *ctx, op_node *node);
bool prepare_lstm(op_ctx *ctx, const op_node *node, op_plan *plan);
void propose_lstm(op_draft *draft);

/* clang-format off */
#define LSTM_GATE_PORTS(before, after, type, flags, layout)                                        \
    {before "input" after, type, PORT_OPTIONAL | (flags), layout},                                 \
    {before "forget" after, type, flags, layout},                                                  \
    {before "cell" after, type, flags, layout},                                                    \
    {before "output" after, type, flags, layout}

#define LSTM_WEIGHT_PORTS(prefix)                                                                  \
    LSTM_GATE_PORTS(prefix "input_to_", "_weights", TYPE_U, 0, "[cells, depth]"),                  \
    LSTM_GATE_PORTS(prefix "recurrent_to_", "_weights", TYPE_U, 0, "[cells, outputs]"),            \
    {prefix "cell_to_input_weights", TYPE_V, PORT_OPTIONAL, "[cells]"},                            \
    {prefix "cell_to_forget_weights", TYPE_V, PORT_OPTIONAL, "[cells]"},                           \
    {prefix "cell_to_output_weights", TYPE_V, PORT_OPTIONAL, "[cells]"},                           \
    LSTM_GATE_PORTS(prefix, "_gate_bias", TYPE_W, PORT_IGNORES_QUANTIZATION, "[cells]"),           \
    {prefix "projection_weights", TYPE_U, PORT_OPTIONAL, "[outputs, cells]"},                      \
    {prefix "projection_bias", TYPE_W, PORT_OPTIONAL | PORT_IGNORES_QUANTIZATION, "[outputs]"}

#define LSTM_STATE_PORTS(prefix)                                                                   \
    {prefix "output_state", TYPE_T, PORT_STATE, "[batch, outputs]"},                               \
    {prefix "cell_state", TYPE_X, PORT_STATE, "[batch, cells]"}

#define LSTM_NORM_PORTS                                                                            \
    LSTM_GATE_PORTS("", "_layer_norm_coefficients", TYPE_X, PORT_OPTIONAL, "[cells]")

#define LSTM_TYPES                                                                                 \
    [TYPE_T] = {.accepted = ON_F32 | ON_I8, .quantized = ON_I8 | ON_I16},                          \
    [TYPE_U] = {.accepted = ON_F32 | TFLITE_BYTES, .quantized = TFLITE_BYTES},                     \
    [TYPE_V] = {.accepted = ON_F32 | TFLITE_CODES, .quantized = TFLITE_CODES},                     \
    [TYPE_W] = {.accepted = ON_F32 | ON_I32 | ON_I64},                                             \
    [TYPE_X] = {.accepted = ON_F32 | ON_I16, .quantized = ON_I16}

#define LSTM_ATTRS                                                                                 \
    RECURRENT_ATTRS,                                                                               \
    {ATTR(recurrent_attrs, cell_clip, ATTR_F32), .fallback = "0", .samples = "0|10|0.7",           \
     .doc = "Above 0, the largest magnitude of the cell state."},                                  \
    {ATTR(recurrent_attrs, proj_clip, ATTR_F32), .fallback = "0", .samples = "0|0.4",              \
     .doc = "Above 0, the largest magnitude of the projection."}

#define LSTM_INTERMEDIATE_ATTRS                                                                    \
    {ATTR(recurrent_attrs, intermediate_scales, ATTR_REALS), .optional = true,                     \
     .doc = "For integer input, the scales of the node's five intermediate tensors: each gate "    \
            "before layer normalization, then the output before the projection."},                 \
    {ATTR(recurrent_attrs, intermediate_zero_points, ATTR_INTS), .optional = true,                 \
     .doc = "Their zero points. Of five, only the last is used."}
/* clang-format on */

#define LSTM_NOTES RECURRENT_NOTES "Without its weights, the input gate is 1 less the forget gate. "
#define INTEGER_LSTM_NOTES                                                                         \
    "INT8 input has 16-bit gates and cell state, and its activation is always TANH. "

/* The rest is for the files that compute the cell. */

typedef enum { INPUT_GATE, FORGET_GATE, CELL_GATE, OUTPUT_GATE, GATE_COUNT } lstm_gate;
enum { OUTPUT_STATE, CELL_STATE };

/* From a direction's first weights on. The cell gate has no peephole. */
enum {
    LSTM_INPUT_WEIGHTS = 0,
    LSTM_RECURRENT_WEIGHTS = 4,
    LSTM_PEEPHOLES = 8,
    LSTM_BIASES = 11,
    LSTM_PROJECTION = 15,
    LSTM_PROJECTION_BIAS = 16,
};

enum { LSTM_NORM_PORT = 20, HIDDEN_INTERMEDIATE = GATE_COUNT, INTERMEDIATE_COUNT };

extern const cell_kind lstm_cell_kind;

/* One direction of a node whose shapes are known. */
typedef struct {
    size_t first_port;
    size_t batches, cells, outputs;
    bool has_input_gate;
} lstm_layout;

lstm_layout lstm_layout_of(const op_node *node, const direction *d);

/* Each is NULL if the node lacks it. */
const tensor *lstm_peephole(const op_node *node, size_t first_port, lstm_gate gate);
const tensor *lstm_norm(const op_node *node, lstm_gate gate);

bool float_lstm_plan(op_ctx *ctx, const op_node *node, op_plan *plan);

enum { BYTE_GATE_INTERMEDIATES = 3 * GATE_COUNT };

/* Whether a node with integer input selects the kernel with 8-bit gates. */
bool has_byte_gates(const op_node *node);
bool byte_gate_lstm_plan(op_ctx *ctx, const op_node *node, op_plan *plan);

enum { NO_CELL_LIMIT = -1, LSTM_VECTOR_BLOCK = 16 };

/* What differs between the integer kernels. Gates enter their curves with 12 fractional bits, and
 * leave with 15. */
typedef struct {
    int32_t (*logistic)(int32_t gate);
    int32_t (*tanh)(int32_t code, int exponent); /* the code's scale is 2^exponent */
    ratio_precision precision;
    bool clamps_recurrent_product; /* to INT16, before it is added to the input's */
    rescaler kept, admitted;       /* forget gate * cell state; input gate * cell gate */
    rescaler hidden;               /* output gate * tanh(cell state) */
    int32_t hidden_zero_point;
    int32_t cell_limit; /* or NO_CELL_LIMIT */
    /* In whole blocks of so many elements, vector loops send the ties of these steps upward. Each
     * is 0 where there is no such loop. */
    size_t peephole_block, norm_block, projection_block;
} integer_lstm_rules;

/* Refuses a cell state whose scale is no power of two from 2^-15 to 2^-9. */
bool find_cell_exponent(op_ctx *ctx, const op_node *node, int *exponent);

/* TensorFlow Lite's on x86-64, for a node with integer input. */
bool usual_lstm_rules(op_ctx *ctx, const op_node *node, integer_lstm_rules *rules);

bool integer_lstm_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                       const integer_lstm_rules *rules);

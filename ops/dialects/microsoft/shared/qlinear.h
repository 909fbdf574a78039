/* The QLinear operators. Each tensor of 8-bit codes has a scale and, at the next port, a zero
 * point. The codes are TYPE_T and the scales TYPE_U. */
#pragma once

#include "ops/dialects/microsoft/shared/microsoft.h"
#include "ops/families/pipeline.h"

#define SCALE_PORT(name)                                                                           \
    {                                                                                              \
        name, TYPE_U, PORT_VALUE                                                                   \
    }
#define ZERO_POINT_PORT(name, flags)                                                               \
    {                                                                                              \
        name, TYPE_T, PORT_VALUE | (flags)                                                         \
    }
#define QLINEAR_TYPES .types = {[TYPE_T] = {ONNX_BYTES}, [TYPE_U] = {ON_F32}}

/* The ports of an operator with one tensor of codes, and of one with two. */
enum { UNARY_INPUT_SCALE = 1, UNARY_OUTPUT_SCALE = 3 };
enum { BINARY_A, BINARY_A_SCALE, BINARY_B = 3, BINARY_B_SCALE, BINARY_OUTPUT_SCALE = 6 };

#define QLINEAR_BINARY_PORTS                                                                       \
    .inputs = PORTS({"A"}, SCALE_PORT("A_scale"), ZERO_POINT_PORT("A_zero_point", PORT_OPTIONAL),  \
                    {"B"}, SCALE_PORT("B_scale"), ZERO_POINT_PORT("B_zero_point", PORT_OPTIONAL),  \
                    SCALE_PORT("C_scale"), ZERO_POINT_PORT("C_zero_point", PORT_OPTIONAL)),        \
    .outputs = PORTS({"C"})
#define QLINEAR_ACTIVATION_PORTS                                                                   \
    .inputs = PORTS({"X"}, SCALE_PORT("X_scale"), ZERO_POINT_PORT("X_zero_point", PORT_OPTIONAL),  \
                    SCALE_PORT("Y_scale"), ZERO_POINT_PORT("Y_zero_point", PORT_OPTIONAL)),        \
    .outputs = PORTS({"Y"})

/* A code q stands for scale * (q - zero_point). */
typedef struct {
    float scale;
    int32_t zero_point; /* 0 if that input is left out */
    dtype type;         /* the output's, which all the codes share */
} coding;

coding coding_at(const op_node *node, size_t scale_port);

/* Refuses a scale or a zero point, which are the PORT_VALUE inputs, that is not one value. */
bool check_codings(op_ctx *ctx, const op_node *node);

/* Each is in FP32, and records its steps. Ties go to even before the zero point is added. */
float dequantize_code(const coding *from, int32_t code, op_trace *trace);
int32_t quantize_real(const coding *to, float value, op_trace *trace);

/* The last step of a formula whose `value` includes the zero point, so that ties go to an even
 * code. See nearest_code. */
int32_t round_to_code(dtype type, float value, op_trace *trace);

/* The same value under another coding. Equal codings keep the code, whatever their scale. */
int32_t recode(const coding *from, const coding *to, int32_t code, op_trace *trace);

/* That for every byte. */
void fill_recoding_table(const coding *from, const coding *to, uint8_t table[256]);

/* Adds a stage that dequantizes `codes` by one scale and one zero point, which may be absent. */
pipe_value pipeline_dequantize(pipeline *p, pipe_value codes, pipe_value scale,
                               pipe_value zero_point);

/* A plan that looks up function(dequantized input, alpha), quantized. */
typedef float activation_fn(float x, float alpha);
bool qlinear_activation_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                             activation_fn *function, float alpha);

/* For op_def.infer, where the output has the input's shape, or that of both broadcast. */
bool infer_qlinear_unary(op_ctx *ctx, op_node *node);
bool infer_qlinear_binary(op_ctx *ctx, op_node *node);

/* For op_def.propose: fills a scale with about `typical`, and the zero point after it. With `ties`
 * the scale is a power of two. Returns the scale. */
double draft_coding(op_draft *draft, size_t scale_port, double typical, bool ties);

/* Whether this draft should have many results on a tie. */
bool draft_wants_ties(op_draft *draft);

/* For op_def.propose of a unary operator whose results are about `gain` times its inputs. */
void draft_unary_codings(op_draft *draft, double gain);

/* For op_def.propose: gives A and B shapes that broadcast. */
void draft_binary_shapes(op_draft *draft);

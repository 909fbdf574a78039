#include "ops/dialects/microsoft/shared/qlinear.h"

#include "ops/kernels/float_codes.h"
#include "ops/kernels/linear.h"

coding coding_at(const op_node *node, size_t scale_port)
{
    const tensor *zero_point = &node->in[scale_port + 1];
    return (coding){(float)tensor_real(&node->in[scale_port], 0),
                    tensor_is_present(zero_point) ? (int32_t)tensor_integer(zero_point, 0) : 0,
                    node->out[0].dtype};
}

bool check_codings(op_ctx *ctx, const op_node *node)
{
    for (size_t i = 0; i < node->input_count; i++)
        if ((port_at(node->def->inputs, i)->flags & PORT_VALUE) &&
            !require_one_number(ctx, &node->in[i]))
            return false;
    return true;
}

float dequantize_code(const coding *from, int32_t code, op_trace *trace)
{
    const float value = from->scale * (float)code_centred(code, from->zero_point, "input", trace);
    trace_f32(trace, "dequantized", value, "times the scale, %.9g", from->scale);
    return value;
}

int32_t quantize_real(const coding *to, float value, op_trace *trace)
{
    enum { BEYOND_ANY_CODE = 1024 };
    const float quotient = value / to->scale;
    trace_f32(trace, "quotient", quotient, "over the output's scale, %.9g", to->scale);
    /* NaN becomes the lowest code. */
    const int32_t rounded =
        (int32_t)rintf(fminf(fmaxf(quotient, -BEYOND_ANY_CODE), BEYOND_ANY_CODE));
    trace_integer(trace, "rounded", rounded, "to the nearest whole number, ties to even");
    const code_range range = {to->zero_point, (int32_t)dtype_min(to->type),
                              (int32_t)dtype_max(to->type), to->type};
    return code_from(&range, rounded, trace);
}

int32_t round_to_code(dtype type, float value, op_trace *trace)
{
    const int32_t code = nearest_code(value, (float)dtype_min(type), (float)dtype_max(type));
    trace_integer(trace, "output", code, "the nearest code, ties to even, saturated to %s",
                  dtype_name(type));
    return code;
}

int32_t recode(const coding *from, const coding *to, int32_t code, op_trace *trace)
{
    if (from->scale != to->scale || from->zero_point != to->zero_point)
        return quantize_real(to, dequantize_code(from, code, trace), trace);
    trace_integer(trace, "output", code, "copied, since the scales and zero points are equal");
    return code;
}

void fill_recoding_table(const coding *from, const coding *to, uint8_t table[256])
{
    for (int32_t code = (int32_t)dtype_min(from->type), end = code + 256; code < end; code++)
        table[(uint8_t)code] = (uint8_t)recode(from, to, code, NULL);
}

pipe_value pipeline_dequantize(pipeline *p, pipe_value codes, pipe_value scale,
                               pipe_value zero_point)
{
    static const int32_t zero = 0;
    const tensor *from = pipeline_tensor(p, codes);
    zero_point = tensor_is_present(pipeline_tensor(p, zero_point))
                     ? pipeline_cast(p, zero_point, DT_I32)
                     : pipeline_constant(p, "zero_point", DT_I32, &zero);
    const elementwise_spec spec = {.row = KERNEL(p->ctx->isa, linear)->dequantize[from->dtype]};
    return pipeline_elementwise(p, "(code - zero point) * scale", &spec,
                                VALUES(codes, scale, zero_point),
                                pipeline_scratch(p, "dequantized", DT_F32, from->shape));
}

typedef struct {
    coding from, to;
    activation_fn *function;
    float alpha;
} activation;

static int32_t activate(const void *args, const int32_t *codes, size_t position, op_trace *trace)
{
    const activation *a = args;
    const float value = a->function(dequantize_code(&a->from, codes[0], trace), a->alpha);
    trace_f32(trace, "activated", value, "the function of that, in FP32");
    return quantize_real(&a->to, value, trace);
}

bool qlinear_activation_plan(op_ctx *ctx, const op_node *node, op_plan *plan,
                             activation_fn *function, float alpha)
{
    const activation a = {coding_at(node, UNARY_INPUT_SCALE), coding_at(node, UNARY_OUTPUT_SCALE),
                          function, alpha};
    return elementwise_plan(
        ctx, node, plan,
        &(elementwise_spec){.formula = activate, ARGS(a), .operands = {{node->in}}});
}

bool infer_qlinear_unary(op_ctx *ctx, op_node *node)
{
    return check_codings(ctx, node) && infer_like_input(ctx, node);
}

bool infer_qlinear_binary(op_ctx *ctx, op_node *node)
{
    tensor codes[] = {node->in[BINARY_A], node->in[BINARY_B]};
    op_node view = node_with_inputs(node, codes, COUNT_OF(codes));
    return check_codings(ctx, node) && infer_broadcast(ctx, &view);
}

double draft_coding(op_draft *draft, size_t scale_port, double typical, bool ties)
{
    tensor *scale = &draft->in[scale_port], *zero_point = scale + 1;
    double value = typical * rng_real(draft->rng, 0.5, 2);
    value = ties ? ldexp(1, ilogb(value)) : (float)value;
    scale->shape = zero_point->shape = (shape){0};
    draft_values(draft, scale, value, value);
    const double middle = (double)dtype_min(zero_point->dtype) + 128;
    const double spread = !draft->is_example && rng_one_in(draft->rng, 4) ? 128 : 30;
    draft_values(draft, zero_point, middle - spread, middle + spread);
    return value;
}

bool draft_wants_ties(op_draft *draft)
{
    return draft->is_example || rng_one_in(draft->rng, 3);
}

void draft_unary_codings(op_draft *draft, double gain)
{
    const bool ties = draft_wants_ties(draft);
    const double scale = draft_coding(draft, UNARY_INPUT_SCALE, 0.05, ties);
    /* Quantizers often give the output its input's scale, which puts many means on a tie. */
    draft_coding(draft, UNARY_OUTPUT_SCALE, scale * gain, ties);
    if (gain == 1 && rng_one_in(draft->rng, 3))
        draft_values(draft, &draft->in[UNARY_OUTPUT_SCALE], scale, scale);
}

void draft_binary_shapes(op_draft *draft)
{
    tensor codes[] = {draft->in[BINARY_A], draft->in[BINARY_B]};
    op_draft view = draft_with_inputs(draft, codes, COUNT_OF(codes));
    propose_broadcast(&view);
    draft->in[BINARY_A] = codes[0];
    draft->in[BINARY_B] = codes[1];
}

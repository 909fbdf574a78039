#include <math.h>

#include "ops/dialects/onnx/shared/linear.h"
#include "ops/families/sweep.h"
#include "ops/kernels/linear.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[1].shape = node->out[2].shape = (shape){0};
    return infer_like_input(ctx, node);
}

typedef struct {
    float scale, zero_point;
} spanning;

static spanning span_of(isa set, const tensor *x, op_trace *trace)
{
    float range[2] = {0, 0};
    KERNEL(set, linear)->widen_range(tensor_count(x), x->data, range);
    trace_constant_f32(trace, "min", range[0], "the least of x and 0");
    trace_constant_f32(trace, "max", range[1], "the greatest of x and 0");
    float scale = range[0] == range[1] ? 1 : (range[1] - range[0]) / UINT8_MAX;
    float zero_point = rintf(fmaxf(0, fminf(-range[0] / scale, UINT8_MAX)));
    trace_constant_f32(trace, "y_scale", scale, "(max - min) / 255");
    trace_constant(trace, "y_zero_point", (int64_t)zero_point,
                   "-min / y_scale, to the nearest even");
    return (spanning){scale, zero_point};
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    spanning s = span_of(ctx->isa, &node->in[0], NULL);
    *(float *)node->out[1].data = s.scale;
    *(uint8_t *)node->out[2].data = (uint8_t)s.zero_point;
    const void *operands[] = {node->in[0].data, &s.scale, &s.zero_point};
    return sweep_run(ctx, state, operands, node->out[0].data);
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    trace_element(trace, &node->in[0], index);
    spanning s = span_of(trace->ctx->isa, &node->in[0], trace);
    const double operands[] = {tensor_real(&node->in[0], index), s.scale, s.zero_point};
    trace_quantization(&(linear_args){.precision = DT_F32, .codes = DT_U8}, operands, trace);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const shape *whole = &node->in[0].shape;
    const sweep_port scalar = {{0}, DT_F32, DT_F32},
                     operands[] = {{*whole, DT_F32, DT_F32}, scalar, scalar};
    const sweep *s = sweep_prepare(ctx, KERNEL(ctx->isa, linear)->quantize[DT_U8], NULL, operands,
                                   COUNT_OF(operands), &(sweep_port){*whole, DT_U8, DT_U8});
    *plan = (op_plan){s, execute, trace_one};
    return s != NULL;
}

const op_def onnx_dynamic_quantize_linear[] = ONNX_VERSIONS(
    (SINCE(11, ON_F32)), .name = "DynamicQuantizeLinear",
    .summary = "x as UINT8, with the scale and zero point that span its values and 0.",
    .notes = "y_scale is (max - min) / 255 in FP32, or 1 if x is empty or all zeros. NaN is left "
             "out of the range and gives code 0; in onnxruntime it spoils the range, in a way that "
             "depends on its position.",
    .verified = ONNX_VERIFIED ONNX_EVALUATOR_RUN, .meaning = "dynamic_quantize_linear",
    .inputs = PORTS({"x"}), .outputs = PORTS({"y", TYPE_U}, {"y_scale"}, {"y_zero_point", TYPE_U}),
    .types[TYPE_U] = {ON_U8}, .infer = infer, .prepare = prepare);

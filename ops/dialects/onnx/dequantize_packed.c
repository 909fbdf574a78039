#include <inttypes.h>

#include "ops/dialects/onnx/shared/gguf_blocks.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/axes.h"
#include "ops/families/shape_rules.h"
#include "ops/kernels/nan.h"

enum { WORK_PER_ELEMENT = 16 };

typedef struct {
    int format, output_dtype;
    int_list shape;
} attrs;

static const gguf_format *format_of(const attrs *a)
{
    return &gguf_formats[a->format];
}

/* The last axis holds whole blocks. */
static shape packed_shape(const gguf_format *format, const shape *y)
{
    int64_t bytes = size_product(y->dims[y->rank - 1] / format->elements, format->bytes);
    for (int axis = 0; axis < y->rank - 1; axis++)
        bytes = size_product(bytes, y->dims[axis]);
    return SHAPE_OF(bytes);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    const gguf_format *format = format_of(a);
    const int_argument sizes = argument_named(node, "shape");
    tensor *y = &node->out[0];
    if (!format->decode)
        return fail_key(
            ctx, ERR_UNSUPPORTED, "/attributes", "format",
            "opserve lacks the codebook of %s; give a format other than iq1, iq2 or iq3",
            gguf_format_names[a->format]);
    y->dtype = onnx_dtype(a->output_dtype);
    if (!dtype_in(y->dtype, ON_FLOATS))
        return fail_attribute(ctx, "output_dtype",
                              "output_dtype is not FLOAT, FLOAT16, BFLOAT16 or DOUBLE; give one");
    if (!argument_as_shape(ctx, y, &sizes, 0, &y->shape))
        return false;
    if (y->shape.rank == 0 || y->shape.dims[y->shape.rank - 1] % format->elements != 0)
        return fail_attribute(
            ctx, "shape", "shape is %s; end it with a multiple of %" PRId64 ", a block of %s",
            shape_phrase(&y->shape).text, format->elements, gguf_format_names[a->format]);
    return require_shaped(ctx, &node->in[0], packed_shape(format, &y->shape),
                          "just the bytes of the blocks in `shape`");
}

static void decode_blocks(void *state, size_t begin, size_t end, size_t worker)
{
    const op_node *node = *(const op_node **)state;
    const gguf_format *format = format_of(node->attrs);
    const tensor *y = &node->out[0];
    const size_t elements = (size_t)format->elements;
    for (size_t block = begin; block < end; block++) {
        const uint8_t *bytes = (const uint8_t *)node->in[0].data + block * (size_t)format->bytes;
        for (size_t i = 0; i < elements; i++)
            element_set_real(y->dtype, y->data, block * elements + i,
                             settled_f64(format->decode(bytes, i)));
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const size_t elements = (size_t)format_of(node->attrs)->elements;
    return parallel_for(ctx, tensor_count(&node->out[0]) / elements, elements * WORK_PER_ELEMENT,
                        decode_blocks, (void *)&node);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    shape y = SHAPE_OF(draft->is_example ? 1 : draft_size(draft), 0);
    draft_set_int(draft, "output_dtype", onnx_datatype_number(draft->out[0].dtype));
    draft_set_ints(draft, "shape", y.dims, 2);
    if (draft->is_example)
        draft_set_text(draft, "format", "gguf:q4_0");
    const attrs *a = draft_attrs(draft);
    if (!a)
        return;
    y.dims[1] = format_of(a)->elements * (draft->is_example ? 1 : rng_between(draft->rng, 1, 2));
    draft_set_ints(draft, "shape", y.dims, 2);
    draft_input(draft, 0, packed_shape(format_of(a), &y), 0, UINT8_MAX);
}

const op_def onnx_dequantize_packed[] = ONNX_VERSIONS(
    (SINCE(29, ON_FLOATS)), .name = "DequantizePacked",
    .summary = "The values of a tensor whose bytes are blocks in one of GGUF's formats.",
    .notes = "Each value is decoded in FP32, and then converted. The seven formats iq1, iq2 and "
             "iq3, which index large codebooks, are unsupported.",
    .verified = ONNX_EVALUATOR_VERIFIED, .meaning = "dequantize_packed",
    .inputs = PORTS({"x", TYPE_U, .doc = "The blocks, end to end."}), .outputs = PORTS({"y"}),
    .types[TYPE_U].accepted = ON_U8,
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, format, ATTR_ENUM), .names = gguf_format_names,
                    .doc = "The layout of a block."},
                   {ATTR(attrs, shape, ATTR_INTS), .max = INT64_MAX,
                    .doc = "The output's shape. Its last axis holds whole blocks."},
                   {ATTR(attrs, output_dtype, ATTR_ENUM), .names = onnx_datatype_names,
                    .fallback = "FLOAT", .doc = "The output's datatype."}),
    .infer = infer, .prepare = prepare, .propose = propose);

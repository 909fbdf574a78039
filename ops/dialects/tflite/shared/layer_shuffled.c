#include "ops/dialects/tflite/shared/layer_shuffled.h"

#include <inttypes.h>

#include "ops/dialects/tflite/shared/operands.h"

enum { INPUT, FILTER, BIAS, INPUT_COUNT };
enum { BLOCK_ROWS = 4, BLOCK_DEPTH = 16, SIGN_BIT = 0x80 };

static bool check_operands(op_ctx *ctx, const op_node *node)
{
    const tensor *in = node->in;
    if (in->dtype != DT_U8)
        return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", "weights_format",
                        "input is %s, but shuffled weights are for UINT8; give DEFAULT",
                        dtype_name(in->dtype));
    if (!tensor_is_present(&in[BIAS]))
        return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                    "input 2, bias, is left out, on which the kernel for shuffled weights "
                    "crashes; give zeros");
    return check_layer_types(ctx, node, DT_U8, ON_I32);
}

bool infer_shuffled_layer(op_ctx *ctx, op_node *node)
{
    layer_attrs attrs = *(const layer_attrs *)node->attrs;
    attrs.weights_format = 0;
    op_node plain = *node;
    plain.attrs = &attrs;
    plain.declared_output = DT_I16;
    if (!check_operands(ctx, node) || !infer_tflite_layer(ctx, &plain))
        return false;
    node->work = plain.work;
    node->out[1].shape = node->in[INPUT].shape;
    return true;
}

static bool require_zero_point(op_ctx *ctx, const tensor *t, int32_t assumed)
{
    return tensor_zero_point(t) == assumed ||
           fail_key(ctx, ERR_UNSUPPORTED, t->path, "quantization",
                    "%s has zero_point %d, which the kernel for shuffled weights ignores; give %d",
                    t->name, tensor_zero_point(t), assumed);
}

static bool check_sizes(op_ctx *ctx, const op_node *node)
{
    const tensor *input = &node->in[INPUT], *filter = &node->in[FILTER];
    if (size_on(filter, 0) % BLOCK_ROWS != 0 || size_on(filter, 1) % BLOCK_DEPTH != 0)
        return fail_shape(ctx, filter, "shuffled weights have shape %s; give multiples of [%d, %d]",
                          shape_phrase(&filter->shape).text, BLOCK_ROWS, BLOCK_DEPTH);
    const size_t rows = tensor_count(input) / (size_t)size_on(filter, 1);
    return rows == 1 || rows == BLOCK_ROWS ||
           fail_key(ctx, ERR_UNSUPPORTED, input->path, "shape",
                    "input has %zu rows, for which the kernel for shuffled weights writes nothing; "
                    "give 1 or %d",
                    rows, BLOCK_ROWS);
}

/* Where a matrix's element lies once each `height` rows are interleaved in runs of BLOCK_DEPTH. */
static size_t shuffled_position(size_t row, size_t column, size_t height, size_t depth)
{
    const size_t band = row / height * height * depth, run = column / BLOCK_DEPTH * height;
    return band + (run + row % height) * BLOCK_DEPTH + column % BLOCK_DEPTH;
}

/* The optimized kernel adds the products of columns 8 apart in 16 bits. */
static bool may_overflow_pair(const uint8_t *run)
{
    bool may = false;
    for (size_t i = 0; i < BLOCK_DEPTH / 2; i++)
        may |= run[i] == SIGN_BIT && run[i + BLOCK_DEPTH / 2] == SIGN_BIT;
    return may;
}

/* The usual UINT8 codes, row by row. NULL on failure. */
static uint8_t *unshuffle(op_ctx *ctx, const tensor *filter, shuffled_kernel kernel)
{
    const size_t units = (size_t)size_on(filter, 0), depth = (size_t)size_on(filter, 1);
    uint8_t *codes = ctx_alloc(ctx, units, depth);
    for (size_t row = 0; codes && row < units; row++) {
        for (size_t column = 0; column < depth; column += BLOCK_DEPTH) {
            const uint8_t *run =
                (const uint8_t *)filter->data + shuffled_position(row, column, BLOCK_ROWS, depth);
            if (kernel == SHUFFLED_OPTIMIZED && may_overflow_pair(run)) {
                error_set(ctx, ERR_UNSUPPORTED, "/arithmetic", NULL,
                          "two shuffled weights 8 apart are stored as 128, on which the optimized "
                          "kernel can overflow; avoid that code, or give another arithmetic");
                return NULL;
            }
            for (size_t i = 0; i < BLOCK_DEPTH; i++)
                codes[row * depth + column + i] = run[i] ^ SIGN_BIT;
        }
        if (!ctx_check_time(ctx))
            return NULL;
    }
    return codes;
}

typedef struct {
    op_plan plain;
    shuffled_kernel kernel;
    uint8_t *weights; /* unshuffled, if they were known to `prepare` */
} shuffled_plan;

/* The node with its weights in the usual order. */
typedef struct {
    op_node node;
    tensor in[INPUT_COUNT];
} plain_layer;

static bool describe_plain(op_ctx *ctx, const op_node *node, const shuffled_plan *p,
                           plain_layer *plain)
{
    plain->node = *node;
    plain->node.in = plain->in;
    plain->node.output_count = 1;
    for (size_t i = 0; i < INPUT_COUNT; i++)
        plain->in[i] = node->in[i];
    if (!node->in[FILTER].data)
        return true;
    plain->in[FILTER].data = p->weights ? p->weights : unshuffle(ctx, &node->in[FILTER], p->kernel);
    return plain->in[FILTER].data != NULL;
}

static void fill_workspace(const op_node *node)
{
    const size_t depth = (size_t)size_on(&node->in[FILTER], 1);
    const size_t rows = tensor_count(node->in) / depth;
    const uint8_t *input = node->in[INPUT].data;
    uint8_t *workspace = node->out[1].data;
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < depth; column++)
            workspace[shuffled_position(row, column, rows, depth)] =
                input[row * depth + column] ^ SIGN_BIT;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const shuffled_plan *p = state;
    plain_layer plain;
    fill_workspace(node);
    return describe_plain(ctx, node, p, &plain) &&
           p->plain.execute(ctx, &plain.node, p->plain.state);
}

static void trace_plain(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const shuffled_plan *p = state;
    plain_layer plain;
    if (describe_plain(trace->ctx, node, p, &plain))
        p->plain.trace(&plain.node, p->plain.state, index, trace);
}

bool plan_shuffled_layer(op_ctx *ctx, const op_node *node, op_plan *plan, shuffled_kernel kernel)
{
    if (!require_filled_inputs(ctx, node) || !check_sizes(ctx, node) ||
        !require_zero_point(ctx, &node->in[INPUT], SIGN_BIT) ||
        !require_zero_point(ctx, &node->in[FILTER], SIGN_BIT) ||
        !require_zero_point(ctx, node->out, 0))
        return false;
    if (kernel == SHUFFLED_OPTIMIZED && layer_activation(node) != FUSED_NONE)
        return refuse_layer_arithmetic(
            ctx, node, "with shuffled weights and a fused activation, which that kernel ignores");
    shuffled_plan *p = ctx_zeroed(ctx, 1, sizeof *p);
    if (!p)
        return false;
    p->kernel = kernel;
    plain_layer plain;
    if (!describe_plain(ctx, node, p, &plain))
        return false;
    p->weights = plain.in[FILTER].data;
    *plan = (op_plan){p, execute, trace_plain};
    const layer_rounding how = usual_layer_rounding(node);
    return plan_layer(ctx, &plain.node, &p->plain, &how);
}

void draft_shuffled_layer(op_draft *draft)
{
    const int64_t rows = rng_one_in(draft->rng, 2) ? 1 : BLOCK_ROWS;
    const int64_t units = BLOCK_ROWS * (1 + (draft_size(draft) - 1) / BLOCK_ROWS);
    const int64_t depth = BLOCK_DEPTH * (1 + (draft_size(draft) - 1) / BLOCK_DEPTH);
    tensor *in = draft->in;
    in[INPUT] = (tensor){.dtype = DT_U8, .shape = {2, {rows, depth}}};
    in[FILTER] = (tensor){.dtype = DT_U8, .shape = {2, {units, depth}}};
    in[BIAS] = (tensor){.dtype = DT_I32, .shape = {1, {units}}};
    draft->out[0] = (tensor){.dtype = DT_I16};
    /* A power of two makes ties common. */
    const double rough = rng_real(draft->rng, 0.001, 0.02);
    const double scale = rng_one_in(draft->rng, 3) ? ldexp(1, ilogb(rough)) : (float)rough;
    draft_quantize(draft, &in[INPUT], 0x1p-7, SIGN_BIT);
    draft_quantize(draft, &in[FILTER], scale, SIGN_BIT);
    draft_quantize(draft, &in[BIAS], 0x1p-7 * scale, 0);
    draft_values(draft, &in[BIAS], -20000, 20000);
    draft_quantize(draft, draft->out, 0x1p-12, 0);
    draft_unset(draft, "quantized_bias_type");
}

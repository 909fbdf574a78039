#include "ops/dialects/onnx/shared/code_packing.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    tensor *y = &node->out[0];
    code_packing p;
    y->dtype = onnx_dtype(((const packing_attrs *)node->attrs)->output_type);
    if (!dtype_in(y->dtype, ON_U8 | ON_U32))
        return fail_attribute(ctx, "output_type", "output_type is no word; give UINT8 or UINT32");
    y->shape = node->in[0].shape;
    if (y->shape.rank == RANK_UNKNOWN)
        return true;
    if (!read_code_packing(ctx, node, y->dtype, &p))
        return false;
    y->shape.dims[p.axis] = packed_words(&p, y->shape.dims[p.axis]);
    points_estimate(node, (double)(p.word_bits + 2 * p.group_size));
    return true;
}

static bool check_codes(op_ctx *ctx, const op_node *node, const void *args, const void **surveyed)
{
    return require_integers_within(ctx, &node->in[0], 0,
                                   (int64_t)((const code_packing *)args)->radix - 1);
}

static real_sum word_at(const point *at)
{
    const code_packing *p = at->args;
    const tensor *x = &at->node->in[0];
    const size_t codes = (size_t)x->shape.dims[p->axis],
                 words = (size_t)at->node->out[0].shape.dims[p->axis];
    const size_t inner = shape_product(&x->shape, p->axis + 1, x->shape.rank);
    const uint8_t *line =
        (const uint8_t *)x->data + at->index / inner / words * codes * inner + at->index % inner;
    const size_t first_bit = (size_t)at->at[p->axis] * p->word_bits;
    uint64_t word = 0;
    for (size_t group = first_bit / p->width; group * p->width < first_bit + p->word_bits;
         group++) {
        uint64_t number = 0;
        for (size_t i = smaller(codes, (group + 1) * p->group_size); i > group * p->group_size; i--)
            number = number * p->radix + line[(i - 1) * inner];
        const size_t start = group * p->width;
        word |= start < first_bit ? number >> (first_bit - start) : number << (start - first_bit);
    }
    return (real_sum){(double)(word & dtype_max(at->node->out[0].dtype))};
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    code_packing p;
    return read_code_packing(ctx, node, node->out[0].dtype, &p) &&
           points_plan(ctx, plan,
                       &(point_spec){word_at, check_codes, (double)p.word_bits, ARGS(p)});
}

static void propose(op_draft *draft)
{
    const shape x = draft_shape(draft, 1, MAX_RANK);
    draft_input(draft, 0, x, 0, (double)draft_code_packing(draft, x.rank, DT_U8).radix - 1);
}

const op_def onnx_pack_codes[] = ONNX_VERSIONS(
    (SINCE(29, ON_U8)), .name = "Pack",
    .summary = "Lays small codes end to end in words along one axis, lowest bit first.",
    .notes = "A code that is too large is refused. Each line starts a new word.",
    .verified = ONNX_EVALUATOR_VERIFIED, .meaning = "pack_codes", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y", TYPE_U}), .types[TYPE_U].accepted = ON_U8 | ON_U32,
    .attrs = ATTRS(packing_attrs, PACKING_ATTRS,
                   {ATTR(packing_attrs, output_type, ATTR_ENUM), .names = onnx_datatype_names,
                    .fallback = "UINT8", .samples = "UINT8|UINT32", .doc = "The words' datatype."}),
    .infer = infer, .prepare = prepare, .propose = propose);

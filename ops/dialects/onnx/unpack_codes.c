#include "ops/dialects/onnx/shared/code_packing.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *x = &node->in[0];
    code_packing p;
    int64_t count;
    if (!read_size(ctx, &node->in[1], 0, &count))
        return false;
    if (x->shape.rank == RANK_UNKNOWN)
        return true;
    if (!read_code_packing(ctx, node, x->dtype, &p))
        return false;
    shape words = node->out[0].shape = x->shape;
    words.dims[p.axis] = packed_words(&p, count);
    node->out[0].shape.dims[p.axis] = count;
    points_estimate(node, (double)p.width);
    return require_shaped(ctx, x, words, "just the words that hold `count` codes");
}

/* The number of the group that element `index` of the output lies in. */
static uint64_t number_at(const op_node *node, const code_packing *p, size_t index)
{
    const tensor *x = &node->in[0];
    const size_t words = (size_t)x->shape.dims[p->axis],
                 codes = (size_t)node->out[0].shape.dims[p->axis];
    const size_t inner = shape_product(&x->shape, p->axis + 1, x->shape.rank);
    const size_t line = index / inner / codes * words * inner + index % inner;
    const size_t first_bit = index / inner % codes / p->group_size * p->width;
    uint64_t number = 0;
    for (size_t i = first_bit / p->word_bits; i * p->word_bits < first_bit + p->width; i++) {
        const uint64_t word = element_bits(x->dtype, x->data, line + i * inner);
        const size_t start = i * p->word_bits;
        number |= start < first_bit ? word >> (first_bit - start) : word << (start - first_bit);
    }
    return number & (((uint64_t)1 << p->width) - 1);
}

static bool check_numbers(op_ctx *ctx, const op_node *node, const void *args, const void **surveyed)
{
    const code_packing *p = args;
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(&node->out[0]); i < count && keep_going(&pace, 8); i++)
        if (number_at(node, p, i) >= p->limit)
            return fail_data(
                ctx, &node->in[0],
                "the group of code %zu is radix^group_size or more; give what Pack wrote", i);
    return ctx_check_time(ctx);
}

static real_sum code_at(const point *at)
{
    const code_packing *p = at->args;
    uint64_t number = number_at(at->node, p, at->index);
    for (size_t digit = (size_t)at->at[p->axis] % p->group_size; digit > 0; digit--)
        number /= p->radix;
    return (real_sum){(double)(number % p->radix)};
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    code_packing p;
    return read_code_packing(ctx, node, node->in[0].dtype, &p) &&
           points_plan(ctx, plan, &(point_spec){code_at, check_numbers, (double)p.width, ARGS(p)});
}

static void propose(op_draft *draft)
{
    const dtype word = draft->in[0].dtype;
    shape x = draft_shape(draft, 1, 3);
    const code_packing p = draft_code_packing(draft, x.rank, word);
    const int64_t count = x.dims[p.axis];
    x.dims[p.axis] = packed_words(&p, count);
    draft_input(draft, 0, x, 0, (double)dtype_max(word));
    draft_list(draft, &draft->in[1], &count, 1);
    draft->in[1].shape.rank = 0;
}

const op_def onnx_unpack_codes[] = ONNX_VERSIONS(
    (SINCE(29, ON_U8 | ON_U32)), .name = "Unpack", .summary = "The codes that Pack laid in words.",
    .notes = "The last word's spare bits are not read.", .verified = ONNX_EVALUATOR_VERIFIED,
    .meaning = "unpack_codes",
    .inputs = PORTS({"X"}, {"count", TYPE_V, PORT_VALUE, "How many codes a line has."}),
    .outputs = PORTS({"Y", TYPE_U}), .types[TYPE_U].accepted = ON_U8,
    .types[TYPE_V].accepted = ON_I64, .attrs = ATTRS(packing_attrs, PACKING_ATTRS), .infer = infer,
    .prepare = prepare, .propose = propose);

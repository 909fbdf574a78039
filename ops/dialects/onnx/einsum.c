/* The operands are multiplied from left to right. Each step is one batch of matrix products, and
 * sums over the labels that nothing later needs. */
#include "ops/dialects/onnx/shared/equation.h"
#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/lanes.h"
#include "ops/families/matrix_product.h"
#include "ops/families/shape_rules.h"
#include "ops/families/strided.h"

typedef struct {
    const char *equation;
} attrs;

/* An operand or a step's result, in the lane. It lacks a label of size 1, or one it broadcasts. */
typedef struct {
    const void *data;
    label_set labels;
    size_t steps[LABEL_COUNT];
} factor;

typedef struct {
    op_ctx *ctx;
    const op_node *node;
    equation equation;
    label_set *needed_after; /* by operand: the labels of later ones and of the output */
    dtype lane;
    bool is_dry; /* it only adds up `work` */
    double work;
} evaluation;

static factor layout_of(const tensor *t, const subscripts *s)
{
    factor f = {0};
    size_t strides[MAX_RANK];
    shape_strides(&t->shape, strides);
    for (int axis = 0; axis < s->rank; axis++) {
        if (t->shape.dims[axis] == 1)
            continue;
        f.labels |= label_bit(s->labels[axis]);
        f.steps[s->labels[axis]] += strides[axis];
    }
    return f;
}

static size_t volume(const evaluation *e, label_set labels)
{
    int64_t product = 1;
    for (; labels; labels &= labels - 1)
        product = size_product(product, e->equation.sizes[__builtin_ctzll(labels)]);
    return (size_t)product;
}

static bool list_labels(const evaluation *e, const label_set groups[3], subscripts *order)
{
    order->rank = 0;
    for (int i = 0; i < 3; i++) {
        for (label_set rest = groups[i]; rest; rest &= rest - 1) {
            if (order->rank == MAX_RANK)
                return fail_key(
                    e->ctx, ERR_UNSUPPORTED, "/attributes", "equation",
                    "a step would have more than %d axes, which opserve lacks; give the "
                    "operands in another order",
                    MAX_RANK);
            order->labels[order->rank++] = (unsigned char)__builtin_ctzll(rest);
        }
    }
    return true;
}

static shape shape_of(const equation *e, const subscripts *s)
{
    shape found = {s->rank};
    for (int axis = 0; axis < s->rank; axis++)
        found.dims[axis] = e->sizes[s->labels[axis]];
    return found;
}

static bool copy_in_order(const evaluation *e, const factor *f, const subscripts *order, void *to)
{
    strided_move move = {.extent = shape_of(&e->equation, order)};
    for (int axis = 0; axis < order->rank; axis++)
        move.steps[axis] = f->steps[order->labels[axis]];
    return strided_copy(e->ctx, &move, dtype_size(e->lane), f->data, &move.extent, to);
}

/* A dense copy whose axes are the labels of three groups. NULL on failure. */
static const void *as_matrices(const evaluation *e, const factor *f, const label_set groups[3])
{
    subscripts order;
    void *copy =
        ctx_alloc(e->ctx, volume(e, groups[0] | groups[1] | groups[2]), dtype_size(e->lane));
    return copy && list_labels(e, groups, &order) && copy_in_order(e, f, &order, copy) ? copy
                                                                                       : NULL;
}

/* Replaces `a` by its product with `b`, summed over the labels that are not `needed`. */
static bool contract(evaluation *e, factor *a, const factor *b, label_set needed)
{
    const label_set batch = a->labels & b->labels & needed,
                    depth = (a->labels | b->labels) & ~needed;
    const label_set rows = a->labels & ~b->labels & needed,
                    columns = b->labels & ~a->labels & needed;
    const matrix_sizes sizes = {e->lane, volume(e, batch), volume(e, rows), volume(e, depth),
                                volume(e, columns)};
    subscripts order;
    if (!list_labels(e, (label_set[]){batch, rows, columns}, &order))
        return false;
    tensor product = {.dtype = e->lane, .shape = shape_of(&e->equation, &order)};
    e->work += (double)tensor_count(&product) * ((double)sizes.depth + 1);
    if (!e->is_dry) {
        const void *left = as_matrices(e, a, (label_set[]){batch, rows, depth});
        const void *right = left ? as_matrices(e, b, (label_set[]){batch, depth, columns}) : NULL;
        if (!right || !tensor_allocate(e->ctx, &product) ||
            !multiply_matrices(e->ctx, e->node, &sizes, left, right, product.data))
            return false;
    }
    *a = layout_of(&product, &order);
    a->data = product.data;
    return true;
}

/* Input `index`, summed over the labels that are not `needed`. */
static bool load(evaluation *e, size_t index, label_set needed, factor *f)
{
    const tensor *t = &e->node->in[index];
    *f = layout_of(t, &e->equation.operands[index]);
    if (!e->is_dry && !(f->data = lane_input(e->ctx, t, e->lane)))
        return false;
    uint64_t one = 1;
    if (dtype_is_float(e->lane))
        element_set_real(e->lane, &one, 0, 1);
    return !(f->labels & ~needed) || contract(e, f, &(factor){&one}, needed);
}

static bool evaluate(evaluation *e, factor *result)
{
    if (!load(e, 0, e->needed_after[0], result))
        return false;
    for (size_t i = 1; i < e->node->input_count; i++) {
        factor next;
        if (!load(e, i, result->labels | e->needed_after[i], &next) ||
            !contract(e, result, &next, e->needed_after[i]))
            return false;
    }
    return true;
}

static bool start(op_ctx *ctx, const op_node *node, evaluation *e)
{
    const dtype type = node->in[0].dtype;
    *e = (evaluation){ctx, node, .lane = dtype_is_float(type) ? float_lane(type) : DT_I64,
                      .needed_after = ctx_alloc(ctx, node->input_count, sizeof(label_set))};
    if (!e->needed_after ||
        !read_equation(ctx, node, ((const attrs *)node->attrs)->equation, &e->equation))
        return false;
    label_set needed = 0;
    for (int axis = 0; axis < e->equation.output.rank; axis++)
        needed |= label_bit(e->equation.output.labels[axis]);
    for (size_t i = node->input_count; i-- > 0;) {
        e->needed_after[i] = needed;
        needed |= layout_of(&node->in[i], &e->equation.operands[i]).labels;
    }
    return true;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    bool are_known = true;
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->in[i].shape.rank == RANK_UNKNOWN)
            return true;
        are_known &= shape_is_known(&node->in[i].shape);
    }
    evaluation e;
    factor result;
    if (!start(ctx, node, &e))
        return false;
    node->out[0].shape = shape_of(&e.equation, &e.equation.output);
    e.is_dry = true;
    if (are_known && !evaluate(&e, &result))
        return false;
    contraction_estimate(ctx, node, &node->in[0], &node->in[0], NULL, 1);
    node->work = e.work;
    return true;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *out = &node->out[0];
    evaluation e;
    factor result;
    if (!start(ctx, node, &e) || !evaluate(&e, &result))
        return false;
    void *values = lane_output(ctx, out, e.lane);
    return values && copy_in_order(&e, &result, &e.equation.output, values) &&
           lane_store(ctx, out, e.lane, values);
}

static bool bound_sums(op_ctx *ctx, const op_node *node, const void *state, double *const *atols)
{
    const double terms = node->work / (double)tensor_count(&node->out[0]);
    return bound_linear_sums(ctx, node, &(op_plan){.execute = execute}, terms, atols[0]);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){.execute = execute, .bound_sums = bound_sums};
    return true;
}

/* Gives the operands shapes that suit the drawn equation. */
static void propose(op_draft *draft)
{
    const attrs *a = draft_attrs(draft);
    int64_t sizes[UINT8_MAX + 1] = {0};
    size_t operand = 0;
    shape s = {0};
    for (const char *c = a ? a->equation : ""; operand < DRAFT_VARIADIC_ROOM; c++) {
        const unsigned char label = (unsigned char)*c;
        if (label == ',' || label == '-' || label == '\0') {
            draft->in[operand] = (tensor){.dtype = draft->in[0].dtype, .shape = s};
            draft_values(draft, &draft->in[operand++], -4, 4);
            s.rank = 0;
            if (label != ',')
                break;
        } else if (label != ' ' && s.rank < MAX_RANK && (label != '.' || c[1] == '.')) {
            sizes[label] =
                sizes[label] > 0 ? sizes[label] : draft_small_size(draft, label == '.' ? 2 : 5);
            s.dims[s.rank++] = sizes[label];
        }
    }
    draft->call.input_count = operand;
}

const op_def onnx_einsum[] = ONNX_VERSIONS(
    (SINCE(12, ONNX_NUMBERS), SINCE(28, ONNX_NUMBERS | ON_BF16)), .name = "Einsum",
    .summary = "Sums of products, over the axes that the equation's output does not name.",
    .notes =
        "The operands are multiplied from left to right. An axis of size 1 broadcasts. Integers "
        "wrap. " SUM_NOTES,
    .verified = ONNX_VERIFIED, .meaning = "einsum",
    .inputs = PORTS({"Inputs", TYPE_T, PORT_VARIADIC}), .outputs = PORTS({"Output"}),
    .attrs =
        ATTRS(attrs, {ATTR(attrs, equation, ATTR_TEXT),
                      .samples = "ij,jk->ik|bhqd,bhkd->bhqk|ij->ji|...ii->...i|ii|ij->|i,i|i,j|"
                                 "...ij,...jk|bi,ijk,bk->bj|ab,cd->da|iij,jk->ki|aB,Bc|ij,ij,ij->j",
                      .doc = "A term for each input, with a letter for each axis, as in NumPy."}),
    .tolerance = SUM_TOLERANCE, .infer = infer, .prepare = prepare, .propose = propose);

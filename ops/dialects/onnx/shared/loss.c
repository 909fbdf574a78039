#include "ops/dialects/onnx/shared/loss.h"

#include "ops/families/blocks.h"
#include "ops/families/lanes.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"
#include "ops/families/softmax.h"

enum { INPUT, TARGET, WEIGHT };
enum { CLASS_AXIS = 1 };

bool onnx_infer_loss(op_ctx *ctx, op_node *node)
{
    const tensor *input = &node->in[INPUT];
    if (!require_rank_between(ctx, input, 2, MAX_RANK))
        return false;
    const shape targets = input->shape.rank == RANK_UNKNOWN
                              ? input->shape
                              : shape_reduced(&input->shape, 1u << CLASS_AXIS, false);
    const bool is_reduced = ((const loss_attrs *)node->attrs)->reduction != LOSS_NONE;
    node->out[0].shape = is_reduced ? (shape){0} : targets;
    if (node->output_count > 1)
        node->out[1].shape = input->shape;
    node->tolerance = sum_tolerance(input->dtype);
    return require_shaped(ctx, &node->in[TARGET], targets, "the input's without its class axis") &&
           require_shaped(ctx, &node->in[WEIGHT], SHAPE_OF(size_on(input, CLASS_AXIS)),
                          "[classes]");
}

static bool is_ignored(const op_node *node, int64_t target, bool ignores_any)
{
    return ignores_any && target == ((const loss_attrs *)node->attrs)->ignore_index;
}

static bool check_targets(op_ctx *ctx, const op_node *node, bool ignores_any)
{
    const tensor *targets = &node->in[TARGET];
    const int64_t classes = node->in[INPUT].shape.dims[CLASS_AXIS];
    pacer pace = {ctx};
    int64_t target;
    for (size_t i = 0, count = tensor_count(targets); i < count && keep_going(&pace, 1); i++)
        if (!is_ignored(node, tensor_integer(targets, i), ignores_any) &&
            !read_position(ctx, targets, i, classes, &target))
            return false;
    return ctx_check_time(ctx);
}

/* Replaces the scores in `t` by their log-softmax over the classes, in the lane. */
static bool take_log_softmax(op_ctx *ctx, const op_node *node, tensor *t)
{
    tensor scores = *t;
    scores.dtype = float_lane(t->dtype);
    if (!(scores.data = (void *)lane_input(ctx, t, scores.dtype)))
        return false;
    *t = scores;
    op_node inner = *node;
    inner.in = &scores;
    inner.out = t;
    op_plan plan;
    return tensor_allocate(ctx, t) &&
           softmax_plan(ctx, &inner, &plan, (softmax_spec){1u << CLASS_AXIS, 1, true}) &&
           plan.execute(ctx, &inner, plan.state);
}

/* `args` says whether ignore_index is given. It finds the log-probabilities, as a tensor. */
static bool survey(op_ctx *ctx, const op_node *node, const void *args, const void **surveyed)
{
    tensor *logs = ctx_copy(ctx, &node->in[INPUT], sizeof *logs);
    *surveyed = logs;
    return logs && check_targets(ctx, node, *(const bool *)args) &&
           (node->def->variant != OF_SCORES || tensor_count(logs) == 0 ||
            take_log_softmax(ctx, node, logs));
}

/* A log-softmax has an absolute error, from the logarithm of its sum. */
static real_sum log_probability(const point *p, size_t index)
{
    real_sum found = one_term(tensor_real(p->surveyed, index));
    found.magnitude += p->node->def->variant == OF_SCORES;
    return found;
}

static void add_loss(const point *p, size_t index, real_sum *loss, double *weight_sum)
{
    const tensor *in = p->node->in;
    const int64_t target = tensor_integer(&in[TARGET], index);
    if (is_ignored(p->node, target, *(const bool *)p->args))
        return;
    const shape *s = &in[INPUT].shape;
    const size_t inner = shape_product(s, CLASS_AXIS + 1, s->rank);
    const size_t line = index / inner * (size_t)s->dims[CLASS_AXIS] + (size_t)target;
    const double weight =
        tensor_is_present(&in[WEIGHT]) ? tensor_real(&in[WEIGHT], (size_t)target) : 1;
    add_scaled(loss, -weight, log_probability(p, line * inner + index % inner));
    *weight_sum += weight;
}

static real_sum loss_at(const point *p)
{
    if (p->output == 1)
        return log_probability(p, p->index);
    const int reduction = ((const loss_attrs *)p->node->attrs)->reduction;
    const size_t end = reduction == LOSS_NONE ? p->index + 1 : tensor_count(&p->node->in[TARGET]);
    real_sum loss = {0};
    double weight = 0;
    for (size_t i = p->index; i < end && keep_going(p->pace, 1); i++)
        add_loss(p, i, &loss, &weight);
    return reduction == LOSS_MEAN ? (real_sum){loss.value / weight, loss.magnitude / fabs(weight)}
                                  : loss;
}

bool onnx_prepare_loss(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const bool ignores_any = node_has_attr(node, "ignore_index");
    const bool is_reduced = ((const loss_attrs *)node->attrs)->reduction != LOSS_NONE;
    const double terms = is_reduced ? (double)tensor_count(&node->in[TARGET]) : 1;
    return points_plan(ctx, plan, &(point_spec){loss_at, survey, terms, ARGS(ignores_any)});
}

void onnx_propose_loss(op_draft *draft)
{
    const shape input = draft_shape(draft, 2, 5);
    const int64_t classes = input.dims[CLASS_AXIS];
    draft_input(draft, INPUT, input, -8, draft->def->variant == OF_SCORES ? 8 : 0);
    draft_input(draft, TARGET, shape_reduced(&input, 1u << CLASS_AXIS, false), 0,
                (double)classes - 1);
    draft_input(draft, WEIGHT, SHAPE_OF(classes), 0.25, 2);
    const loss_attrs *a = draft_attrs(draft);
    const tensor *target = &draft->in[TARGET];
    if (a && target->data && tensor_count(target) > 1)
        element_set_bits(target->dtype, target->data, 1, (uint64_t)a->ignore_index);
    draft_output_count(draft, 1);
}

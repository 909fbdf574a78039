#include "ops/dialects/microsoft/shared/packed_weights.h"

#include <inttypes.h>

#include "ops/families/matmul.h"

enum { A };

bool infer_packed_product(op_ctx *ctx, op_node *node)
{
    const packed_sizes *s = node->attrs;
    const tensor *a = &node->in[A];
    if ((s->block_size & (s->block_size - 1)) != 0)
        return fail_attribute(ctx, "block_size", "block_size is %" PRId64 "; give a power of two",
                              s->block_size);
    if (!require_rank_between(ctx, a, 1, MAX_RANK))
        return false;
    if (sizes_differ(size_of_last(a), s->K))
        return fail_shape(ctx, a,
                          "A has %" PRId64 " values on its last axis, but K is %" PRId64
                          "; make them equal",
                          size_of_last(a), s->K);
    shape *y = &node->out[0].shape;
    *y = a->shape;
    if (y->rank != RANK_UNKNOWN)
        y->dims[y->rank - 1] = s->N;
    contraction_estimate(ctx, node, a, &node->in[1], NULL, (double)s->K);
    return true;
}

bool finish_packed_product(pipeline *p, op_plan *plan, pipe_value a, pipe_value bias,
                           bool (*unpack)(op_ctx *ctx, const op_node *node, const void *state))
{
    enum { INPUT, WEIGHTS, BIAS };
    const op_node *node = p->node;
    const packed_sizes *sizes = node->attrs;
    pipe_value inputs[MOST_STAGE_PORTS];
    for (size_t i = 0; i < node->input_count; i++)
        inputs[i] = i == A ? NO_VALUE : i;
    const pipe_value weights = pipeline_scratch(p, "weight", DT_F32, SHAPE_OF(sizes->N, sizes->K));
    stage *s = pipeline_add(p, "the weights in FP32", (value_list){node->input_count, inputs},
                            VALUES(weights));
    if (!s)
        return false;
    s->plan.execute = unpack;
    bias = pipeline_cast(p, bias, DT_F32);
    const pipe_value y = pipeline_scratch(p, "product", DT_F32, node->out[0].shape);
    if (!(s = pipeline_add(p, "the product", VALUES(a, weights, bias), VALUES(y))))
        return false;
    contraction c =
        matmul_contraction(&s->node, &(matmul){INPUT, WEIGHTS, .transposes_right = true});
    contraction_add_bias(&c, &s->node, BIAS);
    s->is_traced = true;
    pipeline_bound_by(p, s, 1, node->out[0].dtype == DT_F16 ? 0x1p-24 : 0);
    pipeline_deliver(p, pipeline_cast(p, y, node->out[0].dtype), 0);
    return float_contraction_plan(p->ctx, &s->node, &s->plan, &c, PLAIN_FLOATS) &&
           pipeline_finish(p, plan);
}

bool draft_packed_product(op_draft *draft, packed_sizes *sizes)
{
    shape a = draft_shape(draft, 1, 3);
    const int64_t blocks =
        draft->is_example || draft->max_size < 16 ? 1 : rng_between(draft->rng, 1, 7);
    draft_set_int(draft, "K", blocks * draft_size(draft));
    draft_set_int(draft, "N", draft_size(draft));
    const packed_sizes *bound = draft_attrs(draft);
    if (!bound)
        return false;
    *sizes = *bound;
    a.dims[a.rank - 1] = sizes->K;
    draft_input(draft, A, a, -4, 4);
    return true;
}

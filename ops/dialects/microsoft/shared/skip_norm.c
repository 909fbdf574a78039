#include "ops/dialects/microsoft/shared/skip_norm.h"

#include "ops/families/operands.h"
#include "ops/families/pipeline.h"
#include "ops/families/row_norm.h"
#include "ops/kernels/arithmetic.h"

enum { INPUT, SKIP, GAMMA, BETA };
enum { OUTPUT, MEAN, INVERSE_DEVIATION, SUM };

bool infer_skip_norm(op_ctx *ctx, op_node *node)
{
    const tensor *input = &node->in[INPUT], *skip = &node->in[SKIP];
    node->tolerance = sum_tolerance(input->dtype);
    if (!require_rank_between(ctx, input, 2, 3))
        return false;
    for (size_t i = GAMMA; i < node->input_count; i++)
        if (!require_shaped(ctx, &node->in[i], SHAPE_OF(size_of_last(input)), "[hidden size]"))
            return false;
    if (input->shape.rank == RANK_UNKNOWN)
        return true;
    if (size_of_last(input) == 0)
        return fail_shape(ctx, input, "input has no elements on its last axis; give some");
    if (!shape_broadcasts_to(&skip->shape, &input->shape))
        return fail_shape(ctx, skip,
                          "skip has shape %s, but input has %s; give that, or leave the batch out",
                          shape_phrase(&skip->shape).text, shape_phrase(&input->shape).text);
    for (size_t i = 0; i < node->output_count; i++) {
        node->out[i].shape = input->shape;
        if (i == MEAN || i == INVERSE_DEVIATION)
            node->out[i].shape.dims[input->shape.rank - 1] = 1;
    }
    return true;
}

bool prepare_skip_norm(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const tensor *input = &node->in[INPUT];
    const bool is_simplified = node->def->variant == SIMPLIFIED;
    const pipe_value bias = node->input_count - 1;
    const row_kernel *add = KERNEL(ctx->isa, add);
    pipeline p;
    pipeline_start(&p, ctx, node);
    pipe_value sum = pipeline_cast(&p, INPUT, DT_F32);
    sum = pipeline_kernel(&p, "with_skip", add, (real_args){0}, VALUES(sum, SKIP));
    if (tensor_is_present(&node->in[bias]))
        sum = pipeline_kernel(&p, "with_bias", add, (real_args){0}, VALUES(sum, bias));
    if (node->output_count > SUM)
        pipeline_deliver(&p, pipeline_cast(&p, sum, input->dtype), SUM);

    const pipe_value outputs[] = {pipeline_output(&p, OUTPUT), pipeline_output(&p, MEAN),
                                  pipeline_output(&p, INVERSE_DEVIATION)};
    stage *s = pipeline_add(&p, "normalized", VALUES(sum, GAMMA, is_simplified ? NO_VALUE : BETA),
                            (value_list){smaller(node->output_count, COUNT_OF(outputs)), outputs});
    const row_norm_spec spec = {input->shape.rank - 1, ((const norm_attrs *)node->attrs)->epsilon,
                                is_simplified};
    pipeline_bound_by(&p, s, 1, 0);
    return s && row_norm_plan(ctx, &s->plan, &spec) && pipeline_finish(&p, plan);
}

void propose_skip_norm(op_draft *draft)
{
    shape x = draft_shape(draft, 2, 3);
    /* onnxruntime's variance, from one pass, is poor where a row's values are nearly equal. */
    const int64_t hidden = x.dims[x.rank - 1] = draft_size(draft) + (draft->max_size > 8 ? 3 : 0);
    draft_input(draft, INPUT, x, -4, 4);
    draft_input(draft, SKIP,
                x.rank == 3 && rng_one_in(draft->rng, 4) ? SHAPE_OF(x.dims[1], hidden) : x, -4, 4);
    for (size_t i = GAMMA; i < draft->call.input_count; i++)
        draft_input(draft, i, SHAPE_OF(hidden), -2, 2);
    if (!draft->is_example && rng_one_in(draft->rng, 3))
        draft->call.output_count = SUM + 1;
}

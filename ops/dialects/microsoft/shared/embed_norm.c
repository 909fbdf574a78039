#include "ops/dialects/microsoft/shared/embed_norm.h"

#include <inttypes.h>
#include <string.h>

#include "ops/core/cancel.h"
#include "ops/dialects/microsoft/shared/qlinear.h"
#include "ops/families/pipeline.h"
#include "ops/families/row_norm.h"
#include "ops/kernels/arithmetic.h"

enum { OUTPUT, MASK_INDEX, EMBEDDING_SUM };

static bool has_codes(const tensor *in)
{
    return !dtype_is_float(in[WORDS].dtype);
}

static bool check_segments(op_ctx *ctx, const op_node *node)
{
    const tensor *in = node->in;
    const size_t ports[] = {SEGMENTS, FIRST_SCALE + SEGMENTS - WORDS,
                            FIRST_ZERO_POINT + SEGMENTS - WORDS};
    for (size_t i = 0; i < (has_codes(in) ? COUNT_OF(ports) : 1); i++)
        if (tensor_is_present(&in[ports[i]]) != tensor_is_present(&in[SEGMENT_IDS]))
            return fail(ctx, ERR_INPUT_COUNT, "/inputs",
                        "only one of segment_ids and %s is given; give both or neither",
                        in[ports[i]].name);
    return true;
}

bool infer_embed_norm(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    const shape any_matrix = SHAPE_OF(SIZE_UNKNOWN, SIZE_UNKNOWN);
    if (!check_segments(ctx, node) || !check_codings(ctx, node) ||
        !require_shaped(ctx, &in[INPUT_IDS], any_matrix, "[batch, sequence]") ||
        !require_shaped(ctx, &in[WORDS], any_matrix, "[words, hidden size]"))
        return false;
    const int64_t batch = size_on(&in[INPUT_IDS], 0), length = size_on(&in[INPUT_IDS], 1);
    const int64_t hidden = size_on(&in[WORDS], 1);
    if (hidden == 0)
        return fail_shape(ctx, &in[WORDS], "%s has no columns; give some", in[WORDS].name);
    node->tolerance = sum_tolerance(node->out[OUTPUT].dtype);
    for (size_t i = 0; i < node->output_count; i++)
        node->out[i].shape = i == MASK_INDEX ? SHAPE_OF(batch) : SHAPE_OF(batch, length, hidden);
    const tensor *ids = optional_input(node, has_codes(in) ? NO_PORT : POSITION_IDS);
    const int64_t id_rows = ids->shape.rank == 2 && ids->shape.dims[0] == 1 ? 1 : batch;
    return require_shaped(ctx, &in[SEGMENT_IDS], SHAPE_OF(batch, length), "[batch, sequence]") &&
           require_shaped(ctx, &in[EMBED_MASK], SHAPE_OF(batch, length), "[batch, sequence]") &&
           require_shaped(ctx, ids, SHAPE_OF(id_rows, length), "[batch or 1, sequence]") &&
           require_shaped(ctx, &in[POSITIONS], SHAPE_OF(SIZE_UNKNOWN, hidden),
                          "[positions, hidden size]") &&
           require_shaped(ctx, &in[SEGMENTS], SHAPE_OF(SIZE_UNKNOWN, hidden),
                          "[segments, hidden size]") &&
           require_shaped(ctx, &in[EMBED_GAMMA], SHAPE_OF(hidden), "[hidden size]") &&
           require_shaped(ctx, &in[EMBED_BETA], SHAPE_OF(hidden), "[hidden size]");
}

/* Copies, for each token, the row of in[0] that in[1] names, or else that of its position. */
static bool look_up(op_ctx *ctx, const op_node *node, const void *unused)
{
    const tensor *table = &node->in[0], *ids = &node->in[1];
    const int64_t rows = table->shape.dims[0], length = node->out->shape.dims[1];
    if (!tensor_is_present(ids) && length > rows)
        return fail_shape(ctx, table,
                          "%s has %" PRId64 " rows; give one for each of the sequence's %" PRId64
                          " positions",
                          table->name, rows, length);
    if (!require_integers_within(ctx, ids, 0, rows - 1))
        return false;
    const size_t size = (size_t)table->shape.dims[1] * dtype_size(table->dtype);
    pacer pace = {ctx};
    for (size_t token = 0, count = tensor_bytes(node->out) / size;
         token < count && keep_going(&pace, size); token++) {
        const size_t row = tensor_is_present(ids)
                               ? (size_t)tensor_integer(ids, token % tensor_count(ids))
                               : token % (size_t)length;
        memcpy((char *)node->out->data + token * size, (const char *)table->data + row * size,
               size);
    }
    return ctx_check_time(ctx);
}

static bool count_ones(op_ctx *ctx, const op_node *node, const void *unused)
{
    const tensor *mask = node->in;
    int32_t *counts = memset(node->out->data, 0, tensor_bytes(node->out));
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_is_present(mask) ? tensor_count(mask) : 0;
         i < count && keep_going(&pace, 1); i++)
        counts[i / (size_t)mask->shape.dims[1]] += tensor_integer(mask, i) == 1;
    return ctx_check_time(ctx);
}

/* `value`, which is or comes from the input `port`, in FP32. */
static pipe_value as_reals(pipeline *p, pipe_value value, size_t port)
{
    if (!has_codes(p->node->in))
        return pipeline_cast(p, value, DT_F32);
    return pipeline_dequantize(p, value, FIRST_SCALE + port - WORDS,
                               FIRST_ZERO_POINT + port - WORDS);
}

static pipe_value embedded(pipeline *p, size_t table, pipe_value ids)
{
    const tensor *rows = &p->node->in[table];
    const pipe_value found =
        pipeline_scratch(p, rows->name, rows->dtype, p->node->out[OUTPUT].shape);
    stage *s = pipeline_add(p, "looked up", VALUES(table, ids), VALUES(found));
    if (s)
        s->plan.execute = look_up;
    return as_reals(p, found, table);
}

bool prepare_embed_norm(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const row_kernel *add = KERNEL(ctx->isa, add);
    pipeline p;
    pipeline_start(&p, ctx, node);
    if (node->output_count > MASK_INDEX) {
        stage *s = pipeline_add(&p, "the mask's ones", VALUES(EMBED_MASK),
                                VALUES(pipeline_output(&p, MASK_INDEX)));
        if (!s)
            return false;
        s->plan.execute = count_ones;
    }
    const pipe_value words = embedded(&p, WORDS, INPUT_IDS);
    const pipe_value positions =
        embedded(&p, POSITIONS, has_codes(node->in) ? NO_VALUE : POSITION_IDS);
    pipe_value sum =
        pipeline_kernel(&p, "with_position", add, (real_args){0}, VALUES(words, positions));
    if (tensor_is_present(&node->in[SEGMENTS]))
        sum = pipeline_kernel(&p, "with_segment", add, (real_args){0},
                              VALUES(sum, embedded(&p, SEGMENTS, SEGMENT_IDS)));
    if (node->output_count > EMBEDDING_SUM)
        pipeline_deliver(&p, pipeline_cast(&p, sum, node->out[EMBEDDING_SUM].dtype), EMBEDDING_SUM);
    const pipe_value gamma = as_reals(&p, EMBED_GAMMA, EMBED_GAMMA);
    const pipe_value beta = as_reals(&p, EMBED_BETA, EMBED_BETA);
    stage *s = pipeline_add(&p, "normalized", VALUES(sum, gamma, beta),
                            VALUES(pipeline_output(&p, OUTPUT)));
    const row_norm_spec spec = {2, ((const norm_attrs *)node->attrs)->epsilon};
    pipeline_bound_by(&p, s, 1, 0);
    return s && row_norm_plan(ctx, &s->plan, &spec) && pipeline_finish(&p, plan);
}

static void draft_codings(op_draft *draft)
{
    for (size_t i = 0; i < CODED_PORTS; i++) {
        const dtype type = draft->in[WORDS + i].dtype;
        const double middle = (double)dtype_min(draft->in[WORDS].dtype) + 128;
        draft->in[FIRST_SCALE + i].dtype = type == DT_NONE ? DT_NONE : DT_F32;
        draft->in[FIRST_ZERO_POINT + i].dtype = type;
        draft_input(draft, FIRST_SCALE + i, (shape){0}, 0.005, 0.02);
        draft_input(draft, FIRST_ZERO_POINT + i, (shape){0}, middle - 30, middle + 30);
    }
}

void propose_embed_norm(op_draft *draft)
{
    tensor *in = draft->in;
    const int64_t batch = draft_small_size(draft, 3), length = draft_small_size(draft, 5);
    const int64_t words = draft_small_size(draft, 7), hidden = draft_size(draft);
    const double low = has_codes(in) ? (double)dtype_min(in[WORDS].dtype) : -2;
    const double high = has_codes(in) ? (double)dtype_max(in[WORDS].dtype) : 2;
    in[SEGMENTS].dtype = tensor_is_present(&in[SEGMENT_IDS]) ? in[WORDS].dtype : DT_NONE;
    draft_input(draft, INPUT_IDS, SHAPE_OF(batch, length), 0, (double)words - 1);
    draft_input(draft, SEGMENT_IDS, SHAPE_OF(batch, length), 0, 1);
    draft_input(draft, EMBED_MASK, SHAPE_OF(batch, length), 0, 1);
    const shape shapes[CODED_PORTS] = {SHAPE_OF(words, hidden), SHAPE_OF(length, hidden),
                                       SHAPE_OF(2, hidden), SHAPE_OF(hidden), SHAPE_OF(hidden)};
    for (size_t i = 0; i < CODED_PORTS; i++)
        draft_input(draft, WORDS + i, shapes[i], low, high);
    if (has_codes(in)) {
        draft_codings(draft);
        return;
    }
    draft_input(draft, POSITION_IDS, SHAPE_OF(rng_one_in(draft->rng, 2) ? 1 : batch, length), 0,
                (double)length - 1);
    draft_output_count(draft, 1);
    if (draft->call.output_count == 1)
        draft_set_int(draft, "mask_index_type", 0);
}

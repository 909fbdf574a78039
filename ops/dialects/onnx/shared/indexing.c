#include "ops/dialects/onnx/shared/indexing.h"

#include <inttypes.h>

#include "ops/core/cancel.h"
#include "ops/dialects/onnx/shared/scatter_reductions.h"
#include "ops/families/axes.h"

enum { DATA, INDICES, UPDATES };

static bool read_index(op_ctx *ctx, const tensor *indices, size_t at, int64_t size, int64_t *index)
{
    const int64_t given = tensor_integer(indices, at);
    if (given < -size || given >= size)
        return fail_key(ctx, ERR_SHAPE, indices->path, "data",
                        "element %zu of indices is %" PRId64 ", but data has size %" PRId64
                        " on that axis; give %" PRId64 " to %" PRId64,
                        at, given, size, -size, size - 1);
    *index = given < 0 ? given + size : given;
    return true;
}

static bool are_known(int64_t a, int64_t b)
{
    return a != SIZE_UNKNOWN && b != SIZE_UNKNOWN;
}

bool check_element_indices(op_ctx *ctx, const op_node *node)
{
    const shape *data = &node->in[DATA].shape, *own = &node->in[INDICES].shape;
    int axis;
    if (data->rank == RANK_UNKNOWN || own->rank == RANK_UNKNOWN)
        return true;
    if (!resolve_node_axis(ctx, node, &axis))
        return false;
    bool fits = own->rank == data->rank;
    for (int i = 0; fits && i < own->rank; i++)
        fits =
            i == axis || !are_known(own->dims[i], data->dims[i]) || own->dims[i] <= data->dims[i];
    return fits || fail_shape(ctx, &node->in[INDICES],
                              "indices has shape %s, but data has %s; give one rank, and no larger "
                              "size except on axis %d",
                              shape_phrase(own).text, shape_phrase(data).text, axis);
}

bool find_elements(op_ctx *ctx, const op_node *node, int64_t *places)
{
    const shape *data = &node->in[DATA].shape, *own = &node->in[INDICES].shape;
    size_t strides[MAX_RANK];
    int64_t at[MAX_RANK] = {0};
    int axis;
    if (!resolve_node_axis(ctx, node, &axis))
        return false;
    shape_strides(data, strides);
    pacer pace = {ctx};
    for (size_t i = 0, count = shape_count(own); i < count && keep_going(&pace, 1); i++) {
        int64_t index = 0;
        if (!read_index(ctx, &node->in[INDICES], i, data->dims[axis], &index))
            return false;
        places[i] = 0;
        for (int k = 0; k < own->rank; k++)
            places[i] += (k == axis ? index : at[k]) * (int64_t)strides[k];
        for (int k = own->rank - 1; k >= 0 && ++at[k] == own->dims[k]; k--)
            at[k] = 0;
    }
    return ctx_check_time(ctx);
}

void draft_element_indices(op_draft *draft)
{
    const shape data = draft->in[DATA].shape = draft_shape(draft, 1, MAX_RANK);
    const int64_t axis = rng_between(draft->rng, 0, data.rank - 1);
    tensor *indices = &draft->in[INDICES];
    draft_set_int(draft, "axis", draft_spelling(draft, axis, data.rank));
    indices->shape = data;
    for (int i = 0; i < data.rank; i++)
        if (i == axis || rng_one_in(draft->rng, 3))
            indices->shape.dims[i] = rng_between(draft->rng, 1, data.dims[i]);
    const double size = (double)data.dims[axis];
    draft_values(draft, indices, draft_spelling(draft, 0, 1) < 0 ? -size : 0, size - 1);
}

static int batch_dims_of(const op_node *node)
{
    return node->def->attrs ? (int)((const indexing_attrs *)node->attrs)->batch_dims : 0;
}

bool infer_slices(op_ctx *ctx, const op_node *node, shape *slices)
{
    const tensor *indices = &node->in[INDICES];
    const shape *data = &node->in[DATA].shape, *own = &indices->shape;
    const int batch = batch_dims_of(node);
    slices->rank = RANK_UNKNOWN;
    if (!require_rank_between(ctx, &node->in[DATA], batch + 1, MAX_RANK) ||
        !require_rank_between(ctx, indices, batch + 1, MAX_RANK))
        return false;
    if (data->rank == RANK_UNKNOWN || own->rank == RANK_UNKNOWN ||
        size_from_end(own, 0) == SIZE_UNKNOWN)
        return true;
    const int64_t depth = size_from_end(own, 0);
    if (depth > data->rank - batch)
        return fail_shape(ctx, indices,
                          "indices has rows of %" PRId64 " coordinates; give %d at most", depth,
                          data->rank - batch);
    for (int i = 0; i < batch; i++)
        if (are_known(own->dims[i], data->dims[i]) && own->dims[i] != data->dims[i])
            return fail_shape(
                ctx, indices,
                "indices has shape %s, but data has %s; make the first %d sizes equal",
                shape_phrase(own).text, shape_phrase(data).text, batch);
    const int rows = own->rank - 1, first = batch + (int)depth;
    if (!shape_of_rank(ctx, &node->out[0], rows + data->rank - first, slices))
        return false;
    for (int i = 0; i < slices->rank; i++)
        slices->dims[i] = i < rows ? own->dims[i] : data->dims[first + i - rows];
    return true;
}

size_t slice_elements(const op_node *node)
{
    const shape *data = &node->in[DATA].shape;
    return shape_product(
        data, batch_dims_of(node) + (int)size_from_end(&node->in[INDICES].shape, 0), data->rank);
}

bool find_slices(op_ctx *ctx, const op_node *node, int64_t *places)
{
    const tensor *indices = &node->in[INDICES];
    const int batch = batch_dims_of(node), depth = (int)size_from_end(&indices->shape, 0);
    const int64_t *sizes = node->in[DATA].shape.dims + batch;
    const size_t rows = shape_product(&indices->shape, 0, indices->shape.rank - 1);
    const size_t rows_per_batch = shape_product(&indices->shape, batch, indices->shape.rank - 1);
    pacer pace = {ctx};
    for (size_t row = 0, at = 0; row < rows && keep_going(&pace, 1); row++) {
        places[row] = (int64_t)(row / rows_per_batch);
        for (int k = 0; k < depth; k++) {
            int64_t index = 0;
            if (!read_index(ctx, indices, at++, sizes[k], &index))
                return false;
            places[row] = places[row] * sizes[k] + index;
        }
    }
    return ctx_check_time(ctx);
}

void draft_row_indices(op_draft *draft, int batch_dims)
{
    const shape data = draft->in[DATA].shape = draft_shape(draft, batch_dims + 1, MAX_RANK - 1);
    const int depth = (int)rng_between(draft->rng, 1, data.rank - batch_dims);
    tensor *indices = &draft->in[INDICES];
    indices->shape = data;
    indices->shape.rank = batch_dims;
    for (int64_t more = rng_between(draft->rng, 0, 2); more > 0; more--)
        indices->shape.dims[indices->shape.rank++] = rng_between(draft->rng, 1, 3);
    indices->shape.dims[indices->shape.rank++] = depth;
    if (!tensor_allocate(draft->ctx, indices))
        return;
    for (size_t i = 0; i < tensor_count(indices); i++) {
        const int64_t size = data.dims[(size_t)batch_dims + i % (size_t)depth];
        const int64_t index =
            draft_spelling(draft, rng_between(draft->rng, 0, size - 1), (int)size);
        element_set_bits(indices->dtype, indices->data, i, (uint64_t)index);
    }
}

bool check_updates(op_ctx *ctx, const op_node *node, const shape *wanted)
{
    const shape *own = &node->in[UPDATES].shape;
    if (own->rank == RANK_UNKNOWN || wanted->rank == RANK_UNKNOWN)
        return true;
    bool fits = own->rank == wanted->rank;
    for (int i = 0; fits && i < own->rank; i++)
        fits = !are_known(own->dims[i], wanted->dims[i]) || own->dims[i] == wanted->dims[i];
    return fits ||
           fail_shape(ctx, &node->in[UPDATES], "updates has shape %s; give %s, as indices asks",
                      shape_phrase(own).text, shape_phrase(wanted).text);
}

bool onnx_scatter_plan(op_ctx *ctx, const op_node *node, op_plan *plan, size_t length,
                       block_finder *find)
{
    const tensor *data = &node->in[DATA];
    const int reduction =
        node->def->attrs ? ((const indexing_attrs *)node->attrs)->reduction : COMBINE_NONE;
    const dtype_set combinable =
        ON_INTEGERS | ON_FLOATS | (reduction == COMBINE_MEAN ? 0 : ON_BOOL);
    if (reduction != COMBINE_NONE && !dtype_in(data->dtype, combinable))
        return fail_datatype(ctx, data, "data is %s, which this reduction cannot combine; give %s",
                             dtype_name(data->dtype), dtypes_phrase(combinable).text);
    scatter_spec spec = {.start = move_whole(&data->shape),
                         .updates = UPDATES,
                         .count = length > 0 ? tensor_count(&node->in[UPDATES]) / length : 0,
                         .length = length,
                         .find = find};
    if (reduction == COMBINE_MEAN)
        return scatter_mean_plan(ctx, plan, &spec);
    if (reduction != COMBINE_NONE)
        spec.combine = scatter_combiner(ctx->isa, reduction, data->dtype);
    return scatter_plan(ctx, node, plan, &spec);
}

bool infer_scatter_elements(op_ctx *ctx, op_node *node)
{
    return check_element_indices(ctx, node) && check_updates(ctx, node, &node->in[1].shape) &&
           infer_like_input(ctx, node);
}

bool prepare_scatter_elements(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return onnx_scatter_plan(ctx, node, plan, 1, find_elements);
}

void propose_scatter_elements(op_draft *draft)
{
    draft_element_indices(draft);
    draft->in[2].shape = draft->in[1].shape;
}

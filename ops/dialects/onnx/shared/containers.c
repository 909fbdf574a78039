#include "ops/dialects/onnx/shared/containers.h"

#include <inttypes.h>

/* From this opset, an optional may hold any datatype. */
enum { ANY_ITEMS_OPSET = 28 };

bool infer_container(op_ctx *ctx, op_node *node, dtype type, held_type held)
{
    tensor *out = &node->out[0];
    out->dtype = type;
    out->held = held;
    out->shape = (shape){1, {SIZE_UNKNOWN}};
    if (held.dtype == DT_NONE || dtype_in(held.dtype, ONNX_TENSORS) ||
        (type == DT_OPTIONAL && node->opset >= ANY_ITEMS_OPSET))
        return true;
    return fail_datatype(ctx, out, "the %s would hold %s; give %s", dtype_numpy_name(type),
                         dtype_name(held.dtype), dtypes_phrase(ONNX_TENSORS).text);
}

void infer_held(op_node *node, const tensor *c, const tensor *item)
{
    tensor *out = &node->out[0];
    if (c->held.is_sequence) {
        out->dtype = DT_SEQUENCE;
        out->held = (held_type){c->held.dtype};
        out->shape = c->shape; /* the two have the same block */
    } else {
        out->dtype = c->held.dtype != DT_NONE ? c->held.dtype : out->dtype;
        out->shape = item ? item->shape : (shape){RANK_UNKNOWN};
    }
}

bool sequence_index(op_ctx *ctx, const tensor *position, size_t count, bool may_be_end,
                    size_t *index)
{
    if (tensor_count(position) != 1)
        return fail_shape(ctx, position, "%s has shape %s; give a scalar", position->name,
                          shape_phrase(&position->shape).text);
    const int64_t given = tensor_integer(position, 0), length = (int64_t)count;
    const int64_t last = may_be_end ? length : length - 1;
    if (given < -length || given > last)
        return fail_data(ctx, position, "%s is %" PRId64 ", but the sequence has %zu item%s",
                         position->name, given, count, plural(count));
    *index = (size_t)(given < 0 ? given + length : given);
    return true;
}

bool copy_to_output(op_ctx *ctx, const op_node *node, const tensor *value)
{
    tensor *out = &node->out[0];
    out->dtype = value->dtype;
    out->held = value->held;
    out->shape = value->shape;
    out->data = ctx_copy(ctx, value->data, tensor_bytes(value));
    return out->data != NULL;
}

dtype draft_item_dtype(op_draft *draft)
{
    static const dtype usual[] = {DT_F32, DT_I64, DT_I8, DT_F16, DT_BOOL, DT_F64};
    return draft->is_example ? DT_F32 : usual[rng_next(draft->rng) % COUNT_OF(usual)];
}

void draft_container(op_draft *draft, tensor *t, dtype held, size_t least)
{
    enum { MOST_ITEMS = 4 };
    const bool is_optional = t->dtype == DT_OPTIONAL;
    t->held = (held_type){held, is_optional && !draft->is_example && rng_one_in(draft->rng, 3)};
    const int64_t most = is_optional && !t->held.is_sequence ? 1 : MOST_ITEMS;
    const size_t count = draft->is_example ? smaller(2, (size_t)most)
                                           : (size_t)rng_between(draft->rng, (int64_t)least, most);
    tensor items[MOST_ITEMS];
    for (size_t i = 0; i < count; i++) {
        items[i] = (tensor){.dtype = held, .shape.rank = (int)rng_between(draft->rng, 0, 2)};
        for (int axis = 0; axis < items[i].shape.rank; axis++)
            items[i].shape.dims[axis] =
                rng_between(draft->rng, 1, draft->max_size < 3 ? draft->max_size : 3);
        draft_values(draft, &items[i], -9, 9);
        if (!items[i].data)
            return;
    }
    container_make(draft->ctx, t, items, count, is_optional && count == 0);
}

void draft_position(op_draft *draft, const tensor *sequence, tensor *position)
{
    const double count = sequence->data ? (double)container_count(sequence) : 0;
    position->shape = (shape){0};
    draft_values(draft, position, -count, count > 0 ? count - 1 : 0);
}

void draft_optional_input(op_draft *draft, size_t least)
{
    enum { OPSET_OF_PLAIN_VALUES = 18 };
    const bool is_early = draft->call.opset != 0 && draft->call.opset < OPSET_OF_PLAIN_VALUES;
    if (draft->is_example || is_early || rng_one_in(draft->rng, 2))
        draft->in[0].dtype = DT_OPTIONAL;
    if (draft->in[0].dtype == DT_OPTIONAL)
        draft_container(draft, &draft->in[0], draft_item_dtype(draft), least);
}

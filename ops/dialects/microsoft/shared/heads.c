#include "ops/dialects/microsoft/shared/heads.h"

#include <float.h>

/* A mask with one value for each item hides all keys alike, or none. */
static bool is_uniform(const tensor *mask)
{
    return mask->shape.rank == 2 && mask->shape.dims[1] == 1;
}

static bool check_mask(op_ctx *ctx, const tensor *mask, const head_sizes *s)
{
    if (!tensor_is_present(mask) || !shape_is_known(&mask->shape) || is_uniform(mask))
        return true;
    if (mask->shape.rank == 3)
        return require_shaped(ctx, mask, SHAPE_OF(s->batch, s->queries, s->keys),
                              "[batch, queries, keys]");
    if (mask->shape.rank != 1)
        return require_shaped(ctx, mask, SHAPE_OF(s->batch, s->keys), "[batch, keys]");
    /* The longest form is for GPUs. On the CPU, onnxruntime reads only the ends that it starts
     * with. */
    const int64_t count = mask->shape.dims[0];
    return count == size_product(2, s->batch) || count == size_sum(size_product(3, s->batch), 2) ||
           require_shaped(ctx, mask, SHAPE_OF(s->batch), "[batch], or twice as many");
}

bool infer_heads(op_ctx *ctx, op_node *node, const head_sizes *s, const tensor *mask,
                 const tensor *score_bias)
{
    shape biases = SHAPE_OF(s->batch, s->heads, s->queries, s->keys);
    for (int axis = 0; axis < 2 && score_bias->shape.rank == biases.rank; axis++)
        biases.dims[axis] = score_bias->shape.dims[axis] == 1 ? 1 : biases.dims[axis];
    node->out[0].shape = SHAPE_OF(s->batch, s->queries, size_product(s->heads, s->value_size));
    node->work += fabs((double)s->batch * (double)s->heads * (double)s->queries * (double)s->keys *
                       ((double)s->head_size + (double)s->value_size));
    node->work += fabs((double)s->batch * (double)s->heads) * WORK_OF_A_HEAD;
    if (node->out[0].dtype == DT_F16)
        node->tolerance = (op_tolerance)WITHIN(0x1p-10, 1e-4);
    return check_mask(ctx, mask, s) &&
           require_shaped(ctx, score_bias, biases, "[batch or 1, heads or 1, queries, keys]");
}

typedef struct {
    const head_attrs *attrs;
    const head_sizes *sizes;
    const head_operands *operands;
} masking;

static bool is_masked(const tensor *mask, const head_sizes *s, attention_row row, size_t key)
{
    if (mask->shape.rank == 1) {
        const bool has_starts = mask->shape.dims[0] == 2 * s->batch;
        return (int64_t)key >= tensor_integer(mask, row.batch) ||
               (has_starts && (int64_t)key < tensor_integer(mask, (size_t)s->batch + row.batch));
    }
    const size_t mask_row =
        mask->shape.rank == 3 ? row.batch * (size_t)s->queries + row.query : row.batch;
    return ((const int32_t *)mask->data)[mask_row * (size_t)s->keys + key] <= 0;
}

void add_score_bias(const tensor *given, attention_row row, size_t keys, double *bias)
{
    if (!tensor_is_present(given))
        return;
    const int64_t *sizes = given->shape.dims;
    const size_t head =
        row.batch % (size_t)sizes[0] * (size_t)sizes[1] + row.head % (size_t)sizes[1];
    const size_t first = (head * (size_t)sizes[2] + row.query) * (size_t)sizes[3];
    for (size_t key = 0; key < keys; key++)
        bias[key] += tensor_real(given, first + key);
}

static void fill_bias(const void *args, attention_row row, double *bias)
{
    const masking *m = args;
    const head_sizes *s = m->sizes;
    const tensor *mask = m->operands->mask;
    const size_t keys = (size_t)s->keys, queries = (size_t)s->queries;
    const bool has_mask = tensor_is_present(mask) && !is_uniform(mask);
    for (size_t key = 0; key < keys; key++)
        bias[key] = has_mask && is_masked(mask, s, row, key) ? m->attrs->mask_filter_value : 0;
    /* The last query sees every key, even where there are more keys than queries. */
    if (m->attrs->unidirectional && row.query + 1 < queries)
        for (size_t key = (size_t)s->past + row.query + 1; key < keys; key++)
            bias[key] = -FLT_MAX;
    add_score_bias(m->operands->score_bias, row, keys, bias);
}

/* Gives the past rows and then the fresh ones in one view, and fills the present. The view is the
 * present itself unless that is rounded to FP16. */
static bool join_history(op_ctx *ctx, const head_sizes *s, const head_history *history,
                         int64_t size, head_view *all)
{
    const size_t batch = (size_t)s->batch, heads = (size_t)s->heads;
    const size_t past = (size_t)s->past, keys = (size_t)s->keys;
    const head_view *present = &history->present;
    const bool is_in_present = present->data && present->dtype == history->fresh.dtype;
    *all = is_in_present ? *present : history->fresh;
    if (!is_in_present && past > 0) {
        tensor scratch = {.dtype = all->dtype,
                          .shape = SHAPE_OF(s->batch, s->heads, s->keys, size)};
        if (!tensor_allocate(ctx, &scratch))
            return false;
        *all = heads_of(&scratch, heads);
    }
    const head_view rest = heads_from(all, 0, 0, past);
    if ((is_in_present || past > 0) &&
        !(copy_heads(ctx, &history->past, all, batch, heads, past, (size_t)size) &&
          copy_heads(ctx, &history->fresh, &rest, batch, heads, keys - past, (size_t)size)))
        return false;
    return is_in_present || !present->data ||
           copy_heads(ctx, all, present, batch, heads, keys, (size_t)size);
}

bool attend_with_history(op_ctx *ctx, const op_node *node, const head_sizes *s,
                         const head_operands *operands)
{
    const head_attrs *attrs = node->attrs;
    const bool is_biased = attrs->unidirectional || tensor_is_present(operands->mask) ||
                           tensor_is_present(operands->score_bias);
    attention a = {.batches = (size_t)s->batch,
                   .heads = (size_t)s->heads,
                   .queries = (size_t)s->queries,
                   .keys = (size_t)s->keys,
                   .head_size = (size_t)s->head_size,
                   .value_size = (size_t)s->value_size,
                   .key_heads = (size_t)s->heads,
                   .q = operands->queries,
                   .y = heads_of(node->out, (size_t)s->heads),
                   .scale = attrs->scale != 0 ? attrs->scale : 1 / sqrtf((float)s->head_size),
                   .bias = is_biased ? fill_bias : NULL,
                   .args = &(masking){attrs, s, operands},
                   .scores = operands->scores,
                   .stage = SCORES_BIASED};
    return join_history(ctx, s, &operands->keys, s->head_size, &a.k) &&
           join_history(ctx, s, &operands->values, s->value_size, &a.v) && attend(ctx, node, &a);
}

head_sizes draft_head_sizes(op_draft *draft, bool has_past)
{
    head_sizes s = {0};
    s.batch = draft_small_size(draft, 2);
    s.heads = draft_small_size(draft, 3);
    s.queries = draft_small_size(draft, 5);
    s.past = has_past ? draft_small_size(draft, 3) : 0;
    s.keys = s.past + s.queries;
    s.head_size = s.value_size = draft_small_size(draft, 6);
    draft_set_int(draft, "num_heads", s.heads);
    return s;
}

void draft_mask(op_draft *draft, size_t port, bool may_have_starts, const head_sizes *s)
{
    tensor *mask = &draft->in[port];
    const shape forms[] = {SHAPE_OF(s->batch), SHAPE_OF(may_have_starts ? 2 * s->batch : s->batch),
                           SHAPE_OF(s->batch, s->keys), SHAPE_OF(s->batch, s->queries, s->keys)};
    const shape form = forms[rng_between(draft->rng, 0, COUNT_OF(forms) - 1)];
    draft_input(draft, port, form, form.rank == 1, form.rank == 1 ? (double)s->keys : 1);
    const head_attrs *a = draft_attrs(draft);
    int32_t *values = mask->data;
    for (size_t i = 0; a && values && i < tensor_count(mask); i++) {
        if (form.rank > 1 && i % (size_t)s->keys == 0)
            values[i] = 1;
        if (form.rank == 1 && i >= (size_t)s->batch)
            values[i] = a->unidirectional ? 0 : values[i - (size_t)s->batch] / 2;
    }
}

void draft_score_bias(op_draft *draft, size_t port, const head_sizes *s)
{
    const int64_t batch = rng_one_in(draft->rng, 2) ? 1 : s->batch;
    const int64_t heads = rng_one_in(draft->rng, 2) ? 1 : s->heads;
    draft_input(draft, port, SHAPE_OF(batch, heads, s->queries, s->keys), -2, 2);
}

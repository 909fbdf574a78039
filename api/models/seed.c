#include "api/models/seed.h"

#include <string.h>

#include "api/codecs/json_fields.h"
#include "ops/core/phrase.h"
#include "ops/core/random.h"
#include "ops/graph/steps.h"

/* Bytes and codes are signals, and take their whole range. A wider integer is mostly an index or a
 * mask, for which only 0 and 1 are safe. */
static void draw_element(rng *random, tensor *t, size_t index)
{
    if (dtype_is_float(t->dtype)) {
        element_set_real(t->dtype, t->data, index, rng_real(random, -1, 1));
        return;
    }
    bool is_signal =
        dtype_size(t->dtype) == 1 || (tensor_is_quantized(t) && dtype_size(t->dtype) == 2);
    int64_t value = is_signal
                        ? rng_between(random, dtype_min(t->dtype), (int64_t)dtype_max(t->dtype))
                        : rng_between(random, 0, 1);
    element_set_bits(t->dtype, t->data, index, (uint64_t)value);
}

/* A case that asks to get the input back has its entry, and so its shape, among the outputs. */
static const shape *shape_among_outputs(const api_case *c, const char *name)
{
    for (const case_tensor *t = c->outputs; t < c->outputs + c->output_count; t++)
        if (t->has_shape && t->tensor.name && strcmp(t->tensor.name, name) == 0)
            return &t->tensor.shape;
    return NULL;
}

static void settle_sizes(shape *s, const shape *stated)
{
    for (int axis = 0; axis < s->rank; axis++) {
        if (s->dims[axis] == SIZE_UNKNOWN && stated && stated->rank == s->rank)
            s->dims[axis] = stated->dims[axis];
        if (s->dims[axis] == SIZE_UNKNOWN)
            s->dims[axis] = 1;
    }
}

bool draw_seeded_input(op_ctx *ctx, const api_case *c, size_t position, size_t steps, tensor *input)
{
    int64_t seed = 0;
    if (!json_read_integer(ctx, c->root, "", "seed", 0, INT64_MAX, &seed))
        return false;
    if (tensor_is_container(input) || input->dtype == DT_BYTES)
        return fail(ctx, ERR_UNSUPPORTED, "/seed",
                    "a seed draws only tensors of numbers; give the input %s",
                    quoted(input->name).text);
    if (input->shape.rank == RANK_UNKNOWN)
        return fail(ctx, ERR_SHAPE, "/seed",
                    "the model does not tell the shape of its input %s; state it, as in "
                    "%.60s.shape=1,8",
                    quoted(input->name).text, input->name);
    settle_sizes(&input->shape, shape_among_outputs(c, input->name));
    tensor all = *input;
    if ((steps > 0 && !add_step_axis(ctx, &all, steps)) || !tensor_allocate(ctx, &all))
        return false;
    input->data = all.data;
    if (all.dtype == DT_C64)
        all = complex_parts(&all);
    rng of_seed = {(uint64_t)seed}, random = {rng_next(&of_seed) + position};
    random.state = rng_next(&random);
    for (size_t i = 0, count = tensor_count(&all); i < count; i++)
        draw_element(&random, &all, i);
    return ctx_check_time(ctx);
}

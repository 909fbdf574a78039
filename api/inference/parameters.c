#include "api/inference/parameters.h"

#include "api/reports/text.h"

json_t *list_parameter(op_ctx *ctx, dtype type, const void *values, size_t count)
{
    const tensor list = {.dtype = type, .data = (void *)values};
    byte_chain text = {ctx};
    for (size_t i = 0; i < count; i++) {
        chain_text(&text, i > 0 ? "," : "");
        chain_text(&text, element_phrase(&list, i).text);
    }
    return json_string(chain_join(&text));
}

json_t *numbers_parameter(op_ctx *ctx, dtype type, const void *values, size_t count)
{
    return count == 1 ? json_element(type, values, 0) : list_parameter(ctx, type, values, count);
}

void set_tensor_parameter(op_ctx *ctx, json_t *parameters, const tensor *t, const char *key,
                          json_t *value)
{
    char *name = ctx_printf(ctx, "%s.%s", t->name, key);
    if (name)
        make_printable(name);
    json_object_set_new(parameters, name, value);
}

void set_quantization_parameters(op_ctx *ctx, json_t *parameters, const tensor *t)
{
    const quantization *q = &t->quant;
    if (q->count == 0)
        return;
    set_tensor_parameter(ctx, parameters, t, "scale",
                         numbers_parameter(ctx, DT_F64, q->scales, q->count));
    set_tensor_parameter(ctx, parameters, t, "zero_point",
                         numbers_parameter(ctx, DT_I64, q->zero_points, q->count));
    if (q->per_channel || q->block_size > 0)
        set_tensor_parameter(ctx, parameters, t, "axis", json_integer(q->axis));
    if (q->block_size > 0)
        set_tensor_parameter(ctx, parameters, t, "block_size", json_integer(q->block_size));
}

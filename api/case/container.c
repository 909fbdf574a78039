#include "api/case/container.h"

#include "api/case/datatype_names.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/span.h"
#include "ops/core/attribute.h"
#include "ops/core/container.h"
#include "ops/core/phrase.h"

static bool read_held(op_ctx *ctx, const char *text, tensor *t)
{
    static const char opening[] = "SEQUENCE<";
    byte_span name = span_of(text);
    t->held.is_sequence =
        t->dtype == DT_OPTIONAL && span_starts_with(name, opening) && span_ends_with(name, ">");
    if (t->held.is_sequence)
        name = (byte_span){text + strlen(opening), name.size - strlen(opening) - 1};
    const char *copy = ctx_string(ctx, name.bytes, name.size);
    if (!copy)
        return false;
    t->held.dtype = dtype_from_spelling(copy);
    return t->held.dtype != DT_NONE ||
           fail_key(ctx, ERR_UNSUPPORTED, t->path, "of",
                    "of is %s; give a datatype such as FP32 or, for an optional, SEQUENCE<FP32>",
                    quoted(text).text);
}

bool wrap_in_optional(op_ctx *ctx, tensor *t)
{
    const tensor inner = *t;
    t->dtype = DT_OPTIONAL;
    t->held.is_sequence = inner.dtype == DT_SEQUENCE;
    if (t->held.is_sequence)
        return true; /* the two have the same block */
    t->held.dtype = inner.dtype;
    return container_make(ctx, t, &inner, 1, false);
}

/* An item that states no datatype has the container's `held`. */
static bool load_item(op_ctx *ctx, const case_tensor *c, size_t index, tensor *item)
{
    const tensor *own = &c->tensor;
    const char *path = ctx_printf(ctx, "%s/items/%zu", own->path, index);
    const tensor like = {.dtype = own->held.is_sequence ? DT_SEQUENCE : own->held.dtype,
                         .held = {own->held.dtype},
                         .shape.rank = RANK_UNKNOWN};
    case_tensor t;
    if (!path || !case_tensor_read(ctx, c->document, json_array_get(c->items, index), path,
                                   &(byte_span){0}, &t))
        return false;
    const dtype_set refused = own->dtype == DT_SEQUENCE ? ON_CONTAINERS : ON_OPTIONAL;
    if (dtype_in(t.tensor.dtype, refused))
        return fail(ctx, ERR_UNSUPPORTED, path,
                    "opserve lacks containers in containers, but for a SEQUENCE in an OPTIONAL");
    if (!case_tensor_load(ctx, &t, &like))
        return false;
    *item = t.tensor;
    return item->data || fail_data(ctx, item, "%s has no data; give its values", path);
}

static bool decode_items(op_ctx *ctx, case_tensor *t)
{
    tensor *own = &t->tensor;
    const size_t count = json_array_size(t->items);
    if (own->dtype == DT_OPTIONAL && count > 1)
        return fail_key(ctx, ERR_DATA, own->path, "items", "an OPTIONAL has one item or none");
    tensor *items = ctx_alloc(ctx, count, sizeof *items);
    for (size_t i = 0; items && i < count; i++) {
        if (!load_item(ctx, t, i, &items[i]))
            return false;
        if (items[i].dtype != items[0].dtype)
            return fail_datatype(ctx, &items[i],
                                 "item %zu is %s, but the first is %s; give all one datatype", i,
                                 dtype_name(items[i].dtype), dtype_name(items[0].dtype));
        own->held.dtype = items[i].dtype;
    }
    if (!items)
        return false;
    if (own->dtype == DT_SEQUENCE || count == 0)
        return container_make(ctx, own, items, count, own->dtype == DT_OPTIONAL);
    items->name = own->name;
    items->path = own->path;
    *own = *items;
    return wrap_in_optional(ctx, own);
}

bool case_container_read(op_ctx *ctx, json_t *object, case_tensor *t)
{
    tensor *own = &t->tensor;
    const char *held = NULL;
    /* Its shape only counts the items, so it is not read. */
    if (!json_check_keys(ctx, object, own->path,
                         NAMES("datatype", "shape", "name", "of", "items")) ||
        !json_read_text(ctx, object, own->path, "of", &held) ||
        (held && !read_held(ctx, held, own)))
        return false;
    t->items = json_field(object, "items");
    if (t->items && !json_is_array(t->items))
        return fail_key(ctx, ERR_MALFORMED, own->path, "items",
                        "items must be a list of tensors, in brackets");
    own->shape = (shape){1, {SIZE_UNKNOWN}};
    t->has_shape = !t->items;
    t->decode = t->items ? decode_items : NULL;
    t->decodes_container = true;
    return true;
}

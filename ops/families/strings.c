#include "ops/families/strings.h"

#include <string.h>

#include "ops/families/elementwise.h"

static void compare_strings(const row *r)
{
    const bool is_negated = *(const bool *)r->args;
    for (size_t i = 0; i < r->count; i++) {
        const byte_span a = element_string(r->in[0], i), b = element_string(r->in[1], i);
        ((uint8_t *)r->out)[i] = (a.size == b.size && span_order(a, b) == 0) != is_negated;
    }
}

bool string_equality_plan(op_ctx *ctx, const op_node *node, op_plan *plan, bool is_negated)
{
    return elementwise_plan(ctx, node, plan,
                            &(elementwise_spec){.row = compare_strings, ARGS(is_negated)});
}

bool element_join_strings(op_ctx *ctx, void *data, size_t index, const byte_span *parts,
                          size_t count, byte_span separator)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size + (i > 0 ? separator.size : 0);
    char *at = element_new_string(ctx, data, index, size);
    for (size_t i = 0; at && i < count; i++) {
        at = mempcpy(at, separator.bytes, i > 0 ? separator.size : 0);
        at = mempcpy(at, parts[i].bytes, parts[i].size);
    }
    return at != NULL;
}

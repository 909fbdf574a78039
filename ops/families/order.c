#include "ops/families/order.h"

#include <string.h>

typedef struct {
    item_order *order;
    const void *args;
    pacer pace;
} sorter;

/* Merges the sorted runs before and from `middle`. */
static void merge(sorter *s, const size_t *from, size_t middle, size_t end, size_t *to)
{
    size_t left = 0, right = middle;
    for (size_t i = 0; i < end && keep_going(&s->pace, 1); i++) {
        const bool takes_left =
            right == end ||
            (left < middle && s->order(s->args, from[left], from[right], &s->pace) <= 0);
        to[i] = from[takes_left ? left++ : right++];
    }
}

bool sort_items(op_ctx *ctx, size_t *items, size_t count, item_order *order, const void *args)
{
    const arena_mark before = ctx->arena->top;
    size_t *merged = ctx_copy(ctx, items, count * sizeof *items);
    sorter s = {order, args, {ctx}};
    for (size_t run = 1; merged && run < count && keep_going(&s.pace, count); run *= 2) {
        for (size_t first = 0; first < count; first += 2 * run)
            merge(&s, items + first, smaller(run, count - first), smaller(2 * run, count - first),
                  merged + first);
        memcpy(items, merged, count * sizeof *items);
    }
    arena_rewind(ctx->arena, before);
    return merged && ctx_check_time(ctx);
}

size_t *sorted_items(op_ctx *ctx, size_t count, item_order *order, const void *args)
{
    size_t *items = ctx_alloc(ctx, count, sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        items[i] = i;
    return items && sort_items(ctx, items, count, order, args) ? items : NULL;
}

#include "ops/core/packing.h"

#include <string.h>

typedef struct packing {
    struct packing *next;
    const void *source, *layout;
    size_t layout_size, size;
    void *bytes;
} packing;

void *packing_for(op_ctx *ctx, const tensor *weights, const void *layout, size_t layout_size,
                  size_t size, bool *is_filled)
{
    packings *kept = weights->is_weight ? ctx->packings : NULL;
    for (const packing *p = kept ? kept->first : NULL; p; p = p->next) {
        *is_filled = p->source == weights->data && p->size == size &&
                     p->layout_size == layout_size && memcmp(p->layout, layout, layout_size) == 0;
        if (*is_filled)
            return p->bytes;
    }
    *is_filled = false;
    if (kept) {
        op_ctx lasting = {.arena = kept->arena};
        packing made = {kept->first, weights->data, ctx_copy(&lasting, layout, layout_size),
                        layout_size, size,          ctx_alloc(&lasting, size, 1)};
        packing *p = made.layout && made.bytes ? ctx_copy(&lasting, &made, sizeof made) : NULL;
        if (p) {
            kept->first = p;
            return p->bytes;
        }
    }
    return ctx_alloc(ctx, size, 1);
}

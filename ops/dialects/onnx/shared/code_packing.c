#include "ops/dialects/onnx/shared/code_packing.h"

#include "ops/families/shape_rules.h"

/* False if a group's numbers do not fit INT64. */
static bool complete(code_packing *p, dtype word)
{
    p->word_bits = dtype_bits(word);
    p->limit = 1;
    for (size_t i = 0; i < p->group_size; i++) {
        if (p->limit > INT64_MAX / p->radix)
            return false;
        p->limit *= p->radix;
    }
    p->width = (size_t)(64 - __builtin_clzll(p->limit - 1));
    return true;
}

bool read_code_packing(op_ctx *ctx, const op_node *node, dtype word, code_packing *p)
{
    const packing_attrs *a = node->attrs;
    const bool by_bits = a->bits > 0;
    if (by_bits == (a->radix > 0) || by_bits == (a->group_size > 0))
        return fail_attribute(ctx, "bits",
                              "the packing is unclear; give bits, or radix and group_size");
    *p = (code_packing){.radix = by_bits ? 1u << a->bits : (uint64_t)a->radix,
                        .group_size = by_bits ? 1 : (size_t)a->group_size};
    if (!complete(p, word))
        return fail_attribute(ctx, "group_size", "radix^group_size does not fit INT64; give less");
    return resolve_node_axis(ctx, node, &p->axis);
}

int64_t packed_words(const code_packing *p, int64_t codes)
{
    if (codes == SIZE_UNKNOWN)
        return SIZE_UNKNOWN;
    const int64_t groups = (int64_t)parts_of((size_t)codes, p->group_size);
    return (int64_t)parts_of((size_t)size_product(groups, (int64_t)p->width), p->word_bits);
}

code_packing draft_code_packing(op_draft *draft, int rank, dtype word)
{
    code_packing p = {(int)rng_between(draft->rng, 0, rank - 1), .group_size = 1};
    draft_set_int(draft, "axis", draft_spelling(draft, p.axis, rank));
    if (draft->is_example || rng_one_in(draft->rng, 2)) {
        const int64_t bits = rng_between(draft->rng, 1, 8);
        draft_set_int(draft, "bits", bits);
        p.radix = 1u << bits;
    } else {
        p.radix = (uint64_t)rng_between(draft->rng, 2, 11);
        p.group_size = (size_t)rng_between(draft->rng, 1, 12);
        draft_set_int(draft, "radix", (int64_t)p.radix);
        draft_set_int(draft, "group_size", (int64_t)p.group_size);
    }
    complete(&p, word);
    return p;
}

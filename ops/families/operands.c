#include "ops/families/operands.h"

bool shape_broadcasts_to(const shape *part, const shape *whole)
{
    if (part->rank == RANK_UNKNOWN || whole->rank == RANK_UNKNOWN)
        return true;
    bool fits = part->rank <= whole->rank;
    for (int back = 1; fits && back <= part->rank; back++) {
        int64_t size = part->dims[part->rank - back], wanted = whole->dims[whole->rank - back];
        fits = size == 1 || size == wanted || size == SIZE_UNKNOWN || wanted == SIZE_UNKNOWN;
    }
    return fits;
}

bool require_all_quantized_or_none(op_ctx *ctx, const op_node *node)
{
    const tensor *first = &node->in[0];
    for (size_t i = 1; i <= node->input_count; i++) {
        const tensor *other = i < node->input_count ? &node->in[i] : &node->out[0];
        const tensor *with = tensor_is_quantized(first) ? first : other;
        const tensor *without = with == first ? other : first;
        if (tensor_is_quantized(with) && !tensor_is_quantized(without))
            return fail_quantization(
                ctx, without,
                "%s is quantized, but %s is not; give both a scale and zero_point, or neither",
                quoted(with->name).text, quoted(without->name).text);
    }
    return true;
}

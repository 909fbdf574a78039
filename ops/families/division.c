#include "ops/families/division.h"

#include <string.h>

#include "ops/kernels/convert.h"
#include "ops/kernels/logic.h"

/* The index of the first zero, or the count if there is none. */
static size_t find_zero(op_ctx *ctx, const tensor *t)
{
    enum { BLOCK = 512 };
    const row_kernel *nonzero = KERNEL(ctx->isa, is_nonzero);
    const dtype lane = kernel_lane(nonzero, t->dtype);
    const size_t count = tensor_count(t), size = dtype_size(t->dtype);
    for (size_t at = 0; at < count; at += BLOCK) {
        uint64_t widened[BLOCK];
        uint8_t flags[BLOCK];
        row r = {smaller(count - at, BLOCK), {(const char *)t->data + at * size}, widened};
        if (lane != t->dtype) {
            KERNEL(ctx->isa, convert)->rows[t->dtype][lane](&r);
            r.in[0] = widened;
        }
        r.out = flags;
        nonzero->on[lane](&r);
        const uint8_t *zero = memchr(flags, 0, r.count);
        if (zero)
            return at + (size_t)(zero - flags);
    }
    return count;
}

static bool check_divisor(op_ctx *ctx, const op_node *node)
{
    const tensor *divisor = &node->in[1];
    size_t zero = find_zero(ctx, divisor);
    return zero == tensor_count(divisor) ||
           fail_data(ctx, divisor,
                     "element %zu of %s is 0, and an integer division by zero has no result; "
                     "give another divisor, or floats",
                     zero, divisor->name);
}

bool division_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const row_kernel *kernel)
{
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.kernel = kernel}) &&
           (!dtype_in(node->in[1].dtype, ON_INTEGERS) || plan_with_check(ctx, plan, check_divisor));
}

void propose_division(op_draft *draft)
{
    propose_broadcast(draft);
    tensor *divisor = &draft->in[1];
    if (!dtype_in(divisor->dtype, ON_INTEGERS) || tensor_is_quantized(divisor))
        return;
    draft_values(draft, divisor, -12, 12);
    for (size_t i = 0, count = tensor_count(divisor); divisor->data && i < count; i++)
        if (tensor_integer(divisor, i) == 0)
            element_set_bits(divisor->dtype, divisor->data, i, dtype_max(divisor->dtype));
}

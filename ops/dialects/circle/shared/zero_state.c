#include "ops/dialects/circle/shared/zero_state.h"

bool restate_from_zeros(op_ctx *ctx, op_node *node, const op_def *def)
{
    node->def = def;
    node->in = ctx_copy(ctx, node->in, node->input_count * sizeof *node->in);
    for (size_t i = 0; node->in && i < node->input_count; i++) {
        tensor *in = &node->in[i];
        if (def->inputs[i].flags & PORT_STATE) {
            in->data = ctx_zeroed(ctx, 1, tensor_bytes(in));
            in->is_weight = false;
        }
    }
    return ctx_check_memory(ctx);
}

#include "ops/runtime/habits.h"

#include "ops/core/cancel.h"
#include "ops/families/elementwise.h"
#include "ops/runtime/arithmetics.h"

bool is_8_bit_function(const op_node *node, const op_plan *plan)
{
    return node->input_count == 1 && node->output_count == 1 &&
           dtype_in(node->in->dtype, ON_I8 | ON_U8) && dtype_in(node->out->dtype, ON_I8 | ON_U8) &&
           (tensor_count(node->out) == 0 || elementwise_source(plan, 0, 0) != SIZE_MAX);
}

typedef struct {
    int32_t lowest_input;
    int16_t results[CODE_TABLE_SIZE];
} code_table;

static int32_t look_up(const void *args, const int32_t *codes, size_t position, op_trace *trace)
{
    const code_table *table = args;
    const int32_t entry = codes[0] - table->lowest_input;
    trace_integer(trace, "output", table->results[entry], "entry %d of the device's table", entry);
    return table->results[entry];
}

/* Replaces the base's plan. */
static bool use_table(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    if (!is_8_bit_function(node, plan))
        return fail(ctx, ERR_UNSUPPORTED, "/arithmetic/table",
                    "a table serves only an elementwise function of one 8-bit input; leave it out");
    const dtype type = node->out->dtype;
    code_table table = {(int32_t)dtype_min(node->in->dtype)};
    for (size_t i = 0; i < CODE_TABLE_SIZE; i++) {
        const int16_t result = table.results[i] = node->arithmetic.habits.table[i];
        if (result < dtype_min(type) || result > (int64_t)dtype_max(type))
            return fail(ctx, ERR_DATA, "/arithmetic/table",
                        "entry %zu of the table is %d, which is no %s; give the output's codes", i,
                        result, dtype_name(type));
    }
    return elementwise_plan(ctx, node, plan, &(elementwise_spec){.formula = look_up, ARGS(table)});
}

static bool execute_symmetric(op_ctx *ctx, const op_node *node, const void *state)
{
    const op_plan *inner = state;
    const tensor *out = node->out;
    const int64_t lowest = dtype_min(out->dtype);
    if (!inner->execute(ctx, node, inner->state))
        return false;
    pacer pace = {ctx};
    for (size_t i = 0, count = tensor_count(out); i < count && keep_going(&pace, 1); i++)
        if (tensor_integer(out, i) == lowest)
            element_set_bits(out->dtype, out->data, i, (uint64_t)(lowest + 1));
    return ctx_check_time(ctx);
}

static void trace_symmetric(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const op_plan *inner = state;
    if (inner->trace)
        inner->trace(node, inner->state, index, trace);
    trace_integer(trace, "symmetric_output", tensor_integer(node->out, index),
                  "the device gives no code below %d", (int)dtype_min(node->out->dtype) + 1);
}

/* Wraps the plan. */
static bool use_symmetric_clamp(op_ctx *ctx, op_plan *plan)
{
    const op_plan *inner = ctx_copy(ctx, plan, sizeof *plan);
    *plan = (op_plan){inner, execute_symmetric, trace_symmetric};
    return inner != NULL;
}

bool prepare_with_habits(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const device_habits *habits = &node->arithmetic.habits;
    const dtype type = node->output_count > 0 ? node->out->dtype : DT_NONE;
    if (node->def->traits & (OP_SIZES_OUTPUTS | OP_USES_SESSION))
        return prepare_as_claimed(ctx, node, plan);
    if (type == DT_F32 && (habits->operands != HELD_AS_FP32 || habits->results != HELD_AS_FP32))
        return prepare_with_narrow_floats(ctx, node, plan);
    if (!(habits->works_in_floats ? prepare_in_floats : prepare_as_claimed)(ctx, node, plan))
        return false;
    if (habits->table)
        return use_table(ctx, node, plan);
    const bool is_symmetric = habits->clamp == CLAMP_SYMMETRIC && dtype_in(type, ON_I8 | ON_I16);
    return !is_symmetric || use_symmetric_clamp(ctx, plan);
}

op_arithmetic *arithmetics_copy(op_ctx *ctx, const op_arithmetic *arithmetics, size_t count)
{
    op_arithmetic *copy = ctx_copy(ctx, arithmetics, count * sizeof *copy);
    for (size_t i = 0; copy && i < count; i++) {
        const int16_t **table = &copy[i].habits.table;
        if (*table && !(*table = ctx_copy(ctx, *table, CODE_TABLE_SIZE * sizeof **table)))
            return NULL;
    }
    return copy;
}

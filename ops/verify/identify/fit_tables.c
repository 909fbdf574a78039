/* The table of an 8-bit function, for each quantization in which all its codes were sent. */
#include "ops/runtime/habits.h"
#include "ops/verify/identify/fit.h"

static bool add_table(op_ctx *ctx, subject *s, const probe *p)
{
    table_setting *setting = ctx_alloc(ctx, 1, sizeof *setting);
    int16_t *table = ctx_zeroed(ctx, CODE_TABLE_SIZE, sizeof *table);
    if (!setting || !table)
        return false;
    if (!setting_of_call(&p->run.call, setting))
        return true;
    const tensor *input = p->run.node.in;
    for (size_t i = 0; i < CODE_TABLE_SIZE; i++)
        table[tensor_integer(input, i) - dtype_min(input->dtype)] =
            (int16_t)tensor_integer(p->observed, i);
    s->tables[s->table_count++] =
        (profile_rule){s->kind, .setting = setting, {.is_custom = true, .habits.table = table}};
    return true;
}

bool fit_tables(op_ctx *ctx, subject *s)
{
    size_t room = 0;
    for (const probe *p = s->seen; p; p = p->next)
        room += p->design == DESIGN_EVERY_CODE;
    if (!(s->tables = ctx_alloc(ctx, room, sizeof *s->tables)))
        return false;
    for (const probe *p = s->seen; p; p = p->next) {
        const op_run *run = &p->run;
        const bool is_new = p->design == DESIGN_EVERY_CODE &&
                            is_8_bit_function(&run->node, &run->plan) &&
                            !find_rule(ctx, s->tables, s->table_count, run->op, &run->call);
        if (is_new && !add_table(ctx, s, p))
            return false;
    }
    return true;
}

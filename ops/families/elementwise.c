#include "ops/families/elementwise.h"

#include "ops/families/chain.h"
#include "ops/families/channels_last.h"
#include "ops/families/in_place.h"
#include "ops/families/sweep.h"
#include "ops/kernels/bytes.h"

typedef struct {
    const sweep *sweep;
    size_t count;
    size_t inputs[MAX_OPERANDS];           /* each operand's place in node->in, unless... */
    const tensor *constants[MAX_OPERANDS]; /* ...it has an entry here */
    code_formula *formula;
    const void *args;
    const uint8_t *table;
    bool reads_once; /* its rows never return to an operand after writing */
    bool reshapes;   /* an operand broadcasts under another shape than its own */
} elementwise;

dtype kernel_lane(const row_kernel *kernel, dtype type)
{
    static const dtype wider[DT_COUNT] = {
        [DT_BOOL] = DT_I32, [DT_I8] = DT_I32,  [DT_I16] = DT_I32, [DT_U8] = DT_I32,
        [DT_U16] = DT_I32,  [DT_I32] = DT_I64, [DT_U32] = DT_I64, [DT_F16] = DT_F32,
        [DT_BF16] = DT_F32, [DT_F32] = DT_F64,
    };
    while (type != DT_NONE && !kernel->on[type])
        type = wider[type];
    return type;
}

static const tensor *operand_of(const elementwise *e, const op_node *node, size_t i)
{
    return e->constants[i] ? e->constants[i] : &node->in[e->inputs[i]];
}

static void find_operands(const elementwise *e, const op_node *node, const void **data)
{
    for (size_t i = 0; i < e->count; i++)
        data[i] = operand_of(e, node, i)->data;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const elementwise *e = state;
    const void *data[MAX_OPERANDS] = {0};
    find_operands(e, node, data);
    return sweep_run(ctx, e->sweep, data, node->out[0].data);
}

static void trace_one(const op_node *node, const void *state, size_t index, op_trace *trace)
{
    const elementwise *e = state;
    const void *data[MAX_OPERANDS] = {0};
    int32_t codes[MAX_OPERANDS] = {0};
    for (size_t i = 0; i < e->count; i++) {
        const tensor *operand = operand_of(e, node, i);
        size_t source = sweep_source(e->sweep, i, index);
        trace_element(trace, operand, source);
        data[i] = operand->data;
        codes[i] = (int32_t)tensor_integer(operand, source);
    }
    if (e->table)
        trace_table(trace, "table", node->out[0].dtype, e->table, 256,
                    "the output for each input byte, read as unsigned");
    if (e->formula) {
        e->formula(e->args, codes, index, trace);
        return;
    }
    uint64_t result;
    sweep_run_one(e->sweep, data, index, &result);
    trace_record(trace, "output", false, node->out[0].dtype, &result, "%s", node->def->summary);
}

static void formula_row(const row *r)
{
    const elementwise *e = r->args;
    for (size_t i = 0; i < r->count; i++) {
        int32_t codes[MAX_OPERANDS];
        for (size_t k = 0; k < e->count; k++)
            codes[k] = ((const int32_t *)r->in[k])[i];
        ((int32_t *)r->out)[i] = e->formula(e->args, codes, r->position + i, NULL);
    }
}

static bool fill_table(op_ctx *ctx, elementwise *e, dtype input_type)
{
    uint8_t *table = ctx_alloc(ctx, 256, 1);
    for (int32_t byte = 0; table && byte < 256; byte++) {
        int32_t code = input_type == DT_I8 && byte > INT8_MAX ? byte - 256 : byte;
        table[byte] = (uint8_t)e->formula(e->args, &code, 0, NULL);
    }
    e->table = table;
    return table != NULL;
}

static bool add_operand(op_ctx *ctx, elementwise *e, const op_node *node,
                        const elementwise_operand *given, sweep_port *ports)
{
    const tensor *t = given->tensor;
    size_t at = e->count++, input = 0;
    ports[at] = (sweep_port){given->shape ? *given->shape : t->shape, t->dtype,
                             given->lane ? given->lane : t->dtype};
    e->reshapes |= given->shape != NULL;
    while (input < node->input_count && t != &node->in[input])
        input++;
    e->inputs[at] = input;
    if (input < node->input_count)
        return true;
    e->constants[at] = ctx_copy(ctx, t, sizeof *t);
    return e->constants[at] != NULL;
}

static bool add_operands(op_ctx *ctx, elementwise *e, const op_node *node,
                         const elementwise_spec *spec, sweep_port *ports)
{
    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        elementwise_operand operand = spec->operands[i];
        if (!spec->operands[0].tensor && i < node->input_count && tensor_is_present(&node->in[i]))
            operand.tensor = &node->in[i];
        if (operand.tensor && !add_operand(ctx, e, node, &operand, ports))
            return false;
    }
    return true;
}

static void set_lanes(sweep_port *ports, size_t count, dtype lane)
{
    for (size_t i = 0; i < count; i++)
        ports[i].lane = lane;
}

static const sweep *prepare_sweep(op_ctx *ctx, elementwise *e, const elementwise_spec *spec,
                                  sweep_port *ports, const tensor *out)
{
    sweep_port result = {out->shape, out->dtype,
                         spec->result_lane ? spec->result_lane : out->dtype};
    if (spec->row)
        return sweep_prepare(ctx, spec->row, spec->row_args ? spec->row_args : e->args, ports,
                             e->count, &result);
    if (spec->kernel) {
        dtype lane = kernel_lane(spec->kernel, spec->lane ? spec->lane : ports[0].stored);
        if (lane == DT_NONE) {
            error_set(ctx, ERR_UNSUPPORTED, "", NULL, "there is no kernel for %s",
                      dtype_name(ports[0].stored));
            return NULL;
        }
        set_lanes(ports, e->count, lane);
        result.lane = spec->kernel->result ? spec->kernel->result : lane;
        return sweep_prepare(ctx, spec->kernel->on[lane], e->args, ports, e->count, &result);
    }
    if (e->count == 1 && !spec->position_matters && dtype_size(ports[0].stored) == 1 &&
        dtype_size(out->dtype) == 1)
        return fill_table(ctx, e, ports[0].stored)
                   ? sweep_prepare(ctx, KERNEL(ctx->isa, bytes)->look_up, e->table, ports, 1,
                                   &result)
                   : NULL;
    set_lanes(ports, e->count, DT_I32);
    result.lane = DT_I32;
    return sweep_prepare(ctx, formula_row, e, ports, e->count, &result);
}

bool elementwise_plan(op_ctx *ctx, const op_node *node, op_plan *plan, const elementwise_spec *spec)
{
    elementwise *e = ctx_zeroed(ctx, 1, sizeof *e);
    sweep_port ports[MAX_OPERANDS] = {0};
    if (!e || !add_operands(ctx, e, node, spec, ports))
        return false;
    e->formula = spec->formula;
    e->args = spec->args ? ctx_copy(ctx, spec->args, spec->args_size) : NULL;
    if (spec->args && !e->args)
        return false;
    e->sweep = prepare_sweep(ctx, e, spec, ports, &node->out[0]);
    e->reads_once = !spec->row;
    *plan = (op_plan){.state = e, .execute = execute, .trace = trace_one};
    return e->sweep != NULL;
}

bool elementwise_gives(op_ctx *ctx, const op_node *node, const op_plan *plan, const void *expected)
{
    const elementwise *e = plan->state;
    const void *data[MAX_OPERANDS] = {0};
    if (plan->execute != execute)
        return false;
    find_operands(e, node, data);
    return sweep_gives(ctx, e->sweep, data, expected);
}

size_t elementwise_source(const op_plan *plan, size_t input, size_t index)
{
    const elementwise *e = plan->state;
    for (size_t i = 0; plan->execute == execute && i < e->count; i++)
        if (!e->constants[i] && e->inputs[i] == input)
            return sweep_source(e->sweep, i, index);
    return SIZE_MAX;
}

static bool overlap(const tensor *a, const tensor *b)
{
    uintptr_t x = (uintptr_t)a->data, y = (uintptr_t)b->data;
    return x < y + tensor_bytes(b) && y < x + tensor_bytes(a);
}

bool elementwise_may_overwrite(const op_node *node, const op_plan *plan, size_t input)
{
    const elementwise *e = plan->state;
    if (plan->execute != execute || !e->reads_once)
        return false;
    const tensor *in = &node->in[input], *out = &node->out[0];
    return tensor_count(in) == tensor_count(out) && dtype_size(in->dtype) == dtype_size(out->dtype);
}

void *overwritable_input(const op_node *node, const op_plan *plan)
{
    const elementwise *e = plan->state;
    if (plan->execute != execute || e->constants[0] ||
        !elementwise_may_overwrite(node, plan, e->inputs[0]))
        return NULL;
    const tensor *in = operand_of(e, node, 0);
    for (size_t i = 1; i < e->count; i++)
        if (overlap(in, operand_of(e, node, i)))
            return NULL;
    return in->data;
}

bool is_elementwise_plan(const op_plan *plan)
{
    return plan->execute == execute;
}

chain_link elementwise_link(const op_plan *plan, const chain_value *inputs, chain_value out)
{
    const elementwise *e = plan->state;
    chain_link link = {e->sweep, e->count, .out = out};
    for (size_t i = 0; i < e->count; i++)
        link.operands[i] =
            e->constants[i] ? (chain_value){e->constants[i]->data} : inputs[e->inputs[i]];
    return link;
}

/* `s` at the output's rank, with the channels moved to the end. */
static shape turned_shape(const shape *s, int rank)
{
    shape turned = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        int own = axis - (rank - s->rank);
        turned.dims[axis == 0 ? 0 : axis == 1 ? rank - 1 : axis - 1] = own < 0 ? 1 : s->dims[own];
    }
    return turned;
}

/* An operand that stays must have one channel or one position, so that both orders are the same. */
bool elementwise_can_turn(const op_node *node, const op_plan *plan)
{
    const elementwise *e = plan->state;
    if (plan->execute != execute || !e->reads_once || e->formula || e->reshapes)
        return false;
    const shape *out = &node->out[0].shape;
    for (size_t i = 0; out->rank > 2 && i < e->count; i++) {
        const shape *own = &operand_of(e, node, i)->shape;
        if (!e->constants[i] && shape_equal(own, out))
            continue;
        const shape turned = turned_shape(own, out->rank);
        if (turned.dims[out->rank - 1] != 1 && shape_product(&turned, 1, out->rank - 1) != 1)
            return false;
    }
    return out->rank > 2;
}

bool elementwise_turn(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    elementwise *e = ctx_copy(ctx, plan->state, sizeof *e);
    if (!e)
        return false;
    const int rank = node->out[0].shape.rank;
    shape operands[MAX_OPERANDS], out = turned_shape(&node->out[0].shape, rank);
    for (size_t i = 0; i < e->count; i++)
        operands[i] = turned_shape(&operand_of(e, node, i)->shape, rank);
    *plan = (op_plan){e, execute};
    e->sweep = sweep_reshaped(ctx, e->sweep, operands, &out);
    return e->sweep != NULL;
}

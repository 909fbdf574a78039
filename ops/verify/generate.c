#include "ops/verify/generate.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { ATTEMPTS = 400, DEFAULT_MAX_RANK = 4, DEFAULT_MAX_SIZE = 19, EXAMPLE_RANK = 2 };

static dtype draw_dtype(op_draft *draft, dtype_set set)
{
    if (draft->is_example && dtype_in(DT_F32, set) && !rng_one_in(draft->rng, 16))
        return DT_F32;
    for (int64_t skip = rng_between(draft->rng, 1, __builtin_popcount(set | !set)); skip > 1;
         skip--)
        set &= set - 1;
    return set ? (dtype)__builtin_ctz(set) : DT_NONE;
}

static void draw_quantization(op_draft *draft, tensor *t)
{
    bool is_wide = dtype_size(t->dtype) > 1;
    bool ties_often = draft->is_example || rng_one_in(draft->rng, 3);
    double scale = ties_often
                       ? ldexp(1, (int)rng_between(draft->rng, -7, -4) - (is_wide ? 8 : 0))
                       : (double)rng_between(draft->rng, 80000, 999999) / (is_wide ? 1e9 : 1e7);
    int64_t low = dtype_min(t->dtype), zero_point = 0;
    if (!is_wide)
        zero_point = low + (rng_one_in(draft->rng, 8) && !draft->is_example
                                ? 255 * rng_between(draft->rng, 0, 1)
                                : rng_between(draft->rng, 64, 192));
    draft_quantize(draft, t, scale, zero_point);
}

static const char *draw_sample(op_draft *draft, const char *samples)
{
    int64_t count = 1;
    for (const char *c = samples; *c; c++)
        count += *c == '|';
    for (int64_t skip = draft->is_example ? 0 : rng_between(draft->rng, 0, count - 1); skip > 0;
         skip--)
        samples += strcspn(samples, "|") + 1;
    return ctx_string(draft->ctx, samples, strcspn(samples, "|"));
}

static void draw_attribute(op_draft *draft, const attr_def *attr)
{
    bool may_be_left = attr->fallback || attr->optional;
    if (may_be_left && (draft->is_example ? !attr->samples : rng_one_in(draft->rng, 8)))
        return;
    if (attr->samples) {
        draft_set_text(draft, attr->name, draw_sample(draft, attr->samples));
    } else if (attr->type == ATTR_BOOL) {
        draft_set_int(draft, attr->name, rng_between(draft->rng, 0, 1));
    } else if (attr->type == ATTR_ENUM) {
        int64_t last = 0;
        while (attr->names[last + 1])
            last++;
        draft_set_int(draft, attr->name, rng_between(draft->rng, 0, last));
    }
}

typedef struct {
    dtype dtypes[TYPE_VARIABLES];
    bool quantizes; /* where the operator leaves that open */
    shape shape;
} common_draw;

static tensor draw_tensor(op_draft *draft, const port_def *port, const common_draw *common)
{
    const type_rule *rule = &draft->def->types[port->type];
    tensor t = {.dtype = common->dtypes[port->type], .shape = common->shape};
    dtype_set quantized = rule->quantized | (common->quantizes ? rule->may_be_quantized : 0);
    if (dtype_in(t.dtype, quantized) && !(port->flags & PORT_KEEPS_QUANTIZATION))
        draw_quantization(draft, &t);
    return t;
}

static bool draw_tensors(op_draft *draft, dtype_set wanted)
{
    const op_def *def = draft->def;
    size_t inputs = port_count(def->inputs), outputs = port_count(def->outputs);
    draft->in = draft->call.inputs =
        ctx_zeroed(draft->ctx, inputs + DRAFT_VARIADIC_ROOM, sizeof(tensor));
    draft->out = draft->call.outputs =
        ctx_zeroed(draft->ctx, outputs + DRAFT_VARIADIC_ROOM, sizeof(tensor));
    if (!draft->in || !draft->out)
        return false;

    common_draw common = {.shape = draft_shape(draft, 0, MAX_RANK)};
    common.quantizes = !draft->is_example && !rng_one_in(draft->rng, 3);
    type_variable first = (inputs > 0 ? def->inputs : def->outputs)->type;
    for (type_variable type = 0; type < TYPE_VARIABLES; type++)
        common.dtypes[type] = draw_dtype(draft, def->types[type].accepted &
                                                    (type == first && wanted ? wanted : ON_ALL));

    if (inputs > 0 && (def->inputs[inputs - 1].flags & PORT_VARIADIC))
        inputs +=
            draft->is_example ? 1 : (size_t)rng_between(draft->rng, 0, DRAFT_VARIADIC_ROOM - 1);
    draft->call.input_count = inputs;
    for (size_t i = 0; i < inputs; i++) {
        const port_def *port = port_at(def->inputs, i);
        if (!(port->flags & PORT_OPTIONAL) || !(draft->is_example || rng_one_in(draft->rng, 3)))
            draft->in[i] = draw_tensor(draft, port, &common);
    }
    for (size_t i = 0; i < outputs && !(def->outputs[i].flags & PORT_OPTIONAL); i++) {
        tensor *out = &draft->out[draft->call.output_count++];
        *out = draw_tensor(draft, &def->outputs[i], &common);
    }
    return true;
}

static void sprinkle_special_values(op_draft *draft, tensor *t)
{
    static const double reals[] = {0.0,  -0.0, NAN, INFINITY, -INFINITY, 1,     -1,   0.5,
                                   -2.5, 6,    -3,  1e-40,    -1e-40,    1e-10, 1e30, -FLT_MAX};
    const uint64_t integers[] = {0, 1, UINT64_MAX, (uint64_t)dtype_min(t->dtype),
                                 dtype_max(t->dtype)};
    for (size_t i = 0, count = tensor_count(t); i < count; i++) {
        if (!rng_one_in(draft->rng, 4))
            continue;
        if (dtype_in(t->dtype, ON_FLOATS))
            element_set_real(t->dtype, t->data, i, reals[rng_next(draft->rng) % COUNT_OF(reals)]);
        else
            element_set_bits(t->dtype, t->data, i,
                             integers[rng_next(draft->rng) % COUNT_OF(integers)]);
    }
}

static void draw_data(op_draft *draft, tensor *t)
{
    if (!tensor_is_present(t) || t->data)
        return;
    double reach = dtype_in(t->dtype, ON_FLOATS) ? (draft->is_example ? 4 : 8)
                   : tensor_is_quantized(t)      ? 32768
                   : draft->is_example           ? 9
                                                 : 100;
    draft_values(draft, t, -reach, reach);
    if (t->data && t->dtype != DT_BOOL && !draft->is_example && rng_one_in(draft->rng, 4))
        sprinkle_special_values(draft, t);
}

static int draw_opset(rng *r, const op_entry *op, const case_constraints *constraints)
{
    if (constraints->opset != 0 || !op_has_opsets(op))
        return constraints->opset;
    if (op->versions->since > DEFAULT_OPSET)
        return op->versions->since;
    if (constraints->is_example || rng_one_in(r, 2))
        return 0;
    int first = op->versions->since > FIRST_OPSET ? op->versions->since : FIRST_OPSET;
    return (int)rng_between(r, first, DEFAULT_OPSET);
}

static bool draw(op_draft *draft, const op_entry *op, const case_constraints *constraints)
{
    draft->call = (op_call){.opset = draw_opset(draft->rng, op, constraints),
                            .arithmetic = constraints->arithmetic,
                            .attr_count = constraints->attr_count};
    const op_def *version = registry_version(op, draft->call.opset);
    draft->def = version ? version : op->versions;
    size_t room = constraints->attr_count;
    for (const attr_def *attr = draft->def->attrs; attr && attr->name; attr++)
        room++;
    draft->call.attrs = ctx_zeroed(draft->ctx, room, sizeof(attr_value));
    if (!draft->call.attrs || !draw_tensors(draft, constraints->dtypes))
        return false;
    for (size_t i = 0; i < constraints->attr_count; i++)
        draft->call.attrs[i] = constraints->attrs[i];
    for (const attr_def *attr = draft->def->attrs; attr && attr->name; attr++)
        draw_attribute(draft, attr);
    if (draft->def->propose)
        draft->def->propose(draft);
    for (size_t i = 0; i < draft->call.input_count; i++)
        draw_data(draft, &draft->in[i]);
    while (draft->call.input_count > 0 &&
           !tensor_is_present(&draft->in[draft->call.input_count - 1]))
        draft->call.input_count--;
    return ctx_check_memory(draft->ctx);
}

/* An output's datatype is drawn in case nothing else decides it; `infer` may know better. */
static bool run_draft(op_draft *draft, const op_entry *op, op_node *node)
{
    if (node_run(draft->ctx, op, &draft->call, node))
        return true;
    if (draft->ctx->error.code != ERR_DATATYPE)
        return false;
    for (size_t i = 0; i < draft->call.output_count; i++)
        draft->out[i].dtype = DT_NONE;
    return node_run(draft->ctx, op, &draft->call, node);
}

bool generate_case(op_ctx *ctx, const op_entry *op, const case_constraints *constraints,
                   uint64_t seed, uint64_t index, generated_case *result)
{
    rng r = {seed};
    r.state = rng_next(&r) ^ index;
    r.state = rng_next(&r);
    op_draft draft = {.ctx = ctx,
                      .rng = &r,
                      .fixed_attrs = constraints->attr_count,
                      .max_rank = DEFAULT_MAX_RANK,
                      .max_size =
                          constraints->max_size > 0 ? constraints->max_size : DEFAULT_MAX_SIZE,
                      .is_example = constraints->is_example};
    if (constraints->limits_rank || constraints->is_example) {
        draft.min_rank = constraints->is_example ? EXAMPLE_RANK : constraints->min_rank;
        draft.max_rank = constraints->is_example ? EXAMPLE_RANK : constraints->max_rank;
    }
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        arena_mark before = ctx->arena->top;
        if (!draw(&draft, op, constraints) || !ctx_check_time(ctx))
            return false;
        if (run_draft(&draft, op, &result->node)) {
            result->call = draft.call;
            for (attr_value *a = draft.call.attrs; a < draft.call.attrs + draft.call.attr_count;
                 a++)
                *a = attr_load(attr_find(draft.def->attrs, a->name), result->node.attrs);
            return true;
        }
        arena_rewind(ctx->arena, before);
    }
    return error_prefix(ctx, "no case within these constraints runs");
}

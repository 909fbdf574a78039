#include "ops/verify/generate.h"

#include <string.h>

#include "ops/runtime/arithmetics.h"
#include "ops/verify/aim.h"
#include "ops/verify/loops.h"

enum {
    ATTEMPTS = 400,
    ATTEMPTS_IN_TURN = 40,    /* at the datatype whose turn it is; after these any will do */
    PATIENCE_WITH_SHAPES = 4, /* times as many, since few drafts bear stretching */
    DEFAULT_MAX_SIZE = 19,
    LARGEST_DRAWN_SIZE = 70, /* an operator multiplies several; only a lone row is longer */
    EXAMPLE_RANK = 2,
};

static dtype draw_dtype(op_draft *draft, dtype_set set)
{
    if (draft->is_example && dtype_in(DT_F32, set) && !rng_one_in(draft->rng, 16))
        return DT_F32;
    for (int64_t skip = rng_between(draft->rng, 1, __builtin_popcount(set | !set)); skip > 1;
         skip--)
        set &= set - 1;
    return set ? (dtype)__builtin_ctz(set) : DT_NONE;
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
    /* Empty samples keep an attribute out of generated cases. */
    if (attr->samples && !*attr->samples)
        return;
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
    scale_style scales;
    shape shape;
} common_draw;

static tensor draw_tensor(op_draft *draft, const port_def *port, const common_draw *common)
{
    const type_rule *rule = &draft->def->types[port->type];
    tensor t = {.dtype = common->dtypes[port->type], .shape = common->shape};
    dtype_set quantized = rule->quantized | (common->quantizes ? rule->may_be_quantized : 0);
    if (dtype_in(t.dtype, quantized) && !(port->flags & PORT_KEEPS_QUANTIZATION))
        aim_quantization(draft, common->scales, &t);
    return t;
}

/* The port whose datatype and rank the constraints speak of: the first. But where that is a list of
 * sizes that cannot have the wanted datatypes, they are meant for the input that the output is
 * like.
 */
static const port_def *leading_port(const op_def *def, dtype_set wanted)
{
    if (port_count(def->inputs) == 0)
        return def->outputs;
    const port_def *first = def->inputs;
    if (!wanted || !(first->flags & PORT_VALUE) || (wanted & def->types[first->type].accepted))
        return first;
    for (const port_def *port = first; port->name; port++)
        if (port->type == def->outputs->type)
            return port;
    return first;
}

/* An arithmetic may have datatypes that the reference lacks, and lack some that it has. */
static type_rule rule_under(const op_entry *op, const op_def *def, const op_arithmetic *arithmetic,
                            type_variable type)
{
    type_rule rule = def->types[type];
    rule.accepted = claimed_types(def, arithmetic_claim(arithmetic_base(arithmetic), op), type);
    return rule;
}

static bool draw_tensors(op_draft *draft, const op_entry *op, const case_constraints *constraints)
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
    common.scales = draft->is_example ? SCALES_POWERS_OF_TWO
                                      : (scale_style)rng_between(draft->rng, 0, SCALES_DECIMAL);
    type_variable first = leading_port(def, constraints->dtypes)->type;
    for (type_variable type = 0; type < TYPE_VARIABLES; type++) {
        const type_rule rule = rule_under(op, def, &constraints->arithmetic, type);
        dtype_set wanted = type == first ? constraints->dtypes : 0;
        if (!wanted && outputs > 0 && type == def->outputs->type)
            wanted = constraints->output_dtypes;
        common.dtypes[type] = draw_dtype(draft, rule.accepted & aim_usual_dtypes(&rule, wanted));
    }
    aim_shape(draft, constraints, dtype_in(common.dtypes[first], def->types[first].quantized),
              &common.shape);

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

static int draw_opset(rng *r, const op_entry *op, const case_constraints *constraints)
{
    if (constraints->opset != 0 || !op_has_opsets(op))
        return constraints->opset;
    const int oldest = op->versions->since, usual = op_default_opset(op);
    if (oldest > usual)
        return oldest;
    if (constraints->is_example || rng_one_in(r, 2))
        return 0;
    int first = oldest > op->home->first_version ? oldest : op->home->first_version;
    return (int)rng_between(r, first, usual);
}

/* `is_scale_free` tells whether the operator left the first output's scale as it was drawn. */
static bool draw(op_draft *draft, const op_entry *op, const case_constraints *constraints,
                 bool *is_scale_free)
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
    if (!draft->call.attrs || !draw_tensors(draft, op, constraints))
        return false;
    for (size_t i = 0; i < constraints->attr_count; i++)
        draft->call.attrs[i] = constraints->attrs[i];
    for (const attr_def *attr = draft->def->attrs; attr && attr->name; attr++)
        draw_attribute(draft, attr);
    const double *drawn_scale = draft->out->quant.scales;
    propose_as_claimed(op, draft);
    /* A scale that was fitted to the drawn sums does not suit stretched ones. */
    *is_scale_free =
        drawn_scale &&
        (draft->out->quant.scales == drawn_scale ||
         (constraints->shape_count > 0 && draft->def->rescales && draft->out->quant.count == 1));
    if (constraints->shape_count > 0 &&
        !stretch_draft(draft, constraints->shapes, constraints->shape_count))
        return false;
    real_style style = aim_real_style(draft);
    for (size_t i = 0; i < draft->call.input_count; i++)
        aim_values(draft, style, &draft->in[i]);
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

static bool is_small_enough(const case_constraints *constraints, const tensor *t, bool by_axis)
{
    if (tensor_is_container(t))
        return true; /* its shape counts words, and its few items are drawn small */
    for (int axis = 0; by_axis && constraints->max_size > 0 && axis < t->shape.rank; axis++)
        if (t->shape.dims[axis] > constraints->max_size)
            return false;
    return constraints->max_elements == 0 || tensor_count(t) <= constraints->max_elements;
}

static bool broadcasts(const op_run *run)
{
    const op_node *node = &run->node;
    const contraction *c = contraction_of(run);
    if (c)
        return c->input.batch.rank > 0 && c->weights.batch.rank > 0 &&
               !shape_equal(&c->input.batch, &c->weights.batch);
    for (size_t i = 0; tensor_count(node->out) > 0 && i < node->input_count; i++)
        if (run_source(run, i, 0) != SIZE_MAX &&
            !shape_equal(&node->in[i].shape, &node->out->shape))
            return true;
    return false;
}

/* A depthwise convolution is nothing but groups, so a kernel for it has them. */
static bool has_groups(const op_run *run)
{
    const contraction *c = contraction_of(run);
    return c && c->groups > 1 && strcmp(run->node.def->meaning, "depthwise_conv") != 0;
}

static bool avoids_excluded(op_ctx *ctx, const case_constraints *constraints, const op_node *node)
{
    op_run run = {.node = *node};
    if (!constraints->excludes_broadcasting && !constraints->excludes_groups)
        return true;
    if (!node_prepare(ctx, &run.node, &run.plan))
        return false;
    if (constraints->excludes_broadcasting && broadcasts(&run))
        return fail(ctx, ERR_SHAPE, "/exclude", "its operands broadcast; allow that");
    if (constraints->excludes_groups && has_groups(&run))
        return fail(ctx, ERR_SHAPE, "/exclude", "it has several groups; allow that");
    return true;
}

static bool has_fixed_inputs(op_ctx *ctx, const case_constraints *constraints, const op_node *node)
{
    for (size_t i = 0; i < node->input_count; i++)
        if (!tensor_is_present(&node->in[i]) &&
            shape_fixed_for(port_at(node->def->inputs, i), constraints->shapes,
                            constraints->shape_count))
            return fail(ctx, ERR_SHAPE, "/shapes", "%s was left out; do not fix its shape",
                        node->in[i].name);
    return true;
}

/* `propose` knows what the operator needs, and may have overruled the user. */
static bool meets(op_ctx *ctx, const case_constraints *constraints, const op_node *node)
{
    const op_def *def = node->def;
    const tensor *leading = node->input_count > 0
                                ? &node->in[leading_port(def, constraints->dtypes) - def->inputs]
                                : node->out;
    int rank = leading->shape.rank;
    if (constraints->dtypes && !dtype_in(leading->dtype, constraints->dtypes))
        return fail(ctx, ERR_DATATYPE, "/datatypes", "%s came out as %s; allow other datatypes",
                    leading->name, dtype_name(leading->dtype));
    if (constraints->output_dtypes && !dtype_in(node->out->dtype, constraints->output_dtypes))
        return fail(ctx, ERR_DATATYPE, "/output_datatypes",
                    "%s came out as %s; allow other datatypes", node->out->name,
                    dtype_name(node->out->dtype));
    if (constraints->limits_rank && (rank < constraints->min_rank || rank > constraints->max_rank))
        return fail(ctx, ERR_SHAPE, rank < constraints->min_rank ? "/min_rank" : "/max_rank",
                    "%s came out with rank %d; allow that rank", leading->name, rank);
    for (size_t i = 0; i < node->input_count + node->output_count; i++) {
        bool is_input = i < node->input_count;
        const tensor *t = is_input ? &node->in[i] : &node->out[i - node->input_count];
        bool by_axis = is_input && !(port_at(node->def->inputs, i)->flags & PORT_VALUE);
        if (tensor_is_present(t) && !is_small_enough(constraints, t, by_axis))
            return fail(ctx, ERR_SHAPE, "", "%s came out with shape %s; allow larger sizes",
                        t->name, shape_phrase(&t->shape).text);
    }
    return has_fixed_inputs(ctx, constraints, node) && avoids_excluded(ctx, constraints, node);
}

static op_draft start_draft(op_ctx *ctx, rng *r, const case_constraints *constraints)
{
    op_draft draft = {.ctx = ctx,
                      .rng = r,
                      .fixed_attrs = constraints->attr_count,
                      .max_rank = DEFAULT_MAX_RANK,
                      .max_size =
                          constraints->max_size > 0 ? constraints->max_size : DEFAULT_MAX_SIZE,
                      .is_example = constraints->is_example};
    if (draft.max_size > LARGEST_DRAWN_SIZE)
        draft.max_size = LARGEST_DRAWN_SIZE;
    if (constraints->limits_rank || constraints->is_example) {
        draft.min_rank = constraints->is_example ? EXAMPLE_RANK : constraints->min_rank;
        draft.max_rank = constraints->is_example ? EXAMPLE_RANK : constraints->max_rank;
    }
    /* A draft can be stretched only if it has the right rank. */
    if (constraints->shape_count > 0 && !constraints->limits_rank)
        draft.min_rank = draft.max_rank = constraints->shapes->shape.rank;
    return draft;
}

static const op_def *version_for(const op_entry *op, const case_constraints *constraints)
{
    const op_def *version = constraints->opset ? registry_version(op, constraints->opset) : NULL;
    return version ? version : registry_default(op);
}

bool generate_variant(op_ctx *ctx, const op_entry *op, const case_constraints *constraints,
                      uint64_t seed, uint64_t index, uint64_t variant, generated_case *result)
{
    const op_def *def = version_for(op, constraints);
    type_variable leading = leading_port(def, constraints->dtypes)->type;
    const type_rule rule = rule_under(op, def, &constraints->arithmetic, leading);
    dtype_set wanted = constraints->dtypes;
    if (!wanted && def->outputs && leading == def->outputs->type)
        wanted = constraints->output_dtypes;
    dtype turn = aim_dtype(&rule, wanted, index);
    if (turn == DT_NONE)
        return fail(ctx, ERR_DATATYPE, "/datatypes", "%s: it has no cases of %s; give %s", op->name,
                    dtypes_phrase(wanted).text, dtypes_phrase(rule.accepted).text);
    rng r = {seed};
    r.state = rng_next(&r) ^ index ^ variant << 48;
    r.state = rng_next(&r);
    op_draft draft = start_draft(ctx, &r, constraints);
    int patience = constraints->shape_count > 0 ? PATIENCE_WITH_SHAPES : 1;
    for (int attempt = 0; attempt < patience * ATTEMPTS; attempt++) {
        arena_mark before = ctx->arena->top;
        case_constraints now = *constraints;
        bool is_scale_free;
        if (attempt < patience * ATTEMPTS_IN_TURN && !constraints->is_example)
            now.dtypes = DT_BIT(turn);
        if (!draw(&draft, op, &now, &is_scale_free) || !ctx_check_time(ctx))
            return false;
        if (run_draft(&draft, op, &result->node) && meets(ctx, constraints, &result->node)) {
            if (is_scale_free && !draft.is_example && !aim_output_scale(&draft, op, &result->node))
                return false;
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

bool generate_case(op_ctx *ctx, const op_entry *op, const case_constraints *constraints,
                   uint64_t seed, uint64_t index, generated_case *result)
{
    return generate_variant(ctx, op, constraints, seed, index, 0, result);
}

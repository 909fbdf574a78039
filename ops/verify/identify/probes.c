#include "ops/verify/identify/probes.h"

#include <string.h>

#include "ops/graph/write/nodes.h"
#include "ops/verify/generate.h"

enum {
    DRAWS_FOR_TEMPLATE = 200,
    LARGEST_TEMPLATE = 2048, /* elements of one tensor */
    ORDINARY_PROBES = 24,
    LAYER_PROBES = 48, /* of each design; a layer with one scale tests one ratio */
    FLOAT_PROBES = 12, /* of each design */
    STEP_PROBES = 16,
    WIDEST_NARROW_MULTIPLIER = 24, /* a wider one shows the ratio's last bits at any edge */
    EVERY_CODE_TEMPLATES = 4,
    MOST_LEVEL_PROBES = 16,   /* of one of the user's nodes */
    LEVEL_ELEMENTS = 1 << 20, /* in the inputs of all those */
    FEWEST_LARGE_BITS = 15,
    MOST_LARGE_BITS = 30,
};

bool append_probe(op_ctx *ctx, const subject *s, probe_design design, const op_call *call,
                  probe ***end)
{
    probe *p = ctx_zeroed(ctx, 1, sizeof *p);
    if (!p || !run_call(ctx, s->kind.op, call, &p->run))
        return !ctx_is_exhausted(ctx);
    p->design = design;
    **end = p;
    *end = &p->next;
    return true;
}

/* A whole number that is 0 by default is mostly one that a converter works out from the tensors. */
static bool has_plain_default(const attr_def *attr)
{
    return attr->fallback && attr->type != ATTR_TENSOR &&
           !(attr->type == ATTR_INT && strcmp(attr->fallback, "0") == 0);
}

static size_t list_default_attributes(const op_def *def, attr_value *values)
{
    size_t count = 0;
    for (const attr_def *attr = def->attrs; attr && attr->name; attr++)
        if (has_plain_default(attr))
            values[count++] = (attr_value){attr->name, VALUE_TEXT, .text = attr->fallback};
    return count;
}

bool draw_plain_call(op_ctx *ctx, const subject *s, uint64_t seed, uint64_t index, op_call *call)
{
    enum { MOST_ATTRIBUTES = 32 }; /* the bits of op_node.attrs_given */
    const op_def *def = registry_version(s->kind.op, s->opset);
    attr_value defaults[MOST_ATTRIBUTES];
    const case_constraints constraints = {
        .output_dtypes = DT_BIT(s->output),
        .limits_rank = true,
        .min_rank = s->rank,
        .max_rank = s->rank,
        .max_elements = LARGEST_TEMPLATE,
        .excludes_broadcasting = is_layer_operator(s->kind.op),
        .excludes_groups = true,
        .attrs = defaults,
        .attr_count = list_default_attributes(def ? def : s->kind.op->versions, defaults),
        .opset = s->opset};
    generated_case drawn;
    if (!generate_case(ctx, s->kind.op, &constraints, seed, index, &drawn))
        return false;
    *call = drawn.call;
    return true;
}

/* Converters give every layer a bias, and some runtimes crash without one. */
static bool lacks_bias(const op_node *node)
{
    for (size_t i = 0; i < node->input_count; i++)
        if (!tensor_is_present(&node->in[i]))
            return true;
    return false;
}

bool draw_template(op_ctx *ctx, const subject *s, rng *r, op_run *run)
{
    for (size_t i = 0; i < DRAWS_FOR_TEMPLATE; i++) {
        const arena_mark before = ctx->arena->top;
        op_call call;
        if (!draw_plain_call(ctx, s, rng_next(r), i, &call))
            return false;
        const node_kind kind = kind_of_call(s->kind.op, &call);
        if (kinds_equal(&kind, &s->kind) && run_call(ctx, s->kind.op, &call, run) &&
            tensor_count(run->node.out) > 0 &&
            !(is_layer_operator(run->op) && lacks_bias(&run->node)))
            return true;
        if (ctx_is_exhausted(ctx))
            return false;
        arena_rewind(ctx->arena, before);
    }
    return false;
}

typedef struct {
    op_ctx *ctx;
    const subject *subject;
    rng rng;
    probe **end;
} designer;

/* A copy of a run's call whose fed inputs, those that a model does not store, have room for other
 * values. */
typedef struct {
    op_call call;
    tensor *fed[KIND_OPERANDS];
    const tensor *originals[KIND_OPERANDS];
    size_t fed_count;
} refill;

static bool start_refill(op_ctx *ctx, const op_run *run, refill *f)
{
    stated_node stated;
    *f = (refill){0};
    if (!call_copy(ctx, &run->call, &f->call) || !state_node(ctx, run->op, &run->node, "", &stated))
        return false;
    for (size_t i = 0; i < f->call.input_count && f->fed_count < KIND_OPERANDS; i++) {
        if (!tensor_is_present(&f->call.inputs[i]) || stated.node.in[i].is_weight)
            continue;
        f->originals[f->fed_count] = &run->call.inputs[i];
        f->fed[f->fed_count] = &f->call.inputs[i];
        if (!tensor_allocate(ctx, f->fed[f->fed_count++]))
            return false;
    }
    return true;
}

/* The values of the model's own run in another order, so they are fresh and still typical. */
static bool add_shuffled(designer *d, const op_run *own)
{
    refill f;
    if (!start_refill(d->ctx, own, &f))
        return false;
    for (size_t k = 0; k < f.fed_count; k++) {
        const tensor *from = f.originals[k];
        const size_t size = dtype_size(from->dtype);
        char *to = f.fed[k]->data;
        for (size_t i = 0, count = tensor_count(from); i < count; i++) {
            const size_t other = rng_next(&d->rng) % (i + 1);
            memmove(to + i * size, to + other * size, size);
            memcpy(to + other * size, (const char *)from->data + i * size, size);
        }
    }
    return append_probe(d->ctx, d->subject, DESIGN_OWN, &f.call, &d->end);
}

static bool is_elementwise_on_bytes(const op_run *run, const refill *f)
{
    for (size_t k = 0; k < f->fed_count; k++)
        if (!dtype_in(f->fed[k]->dtype, ON_I8 | ON_U8) ||
            run_source(run, (size_t)(f->fed[k] - f->call.inputs), 0) == SIZE_MAX)
            return false;
    return f->fed_count > 0;
}

/* The order changes from round to round, so that a result which depends on its place shows. */
static bool add_every_code(designer *d, refill *f)
{
    const shape one = {4, {1, 4, 4, 16}}, pairs = {4, {1, 32, 32, 64}};
    const uint64_t first = rng_next(&d->rng), step = rng_next(&d->rng) | 1;
    for (size_t k = 0; k < f->fed_count; k++) {
        tensor *t = f->fed[k];
        t->shape = f->fed_count == 1 ? one : pairs;
        if (!tensor_allocate(d->ctx, t))
            return false;
        for (size_t i = 0, count = tensor_count(t); i < count; i++)
            element_set_bits(t->dtype, t->data, i, (first + i * step) >> (8 * k));
    }
    return append_probe(d->ctx, d->subject, DESIGN_EVERY_CODE, &f->call, &d->end);
}

static void fill_with_levels(rng *r, tensor *t)
{
    enum { NOISE = 8 };
    const int64_t low = dtype_min(t->dtype), high = (int64_t)dtype_max(t->dtype);
    const size_t channels = t->shape.rank > 0 ? (size_t)t->shape.dims[t->shape.rank - 1] : 1;
    for (size_t channel = 0; channel < channels; channel++) {
        const int64_t level = rng_between(r, low, high - NOISE);
        for (size_t i = channel, count = tensor_count(t); i < count; i += channels)
            element_set_bits(t->dtype, t->data, i, (uint64_t)rng_between(r, level, level + NOISE));
    }
}

static bool add_levels(designer *d, const op_run *own)
{
    size_t elements = 0;
    for (size_t i = 0; i < MOST_LEVEL_PROBES && elements < LEVEL_ELEMENTS; i++) {
        refill f;
        if (!start_refill(d->ctx, own, &f))
            return false;
        if (f.fed_count != 1 || !dtype_in(f.fed[0]->dtype, ON_I8 | ON_U8 | ON_I16))
            return true;
        fill_with_levels(&d->rng, f.fed[0]);
        elements += tensor_count(f.fed[0]);
        if (!append_probe(d->ctx, d->subject, DESIGN_LEVELS, &f.call, &d->end))
            return false;
    }
    return true;
}

/* Covers the inputs of one node as far as they can be listed. */
static bool add_coverage(designer *d, const op_run *run)
{
    refill f;
    if (!start_refill(d->ctx, run, &f))
        return false;
    if (is_elementwise_on_bytes(run, &f))
        return add_every_code(d, &f);
    const bool sums_its_input = tensor_count(run->node.out) < tensor_count(run->node.in);
    return !sums_its_input || add_levels(d, run);
}

static bool add_coverage_of_all(designer *d)
{
    const subject *s = d->subject;
    for (const probe *own = s->own; own; own = own->next)
        if (!add_coverage(d, &own->run))
            return false;
    /* The same templates in every round, since a table holds for one quantization. */
    rng same = {0};
    op_run run;
    for (size_t i = 0; !s->own && i < EVERY_CODE_TEMPLATES; i++)
        if (draw_template(d->ctx, s, &same, &run) && !add_coverage(d, &run))
            return false;
    return !ctx_is_exhausted(d->ctx);
}

static bool aim(designer *d, probe_design design, size_t number, op_run *run)
{
    if (has_float_sums(d->subject))
        return aim_at_float_sums(&d->rng, design == DESIGN_PRODUCTS, run);
    if (design == DESIGN_EDGES)
        return aim_at_edges(d->ctx, &d->rng, run);
    if (design == DESIGN_STEPS)
        return aim_at_multiplier_steps(d->ctx, &d->rng, &d->subject->best, run);
    const int bits = FEWEST_LARGE_BITS + (int)(number % (MOST_LARGE_BITS - FEWEST_LARGE_BITS + 1));
    return design != DESIGN_LARGE_SUMS || aim_at_large_sums(d->ctx, &d->rng, bits, run);
}

static bool add_generated(designer *d, probe_design design, size_t count)
{
    enum { DRAWS_FOR_ONE = 4 }; /* a design does not suit every template */
    op_run run;
    size_t added = 0;
    for (size_t i = 0; i < DRAWS_FOR_ONE * count && added < count; i++) {
        if (!draw_template(d->ctx, d->subject, &d->rng, &run))
            break;
        if (!aim(d, design, added, &run))
            continue;
        if (!append_probe(d->ctx, d->subject, design, &run.call, &d->end))
            return false;
        added++;
    }
    return !ctx_is_exhausted(d->ctx);
}

bool design_probes(op_ctx *ctx, const subject *s, uint64_t round, probe **probes)
{
    designer d = {ctx, s, {round + 1}, probes};
    *probes = NULL;
    if (has_float_sums(s))
        return add_generated(&d, DESIGN_PRODUCTS, FLOAT_PROBES) &&
               add_generated(&d, DESIGN_ORDINARY, FLOAT_PROBES);
    for (const probe *own = s->own; own; own = own->next)
        if (!add_shuffled(&d, &own->run))
            return false;
    /* The user's own nodes settle an operator that only moves its codes or looks them up. */
    const bool needs_generated = !s->own || registry_default(s->kind.op)->rescales;
    if (needs_generated && !add_generated(&d, DESIGN_ORDINARY, ORDINARY_PROBES))
        return false;
    if (!is_layer_operator(s->kind.op))
        return add_coverage_of_all(&d);
    const int bits = s->best.multiplier_bits;
    const bool has_narrow_multiplier = bits > 0 && bits <= WIDEST_NARROW_MULTIPLIER;
    return add_generated(&d, DESIGN_EDGES, LAYER_PROBES) &&
           add_generated(&d, DESIGN_STEPS, has_narrow_multiplier ? STEP_PROBES : 0) &&
           add_generated(&d, DESIGN_LARGE_SUMS, LAYER_PROBES);
}

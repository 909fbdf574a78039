#include "ops/verify/hypotheses/sums.h"

#include "ops/quant/wide.h"

enum { TERM_COST = 6, TAP_COST = 20 };

static contraction_plan plan_of_pool(const op_node *node, const pool_spec *pool)
{
    const shape *in = &node->in->shape;
    size_t channels = (size_t)in->dims[pool->has_channels_last ? in->rank - 1 : 1], inputs = 1;
    contraction_plan p = {.taps = 1, .positions = 1, .is_float = dtype_is_float(node->in->dtype)};
    p.c = (contraction){{1, {in->dims[0]}}, channels, 1, 1, pool->window};
    for (int axis = 0; axis < pool->window.rank; axis++) {
        const window_axis *a = &pool->window.axes[axis];
        p.spread[axis] = 1;
        p.taps *= (size_t)a->kernel;
        p.positions *= (size_t)a->output;
        inputs *= (size_t)a->input;
    }
    p.c.input.batch = p.c.batch;
    p.c.input.step = pool->has_channels_last
                         ? (contraction_steps){channels * inputs, 1, channels, 1, 1}
                         : (contraction_steps){channels * inputs, inputs, 1, 1, 1};
    p.c.output = pool->has_channels_last
                     ? (contraction_steps){channels * p.positions, 1, channels, 1, 1}
                     : (contraction_steps){channels * p.positions, p.positions, 1, 1, 1};
    return p;
}

static void finish_sums(const trial *t, const stretch *s);

bool sum_model_of(const trial *t, sum_model *m)
{
    enum { MOST_TAPS = 1 << 16 }; /* a pool's window may be far larger than its input */
    const op_run *run = t->run;
    const pool_spec *pool = pool_spec_of(&run->plan);
    if (t->earlier && t->earlier->finish == finish_sums) {
        *m = *(const sum_model *)t->earlier->args;
        return true;
    }
    if (tensor_count(run->node.out) == 0 || !has_values(run->node.in) ||
        !(pool ? window_volume(&pool->window) <= MOST_TAPS : sums_products(run)))
        return false;
    *m = (sum_model){.node = &run->node, .pool = pool, .kept_terms = SIZE_MAX};
    m->plan = pool ? plan_of_pool(&run->node, pool) : *(const contraction_plan *)run->plan.state;
    m->kept_depth = m->plan.c.depth;
    for (int axis = 0; pool && axis < pool->window.rank; axis++)
        m->divisors[axis] = pool->counts_padding ? COUNT_PADDED : COUNT_INSIDE;
    return m->plan.taps > 0;
}

/* One output element. */
typedef struct {
    output_place place;
    int64_t at[MAX_WINDOW_RANK];
    size_t channel, terms;
    bool reads_beyond; /* past the end of the weights, so that nothing can be said of it */
} element;

static element locate(const sum_model *m, size_t index)
{
    const contraction *c = &m->plan.c;
    element e = {{index / c->output.batch, index / c->output.group % c->groups,
                  index / c->output.position % m->plan.positions,
                  index / c->output.column % c->columns}};
    e.channel = e.place.group * c->columns + e.place.column;
    size_t position = e.place.position;
    for (int axis = c->window.rank - 1; axis >= 0; axis--) {
        e.at[axis] = (int64_t)(position % (size_t)c->window.axes[axis].output);
        position /= (size_t)c->window.axes[axis].output;
    }
    return e;
}

/* The input position that a tap reads, or -1 for padding. */
static int64_t source_position(const sum_model *m, const element *e, const int64_t *tap)
{
    const window *w = &m->plan.c.window;
    int64_t position = 0, step = 1, carry = 0;
    for (int axis = w->rank - 1; axis >= 0; axis--) {
        const window_axis *a = &w->axes[axis];
        int64_t place = window_source(a, e->at[axis], tap[axis]);
        bool is_outside = place < 0 || place >= a->input;
        if (is_outside && carry != 0 && !m->runs_on_from_padding)
            return -1;
        place += carry;
        carry = 0;
        if (is_outside && axis == w->rank - 1 && m->runs_on[place >= 0]) {
            carry = place < 0 ? -1 : 1;
            place -= carry * a->input;
        }
        int64_t coordinate = input_coordinate(&m->plan, axis, place);
        if (coordinate < 0 && m->plan.spread[axis] == 1)
            coordinate = padded_coordinate(m->padding, place, a->input);
        if (coordinate < 0)
            return -1;
        position += coordinate * step;
        step *= a->input;
    }
    return carry == 0 ? position : -1;
}

static size_t input_group(const sum_model *m, const element *e)
{
    if (m->groups == GROUPS_IN_TURN)
        return e->channel % m->plan.c.groups;
    return m->groups == GROUPS_READ_FIRST || m->groups == GROUPS_MERGED ? 0 : e->place.group;
}

static size_t model_depth(const sum_model *m)
{
    return m->groups == GROUPS_MERGED ? m->plan.c.depth * m->plan.c.groups : m->kept_depth;
}

/* Where a tap's weights begin. */
static size_t weights_start(const sum_model *m, const element *e, size_t tap)
{
    const contraction *c = &m->plan.c;
    const contraction_steps *step = &c->weights.step;
    size_t group = m->groups == GROUPS_SHARE_WEIGHTS ? 0 : e->place.group;
    size_t start =
        operand_start(c, &c->weights, e->place.batch, group) + e->place.column * step->column;
    size_t offset = tap_start(&m->plan, tap);
    if (m->groups == GROUPS_MERGED) {
        start *= c->groups;
        offset *= step->depth == 1 ? c->groups : 1;
    }
    return start + offset;
}

/* Some of an element's terms, evenly spaced in the model's room for them. */
typedef struct {
    size_t first, step, count;
} slots;

static void fill_slots(double *room, slots s, double value)
{
    for (size_t i = 0; i < s.count; i++)
        room[s.first + i * s.step] = value;
}

static void read_into_slots(double *room, slots s, const tensor *t, size_t at, size_t step)
{
    const dtype type = t->dtype;
    const void *data = t->data;
    for (size_t i = 0; i < s.count; i++, at += step)
        room[s.first + i * s.step] = type == DT_I8    ? ((const int8_t *)data)[at]
                                     : type == DT_F32 ? (double)((const float *)data)[at]
                                                      : element_real(type, data, at);
}

static void gather_weights(const sum_model *m, element *e, size_t tap, slots s)
{
    const tensor *weights = &m->node->in[m->plan.c.weights.port];
    const size_t start = weights_start(m, e, tap), step = m->plan.c.weights.step.depth;
    e->reads_beyond |= m->groups == GROUPS_MERGED && s.count > 0 &&
                       start + (s.count - 1) * step >= tensor_count(weights);
    if (e->reads_beyond)
        fill_slots(m->weights, s, 0);
    else
        read_into_slots(m->weights, s, weights, start, step);
}

/* Lists the element's terms in the model's room for them. A pool skips padding that has no value,
 * and a layer takes it as the zero point. */
static void gather_terms(const sum_model *m, element *e)
{
    const contraction *c = &m->plan.c;
    const tensor *input = &m->node->in[c->input.port];
    size_t start = operand_start(c, &c->input, e->place.batch, input_group(m, e));
    size_t depth = model_depth(m), taps = m->plan.taps;
    double padding = m->padding == PAD_WITH_VALUE ? m->padding_value
                     : c->reads_padding           ? 0
                                                  : m->plan.integers.input_zero_point;
    int64_t tap[MAX_WINDOW_RANK] = {0};
    for (size_t k = 0; k < taps; k++) {
        int64_t source = source_position(m, e, tap);
        bool is_skipped = source < 0 && m->pool && m->padding != PAD_WITH_VALUE;
        const bool is_across = m->runs_over_depth_last && !m->pool;
        const slots s = {is_across ? k : e->terms, is_across ? taps : 1, is_skipped ? 0 : depth};
        if (source < 0)
            fill_slots(m->inputs, s, padding);
        else
            read_into_slots(m->inputs, s, input, start + (size_t)source * c->input.step.position,
                            c->input.step.depth);
        if (m->pool)
            fill_slots(m->weights, s, 1);
        else
            gather_weights(m, e, k, s);
        e->terms += s.count;
        for (int i = c->window.rank - 1; i >= 0 && ++tap[i] == c->window.axes[i].kernel; i--)
            tap[i] = 0;
    }
    e->terms = smaller(e->terms, m->kept_terms);
}

static double add_floats(const sum_model *m, const element *e)
{
    double sum = 0;
    for (size_t i = 0; i < e->terms; i++) {
        double product = m->inputs[i] * m->weights[i];
        sum += m->habit == SUM_OF_ROUNDED ? narrowed(m->width, product) : product;
        sum = m->habit == SUM_RIGHT ? sum : narrowed(m->width, sum);
    }
    return sum;
}

static double wrapped(double x, int bits)
{
    double span = ldexp(1, bits);
    return x - span * floor(x / span + 0.5);
}

static double saturated(double x, int bits)
{
    return fmax(-ldexp(1, bits - 1), fmin(x, ldexp(1, bits - 1) - 1));
}

/* What narrow sums of two stored products lose. The zero points are corrected for in full. */
static double error_of_pairs(const sum_model *m, const element *e)
{
    double error = 0, lift = m->habit == UNSIGNED_PAIRS_SATURATE ? 128 : 0;
    for (size_t i = 0; i < e->terms; i++) {
        size_t other = i + m->pair_distance;
        if (i / m->pair_distance % 2 == 1 || other >= e->terms)
            continue;
        double pair =
            (m->inputs[i] + lift) * m->weights[i] + (m->inputs[other] + lift) * m->weights[other];
        error += (m->habit == PAIRS_WRAP ? wrapped : saturated)(pair, m->bits) - pair;
    }
    return error;
}

static double add_integers(const sum_model *m, const element *e, double bias)
{
    double input_zero = m->plan.integers.input_zero_point, sum = 0;
    double weight_zero = weight_zero_point(&m->plan, e->channel);
    /* Every hypothesis about rounding comes this way. */
    if (m->habit == SUM_RIGHT && m->extra_zero_points == 0) {
        for (size_t i = 0; i < e->terms; i++)
            sum += (m->inputs[i] - input_zero) * (m->weights[i] - weight_zero);
        return sum + bias;
    }
    for (size_t i = 0; i < e->terms; i++) {
        double x = m->inputs[i] - input_zero, w = m->weights[i] - weight_zero;
        double product = (m->habit == INPUTS_WRAP ? wrapped(x, m->bits) : x) * w;
        sum += m->habit == PRODUCTS_WRAP ? wrapped(product, m->bits) : product;
        sum -= m->extra_zero_points * input_zero * w;
        sum = m->habit == SUM_SATURATES ? saturated(sum, m->bits) : sum;
    }
    switch (m->habit) {
    case SUM_WRAPS:
        return wrapped(sum, m->bits) + bias;
    case SUM_AND_BIAS_WRAP:
        return wrapped(sum + bias, m->bits);
    case SUM_SATURATES_LAST:
        return saturated(sum + bias, m->bits);
    default:
        return sum + bias + (m->habit >= PAIRS_SATURATE ? error_of_pairs(m, e) : 0);
    }
}

static double divisor_on(const window_axis *a, int64_t output, divisor_rule rule)
{
    int64_t low = rule == COUNT_INSIDE ? 0 : -a->before;
    int64_t high = a->input + (rule == COUNT_PADDED ? a->after : 0), count = 0;
    for (int64_t tap = 0; tap < a->kernel; tap++)
        count += rule == COUNT_ALL ||
                 (window_source(a, output, tap) >= low && window_source(a, output, tap) < high);
    return (double)count;
}

static double pooled(const sum_model *m, const element *e)
{
    const pool_spec *pool = m->pool;
    double result = -INFINITY;
    if (pool->kind == TALLY_SUM || pool->kind == TALLY_SUM_IN_ORDER) {
        result = m->plan.is_float ? add_floats(m, e) : add_integers(m, e, 0);
        double divisor = 1;
        for (int axis = 0; axis < pool->window.rank; axis++)
            divisor *= divisor_on(&m->plan.c.window.axes[axis], e->at[axis], m->divisors[axis]);
        result /= divisor;
    } else {
        for (size_t i = 0; i < e->terms; i++)
            result = fmax(result, m->inputs[i]);
    }
    if (!pool->clamps)
        return result;
    double low = m->plan.is_float ? pool->range.low : (double)pool->range.low_integer;
    double high = m->plan.is_float ? pool->range.high : (double)pool->range.high_integer;
    return result < low ? low : result > high ? high : result;
}

static double bias_of(const sum_model *m, const element *e)
{
    const contraction *c = &m->plan.c;
    bool has_own = c->has_bias && !c->bias_broadcasts;
    return has_own ? tensor_real(&m->node->in[c->bias_port], e->channel) : 0;
}

static void store_integer(const sum_model *m, const element *e, void *values, size_t place)
{
    const integer_recipe *r = &m->plan.integers;
    dtype type = m->node->out->dtype;
    double bias = bias_of(m, e), sum = add_integers(m, e, m->adds_bias_last ? 0 : bias);
    if (!r->rescalers) {
        store_wrapped(type, values, place, sum);
        return;
    }
    int64_t accumulator = (int64_t)wrapped(sum, r->sums_in_64_bits ? 62 : 32);
    double scaled = rescale_wide(&r->rescalers[e->channel], accumulator, "", NULL);
    int32_t value = saturate_real_i32(scaled + (m->adds_bias_last ? bias : 0));
    store_wrapped(type, values, place, code_from(&r->range, value, NULL));
}

static void finish_sums(const trial *t, const stretch *s)
{
    const sum_model *m = t->args;
    dtype type = m->node->out->dtype;
    for (size_t i = 0; i < s->count; i++) {
        element e = locate(m, s->start + i);
        gather_terms(m, &e);
        if (e.reads_beyond) {
            store_number(type, s->values, i,
                         tensor_real(t->evidence->subject->given, s->start + i));
        } else if (m->pool) {
            store_number(type, s->values, i, pooled(m, &e));
        } else if (m->plan.is_float) {
            sum_value sum = {.real = add_floats(m, &e)};
            store_element(&m->plan, &m->scratch, sum, e.channel, s->start + i);
            element_set_real(type, s->values, i, tensor_real(m->scratch.out, s->start + i));
        } else {
            store_integer(m, &e, s->values, i);
        }
    }
}

bool use_sum_model(trial *t, const sum_model *m)
{
    size_t terms = m->plan.taps * model_depth(m);
    sum_model *kept = ctx_copy(t->ctx, m, sizeof *m);
    if (!kept)
        return false;
    kept->inputs = ctx_alloc(t->ctx, terms, sizeof(double));
    kept->weights = ctx_alloc(t->ctx, terms, sizeof(double));
    kept->scratch = *m->node;
    kept->scratch.out = ctx_copy(t->ctx, m->node->out, sizeof(tensor));
    t->args = kept;
    t->finish = finish_sums;
    t->builds_on_earlier = t->earlier && t->earlier->finish == finish_sums;
    t->element_cost = TERM_COST * (double)terms + TAP_COST * (double)m->plan.taps;
    return ctx_check_memory(t->ctx) &&
           (m->pool || !m->plan.is_float || tensor_allocate(t->ctx, kept->scratch.out));
}

double unrounded_sum(const sum_model *m, size_t index)
{
    element e = locate(m, index);
    gather_terms(m, &e);
    return add_integers(m, &e, bias_of(m, &e)) * m->plan.integers.rescalers[e.channel].real;
}

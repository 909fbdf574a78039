/* One output element by the plain formula: the definition that tiles must match, and the trace. */
#include <inttypes.h>
#include <math.h>

#include "ops/families/contraction/plan.h"
#include "ops/kernels/nan.h"
#include "ops/quant/habits.h"
#include "ops/quant/wide.h"

enum { MOST_TRACED_TERMS = 256 };
#define PADDED SIZE_MAX

typedef struct {
    const contraction_plan *plan;
    const tensor *input, *weights;
    int32_t weight_zero_point;
    held_precision precision;
    sum_value sum;
    size_t terms;
    op_trace *trace;
    pacer *pace;
} summation;

static void trace_real(op_trace *trace, dtype type, const char *name, double value,
                       const char *detail)
{
    if (type == DT_F64)
        trace_f64(trace, name, value, "%s", detail);
    else
        trace_f32(trace, name, (float)value, "%s", detail);
}

static phrase term_phrase(const summation *s, size_t x_at, size_t w_at)
{
    phrase p = {0};
    if (x_at == PADDED)
        phrase_add(&p, "padding * %s[%zu]", s->weights->name, w_at);
    else
        phrase_add(&p, "%s[%zu] * %s[%zu]", s->input->name, x_at, s->weights->name, w_at);
    return p;
}

static void add_real_term(summation *s, size_t x_at, size_t w_at)
{
    double x = x_at == PADDED ? 0 : tensor_real(s->input, x_at), w = tensor_real(s->weights, w_at);
    if (s->input->dtype == DT_F64)
        s->sum.real = fma(x, w, s->sum.real);
    else
        s->sum.real = held_real(s->precision, fmaf((float)x, (float)w, (float)s->sum.real));
    if (s->trace && s->terms++ < MOST_TRACED_TERMS)
        trace_f64(s->trace, "term", x * w, "%s = %.9g * %.9g; the sum so far is %.9g",
                  term_phrase(s, x_at, w_at).text, x, w, s->sum.real);
}

static void add_integer_term(summation *s, size_t x_at, size_t w_at)
{
    int64_t x = x_at == PADDED ? 0 : tensor_integer(s->input, x_at);
    int64_t w = tensor_integer(s->weights, w_at);
    int32_t x_zero = s->plan->integers.input_zero_point, w_zero = s->weight_zero_point;
    uint64_t term = ((uint64_t)x - (uint64_t)x_zero) * ((uint64_t)w - (uint64_t)w_zero);
    s->sum.bits += term;
    if (s->trace && s->terms++ < MOST_TRACED_TERMS)
        trace_integer(s->trace, "term", (int64_t)term,
                      "%s, less their zero points: (%" PRId64 " - %d) * (%" PRId64 " - %d)",
                      term_phrase(s, x_at, w_at).text, x, x_zero, w, w_zero);
}

/* Tiles take neither FP64 nor INT16 weights, so these two run whole layers. */
static bool add_tap_quickly(summation *s, size_t x_at, size_t w_at)
{
    const contraction *c = &s->plan->c;
    size_t x_step = c->input.step.depth, w_step = c->weights.step.depth;
    sum_value sum = s->sum;
    if (s->weights->dtype == DT_F64) {
        const double *x = s->input->data, *w = s->weights->data;
        for (size_t i = 0; i < c->depth; i++)
            sum.real = fma(x[x_at + i * x_step], w[w_at + i * w_step], sum.real);
    } else if (s->weights->dtype == DT_I16) {
        const int16_t *x = s->input->data, *w = s->weights->data;
        int64_t x_zero = s->plan->integers.input_zero_point, w_zero = s->weight_zero_point;
        for (size_t i = 0; i < c->depth; i++)
            sum.bits +=
                (uint64_t)((x[x_at + i * x_step] - x_zero) * (w[w_at + i * w_step] - w_zero));
    } else {
        return false;
    }
    s->sum = sum;
    return true;
}

static void add_tap(summation *s, size_t x_at, size_t w_at)
{
    const contraction *c = &s->plan->c;
    if (x_at == PADDED ? !c->reads_padding : !s->trace && add_tap_quickly(s, x_at, w_at))
        return;
    for (size_t i = 0; i < c->depth && keep_going(s->pace, 1); i++)
        (s->plan->is_float ? add_real_term : add_integer_term)(
            s, x_at == PADDED ? PADDED : x_at + i * c->input.step.depth,
            w_at + i * c->weights.step.depth);
}

/* The input position that a tap of an output reads, or PADDED. */
static size_t source_position(const contraction_plan *p, const int64_t *output, const int64_t *tap)
{
    size_t position = 0;
    for (int i = 0; i < p->c.window.rank; i++) {
        const window_axis *a = &p->c.window.axes[i];
        int64_t coordinate = input_coordinate(p, i, window_source(a, output[i], tap[i]));
        if (coordinate < 0)
            return PADDED;
        position = position * (size_t)a->input + (size_t)coordinate;
    }
    return position;
}

static sum_value sum_terms(const contraction_plan *p, const op_node *node, output_place at,
                           op_trace *trace, pacer *pace)
{
    const contraction *c = &p->c;
    summation s = {p,
                   &node->in[c->input.port],
                   &node->in[c->weights.port],
                   weight_zero_point(p, at.group * c->columns + at.column),
                   node->arithmetic.habits.sums,
                   .trace = trace,
                   .pace = pace};
    size_t x_start = operand_start(c, &c->input, at.batch, at.group);
    size_t w_start =
        operand_start(c, &c->weights, at.batch, at.group) + at.column * c->weights.step.column;
    int64_t output[MAX_WINDOW_RANK] = {0}, tap[MAX_WINDOW_RANK] = {0};
    for (int i = c->window.rank - 1; i >= 0; i--) {
        output[i] = (int64_t)(at.position % (size_t)c->window.axes[i].output);
        at.position /= (size_t)c->window.axes[i].output;
    }
    for (size_t t = 0; t < p->taps && keep_going(pace, c->depth); t++) {
        size_t source = source_position(p, output, tap);
        add_tap(&s, source == PADDED ? PADDED : x_start + source * c->input.step.position,
                w_start + tap_start(p, t));
        for (int i = c->window.rank - 1; i >= 0 && ++tap[i] == c->window.axes[i].kernel; i--)
            tap[i] = 0;
    }
    trace_integer(trace, "terms", (int64_t)s.terms, "products in the sum%s",
                  s.terms > MOST_TRACED_TERMS ? ", of which only the first are listed" : "");
    return s.sum;
}

static double narrowed(dtype type, double value)
{
    return type == DT_F64 ? value : (float)value;
}

static double finish_real(const float_recipe *r, dtype type, double sum, double bias,
                          op_trace *trace)
{
    trace_real(trace, type, "sum", sum, "of the terms in order, each by a fused multiply-add");
    /* Adding 0 turns a bias of -0 into +0, so that the sign of a zero sum never shows. */
    bias = narrowed(type, r->beta * bias) + 0.0;
    trace_real(trace, type, "bias", bias, r->beta == 1 ? "0 if there is none" : "times beta");
    double value = narrowed(type, narrowed(type, r->alpha * sum) + bias);
    trace_real(trace, type, "accumulator", value,
               r->alpha == 1 ? "sum + bias" : "alpha * sum + bias");
    value = value < r->min ? r->min : value;
    return settled_f64(value > r->max ? r->max : value);
}

static int64_t wrapped(const integer_recipe *r, uint64_t bits)
{
    return r->sums_in_64_bits ? (int64_t)bits : (int32_t)(uint32_t)bits;
}

static int64_t finish_integer(const integer_recipe *r, const device_habits *habits, bool is_in_tail,
                              uint64_t sum, int64_t bias, size_t channel, op_trace *trace)
{
    int bits = r->sums_in_64_bits ? 64 : 32;
    int64_t accumulator = wrapped(r, sum + (uint64_t)bias);
    trace_integer(trace, "sum", wrapped(r, sum), "of the terms, in %d bits", bits);
    trace_constant(trace, "bias", bias, "of channel %zu; 0 if there is none", channel);
    trace_integer(trace, "accumulator", accumulator, "sum + bias, in %d bits", bits);
    accumulator = held_accumulator(habits, accumulator, trace);
    if (!r->rescalers)
        return accumulator;
    const rescaler *chosen = is_in_tail ? &r->tail_rescaler : &r->rescalers[channel];
    return code_from(&r->range, rescale_wide(chosen, accumulator, "accumulator", trace), trace);
}

static size_t broadcast_index(const shape *from, const shape *to, size_t index)
{
    size_t own = 0, step = 1;
    for (int back = 1; back <= from->rank; back++) {
        size_t size = (size_t)to->dims[to->rank - back];
        size_t own_size = (size_t)from->dims[from->rank - back];
        own += own_size == 1 ? 0 : index % size * step;
        step *= own_size;
        index /= size;
    }
    return own;
}

size_t operand_start(const contraction *c, const contraction_operand *operand, size_t batch,
                     size_t group)
{
    return broadcast_index(&operand->batch, &c->batch, batch) * operand->step.batch +
           group * operand->step.group;
}

/* Writes the output's element `index` to data[place]. */
static void finish(const contraction_plan *p, const op_node *node, sum_value sum, size_t channel,
                   size_t index, void *data, size_t place, op_trace *trace)
{
    const tensor *bias = p->c.has_bias ? &node->in[p->c.bias_port] : NULL, *out = &node->out[0];
    size_t at =
        bias && p->c.bias_broadcasts ? broadcast_index(&bias->shape, &out->shape, index) : channel;
    if (p->is_float) {
        double addend = bias ? tensor_real(bias, at) : 0;
        element_set_real(out->dtype, data, place,
                         finish_real(&p->floats, out->dtype, sum.real, addend, trace));
        return;
    }
    bool is_in_tail = p->integers.tail > 0 && index >= tensor_count(out) - p->integers.tail;
    int64_t addend = bias ? tensor_integer(bias, at) : 0;
    element_set_bits(out->dtype, data, place,
                     (uint64_t)finish_integer(&p->integers, &node->arithmetic.habits, is_in_tail,
                                              sum.bits, addend, channel, trace));
}

void store_element(const contraction_plan *p, const op_node *node, sum_value sum, size_t channel,
                   size_t index)
{
    finish(p, node, sum, channel, index, node->out[0].data, index, NULL);
}

static output_place place_of(const contraction_plan *p, size_t index)
{
    const contraction_steps *step = &p->c.output;
    return (output_place){index / step->batch, index / step->group % p->c.groups,
                          index / step->position % p->positions,
                          index / step->column % p->c.columns};
}

void trace_contraction(const op_node *node, const void *plan, size_t index, op_trace *trace)
{
    const contraction_plan *p = plan;
    output_place at = place_of(p, index);
    uint64_t element;
    finish(p, node, sum_terms(p, node, at, trace, &(pacer){trace->ctx}),
           at.group * p->c.columns + at.column, index, &element, 0, trace);
    if (!p->integers.rescalers)
        trace_record(trace, "output", false, node->out[0].dtype, &element, "%s",
                     p->is_float && isfinite(p->floats.max) ? "the accumulator, clamped"
                                                            : "the accumulator, as stored");
}

typedef struct {
    const op_ctx *ctx;
    const contraction_plan *plan;
    const op_node *node;
    size_t first;
} element_job;

static void compute_elements(void *state, size_t begin, size_t end, size_t worker)
{
    const element_job *job = state;
    const contraction_plan *p = job->plan;
    pacer pace = {job->ctx};
    for (size_t index = job->first + begin; index < job->first + end; index++) {
        output_place at = place_of(p, index);
        store_element(p, job->node, sum_terms(p, job->node, at, NULL, &pace),
                      at.group * p->c.columns + at.column, index);
    }
}

bool run_elements(op_ctx *ctx, const op_node *node, const contraction_plan *p, size_t first)
{
    return parallel_for(ctx, tensor_count(&node->out[0]) - first, 64 + 4 * p->taps * p->c.depth,
                        compute_elements, &(element_job){ctx, p, node, first});
}

#include "ops/verify/search/evidence.h"

#include "ops/core/container.h"
#include "ops/verify/tolerance.h"

enum {
    SLACK_ULPS = 16,
    /* Rounding may be blamed for at most one part in so many of the usual mismatch. */
    FLOAT_ERROR_PARTS = 64,
    INTEGER_ERROR_PARTS = 12,
    MULTIPLY_ADDS_PER_NANOSECOND = 16,
};

static void add_to_sample(evidence *e, size_t index)
{
    if (!e->is_unknown || !e->is_unknown[index])
        e->sample[e->sample_count++] = index;
}

static void sample_mismatches(evidence *e, size_t wanted)
{
    const tensor_comparison *c = e->subject;
    bool takes_all = c->off_count <= wanted;
    for (size_t i = 0, at = 0; i < wanted; i++, at++) {
        size_t stretch_start = takes_all ? 0 : i * c->elements / wanted;
        at = next_off(c, stretch_start > at ? stretch_start : at);
        if (at >= c->elements)
            break;
        add_to_sample(e, at);
    }
    e->sampled_mismatches = e->sample_count;
}

static void choose_sample(evidence *e)
{
    const size_t prime = 2654435761u; /* its multiples scatter over any count */
    const tensor_comparison *c = e->subject;
    bool takes_all = c->elements <= SAMPLE_SIZE;
    sample_mismatches(e, takes_all ? SAMPLE_SIZE : SAMPLE_SIZE / 2);
    for (size_t i = 1; i <= c->elements && i <= SAMPLE_SIZE && e->sample_count < SAMPLE_SIZE; i++) {
        size_t at = i * prime % c->elements;
        if (!c->is_off || !c->is_off[at])
            add_to_sample(e, at);
    }
}

static void measure_sample(evidence *e)
{
    const tensor_comparison *c = e->subject;
    for (size_t i = 0; i < e->sample_count; i++) {
        double given = fabs(tensor_real(c->given, e->sample[i]));
        double right = fabs(tensor_real(c->reference, e->sample[i]));
        e->largest = fmax(e->largest, isfinite(given) ? given : isfinite(right) ? right : 0);
        e->typical += isfinite(given) ? given / (double)e->sample_count : 0;
    }
    for (size_t i = 0; i < e->sample_count; i++)
        e->sampled_error += evidence_error(e, tensor_real(c->reference, e->sample[i]),
                                           tensor_real(c->given, e->sample[i]));
    double parts = dtype_is_float(c->given->dtype) ? FLOAT_ERROR_PARTS : INTEGER_ERROR_PARTS;
    if (e->sampled_mismatches > 0)
        e->negligible_error = e->sampled_error / (double)e->sampled_mismatches / parts;
}

static bool has_compound(const tensor *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (dtype_in(tensors[i].dtype, ON_COMPOUND))
            return true;
    return false;
}

/* Hypotheses work on tensors of plain numbers, and need an operator that can run outside its model.
 */
static bool can_be_changed(const op_node *node)
{
    return !node_has_container(node) && !has_compound(node->in, node->input_count) &&
           !has_compound(node->out, node->output_count) &&
           !(node->def->traits & (OP_USES_SESSION | OP_HAS_EFFECTS));
}

bool evidence_gather(op_ctx *ctx, const op_run *run, const tensor_comparison *outputs,
                     const uint8_t *is_unknown, evidence *e)
{
    *e = (evidence){ctx, run, outputs, .is_unknown = is_unknown};
    if (!can_be_changed(&run->node))
        return false;
    for (size_t i = 0; i < run->node.output_count; i++) {
        if (!outputs[i].given)
            continue;
        if (!outputs[i].is_paired)
            return false;
        if (!e->subject || (e->mismatches == 0 && outputs[i].off_count > 0)) {
            e->output = i;
            e->subject = &outputs[i];
        }
        e->mismatches += outputs[i].off_count;
    }
    if (!e->subject)
        return false;
    choose_sample(e);
    measure_sample(e);
    return true;
}

bool evidence_of_match(op_ctx *ctx, const op_run *run, evidence *e)
{
    const op_node *node = &run->node;
    tensor_comparison *outputs = ctx_alloc(ctx, node->output_count, sizeof *outputs);
    const op_tolerance *tolerances = outputs ? output_tolerances(ctx, node, NULL) : NULL;
    if (!tolerances)
        return false;
    for (size_t i = 0; i < node->output_count; i++)
        if (!compare_tensors(ctx, &tolerances[i], &node->out[i], &node->out[i], NULL, &outputs[i]))
            return false;
    if (!evidence_gather(ctx, run, outputs, NULL, e))
        e->subject = NULL;
    return true;
}

double evidence_error(const evidence *e, double value, double given)
{
    if (value == given || (isnan(value) && isnan(given)))
        return 0;
    double bound = e->largest > 0 ? 4 * e->largest : 1;
    return fmin(fabs(value - given), bound);
}

double evidence_slack(const evidence *e, double given)
{
    dtype type = e->subject->given->dtype;
    double epsilon = type == DT_F16 ? 0x1p-10 : type == DT_BF16 ? 0x1p-7 : 0x1p-23;
    if (dtype_is_float(type))
        return fmin(SLACK_ULPS * epsilon * fmax(fabs(given), e->typical), e->negligible_error);
    return fmin(1, e->negligible_error);
}

double run_cost(const op_node *node)
{
    double elements = 0;
    for (size_t i = 0; i < node->input_count; i++)
        elements += tensor_is_present(&node->in[i]) ? (double)tensor_count(&node->in[i]) : 0;
    for (size_t i = 0; i < node->output_count; i++)
        elements += (double)tensor_count(&node->out[i]);
    return elements + node->work / MULTIPLY_ADDS_PER_NANOSECOND;
}

/* One model held against another: the first pair of tensors at which it departs. */
#include <string.h>

#include "api/reports/model.h"
#include "api/reports/pair_verdict.h"
#include "api/verb.h"

/* With the same shape in both models, and as many channels as rows. */
static bool has_unclear_layout(const two_models *m)
{
    for (size_t i = 0; i < m->b.graph->input_count; i++) {
        const shape *s = &m->b.inputs[i].shape;
        if (s->rank > 2 && s->dims[1] > 1 && s->dims[1] == s->dims[s->rank - 1])
            return true;
    }
    return false;
}

/* Across formats, an input whose axes are alike may be meant in another layout. That one is taken
 * if it leaves more tensors agreeing, and the first departure later. */
static bool try_other_input_layouts(op_ctx *ctx, const op_tolerance *tolerance, two_models *m,
                                    pair_verdict *v)
{
    enum { MOST_LAYOUTS = 6 };
    bool exists = has_unclear_layout(m) && strcmp(m->a.graph->format, m->b.graph->format) != 0;
    for (size_t choice = 1; exists && v->first != NOWHERE && choice < MOST_LAYOUTS; choice++) {
        pair_verdict other;
        if (!choose_input_layout(ctx, m, choice, &exists))
            return false;
        if (!exists)
            break;
        if (!start_pairing(ctx, m, &other.pairing) || !judge_models(ctx, tolerance, &other))
            return false;
        if (other.first > v->first && count_agreeing(&other.pairing) > count_agreeing(&v->pairing))
            *v = other;
    }
    return ctx_check_memory(ctx);
}

static bool compare(api_ctx *api, api_case *c, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    two_models m;
    pair_verdict v;
    if (!case_to_two_models(api, c, &m))
        return false;
    const op_tolerance *tolerance = c->has_tolerance ? &c->tolerance : NULL;
    if (!start_pairing(ctx, &m, &v.pairing) || !judge_models(ctx, tolerance, &v) ||
        !try_other_input_layouts(ctx, tolerance, &m, &v))
        return false;
    const model_side *b = &v.pairing.b;
    const model_call ran = {m.b.model, b->graph, .arithmetics = (op_arithmetic *)b->arithmetics,
                            .result.fell_back = b->fell_back};
    reply_about_model(reply, c, &ran);
    reply_pair_verdict(reply, &m, &v);
    return true;
}

const api_verb verbs_two_models[] = {
    {"compare", .answer = compare, .is_for_models = true, .takes_reference = true},
    {0},
};

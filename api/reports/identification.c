#include "api/reports/identification.h"

#include "api/case/profile.h"
#include "api/case/write.h"
#include "api/reports/text.h"
#include "ops/runtime/arithmetics.h"
#include "ops/verify/identify/identify.h"

static const char *const status_names[] = {
    [SUBJECT_UNTRIED] = "untried",         [SUBJECT_DECLINED] = "declined",
    [SUBJECT_UNEXPLAINED] = "unexplained", [SUBJECT_FITTED] = "unconfirmed",
    [SUBJECT_CONFIRMED] = "confirmed",
};

static void add_clause(phrase *p, const char *text)
{
    phrase_add(p, "%s%s", *p->text ? ", " : "", text);
}

/* The widest multiplier that the probes could not tell from the one that was chosen. */
static phrase multiplier_phrase(const subject *s)
{
    const op_arithmetic *best = &s->best;
    int widest = best->multiplier_bits;
    for (const op_arithmetic *rival = s->rivals; rival < s->rivals + s->rival_count; rival++)
        widest = rival->multiplier_bits > widest ? rival->multiplier_bits : widest;
    phrase p = {0};
    phrase_add(&p, "a multiplier %s %d bits", best->cuts_multiplier ? "cut to" : "of",
               best->multiplier_bits);
    if (widest > best->multiplier_bits)
        phrase_add(&p, " (%d fit as well)", widest);
    return p;
}

static phrase overrides_phrase(const subject *s)
{
    const op_arithmetic *a = &s->best;
    const device_habits *habits = &a->habits;
    phrase p = {0};
    if (habits->works_in_floats)
        add_clause(&p, "the FP32 kernel on dequantized inputs");
    if (a->rounding != ROUND_NATIVE) {
        add_clause(&p, "rounding ");
        phrase_add(&p, "%s", rounding_names[a->rounding]);
    }
    if (a->multiplier_bits > 0)
        add_clause(&p, multiplier_phrase(s).text);
    if (a->precision != RATIO_NATIVE) {
        add_clause(&p, "ratio precision ");
        phrase_add(&p, "%s", precision_names[a->precision]);
    }
    if (habits->accumulator_bits > 0) {
        add_clause(&p, "an accumulator that ");
        phrase_add(&p, "%s in %d bits", habits->accumulator_saturates ? "saturates" : "wraps",
                   habits->accumulator_bits);
    }
    if (habits->clamp != CLAMP_NATIVE)
        add_clause(&p, habits->clamp == CLAMP_NONE ? "no clamp" : "a symmetric clamp");
    return p;
}

static phrase runtimes_phrase(const subject *s, const arithmetic_def *preferred)
{
    const bool is_preferred = subject_fits_runtime(s, preferred);
    size_t count = 0;
    for (size_t i = 0; i < arithmetic_count(); i++)
        count += subject_fits_runtime(s, arithmetic_at(i));
    phrase p = {0};
    phrase_add(&p, "as %s", is_preferred ? preferred->name : arithmetic_base(&s->best)->name);
    if (count > 1)
        phrase_add(&p, " and %zu other runtime%s", count - 1, plural(count - 1));
    return p;
}

static phrase arithmetic_phrase(const subject *s, const device_profile *profile)
{
    const device_habits *habits = &s->best.habits;
    phrase p = {0};
    if (has_float_sums(s))
        phrase_add(&p, "operands in %s, sums in %s, results in %s",
                   held_precision_names[habits->operands], held_precision_names[habits->sums],
                   held_precision_names[habits->results]);
    else if (s->table_count > 0)
        phrase_add(&p, "a table of its own, read for %zu quantization%s", s->table_count,
                   plural(s->table_count));
    else if (!s->best.is_custom)
        return runtimes_phrase(s, profile->base);
    else
        phrase_add(&p, "as %s, but with %s", arithmetic_base(&s->best)->name,
                   overrides_phrase(s).text);
    return p;
}

static const char *finding_sentence(op_ctx *ctx, const subject *s, const device_profile *profile)
{
    if (s->status == SUBJECT_UNTRIED)
        return "not reached; allow more runs with --max-runs.";
    if (s->status == SUBJECT_DECLINED)
        return ctx_printf(ctx, "the device did not run it: %s", s->refusal);
    const phrase how = arithmetic_phrase(s, profile);
    if (s->status == SUBJECT_UNEXPLAINED)
        return ctx_printf(ctx,
                          "NOT EXPLAINED. The nearest is %s. That misses %zu of %zu elements, by "
                          "up to %g.",
                          how.text, s->wrong_elements, s->elements, s->largest_error);
    if (s->status == SUBJECT_FITTED)
        return ctx_printf(ctx, "%s. That fits %zu elements, but was not confirmed on fresh ones.",
                          how.text, s->elements);
    return ctx_printf(ctx, "%s. Confirmed on %zu fresh elements.", how.text, s->fresh_elements);
}

static json_t *report_subject(api_reply *reply, byte_chain *text, const subject *s,
                              const device_profile *profile)
{
    const char *sentence = finding_sentence(reply->ctx, s, profile);
    const phrase kind = kind_phrase(&s->kind);
    const bool has_rules = s->status >= SUBJECT_UNEXPLAINED;
    text_line(text, "%s: %s", kind.text, sentence ? sentence : "");
    if (has_rules && s->refusal)
        text_line(text, "  The device did not run some of its probes: %s", s->refusal);
    return json_pack("{ss ss ss so* sI sI sI so*}", "op", s->kind.op->name, "kind", kind.text,
                     "status", status_names[s->status], "arithmetic",
                     has_rules && s->table_count == 0 ? arithmetic_json(&s->best) : NULL, "tables",
                     (json_int_t)s->table_count, "elements", (json_int_t)s->elements, "wrong",
                     (json_int_t)s->wrong_elements, "refusal",
                     s->refusal ? json_printable(reply->ctx, s->refusal) : NULL);
}

static bool model_agrees(const whole_model_check *model)
{
    return model->has_run && (model->wrong_elements == 0 || model->is_within_tolerance);
}

static json_t *report_model(api_reply *reply, byte_chain *text, const whole_model_check *model)
{
    if (model->refusal)
        text_line(text, "The device did not run the whole model: %s", model->refusal);
    else if (!model->has_run)
        return NULL;
    else if (model->runtime)
        text_line(text,
                  "The rules miss the whole model, but %s gives all its %zu output elements, "
                  "so the profile follows that.",
                  model->runtime->name, model->elements);
    else if (model->wrong_elements == 0)
        text_line(text, "The profile predicts all %zu output elements of the whole model.",
                  model->elements);
    else if (model->is_within_tolerance)
        text_line(text,
                  "The profile predicts the whole model's float outputs within their tolerance.");
    else
        text_line(text,
                  "The profile MISSES %zu of the whole model's %zu output elements, by up to "
                  "%g. bisect with this profile finds the node.",
                  model->wrong_elements, model->elements, model->largest_error);
    return json_pack("{sb sI sI so*}", "match", model_agrees(model), "elements",
                     (json_int_t)model->elements, "wrong", (json_int_t)model->wrong_elements,
                     "refusal", model->refusal ? json_printable(reply->ctx, model->refusal) : NULL);
}

void reply_identification(api_reply *reply, const identification *found)
{
    const subject_list *subjects = &found->subjects;
    size_t confirmed = 0, declined = 0;
    for (size_t i = 0; i < subjects->count; i++) {
        confirmed += subjects->items[i].status == SUBJECT_CONFIRMED;
        declined += subjects->items[i].status == SUBJECT_DECLINED;
    }
    byte_chain text = {reply->ctx};
    text_line(&text, "Confirmed %zu of %zu kinds of node in %zu run%s of the device.", confirmed,
              subjects->count, found->runs, plural(found->runs));
    json_t *model = report_model(reply, &text, &found->model), *operators = json_array();
    text_line(&text, "%s", "");
    for (size_t i = 0; i < subjects->count; i++)
        json_array_append_new(operators,
                              report_subject(reply, &text, &subjects->items[i], &found->profile));
    reply->is_mismatch =
        confirmed + declined < subjects->count || (model && !model_agrees(&found->model));
    reply->root = json_pack("{sb sI so so* so}", "match", !reply->is_mismatch, "runs",
                            (json_int_t)found->runs, "operators", operators, "model", model,
                            "profile", profile_json(reply, &found->profile));
    reply_text(reply, &text);
}

#include "api/reports/diagnosis.h"

#include "api/case/write.h"

static const char *const kind_names[MISTAKE_KINDS] = {
    [KIND_RUNTIMES] = "arithmetics", [KIND_ATTRIBUTES] = "attributes",
    [KIND_OPERATORS] = "operators",  [KIND_OPERANDS] = "operands",
    [KIND_WINDOWS] = "windows",      [KIND_INTEGERS] = "integer recipes",
    [KIND_PRECISION] = "precision",  [KIND_STORAGE] = "storage",
};

static const char *detail_of(op_ctx *ctx, const finding *f)
{
    phrase caveats = {0};
    if (f->known)
        phrase_add(&caveats, " %s", f->known);
    if (f->is_inexact)
        phrase_add(&caveats, " That gives your output but for its last rounding.");
    if (f->checked > 0)
        phrase_add(&caveats, " This was checked at %zu elements.", f->checked);
    const char *detail = ctx_printf(ctx, "%s%s%s%s", f->detail.text,
                                    !*f->second_detail.text ? ""
                                    : f->is_partial         ? " "
                                                            : " And: ",
                                    f->second_detail.text, caveats.text);
    return detail ? detail : "";
}

static void restatement_into(api_reply *reply, json_t *object, const finding *f)
{
    const restatement *r = &f->restated;
    if (f->is_arithmetic)
        json_object_set_new(object, "arithmetic", arithmetic_json(&f->arithmetic));
    if (r->op)
        json_object_set_new(object, "op", json_string(r->op->name));
    if (r->opset > 0)
        json_object_set_new(object, "opset", json_integer(r->opset));
    if (r->attribute_count == 0 && !r->op)
        return;
    json_t *attributes = json_object();
    for (const attr_value *a = r->attributes; a < r->attributes + r->attribute_count; a++)
        json_object_set_new(attributes, a->name,
                            attribute_json(reply, attr_find(r->def->attrs, a->name), a));
    json_object_set_new(object, "attributes", attributes);
}

static json_t *findings_json(api_reply *reply, const findings *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++) {
        const finding *f = &list->items[i];
        json_t *object = json_pack("{ss so}", "name", f->name, "detail",
                                   json_printable(reply->ctx, detail_of(reply->ctx, f)));
        restatement_into(reply, object, f);
        if (f->is_inexact || f->is_partial)
            json_object_set_new(object, "exact", json_false());
        if (f->mismatches > 0)
            json_object_update(object, json_pack("{sI sI}", "explained", (json_int_t)f->explained,
                                                 "mismatches", (json_int_t)f->mismatches));
        json_array_append_new(array, object);
    }
    return array;
}

static bool found_nothing(const diagnosis *d)
{
    return d->op && d->causes.count + d->also_fit.count == 0;
}

static phrase ruled_out_phrase(const diagnosis *d)
{
    phrase p = {"Ruled out, in variants of each kind:"};
    const char *separator = " ";
    for (mistake_kind kind = 0; kind < MISTAKE_KINDS; kind++) {
        if (d->tried[kind] == 0)
            continue;
        phrase_add(&p, "%s%s %zu", separator, kind_names[kind], d->tried[kind]);
        separator = ", ";
    }
    if (d->tried_pairs > 0)
        phrase_add(&p, ", two at once %zu", d->tried_pairs);
    phrase_add(&p, ".");
    return p;
}

static json_t *ruled_out_json(const diagnosis *d)
{
    json_t *counts = json_object();
    for (mistake_kind kind = 0; kind < MISTAKE_KINDS; kind++)
        json_object_set_new(counts, kind_names[kind], json_integer((json_int_t)d->tried[kind]));
    json_object_set_new(counts, "two at once", json_integer((json_int_t)d->tried_pairs));
    return counts;
}

/* NULL if the diagnosis leaves nothing open. */
static const char *advice_of(op_ctx *ctx, const diagnosis *d)
{
    if (d->next)
        return ctx_printf(ctx,
                          "To %s, run your kernel on the inputs under next_case in the JSON reply, "
                          "and compare again. %s",
                          d->is_conclusive ? "tell these apart" : "be sure", d->next->example.text);
    if (!d->op || d->is_conclusive)
        return NULL;
    if (!found_nothing(d))
        return ctx_printf(ctx,
                          "To be sure, run your kernel on the suite from `opserve cases %s`, and "
                          "give the results to `opserve check`.",
                          d->op->name);
    return ctx_printf(ctx,
                      "%sHold your kernel's steps against `trace` with index=%zu. Or run it on the "
                      "suite from `opserve cases %s`: `opserve check` then says what the failures "
                      "share.",
                      d->is_cut_short ? "The search ran out of its budget, so send a smaller case "
                                        "that fails. "
                                      : "",
                      d->first_mismatch, d->op->name);
}

void diagnosis_into(api_reply *reply, json_t *object, const diagnosis *d)
{
    const char *advice = advice_of(reply->ctx, d);
    json_object_set_new(object, "conclusive", json_boolean(d->is_conclusive));
    json_object_set_new(object, "causes", findings_json(reply, &d->causes));
    json_object_set_new(object, "also_fits", findings_json(reply, &d->also_fit));
    json_object_set_new(object, "near_misses", findings_json(reply, &d->near_misses));
    if (found_nothing(d))
        json_object_set_new(object, "ruled_out", ruled_out_json(d));
    if (advice)
        json_object_set_new(object, "next_step", json_printable(reply->ctx, advice));
    if (d->next)
        json_object_set_new(object, "next_case",
                            case_json(reply, &d->next->run.call, &d->next->run.node));
}

/* Names the runtimes that give a whole dump on one line, and gives the last of them. */
static const finding *runtimes_text(byte_chain *text, const finding *first, const finding *end)
{
    const finding *f = first;
    for (; f < end && f->is_whole_model; f++) {
        chain_text(text, f == first ? "  " : ", ");
        chain_text(text, f->name);
    }
    text_line(text, ": %s",
              f - first == 1
                  ? first->detail.text
                  : "The whole model in each of these gives every tensor that you sent.");
    return f - 1;
}

static void findings_text(byte_chain *text, const char *heading, const findings *list)
{
    if (list->count == 0)
        return;
    chain_text(text, "\n");
    text_line(text, "%s", heading);
    for (const finding *f = list->items; f < list->items + list->count; f++) {
        if (f->is_whole_model)
            f = runtimes_text(text, f, list->items + list->count);
        else if (f->mismatches > 0)
            text_line(text, "  %s explains %zu of the mismatches, and leaves %zu: %s", f->name,
                      f->explained, f->mismatches, detail_of(text->ctx, f));
        else
            text_line(text, "  %s: %s", f->name, detail_of(text->ctx, f));
    }
}

void diagnosis_text(byte_chain *text, const diagnosis *d)
{
    const char *const possible = "Possible causes, which these data cannot confirm:";
    const char *advice = advice_of(text->ctx, d);
    findings_text(text, d->is_conclusive ? "Causes that reproduce your output:" : possible,
                  &d->causes);
    findings_text(text, d->causes.count > 0 ? "These fit too, perhaps by chance:" : possible,
                  &d->also_fit);
    findings_text(text, "These come close, but do not fit:", &d->near_misses);
    if (!advice)
        return;
    chain_text(text, "\n");
    if (found_nothing(d))
        text_line(text, "%s", ruled_out_phrase(d).text);
    text_line(text, "%s", advice);
}

phrase diagnosis_phrase(const diagnosis *d)
{
    const findings *fitting = d->causes.count > 0 ? &d->causes : &d->also_fit;
    phrase p = {0};
    if (fitting->count == 0)
        phrase_add(&p, "no known cause fits");
    else
        phrase_add(&p, d->is_conclusive ? "%s fits" : "%s is possible, but not certain",
                   fitting->items[0].name);
    return p;
}

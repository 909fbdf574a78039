/* Following a profile. profile_json.c reads and writes one. */
#include "api/case/profile.h"

#include "api/codecs/notes.h"

static void add_kind(doubtful_kinds *list, const node_kind *kind)
{
    for (size_t i = 0; i < list->count; i++)
        if (kinds_equal(&list->kinds[i], kind))
            return;
    if (list->count < MOST_NOTED_KINDS)
        list->kinds[list->count++] = *kind;
    else
        list->has_more = true;
}

void follow_profile(op_ctx *ctx, case_profile *profile, const op_entry *op, const op_call *call,
                    op_arithmetic *arithmetic)
{
    const device_profile *device = &profile->device;
    const profile_rule *rule = find_rule(ctx, device->rules, device->rule_count, op, call);
    const node_kind kind = kind_of_call(op, call);
    if (rule)
        *arithmetic = rule->arithmetic;
    if (!rule || rule->is_inexact)
        add_kind(rule ? &profile->inexact : &profile->uncovered, &kind);
}

static phrase kinds_phrase(const doubtful_kinds *list)
{
    phrase p = {0};
    for (size_t i = 0; i < list->count; i++)
        phrase_add(&p, "%s%s", i > 0 ? ", " : "", kind_phrase(&list->kinds[i]).text);
    phrase_add(&p, "%s", list->has_more ? " and others" : "");
    return p;
}

static void note(api_reply *reply, const char *sentence)
{
    if (sentence)
        reply_note(reply, sentence);
}

void note_profile(api_reply *reply, const api_case *c)
{
    const case_profile *profile = c->profile;
    if (profile->uncovered.count > 0)
        note(reply,
             ctx_printf(reply->ctx,
                        "The profile has no rule for %s. Those ran as %s, and the device may "
                        "differ.",
                        kinds_phrase(&profile->uncovered).text, arithmetic_name(&c->arithmetic)));
    if (profile->inexact.count > 0)
        note(reply, ctx_printf(reply->ctx, "The profile only comes near the device for %s.",
                               kinds_phrase(&profile->inexact).text));
}

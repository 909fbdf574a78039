#include "api/reports/model_verdict.h"

#include "api/codecs/notes.h"
#include "api/reports/comparison.h"
#include "api/reports/model.h"
#include "ops/verify/similarity.h"

static const char *const origin_names[] = {
    [ORIGIN_NONE] = "none",
    [ORIGIN_INHERITED] = "inherited",
    [ORIGIN_NEW] = "new",
    [ORIGIN_REUSED_BUFFER] = "reused-buffer",
    [ORIGIN_UNCHECKED] = "unchecked",
};

/* What the verdict says of the rows as a whole. */
typedef struct {
    size_t rows, unchecked, drawn, inherited, reread;
    const char *first_reading;
    const judged_tensor *noisiest; /* NULL if no tensor differs at all */
    double lowest_sqnr;
} row_summary;

json_t *group_site_json(const graph *g, const qdq_group *group)
{
    json_t *site = site_json(g, g->nodes[group->quantize_node].outputs[0]);
    json_object_update(site, node_json(g, group->operator_node));
    return site;
}

/* False if the tensor has nothing to be measured against. */
static bool measure(op_ctx *ctx, const dump_call *d, const judged_tensor *j, similarity *s)
{
    const tensor *given = &d->dump.given[j->tensor];
    tensor ours;
    if (j->origin == ORIGIN_UNCHECKED || tensor_is_container(given) ||
        !with_quantization(ctx, d->call.graph, &d->call.result, j->tensor, &ours) ||
        !tensors_pair_up(&ours, given))
        return false;
    bool is_exact = j->overall.max_ulps == 0 && d->dump.rounded_to[j->tensor] == DT_NONE;
    *s = is_exact
             ? (similarity){0}
             : similarity_of(&ours, given, ours.quant.count == 1 ? tensor_zero_point(&ours) : 0);
    return true;
}

static json_t *row_json(api_reply *reply, const dump_call *d, const judged_tensor *j,
                        row_summary *summary, byte_chain *table)
{
    const graph *g = d->call.graph;
    const reading *how = &d->readings[j->tensor];
    similarity s = {0};
    bool is_measured = measure(reply->ctx, d, j, &s);
    json_t *row = comparison_json(reply, &j->overall, NULL);
    json_object_update(row, site_json(g, j->tensor));
    json_object_update(
        row,
        json_pack("{ss s{sb sI so} so so ss* ss* ss*}", "error", origin_names[j->origin],
                  "on_own_inputs", "match", comparison_matches(&j->own), "mismatches",
                  (json_int_t)j->own.mismatches, "max_abs_error", json_double(j->own.max_error),
                  "sqnr_db", is_measured ? json_double(sqnr_db(&s)) : json_null(), "cosine",
                  is_measured ? json_double(cosine_similarity(&s)) : json_null(), "holds",
                  j->holds == NOWHERE ? NULL : graph_tensor_name(g, j->holds), "read_as",
                  how->words, "layout", how->layout));
    phrase measures = {0}, remark = {0};
    if (is_measured)
        phrase_add(&measures, "%7.1f %9.6f", sqnr_db(&s), cosine_similarity(&s));
    if (how->words)
        phrase_add(&remark, " (read as %s%s%s)", how->words, how->layout ? ": " : "",
                   how->layout ? how->layout : "");
    text_line(table, "%5zu  %-24s %8zu %8zu %9.4g %17s %9zu  %s%s%s", moment_of(g, j->node).node,
              g->nodes[j->node].op_name, j->overall.elements, j->overall.mismatches,
              j->overall.max_error, measures.text, j->own.mismatches, origin_names[j->origin],
              j->origin == ORIGIN_NONE ? "" : moment_phrase(moment_of(g, j->node)).text,
              remark.text);

    const bool is_drawn = node_is_random(&g->nodes[j->node]);
    summary->rows++;
    summary->drawn += j->origin == ORIGIN_UNCHECKED && is_drawn;
    summary->unchecked += j->origin == ORIGIN_UNCHECKED && !is_drawn;
    summary->inherited += j->origin == ORIGIN_INHERITED;
    if (how->words && summary->reread++ == 0)
        summary->first_reading = how->words;
    if (is_measured && sqnr_db(&s) < summary->lowest_sqnr) {
        summary->noisiest = j;
        summary->lowest_sqnr = sqnr_db(&s);
    }
    return row;
}

/* Of the values that one tensor takes in an unrolled run, its row shows the first that is wrong, or
 * else the one that is furthest off. */
static bool tells_more(const judged_tensor *j, const judged_tensor *earlier)
{
    const bool is_wrong = j->origin == ORIGIN_NEW || j->origin == ORIGIN_REUSED_BUFFER;
    if (earlier->origin == ORIGIN_NEW || earlier->origin == ORIGIN_REUSED_BUFFER)
        return false;
    return is_wrong || j->overall.max_error > earlier->overall.max_error;
}

static size_t file_tensor(const graph *g, size_t t)
{
    return g->module->source_tensors ? g->module->source_tensors[t] : t;
}

/* One row for each tensor of the file, in the order in which they are first written. */
static json_t *rows_json(api_reply *reply, const model_verdict *v, row_summary *summary,
                         byte_chain *table)
{
    const graph *g = v->dumped.call.graph;
    const judged_tensor *all = v->found.tensors, *end = all + v->found.count;
    const judged_tensor **shown =
        ctx_zeroed(reply->ctx, graph_catalog(&v->dumped.call.model->graph)->tensor_count,
                   sizeof(judged_tensor *));
    json_t *rows = json_array();
    for (const judged_tensor *j = all; shown && j < end; j++) {
        const judged_tensor **place = &shown[file_tensor(g, j->tensor)];
        if (!*place || j == v->found.first_mismatch || tells_more(j, *place))
            *place = j;
    }
    for (const judged_tensor *j = all; shown && j < end; j++) {
        const judged_tensor **place = &shown[file_tensor(g, j->tensor)];
        if (*place)
            json_array_append_new(rows, row_json(reply, &v->dumped, *place, summary, table));
        *place = NULL;
    }
    return rows;
}

static json_t *unchecked_json(const model_verdict *v)
{
    const graph *g = v->dumped.call.graph;
    json_t *nodes = json_array(), *seen = json_object();
    for (const size_t *index = v->unchecked; index < v->unchecked + v->unchecked_count; index++)
        if (is_first_mention(seen, g, *index))
            json_array_append_new(nodes, json_integer((json_int_t)moment_of(g, *index).node));
    return nodes;
}

static phrase match_phrase(const model_verdict *v, const row_summary *summary)
{
    const graph *g = v->dumped.call.graph;
    size_t checked = summary->rows - summary->unchecked - summary->drawn;
    phrase p = {0};
    phrase_add(&p, "Match: %zu tensor%s", checked, plural(checked));
    if (v->found.count > summary->rows)
        phrase_add(&p, ", with %zu values in all their steps and turns", v->found.count);
    phrase_add(&p, ".");
    if (summary->inherited > 0)
        phrase_add(&p, " No node is wrong on its own inputs.");
    qdq_group group;
    if (summary->noisiest && find_qdq_group(&v->dumped.dump, summary->noisiest->tensor, &group))
        phrase_add(&p,
                   " Rounding noise grew most at %s, which a device runs as one integer kernel "
                   "that may round ties another way: to an SQNR of %.1f dB.",
                   node_phrase(g, group.operator_node).text, summary->lowest_sqnr);
    else if (summary->noisiest)
        phrase_add(&p,
                   " Rounding noise grew most at %s: to an SQNR of %.1f dB, and errors of %.3g.",
                   node_phrase(g, summary->noisiest->node).text, summary->lowest_sqnr,
                   summary->noisiest->overall.max_error);
    return p;
}

static phrase place_phrase(const model_verdict *v)
{
    const graph *g = v->dumped.call.graph;
    const judged_tensor *first = v->found.first_mismatch;
    phrase p = {0};
    if (first->origin == ORIGIN_REUSED_BUFFER && !v->dumped.rules.is_strict)
        phrase_add(&p, "No node is shown to be wrong, but the tensor of %s was overwritten.",
                   node_phrase(g, first->node).text);
    else
        phrase_add(&p, "First wrong at %s%s.", node_phrase(g, v->found.culprit).text,
                   v->found.is_fused ? ", run as one integer kernel" : "");
    return p;
}

/* What the verdict rests on, and what it does not cover. */
static phrase caveat_phrase(const model_verdict *v, const row_summary *summary)
{
    const size_t fallbacks = json_array_size(fallbacks_json(&v->dumped.call));
    const size_t earlier = v->unchecked_count > 0 ? json_array_size(unchecked_json(v)) : 0;
    phrase p = {0};
    if (earlier > 0)
        phrase_add(&p, " It may have begun in %zu earlier node%s whose tensors you did not send.",
                   earlier, plural(earlier));
    if (fallbacks > 0)
        phrase_add(&p, " %zu node%s ran as reference, for lack of your arithmetic.", fallbacks,
                   plural(fallbacks));
    if (summary->unchecked > 0)
        phrase_add(&p, " %zu tensor%s went unchecked, since opserve cannot run the node.",
                   summary->unchecked, plural(summary->unchecked));
    if (summary->drawn > 0)
        phrase_add(&p, " %zu random tensor%s taken from your dump.", summary->drawn,
                   summary->drawn == 1 ? " was" : "s were");
    if (summary->reread > 0)
        phrase_add(&p, " %zu tensor%s came in another form (%s).", summary->reread,
                   plural(summary->reread), summary->first_reading);
    return p;
}

static const char *verdict_of(op_ctx *ctx, const model_verdict *v, const row_summary *summary)
{
    const judged_tensor *first = v->found.first_mismatch;
    phrase caveats = caveat_phrase(v, summary);
    if (!first)
        return ctx_printf(ctx, "%s%s", match_phrase(v, summary).text, caveats.text);
    const tensor_comparison *c = comparison_matches(&v->detailed) ? &first->overall : &v->detailed;
    return ctx_printf(ctx, "%s %s%s", place_phrase(v).text,
                      verdict_phrase(c, 1, &v->diagnosis).text, caveats.text);
}

static json_t *group_nodes_json(const graph *g, const qdq_group *group)
{
    json_t *nodes = json_array();
    for (size_t node = 0; node <= group->quantize_node; node++)
        if (qdq_group_has(g, group, node))
            json_array_append_new(nodes, json_integer((json_int_t)moment_of(g, node).node));
    return nodes;
}

static json_t *first_mismatch_json(api_reply *reply, const model_verdict *v)
{
    const graph *g = v->dumped.call.graph;
    const localization *found = &v->found;
    if (!found->first_mismatch)
        return json_null();
    json_t *object = found->is_fused ? group_site_json(g, &found->group)
                                     : site_json(g, found->first_mismatch->tensor);
    json_object_set_new(object, "unchecked_nodes", unchecked_json(v));
    if (found->is_fused)
        json_object_update(object, json_pack("{ss so}", "judged_as", v->run.node.name,
                                             "fused_nodes", group_nodes_json(g, &found->group)));
    json_object_set_new(object, "comparison",
                        comparison_json(reply, &v->detailed, v->run.op ? &v->run : NULL));
    return object;
}

static json_t *noise_json(const model_verdict *v, const row_summary *summary)
{
    if (v->found.first_mismatch || !summary->noisiest)
        return json_null();
    json_t *object = site_json(v->dumped.call.graph, summary->noisiest->tensor);
    json_object_update(object, json_pack("{so so}", "sqnr_db", json_double(summary->lowest_sqnr),
                                         "max_abs_error",
                                         json_double(summary->noisiest->overall.max_error)));
    return object;
}

static void names_text(byte_chain *text, const dump_names *names)
{
    enum { MOST_LISTED = 20 };
    size_t matched = json_object_size(names->matched), ignored = json_array_size(names->ignored);
    void *first = json_object_iter(names->matched);
    if (matched + ignored > 0)
        chain_text(text, "\n");
    if (first)
        text_line(text, "%zu name%s matched to the model's, such as %s to %s.", matched,
                  matched == 1 ? " was" : "s were", quoted(json_object_iter_key(first)).text,
                  quoted(json_string_value(json_object_iter_value(first))).text);
    for (size_t i = 0; i < ignored && i < MOST_LISTED; i++)
        text_line(text, "Ignored: %s", json_string_value(json_array_get(names->ignored, i)));
    if (ignored > MOST_LISTED)
        text_line(text, "Ignored: %zu more, which the JSON reply lists", ignored - MOST_LISTED);
}

/* A node that only feeds one that was stepped over has no part in the verdict. */
static void note_blind_spot(api_reply *reply, const dump_call *d)
{
    const graph *g = d->call.graph;
    const graph_result *run = &d->call.result;
    for (size_t index = 0; index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        const bool is_blind = run->stepped_over[index] && !node_is_random(node);
        for (size_t i = 0; is_blind && i < node->input_count; i++) {
            size_t t = node->inputs[i];
            t = t != NOWHERE && codes_behind(g, t) != NOWHERE && !d->dump.given[t].data
                    ? codes_behind(g, t)
                    : t;
            if (t == NOWHERE || !dump_is_computed(&d->dump, t) || d->dump.given[t].data)
                continue;
            phrase note = {0};
            phrase_add(&note, "An error before %s would not show; send its input %s too.",
                       node_phrase(g, index).text, quoted(graph_tensor_name(g, t)).text);
            reply_note(reply, note.text);
            return;
        }
    }
}

static void note_own_draws(api_reply *reply, const dump_call *d)
{
    const graph *g = d->call.graph;
    for (size_t index = 0; index < g->node_count; index++) {
        if (!d->call.result.ran[index] || !node_is_random(&g->nodes[index]))
            continue;
        phrase note = {0};
        phrase_add(
            &note,
            "The output of %s is random, and your device may draw other values; send %s too.",
            node_phrase(g, index).text,
            quoted(graph_tensor_name(g, g->nodes[index].outputs[0])).text);
        reply_note(reply, note.text);
        return;
    }
}

static void note_inputs(api_reply *reply, const dump_call *d)
{
    const graph *g = d->call.graph;
    for (const size_t *t = g->inputs; t < g->inputs + g->input_count; t++) {
        if (!d->readings[*t].words)
            continue;
        phrase note = {0};
        phrase_add(&note, "The input %s was read as %s.", quoted(graph_tensor_name(g, *t)).text,
                   d->readings[*t].words);
        reply_note(reply, note.text);
    }
}

/* With a mismatch, the text has them among the causes. */
static json_t *runtimes_json(byte_chain *text, const model_verdict *v)
{
    const findings *fits = &v->runtimes.exact;
    const bool is_told = fits->count > 0 && !v->found.first_mismatch;
    json_t *names = json_array();
    for (size_t i = 0; i < fits->count; i++) {
        json_array_append_new(names, json_string(fits->items[i].name));
        if (is_told) {
            chain_text(text, i == 0 ? "The whole model gives your tensors under " : ", ");
            chain_text(text, fits->items[i].name);
        }
    }
    if (is_told)
        chain_text(text, ".\n");
    return names;
}

void reply_model_verdict(api_reply *reply, const model_verdict *v)
{
    const dump_call *d = &v->dumped;
    const judged_tensor *first = v->found.first_mismatch;
    byte_chain text = {reply->ctx}, table = {reply->ctx};
    row_summary summary = {.lowest_sqnr = INFINITY};
    text_line(&table, "%5s  %-24s %8s %8s %9s %7s %9s %9s  %s", "node", "operator", "elements",
              "wrong", "worst", "SQNR", "cosine", "own wrong", "error");
    json_t *rows = rows_json(reply, v, &summary, &table);
    const char *verdict = verdict_of(reply->ctx, v, &summary);
    if (!verdict)
        return;
    json_object_update(reply->root,
                       json_pack("{sb so so so}", "match", !first, "verdict",
                                 json_printable(reply->ctx, verdict), "first_mismatch",
                                 first_mismatch_json(reply, v), "noise", noise_json(v, &summary)));
    diagnosis_into(reply, reply->root, &v->diagnosis);
    json_object_update(reply->root, json_pack("{sO sO so}", "matched", d->names.matched, "ignored",
                                              d->names.ignored, "outputs", rows));
    text_line(&text, "%s", verdict);
    json_object_set_new(reply->root, "runtimes", runtimes_json(&text, v));
    diagnosis_text(&text, &v->diagnosis);
    chain_text(&text, "\n");
    for (size_t i = 0; i < table.count; i++)
        chain_attach(&text, table.parts[i].bytes, table.parts[i].size);
    names_text(&text, &d->names);
    reply_text(reply, &text);
    note_inputs(reply, d);
    note_blind_spot(reply, d);
    if (first)
        note_own_draws(reply, d);
    reply->is_mismatch = first != NULL;
}

#include "api/reports/pair_verdict.h"

#include <math.h>
#include <stdlib.h>

#include "api/codecs/notes.h"
#include "api/reports/diagnosis.h"
#include "api/reports/model.h"
#include "ops/verify/pairing/dither.h"

enum { MOST_RANKED_IN_TEXT = 10 };

/* A layer whose noise lies this far below what counts as exact adds none, and is not ranked. */
static const double FAR_BELOW = 1e-4;

static const char *error_name(pair_kind kind)
{
    return kind == PAIR_DEPARTS || kind == PAIR_CLIPPED ? "new" : "none";
}

static json_t *sqnr_json(const value_gap *gap)
{
    return gap->count > 0 ? json_double(gap->broken > 0 ? -INFINITY : sqnr_db(&gap->whole))
                          : json_null();
}

/* B's tensor `t` with its node, and A's. */
static json_t *pair_json(const pair_verdict *v, size_t t)
{
    const model_pairing *p = &v->pairing;
    const tensor_pair *pair = &p->pairs[t];
    const value_gap *overall = &v->measures[t].overall;
    const size_t writer = p->a.graph->tensors[pair->reference].producer;
    json_t *row = json_pack(
        "{ss ss so so so ss sb so}", "reference", graph_tensor_name(p->a.graph, pair->reference),
        "name", graph_tensor_name(p->b.graph, t), "sqnr_db", sqnr_json(overall), "cosine",
        overall->count > 0 ? json_double(cosine_similarity(&overall->whole)) : json_null(),
        "own_sqnr_db", sqnr_json(&pair->gap), "error", error_name(pair->kind), "transposed",
        map_reorders(&pair->map), "reference_node",
        writer == NOWHERE ? json_null()
                          : json_integer((json_int_t)moment_of(p->a.graph, writer).node));
    json_object_update(row, node_json(p->b.graph, p->b.graph->tensors[t].producer));
    return row;
}

static phrase sqnr_phrase(const value_gap *gap)
{
    phrase p = {0};
    if (gap->count > 0)
        phrase_add(&p, "%.1f", gap->broken > 0 ? -INFINITY : sqnr_db(&gap->whole));
    return p;
}

static void pair_line(byte_chain *table, const pair_verdict *v, size_t t)
{
    const model_pairing *p = &v->pairing;
    const tensor_pair *pair = &p->pairs[t];
    const size_t writer = p->b.graph->tensors[t].producer;
    text_line(table, "%5zu  %-26s %7s %8s  %-5s  %s = %s%s", moment_of(p->b.graph, writer).node,
              p->b.graph->nodes[writer].op_name, sqnr_phrase(&v->measures[t].overall).text,
              sqnr_phrase(&pair->gap).text, error_name(pair->kind),
              quoted(graph_tensor_name(p->b.graph, t)).text,
              quoted(graph_tensor_name(p->a.graph, pair->reference)).text,
              map_reorders(&pair->map) ? ", transposed" : "");
}

static double share_of_error(const value_gap *gap)
{
    return gap->whole.error > 0 ? gap->whole.error / gap->whole.reference : 0;
}

/* A tensor that has a value in each step or turn gets one row: of its first value that departs, or
 * else of its noisiest. */
static json_t *pairs_json(op_ctx *ctx, const two_models *m, const pair_verdict *v,
                          byte_chain *table)
{
    const model_pairing *p = &v->pairing;
    const graph *g = p->b.graph;
    const size_t *numbers = g->module->source_tensors;
    /* By the file's tensor: 1 more than the one that is shown, or 0. */
    size_t *shown = ctx_zeroed(ctx, graph_catalog(m->b.graph)->tensor_count, sizeof *shown);
    json_t *rows = json_array();
    for (size_t t = 0; shown && t < g->tensor_count; t++) {
        if (p->pairs[t].kind == PAIR_NONE || numbers[t] == NOWHERE)
            continue;
        const size_t earlier = shown[numbers[t]] - 1;
        if (earlier == NOWHERE || t == v->first ||
            (earlier != v->first && share_of_error(&v->measures[t].overall) >
                                        share_of_error(&v->measures[earlier].overall)))
            shown[numbers[t]] = t + 1;
    }
    for (size_t t = 0; shown && t < g->tensor_count; t++) {
        if (numbers[t] == NOWHERE || shown[numbers[t]] == 0)
            continue;
        json_array_append_new(rows, pair_json(v, shown[numbers[t]] - 1));
        pair_line(table, v, shown[numbers[t]] - 1);
        shown[numbers[t]] = 0;
    }
    return rows;
}

/* One node of B's file, with those that only move or quantize its output. */
typedef struct {
    size_t node, tensor; /* of the unrolled graph; the tensor is the layer's last that has a pair */
    double noise;        /* as a share of the signal's energy, summed over the times that it runs */
    size_t step, turn, times;
} noisy_layer;

static double mean_noise(const noisy_layer *layer)
{
    return layer->times > 0 ? layer->noise / (double)layer->times : 0;
}

static int by_noise(const void *left, const void *right)
{
    const double a = mean_noise(left), b = mean_noise(right);
    const size_t x = ((const noisy_layer *)left)->node, y = ((const noisy_layer *)right)->node;
    return a != b ? (a < b) - (a > b) : (x > y) - (x < y);
}

static json_t *ranking_json(op_ctx *ctx, const two_models *m, const pair_verdict *v,
                            byte_chain *text)
{
    const model_pairing *p = &v->pairing;
    const graph *g = p->b.graph;
    const size_t count = coarsest_bits(&p->b) > 0 ? m->b.graph->module->node_count : 0;
    noisy_layer *layers = ctx_zeroed(ctx, count, sizeof *layers);
    json_t *list = json_array();
    for (size_t t = 0; layers && count > 0 && t < g->tensor_count; t++) {
        if (v->measures[t].added.count == 0 || !side_writer(&p->b, t))
            continue;
        const size_t computing = side_layer(&p->b, t);
        const size_t node = computing != NOWHERE ? computing : g->tensors[t].producer;
        const node_moment moment = moment_of(g, node);
        noisy_layer *layer = &layers[moment.node];
        const bool is_new_time =
            layer->times == 0 || layer->step != moment.step || layer->turn != moment.turn;
        const double noise = share_of_error(&v->measures[t].added);
        *layer = (noisy_layer){node,
                               noise > 0 || layer->times == 0 ? t : layer->tensor,
                               layer->noise + noise,
                               moment.step,
                               moment.turn,
                               layer->times + is_new_time};
    }
    if (layers)
        qsort(layers, count, sizeof *layers, by_noise);
    for (size_t i = 0; layers && i < count && mean_noise(&layers[i]) > p->exact * FAR_BELOW; i++) {
        const noisy_layer *layer = &layers[i];
        const double sqnr = -10 * log10(mean_noise(layer));
        const size_t number = moment_of(g, layer->node).node;
        const char *op = g->nodes[layer->node].op_name, *name = graph_tensor_name(g, layer->tensor);
        json_array_append_new(
            list,
            json_pack("{sI ss ss ss so}", "node", (json_int_t)number, "op", op, "name", name,
                      "reference", graph_tensor_name(p->a.graph, p->pairs[layer->tensor].reference),
                      "sqnr_db", json_double(sqnr)));
        if (i == 0)
            chain_text(text, "\nThe layers that add the most noise, each on its own inputs:\n");
        if (i < MOST_RANKED_IN_TEXT)
            text_line(text, "%5zu  %-26s %7.1f dB  %s", number, op, sqnr, quoted(name).text);
    }
    return list;
}

static phrase match_phrase(const pair_verdict *v, size_t rows)
{
    const graph *g = v->pairing.b.graph;
    double lowest = INFINITY;
    for (const size_t *t = g->outputs; t < g->outputs + g->output_count; t++)
        lowest = fmin(lowest, sqnr_db(&v->measures[*t].overall.whole));
    phrase p = {0};
    phrase_add(&p, "Match: %zu pair%s. ", rows, plural(rows));
    if (lowest == INFINITY)
        phrase_add(&p, "The outputs are equal.");
    else
        phrase_add(&p,
                   "No layer departs by more than its rounding, and the outputs have an SQNR of "
                   "%.1f dB or more.",
                   lowest);
    return p;
}

static const char *departure_text(op_ctx *ctx, const pair_verdict *v)
{
    const model_pairing *p = &v->pairing;
    const tensor_pair *pair = &p->pairs[v->first];
    phrase how = {0};
    if (pair->gap.count > 0)
        phrase_add(&how, "has an SQNR of %s dB against", sqnr_phrase(&pair->gap).text);
    else
        phrase_add(&how, "has shape %s, against %s of",
                   shape_phrase(&p->b.values[v->first].shape).text,
                   shape_phrase(&p->a.values[pair->reference].shape).text);
    return ctx_printf(ctx, "B first departs at %s: %s %s A's %s. %s%s%s",
                      node_phrase(p->b.graph, v->node).text,
                      quoted(graph_tensor_name(p->b.graph, v->first)).text, how.text,
                      quoted(graph_tensor_name(p->a.graph, pair->reference)).text,
                      v->why.count > 0 ? "The cause is " : "No known cause fits",
                      v->why.count > 0 ? v->why.causes->name : "", ".");
}

static json_t *first_mismatch_json(const pair_verdict *v)
{
    if (v->first == NOWHERE)
        return json_null();
    json_t *object = pair_json(v, v->first);
    json_object_set(object, "tensor", json_object_get(object, "name"));
    json_object_update(object, node_json(v->pairing.b.graph, v->node));
    return object;
}

static void add_notes(api_reply *reply, const two_models *m, const pair_verdict *v)
{
    if (m->is_drawn)
        reply_note(reply, "The inputs were drawn from a seed. Real ones tell more, above all of a "
                          "quantized model, whose ranges were made for those.");
    if (v->first == NOWHERE && v->unpaired_outputs > 0) {
        phrase note = {0};
        phrase_add(&note,
                   "%zu output%s went unchecked, since only one model has it, or it holds no "
                   "numbers that follow from the inputs.",
                   v->unpaired_outputs, plural(v->unpaired_outputs));
        reply_note(reply, note.text);
    }
}

void reply_pair_verdict(api_reply *reply, const two_models *m, const pair_verdict *v)
{
    op_ctx *ctx = reply->ctx;
    byte_chain text = {ctx}, table = {ctx};
    json_t *pairs = pairs_json(ctx, m, v, &table);
    const bool matches = v->first == NOWHERE;
    const char *verdict = matches
                              ? ctx_printf(ctx, "%s", match_phrase(v, json_array_size(pairs)).text)
                              : departure_text(ctx, v);
    finding *causes = ctx_copy(ctx, v->why.causes, sizeof v->why.causes);
    if (!verdict || !causes)
        return;
    text_line(&text, "%s", verdict);
    for (size_t i = 0; i < v->why.count; i++)
        text_line(&text, "  %s: %s", causes[i].name, causes[i].detail.text);
    json_t *ranking = ranking_json(ctx, m, v, &text);
    json_object_update(reply->root, json_pack("{so sb so so}", "reference",
                                              json_printable(ctx, m->a.model->name), "match",
                                              matches, "verdict", json_printable(ctx, verdict),
                                              "first_mismatch", first_mismatch_json(v)));
    diagnosis_into(reply, reply->root,
                   &(diagnosis){{causes, v->why.count}, .is_conclusive = v->why.count > 0});
    json_object_update(reply->root, json_pack("{so so}", "ranking", ranking, "pairs", pairs));
    text_line(&text, "%s", "");
    text_line(&text, "%5s  %-26s %7s %8s  %-5s  %s", "node", "operator", "SQNR", "own SQNR",
              "error", "B's tensor = A's");
    for (size_t i = 0; i < table.count; i++)
        chain_attach(&text, table.parts[i].bytes, table.parts[i].size);
    reply_text(reply, &text);
    add_notes(reply, m, v);
    reply->is_mismatch = !matches;
}

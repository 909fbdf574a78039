#include <stdlib.h>

#include "api/case/form.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/notes.h"
#include "api/reports/text.h"
#include "server/command.h"
#include "server/devices/bisection.h"
#include "server/model_files.h"
#include "server/operands.h"

typedef struct {
    device_runner runner;
    const char *output;
    size_t seed, threads;
    bool as_json, as_text, is_strict;
} bisect_flags;

/* MODEL.wrong.SUFFIX in the current folder, or in the one after -o. NULL on failure. */
static const char *choose_path(op_ctx *ctx, const char *output, const api_case *c,
                               const char *format)
{
    if (output && !is_folder(output))
        return check_model_suffix(ctx, output, format) ? output : NULL;
    const char *slash = strrchr(c->model_path, '/'), *name = slash ? slash + 1 : c->model_path;
    const char *dot = strrchr(name, '.');
    return ctx_printf(ctx, "%s%s%.*s.wrong.%s", output ? output : "", output ? "/" : "",
                      (int)(dot ? (size_t)(dot - name) : strlen(name)), name, format);
}

/* Writes the part, its inputs and the device's outputs, and adds their paths to `about`. */
static bool save_part(op_ctx *ctx, const test_bench *bench, const part_trial *trial,
                      const char *path, json_t *about)
{
    written_model model;
    if (!write_part(ctx, bench->file, &trial->part, bench->values, &model) ||
        !save_model(ctx, &model, path))
        return false;
    json_object_set_new(about, "model", json_printable(ctx, path));
    const char *inputs = save_beside_model(ctx, path, "inputs", model.inputs, model.input_count);
    if (!inputs)
        return false;
    json_object_set_new(about, "inputs", json_printable(ctx, inputs));
    if (!trial->has_run)
        return true;
    const char *outputs =
        save_beside_model(ctx, path, "outputs", trial->outputs, model.output_count);
    if (outputs)
        json_object_set_new(about, "outputs", json_printable(ctx, outputs));
    return outputs != NULL;
}

/* Without those that only make its constants. */
static json_t *nodes_json(op_ctx *ctx, const model_part *part)
{
    const bool *is_constant = constant_nodes(ctx, part->graph);
    json_t *nodes = json_array();
    for (size_t index = 0; is_constant && index < part->graph->node_count; index++)
        if (part->nodes[index] && !is_constant[index])
            json_array_append_new(nodes, json_integer((json_int_t)index));
    return nodes;
}

static phrase nodes_phrase(const graph *g, const json_t *nodes)
{
    enum { MOST_NAMED = 5 };
    const size_t count = json_array_size(nodes);
    phrase p = {0};
    for (size_t i = 0; count <= MOST_NAMED && i < count; i++)
        phrase_add_item(&p, i, count, "and",
                        node_phrase(g, (size_t)json_integer_value(json_array_get(nodes, i))).text);
    if (count > MOST_NAMED)
        phrase_add(&p, "%zu nodes from %lld to %lld", count,
                   json_integer_value(json_array_get(nodes, 0)),
                   json_integer_value(json_array_get(nodes, count - 1)));
    return p;
}

static void finding_text(byte_chain *text, const bisection *found, const json_t *part)
{
    const phrase nodes = nodes_phrase(found->smallest.part.graph, json_object_get(part, "nodes"));
    if (found->vanishes)
        text_line(text, "The fault vanishes when every tensor is an output, as it does when a "
                        "fusion or the reuse of memory is to blame.");
    if (found->outputs_match)
        text_line(text, "On these inputs the fault does not reach the model's outputs.");
    if (found->kind == FOUND_NODE)
        text_line(text, "The device gets %s wrong alone too.", nodes.text);
    else if (found->kind == FOUND_PART)
        text_line(text, "The smallest part that still fails is %s.", nodes.text);
    else
        text_line(text, "The fault lies in %s, as far as the runs tell.", nodes.text);
    if (json_object_get(part, "inputs"))
        text_line(text, "That is in %s, and its inputs are in %s.",
                  json_string_value(json_object_get(part, "model")),
                  json_string_value(json_object_get(part, "inputs")));
}

/* A file that cannot be written does not cost the user the finding. */
static bool reply_finding(test_bench *bench, const bisection *found, const char *path,
                          api_reply *reply)
{
    op_ctx *ctx = &bench->api->op;
    if (!judge_trial(bench->api, bench, &found->evidence, reply))
        return false;
    byte_chain text = {ctx};
    json_t *part = json_null();
    if (found->kind != FOUND_NOTHING) {
        part = json_pack("{so sb}", "nodes", nodes_json(ctx, &found->smallest.part), "confirmed",
                         found->smallest.result == TRIAL_WRONG);
        if (!save_part(ctx, bench, &found->smallest, path, part))
            reply_note(reply, ctx->error.message);
        finding_text(&text, found, part);
    }
    const size_t runs = bench->runner->runs;
    text_line(&text, "The device ran %zu time%s.", runs, plural(runs));
    chain_text(&text, "\n");
    const char *compared = json_string_value(json_object_get(reply->root, "text"));
    chain_text(&text, compared ? compared : "");
    reply_text(reply, &text);
    for (size_t i = 0; i < json_array_size(bench->notes); i++)
        reply_note(reply, json_string_value(json_array_get(bench->notes, i)));
    json_object_update(reply->root, json_pack("{sI so sb}", "runs", (json_int_t)runs, "part", part,
                                              "vanishes_when_exposed", found->vanishes));
    return ctx_check_memory(ctx);
}

static bool bisect(api_ctx *api, bisect_flags *f, cli_operands words, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    json_t *keys = json_pack("{so*}", "strict", f->is_strict ? json_true() : NULL);
    api_case c;
    if (!runner_open(ctx, &f->runner) || !read_operands(api, words, keys, &c))
        return false;
    if (f->seed != NOT_GIVEN || (c.input_count == 0 && !json_field(c.root, "seed")))
        json_object_set_new(c.root, "seed",
                            json_integer(f->seed == NOT_GIVEN ? 0 : (json_int_t)f->seed));
    test_bench bench;
    if (!bench_open(api, &c, &f->runner, &bench))
        return form_explain(ctx, &c);
    const char *path = choose_path(ctx, f->output, &c, bench.call.graph->format);
    bisection found;
    return path && bisect_model(&bench, &found) && reply_finding(&bench, &found, path, reply) &&
           print_answer(reply, f->as_json, f->as_text);
}

static int run(const cli_command *self, int argc, char **argv)
{
    bisect_flags f = {device_runner_defaults(), .seed = NOT_GIVEN};
    const cli_option options[] = {
        runner_option(&f.runner),
        runner_timeout_option(&f.runner),
        {"output", OPTION_TEXT, &f.output,
         "The file or folder for the model that shows the fault [MODEL.wrong.SUFFIX]",
         .letter = 'o'},
        {"seed", OPTION_COUNT, &f.seed, "Draw the missing inputs from this seed", 0, INT64_MAX},
        {"strict", OPTION_SWITCH, &f.is_strict,
         "Count inherited and reshaped differences as mismatches"},
        {"json", OPTION_SWITCH, &f.as_json, "Print JSON, even on a terminal"},
        {"text", OPTION_SWITCH, &f.as_text, "Print a report for people, even into a pipe"},
        {"progress", OPTION_SWITCH, &f.runner.shows_progress, "Show progress, even off a terminal"},
        threads_option(&f.threads),
        {0},
    };
    api_env env;
    const cli_operands words = parse_options(self, argc, argv, options, &env);
    if (words.count == 0)
        return complain("bisect takes a model and --runner; see opserve bisect --help");
    arena memory;
    api_ctx api;
    api_reply reply = {&api.op};
    begin_work(&api, &env, &memory, f.threads);
    const bool done = bisect(&api, &f, words, &reply);
    return end_work(&api, done, &reply);
}

const cli_command command_bisect = {
    "bisect",
    "MODEL [INPUT...] [NAME=VALUE...] --runner 'COMMAND {model} {inputs} {outputs}'",
    "Find the first node that a device gets wrong, from its outputs alone",
    "It takes inputs and settings as compare does, and with no input it draws them all:\n"
    "  opserve bisect model.tflite x.npy --runner './on-board {model} {inputs} {outputs}'\n",
    run,
    .takes_words = true};

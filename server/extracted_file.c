#include "server/extracted_file.h"

#include <ctype.h>

#include "api/case/judge.h"
#include "api/case/word.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/tensor_file.h"
#include "api/models/call.h"
#include "api/models/dump_names.h"
#include "api/models/node_choice.h"
#include "api/reports/c_header.h"
#include "api/verb.h"
#include "ops/graph/write/part.h"
#include "server/command.h"
#include "server/model_files.h"

#define RANGE_WORD "nodes="

bool is_extracted_file(const char *path)
{
    return has_suffix(path, model_suffixes) || has_suffix(path, NAMES(".h"));
}

const char *take_range_word(cli_operands *operands)
{
    for (size_t i = 1; i < operands->count; i++) {
        const char *word = operands->words[i];
        /* A model may have an input of that name, whose file is given so. */
        if (strncmp(word, RANGE_WORD, strlen(RANGE_WORD)) != 0 ||
            format_of_name(word) != FORMAT_UNKNOWN)
            continue;
        memmove(operands->words + i, operands->words + i + 1,
                (--operands->count - i) * sizeof(char *));
        return word + strlen(RANGE_WORD);
    }
    return NULL;
}

/* Runs the case that `extract` would have printed. */
static bool run_extracted_case(api_ctx *api, api_case *c, op_run *run)
{
    op_ctx *ctx = &api->op;
    api_reply reply = {ctx};
    byte_chain out = {ctx};
    api_case alone;
    judged_case j;
    if (!verb_answer(api, verb_find("extract"), c, &reply) ||
        !reply_write(&reply, false, &out, NULL))
        return false;
    const char *text = chain_join(&out);
    if (!text || !case_parse(api, (byte_span){text, out.size}, (byte_span){0}, &alone) ||
        !judge_run(ctx, &alone, &j))
        return false;
    if (json_field(reply.root, "note"))
        complain("note: %s", json_string_value(json_field(reply.root, "note")));
    *run = j.run;
    return true;
}

/* The file's name without its folder and suffix, made a C identifier, so that several headers fit
 * in one program. */
static phrase identifier_of(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const size_t length = smaller((size_t)(strrchr(name, '.') - name), LONGEST_SUITE_NAME);
    phrase p = {0};
    phrase_add(&p, "%s", isalpha((unsigned char)*name) ? "" : "node_");
    for (size_t i = 0; i < length; i++)
        phrase_add(&p, "%c", isalnum((unsigned char)name[i]) ? name[i] : '_');
    return p;
}

static bool write_header(api_ctx *api, api_case *c, const char *path)
{
    op_run run;
    if (!run_extracted_case(api, c, &run))
        return false;
    const phrase name = identifier_of(path);
    const suite_request request = {
        .suite = {run.op, .constraints.arithmetic = run.call.arithmetic},
        .count = 1,
        .name = name.text,
        .origin = run.op->name,
    };
    byte_chain out = {&api->op};
    c_header_start(&out, &request);
    if (!c_header_case(&out, &request, 0, &(generated_case){run.call, run.node}, name.text))
        return false;
    c_header_end(&out, &request);
    return write_file(&out, path);
}

static bool has_all_values(const tensor *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!tensors[i].data || tensor_is_container(&tensors[i]))
            return false;
    return count > 0;
}

static bool save_inputs(op_ctx *ctx, const written_model *model, const char *path)
{
    if (!has_all_values(model->inputs, model->input_count))
        return true;
    const char *saved = save_beside_model(ctx, path, "inputs", model->inputs, model->input_count);
    if (saved)
        complain("note: the new model's inputs are in %s", saved);
    return saved != NULL;
}

/* For what no file has as a node of its main graph: an operator's case, or a node of a subgraph. */
static bool write_case_as_model(api_ctx *api, api_case *c, const char *path)
{
    op_ctx *ctx = &api->op;
    op_run run;
    stated_node stated;
    written_model model;
    return run_extracted_case(api, c, &run) && state_node(ctx, run.op, &run.node, "", &stated) &&
           write_model(ctx, &stated, 1, &model) && check_model_suffix(ctx, path, model.format) &&
           save_model(ctx, &model, path) && save_inputs(ctx, &model, path);
}

typedef struct {
    size_t first, last;
} node_range;

static bool read_range(op_ctx *ctx, const char *text, const graph *g, node_range *range)
{
    const size_t length = strcspn(text, "-");
    const char *first = ctx_string(ctx, text, length);
    if (!first)
        return false;
    *range =
        (node_range){word_as_index(first), word_as_index(text[length] ? text + length + 1 : first)};
    return (range->first <= range->last && range->last < g->node_count) ||
           fail(ctx, ERR_MODEL, "/nodes",
                "nodes is %s; give the first node and the last, as in 3-7, both below %zu",
                quoted(text).text, g->node_count);
}

static bool has_values(const case_tensor *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (case_tensor_has_values(&tensors[i]))
            return true;
    return false;
}

/* The case's outputs take the place of the part's own. */
static bool choose_outputs(op_ctx *ctx, const model_call *call, model_part *part)
{
    const graph *g = part->graph;
    if (call->lists_all)
        return expose_tensors(ctx, NULL, part);
    const bool *is_input = tensor_mask(ctx, g, part->inputs, part->input_count);
    part->output_count = 0;
    for (const size_t *t = call->listed; is_input && t < call->listed + call->listed_count; t++) {
        const size_t producer = *t < g->tensor_count ? g->tensors[*t].producer : NOWHERE;
        const bool is_there =
            producer != NOWHERE ? part->nodes[producer] : *t < g->tensor_count && is_input[*t];
        if (!is_there || !can_be_output(g, *t))
            return fail(ctx, ERR_MODEL, "/outputs",
                        "%s cannot be an output; choose a tensor that one of the nodes writes, and "
                        "that is no variable",
                        quoted(graph_tensor_name(graph_catalog(g), *t)).text);
        part->outputs[part->output_count++] = *t;
    }
    return is_input != NULL;
}

/* Runs as far as the part's inputs, and as far as each output whose rank only a run tells. */
static bool run_for_part(api_ctx *api, model_call *call, const model_part *part)
{
    const graph *g = part->graph;
    bool *wanted = tensor_mask(&api->op, g, part->inputs, part->input_count);
    for (const size_t *t = part->outputs; wanted && t < part->outputs + part->output_count; t++)
        wanted[*t] |= g->tensors[*t].tensor.shape.rank == RANK_UNKNOWN;
    return model_run(api, call, wanted, false);
}

/* `range` is NULL for the whole model. */
static bool write_model_part(api_ctx *api, api_case *c, model *m, const node_range *range,
                             const char *path)
{
    op_ctx *ctx = &api->op;
    const bool has_inputs = has_values(c->inputs, c->input_count) || json_field(c->root, "seed");
    const bool chooses_outputs = c->output_count > 0 && !has_values(c->outputs, c->output_count);
    dump_names names;
    model_call call;
    model_part part;
    byte_span file;
    written_model written;
    if (!match_names(ctx, c, &m->graph, chooses_outputs ? NULL : &names) ||
        !bind_model_call(api, c, m, has_inputs ? VALUES_REQUIRED : VALUES_OPTIONAL, &call) ||
        !(range ? part_of_range(ctx, call.graph, range->first, range->last, &part)
                : whole_model(ctx, call.graph, &part)) ||
        (chooses_outputs && !choose_outputs(ctx, &call, &part)) ||
        (has_inputs && !run_for_part(api, &call, &part)))
        return false;
    const tensor *values = has_inputs ? call.result.values : NULL;
    return read_case_model(ctx, c, &file) && write_part(ctx, file, &part, values, &written) &&
           save_model(ctx, &written, path) && (!range || save_inputs(ctx, &written, path));
}

/* The first node that the case's tensors show to be wrong. */
static bool find_wrong_node(api_ctx *api, api_case *c, size_t *node)
{
    api_reply reply = {&api->op};
    if (!verb_answer(api, verb_find("compare"), c, &reply))
        return false;
    const json_t *number = json_object_get(json_object_get(reply.root, "first_mismatch"), "node");
    *node = (size_t)json_integer_value(number);
    return number || fail(&api->op, ERR_MODEL, "/node", "no node is wrong; choose one with node=N");
}

static bool choose_one_node(api_ctx *api, api_case *c, const graph *g, size_t *node)
{
    if (!json_field(c->root, "node"))
        return find_wrong_node(api, c, node);
    phrase note = {0};
    if (!choose_named_node(&api->op, c, graph_catalog(g), node, &note))
        return false;
    if (*note.text)
        complain("note: %s", note.text);
    return true;
}

static bool write_from_model(api_ctx *api, api_case *c, const char *range_text, const char *path)
{
    op_ctx *ctx = &api->op;
    model *m = model_of_case(api, c);
    node_range range;
    if (!m || !check_model_suffix(ctx, path, m->graph.format))
        return false;
    const bool names_node = json_field(c->root, "node") != NULL;
    if (range_text && names_node)
        return fail(ctx, ERR_MALFORMED, "/nodes", "both node and nodes are given; keep one");
    if (range_text)
        return read_range(ctx, range_text, &m->graph, &range) &&
               write_model_part(api, c, m, &range, path);
    if (!names_node && c->output_count > 0 && !has_values(c->outputs, c->output_count))
        return write_model_part(api, c, m, NULL, path);
    if (!names_node && !has_values(c->inputs, c->input_count) && c->output_count == 0)
        return fail(ctx, ERR_MALFORMED, "/node",
                    "say what to write: node=N, nodes=A-B or outputs='*'");
    if (!choose_one_node(api, c, &m->graph, &range.first))
        return false;
    range.last = range.first;
    return range.first < m->graph.node_count ? write_model_part(api, c, m, &range, path)
                                             : write_case_as_model(api, c, path);
}

bool write_extracted_file(api_ctx *api, api_case *c, const char *range, const char *path)
{
    const bool is_header = has_suffix(path, NAMES(".h"));
    if (range && (is_header || c->op))
        return fail(
            &api->op, ERR_MALFORMED, "/nodes",
            "nodes serves only to write part of a model as a model; for a header of several "
            "layers, use `opserve cases MODEL`");
    if (is_header)
        return write_header(api, c, path);
    return c->op ? write_case_as_model(api, c, path) : write_from_model(api, c, range, path);
}

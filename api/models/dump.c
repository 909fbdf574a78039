#include "api/models/dump.h"

#include <string.h>

#include "api/codecs/json_fields.h"
#include "api/models/dump_inputs.h"
#include "api/models/node_choice.h"

/* Another form must explain the dump better than the voted one by this much closeness. */
static const double CLEAR_GAIN = 0.25;

/* Whether the case chooses a node of a subgraph. One that it cannot find is refused later. */
static bool chooses_inner_node(op_ctx *ctx, const api_case *c, const graph *g)
{
    size_t node;
    return json_field(c->root, "node") &&
           choose_named_node(ctx, c, graph_catalog(g), &node, &(phrase){0}) &&
           node >= g->node_count;
}

static bool unroll_dump(api_ctx *api, const api_case *c, dump_call *d)
{
    op_ctx *ctx = &api->op;
    const reading *of_file = d->readings;
    if (!(d->unrolled = unroll_call(api, c, &d->call)))
        return false;
    const graph *g = d->call.graph;
    d->readings = ctx_zeroed(ctx, g->tensor_count, sizeof(reading));
    for (const size_t *t = g->inputs; d->readings && t < g->inputs + g->input_count; t++)
        d->readings[*t] = of_file[g->module->source_tensors[*t]];
    return d->readings && split_dump(ctx, d->unrolled, &d->call, d->names.ignored);
}

bool case_to_dump_call(api_ctx *api, api_case *c, dump_call *d)
{
    op_ctx *ctx = &api->op;
    model *m = model_of_case(api, c); /* which may settle a word such as atol */
    *d = (dump_call){.rules.tolerance = c->has_tolerance ? &c->tolerance : NULL};
    const graph *catalog = m ? graph_catalog(&m->graph) : NULL;
    if (!m || !json_read_bool(ctx, c->root, "", "strict", &d->rules.is_strict) ||
        !match_names(ctx, c, catalog, &d->names))
        return false;
    d->readings = ctx_zeroed(ctx, catalog->tensor_count, sizeof(reading));
    if (!d->readings ||
        (!d->rules.is_strict && !conform_inputs(ctx, c, catalog, &d->names, d->readings)) ||
        !bind_model_call(api, c, m, VALUES_REQUIRED, &d->call))
        return false;
    const bool is_plain = d->call.steps == 0 && !call_looks_inside(c, &d->call) &&
                          !chooses_inner_node(ctx, c, &m->graph);
    return is_plain || unroll_dump(api, c, d);
}

typedef struct {
    op_ctx *ctx;
    dump_call *d;
    const graph *graph;
    sent_tensor *sent;  /* by tensor; with data once it is loaded */
    bool *is_lacked;    /* by tensor: the case has it, and its node cannot run or is random */
    bool has_flattened; /* some file states one axis for a tensor of several */
    dump_form form;
} dump_reader;

/* A file of no stated datatype that does not read as the model's may hold unsigned codes or real
 * numbers. A size that is off is left for the comparison to report. */
static bool load_sent(dump_reader *r, size_t index, const tensor *model)
{
    case_tensor *stated = r->d->call.mentioned[index];
    sent_tensor *sent = &r->sent[index];
    bool is_strict = r->d->rules.is_strict || !dtype_in(model->dtype, ON_ALL);
    bool is_open = !is_strict && stated->tensor.dtype == DT_NONE;
    const dtype guesses[] = {model->dtype, DT_U8, DT_F32};
    tensor like = *model;
    if (!is_strict && shape_is_known(&model->shape))
        like.shape = (shape){1, {(int64_t)tensor_count(model)}};
    op_error first_refusal = {0};
    for (size_t i = 0; i < (is_open ? COUNT_OF(guesses) : 1); i++) {
        case_tensor t = *stated;
        like.dtype = guesses[i];
        bool is_loaded = case_tensor_load(r->ctx, &t, &like);
        *sent =
            (sent_tensor){t.tensor, is_open && stated->source && (i == 0 || guesses[i] == DT_U8),
                          stated->has_shape || t.tensor.shape.rank > 1, *model};
        if (is_loaded && (i == 0 || form_fits(&r->form, sent))) {
            *stated = t; /* with the notes on how it was read */
            return true;
        }
        if (ctx_is_exhausted(r->ctx) && !is_loaded)
            return false;
        first_refusal = i == 0 ? r->ctx->error : first_refusal;
    }
    r->ctx->error = first_refusal;
    return false;
}

/* Loads those that the run has reached, and lets all that are loaded vote afresh. */
static bool load_and_vote(dump_reader *r, const bool *reached)
{
    const graph *g = r->graph;
    r->form = form_for(g);
    for (size_t t = 0; t < g->tensor_count; t++) {
        tensor model;
        if (!reached[t] || !r->d->call.mentioned[t] || r->is_lacked[t])
            continue;
        if (!with_quantization(r->ctx, g, &r->d->call.result, t, &model) ||
            (!r->sent[t].sent.data && !load_sent(r, t, &model)))
            return false;
        r->sent[t].model = model;
        r->has_flattened |=
            r->sent[t].has_shape && r->sent[t].sent.shape.rank == 1 && model.shape.rank > 1;
    }
    return r->d->rules.is_strict || form_vote(r->ctx, &r->form, r->sent, g->tensor_count);
}

/* The input of the QuantizeLinear that writes these codes. */
static size_t reals_before(const graph *g, size_t codes)
{
    return g->nodes[g->tensors[codes].producer].inputs[0];
}

/* A device that runs a lacking node within a QDQ group has only the group's codes to give. */
static bool stands_for_group(const dump_reader *r, size_t index, tensor *described)
{
    const model_call *call = &r->d->call;
    return describe_lacking_group(r->ctx, call->plan, index, described) &&
           !call->mentioned[reals_before(r->graph, index)];
}

static bool read_tensor(dump_reader *r, const dump_form *form, size_t t)
{
    dump_call *d = r->d;
    d->dump.given[t] = r->sent[t].sent;
    if (d->rules.is_strict && !r->is_lacked[t])
        return true;
    if (!form_read(r->ctx, form, &r->sent[t], &d->dump.given[t], &d->readings[t]))
        return false;
    d->dump.rounded_to[t] = d->readings[t].rounded_to;
    tensor described;
    if (!r->is_lacked[t] || !stands_for_group(r, t, &described) ||
        d->dump.given[t].dtype != described.dtype)
        return true;
    size_t reals = reals_before(r->graph, t);
    d->dump.is_implied[reals] = true;
    return dequantize_codes(r->ctx, &described, &d->dump.given[t], &d->dump.given[reals]);
}

static bool read_tensors(dump_reader *r, const dump_form *form)
{
    for (size_t t = 0; t < r->graph->tensor_count; t++)
        if (r->sent[t].sent.data && !read_tensor(r, form, t))
            return false;
    return true;
}

/* Fills in the one size that the model leaves open, if the dump tells it. Without a shape, twice
 * the bytes of an image may be a batch of two, or padding. */
static void solve_open_size(const dump_reader *r, sent_tensor *t)
{
    shape *s = &t->model.shape;
    int open = 0, axis = 0;
    for (int i = 0; i < s->rank; i++) {
        open += s->dims[i] == SIZE_UNKNOWN;
        axis = s->dims[i] == SIZE_UNKNOWN ? i : axis;
    }
    size_t known = shape_count(s), count = tensor_count(&t->sent);
    if (open != 1 || known == 0)
        return;
    if (axis == 0 && s->rank > 1 && t->sent.shape.rank >= s->rank)
        s->dims[axis] = t->sent.shape.dims[0];
    else if (count % known == 0 && (count == known || s->rank < 4))
        s->dims[axis] = (int64_t)(count / known);
    if (s->dims[axis] != SIZE_UNKNOWN && !form_fits(&r->form, t))
        s->dims[axis] = SIZE_UNKNOWN;
}

/* No run tells the datatype and shape of a lacking node's output. The model's file may, or else the
 * dump must. */
static bool load_stand_in(dump_reader *r, size_t index)
{
    const case_tensor *stated = r->d->call.mentioned[index];
    const tensor *planned = &r->d->call.plan->tensors[index];
    tensor model;
    if (!stands_for_group(r, index, &model))
        model = shape_is_known(&planned->shape) ? *planned : r->graph->tensors[index].tensor;
    sent_tensor *t = &r->sent[index];
    if (!tensor_is_present(&model))
        model.dtype = form_undo(&r->form, &stated->tensor).dtype;
    if (tensor_is_present(&model) && !load_sent(r, index, &model))
        return false;
    if (t->sent.data && !shape_is_known(&model.shape))
        solve_open_size(r, t);
    bool may_be_flattened = t->sent.shape.rank <= 1 && (r->has_flattened || model.shape.rank > 1);
    if (t->sent.data && !shape_is_known(&t->model.shape) && t->has_shape && !may_be_flattened)
        t->model.shape = form_undo(&r->form, &t->sent).shape;
    if (t->sent.data && shape_is_known(&t->model.shape))
        return read_tensor(r, &r->form, index);
    return fail_shape(r->ctx, &stated->tensor,
                      "%s cannot run as on your device, and neither the model nor your file tells "
                      "the datatype and "
                      "shape of its output %s; save that as .npy in its own shape, or state them",
                      node_phrase(r->graph, r->graph->tensors[index].producer).text,
                      quoted(model.name).text);
}

/* By tensor: those of the case that can be computed without a node that cannot run. */
static bool *find_lacked(dump_reader *r, bool *has_lacked)
{
    const graph *g = r->graph;
    const model_call *call = &r->d->call;
    bool *is_behind = tensor_mask(r->ctx, g, NULL, 0), *before = tensor_mask(r->ctx, g, NULL, 0);
    for (size_t index = 0; is_behind && before && index < g->node_count; index++) {
        const graph_node *node = &g->nodes[index];
        bool is_drawn = node_is_random(node) && call->mentioned[node->outputs[0]];
        bool is_lacked = is_drawn || plan_refusal(call->plan, index), needs_lacked = is_lacked;
        for (const size_t *t = node->inputs; t < node->inputs + node->input_count; t++)
            needs_lacked |= *t != NOWHERE && is_behind[*t];
        for (const size_t *t = node->outputs; t < node->outputs + node->output_count; t++) {
            if (*t == NOWHERE)
                continue;
            is_behind[*t] = needs_lacked;
            before[*t] = !needs_lacked && call->mentioned[*t];
            tensor described;
            r->is_lacked[*t] =
                call->mentioned[*t] && (is_lacked || stands_for_group(r, *t, &described));
            *has_lacked |= r->is_lacked[*t];
        }
    }
    return is_behind ? before : NULL;
}

/* The tensors before the first lacking node tell the form in which to read its output. */
static bool load_stand_ins(dump_reader *r, const bool *before)
{
    if (!dump_run(r->ctx, &r->d->dump, before, NULL, &r->d->call.result) ||
        !load_and_vote(r, before))
        return false;
    for (size_t t = 0; t < r->graph->tensor_count; t++)
        if (r->is_lacked[t] && !load_stand_in(r, t))
            return false;
    return true;
}

/* How well the dump, read in this form, follows from node to node. */
static bool rate_form(dump_reader *r, const dump_form *form, double *rating)
{
    op_ctx *ctx = r->ctx;
    arena_mark before = ctx->arena->top;
    graph_result own;
    bool has_run = read_tensors(r, form) && dump_run_on_own_inputs(ctx, &r->d->dump, &own);
    *rating = 0;
    for (size_t t = 0; has_run && t < r->graph->tensor_count; t++)
        if (r->sent[t].sent.data)
            *rating += closeness(&own.values[t], &r->d->dump.given[t]);
    arena_rewind(ctx->arena, before);
    return has_run || !ctx_is_exhausted(ctx);
}

/* Behind an early bug, no tensor is near the model's own, and the votes decide nothing. */
static bool settle_form(dump_reader *r)
{
    dump_form *forms = ctx_alloc(r->ctx, 2, sizeof *forms);
    if (!forms)
        return false;
    dump_form *rival = forms + 1;
    const dump_form *voted = memcpy(forms, &r->form, sizeof *forms);
    double to_beat = -1, rating;
    for (size_t cursor = 0; form_rival(voted, &cursor, rival);) {
        if (to_beat < 0 && !rate_form(r, voted, &to_beat))
            return false;
        if (!rate_form(r, rival, &rating))
            return false;
        if (rating > to_beat + CLEAR_GAIN) {
            r->form = *rival;
            to_beat = rating;
        }
    }
    return true;
}

/* A dump of a QDQ model may hold dequantized numbers alone. Their codes are then what the device's
 * kernels wrote and read. */
static bool add_implied_codes(dump_reader *r)
{
    dump_call *d = r->d;
    const dump_form plain = {0};
    for (size_t t = 0; !d->rules.is_strict && t < r->graph->tensor_count; t++) {
        size_t codes = d->dump.given[t].data ? codes_behind(r->graph, t) : NOWHERE;
        if (codes == NOWHERE || d->dump.given[codes].data || !d->call.result.values[codes].data)
            continue;
        sent_tensor implied = {d->dump.given[t], .has_shape = true};
        tensor read;
        if (!with_quantization(r->ctx, r->graph, &d->call.result, codes, &implied.model) ||
            !form_read(r->ctx, &plain, &implied, &read, &d->readings[codes]))
            return false;
        const char *words = d->readings[codes].words;
        if (words && strcmp(words, coding_word(CODING_DEQUANTIZED, DT_F32)) == 0) {
            d->dump.given[codes] = read;
            d->dump.wanted[codes] = true;
        }
    }
    return true;
}

static bool start_dump(api_ctx *api, dump_call *d, const bool *also)
{
    op_ctx *ctx = &api->op;
    model_call *call = &d->call;
    const graph *g = call->graph;
    d->dump = (model_dump){NULL,
                           call->inputs,
                           ctx_zeroed(ctx, g->tensor_count, sizeof(tensor)),
                           ctx_zeroed(ctx, g->tensor_count, sizeof(dtype)),
                           tensor_mask(ctx, g, NULL, 0),
                           tensor_mask(ctx, g, NULL, 0),
                           tensor_mask(ctx, g, NULL, 0)};
    call->stand_ins = d->dump.given;
    /* A runtime hands out only the outputs of its model, so a dump's tensors were made those. */
    bool *exposed = tensor_mask(ctx, g, NULL, 0);
    call->exposed = exposed;
    for (size_t t = 0; d->dump.wanted && exposed && t < g->tensor_count; t++) {
        if (g->tensors[t].producer == NOWHERE ||
            (call->mentioned[t] && !case_tensor_has_values(call->mentioned[t])))
            call->mentioned[t] = NULL;
        exposed[t] = call->mentioned[t] != NULL;
        d->dump.wanted[t] = exposed[t] || (also && also[t]);
    }
    if (!ctx_check_memory(ctx))
        return false;
    d->dump.plan = call->plan = model_plan(api, call, d->dump.wanted);
    return call->plan != NULL;
}

static bool run_model(dump_reader *r)
{
    return dump_run(r->ctx, &r->d->dump, r->d->dump.wanted, NULL, &r->d->call.result);
}

bool read_dump(api_ctx *api, dump_call *d, const bool *also)
{
    op_ctx *ctx = &api->op;
    const graph *g = d->call.graph;
    dump_reader r = {ctx, d, g, ctx_zeroed(ctx, g->tensor_count, sizeof(sent_tensor)),
                     tensor_mask(ctx, g, NULL, 0)};
    if (!r.sent || !r.is_lacked || !start_dump(api, d, also))
        return false;
    bool has_lacked = false;
    const bool *before = find_lacked(&r, &has_lacked);
    if (!before || (has_lacked && !load_stand_ins(&r, before)) || !run_model(&r) ||
        !load_and_vote(&r, d->dump.wanted) || !settle_form(&r) || !read_tensors(&r, &r.form))
        return false;
    /* The outputs of lacking nodes may now be read otherwise than in the first run. */
    if ((has_lacked && !run_model(&r)) || !add_implied_codes(&r))
        return false;
    d->dump.own_run = d->call.result;
    return true;
}

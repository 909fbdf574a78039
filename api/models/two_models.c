#include "api/models/two_models.h"

#include <math.h>
#include <string.h>

#include "api/case/word.h"
#include "api/codecs/json_fields.h"
#include "api/models/choices.h"
#include "api/models/dump_names.h"
#include "ops/graph/infer.h"
#include "ops/graph/step.h"
#include "ops/runtime/arithmetics.h"

/* The word reference=NAME names a loaded model, unless it holds the values of a tensor. */
static const char *reference_word(const api_case *c)
{
    const char *word = json_string_value(json_object_get(c->unsettled_words, "reference"));
    return word && !word_is_values((byte_span){word, strlen(word)}) ? word : NULL;
}

bool case_has_reference(const api_case *c)
{
    return c->reference_file.bytes || json_field(c->root, "reference") || reference_word(c);
}

/* It takes the reference out of the case, which then speaks of B alone. */
static model *take_reference(api_ctx *api, api_case *c)
{
    api_case own = {json_object(), .model = reference_word(c), .model_file = c->reference_file,
                    .model_path = c->reference_path, .open_model = c->open_reference};
    if (!json_read_text(&api->op, c->root, "", "reference", &own.model))
        return NULL;
    json_object_del(c->root, "reference");
    if (reference_word(c))
        json_object_del(c->unsettled_words, "reference");
    c->reference_file = (byte_span){0};
    model *m = model_of_case(api, &own);
    if (!m && !ctx_is_exhausted(&api->op))
        error_set(&api->op, api->op.error.code, "/reference", NULL, "the reference: %s",
                  api->op.error.message);
    return m;
}

/* Binding changes a case's tensors, so each try has its own. */
static bool try_binding(api_ctx *api, const api_case *c, model *m, model_call *call)
{
    api_case own = *c;
    own.root = json_copy(c->root);
    own.inputs = ctx_alloc(&api->op, c->input_count, sizeof *c->inputs);
    if (!own.inputs || !own.root)
        return ctx_check_memory(&api->op);
    for (size_t i = 0; i < c->input_count; i++)
        own.inputs[i] = c->inputs[i];
    json_object_del(own.root, "arithmetics");
    return match_names(&api->op, &own, &m->graph, NULL) &&
           bind_model_call(api, &own, m, VALUES_REQUIRED, call) &&
           check_stays_outside(&api->op, &own, call) &&
           (call->graph == &m->graph ||
            fail(&api->op, ERR_UNSUPPORTED, "/inputs",
                 "two models are compared on their own constants; leave yours out"));
}

static bool has_open_input(const graph *g)
{
    for (const size_t *t = g->inputs; t < g->inputs + g->input_count; t++)
        if (!shape_is_known(&g->tensors[*t].tensor.shape))
            return true;
    return false;
}

static bool has_coded_input(op_ctx *ctx, const graph *g)
{
    for (const size_t *t = g->inputs; t < g->inputs + g->input_count; t++) {
        const tensor input = input_as_read(ctx, g, *t);
        if (holds_codes(&input))
            return true;
    }
    return false;
}

/* Inputs are drawn for the model that says more about them. */
static bool bind_leader(api_ctx *api, const api_case *c, two_models *m)
{
    op_ctx *ctx = &api->op;
    model *a = m->a.model, *b = m->b.model;
    m->is_led_by_b = m->is_drawn && (has_coded_input(ctx, &b->graph) ||
                                     (has_open_input(&a->graph) && !has_open_input(&b->graph)));
    model_call call;
    if (!try_binding(api, c, m->is_led_by_b ? b : a, &call)) {
        const op_error first_refusal = ctx->error;
        m->is_led_by_b = !m->is_led_by_b;
        if (ctx_is_exhausted(ctx) || !try_binding(api, c, m->is_led_by_b ? b : a, &call)) {
            ctx->error = first_refusal;
            return error_prefix(ctx, "the inputs suit neither model");
        }
    }
    *(m->is_led_by_b ? &m->b : &m->a) = call;
    return true;
}

/* Gives `made` the shape that the model declares, with the sizes that it leaves open taken from
 * `given`: in the same order if they fit so, or with the channels moved. */
static bool settle_shape(const shape *given, shape *made)
{
    if (made->rank == RANK_UNKNOWN)
        *made = *given;
    const int rank = made->rank;
    for (int shift = 0; !shape_is_known(made) && rank == given->rank && shift < 3; shift++) {
        shape filled = *given;
        bool fits = true;
        for (int axis = 1; axis < rank; axis++) {
            const int moved[] = {axis, axis + 1 < rank ? axis + 1 : 1,
                                 axis > 1 ? axis - 1 : rank - 1};
            filled.dims[axis] = given->dims[moved[shift]];
        }
        for (int axis = 0; axis < rank; axis++)
            fits &= made->dims[axis] == SIZE_UNKNOWN || made->dims[axis] == filled.dims[axis];
        *made = fits ? filled : *made;
    }
    for (int axis = rank; axis-- > 0;)
        if (made->dims[axis] == SIZE_UNKNOWN && shape_count(made) > 0)
            made->dims[axis] = (int64_t)(shape_count(given) / shape_count(made));
    return shape_is_known(made) && shape_count(made) == shape_count(given);
}

static bool can_take(const graph_tensor *declared, const tensor *given)
{
    shape made = declared->tensor.shape;
    return !declared->lack && (declared->takes_any_rank || settle_shape(&given->shape, &made)) &&
           (is_numeric(given) ? is_numeric(&declared->tensor)
                              : given->dtype == declared->tensor.dtype);
}

/* A converter keeps a name, but may add to it, as in serving_default_x:0. */
static int likeness_of_names(const graph_tensor *a, const graph_tensor *b)
{
    const char *x = a->signature_name ? a->signature_name : a->tensor.name;
    const char *y = b->signature_name ? b->signature_name : b->tensor.name;
    if (strcmp(x, y) == 0 || strcmp(a->tensor.name, b->tensor.name) == 0)
        return 2;
    enum { SHORTEST_TELLING = 3 };
    return (strlen(x) >= SHORTEST_TELLING && strstr(y, x)) ||
           (strlen(y) >= SHORTEST_TELLING && strstr(x, y));
}

/* By name where the names tell, and the rest in order, among those whose sizes fit. */
static bool match_inputs(op_ctx *ctx, two_models *m)
{
    const graph *a = m->a.graph, *b = m->b.graph;
    const size_t count = b->input_count;
    if (a->input_count != count)
        return fail(ctx, ERR_INPUT_COUNT, "/reference",
                    "A has %zu input%s and B has %zu, so they cannot be given the same",
                    a->input_count, plural(a->input_count), count);
    bool *is_taken = ctx_zeroed(ctx, count, sizeof *is_taken);
    m->sources = ctx_alloc(ctx, count, sizeof *m->sources);
    m->maps = ctx_zeroed(ctx, count, sizeof *m->maps);
    if (!ctx_check_memory(ctx))
        return false;
    for (size_t i = 0; i < count; i++)
        m->sources[i] = NOWHERE;
    for (int least = 2; least >= 0; least--) {
        for (size_t i = 0; i < count && ctx_check_time(ctx); i++) {
            for (size_t k = 0; k < count && m->sources[i] == NOWHERE; k++) {
                const graph_tensor *own = &b->tensors[b->inputs[i]],
                                   *theirs = &a->tensors[a->inputs[k]];
                if (!is_taken[k] && likeness_of_names(own, theirs) >= least &&
                    (m->is_led_by_b ? can_take(theirs, &m->b.inputs[i])
                                    : can_take(own, &m->a.inputs[k])))
                    is_taken[m->sources[i] = k] = true;
            }
            const tensor *own = &b->tensors[b->inputs[i]].tensor;
            if (least == 0 && m->sources[i] == NOWHERE)
                return fail(
                    ctx, ERR_SHAPE, "/model", "B's input %s, %s of shape %s, fits no input of A",
                    quoted(own->name).text, dtype_name(own->dtype), shape_phrase(&own->shape).text);
        }
    }
    return ctx_check_time(ctx);
}

/* `made` has its datatype and the shape of one step. */
static bool convert_steps(op_ctx *ctx, const two_models *m, const element_map *map,
                          const tensor *given, tensor *made)
{
    const size_t steps = m->b.steps > 0 ? m->b.steps : 1, size = tensor_bytes(made);
    if (!(made->data = ctx_alloc(ctx, steps, size)))
        return false;
    for (size_t step = 0; step < steps; step++) {
        arena_mark before = ctx->arena->top;
        tensor from = *given, to = *made;
        from.data = (char *)given->data + step * tensor_bytes(given);
        if (!(m->is_led_by_b ? give_values(ctx, &from, map, &to)
                             : take_values(ctx, &to, map, &from)))
            return false;
        memcpy((char *)made->data + step * size, to.data, size);
        arena_rewind(ctx->arena, before);
    }
    return true;
}

/* With the quantization under which each model reads it. Integers of one datatype that only one
 * model takes for codes go to the other as they are. */
static void describe_inputs(op_ctx *ctx, const two_models *m, size_t position, tensor *own,
                            tensor *theirs)
{
    const graph *a = m->a.graph, *b = m->b.graph;
    *own = input_as_read(ctx, b, b->inputs[position]);
    *theirs = input_as_read(ctx, a, a->inputs[m->sources[position]]);
    if (own->dtype == theirs->dtype && holds_codes(own) != holds_codes(theirs))
        own->quant = theirs->quant = (quantization){0};
}

bool choose_input_layout(op_ctx *ctx, two_models *m, size_t choice, bool *exists)
{
    *exists = choice == 0;
    for (size_t i = 0; i < m->b.graph->input_count; i++) {
        tensor own, theirs;
        describe_inputs(ctx, m, i, &own, &theirs);
        tensor *a_input = &m->a.inputs[m->sources[i]], *b_input = &m->b.inputs[i];
        tensor *given = m->is_led_by_b ? &own : &theirs, *made = m->is_led_by_b ? &theirs : &own;
        take_value(given, m->is_led_by_b ? b_input : a_input);
        if (!settle_shape(&given->shape, &made->shape))
            made->shape = given->shape;
        element_map maps[MOST_MAPS];
        const size_t count =
            is_numeric(given) ? list_maps(&own.shape, &theirs.shape, true, maps) : 0;
        m->maps[i] = count == 0 ? (element_map){0} : maps[choice < count ? choice : 0];
        *exists |= choice < count;
        if (!convert_steps(ctx, m, &m->maps[i], given, made))
            return false;
        *(m->is_led_by_b ? a_input : b_input) = *made;
    }
    return ctx_check_memory(ctx);
}

/* Floats are drawn between -1 and 1. A model that quantizes its input tells a better range. Real
 * data seldom reaches the ends of that, and noise that fills it would pass the ranges of the inner
 * tensors, so the inputs take its middle half. */
static bool stretch_drawn_inputs(op_ctx *ctx, const two_models *m)
{
    for (size_t i = 0; i < m->b.graph->input_count; i++) {
        tensor all = m->is_led_by_b ? m->b.inputs[i] : m->a.inputs[m->sources[i]];
        const real_range range = range_of_input(ctx, m->b.graph, m->b.graph->inputs[i]);
        const size_t count = tensor_count(&all) * (m->b.steps > 0 ? m->b.steps : 1);
        const real_range drawn = holds_codes(&all) ? range_of(&all) : (real_range){-1, 1};
        for (size_t k = 0; holds_reals(&all) && isfinite(range.low + drawn.low) && k < count; k++) {
            const double share = (real_at(&all, k) - drawn.low) / (drawn.high - drawn.low);
            set_real(&all, k, range.low + (range.high - range.low) * (0.25 + share / 2));
        }
    }
    return ctx_check_memory(ctx);
}

static bool has_values(const case_tensor *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (case_tensor_has_values(&tensors[i]))
            return true;
    return false;
}

bool case_to_two_models(api_ctx *api, api_case *c, two_models *m)
{
    op_ctx *ctx = &api->op;
    *m = (two_models){.a.model = take_reference(api, c)};
    if (!m->a.model || !(m->b.model = model_of_case(api, c)))
        return false;
    if (c->output_count > 0)
        return fail(ctx, ERR_MALFORMED, "/outputs",
                    "two models are compared on inputs alone; leave outputs out");
    m->is_drawn = !has_values(c->inputs, c->input_count);
    if (m->is_drawn && !json_field(c->root, "seed"))
        json_object_set_new(c->root, "seed", json_integer(0));
    if (!bind_leader(api, c, m))
        return false;
    model_call *follower = m->is_led_by_b ? &m->a : &m->b;
    follower->graph = &follower->model->graph;
    follower->steps = m->a.steps + m->b.steps;
    follower->inputs = ctx_zeroed(ctx, follower->graph->input_count, sizeof(tensor));
    m->a.arithmetics = arithmetic_throughout(ctx, m->a.graph, &reference_arithmetic);
    m->b.arithmetics = arithmetic_throughout(ctx, m->b.graph, &reference_arithmetic);
    bool exists;
    return ctx_check_memory(ctx) &&
           choose_arithmetics(ctx, c, m->b.graph->module, m->b.arithmetics) &&
           match_inputs(ctx, m) && (!m->is_drawn || stretch_drawn_inputs(ctx, m)) &&
           choose_input_layout(ctx, m, 0, &exists);
}

static bool start_side(op_ctx *ctx, const model_call *call, const char *name, model_side *side)
{
    unrolled_run *run = ctx_alloc(ctx, 1, sizeof *run);
    return (run &&
            graph_unroll(ctx, call->graph, call->inputs, call->arithmetics, call->steps, run) &&
            side_start(ctx, run, side)) ||
           error_prefix(ctx, name);
}

bool start_pairing(op_ctx *ctx, const two_models *m, model_pairing *p)
{
    *p = (model_pairing){0};
    if (!start_side(ctx, &m->a, "A", &p->a) || !start_side(ctx, &m->b, "B", &p->b))
        return false;
    const size_t each = m->b.graph->input_count, count = p->b.graph->input_count;
    p->inputs = ctx_alloc(ctx, count, sizeof *p->inputs);
    for (size_t i = 0; p->inputs && i < count; i++)
        p->inputs[i] =
            (tensor_pair){PAIR_AGREES, p->a.graph->inputs[i - i % each + m->sources[i % each]],
                          m->maps[i % each]};
    return p->inputs != NULL;
}

#include "api/library/request.h"

#include "api/codecs/json_fields.h"
#include "api/codecs/json_writer.h"
#include "api/codecs/span.h"
#include "api/verb.h"

static bool is_given(const model_source *source)
{
    return source->open || source->path;
}

static bool read_with_files(api_ctx *api, const local_request *request, api_case *c)
{
    case_form form = {.document = &request->document};
    form_parts *given = &form.given;
    if (!(given->parts = ctx_alloc(&api->op, request->files.count + 1, sizeof *given->parts)))
        return false;
    /* This tells the form that the files are a model's. */
    if (is_given(&request->model))
        given->parts[given->count++] = (form_part){"model", span_of(""), "model"};
    for (size_t i = 0; i < request->files.count; i++)
        given->parts[given->count++] = request->files.parts[i];
    return form_to_case(api, &form, c);
}

static bool take_models(api_ctx *api, const local_request *request, api_case *c)
{
    op_ctx *ctx = &api->op;
    if (c->model && !is_given(&request->model) && !api->env->models)
        return fail(ctx, ERR_NOT_FOUND, "/model",
                    "there is no model %s; give its file, or an engine whose option `models` is "
                    "its folder",
                    quoted(c->model).text);
    if (is_given(&request->model)) {
        if (c->op)
            return fail(ctx, ERR_MALFORMED, "/model", "both op and model are given; keep one");
        c->model_file = span_of("");
        c->model_path = request->model.path;
        c->open_model = request->model.open;
    }
    if (is_given(&request->reference)) {
        c->reference_file = span_of("");
        c->reference_path = request->reference.path;
        c->open_reference = request->reference.open;
    }
    return true;
}

static bool lend(op_ctx *ctx, const lent_values *values, api_case *c)
{
    if (values->index >= (values->is_output ? c->output_count : c->input_count))
        return fail(ctx, ERR_MALFORMED, "", "the case lacks a tensor for which there are values");
    case_tensor *t = (values->is_output ? c->outputs : c->inputs) + values->index;
    if (case_tensor_has_values(t))
        return fail_data(ctx, &t->tensor, "%s is given values twice; keep the array or the file",
                         t->tensor.name ? quoted(t->tensor.name).text : t->tensor.path);
    t->decode = decode_raw_bytes;
    t->bytes = values->bytes;
    return true;
}

static const api_verb *find_verb(op_ctx *ctx, const char *name)
{
    const api_verb *verb = verb_find(name);
    if (!verb)
        error_set(ctx, ERR_NOT_FOUND, "", NULL, "there is no verb %s; give one such as run or diff",
                  quoted(name).text);
    return verb;
}

bool local_answer(api_ctx *api, const local_request *request, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    const api_verb *verb = find_verb(ctx, request->verb);
    const bool has_files = request->files.count > 0;
    api_case c;
    if (!verb ||
        !(has_files ? read_with_files(api, request, &c)
                    : case_read(ctx, &request->document, (byte_span){0}, &c)) ||
        !take_models(api, request, &c))
        return false;
    for (size_t i = 0; i < request->lent_count; i++)
        if (!lend(ctx, &request->lent[i], &c))
            return false;
    c.is_lent = true;
    c.wants_binary = is_among(verb->name, NAMES("run", "tolerances"));
    if (!verb_answer(api, verb, &c, reply))
        return has_files && form_explain(ctx, &c);
    /* Whatever the verb made of being stopped, its result may be incomplete. */
    return ctx_check_time(ctx);
}

char *local_reply_json(api_reply *reply, size_t *size)
{
    byte_chain text = {reply->ctx};
    if (!json_write(&text, reply->root, false) || !ctx_check_memory(reply->ctx))
        return NULL;
    *size = text.size;
    return chain_join(&text);
}

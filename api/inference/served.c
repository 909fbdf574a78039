#include "api/inference/served.h"

#include <string.h>

#define VERSIONS "/versions/"

static const port_def *first_port(const op_def *def)
{
    return def->inputs ? def->inputs : def->outputs;
}

static bool find_operator(op_ctx *ctx, served_model *model)
{
    const char *dash = strrchr(model->name, '-');
    model->pinned = dash ? dtype_from_name(dash + 1) : DT_NONE;
    const char *name =
        model->pinned ? ctx_string(ctx, model->name, (size_t)(dash - model->name)) : model->name;
    model->op = name ? registry_find(ctx, name) : NULL;
    if (!model->op)
        return false;
    model->subject = model->op->name;
    model->version = "1";
    model->platform = model->op->dialect;
    const op_def *def = registry_default(model->op);
    dtype_set accepted = def->types[first_port(def)->type].accepted;
    return !model->pinned || dtype_in(model->pinned, accepted) ||
           fail(ctx, ERR_UNKNOWN_OP, "", "%s does not take %s; end its name with - and %s",
                model->subject, dtype_name(model->pinned), dtypes_phrase(accepted).text);
}

bool served_find(api_ctx *api, const char *path, served_model *model)
{
    op_ctx *ctx = &api->op;
    const char *versions = strstr(path, VERSIONS);
    *model = (served_model){versions ? ctx_string(ctx, path, (size_t)(versions - path)) : path};
    if (!model->name || !find_operator(ctx, model))
        return false;
    const char *version = versions ? versions + strlen(VERSIONS) : model->version;
    return strcmp(version, model->version) == 0 ||
           fail(ctx, ERR_NOT_FOUND, "", "%s has no version %s; ask for %s, or for none",
                model->subject, quoted(version).text, model->version);
}

static dtype advertised_type(const served_model *model, const op_def *def, const port_def *port)
{
    static const dtype preferred[] = {DT_F32, DT_I64, DT_I32, DT_I8, DT_U8};
    dtype_set accepted = def->types[port->type].accepted;
    if (model->pinned && port->type == first_port(def)->type)
        return model->pinned;
    for (size_t i = 0; i < COUNT_OF(preferred); i++)
        if (dtype_in(preferred[i], accepted))
            return preferred[i];
    return accepted ? (dtype)__builtin_ctz(accepted) : DT_F32;
}

/* perf_analyzer replaces the shape [-1] whole, so it serves every rank. */
static const tensor *advertise(op_ctx *ctx, const served_model *model, const port_def *ports)
{
    tensor *tensors = ctx_alloc(ctx, port_count(ports), sizeof *tensors);
    for (size_t i = 0; tensors && i < port_count(ports); i++)
        tensors[i] = (tensor){
            .name = ports[i].flags & PORT_VARIADIC ? ctx_printf(ctx, "%s_0", ports[i].name)
                                                   : ports[i].name,
            .dtype = advertised_type(model, registry_default(model->op), &ports[i]),
            .shape = {1, {SIZE_UNKNOWN}},
        };
    return tensors;
}

bool served_describe(api_ctx *api, const served_model *model, served_signature *signature)
{
    const op_def *def = registry_default(model->op);
    *signature = (served_signature){advertise(&api->op, model, def->inputs),
                                    advertise(&api->op, model, def->outputs),
                                    port_count(def->inputs), port_count(def->outputs)};
    return ctx_check_memory(&api->op);
}

json_t *served_index(api_ctx *api)
{
    json_t *list = json_array();
    for (size_t i = 0; i < registry_size(); i++)
        json_array_append_new(list, json_pack("{ss ss ss}", "name", registry_at(i)->name, "version",
                                              "1", "state", "READY"));
    return list;
}

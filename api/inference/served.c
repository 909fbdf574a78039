#include "api/inference/served.h"

#include <string.h>

#include "api/codecs/reply.h"
#include "api/models/store.h"

#define VERSIONS_IN_PATH "/versions/"

/* The first input's, unless that is a condition, as in onnx.Where. */
static type_variable main_type(const op_def *def)
{
    for (const port_def *port = def->inputs; port && port->name; port++)
        if (def->types[port->type].accepted != ON_BOOL)
            return port->type;
    return (def->inputs ? def->inputs : def->outputs)->type;
}

static bool find_operator(op_ctx *ctx, served_model *served)
{
    const char *dash = strrchr(served->name, '-');
    served->pinned = dash ? dtype_from_name(dash + 1) : DT_NONE;
    const char *name = served->pinned ? ctx_string(ctx, served->name, (size_t)(dash - served->name))
                                      : served->name;
    served->op = name ? registry_find(ctx, name) : NULL;
    if (!served->op)
        return false;
    served->subject = served->op->name;
    served->version = "1";
    served->platform = served->op->dialect;
    const op_def *def = registry_default(served->op);
    served->pinned_type = main_type(def);
    dtype_set accepted = def->types[served->pinned_type].accepted;
    return !served->pinned || dtype_in(served->pinned, accepted) ||
           fail(ctx, ERR_UNKNOWN_OP, "", "%s does not take %s; end its name with - and %s",
                served->subject, dtype_name(served->pinned), dtypes_phrase(accepted).text);
}

static bool find_either(api_ctx *api, served_model *served)
{
    op_ctx *ctx = &api->op;
    if (!api->env->models)
        return find_operator(ctx, served);
    const model *loaded = store_acquire(api, served->name);
    if (loaded) {
        *served = (served_model){served->name,
                                 loaded->name,
                                 loaded->version,
                                 loaded->graph.format,
                                 .graph = &loaded->graph,
                                 .loaded = loaded};
        return true;
    }
    return ctx->error.code == ERR_NOT_FOUND &&
           (find_operator(ctx, served) || error_prefix(ctx, "no model of that name is loaded"));
}

bool served_find(api_ctx *api, const char *path, served_model *served)
{
    op_ctx *ctx = &api->op;
    const char *versions = strstr(path, VERSIONS_IN_PATH);
    *served = (served_model){versions ? ctx_string(ctx, path, (size_t)(versions - path)) : path};
    if (!served->name || !find_either(api, served))
        return false;
    const char *version = versions ? versions + strlen(VERSIONS_IN_PATH) : served->version;
    return strcmp(version, served->version) == 0 ||
           fail(ctx, ERR_NOT_FOUND, "", "%s has no version %s; ask for %s, or for none",
                served->subject, quoted(version).text, served->version);
}

static dtype advertised_type(const served_model *served, const op_def *def, const port_def *port)
{
    const type_rule *rule = &def->types[port->type];
    const dtype_set preferred[] = {
        served->pinned ? DT_BIT(served->pinned) : 0,
        dtype_in(served->pinned, ON_INTEGERS) ? ON_I32 : 0, /* a quantized operator's bias */
        ON_F32,
        rule->quantized & ON_I8,
        ON_I64,
        ON_ALL,
        ON_COMPOUND,
    };
    for (size_t i = 0; i < COUNT_OF(preferred); i++)
        if (rule->accepted & preferred[i])
            return (dtype)__builtin_ctz(rule->accepted & preferred[i]);
    return DT_F32;
}

/* perf_analyzer replaces the shape [-1] whole, so it serves every rank. */
static const tensor *advertise(op_ctx *ctx, const served_model *served, const port_def *ports)
{
    tensor *tensors = ctx_alloc(ctx, port_count(ports), sizeof *tensors);
    for (size_t i = 0; tensors && i < port_count(ports); i++)
        tensors[i] = (tensor){
            .name = ports[i].flags & PORT_VARIADIC ? ctx_printf(ctx, "%s_0", ports[i].name)
                                                   : ports[i].name,
            .dtype = advertised_type(served, registry_default(served->op), &ports[i]),
            .shape = {1, {SIZE_UNKNOWN}},
        };
    return tensors;
}

static const tensor *gather(op_ctx *ctx, const graph *g, const size_t *indexes, size_t count)
{
    tensor *tensors = ctx_alloc(ctx, count, sizeof *tensors);
    for (size_t i = 0; tensors && i < count; i++) {
        tensors[i] = g->tensors[indexes[i]].tensor;
        tensors[i].dtype = tensors[i].dtype ? tensors[i].dtype : DT_F32;
    }
    return tensors;
}

bool served_describe(api_ctx *api, const served_model *served, served_signature *signature)
{
    const graph *g = served->graph;
    if (g) {
        *signature = (served_signature){gather(&api->op, g, g->inputs, g->input_count),
                                        gather(&api->op, g, g->outputs, g->output_count),
                                        g->input_count, g->output_count};
        return ctx_check_memory(&api->op);
    }
    const op_def *def = registry_default(served->op);
    *signature = (served_signature){advertise(&api->op, served, def->inputs),
                                    advertise(&api->op, served, def->outputs),
                                    port_count(def->inputs), port_count(def->outputs)};
    return ctx_check_memory(&api->op);
}

json_t *served_index(api_ctx *api)
{
    model_status *models;
    size_t count;
    if (!store_list(api, &models, &count))
        return NULL;
    json_t *list = json_array();
    for (const model_status *m = models; count-- > 0; m++)
        json_array_append_new(list,
                              json_pack("{so ss ss ss*}", "name", json_printable(&api->op, m->name),
                                        "version", m->version, "state",
                                        m->reason ? "UNAVAILABLE" : "READY", "reason", m->reason));
    for (size_t i = 0; i < registry_size(); i++)
        json_array_append_new(list, json_pack("{ss ss ss}", "name", registry_at(i)->name, "version",
                                              "1", "state", "READY"));
    return list;
}

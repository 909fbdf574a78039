#include "api/models/model.h"

#include <string.h>

#include "api/codecs/json_fields.h"
#include "api/models/file.h"
#include "api/models/store.h"
#include "api/models/words.h"

static model *find_or_read(api_ctx *api, const api_case *c)
{
    op_ctx *ctx = &api->op;
    if (c->open_model)
        return c->open_model;
    if (!c->model_file.bytes)
        return store_acquire(api, c->model);
    model *m = ctx_zeroed(ctx, 1, sizeof *m);
    if (!m)
        return NULL;
    const char *slash = c->model_path ? strrchr(c->model_path, '/') : NULL;
    m->name = slash ? slash + 1 : c->model_path ? c->model_path : "(uploaded)";
    bool is_read = c->model_path
                       ? map_model_file(ctx, c->model_path, &m->graph)
                       : graph_read(ctx, c->model_file.bytes, c->model_file.size, NULL, &m->graph);
    return is_read ? m : NULL;
}

bool model_check_runnable(op_ctx *ctx, const model *m)
{
    if (m->refusal)
        ctx->error = *m->refusal;
    return !m->refusal;
}

/* Another signature than the usual one is read for this request alone, and keeps no plans. */
static model *follow_signature(op_ctx *ctx, const api_case *c, model *m)
{
    const char *usual = m->graph.module->signature, *name = usual;
    if (!json_read_text(ctx, c->root, "", "signature", &name))
        return NULL;
    if (!name || (usual && strcmp(name, usual) == 0))
        return m;
    model *chosen = ctx_alloc(ctx, 1, sizeof *chosen);
    if (!chosen)
        return NULL;
    *chosen = (model){m->name, m->version};
    return graph_read_signature(ctx, &m->graph, name, &chosen->graph) ? chosen : NULL;
}

model *model_of_case(api_ctx *api, api_case *c)
{
    model *m = find_or_read(api, c);
    return m && settle_model_words(api, c, &m->graph) ? follow_signature(&api->op, c, m) : NULL;
}

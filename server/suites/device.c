#include "server/suites/device.h"

#include <string.h>

#include "api/case/file.h"

/* The state that a custom operator's kernel keeps to itself is no output of the model. The
 * reference stands in for it. */
static const tensor *output_for(const written_model *model, const tensor *given, const tensor *own)
{
    for (size_t i = 0; i < model->output_count; i++)
        if (strcmp(model->outputs[i].name, own->name) == 0)
            return &given[i];
    return own;
}

static bool fetch(result_source *self, api_ctx *api, const char *id, const op_run *run,
                  case_tensor *outputs)
{
    op_ctx *ctx = &api->op;
    stated_node stated;
    written_model model;
    if (!state_node(ctx, run->op, &run->node, "", &stated) || !write_model(ctx, &stated, 1, &model))
        return false;
    tensor *given = ctx_alloc(ctx, model.output_count, sizeof *given);
    if (!given)
        return false;
    const run_outcome outcome =
        runner_run(api, &((result_device *)self)->runner, &model, NULL, given);
    self->has_declined = outcome == RUN_DECLINED;
    self->is_broken = outcome == RUN_BROKEN;
    for (size_t i = 0; outcome == RUN_DONE && i < run->node.output_count; i++) {
        const tensor_source source = {.file_name = "{outputs}",
                                      .tensor = output_for(&model, given, &stated.node.out[i]),
                                      .overrides = true};
        if (!case_tensor_fill(api, &outputs[i], &source))
            return false;
    }
    return outcome == RUN_DONE;
}

bool device_open(op_ctx *ctx, result_device *device)
{
    device->source = (result_source){fetch};
    return runner_open(ctx, &device->runner);
}

#include <string.h>

#include "ops/graph/infer.h"
#include "ops/graph/readers.h"
#include "ops/graph/scratch.h"
#include "ops/graph/step.h"
#include "ops/runtime/arithmetics.h"

#define FORMAT(file) extern const model_format file##_format;
#include "generated/formats.inc"
#undef FORMAT

static const model_format *const formats[] = {
#define FORMAT(file) &file##_format,
#include "generated/formats.inc"
#undef FORMAT
};

const char *const model_suffixes[] = {
#define FORMAT(file) "." #file,
#include "generated/formats.inc"
#undef FORMAT
    NULL,
};

char *copy_name(op_ctx *ctx, const char *text, size_t size)
{
    char *name = ctx_string(ctx, text, size);
    if (name)
        make_printable(name);
    return name;
}

bool set_problem(op_ctx *ctx, graph_node *node, error_code code, const char *text)
{
    if (!node->problem) {
        node->problem = copy_name(ctx, text, strlen(text));
        node->problem_code = code;
    }
    return node->problem != NULL;
}

bool set_operator(op_ctx *ctx, graph_node *node, const char *dialect, const char *name)
{
    char *full = ctx_printf(ctx, "%.60s.%.100s", dialect, name);
    if (!full)
        return false;
    make_printable(full);
    node->op = registry_lookup(full);
    node->op_name = node->op ? node->op->name : full;
    return node->op || set_problem(ctx, node, ERR_UNSUPPORTED, "opserve lacks this operator");
}

bool set_constant(op_ctx *ctx, tensor *t, const void *bytes, size_t size)
{
    if (!shape_is_known(&t->shape) || size != tensor_bytes(t))
        return fail_model(ctx, "the weights %s have %zu bytes, but %s of shape %s takes %zu",
                          quoted(t->name).text, size, dtype_name(t->dtype),
                          shape_phrase(&t->shape).text, tensor_bytes(t));
    bool is_usable =
        size > 0 && t->dtype != DT_BOOL && (uintptr_t)bytes % dtype_size(t->dtype) == 0;
    t->data = is_usable ? (void *)bytes : ctx_copy(ctx, bytes, size);
    for (size_t i = 0; t->data && t->dtype == DT_BOOL && i < size; i++)
        ((uint8_t *)t->data)[i] = ((uint8_t *)t->data)[i] != 0;
    t->is_weight = true;
    return t->data != NULL;
}

bool blame_first_reader(op_ctx *ctx, const graph *g, size_t tensor_index)
{
    for (size_t i = 0; i < g->node_count; i++)
        for (size_t k = 0; k < g->nodes[i].input_count; k++)
            if (g->nodes[i].inputs[k] == tensor_index)
                return error_prefix(ctx, node_phrase(g, i).text);
    return false;
}

bool blame_subgraph(op_ctx *ctx, size_t index)
{
    phrase place = {0};
    phrase_add(&place, "subgraph %zu", index);
    return error_prefix(ctx, place.text);
}

/* Whether the main graph's shapes work out in some arithmetic. */
static bool check_shapes_can_work(op_ctx *ctx, const graph *g, const module_outline *reference)
{
    bool may_have_other_ranks = false;
    for (size_t i = 0; i < g->input_count; i++)
        may_have_other_ranks |= g->tensors[g->inputs[i]].takes_any_rank;
    if (may_have_other_ranks || graph_check_shapes(ctx, g, reference->refusals))
        return true;
    op_error refusal = ctx->error;
    for (size_t i = 1; i < arithmetic_count(); i++) {
        arena_mark before = ctx->arena->top;
        const op_arithmetic *arithmetics = arithmetic_throughout(ctx, g, arithmetic_at(i));
        module_outline other;
        if (!arithmetics || !graph_infer(ctx, g, NULL, arithmetics, &other))
            return false;
        bool works = graph_check_shapes(ctx, g, other.refusals);
        arena_rewind(ctx->arena, before);
        if (works)
            return true;
    }
    return fail_model(ctx, "%s", refusal.message);
}

static bool keep_outline(op_ctx *ctx, graph_module *module, const module_outline *outline)
{
    subgraph_outline *kept = ctx_copy(ctx, outline->subgraphs, module->graph_count * sizeof *kept);
    for (size_t i = 0; kept && i < module->graph_count; i++) {
        for (size_t t = 0; outline->tensors[i] && t < module->graphs[i]->tensor_count; t++) {
            tensor *own = &module->graphs[i]->tensors[t].tensor;
            void *constant = own->data;
            take_value(own, &outline->tensors[i][t]);
            own->data = constant;
        }
        kept[i].inputs = ctx_copy(ctx, kept[i].inputs, kept[i].input_count * sizeof(tensor));
        kept[i].outputs = ctx_copy(ctx, kept[i].outputs, kept[i].output_count * sizeof(tensor));
    }
    module->outlines = kept;
    return ctx_check_memory(ctx);
}

/* Completes the datatypes and shapes that the file declares. Shapes that cannot work make the file
 * invalid. Any other refusal is left for a plan to find, in its own arithmetic. */
static bool settle_tensors(op_ctx *ctx, graph_module *module)
{
    const graph *g = module->graphs[0];
    module_outline outline;
    side_arena side;
    side_enter(ctx, &side);
    bool is_settled =
        graph_infer(ctx, g, NULL, NULL, &outline) && check_shapes_can_work(ctx, g, &outline);
    side_leave(ctx, &side);
    is_settled = is_settled && keep_outline(ctx, module, &outline);
    arena_release(&side.memory);
    return is_settled;
}

static const model_format *format_of(const void *bytes, size_t size)
{
    const model_format *unmarked = NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!formats[i]->recognizes)
            unmarked = formats[i];
        else if (size >= RECOGNIZED_BYTES && formats[i]->recognizes(bytes))
            return formats[i];
    }
    return unmarked;
}

bool graph_keeps_file(const void *bytes, size_t size)
{
    return format_of(bytes, size)->keeps_file;
}

static bool read_module(op_ctx *ctx, const model_bytes *file, const char *signature, graph *g)
{
    const model_format *format = format_of(file->bytes, file->size);
    graph_module *module = ctx_alloc(ctx, 1, sizeof *module);
    if (!module)
        return false;
    *module = (graph_module){.signature = signature,
                             .file = format->keeps_file ? file->bytes : NULL,
                             .file_size = file->size};
    if (!format->read(ctx, file, module) || !link_module(ctx, module, format->name) ||
        !settle_tensors(ctx, module) || !make_catalog(ctx, module))
        return false;
    *g = *module->graphs[0];
    return true;
}

bool graph_read(op_ctx *ctx, const void *bytes, size_t size, const external_data *external,
                graph *g)
{
    static const char lfs_pointer[] = "version https://git-lfs";
    if (size >= sizeof lfs_pointer && memcmp(bytes, lfs_pointer, sizeof lfs_pointer - 1) == 0)
        return fail_model(ctx, "the file is a Git LFS pointer, not a model; run `git lfs pull`");
    return read_module(ctx, &(model_bytes){bytes, size, external}, NULL, g);
}

bool graph_read_signature(op_ctx *ctx, const graph *g, const char *signature, graph *chosen)
{
    const graph_module *module = g->module;
    phrase names = {0};
    for (size_t i = 0; i < module->signature_count; i++) {
        if (strcmp(module->signatures[i], signature) == 0)
            return read_module(ctx, &(model_bytes){module->file, module->file_size},
                               module->signatures[i], chosen);
        phrase_add_item(&names, i, module->signature_count, "or",
                        quoted(module->signatures[i]).text);
    }
    return fail(ctx, ERR_MODEL, "/signature", "the model has no signature %s; %s%s",
                quoted(signature).text, *names.text ? "give " : "leave it out", names.text);
}

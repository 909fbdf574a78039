#include "server/suites/case_folders.h"

#include <dirent.h>
#include <fnmatch.h>
#include <unistd.h>

#include "ops/graph/graph.h"
#include "server/files.h"
#include "server/model_files.h"
#include "server/suites/entries.h"

#define CASE_FILE "case.json"
#define MODEL_STEM "model"

/* Expected outputs get a name that `check --results` does not take for the user's. */
#define EXPECTED ".expected"

/* OPERATOR-SEED-INDEX */
#define GENERATED_ID "*-[0-9]*-[0-9]*"

static const char *tensor_path(op_ctx *ctx, const char *folder, const char *name, const char *role,
                               file_format format)
{
    const char *suffix = format == FORMAT_NPY ? "npy" : format == FORMAT_PB ? "pb" : "bin";
    return ctx_printf(ctx, "%s/%s%s.%s", folder, name, role, suffix);
}

static bool write_tensor(op_ctx *ctx, const char *folder, const tensor *t, const char *role,
                         file_format format)
{
    byte_chain out = {ctx};
    if (format == FORMAT_NPY && tensor_is_container(t))
        format = FORMAT_PB; /* NumPy has no sequences */
    return !tensor_is_present(t) ||
           (tensor_file_write(&out, format, t, 1) &&
            write_file(&out, tensor_path(ctx, folder, t->name, role, format)));
}

bool write_case_folder(const byte_chain *line, const char *root, const char *id,
                       const op_node *node, file_format format)
{
    op_ctx *ctx = line->ctx;
    const char *folder = ctx_printf(ctx, "%s/%s", root, id);
    bool done = folder && make_folder(ctx, folder) &&
                write_file(line, ctx_printf(ctx, "%s/" CASE_FILE, folder));
    for (size_t i = 0; done && i < node->input_count; i++)
        done = write_tensor(ctx, folder, &node->in[i], "", format);
    for (size_t i = 0; done && i < node->output_count; i++)
        done = write_tensor(ctx, folder, &node->out[i], EXPECTED, format);
    return done;
}

bool write_case_model(op_ctx *ctx, const char *root, const char *id, const op_entry *op,
                      const op_node *node)
{
    stated_node stated;
    written_model model;
    return state_node(ctx, op, node, "", &stated) && write_model(ctx, &stated, 1, &model) &&
           save_model(ctx, &model,
                      ctx_printf(ctx, "%s/%s/" MODEL_STEM ".%s", root, id, model.format));
}

/* A model that the user made for the case stays. */
static bool remove_model(op_ctx *ctx, const char *folder)
{
    for (const char *const *suffix = model_suffixes; *suffix; suffix++) {
        const char *path = ctx_printf(ctx, "%s/" MODEL_STEM "%s", folder, *suffix);
        byte_span file;
        const bool is_ours = path && access(path, F_OK) == 0 && read_file(ctx, path, &file) &&
                             memmem(file.bytes, file.size, MODEL_MARK, strlen(MODEL_MARK));
        if (is_ours && !remove_file(ctx, path))
            return false;
    }
    return ctx_check_memory(ctx);
}

static bool remove_tensors(op_ctx *ctx, const char *folder, const json_t *tensors, const char *role)
{
    for (size_t i = 0; i < json_array_size(tensors); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(tensors, i), "name"));
        if (name && !strchr(name, '/') &&
            !(remove_file(ctx, tensor_path(ctx, folder, name, role, FORMAT_NPY)) &&
              remove_file(ctx, tensor_path(ctx, folder, name, role, FORMAT_PB)) &&
              remove_file(ctx, tensor_path(ctx, folder, name, role, FORMAT_RAW))))
            return false;
    }
    return true;
}

/* NULL if the file holds no case. The values, which may be large, are left unread. */
static const json_t *read_case(op_ctx *ctx, const char *path)
{
    const api_env env = {.limits = default_limits};
    api_ctx api = {*ctx, &env};
    byte_span text;
    json_document document;
    return read_file(&api.op, path, &text) && json_document_read(&api, text, 1, &document)
               ? document.root
               : NULL;
}

/* A case that a user wrote, or copied under another name, is not called as its folder is. */
static bool remove_if_generated(op_ctx *ctx, const char *root, const char *name)
{
    const char *folder = ctx_printf(ctx, "%s/%s", root, name);
    const char *path = ctx_printf(ctx, "%s/%s/" CASE_FILE, root, name);
    if (!folder || !path)
        return false;
    const json_t *c = read_case(ctx, path);
    const char *id = json_string_value(json_object_get(c, "id"));
    if (!id || strcmp(id, name) != 0)
        return ctx_check_memory(ctx);
    if (!remove_tensors(ctx, folder, json_object_get(c, "inputs"), "") ||
        !remove_tensors(ctx, folder, json_object_get(c, "outputs"), EXPECTED) ||
        !remove_model(ctx, folder) || !remove_file(ctx, path))
        return false;
    rmdir(folder); /* which fails, rightly, if the user's files are in it */
    return true;
}

bool remove_generated_cases(op_ctx *ctx, const char *root)
{
    /* The list goes first, so that it never names a case that is gone. */
    if (!remove_file(ctx, ctx_printf(ctx, "%s/" FOLDER_SUITE, root)))
        return false;
    DIR *listing = opendir(root);
    if (!listing)
        return fail_to_write(ctx, root);
    bool goes_on = true;
    for (const struct dirent *entry; goes_on && (entry = readdir(listing));) {
        arena_mark before = ctx->arena->top;
        if (fnmatch(GENERATED_ID, entry->d_name, FNM_PERIOD) == 0)
            goes_on = remove_if_generated(ctx, root, entry->d_name);
        arena_rewind(ctx->arena, before);
    }
    closedir(listing);
    return goes_on;
}

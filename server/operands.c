#include "server/operands.h"

#include <fts.h>
#include <unistd.h>

#include "api/case/form.h"
#include "api/codecs/growth.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/span.h"
#include "api/codecs/tensor_file.h"
#include "ops/graph/graph.h"
#include "server/files.h"
#include "server/suites/entries.h"

static bool is_case_file(const char *path)
{
    return has_suffix(path, NAMES(".json", ".jsonl"));
}

/* What a word with no NAME= stands for; NULL for the next input. */
static const char *role_of(const char *word, bool is_first)
{
    file_format format = format_of_name(word);
    if (has_suffix(word, model_suffixes))
        return "model";
    if (format == FORMAT_NPZ || format == FORMAT_SAFETENSORS)
        return "tensors";
    if (is_case_file(word))
        return "case";
    if (is_folder(word))
        return is_first && !strchr(word, '/') ? "op" : "tensors";
    if (!is_first || format == FORMAT_NPY)
        return NULL;
    bool is_path = strcmp(word, "-") == 0 || strchr(word, '/') || access(word, F_OK) == 0;
    return is_path ? "case" : "op";
}

static bool add_part(op_ctx *ctx, form_parts *form, form_part part)
{
    form->parts = with_room_for_one(ctx, form->parts, form->count, sizeof part);
    if (form->parts)
        form->parts[form->count++] = part;
    return ctx_check_memory(ctx);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* The file's name in the form is its path within the folder. */
static bool add_folder_entry(op_ctx *ctx, form_parts *form, const char *folder, const FTSENT *entry)
{
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR)
        return fail(ctx, ERR_NOT_FOUND, "", "cannot read %s: %s", entry->fts_path,
                    strerror(entry->fts_errno));
    /* A broken link is read too, so that its tensor is not left out in silence. */
    bool is_file = entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE;
    if (!is_file || has_suffix(entry->fts_name, model_suffixes) || is_case_file(entry->fts_name))
        return true;
    const char *within = entry->fts_path + strlen(folder);
    form_part part = {"tensors", .file_name = ctx_printf(ctx, "%s", within + strspn(within, "/"))};
    return read_file(ctx, entry->fts_path, &part.value) && add_part(ctx, form, part);
}

static bool add_folder(op_ctx *ctx, form_parts *form, const char *folder)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL, by_name);
    if (!walk)
        return fail_no_memory(ctx);
    size_t before = form->count;
    bool goes_on = true;
    for (FTSENT *entry; goes_on && (entry = fts_read(walk));) {
        bool is_hidden = entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.';
        if (is_hidden)
            fts_set(walk, entry, FTS_SKIP);
        else
            goes_on = add_folder_entry(ctx, form, folder, entry);
    }
    fts_close(walk);
    return goes_on && (form->count > before ||
                       fail(ctx, ERR_NOT_FOUND, "", "the folder %s holds no tensor files", folder));
}

static bool is_part(const form_part *part, const char *name)
{
    return part->name && strcmp(part->name, name) == 0;
}

static bool add_word(op_ctx *ctx, form_parts *form, const char *word, bool is_first)
{
    const char *equals = access(word, F_OK) == 0 ? NULL : strchr(word, '=');
    form_part part = {
        .name = equals ? ctx_string(ctx, word, (size_t)(equals - word)) : role_of(word, is_first),
        .value = span_of(equals ? equals + 1 : word),
    };
    /* Of two model files, the first is the reference. */
    for (size_t i = 0; !equals && is_part(&part, "model") && i < form->count; i++)
        if (is_part(&form->parts[i], "model"))
            form->parts[i].name = "reference";
    if (is_part(&part, "tensors") && is_folder(part.value.bytes))
        return add_folder(ctx, form, part.value.bytes);
    return add_part(ctx, form, part);
}

static bool starts_as_case(byte_span line)
{
    return *json_skip_space(line.bytes, span_end(line)) == '{';
}

/* Replaces the refusal of a file that holds a whole suite, and is false. */
static bool explain_suite(api_ctx *api, const char *path)
{
    op_error refusal = api->op.error;
    suite_entries suite;
    if (refusal.code == ERR_MALFORMED && is_case_file(path) && read_entries(api, path, &suite) &&
        suite.count > 1 && (suite.items->document.root || starts_as_case(suite.items->text)))
        return fail(&api->op, ERR_MALFORMED, "",
                    "%s holds %zu cases; give one, or run them all with `opserve check`",
                    quoted(path).text, suite.count);
    api->op.error = refusal;
    return false;
}

static bool read_words(api_ctx *api, cli_operands operands, json_t *keys, api_case *c)
{
    op_ctx *ctx = &api->op;
    case_form form = {.read_path = read_file, .keys = keys};
    for (size_t i = 0; i < operands.count; i++)
        if (!add_word(ctx, &form.given, operands.words[i], i == 0))
            return false;
    const form_part *first = form.given.parts;
    bool is_case_alone = operands.count == 1 && json_object_size(keys) == 0 &&
                         is_part(first, "case") && first->value.bytes == operands.words[0];
    if (!is_case_alone)
        return form_to_case(api, &form, c);
    byte_span text;
    return read_file(ctx, operands.words[0], &text) && case_parse(api, text, (byte_span){0}, c);
}

bool read_operands(api_ctx *api, cli_operands operands, json_t *keys, api_case *c)
{
    return read_words(api, operands, keys, c) || explain_suite(api, operands.words[0]);
}

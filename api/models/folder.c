#include "api/models/folder.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "api/case/word.h"
#include "api/codecs/tensor_file.h"
#include "ops/graph/graph.h"

static void find_highest_version(op_ctx *ctx, const char *folder, model_file *found)
{
    DIR *listing = folder ? opendir(folder) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *version = entry->d_name;
        size_t number = word_as_index(version);
        if (number == SIZE_MAX || (found->path && number <= word_as_index(found->version)))
            continue;
        for (const char *const *suffix = model_suffixes; *suffix; suffix++) {
            const char *path = ctx_printf(ctx, "%s/%s/model%s", folder, version, *suffix);
            const char *own = ctx_string(ctx, version, strlen(version));
            if (path && own && access(path, F_OK) == 0) {
                found->path = path;
                found->version = own;
            }
        }
    }
    if (listing)
        closedir(listing);
}

static model_file examine(op_ctx *ctx, const char *folder, const char *entry)
{
    const char *dot = strrchr(entry, '.'), *path = ctx_printf(ctx, "%s/%s", folder, entry);
    if (dot && has_suffix(entry, model_suffixes))
        return (model_file){NULL, ctx_string(ctx, entry, (size_t)(dot - entry)), "1", path};
    model_file found = {.name = ctx_string(ctx, entry, strlen(entry))};
    find_highest_version(ctx, path, &found);
    return found;
}

bool scan_models(op_ctx *ctx, const char *folder, model_file **first)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return fail(ctx, ERR_NOT_FOUND, "", "cannot read the folder of models: %s",
                    strerror(errno));
    *first = NULL;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        model_file found =
            entry->d_name[0] == '.' ? (model_file){0} : examine(ctx, folder, entry->d_name);
        if (!found.path || !found.name)
            continue;
        model_file **link = first;
        while (*link && strcmp((*link)->name, found.name) < 0)
            link = &(*link)->next;
        found.next = *link;
        if (*link && strcmp((*link)->name, found.name) == 0) {
            (*link)->rival = ctx_string(ctx, entry->d_name, strlen(entry->d_name));
            continue;
        }
        model_file *stored = ctx_copy(ctx, &found, sizeof found);
        *link = stored ? stored : *link;
    }
    closedir(listing);
    return ctx_check_memory(ctx);
}

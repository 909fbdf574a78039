#include "api/models/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ops/core/mapping.h"

/* Less is quicker to read, and a process may have only some 65,000 mappings. */
enum { MAPPED_FROM = 1 << 20 };

static bool refuse_file(op_ctx *ctx, const char *name, const char *reason)
{
    return fail(ctx, ERR_MODEL, "/model", "cannot read %s: %s", quoted(name).text, reason);
}

/* Without O_NONBLOCK, opening a pipe would wait for a writer. Negative on failure. */
static int open_regular(op_ctx *ctx, const char *path, const char *name, size_t *size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat facts;
    if (file >= 0 && fstat(file, &facts) == 0 && S_ISREG(facts.st_mode)) {
        *size = (size_t)facts.st_size;
        return file;
    }
    refuse_file(ctx, name, file < 0 ? strerror(errno) : "it is not a regular file");
    if (file >= 0)
        close(file);
    return -1;
}

static void *read_part(op_ctx *ctx, int file, const char *name, size_t offset, size_t size,
                       bool may_map)
{
    /* Some file systems cannot map. */
    const void *mapped =
        may_map && size >= MAPPED_FROM ? mapping_open(ctx->arena, file, offset, size) : NULL;
    if (mapped)
        return (void *)mapped;
    char *bytes = ctx_alloc(ctx, size, 1);
    for (size_t done = 0; bytes && done < size;) {
        ssize_t count = pread(file, bytes + done, size - done, (off_t)(offset + done));
        if (count <= 0) {
            refuse_file(ctx, name, count < 0 ? strerror(errno) : "it ends early");
            return NULL;
        }
        done += (size_t)count;
    }
    return bytes;
}

typedef struct {
    external_data reader;
    const char *model_path;
    bool may_map;
} neighbours;

/* Both are resolved paths. */
static bool lies_in(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

/* In the Hugging Face cache the model and its data are links from one folder into another, so the
 * data may also lie right beside the file that the model's own path leads to. */
static bool is_beside_real_model(const char *path, const char *model_path, const char *location)
{
    char real[PATH_MAX];
    if (strstr(location, "..") || !realpath(model_path, real))
        return false;
    const char *folder = dirname(real);
    return lies_in(path, folder) && strrchr(path, '/') == path + strlen(folder);
}

/* Resolves `location` into `path`, which has room for PATH_MAX bytes. */
static bool find_neighbour(op_ctx *ctx, const char *model_path, const char *location, char *path)
{
    char *copy = ctx_string(ctx, model_path, strlen(model_path)), folder[PATH_MAX];
    char *joined =
        copy && realpath(dirname(copy), folder) ? ctx_printf(ctx, "%s/%s", folder, location) : NULL;
    if (joined && realpath(joined, path) &&
        (lies_in(path, folder) || is_beside_real_model(path, model_path, location)))
        return true;
    return ctx_check_memory(ctx) &&
           refuse_file(ctx, location, "external data must be a file inside the model's own folder");
}

static void *read_neighbour(const external_data *self, op_ctx *ctx, const char *location,
                            uint64_t offset, size_t size)
{
    char path[PATH_MAX];
    size_t whole = 0;
    const neighbours *folder = (const neighbours *)self;
    if (!find_neighbour(ctx, folder->model_path, location, path))
        return NULL;
    int file = open_regular(ctx, path, location, &whole);
    if (file < 0)
        return NULL;
    void *bytes = NULL;
    if (offset <= whole && size <= whole - offset)
        bytes = read_part(ctx, file, location, offset, size, folder->may_map);
    else
        refuse_file(ctx, location, "it is shorter than the weights that it should hold");
    close(file);
    return bytes;
}

static bool load_model_file(op_ctx *ctx, const char *path, bool may_map, graph *g)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t size;
    int file = open_regular(ctx, path, name, &size);
    if (file < 0)
        return false;
    char start[RECOGNIZED_BYTES] = {0};
    bool is_kept = pread(file, start, sizeof start, 0) > 0 && graph_keeps_file(start, sizeof start);
    arena passing;
    arena_init(&passing, ctx->arena->source, ctx->arena->limit);
    op_ctx holder = {.arena = is_kept ? ctx->arena : &passing};
    const char *bytes = read_part(&holder, file, name, 0, size, may_map);
    close(file);
    if (!bytes)
        ctx->error = holder.error;
    neighbours folder = {{read_neighbour}, path, may_map};
    bool is_read = bytes && graph_read(ctx, bytes, size, &folder.reader, g);
    arena_release(&passing);
    return is_read;
}

bool read_model_file(op_ctx *ctx, const char *path, graph *g)
{
    return load_model_file(ctx, path, false, g);
}

bool map_model_file(op_ctx *ctx, const char *path, graph *g)
{
    return load_model_file(ctx, path, true, g);
}

#include "server/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { FIRST_READ = 64 << 10 };

static bool read_all(op_ctx *ctx, FILE *file, byte_span *contents)
{
    struct stat facts;
    bool is_sized = fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode);
    *contents = (byte_span){0};
    for (size_t room = is_sized ? (size_t)facts.st_size + 1 : FIRST_READ;; room *= 2) {
        char *bytes = ctx_alloc(ctx, room, 1);
        if (!bytes)
            return false;
        if (contents->size > 0)
            memcpy(bytes, contents->bytes, contents->size);
        contents->bytes = bytes;
        contents->size += fread(bytes + contents->size, 1, room - contents->size, file);
        if (contents->size < room)
            return true;
    }
}

bool read_file(op_ctx *ctx, const char *path, byte_span *contents)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    bool is_read = file && read_all(ctx, file, contents);
    if (!file || ferror(file))
        is_read = fail(ctx, ERR_NOT_FOUND, "", "cannot read %s: %s", path, strerror(errno));
    if (file && file != stdin)
        fclose(file);
    return is_read;
}

bool write_chain(const byte_chain *chain, FILE *file)
{
    if (!ctx_check_memory(chain->ctx))
        return false;
    for (size_t i = 0; i < chain->count; i++)
        fwrite(chain->parts[i].bytes, 1, chain->parts[i].size, file);
    return (fflush(file) == 0 && !ferror(file)) ||
           fail(chain->ctx, ERR_DATA, "", "cannot write the result: %s", strerror(errno));
}

FILE *open_output(op_ctx *ctx, const char *path)
{
    FILE *file = !path || strcmp(path, "-") == 0 ? stdout : fopen(path, "wb");
    if (!file)
        error_set(ctx, ERR_DATA, "", NULL, "cannot write %s: %s", path, strerror(errno));
    return file;
}

bool close_output(op_ctx *ctx, FILE *file, bool so_far)
{
    if (file && file != stdout && fclose(file) != 0 && so_far)
        return fail(ctx, ERR_DATA, "", "cannot write the result: %s", strerror(errno));
    return so_far;
}

bool write_file(const byte_chain *contents, const char *path)
{
    FILE *file = path ? open_output(contents->ctx, path) : NULL;
    return close_output(contents->ctx, file, file && write_chain(contents, file));
}

bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool make_folder(op_ctx *ctx, const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST ||
           fail(ctx, ERR_DATA, "", "cannot make the folder %s: %s", path, strerror(errno));
}

#include "server/suites/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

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

bool make_folder(op_ctx *ctx, const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST ||
           fail(ctx, ERR_DATA, "", "cannot make the folder %s: %s", path, strerror(errno));
}

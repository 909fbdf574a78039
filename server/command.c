#include "server/command.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

#include "ops/core/phrase.h"

enum { FIRST_READ = 64 << 10 };

int complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("opserve: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return EXIT_REFUSED;
}

int complain_of(const op_error *error)
{
    return complain("%s (%s%s%s)", error->message, error_code_name(error->code),
                    *error->where ? " at " : "", error->where);
}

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

bool print_reply(api_reply *reply, bool is_pretty)
{
    byte_chain out = {reply->ctx};
    return reply_write(reply, is_pretty, &out, NULL) && write_chain(&out, stdout);
}

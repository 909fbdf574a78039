#include "api/codecs/npz.h"

#include <ctype.h>
#include <zip.h>

#include "api/codecs/npy.h"
#include "api/codecs/span.h"
#include "ops/core/phrase.h"

enum {
    END_SEARCH = 1 << 17, /* libzip reads so much of the tail to find the directory */
    MOST_INFLATION = 1032,
    READ_STEP = 4 << 20,
    RECORD_ROOM = 256, /* the headers of one member, or the archive's end, with zip64 */
    FIRST_DOS_DATE = 1 << 5 | 1,
};

/* The archive as libzip sees it. libzip allocates outside the arena, in proportion to the
 * directory that it reads, so reading has an allowance. */
typedef struct {
    char *bytes;
    size_t size, capacity, at, allowance;
    bool is_past_allowance;
    zip_error_t error;
} archive_file;

static zip_int64_t transfer(archive_file *f, void *data, size_t size, bool is_write)
{
    size_t left = (is_write ? f->capacity : f->size) - f->at;
    size = size < left || is_write ? size : left;
    f->is_past_allowance |= size > f->allowance;
    if (size > left || f->is_past_allowance) {
        zip_error_set(&f->error, is_write ? ZIP_ER_WRITE : ZIP_ER_READ, 0);
        return -1;
    }
    memcpy(is_write ? f->bytes + f->at : data, is_write ? data : f->bytes + f->at, size);
    f->allowance -= size;
    f->at += size;
    f->size = f->at > f->size ? f->at : f->size;
    return (zip_int64_t)size;
}

static zip_int64_t serve_libzip(void *state, void *data, zip_uint64_t size,
                                zip_source_cmd_t command)
{
    archive_file *f = state;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
        zip_stat_init(data);
        ((zip_stat_t *)data)->size = f->size;
        ((zip_stat_t *)data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_READ:
    case ZIP_SOURCE_WRITE:
        return transfer(f, data, size, command == ZIP_SOURCE_WRITE);
    case ZIP_SOURCE_SEEK:
    case ZIP_SOURCE_SEEK_WRITE: {
        zip_int64_t at = zip_source_seek_compute_offset(f->at, f->size, data, size, &f->error);
        f->at = at < 0 ? f->at : (size_t)at;
        return at < 0 ? -1 : 0;
    }
    case ZIP_SOURCE_TELL:
    case ZIP_SOURCE_TELL_WRITE:
        return (zip_int64_t)f->at;
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&f->error, data, size);
    default:
        return 0;
    }
}

static zip_t *open_archive(archive_file *f, int flags, zip_error_t *error)
{
    zip_source_t *source = zip_source_function_create(serve_libzip, f, error);
    zip_t *archive = source ? zip_open_from_source(source, flags, error) : NULL;
    if (!archive)
        zip_source_free(source);
    return archive;
}

bool npz_has_magic(byte_span file)
{
    return span_starts_with(file, "PK\3\4") || span_starts_with(file, "PK\5\6");
}

static bool refuse_damage(op_ctx *ctx, const char *path, const char *cause)
{
    return fail(ctx, ERR_DATA, path, "the archive is truncated or damaged (%s); save it again",
                cause);
}

/* Whether `at` starts a step of a path that is "..", followed by any number of percent signs. */
static bool is_upward_step(const char *name, const char *at)
{
    if ((at > name && at[-1] != '/' && at[-1] != '\\') || strncmp(at, "..", 2) != 0)
        return false;
    char after = at[2 + strspn(at + 2, "%")];
    return after == '/' || after == '\\';
}

/* A member is named as np.savez names it, except that "../" becomes "..%/", so that unpacking the
 * archive cannot write outside its folder. A leading slash stays: archivers drop it, and np.load
 * must find the many ONNX tensors with names like /conv1/Conv_output_0. */
static const char *member_name(op_ctx *ctx, const char *name)
{
    byte_chain member = {ctx};
    for (const char *at = name; *at;) {
        bool is_upward = is_upward_step(name, at);
        chain_write(&member, is_upward ? "..%" : at, is_upward ? 3 : 1);
        at += is_upward ? 2 : 1;
    }
    chain_text(&member, ".npy");
    return chain_join(&member);
}

/* Undoes member_name. Control characters become '?', as in the names of a model's tensors. */
static const char *tensor_name(op_ctx *ctx, const char *member)
{
    char *name = ctx_alloc(ctx, strlen(member) + 1, 1), *to = name;
    if (!name)
        return NULL;
    for (const char *at = member; *at; at++) {
        bool is_added = *at == '%' && at >= member + 2 && is_upward_step(member, at - 2);
        if (!is_added)
            *to++ = *at;
    }
    to -= span_ends_with(span_of(member), ".npy") ? strlen(".npy") : 0;
    *to = '\0';
    make_printable(name);
    return name;
}

/* libzip takes a name with a control character for MS-DOS text, and makes a symbol of it. */
static const char *name_as_written(zip_t *archive, const zip_stat_t *member)
{
    const char *raw = zip_get_name(archive, member->index, ZIP_FL_ENC_RAW);
    for (const char *c = raw; c && *c; c++)
        if (iscntrl((unsigned char)*c))
            return raw;
    return member->name;
}

/* The folders and notes that an archiver adds beside the files that it was given. A member that
 * holds a tensor is never one of them, whatever its name. */
static bool is_clutter(const char *name, byte_span contents)
{
    return !npy_has_magic(contents) && (!*name || span_ends_with(span_of(name), "/") ||
                                        span_starts_with(span_of(name), "__MACOSX/"));
}

static bool check_members(api_ctx *api, zip_t *archive, size_t file_size, const char *path)
{
    size_t left = api->env->limits.max_body;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        zip_stat_t member;
        if (zip_stat_index(archive, (zip_uint64_t)i, 0, &member) != 0)
            return refuse_damage(&api->op, path, zip_strerror(archive));
        if (member.size > left)
            return fail_limit(&api->op, "max_body", path,
                              "the archive inflates past the limit of %s; send less",
                              bytes_phrase(api->env->limits.max_body).text);
        left -= member.size;
        bool is_stored = member.comp_method == ZIP_CM_STORE;
        if ((!is_stored && member.comp_method != ZIP_CM_DEFLATE) || member.encryption_method)
            return fail(&api->op, ERR_UNSUPPORTED, path,
                        "%s is encrypted, or neither stored nor deflated; write the archive with "
                        "np.savez or np.savez_compressed",
                        quoted(member.name).text);
        if (member.comp_size > file_size ||
            member.size > member.comp_size * (is_stored ? 1 : MOST_INFLATION))
            return refuse_damage(&api->op, path, "a member claims more bytes than it can hold");
    }
    return true;
}

static bool extract(op_ctx *ctx, zip_t *archive, const zip_stat_t *member, const char *path,
                    byte_span *contents)
{
    /* Asking for one byte more shows a false size, and makes libzip check the checksum. */
    size_t room = member->size + 1, size = 0;
    char *bytes = ctx_alloc(ctx, room, 1);
    if (!bytes)
        return false;
    zip_file_t *file = zip_fopen_index(archive, member->index, 0);
    if (!file)
        return refuse_damage(ctx, path, zip_strerror(archive));
    zip_int64_t got = 1;
    for (; got > 0 && size < room && ctx_check_time(ctx); size += got > 0 ? (size_t)got : 0)
        got = zip_fread(file, bytes + size, room - size < READ_STEP ? room - size : READ_STEP);
    bool is_whole = (got == 0 && size == member->size) ||
                    refuse_damage(ctx, path, got < 0 ? zip_file_strerror(file) : "a wrong size");
    zip_fclose(file);
    *contents = (byte_span){bytes, size};
    return ctx_check_time(ctx) && is_whole;
}

static bool read_members(op_ctx *ctx, zip_t *archive, const char *path, tensor **tensors,
                         size_t *count)
{
    size_t members = (size_t)zip_get_num_entries(archive, 0);
    *count = 0;
    *tensors = ctx_alloc(ctx, members, sizeof **tensors);
    for (size_t i = 0; *tensors && i < members; i++) {
        zip_stat_t member;
        if (zip_stat_index(archive, i, 0, &member) != 0)
            return refuse_damage(ctx, path, zip_strerror(archive));
        byte_span contents;
        if (!extract(ctx, archive, &member, path, &contents))
            return error_prefix(ctx, quoted(member.name).text);
        if (is_clutter(member.name, contents))
            continue;
        tensor *t = *tensors + (*count)++;
        *t = (tensor){.name = tensor_name(ctx, name_as_written(archive, &member)), .path = path};
        if (!t->name || !npy_read(ctx, contents, t))
            return error_prefix(ctx, quoted(member.name).text);
    }
    return *tensors != NULL;
}

bool npz_read(api_ctx *api, byte_span file, const char *path, tensor **tensors, size_t *count)
{
    size_t limit = api->env->limits.max_json_size;
    archive_file f = {(char *)file.bytes, file.size, .allowance = limit + END_SEARCH};
    zip_error_t error;
    zip_error_init(&error);
    zip_t *archive = open_archive(&f, ZIP_RDONLY, &error);
    bool is_read = archive || refuse_damage(&api->op, path, zip_error_strerror(&error));
    zip_error_fini(&error);
    if (f.is_past_allowance)
        is_read =
            fail_limit(&api->op, "max_json_size", path,
                       "the archive's list of names passes the limit of %s; send fewer tensors",
                       bytes_phrase(limit).text);
    f.allowance = SIZE_MAX;
    is_read = is_read && check_members(api, archive, file.size, path) &&
              read_members(&api->op, archive, path, tensors, count);
    if (archive)
        zip_discard(archive);
    return is_read;
}

static bool add_member(op_ctx *ctx, zip_t *archive, const tensor *t, size_t *room)
{
    byte_chain npy = {ctx};
    if (!npy_write(&npy, t))
        return false;
    const char *name = member_name(ctx, t->name);
    zip_buffer_fragment_t *fragments = ctx_alloc(ctx, npy.count, sizeof *fragments);
    if (!ctx_check_memory(ctx))
        return false;
    for (size_t i = 0; i < npy.count; i++)
        fragments[i] =
            (zip_buffer_fragment_t){(zip_uint8_t *)npy.parts[i].bytes, npy.parts[i].size};
    *room += npy.size + 2 * strlen(name) + RECORD_ROOM;
    zip_source_t *source = zip_source_buffer_fragment(archive, fragments, npy.count, 0);
    zip_int64_t index =
        source && strlen(name) <= UINT16_MAX ? zip_file_add(archive, name, source, 0) : -1;
    if (index < 0)
        zip_source_free(source);
    return (index >= 0 &&
            zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
            zip_file_set_dostime(archive, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) == 0) ||
           fail(ctx, ERR_UNSUPPORTED, "/outputs",
                "a .npz file cannot hold the name %s; give each output a short name of its own",
                quoted(t->name).text);
}

bool npz_write(byte_chain *out, const tensor *tensors, size_t count)
{
    op_ctx *ctx = out->ctx;
    archive_file f = {.capacity = RECORD_ROOM, .allowance = SIZE_MAX};
    zip_t *archive = open_archive(&f, ZIP_TRUNCATE, NULL);
    if (!archive)
        return fail_no_memory(ctx);
    bool is_written = true;
    for (size_t i = 0; is_written && i < count; i++)
        is_written = add_member(ctx, archive, &tensors[i], &f.capacity);
    f.bytes = is_written ? ctx_alloc(ctx, f.capacity, 1) : NULL;
    is_written = f.bytes && (zip_close(archive) == 0 ||
                             fail(ctx, ERR_OVERLOADED, "", "cannot write the archive: %s",
                                  zip_strerror(archive)));
    if (is_written)
        chain_attach(out, f.bytes, f.size);
    else
        zip_discard(archive);
    return is_written;
}

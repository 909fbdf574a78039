#include "api/codecs/tensor_file.h"

#include <string.h>
#include <strings.h>

#include "api/codecs/foreign.h"
#include "api/codecs/npy.h"
#include "api/codecs/npz.h"
#include "api/codecs/pb.h"
#include "api/codecs/polygraphy.h"
#include "api/codecs/raw.h"
#include "api/codecs/safetensors.h"
#include "api/codecs/string_values.h"
#include "api/codecs/text_dump.h"
#include "ops/core/phrase.h"

static const struct {
    const char *media_type, *suffixes[12];
} formats[FORMAT_COUNT] = {
    [FORMAT_NPY] = {"application/x-npy", {".npy"}},
    [FORMAT_NPZ] = {"application/x-npz", {".npz"}},
    [FORMAT_SAFETENSORS] = {"application/x-safetensors", {".safetensors"}},
    [FORMAT_RAW] = {NULL, {".bin", ".raw"}},
    [FORMAT_TEXT] = {NULL,
                     {".txt", ".csv", ".tsv", ".log", ".hex", ".h", ".c", ".cc", ".inc", ".mem"}},
    [FORMAT_PB] = {NULL, {".pb"}},
};

bool has_suffix(const char *file_name, const char *const *suffixes)
{
    const char *suffix = file_name ? strrchr(file_name, '.') : NULL;
    for (; suffix && *suffixes; suffixes++)
        if (strcasecmp(suffix, *suffixes) == 0)
            return true;
    return false;
}

file_format format_of_name(const char *file_name)
{
    for (file_format format = FORMAT_NPY; format < FORMAT_COUNT; format++)
        if (has_suffix(file_name, formats[format].suffixes))
            return format;
    return FORMAT_UNKNOWN;
}

const char *format_media_type(file_format format)
{
    return formats[format].media_type;
}

bool is_archive(byte_span file, const char *file_name)
{
    const file_format named = format_of_name(file_name);
    if (named == FORMAT_NPZ || named == FORMAT_SAFETENSORS)
        return true;
    return (npz_has_magic(file) && !foreign_file_of(file)) || safetensors_is_whole(file) ||
           polygraphy_has_magic(file);
}

bool archive_read(api_ctx *api, byte_span file, const char *path, tensor **tensors, size_t *count)
{
    const foreign_file *foreign = foreign_file_of(file);
    if (foreign)
        return fail(&api->op, ERR_DATA, path, "it is %s; %s", foreign->what, foreign->cure);
    if (polygraphy_has_magic(file))
        return polygraphy_read(api, file, path, tensors, count);
    if (npz_has_magic(file))
        return npz_read(api, file, path, tensors, count);
    if (safetensors_has_magic(file))
        return safetensors_read(api, file, path, tensors, count);
    return fail(&api->op, ERR_DATA, path, "it is neither a .npz nor a .safetensors file%s",
                npy_has_magic(file) ? "; give a .npy file the name of the tensor that it fills"
                                    : ", or it is truncated");
}

bool tensor_file_write(byte_chain *out, file_format format, const tensor *tensors, size_t count)
{
    for (size_t i = 0; format != FORMAT_PB && i < count; i++)
        if (tensor_is_container(&tensors[i]))
            return fail(out->ctx, ERR_UNSUPPORTED, "/outputs",
                        "a %s file cannot hold the %s %s; ask for JSON or .pb",
                        formats[format].suffixes[0], dtype_numpy_name(tensors[i].dtype),
                        quoted(tensors[i].name ? tensors[i].name : "").text);
    if (format == FORMAT_NPZ)
        return npz_write(out, tensors, count);
    if (format == FORMAT_SAFETENSORS)
        return safetensors_write(out, tensors, count);
    if (count != 1)
        return fail(out->ctx, ERR_UNSUPPORTED, "/outputs",
                    "there are %zu outputs, but a %s file holds one; ask for .npz or .safetensors",
                    count, formats[format].suffixes[0]);
    if (format == FORMAT_PB)
        return pb_write(out, tensors);
    if (format == FORMAT_NPY)
        return npy_write(out, tensors);
    if (format == FORMAT_RAW) {
        const byte_span bytes = raw_bytes(out->ctx, tensors);
        chain_attach(out, bytes.bytes, bytes.size);
    } else if (tensors->dtype == DT_BYTES) {
        return strings_write_text(out, tensors);
    } else {
        text_dump_write(out, tensors);
    }
    return ctx_check_memory(out->ctx);
}

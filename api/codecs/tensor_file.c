#include "api/codecs/tensor_file.h"

#include <string.h>
#include <strings.h>

#include "api/codecs/npy.h"
#include "api/codecs/npz.h"
#include "api/codecs/safetensors.h"
#include "api/codecs/text_dump.h"
#include "ops/core/attribute.h"

static const struct {
    const char *media_type, *suffixes[12];
} formats[FORMAT_COUNT] = {
    [FORMAT_NPY] = {"application/x-npy", {".npy"}},
    [FORMAT_NPZ] = {"application/x-npz", {".npz"}},
    [FORMAT_SAFETENSORS] = {"application/x-safetensors", {".safetensors"}},
    [FORMAT_RAW] = {NULL, {".bin", ".raw"}},
    [FORMAT_TEXT] = {NULL, {".txt", ".csv", ".tsv", ".log", ".hex", ".h", ".c", ".cc", ".inc"}},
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

bool archive_read(api_ctx *api, byte_span file, const char *path, tensor **tensors, size_t *count)
{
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
    if (format == FORMAT_NPZ)
        return npz_write(out, tensors, count);
    if (format == FORMAT_SAFETENSORS)
        return safetensors_write(out, tensors, count);
    if (count != 1)
        return fail(out->ctx, ERR_UNSUPPORTED, "/outputs",
                    "there are %zu outputs, but a %s file holds one; ask for .npz or .safetensors",
                    count, formats[format].suffixes[0]);
    if (format == FORMAT_NPY)
        npy_write(out, tensors);
    else if (format == FORMAT_RAW)
        chain_attach(out, tensors->data, tensor_bytes(tensors));
    else
        text_dump_write(out, tensors);
    return ctx_check_memory(out->ctx);
}

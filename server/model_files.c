#include "server/model_files.h"

#include "api/codecs/tensor_file.h"
#include "server/files.h"

bool read_case_model(op_ctx *ctx, const api_case *c, byte_span *file)
{
    return c->model_path ? read_file(ctx, c->model_path, file)
                         : fail(ctx, ERR_MALFORMED, "/model",
                                "give the path of a .tflite, .circle or .onnx file");
}

bool check_model_suffix(op_ctx *ctx, const char *path, const char *format)
{
    phrase suffix = {0};
    phrase_add(&suffix, ".%s", format);
    return has_suffix(path, NAMES(suffix.text)) ||
           fail(ctx, ERR_UNSUPPORTED, "", "opserve does not convert models; end -o %s with %s",
                path, suffix.text);
}

bool save_model(op_ctx *ctx, const written_model *model, const char *path)
{
    byte_chain out = {ctx};
    chain_attach(&out, model->bytes, model->size);
    return write_file(&out, path);
}

const char *save_beside_model(op_ctx *ctx, const char *model_path, const char *role,
                              const tensor *tensors, size_t count)
{
    const int stem = (int)(strrchr(model_path, '.') - model_path);
    const char *path = ctx_printf(ctx, "%.*s.%s.npz", stem, model_path, role);
    byte_chain out = {ctx};
    return tensor_file_write(&out, FORMAT_NPZ, tensors, count) && write_file(&out, path) ? path
                                                                                         : NULL;
}

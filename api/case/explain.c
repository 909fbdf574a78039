#include <string.h>

#include "api/case/file.h"
#include "api/case/form.h"

bool form_explain(op_ctx *ctx, const api_case *c)
{
    const op_error *error = &ctx->error;
    if ((error->code != ERR_DATATYPE && error->code != ERR_UNSUPPORTED) ||
        !strstr(error->where, "/datatype"))
        return false;
    for (const case_tensor *t = c->inputs; t < c->inputs + c->input_count; t++) {
        dtype type = t->tensor.dtype;
        phrase mention = {0};
        phrase_add(&mention, "is %s", type == DT_F64 ? "FP64" : "INT64");
        if (t->source && t->source->file_name && (type == DT_F64 || type == DT_I64) &&
            strstr(error->message, mention.text))
            return fail(ctx, error->code, error->where,
                        "%s. %s holds %s, NumPy's default; convert it before saving, as with "
                        "x.astype(np.%s)",
                        error->message, quoted(t->source->file_name).text, dtype_numpy_name(type),
                        type == DT_F64 ? "float32" : "int32");
    }
    return false;
}

#include <string.h>

#include "api/case/file.h"
#include "api/case/form.h"
#include "ops/runtime/registry.h"

static bool explain_datatype(op_ctx *ctx, const api_case *c)
{
    const op_error *error = &ctx->error;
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

/* Only a value past the operator's last input is left without a name. */
static bool explain_surplus(op_ctx *ctx, const api_case *c)
{
    const case_tensor *last = c->op && c->input_count > 0 ? &c->inputs[c->input_count - 1] : NULL;
    return last && last->source && !last->tensor.name &&
           fail(ctx, ERR_INPUT_COUNT, ctx->error.where,
                "%s. If the last is your own output, put output= before it", ctx->error.message);
}

/* A matrix whose rows were flattened often has the wrong shape. */
static bool explain_shape(op_ctx *ctx, const api_case *c)
{
    for (const case_tensor *t = c->inputs; t < c->inputs + c->input_count; t++) {
        const char *note = case_tensor_note(ctx, t);
        if (note)
            return fail(ctx, ctx->error.code, ctx->error.where, "%s. %s", ctx->error.message, note);
    }
    return false;
}

static bool explain_typed_values(op_ctx *ctx, const api_case *c)
{
    const op_error *error = &ctx->error;
    for (const case_tensor *t = c->inputs; t < c->inputs + c->input_count; t++) {
        phrase mention = {0};
        phrase_add(&mention, " %s is FP32", t->tensor.name ? t->tensor.name : "");
        if (t->source && !t->source->file_name && strstr(error->message, mention.text))
            return fail(ctx, error->code, error->where,
                        "%s. Values are FP32 without %s.datatype=", error->message, t->tensor.name);
    }
    return false;
}

/* NULL for a model. */
static const op_def *operator_of(op_ctx *ctx, const api_case *c)
{
    const op_entry *op = c->op ? registry_find(ctx, c->op) : NULL;
    return op ? registry_version(op, c->opset) : NULL;
}

/* A word that is neither a tensor nor a setting is taken for an attribute. */
static const char *first_stray_word(const op_def *def, const api_case *c)
{
    for (size_t i = 0; def && i < c->attr_count; i++)
        if (!attr_find(def->attrs, c->attrs[i].name))
            return c->attrs[i].name;
    return NULL;
}

static bool explain_missing_input(op_ctx *ctx, const api_case *c)
{
    const char *word = first_stray_word(operator_of(ctx, c), c);
    return word && fail(ctx, ERR_INPUT_COUNT, ctx->error.where,
                        "%s. %s is the name of neither an input nor an attribute",
                        ctx->error.message, quoted(word).text);
}

static bool explain_unknown_attribute(op_ctx *ctx, const api_case *c)
{
    const op_def *def = operator_of(ctx, c);
    const size_t count = def ? port_count(def->inputs) : 0;
    phrase names = {0};
    for (size_t i = 0; i < count; i++)
        phrase_add_item(&names, i, count, "and", def->inputs[i].name);
    return count > 0 && fail(ctx, ERR_ATTRIBUTE, ctx->error.where, "%s. Its input%s %s",
                             ctx->error.message, count > 1 ? "s are" : " is", names.text);
}

bool form_explain(op_ctx *ctx, const api_case *c)
{
    error_code code = ctx->error.code;
    const char *message = ctx->error.message;
    if (code == ERR_ATTRIBUTE && strstr(message, "there is no attribute") &&
        (strstr(message, "; use ") || strstr(message, "; leave it out")))
        return explain_unknown_attribute(ctx, c);
    if (code == ERR_SHAPE || code == ERR_ATTRIBUTE)
        return explain_shape(ctx, c);
    if (code == ERR_INPUT_COUNT)
        return explain_missing_input(ctx, c) || explain_surplus(ctx, c);
    return (code == ERR_DATATYPE || code == ERR_UNSUPPORTED) &&
           strstr(ctx->error.where, "/datatype") &&
           (explain_datatype(ctx, c) || explain_typed_values(ctx, c));
}

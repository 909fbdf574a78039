#include "api/case/file.h"

#include <ctype.h>

#include "api/codecs/foreign.h"
#include "api/codecs/npy.h"
#include "api/codecs/pb.h"
#include "api/codecs/raw.h"
#include "api/codecs/span.h"
#include "api/codecs/tensor_file.h"
#include "api/codecs/text/lines.h"
#include "api/codecs/text_dump.h"
#include "ops/core/attribute.h"
#include "ops/core/phrase.h"

enum { LONGEST_PATH_SHOWN = 60 }; /* quoted() would cut off the end, which tells the most */

static const char *name_of(const case_tensor *t)
{
    return t->tensor.name ? t->tensor.name : "NAME";
}

static phrase source_phrase(const case_tensor *t)
{
    const char *file_name = t->source->file_name,
               *base = file_name ? strrchr(file_name, '/') : NULL;
    if (base && strlen(file_name) > LONGEST_PATH_SHOWN)
        file_name = base + 1;
    return quoted(file_name ? file_name : name_of(t));
}

static bool blame_source(op_ctx *ctx, const case_tensor *t)
{
    return error_prefix(ctx, source_phrase(t).text);
}

const char *case_tensor_note(op_ctx *ctx, const case_tensor *t)
{
    const phrase *note = t->source ? t->source->note : NULL;
    return note && *note->text ? ctx_printf(ctx, "%s: %s", source_phrase(t).text, note->text)
                               : NULL;
}

/* A terminal's colours may be in it. Windows' UTF-16 counts too, so that it is refused as such. */
static bool looks_like_text(byte_span bytes)
{
    static const char wide_line_end[] = {'\r', 0, '\n', 0};
    if (span_is_utf16(bytes) &&
        memmem(bytes.bytes, bytes.size, wide_line_end, sizeof wide_line_end))
        return true;
    for (size_t i = 0; i < bytes.size; i++) {
        const unsigned char c = (unsigned char)bytes.bytes[i];
        if (iscntrl(c) && !isspace(c) && colour_length(span_after(bytes, i)) == 0)
            return false;
    }
    return true;
}

/* FORMAT_UNKNOWN for what looks like text, though its name does not say so. */
static file_format kind_of_dump(const tensor_source *source)
{
    if (source->format != DUMP_UNSTATED)
        return source->format == DUMP_RAW ? FORMAT_RAW : FORMAT_TEXT;
    if (source->pattern)
        return FORMAT_TEXT;
    file_format named = format_of_name(source->file_name);
    return named != FORMAT_UNKNOWN || looks_like_text(source->bytes) ? named : FORMAT_RAW;
}

static text_dump text_of(const case_tensor *t)
{
    dump_format format = t->source->format;
    bool is_word =
        !t->source->file_name && t->bytes.size > 0 && !memchr(t->bytes.bytes, '\n', t->bytes.size);
    return (text_dump){.text = t->bytes,
                       .name = name_of(t),
                       .digits = format == DUMP_HEX       ? DIGITS_HEX
                                 : format == DUMP_DECIMAL ? DIGITS_DECIMAL
                                                          : DIGITS_UNSTATED,
                       .pattern = t->source->pattern,
                       .likely_count = t->has_shape ? tensor_count(&t->tensor) : t->likely_count,
                       .is_word = is_word,
                       .is_csv = has_suffix(t->source->file_name, NAMES(".csv", ".tsv")),
                       .is_output = t->source->overrides};
}

static bool decode_text(op_ctx *ctx, case_tensor *t)
{
    text_dump dump = text_of(t);
    shape found;
    return text_dump_read(ctx, &dump, &t->tensor, &found, t->source->note) &&
           case_tensor_settle_shape(ctx, t, &found);
}

static bool decode_either(op_ctx *ctx, case_tensor *t)
{
    size_t count = text_of(t).likely_count, size = dtype_size(t->tensor.dtype);
    if (t->tensor.dtype == DT_BYTES || t->bytes.size % size != 0 || t->bytes.size / size != count)
        return decode_text(ctx, t);
    case_tensor as_text = *t;
    if (count == 0 || !decode_text(ctx, &as_text) || tensor_count(&as_text.tensor) != count) {
        *t->source->note = (phrase){0};
        return decode_raw_bytes(ctx, t);
    }
    if (!t->source->file_name) {
        *t = as_text;
        return true;
    }
    return fail_data(ctx, &t->tensor,
                     "it reads both as text and as raw bytes; end its name with .txt or .bin");
}

static bool decode_dump(op_ctx *ctx, case_tensor *t)
{
    file_format kind = kind_of_dump(t->source);
    tensor_decoder *decode = kind == FORMAT_RAW    ? decode_raw_bytes
                             : kind == FORMAT_TEXT ? decode_text
                                                   : decode_either;
    return decode(ctx, t) || blame_source(ctx, t);
}

bool case_tensor_is_raw(const case_tensor *t)
{
    return t->decode == decode_dump && kind_of_dump(t->source) == FORMAT_RAW;
}

/* A model's dump may hold such a file among those that are ignored, so it is refused only here. */
static bool decode_foreign(op_ctx *ctx, case_tensor *t)
{
    const foreign_file *foreign = foreign_file_of(t->bytes);
    return fail_data(ctx, &t->tensor,
                     "it is %s; %s. If it does hold raw elements, add %.40s.format=raw",
                     foreign->what, foreign->cure, name_of(t)) ||
           blame_source(ctx, t);
}

/* For a .pb file that holds no tensor. */
static bool decode_pb(op_ctx *ctx, case_tensor *t)
{
    tensor *own = &t->tensor;
    return (tensor_is_container(own) ? pb_read_container : pb_read_tensor)(ctx, t->bytes, own) ||
           blame_source(ctx, t);
}

static bool refuse_untyped(op_ctx *ctx, const case_tensor *t)
{
    return fail_key(ctx, ERR_DATA, t->tensor.path, "datatype",
                    "it holds one of ml_dtypes' narrow datatypes, and NumPy does not save which; "
                    "add that, as in %.40s.datatype=FP8E4M3FN",
                    name_of(t)) ||
           blame_source(ctx, t);
}

static bool decode_untyped(op_ctx *ctx, case_tensor *t)
{
    if (!dtype_in(t->tensor.dtype, ON_NARROW))
        return refuse_untyped(ctx, t);
    return raw_read(ctx, t->bytes, "the array", &t->tensor) || blame_source(ctx, t);
}

bool case_tensor_settle_datatype(op_ctx *ctx, case_tensor *t, dtype usual)
{
    if (t->decode == decode_pb && t->tensor.dtype == DT_NONE)
        t->tensor.dtype =
            !dtype_in(usual, ON_CONTAINERS) && pb_has_items(ctx, t->bytes) ? DT_SEQUENCE : usual;
    if (t->decode != decode_dump || t->tensor.dtype != DT_NONE)
        return true;
    usual = dtype_in(usual, ON_CONTAINERS) ? DT_F32 : usual;
    t->likely_count = SIZE_MAX;
    if (usual == DT_BYTES) {
        t->tensor.dtype = usual;
        return true;
    }
    text_dump dump = text_of(t);
    bool is_raw = kind_of_dump(t->source) == FORMAT_RAW;
    t->tensor.dtype = is_raw ? DT_NONE : text_dump_datatype(ctx, &dump, usual);
    return t->tensor.dtype != DT_NONE ||
           fail_key(ctx, ERR_DATA, t->tensor.path, "datatype",
                    "%s do not tell their datatype or shape; add them, as in %.40s.datatype=INT8 "
                    "%.40s.shape=2,3",
                    is_raw ? "it is no .npy file, and raw bytes" : "hex values", name_of(t),
                    name_of(t)) ||
           blame_source(ctx, t);
}

static bool adopt(op_ctx *ctx, case_tensor *t, const tensor *found)
{
    tensor *own = &t->tensor;
    if (found->is_untyped) {
        t->decode = decode_untyped;
        t->bytes = (byte_span){found->data, tensor_bytes(found)};
    } else if (own->dtype == DT_NONE || own->dtype == found->dtype || t->source->overrides) {
        own->dtype = found->dtype;
        own->data = found->data;
    } else {
        return fail_datatype(ctx, own,
                             "it holds %s, but the case says %s; convert it, as with "
                             "x.astype(np.%s), or leave the datatype out",
                             dtype_name(found->dtype), dtype_name(own->dtype),
                             dtype_numpy_name(own->dtype));
    }
    own->bounds = NULL;
    t->has_shape = t->has_shape && shape_is_known(&own->shape);
    if (case_tensor_settle_shape(ctx, t, &found->shape))
        return true;
    own->shape = found->shape;
    return t->source->overrides;
}

static bool adopt_from_archive(api_ctx *api, case_tensor *t)
{
    tensor *tensors;
    size_t count;
    if (!archive_read(api, t->bytes, t->tensor.path, &tensors, &count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (count == 1 || strcmp(tensors[i].name, name_of(t)) == 0)
            return adopt(&api->op, t, &tensors[i]);
    return fail_data(&api->op, &t->tensor,
                     "it holds %zu tensors, and none is named %s; give it as `tensors`, or save "
                     "that one alone",
                     count, quoted(name_of(t)).text);
}

static bool read_source(api_ctx *api, case_tensor *t)
{
    const tensor_source *source = t->source;
    if (source->tensor)
        return adopt(&api->op, t, source->tensor);
    if (source->format != DUMP_UNSTATED || source->pattern) {
        t->decode = decode_dump;
        return true;
    }
    op_ctx *ctx = &api->op;
    const file_format named = format_of_name(source->file_name);
    tensor found = {.path = t->tensor.path};
    if (!npy_has_magic(t->bytes) && foreign_file_of(t->bytes)) {
        t->decode = decode_foreign;
        return true;
    }
    if (named == FORMAT_NPY || npy_has_magic(t->bytes))
        return npy_read(ctx, t->bytes, &found) && adopt(ctx, t, &found);
    if (is_archive(t->bytes, source->file_name))
        return adopt_from_archive(api, t);
    const arena_mark before = ctx->arena->top;
    if ((named == FORMAT_PB || pb_may_be_tensor(t->bytes)) &&
        pb_read_tensor(ctx, t->bytes, &found) && (named == FORMAT_PB || tensor_count(&found) > 0))
        return adopt(ctx, t, &found);
    arena_rewind(ctx->arena, before);
    t->decodes_container = named == FORMAT_PB;
    t->decode = named == FORMAT_PB ? decode_pb : decode_dump;
    return ctx_check_memory(ctx);
}

bool case_tensor_fill(api_ctx *api, case_tensor *t, const tensor_source *source)
{
    tensor_source own = *source;
    own.note = source->tensor ? NULL : ctx_zeroed(&api->op, 1, sizeof *own.note);
    t->source = own.note || source->tensor ? ctx_copy(&api->op, &own, sizeof own) : NULL;
    t->bytes = source->bytes;
    t->is_null = false;
    t->decode = NULL;
    t->decodes_container = false;
    t->has_shape &= !tensor_is_container(&t->tensor); /* whose size only its values tell */
    t->tensor.data = NULL;
    return t->source && (read_source(api, t) || blame_source(&api->op, t));
}

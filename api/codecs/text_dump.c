#include "api/codecs/text_dump.h"

#include "api/codecs/complex_values.h"
#include "api/codecs/json_data.h"
#include "api/codecs/number.h"
#include "api/codecs/raw.h"
#include "api/codecs/string_values.h"
#include "api/codecs/text/survey.h"
#include "api/codecs/text/value.h"

/* How the second pass stores the values. */
typedef struct {
    dtype type; /* the tensor's, or for its bytes, INT8 or UINT8 */
    bool is_bare_hex;
    bool may_be_unsigned, was_unsigned;
    bool has_met_word;
} storage;

/* printf("%u") shows an INT8 of -3 as 253, or once it is promoted, as 4294967293. */
static bool store_unsigned(byte_span value, dtype type, void *data, size_t index)
{
    uint32_t printed;
    if (value_store(value, false, DT_U32, &printed, 0) != VALUE_STORED)
        return false;
    element_set_bits(type, data, index, printed);
    return printed <= 2 * dtype_max(type) + 1 ||
           element_integer(type, data, index) == (int32_t)printed;
}

static bool store_value(dump_walk *w, byte_span value)
{
    storage *s = w->state;
    const value_result result = value_store(value, s->is_bare_hex, s->type, w->stored, w->count);
    if (result == VALUE_STORED)
        return true;
    if (result == VALUE_UNFIT && s->may_be_unsigned &&
        store_unsigned(value, s->type, w->stored, w->count)) {
        s->was_unsigned = true;
        return true;
    }
    const phrase text = quoted_span(value.bytes, value.size);
    s->has_met_word = result == VALUE_NO_NUMBER && !value_is_ellipsis(value);
    if (result == VALUE_NO_NUMBER)
        return refuse_at(w, value.bytes, "%s is no number; %s", text.text, value_cure(value));
    return refuse_at(w, value.bytes, "element %zu is %s, which %s cannot hold; check the datatype",
                     w->count, text.text, dtype_name(s->type));
}

/* Whether the values are the bytes of the elements, as `xxd -i` writes them. */
static bool choose_bytes(const dump_survey *s, bool *as_bytes)
{
    const dump_walk *w = &s->walk;
    const dtype type = w->t->dtype, declared = w->declared_type;
    const size_t size = dtype_size(type), likely = w->dump->likely_count;
    const bool may_be_bytes =
        declared != DT_NONE ? dtype_in(declared, ON_I8 | ON_U8) : s->is_hex_bytes;
    if (w->holds_bytes || size == 1 || !may_be_bytes)
        *as_bytes = w->holds_bytes;
    else if (s->is_hex_bytes && dtype_is_float(type))
        *as_bytes = true;
    else if (likely != SIZE_MAX)
        *as_bytes = w->count != likely && w->count / size == likely;
    else if (w->count % size == 0 && w->count > 0)
        return fail_data(w->ctx, w->t,
                         "the %zu values may be elements of %s or their bytes; give the shape",
                         w->count, dtype_name(type));
    return !*as_bytes || w->count % size == 0 ||
           fail_data(w->ctx, w->t, "%zu bytes make no whole number of %s; check the datatype",
                     w->count, dtype_name(type));
}

static bool find_shape(const dump_walk *w, shape *found)
{
    const shape *declared = &w->declared_shape;
    *found = declared->rank != RANK_UNKNOWN ? *declared : dump_nested_shape(w);
    return shape_count(found) == w->count ||
           fail_data(w->ctx, w->t,
                     "the array is declared as %s, but has %zu value%s; write them all out",
                     shape_phrase(declared).text, w->count, plural(w->count));
}

/* Lines give no shape, since programs break them anywhere. A saved matrix must not pass unnoticed.
 */
static void note_flattening(dump_walk *w)
{
    const dump_rows *rows = &w->rows;
    if (rows->count < 2 || rows->width < 2 || rows->is_ragged || w->nesting.value_depth > 0 ||
        w->dump->likely_count != SIZE_MAX)
        return;
    dump_note(w, ctx_printf(w->ctx,
                            "Its %zu rows of %zu were flattened to shape [%zu]; for a matrix, add "
                            "%.40s.shape=%zu,%zu.",
                            rows->count, rows->width, w->count, w->dump->name, rows->count,
                            rows->width));
}

/* Adds to the refusal of text that may be a log, and is false. */
static bool refuse_as_log(op_ctx *ctx, const text_dump *dump, const dump_layout *layout)
{
    if (layout->reader->may_meet_logs)
        suggest_pattern(ctx, dump);
    return false;
}

static bool read_values(op_ctx *ctx, const text_dump *dump, const dump_layout *layout, tensor *t,
                        shape *found, phrase *note)
{
    dump_survey survey;
    bool as_bytes = false;
    if (!survey_dump(ctx, dump, layout, t, &survey))
        return refuse_as_log(ctx, dump, layout);
    if (!choose_bytes(&survey, &as_bytes))
        return false;
    const dump_walk *first = &survey.walk;
    if (first->count == 0 && first->nesting.lengths[0] == 0 && dump->likely_count != 0)
        return fail_data(ctx, t, "it holds no values");

    const dtype byte_type = first->declared_type == DT_I8 ? DT_I8 : DT_U8;
    storage s = {as_bytes ? byte_type : t->dtype, survey.is_bare_hex};
    s.may_be_unsigned = dump->is_output && !dump->is_word && !survey.has_minus && !survey.has_hex &&
                        dtype_in(s.type, ON_I8 | ON_I16 | ON_I32);
    dump_walk w = dump_walk_start(ctx, dump, t);
    w.take = store_value;
    w.state = &s;
    w.stored_size = dtype_size(s.type);
    w.stored = t->data = ctx_alloc(ctx, first->count, w.stored_size);
    if (!w.stored || !dump_read(&w, layout))
        return s.has_met_word && refuse_as_log(ctx, dump, layout);
    if (!find_shape(&w, found))
        return false;
    if (s.was_unsigned)
        dump_note(&w,
                  "Its values were printed as unsigned, and were read as the same bits signed.");
    if (!as_bytes)
        note_flattening(&w);
    *note = w.note;
    if (!as_bytes)
        return true;
    tensor elements = *t;
    elements.shape = *found = (shape){1, {(int64_t)(w.count / dtype_size(t->dtype))}};
    const bool is_read = raw_read(ctx, (byte_span){w.stored, w.count}, "the dump", &elements);
    t->data = elements.data;
    return is_read;
}

/* Blank lines and spaces belong to the strings, but an editor may have left those at the end. */
static bool read_lines_as_strings(op_ctx *ctx, byte_span text, tensor *t, shape *found,
                                  phrase *note)
{
    if (!strings_from_text(ctx, text, t, found))
        return false;
    const size_t count = shape_count(found);
    const byte_span last = count > 0 ? tensor_string(t, count - 1) : span_of("no string");
    if (note && (last.size == 0 || span_ends_with(last, " ")))
        phrase_add(note, "Its last line is blank or ends with a space. Each line is a string as it "
                         "stands, so remove what is not meant.");
    return true;
}

/* A word may be a JSON list. */
static bool read_strings(op_ctx *ctx, const text_dump *dump, tensor *t, shape *found, phrase *note)
{
    const byte_span text = dump->text;
    if (!dump->is_word || !span_starts_with(text, "["))
        return read_lines_as_strings(ctx, text, t, found, note);
    const json_document document = {.text = text.bytes, .end = span_end(text), .first_line = 1};
    json_cut cut = {text.bytes, span_end(text), .is_data = true};
    for (size_t i = 0; i < text.size; i++)
        cut.commas += text.bytes[i] == ',';
    return json_data_read(ctx, &document, &cut, t, found);
}

static bool read_complex(op_ctx *ctx, const text_dump *dump, tensor *t, shape *found, phrase *note)
{
    text_dump of_parts = *dump;
    of_parts.likely_count = dump->likely_count <= SIZE_MAX / 2 ? 2 * dump->likely_count : SIZE_MAX;
    tensor parts = {.name = t->name, .path = t->path, .dtype = DT_F32, .shape.rank = RANK_UNKNOWN};
    if (!text_dump_read(ctx, &of_parts, &parts, found, note))
        return false;
    t->data = parts.data;
    return pair_up_parts(ctx, t, found);
}

bool text_dump_read(op_ctx *ctx, const text_dump *dump, tensor *t, shape *found, phrase *note)
{
    if (span_is_utf16(dump->text))
        return fail_data(ctx, t,
                         "the text is UTF-16, as PowerShell's > writes it; save it as UTF-8, as "
                         "with Out-File -Encoding utf8");
    if (t->dtype == DT_BYTES)
        return read_strings(ctx, dump, t, found, note);
    if (t->dtype == DT_C64)
        return read_complex(ctx, dump, t, found, note);
    const dump_layout layout = find_layout(dump);
    return read_values(ctx, dump, &layout, t, found, note);
}

dtype text_dump_datatype(op_ctx *ctx, const text_dump *dump, dtype usual)
{
    const dump_layout layout = find_layout(dump);
    dump_survey s;
    if (span_is_utf16(dump->text) || !survey_dump(ctx, dump, &layout, &(tensor){.path = ""}, &s))
        return usual; /* reading it will tell what is wrong */
    return s.walk.declared_type != DT_NONE ? s.walk.declared_type : s.has_hex ? DT_NONE : usual;
}

void text_dump_write(byte_chain *out, const tensor *t)
{
    if (t->dtype == DT_C64) {
        const tensor parts = complex_parts(t);
        text_dump_write(out, &parts);
        return;
    }
    for (size_t i = 0, count = tensor_count(t); i < count; i++) {
        char text[NUMBER_TEXT_SIZE + 1];
        char *end = number_write(text, t->dtype == DT_BOOL ? DT_U8 : t->dtype, t->data, i);
        bool is_quoted = *text == '"';
        end -= is_quoted;
        *end++ = '\n';
        chain_write(out, text + is_quoted, (size_t)(end - text) - is_quoted);
    }
}

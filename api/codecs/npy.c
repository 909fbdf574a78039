#include "api/codecs/npy.h"

#include <ctype.h>
#include <inttypes.h>

#include "api/codecs/json_document.h"
#include "api/codecs/npy_strings.h"
#include "api/codecs/raw.h"
#include "api/codecs/span.h"
#include "ops/core/packed_bits.h"
#include "ops/core/phrase.h"
#include "ops/families/strided.h"

#define MAGIC "\x93NUMPY"
enum { VERSION_AT = 6, LENGTH_AT = 8, HEADER_ALIGNMENT = 64 };

/* ml_dtypes saves nearly all narrow datatypes under this one code. */
#define UNTYPED_BYTE "V1"

/* The header is a Python dictionary with the keys descr, fortran_order and shape. */
typedef struct {
    op_ctx *ctx;
    tensor *t;
    const char *at, *end;
    bool is_fortran, is_big_endian;
    npy_string_type strings;
} header;

bool npy_has_magic(byte_span file)
{
    return span_starts_with(file, MAGIC);
}

static bool take(header *h, const char *word)
{
    h->at = json_skip_space(h->at, h->end);
    bool is_there = span_starts_with((byte_span){h->at, (size_t)(h->end - h->at)}, word);
    h->at += is_there ? strlen(word) : 0;
    return is_there;
}

static bool take_string(header *h, byte_span *text)
{
    if (!take(h, "'") && !take(h, "\""))
        return false;
    const char *close = memchr(h->at, h->at[-1], (size_t)(h->end - h->at));
    if (!close)
        return false;
    *text = (byte_span){h->at, (size_t)(close - h->at)};
    h->at = close + 1;
    return true;
}

static bool refuse_header(const header *h)
{
    return fail_data(h->ctx, h->t, "the .npy header is damaged near %s; save the array again",
                     quoted_span(h->at, (size_t)(h->end - h->at)).text);
}

static dtype dtype_of_code(byte_span code)
{
    for (dtype type = DT_BOOL; type < DT_COUNT; type++)
        if (dtype_table[type].npy_code && span_is(code, dtype_table[type].npy_code))
            return type;
    return DT_NONE;
}

static bool read_descr(header *h)
{
    byte_span descr;
    if (take(h, "["))
        return fail_key(h->ctx, ERR_UNSUPPORTED, h->t->path, "datatype",
                        "the array has named fields; save one field of plain numbers");
    if (!take_string(h, &descr))
        return refuse_header(h);
    h->is_big_endian = span_starts_with(descr, ">");
    byte_span code = span_after(descr, descr.size > 0 && strchr("<>|=", *descr.bytes));
    h->t->is_untyped = span_is(code, UNTYPED_BYTE);
    h->t->dtype = h->t->is_untyped ? DT_U8 : dtype_of_code(code);
    if (npy_string_type_of(code, &h->strings))
        h->t->dtype = DT_BYTES;
    if (h->t->dtype != DT_NONE)
        return true;
    if (span_starts_with(code, "O"))
        return fail_data(
            h->ctx, h->t,
            "the array holds pickled Python objects, which opserve never loads; save "
            "plain numbers or strings, as with np.asarray(x, np.float32) or x.astype(str)");
    return fail_key(h->ctx, ERR_UNSUPPORTED, h->t->path, "datatype",
                    "the array's dtype is %s; save it as bool, an integer type, float16, float32, "
                    "float64 or complex64",
                    quoted_span(descr.bytes, descr.size).text);
}

static bool read_order(header *h)
{
    h->is_fortran = take(h, "True");
    return h->is_fortran || take(h, "False") || refuse_header(h);
}

static bool read_sizes(header *h)
{
    shape *s = &h->t->shape;
    *s = (shape){0};
    if (!take(h, "("))
        return refuse_header(h);
    for (bool may_go_on = true; !take(h, ")"); may_go_on = take(h, ",")) {
        if (!may_go_on || h->at == h->end || !isdigit((unsigned char)*h->at))
            return refuse_header(h);
        if (s->rank == MAX_RANK)
            return fail_shape(h->ctx, h->t, "the array's rank is above %d, the highest there is",
                              MAX_RANK);
        int64_t *size = &s->dims[s->rank++];
        for (; h->at < h->end && isdigit((unsigned char)*h->at); h->at++)
            if (__builtin_mul_overflow(*size, 10, size) ||
                __builtin_add_overflow(*size, *h->at - '0', size))
                return refuse_header(h);
        take(h, "L"); /* Python 2's long */
    }
    return true;
}

static bool read_dictionary(header *h)
{
    static const struct {
        const char *key;
        bool (*read)(header *h);
    } fields[] = {{"descr", read_descr}, {"fortran_order", read_order}, {"shape", read_sizes}};
    unsigned missing = (1u << COUNT_OF(fields)) - 1;
    if (!take(h, "{"))
        return refuse_header(h);
    for (; !take(h, "}"); take(h, ",")) {
        byte_span key;
        if (!take_string(h, &key) || !take(h, ":"))
            return refuse_header(h);
        size_t i = 0;
        while (i < COUNT_OF(fields) && !span_is(key, fields[i].key))
            i++;
        if (!(missing >> i & 1))
            return refuse_header(h);
        if (!fields[i].read(h))
            return false;
        missing &= ~(1u << i);
    }
    return (missing == 0 && json_skip_space(h->at, h->end) == h->end) || refuse_header(h);
}

/* In Fortran's order the first axis varies fastest. */
static bool make_row_major(op_ctx *ctx, tensor *t)
{
    const void *stored = t->data;
    strided_move move = {.extent = t->shape};
    for (int axis = 0; axis < t->shape.rank; axis++)
        move.steps[axis] = shape_product(&t->shape, 0, axis);
    return tensor_allocate(ctx, t) &&
           strided_copy(ctx, &move, dtype_size(t->dtype), stored, &t->shape, t->data);
}

static bool make_little_endian(op_ctx *ctx, tensor *t)
{
    if (t->dtype == DT_C64) {
        tensor parts = complex_parts(t);
        const bool is_made = make_little_endian(ctx, &parts);
        t->data = parts.data;
        return is_made;
    }
    const void *stored = t->data;
    if (!tensor_allocate(ctx, t))
        return false;
    size_t unused_bits = 64 - 8 * dtype_size(t->dtype);
    for (size_t i = 0, count = tensor_count(t); i < count; i++)
        element_set_bits(t->dtype, t->data, i,
                         __builtin_bswap64(element_bits(t->dtype, stored, i)) >> unused_bits);
    return ctx_check_time(ctx);
}

static bool read_values(const header *h, byte_span values)
{
    tensor *t = h->t;
    if (t->dtype == DT_BYTES)
        return npy_read_strings(h->ctx, h->strings, h->is_big_endian, values, t);
    if (!raw_read(h->ctx, values, "the array", t))
        return values.size != tensor_bytes(t) &&
               error_prefix(h->ctx, values.size < tensor_bytes(t)
                                        ? "it is truncated, or its header is wrong"
                                        : "it holds more than its header says");
    return !h->is_big_endian || make_little_endian(h->ctx, t);
}

bool npy_read(op_ctx *ctx, byte_span file, tensor *t)
{
    if (!npy_has_magic(file))
        return fail_data(ctx, t, "it does not start as a .npy file does; write it with np.save");
    uint8_t version = file.size > VERSION_AT ? (uint8_t)file.bytes[VERSION_AT] : 1;
    if (version < 1 || version > 3)
        return fail_data(ctx, t, "its .npy version is %u; opserve reads 1 to 3", version);
    size_t start = LENGTH_AT + (version == 1 ? sizeof(uint16_t) : sizeof(uint32_t));
    uint32_t length = 0;
    if (file.size >= start)
        memcpy(&length, file.bytes + LENGTH_AT, start - LENGTH_AT);
    if (file.size < start + length)
        return fail_data(ctx, t, "it is truncated: it ends inside its header, after %zu bytes",
                         file.size);
    header h = {ctx, t, file.bytes + start, file.bytes + start + length};
    byte_span values = span_after(file, start + length);
    return read_dictionary(&h) && read_values(&h, values) &&
           (!h.is_fortran || t->shape.rank < 2 || make_row_major(ctx, t));
}

/* ml_dtypes leaves the spare bits of a negative narrow integer at zero. */
static void write_values(byte_chain *out, const tensor *t)
{
    if (!dtype_is_packable(t->dtype)) {
        chain_attach(out, t->data, tensor_bytes(t));
        return;
    }
    const size_t count = tensor_count(t);
    uint8_t *codes = ctx_alloc(out->ctx, count, 1);
    if (!codes)
        return;
    for (size_t i = 0; i < count; i++)
        codes[i] = (uint8_t)(((const uint8_t *)t->data)[i] % (1u << dtype_bits(t->dtype)));
    chain_attach(out, codes, count);
}

static void write_header(byte_chain *out, const char *descr, const tensor *t)
{
    phrase text = {0};
    phrase_add(&text, "{'descr': '%s', 'fortran_order': False, 'shape': (", descr);
    for (int axis = 0; axis < t->shape.rank; axis++)
        phrase_add(&text, "%s%" PRId64, axis > 0 ? ", " : "", t->shape.dims[axis]);
    phrase_add(&text, "%s), }", t->shape.rank == 1 ? "," : "");
    size_t used = LENGTH_AT + sizeof(uint16_t) + strlen(text.text) + 1;
    phrase_add(&text, "%*s\n", (int)(-used % HEADER_ALIGNMENT), "");
    chain_write(out, MAGIC "\1\0", LENGTH_AT);
    chain_write(out, &(uint16_t){(uint16_t)strlen(text.text)}, sizeof(uint16_t));
    chain_text(out, text.text);
}

static bool write_strings(byte_chain *out, const tensor *t)
{
    size_t width;
    const byte_span values = npy_padded_strings(out->ctx, t, &width);
    if (!values.bytes)
        return false;
    phrase descr = {0};
    phrase_add(&descr, "|S%zu", width);
    write_header(out, descr.text, t);
    chain_attach(out, values.bytes, values.size);
    return ctx_check_memory(out->ctx);
}

bool npy_write(byte_chain *out, const tensor *t)
{
    if (t->dtype == DT_BYTES)
        return write_strings(out, t);
    /* np.load refuses the one code of its own that ml_dtypes gives a narrow datatype. */
    const bool is_narrow = dtype_in(t->dtype, ON_NARROW);
    phrase descr = {0};
    phrase_add(&descr, "%c%s", dtype_size(t->dtype) > 1 || is_narrow ? '<' : '|',
               is_narrow ? UNTYPED_BYTE : dtype_table[t->dtype].npy_code);
    write_header(out, descr.text, t);
    write_values(out, t);
    return ctx_check_memory(out->ctx);
}

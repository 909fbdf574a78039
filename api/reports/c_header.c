/* Every string that is written is an operator's own, was checked to be an identifier, or goes
 * through c_string. */
#include "api/reports/c_header.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "api/reports/text.h"
#include "ops/verify/kernel_parameters.h"
#include "ops/verify/tolerance.h"

static const char declarations[] =
    "#include <math.h>\n"
    "#include <stddef.h>\n"
    "#include <stdint.h>\n"
    "#include <string.h>\n"
    "\n"
    "#ifndef OPSERVE_CASE_TYPES\n"
    "#define OPSERVE_CASE_TYPES 1 /* the layout of these structs */\n"
    "\n"
    "typedef struct {\n"
    "    const char *name;\n"
    "    const char *datatype; /* NULL for an optional input that is left out */\n"
    "    int rank;\n"
    "    int32_t shape[8];\n"
    "    size_t count, bytes;\n"
    "    const void *data;   /* FP16 and BF16 as uint16_t bits, BOOL as uint8_t */\n"
    "    size_t scale_count; /* 0 if it is not quantized; above 1, per channel along axis */\n"
    "    const float *scales;\n"
    "    const int64_t *zero_points;\n"
    "    int axis;\n"
    "} opserve_tensor;\n"
    "\n"
    "typedef struct {\n"
    "    const char *name;\n"
    "    const char *text; /* an enum's name, or NULL */\n"
    "    size_t count;\n"
    "    const double *values; /* an enum's number too */\n"
    "} opserve_attribute;\n"
    "\n"
    "typedef struct {\n"
    "    const char *id, *op;\n"
    "    int opset;\n"
    "    size_t attribute_count, input_count, output_count;\n"
    "    const opserve_attribute *attributes; /* defaults included */\n"
    "    const opserve_tensor *inputs, *outputs;\n"
    "    uint64_t ulp; /* the tolerance, unless rtol or atol is above 0 */\n"
    "    double rtol, atol;\n"
    "} opserve_case;\n"
    "\n"
    "/* The attribute's first value; NaN if the case has none of that name. */\n"
    "static inline double opserve_attribute_value(const opserve_case *c, const char *name)\n"
    "{\n"
    "    for (size_t i = 0; i < c->attribute_count; i++)\n"
    "        if (strcmp(c->attributes[i].name, name) == 0 && c->attributes[i].count > 0)\n"
    "            return c->attributes[i].values[0];\n"
    "    return (double)NAN;\n"
    "}\n"
    "\n"
    "#elif OPSERVE_CASE_TYPES != 1\n"
    "#error \"this suite's structs are of another layout than an earlier header's\"\n"
    "#endif\n";

/* Under a guard of their own, since a released header may have declared the others already. */
static const char parameter_declarations[] =
    "\n"
    "#ifndef OPSERVE_PARAMETER_TYPES\n"
    "#define OPSERVE_PARAMETER_TYPES 1\n"
    "\n"
    "/* What a kernel library takes: multipliers, shifts, padding and bounds. */\n"
    "typedef struct {\n"
    "    const char *name; /* NULL at the end of a case's list */\n"
    "    size_t count;\n"
    "    const int32_t *values;\n"
    "} opserve_parameter;\n"
    "\n"
    "/* NULL if the list has none of that name. */\n"
    "static inline const int32_t *opserve_parameter_values(const opserve_parameter *list,\n"
    "                                                      const char *name)\n"
    "{\n"
    "    while (list->name && strcmp(list->name, name) != 0)\n"
    "        list++;\n"
    "    return list->values;\n"
    "}\n"
    "\n"
    "#endif\n";

void c_header_start(byte_chain *out, const suite_request *request)
{
    const case_suite *suite = &request->suite;
    phrase origin = {0};
    if (request->origin)
        phrase_add(&origin, "%s", request->origin);
    else
        phrase_add(&origin, "%s, seed %" PRIu64, suite->op->name, suite->seed);
    text_line(out, "/* %zu case%s of %s, %s arithmetic. From opserve %s. */", request->count,
              plural(request->count), origin.text, arithmetic_name(&suite->constraints.arithmetic),
              OPSERVE_VERSION);
    text_line(out, "#ifndef OPSERVE_SUITE_%s", request->name);
    text_line(out, "#define OPSERVE_SUITE_%s", request->name);
    chain_text(out, "\n");
    chain_text(out, declarations);
    chain_text(out, parameter_declarations);
}

static phrase c_type(dtype type)
{
    phrase p = {0};
    if (dtype_in(type, ON_F32 | ON_F64))
        return type == DT_F32 ? (phrase){"float"} : (phrase){"double"};
    phrase_add(&p, "%sint%zu_t", dtype_is_signed_integer(type) ? "" : "u", 8 * dtype_size(type));
    return p;
}

static phrase c_literal(const tensor *t, size_t index)
{
    phrase p = {0};
    double real = tensor_real(t, index);
    if (dtype_in(t->dtype, ON_F32 | ON_F64) && !isfinite(real)) {
        phrase_add(&p, "%s", isnan(real) ? "NAN" : real < 0 ? "-INFINITY" : "INFINITY");
    } else if (dtype_in(t->dtype, ON_F32 | ON_F64)) {
        p = element_phrase(t, index);
        phrase_add(&p, "%s%s", strpbrk(p.text, ".e") ? "" : ".0", t->dtype == DT_F32 ? "f" : "");
    } else if (!dtype_is_signed_integer(t->dtype)) {
        phrase_add(&p, dtype_in(t->dtype, ON_FLOATS) ? "0x%04" PRIx64 : "%" PRIu64,
                   element_bits(t->dtype, t->data, index));
        phrase_add(&p, "%s", t->dtype == DT_U64 ? "u" : "");
    } else {
        p = tensor_integer(t, index) == INT64_MIN ? (phrase){"INT64_MIN"}
                                                  : element_phrase(t, index);
    }
    return p;
}

/* Defines the array `owner`_`part``number`, and returns that name; or "NULL" if it is empty. */
static phrase c_array(byte_chain *out, const phrase *owner, const char *part, size_t number,
                      const tensor *t)
{
    enum { LINE = 72 };
    size_t count = tensor_count(t);
    phrase name = *owner, line = {0};
    if (count == 0 || !t->data)
        return (phrase){"NULL"};
    phrase_add(&name, "_%s%zu", part, number);
    text_line(out, "static const %s %s[] = {", c_type(t->dtype).text, name.text);
    for (size_t i = 0; i < count; i++) {
        phrase_add(&line, " %s,", c_literal(t, i).text);
        if (i + 1 == count || strlen(line.text) > LINE) {
            text_line(out, "   %s", line.text);
            line.text[0] = '\0';
        }
    }
    chain_text(out, "};\n");
    return name;
}

static tensor vector_of(dtype type, const void *values, size_t count)
{
    return (tensor){.dtype = type, .shape = {1, {(int64_t)count}}, .data = (void *)values};
}

/* The values of `t` as another float type. */
static tensor converted(op_ctx *ctx, tensor t, dtype type)
{
    tensor copy = {.dtype = type, .shape = t.shape};
    if (tensor_allocate(ctx, &copy))
        for (size_t i = 0, count = tensor_count(&t); i < count; i++)
            element_set_real(type, copy.data, i, tensor_real(&t, i));
    return copy;
}

static void add_tensor(byte_chain *out, byte_chain *table, const phrase *owner, size_t number,
                       const tensor *t)
{
    if (!tensor_is_present(t)) {
        text_line(table, "    {NULL, NULL, 0, {0}, 0, 0, NULL, 0, NULL, NULL, 0},");
        return;
    }
    const quantization *q = &t->quant;
    tensor scales = converted(out->ctx, vector_of(DT_F64, q->scales, q->count), DT_F32);
    tensor zero_points = vector_of(DT_I64, q->zero_points, q->count);
    phrase data = c_array(out, owner, "data", number, t), dims = {0};
    phrase scales_name = c_array(out, owner, "scales", number, &scales);
    phrase zero_points_name = c_array(out, owner, "zero_points", number, &zero_points);
    for (int axis = 0; axis < t->shape.rank; axis++)
        phrase_add(&dims, "%s%" PRId64, axis > 0 ? ", " : "", t->shape.dims[axis]);
    text_line(table, "    {\"%s\", \"%s\", %d, {%s}, %zu, %zu, %s, %zu, %s, %s, %d},", t->name,
              dtype_name(t->dtype), t->shape.rank, *dims.text ? dims.text : "0", tensor_count(t),
              tensor_bytes(t), data.text, q->count, scales_name.text, zero_points_name.text,
              q->axis);
}

/* Defines the array of `rows`, and returns its name; or "NULL" if it is empty. */
static phrase c_table(byte_chain *out, const char *type, const phrase *name, const byte_chain *rows)
{
    const char *text = rows->size > 0 ? chain_join(rows) : NULL;
    if (!text)
        return (phrase){"NULL"};
    text_line(out, "static const %s %s[] = {", type, name->text);
    chain_text(out, text);
    chain_text(out, "};\n");
    return *name;
}

static phrase c_tensors(byte_chain *out, phrase name, const char *part, const tensor *tensors,
                        size_t count)
{
    byte_chain rows = {out->ctx};
    phrase_add(&name, "_%s", part);
    for (size_t i = 0; i < count; i++)
        add_tensor(out, &rows, &name, i, &tensors[i]);
    return c_table(out, "opserve_tensor", &name, &rows);
}

/* A view of `value`, which must outlive it. */
static tensor attribute_numbers(const attr_def *def, const op_node *node, const attr_value *value)
{
    switch (value->kind) {
    case VALUE_TEXT:
        return vector_of(DT_I32, (const char *)node->attrs + def->offset, def->type == ATTR_ENUM);
    case VALUE_REAL:
        return vector_of(DT_F64, &value->real, 1);
    case VALUE_INTS:
        return vector_of(DT_I64, value->ints.values, value->ints.count);
    case VALUE_REALS:
        return vector_of(DT_F64, value->reals.values, value->reals.count);
    case VALUE_TENSOR:
        return *value->tensor;
    default:
        return vector_of(DT_I64, &value->integer, 1);
    }
}

/* A literal, in which all but letters and digits are escaped: the text may be a model's. */
static void c_string(byte_chain *out, const char *text)
{
    chain_text(out, "\"");
    for (; *text; text++) {
        phrase piece = {0};
        const bool is_plain = isalnum((unsigned char)*text) || strchr("_ ,.->", *text);
        phrase_add(&piece, is_plain ? "%c" : "\\%03o", (unsigned char)*text);
        chain_text(out, piece.text);
    }
    chain_text(out, "\"");
}

static phrase c_attributes(byte_chain *out, phrase name, const op_node *node, size_t *count)
{
    byte_chain rows = {out->ctx};
    phrase_add(&name, "_attributes");
    for (const attr_def *def = node->def->attrs; def && def->name; def++) {
        if (!def->fallback && !node_has_attr(node, def->name))
            continue;
        attr_value value = attr_load(def, node->attrs);
        tensor numbers = converted(out->ctx, attribute_numbers(def, node, &value), DT_F64);
        phrase values = c_array(out, &name, "values", (*count)++, &numbers);
        chain_text(&rows, "    {");
        c_string(&rows, def->name);
        chain_text(&rows, ", ");
        if (value.kind == VALUE_TEXT)
            c_string(&rows, value.text);
        else
            chain_text(&rows, "NULL");
        text_line(&rows, ", %zu, %s},", tensor_count(&numbers), values.text);
    }
    return c_table(out, "opserve_attribute", &name, &rows);
}

/* Apart from the case's struct, whose layout must stay that of released headers. */
static void c_atols(byte_chain *out, const phrase *name, const op_node *node,
                    const op_tolerance *tolerances)
{
    byte_chain rows = {out->ctx};
    for (size_t i = 0; i < node->output_count; i++) {
        tensor atols = vector_of(DT_F64, tolerances[i].atols, tensor_count(&node->out[i]));
        text_line(&rows, "    %s,", c_array(out, name, "atols", i, &atols).text);
    }
    phrase table = *name;
    phrase_add(&table, "_atols");
    c_table(out, "double *const", &table, &rows);
}

static bool c_parameters(byte_chain *out, phrase name, const op_node *node)
{
    kernel_parameters found;
    if (!find_kernel_parameters(out->ctx, node, &found))
        return false;
    byte_chain rows = {out->ctx};
    phrase_add(&name, "_parameters");
    for (size_t i = 0; i < found.count; i++) {
        const kernel_parameter *p = &found.items[i];
        const tensor values = vector_of(DT_I32, p->values, p->count);
        text_line(&rows, "    {\"%s\", %zu, %s},", p->name, p->count,
                  c_array(out, &name, "values", i, &values).text);
    }
    text_line(&rows, "    {NULL, 0, NULL},");
    c_table(out, "opserve_parameter", &name, &rows);
    return true;
}

static bool holds_numbers(const op_node *node)
{
    dtype_set types = 0;
    for (size_t i = 0; i < node->input_count; i++)
        types |= DT_BIT(node->in[i].dtype);
    for (size_t i = 0; i < node->output_count; i++)
        types |= DT_BIT(node->out[i].dtype);
    for (const attr_def *def = node->def->attrs; def && def->name; def++)
        if (def->type == ATTR_TENSOR && node_has_attr(node, def->name))
            types |= DT_BIT(attr_load(def, node->attrs).tensor->dtype);
    return !(types & (ON_CONTAINERS | ON_COMPOUND));
}

bool c_header_case(byte_chain *out, const suite_request *request, size_t index,
                   const generated_case *c, const char *id)
{
    const op_node *node = &c->node;
    phrase name = {0};
    size_t attribute_count = 0;
    if (!holds_numbers(node))
        return fail(out->ctx, ERR_UNSUPPORTED, "/format",
                    "a C header cannot hold a sequence, an optional, strings or complex numbers; "
                    "ask for JSON");
    phrase_add(&name, "%s_%zu", request->name, index);
    chain_text(out, "\n");
    phrase attributes = c_attributes(out, name, node, &attribute_count);
    phrase inputs = c_tensors(out, name, "inputs", node->in, c->call.input_count);
    phrase outputs = c_tensors(out, name, "outputs", node->out, node->output_count);
    const op_tolerance *tolerances = output_tolerances(out->ctx, node, NULL);
    if (!tolerances || !c_parameters(out, name, node))
        return false;
    c_atols(out, &name, node, tolerances);
    op_tolerance tolerance = tolerances[0];
    text_line(out, "static const opserve_case %s = {", name.text);
    text_line(out, "    \"%s\", \"%s\", %d, %zu, %zu, %zu,", id, node->name, node->opset,
              attribute_count, c->call.input_count, node->output_count);
    text_line(out, "    %s, %s, %s, %" PRIu64 ", %.17g, %.17g,", attributes.text, inputs.text,
              outputs.text, tolerance.ulps, tolerance.rtol, tolerance.atol);
    chain_text(out, "};\n");
    return true;
}

void c_header_end(byte_chain *out, const suite_request *request)
{
    chain_text(out, "\n");
    text_line(out, "enum { %s_case_count = %zu };", request->name, request->count);
    text_line(out, "static const opserve_case *const %s_cases[] = {", request->name);
    for (size_t i = 0; i < request->count; i++)
        text_line(out, "    &%s_%zu,", request->name, i);
    chain_text(out, "};\n\n");
    chain_text(out, "/* By case, output and element: a float sum's own atol, which is at most the\n"
                    " * case's. An output that has only the case's atol has NULL. */\n");
    text_line(out, "static const double *const *const %s_atols[] = {", request->name);
    for (size_t i = 0; i < request->count; i++)
        text_line(out, "    %s_%zu_atols,", request->name, i);
    chain_text(out, "};\n\n");
    text_line(out, "static const opserve_parameter *const %s_parameters[] = {", request->name);
    for (size_t i = 0; i < request->count; i++)
        text_line(out, "    %s_%zu_parameters,", request->name, i);
    chain_text(out, "};\n\n#endif\n");
}

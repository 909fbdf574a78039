#include "api/case/form.h"

#include <stdlib.h>

#include "api/case/call.h"
#include "api/case/slots.h"
#include "api/case/word.h"
#include "api/codecs/growth.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/npy.h"
#include "api/codecs/span.h"
#include "api/codecs/tensor_file.h"
#include "ops/runtime/registry.h"

enum { LONGEST_FILE_NAME = 4096 };

typedef struct {
    api_ctx *api;
    op_ctx *ctx;
    const case_form *form;
    const json_document *document;
    json_t *root;
    json_t *seen; /* the names of the parts so far */
    size_t text_size, next_position;
    byte_span model_file;
    const char *model_path;
    case_slots slots;
    attr_value *tensor_attrs;
    size_t tensor_attr_count;
} builder;

/* A model may well have a tensor named `index`. */
static bool is_tensor_file(const form_part *part)
{
    return npy_has_magic(part->value) ||
           (!part->file_name && part->value.size > strlen(".npy") &&
            span_is(span_after(part->value, part->value.size - strlen(".npy")), ".npy"));
}

static bool is_setting(const form_part *part)
{
    return is_among(part->name, NAMES("op", "model", "arithmetic", "arithmetics", "opset",
                                      "tolerance", "index", "node", "id", "case")) &&
           !is_tensor_file(part);
}

static bool names_path(const builder *b, const form_part *part)
{
    return b->form->read_path && !part->file_name && !word_is_values(part->value);
}

/* Makes a part that holds a path hold that file. As with curl, the path may start with @. */
static bool open_part(builder *b, form_part *part)
{
    if (!names_path(b, part))
        return true;
    byte_span path = span_after(part->value, span_starts_with(part->value, "@"));
    part->file_name = ctx_string(b->ctx, path.bytes, path.size);
    return part->file_name && b->form->read_path(b->ctx, part->file_name, &part->value);
}

/* Makes a part whose value is text hold that text, even if it is given as @PATH. */
static bool open_text(builder *b, form_part *part)
{
    size_t limit = b->api->env->limits.max_json_size;
    if (span_starts_with(part->value, "@") && !open_part(b, part))
        return false;
    b->text_size += part->value.size;
    return b->text_size <= limit ||
           fail(b->ctx, ERR_TOO_LARGE, "",
                "with %s, the parts that are no tensors pass the limit of %s; send less, or raise "
                "--max-json-size",
                quoted(part->name).text, bytes_phrase(limit).text);
}

static bool check_name(builder *b, const form_part *part)
{
    if (!part->name || is_among(part->name, NAMES("tensors", "outputs")))
        return true;
    if (json_object_get(b->seen, part->name))
        return fail(b->ctx, ERR_MALFORMED, "", "%s is given twice; keep one",
                    quoted(part->name).text);
    return json_object_set_new(b->seen, part->name, json_true()) == 0 ||
           (ctx_check_memory(b->ctx) &&
            fail(b->ctx, ERR_MALFORMED, "", "the name %s is not UTF-8", quoted(part->name).text));
}

static bool read_document(builder *b)
{
    const form_parts *given = &b->form->given;
    json_document *document = ctx_zeroed(b->ctx, 1, sizeof *document);
    if (!document)
        return false;
    document->root = json_object();
    b->document = b->form->document ? b->form->document : document;
    for (size_t i = 0; i < given->count; i++) {
        form_part part = given->parts[i];
        if (!check_name(b, &part))
            return false;
        if (!is_setting(&part) || strcmp(part.name, "case") != 0)
            continue;
        if (!open_part(b, &part) || !json_document_read(b->api, part.value, 1, document))
            return false;
    }
    b->root = b->document->root;
    return ctx_check_memory(b->ctx) &&
           (json_is_object(b->root) ||
            fail(b->ctx, ERR_MALFORMED, "", "the case must be a JSON object, in braces"));
}

static bool is_model_file(const builder *b, const form_part *part)
{
    const char *text = part->value.bytes;
    return part->file_name || (part->value.size > 0 && memchr(text, '\0', part->value.size)) ||
           (b->form->read_path &&
            (*text == '@' || has_suffix(text, NAMES(".tflite", ".circle", ".onnx"))));
}

static bool take_model_file(builder *b, const form_part *part)
{
    const char *path = part->value.bytes;
    b->model_path = names_path(b, part) ? path + (*path == '@') : NULL;
    b->model_file = b->model_path ? span_of("") : part->value;
    json_object_del(b->root, "model");
    return true;
}

static bool take_setting(builder *b, form_part *part)
{
    const char *name = part->name;
    if (strcmp(name, "case") == 0)
        return true;
    if (strcmp(name, "model") == 0 && is_model_file(b, part))
        return take_model_file(b, part);
    if (!open_text(b, part))
        return false;
    json_t *value = part->json ? part->json
                    : is_among(name, NAMES("op", "model", "id"))
                        ? word_as_string(b->ctx, name, part->value)
                        : word_as_any(b->api, name, part->value);
    if (strcmp(name, "tolerance") == 0 && json_is_number(value))
        value = json_pack("{so}", "ulp", value);
    return value && (json_object_set(b->root, name, value) == 0 || ctx_check_memory(b->ctx));
}

static bool find_operator(builder *b, const op_def **def)
{
    const char *name = NULL;
    int64_t opset = 0;
    if (!json_read_text(b->ctx, b->root, "", "op", &name) ||
        !json_read_integer(b->ctx, b->root, "", "opset", 1, INT32_MAX, &opset))
        return false;
    *def = NULL;
    if (b->model_file.bytes || json_field(b->root, "model"))
        return !name ||
               fail(b->ctx, ERR_MALFORMED, "/model", "both op and model are given; keep one");
    if (!name)
        return fail(b->ctx, ERR_MALFORMED, "/op",
                    "nothing says what to compute; give op=NAME, a case or a model");
    const op_entry *op = registry_find(b->ctx, name);
    *def = op ? registry_version(op, (int)opset) : NULL;
    *def = *def || !op ? *def : op->versions;
    return op != NULL;
}

static bool fill(builder *b, tensor_slot *slot, tensor_source source)
{
    if (!slot)
        return false;
    const char *name = json_string_value(json_object_get(slot->entry, "name"));
    if (slot->is_filled)
        return fail(b->ctx, ERR_MALFORMED, "", "%s is given values twice; keep one file",
                    quoted(name ? name : "an input").text);
    source.format = slot->source.format;
    source.overrides = slot->is_output;
    slot->source = source;
    slot->is_filled = true;
    return true;
}

static bool check_is_uploaded(builder *b, const form_part *part)
{
    if (b->form->read_path || part->file_name || part->value.size > LONGEST_FILE_NAME)
        return true;
    const char *text = ctx_string(b->ctx, part->value.bytes, part->value.size);
    return text && (format_of_name(text) == FORMAT_UNKNOWN ||
                    fail(b->ctx, ERR_DATA, "/inputs",
                         "%s holds the name %s, not that file; with curl, put @ before the name",
                         quoted(part->name).text, quoted(text).text));
}

static bool take_tensor(builder *b, form_part *part)
{
    tensor_slot *slot = part->name ? slot_named(&b->slots, part->name)
                                   : slot_of_input(&b->slots, b->next_position++);
    if (part->json)
        return fail(b->ctx, ERR_MALFORMED, "", "%s is a tensor; give it among the inputs",
                    quoted(part->name).text);
    return slot && check_is_uploaded(b, part) && open_part(b, part) &&
           fill(b, slot, (tensor_source){part->value, part->file_name});
}

/* np.savez(file, x, w) names its arrays arr_0 and arr_1. */
static tensor_slot *slot_of_member(builder *b, const char *name)
{
    size_t digits = strncmp(name, "arr_", 4) == 0 ? strspn(name + 4, "0123456789") : 0;
    bool is_positional = digits > 0 && digits < 5 && !name[4 + digits];
    return is_positional ? slot_of_input(&b->slots, strtoul(name + 4, NULL, 10))
                         : slot_named(&b->slots, name);
}

static bool take_archive(builder *b, form_part *part)
{
    tensor *tensors;
    size_t count;
    if (!check_is_uploaded(b, part) || !open_part(b, part))
        return false;
    const char *label = part->file_name ? part->file_name : part->name;
    if (!archive_read(b->api, part->value, "/inputs", &tensors, &count))
        return error_prefix(b->ctx, quoted(label).text);
    for (size_t i = 0; i < count; i++)
        if (!fill(b, slot_of_member(b, tensors[i].name),
                  (tensor_source){.file_name = label, .tensor = &tensors[i]}))
            return error_prefix(b->ctx, quoted(label).text);
    return true;
}

static bool take_wanted_outputs(builder *b, form_part *part)
{
    if (!open_text(b, part))
        return false;
    json_t *names = part->json ? part->json
                    : span_starts_with(part->value, "[\"")
                        ? word_as_any(b->api, part->name, part->value)
                        : json_pack("[o]", word_as_string(b->ctx, part->name, part->value));
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return fail(b->ctx, ERR_MALFORMED, "/outputs",
                        "outputs takes a name, or a list of them");
        if (!slot_of_output(&b->slots, name))
            return false;
    }
    return ctx_check_memory(b->ctx) && names;
}

static bool take_format(builder *b, const form_part *part, tensor_slot *slot)
{
    const char *name = json_string_value(word_as_string(b->ctx, part->name, part->value));
    int choice;
    if (!name || !read_choice(b->ctx, name, NAMES("raw", "decimal", "hex"), ERR_MALFORMED,
                              "/format", &choice))
        return false;
    slot->source.format = DUMP_RAW + (dump_format)choice;
    return true;
}

static json_t *object_within(json_t *parent, const char *key)
{
    if (!json_field(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

static bool take_property(builder *b, form_part *part, const char *key)
{
    const char *name = ctx_string(b->ctx, part->name, (size_t)(key - 1 - part->name));
    tensor_slot *slot = name ? slot_named(&b->slots, name) : NULL;
    if (!slot || !open_text(b, part))
        return false;
    if (strcmp(key, "format") == 0)
        return take_format(b, part, slot);
    json_t *value =
        part->json ? part->json
        : strcmp(key, "datatype") == 0
            ? word_as_string(b->ctx, part->name, part->value)
            : word_as_numbers(b->ctx, part->name, part->value, strstr(key, "shape") != NULL);
    bool is_quantization = is_among(key, NAMES("scale", "zero_point", "axis"));
    /* If either is no object, reading the case will say so. */
    json_object_set(is_quantization ? object_within(slot->entry, "quantization") : slot->entry, key,
                    value);
    return value != NULL;
}

/* Its values lie in a document of its own, so it joins the case after that is read. */
static bool take_tensor_attribute(builder *b, const form_part *part)
{
    json_document document;
    attr_value *read;
    size_t count;
    if (!json_document_read(b->api, part->value, 1, &document))
        return error_prefix(b->ctx, quoted(part->name).text);
    json_t *object = json_pack("{sO}", part->name, document.root);
    b->tensor_attrs =
        with_room_for_one(b->ctx, b->tensor_attrs, b->tensor_attr_count, sizeof *read);
    if (!ctx_check_memory(b->ctx) || !b->tensor_attrs ||
        !read_attributes(b->ctx, &document, object, &read, &count))
        return false;
    b->tensor_attrs[b->tensor_attr_count++] = *read;
    json_object_del(json_object_get(b->root, "attributes"), part->name);
    return true;
}

static bool add_tensor_attributes(const builder *b, api_case *c)
{
    attr_value *all = ctx_alloc(b->ctx, c->attr_count + b->tensor_attr_count, sizeof *all);
    if (!all)
        return false;
    memcpy(mempcpy(all, c->attrs, c->attr_count * sizeof *all), b->tensor_attrs,
           b->tensor_attr_count * sizeof *all);
    c->attrs = all;
    c->attr_count += b->tensor_attr_count;
    return true;
}

static bool take_attribute(builder *b, form_part *part)
{
    if (!open_text(b, part))
        return false;
    if (span_starts_with(part->value, "{"))
        return take_tensor_attribute(b, part);
    json_t *value = part->json ? part->json : word_as_string(b->ctx, part->name, part->value);
    json_object_set(object_within(b->root, "attributes"), part->name, value);
    return value != NULL;
}

static bool looks_like_file(const builder *b, const form_part *part)
{
    if (!b->form->read_path)
        return npy_has_magic(part->value) || format_of_name(part->file_name) != FORMAT_UNKNOWN;
    return format_of_name(part->value.bytes) != FORMAT_UNKNOWN;
}

static bool take_part(builder *b, form_part *part)
{
    const char *const *properties = NAMES("scale", "zero_point", "axis", "datatype", "shape",
                                          "min_shape", "max_shape", "format");
    if (!part->name)
        return take_tensor(b, part);
    if (strcmp(part->name, "tensors") == 0)
        return take_archive(b, part);
    const op_def *def = b->slots.def;
    if (def && attr_find(def->attrs, part->name) && !slots_know(&b->slots, part->name))
        return take_attribute(b, part);
    const char *dot = strrchr(part->name, '.');
    /* A model's tensor may be named norm.scale, so there a file always holds a tensor. */
    if (dot && is_among(dot + 1, properties) && (def || !looks_like_file(b, part)))
        return take_property(b, part, dot + 1);
    if (slots_know(&b->slots, part->name) || looks_like_file(b, part))
        return take_tensor(b, part);
    if (dot)
        return fail(b->ctx, ERR_MALFORMED, "", "%s names nothing that a tensor has%s",
                    quoted(part->name).text, suggestion(dot + 1, properties).text);
    return take_attribute(b, part);
}

static bool is_wanted_outputs(const builder *b, const form_part *part)
{
    return part->name && strcmp(part->name, "outputs") == 0 && !looks_like_file(b, part);
}

/* The settings tell which tensors there are, and the outputs' names which of them are outputs. */
static bool take_parts(builder *b)
{
    const form_parts *given = &b->form->given;
    const op_def *def;
    for (size_t i = 0; i < given->count; i++) {
        form_part part = given->parts[i];
        if (is_setting(&part) && !take_setting(b, &part))
            return false;
    }
    if (!find_operator(b, &def) || !slots_start(b->ctx, b->root, def, &b->slots))
        return false;
    for (size_t i = 0; i < given->count; i++) {
        form_part part = given->parts[i];
        if (is_wanted_outputs(b, &part) && !take_wanted_outputs(b, &part))
            return false;
    }
    for (size_t i = 0; i < given->count; i++) {
        form_part part = given->parts[i];
        if (!is_setting(&part) && !is_wanted_outputs(b, &part) && !take_part(b, &part))
            return false;
    }
    return ctx_check_memory(b->ctx);
}

/* FP32, but an integer type where only indices and sizes can go, as in shape=2,3. */
static dtype usual_datatype(const op_def *def, const case_tensor *t)
{
    size_t position = port_position(def->inputs, t->tensor.name);
    if (position == SIZE_MAX)
        return DT_F32;
    dtype_set accepted = def->types[port_at(def->inputs, position)->type].accepted;
    return accepted & ~(dtype_set)(ON_I32 | ON_I64) ? DT_F32 : accepted & ON_I64 ? DT_I64 : DT_I32;
}

bool form_to_case(api_ctx *api, const case_form *form, api_case *c)
{
    builder b = {api, &api->op, form, .seen = json_object()};
    if (!read_document(&b) || !take_parts(&b) || !case_read(b.ctx, b.document, form->binary, c))
        return false;
    if (b.tensor_attrs && !add_tensor_attributes(&b, c))
        return false;
    c->model_file = b.model_file;
    c->model_path = b.model_path;
    for (const tensor_slot *slot = b.slots.slots; slot; slot = slot->next) {
        case_tensor *t = (slot->is_output ? c->outputs : c->inputs) + slot->index;
        if (slot->is_filled && !case_tensor_fill(api, t, &slot->source))
            return false;
        if (c->op && !slot->is_output &&
            !case_tensor_settle_datatype(b.ctx, t, usual_datatype(b.slots.def, t)))
            return false;
    }
    return true;
}

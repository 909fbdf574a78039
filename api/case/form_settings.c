#include "api/case/bare_tensors.h"
#include "api/case/bounds.h"
#include "api/case/form_builder.h"
#include "api/case/word.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/npy.h"
#include "api/codecs/polygraphy.h"
#include "api/codecs/span.h"
#include "api/codecs/tensor_file.h"
#include "ops/graph/graph.h"

/* A model may well have a tensor named `index`. */
static bool is_tensor_file(const form_part *part)
{
    return npy_has_magic(part->value) || (!part->file_name && span_ends_with(part->value, ".npy"));
}

/* A model may have a tensor of this name too. */
static bool is_profile(const form_part *part)
{
    if (!is_among(part->name, NAMES("profile")))
        return false;
    const byte_span text = part->value;
    return json_is_object(part->json) || span_ends_with(text, ".json") ||
           has_suffix(part->file_name, NAMES(".json")) ||
           (!npy_has_magic(text) && text.size > 0 &&
            memmem(text.bytes, text.size, "\"rules\"", strlen("\"rules\"")));
}

bool form_is_setting(const form_part *part)
{
    if (is_profile(part))
        return true;
    return is_among(part->name, NAMES("op", "model", "arithmetic", "arithmetics", "opset",
                                      "tolerance", "index", "node", "id", "case")) &&
           !is_tensor_file(part);
}

static bool check_name(form_builder *b, const form_part *part)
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

static bool is_case(const form_part *part)
{
    return form_is_setting(part) && strcmp(part->name, "case") == 0;
}

/* Unless its name is a tensor file's, only its contents tell whether it is a profile. */
static bool may_name_profile(const form_builder *b, const form_part *part)
{
    return is_among(part->name, NAMES("profile")) && !part->json && form_names_path(b, part) &&
           format_of_name(part->value.bytes) == FORMAT_UNKNOWN;
}

static bool read_document(form_builder *b)
{
    const form_parts *given = &b->form->given;
    json_document *document = ctx_zeroed(b->ctx, 1, sizeof *document);
    if (!document)
        return false;
    document->root = json_object();
    b->document = b->form->document ? b->form->document : document;
    for (size_t i = 0; i < given->count; i++) {
        form_part *part = &given->parts[i];
        if ((is_case(part) || may_name_profile(b, part)) && !form_open_file(b, part))
            return false;
        /* The command line takes any .json file for the case. */
        if (is_case(part) && polygraphy_has_magic(part->value))
            part->name = "tensors";
        if (!check_name(b, part) ||
            (is_case(part) && !json_document_read(b->api, part->value, 1, document)))
            return false;
    }
    if (!wrap_bare_tensors(b->ctx, &b->document))
        return false;
    b->root = b->document->root;
    return ctx_check_memory(b->ctx) &&
           (json_is_object(b->root) ||
            fail(b->ctx, ERR_MALFORMED, "", "the case must be a JSON object, in braces"));
}

static bool is_model_file(const form_builder *b, const form_part *part)
{
    const char *text = part->value.bytes;
    return part->file_name || (part->value.size > 0 && memchr(text, '\0', part->value.size)) ||
           (b->form->read_path && (*text == '@' || has_suffix(text, model_suffixes)));
}

static bool take_model_file(form_builder *b, const form_part *part)
{
    const char *path = part->value.bytes;
    b->model_path = form_names_path(b, part) ? path + (*path == '@') : NULL;
    b->model_file = b->model_path ? span_of("") : part->value;
    json_object_del(b->root, "model");
    return true;
}

static bool take_profile_file(form_builder *b, const form_part *part)
{
    json_document document;
    if (!json_document_read(b->api, part->value, 1, &document))
        return error_prefix(b->ctx, quoted(part->file_name).text);
    return json_object_set(b->root, part->name, document.root) == 0 || ctx_check_memory(b->ctx);
}

static bool take_setting(form_builder *b, form_part *part)
{
    const char *name = part->name;
    if (strcmp(name, "case") == 0)
        return true;
    bool is_model = strcmp(name, "model") == 0;
    if (is_model && is_model_file(b, part))
        return take_model_file(b, part);
    if ((is_model && !form_check_uploaded(b, part)) || !form_open_text(b, part))
        return false;
    if (is_profile(part) && part->file_name)
        return take_profile_file(b, part);
    json_t *value = part->json ? part->json
                    : is_among(name, NAMES("op", "model", "id"))
                        ? word_as_string(b->ctx, name, part->value)
                        : word_as_any(b->api, name, part->value);
    if (strcmp(name, "tolerance") == 0)
        value = as_tolerance(value);
    return value && (json_object_set(b->root, name, value) == 0 || ctx_check_memory(b->ctx));
}

static bool find_operator(form_builder *b, const op_def **def)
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
    if (!op)
        return false;
    const op_def *version = registry_version(op, (int)opset);
    *def = version ? version : op->versions; /* running the case will refuse the opset */
    return true;
}

/* The word `opset` is the attribute of an operator that has one, such as QLinearSoftmax. */
static bool take_opset(form_builder *b, form_part *part)
{
    const char *name = json_string_value(json_object_get(b->root, "op"));
    const op_entry *op = name ? registry_lookup(name) : NULL;
    if (!op || !attr_find(op->versions->attrs, "opset"))
        return take_setting(b, part);
    if (!form_open_text(b, part))
        return false;
    json_t *value = part->json ? part->json : word_as_string(b->ctx, part->name, part->value);
    json_object_set(form_object_within(b->root, "attributes"), part->name, value);
    return value != NULL;
}

static bool is_opset(const form_part *part)
{
    return form_is_setting(part) && strcmp(part->name, "opset") == 0;
}

bool form_take_settings(form_builder *b)
{
    const form_parts *given = &b->form->given;
    const op_def *def;
    if (!read_document(b))
        return false;
    for (size_t i = 0; i < given->count; i++) {
        form_part part = given->parts[i];
        if (form_is_setting(&part) && !is_opset(&part) && !take_setting(b, &part))
            return false;
    }
    for (size_t i = 0; i < given->count; i++) {
        form_part part = given->parts[i];
        if (is_opset(&part) && !take_opset(b, &part))
            return false;
    }
    if (b->form->keys)
        json_object_update(b->root, b->form->keys);
    b->stated_inputs = json_array_size(json_field(b->root, "inputs"));
    return find_operator(b, &def) && slots_start(b->ctx, b->root, def, &b->slots);
}

bool form_take_bound(form_builder *b, form_part *part)
{
    if (!form_open_text(b, part))
        return false;
    json_t *value =
        part->json ? part->json : word_as_numbers(b->ctx, part->name, part->value, false);
    return value && set_bound(b->ctx, b->root, part->name, value);
}

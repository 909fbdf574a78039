#include "api/case/form.h"

#include "api/case/bounds.h"
#include "api/case/datatype_names.h"
#include "api/case/form_builder.h"
#include "api/case/shorthand.h"
#include "api/case/word.h"
#include "api/codecs/growth.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/npy.h"
#include "api/codecs/span.h"
#include "api/codecs/tensor_file.h"
#include "ops/graph/graph.h"

/* Its values lie in a document of its own, so it joins the case after that is read. */
static bool take_tensor_attribute(form_builder *b, const form_part *part)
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

static bool add_tensor_attributes(const form_builder *b, api_case *c)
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

static bool take_attribute(form_builder *b, form_part *part)
{
    if (!form_open_text(b, part))
        return false;
    if (span_starts_with(part->value, "{"))
        return take_tensor_attribute(b, part);
    json_t *value = part->json ? part->json : word_as_string(b->ctx, part->name, part->value);
    json_object_set(form_object_within(b->root, "attributes"), part->name, value);
    return value != NULL;
}

static bool looks_like_file(const form_builder *b, const form_part *part)
{
    if (!b->form->read_path)
        return npy_has_magic(part->value) || format_of_name(part->file_name) != FORMAT_UNKNOWN;
    return format_of_name(part->value.bytes) != FORMAT_UNKNOWN;
}

/* Whether the part is such as steps=5, which sets a key unless the model has that tensor. */
static bool may_be_model_key(const form_builder *b, const form_part *part)
{
    const bool may_yield =
        is_among(part->name, yielding_keys) || (is_bound_word(part->name) && !part->json);
    if (b->slots.def || part->file_name || !may_yield)
        return false;
    if (is_among(part->name, NAMES("turn", "signature", "reference")) && !part->json)
        return !looks_like_file(b, part) && !span_starts_with(part->value, "@") &&
               !memchr(part->value.bytes, '\0', part->value.size);
    return part->json || word_is_values(part->value) || span_starts_with(part->value, "{") ||
           span_starts_with(part->value, "true") || span_starts_with(part->value, "false");
}

static bool take_model_word(form_builder *b, form_part *part)
{
    if (part->json)
        return json_object_set(b->root, part->name, part->json) == 0 || ctx_check_memory(b->ctx);
    json_t *text = word_as_string(b->ctx, part->name, part->value);
    b->unsettled_words = b->unsettled_words ? b->unsettled_words : json_object();
    json_object_set(b->unsettled_words, part->name, text);
    return text != NULL;
}

static bool is_bound(const form_builder *b, const form_part *part)
{
    if (!is_bound_word(part->name))
        return false;
    return b->slots.def ? !slots_know(&b->slots, part->name) : !looks_like_file(b, part);
}

/* A model may have a tensor of that name, so the part must be a model file by its name or its
 * bytes. */
static bool is_reference_file(const form_builder *b, const form_part *part)
{
    if (b->slots.def || strcmp(part->name, "reference") != 0 || part->json)
        return false;
    if (form_names_path(b, part))
        return has_suffix(part->value.bytes, model_suffixes);
    return !looks_like_file(b, part) &&
           (part->file_name || memchr(part->value.bytes, '\0', part->value.size));
}

static bool take_reference_file(form_builder *b, const form_part *part)
{
    const char *path = part->value.bytes;
    b->reference_path = form_names_path(b, part) ? path + (*path == '@') : NULL;
    b->reference_file = b->reference_path ? span_of("") : part->value;
    return true;
}

/* Such as dtype=int8, which would otherwise be taken for a tensor's file. */
static bool is_datatype_for_model(const form_builder *b, const form_part *part)
{
    if (b->slots.def || part->file_name || part->json ||
        strcmp(usual_key(part->name), "datatype") != 0)
        return false;
    const char *text = ctx_string(b->ctx, part->value.bytes, part->value.size);
    return text && dtype_from_spelling(text) != DT_NONE;
}

static bool take_part(form_builder *b, form_part *part)
{
    const char *const *properties = NAMES("scale", "zero_point", "axis", "block_size", "datatype",
                                          "shape", "min_shape", "max_shape", "format", "pattern");
    if (!part->name)
        return form_take_tensor(b, part);
    if (is_reference_file(b, part))
        return take_reference_file(b, part);
    if (may_be_model_key(b, part))
        return take_model_word(b, part);
    if (is_datatype_for_model(b, part))
        return fail(b->ctx, ERR_MALFORMED, "",
                    "a model states its tensors' datatypes; leave %s out, or for a dump in "
                    "another datatype write NAME.datatype=",
                    quoted(part->name).text);
    if (strcmp(part->name, "tensors") == 0)
        return form_take_archive(b, part);
    const op_def *def = b->slots.def;
    if (def && attr_find(def->attrs, part->name) && !slots_know(&b->slots, part->name))
        return take_attribute(b, part);
    if (is_bound(b, part))
        return form_take_bound(b, part);
    const char *dot = strrchr(part->name, '.');
    /* A model's tensor may be named norm.scale, so there a file always holds a tensor. */
    if (dot && is_among(usual_key(dot + 1), properties) && (def || !looks_like_file(b, part)))
        return form_take_property(b, part, dot + 1);
    if (slots_know(&b->slots, part->name) || looks_like_file(b, part))
        return form_take_tensor(b, part);
    if (dot)
        return fail(b->ctx, ERR_MALFORMED, "", "%s names nothing that a tensor has%s",
                    quoted(part->name).text, suggestion(dot + 1, properties).text);
    return take_attribute(b, part);
}

static bool is_wanted_outputs(const form_builder *b, const form_part *part)
{
    return part->name && strcmp(part->name, "outputs") == 0 && !looks_like_file(b, part);
}

/* The settings tell which tensors there are, and the outputs' names which of them are outputs. */
static bool take_parts(form_builder *b)
{
    const form_parts *given = &b->form->given;
    if (!form_take_settings(b))
        return false;
    for (size_t i = 0; i < given->count; i++) {
        form_part part = given->parts[i];
        if (is_wanted_outputs(b, &part) && !form_take_wanted_outputs(b, &part))
            return false;
    }
    for (size_t i = 0; i < given->count; i++) {
        form_part part = given->parts[i];
        if (!form_is_setting(&part) && !is_wanted_outputs(b, &part) && !take_part(b, &part))
            return false;
    }
    return ctx_check_memory(b->ctx);
}

bool form_to_case(api_ctx *api, const case_form *form, api_case *c)
{
    form_builder b = {api, &api->op, form, .seen = json_object()};
    if (!take_parts(&b) || !case_read(b.ctx, b.document, form->binary, c))
        return false;
    if (b.tensor_attrs && !add_tensor_attributes(&b, c))
        return false;
    c->model_file = b.model_file;
    c->model_path = b.model_path;
    c->reference_file = b.reference_file;
    c->reference_path = b.reference_path;
    c->unsettled_words = b.unsettled_words;
    return form_fill_tensors(&b, c);
}

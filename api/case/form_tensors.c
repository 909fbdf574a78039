#include "api/case/call.h"
#include "api/case/form_builder.h"
#include "api/case/shorthand.h"
#include "api/case/word.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/span.h"
#include "api/codecs/tensor_file.h"

enum { MOST_UNNAMED_ARRAYS = 10000 };

static bool fill(form_builder *b, tensor_slot *slot, tensor_source source)
{
    if (!slot)
        return false;
    const char *name = json_string_value(json_object_get(slot->entry, "name"));
    if (slot->is_filled && source.tensor && span_starts_with(span_of(source.tensor->name), "arr_"))
        return fail(
            b->ctx, ERR_MALFORMED, "",
            "its arrays have no names, so they go to the inputs, and %s has values already. "
            "If they are your outputs, name them, as with np.savez(file, NAME=y)",
            quoted(name ? name : "that input").text);
    if (slot->is_filled)
        return fail(b->ctx, ERR_MALFORMED, "", "%s is given values twice; keep one file",
                    quoted(name ? name : "an input").text);
    source.format = slot->source.format;
    source.pattern = slot->source.pattern;
    source.overrides = slot->is_output;
    slot->source = source;
    slot->is_filled = true;
    return true;
}

/* Whether an entry waits for values at this position: the case states it, or a word such as
 * x.shape has made it. Beyond those, only the model can tell which tensor a position means. */
static bool has_entry_at(form_builder *b, size_t position)
{
    if (b->slots.def || position < b->stated_inputs)
        return true;
    const bool exists = position < json_array_size(json_field(b->root, "inputs"));
    const tensor_slot *slot = exists ? slot_of_input(&b->slots, position) : NULL;
    return slot && !slot->is_filled;
}

static tensor_slot *next_slot(form_builder *b)
{
    const size_t position = b->next_position++;
    if (has_entry_at(b, position))
        return slot_of_input(&b->slots, position);
    return slot_of_input(&b->slots, json_array_size(json_field(b->root, "inputs")));
}

bool form_take_tensor(form_builder *b, form_part *part)
{
    tensor_slot *slot = part->name ? slot_named(&b->slots, part->name) : next_slot(b);
    if (part->json)
        return fail(b->ctx, ERR_MALFORMED, "", "%s is a tensor; give it among the inputs",
                    quoted(part->name).text);
    return slot && form_check_uploaded(b, part) && form_open_file(b, part) &&
           fill(b, slot, (tensor_source){part->value, part->file_name});
}

/* The number in a name such as "arr_3", or SIZE_MAX. */
static size_t number_after(const char *prefix, const char *name)
{
    return span_starts_with(span_of(name), prefix) ? word_as_index(name + strlen(prefix))
                                                   : SIZE_MAX;
}

/* np.savez(file, x, w) names its arrays arr_0 and arr_1. */
static tensor_slot *slot_of_member(form_builder *b, const char *name)
{
    size_t position = number_after("arr_", name);
    return position < MOST_UNNAMED_ARRAYS && has_entry_at(b, position)
               ? slot_of_input(&b->slots, position)
               : slot_named(&b->slots, name);
}

/* The name of the tensor that a file of one tensor fills, as a folder has them: its own, without
 * the suffix. ONNX's test data has an operator's tensors by position. NULL if it names none of
 * them. */
static const char *name_for_file(form_builder *b, const char *file_name)
{
    const char *dot = strrchr(file_name, '.');
    const bool has_dot = dot && dot != file_name && !strchr(dot, '/');
    const char *stem =
        ctx_string(b->ctx, file_name, has_dot ? (size_t)(dot - file_name) : strlen(file_name));
    if (!stem || slots_know(&b->slots, stem))
        return stem;
    const bool is_input = span_starts_with(span_of(stem), "input_");
    const port_def *ports = is_input ? b->slots.def->inputs : b->slots.def->outputs;
    const size_t position = number_after(is_input ? "input_" : "output_", stem);
    if (!ports || position >= MOST_UNNAMED_ARRAYS)
        return NULL;
    const port_def *port = port_at(ports, position);
    const size_t beyond = position - (size_t)(port - ports);
    if (port->flags & PORT_VARIADIC)
        return ctx_printf(b->ctx, "%s_%zu", port->name, beyond);
    return beyond == 0 ? port->name : NULL;
}

bool form_take_archive(form_builder *b, form_part *part)
{
    tensor *tensors;
    size_t count;
    if (!form_check_uploaded(b, part) || !form_open_file(b, part))
        return false;
    const bool is_lone = part->file_name && !is_archive(part->value, part->file_name);
    const char *name = is_lone ? name_for_file(b, part->file_name) : NULL;
    if (name)
        return fill(b, slot_named(&b->slots, name), (tensor_source){part->value, part->file_name});
    const char *label = part->file_name ? part->file_name : part->name;
    if (!archive_read(b->api, part->value, "/inputs", &tensors, &count))
        return error_prefix(b->ctx, quoted(label).text);
    for (size_t i = 0; i < count; i++)
        if (!fill(b, slot_of_member(b, tensors[i].name),
                  (tensor_source){.file_name = label, .tensor = &tensors[i]}))
            return error_prefix(b->ctx, quoted(label).text);
    return true;
}

bool form_take_wanted_outputs(form_builder *b, form_part *part)
{
    if (!form_open_text(b, part))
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

static bool take_format(form_builder *b, const form_part *part, tensor_slot *slot)
{
    const char *name = json_string_value(word_as_string(b->ctx, part->name, part->value));
    int choice;
    if (!name || !read_choice(b->ctx, name, NAMES("raw", "decimal", "hex"), ERR_MALFORMED,
                              "/format", &choice))
        return false;
    slot->source.format = DUMP_RAW + (dump_format)choice;
    return true;
}

/* Spaces at its ends are part of it, but not the line end of a file that holds it. */
static bool take_pattern(form_builder *b, const form_part *part, tensor_slot *slot)
{
    byte_span text = part->value;
    while (span_ends_with(text, "\n") || span_ends_with(text, "\r"))
        text.size--;
    slot->source.pattern = ctx_string(b->ctx, text.bytes, text.size);
    return slot->source.pattern != NULL;
}

bool form_take_property(form_builder *b, form_part *part, const char *key)
{
    const char *name = ctx_string(b->ctx, part->name, (size_t)(key - 1 - part->name));
    tensor_slot *slot = name ? slot_named(&b->slots, name) : NULL;
    if (!slot || !form_open_text(b, part))
        return false;
    key = usual_key(key);
    if (strcmp(key, "format") == 0)
        return take_format(b, part, slot);
    if (strcmp(key, "pattern") == 0)
        return take_pattern(b, part, slot);
    json_t *value =
        part->json ? part->json
        : strcmp(key, "datatype") == 0
            ? word_as_string(b->ctx, part->name, part->value)
            : word_as_numbers(b->ctx, part->name, part->value, strstr(key, "shape") != NULL);
    bool is_quantization = is_among(key, NAMES("scale", "zero_point", "axis", "block_size"));
    /* If either is no object, reading the case will say so. */
    json_object_set(is_quantization ? form_object_within(slot->entry, "quantization") : slot->entry,
                    key, value);
    return value != NULL;
}

/* FP32, but an integer type where only indices and sizes can go, as in shape=2,3. */
static dtype usual_datatype(const op_def *def, const case_tensor *t)
{
    size_t position = port_position(def->inputs, t->tensor.name);
    if (position == SIZE_MAX)
        return DT_F32;
    dtype_set accepted = def->types[port_at(def->inputs, position)->type].accepted;
    if (accepted == ON_BYTES || accepted == ON_C64)
        return accepted == ON_BYTES ? DT_BYTES : DT_C64;
    if (!(accepted & ON_ALL))
        return accepted & ON_SEQUENCE && !(accepted & ON_OPTIONAL) ? DT_SEQUENCE : DT_OPTIONAL;
    return accepted & ~(dtype_set)(ON_I32 | ON_I64) ? DT_F32 : accepted & ON_I64 ? DT_I64 : DT_I32;
}

bool form_fill_tensors(const form_builder *b, api_case *c)
{
    for (const tensor_slot *slot = b->slots.slots; slot; slot = slot->next) {
        case_tensor *t = (slot->is_output ? c->outputs : c->inputs) + slot->index;
        if (slot->is_filled && !case_tensor_fill(b->api, t, &slot->source))
            return false;
        if (c->op && !slot->is_output &&
            !case_tensor_settle_datatype(b->ctx, t, usual_datatype(b->slots.def, t)))
            return false;
    }
    return true;
}

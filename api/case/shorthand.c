#include "api/case/shorthand.h"

#include <string.h>

#include "api/case/bounds.h"
#include "api/case/call.h"
#include "api/case/datatype_names.h"
#include "api/case/form_builder.h"
#include "api/case/word.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/span.h"

enum { MOST_MEANINGS = 8 };

/* A word such as input_scale=0.5. */
typedef struct {
    const char *name;
    const char *key; /* the tensor's key that it ends with, as usual_key gives it */
    phrase owner;    /* what comes before that; empty for a word such as scale */
    json_t *value;
} property_word;

/* The ports that a word may be about. */
typedef struct {
    const port_def *ports[MOST_MEANINGS];
    size_t count;
} meanings;

const char *usual_key(const char *key)
{
    if (is_among(key, NAMES("dtype", "data_type")))
        return "datatype";
    return is_among(key, NAMES("zp", "zeropoint", "zeroPoint")) ? "zero_point" : key;
}

static bool is_property(const char *key)
{
    return is_among(usual_key(key), NAMES("scale", "zero_point", "datatype"));
}

static bool is_short_in_tensor(const char *key)
{
    return usual_key(key) != key ||
           is_among(key, NAMES("scale", "zero_point", "axis", "block_size"));
}

static bool set_property(op_ctx *ctx, json_t *entry, const char *path, const char *key,
                         json_t *value)
{
    json_t *holder =
        strcmp(key, "datatype") == 0 ? entry : form_object_within(entry, "quantization");
    const json_t *stated = json_field(holder, key);
    if (stated && !json_equal(stated, value))
        return fail(ctx, ERR_MALFORMED, path, "a tensor's %s is given twice; keep one", key);
    /* If either is no object, reading the case will say so. */
    json_object_set(holder, key, value);
    return ctx_check_memory(ctx);
}

static const char *first_key(json_t *object, bool (*is_wanted)(const char *key))
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (is_wanted(json_object_iter_key(at)))
            return json_object_iter_key(at);
    return NULL;
}

bool spell_out_tensor(op_ctx *ctx, json_t *entry, const char *path)
{
    for (const char *key; (key = first_key(entry, is_short_in_tensor));) {
        if (!set_property(ctx, entry, path, usual_key(key), json_object_get(entry, key)))
            return false;
        json_object_del(entry, key);
    }
    return true;
}

/* Where the property starts in a name such as x_scale or scale; NULL in any other. */
static const char *property_in(const char *name)
{
    for (const char *at = name; *at; at++)
        if ((at == name || at[-1] == '_') && is_property(at))
            return at;
    return NULL;
}

static bool is_short(const char *name)
{
    return is_bound_word(name) || property_in(name);
}

static bool is_output_port(const op_def *def, const port_def *port)
{
    return port_position(def->outputs, port->name) != SIZE_MAX &&
           port == port_at(def->outputs, port_position(def->outputs, port->name));
}

/* The port that the entry names, or else the one at its position. */
static const port_def *port_of_entry(const port_def *ports, const json_t *entry, size_t position)
{
    const size_t named = port_position(ports, json_string_value(json_field(entry, "name")));
    return port_at(ports, named == SIZE_MAX ? position : named);
}

/* What the case says of that port so far; NULL if nothing. */
static const json_t *stated_entry(const case_slots *slots, const port_def *port)
{
    const bool is_output = is_output_port(slots->def, port);
    const port_def *ports = is_output ? slots->def->outputs : slots->def->inputs;
    const json_t *list = slots->lists[is_output];
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        if (json_is_object(entry) && port_of_entry(ports, entry, i) == port)
            return entry;
    }
    return NULL;
}

static dtype stated_datatype(const json_t *entry)
{
    const json_t *name = json_field(entry, "datatype");
    return json_is_string(name) ? dtype_from_spelling(json_string_value(name)) : DT_NONE;
}

static bool lacks_quantization(const case_slots *slots, const port_def *port, const char *key)
{
    const type_rule *rule = &slots->def->types[port->type];
    const dtype_set codes = rule->quantized | rule->may_be_quantized;
    const json_t *entry = stated_entry(slots, port);
    const dtype type = stated_datatype(entry);
    if ((port->flags & (PORT_KEEPS_QUANTIZATION | PORT_IGNORES_QUANTIZATION)) ||
        (!entry && (port->flags & PORT_OPTIONAL)))
        return false;
    return (type == DT_NONE ? codes != 0 : dtype_in(type, codes)) &&
           !json_field(json_field(entry, "quantization"), key) && !json_field(entry, key);
}

static bool has_input_of(const op_def *def, type_variable type)
{
    for (const port_def *port = def->inputs; port && port->name; port++)
        if (port->type == type)
            return true;
    return false;
}

/* The first input stands for all that share its datatype. Others hold indices and the like. */
static bool lacks_datatype(const case_slots *slots, const port_def *port)
{
    const op_def *def = slots->def;
    if (stated_datatype(stated_entry(slots, port)) != DT_NONE)
        return false;
    return port == def->inputs || (port == def->outputs && !has_input_of(def, port->type) &&
                                   __builtin_popcount(def->types[port->type].accepted) > 1);
}

static void add_meanings(const case_slots *slots, const port_def *ports, const char *key,
                         meanings *found)
{
    for (const port_def *port = ports; port && port->name && found->count < MOST_MEANINGS; port++)
        if (strcmp(key, "datatype") == 0 ? lacks_datatype(slots, port)
                                         : lacks_quantization(slots, port, key))
            found->ports[found->count++] = port;
}

/* ONNX's operators take their quantization as inputs, such as y_scale. */
static phrase inputs_ending_with(const op_def *def, const char *key)
{
    meanings found = {0};
    for (const port_def *port = def->inputs; port && port->name; port++)
        if (span_ends_with(span_of(port->name), key) && found.count < MOST_MEANINGS)
            found.ports[found.count++] = port;
    phrase names = {0};
    for (size_t i = 0; i < found.count; i++)
        phrase_add_item(&names, i, found.count, "or", found.ports[i]->name);
    return names;
}

static bool refuse_word(const case_slots *slots, const property_word *word, const meanings *found)
{
    op_ctx *ctx = slots->ctx;
    const phrase name = quoted(word->name), inputs = inputs_ending_with(slots->def, word->key);
    phrase spellings = {0};
    for (size_t i = 0; i < found->count; i++) {
        phrase spelling = {0};
        phrase_add(&spelling, "%s.%s=", found->ports[i]->name, word->key);
        phrase_add_item(&spellings, i, found->count, "and", spelling.text);
    }
    if (found->count > 0)
        return fail_attribute(ctx, word->name,
                              "%s does not say which tensor's it is; write %s, or as an "
                              "attribute with _ for the dot",
                              name.text, spellings.text);
    if (*inputs.text)
        return fail_attribute(ctx, word->name, "there is no attribute %s; give the input %s",
                              name.text, inputs.text);
    if (strcmp(word->key, "datatype") == 0)
        return fail_attribute(ctx, word->name,
                              "there is no attribute %s, and the tensors have their datatypes; "
                              "convert the input instead",
                              name.text);
    return fail_attribute(
        ctx, word->name,
        "there is no attribute %s, and no tensor here that is quantized and still "
        "lacks its %s; codes need an integer datatype that the operator takes",
        name.text, word->key);
}

static bool set_on(const case_slots *slots, const tensor_slot *slot, const property_word *word)
{
    return slot && set_property(slots->ctx, slot->entry, "/attributes", word->key, word->value);
}

static bool set_datatype_like_first(const case_slots *slots, const property_word *word)
{
    const port_def *ports = slots->def->inputs;
    const json_t *list = slots->lists[0];
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        if (json_is_object(entry) && stated_datatype(entry) == DT_NONE &&
            port_of_entry(ports, entry, i)->type == ports->type)
            json_object_set(entry, "datatype", word->value);
    }
    return ctx_check_memory(slots->ctx);
}

static bool has_stated_datatype(const case_slots *slots, const property_word *word)
{
    const char *name = json_string_value(word->value);
    const dtype type = name ? dtype_from_spelling(name) : DT_NONE;
    return type != DT_NONE && slots->def->inputs &&
           stated_datatype(stated_entry(slots, slots->def->inputs)) == type;
}

static bool place_word(case_slots *slots, const property_word *word)
{
    const op_def *def = slots->def;
    const char *owner = word->owner.text;
    if (*owner && slots_know(slots, owner))
        return set_on(slots, slot_named(slots, owner), word);
    const bool is_datatype = strcmp(word->key, "datatype") == 0;
    meanings found = {0};
    if (strcmp(owner, "out") != 0)
        add_meanings(slots, def->inputs, word->key, &found);
    if (!is_among(owner, NAMES("in", "input")))
        add_meanings(slots, def->outputs, word->key, &found);
    if (found.count == 0 && is_datatype && !*owner && has_stated_datatype(slots, word))
        return true;
    if (found.count != 1 || !is_among(owner, NAMES("", "in", "input", "out")))
        return refuse_word(slots, word, &found);
    if (is_datatype && found.ports[0] == def->inputs)
        return set_datatype_like_first(slots, word);
    return set_on(slots, slot_named(slots, found.ports[0]->name), word);
}

/* A form's attributes arrive as text. */
static json_t *as_numbers(op_ctx *ctx, const char *name, json_t *value)
{
    return json_is_string(value)
               ? word_as_numbers(ctx, name, span_of(json_string_value(value)), false)
               : value;
}

static bool take_property(case_slots *slots, const char *name, json_t *value)
{
    const char *start = property_in(name);
    property_word word = {name, usual_key(start)};
    phrase_add(&word.owner, "%.*s", start > name ? (int)(start - name - 1) : 0, name);
    word.value = strcmp(word.key, "datatype") == 0 ? value : as_numbers(slots->ctx, name, value);
    return word.value && place_word(slots, &word);
}

/* Datatypes go first, since they tell which tensors are codes; and a word that names its tensor
 * goes before one that is left for the rest. */
static int turn_of(const char *name)
{
    const char *start = property_in(name);
    const bool is_datatype = start && strcmp(usual_key(start), "datatype") == 0;
    return (is_datatype ? 0 : 2) + (start == name);
}

/* In any of its versions. */
static bool is_operators_own(const op_entry *op, const char *name)
{
    for (const op_def *def = op->versions; def->name; def++)
        if (attr_find(def->attrs, name) || port_position(def->inputs, name) != SIZE_MAX ||
            (def->lacked_attrs && is_among(name, def->lacked_attrs)))
            return true;
    return false;
}

static bool take_word(case_slots *slots, json_t *root, const char *name, json_t *value)
{
    if (!is_bound_word(name))
        return take_property(slots, name, value);
    json_t *number = as_numbers(slots->ctx, name, value);
    return number && set_bound(slots->ctx, root, name, number);
}

static bool spell_out_attributes(op_ctx *ctx, json_t *root, json_t *attributes)
{
    enum { TURNS = 4 };
    const char *op_name = json_string_value(json_object_get(root, "op")), *name;
    const op_entry *op = op_name ? registry_find(ctx, op_name) : NULL;
    if (!op)
        return !op_name;
    const json_int_t opset = json_integer_value(json_object_get(root, "opset"));
    const op_def *def = opset <= INT32_MAX ? registry_version(op, (int)opset) : NULL;
    case_slots slots = {0};
    json_t *value;
    void *next;
    for (int turn = 0; def && turn < TURNS; turn++) {
        json_object_foreach_safe(attributes, next, name, value)
        {
            if (!is_short(name) || turn_of(name) != turn || is_operators_own(op, name))
                continue;
            if ((!slots.def && !slots_start(ctx, root, def, &slots)) ||
                !take_word(&slots, root, name, value))
                return error_prefix(ctx, op->name);
            json_object_del(attributes, name);
        }
    }
    return true;
}

bool spell_out_case(op_ctx *ctx, json_t *root)
{
    for (const char *key; (key = first_key(root, is_bound_word));)
        if (!set_bound(ctx, root, key, json_object_get(root, key)))
            return false;
    for (const char *key; json_field(root, "op") && (key = first_key(root, is_property));) {
        json_t *attributes = form_object_within(root, "attributes");
        if (json_object_get(attributes, key))
            return fail_key(ctx, ERR_MALFORMED, "", key, "%s is given twice; keep one", key);
        json_object_set(attributes, key, json_object_get(root, key));
        json_object_del(root, key);
    }
    json_t *attributes = json_object_get(root, "attributes");
    return !first_key(attributes, is_short) || spell_out_attributes(ctx, root, attributes);
}

bool explain_stray_attribute(op_ctx *ctx, const json_t *root)
{
    const op_error refusal = ctx->error;
    const char *name = json_string_value(json_object_get(root, "op"));
    const op_entry *op = name && *refusal.where ? registry_find(ctx, name) : NULL;
    const char *key = refusal.where + strlen("/");
    ctx->error = refusal;
    return op && attr_find(registry_default(op)->attrs, key) &&
           fail(ctx, refusal.code, refusal.where,
                "unknown key '%s', which is an attribute; write \"attributes\": {\"%s\": ...}", key,
                key);
}

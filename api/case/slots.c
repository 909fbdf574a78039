#include "api/case/slots.h"

#include <string.h>
#include <strings.h>

#include "api/case/call.h"
#include "api/codecs/json_fields.h"

/* The gap before a variadic input's position is filled with nulls. */
enum { LAST_POSITION = 1 << 16 };

typedef struct {
    bool is_output;
    size_t index;
} place;

static const char *const list_keys[] = {"inputs", "outputs"};

static const char *entry_name(const json_t *entry)
{
    return json_string_value(json_object_get(entry, "name"));
}

static const port_def *ports_of(const case_slots *slots, bool is_output)
{
    return !slots->def ? NULL : is_output ? slots->def->outputs : slots->def->inputs;
}

static json_int_t place_code(place at)
{
    return 2 * (json_int_t)at.index + at.is_output;
}

static void remember(case_slots *slots, const char *name, place at)
{
    if (name && !json_object_get(slots->by_name, name))
        json_object_set_new_nocheck(slots->by_name, name, json_integer(place_code(at)));
}

static bool recall(const case_slots *slots, const char *name, place *at)
{
    const json_t *code = json_object_get(slots->by_name, name);
    *at = (place){json_integer_value(code) % 2 != 0, (size_t)json_integer_value(code) / 2};
    return code != NULL;
}

bool slots_start(op_ctx *ctx, json_t *root, const op_def *def, case_slots *slots)
{
    *slots = (case_slots){ctx, .def = def, .by_name = json_object(), .by_place = json_object()};
    for (size_t side = 0; side < 2; side++) {
        if (!json_field(root, list_keys[side]))
            json_object_set_new(root, list_keys[side], json_array());
        json_t *list = slots->lists[side] = json_object_get(root, list_keys[side]);
        if (!json_is_array(list))
            return ctx_check_memory(ctx) &&
                   fail_key(ctx, ERR_MALFORMED, "", list_keys[side],
                            "%s must be a list of tensors, in brackets", list_keys[side]);
        for (size_t i = 0; i < json_array_size(list); i++)
            remember(slots, entry_name(json_array_get(list, i)), (place){side, i});
    }
    return ctx_check_memory(ctx);
}

/* The one port that has this name in another letter case, or else the only input as `x` or `input`.
 */
static bool find_port_loosely(const case_slots *slots, const char *name, place *port)
{
    if (!slots->def || attr_find(slots->def->attrs, name))
        return false;
    size_t matches = 0;
    for (size_t side = 0; side < 2; side++) {
        const port_def *ports = ports_of(slots, side);
        for (size_t i = 0; i < port_count(ports); i++) {
            if (strcasecmp(ports[i].name, name) == 0) {
                *port = (place){side, i};
                matches++;
            }
        }
    }
    if (matches > 0)
        return matches == 1;
    *port = (place){false, 0};
    return port_count(slots->def->inputs) == 1 && is_among(name, NAMES("x", "X", "input"));
}

/* `output` is the first output, whatever its framework calls it. */
static bool find_port(const case_slots *slots, const char *name, place *port)
{
    *port = (place){false, port_position(ports_of(slots, false), name)};
    if (port->index == SIZE_MAX)
        *port = (place){true, port_position(ports_of(slots, true), name)};
    if (port->index == SIZE_MAX && slots->def && strcmp(name, "output") == 0)
        port->index = 0;
    return port->index == SIZE_MAX ? find_port_loosely(slots, name, port)
                                   : port->index <= LAST_POSITION;
}

bool slots_know(const case_slots *slots, const char *name)
{
    place at;
    return !slots->def || recall(slots, name, &at) || find_port(slots, name, &at);
}

static tensor_slot *slot_at(case_slots *slots, place at)
{
    op_ctx *ctx = slots->ctx;
    json_t *list = slots->lists[at.is_output];
    while (json_array_size(list) <= at.index && json_array_append_new(list, json_null()) == 0)
        continue;
    if (json_is_null(json_array_get(list, at.index)))
        json_array_set_new(list, at.index, json_object());
    const char *key = ctx_printf(ctx, "%lld", place_code(at));
    if (!ctx_check_memory(ctx))
        return NULL;
    tensor_slot *slot;
    const json_t *known = json_object_get(slots->by_place, key);
    if (known) {
        memcpy(&slot, json_string_value(known), sizeof(tensor_slot *));
        return slot;
    }
    slot = ctx_copy(ctx,
                    &(tensor_slot){json_array_get(list, at.index), at.is_output, at.index,
                                   .next = slots->slots},
                    sizeof *slot);
    json_object_set_new(slots->by_place, key,
                        json_stringn_nocheck((const char *)&slot, sizeof(tensor_slot *)));
    slots->slots = slot ? slot : slots->slots;
    return ctx_check_memory(ctx) ? slot : NULL;
}

static tensor_slot *named_slot_at(case_slots *slots, place at, const char *name)
{
    tensor_slot *slot = slot_at(slots, at);
    if (slot && !entry_name(slot->entry))
        json_object_set_new(slot->entry, "name", json_string_nocheck(name));
    remember(slots, name, at);
    return slot;
}

static tensor_slot *slot_of_port(case_slots *slots, place port)
{
    const port_def *ports = ports_of(slots, port.is_output), *own = port_at(ports, port.index);
    const char *name = own->flags & PORT_VARIADIC ? ctx_printf(slots->ctx, "%s_%zu", own->name,
                                                               port.index - (size_t)(own - ports))
                                                  : own->name;
    place at;
    if (!name)
        return NULL;
    if (recall(slots, name, &at) && at.is_output == port.is_output)
        return slot_at(slots, at);
    /* If another port's name has its position, the list goes by names, in any order. */
    json_t *list = slots->lists[port.is_output];
    size_t holder = port_position(ports, entry_name(json_array_get(list, port.index)));
    if (holder != SIZE_MAX && holder != port.index)
        port.index = json_array_size(list);
    return named_slot_at(slots, port, name);
}

static tensor_slot *refuse_name(case_slots *slots, const char *name, bool only_outputs)
{
    phrase names = {0};
    size_t inputs = only_outputs ? 0 : port_count(slots->def->inputs);
    size_t count = inputs + port_count(slots->def->outputs);
    for (size_t i = 0; i < count; i++)
        phrase_add_item(
            &names, i, count, "or",
            (i < inputs ? slots->def->inputs[i] : slots->def->outputs[i - inputs]).name);
    error_set(slots->ctx, ERR_INPUT_COUNT, only_outputs ? "/outputs" : "/inputs", NULL,
              "%s has no %s named %s; name it %s", slots->def->name,
              only_outputs ? "output" : "tensor", quoted(name).text, names.text);
    return NULL;
}

tensor_slot *slot_named(case_slots *slots, const char *name)
{
    place at;
    if (recall(slots, name, &at))
        return slot_at(slots, at);
    if (!slots->def)
        return named_slot_at(slots, (place){false, json_array_size(slots->lists[0])}, name);
    return find_port(slots, name, &at) ? slot_of_port(slots, at) : refuse_name(slots, name, false);
}

tensor_slot *slot_of_input(case_slots *slots, size_t position)
{
    const port_def *ports = ports_of(slots, false);
    place at = {false, position < LAST_POSITION ? position : LAST_POSITION};
    bool has_port = ports && (position < port_count(ports) ||
                              (port_at(ports, position)->flags & PORT_VARIADIC));
    return has_port ? slot_of_port(slots, at) : slot_at(slots, at);
}

tensor_slot *slot_of_output(case_slots *slots, const char *name)
{
    place at;
    if (recall(slots, name, &at) && at.is_output)
        return slot_at(slots, at);
    if (!slots->def)
        return named_slot_at(slots, (place){true, json_array_size(slots->lists[1])}, name);
    bool is_output = find_port(slots, name, &at) && at.is_output;
    return is_output ? slot_of_port(slots, at) : refuse_name(slots, name, true);
}

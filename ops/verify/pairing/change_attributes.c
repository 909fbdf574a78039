/* Changes to a node's attributes, and to the short constants that some formats have in their place.
 * The values to try are those that an attribute can take, and those that the other stretch has. */
#include <inttypes.h>
#include <string.h>

#include "ops/graph/step.h"
#include "ops/verify/pairing/changes.h"

enum { LONGEST_LIST = 2 * MAX_RANK, MOST_LENT_VALUES = 32 };

static phrase value_phrase(const attr_value *v)
{
    phrase p = {0};
    if (v->kind == VALUE_TEXT)
        phrase_add(&p, "%.40s", v->text);
    else if (v->kind == VALUE_REAL)
        phrase_add(&p, "%.7g", v->real);
    else if (v->kind != VALUE_INTS)
        phrase_add(&p, "%" PRId64, v->integer);
    else if (v->ints.count == 0)
        phrase_add(&p, "none");
    for (size_t i = 0; v->kind == VALUE_INTS && i < v->ints.count; i++)
        phrase_add(&p, "%s%" PRId64 "%s", i == 0 ? "[" : ", ", v->ints.values[i],
                   i + 1 == v->ints.count ? "]" : "");
    return p;
}

/* An attribute, or a short constant input. */
typedef struct {
    attr_value value;
    const attr_def *def; /* NULL for an input */
    size_t position;     /* of an input */
} setting;

/* False for an input that is no short constant. */
static bool input_as_value(op_ctx *ctx, const stretch *s, const graph_node *node, size_t position,
                           attr_value *value)
{
    const size_t t = node->inputs[position];
    if (t == NOWHERE || s->side->is_signal[t])
        return false;
    const tensor in = side_view(s->side, s->values, t);
    const size_t count = tensor_count(&in);
    const char *name = port_at(node_version(node)->inputs, position)->name;
    if (holds_reals(&in) && count == 1)
        *value = (attr_value){name, VALUE_REAL, .real = real_at(&in, 0)};
    if (holds_reals(&in) || !dtype_in(in.dtype, ON_I32 | ON_I64) || count > LONGEST_LIST)
        return holds_reals(&in) && count == 1;
    int64_t *items = ctx_alloc(ctx, count, sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        items[i] = tensor_integer(&in, i);
    *value = (attr_value){name, VALUE_INTS, .ints = {count, items}};
    return items != NULL;
}

static bool set_input(op_ctx *ctx, const changing *c, const setting *s, const attr_value *value,
                      op_call *call)
{
    tensor in = side_view(c->own->side, c->own->values, c->node->inputs[s->position]);
    if (!tensor_allocate(ctx, &in))
        return false;
    for (size_t i = 0; i < tensor_count(&in); i++) {
        if (value->kind == VALUE_REAL)
            set_real(&in, i, value->real);
        else
            element_set_bits(in.dtype, in.data, i, (uint64_t)value->ints.values[i]);
    }
    call->inputs[s->position].data = in.data;
    return true;
}

static bool is_about_padding(const changing *c, const setting *s)
{
    return strstr(s->value.name, "pad") ||
           (role_of_node(c->node) == NODE_PADS && s->value.kind == VALUE_INTS);
}

/* A node that states its padding as a rule must drop that rule to take amounts, and the reverse. */
static void drop_attribute(op_call *call, const char *name)
{
    for (size_t i = 0; i < call->attr_count; i++)
        if (strcmp(call->attrs[i].name, name) == 0)
            call->attrs[i] = call->attrs[--call->attr_count];
}

static bool try_value(changing *c, const setting *s, attr_value value)
{
    op_ctx *ctx = c->ctx;
    value.name = s->value.name;
    const phrase old = value_phrase(&s->value), new = value_phrase(&value);
    if (strcmp(old.text, new.text) == 0)
        return true;
    op_call call;
    if (!call_copy(ctx, &c->call, &call) || (!s->def && !set_input(ctx, c, s, &value, &call)))
        return false;
    const bool is_padding = is_about_padding(c, s);
    if (s->def && is_padding)
        drop_attribute(&call, value.kind == VALUE_INTS ? "auto_pad" : "pads");
    if (s->def)
        call_set(&call, value);
    change what = {is_padding && !strstr(value.name, "include") ? "padding" : "attribute-value",
                   .attribute = s->def ? ctx_copy(ctx, &value, sizeof value) : NULL};
    phrase_add(&what.how, "has %s %s in place of %s", value.name, new.text, old.text);
    return try_change(c, &what, &call, 0);
}

static bool try_list(changing *c, const setting *s, const int64_t *items, size_t count)
{
    const int64_t *kept = ctx_copy(c->ctx, items, count * sizeof *items);
    return kept && try_value(c, s, (attr_value){.kind = VALUE_INTS, .ints = {count, kept}});
}

/* But for the first way, each axis keeps its total. An input of rank 2 has an axis's two amounts
 * side by side, and any other list has all that come before and then all that come after. */
static bool try_other_sides(changing *c, const setting *s)
{
    enum { ONE_LESS_BEFORE, SWAPPED, MORE_AFTER, MORE_BEFORE, ALL_AFTER, ALL_BEFORE, WAYS };
    const int_list *pads = &s->value.ints;
    const size_t axes = pads->count / 2;
    const bool is_by_axis = !s->def && c->call.inputs[s->position].shape.rank == 2;
    for (int way = 0; way < WAYS && pads->count % 2 == 0; way++) {
        int64_t moved[LONGEST_LIST];
        for (size_t axis = 0; axis < axes; axis++) {
            const size_t before = is_by_axis ? 2 * axis : axis,
                         after = is_by_axis ? before + 1 : axes + axis;
            int64_t total;
            if (__builtin_add_overflow(pads->values[before], pads->values[after], &total))
                return true;
            const int64_t firsts[WAYS] = {pads->values[before] - (pads->values[before] > 0),
                                          pads->values[after],
                                          total / 2,
                                          total - total / 2,
                                          0,
                                          total};
            moved[before] = firsts[way];
            moved[after] = way == ONE_LESS_BEFORE ? pads->values[after] : total - firsts[way];
        }
        if (!try_list(c, s, moved, pads->count))
            return false;
    }
    return true;
}

static bool try_possible_values(changing *c, const setting *s)
{
    const attr_value *v = &s->value;
    bool done = true;
    /* Where the file states amounts, other amounts say more than a rule does. */
    if (strcmp(v->name, "auto_pad") == 0 && node_has_attr(&c->bound, "pads"))
        return true;
    for (size_t i = 0; done && s->def && s->def->names && s->def->names[i]; i++)
        done = !*s->def->names[i] ||
               try_value(c, s, (attr_value){.kind = VALUE_TEXT, .text = s->def->names[i]});
    if (v->kind == VALUE_BOOL || (v->kind == VALUE_INT && (v->integer == 0 || v->integer == 1)))
        done = done && try_value(c, s, (attr_value){.kind = v->kind, .integer = !v->integer});
    const bool is_axis = strstr(v->name, "axis") || strstr(v->name, "axes");
    for (int64_t axis = 0;
         done && is_axis && c->call.input_count > 0 && axis < c->call.inputs->shape.rank; axis++) {
        if (v->kind == VALUE_INT)
            done = try_value(c, s, (attr_value){.kind = VALUE_INT, .integer = axis});
        else if (v->kind == VALUE_INTS && v->ints.count == 1)
            done = try_list(c, s, &axis, 1);
    }
    return done && (v->kind != VALUE_INTS || !is_about_padding(c, s) || try_other_sides(c, s));
}

typedef struct {
    attr_value values[MOST_LENT_VALUES];
    size_t count;
} value_list;

/* The attributes that the file states, and the short constants. */
static void list_values_of_stretch(op_ctx *ctx, const stretch *s, value_list *list)
{
    for (const size_t *index = s->nodes; index < s->nodes + s->count; index++) {
        const graph_node *node = &s->side->graph->nodes[*index];
        for (size_t i = 0; i < node->attr_count && list->count < MOST_LENT_VALUES; i++)
            list->values[list->count++] = node->attrs[i];
        for (size_t i = 0; i < node->input_count && list->count < MOST_LENT_VALUES; i++)
            list->count += role_of_node(node) != NODE_QUANTIZES &&
                           !strstr(meaning_of_node(node), "dequantize") &&
                           input_as_value(ctx, s, node, i, &list->values[list->count]);
        /* A default is a value too, and the likeliest one to have been meant. */
        for (const attr_def *def = node_version(node)->attrs; def && def->name; def++) {
            float real;
            const attr_def alone = {def->name, ATTR_ANY_F32};
            if (def->type == ATTR_F32 && def->fallback && list->count < MOST_LENT_VALUES &&
                attr_store(ctx, &alone, &(attr_value){def->name, VALUE_TEXT, .text = def->fallback},
                           &real))
                list->values[list->count++] = (attr_value){def->name, VALUE_REAL, .real = real};
        }
    }
}

/* Formats call one real number by different names. An integer or a list must have the same name. */
static bool may_take(const setting *s, const attr_value *lent)
{
    if (s->value.kind != lent->kind || lent->kind == VALUE_REAL)
        return s->value.kind == lent->kind;
    if (lent->kind == VALUE_INTS &&
        (lent->ints.count > LONGEST_LIST || (!s->def && lent->ints.count != s->value.ints.count)))
        return false;
    return (lent->kind == VALUE_INT || lent->kind == VALUE_INTS) &&
           name_distance(lent->name, s->value.name) == 0;
}

static bool change_setting(changing *c, const setting *s, const value_list *lent)
{
    for (const attr_value *value = lent->values; value < lent->values + lent->count; value++)
        if (may_take(s, value) && !try_value(c, s, *value))
            return false;
    /* A list that is left out has its default, which the other model may have meant. */
    if (s->def && s->def->optional && s->value.kind == VALUE_INTS &&
        !try_value(c, s, (attr_value){.kind = VALUE_INTS}))
        return false;
    return try_possible_values(c, s);
}

static bool is_plain_value(const attr_value *v)
{
    return v->kind != VALUE_TENSOR && v->kind != VALUE_REALS &&
           (v->kind != VALUE_TEXT || v->text) &&
           (v->kind != VALUE_INTS || v->ints.count <= LONGEST_LIST);
}

bool change_attributes(changing *c)
{
    value_list lent = {0};
    list_values_of_stretch(c->ctx, c->other, &lent);
    for (const attr_def *def = c->bound.def->attrs; def && def->name; def++) {
        const setting s = {attr_load(def, c->bound.attrs), def};
        if (is_plain_value(&s.value) && !change_setting(c, &s, &lent))
            return false;
    }
    for (size_t i = 0; i < c->node->input_count; i++) {
        setting s = {.position = i};
        if (input_as_value(c->ctx, c->own, c->node, i, &s.value) && !change_setting(c, &s, &lent))
            return false;
    }
    return ctx_check_memory(c->ctx);
}

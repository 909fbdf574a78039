#include <string.h>

#include "ops/graph/step.h"
#include "ops/graph/tflite/fields.h"
#include "ops/graph/tflite/reader.h"

/* An operator without the attribute behaves the same whatever these hold. */
static bool is_hint(const char *name)
{
    return strcmp(name, "quantized_bias_type") == 0 ||
           strcmp(name, "asymmetric_quantize_inputs") == 0 || strcmp(name, "pot_scale_int16") == 0;
}

static bool read_list(op_ctx *ctx, const builtin_option *option, fb_table table, attr_value *value)
{
    fb_vector list = fb_list(table, option->slot, dtype_size(option->stored));
    if (option->stored == DT_F32) {
        double *reals = ctx_alloc(ctx, list.count, sizeof *reals);
        for (size_t i = 0; reals && i < list.count; i++)
            reals[i] = fb_float_at(list, i);
        *value = (attr_value){option->name, VALUE_REALS, .reals = {list.count, reals}};
        return reals != NULL;
    }
    int64_t *integers = ctx_alloc(ctx, list.count, sizeof *integers);
    for (size_t i = 0; integers && i < list.count; i++)
        integers[i] = fb_integer_at(list, i, option->stored);
    *value = (attr_value){option->name, VALUE_INTS, .ints = {list.count, integers}};
    return integers != NULL;
}

static bool read_option(op_ctx *ctx, const builtin_option *option, fb_table table,
                        attr_value *value, bool *is_default)
{
    if (option->form == OPTION_LIST) {
        *is_default = fb_list(table, option->slot, 1).count == 0;
        return read_list(ctx, option, table, value);
    }
    if (option->form == OPTION_TEXT) {
        fb_vector text = fb_list(table, option->slot, 1);
        *is_default = text.count == 0;
        *value = (attr_value){option->name, VALUE_TEXT,
                              .text = copy_name(ctx, fb_bytes(text), text.count)};
        return value->text != NULL;
    }
    /* Without a table the runtime leaves its parameters zeroed, whatever the schema's defaults. */
    int fallback = table.at > 0 ? option->fallback : 0;
    if (option->stored == DT_F32) {
        double real =
            fb_has(table, option->slot) ? fb_float(table, option->slot) : (double)fallback;
        *value = (attr_value){option->name, VALUE_REAL, .real = real};
        *is_default = real == fallback;
        return true;
    }
    int64_t integer = fb_integer(table, option->slot, option->stored, fallback);
    *value = option->stored == DT_BOOL
                 ? (attr_value){option->name, VALUE_BOOL, .integer = integer != 0}
                 : (attr_value){option->name, VALUE_INT, .integer = integer};
    *is_default = integer == fallback;
    return true;
}

/* A table of another operator's type counts as none. */
static fb_table find_table(const builtin_operator *builtin, fb_table operator_table)
{
    int tag_field = builtin->union_number == 2 ? OPERATOR_OPTIONS_2_TYPE : OPERATOR_OPTIONS_TYPE;
    bool is_own = fb_integer(operator_table, tag_field, DT_U8, 0) == builtin->tag;
    return is_own ? fb_child(operator_table, tag_field + 1) : (fb_table){operator_table.buffer};
}

static bool add_subgraph(tflite_reader *r, const attr_value *value, graph_node *node)
{
    if (value->integer > 0 && (size_t)value->integer < r->subgraphs.count) {
        node->subgraphs[node->subgraph_count++] = (size_t)value->integer;
        return true;
    }
    phrase problem = {0};
    phrase_add(&problem, "%s is no subgraph of the model", value->name);
    return set_problem(r->ctx, node, ERR_MODEL, problem.text);
}

bool read_tflite_options(tflite_reader *r, const builtin_operator *builtin, fb_table table,
                         graph_node *node)
{
    size_t count = 0;
    while (builtin && node->op && builtin->options && builtin->options[count].name)
        count++;
    node->attrs = ctx_alloc(r->ctx, count, sizeof *node->attrs);
    node->subgraphs = ctx_alloc(r->ctx, count, sizeof *node->subgraphs);
    if (!node->attrs || !node->subgraphs)
        return false;
    const fb_table options = count > 0 ? find_table(builtin, table) : (fb_table){0};
    /* ONE has no rule for a missing table, so there the operator's defaults stand. */
    if (r->is_circle && options.at == 0)
        count = 0;
    for (size_t i = 0; i < count; i++) {
        const builtin_option *option = &builtin->options[i];
        attr_value value;
        bool is_default;
        if (!read_option(r->ctx, option, options, &value, &is_default) ||
            (option->form == OPTION_SUBGRAPH && !add_subgraph(r, &value, node)))
            return false;
        if (option->form == OPTION_LIST && !fb_has(options, option->slot))
            continue;
        /* An option that matters and that the operator lacks is passed on, to be refused. */
        if (attr_find(node_version(node)->attrs, option->name) ||
            (!is_default && !is_hint(option->name)))
            node->attrs[node->attr_count++] = value;
    }
    return true;
}

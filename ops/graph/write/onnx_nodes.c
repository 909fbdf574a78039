/* New .onnx files. */
#include <string.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/graph/write/formats.h"
#include "ops/graph/write/onnx_messages.h"

#define STANDARD_DOMAIN "ai.onnx"

/* AttributeProto.AttributeType */
enum {
    KIND_REAL = 1,
    KIND_INTEGER,
    KIND_TEXT,
    KIND_TENSOR,
    KIND_REALS = 6,
    KIND_INTEGERS,
    KIND_TEXTS,
    KIND_TYPE = 13
};

/* What the standard domain is imported as, if only another's operators are used. */
enum { COMPANION_OPSET = 21 };

/* The oldest that has the opset, so that old runtimes read the file too; but from version 4 on,
 * since before it each constant had to be an input as well. */
static int ir_version_for(int opset)
{
    static const int first_opsets[] = {[5] = 10,  [6] = 11,  [7] = 12,  [8] = 15,  [9] = 19,
                                       [10] = 21, [11] = 23, [12] = 24, [13] = 25, [14] = 28};
    int version = 4;
    while (version + 1 < (int)COUNT_OF(first_opsets) && first_opsets[version + 1] <= opset)
        version++;
    return version;
}

static char *domain_in_file(const op_dialect *dialect)
{
    return strcmp(dialect->domain, STANDARD_DOMAIN) == 0 ? "" : (char *)dialect->domain;
}

static void set_integer(Onnx__Attribute *m, int64_t value)
{
    m->kind = KIND_INTEGER;
    m->has_integer = true;
    m->integer = value;
}

static void set_reals(op_ctx *ctx, Onnx__Attribute *m, real_list list)
{
    m->kind = KIND_REALS;
    m->reals = ctx_alloc(ctx, m->n_reals = list.count, sizeof(float));
    for (size_t i = 0; m->reals && i < list.count; i++)
        element_set_real(DT_F32, m->reals, i, list.values[i]);
}

static void set_texts(op_ctx *ctx, Onnx__Attribute *m, const tensor *strings)
{
    const Onnx__Tensor *message = onnx_tensor_of(ctx, strings);
    m->kind = KIND_TEXTS;
    m->n_texts = message ? message->n_strings : 0;
    m->texts = message ? message->strings : NULL;
}

/* A case gives a recurrent operator's activations as one text, with commas. */
static void set_split_texts(op_ctx *ctx, Onnx__Attribute *m, const char *text)
{
    m->kind = KIND_TEXTS;
    m->texts = ctx_alloc(ctx, strlen(text), sizeof *m->texts);
    for (text += strspn(text, ", "); m->texts && *text; text += strspn(text, ", ")) {
        const size_t length = strcspn(text, ", ");
        m->texts[m->n_texts++] = (ProtobufCBinaryData){length, (uint8_t *)text};
        text += length;
    }
}

static void set_value(op_ctx *ctx, Onnx__Attribute *m, const attr_value *value)
{
    switch (value->kind) {
    case VALUE_REAL:
        m->kind = KIND_REAL;
        m->has_real = true;
        element_set_real(DT_F32, &m->real, 0, value->real);
        return;
    case VALUE_TEXT:
        m->kind = KIND_TEXT;
        m->has_text = true;
        m->text = (ProtobufCBinaryData){strlen(value->text), (uint8_t *)value->text};
        return;
    case VALUE_INTS:
        m->kind = KIND_INTEGERS;
        m->n_integers = value->ints.count;
        m->integers = (int64_t *)value->ints.values;
        return;
    case VALUE_REALS:
        set_reals(ctx, m, value->reals);
        return;
    case VALUE_TENSOR:
        m->kind = KIND_TENSOR;
        m->tensor = onnx_tensor_of(ctx, value->tensor);
        return;
    default:
        set_integer(m, value->integer);
    }
}

static Onnx__Attribute *attribute_message(op_ctx *ctx, const attr_def *def, const op_node *node)
{
    const attr_value value = attr_load(def, node->attrs);
    Onnx__Attribute m = ONNX__ATTRIBUTE__INIT;
    m.name = (char *)def->name;
    m.has_kind = true;
    if (def->type == ATTR_ENUM && def->names == onnx_datatype_names) {
        set_integer(&m, *(const int *)((const char *)node->attrs + def->offset));
    } else if (def->type == ATTR_TENSOR && strcmp(def->name, "type") == 0) {
        m.kind = KIND_TYPE;
        tensor typed = *value.tensor;
        typed.shape.rank = RANK_UNKNOWN;
        m.type = onnx_type_of(ctx, &typed);
    } else if (def->type == ATTR_TENSOR && value.tensor->dtype == DT_BYTES &&
               strcmp(def->name, "value") != 0) {
        set_texts(ctx, &m, value.tensor);
    } else if (def->type == ATTR_TEXT && strcmp(def->name, "activations") == 0) {
        set_split_texts(ctx, &m, value.text);
    } else {
        set_value(ctx, &m, &value);
    }
    return ctx_copy(ctx, &m, sizeof m);
}

/* An empty name leaves a tensor out, and those at the end are dropped. */
static char **names_of(op_ctx *ctx, const tensor *tensors, size_t count, size_t *listed)
{
    char **names = ctx_alloc(ctx, count, sizeof(char *));
    for (size_t i = 0; names && i < count; i++) {
        names[i] = tensor_is_present(&tensors[i]) ? (char *)tensors[i].name : "";
        *listed = *names[i] ? i + 1 : *listed;
    }
    return names;
}

static Onnx__Node *node_message(op_ctx *ctx, const stated_node *n)
{
    const op_node *node = &n->node;
    Onnx__Node m = ONNX__NODE__INIT;
    m.op = (char *)node->def->name;
    m.domain = domain_in_file(n->op->home);
    m.inputs = names_of(ctx, node->in, node->input_count, &m.n_inputs);
    m.outputs = names_of(ctx, node->out, node->output_count, &m.n_outputs);
    m.attributes =
        ctx_alloc(ctx, (size_t)__builtin_popcountll(node->attrs_given), sizeof(Onnx__Attribute *));
    for (const attr_def *def = node->def->attrs; m.attributes && def && def->name; def++)
        if (node_has_attr(node, def->name))
            m.attributes[m.n_attributes++] = attribute_message(ctx, def, node);
    return ctx_copy(ctx, &m, sizeof m);
}

/* The model has room for one more. */
static bool import_opset(op_ctx *ctx, Onnx__Model *file, char *domain, int version)
{
    for (size_t i = 0; i < file->n_opsets; i++)
        if (strcmp(file->opsets[i]->domain, domain) == 0)
            return file->opsets[i]->version == version ||
                   fail_to_state(ctx, "opsets %d and %d cannot share a model",
                                 (int)file->opsets[i]->version, version);
    Onnx__Opset opset = ONNX__OPSET__INIT;
    opset.domain = domain;
    opset.has_version = true;
    opset.version = version;
    return (file->opsets[file->n_opsets++] = ctx_copy(ctx, &opset, sizeof opset)) != NULL;
}

/* ONNX's checker refuses an operator from the opset on that deprecates it. */
static int opset_for(const op_node *node)
{
    static const struct {
        const char *name;
        int last;
    } deprecated[] = {{"onnx.Scatter", 10}, {"onnx.Upsample", 9}};
    for (size_t i = 0; i < COUNT_OF(deprecated); i++)
        if (strcmp(node->name, deprecated[i].name) == 0 && node->opset > deprecated[i].last)
            return deprecated[i].last;
    return node->opset > 0 ? node->opset : 1;
}

static bool import_opsets(op_ctx *ctx, const stated_node *nodes, size_t count, Onnx__Model *file)
{
    int standard = COMPANION_OPSET;
    if (!(file->opsets = ctx_alloc(ctx, count + 1, sizeof(Onnx__Opset *))))
        return false;
    for (const stated_node *n = nodes; n < nodes + count; n++) {
        char *domain = domain_in_file(n->op->home);
        const int version = opset_for(&n->node);
        standard = *domain ? standard : version;
        if (!import_opset(ctx, file, domain, version))
            return false;
    }
    file->has_ir_version = true;
    file->ir_version = ir_version_for(standard);
    return import_opset(ctx, file, "", standard);
}

static Onnx__Value **values_of(op_ctx *ctx, const tensor *tensors, size_t count)
{
    Onnx__Value **values = ctx_alloc(ctx, count, sizeof(Onnx__Value *));
    for (size_t i = 0; values && i < count; i++)
        values[i] = onnx_value_of(ctx, &tensors[i]);
    return values;
}

/* Under ceil_mode, ONNX's shape inference before opset 22 counts a window that its runtimes drop,
 * and its checker would refuse the true sizes. So they are left open. */
static void open_pooled_sizes(const stated_node *n, const Onnx__Graph *g)
{
    enum { MENDED_IN = 22, FIRST_POOLED_AXIS = 2 };
    const attr_def *def = attr_find(n->node.def->attrs, "ceil_mode");
    if (!def || !attr_load(def, n->node.attrs).integer || n->node.opset >= MENDED_IN)
        return;
    for (size_t i = 0; i < g->n_outputs; i++) {
        for (size_t k = 0; k < n->node.output_count; k++) {
            if (strcmp(g->outputs[i]->name, n->node.out[k].name) != 0)
                continue;
            const Onnx__Shape *sizes = g->outputs[i]->type->tensor->shape;
            for (size_t axis = FIRST_POOLED_AXIS; sizes && axis < sizes->n_axes; axis++)
                sizes->axes[axis]->has_size = false;
        }
    }
}

bool write_onnx_nodes(op_ctx *ctx, const stated_node *nodes, size_t count,
                      const tensor_set *tensors, written_model *model)
{
    Onnx__Graph g = ONNX__GRAPH__INIT;
    g.name = MODEL_MARK;
    g.inputs = values_of(ctx, model->inputs, g.n_inputs = model->input_count);
    g.outputs = values_of(ctx, model->outputs, g.n_outputs = model->output_count);
    g.nodes = ctx_alloc(ctx, g.n_nodes = count, sizeof(Onnx__Node *));
    for (size_t i = 0; g.nodes && i < count; i++)
        g.nodes[i] = node_message(ctx, &nodes[i]);
    g.initializers = ctx_alloc(ctx, tensors->count, sizeof(Onnx__Tensor *));
    for (size_t i = 0; g.initializers && i < tensors->count; i++)
        if (tensors->items[i]->is_weight)
            g.initializers[g.n_initializers++] = onnx_tensor_of(ctx, tensors->items[i]);
    if (!ctx_check_memory(ctx))
        return false;
    for (size_t i = 0; i < count; i++)
        open_pooled_sizes(&nodes[i], &g);

    Onnx__Model file = ONNX__MODEL__INIT;
    file.graph = &g;
    return import_opsets(ctx, nodes, count, &file) &&
           (model->bytes = onnx_pack(ctx, &file.base, &model->size));
}

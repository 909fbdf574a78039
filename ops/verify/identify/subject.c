#include "ops/verify/identify/subject.h"

#include <string.h>

#include "ops/graph/step.h"
#include "ops/verify/identify/probes.h"

enum {
    IMAGE_RANK = 4,
    MATRIX_RANK = 2,
    WIDELY_READ_OPSET = 13,
    DRAWS_FOR_KINDS = 96,
    MOST_KINDS_OF_ONE_OPERATOR = 8,
};

typedef struct {
    const char *meaning;
    int rank;
    bool is_layer;
} common_job;

/* The commonest first, since a device that declines many models may use up the runs. */
static const common_job common_jobs[] = {
    {"conv", IMAGE_RANK, true},
    {"quantized_conv", IMAGE_RANK, true},
    {"depthwise_conv", IMAGE_RANK, true},
    {"fully_connected", MATRIX_RANK, true},
    {"quantized_matmul", MATRIX_RANK, true},
    {"gemm", MATRIX_RANK, true},
    {"add", IMAGE_RANK},
    {"reduce_mean", IMAGE_RANK},
    {"average_pool", IMAGE_RANK},
    {"max_pool", IMAGE_RANK},
    {"softmax", MATRIX_RANK},
    {"quantize", IMAGE_RANK},
    {"quantize_linear", IMAGE_RANK},
    {"mul", IMAGE_RANK},
    {"sub", IMAGE_RANK},
    {"sigmoid", IMAGE_RANK},
    {"tanh", IMAGE_RANK},
    {"hard_swish", IMAGE_RANK},
    {"leaky_relu", IMAGE_RANK},
    {"relu", IMAGE_RANK},
    {"prelu", IMAGE_RANK},
    {"resize_bilinear", IMAGE_RANK},
    {"conv_transpose", IMAGE_RANK, true},
    {"matmul", MATRIX_RANK, true},
};

static bool does_job(const op_entry *op, const common_job *job)
{
    const char *meaning = registry_default(op)->meaning;
    return meaning && strcmp(meaning, job->meaning) == 0;
}

static common_job job_of(const op_entry *op)
{
    for (size_t i = 0; i < COUNT_OF(common_jobs); i++)
        if (does_job(op, &common_jobs[i]))
            return common_jobs[i];
    return (common_job){.rank = IMAGE_RANK};
}

bool is_layer_operator(const op_entry *op)
{
    return job_of(op).is_layer;
}

static bool is_code(dtype type)
{
    return dtype_in(type, ON_I8 | ON_U8 | ON_I16);
}

static bool is_worth_probing(const node_kind *kind, dtype output)
{
    return is_code(kind->operands[0]) || is_code(output) ||
           (is_layer_operator(kind->op) && kind->operands[0] == DT_F32 &&
            kind->operands[1] == DT_F32);
}

/* The list has room for another. */
static subject *find_or_add(subject_list *subjects, const node_kind *kind, dtype output, int opset)
{
    for (subject *s = subjects->items; s < subjects->items + subjects->count; s++)
        if (kinds_equal(&s->kind, kind))
            return s;
    subject *added = &subjects->items[subjects->count++];
    *added = (subject){*kind, output, opset, job_of(kind->op).rank};
    return added;
}

static int opset_for_probes(const op_entry *op)
{
    const int usual = op_default_opset(op);
    if (usual <= WIDELY_READ_OPSET)
        return usual;
    return registry_version(op, WIDELY_READ_OPSET) ? WIDELY_READ_OPSET : usual;
}

/* As converters make them: weights of the same datatype or INT8, and floats only to be quantized.
 */
static bool is_usual_kind(const node_kind *kind, dtype type)
{
    const dtype first = kind->operands[0], second = kind->operands[1];
    if (type == DT_F32 || second == DT_NONE)
        return first == DT_F32 ? second == DT_NONE || second == DT_F32 : first == type;
    return (first == type || second == type) && (first == type || first == DT_I8) &&
           (second == type || second == DT_I8);
}

static bool add_kinds(op_ctx *ctx, const op_entry *op, dtype type, subject_list *subjects)
{
    const subject outline = {{op}, type, opset_for_probes(op), job_of(op).rank};
    const size_t most = subjects->count + MOST_KINDS_OF_ONE_OPERATOR;
    for (uint64_t i = 0; i < DRAWS_FOR_KINDS && subjects->count < most; i++) {
        const arena_mark before = ctx->arena->top;
        op_call call;
        if (!draw_plain_call(ctx, &outline, 0, i, &call))
            return !ctx_is_exhausted(ctx);
        const node_kind kind = kind_of_call(op, &call);
        arena_rewind(ctx->arena, before);
        if (is_usual_kind(&kind, type) && is_worth_probing(&kind, type))
            find_or_add(subjects, &kind, type, outline.opset);
    }
    return true;
}

static size_t list_common_operators(const char *dialect, const op_entry **ops)
{
    size_t count = 0;
    for (size_t job = 0; job < COUNT_OF(common_jobs); job++)
        for (size_t i = 0; i < registry_size(); i++)
            if (strcmp(registry_at(i)->dialect, dialect) == 0 &&
                does_job(registry_at(i), &common_jobs[job]))
                ops[count++] = registry_at(i);
    return count;
}

bool subjects_of_dialect(op_ctx *ctx, const char *dialect, const op_entry *const *ops,
                         size_t op_count, dtype type, subject_list *subjects)
{
    if (op_count == 0) {
        const op_entry **common = ctx_alloc(ctx, registry_size(), sizeof(const op_entry *));
        if (!common)
            return false;
        op_count = list_common_operators(dialect, common);
        ops = common;
    }
    /* Without a datatype, the float layers follow the 8-bit operators. */
    const dtype types[] = {type != DT_NONE ? type : DT_I8, type != DT_NONE ? DT_NONE : DT_F32};
    *subjects = (subject_list){
        ctx_alloc(ctx, op_count * COUNT_OF(types) * MOST_KINDS_OF_ONE_OPERATOR, sizeof(subject))};
    for (size_t t = 0; subjects->items && t < COUNT_OF(types) && types[t] != DT_NONE; t++)
        for (size_t i = 0; i < op_count; i++)
            if ((types[t] != DT_F32 || is_layer_operator(ops[i])) &&
                !add_kinds(ctx, ops[i], types[t], subjects))
                return false;
    return subjects->items != NULL;
}

static bool add_own_node(op_ctx *ctx, const graph *g, size_t index, const tensor *values,
                         subject_list *subjects)
{
    const graph_node *node = &g->nodes[index];
    op_call call;
    if (!graph_call(ctx, g, index, values, &(op_arithmetic){0}, &call))
        return false;
    const node_kind kind = kind_of_call(node->op, &call);
    const dtype output = values[node->outputs[0]].dtype;
    if (!is_worth_probing(&kind, output))
        return true;
    subject *s = find_or_add(subjects, &kind, output, call.opset);
    probe **end = &s->own;
    while (*end)
        end = &(*end)->next;
    return append_probe(ctx, s, DESIGN_OWN, &call, &end);
}

bool subjects_of_model(op_ctx *ctx, const graph *g, const tensor *values, const bool *is_probed,
                       subject_list *subjects)
{
    enum { UNREPEATABLE = OP_USES_SESSION | OP_IS_RANDOM | OP_SIZES_OUTPUTS };
    *subjects = (subject_list){ctx_alloc(ctx, g->node_count, sizeof(subject))};
    for (size_t i = 0; subjects->items && i < g->node_count; i++) {
        const graph_node *node = &g->nodes[i];
        const bool is_repeatable = is_probed[i] && !(node_version(node)->traits & UNREPEATABLE);
        if (is_repeatable && !add_own_node(ctx, g, i, values, subjects))
            return false;
    }
    return subjects->items != NULL;
}

/* The CPU has few FP16 kernels. The session runs other nodes in FP32 between two casts, and then
 * removes each cast to FP16 and back, so that a chain of them is rounded only at its end. */
#include "ops/arithmetics/onnxruntime/rewrites/rules.h"

typedef struct {
    const char *op;
    int since; /* the first opset with an FP16 kernel */
} half_kernel;

/* From the kernels that onnxruntime 1.32.0 registers. */
static const half_kernel everywhere[] = {
    {"onnx.Attention"},
    {"onnx.BitCast"},
    {"onnx.Celu", 28},
    {"onnx.Clip", 12},
    {"onnx.Compress"},
    {"onnx.Concat"},
    {"onnx.Dropout"},
    {"onnx.Expand"},
    {"onnx.Flatten"},
    {"onnx.Gather"},
    {"onnx.GatherElements"},
    {"onnx.GatherND"},
    {"onnx.Identity"},
    {"onnx.IsInf", 20},
    {"onnx.IsNaN"},
    {"onnx.LayerNormalization"},
    {"onnx.Max", 12},
    {"onnx.Min", 12},
    {"onnx.Mod"},
    {"onnx.RMSNormalization"},
    {"onnx.Reshape"},
    {"onnx.ReverseSequence"},
    {"onnx.RotaryEmbedding"},
    {"onnx.Round"},
    {"onnx.Scatter"},
    {"onnx.ScatterElements"},
    {"onnx.ScatterND"},
    {"onnx.Shrink"},
    {"onnx.Sign"},
    {"onnx.SimplifiedLayerNormalization"},
    {"onnx.Slice"},
    {"onnx.Split"},
    {"onnx.Squeeze"},
    {"onnx.TensorScatter"},
    {"onnx.Transpose"},
    {"onnx.Unsqueeze"},
    {"onnx.QuantizeLinear"},
    {"onnx.DequantizeLinear"},
    {"com.microsoft.GatherBlockQuantized"},
    {"com.microsoft.GroupQueryAttention"},
    {"com.microsoft.MatMulNBits"},
    {"com.microsoft.RotaryEmbedding"},
    {"com.microsoft.SkipLayerNormalization"},
    {"com.microsoft.SkipSimplifiedLayerNormalization"},
    {0},
};

static const half_kernel on_arm[] = {
    {"onnx.Add", 14},
    {"onnx.AveragePool", 11},
    {"onnx.Conv", 11},
    {"onnx.Div", 14},
    {"onnx.Erf", 13},
    {"onnx.Gelu"},
    {"onnx.Gemm"},
    {"onnx.GlobalAveragePool"},
    {"onnx.LeakyRelu"},
    {"onnx.MatMul"},
    {"onnx.MaxPool", 8},
    {"onnx.Mul", 14},
    {"onnx.Relu"},
    {"onnx.Sub", 14},
    {"com.microsoft.FusedConv"},
    {0},
};

static bool is_listed(const half_kernel *kernels, const edited_node *node)
{
    for (; kernels->op; kernels++)
        if (node_is(node, kernels->op))
            return node->node.opset >= kernels->since;
    return false;
}

static bool is_half(const graph_editor *e, size_t t)
{
    return editor_tensor(e, t).dtype == DT_F16;
}

/* Whether it reads FP16, and would do the same job on FP32. */
static bool can_be_widened(const graph_editor *e, const edited_node *node)
{
    const graph_node *own = &node->node;
    bool reads_half = false;
    for (size_t i = 0; i < own->input_count; i++) {
        const tensor in = editor_tensor(e, own->inputs[i]);
        if (tensor_is_container(&in))
            return false;
        reads_half |= in.dtype == DT_F16;
    }
    const tensor out = editor_tensor(e, node_output(node));
    const bool names_a_datatype = node_is(node, "onnx.Cast") || node_is(node, "onnx.BitCast") ||
                                  node_attribute(node, "dtype") || is_quantize(node) ||
                                  is_dequantize(node);
    return reads_half && !node->is_refused && !node_uses_session(own) && !names_a_datatype &&
           !tensor_is_container(&out) && !editor_is_constant(e, node_output(node));
}

static bool lacks_half_kernel(const graph_editor *e, const edited_node *node)
{
    return can_be_widened(e, node) && !is_listed(everywhere, node) &&
           !(is_on_arm(&node->arithmetic) && is_listed(on_arm, node));
}

/* The FP32 tensor that a Cast rounds to `t`, or NOWHERE. */
static size_t unrounded(const graph_editor *e, size_t t)
{
    const size_t source = node_input(written_by(e, t, "onnx.Cast"), 0);
    return editor_tensor(e, source).dtype == DT_F32 && !editor_is_constant(e, t) ? source : NOWHERE;
}

static void widen(graph_editor *e, edited_node *node)
{
    const graph_node *own = &node->node;
    for (size_t i = 0; i < own->input_count; i++) {
        const size_t t = own->inputs[i];
        if (is_half(e, t))
            editor_set_input(e, node, i,
                             unrounded(e, t) != NOWHERE ? unrounded(e, t)
                                                        : add_cast(e, node, t, DT_F32));
    }
    for (size_t i = 0; i < own->output_count; i++) {
        const size_t t = own->outputs[i];
        if (is_half(e, t) && replace_by_cast(e, node, t, editor_divert(e, t, DT_F32), DT_F16))
            e->links[t].is_converted = true;
    }
}

static bool has_only_widened_sources(const graph_editor *e, const edited_node *node)
{
    bool has_source = false;
    for (size_t i = 0; i < node->node.input_count; i++) {
        const size_t t = node->node.inputs[i];
        const edited_node *writer =
            t == NOWHERE || editor_is_constant(e, t) ? NULL : e->links[t].writer;
        has_source |= writer != NULL;
        if (writer && is_half(e, t) && !writer->is_marked && !lacks_half_kernel(e, writer))
            return false;
    }
    return has_source;
}

/* A node that has an FP16 kernel still runs in FP32 if all of its neighbours do. */
void mark_isolated_half(graph_editor *e, edited_node *node)
{
    if (!can_be_widened(e, node) || lacks_half_kernel(e, node) ||
        !has_only_widened_sources(e, node))
        return;
    for (size_t i = 0; i < node->node.output_count; i++) {
        const size_t t = node->node.outputs[i];
        if (t == NOWHERE || e->links[t].is_exposed || (i == 0 && !is_half(e, t)))
            return;
        for (const tensor_read *read = e->links[t].reads; is_half(e, t) && read; read = read->next)
            if (!lacks_half_kernel(e, read->reader))
                return;
    }
    node->is_marked = true;
}

void widen_half(graph_editor *e, edited_node *node)
{
    if (node->is_marked || lacks_half_kernel(e, node))
        widen(e, node);
}

static bool has_only_casts_as_readers(const graph_editor *e, size_t t)
{
    for (const tensor_read *read = e->links[t].reads; read; read = read->next)
        if (!node_is(read->reader, "onnx.Cast"))
            return false;
    return !e->links[t].is_exposed;
}

/* A Cast of the file's own also takes the FP32 numbers of a widened node. */
void skip_cast_to_half(graph_editor *e, edited_node *cast)
{
    const size_t t = node_input(cast, 0), out = node_output(cast);
    if (!node_is(cast, "onnx.Cast") || !is_half(e, t) || !e->links[t].is_converted)
        return;
    const bool undoes_it = editor_tensor(e, out).dtype == DT_F32 && !e->links[out].is_exposed;
    if (undoes_it || has_only_casts_as_readers(e, t))
        editor_set_input(e, cast, 0, unrounded(e, t));
}

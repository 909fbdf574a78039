#include "ops/dialects/microsoft/shared/embed_norm.h"

const op_def microsoft_q_embed_layer_normalization[] = {
    {
        .name = "QEmbedLayerNormalization",
        .summary = "EmbedLayerNormalization whose embeddings, gamma and beta are quantized.",
        .notes = "Each code is dequantized in FP32. " EMBED_NORM_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "quantized_embed_layer_normalization",
        .inputs = PORTS(
            {"input_ids", TYPE_U, .doc = "[batch, sequence]"},
            {"segment_ids", TYPE_U, PORT_OPTIONAL},
            {"word_embedding_quant", .doc = "[words, hidden size]"}, {"position_embedding_quant"},
            {"segment_embedding", TYPE_T, PORT_OPTIONAL}, {"gamma_quant"}, {"beta_quant"},
            {"mask", TYPE_U, PORT_OPTIONAL}, {"word_embedding_scale", TYPE_V, PORT_VALUE},
            {"position_embedding_scale", TYPE_V, PORT_VALUE},
            {"segment_embedding_scale", TYPE_V, PORT_VALUE | PORT_OPTIONAL},
            {"gamma_scale", TYPE_V, PORT_VALUE}, {"beta_scale", TYPE_V, PORT_VALUE},
            {"word_embedding_zero_point", TYPE_T, PORT_VALUE},
            {"position_embedding_zero_point", TYPE_T, PORT_VALUE},
            {"segment_embedding_zero_point", TYPE_T, PORT_VALUE | PORT_OPTIONAL},
            {"gamma_zero_point", TYPE_T, PORT_VALUE}, {"beta_zero_point", TYPE_T, PORT_VALUE}),
        .outputs = PORTS({"layernorm_out", TYPE_V}, {"mask_index_out", TYPE_U}),
        .types = {[TYPE_T] = {ONNX_BYTES}, [TYPE_U] = {ON_I32}, [TYPE_V] = {ON_F32}},
        .attrs = ATTRS(norm_attrs, NORM_EPSILON),
        .tolerance = SUM_TOLERANCE,
        .infer = infer_embed_norm,
        .prepare = prepare_embed_norm,
        .propose = propose_embed_norm,
    },
    {0},
};

#include "ops/dialects/microsoft/shared/embed_norm.h"

typedef struct {
    norm_attrs norm;
    int64_t mask_index_type;
} attrs;

const op_def microsoft_embed_layer_normalization[] = {
    {
        .name = "EmbedLayerNormalization",
        .summary =
            "LayerNormalization of the sum of each token's word, position and segment embeddings.",
        .notes = EMBED_NORM_NOTES,
        .verified = MICROSOFT_VERIFIED,
        .meaning = "embed_layer_normalization",
        .inputs = PORTS({"input_ids", TYPE_U, .doc = "[batch, sequence]"},
                        {"segment_ids", TYPE_U, PORT_OPTIONAL},
                        {"word_embedding", .doc = "[words, hidden size]"}, {"position_embedding"},
                        {"segment_embedding", TYPE_T, PORT_OPTIONAL}, {"gamma"}, {"beta"},
                        {"mask", TYPE_U, PORT_OPTIONAL},
                        {"position_ids", TYPE_U, PORT_OPTIONAL, "0, 1, 2 and so on if left out"}),
        .outputs = PORTS({"output"}, {"mask_index", TYPE_U, PORT_OPTIONAL},
                         {"embedding_sum", TYPE_T, PORT_OPTIONAL}),
        .types = {[TYPE_T] = {ON_F32 | ON_F16}, [TYPE_U] = {ON_I32}},
        .attrs = ATTRS(attrs, NORM_EPSILON,
                       {ATTR(attrs, mask_index_type, ATTR_INT), .fallback = "1", .max = 1,
                        .doc = "Only onnxruntime's shape inference reads it."}),
        .tolerance = SUM_TOLERANCE,
        .infer = infer_embed_norm,
        .prepare = prepare_embed_norm,
        .propose = propose_embed_norm,
    },
    {0},
};

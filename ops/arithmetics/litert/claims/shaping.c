/* The shape and indexing operators. LiteRT moves more datatypes than TensorFlow Lite. */
#include "ops/core/claim.h"
#include "ops/dialects/tflite/shared/layout.h"

const op_claim litert_shaping_claims[] = {
    {"tflite.BATCH_TO_SPACE_ND", .types = {ON_ALL}},
    {"tflite.BROADCAST_ARGS"},
    {"tflite.BROADCAST_TO", .types = {ON_ALL | ON_C64}},
    {"tflite.DEPTH_TO_SPACE"},
    {"tflite.EXPAND_DIMS"},
    {"tflite.FILL", .types = {ON_ALL | ON_BYTES}},
    {"tflite.GATHER", .types = {TFLITE_NUMBERS | ON_BOOL | ON_F16 | ON_BYTES}},
    {"tflite.GATHER_ND", .types = {TFLITE_NUMBERS | ON_BOOL | ON_F16 | ON_BYTES}},
    {"tflite.MIRROR_PAD", .types = {ON_ALL}},
    {"tflite.PACK"},
    {"tflite.PADV2", .types = {TFLITE_NUMBERS | ON_BOOL | ON_F16, ON_BOOL | ON_SIGNED}},
    {"tflite.RANGE"},
    {"tflite.RANK"},
    {"tflite.REVERSE_V2", .types = {TFLITE_NUMBERS | ON_BOOL | ON_F16}},
    {"tflite.SHAPE"},
    {"tflite.SLICE", .types = {ON_ALL | ON_BYTES}},
    {"tflite.SPACE_TO_BATCH_ND", .types = {ON_ALL}},
    {"tflite.SPACE_TO_DEPTH"},
    {"tflite.SPLIT"},
    {"tflite.SPLIT_V"},
    {"tflite.SQUEEZE"},
    {"tflite.TILE", .types = {ON_ALL | ON_BYTES}},
    {"tflite.UNPACK", .types = {ON_F32 | ON_F16 | TFLITE_CODES | ON_I32 | ON_BOOL}},
    {"tflite.ZEROS_LIKE"},
    {0},
};

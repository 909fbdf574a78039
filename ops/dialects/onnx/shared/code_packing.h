/* What Pack and Unpack have in common. Each `group_size` codes along the axis are the digits of one
 * number, lowest first. The numbers lie end to end in the words, lowest bit first. */
#pragma once

#include "ops/dialects/onnx/shared/onnx.h"

typedef struct {
    int64_t axis, bits, radix, group_size;
    int output_type;
} packing_attrs;

#define PACKING_ATTRS                                                                              \
    {ATTR(packing_attrs, axis, ATTR_INT), .fallback = "-1", .doc = "The axis that is packed."},    \
        {ATTR(packing_attrs, bits, ATTR_INT), .optional = true, .min = 1, .max = 8,                \
         .doc = "The width of a code. Give either this, or radix and group_size."},                \
        {ATTR(packing_attrs, radix, ATTR_INT), .optional = true, .min = 2, .max = 256,             \
         .doc = "Codes are below this."},                                                          \
    {                                                                                              \
        ATTR(packing_attrs, group_size, ATTR_INT),                                                 \
            .optional = true, .min = 1, .max = 62,                                                 \
            .doc = "So many codes make one number in base radix."                                  \
    }

typedef struct {
    int axis;
    uint64_t radix, limit; /* a group's number is below `limit` */
    size_t group_size;
    size_t width, word_bits; /* of a group's number, and of a word */
} code_packing;

/* The first input's rank is known. */
bool read_code_packing(op_ctx *ctx, const op_node *node, dtype word, code_packing *p);

/* How many words hold `codes`, which may be SIZE_UNKNOWN. */
int64_t packed_words(const code_packing *p, int64_t codes);

/* For op_def.propose: sets the attributes but the axis, which it draws for that rank. */
code_packing draft_code_packing(op_draft *draft, int rank, dtype word);

#include <inttypes.h>
#include <string.h>

#include "ops/core/cancel.h"
#include "ops/core/fingerprint.h"
#include "ops/dialects/tflite/shared/moves.h"

enum { SPARSE = 1, DENSE, MOST_BITS = 32, WORK_PER_HASH = 16 };

typedef struct {
    int type;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *seeds = &node->in[0], *input = &node->in[1], *weights = &node->in[2];
    if (!require_rank_between(ctx, seeds, 2, 2) || !require_rank_between(ctx, input, 1, MAX_RANK))
        return false;
    const shape sizes =
        seeds->shape.rank == 2 ? seeds->shape : (shape){2, {SIZE_UNKNOWN, SIZE_UNKNOWN}};
    const int64_t rows = input->shape.rank > 0 ? input->shape.dims[0] : SIZE_UNKNOWN;
    if (sizes.dims[1] > MOST_BITS)
        return fail_shape(ctx, seeds, "hash has rows of %" PRId64 " seeds; give at most %d",
                          sizes.dims[1], MOST_BITS);
    if (rows == 0)
        return fail_shape(ctx, input, "input has no rows; give at least one");
    tensor *out = &node->out[0];
    out->shape.rank = 1;
    node->work = (double)tensor_count(seeds) * ((double)tensor_count(input) + (double)rows);
    return multiply_sizes(ctx, out, sizes.dims[0],
                          ((const attrs *)node->attrs)->type == DENSE ? sizes.dims[1] : 1,
                          &out->shape.dims[0]) &&
           (!tensor_is_present(weights) ||
            require_shape(ctx, weights, &(shape){1, {rows}}, "one for each row of input"));
}

/* `key` has room for the seed and one row. */
static bool is_score_positive(const op_node *node, float seed, char *key, pacer *pace)
{
    const tensor *input = &node->in[1], *weights = &node->in[2];
    const size_t rows = (size_t)input->shape.dims[0], size = tensor_bytes(input) / rows;
    double score = 0;
    memcpy(key, &seed, sizeof seed);
    for (size_t i = 0; i < rows && keep_going(pace, WORK_PER_HASH + size); i++) {
        memcpy(key + sizeof seed, (const char *)input->data + i * size, size);
        const double hash = (double)(int64_t)fingerprint((byte_span){key, sizeof seed + size});
        score += tensor_is_present(weights) ? ((const float *)weights->data)[i] * hash : hash;
    }
    return score > 0;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *seeds = &node->in[0], *input = &node->in[1];
    const size_t functions = (size_t)seeds->shape.dims[0], bits = (size_t)seeds->shape.dims[1];
    const bool is_dense = ((const attrs *)node->attrs)->type == DENSE;
    char *key =
        ctx_alloc(ctx, 1, sizeof(float) + tensor_bytes(input) / (size_t)input->shape.dims[0]);
    uint32_t *out = node->out->data;
    pacer pace = {ctx};
    for (size_t function = 0; key && function < functions && keep_going(&pace, 1); function++) {
        uint32_t signature = 0;
        for (size_t at = function * bits; at < (function + 1) * bits; at++) {
            const bool bit = is_score_positive(node, ((const float *)seeds->data)[at], key, &pace);
            signature = signature << 1 | bit;
            if (is_dense)
                out[at] = bit;
        }
        if (!is_dense)
            out[function] = signature + ((uint32_t)function << bits % MOST_BITS);
    }
    return key && ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    draft->in[0].shape = (shape){2, {rng_between(draft->rng, 1, 3), draft_size(draft) % MOST_BITS}};
    draft->in[1].shape = draft_shape(draft, 1, 3);
    draft->in[2].shape = (shape){1, {draft->in[1].shape.dims[0]}};
}

const op_def tflite_lsh_projection[] = {
    {
        .name = "LSH_PROJECTION",
        .summary = "Bits that are likely to be the same for inputs with many rows in common.",
        .notes = "A seed's bit is set if a sum is positive: that of the fingerprints, by FarmHash, "
                 "of the seed's bytes and each row's. The kernel takes BYTES too, and then hashes "
                 "equal slices of its own buffer, which opserve lacks.",
        .verified = TFLITE_RUN,
        .meaning = "lsh_projection",
        .inputs = PORTS({"hash", TYPE_U, 0, "The seeds, as [functions, bits]."},
                        {"input", TYPE_T, PORT_IGNORES_QUANTIZATION},
                        {"weight", TYPE_U, PORT_OPTIONAL, "A factor for each row of input."}),
        .outputs = PORTS({"output", TYPE_V}),
        .types = {[TYPE_T] = {ON_ALL | ON_C64}, [TYPE_U] = {ON_F32}, [TYPE_V] = {ON_I32}},
        .lacks = LACKS({{ON_F32, ON_BYTES}}),
        .attrs = ATTRS(attrs, {ATTR(attrs, type, ATTR_ENUM), .names = NAMES("", "SPARSE", "DENSE"),
                               .samples = "SPARSE|DENSE",
                               .doc = "DENSE gives each bit. SPARSE gives one number for each "
                                      "function: its index, followed by its bits."}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

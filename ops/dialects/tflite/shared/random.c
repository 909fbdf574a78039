#include "ops/dialects/tflite/shared/random.h"

#include <string.h>

#include "ops/dialects/tflite/shared/resources.h"
#include "ops/kernels/transcendental.h"

enum { PHILOX_ROUNDS = 10 };

/* So many numbers are made at a time, from whole blocks. */
enum { BATCH = 256, PAIRS = BATCH / 2 };

static const uint64_t MULTIPLIERS[] = {0xd2511f53, 0xcd9e8d57};
static const uint32_t KEY_STEPS[] = {0x9e3779b9, 0xbb67ae85};

const attr_def tflite_random_attrs[] = {
    {ATTR(random_options, seed, ATTR_INT), .fallback = "0", .doc = "Its low 32 bits count."},
    {ATTR(random_options, seed2, ATTR_INT), .fallback = "0", .doc = "The same."},
    {0},
};

bool take_random_blocks(op_ctx *ctx, const op_node *node, uint64_t count, random_blocks *blocks)
{
    const random_options *o = node->attrs;
    *blocks = (random_blocks){(uint64_t)(int32_t)o->seed, (uint64_t)(int32_t)o->seed2};
    if (!ctx->session || !ctx->session->memory)
        return true;
    size_t number;
    if (!declare_resource(ctx, "random generator", blocks->key << 32 | (uint32_t)blocks->stream,
                          &number))
        return false;
    op_variable *used = &ctx->session->variables[number];
    if (used->value.tensor.dtype == DT_U64 && tensor_count(&used->value.tensor) == 1)
        blocks->first_block = *(const uint64_t *)used->value.tensor.data;
    uint64_t next = blocks->first_block + count;
    return session_assign(ctx, used, &(tensor){.dtype = DT_U64, .data = &next});
}

void random_block(const random_blocks *blocks, uint64_t index, uint32_t words[WORDS_PER_BLOCK])
{
    const uint64_t counter = blocks->first_block + index;
    uint32_t w[] = {(uint32_t)counter, (uint32_t)(counter >> 32), (uint32_t)blocks->stream,
                    (uint32_t)(blocks->stream >> 32)};
    uint32_t key[] = {(uint32_t)blocks->key, (uint32_t)(blocks->key >> 32)};
    for (int round = 0; round < PHILOX_ROUNDS; round++) {
        const uint64_t first = MULTIPLIERS[0] * w[0], second = MULTIPLIERS[1] * w[2];
        w[0] = (uint32_t)(second >> 32) ^ w[1] ^ key[0];
        w[1] = (uint32_t)second;
        w[2] = (uint32_t)(first >> 32) ^ w[3] ^ key[1];
        w[3] = (uint32_t)first;
        key[0] += KEY_STEPS[0];
        key[1] += KEY_STEPS[1];
    }
    memcpy(words, w, sizeof w);
}

bool infer_random_fill(op_ctx *ctx, op_node *node)
{
    const int_argument sizes = argument_named(node, "shape");
    return require_rank_between(ctx, node->in, 1, 1) &&
           argument_as_shape(ctx, node->out, &sizes, 0, &node->out[0].shape);
}

/* Box and Muller's transform of each pair of uniform numbers, rounded to FP32 at each step. */
static void make_normal(isa set, float numbers[BATCH])
{
    float logs[PAIRS], sines[PAIRS], cosines[PAIRS];
    for (size_t i = 0; i < PAIRS; i++) {
        logs[i] = numbers[2 * i] < 1e-7f ? 1e-7f : numbers[2 * i];
        cosines[i] = (float)(2 * M_PI * numbers[2 * i + 1]);
    }
    KERNEL(set, logarithm)->on[DT_F32](&(row){PAIRS, {logs}, logs});
    KERNEL(set, sine)->on[DT_F32](&(row){PAIRS, {cosines}, sines});
    KERNEL(set, cosine)->on[DT_F32](&(row){PAIRS, {cosines}, cosines});
    for (size_t i = 0; i < PAIRS; i++) {
        const float radius = sqrtf(-2 * logs[i]);
        numbers[2 * i] = sines[i] * radius;
        numbers[2 * i + 1] = cosines[i] * radius;
    }
}

typedef struct {
    const op_node *node;
    isa set;
    random_blocks blocks;
} fill_job;

static void fill_batches(void *state, size_t begin, size_t end, size_t worker)
{
    const fill_job *job = state;
    const size_t count = tensor_count(job->node->out);
    for (size_t first = begin * BATCH; first < end * BATCH; first += BATCH) {
        uint32_t words[BATCH];
        float numbers[BATCH];
        for (size_t i = 0; i < BATCH; i += WORDS_PER_BLOCK)
            random_block(&job->blocks, (first + i) / WORDS_PER_BLOCK, &words[i]);
        for (size_t i = 0; i < BATCH; i++)
            numbers[i] = fraction_of_word(words[i]);
        if (job->node->def->variant == NORMAL_NUMBERS)
            make_normal(job->set, numbers);
        memcpy((float *)job->node->out->data + first, numbers,
               smaller(BATCH, count - first) * sizeof(float));
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const size_t count = tensor_count(node->out);
    fill_job job = {node, ctx->isa};
    return take_random_blocks(ctx, node, parts_of(count, WORDS_PER_BLOCK), &job.blocks) &&
           parallel_for(ctx, parts_of(count, BATCH),
                        (size_t)BATCH / WORDS_PER_BLOCK * WORK_PER_BLOCK, fill_batches, &job);
}

bool prepare_random_fill(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

void draft_seeds(op_draft *draft)
{
    const int64_t reach = draft->is_example ? 9 : (int64_t)1 << 34;
    draft_set_int(draft, "seed", rng_between(draft->rng, 1, reach));
    draft_set_int(draft, "seed2", rng_between(draft->rng, -reach, reach));
}

void propose_random_fill(op_draft *draft)
{
    const shape wanted = draft_shape(draft, 1, MAX_RANK);
    draft_argument(draft, "shape", wanted.dims, (size_t)wanted.rank);
    draft_seeds(draft);
}

#include <string.h>

#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/moves.h"
#include "ops/families/strings.h"

typedef struct {
    int64_t ngram_size, max_skip_size;
    bool include_all_ngrams;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    node->out[0].shape = (shape){1, {SIZE_UNKNOWN}};
    return tensor_count(node->in) > 0 || fail_shape(ctx, node->in, "input is empty; give a string");
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Counts the words, and lists them if `words` is not NULL. The kernel takes a space at the very
 * start for the first letter of a word, and then drops that word unless it is the only one. */
static size_t split(byte_span text, byte_span *words)
{
    size_t count = 0, start = 0;
    for (size_t i = 1; i <= text.size; i++) {
        const bool is_end = i == text.size;
        if (!is_end && !is_space(text.bytes[i]))
            continue;
        const bool is_word = i > start && (is_end || !is_space(text.bytes[start]));
        if (is_word && words)
            words[count] = (byte_span){text.bytes + start, i - start};
        count += is_word;
        start = i + 1;
    }
    return count;
}

/* A walk through the n-grams, in which each comes after those that extend it. */
typedef struct {
    op_ctx *ctx;
    const attrs *attrs;
    const byte_span *words;
    size_t word_count;
    size_t *positions; /* of the current n-gram's words */
    byte_span *gram;   /* those words */
} gram_walk;

/* Whether the word at `position` may come after the first `size` of the n-gram. */
static bool may_follow(const gram_walk *w, size_t size, size_t position)
{
    return size < (size_t)w->attrs->ngram_size && position < w->word_count &&
           (size == 0 || position - w->positions[size - 1] <= (size_t)w->attrs->max_skip_size + 1);
}

/* Counts the n-grams, and writes them if `out` has room. */
static bool walk(const gram_walk *w, const tensor *out, size_t *count)
{
    const size_t most = w->ctx->arena->limit / dtype_size(DT_BYTES); /* more cannot be allocated */
    *count = 0;
    for (size_t size = 0, next = 0; *count <= most && ctx_check_time(w->ctx);) {
        if (may_follow(w, size, next)) {
            w->gram[size] = w->words[next];
            w->positions[size++] = next++;
            continue;
        }
        if (size == 0)
            break;
        if (w->attrs->include_all_ngrams || size == (size_t)w->attrs->ngram_size) {
            if (out->data && !element_join_strings(w->ctx, out->data, *count, w->gram, size,
                                                   (byte_span){" ", 1}))
                return false;
            ++*count;
        }
        next = w->positions[--size] + 1;
    }
    return ctx_check_time(w->ctx);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const attrs *a = node->attrs;
    const byte_span text = tensor_string(node->in, 0);
    const size_t word_count = split(text, NULL), size = (size_t)a->ngram_size;
    tensor *out = node->out;
    out->shape = (shape){1, {0}};
    if (word_count < size)
        return tensor_allocate(ctx, out);
    byte_span *words = ctx_alloc(ctx, word_count, sizeof *words);
    const gram_walk w = {ctx,
                         a,
                         words,
                         word_count,
                         ctx_alloc(ctx, size, sizeof(size_t)),
                         ctx_alloc(ctx, size, sizeof(byte_span))};
    if (!ctx_check_memory(ctx))
        return false;
    split(text, words);
    size_t count;
    out->data = NULL;
    if (!walk(&w, out, &count))
        return false;
    out->shape.dims[0] = (int64_t)count;
    return tensor_allocate(ctx, out) && walk(&w, out, &count);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    static const char *const sentences[] = {"the quick brown fox", " a  b\tc d e f ", " lone",
                                            "one two three four five six seven", ""};
    const char *text =
        sentences[draft->is_example ? 0 : rng_between(draft->rng, 0, COUNT_OF(sentences) - 1)];
    draft->in[0].shape = (shape){1, {1}};
    if (tensor_allocate(draft->ctx, draft->in))
        element_set_string(draft->ctx, draft->in[0].data, 0, (byte_span){text, strlen(text)});
}

const op_def tflite_skip_gram[] = {
    {
        .name = "SKIP_GRAM",
        .summary = "The n-grams of a sentence's words, which may skip some.",
        .notes = "Only the first string is read. A sentence with fewer words than ngram_size "
                 "gives nothing. If it starts with one space, it loses its first word, as in the "
                 "kernel.",
        .verified = TFLITE_RUN,
        .meaning = "skip_gram",
        .traits = OP_SIZES_OUTPUTS,
        .inputs = PORTS({"input"}),
        .outputs = PORTS({"output"}),
        .types[TYPE_T] = {ON_BYTES},
        .attrs = ATTRS(
            attrs,
            {ATTR(attrs, ngram_size, ATTR_INT), .min = 1, .max = INT32_MAX, .samples = "2|1|3"},
            {ATTR(attrs, max_skip_size, ATTR_INT), .fallback = "0", .max = INT32_MAX,
             .samples = "0|1|2", .doc = "The most words between two neighbours."},
            {ATTR(attrs, include_all_ngrams, ATTR_BOOL), .fallback = "0",
             .doc = "Gives the shorter ones too."}),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

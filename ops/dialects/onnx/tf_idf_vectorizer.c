#include <string.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/axes.h"
#include "ops/families/clearing.h"
#include "ops/families/key_index.h"
#include "ops/kernels/nan.h"

enum { MODE_TF, MODE_IDF, MODE_TFIDF };

typedef struct {
    int mode;
    int64_t min_gram_length, max_gram_length, max_skip_count;
    int_list ngram_counts, ngram_indexes, pool_int64s;
    const tensor *pool_strings;
    real_list weights;
} attrs;

static tensor pool_of(const attrs *a)
{
    if (a->pool_strings)
        return *a->pool_strings;
    return (tensor){.dtype = DT_I64,
                    .shape = {1, {(int64_t)a->pool_int64s.count}},
                    .data = (void *)a->pool_int64s.values};
}

/* Where the n-grams of `length` items start in the pool. They end where the next start. */
static size_t pool_start(const attrs *a, size_t length)
{
    const tensor pool = pool_of(a);
    return length <= a->ngram_counts.count ? (size_t)a->ngram_counts.values[length - 1]
                                           : tensor_count(&pool);
}

static bool check_pool(op_ctx *ctx, const op_node *node)
{
    const attrs *a = node->attrs;
    const dtype wanted = node->in[0].dtype == DT_BYTES ? DT_BYTES : DT_I64;
    const char *name = wanted == DT_BYTES ? "pool_strings" : "pool_int64s";
    if (pool_of(a).dtype != wanted || !node_has_attr(node, name))
        return fail_attribute(ctx, name, "X is %s; give %s, and no other pool",
                              dtype_name(node->in[0].dtype), name);
    size_t grams = 0;
    for (size_t length = 1; length <= a->ngram_counts.count; length++) {
        const size_t start = pool_start(a, length), end = pool_start(a, length + 1);
        if (end < start || (end - start) % length != 0)
            return fail_attribute(ctx, "ngram_counts",
                                  "items %zu to %zu of the pool are no whole n-grams of %zu", start,
                                  end, length);
        grams += (end - start) / length;
    }
    return grams <= a->ngram_indexes.count ||
           fail_attribute(ctx, "ngram_indexes", "the pool has %zu n-grams; give an index for each",
                          grams);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    if (a->min_gram_length > a->max_gram_length ||
        (size_t)a->max_gram_length > a->ngram_counts.count)
        return fail_attribute(ctx, "max_gram_length",
                              "give one from min_gram_length to %zu, the length of ngram_counts",
                              a->ngram_counts.count);
    int64_t width = 0;
    for (size_t i = 0; i < a->ngram_indexes.count; i++)
        width = a->ngram_indexes.values[i] < width ? width : a->ngram_indexes.values[i] + 1;
    if (a->weights.count > 0 && a->weights.count != a->ngram_indexes.count)
        return fail_attribute(ctx, "weights", "ngram_indexes has %zu entries; give as many",
                              a->ngram_indexes.count);
    shape *out = &node->out[0].shape;
    *out = node->in[0].shape;
    out->rank = out->rank == 0 ? 1 : out->rank;
    if (out->rank > 0)
        out->dims[out->rank - 1] = width;
    const double length = (double)size_from_end(&node->in->shape, 0);
    node->work = (double)tensor_count(node->in) * fmin((double)a->max_skip_count + 1, length) *
                 (double)a->max_gram_length;
    return require_rank_between(ctx, node->in, 0, 2) && check_pool(ctx, node);
}

/* Each item becomes a token: the position at which the pool first has it. An n-gram is then looked
 * up by the bytes of its tokens. */
typedef struct {
    key_index items, grams;
} vocabulary;

static size_t token_of(const vocabulary *v, const tensor *t, size_t index, pacer *pace)
{
    if (t->dtype == DT_BYTES)
        return key_index_find(&v->items, tensor_string(t, index), pace);
    const int64_t number = tensor_integer(t, index);
    return key_index_find(&v->items, (byte_span){(const char *)&number, sizeof number}, pace);
}

static size_t *tokens_of(op_ctx *ctx, const vocabulary *v, const tensor *t)
{
    const size_t count = tensor_count(t);
    size_t *tokens = ctx_alloc(ctx, count, sizeof *tokens);
    pacer pace = {ctx};
    for (size_t i = 0; tokens && i < count; i++)
        tokens[i] = token_of(v, t, i, &pace);
    return ctx_check_time(ctx) ? tokens : NULL;
}

static byte_span gram_bytes(const size_t *tokens, size_t length)
{
    return (byte_span){(const char *)tokens, length * sizeof *tokens};
}

static void count_gram(const attrs *a, size_t gram, float *counts)
{
    const bool is_weighed = a->mode != MODE_TF && a->weights.count > 0;
    const float weight = is_weighed ? (float)a->weights.values[gram] : 1;
    float *count = &counts[a->ngram_indexes.values[gram]];
    *count = settled_f32(a->mode == MODE_IDF ? weight : *count + weight);
}

/* `gram` has room for the longest. A single item counts once, not once for each distance. */
static void count_row(const attrs *a, const vocabulary *v, const size_t *tokens, size_t count,
                      size_t *gram, float *counts, pacer *pace)
{
    const size_t farthest = smaller((size_t)a->max_skip_count + 1, count);
    for (size_t distance = 1; distance <= farthest; distance++) {
        for (size_t start = 0; start < count && keep_going(pace, 1); start++) {
            size_t length = 0;
            for (size_t at = start; at < count && length < (size_t)a->max_gram_length;
                 at += distance) {
                gram[length++] = tokens[at];
                if (length < (size_t)a->min_gram_length || (length == 1 && distance > 1))
                    continue;
                const size_t found = key_index_find(&v->grams, gram_bytes(gram, length), pace);
                if (found != SIZE_MAX)
                    count_gram(a, found, counts);
            }
        }
        if (!keep_going(pace, 1))
            return;
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const attrs *a = node->attrs;
    const size_t length = (size_t)size_from_end(&node->in->shape, 0);
    const size_t width = (size_t)size_from_end(&node->out->shape, 0),
                 count = tensor_count(node->out);
    const size_t *tokens = tokens_of(ctx, state, node->in);
    size_t *gram = ctx_alloc(ctx, (size_t)a->max_gram_length, sizeof *gram);
    if (!tokens || !gram || !clear_tensor(ctx, node->out))
        return false;
    float *out = node->out->data;
    pacer pace = {ctx};
    for (size_t line = 0; line < count / width && keep_going(&pace, 1); line++)
        count_row(a, state, tokens + line * length, length, gram, out + line * width, &pace);
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    const tensor pool = pool_of(a);
    vocabulary *v = ctx_alloc(ctx, 1, sizeof *v);
    tensor grams = {.dtype = DT_BYTES, .shape = {1, {(int64_t)a->ngram_indexes.count}}};
    const size_t *tokens =
        v && key_index_build(ctx, &pool, &v->items) ? tokens_of(ctx, v, &pool) : NULL;
    if (!tokens || !tensor_allocate(ctx, &grams))
        return false;
    size_t count = 0;
    for (size_t length = 1; length <= a->ngram_counts.count; length++)
        for (size_t at = pool_start(a, length); at < pool_start(a, length + 1); at += length)
            if (!element_set_string(ctx, grams.data, count++, gram_bytes(tokens + at, length)))
                return false;
    grams.shape.dims[0] = (int64_t)count;
    *plan = (op_plan){v, execute};
    return key_index_build(ctx, &grams, &v->grams);
}

/* The pool has two single items, two pairs and a triple. */
static void propose(op_draft *draft)
{
    static const int64_t items[] = {0, 2, 0, 1, 1, 1, 1, 0, 2};
    static const char *const words[] = {"one", "two", "three"};
    tensor *in = draft->in, *pool = ctx_alloc(draft->ctx, 1, sizeof *pool);
    in->shape = draft_shape(draft, 1, 2);
    draft_values(draft, in, 0, 2);
    draft_set_text(draft, "ngram_counts", "0,2,6");
    draft_set_text(draft, "ngram_indexes", rng_one_in(draft->rng, 2) ? "0,1,2,3,4" : "3,0,4,1,2");
    if (in->dtype != DT_BYTES || !pool) {
        draft_set_ints(draft, "pool_int64s", items, COUNT_OF(items));
        return;
    }
    *pool = (tensor){.dtype = DT_BYTES, .shape = {1, {COUNT_OF(items)}}};
    if (!tensor_allocate(draft->ctx, pool))
        return;
    for (size_t i = 0; i < COUNT_OF(items); i++)
        element_set_string(draft->ctx, pool->data, i,
                           (byte_span){words[items[i]], strlen(words[items[i]])});
    draft_set(draft, (attr_value){"pool_strings", VALUE_TENSOR, .tensor = pool});
}

const op_def onnx_tf_idf_vectorizer[] = ONNX_VERSIONS(
    (SINCE(9, ON_I32 | ON_I64 | ON_BYTES)), .name = "TfIdfVectorizer",
    .summary = "How often each n-gram of a pool occurs in each row.",
    .notes = "As in onnxruntime, weights go by the pool's order, and TFIDF adds one for each "
             "occurrence. Of equal n-grams in the pool, the first counts.",
    .verified = ONNX_VERIFIED, .meaning = "ngram_counts",
    .inputs = PORTS({"X", .doc = "One row of items, or a matrix of them."}),
    .outputs = PORTS({"Y", TYPE_U}), .types[TYPE_U] = {ON_F32},
    .attrs = ATTRS(
        attrs,
        {ATTR(attrs, mode, ATTR_ENUM), .names = NAMES("TF", "IDF", "TFIDF"),
         .doc = "The count, the weight if there is any occurrence, or their product."},
        {ATTR(attrs, min_gram_length, ATTR_INT), .min = 1, .max = INT32_MAX, .samples = "1|2"},
        {ATTR(attrs, max_gram_length, ATTR_INT), .min = 1, .max = INT32_MAX, .samples = "2|1|3"},
        {ATTR(attrs, max_skip_count, ATTR_INT), .max = INT32_MAX, .samples = "0|1|3",
         .doc = "The most items between an n-gram's own, which lie evenly apart."},
        {ATTR(attrs, ngram_counts, ATTR_INTS), .max = INT64_MAX,
         .doc = "Where the pool's single items start, where its pairs do, and so on."},
        {ATTR(attrs, ngram_indexes, ATTR_INTS), .max = INT32_MAX,
         .doc = "The output's column for each n-gram."},
        {ATTR(attrs, pool_int64s, ATTR_INTS), .optional = true},
        {ATTR(attrs, pool_strings, ATTR_TENSOR), .optional = true, .doc = "Of BYTES."},
        {ATTR(attrs, weights, ATTR_REALS), .optional = true, .samples = "0.1,2,1.7,0.25,3"}),
    .infer = infer, .prepare = prepare, .propose = propose);

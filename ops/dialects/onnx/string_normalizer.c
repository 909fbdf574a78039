#include <limits.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/axes.h"
#include "ops/families/key_index.h"

enum { CASE_KEPT, CASE_LOWER, CASE_UPPER };

/* In UTF-8, the other case of a letter is at most half as long again. */
enum { MOST_GROWTH = 2 };

typedef struct {
    int case_change_action;
    bool is_case_sensitive;
    const char *locale;
    const tensor *stopwords;
} attrs;

/* Each character goes through the locale's conversions. */
enum { WORK_OF_A_STRING = 100 };

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *stopwords = ((const attrs *)node->attrs)->stopwords;
    shape *out = &node->out[0].shape;
    *out = node->in[0].shape;
    node->work = (double)tensor_count(node->in) * WORK_OF_A_STRING;
    if (stopwords && stopwords->dtype != DT_BYTES)
        return fail_attribute(ctx, "stopwords", "stopwords is %s; give a tensor of BYTES",
                              dtype_name(stopwords->dtype));
    if (!require_rank_between(ctx, node->in, 1, 2))
        return false;
    if (out->rank == 2 && out->dims[0] != 1 && out->dims[0] != SIZE_UNKNOWN)
        return fail_shape(ctx, node->in, "X has shape %s; give one row", shape_phrase(out).text);
    if (out->rank != RANK_UNKNOWN)
        out->dims[out->rank - 1] = SIZE_UNKNOWN;
    return true;
}

/* Under a locale of UTF-8. */
static bool change_string(op_ctx *ctx, int action, const tensor *from, size_t index, void *to)
{
    const byte_span text = tensor_string(from, index);
    const arena_mark before = ctx->arena->top;
    char *changed = ctx_alloc(ctx, MOST_GROWTH, text.size + MB_LEN_MAX);
    mbstate_t reading = {0}, writing = {0};
    size_t size = 0;
    for (size_t at = 0; changed && at < text.size;) {
        wchar_t letter;
        const size_t length = mbrtowc(&letter, text.bytes + at, text.size - at, &reading);
        if (length > text.size - at)
            return fail_data(ctx, from, "string %zu is not UTF-8, so its case cannot change",
                             index);
        at += length > 0 ? length : 1; /* 0 stands for a zero byte */
        const wint_t other = (action == CASE_LOWER ? towlower : towupper)((wint_t)letter);
        size += wcrtomb(changed + size, (wchar_t)other, &writing);
    }
    const bool is_set = changed && element_set_string(ctx, to, index, (byte_span){changed, size});
    arena_rewind(ctx->arena, before);
    return is_set && ctx_check_time(ctx);
}

static bool change_case(op_ctx *ctx, int action, const tensor *from, tensor *to)
{
    *to = *from;
    if (action == CASE_KEPT)
        return true;
    if (!tensor_allocate(ctx, to))
        return false;
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!unicode)
        return fail(ctx, ERR_UNSUPPORTED, "", "this system lacks the locale C.UTF-8; install it");
    locale_t usual = uselocale(unicode);
    bool done = true;
    for (size_t i = 0; done && i < tensor_count(from); i++)
        done = change_string(ctx, action, from, i, to->data);
    uselocale(usual);
    freelocale(unicode);
    return done;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const attrs *a = node->attrs;
    const key_index *stopwords = state;
    const size_t count = tensor_count(node->in);
    tensor compared, changed, *out = node->out;
    uint64_t *kept = ctx_zeroed(ctx, count + 1, sizeof *kept);
    const int folding = a->is_case_sensitive || !stopwords ? CASE_KEPT : CASE_LOWER;
    if (!kept || !change_case(ctx, folding, node->in, &compared) ||
        !change_case(ctx, a->case_change_action, node->in, &changed))
        return false;
    int64_t size = 0;
    pacer pace = {ctx};
    for (size_t i = 0; i < count && keep_going(&pace, 1); i++)
        if (!stopwords || key_index_find(stopwords, tensor_string(&compared, i), &pace) == SIZE_MAX)
            memcpy(&kept[size++], (const uint64_t *)changed.data + i, sizeof *kept);
    out->shape = node->in[0].shape;
    out->shape.dims[out->shape.rank - 1] = size > 0 ? size : 1;
    out->data = kept;
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    plan->execute = execute;
    if (!a->stopwords)
        return true;
    key_index *index = ctx_alloc(ctx, 1, sizeof *index);
    tensor words;
    plan->state = index;
    return index &&
           change_case(ctx, a->is_case_sensitive ? CASE_KEPT : CASE_LOWER, a->stopwords, &words) &&
           key_index_build(ctx, &words, index);
}

static void propose(op_draft *draft)
{
    const int64_t count = draft_size(draft);
    draft->in[0].shape = rng_one_in(draft->rng, 2) ? (shape){1, {count}} : (shape){2, {1, count}};
    draft_set_text(draft, "locale", "C.UTF-8");
    tensor *words = ctx_alloc(draft->ctx, 1, sizeof *words);
    if (!words || rng_one_in(draft->rng, 4))
        return;
    *words = (tensor){.dtype = DT_BYTES, .shape = {1, {rng_between(draft->rng, 1, 2)}}};
    draft_values(draft, words, 0, 0);
    draft_set(draft, (attr_value){"stopwords", VALUE_TENSOR, .tensor = words});
}

const op_def onnx_string_normalizer[] = ONNX_VERSIONS(
    (SINCE(10, ON_BYTES)), .name = "StringNormalizer",
    .summary = "The strings that are no stop words, perhaps in another letter case.",
    .notes = "If none is left, it gives one empty string. Letters change one for one, by "
             "Unicode's simple mapping, whatever the locale.",
    .verified = ONNX_VERIFIED, .meaning = "string_normalizer", .traits = OP_SIZES_OUTPUTS,
    .inputs = PORTS({"X", .doc = "A list, or a matrix of one row."}), .outputs = PORTS({"Y"}),
    .attrs = ATTRS(attrs,
                   {ATTR(attrs, case_change_action, ATTR_ENUM),
                    .names = NAMES("NONE", "LOWER", "UPPER"), .fallback = "NONE"},
                   {ATTR(attrs, is_case_sensitive, ATTR_BOOL), .fallback = "0",
                    .doc = "In looking for stop words."},
                   {ATTR(attrs, locale, ATTR_TEXT), .optional = true, .doc = "Not read."},
                   {ATTR(attrs, stopwords, ATTR_TENSOR), .optional = true, .doc = "Of BYTES."}),
    .infer = infer, .prepare = prepare, .propose = propose);

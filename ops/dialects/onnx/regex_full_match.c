#include "ops/core/draft.h"
#include "ops/core/regex.h"
#include "ops/dialects/onnx/shared/onnx.h"

typedef struct {
    const char *pattern;
} attrs;

/* Matching changes it, so each run has its own. */
static regex *compile(op_ctx *ctx, const op_node *node)
{
    return regex_compile_whole(ctx, ((const attrs *)node->attrs)->pattern, "/attributes/pattern");
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const arena_mark before = ctx->arena->top;
    const bool is_valid = compile(ctx, node) != NULL;
    arena_rewind(ctx->arena, before);
    return is_valid && infer_like_input(ctx, node);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    regex *pattern = compile(ctx, node);
    for (size_t i = 0, count = tensor_count(node->in); pattern && i < count; i++) {
        byte_span match;
        if (!regex_search(pattern, tensor_string(node->in, i), &match))
            return false;
        ((uint8_t *)node->out->data)[i] = match.bytes != NULL;
    }
    return pattern != NULL;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    static const char *const patterns[] = {
        "t\\w+",        "one|two",       ".",           ".{3,5}",           "(?:one ?)+?(two)?",
        "[^a-m]*",      "\\bone\\b.*",   "[\\sa-c]+",   "gr(?P<v>ö|o)ß?e",  "\\D\\W.*\\x22",
        "o\\Bne$|^\\z", "[[:upper:]]..", "\\S\\S\\S.?", "(t|th)[we-r]{2,}", ""};
    const int64_t last = draft->is_example ? 0 : (int64_t)COUNT_OF(patterns) - 1;
    draft_set_text(draft, "pattern", patterns[rng_between(draft->rng, 0, last)]);
}

const op_def onnx_regex_full_match[] = ONNX_VERSIONS(
    (SINCE(20, ON_BYTES)), .name = "RegexFullMatch",
    .summary = "Whether each whole string matches a regular expression.",
    .notes = "The pattern has RE2's syntax. opserve lacks its flags, its Unicode classes, \\Q, and "
             "characters beyond ASCII within brackets. With its repetitions written out, a "
             "pattern may have about 1,000 parts.",
    .verified = ONNX_VERIFIED, .meaning = "regex_match", .inputs = PORTS({"X"}),
    .outputs = PORTS({"Y", TYPE_U}), .types[TYPE_U] = {ON_BOOL},
    .attrs = ATTRS(attrs, {ATTR(attrs, pattern, ATTR_TEXT)}), .infer = infer, .prepare = prepare,
    .propose = propose);

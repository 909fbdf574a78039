#include "ops/dialects/onnx/shared/equation.h"

#include <inttypes.h>
#include <string.h>

#include "ops/families/convolution.h"

enum { FIRST_UPPER = MAX_RANK, FIRST_LOWER = FIRST_UPPER + 26 };

#define fail_equation(ctx, ...) fail_attribute(ctx, "equation", __VA_ARGS__)

/* One side of a comma or of the arrow, as written. */
typedef struct {
    subscripts letters;
    int ellipsis_at; /* how many letters come before it, or -1 */
} term;

/* Moves `text` to the comma, arrow or end that follows. */
static bool read_term(op_ctx *ctx, const char **text, term *t)
{
    *t = (term){.ellipsis_at = -1};
    for (; **text && **text != ',' && strncmp(*text, "->", 2) != 0; ++*text) {
        const char c = **text;
        const bool is_lower = c >= 'a' && c <= 'z', is_upper = c >= 'A' && c <= 'Z';
        if (t->ellipsis_at < 0 && strncmp(*text, "...", 3) == 0) {
            t->ellipsis_at = t->letters.rank;
            *text += 2;
        } else if ((is_lower || is_upper) && t->letters.rank < MAX_RANK) {
            t->letters.labels[t->letters.rank++] =
                (unsigned char)(is_lower ? FIRST_LOWER + c - 'a' : FIRST_UPPER + c - 'A');
        } else if (c != ' ') {
            return fail_equation(
                ctx, "equation goes wrong at %s; give a term up to %d letters and one '...'",
                quoted(*text).text, MAX_RANK);
        }
    }
    return true;
}

/* With `hidden` axes in place of the ellipsis. They fit MAX_RANK. */
static subscripts expanded(const term *t, int hidden)
{
    subscripts s = {0};
    for (int i = 0; i <= t->letters.rank; i++) {
        for (int k = 0; i == t->ellipsis_at && k < hidden; k++)
            s.labels[s.rank++] = (unsigned char)(MAX_RANK - hidden + k);
        if (i < t->letters.rank)
            s.labels[s.rank++] = t->letters.labels[i];
    }
    return s;
}

/* A label's axes must be equal within one operand, and broadcast between operands. */
static bool merge_sizes(op_ctx *ctx, const tensor *t, const subscripts *s, equation *e)
{
    for (int axis = 0; axis < s->rank; axis++) {
        const int64_t own = t->shape.dims[axis];
        int64_t *size = &e->sizes[s->labels[axis]], clash = own != 1 && *size != 1 ? *size : own;
        for (int earlier = 0; earlier < axis; earlier++)
            if (s->labels[earlier] == s->labels[axis] && sizes_differ(t->shape.dims[earlier], own))
                clash = t->shape.dims[earlier];
        if (sizes_differ(clash, own))
            return fail_shape(ctx, t,
                              "%s has size %" PRId64 " on axis %d, but its label has size %" PRId64
                              " elsewhere; give equal sizes",
                              t->name, own, axis, clash);
        if (*size == 1 || (*size == SIZE_UNKNOWN && own != 1))
            *size = own;
    }
    return true;
}

/* `uses` counts each label's axes. */
static bool read_operand(op_ctx *ctx, const tensor *t, const char **text, subscripts *s,
                         size_t uses[LABEL_COUNT])
{
    term written;
    if (!read_term(ctx, text, &written))
        return false;
    const int hidden = t->shape.rank - written.letters.rank;
    if (hidden < 0 || (hidden > 0 && written.ellipsis_at < 0))
        return fail_shape(ctx, t,
                          "%s has rank %d, but its term has %d letters; give one for each axis",
                          t->name, t->shape.rank, written.letters.rank);
    *s = expanded(&written, hidden);
    for (int axis = 0; axis < s->rank; axis++)
        uses[s->labels[axis]]++;
    return true;
}

static bool refuse_rank(op_ctx *ctx)
{
    return fail_key(ctx, ERR_UNSUPPORTED, "/attributes", "equation",
                    "the output would have more than %d axes, which opserve lacks; give fewer",
                    MAX_RANK);
}

static bool imply_output(op_ctx *ctx, const size_t uses[LABEL_COUNT], subscripts *output)
{
    for (int label = 0; label < LABEL_COUNT; label++) {
        if (label < FIRST_UPPER ? uses[label] == 0 : uses[label] != 1)
            continue;
        if (output->rank == MAX_RANK)
            return refuse_rank(ctx);
        output->labels[output->rank++] = (unsigned char)label;
    }
    return true;
}

static bool read_output(op_ctx *ctx, const char *text, const size_t uses[LABEL_COUNT],
                        subscripts *output)
{
    term written;
    if (!read_term(ctx, &text, &written))
        return false;
    int hidden = 0;
    for (int label = 0; written.ellipsis_at >= 0 && label < FIRST_UPPER; label++)
        hidden += uses[label] > 0;
    if (written.letters.rank + hidden > MAX_RANK)
        return refuse_rank(ctx);
    *output = expanded(&written, hidden);
    label_set seen = 0;
    bool is_sound = *text == '\0';
    for (int axis = 0; axis < output->rank; axis++) {
        const int label = output->labels[axis];
        is_sound &= uses[label] > 0 && !(seen & label_bit(label));
        seen |= label_bit(label);
    }
    return is_sound ||
           fail_equation(ctx,
                         "the equation's output is unsound; give one term, of different letters "
                         "that the inputs have");
}

bool read_equation(op_ctx *ctx, const op_node *node, const char *text, equation *e)
{
    *e = (equation){ctx_alloc(ctx, node->input_count, sizeof(subscripts))};
    if (!e->operands)
        return false;
    for (int label = 0; label < LABEL_COUNT; label++)
        e->sizes[label] = 1;
    size_t terms = 1, uses[LABEL_COUNT] = {0};
    for (const char *c = text; *c && *c != '>'; c++)
        terms += *c == ',';
    if (terms != node->input_count)
        return fail_equation(ctx, "equation has %zu term%s for %zu input%s; give one for each",
                             terms, plural(terms), node->input_count, plural(node->input_count));
    for (size_t i = 0; i < terms; i++) {
        text += i > 0;
        if (!read_operand(ctx, &node->in[i], &text, &e->operands[i], uses) ||
            !merge_sizes(ctx, &node->in[i], &e->operands[i], e))
            return false;
    }
    return *text ? read_output(ctx, text + strlen("->"), uses, &e->output)
                 : imply_output(ctx, uses, &e->output);
}

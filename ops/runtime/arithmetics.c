#include "ops/runtime/arithmetics.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "ops/core/draft.h"

#define ARITHMETIC(folder) extern const arithmetic_def folder##_arithmetic;
#include "generated/arithmetics.inc"
#undef ARITHMETIC

#define CLAIMS(folder, file) extern const op_claim folder##_##file##_claims[];
#include "generated/claims.inc"
#undef CLAIMS

static const arithmetic_def *arithmetics[] = {
    &reference_arithmetic,
#define ARITHMETIC(folder) &folder##_arithmetic,
#include "generated/arithmetics.inc"
#undef ARITHMETIC
};

/* One file of an arithmetic's claims. */
typedef struct {
    const arithmetic_def *arithmetic;
    const op_claim *claims; /* ending with a NULL name */
} claim_file;

static const claim_file claim_files[] = {
#define CLAIMS(folder, file) {&folder##_arithmetic, folder##_##file##_claims},
#include "generated/claims.inc"
#undef CLAIMS
};

enum {
#define OPERATOR(dialect, file) COUNTED_##dialect##_##file,
#include "generated/operators.inc"
#undef OPERATOR
    OPERATOR_COUNT
};

static const char *names[COUNT_OF(arithmetics) + 1];
static claim_line lines[COUNT_OF(arithmetics)][OPERATOR_COUNT];

static int by_order(const void *a, const void *b)
{
    const arithmetic_def *first = *(const arithmetic_def *const *)a;
    const arithmetic_def *second = *(const arithmetic_def *const *)b;
    return first->order != second->order ? first->order - second->order
                                         : strcmp(first->name, second->name);
}

static claim_line *line_of(const arithmetic_def *arithmetic, const op_entry *op)
{
    size_t index = 0;
    while (index + 1 < COUNT_OF(arithmetics) && arithmetics[index] != arithmetic)
        index++;
    return &lines[index][op - registry_at(0)];
}

/* A parent need not have all that its children claim. */
static void add_parents(const arithmetic_def *arithmetic, const op_entry *op)
{
    claim_line *line = line_of(arithmetic, op);
    for (size_t i = 0; i < MAX_PARENTS && arithmetic->parents[i]; i++) {
        const claim_line *parent = line_of(arithmetic->parents[i], op);
        if (parent->count > 0 && !parent->claims[0]->is_not_inherited)
            line->claims[line->count++] = parent->claims[0];
    }
}

static void share_claims(const arithmetic_def *arithmetic)
{
    static const op_claim as_in_parents = {0};
    for (size_t i = 0; i < registry_total(); i++) {
        const op_entry *op = registry_at(i);
        if (line_of(arithmetic, op)->count > 0 || line_of(arithmetic->parents[0], op)->count == 0)
            continue;
        *line_of(arithmetic, op) = (claim_line){1, {&as_in_parents}};
        add_parents(arithmetic, op);
    }
}

static void index_claims(void)
{
    qsort(arithmetics, COUNT_OF(arithmetics), sizeof(const arithmetic_def *), by_order);
    for (size_t i = 0; i < COUNT_OF(arithmetics); i++)
        names[i] = arithmetics[i]->name;
    for (const claim_file *file = claim_files; file < claim_files + COUNT_OF(claim_files); file++) {
        for (const op_claim *claim = file->claims; claim->op; claim++) {
            const op_entry *op = registry_lookup(claim->op);
            /* A mistake in the source, which fails every test: a misspelt or repeated name. */
            if (!op || line_of(file->arithmetic, op)->count > 0)
                abort();
            *line_of(file->arithmetic, op) = (claim_line){1, {claim}};
        }
    }
    for (const claim_file *file = claim_files; file < claim_files + COUNT_OF(claim_files); file++)
        for (const op_claim *claim = file->claims; claim->op; claim++)
            add_parents(file->arithmetic, registry_lookup(claim->op));
    for (size_t i = 0; i < COUNT_OF(arithmetics); i++)
        if (arithmetics[i]->shares_claims)
            share_claims(arithmetics[i]);
}

static void index_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_claims);
}

size_t arithmetic_count(void)
{
    return COUNT_OF(arithmetics);
}

const arithmetic_def *arithmetic_at(size_t index)
{
    index_once();
    return arithmetics[index];
}

const arithmetic_def *arithmetic_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(arithmetics); i++)
        if (strcmp(arithmetic_at(i)->name, name) == 0)
            return arithmetic_at(i);
    return NULL;
}

const char *const *arithmetic_names(void)
{
    index_once();
    return names;
}

const claim_line *arithmetic_claim(const arithmetic_def *arithmetic, const op_entry *op)
{
    if (arithmetic == &reference_arithmetic)
        return NULL;
    index_once();
    const claim_line *line = line_of(arithmetic, op);
    return line->count > 0 ? line : NULL;
}

bool op_has_arithmetic(const op_entry *op, const arithmetic_def *arithmetic)
{
    return arithmetic == &reference_arithmetic || arithmetic_claim(arithmetic, op);
}

static phrase offered_arithmetics(const op_entry *op, const op_def *def)
{
    const char *offered[COUNT_OF(arithmetics) + 1];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(arithmetics); i++)
        if (op_has_arithmetic(op, arithmetic_at(i)))
            offered[count++] = arithmetic_at(i)->name;
    if (def->rescales)
        offered[count++] = CUSTOM_ARITHMETIC_NAME;
    phrase list = {0};
    for (size_t i = 0; i < count; i++)
        phrase_add_item(&list, i, count, "or", offered[i]);
    return list;
}

bool bind_arithmetic(op_ctx *ctx, const op_entry *op, op_node *node)
{
    const arithmetic_def *base = arithmetic_base(&node->arithmetic);
    const bool has_base = op_has_arithmetic(op, base);
    node->claim = arithmetic_claim(base, op);
    if (has_base && (node->def->rescales || !arithmetic_needs_multiplier(&node->arithmetic)))
        return true;
    return fail(ctx, ERR_UNSUPPORTED, "/arithmetic",
                "opserve cannot reproduce the %s arithmetic for it; give %s",
                has_base ? CUSTOM_ARITHMETIC_NAME : base->name,
                offered_arithmetics(op, node->def).text);
}

bool infer_as_claimed(op_ctx *ctx, op_node *node)
{
    const claim_line *line = node->claim;
    for (size_t i = 0; line && i < line->count; i++)
        if (line->claims[i]->infer)
            return line->claims[i]->infer(ctx, node);
    return node->def->infer(ctx, node);
}

bool prepare_as_claimed(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const claim_line *line = node->claim;
    for (size_t i = 0; line && i < line->count; i++) {
        const op_claim *claim = line->claims[i];
        if (claim->prepare && (!claim->takes || claim->takes(node)))
            return claim->prepare(ctx, node, plan);
    }
    return node->def->prepare(ctx, node, plan);
}

void propose_as_claimed(const op_entry *op, op_draft *draft)
{
    const claim_line *line = arithmetic_claim(arithmetic_base(&draft->call.arithmetic), op);
    for (size_t i = 0; line && i < line->count; i++) {
        if (line->claims[i]->propose) {
            line->claims[i]->propose(draft);
            return;
        }
    }
    if (draft->def->propose)
        draft->def->propose(draft);
}

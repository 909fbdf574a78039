#include "ops/runtime/registry.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ops/runtime/operator_advice.h"
#include "ops/runtime/versions.h"

#define OPERATOR(dialect, file)                                                                    \
    extern const op_dialect dialect##_dialect;                                                     \
    extern const op_def dialect##_##file[];
#include "generated/operators.inc"
#undef OPERATOR

static op_entry entries[] = {
#define OPERATOR(dialect, file) {&dialect##_dialect, #file, dialect##_##file},
#include "generated/operators.inc"
#undef OPERATOR
};

/* A name too long for the key matches nothing: no entry's key fills it. */
static void fold(const char *name, char *key, size_t size)
{
    size_t length = 0;
    for (; *name && length + 1 < size; name++)
        if (*name != '_')
            key[length++] = (char)tolower((unsigned char)*name);
    key[length] = '\0';
}

static int by_key(const void *a, const void *b)
{
    return strcmp(((const op_entry *)a)->key, ((const op_entry *)b)->key);
}

static bool uses_session(const op_entry *op)
{
    return (op->versions->traits & OP_USES_SESSION) != 0;
}

static int by_use_and_key(const void *a, const void *b)
{
    int order = uses_session(a) - uses_session(b);
    return order != 0 ? order : by_key(a, b);
}

static size_t standalone_count;
static const op_dialect *bare_dialect;

static void index_entries(void)
{
    static op_def spelt_out[COUNT_OF(entries) * (MOST_VERSIONS + 1)];
    op_def *unused = spelt_out;
    for (op_entry *op = entries; op < entries + COUNT_OF(entries); op++) {
        const op_def *declared = op->versions;
        if (declared->versions) {
            op->versions = unused;
            unused += spell_out_versions(declared, unused);
        }
        standalone_count += !uses_session(op);
        bare_dialect = op->home->takes_bare_names ? op->home : bare_dialect;
        op->dialect = op->home->name;
        snprintf(op->name, sizeof op->name, "%s.%s", op->dialect, op->versions->name);
        fold(op->name, op->key, sizeof op->key);
    }
    qsort(entries, COUNT_OF(entries), sizeof *entries, by_use_and_key);
}

static const op_entry *indexed_entries(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_entries);
    return entries;
}

size_t registry_size(void)
{
    indexed_entries();
    return standalone_count;
}

size_t registry_total(void)
{
    return COUNT_OF(entries);
}

const op_entry *registry_at(size_t index)
{
    return &indexed_entries()[index];
}

static bool is_spelt_so_by_some_dialect(const char *bare)
{
    for (const op_entry *op = entries; op < entries + COUNT_OF(entries); op++)
        if (strcmp(bare, op->versions->name) == 0)
            return true;
    return false;
}

/* `dialect` is NULL for a name that is in full. */
static const op_entry *look_up(const op_dialect *dialect, const char *name)
{
    op_entry wanted;
    size_t start = 0;
    if (dialect)
        start = (size_t)snprintf(wanted.key, sizeof wanted.key, "%s.", dialect->name);
    fold(name, wanted.key + start, sizeof wanted.key - start);
    size_t size = registry_size();
    const op_entry *op = bsearch(&wanted, entries, size, sizeof wanted, by_key);
    return op ? op
              : bsearch(&wanted, entries + size, COUNT_OF(entries) - size, sizeof wanted, by_key);
}

const op_entry *registry_lookup(const char *name)
{
    return look_up(NULL, name);
}

const op_dialect *dialect_of_domain(const char *domain)
{
    for (const op_entry *op = indexed_entries(); op < entries + COUNT_OF(entries); op++)
        if (op->home->domain && strcmp(op->home->domain, domain) == 0)
            return op->home;
    return NULL;
}

const op_entry *registry_find(op_ctx *ctx, const char *name)
{
    indexed_entries();
    bool is_bare = !strchr(name, '.');
    const op_entry *op = look_up(is_bare ? bare_dialect : NULL, name);
    if (op && uses_session(op)) {
        error_set(ctx, ERR_UNKNOWN_OP, "/op", NULL,
                  "%s needs a model's subgraphs or variables; give the model, not the operator",
                  op->name);
        return NULL;
    }
    if (op && (!is_bare || strcmp(name, op->versions->name) == 0))
        return op;
    bool is_foreign = is_bare && is_spelt_so_by_some_dialect(name);
    if (op && !is_foreign)
        return op;
    if (is_foreign)
        error_set(ctx, ERR_UNKNOWN_OP, "/op", NULL,
                  "a name without a dialect means one of opserve's %s operators, and none "
                  "is spelt %s; the dialects' rules differ, so write %s",
                  bare_dialect->name, quoted(name).text, operators_for_job(name, NULL).text);
    else
        error_set(ctx, ERR_UNKNOWN_OP, "/op", NULL, "there is no operator %s%s", quoted(name).text,
                  operator_advice(name).text);
    return NULL;
}

const op_def *registry_version(const op_entry *op, int opset)
{
    const op_def *found = NULL;
    opset = opset > 0 ? opset : op_default_opset(op);
    for (const op_def *def = op->versions; def->name; def++)
        if (def->since <= opset)
            found = def;
    return found;
}

const op_def *registry_default(const op_entry *op)
{
    const op_def *def = registry_version(op, 0);
    return def ? def : op->versions;
}

bool op_has_opsets(const op_entry *op)
{
    return op->versions->since > 0;
}

int op_default_opset(const op_entry *op)
{
    if (op->home->default_version > 0)
        return op->home->default_version;
    const op_def *newest = op->versions;
    while (newest[1].name)
        newest++;
    return newest->since;
}

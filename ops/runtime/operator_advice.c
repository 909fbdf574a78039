#include "ops/runtime/operator_advice.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>

#include "ops/runtime/registry.h"
#include "ops/runtime/synonyms.h"

enum { MAX_SUGGESTIONS = 5, SHORTEST_WITH_A_SLIP = 5 };

typedef struct {
    phrase names[MAX_SUGGESTIONS];
    size_t count;
} suggestions;

enum {
    OPERATOR_COUNT = 0
#define OPERATOR(dialect, file) +1 /* NOLINT(bugprone-macro-parentheses) */
#include "generated/operators.inc"
#undef OPERATOR
};

/* In the registry's order. Working them out takes longer than a refusal should. */
static struct {
    name_stem folded, name, meaning;
} stems[OPERATOR_COUNT];

static void find_stems(void)
{
    for (size_t i = 0; i < OPERATOR_COUNT; i++) {
        const op_def *def = registry_default(registry_at(i));
        stems[i].folded = folded_name(def->name);
        stems[i].name = stem_of_name(def->name);
        stems[i].meaning = stem_of_name(def->meaning);
    }
}

static void need_stems(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_stems);
}

static bool stems_equal(const name_stem *a, const name_stem *b)
{
    return strcmp(a->text, b->text) == 0;
}

static phrase meanings_of(const name_stem *stem)
{
    phrase meanings = meanings_elsewhere(stem);
    for (size_t i = 0; i < registry_total(); i++) {
        const op_def *def = registry_default(registry_at(i));
        if ((stems_equal(&stems[i].name, stem) || stems_equal(&stems[i].meaning, stem)) &&
            !lists_word(meanings.text, def->meaning))
            phrase_add(&meanings, "%s ", def->meaning);
    }
    return meanings;
}

static phrase *next_suggestion(suggestions *found)
{
    return found->count < MAX_SUGGESTIONS ? &found->names[found->count++] : NULL;
}

static void suggest(suggestions *found, const op_entry *op)
{
    phrase *name = next_suggestion(found);
    if (name)
        phrase_add(name, "%s", op->name);
}

/* An operator of this meaning does the job that its first attribute names. */
static void suggest_activation(suggestions *found, const op_entry *op, const name_stem *stem)
{
    const op_def *def = registry_default(op);
    if (strcmp(def->meaning, "activation") != 0)
        return;
    for (const char *const *choice = def->attrs->names; *choice; choice++) {
        const name_stem own = stem_of_name(*choice);
        phrase *name = stems_equal(&own, stem) ? next_suggestion(found) : NULL;
        if (name)
            phrase_add(name, "%s with %s=%s", op->name, def->attrs->name, *choice);
    }
}

static phrase operators_of_stem(const name_stem *stem, const op_dialect *dialect)
{
    const phrase meanings = meanings_of(stem);
    suggestions found = {0}, others = {0}; /* those of that name come first */
    for (size_t i = 0; i < registry_total(); i++) {
        const op_entry *op = registry_at(i);
        if (dialect && op->home != dialect)
            continue;
        suggest_activation(&found, op, stem);
        if (lists_word(meanings.text, registry_default(op)->meaning))
            suggest(stems_equal(&stems[i].name, stem) ? &found : &others, op);
    }
    for (size_t i = 0; i < others.count && found.count < MAX_SUGGESTIONS; i++)
        found.names[found.count++] = others.names[i];
    phrase list = {0};
    for (size_t i = 0; i < found.count; i++)
        phrase_add_item(&list, i, found.count, "or", found.names[i].text);
    return list;
}

phrase operators_for_job(const char *name, const op_dialect *dialect)
{
    need_stems();
    const name_stem stem = stem_of_name(name);
    return operators_of_stem(&stem, dialect);
}

/* One letter is wrong, missing or extra, or two have changed places. A first letter or a digit
 * seldom is, and tells jobs apart: rrelu, log10. */
static bool is_slip_for(const char *typed, const char *name)
{
    size_t at = 0;
    while (typed[at] && typed[at] == name[at])
        at++;
    const char *own = typed + at, *right = name + at;
    if (at == 0 || isdigit((unsigned char)*own) || isdigit((unsigned char)*right))
        return false;
    if (*own && *right && own[0] == right[1] && own[1] == right[0] && !strcmp(own + 2, right + 2))
        return true;
    return strlen(name) >= SHORTEST_WITH_A_SLIP && name_distance(own, right) == 1;
}

/* The stem of the name, or, if it stands for no job, that of an operator which it misspells or
 * starts. */
static name_stem intended_stem(const char *name)
{
    const name_stem typed = stem_of_name(name);
    if (*operators_of_stem(&typed, NULL).text)
        return typed;
    const name_stem spelt = folded_name(name);
    for (size_t i = 0; i < registry_total(); i++)
        if (is_slip_for(spelt.text, stems[i].folded.text))
            return stems[i].name;
    const size_t length = strlen(spelt.text);
    for (size_t i = 0; length >= SHORTEST_WITH_A_SLIP && i < registry_total(); i++)
        if (strncmp(spelt.text, stems[i].folded.text, length) == 0)
            return stems[i].name;
    return typed;
}

const op_dialect *dialect_named(const char *name)
{
    for (size_t i = 0; i < registry_total(); i++)
        if (strcasecmp(registry_at(i)->dialect, name) == 0)
            return registry_at(i)->home;
    return NULL;
}

/* After the last dot, or the last colon of a name such as aten::relu. */
static const char *bare_part(const char *name)
{
    const char *bare = name + strlen(name);
    while (bare > name && bare[-1] != '.' && bare[-1] != ':')
        bare--;
    return bare;
}

phrase operator_advice(const char *name)
{
    need_stems();
    const char *bare = bare_part(name);
    phrase prefix = {0}, advice = {0};
    phrase_add(&prefix, "%.*s",
               bare > name ? (int)smaller((size_t)(bare - name) - 1, sizeof prefix) : 0, name);
    const op_dialect *dialect = dialect_named(prefix.text), *whole = dialect_named(name);
    const name_stem stem = intended_stem(bare);
    const phrase own = operators_of_stem(&stem, dialect), any = operators_of_stem(&stem, NULL);
    if (whole)
        phrase_add(&advice, "; that is a dialect, whose operators `opserve ops %s` lists",
                   whole->name);
    else if (*own.text)
        phrase_add(&advice, "; did you mean %s?", own.text);
    else if (dialect && *any.text)
        phrase_add(&advice,
                   ", and opserve knows none for that job in %s; under another dialect's rules, "
                   "there is %s",
                   dialect->name, any.text);
    else
        phrase_add(&advice, "; `opserve ops%s%s` and /api/v1/ops list them", dialect ? " " : "",
                   dialect ? dialect->name : "");
    return advice;
}

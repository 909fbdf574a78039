/* Why two stretches differ: changes to one node of either that make their ends agree. */
#pragma once

#include "ops/verify/diagnose.h"
#include "ops/verify/pairing/stretch.h"

enum { MOST_PAIR_CAUSES = 4 };

typedef struct {
    finding causes[MOST_PAIR_CAUSES]; /* the best first */
    size_t count;
    size_t node; /* B's node that the first one changes, or NOWHERE */
    /* The first tensor of B's stretch that has a counterpart once that change is made. */
    size_t tensor;
    tensor_pair pair;
    size_t doubted_end; /* the layer end that led to it, if that may be no mistake; else NOWHERE */
} explanation;

#define NO_EXPLANATION ((explanation){.node = NOWHERE, .tensor = NOWHERE, .doubted_end = NOWHERE})

/* `a` and `b` are the two models' stretches. */
bool explain_by_changes(op_ctx *ctx, const model_pairing *p, const stretch *a, const stretch *b,
                        explanation *found);

/* The rest serves the files that propose changes. */

/* One node of one stretch, to be changed. */
typedef struct {
    op_ctx *ctx;
    struct change_search *search;
    const stretch *own, *other;
    const char *model; /* "A" or "B" */
    size_t index;
    const graph_node *node;
    op_call call;  /* as it stands */
    op_node bound; /* that call, with its attributes' values */
} changing;

/* `how` completes the sentence "The two agree if node 3 (onnx.Conv) of B ...". */
typedef struct {
    const char *name;
    phrase how;
    const attr_value *attribute; /* optional: the one that changed */
} change;

/* Runs the stretch with the node on another call, or if that is NULL, with the node's output taken
 * from its input `passed`. False only if time or memory ran out. */
bool try_change(changing *c, const change *what, const op_call *call, size_t passed);

/* Each tries one kind of change. */
bool change_attributes(changing *c);
bool change_operands(changing *c);

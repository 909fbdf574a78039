/* What an arithmetic's `rewrite` works with: a copy of one graph, and rules that change it.
 *
 * Nothing is ever removed. Every tensor of the file keeps its index and some node that writes it,
 * so a run can still be asked for any of them. A node that no longer leads to an output is merely
 * dead.
 *
 * A function that runs out of memory changes nothing that matters, and the rewriting then fails as
 * a whole, so a rule need not check for that. */
#pragma once

#include "ops/graph/infer.h"

typedef struct edited_node {
    graph_node node;
    size_t origin; /* the file's node that it is, or that it was made for */
    op_arithmetic arithmetic;
    bool is_live;
    bool is_refused;     /* it cannot run, so no rule sees it */
    bool stays_unfolded; /* the runtime computes it in every run, even from constants */
    bool fell_back;      /* opserve lacks what the runtime makes of it */
    bool is_marked;      /* for one rule to tell the next */
    struct edited_node *previous, *next;
} edited_node;

/* One input of a live node. */
typedef struct tensor_read {
    edited_node *reader;
    size_t position;
    const struct tensor_read *next;
} tensor_read;

typedef struct {
    edited_node *writer; /* NULL for an input or a constant of the file */
    /* These two may count a read that the present rule has done away with. */
    const tensor_read *reads;
    size_t read_count;
    bool is_exposed;   /* the runtime hands it out, so it cannot be fused away */
    bool is_constant;  /* the runtime knows its values before a run */
    bool is_converted; /* the runtime holds it in another datatype */
} tensor_links;

typedef struct graph_editor {
    op_ctx *ctx;     /* for what lasts only as long as the rewriting */
    op_ctx *lasting; /* for what the rewritten graph points to */
    const arithmetic_def *arithmetic;
    edited_node ends; /* of the ring of nodes, in the order in which they run */
    size_t node_count;
    /* By tensor. Adding a tensor may move these. */
    graph_tensor *declared;
    tensor *known; /* as far as the file tells, without the shapes of a request */
    tensor_links *links;
    size_t tensor_count, tensor_room;
    bool has_changed;
} graph_editor;

typedef struct {
    const size_t *items; /* NOWHERE for one that is left out */
    size_t count;
} tensor_list;

typedef struct {
    const attr_value *items;
    size_t count;
} attr_list;

#define TENSORS(...)                                                                               \
    ((tensor_list){(const size_t[]){__VA_ARGS__}, COUNT_OF(((const size_t[]){__VA_ARGS__}))})
#define ATTRIBUTES(...)                                                                            \
    ((attr_list){(const attr_value[]){__VA_ARGS__}, COUNT_OF(((const attr_value[]){__VA_ARGS__}))})

typedef struct {
    const char *op; /* in full */
    tensor_list inputs;
    attr_list attrs;
    int opset; /* 0 for the operator's default */
} node_recipe;

typedef void rewrite_rule(graph_editor *e, edited_node *node);

/* Offers the rule each live node that is in the editor's arithmetic, in order. */
bool editor_apply(graph_editor *e, rewrite_rule *rule);

/* Reading the graph. Each takes NULL and NOWHERE, and gives those where there is nothing. */

bool node_is(const edited_node *node, const char *op);
size_t node_input(const edited_node *node, size_t position);
size_t node_output(const edited_node *node); /* its first */
const attr_value *node_attribute(const edited_node *node, const char *name);
int64_t integer_attribute(const edited_node *node, const char *name, int64_t fallback);
double real_attribute(const edited_node *node, const char *name, double fallback);

tensor editor_tensor(const graph_editor *e, size_t t);
bool editor_is_constant(const graph_editor *e, size_t t);

/* The same as editor_tensor, but it has data exactly if it is a constant that can be computed. */
tensor editor_value(graph_editor *e, size_t t);

/* The node that writes `t`, if its operator is `op`. */
edited_node *written_by(const graph_editor *e, size_t t, const char *op);

/* The node that reads `t`, if nothing else reads it and it is not exposed. */
edited_node *sole_reader(const graph_editor *e, size_t t);

/* Changing the graph. A new node has the origin and the arithmetic of `anchor`. If opserve lacks or
 * refuses it, the anchor is marked as having fallen back. */

/* It copies the values. */
size_t editor_add_constant(graph_editor *e, dtype type, shape s, const void *values);

/* Adds a node just before `anchor`, and gives its one output. */
size_t editor_add_node(graph_editor *e, edited_node *anchor, node_recipe recipe);

/* Has a new node write `t`, just after the node that did so far. */
bool editor_replace(graph_editor *e, edited_node *anchor, size_t t, node_recipe recipe);

/* Has the writer of `t` write a new tensor instead, and gives that. Call editor_replace next. */
size_t editor_divert(graph_editor *e, size_t t, dtype type);

void editor_set_input(graph_editor *e, edited_node *node, size_t position, size_t t);

/* For ops/graph/rewrite.c. */

/* Makes room for `count` further tensors. */
bool editor_reserve(graph_editor *e, size_t count);

/* Puts a copy of `node` after `place`, and makes it the writer of its outputs. NULL on failure. */
edited_node *editor_link(graph_editor *e, edited_node *place, const edited_node *node);

/* Finds the live nodes, their reads, and the constants. */
bool editor_recount(graph_editor *e);

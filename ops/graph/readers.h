/* What a model format declares, and what the readers share. A reader fills each graph's tensors,
 * nodes, inputs and outputs with indexes that are in range; graph_read then checks the rest. */
#pragma once

#include "ops/graph/graph.h"

#define fail_model(ctx, ...) fail(ctx, ERR_MODEL, "/model", __VA_ARGS__)

typedef struct {
    const void *bytes;
    size_t size;
    const external_data *external; /* may be NULL */
} model_bytes;

/* Each file ops/graph/formats/NAME.c exports `const model_format NAME_format`, for files that end
 * in .NAME. */
typedef struct {
    const char *name;
    /* Whether a file that starts with these RECOGNIZED_BYTES is of this format. The one format that
     * leaves it out gets every file that no other recognizes. */
    bool (*recognizes)(const char *start);
    bool keeps_file; /* its graphs point into the file's bytes */
    /* Fills the module's `graphs` and `graph_count`. A format that has signatures lists them, and
     * follows the module's `signature`. */
    bool (*read)(op_ctx *ctx, const model_bytes *file, graph_module *module);
} model_format;

/* Names the node's operator, and finds it or else records that opserve lacks it. */
bool set_operator(op_ctx *ctx, graph_node *node, const char *dialect, const char *name);

/* The first problem stays. `text` is copied. */
bool set_problem(op_ctx *ctx, graph_node *node, error_code code, const char *text);

/* Gives a constant its values, which must be as many as its shape takes. */
bool set_constant(op_ctx *ctx, tensor *t, const void *bytes, size_t size);

/* Makes an error about a tensor name the first node that reads it, and is false. */
bool blame_first_reader(op_ctx *ctx, const graph *g, size_t tensor_index);

/* Makes an error name the subgraph that was being read, and is false. */
bool blame_subgraph(op_ctx *ctx, size_t index);

/* A printable copy of a name from a file. */
char *copy_name(op_ctx *ctx, const char *text, size_t size);

/* Sorts g->by_name. */
bool index_names(op_ctx *ctx, graph *g);

/* Refuses a subgraph that lies `depth` calls below the main graph, if that passes the limit. */
bool check_depth(op_ctx *ctx, size_t depth);

/* For a format whose nodes may come in any order: moves each after those that it reads from. */
bool sort_nodes(op_ctx *ctx, graph *g);

/* For link_module: gives nodes the outputs and inputs for their PORT_STATE ports, and lists the
 * graph's states. */
bool unroll_states(op_ctx *ctx, graph *g);

/* For graph_read: checks that every tensor has one source and is read only after it is written, and
 * that subgraphs nest within the limit. It numbers the module's nodes, and finds their effects. */
bool link_module(op_ctx *ctx, graph_module *module, const char *format);

/* For graph_read, last of all: makes the module's catalog. A subgraph's tensor whose name an
 * earlier one has gets "#" and its number after it. */
bool make_catalog(op_ctx *ctx, graph_module *module);

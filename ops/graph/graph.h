/* A model, whatever file it came from: a module of graphs, the first of which is the main one. It
 * does not change once graph_read has returned it. */
#pragma once

#include "ops/core/session.h"
#include "ops/runtime/node.h"

#define NOWHERE SIZE_MAX

typedef struct {
    tensor tensor;         /* as far as the file and inference tell; a constant has data */
    size_t producer;       /* a node, or NOWHERE for an input or a constant */
    size_t input_position; /* among the graph's inputs, or NOWHERE */
    const char *lack;      /* what it needs that opserve lacks, as "the datatype STRING"; or NULL */
    const char *signature_name; /* a second name that an input or output may have */
    bool is_overridable;        /* a constant for which a caller may give other values */
    bool takes_any_rank;        /* an input that the file cannot tell from a scalar */
    bool is_variable;           /* it keeps its value from one step to the next */
} graph_tensor;

/* What a graph writes to the tensor `after` in one step, it finds in `before` in the next. In the
 * first step that holds zeros, or is left out if the file does not declare it. */
typedef struct {
    size_t before, after;
} graph_state;

typedef struct {
    const char *op_name; /* in full, even if opserve lacks it */
    const char *name;    /* may be NULL */
    const op_entry *op;
    /* Why it can run in no plan and no arithmetic, or NULL. Other refusals are a plan's. */
    const char *problem;
    error_code problem_code;
    int opset; /* the version that the file asks for */
    attr_value *attrs;
    size_t attr_count;
    size_t *inputs, *outputs;         /* tensors; NOWHERE for one that is left out */
    size_t input_count, output_count; /* without outputs, outputs[0] is NOWHERE */
    size_t capture_count; /* this many inputs, at the end, are its subgraphs' and not its own */
    size_t *subgraphs;    /* the module's graphs that it calls */
    size_t subgraph_count;
    bool has_effects; /* itself or in a subgraph, so it runs whatever is wanted */
} graph_node;

/* A node reads only inputs, constants and what earlier nodes write. Tensors' names are unique. */
typedef struct graph {
    const char *format; /* the name of a model_format */
    const char *name;   /* may be NULL */
    graph_tensor *tensors;
    graph_node *nodes;
    size_t tensor_count, node_count;
    size_t *inputs, *outputs;
    size_t input_count, output_count;
    size_t *by_name; /* the tensors, sorted */
    bool has_signature;
    /* A subgraph may read tensors of the one graph that calls it. They are its last inputs, and
     * these are their indexes in that graph. */
    size_t *captures;
    size_t capture_count;
    size_t
        *passed_inputs; /* by output: its place among the inputs that are no captures, or NOWHERE */
    graph_state *states;
    size_t state_count;
    const struct graph_module *module;
    size_t index; /* among the module's graphs */
    size_t
        first_node; /* the module numbers its nodes graph after graph, and this one's from here */
    size_t first_tensor; /* and its tensors likewise */
    size_t file_index;   /* of a main graph that a signature chose: its place in the file */
    /* Only in a graph that an arithmetic has rewritten. By node: the file's node that it serves. */
    const size_t *origins;
} graph;

/* The module's number for a node. */
static inline size_t node_number(const graph *g, size_t index)
{
    return g->first_node + (g->origins ? g->origins[index] : index);
}

/* A graph may be one run of a module, unrolled: each of its nodes is then a node of the file at one
 * moment. Links stand where the file passes values to or from a subgraph or a variable. */
typedef struct {
    size_t node; /* the file's number for it; for a link, that of the node that passes the value */
    size_t step; /* NOWHERE without `steps` */
    size_t turn; /* how often its subgraph had run before in that step; NOWHERE in the main graph */
    enum { NO_LINK, LINK_TO_SUBGRAPH, OTHER_LINK } link;
} node_moment;

typedef struct graph_module {
    graph **graphs; /* NULL for one that nothing calls, which is not read */
    size_t graph_count;
    const graph_node **nodes;         /* by their numbers */
    size_t node_count;                /* of all graphs */
    const subgraph_outline *outlines; /* by graph, for the inputs that the file declares */
    /* The main graph with every subgraph's tensors and nodes after its own, under the module's
     * numbers. It serves to find them, and cannot run. NULL if there are no subgraphs. */
    const graph *catalog;

    const char **signatures; /* the names of all that the file has */
    size_t signature_count;
    const char *signature; /* the main graph's, or NULL */
    const void *file;      /* if the graphs point into it; else NULL */
    size_t file_size;

    /* Only of an unrolled run. */
    const struct graph_module *source;
    const node_moment *moments;   /* by node */
    const size_t *source_tensors; /* by tensor: the source's number for it, or NOWHERE */
} graph_module;

static inline const graph *graph_catalog(const graph *g)
{
    return g->module->catalog ? g->module->catalog : g;
}

/* For a node of any graph, unrolled or not. */
node_moment moment_of(const graph *g, size_t index);

/* Whether an arithmetic has the node's operator, or for a link, that of the file's node. */
bool node_has_arithmetic(const graph *g, size_t index, const arithmetic_def *arithmetic);

/* NOWHERE if there is none of that name. A signature's name serves if no tensor has it. */
size_t graph_find(const graph *g, const char *name);

/* The tensor's place among the inputs, or NOWHERE. */
static inline size_t graph_input_position(const graph *g, size_t tensor_index)
{
    return g->tensors[tensor_index].input_position;
}

static inline const char *graph_tensor_name(const graph *g, size_t index)
{
    return g->tensors[index].tensor.name;
}

/* Whether it calls subgraphs or touches variables, so that it cannot be run on its own. */
static inline bool node_uses_session(const graph_node *node)
{
    return node->op && (node->op->versions->traits & OP_USES_SESSION);
}

static inline bool node_is_random(const graph_node *node)
{
    return node->op && (node->op->versions->traits & OP_IS_RANDOM);
}

/* Whether it is no use of an operator that a case could state. */
static inline bool node_needs_its_model(const graph *g, size_t index)
{
    return node_uses_session(&g->nodes[index]) || moment_of(g, index).link != NO_LINK;
}

/* " in turn 2 of step 7", " in step 7", or nothing. */
phrase moment_phrase(node_moment moment);

/* "node 3 (tflite.CONV_2D)", and its moment. */
phrase node_phrase(const graph *g, size_t index);

/* By tensor, true for `indexes`. NULL on failure. */
bool *tensor_mask(op_ctx *ctx, const graph *g, const size_t *indexes, size_t count);

/* By node, true for those that have effects, and those that lead to them or to a `wanted` tensor.
 * NULL on failure. */
bool *graph_needed_nodes(op_ctx *ctx, const graph *g, const bool *wanted);

/* Makes `changed` the same graph, but with these constants as further inputs. */
bool graph_override(op_ctx *ctx, const graph *g, const size_t *constants, size_t count,
                    graph *changed);

/* Reads part of a file that lies beside a model into the context's arena. */
typedef struct external_data {
    void *(*read)(const struct external_data *self, op_ctx *ctx, const char *location,
                  uint64_t offset, size_t size);
} external_data;

/* Of the files that graph_read takes; it ends with NULL. */
extern const char *const model_suffixes[];

/* So many bytes at a file's start tell its format. */
enum { RECOGNIZED_BYTES = 8 };

/* Whether the graph of a file that starts so will point into that file's bytes. */
bool graph_keeps_file(const void *bytes, size_t size);

/* Reads a module, and gives its main graph. It tells the format from the bytes, which are
 * untrusted. `external` may be NULL. */
bool graph_read(op_ctx *ctx, const void *bytes, size_t size, const external_data *external,
                graph *g);

/* Reads the file of `g` again, with the graph of that signature as the main one. */
bool graph_read_signature(op_ctx *ctx, const graph *g, const char *signature, graph *chosen);

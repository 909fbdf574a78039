/* What an operator declares and what its functions receive. See docs/adding-an-operator.md. */
#pragma once

#include "ops/core/arithmetic.h"
#include "ops/core/attribute.h"
#include "ops/core/phrase.h"
#include "ops/core/trace.h"

/* Ports with the same type variable share one datatype. */
typedef enum { TYPE_T, TYPE_U, TYPE_V, TYPE_W, TYPE_X, TYPE_VARIABLES } type_variable;

typedef struct {
    dtype_set accepted;
    dtype_set quantized;        /* these need `quantization` to run */
    dtype_set may_be_quantized; /* these may carry it; on any other it is refused */
} type_rule;

/* A kernel that the framework has and opserve lacks. A case that fits it is refused as
 * `unsupported`, not as `datatype` or `quantization`. */
typedef struct {
    /* By position. One that is left out follows the operator's own rule for that port. */
    dtype_set inputs[4], output;
    enum { CODES_OR_PLAIN, CODES_ONLY, PLAIN_ONLY } form; /* of the first input */
} lacked_kernel;

/* False at the end of a list. */
static inline bool is_lacked_kernel(const lacked_kernel *kernel)
{
    return kernel &&
           (kernel->inputs[0] | kernel->inputs[1] | kernel->inputs[2] | kernel->inputs[3]);
}

enum {
    PORT_OPTIONAL = 1 << 0,
    PORT_VARIADIC = 1 << 1,    /* the last port only: one or more tensors */
    PORT_VALUE = 1 << 2,       /* `prepare` needs its values; `infer` reads them if it has them */
    PORT_PER_CHANNEL = 1 << 3, /* its quantization may have an axis */
    PORT_KEEPS_QUANTIZATION = 1 << 4,   /* an output whose quantization defaults to input 0's */
    PORT_IGNORES_QUANTIZATION = 1 << 5, /* any is accepted unchecked, as on a bias */
    PORT_SHAPE_ONLY = 1 << 6,  /* its values are never read, so a model can run the node early */
    PORT_MIXES_TYPES = 1 << 7, /* each tensor of this variadic port has a datatype of its own */
    /* The k-th output with this flag is the new value of the k-th input with it. A model's file
     * does not list such an output, and each step gets the last one's as its input. */
    PORT_STATE = 1 << 8,
    PORT_BLOCKED = 1 << 9, /* its quantization may be by blocks */
};

/* How an operator departs from a pure function whose shapes are known before it executes. */
enum {
    /* `execute` sets the outputs' datatypes, shapes and data, even those of empty ones.
     * `infer` tells what it can, and nothing is planned on that. */
    OP_SIZES_OUTPUTS = 1 << 0,
    OP_USES_SESSION = 1 << 1, /* for subgraphs or variables, so it runs only inside a model */
    OP_HAS_EFFECTS = 1 << 2,  /* it runs even if nothing reads its outputs */
    OP_IS_RANDOM = 1 << 3,    /* a device draws other values, so `compare` takes the dump's */
};

/* What the operators of one folder of ops/dialects share. Its shared/dialect.c exports this. */
typedef struct {
    const char *name;   /* before the last dot of an operator's full name */
    const char *domain; /* what an ONNX file calls it, if it can be in one */
    /* The versions that a case's `opset` may name, and the one that it gets without. With all three
     * left out, any version may be named, and the default is the newest. */
    int first_version, last_version, default_version;
    bool takes_bare_names; /* an operator's name without a dialect means this one's */
} op_dialect;

typedef struct {
    const char *name;
    type_variable type;
    unsigned flags;
    const char *doc; /* optional */
} port_def;

/* Floats match within `ulps`, or, if `is_relative`, within atol + rtol * |reference|. */
typedef struct {
    uint64_t ulps;
    bool is_relative;
    double rtol, atol;
    /* The elements are sums, and each gets an atol in proportion to its own terms. `atol` is then
     * the largest of those, or 0 to leave that to the operator. See ops/verify/tolerance.h. */
    bool by_terms;
    const double *atols; /* one for each element, in place of `atol`; NULL until worked out */
} op_tolerance;

#define WITHIN_ULPS(n)                                                                             \
    {                                                                                              \
        .ulps = (n)                                                                                \
    }
#define WITHIN(rtol_, atol_)                                                                       \
    {                                                                                              \
        .is_relative = true, .rtol = (rtol_), .atol = (atol_)                                      \
    }

typedef struct op_def op_def;

/* One use of an operator, checked against its schema. */
typedef struct {
    const op_def *def;
    const char *name; /* in full: "tflite.ADD" */
    int opset;
    op_arithmetic arithmetic;
    const struct claim_line *claim; /* that arithmetic's on this operator; NULL in the reference */
    const void *attrs;
    uint32_t attrs_given;
    /* Both hold an entry for every port; an optional one that is left out is not present. */
    tensor *in, *out;
    size_t input_count, output_count;
    dtype declared_output;  /* what the call states for the first one, or DT_NONE */
    op_tolerance tolerance; /* the operator's, unless `infer` knows better for this use */
    double work; /* `infer` sets it if it is far above the number of elements read and written */
} op_node;

/* Immutable once prepared, so threads can execute it at once, each with its own node. `state`
 * therefore keeps no pointer to the node, and reads of a tensor's data go through the node given.
 */
typedef struct {
    const void *state;
    /* Fills the allocated outputs; not called when all are empty. Scratch comes from `ctx`. */
    bool (*execute)(op_ctx *ctx, const op_node *node, const void *state);
    /* Optional. Records how element `index` of the first output comes about. */
    void (*trace)(const op_node *node, const void *state, size_t index, op_trace *trace);
    /* For float sums. Sets atols[output][element] to how far another order of summation may move
     * that element. It reads the inputs' values, and not the outputs'. */
    bool (*bound_sums)(op_ctx *ctx, const op_node *node, const void *state, double *const *atols);
} op_plan;

struct op_draft;

/* What one version of an operator has of its own. Each field is as in op_def. Its datatypes add to
 * those that all versions share, and any other field that it sets replaces the shared one. */
typedef struct {
    int since;
    const port_def *inputs, *outputs;
    type_rule types[TYPE_VARIABLES];
    const lacked_kernel *lacks;
    const attr_def *attrs;
    size_t attrs_size;
} op_version;

struct op_def {
    const char *name; /* as the framework spells it, without the dialect */
    int since;        /* the first opset or version that it serves; 0 if it serves all */
    /* Optional, from VERSIONS(), oldest first. The registry then makes an op_def for each. */
    const op_version *versions;

    const char *summary;  /* one sentence */
    const char *notes;    /* optional: edge cases, defects followed, how its namesakes differ */
    const char *verified; /* the version that was run, or the source that was only read */
    const char *meaning;  /* snake_case, shared by the operators that do this job in any dialect */

    const port_def *inputs, *outputs; /* from PORTS(); `inputs` may be NULL */
    unsigned traits;                  /* OP_*; only with effects may `outputs` be NULL too */
    type_rule types[TYPE_VARIABLES];
    const lacked_kernel *lacks;      /* optional, from LACKS() */
    const char *const *lacked_attrs; /* optional, ending with NULL: the framework has these too */
    const attr_def *attrs;           /* these two come from ATTRS() */
    size_t attrs_size;
    bool rescales; /* by a multiplier, so that an arithmetic's overrides mean something */
    int variant;   /* tells apart operators that share their functions; the dialect defines it */
    op_tolerance tolerance; /* for float outputs; equal bits if left out */

    /* Optional: how many outputs there are when the attributes or inputs decide it, else 0. */
    size_t (*count_outputs)(const op_node *node);
    /* Sets the outputs' shapes, and the datatypes that no input decides. Sizes and ranks may be
     * unknown, and any `data` NULL. An output arrives with the datatype that the case declared. */
    bool (*infer)(op_ctx *ctx, op_node *node);
    /* Shapes are known. An input with `data` keeps those values for the plan's life. */
    bool (*prepare)(op_ctx *ctx, const op_node *node, op_plan *plan);
    /* Optional: turns a random draft into a case that is likely to be valid. */
    void (*propose)(struct op_draft *draft);
};

#define PORTS(...) ((const port_def[]){__VA_ARGS__, {0}})
#define VERSIONS(...) ((const op_version[]){__VA_ARGS__, {0}})
#define LACKS(...) ((const lacked_kernel[]){__VA_ARGS__, {{0}}})
#define ATTRS(owner, ...) ((const attr_def[]){__VA_ARGS__, {0}}), .attrs_size = sizeof(owner)

/* One use of an operator as a case or a model states it: nothing is checked yet. */
typedef struct {
    int opset; /* 0 for the default */
    op_arithmetic arithmetic;
    attr_value *attrs;
    size_t attr_count;
    tensor *inputs; /* by position; DT_NONE skips an optional one */
    size_t input_count;
    tensor *outputs; /* only their names, datatypes and quantization are read */
    size_t output_count;
} op_call;

static inline size_t port_count(const port_def *ports)
{
    size_t count = 0;
    while (ports && ports[count].name)
        count++;
    return count;
}

/* The port of tensor `index`, which may lie in a variadic tail. */
static inline const port_def *port_at(const port_def *ports, size_t index)
{
    while (index-- > 0 && ports[1].name)
        ports++;
    return ports;
}

static inline bool node_has_attr(const op_node *node, const char *name)
{
    const attr_def *def = attr_find(node->def->attrs, name);
    return def && (node->attrs_given >> (def - node->def->attrs) & 1u);
}

/* The first present input with that type variable, or NULL. */
static inline const tensor *node_input_of(const op_node *node, type_variable type)
{
    for (size_t i = 0; i < node->input_count; i++)
        if (tensor_is_present(&node->in[i]) && port_at(node->def->inputs, i)->type == type)
            return &node->in[i];
    return NULL;
}

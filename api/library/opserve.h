/* opserve: what exactly a neural-network operator or model returns, and why your output differs.
 * The manual's embedding.md has examples. Build with `pkg-config --cflags --libs opserve`.
 *
 * Any thread may call any function, and threads may share an engine or a model. A call changes
 * nothing of the process, and depends on neither its locale nor its rounding mode. */
#ifndef OPSERVE_H
#define OPSERVE_H

#include <stddef.h>
#include <stdint.h>

#define OPSERVE_VERSION_MAJOR 0
#define OPSERVE_VERSION_MINOR 2
#define OPSERVE_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* That of the library which is loaded, such as "0.2.0". */
const char *opserve_version(void);

/* Threads and limits. Wherever one is asked for, NULL means one thread and the default limits. */
typedef struct opserve_engine opserve_engine;

/* A model that is read once, and keeps its plans from call to call. */
typedef struct opserve_model opserve_model;

/* Start from zeros, which leave everything to the operator or the model. */
typedef struct {
    const char *name;     /* or NULL to go by position */
    const char *datatype; /* such as "INT8" or "FP32"; an operator's input defaults to FP32 */
    const int64_t *shape; /* `rank` sizes; if NULL, what is inferred, or else a vector */
    size_t rank;

    const void *data; /* row-major values, which opserve reads where they lie and never changes */
    void *buffer;     /* for an output of opserve_run: where to write its values, or NULL */
    size_t size;      /* of `data` or `buffer`, in bytes */

    /* A code q stands for scale * (q - zero_point). A scale of 0 means no quantization. */
    double scale;
    int64_t zero_point;
    /* In place of those two: so many of each along `axis`, or in blocks if `block_size` is set. */
    size_t scale_count;
    const double *scales;
    const int64_t *zero_points; /* NULL for zeros */
    int64_t axis, block_size;
} opserve_array;

/* Start from zeros. Nothing that it points to is used once the call has returned. */
typedef struct {
    const char *op;       /* such as "tflite.ADD" */
    opserve_model *model; /* in place of `op` */
    /* NULL, or a JSON object of a case's other keys, such as attributes, arithmetic, tolerance and
     * index. It may be a whole stored case. */
    const char *json;

    /* Each list replaces that of the JSON, unless it is empty. An input of all zeros skips an
     * optional one. */
    const opserve_array *inputs, *outputs;
    size_t input_count, output_count;

    opserve_engine *engine;
    /* Optional: called on this thread about every 100 ms. Unless it returns 0, the call is refused
     * with the code "deadline". */
    int (*should_stop)(void *argument);
    void *stop_argument;
} opserve_call;

/* These are also the command line's exit statuses. */
typedef enum { OPSERVE_OK, OPSERVE_MISMATCH, OPSERVE_REFUSED } opserve_status;

typedef struct {
    const char *name, *detail;
    const char *value; /* as JSON, which is exact; a table is a list */
    int64_t integer;   /* the value if it is such an integer, or else 0 */
    double real;       /* the value if it is one number, or else NaN */
} opserve_step;

/* Never NULL, and no string in it is. It all lasts until opserve_result_free, and depends on no
 * buffer, model or engine. Later versions may add members at the end. */
typedef struct {
    opserve_status status;
    const char *text;  /* the report for people, or why the call was refused */
    const char *json;  /* the whole reply, without the values of `outputs` */
    const char *code;  /* of a refusal, such as "shape" */
    const char *where; /* of a refusal: a JSON pointer into the case, such as "/inputs/1" */
    const char *cause; /* of a mismatch: the name of the likeliest, if any fits */

    const opserve_array *outputs; /* of opserve_run; a sequence or an optional is in `json` */
    size_t output_count;
    const opserve_step *constants, *steps; /* of opserve_trace */
    size_t constant_count, step_count;
} opserve_result;

/* Computes the outputs. If the call is refused, no `buffer` is written. */
const opserve_result *opserve_run(const opserve_call *c);

/* Holds the `data` of the call's outputs against the reference, and says why they differ. */
const opserve_result *opserve_compare(const opserve_call *c);

/* Gives the steps that led to the element at the JSON's "index", or to the first mismatch. */
const opserve_result *opserve_trace(const opserve_call *c);

/* Any verb by name, such as "shapes", "diff", "inspect" or "extract". */
const opserve_result *opserve_ask(const char *verb, const opserve_call *c);

/* This and the two that close take NULL too. */
void opserve_result_free(const opserve_result *result);

/* Each reads a .tflite, .circle or .onnx model, and sets `*opened`, to NULL if it is refused. The
 * file or the bytes are not needed afterwards. */
const opserve_result *opserve_model_open(opserve_engine *engine, const char *path,
                                         opserve_model **opened);
const opserve_result *opserve_model_read(opserve_engine *engine, const void *bytes, size_t size,
                                         opserve_model **opened);

/* No call may be using it. */
void opserve_model_close(opserve_model *opened);

/* `json` is an object such as {"threads": 4, "max_work": 1e13}. It sets `*engine`, to NULL if that
 * is refused. The child of a fork() must neither use nor close an engine that has threads. */
const opserve_result *opserve_engine_open(const char *json, opserve_engine **engine);

/* No call may be using it. */
void opserve_engine_close(opserve_engine *engine);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif

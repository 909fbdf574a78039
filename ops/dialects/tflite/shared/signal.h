/* What the operators of TFLite Micro's Signal library share. They work on plain integers, which
 * have no quantization, and their names are their custom codes. */
#pragma once

#include <math.h>

#include "ops/dialects/tflite/shared/operands.h"
#include "ops/kernels/nan.h"
#include "ops/kernels/per_isa.h"

#define SIGNAL_RUN "TFLite Micro 0.dev20261023182759, which alone has it: run."

/* A required attribute from `min_` to `max_`. */
#define SIGNAL_ATTR(owner, field, min_, max_, samples_, doc_)                                      \
    {                                                                                              \
        ATTR(owner, field, ATTR_INT), .min = (min_), .max = (max_), .samples = (samples_),         \
                                      .doc = (doc_)                                                \
    }

/* Of samples or frames kept between steps: minutes of sound, and more than a microcontroller holds.
 */
enum { LONGEST_HISTORY = 1 << 24 };

/* The flags of what the kernel keeps to itself between steps. Left out, it is as at the start. */
enum { HIDDEN_STATE = PORT_OPTIONAL | PORT_STATE };

/* Element `index` of the first output. */
typedef uint64_t signal_formula(const op_node *node, size_t index, op_trace *trace);

/* Defines the parallel_task `fill`, whose state is the node. It stores what the file's `formula`
 * gives as elements of a C type. Called by name, the formula can be inlined. */
#define SIGNAL_FILL(element)                                                                       \
    static void fill(void *state, size_t begin, size_t end, size_t worker)                         \
    {                                                                                              \
        const op_node *node = state;                                                               \
        for (size_t i = begin; i < end; i++)                                                       \
            ((element *)node->out->data)[i] = (element)formula(node, i, NULL);                     \
    }

typedef struct {
    signal_formula *formula;
    parallel_task *fill; /* it gives what the formula does, and its state is the node */
    /* Optional: refuses values of the inputs on which the formula cannot run. */
    bool (*check)(op_ctx *ctx, const op_node *node);
} signal_kernel;

/* A plan that fills the first output, and keeps the pointer `kernel`. */
bool signal_plan(op_plan *plan, const signal_kernel *kernel);

/* Refuses an input of another rank than 1, or with fewer than `least` values. */
bool require_samples(op_ctx *ctx, const tensor *t, int64_t least);

/* Refuses a scalar. */
bool require_rows(op_ctx *ctx, const tensor *t);

/* The shape of `t` with another size on its last axis. */
shape with_last_size(const tensor *t, int64_t size);

/* SIZE_UNKNOWN if it or the rank is. */
int64_t last_size(const tensor *t);

/* Checks the hidden state `input`, and gives its shape to output `output` if the node has that. */
bool infer_hidden_state(op_ctx *ctx, op_node *node, size_t input, size_t output,
                        const shape *sizes);

/* Scratch memory with row `row` of the INT16 `history`, or zeros if that is left out, and then that
 * row of the first input. Its end becomes that row of output `kept`, if the node has one. */
const int16_t *join_history(op_ctx *ctx, const op_node *node, const tensor *history,
                            size_t history_length, size_t row, size_t kept);

/* Leaves out the inputs from `first` on, since no framework can be given a hidden state. */
void draft_first_step(op_draft *draft, size_t first);

/* Makes a draft's input a list of `count` values, from `low` to `high`. */
void draft_signal(op_draft *draft, tensor *t, int64_t count, double low, double high);

/* The same for unsigned values of any magnitude up to `bits` bits. */
void draft_magnitudes(op_draft *draft, tensor *t, int64_t count, int bits);

/* The body takes the states and one slice of each scan input. It gives the next states, and one
 * slice of each scan output. */
#include <inttypes.h>

#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/dialects/onnx/shared/slices.h"

/* Before it, each tensor had a leading axis of batches, and the first input held their lengths. */
enum { UNBATCHED_OPSET = 9 };

typedef struct {
    int64_t body, num_scan_inputs;
    int_list scan_input_axes, scan_input_directions, scan_output_axes, scan_output_directions;
} attrs;

typedef struct {
    const attrs *attrs;
    size_t state_count, input_count, output_count; /* the last two count the scanned ones */
    const tensor *given;                           /* the node's states, then its scan inputs */
    bool is_batched;
} scan_form;

static int64_t item_or_zero(const int_list *list, size_t index)
{
    return list->count > 0 ? list->values[index] : 0;
}

static bool check_length(op_ctx *ctx, const char *name, const int_list *list, size_t count)
{
    return list->count == 0 || list->count == count ||
           fail_attribute(ctx, name, "%s has %zu item%s; give %zu", name, list->count,
                          plural(list->count), count);
}

static bool read_form(op_ctx *ctx, const op_node *node, scan_form *form)
{
    const attrs *a = node->attrs;
    const bool is_batched = node->opset < UNBATCHED_OPSET;
    const size_t first = is_batched ? 1 : 0;
    const size_t given = passed_count(node, first), scanned = (size_t)a->num_scan_inputs;
    if (scanned > given || given - scanned > node->output_count)
        return fail_attribute(ctx, "num_scan_inputs",
                              "num_scan_inputs is %zu, which does not fit %zu input%s and %zu "
                              "output%s",
                              scanned, given, plural(given), node->output_count,
                              plural(node->output_count));
    const size_t states = given - scanned, outputs = node->output_count - states;
    *form = (scan_form){a, states, scanned, outputs, node->in + first, is_batched};
    return require_passed_inputs(ctx, node, first) &&
           check_length(ctx, "scan_input_axes", &a->scan_input_axes, scanned) &&
           check_length(ctx, is_batched ? "directions" : "scan_input_directions",
                        &a->scan_input_directions, scanned) &&
           check_length(ctx, "scan_output_axes", &a->scan_output_axes, outputs) &&
           check_length(ctx, "scan_output_directions", &a->scan_output_directions, outputs);
}

/* Folds the size of one axis of `t` into `size`, which all such axes share. */
static bool share_size(op_ctx *ctx, const tensor *t, int64_t axis, int64_t *size)
{
    const int rank = t->shape.rank;
    if (rank == RANK_UNKNOWN)
        return true;
    if (axis < -rank || axis >= rank)
        return fail_shape(ctx, t, "%s has shape %s, with no axis %" PRId64 " to scan",
                          quoted(t->name).text, shape_phrase(&t->shape).text, axis);
    const int64_t own = t->shape.dims[axis < 0 ? axis + rank : axis];
    if (own != SIZE_UNKNOWN && *size != SIZE_UNKNOWN && own != *size)
        return fail_shape(
            ctx, t, "%s has size %" PRId64 " on axis %" PRId64 ", but another input has %" PRId64,
            quoted(t->name).text, own, axis, *size);
    *size = own != SIZE_UNKNOWN ? own : *size;
    return true;
}

static bool measure(op_ctx *ctx, const scan_form *form, int64_t *batches, int64_t *turns)
{
    *batches = *turns = SIZE_UNKNOWN;
    for (size_t i = 0; form->is_batched && i < form->state_count + form->input_count; i++)
        if (!share_size(ctx, &form->given[i], 0, batches))
            return false;
    for (size_t i = 0; i < form->input_count; i++) {
        int64_t axis = form->is_batched ? 1 : item_or_zero(&form->attrs->scan_input_axes, i);
        if (!share_size(ctx, &form->given[form->state_count + i], axis, turns))
            return false;
    }
    return true;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    scan_form form;
    int64_t batches, turns;
    if (!read_form(ctx, node, &form) || !measure(ctx, &form, &batches, &turns))
        return false;
    const subgraph_outline *body = session_subgraph(
        ctx, "body", form.attrs->body, form.state_count + form.input_count, node->output_count);
    for (size_t i = 0; body && i < form.state_count; i++)
        infer_either(&node->out[i], &form.given[i], &form.given[i]);
    for (size_t i = 0; body && i < form.output_count; i++) {
        const tensor *slice = &body->outputs[form.state_count + i];
        tensor *out = &node->out[form.state_count + i];
        infer_either(out, slice, slice);
        out->shape =
            with_new_axis(&slice->shape, item_or_zero(&form.attrs->scan_output_axes, i), turns);
        if (form.is_batched)
            out->shape = with_new_axis(&out->shape, 0, batches);
    }
    return body != NULL;
}

/* One scan over tensors that have no axis of batches. */
typedef struct {
    const scan_form *form;
    held_tensor *inputs, *results; /* the body's */
    slice_stack *stacks;
} scan;

static bool start_scan(op_ctx *ctx, const scan_form *form, scan *s)
{
    const size_t states = form->state_count;
    *s = (scan){form, ctx_zeroed(ctx, states + form->input_count, sizeof(held_tensor)),
                ctx_zeroed(ctx, states + form->output_count, sizeof(held_tensor)),
                ctx_zeroed(ctx, form->output_count, sizeof(slice_stack))};
    return s->inputs && s->results && s->stacks;
}

static bool take_turn(op_ctx *ctx, scan *s, const tensor *scanned, int64_t turn, int64_t turns)
{
    const scan_form *form = s->form;
    const size_t states = form->state_count;
    for (size_t i = 0; i < form->input_count; i++) {
        const int64_t axis = item_or_zero(&form->attrs->scan_input_axes, i);
        const bool is_reversed = item_or_zero(&form->attrs->scan_input_directions, i) != 0;
        if (!take_slice(ctx, &scanned[i], (int)(axis < 0 ? axis + scanned[i].shape.rank : axis),
                        is_reversed ? turns - 1 - turn : turn, &s->inputs[states + i]))
            return false;
    }
    if (!ctx->session->invoke(ctx, (size_t)form->attrs->body, s->inputs, s->results))
        return false;
    for (size_t i = 0; i < form->output_count; i++)
        if (!stack_push(ctx, &s->stacks[i], &s->results[states + i].tensor))
            return false;
    swap_places(s->inputs, s->results, states);
    return true;
}

/* `given` holds the first states, and then the scan inputs. */
static bool run_scan(op_ctx *ctx, scan *s, const tensor *given, int64_t turns)
{
    for (size_t i = 0; i < s->form->state_count; i++)
        s->inputs[i].tensor = given[i];
    for (int64_t turn = 0; turn < turns; turn++)
        if (!take_turn(ctx, s, given + s->form->state_count, turn, turns))
            return false;
    return true;
}

static bool set_outputs(op_ctx *ctx, const scan *s, tensor *out)
{
    const scan_form *form = s->form;
    const size_t states = form->state_count;
    const tensor *declared = ctx->session->subgraphs[form->attrs->body].outputs;
    for (size_t i = 0; i < states; i++)
        set_result(&out[i], &s->inputs[i]);
    for (size_t i = 0; i < form->output_count; i++) {
        const int64_t axis = item_or_zero(&form->attrs->scan_output_axes, i);
        const bool is_reversed = item_or_zero(&form->attrs->scan_output_directions, i) != 0;
        const slice_stack *stack = &s->stacks[i];
        if (stack->count > 0 ? !stack_finish(ctx, stack, axis, is_reversed, &out[states + i])
                             : !set_empty_stack(ctx, &declared[states + i], axis, &out[states + i]))
            return false;
    }
    return true;
}

/* Zeros follow the slices of a batch that is shorter than the inputs. */
static bool pad_with_zeros(op_ctx *ctx, slice_stack *stack, size_t count)
{
    tensor zeros = stack->slice;
    zeros.origin = 0;
    if (!(zeros.data = ctx_zeroed(ctx, tensor_bytes(&zeros), 1)))
        return false;
    while (stack->count < count)
        if (!stack_push(ctx, stack, &zeros) || !ctx_check_time(ctx))
            return false;
    return true;
}

/* Pushes the outputs of one batch on `stacks`. */
static bool scan_batch(op_ctx *ctx, const op_node *node, const scan_form *form, int64_t batch,
                       int64_t most_turns, slice_stack *stacks)
{
    const tensor *lengths = &node->in[0];
    const int64_t turns =
        tensor_is_present(lengths) ? tensor_integer(lengths, (size_t)batch) : most_turns;
    if (turns < 1 || turns > most_turns)
        return fail_data(ctx, lengths,
                         "batch %" PRId64 " has a length of %" PRId64 "; give 1 to %" PRId64, batch,
                         turns, most_turns);
    tensor *given = ctx_alloc(ctx, form->state_count + form->input_count, sizeof *given);
    tensor *results = ctx_copy(ctx, node->out, node->output_count * sizeof *results);
    scan s;
    if (!given || !results || !start_scan(ctx, form, &s))
        return false;
    for (size_t i = 0; i < form->state_count + form->input_count; i++) {
        held_tensor slice = {0};
        if (!take_slice(ctx, &form->given[i], 0, batch, &slice))
            return false;
        given[i] = slice.tensor;
    }
    bool done = run_scan(ctx, &s, given, turns);
    for (size_t i = 0; done && i < form->output_count; i++)
        done = pad_with_zeros(ctx, &s.stacks[i], (size_t)most_turns);
    done = done && set_outputs(ctx, &s, results);
    for (size_t i = 0; done && i < node->output_count; i++)
        done = stack_push(ctx, &stacks[i], &results[i]);
    return done;
}

static bool scan_batches(op_ctx *ctx, const op_node *node, const scan_form *form, int64_t batches,
                         int64_t turns)
{
    const tensor *lengths = &node->in[0];
    if (batches == 0)
        return fail_shape(ctx, form->given, "the inputs hold no batch; give at least one");
    if (tensor_is_present(lengths) && tensor_count(lengths) != (size_t)batches)
        return fail_shape(ctx, lengths, "sequence_lens has shape %s; give [%" PRId64 "]",
                          shape_phrase(&lengths->shape).text, batches);
    slice_stack *stacks = ctx_zeroed(ctx, node->output_count, sizeof *stacks);
    bool done = stacks != NULL;
    for (int64_t batch = 0; done && batch < batches; batch++)
        done = scan_batch(ctx, node, form, batch, turns, stacks);
    for (size_t i = 0; done && i < node->output_count; i++)
        done = stack_finish(ctx, &stacks[i], 0, false, &node->out[i]);
    return done;
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    scan_form form;
    int64_t batches, turns;
    if (!read_form(ctx, node, &form) || !measure(ctx, &form, &batches, &turns))
        return false;
    if (form.is_batched)
        return scan_batches(ctx, node, &form, batches, turns);
    scan s;
    return start_scan(ctx, &form, &s) && run_scan(ctx, &s, form.given, turns) &&
           set_outputs(ctx, &s, node->out);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

#define BODY_AND_COUNT                                                                             \
    {ATTR(attrs, body, ATTR_INT), .doc = "The subgraph."},                                         \
    {                                                                                              \
        ATTR(attrs, num_scan_inputs, ATTR_INT), .min = 1, .max = INT32_MAX,                        \
                                                .doc = "So many of the last inputs are scanned."   \
    }

const op_def onnx_scan[] = ONNX_VERSIONS(
    (SINCE(8, ON_ALL,
           .inputs = PORTS({"sequence_lens", TYPE_U, PORT_OPTIONAL},
                           {"initial_state_and_scan_inputs", TYPE_T, PORT_PASSES_VALUES}),
           .types[TYPE_U].accepted = ON_I64,
           .attrs = ATTRS(attrs, BODY_AND_COUNT,
                          {"directions", ATTR_INTS, offsetof(attrs, scan_input_directions),
                           .optional = true, .max = 1, .doc = "1 for an input read backwards."})),
     SINCE(UNBATCHED_OPSET, ON_ALL | ON_NARROW,
           .inputs = PORTS({"initial_state_and_scan_inputs", TYPE_T, PORT_PASSES_VALUES}),
           .attrs = ATTRS(attrs, BODY_AND_COUNT,
                          {ATTR(attrs, scan_input_axes, ATTR_INTS), .optional = true,
                           .doc = "The axis of each scan input; 0 if left out."},
                          {ATTR(attrs, scan_input_directions, ATTR_INTS), .optional = true,
                           .max = 1, .doc = "1 for an input read backwards."},
                          {ATTR(attrs, scan_output_axes, ATTR_INTS), .optional = true,
                           .doc = "The new axis of each scan output; 0 if left out."},
                          {ATTR(attrs, scan_output_directions, ATTR_INTS), .optional = true,
                           .max = 1, .doc = "1 for an output written backwards."}))),
    .name = "Scan",
    .summary = "Runs a subgraph on each slice of its inputs, carrying states along.",
    .notes =
        "In opset 8 every tensor has a leading axis of batches, and zeros follow the slices of "
        "a batch that sequence_lens cuts short.",
    .verified = "Models run on onnxruntime 1.32.0 (CPU).", .meaning = "scan",
    .traits = CALLS_SUBGRAPHS,
    .outputs = PORTS({"final_state_and_scan_outputs", TYPE_T, PORT_PASSES_VALUES}), .infer = infer,
    .prepare = prepare);

#include "ops/dialects/tflite/shared/basic_lstm.h"

#include "ops/dialects/tflite/shared/recurrent.h"

static int64_t sum_of_sizes(int64_t a, int64_t b)
{
    int64_t sum;
    if (a == SIZE_UNKNOWN || b == SIZE_UNKNOWN)
        return SIZE_UNKNOWN;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static void set_output(tensor *out, shape sizes, const quantization *usual)
{
    out->shape = sizes;
    if (out->dtype != DT_F32 && !tensor_is_quantized(out))
        out->quant = *usual;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    static const double gate_scale = 1.0 / (1 << -BASIC_GATE_EXPONENT);
    static const int64_t zero = 0;
    const tensor *in = node->in, *state = &in[BASIC_OUTPUT_STATE], *cell = &in[BASIC_CELL_STATE];
    const bool is_float = in->dtype == DT_F32;
    if (!require_type_for_input(ctx, node, &in[BASIC_BIAS], is_float ? ON_F32 : ON_I32) ||
        !require_type_for_input(ctx, node, cell, is_float ? ON_F32 : ON_I16) ||
        !require_layout(ctx, in, 2, "[batch, depth]") ||
        !require_layout(ctx, state, 2, "[batch, cells]"))
        return false;
    const int64_t batches = size_on(in, 0), cells = size_on(state, 1);
    const int64_t pair = sum_of_sizes(cells, cells), gates = sum_of_sizes(pair, pair);
    const int64_t depth = sum_of_sizes(size_on(in, 1), cells);
    const shape rows = {2, {batches, cells}};
    if (!require_sizes(ctx, state, &rows, "[batch, cells]") ||
        !require_sizes(ctx, cell, &rows, "[batch, cells]") ||
        !require_sizes(ctx, &in[BASIC_WEIGHTS], &(shape){2, {gates, depth}},
                       "[4 * cells, depth + cells]") ||
        !require_sizes(ctx, &in[BASIC_BIAS], &(shape){1, {gates}}, "[4 * cells]"))
        return false;
    tensor *out = node->out;
    set_output(&out[BASIC_OUTPUT], rows, &state->quant);
    set_output(&out[BASIC_CELL], rows, &cell->quant);
    set_output(&out[BASIC_JOINED], (shape){2, {batches, depth}}, &in->quant);
    set_output(&out[BASIC_GATES], (shape){2, {batches, gates}},
               &(quantization){1, .scales = &gate_scale, .zero_points = &zero});
    set_output(&out[BASIC_NEW_OUTPUT], rows, &state->quant);
    set_output(&out[BASIC_NEW_CELL], rows, &cell->quant);
    node->work = (double)shape_count(&out[BASIC_GATES].shape) * fabs((double)depth);
    return true;
}

/* Under every resolver the sums go through the optimized matrix product. */
static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return basic_lstm_plan(ctx, node, plan, ROUND_DOUBLE_UP);
}

static void draft_codes(op_draft *draft, const shape *sizes, double reach)
{
    tensor *in = draft->in;
    for (size_t i = 0; i <= BASIC_CELL_STATE; i++)
        in[i] = (tensor){.dtype = DT_U8, .shape = sizes[i]};
    in[BASIC_BIAS].dtype = DT_I32;
    in[BASIC_CELL_STATE].dtype = DT_I16;
    const double input_scale = ldexp(1, BASIC_OUTPUT_EXPONENT);
    /* A power of two makes ties common. */
    const double rough = reach / INT8_MAX * rng_real(draft->rng, 1, 8);
    const double scale = rng_one_in(draft->rng, 3) ? ldexp(1, ilogb(rough)) : (float)rough;
    draft_quantize(draft, &in[BASIC_INPUT], input_scale, BASIC_ZERO_POINT);
    draft_quantize(draft, &in[BASIC_OUTPUT_STATE], input_scale, BASIC_ZERO_POINT);
    draft_quantize(draft, &in[BASIC_WEIGHTS], scale, rng_between(draft->rng, 100, 156));
    draft_quantize(draft, &in[BASIC_BIAS], input_scale * scale, 0);
    draft_values(draft, &in[BASIC_BIAS], -1 / (input_scale * scale), 1 / (input_scale * scale));
    draft_quantize(draft, &in[BASIC_CELL_STATE], ldexp(1, BASIC_CELL_EXPONENT), 0);
    if (!rng_one_in(draft->rng, 4))
        draft_values(draft, &in[BASIC_CELL_STATE], -4096, 4096);
}

static void propose(op_draft *draft)
{
    const int64_t batches = 1 + (draft_size(draft) - 1) % 4;
    const int64_t depth = 1 + (draft_size(draft) - 1) / 2;
    const int64_t cells = 1 + (draft_size(draft) - 1) / 2, gates = BASIC_GATE_COUNT * cells;
    const double reach = 2 / sqrt((double)(depth + cells));
    const shape sizes[] = {{2, {batches, depth}},
                           {2, {batches, cells}},
                           {2, {gates, depth + cells}},
                           {1, {gates}},
                           {2, {batches, cells}}};
    for (size_t i = 0; i < draft->call.output_count; i++)
        draft_omit(&draft->out[i]);
    if (draft->in[0].dtype != DT_F32) {
        draft_codes(draft, sizes, reach);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        draft_reals(draft, &draft->in[i], DT_F32, sizes[i], i == BASIC_WEIGHTS ? reach : 2);
}

const op_def tflite_basic_lstm[] = {
    {
        .name = "BASIC_LSTM",
        .summary = "One step of an LSTM whose kernel_type is BASIC.",
        .notes = "A model file calls it LSTM. It has a name of its own here because its inputs and "
                 "outputs are others. The kernel ignores the node's activation and clips, and "
                 "overwrites both states, which a model carries over `steps`. It takes the UINT8 "
                 "input and outputs to have scale 1/128 and zero point 128, whatever they state. "
                 "The cell has scale 2^-11, and the bias's scale is that of the sums.",
        .verified = TFLITE_RUN,
        .meaning = "basic_lstm_step",
        .inputs = PORTS({"input", .doc = "[batch, depth]"},
                        {"output_state", TYPE_T, PORT_STATE, "[batch, cells]"},
                        {"weights", .doc = "[4 * cells, depth + cells], for the input, cell, "
                                           "forget and output gates in that order."},
                        {"bias", TYPE_U, .doc = "[4 * cells]"},
                        {"cell_state", TYPE_V, PORT_STATE, "[batch, cells]"}),
        .outputs = PORTS({"output"}, {"cell", TYPE_V},
                         {"joined", .doc = "The input and the output state, side by side."},
                         {"gates", TYPE_V, .doc = "The biased sums, before their curves."},
                         {"new_output_state", TYPE_T, PORT_STATE, "The same as output."},
                         {"new_cell_state", TYPE_V, PORT_STATE, "The same as cell."}),
        .types = {[TYPE_T] = {.accepted = ON_F32 | ON_U8, .quantized = ON_U8},
                  [TYPE_U] = {.accepted = ON_F32 | ON_I32, .quantized = ON_I32},
                  [TYPE_V] = {.accepted = ON_F32 | ON_I16, .quantized = ON_I16}},
        .attrs = ATTRS(recurrent_attrs,
                       {ATTR(recurrent_attrs, kernel_type, ATTR_ENUM), .names = NAMES("", "BASIC"),
                        .fallback = "BASIC", .samples = "BASIC", .doc = "As in the file."}),
        .rescales = true,
        .tolerance = RECURRENT_TOLERANCE,
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

#include "ops/dialects/onnx/shared/cosine_window.h"
#include "ops/families/points.h"
#include "ops/families/shape_rules.h"
#include "ops/kernels/math64.h"

enum { BANDS, DFT_LENGTH, SAMPLE_RATE, LOWER_EDGE, UPPER_EDGE };

typedef struct {
    int output_datatype;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    int64_t bands, length, rate;
    if (!read_size(ctx, &in[BANDS], 0, &bands) || !read_size(ctx, &in[DFT_LENGTH], 0, &length) ||
        !read_size(ctx, &in[SAMPLE_RATE], 1, &rate) || !require_one_number(ctx, &in[LOWER_EDGE]) ||
        !require_one_number(ctx, &in[UPPER_EDGE]))
        return false;
    node->out[0].shape = SHAPE_OF(length == SIZE_UNKNOWN ? length : length / 2 + 1, bands);
    return onnx_dtype_attribute(ctx, "output_datatype",
                                ((const attrs *)node->attrs)->output_datatype, &node->out[0].dtype);
}

/* Finds the frequency bin of each band's corners. Band i has corners i, i + 1 and i + 2. */
static bool find_corners(op_ctx *ctx, const op_node *node, const void *args, const void **surveyed)
{
    const double knee = 700; /* in hertz; mels are in proportion to ln(1 + hertz / knee) */
    const tensor *in = node->in;
    const double rate = tensor_real(&in[SAMPLE_RATE], 0), length = tensor_real(&in[DFT_LENGTH], 0);
    double mels[2];
    for (size_t i = 0; i < 2; i++) {
        const tensor *edge = &in[LOWER_EDGE + i];
        const double hertz = tensor_real(edge, 0);
        if (!(hertz >= 0 &&
              floor((length + 1) * hertz / rate) < (double)node->out[0].shape.dims[0]))
            return fail_data(ctx, edge, "%s is %g; give 0 to half the sample rate", edge->name,
                             hertz);
        mels[i] = log1p_f64(hertz / knee);
    }
    const size_t count = (size_t)node->out[0].shape.dims[1] + 2;
    double *corners = ctx_alloc(ctx, count, sizeof *corners);
    pacer pace = {ctx};
    for (size_t i = 0; corners && i < count && keep_going(&pace, 1); i++) {
        const double mel = mels[0] + (mels[1] - mels[0]) / (double)count * (double)i;
        corners[i] = floor((length + 1) * knee * expm1_f64(mel) / rate);
    }
    return (*surveyed = corners) && ctx_check_time(ctx);
}

static real_sum weight_at(const point *p)
{
    const double *corners = (const double *)p->surveyed + p->at[1], bin = (double)p->at[0];
    if (bin == corners[1])
        return (real_sum){1};
    if (bin <= corners[0] || bin >= corners[2])
        return (real_sum){0};
    const double foot = bin < corners[1] ? corners[0] : corners[2];
    return (real_sum){(bin - foot) / (corners[1] - foot)};
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    return points_plan(ctx, plan, &(point_spec){weight_at, find_corners});
}

static void propose(op_draft *draft)
{
    const shape scalar = {0};
    draft_input(draft, BANDS, scalar, 2, draft->is_example ? 2 : 8);
    draft_input(draft, DFT_LENGTH, scalar, 8, draft->is_example ? 8 : 64);
    draft_input(draft, SAMPLE_RATE, scalar, 8000, 16000);
    draft_input(draft, LOWER_EDGE, scalar, 0, 300);
    draft_input(draft, UPPER_EDGE, scalar, 2000, 3900);
}

const op_def onnx_mel_weight_matrix[] = ONNX_VERSIONS(
    (SINCE(17, ON_I32 | ON_I64)), .name = "MelWeightMatrix",
    .summary = "A triangular filter for each mel band, over a one-sided spectrum.",
    .notes = "The corners are rounded down to whole bins, and the last lies one step short of "
             "upper_edge_hertz, as in onnxruntime and ONNX's evaluator.",
    .verified = ONNX_VERIFIED, .meaning = "mel_weight_matrix",
    .inputs = PORTS({"num_mel_bins", TYPE_T, PORT_VALUE}, {"dft_length", TYPE_T, PORT_VALUE},
                    {"sample_rate"}, {"lower_edge_hertz", TYPE_U}, {"upper_edge_hertz", TYPE_U}),
    .outputs = PORTS({"output", TYPE_V, .doc = "[dft_length / 2 + 1, num_mel_bins]"}),
    .types[TYPE_U].accepted = ON_FLOATS, .types[TYPE_V].accepted = ON_FLOATS | ON_INTEGERS,
    .attrs = ATTRS(attrs, OUTPUT_DATATYPE(attrs)), .tolerance = WITHIN_ULPS(1), .infer = infer,
    .prepare = prepare, .propose = propose);

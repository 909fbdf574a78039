#include <inttypes.h>
#include <sleef.h>
#include <string.h>

#include "ops/core/cancel.h"
#include "ops/dialects/tflite/shared/moves.h"

enum { MOST_BANDS = 1 << 16, WORK_PER_FUNCTION = 32 };

static const double LEAST_ENERGY = 1e-12;

typedef struct {
    double upper_frequency_limit, lower_frequency_limit;
    int64_t filterbank_channel_count, dct_coefficient_count;
} attrs;

static bool infer(op_ctx *ctx, op_node *node)
{
    const attrs *a = node->attrs;
    if (a->dct_coefficient_count > a->filterbank_channel_count)
        return fail_attribute(ctx, "dct_coefficient_count",
                              "there are %" PRId64 " bands; give no more coefficients",
                              a->filterbank_channel_count);
    if (trunc(a->lower_frequency_limit) < 0 ||
        trunc(a->upper_frequency_limit) <= trunc(a->lower_frequency_limit))
        return fail_attribute(ctx, "lower_frequency_limit",
                              "the limits are %g and %g; give 0 or more, and a higher upper one",
                              a->lower_frequency_limit, a->upper_frequency_limit);
    shape *out = &node->out[0].shape;
    *out =
        node->in[0].shape.rank == 3 ? node->in[0].shape : (shape){3, {SIZE_UNKNOWN, SIZE_UNKNOWN}};
    out->dims[2] = a->dct_coefficient_count;
    node->work = (double)(tensor_count(node->out) + WORK_PER_FUNCTION * (size_t)out->dims[2]) *
                 (double)a->filterbank_channel_count;
    return require_rank_between(ctx, node->in, 3, 3) && require_one_element(ctx, &node->in[1]);
}

/* A bin lies between the peaks of two triangular bands. */
typedef struct {
    size_t lower_band; /* counted from 1, so that 0 is what lies below the first peak */
    double lower_share;
} bin_share;

typedef struct {
    size_t first_bin, end_bin;
    const bin_share *shares; /* from first_bin on */
    const double *cosines;   /* [coefficient][band] */
} filter_bank;

static double mel_of(double hertz)
{
    return 1127 * Sleef_cinz_log1pd1_u10purec(hertz / 700);
}

static bool share_bins(op_ctx *ctx, const attrs *a, double bin_width, filter_bank *bank)
{
    const size_t bands = (size_t)a->filterbank_channel_count;
    const double low = mel_of(trunc(a->lower_frequency_limit));
    const double spacing = (mel_of(trunc(a->upper_frequency_limit)) - low) / (double)(bands + 1);
    bin_share *shares = ctx_alloc(ctx, bank->end_bin - bank->first_bin, sizeof *shares);
    size_t band = 0;
    for (size_t bin = bank->first_bin; shares && bin < bank->end_bin && ctx_check_time(ctx);
         bin++) {
        const double mel = mel_of((double)bin * bin_width);
        while (band < bands && low + spacing * (double)(band + 1) < mel)
            band++;
        const double below = low + spacing * (double)band,
                     above = low + spacing * (double)(band + 1);
        shares[bin - bank->first_bin] = (bin_share){band, (above - mel) / (above - below)};
    }
    bank->shares = shares;
    return shares && ctx_check_time(ctx);
}

static bool make_cosines(op_ctx *ctx, const attrs *a, filter_bank *bank)
{
    const size_t bands = (size_t)a->filterbank_channel_count;
    const size_t count = (size_t)a->dct_coefficient_count * bands;
    double *cosines = ctx_alloc(ctx, count, sizeof *cosines);
    for (size_t i = 0; cosines && i < count && ctx_check_time(ctx); i++) {
        const size_t coefficient = i / bands, band = i % bands;
        const double angle = (double)coefficient * (M_PI / (double)bands) * ((double)band + 0.5);
        cosines[i] = sqrt(2 / (double)bands) * Sleef_cinz_cosd1_u10purec(angle);
    }
    bank->cosines = cosines;
    return cosines && ctx_check_time(ctx);
}

typedef struct {
    const op_ctx *ctx;
    const op_node *node;
    const filter_bank *bank;
    double *energies; /* for each worker: the bands, and one more at each end */
} mfcc_job;

static void sum_bands(const filter_bank *bank, const float *powers, size_t bands, double *energies)
{
    memset(energies, 0, (bands + 2) * sizeof *energies);
    for (size_t bin = bank->first_bin; bin < bank->end_bin; bin++) {
        const bin_share *share = &bank->shares[bin - bank->first_bin];
        const double magnitude = sqrt((double)powers[bin]), lower = magnitude * share->lower_share;
        energies[share->lower_band] += lower;
        energies[share->lower_band + 1] += magnitude - lower;
    }
}

static void transform_frames(void *state, size_t begin, size_t end, size_t worker)
{
    const mfcc_job *job = state;
    const attrs *a = job->node->attrs;
    const size_t bands = (size_t)a->filterbank_channel_count;
    const size_t coefficients = (size_t)a->dct_coefficient_count;
    const size_t bins = (size_t)job->node->in->shape.dims[2];
    double *energies = job->energies + worker * (bands + 2), *logs = energies + 1;
    pacer pace = {job->ctx};
    for (size_t frame = begin; frame < end; frame++) {
        sum_bands(job->bank, (const float *)job->node->in->data + frame * bins, bands, energies);
        for (size_t band = 0; band < bands; band++)
            logs[band] =
                Sleef_cinz_logd1_u10purec(logs[band] < LEAST_ENERGY ? LEAST_ENERGY : logs[band]);
        for (size_t i = 0; i < coefficients && keep_going(&pace, bands); i++) {
            double sum = 0;
            for (size_t band = 0; band < bands; band++)
                sum += job->bank->cosines[i * bands + band] * logs[band];
            ((float *)job->node->out->data)[frame * coefficients + i] = settled_f32((float)sum);
        }
    }
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const attrs *a = node->attrs;
    const size_t bands = (size_t)a->filterbank_channel_count;
    const size_t work = (size_t)node->in->shape.dims[2] +
                        bands * (WORK_PER_FUNCTION + (size_t)a->dct_coefficient_count);
    mfcc_job job = {ctx, node, state,
                    ctx_alloc(ctx, ctx_workers(ctx), (bands + 2) * sizeof(double))};
    return job.energies &&
           parallel_for(ctx, shape_product(&node->in->shape, 0, 2), work, transform_frames, &job);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    const attrs *a = node->attrs;
    const int64_t bins = node->in[0].shape.dims[2], rate = tensor_integer(&node->in[1], 0);
    if (bins < 2)
        return fail_shape(ctx, node->in, "spectrogram has %" PRId64 " bins; give 2 or more", bins);
    const double bin_width = 0.5 * (double)rate / (double)(bins - 1);
    const double end = trunc(trunc(a->upper_frequency_limit) / bin_width) + 1;
    if (rate <= 0 || end > (double)bins)
        return fail_data(ctx, &node->in[1],
                         "sample_rate is %" PRId64 "; give at least twice upper_frequency_limit",
                         rate);
    filter_bank *bank = ctx_alloc(ctx, 1, sizeof *bank);
    if (!bank)
        return false;
    bank->end_bin = (size_t)end;
    bank->first_bin =
        smaller((size_t)(1.5 + trunc(a->lower_frequency_limit) / bin_width), bank->end_bin);
    *plan = (op_plan){bank, execute};
    return share_bins(ctx, a, bin_width, bank) && make_cosines(ctx, a, bank);
}

static void propose(op_draft *draft)
{
    draft->in[0].shape = (shape){3, {1, rng_between(draft->rng, 1, 3), 1 + 2 * draft_size(draft)}};
    draft_values(draft, &draft->in[0], 0, 8);
    draft_scalar(draft, &draft->in[1], 8000 * rng_between(draft->rng, 2, 3));
}

const op_def tflite_mfcc[] = {
    {
        .name = "Mfcc",
        .summary = "The mel-frequency cepstral coefficients of each frame of a spectrogram.",
        .notes = "A custom operator that the runtimes ship. The bins' square roots are summed in "
                 "triangular bands, and the logarithms of the sums go through a cosine transform, "
                 "all in FP64. The limits lose their fractions, as in the kernel.",
        .verified = TFLITE_RUN,
        .meaning = "mfcc",
        .inputs = PORTS({"spectrogram", .doc = "Squared magnitudes, as [channels, frames, bins]."},
                        {"sample_rate", TYPE_U, PORT_VALUE, "In hertz."}),
        .outputs = PORTS({"output"}),
        .types = {[TYPE_T] = {ON_F32}, [TYPE_U] = {ON_I32}},
        .attrs =
            ATTRS(attrs, {ATTR(attrs, upper_frequency_limit, ATTR_F64), .samples = "4000|7600.5"},
                  {ATTR(attrs, lower_frequency_limit, ATTR_F64), .samples = "20|0|900"},
                  {ATTR(attrs, filterbank_channel_count, ATTR_INT), .min = 1, .max = MOST_BANDS,
                   .samples = "3|8|40", .doc = "The number of bands."},
                  {ATTR(attrs, dct_coefficient_count, ATTR_INT), .min = 1, .max = MOST_BANDS,
                   .samples = "2|1|3|13"}),
        .tolerance = WITHIN(1e-5, 1e-5),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

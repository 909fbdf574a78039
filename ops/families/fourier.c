/* A short transform is summed directly. A longer one whose length is a power of two is halved again
 * and again. Any other becomes a convolution of such a length, by Bluestein's method. */
#include "ops/families/fourier.h"

#include "ops/kernels/math64.h"

enum { LONGEST_DIRECT = 32 };

typedef struct {
    const op_ctx *ctx;
    const fourier_batch *batch;
    size_t size;                 /* of the transform that is really done */
    const complex_value *roots;  /* of unity, for that size */
    const complex_value *chirp;  /* Bluestein's, or NULL */
    const complex_value *filter; /* the spectrum of its conjugate, over `size` */
    complex_value *scratch;      /* for each worker, twice `size` */
} fourier_job;

static complex_value times(complex_value a, complex_value b)
{
    return (complex_value){a.real * b.real - a.imaginary * b.imaginary,
                           a.real * b.imaginary + a.imaginary * b.real};
}

static complex_value conjugate(complex_value a)
{
    return (complex_value){a.real, -a.imaginary};
}

/* e^(-2 pi i k / n) for k below n. Quarter turns are exact. */
static complex_value root_of_unity(size_t k, size_t n)
{
    const double angle = M_PI_2 * (double)(4 * k % n) / (double)n;
    complex_value root = {cos_f64(angle), -sin_f64(angle)};
    for (size_t quarters = 4 * k / n; quarters > 0; quarters--)
        root = (complex_value){root.imaginary, -root.real};
    return root;
}

static void sum_directly(const fourier_job *job, const complex_value *signal,
                         complex_value *spectrum)
{
    for (size_t k = 0; k < job->size; k++) {
        complex_value sum = {0};
        for (size_t n = 0, turn = 0; n < job->size; n++) {
            const complex_value term = times(signal[n], job->roots[turn]);
            sum.real += term.real;
            sum.imaginary += term.imaginary;
            turn += turn + k < job->size ? k : k - job->size;
        }
        spectrum[k] = sum;
    }
}

static void reverse_bits(complex_value *values, size_t size, pacer *pace)
{
    for (size_t i = 1, mirror = 0; i < size && keep_going(pace, 1); i++) {
        size_t bit = size / 2;
        for (; mirror & bit; bit /= 2)
            mirror ^= bit;
        mirror |= bit;
        if (i < mirror) {
            const complex_value kept = values[i];
            values[i] = values[mirror];
            values[mirror] = kept;
        }
    }
}

static void transform_by_halves(const fourier_job *job, complex_value *values, pacer *pace)
{
    reverse_bits(values, job->size, pace);
    for (size_t half = 1; half < job->size; half *= 2) {
        const size_t root_step = job->size / 2 / half;
        for (size_t pair = 0; pair < job->size / 2 && keep_going(pace, 1); pair++) {
            const size_t k = pair & (half - 1), low = 2 * pair - k;
            const complex_value a = values[low],
                                b = times(values[low + half], job->roots[k * root_step]);
            values[low] = (complex_value){a.real + b.real, a.imaginary + b.imaginary};
            values[low + half] = (complex_value){a.real - b.real, a.imaginary - b.imaginary};
        }
    }
}

/* The inverse transform in the convolution is a forward one between two conjugations. */
static void transform_by_chirp(const fourier_job *job, complex_value *values, pacer *pace)
{
    const size_t length = job->batch->length;
    for (size_t n = 0; n < job->size; n++)
        values[n] = n < length ? times(values[n], job->chirp[n]) : (complex_value){0};
    transform_by_halves(job, values, pace);
    for (size_t k = 0; k < job->size; k++)
        values[k] = conjugate(times(values[k], job->filter[k]));
    transform_by_halves(job, values, pace);
    for (size_t k = 0; k < length; k++)
        values[k] = times(conjugate(values[k]), job->chirp[k]);
}

static void transform_some(void *state, size_t begin, size_t end, size_t worker)
{
    const fourier_job *job = state;
    const fourier_batch *batch = job->batch;
    complex_value *signal = job->scratch + worker * 2 * job->size;
    complex_value *spectrum = batch->length <= LONGEST_DIRECT ? signal + job->size : signal;
    pacer pace = {job->ctx};
    for (size_t number = begin; number < end; number++) {
        batch->load(batch->args, number, signal);
        if (batch->length <= LONGEST_DIRECT)
            sum_directly(job, signal, spectrum);
        else if (job->chirp)
            transform_by_chirp(job, signal, &pace);
        else
            transform_by_halves(job, signal, &pace);
        batch->store(batch->args, number, spectrum);
    }
}

static bool make_chirp(op_ctx *ctx, fourier_job *job, pacer *pace)
{
    const size_t length = job->batch->length;
    complex_value *chirp = ctx_alloc(ctx, length, sizeof *chirp);
    complex_value *filter = ctx_zeroed(ctx, job->size, sizeof *filter);
    if (!chirp || !filter)
        return false;
    for (size_t n = 0, square = 0; n < length && keep_going(pace, 1); n++) {
        chirp[n] = root_of_unity(square, 2 * length);
        filter[n] = filter[(job->size - n) % job->size] =
            times(conjugate(chirp[n]), (complex_value){1 / (double)job->size});
        square = (square + 2 * n + 1) % (2 * length);
    }
    transform_by_halves(job, filter, pace);
    job->chirp = chirp;
    job->filter = filter;
    return true;
}

bool fourier_transform(op_ctx *ctx, const fourier_batch *batch)
{
    const size_t length = batch->length;
    const bool needs_chirp = length > LONGEST_DIRECT && (length & (length - 1)) != 0;
    fourier_job job = {ctx, batch, needs_chirp ? LONGEST_DIRECT : length};
    while (needs_chirp && job.size / 2 < length)
        job.size *= 2;
    complex_value *roots = ctx_alloc(ctx, job.size, sizeof *roots);
    job.scratch = ctx_alloc(ctx, job.size, 2 * ctx_workers(ctx) * sizeof *job.scratch);
    if (!roots || !job.scratch)
        return false;
    pacer pace = {ctx};
    for (size_t k = 0; k < job.size && keep_going(&pace, 1); k++)
        roots[k] = root_of_unity(k, job.size);
    job.roots = roots;
    return (!needs_chirp || make_chirp(ctx, &job, &pace)) && ctx_check_time(ctx) &&
           parallel_for(ctx, batch->count, (size_t)fourier_work((double)length), transform_some,
                        &job);
}

double fourier_work(double length)
{
    enum { WORK_PER_HALVING = 16 };
    return length < 1 ? 0 : WORK_PER_HALVING * length * (ilogb(length) + 2);
}

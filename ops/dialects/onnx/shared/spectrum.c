#include "ops/dialects/onnx/shared/spectrum.h"

#include <inttypes.h>

#include "ops/families/shape_rules.h"

bool check_signal_parts(op_ctx *ctx, const tensor *signal, bool must_be_real)
{
    const int64_t parts = size_from_end(&signal->shape, 0);
    if (parts == 2 && must_be_real)
        return fail_shape(ctx, signal,
                          "%s is complex, so its spectrum has two sides; give onesided 0",
                          signal->name);
    return parts == SIZE_UNKNOWN || parts == 1 || parts == 2 ||
           fail_shape(ctx, signal,
                      "%s has shape %s; give a last axis of 1 for real, or 2 for complex",
                      signal->name, shape_phrase(&signal->shape).text);
}

bool read_transform_length(op_ctx *ctx, const tensor *t, int64_t usual, int64_t *length)
{
    *length = usual;
    if (tensor_is_present(t) && !read_size(ctx, t, 1, length))
        return false;
    return *length == SIZE_UNKNOWN || (*length >= 1 && *length <= LONGEST_TRANSFORM) ||
           fail(ctx, ERR_SHAPE, t->path,
                "the transform would have length %" PRId64 "; give 1 to 2^40", *length);
}

complex_value signal_value(const tensor *signal, size_t index)
{
    if (size_from_end(&signal->shape, 0) == 1)
        return (complex_value){tensor_real(signal, index)};
    return (complex_value){tensor_real(signal, 2 * index), tensor_real(signal, 2 * index + 1)};
}

/* A fast transform's error comes from its roots of unity, and onnxruntime's is some tens of
 * roundings. */
static double atol_of(dtype type, double magnitude)
{
    enum { ROUNDINGS = 64 };
    return sum_error(type, ROUNDINGS * ROUNDINGS, magnitude);
}

void store_spectrum(const spectrum_sink *sink, const complex_value *values, size_t count,
                    size_t first, size_t step, double factor, bool conjugates)
{
    const tensor *out = sink->out;
    const size_t parts = (size_t)size_from_end(&out->shape, 0);
    for (size_t k = 0; k < count; k++) {
        const double both[] = {values[k].real,
                               conjugates ? 0 - values[k].imaginary : values[k].imaginary};
        for (size_t part = 0; part < parts && part < COUNT_OF(both); part++) {
            const size_t index = (first + k * step) * parts + part;
            if (sink->atols)
                sink->atols[index] = atol_of(out->dtype, factor * values[0].real);
            else
                element_set_real(out->dtype, out->data, index, settled_f64(factor * both[part]));
        }
    }
}

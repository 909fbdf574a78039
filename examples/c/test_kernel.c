/* Tests an INT8 LeakyRelu on every code, against TensorFlow Lite's reference. With -DCUT_CORNERS
 * the kernel has a mistake, which opserve then names. */
#include <math.h>
#include <opserve.h>
#include <stdio.h>

enum { CODES = 256, X_ZERO = 3, Y_ZERO = -20 };
static const float x_scale = 0.05f, y_scale = 0.07f, alpha = 0.2f;

static int32_t rescale(int32_t x, float ratio)
{
#ifdef CUT_CORNERS
    return (int32_t)((float)x * ratio);
#else
    /* For a ratio below 1: a rounded product, and then a rounded shift. */
    int exponent;
    const int64_t multiplier = llround(frexp(ratio, &exponent) * 0x1p31);
    const int64_t high = (x * multiplier + (1 << 30)) >> 31, half = (1 << -exponent) / 2;
    return (int32_t)(high < 0 ? -((half - high) >> -exponent) : (high + half) >> -exponent);
#endif
}

static int8_t leaky_relu(int8_t x)
{
    const int32_t centred = x - X_ZERO;
    const float ratio = centred >= 0 ? x_scale / y_scale : x_scale * alpha / y_scale;
    const int32_t code = rescale(centred, ratio) + Y_ZERO;
    return (int8_t)(code < INT8_MIN ? INT8_MIN : code > INT8_MAX ? INT8_MAX : code);
}

int main(void)
{
    int8_t x[CODES], y[CODES];
    for (int i = 0; i < CODES; i++) {
        x[i] = (int8_t)(INT8_MIN + i);
        y[i] = leaky_relu(x[i]);
    }

    const opserve_array input = {
        .datatype = "INT8", .data = x, .size = sizeof x, .scale = x_scale, .zero_point = X_ZERO};
    const opserve_array output = {
        .data = y, .size = sizeof y, .scale = y_scale, .zero_point = Y_ZERO};
    const opserve_call call = {.op = "tflite.LEAKY_RELU",
                               .json = "{\"attributes\": {\"alpha\": 0.2}}",
                               .inputs = &input,
                               .input_count = 1,
                               .outputs = &output,
                               .output_count = 1};
    const opserve_result *verdict = opserve_compare(&call);
    const opserve_status status = verdict->status;
    puts(verdict->text);
    opserve_result_free(verdict);

    if (status == OPSERVE_MISMATCH) {
        const opserve_result *trace = opserve_trace(&call);
        puts("The reference's steps at the first mismatch:");
        for (size_t i = 0; i < trace->step_count; i++)
            printf("  %s = %s\n", trace->steps[i].name, trace->steps[i].value);
        opserve_result_free(trace);
    }
    return (int)status;
}

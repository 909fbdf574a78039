/* 2 cases of tflite.CONV_2D, seed 0, xnnpack arithmetic. From opserve 0.1.0. */
#ifndef OPSERVE_SUITE_released
#define OPSERVE_SUITE_released

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifndef OPSERVE_CASE_TYPES
#define OPSERVE_CASE_TYPES 1 /* the layout of these structs */

typedef struct {
    const char *name;
    const char *datatype; /* NULL for an optional input that is left out */
    int rank;
    int32_t shape[8];
    size_t count, bytes;
    const void *data;   /* FP16 and BF16 as uint16_t bits, BOOL as uint8_t */
    size_t scale_count; /* 0 if it is not quantized; above 1, per channel along axis */
    const float *scales;
    const int64_t *zero_points;
    int axis;
} opserve_tensor;

typedef struct {
    const char *name;
    const char *text; /* an enum's name, or NULL */
    size_t count;
    const double *values; /* an enum's number too */
} opserve_attribute;

typedef struct {
    const char *id, *op;
    int opset;
    size_t attribute_count, input_count, output_count;
    const opserve_attribute *attributes; /* defaults included */
    const opserve_tensor *inputs, *outputs;
    uint64_t ulp; /* the tolerance, unless rtol or atol is above 0 */
    double rtol, atol;
} opserve_case;

/* The attribute's first value; NaN if the case has none of that name. */
static inline double opserve_attribute_value(const opserve_case *c, const char *name)
{
    for (size_t i = 0; i < c->attribute_count; i++)
        if (strcmp(c->attributes[i].name, name) == 0 && c->attributes[i].count > 0)
            return c->attributes[i].values[0];
    return (double)NAN;
}

#elif OPSERVE_CASE_TYPES != 1
#error "this suite's structs are of another layout than an earlier header's"
#endif

static const double released_0_attributes_values0[] = {
    0.0,
};
static const double released_0_attributes_values1[] = {
    1.0,
};
static const double released_0_attributes_values2[] = {
    1.0,
};
static const double released_0_attributes_values3[] = {
    1.0,
};
static const double released_0_attributes_values4[] = {
    3.0,
};
static const double released_0_attributes_values5[] = {
    2.0,
};
static const double released_0_attributes_values6[] = {
    0.0,
};
static const opserve_attribute released_0_attributes[] = {
    {"padding", "SAME", 1, released_0_attributes_values0},
    {"stride_h", NULL, 1, released_0_attributes_values1},
    {"stride_w", NULL, 1, released_0_attributes_values2},
    {"dilation_h_factor", NULL, 1, released_0_attributes_values3},
    {"dilation_w_factor", NULL, 1, released_0_attributes_values4},
    {"fused_activation_function", "RELU_N1_TO_1", 1, released_0_attributes_values5},
    {"quantized_bias_type", "FLOAT32", 1, released_0_attributes_values6},
};
static const int8_t released_0_inputs_data0[] = {
    -22, -22, -24, -22, -21, -22, -23, -20, -19, -18, -19, -18, -23, -23, -18,
};
static const float released_0_inputs_scales0[] = {
    0.0796f,
};
static const int64_t released_0_inputs_zero_points0[] = {
    -21,
};
static const int8_t released_0_inputs_data1[] = {
    -1, 0, -3, 0, 1, 2, 0, -3, 2, -1,
};
static const float released_0_inputs_scales1[] = {
    3.8421412e-08f,
};
static const int64_t released_0_inputs_zero_points1[] = {
    0,
};
static const int32_t released_0_inputs_data2[] = {
    131100344, 383589898,
};
static const float released_0_inputs_scales2[] = {
    3.0583442e-09f,
};
static const int64_t released_0_inputs_zero_points2[] = {
    0,
};
static const opserve_tensor released_0_inputs[] = {
    {"input", "INT8", 4, {1, 3, 1, 5}, 15, 15, released_0_inputs_data0, 1, released_0_inputs_scales0, released_0_inputs_zero_points0, 0},
    {"filter", "INT8", 4, {2, 1, 1, 5}, 10, 10, released_0_inputs_data1, 1, released_0_inputs_scales1, released_0_inputs_zero_points1, 0},
    {"bias", "INT32", 1, {2}, 2, 8, released_0_inputs_data2, 1, released_0_inputs_scales2, released_0_inputs_zero_points2, 0},
};
static const int8_t released_0_outputs_data0[] = {
    47, 67, 46, 67, 47, 67,
};
static const float released_0_outputs_scales0[] = {
    0.0297f,
};
static const int64_t released_0_outputs_zero_points0[] = {
    33,
};
static const opserve_tensor released_0_outputs[] = {
    {"output", "INT8", 4, {1, 3, 1, 2}, 6, 6, released_0_outputs_data0, 1, released_0_outputs_scales0, released_0_outputs_zero_points0, 0},
};
static const opserve_case released_0 = {
    "tflite.CONV_2D-0-0", "tflite.CONV_2D", 0, 7, 3, 1,
    released_0_attributes, released_0_inputs, released_0_outputs, 0, 0, 0,
};

static const double released_1_attributes_values0[] = {
    0.0,
};
static const double released_1_attributes_values1[] = {
    2.0,
};
static const double released_1_attributes_values2[] = {
    1.0,
};
static const double released_1_attributes_values3[] = {
    1.0,
};
static const double released_1_attributes_values4[] = {
    2.0,
};
static const double released_1_attributes_values5[] = {
    0.0,
};
static const double released_1_attributes_values6[] = {
    0.0,
};
static const opserve_attribute released_1_attributes[] = {
    {"padding", "SAME", 1, released_1_attributes_values0},
    {"stride_h", NULL, 1, released_1_attributes_values1},
    {"stride_w", NULL, 1, released_1_attributes_values2},
    {"dilation_h_factor", NULL, 1, released_1_attributes_values3},
    {"dilation_w_factor", NULL, 1, released_1_attributes_values4},
    {"fused_activation_function", "NONE", 1, released_1_attributes_values5},
    {"quantized_bias_type", "FLOAT32", 1, released_1_attributes_values6},
};
static const int8_t released_1_inputs_data0[] = {
    62, 43, 11, 49, 78,
};
static const float released_1_inputs_scales0[] = {
    0.03125f,
};
static const int64_t released_1_inputs_zero_points0[] = {
    42,
};
static const int8_t released_1_inputs_data1[] = {
    5, 1, 1, -7, -3, -7, 4, 1, -5, 3, 2, -2, 1, -4, -1, -7, -2, -1, 5, -7,
};
static const float released_1_inputs_scales1[] = {
    0.125f, 0.0625f, 0.0625f, 0.125f, 0.125f,
};
static const int64_t released_1_inputs_zero_points1[] = {
    0, 0, 0, 0, 0,
};
static const int32_t released_1_inputs_data2[] = {
    52, 107, -64, -198, 49,
};
static const float released_1_inputs_scales2[] = {
    0.00390625f, 0.001953125f, 0.001953125f, 0.00390625f, 0.00390625f,
};
static const int64_t released_1_inputs_zero_points2[] = {
    0, 0, 0, 0, 0,
};
static const opserve_tensor released_1_inputs[] = {
    {"input", "INT8", 4, {1, 5, 1, 1}, 5, 5, released_1_inputs_data0, 1, released_1_inputs_scales0, released_1_inputs_zero_points0, 0},
    {"filter", "INT8", 4, {5, 4, 1, 1}, 20, 20, released_1_inputs_data1, 5, released_1_inputs_scales1, released_1_inputs_zero_points1, 0},
    {"bias", "INT32", 1, {5}, 5, 20, released_1_inputs_data2, 5, released_1_inputs_scales2, released_1_inputs_zero_points2, 0},
};
static const int8_t released_1_outputs_data0[] = {
    27, -13, -5, -17, 22, -36, 15, -23, -51, -26, 6, -19, -8, -51, -9,
};
static const float released_1_outputs_scales0[] = {
    0.03125f,
};
static const int64_t released_1_outputs_zero_points0[] = {
    -9,
};
static const opserve_tensor released_1_outputs[] = {
    {"output", "INT8", 4, {1, 3, 1, 5}, 15, 15, released_1_outputs_data0, 1, released_1_outputs_scales0, released_1_outputs_zero_points0, 0},
};
static const opserve_case released_1 = {
    "tflite.CONV_2D-0-1", "tflite.CONV_2D", 0, 7, 3, 1,
    released_1_attributes, released_1_inputs, released_1_outputs, 0, 0, 0,
};

enum { released_case_count = 2 };
static const opserve_case *const released_cases[] = {
    &released_0,
    &released_1,
};

#endif

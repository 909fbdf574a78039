/* 2 cases of tflite.CONV_2D, seed 0, xnnpack arithmetic. From opserve 0.2.0. */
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

#ifndef OPSERVE_PARAMETER_TYPES
#define OPSERVE_PARAMETER_TYPES 1

/* What a kernel library takes: multipliers, shifts, padding and bounds. */
typedef struct {
    const char *name; /* NULL at the end of a case's list */
    size_t count;
    const int32_t *values;
} opserve_parameter;

/* NULL if the list has none of that name. */
static inline const int32_t *opserve_parameter_values(const opserve_parameter *list,
                                                      const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return list->values;
}

#endif

static const double released_0_attributes_values0[] = {
    0.0,
};
static const double released_0_attributes_values1[] = {
    1.0,
};
static const double released_0_attributes_values2[] = {
    3.0,
};
static const double released_0_attributes_values3[] = {
    1.0,
};
static const double released_0_attributes_values4[] = {
    1.0,
};
static const double released_0_attributes_values5[] = {
    0.0,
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
    {"fused_activation_function", "NONE", 1, released_0_attributes_values5},
    {"quantized_bias_type", "FLOAT32", 1, released_0_attributes_values6},
};
static const int8_t released_0_inputs_data0[] = {
    -28, -27, -23, -24, -26, -26, -22, -24, -23, -25, -22, -23, -25, -26, -28,
    -28, -24, -26, -24, -26, -26, -26, -27, -22,
};
static const float released_0_inputs_scales0[] = {
    0.0274f,
};
static const int64_t released_0_inputs_zero_points0[] = {
    -25,
};
static const int8_t released_0_inputs_data1[] = {
    -3, 0, -2, 1, 0, -3, -2, 3, 3, 0, 3, 2, -2, 2, 3, 2, -1, -2, -2, -1, 1, 1,
    2, -1,
};
static const float released_0_inputs_scales1[] = {
    2.0151792e-07f, 1.6577303e-07f, 1.8877124e-07f, 3.5934647e-07f,
};
static const int64_t released_0_inputs_zero_points1[] = {
    0, 0, 0, 0,
};
static const int32_t released_0_inputs_data2[] = {
    -405046310, 867534800, 487304393, 299255754,
};
static const float released_0_inputs_scales2[] = {
    5.521591e-09f, 4.542181e-09f, 5.172332e-09f, 9.846094e-09f,
};
static const int64_t released_0_inputs_zero_points2[] = {
    0, 0, 0, 0,
};
static const opserve_tensor released_0_inputs[] = {
    {"input", "INT8", 4, {1, 2, 4, 3}, 24, 24, released_0_inputs_data0, 1, released_0_inputs_scales0, released_0_inputs_zero_points0, 0},
    {"filter", "INT8", 4, {4, 2, 1, 3}, 24, 24, released_0_inputs_data1, 4, released_0_inputs_scales1, released_0_inputs_zero_points1, 0},
    {"bias", "INT32", 1, {4}, 4, 16, released_0_inputs_data2, 4, released_0_inputs_scales2, released_0_inputs_zero_points2, 0},
};
static const int8_t released_0_outputs_data0[] = {
    9, 96, 77, 83, 9, 96, 77, 82, 9, 96, 77, 82, 9, 96, 77, 83,
};
static const float released_0_outputs_scales0[] = {
    0.071f,
};
static const int64_t released_0_outputs_zero_points0[] = {
    41,
};
static const opserve_tensor released_0_outputs[] = {
    {"output", "INT8", 4, {1, 2, 2, 4}, 16, 16, released_0_outputs_data0, 1, released_0_outputs_scales0, released_0_outputs_zero_points0, 0},
};
static const int32_t released_0_parameters_values0[] = {
    -128,
};
static const int32_t released_0_parameters_values1[] = {
    127,
};
static const int32_t released_0_parameters_values2[] = {
    0,
};
static const int32_t released_0_parameters_values3[] = {
    1,
};
static const int32_t released_0_parameters_values4[] = {
    0,
};
static const int32_t released_0_parameters_values5[] = {
    0,
};
static const opserve_parameter released_0_parameters[] = {
    {"activation_min", 1, released_0_parameters_values0},
    {"activation_max", 1, released_0_parameters_values1},
    {"pad_top", 1, released_0_parameters_values2},
    {"pad_bottom", 1, released_0_parameters_values3},
    {"pad_left", 1, released_0_parameters_values4},
    {"pad_right", 1, released_0_parameters_values5},
    {NULL, 0, NULL},
};
static const double *const released_0_atols[] = {
    NULL,
};
static const opserve_case released_0 = {
    "tflite.CONV_2D-0-0", "tflite.CONV_2D", 0, 7, 3, 1,
    released_0_attributes, released_0_inputs, released_0_outputs, 0, 0, 0,
};

static const double released_1_attributes_values0[] = {
    1.0,
};
static const double released_1_attributes_values1[] = {
    2.0,
};
static const double released_1_attributes_values2[] = {
    2.0,
};
static const double released_1_attributes_values3[] = {
    3.0,
};
static const double released_1_attributes_values4[] = {
    1.0,
};
static const double released_1_attributes_values5[] = {
    3.0,
};
static const double released_1_attributes_values6[] = {
    0.0,
};
static const opserve_attribute released_1_attributes[] = {
    {"padding", "VALID", 1, released_1_attributes_values0},
    {"stride_h", NULL, 1, released_1_attributes_values1},
    {"stride_w", NULL, 1, released_1_attributes_values2},
    {"dilation_h_factor", NULL, 1, released_1_attributes_values3},
    {"dilation_w_factor", NULL, 1, released_1_attributes_values4},
    {"fused_activation_function", "RELU6", 1, released_1_attributes_values5},
    {"quantized_bias_type", "FLOAT32", 1, released_1_attributes_values6},
};
static const int8_t released_1_inputs_data0[] = {
    -107, -113, -42, -47, -56, 78, 77, 101, 91, 33, -39, 59, -2, -65, -21, -24,
    -37, -89, 11, -112, -58, 71, 102, -30,
};
static const float released_1_inputs_scales0[] = {
    0.0777f,
};
static const int64_t released_1_inputs_zero_points0[] = {
    -21,
};
static const int8_t released_1_inputs_data1[] = {
    -56, -78, 124, -36, -11, 19, -13, -126, -1, 83, 38, -104, -38, 20, -90, 90,
    39, -32, 98, 60, 4, 96, -68, -63,
};
static const float released_1_inputs_scales1[] = {
    0.0032094028f, 0.0032249112f, 0.0021006423f,
};
static const int64_t released_1_inputs_zero_points1[] = {
    0, 0, 0,
};
static const int32_t released_1_inputs_data2[] = {
    6278, -9441, -5421,
};
static const float released_1_inputs_scales2[] = {
    0.00024937058f, 0.0002505756f, 0.0001632199f,
};
static const int64_t released_1_inputs_zero_points2[] = {
    0, 0, 0,
};
static const opserve_tensor released_1_inputs[] = {
    {"input", "INT8", 4, {1, 4, 3, 2}, 24, 24, released_1_inputs_data0, 1, released_1_inputs_scales0, released_1_inputs_zero_points0, 0},
    {"filter", "INT8", 4, {3, 2, 2, 2}, 24, 24, released_1_inputs_data1, 3, released_1_inputs_scales1, released_1_inputs_zero_points1, 0},
    {"bias", "INT32", 1, {3}, 3, 12, released_1_inputs_data2, 3, released_1_inputs_scales2, released_1_inputs_zero_points2, 0},
};
static const int8_t released_1_outputs_data0[] = {
    21, 12, 12,
};
static const float released_1_outputs_scales0[] = {
    0.0921f,
};
static const int64_t released_1_outputs_zero_points0[] = {
    12,
};
static const opserve_tensor released_1_outputs[] = {
    {"output", "INT8", 4, {1, 1, 1, 3}, 3, 3, released_1_outputs_data0, 1, released_1_outputs_scales0, released_1_outputs_zero_points0, 0},
};
static const int32_t released_1_parameters_values0[] = {
    12,
};
static const int32_t released_1_parameters_values1[] = {
    77,
};
static const int32_t released_1_parameters_values2[] = {
    0,
};
static const int32_t released_1_parameters_values3[] = {
    0,
};
static const int32_t released_1_parameters_values4[] = {
    0,
};
static const int32_t released_1_parameters_values5[] = {
    0,
};
static const opserve_parameter released_1_parameters[] = {
    {"activation_min", 1, released_1_parameters_values0},
    {"activation_max", 1, released_1_parameters_values1},
    {"pad_top", 1, released_1_parameters_values2},
    {"pad_bottom", 1, released_1_parameters_values3},
    {"pad_left", 1, released_1_parameters_values4},
    {"pad_right", 1, released_1_parameters_values5},
    {NULL, 0, NULL},
};
static const double *const released_1_atols[] = {
    NULL,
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

/* By case, output and element: a float sum's own atol, which is at most the
 * case's. An output that has only the case's atol has NULL. */
static const double *const *const released_atols[] = {
    released_0_atols,
    released_1_atols,
};

static const opserve_parameter *const released_parameters[] = {
    released_0_parameters,
    released_1_parameters,
};

#endif

#pragma once

#include "ops/core/dtype.h"
#include "ops/core/shape.h"

/* A code q stands for scale * (q - zero_point). */
typedef struct {
    size_t count;     /* 0 if the tensor is not quantized; 1 unless per_channel */
    bool per_channel; /* then count is the size of `axis` */
    int axis;
    const double *scales; /* as given: a dialect narrows them as its framework stores them */
    const int64_t *zero_points;
    /* If above 0, so many neighbours along `axis` share a scale, and every other axis has a scale
     * for each of its positions. `count` is then that of quantization_shape. */
    int64_t block_size;
} quantization;

/* The shape in which the scales and zero points of a tensor of shape `whole` lie. */
shape quantization_shape(const quantization *q, const shape *whole);

/* Which of them serves element `index` of that tensor. */
size_t quantization_source(const quantization *q, const shape *whole, size_t index);

/* What a sequence or an optional holds. It is known even while their values are not. */
typedef struct {
    dtype dtype;      /* of its tensors */
    bool is_sequence; /* an optional holds a sequence of them, not one */
} held_type;

typedef struct {
    shape min, max;
} shape_bounds;

/* A view: everything it points to belongs to an arena. */
typedef struct {
    const char *name;
    const char *path; /* where the request holds it, for errors: "/inputs/1" */
    dtype dtype;
    shape shape;
    const shape_bounds *bounds; /* only on a shape with unknown sizes, and optional there */
    quantization quant;
    void *data;      /* NULL while the values are unknown; aligned to the element size */
    bool is_weight;  /* its data is a model's, and lasts as long as the model */
    bool is_untyped; /* its file says only that each element is a byte, so it passes for UINT8 */
    held_type held;  /* if `dtype` is a container; it goes wherever `dtype` goes */
    uint32_t origin; /* while a run is recorded, which of its values this is; see session.h */
} tensor;

static inline bool tensor_is_present(const tensor *t)
{
    return t->dtype != DT_NONE;
}

static inline bool tensor_is_container(const tensor *t)
{
    return dtype_in(t->dtype, ON_CONTAINERS);
}

static inline bool tensor_is_quantized(const tensor *t)
{
    return t->quant.count > 0;
}

static inline size_t tensor_count(const tensor *t)
{
    return shape_count(&t->shape);
}

/* SIZE_MAX stands for anything larger. */
static inline size_t tensor_bytes(const tensor *t)
{
    size_t bytes;
    return __builtin_mul_overflow(tensor_count(t), dtype_size(t->dtype), &bytes) ? SIZE_MAX : bytes;
}

static inline int64_t tensor_integer(const tensor *t, size_t index)
{
    return element_integer(t->dtype, t->data, index);
}

static inline double tensor_real(const tensor *t, size_t index)
{
    return element_real(t->dtype, t->data, index);
}

/* A view of a complex tensor as a vector of FP32, in which real and imaginary parts alternate. */
static inline tensor complex_parts(const tensor *t)
{
    return (tensor){.name = t->name,
                    .path = t->path,
                    .dtype = DT_F32,
                    .shape = {1, {2 * (int64_t)tensor_count(t)}},
                    .data = t->data};
}

/* As TensorFlow Lite and ONE store it. A per-tensor scale serves every channel. */
static inline float channel_scale(const tensor *t, size_t channel)
{
    return (float)t->quant.scales[t->quant.count > 1 ? channel : 0];
}

static inline float tensor_scale(const tensor *t)
{
    return channel_scale(t, 0);
}

static inline int32_t tensor_zero_point(const tensor *t)
{
    return (int32_t)t->quant.zero_points[0];
}

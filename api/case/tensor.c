#include "api/case/tensor.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "api/case/container.h"
#include "api/case/datatype_names.h"
#include "api/case/shorthand.h"
#include "api/codecs/json_data.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/raw.h"
#include "ops/core/attribute.h"
#include "ops/core/container.h"
#include "ops/core/packed_bits.h"
#include "ops/core/phrase.h"

enum { UNKNOWN_RANK_MARK = -2 };

bool read_datatype(op_ctx *ctx, const char *name, tensor *t)
{
    t->dtype = dtype_from_spelling(name);
    for (dtype type = DT_SEQUENCE; t->dtype == DT_NONE && type <= DT_OPTIONAL; type++)
        t->dtype = strcasecmp(name, dtype_name(type)) == 0 ? type : DT_NONE;
    return t->dtype != DT_NONE || fail_key(ctx, ERR_UNSUPPORTED, t->path, "datatype",
                                           "opserve has no datatype %s; give %s", quoted(name).text,
                                           dtypes_phrase(dtypes_meant_by(name)).text);
}

bool read_shape(op_ctx *ctx, const json_t *list, const char *path, const char *key, shape *s)
{
    size_t rank = json_array_size(list);
    if (!json_is_array(list))
        return fail_key(ctx, ERR_MALFORMED, path, key, "%s must be a list of sizes, as [2, 3]",
                        key);
    if (rank > MAX_RANK)
        return fail_key(ctx, ERR_SHAPE, path, key, "%s has rank %zu; the highest is %d", key, rank,
                        MAX_RANK);
    *s = (shape){.rank = (int)rank};
    for (size_t axis = 0; axis < rank; axis++) {
        if (!json_whole_number(json_array_get(list, axis), &s->dims[axis]))
            return fail_key(ctx, ERR_MALFORMED, path, key, "entry %zu of %s must be a whole number",
                            axis, key);
        if (rank == 1 && s->dims[0] == UNKNOWN_RANK_MARK)
            *s = (shape){.rank = RANK_UNKNOWN};
        else if (s->dims[axis] < SIZE_UNKNOWN)
            return fail_key(ctx, ERR_SHAPE, path, key,
                            "%s has size %" PRId64
                            " on axis %zu; give 0 or more, -1 for an unknown "
                            "size, or [-2] for an unknown rank",
                            key, s->dims[axis], axis);
    }
    return true;
}

static bool read_bounds(op_ctx *ctx, const json_t *object, tensor *t)
{
    const json_t *min = json_field(object, "min_shape"), *max = json_field(object, "max_shape");
    shape_bounds bounds;
    if (!min && !max)
        return true;
    if (!min || !max)
        return fail_key(ctx, ERR_SHAPE, t->path, min ? "min_shape" : "max_shape",
                        "give both min_shape and max_shape, or neither");
    if (!read_shape(ctx, min, t->path, "min_shape", &bounds.min) ||
        !read_shape(ctx, max, t->path, "max_shape", &bounds.max))
        return false;
    bool holds = t->shape.rank != RANK_UNKNOWN && bounds.min.rank == t->shape.rank &&
                 bounds.max.rank == t->shape.rank;
    for (int axis = 0; holds && axis < t->shape.rank; axis++) {
        int64_t size = t->shape.dims[axis], low = bounds.min.dims[axis],
                high = bounds.max.dims[axis];
        holds = low >= 0 && low <= high && (size == SIZE_UNKNOWN || (low <= size && size <= high));
    }
    if (!holds)
        return fail_key(ctx, ERR_SHAPE, t->path, "min_shape",
                        "min_shape %s and max_shape %s do not bound shape %s; give each axis a "
                        "minimum of 0 or more and a maximum no smaller",
                        shape_phrase(&bounds.min).text, shape_phrase(&bounds.max).text,
                        shape_phrase(&t->shape).text);
    t->bounds = ctx_copy(ctx, &bounds, sizeof bounds);
    return t->bounds != NULL;
}

static const json_t *item_or_all(const json_t *value, size_t index)
{
    return json_is_array(value) ? json_array_get(value, index) : value;
}

bool read_quantization(op_ctx *ctx, json_t *object, tensor *t)
{
    const char *path = ctx_printf(ctx, "%s/quantization", t->path);
    int64_t axis = INT64_MIN, block_size = 0;
    if (!path ||
        !json_check_keys(ctx, object, path, NAMES("scale", "zero_point", "axis", "block_size")) ||
        !json_read_integer(ctx, object, path, "block_size", 1, INT32_MAX, &block_size) ||
        !json_read_integer(ctx, object, path, "axis", -MAX_RANK, MAX_RANK - 1, &axis))
        return false;
    const json_t *scale = json_field(object, "scale"),
                 *zero_point = json_field(object, "zero_point");
    size_t count = json_is_array(scale) ? json_array_size(scale) : scale != NULL;
    if (count == 0 || !zero_point)
        return fail_quantization(ctx, t, "quantization needs both scale and zero_point");
    if (json_is_array(zero_point) && json_array_size(zero_point) != count)
        return fail_quantization(ctx, t, "there are %zu scale%s but %zu zero points; give as many",
                                 count, plural(count), json_array_size(zero_point));
    if (block_size > 0 && axis == INT64_MIN)
        return fail_quantization(ctx, t, "blocks need an axis to run along; give axis");
    if (count > 1 && axis == INT64_MIN)
        return fail_quantization(ctx, t, "%zu scales need an axis to run along; give axis", count);

    double *scales = ctx_alloc(ctx, count, sizeof *scales);
    int64_t *zero_points = ctx_alloc(ctx, count, sizeof *zero_points);
    if (!scales || !zero_points)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!json_is_number(item_or_all(scale, i)))
            return fail_key(ctx, ERR_QUANTIZATION, path, "scale",
                            "a scale must be a finite number");
        scales[i] = json_number_value(item_or_all(scale, i));
        if (!json_whole_number(item_or_all(zero_point, i), &zero_points[i]))
            return fail_key(ctx, ERR_QUANTIZATION, path, "zero_point",
                            "a zero_point must be a whole number");
    }
    const bool per_channel = json_is_array(scale) && axis != INT64_MIN && block_size == 0;
    t->quant = (quantization){count,  per_channel, per_channel || block_size > 0 ? (int)axis : 0,
                              scales, zero_points, block_size};
    return true;
}

static shape without_ones(const shape *s)
{
    shape rest = {0};
    for (int axis = 0; axis < s->rank; axis++)
        if (s->dims[axis] != 1)
            rest.dims[rest.rank++] = s->dims[axis];
    return rest;
}

bool case_tensor_settle_shape(op_ctx *ctx, case_tensor *t, const shape *found)
{
    tensor *own = &t->tensor;
    if (!t->has_shape)
        own->shape = *found;
    t->has_shape = true;
    size_t count = shape_count(found);
    if (count != tensor_count(own))
        return fail_data(ctx, own, "%s has %zu value%s, but its shape %s takes %zu", own->path,
                         count, plural(count), shape_phrase(&own->shape).text, tensor_count(own));
    shape nesting = without_ones(found), stated = without_ones(&own->shape);
    if (nesting.rank > 1 && count > 0 && !shape_equal(&nesting, &stated))
        return fail_data(ctx, own,
                         "the data of %s is nested as %s, but its shape is %s; make them agree",
                         own->path, shape_phrase(found).text, shape_phrase(&own->shape).text);
    return true;
}

static bool decode_json_data(op_ctx *ctx, case_tensor *t)
{
    shape found;
    return json_data_read(ctx, t->document, t->cut, &t->tensor, &found) &&
           case_tensor_settle_shape(ctx, t, &found);
}

bool decode_raw_bytes(op_ctx *ctx, case_tensor *t)
{
    tensor *own = &t->tensor;
    if (!t->has_shape) {
        /* Only a count that is known beforehand can tell that elements are packed. */
        own->shape = (shape){1, {(int64_t)t->likely_count}};
        if (t->likely_count == SIZE_MAX || packed_size(own) != t->bytes.size)
            own->shape.dims[0] = (int64_t)raw_count(t->bytes, own->dtype);
    }
    t->has_shape = true;
    bool is_packed = t->bytes.size == packed_size(own) && t->bytes.size < tensor_bytes(own);
    return (is_packed ? raw_read_packed : raw_read)(ctx, t->bytes, own->path, own);
}

static bool find_values(op_ctx *ctx, const json_t *object, byte_span *binary, case_tensor *t)
{
    const char *path = t->tensor.path;
    t->cut = json_document_data(t->document, json_object_get(object, "data"));
    if (t->cut && t->cut->end - t->cut->begin == 4 && memcmp(t->cut->begin, "null", 4) == 0)
        t->cut = NULL;
    t->decode = t->cut ? decode_json_data : NULL;
    t->parameters = json_field(object, "parameters");
    if (!t->parameters)
        return true;

    const char *inner = ctx_printf(ctx, "%s/parameters", path);
    int64_t size = -1;
    if (!inner ||
        !json_check_keys(ctx, t->parameters, inner, NAMES("binary_data_size", "binary_data")) ||
        !json_read_integer(ctx, t->parameters, inner, "binary_data_size", 0, INT64_MAX, &size))
        return false;
    if (size < 0)
        return true;
    if (t->cut)
        return fail_data(ctx, &t->tensor, "%s has both data and binary_data_size; keep one", path);
    if ((size_t)size > binary->size)
        return fail_key(ctx, ERR_DATA, inner, "binary_data_size",
                        "%s wants %" PRId64 " bytes, but only %zu are left after the JSON; check "
                        "binary_data_size and the Inference-Header-Content-Length header",
                        path, size, binary->size);
    t->decode = decode_raw_bytes;
    t->bytes = (byte_span){binary->bytes, (size_t)size};
    if (size > 0)
        *binary = (byte_span){binary->bytes + size, binary->size - (size_t)size};
    return true;
}

bool case_tensor_read(op_ctx *ctx, const json_document *document, json_t *object, const char *path,
                      byte_span *binary, case_tensor *t)
{
    *t = (case_tensor){.tensor = {.path = path, .shape.rank = RANK_UNKNOWN},
                       .is_null = json_is_null(object),
                       .document = document};
    if (t->is_null)
        return true;
    const char *datatype = NULL;
    if (!spell_out_tensor(ctx, object, path) ||
        !json_check_keys(ctx, object, path,
                         NAMES("datatype", "shape", "data", "name", "quantization", "parameters",
                               "min_shape", "max_shape", "of", "items")) ||
        !json_read_text(ctx, object, path, "name", &t->tensor.name) ||
        !json_read_text(ctx, object, path, "datatype", &datatype) ||
        (datatype && !read_datatype(ctx, datatype, &t->tensor)))
        return false;
    if (tensor_is_container(&t->tensor))
        return case_container_read(ctx, object, t);
    json_t *sizes = json_field(object, "shape");
    size_t usual_keys = (size_t)(t->tensor.name != NULL) + (datatype != NULL) + (sizes != NULL) +
                        (json_object_get(object, "data") != NULL);
    bool has_other_keys = json_object_size(object) > usual_keys;
    if (has_other_keys && (json_field(object, "of") || json_field(object, "items")))
        return fail_key(ctx, ERR_MALFORMED, path, "datatype",
                        "of and items serve only the datatypes SEQUENCE and OPTIONAL; give one");
    json_t *quant = has_other_keys ? json_field(object, "quantization") : NULL;
    t->has_shape = sizes != NULL;
    return (!sizes || read_shape(ctx, sizes, path, "shape", &t->tensor.shape)) &&
           (!has_other_keys || read_bounds(ctx, object, &t->tensor)) &&
           (!quant || read_quantization(ctx, quant, &t->tensor)) &&
           find_values(ctx, object, binary, t);
}

/* Values that are no container, where one is wanted, are those of a tensor that it would hold. */
static bool settle_type(op_ctx *ctx, case_tensor *t, const tensor *like)
{
    tensor *own = &t->tensor;
    const bool holds_elements = t->decode && !t->decodes_container;
    if (holds_elements && tensor_is_container(own))
        return fail_datatype(ctx, own, "a %s can be given only as items or as a .pb file",
                             dtype_name(own->dtype));
    if (own->dtype == DT_NONE)
        own->dtype = holds_elements && tensor_is_container(like) ? like->held.dtype : like->dtype;
    if (!tensor_is_container(own) || own->held.dtype != DT_NONE)
        return true;
    own->held.dtype = like->held.dtype != DT_NONE ? like->held.dtype : DT_F32;
    own->held.is_sequence = own->dtype == DT_OPTIONAL && like->held.is_sequence;
    return true;
}

static bool fit_to_container(op_ctx *ctx, case_tensor *t, const tensor *like)
{
    tensor *own = &t->tensor;
    if (!own->data && tensor_is_container(own))
        own->shape = (shape){1, {SIZE_UNKNOWN}};
    if (own->data && like->dtype == DT_OPTIONAL && own->dtype != DT_OPTIONAL &&
        !wrap_in_optional(ctx, own))
        return false;
    t->has_shape = true;
    const bool is_alike =
        own->held.dtype == like->held.dtype && own->held.is_sequence == like->held.is_sequence;
    return own->dtype != like->dtype || like->held.dtype == DT_NONE || is_alike ||
           fail_datatype(ctx, own, "%s holds %s, where %s belongs", own->path,
                         held_phrase(own->held).text, held_phrase(like->held).text);
}

bool case_tensor_load(op_ctx *ctx, case_tensor *t, const tensor *like)
{
    tensor *own = &t->tensor;
    if (!settle_type(ctx, t, like))
        return false;
    tensor_decoder *decode = t->decode;
    bool had_shape = t->has_shape;
    if (decode && had_shape && !shape_is_known(&own->shape))
        return fail_shape(ctx, own, "%s has values, so its shape %s may have no unknown size",
                          own->path, shape_phrase(&own->shape).text);
    t->decode = NULL;
    t->likely_count =
        shape_is_known(&like->shape) && !tensor_is_container(like) ? tensor_count(like) : SIZE_MAX;
    if (decode && !decode(ctx, t))
        return false;
    if (tensor_is_container(own) || tensor_is_container(like))
        return fit_to_container(ctx, t, like);
    bool is_flat = own->data && own->shape.rank <= 1 && tensor_count(own) == tensor_count(like);
    if (!had_shape && shape_is_known(&like->shape) && (is_flat || !own->data)) {
        own->shape = like->shape;
        t->has_shape = true;
    }
    if (own->quant.axis < 0 && own->quant.axis >= -own->shape.rank)
        own->quant.axis += own->shape.rank;
    return true;
}

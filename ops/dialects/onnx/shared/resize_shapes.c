/* Reading the arguments of Resize and Upsample, and drawing them. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "ops/dialects/onnx/shared/resize.h"
#include "ops/families/sum_error.h"

static ptrdiff_t port_named(const op_def *def, const char *name)
{
    for (const port_def *port = def->inputs; port->name; port++)
        if (strcmp(port->name, name) == 0)
            return port - def->inputs;
    return -1;
}

/* NULL if it is left out or empty, which is how opset 11 leaves out roi and scales. */
static const tensor *given_list(const op_node *node, const char *name)
{
    ptrdiff_t at = port_named(node->def, name);
    const tensor *t = at < 0 ? NULL : &node->in[at];
    return t && tensor_is_present(t) && tensor_count(t) > 0 ? t : NULL;
}

static bool require_values(op_ctx *ctx, const tensor *t, int count, const char *reason)
{
    return !shape_is_known(&t->shape) || (t->shape.rank == 1 && t->shape.dims[0] == count) ||
           fail_shape(ctx, t, "%s has shape %s; give [%d]: %s", t->name,
                      shape_phrase(&t->shape).text, count, reason);
}

/* The axes that the lists speak of, in their order. */
typedef struct {
    int count, axes[MAX_RANK];
} chosen_axes;

static bool choose_axes(op_ctx *ctx, const op_node *node, chosen_axes *chosen)
{
    const int rank = node->in[0].shape.rank;
    const int_list *listed = &((const resize_attrs *)node->attrs)->axes;
    axis_set set;
    if (listed->count > 0) {
        int_argument argument = argument_named(node, "axes");
        if (!resolve_distinct_axes(ctx, &argument, rank, &set))
            return false;
    }
    chosen->count = listed->count > 0 ? (int)listed->count : rank;
    for (int i = 0; i < chosen->count; i++)
        chosen->axes[i] = listed->count > 0 ? (int)(listed->values[i] + rank) % rank : i;
    return true;
}

static bool set_size(op_ctx *ctx, const tensor *source, float size, resized_axis *a)
{
    if (!(size < 0x1p62f))
        return fail(ctx, ERR_TOO_LARGE, source->path,
                    "%s makes an axis 2^62 long or more; give less", source->name);
    a->to = (int64_t)size;
    return true;
}

static bool apply_scales(op_ctx *ctx, const tensor *scales, const chosen_axes *chosen,
                         resized_axis *axes)
{
    for (int i = 0; i < chosen->count; i++) {
        resized_axis *a = &axes[chosen->axes[i]];
        a->scale = (float)tensor_real(scales, (size_t)i);
        if (!(a->scale > 0) || isinf(a->scale))
            return fail(ctx, ERR_SHAPE, scales->path,
                        "scales holds %g; give finite numbers above 0", a->scale);
        if (a->from != SIZE_UNKNOWN && !set_size(ctx, scales, a->scale * (float)a->from, a))
            return false;
    }
    return true;
}

/* All chosen axes take the smallest or the largest of their scales. */
static bool keep_aspect(op_ctx *ctx, const tensor *sizes, int policy, const chosen_axes *chosen,
                        resized_axis *axes)
{
    float scale = policy == ASPECT_NOT_LARGER ? INFINITY : -INFINITY;
    bool is_known = true;
    for (int i = 0; i < chosen->count; i++) {
        const resized_axis *a = &axes[chosen->axes[i]];
        scale = policy == ASPECT_NOT_LARGER ? fminf(scale, a->scale) : fmaxf(scale, a->scale);
        is_known &= a->from != SIZE_UNKNOWN;
    }
    for (int i = 0; i < chosen->count; i++) {
        resized_axis *a = &axes[chosen->axes[i]];
        a->scale = scale;
        a->to = SIZE_UNKNOWN;
        if (is_known && !set_size(ctx, sizes, roundf(scale * (float)a->from), a))
            return false;
    }
    return true;
}

static bool apply_sizes(op_ctx *ctx, const op_node *node, const tensor *sizes,
                        const chosen_axes *chosen, resized_axis *axes)
{
    for (int i = 0; i < chosen->count; i++) {
        resized_axis *a = &axes[chosen->axes[i]];
        a->to = tensor_integer(sizes, (size_t)i);
        if (a->to < 0 || (a->from == 0 && a->to > 0))
            return fail_key(ctx, ERR_SHAPE, sizes->path, "data",
                            "sizes holds %" PRId64 " for axis %d; give 0 or more, and 0 for an "
                            "empty axis",
                            a->to, chosen->axes[i]);
        a->scale = a->from > 0 ? (float)a->to / (float)a->from : 1;
    }
    int policy = ((const resize_attrs *)node->attrs)->keep_aspect_ratio_policy;
    return policy == ASPECT_STRETCH || keep_aspect(ctx, sizes, policy, chosen, axes);
}

static bool apply_region(op_ctx *ctx, const op_node *node, const chosen_axes *chosen,
                         resized_axis *axes)
{
    const tensor *roi = given_list(node, "roi");
    if (((const resize_attrs *)node->attrs)->coordinate_transformation_mode !=
        AT_TF_CROP_AND_RESIZE)
        return true;
    if (!roi)
        return fail(ctx, ERR_INPUT_COUNT, "/inputs", "tf_crop_and_resize needs roi; give it");
    if (!require_values(ctx, roi, 2 * chosen->count, "each axis's start, then each one's end"))
        return false;
    for (int i = 0; roi->data && i < chosen->count; i++) {
        resized_axis *a = &axes[chosen->axes[i]];
        a->start = (float)tensor_real(roi, (size_t)i);
        a->end = (float)tensor_real(roi, (size_t)chosen->count + (size_t)i);
        if (!isfinite(a->start) || !isfinite(a->end))
            return fail_data(ctx, roi, "roi holds NaN or an infinity; give finite numbers");
    }
    return true;
}

bool onnx_resized_axes(op_ctx *ctx, const op_node *node, resized_axis axes[MAX_RANK])
{
    const shape *in = &node->in[0].shape;
    const real_list *listed = &((const resize_attrs *)node->attrs)->scales;
    const tensor attribute = {"scales",
                              "/attributes/scales",
                              DT_F64,
                              {1, {(int64_t)listed->count}},
                              .data = (void *)listed->values};
    const tensor *scales = listed->count > 0 ? &attribute : given_list(node, "scales");
    const tensor *sizes = given_list(node, "sizes");
    chosen_axes chosen = {0};
    if (!choose_axes(ctx, node, &chosen))
        return false;
    for (int axis = 0; axis < in->rank; axis++)
        axes[axis] = (resized_axis){in->dims[axis], in->dims[axis], .scale = 1, .end = 1};
    for (int i = 0; i < chosen.count; i++)
        axes[chosen.axes[i]].to = SIZE_UNKNOWN;
    /* A list of unknown length may turn out to be empty. */
    if (scales && sizes && !(shape_is_known(&scales->shape) && shape_is_known(&sizes->shape)))
        return true;
    if (!scales == !sizes)
        return fail(ctx, ERR_INPUT_COUNT, "/inputs", "give either scales or sizes, and not both");
    const tensor *list = scales ? scales : sizes;
    if (!require_values(ctx, list, chosen.count, "one for each axis that is resized") ||
        !apply_region(ctx, node, &chosen, axes))
        return false;
    return !list->data || (scales ? apply_scales(ctx, scales, &chosen, axes)
                                  : apply_sizes(ctx, node, sizes, &chosen, axes));
}

bool onnx_infer_resize(op_ctx *ctx, op_node *node)
{
    enum { WORK_PER_ELEMENT = 8 }; /* on each axis: a cubic filter's taps, with antialias */
    const tensor *in = &node->in[0];
    tensor *out = &node->out[0];
    resized_axis axes[MAX_RANK];
    if (in->shape.rank == RANK_UNKNOWN)
        return true;
    if (!require_rank_between(ctx, in, 1, MAX_RANK) || !onnx_resized_axes(ctx, node, axes))
        return false;
    out->shape.rank = in->shape.rank;
    for (int axis = 0; axis < in->shape.rank; axis++)
        out->shape.dims[axis] = axes[axis].to;
    if (((const resize_attrs *)node->attrs)->mode == RESIZE_NEAREST) {
        node->tolerance = (op_tolerance){0};
        return true;
    }
    node->tolerance = dtype_is_float(in->dtype) ? sum_tolerance(in->dtype) : (op_tolerance){0};
    node->work = WORK_PER_ELEMENT * ((double)tensor_count(in) + (double)tensor_count(out));
    return true;
}

static void draft_reals(op_draft *draft, const char *name, const double *values, int count)
{
    ptrdiff_t at = port_named(draft->def, name);
    if (at < 0) {
        const double *kept = ctx_copy(draft->ctx, values, (size_t)count * sizeof *values);
        if (kept && count > 0 && attr_find(draft->def->attrs, name))
            draft_set(draft, (attr_value){name, VALUE_REALS, .reals = {(size_t)count, kept}});
        return;
    }
    tensor *t = &draft->in[at];
    *t = (tensor){.dtype = DT_F32, .shape = {1, {count}}};
    if (count == 0 && (draft->def->inputs[at].flags & PORT_OPTIONAL))
        draft_omit(t);
    else if (tensor_allocate(draft->ctx, t))
        for (int i = 0; i < count; i++)
            element_set_real(DT_F32, t->data, (size_t)i, values[i]);
}

/* Images whose height and width change, as in nearly every model. */
void onnx_propose_resize(op_draft *draft)
{
    static const double samples[] = {2, 2, 3, 1.5, 1.7, 4, 0.5, 0.6, 0.8};
    enum { ENLARGING_SAMPLES = 6, RANK = 4 };
    const resize_attrs *a = draft_attrs(draft);
    if (!a)
        return;
    rng *r = draft->rng;
    shape *in = &draft->in[0].shape;
    *in = (shape){RANK, {1, 1, 2, 2}};
    if (!draft->is_example)
        *in = (shape){
            RANK,
            {rng_between(r, 1, 2), rng_between(r, 1, 2), draft_size(draft), draft_size(draft)}};
    if (a->mode != RESIZE_NEAREST && dtype_is_float(draft->in[0].dtype))
        draft_values(draft, &draft->in[0], -9, 9);
    if (a->mode == RESIZE_NEAREST)
        draft_unset(draft, "antialias");

    const bool keeps_aspect = a->keep_aspect_ratio_policy != ASPECT_STRETCH;
    const bool lists_axes = attr_find(draft->def->attrs, "axes") && !draft->is_example &&
                            (keeps_aspect || rng_one_in(r, 3));
    const bool may_shrink = strcmp(draft->def->name, "Upsample") != 0;
    const int first = lists_axes ? 2 : 0, count = RANK - first;
    double scales[RANK], roi[2 * RANK];
    int64_t sizes[RANK];
    for (int i = 0; i < count; i++) {
        bool is_spatial = first + i >= 2;
        size_t choice = draft->is_example
                            ? 0
                            : rng_next(r) % (may_shrink ? COUNT_OF(samples) : ENLARGING_SAMPLES);
        scales[i] = is_spatial ? (float)samples[choice] : 1;
        sizes[i] = is_spatial ? draft_size(draft) : in->dims[i];
        roi[i] = is_spatial ? rng_real(r, -0.2, 0.4) : 0;
        roi[count + i] = is_spatial ? rng_real(r, 0.6, 1.2) : 1;
    }
    if (lists_axes)
        draft_set_ints(draft, "axes", (const int64_t[]){2, 3}, 2);
    const ptrdiff_t sizes_port = port_named(draft->def, "sizes");
    const bool by_sizes =
        sizes_port >= 0 && !draft->is_example && (keeps_aspect || rng_one_in(r, 2));
    draft_reals(draft, "roi", roi,
                a->coordinate_transformation_mode == AT_TF_CROP_AND_RESIZE ? 2 * count : 0);
    draft_reals(draft, "scales", scales, by_sizes ? 0 : count);
    if (sizes_port >= 0)
        draft->in[sizes_port] = (tensor){.dtype = by_sizes ? DT_I64 : DT_NONE};
    if (by_sizes)
        draft_argument(draft, "sizes", sizes, (size_t)count);
}

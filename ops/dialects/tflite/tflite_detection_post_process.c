#include <inttypes.h>
#include <sleef.h>
#include <string.h>

#include "ops/dialects/tflite/shared/detection.h"
#include "ops/dialects/tflite/shared/detection_post_process.h"
#include "ops/dialects/tflite/shared/operands.h"
#include "ops/dialects/tflite/shared/tflite.h"
#include "ops/kernels/nan.h"

enum { ENCODINGS, PREDICTIONS, ANCHORS };
enum { BOXES, CLASSES, SCORES, COUNT };
enum { CENTRE_Y, CENTRE_X, HEIGHT, WIDTH, COORDINATES };
enum { WORK_PER_SORTED = 32 };

static bool check_inputs(op_ctx *ctx, const op_node *node)
{
    const detection_options *o = node->attrs;
    const tensor *encodings = &node->in[ENCODINGS], *predictions = &node->in[PREDICTIONS];
    if (!require_sizes(ctx, encodings, &(shape){3, {1, SIZE_UNKNOWN, SIZE_UNKNOWN}},
                       "[1, boxes, 4 or more]"))
        return false;
    const int64_t boxes = size_on(encodings, 1), coordinates = size_on(encodings, 2);
    if (coordinates != SIZE_UNKNOWN && coordinates < COORDINATES)
        return fail_shape(ctx, encodings,
                          "box_encodings has %" PRId64 " values for each box; give 4 or more",
                          coordinates);
    if (!require_sizes(ctx, predictions, &(shape){3, {1, boxes, SIZE_UNKNOWN}},
                       "[1, boxes, classes]") ||
        !require_sizes(ctx, &node->in[ANCHORS], &(shape){2, {boxes, COORDINATES}}, "[boxes, 4]"))
        return false;
    const int64_t columns = size_on(predictions, 2);
    return !sizes_differ(columns, o->num_classes) || columns == o->num_classes + 1 ||
           fail_shape(ctx, predictions,
                      "class_predictions has %" PRId64 " columns, but num_classes is %" PRId64
                      "; give as many, or one more for the background",
                      columns, o->num_classes);
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const detection_options *o = node->attrs;
    if (o->nms_iou_threshold <= 0 || o->nms_iou_threshold > 1)
        return fail_attribute(ctx, "nms_iou_threshold",
                              "nms_iou_threshold is %g; give more than 0, up to 1",
                              o->nms_iou_threshold);
    const int64_t places = o->max_detections * o->max_classes_per_detection;
    node->out[BOXES].shape = (shape){3, {1, places, COORDINATES}};
    node->out[CLASSES].shape = node->out[SCORES].shape = (shape){2, {1, places}};
    node->out[COUNT].shape = (shape){1, {1}};
    const double boxes = (double)tensor_count(&node->in[ANCHORS]) / COORDINATES;
    const double passes = o->use_regular_nms ? (double)o->num_classes : 1;
    node->work = boxes * (passes * fmin(boxes, (double)o->max_detections) +
                          WORK_PER_SORTED * (double)o->num_classes);
    return check_inputs(ctx, node);
}

static inline float real_at(const tensor *t, size_t index)
{
    if (t->dtype == DT_F32)
        return ((const float *)t->data)[index];
    return (float)(((const uint8_t *)t->data)[index] - tensor_zero_point(t)) * tensor_scale(t);
}

/* The two edges of box `index` on one axis: CENTRE_Y or CENTRE_X. */
static void decode_axis(const op_node *node, size_t index, size_t axis, float *low, float *high)
{
    const detection_options *o = node->attrs;
    const tensor *encodings = &node->in[ENCODINGS], *anchors = &node->in[ANCHORS];
    const size_t own = index * (size_t)size_on(encodings, 2) + axis,
                 anchor = index * COORDINATES + axis;
    const double offset =
        (double)real_at(encodings, own) / (axis == CENTRE_Y ? o->y_scale : o->x_scale);
    const double growth =
        (double)real_at(encodings, own + HEIGHT) / (axis == CENTRE_Y ? o->h_scale : o->w_scale);
    const double size = real_at(anchors, anchor + HEIGHT);
    const float centre = (float)(offset * size + real_at(anchors, anchor));
    const float half = (float)(0.5 * Sleef_cinz_expd1_u10purec(growth) * size);
    *low = settled_f32(centre - half);
    *high = settled_f32(centre + half);
}

typedef struct {
    const op_node *node;
    pacer pace;
    box *boxes;
    size_t box_count, class_count;
    detection *list; /* with room for the boxes, and then for those chosen or the classes */
} detector;

static bool decode_boxes(op_ctx *ctx, detector *d)
{
    for (size_t i = 0; i < d->box_count && keep_going(&d->pace, WORK_PER_SORTED); i++) {
        box *b = &d->boxes[i];
        decode_axis(d->node, i, CENTRE_Y, &b->top, &b->bottom);
        decode_axis(d->node, i, CENTRE_X, &b->left, &b->right);
        if (b->top > b->bottom || b->left > b->right)
            return fail_data(ctx, &d->node->in[ANCHORS],
                             "anchor %zu has a negative size; give 0 or more", i);
    }
    return ctx_check_time(ctx);
}

/* NaN counts as the lowest. */
static float score_of(const detector *d, size_t box_index, size_t label)
{
    const tensor *predictions = &d->node->in[PREDICTIONS];
    const size_t end = (box_index + 1) * (size_t)size_on(predictions, 2);
    const float score = real_at(predictions, end - d->class_count + label);
    return isnan(score) ? -INFINITY : score;
}

static float best_score(const detector *d, size_t box_index)
{
    const tensor *predictions = &d->node->in[PREDICTIONS];
    const size_t end = (box_index + 1) * (size_t)size_on(predictions, 2);
    float best = -INFINITY;
    for (size_t i = end - d->class_count; i < end; i++) {
        const float score = real_at(predictions, i);
        best = score > best ? score : best;
    }
    return best;
}

static void write_detection(const detector *d, size_t place, detection found)
{
    const tensor *out = d->node->out;
    ((box *)out[BOXES].data)[place] = d->boxes[found.box];
    ((float *)out[CLASSES].data)[place] = (float)found.label;
    ((float *)out[SCORES].data)[place] = found.score;
}

/* Each class chooses its own boxes, and the best of them all are kept. */
static size_t detect_by_class(detector *d)
{
    const detection_options *o = d->node->attrs;
    const size_t most = (size_t)o->max_detections;
    size_t kept = 0;
    for (size_t label = 0; label < d->class_count && keep_going(&d->pace, d->box_count); label++) {
        detection *own = d->list + kept;
        size_t count = 0;
        for (size_t i = 0; i < d->box_count; i++)
            if (score_of(d, i, label) >= o->nms_score_threshold)
                own[count++] = (detection){score_of(d, i, label), i, label};
        kept += suppress_overlaps(&d->pace, d->boxes, o->nms_iou_threshold,
                                  smaller(most, (size_t)o->detections_per_class), own, count);
        sort_detections(d->list, kept);
        kept = smaller(kept, most);
    }
    for (size_t i = 0; i < kept; i++)
        write_detection(d, i, d->list[i]);
    return kept;
}

/* The boxes compete by their best scores, and each that is kept lists its best classes. */
static size_t detect_by_box(detector *d)
{
    const detection_options *o = d->node->attrs;
    const size_t places = (size_t)o->max_classes_per_detection;
    size_t count = 0;
    for (size_t i = 0; i < d->box_count && keep_going(&d->pace, d->class_count); i++) {
        const float best = best_score(d, i);
        if (best >= o->nms_score_threshold)
            d->list[count++] = (detection){best, i};
    }
    count = suppress_overlaps(&d->pace, d->boxes, o->nms_iou_threshold, (size_t)o->max_detections,
                              d->list, count);
    detection *classes = d->list + d->box_count;
    for (size_t i = 0; i < count && keep_going(&d->pace, WORK_PER_SORTED * d->class_count); i++) {
        for (size_t label = 0; label < d->class_count; label++)
            classes[label] = (detection){score_of(d, d->list[i].box, label), d->list[i].box, label};
        sort_detections(classes, d->class_count);
        for (size_t k = 0; k < smaller(places, d->class_count); k++)
            write_detection(d, i * places + k, classes[k]);
    }
    return count;
}

/* The attributes alone can make it huge, so this watches the deadline. */
static void clear_output(pacer *pace, const tensor *out)
{
    const size_t bytes = tensor_bytes(out), piece = WORK_BETWEEN_LOOKS;
    for (size_t at = 0; at < bytes && keep_going(pace, piece); at += piece)
        memset((char *)out->data + at, 0, smaller(piece, bytes - at));
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const detection_options *o = node->attrs;
    detector d = {node,
                  {ctx},
                  .box_count = (size_t)size_on(node->in, 1),
                  .class_count = (size_t)o->num_classes};
    d.boxes = ctx_alloc(ctx, d.box_count, sizeof *d.boxes);
    d.list = ctx_alloc(
        ctx, d.box_count + (o->use_regular_nms ? (size_t)o->max_detections : d.class_count),
        sizeof *d.list);
    if (!d.boxes || !d.list || !decode_boxes(ctx, &d))
        return false;
    for (size_t i = 0; i < COUNT; i++)
        clear_output(&d.pace, &node->out[i]);
    *(float *)node->out[COUNT].data =
        (float)(o->use_regular_nms ? detect_by_class(&d) : detect_by_box(&d));
    return ctx_check_time(ctx);
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    *plan = (op_plan){NULL, execute};
    return require_filled_inputs(ctx, node);
}

static void draft_input(op_draft *draft, tensor *t, shape sizes, double low, double high)
{
    t->shape = sizes;
    if (t->dtype == DT_F32) {
        draft_values(draft, t, low, high);
        return;
    }
    draft_quantize(draft, t, (float)((high - low) / UINT8_MAX), low < 0 ? 128 : 0);
    draft_values(draft, t, 0, UINT8_MAX);
}

static void propose(op_draft *draft)
{
    const int64_t boxes = draft_size(draft), classes = rng_between(draft->rng, 1, 4);
    draft_set_int(draft, "num_classes", classes);
    draft->in[PREDICTIONS].dtype = draft->in[ENCODINGS].dtype;
    draft_input(draft, &draft->in[ENCODINGS], (shape){3, {1, boxes, COORDINATES}}, -2, 2);
    draft_input(draft, &draft->in[PREDICTIONS],
                (shape){3, {1, boxes, classes + rng_between(draft->rng, 0, 1)}}, 0, 1);
    draft_input(draft, &draft->in[ANCHORS], (shape){2, {boxes, COORDINATES}}, 0, 1);
    /* The kernel's order among one box's equal scores depends on its C++ library. */
    if (draft->in[PREDICTIONS].dtype != DT_F32)
        draft_set_int(draft, "max_classes_per_detection", 1);
}

#define COUNT_ATTR(field, samples_, doc_)                                                          \
    ATTR(detection_options, field, ATTR_INT), .min = 1, .max = INT32_MAX, .samples = (samples_),   \
                                              .doc = (doc_)
#define REAL_ATTR(field, samples_, doc_)                                                           \
    ATTR(detection_options, field, ATTR_F32), .samples = (samples_), .doc = (doc_)

const op_def tflite_tflite_detection_post_process[] = {
    {
        .name = "TFLite_Detection_PostProcess",
        .summary = "Decodes an SSD model's boxes, and keeps the best that do not overlap.",
        .notes = "A custom operator. The kernel may leave the places after the last detection "
                 "unwritten; opserve gives zeros. "
                 "Of one box's classes with equal scores, opserve lists the lowest first.",
        .verified = TFLITE_RUN,
        .meaning = "detection_post_process",
        .inputs =
            PORTS({"box_encodings",
                   .doc = "[1, boxes, 4 or more]: y, x, height and width against the anchor."},
                  {"class_predictions", TYPE_U,
                   .doc = "[1, boxes, classes], perhaps with the background first."},
                  {"anchors", .doc = "[boxes, 4]: the centre's y and x, height and width."}),
        .outputs = PORTS({"detection_boxes", TYPE_V, .doc = "Top, left, bottom and right."},
                         {"detection_classes", TYPE_V}, {"detection_scores", TYPE_V},
                         {"num_detections", TYPE_V}),
        .types = {[TYPE_T] = {.accepted = ON_F32 | ON_U8, .quantized = ON_U8},
                  [TYPE_U] = {.accepted = ON_F32 | ON_U8, .quantized = ON_U8},
                  [TYPE_V] = {.accepted = ON_F32}},
        .attrs = ATTRS(detection_options,
                       {COUNT_ATTR(max_detections, "2|1|5", "The most boxes to keep.")},
                       {COUNT_ATTR(max_classes_per_detection, "1|1|2",
                                   "The most classes to list for a box, without use_regular_nms.")},
                       {COUNT_ATTR(detections_per_class, "100|1|2",
                                   "The most boxes of a class, with use_regular_nms."),
                        .fallback = "100"},
                       {COUNT_ATTR(num_classes, NULL, "Not counting the background.")},
                       {ATTR(detection_options, use_regular_nms, ATTR_BOOL), .fallback = "false",
                        .doc = "Each class suppresses only its own boxes."},
                       {REAL_ATTR(nms_score_threshold, "0.3|0|0.7", "The lowest score to keep.")},
                       {REAL_ATTR(nms_iou_threshold, "0.5|0.1|0.25",
                                  "The most overlap to allow, as intersection over union.")},
                       {REAL_ATTR(y_scale, "10|8", "Divides the encoded y.")},
                       {REAL_ATTR(x_scale, "10|9", "Divides the encoded x.")},
                       {REAL_ATTR(h_scale, "5|4", "Divides the encoded height.")},
                       {REAL_ATTR(w_scale, "5|3", "Divides the encoded width.")}),
        .tolerance = WITHIN(1e-6, 2e-7),
        .infer = infer,
        .prepare = prepare,
        .propose = propose,
    },
    {0},
};

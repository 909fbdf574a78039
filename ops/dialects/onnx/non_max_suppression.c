#include "ops/dialects/onnx/shared/onnx.h"
#include "ops/families/order.h"
#include "ops/families/shape_rules.h"

enum { BOXES, SCORES, MOST_BOXES, IOU_THRESHOLD, SCORE_THRESHOLD };
enum { BOX_VALUES = 4, ROW_VALUES = 3 };

typedef struct {
    bool center_point_box;
} attrs;

static size_t most_for_a_class(const op_node *node)
{
    const tensor *most = &node->in[MOST_BOXES];
    const size_t boxes = (size_t)size_on(&node->in[BOXES], 1);
    const int64_t asked = most->data ? tensor_integer(most, 0) : 0;
    return asked > 0 ? smaller((size_t)asked, boxes) : 0;
}

static bool infer(op_ctx *ctx, op_node *node)
{
    const tensor *in = node->in;
    for (size_t i = MOST_BOXES; i <= SCORE_THRESHOLD; i++)
        if (!require_one_number(ctx, &in[i]))
            return false;
    node->out[0].shape = SHAPE_OF(SIZE_UNKNOWN, ROW_VALUES);
    node->work = (double)tensor_count(&in[SCORES]) *
                 (double)(smaller(most_for_a_class(node), INT32_MAX) + 32);
    return require_shaped(ctx, &in[BOXES], SHAPE_OF(SIZE_UNKNOWN, SIZE_UNKNOWN, BOX_VALUES),
                          "[batch, boxes, 4]") &&
           require_shaped(ctx, &in[SCORES],
                          SHAPE_OF(size_on(&in[BOXES], 0), SIZE_UNKNOWN, size_on(&in[BOXES], 1)),
                          "[batch, classes, boxes]");
}

typedef struct {
    float low, high;
} span;

static span side_of(const float *box, int axis, bool is_centred)
{
    const float a = box[axis], b = box[2 + axis];
    return is_centred ? (span){a - b / 2, a + b / 2} : a < b ? (span){a, b} : (span){b, a};
}

/* Intersection over union, or 0 if either box is empty. */
static float overlap(const float *first, const float *second, bool is_centred)
{
    float shared = 1, first_area = 1, second_area = 1;
    for (int axis = 0; axis < 2; axis++) {
        const span a = side_of(first, axis, is_centred), b = side_of(second, axis, is_centred);
        const float length = (a.high < b.high ? a.high : b.high) - (a.low > b.low ? a.low : b.low);
        if (!(length > 0))
            return 0;
        shared *= length;
        first_area *= a.high - a.low;
        second_area *= b.high - b.low;
    }
    return shared / (first_area + second_area - shared);
}

static int by_falling_score(const void *args, size_t a, size_t b, pacer *pace)
{
    const float *scores = args;
    return (scores[a] < scores[b]) - (scores[a] > scores[b]);
}

/* Leaves the boxes that one class of one batch item keeps at the start of `items`. */
static bool select_boxes(op_ctx *ctx, const op_node *node, size_t line, size_t *items, size_t *kept)
{
    const tensor *in = node->in;
    const size_t count = (size_t)in[SCORES].shape.dims[2], most = most_for_a_class(node);
    const float *scores = (const float *)in[SCORES].data + line * count;
    const float *boxes = (const float *)in[BOXES].data +
                         line / (size_t)in[SCORES].shape.dims[1] * count * BOX_VALUES;
    const float *least = in[SCORE_THRESHOLD].data, *iou = in[IOU_THRESHOLD].data;
    const bool is_centred = ((const attrs *)node->attrs)->center_point_box;
    size_t candidates = 0;
    for (size_t i = 0; i < count; i++)
        if (least ? scores[i] > *least : !isnan(scores[i]))
            items[candidates++] = i;
    if (!sort_items(ctx, items, candidates, by_falling_score, scores))
        return false;
    pacer pace = {ctx};
    *kept = 0;
    for (size_t i = 0; i < candidates && *kept < most && keep_going(&pace, *kept + 1); i++) {
        const float *box = boxes + items[i] * BOX_VALUES;
        bool is_covered = false;
        for (size_t k = 0; k < *kept && !is_covered; k++)
            is_covered = overlap(box, boxes + items[k] * BOX_VALUES, is_centred) > (iou ? *iou : 0);
        if (!is_covered)
            items[(*kept)++] = items[i];
    }
    return ctx_check_time(ctx);
}

static bool execute(op_ctx *ctx, const op_node *node, const void *state)
{
    const tensor *iou = &node->in[IOU_THRESHOLD];
    if (tensor_is_present(iou) && !(tensor_real(iou, 0) >= 0 && tensor_real(iou, 0) <= 1))
        return fail_data(ctx, iou, "iou_threshold is %g; give 0 to 1", tensor_real(iou, 0));
    const shape *scores = &node->in[SCORES].shape;
    const size_t most = most_for_a_class(node), lines = most > 0 ? shape_product(scores, 0, 2) : 0;
    size_t *items = ctx_alloc(ctx, lines > 0 ? (size_t)scores->dims[2] : 0, sizeof *items);
    int64_t *rows = ctx_alloc(ctx, lines * most, ROW_VALUES * sizeof *rows), count = 0;
    if (!items || !rows)
        return false;
    for (size_t line = 0, kept; line < lines; line++) {
        if (!select_boxes(ctx, node, line, items, &kept))
            return false;
        for (size_t i = 0; i < kept; i++) {
            int64_t *row = rows + ROW_VALUES * count++;
            row[0] = (int64_t)line / scores->dims[1];
            row[1] = (int64_t)line % scores->dims[1];
            row[2] = (int64_t)items[i];
        }
    }
    node->out[0].shape = SHAPE_OF(count, ROW_VALUES);
    node->out[0].data = rows;
    return true;
}

static bool prepare(op_ctx *ctx, const op_node *node, op_plan *plan)
{
    plan->execute = execute;
    return true;
}

static void propose(op_draft *draft)
{
    const int64_t batch = draft_small_size(draft, 2), boxes = draft_size(draft);
    draft->in[MOST_BOXES].dtype = DT_I64;
    draft_input(draft, BOXES, SHAPE_OF(batch, boxes, BOX_VALUES), 0, 4);
    draft_input(draft, SCORES, SHAPE_OF(batch, draft_small_size(draft, 3), boxes), 0, 1);
    draft_input(draft, MOST_BOXES, SHAPE_OF(1), 1, 9);
    draft_input(draft, IOU_THRESHOLD, SHAPE_OF(1), 0, 0.75);
    draft_input(draft, SCORE_THRESHOLD, SHAPE_OF(1), 0, 0.5);
}

const op_def onnx_non_max_suppression[] = ONNX_VERSIONS(
    (SINCE(10, ON_F32)), .name = "NonMaxSuppression",
    .summary = "For each class, the best boxes that overlap no better one too much.",
    .notes = "A box needs a score above score_threshold, and goes if its overlap is above "
             "iou_threshold. Of equal scores the earlier box wins. A NaN score is passed over.",
    .verified = ONNX_VERIFIED, .meaning = "non_max_suppression_by_class",
    .traits = OP_SIZES_OUTPUTS,
    .inputs = PORTS({"boxes"}, {"scores"},
                    {"max_output_boxes_per_class", TYPE_U, PORT_OPTIONAL, "0 if left out."},
                    {"iou_threshold", TYPE_T, PORT_OPTIONAL, "0 if left out."},
                    {"score_threshold", TYPE_T, PORT_OPTIONAL}),
    .outputs = PORTS({"selected_indices", TYPE_U, .doc = "Rows of batch item, class and box."}),
    .types[TYPE_U].accepted = ON_I64,
    .attrs = ATTRS(attrs, {ATTR(attrs, center_point_box, ATTR_BOOL), .fallback = "0",
                           .doc = "A box is its centre and its sizes, not two opposite corners."}),
    .infer = infer, .prepare = prepare, .propose = propose);

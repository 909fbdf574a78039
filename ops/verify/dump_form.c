#include "ops/verify/dump_form.h"

#include <math.h>
#include <string.h>

#include "ops/verify/compare.h"
#include "ops/verify/similarity.h"

enum { SAMPLES = 512, SAMPLE_STRIDE = 1000003 /* a prime, so that no channel is favoured */ };

/* A tensor gives a choice that fits its size FITS votes, and up to one more by its closeness. */
static const double FITS = 2, CLOSE_DECIBELS = 60;

/* The model's own form starts ahead, and a choice this near the winner is still worth a run. */
static const double HEAD_START = 0.25, UNDECIDED = 1.5;

/* One way to read one tensor. */
typedef struct {
    int layout, encoding;
    layout_view view;
    number_coding coding;
    dtype stored;
} candidate;

static int rank_class(const shape *s)
{
    if (s->rank <= 2)
        return UP_TO_MATRICES;
    return s->rank == 3 ? RANK_THREE : s->rank == 4 ? IMAGES : HIGHER_RANKS;
}

/* Some of a model's tensor. Codes lie far from 0, so the mean is taken off. */
typedef struct {
    size_t count, indexes[SAMPLES];
    double mean, centred[SAMPLES]; /* only if the tensor has values */
} sample;

static void take_sample(const tensor *model, sample *s)
{
    const size_t elements = tensor_count(model);
    s->count = smaller(elements, SAMPLES);
    s->mean = 0;
    for (size_t i = 0; i < s->count; i++)
        s->indexes[i] = elements <= SAMPLES ? i : i * SAMPLE_STRIDE % elements;
    if (!model->data)
        return;
    for (size_t i = 0; i < s->count; i++) {
        s->centred[i] = tensor_real(model, s->indexes[i]);
        s->mean += isfinite(s->centred[i]) ? s->centred[i] / (double)s->count : 0;
    }
    for (size_t i = 0; i < s->count; i++)
        s->centred[i] -= s->mean;
}

/* `given` has a value for each of the sample's. */
static double sample_closeness(const sample *ours, const double *given)
{
    similarity s = {0};
    for (size_t i = 0; i < ours->count; i++)
        similarity_add(&s, ours->centred[i], given[i] - ours->mean);
    return fmin(1, fmax(0, sqnr_db(&s) / CLOSE_DECIBELS));
}

double closeness(const tensor *model, const tensor *given)
{
    if (model->dtype != given->dtype || !shape_equal(&model->shape, &given->shape))
        return 0;
    if (!dtype_in(model->dtype, ON_ALL))
        return 1;
    sample ours = {0};
    double values[SAMPLES] = {0};
    take_sample(model, &ours);
    for (size_t i = 0; i < ours.count; i++)
        values[i] = tensor_real(given, ours.indexes[i]);
    return sample_closeness(&ours, values);
}

static bool agree_but_for_ones(const shape *a, const shape *b)
{
    for (int i = 0, k = 0;; i++, k++) {
        while (i < a->rank && a->dims[i] == 1)
            i++;
        while (k < b->rank && b->dims[k] == 1)
            k++;
        if (i == a->rank || k == b->rank || a->dims[i] != b->dims[k])
            return i == a->rank && k == b->rank;
    }
}

static bool view_of(const dump_form *form, const sent_tensor *t, int layout, layout_view *view)
{
    return layout_view_of(&dump_layouts[layout], form->prefers_channels_last, &t->model.shape,
                          view);
}

/* A shape of another rank that no layout explains, such as [H * W, C], tells no more than none. */
static bool is_flat(const dump_form *form, const sent_tensor *t)
{
    const shape *sent = &t->sent.shape;
    if (sent->rank <= 1 || sent->rank == t->model.shape.rank)
        return sent->rank <= 1;
    layout_view view;
    for (int layout = 0; layout < LAYOUT_COUNT; layout++)
        if (view_of(form, t, layout, &view) && agree_but_for_ones(&view.stored, sent))
            return false;
    return true;
}

/* Fills `list` with the readings that fit the tensor's size, and counts them. */
static size_t list_candidates(const dump_form *form, const sent_tensor *t,
                              candidate list[LAYOUT_COUNT * ENCODING_COUNT])
{
    if (!dtype_in(t->model.dtype, ON_ALL) && !t->is_untyped && t->sent.dtype != t->model.dtype)
        return 0;
    /* A string is no pattern of bits that another datatype could stand for. */
    if ((t->model.dtype == DT_BYTES) != (t->sent.dtype == DT_BYTES))
        return 0;
    /* With the right shape and no other tensor to back it, another order is the node's mistake. */
    bool is_settled = shape_equal(&t->sent.shape, &t->model.shape) &&
                      form->members[rank_class(&t->model.shape)] < 2;
    bool has_any_shape = is_flat(form, t);
    size_t count = 0;
    for (int layout = 0; layout < (is_settled ? 1 : LAYOUT_COUNT); layout++) {
        candidate c = {layout};
        if (!view_of(form, t, layout, &c.view) ||
            !(has_any_shape || agree_but_for_ones(&c.view.stored, &t->sent.shape)))
            continue;
        for (c.encoding = 0; c.encoding < ENCODING_COUNT; c.encoding++) {
            const dump_encoding *encoding = &dump_encodings[c.encoding];
            c.coding = encoding->coding;
            c.stored = stored_dtype(encoding, &t->model, t->is_untyped ? DT_NONE : t->sent.dtype);
            tensor stored = {.dtype = c.stored, .shape = c.view.stored};
            if (c.stored != DT_NONE && tensor_bytes(&stored) == tensor_bytes(&t->sent))
                list[count++] = c;
        }
    }
    return count;
}

static bool read_element(const sent_tensor *t, const candidate *c, size_t index, void *element)
{
    size_t offset = stored_index(&c->view, index) * dtype_size(c->stored);
    return decode_element(c->coding, c->stored, (const char *)t->sent.data + offset, &t->model,
                          element);
}

/* 0 if some element stands for no value. */
static double votes_for(const sent_tensor *t, const candidate *c, const sample *ours,
                        uint64_t *effect)
{
    double values[SAMPLES] = {0};
    *effect = 0;
    for (size_t i = 0; i < ours->count; i++) {
        uint64_t element = 0;
        if (!read_element(t, c, ours->indexes[i], &element))
            return 0;
        values[i] = element_real(t->model.dtype, &element, 0);
        *effect = *effect * SAMPLE_STRIDE + element;
    }
    return FITS + (t->model.data ? sample_closeness(ours, values) : 0);
}

static void keep_best(form_choice *best, double votes, uint64_t effect)
{
    if (votes > best->votes)
        *best = (form_choice){votes, 1, effect};
}

static void add_choices(form_choice *totals, const form_choice *own, int count)
{
    for (int i = 0; i < count; i++) {
        totals[i].votes += own[i].votes;
        totals[i].tensors += own[i].tensors;
        totals[i].effect += own[i].effect;
    }
}

/* As a layout that pads the channels does if they need no padding. */
static bool keeps_order(const layout_view *view)
{
    return view->order == ORDER_OF_MODEL ||
           (view->order == (view->is_channels_last ? ORDER_NHWC : ORDER_NCHW) &&
            view->padded_channels == view->channels);
}

static void vote(dump_form *form, const sent_tensor *t)
{
    candidate list[LAYOUT_COUNT * ENCODING_COUNT];
    form_choice layouts[LAYOUT_COUNT] = {0}, encodings[ENCODING_COUNT] = {0};
    form_choice in_own_order[ENCODING_COUNT] = {0};
    sample ours;
    take_sample(&t->model, &ours);
    for (const candidate *c = list, *end = list + list_candidates(form, t, list); c < end; c++) {
        form_choice unshared = {0};
        form_choice *own = keeps_order(&c->view) ? &in_own_order[c->encoding] : &unshared;
        if (own->tensors++ == 0)
            own->votes = votes_for(t, c, &ours, &own->effect);
        keep_best(&layouts[c->layout], own->votes, own->effect);
        keep_best(&encodings[c->encoding], own->votes, own->effect);
    }
    add_choices(form->layouts[rank_class(&t->model.shape)], layouts, LAYOUT_COUNT);
    add_choices(form->encodings[t->model.dtype], encodings, ENCODING_COUNT);
}

bool form_vote(op_ctx *ctx, dump_form *form, const sent_tensor *tensors, size_t count)
{
    for (const sent_tensor *t = tensors; t < tensors + count; t++)
        form->members[rank_class(&t->model.shape)] += t->sent.data != NULL;
    for (const sent_tensor *t = tensors; t < tensors + count; t++) {
        if (t->sent.data && dtype_in(t->model.dtype, ON_ALL))
            vote(form, t);
        if (!ctx_check_time(ctx))
            return false;
    }
    return true;
}

static double support(const form_choice *choices, int index)
{
    return choices[index].votes + (index == 0 ? HEAD_START : 0);
}

static int winner(const form_choice *choices, int count)
{
    int best = 0;
    for (int i = 1; i < count; i++)
        best = support(choices, i) > support(choices, best) ? i : best;
    return best;
}

static double preference(const dump_form *form, const sent_tensor *t, const candidate *c)
{
    return support(form->layouts[rank_class(&t->model.shape)], c->layout) +
           support(form->encodings[t->model.dtype], c->encoding);
}

static bool describe(op_ctx *ctx, const sent_tensor *t, const candidate *c, reading *how)
{
    const layout_view *view = &c->view;
    bool is_reshaped = t->has_shape && !shape_equal(&t->sent.shape, &view->stored);
    bool is_blocked = view->order == ORDER_NCHWB || view->order == ORDER_NHCWB;
    bool is_padded = view->padded_channels > view->channels;
    const char *words[] = {
        !is_reshaped              ? NULL
        : t->sent.shape.rank <= 1 ? "flat"
                                  : "reshaped",
        layout_transposes(view) ? "transposed" : NULL,
        is_blocked  ? "blocked"
        : is_padded ? "padded"
                    : NULL,
        coding_word(c->coding, c->stored),
    };
    phrase all = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (words[i])
            phrase_add(&all, "%s%s", *all.text ? ", " : "", words[i]);
    if (*all.text)
        how->words = ctx_printf(ctx, "%s", all.text);
    if (is_blocked || layout_transposes(view))
        how->layout = ctx_printf(ctx, "%s", layout_phrase(view).text);
    if (dtype_in(t->model.dtype, ON_FLOATS) && dtype_in(c->stored, ON_FLOATS) &&
        dtype_size(c->stored) < dtype_size(t->model.dtype))
        how->rounded_to = c->stored;
    return ctx_check_memory(ctx);
}

/* Leaves `result` without data if some element stands for no value. */
static bool read_all(op_ctx *ctx, const sent_tensor *t, const candidate *c, tensor *result)
{
    *result = t->sent;
    result->dtype = t->model.dtype;
    result->shape = t->model.shape;
    bool is_aligned = t->sent.dtype == t->model.dtype;
    if (c->layout == 0 && c->encoding == 0 && is_aligned)
        return true;
    if (!tensor_allocate(ctx, result))
        return false;
    for (size_t i = 0, count = tensor_count(result); result->data && i < count; i++)
        if (!read_element(t, c, i, element_at(result, i)))
            result->data = NULL;
    return ctx_check_time(ctx);
}

/* Any other order of the axes counts only if it gives the model's values. */
static bool read_permuted(op_ctx *ctx, const sent_tensor *t, tensor *result, reading *how)
{
    const op_tolerance near = WITHIN(1e-4, 1e-4), exact = {0};
    tensor_comparison c;
    *result = t->sent;
    if (!t->model.data || t->sent.dtype != t->model.dtype)
        return true;
    if (!compare_tensors(ctx, dtype_in(t->model.dtype, ON_FLOATS) ? &near : &exact, &t->model,
                         &t->sent, NULL, &c))
        return false;
    if (!c.remedy.name)
        return true;
    result->shape = t->model.shape;
    how->words = c.remedy.axes.rank > 0 ? "transposed" : "reshaped";
    if (c.remedy.axes.rank == 0)
        return true;
    shape back = c.remedy.axes;
    for (int axis = 0; axis < back.rank; axis++)
        back.dims[c.remedy.axes.dims[axis]] = axis;
    if (!tensor_allocate(ctx, result))
        return false;
    read_transposed(&t->sent, &back, 0, tensor_count(result), result->data);
    return true;
}

bool form_read(op_ctx *ctx, const dump_form *form, const sent_tensor *t, tensor *result,
               reading *how)
{
    candidate list[LAYOUT_COUNT * ENCODING_COUNT];
    *how = (reading){0};
    for (size_t count = list_candidates(form, t, list); count > 0; count--) {
        candidate *best = list;
        for (candidate *c = list; c < list + count; c++)
            best = preference(form, t, c) > preference(form, t, best) ? c : best;
        if (!read_all(ctx, t, best, result))
            return false;
        if (result->data)
            return describe(ctx, t, best, how);
        memmove(best, best + 1, (size_t)(list + count - (best + 1)) * sizeof *best);
    }
    return read_permuted(ctx, t, result, how);
}

bool form_fits(const dump_form *form, const sent_tensor *t)
{
    candidate list[LAYOUT_COUNT * ENCODING_COUNT];
    return list_candidates(form, t, list) > 0;
}

tensor form_undo(const dump_form *form, const tensor *sent)
{
    const dump_layout *layout = &dump_layouts[winner(form->layouts[IMAGES], LAYOUT_COUNT)];
    const dump_encoding *floats = &dump_encodings[winner(form->encodings[DT_F32], ENCODING_COUNT)];
    bool is_narrowed = floats->coding == CODING_CONVERTED && dtype_in(sent->dtype, ON_FLOATS);
    return (tensor){.dtype = is_narrowed ? DT_F32 : sent->dtype,
                    .shape =
                        shape_before_layout(layout, form->prefers_channels_last, &sent->shape)};
}

/* A wrong order in the first node can sway many votes, so the model's own form always stays in. */
static bool is_rival(const form_choice *choices, int count, int index)
{
    const form_choice *best = &choices[winner(choices, count)], *own = &choices[index];
    for (const form_choice *earlier = choices; earlier < own; earlier++)
        if (earlier->tensors == own->tensors && earlier->effect == own->effect)
            return false;
    return own->tensors > 0 && own->tensors >= best->tensors && own->effect != best->effect &&
           (index == 0 || own->votes > best->votes - UNDECIDED);
}

bool form_rival(const dump_form *form, size_t *cursor, dump_form *rival)
{
    const size_t layouts = (size_t)RANK_CLASSES * LAYOUT_COUNT;
    *rival = *form;
    while (*cursor < layouts + (size_t)DT_COUNT * ENCODING_COUNT) {
        bool is_layout = *cursor < layouts;
        size_t at = is_layout ? *cursor : *cursor - layouts;
        int count = is_layout ? LAYOUT_COUNT : ENCODING_COUNT, index = (int)at % count;
        form_choice *choices =
            is_layout ? rival->layouts[at / LAYOUT_COUNT] : rival->encodings[at / ENCODING_COUNT];
        ++*cursor;
        if (is_rival(choices, count, index)) {
            choices[index].votes = choices[winner(choices, count)].votes + UNDECIDED;
            return true;
        }
    }
    return false;
}

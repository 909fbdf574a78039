/* Copying the input that one band reads into the form that tiles want. */
#include <string.h>

#include "ops/families/contraction/tiling.h"
#include "ops/kernels/copy.h"

enum { SIGN_BIT = 0x80 };

typedef struct {
    isa set;
    const contraction_plan *plan;
    const tensor *input;
    size_t channels, channel_step;
    uint8_t flip;
    int32_t padding; /* as it is staged */
} staging;

/* What turns the input's bytes into unsigned ones, or into signed ones for tiles that take those.
 */
static uint8_t flip_of(const tensor *input, const tiling *t)
{
    bool is_staged_signed = has_quads(t->form) && t->kernels->sizes->quads == SIGNED_QUADS;
    return (input->dtype == DT_I8) != is_staged_signed ? SIGN_BIT : 0;
}

/* The value that a code has once it is staged. */
static int32_t staged_code(const tensor *input, const contraction_plan *p, int32_t code)
{
    if (!has_quads(p->tiling->form))
        return code - p->integers.input_zero_point;
    int32_t flip = flip_of(input, p->tiling);
    return input->dtype == DT_I8 ? code + flip : code - flip;
}

int32_t staged_zero_point(const op_node *node, const contraction_plan *p)
{
    return staged_code(&node->in[p->c.input.port], p, p->integers.input_zero_point);
}

int32_t staged_padding(const op_node *node, const contraction_plan *p)
{
    return p->c.reads_padding ? staged_code(&node->in[p->c.input.port], p, 0)
                              : staged_zero_point(node, p);
}

uint8_t staged_flip(const op_node *node, const contraction_plan *p)
{
    return flip_of(&node->in[p->c.input.port], p->tiling);
}

static void fill_padding(const staging *s, char *to, size_t count)
{
    size_t size = staged_size(s->plan->tiling);
    if (size == 1 || s->padding == 0) {
        memset(to, s->padding, count * size);
        return;
    }
    /* A depthwise tile reads only the low half of a word. */
    for (size_t i = 0; i < count * size / sizeof(int16_t); i++)
        ((int16_t *)to)[i] = (int16_t)s->padding;
}

static void convert_each(const block_copy *b, dtype type, tile_form form)
{
    for (size_t row = 0; row < b->rows; row++) {
        for (size_t column = 0; column < b->columns; column++) {
            size_t from = row * b->from_row_step + column * b->from_column_step;
            size_t to = row * b->to_row_step + column;
            if (form == FORM_PAIR)
                ((int16_t *)b->to)[to] = ((const int16_t *)b->from)[from];
            else if (form == FORM_DEPTHWISE_SHORT)
                ((int32_t *)b->to)[to] = ((const int16_t *)b->from)[from];
            else
                ((float *)b->to)[to] = (float)element_real(type, b->from, from);
        }
    }
}

static void convert_adjacent_bytes(const staging *s, const block_copy *b)
{
    const tile_input_kernels *kernels = KERNEL(s->set, tile_inputs);
    int32_t unsigned_zero_point = s->plan->integers.input_zero_point + s->flip;
    if (s->plan->tiling->form == FORM_QUAD)
        kernels->flip_bytes(b, s->flip);
    else if (s->plan->tiling->form == FORM_DEPTHWISE_QUAD)
        kernels->flip_into_quads(b, s->flip);
    else if (s->plan->tiling->form == FORM_PAIR)
        kernels->centre_as_shorts(b, s->flip, unsigned_zero_point);
    else
        kernels->centre_as_words(b, s->flip, unsigned_zero_point);
}

/* Gathers a square at a time, so that its channels are adjacent. */
static void convert_scattered_bytes(const staging *s, const block_copy *b)
{
    enum { SIDE = 64 };
    uint8_t square[SIDE * SIDE];
    size_t size = staged_size(s->plan->tiling);
    for (size_t row = 0; row < b->rows; row += SIDE) {
        for (size_t column = 0; column < b->columns; column += SIDE) {
            size_t rows = smaller(SIDE, b->rows - row),
                   columns = smaller(SIDE, b->columns - column);
            const char *from =
                (const char *)b->from + row * b->from_row_step + column * b->from_column_step;
            KERNEL(s->set, copy)
                ->plane[1](&(copy_plane){square, from, (ptrdiff_t)rows, (ptrdiff_t)columns,
                                         (ptrdiff_t)columns, 1, (ptrdiff_t)b->from_row_step,
                                         (ptrdiff_t)b->from_column_step});
            char *to = (char *)b->to + (row * b->to_row_step + column) * size;
            convert_adjacent_bytes(
                s, &(block_copy){to, square, rows, columns, b->to_row_step, columns, 1});
        }
    }
}

static void convert(const staging *s, block_copy b)
{
    dtype type = s->input->dtype;
    b.from_column_step = b.columns == 1 ? 1 : b.from_column_step;
    if (b.from_column_step == 1 && b.from_row_step == b.columns && b.to_row_step == b.columns) {
        b.columns *= b.rows;
        b.rows = 1;
    }
    if (type == DT_F32)
        KERNEL(s->set, tile_inputs)->copy_words(&b);
    else if (type != DT_I8 && type != DT_U8)
        convert_each(&b, type, s->plan->tiling->form);
    else if (b.from_column_step == 1)
        convert_adjacent_bytes(s, &b);
    else
        convert_scattered_bytes(s, &b);
}

/* The places of a staged axis that hold input, if place 0 is the input's coordinate `first`. */
typedef struct {
    size_t begin, end;
} place_range;

static place_range places_inside(const contraction_plan *p, int axis, int64_t first)
{
    size_t size = p->tiling->sizes[axis];
    int64_t end = p->c.window.axes[axis].input - first;
    return (place_range){first < 0 ? smaller((size_t)-first, size) : 0,
                         end < 0 ? 0 : smaller((size_t)end, size)};
}

/* Stages what is not padding. `position` counts the input's places on the earlier axes. */
static void stage_axis(const staging *s, int axis, char *to, const char *from, size_t position,
                       int64_t first)
{
    const contraction_plan *p = s->plan;
    size_t step = p->tiling->steps[axis], step_bytes = step * staged_size(p->tiling);
    place_range inside = places_inside(p, axis, first);
    if (inside.begin >= inside.end)
        return;
    position =
        position * (size_t)p->c.window.axes[axis].input + (size_t)(first + (int64_t)inside.begin);
    if (axis == p->c.window.rank - 1) {
        size_t position_step = p->c.input.step.position;
        convert(s, (block_copy){to + inside.begin * step_bytes,
                                from + position * position_step * dtype_size(s->input->dtype),
                                inside.end - inside.begin, s->channels, step, position_step,
                                s->channel_step});
        return;
    }
    int64_t next_first = tap_coordinate(p, axis + 1, 0);
    for (size_t i = inside.begin; i < inside.end; i++)
        stage_axis(s, axis + 1, to + i * step_bytes, from, position++, next_first);
}

/* Padding on the later axes is the same in every band, so it is written once. */
static void pad_band(const staging *s, stage *room, size_t band, int64_t first)
{
    const tiling *t = s->plan->tiling;
    size_t size = staged_size(t), step = t->steps[0];
    if (!room->is_used) {
        /* The terms that fill a span's last word read further, and the last slice may not fill a
         * depthwise panel. Neither changes an output, but both should read initialized memory. */
        size_t skipped = t->is_padded || t->is_depthwise ? 0 : t->staged_count;
        fill_padding(s, room->bytes + skipped * size,
                     t->staged_count - skipped + WORD_BYTES / size);
    }
    if (!room->is_used || room->band != band) {
        place_range inside = places_inside(s->plan, 0, first);
        fill_padding(s, room->bytes, inside.begin * step);
        fill_padding(s, room->bytes + inside.end * step * size, (t->sizes[0] - inside.end) * step);
    }
    room->is_used = true;
    room->band = band;
}

const char *stage_band(isa set, const op_node *node, const contraction_plan *p, band_place at,
                       stage *room)
{
    const contraction *c = &p->c;
    const tiling *t = p->tiling;
    const tensor *input = &node->in[c->input.port];
    size_t group = first_group(t, at.slice), size = dtype_size(input->dtype);
    const char *from =
        (const char *)input->data + operand_start(c, &c->input, at.batch, group) * size;
    int64_t strides = (int64_t)(at.band * t->band_height) / p->spread[0];
    int64_t first = tap_coordinate(p, 0, 0) + strides * c->window.axes[0].stride;
    if (t->reads_in_place)
        return from + (size_t)first * c->input.step.position * size;

    staging s = {
        set, p, input, c->depth, c->input.step.depth, flip_of(input, t), staged_padding(node, p)};
    if (t->is_depthwise) {
        s.channels = smaller(LANES, c->groups - group);
        s.channel_step = c->input.step.group;
    }
    pad_band(&s, room, at.band, first);
    stage_axis(&s, 0, room->bytes, from, 0, first);
    return room->bytes;
}

/* Copying the input that one band reads into the form that tiles want. */
#include <string.h>

#include "ops/families/contraction/tiling.h"

typedef struct {
    isa set;
    const contraction_plan *plan;
    const tensor *input;
    size_t channels, channel_step;
} staging;

static void fill_padding(const contraction_plan *p, void *to, size_t count)
{
    int16_t centred = (int16_t)(p->c.reads_padding ? -p->integers.input_zero_point : 0);
    if (centred == 0 && count > 0)
        memset(to, 0, count * staged_size(p));
    for (size_t i = 0; centred != 0 && i < count; i++)
        ((int16_t *)to)[i] = centred;
}

static void convert_each(const block_copy *b, dtype type)
{
    for (size_t row = 0; row < b->rows; row++) {
        for (size_t column = 0; column < b->columns; column++) {
            size_t from = row * b->from_row_step + column * b->from_column_step;
            size_t to = row * b->to_row_step + column;
            if (type == DT_I16)
                ((int16_t *)b->to)[to] = ((const int16_t *)b->from)[from];
            else
                ((float *)b->to)[to] = (float)element_real(type, b->from, from);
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
    uint8_t flip = type == DT_I8 ? 0x80 : 0;
    if (type == DT_F32)
        KERNEL(s->set, float_tiles)->copy(&b);
    else if (type == DT_I8 || type == DT_U8)
        KERNEL(s->set, integer_tiles)
            ->centre(&b, flip, (int16_t)(s->plan->integers.input_zero_point + flip));
    else
        convert_each(&b, type);
}

/* Stages the last axis from place `first` on. Its input starts at element `source`. */
static void stage_line(const staging *s, char *to, size_t source, int64_t first)
{
    const contraction_plan *p = s->plan;
    int axis = p->c.window.rank - 1;
    size_t step = p->tiling->steps[axis], size = p->tiling->sizes[axis];
    int64_t spread = p->spread[axis], last = first + (int64_t)size - 1;
    int64_t begin = first > 0 ? first : 0, end = last + 1;
    if (spread > 1) {
        begin = (begin + spread - 1) / spread;
        end = last < 0 ? 0 : last / spread + 1;
    }
    end = end < p->c.window.axes[axis].input ? end : p->c.window.axes[axis].input;
    if (begin >= end || spread > 1 || s->channels < step)
        fill_padding(p, to, size * step);
    if (begin >= end)
        return;
    size_t before = (size_t)(begin * spread - first), count = (size_t)(end - begin);
    size_t after = (size_t)((end - 1) * spread + 1 - first),
           position_step = p->c.input.step.position;
    fill_padding(p, to, before * step);
    fill_padding(p, to + after * step * staged_size(p), (size - after) * step);
    source += (size_t)begin * position_step;
    convert(s,
            (block_copy){to + before * step * staged_size(p),
                         (const char *)s->input->data + source * dtype_size(s->input->dtype), count,
                         s->channels, step * (size_t)spread, position_step, s->channel_step});
}

static void stage_axis(const staging *s, int axis, char *to, size_t start, size_t position,
                       int64_t first)
{
    const contraction_plan *p = s->plan;
    const window_axis *a = &p->c.window.axes[axis];
    position *= (size_t)a->input;
    if (axis == p->c.window.rank - 1) {
        stage_line(s, to, start + position * p->c.input.step.position, first);
        return;
    }
    size_t step = p->tiling->steps[axis];
    for (size_t i = 0; i < p->tiling->sizes[axis]; i++, to += step * staged_size(p)) {
        int64_t coordinate = input_coordinate(p, axis, first + (int64_t)i);
        if (coordinate < 0)
            fill_padding(p, to, step);
        else
            stage_axis(s, axis + 1, to, start, position + (size_t)coordinate, -a[1].before);
    }
}

const void *stage_band(isa set, const op_node *node, const contraction_plan *p, band_place at,
                       void *scratch)
{
    const contraction *c = &p->c;
    const tiling *t = p->tiling;
    size_t group = first_group(t, at.slice), start = operand_start(c, &c->input, at.batch, group);
    int64_t first = window_source(&c->window.axes[0], (int64_t)(at.band * t->band_height), 0);
    staging s = {set, p, &node->in[c->input.port], c->depth, c->input.step.depth};
    if (t->reads_in_place)
        return (const float *)s.input->data + start + (size_t)first * c->input.step.position;
    if (t->is_depthwise) {
        s.channels = smaller(LANES, c->groups - group);
        s.channel_step = c->input.step.group;
    }
    stage_axis(&s, 0, scratch, start, 0, first);
    /* The term that pads a run to an even length reads one further. */
    fill_padding(p, (char *)scratch + t->staged_count * staged_size(p), 1);
    return scratch;
}

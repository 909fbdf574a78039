#include "ops/families/sweep.h"

#include <string.h>

#include "ops/core/cancel.h"
#include "ops/kernels/by_scalar.h"
#include "ops/kernels/bytes.h"
#include "ops/kernels/convert.h"

enum {
    BLOCK = SWEEP_PIECE,
    STREAMED_BLOCK = 512, /* bytes: short, so that reads and writes of memory overlap */
    READ_AHEAD = 2048,    /* bytes: enough to cover memory's latency */
    CACHE_LINE = 64,
    LONG_ROW = 96,           /* from here, a call for each row is cheaper than copying rows */
    STREAMED_FROM = 16 << 20 /* bytes of a result that would only flush the cache */
};

typedef enum {
    READ_FLAT,     /* it has the result's shape */
    READ_PERIODIC, /* it repeats within a block, so one expanded copy serves all blocks */
    READ_BY_ROWS,
    READ_SCALAR, /* it is the same throughout a block, and the kernel reads it once */
} read_pattern;

typedef struct {
    read_pattern pattern;
    size_t period, strides[MAX_RANK];
    size_t size, lane_size;
    row_fn *widen, *fill;
} operand;

struct sweep {
    int rank; /* neighbouring axes that every operand treats alike are merged */
    size_t dims[MAX_RANK], count, block;
    bool stops_at_rows;
    operand operands[MAX_OPERANDS];
    size_t operand_count, out_size;
    row_fn *general, *kernel; /* the one given, and the one that suits the patterns */
    row_fn *narrow, *stream;
    const void *args;
};

/* Leaves in each operand's strides 1 where it varies and 0 where it is repeated. */
static void merge_axes(sweep *s, const shape *operands, const shape *result)
{
    unsigned previous = 0;
    s->rank = 0;
    for (int axis = 0; axis < result->rank; axis++) {
        if (result->dims[axis] == 1)
            continue;
        unsigned varying = 0;
        for (size_t i = 0; i < s->operand_count; i++) {
            int own = axis - (result->rank - operands[i].rank);
            varying |= (unsigned)(own >= 0 && operands[i].dims[own] != 1) << i;
        }
        if (s->rank == 0 || varying != previous)
            s->dims[s->rank++] = 1;
        s->dims[s->rank - 1] *= (size_t)result->dims[axis];
        for (size_t i = 0; i < s->operand_count; i++)
            s->operands[i].strides[s->rank - 1] = varying >> i & 1u;
        previous = varying;
    }
    if (s->rank == 0)
        s->dims[s->rank++] = 1;
}

static void choose_pattern(const sweep *s, operand *o)
{
    size_t stride = 1, span = 1;
    o->period = 1;
    for (int axis = s->rank - 1; axis >= 0; axis--) {
        span *= s->dims[axis];
        if (o->strides[axis] > 0) {
            o->strides[axis] = stride;
            stride *= s->dims[axis];
            o->period = span;
        }
    }
    o->pattern = stride == span ? READ_FLAT : o->period <= BLOCK ? READ_PERIODIC : READ_BY_ROWS;
}

static bool find_conversion(op_ctx *ctx, dtype from, dtype to, row_fn **conversion)
{
    *conversion = from == to ? NULL : KERNEL(ctx->isa, convert)->rows[from][to];
    return from == to || *conversion ||
           fail(ctx, ERR_UNSUPPORTED, "", "no kernel turns %s into %s", dtype_name(from),
                dtype_name(to));
}

/* Short blocks slow the kernels that narrow, widen or work on codes by more than streaming saves.
 */
static bool repays_streaming(const sweep *s)
{
    bool keeps_width = false;
    for (size_t i = 0; i < s->operand_count; i++)
        keeps_width |= s->operands[i].size == s->out_size;
    return keeps_width && s->out_size >= sizeof(float) && s->count >= STREAMED_FROM / s->out_size;
}

static void look_for_scalar(isa set, sweep *s)
{
    for (size_t i = 0; s->operand_count == 2 && i < 2; i++) {
        operand *o = &s->operands[i];
        bool is_scalar =
            o->pattern == READ_PERIODIC
                ? o->period == 1
                : o->pattern == READ_BY_ROWS && s->stops_at_rows && o->strides[s->rank - 1] == 0;
        row_fn *kernel =
            is_scalar && !o->widen ? KERNEL(set, by_scalar)->in_place_of(s->general, i) : NULL;
        if (kernel) {
            s->kernel = kernel;
            o->pattern = READ_SCALAR;
            return;
        }
    }
}

static bool needs_copy(const operand *o)
{
    return o->widen || (o->pattern != READ_FLAT && o->pattern != READ_SCALAR);
}

/* Sets all that depends on the shapes. */
static void lay_out(isa set, sweep *s, const shape *operands, const shape *result)
{
    s->count = shape_count(result);
    s->kernel = s->general;
    s->stops_at_rows = false;
    merge_axes(s, operands, result);
    for (operand *o = s->operands; o < s->operands + s->operand_count; o++) {
        choose_pattern(s, o);
        s->stops_at_rows |= o->pattern == READ_BY_ROWS && s->dims[s->rank - 1] >= LONG_ROW;
    }
    look_for_scalar(set, s);
    s->block = s->narrow ? BLOCK : WORK_BETWEEN_LOOKS;
    for (const operand *o = s->operands; o < s->operands + s->operand_count; o++)
        s->block = needs_copy(o) ? BLOCK : s->block;
    s->stream = repays_streaming(s) ? KERNEL(set, bytes)->stream : NULL;
    if (s->stream)
        s->block = STREAMED_BLOCK / s->out_size;
}

const sweep *sweep_prepare(op_ctx *ctx, row_fn *kernel, const void *args,
                           const sweep_port *operands, size_t count, const sweep_port *result)
{
    sweep *s = ctx_zeroed(ctx, 1, sizeof *s);
    if (!s || !find_conversion(ctx, result->lane, result->stored, &s->narrow))
        return NULL;
    s->general = kernel;
    s->args = args;
    s->operand_count = count;
    s->out_size = dtype_size(result->stored);
    shape shapes[MAX_OPERANDS];
    for (size_t i = 0; i < count; i++) {
        operand *o = &s->operands[i];
        if (!find_conversion(ctx, operands[i].stored, operands[i].lane, &o->widen))
            return NULL;
        o->size = dtype_size(operands[i].stored);
        o->lane_size = dtype_size(operands[i].lane);
        o->fill = KERNEL(ctx->isa, bytes)->fill[o->size];
        shapes[i] = operands[i].shape;
    }
    lay_out(ctx->isa, s, shapes, &result->shape);
    return s;
}

const sweep *sweep_reshaped(op_ctx *ctx, const sweep *s, const shape *operands, const shape *result)
{
    sweep *copy = ctx_copy(ctx, s, sizeof *s);
    if (copy)
        lay_out(ctx->isa, copy, operands, result);
    return copy;
}

size_t sweep_element_size(const sweep *s)
{
    return s->out_size;
}

static size_t locate(const sweep *s, const operand *o, size_t index, size_t coordinates[MAX_RANK])
{
    size_t offset = 0;
    for (int axis = s->rank - 1; axis >= 0; axis--) {
        coordinates[axis] = index % s->dims[axis];
        index /= s->dims[axis];
        offset += coordinates[axis] * o->strides[axis];
    }
    return offset;
}

size_t sweep_source(const sweep *s, size_t operand_index, size_t index)
{
    size_t coordinates[MAX_RANK];
    return locate(s, &s->operands[operand_index], index, coordinates);
}

static void apply(row_fn *function, size_t count, const void *in, void *out)
{
    function(&(row){.count = count, .in = {in}, .out = out});
}

/* Copies what an operand contributes to `count` elements of the result, from `index` on. */
static void gather(const sweep *s, const operand *o, const char *data, size_t index, size_t count,
                   char *to)
{
    size_t at[MAX_RANK] = {0}, offset = locate(s, o, index, at);
    const int last = s->rank - 1;
    while (count > 0) {
        size_t run = smaller(count, s->dims[last] - at[last]);
        if (o->strides[last] > 0)
            memcpy(to, data + offset * o->size, run * o->size);
        else
            apply(o->fill, run, data + offset * o->size, to);
        to += run * o->size;
        count -= run;
        offset -= at[last] * o->strides[last];
        at[last] = 0;
        for (int axis = last - 1; axis >= 0; axis--) {
            offset += o->strides[axis];
            if (++at[axis] < s->dims[axis])
                break;
            offset -= at[axis] * o->strides[axis];
            at[axis] = 0;
        }
    }
}

/* A periodic operand's copy holds one period more than a block, so a block can start anywhere. */
typedef struct {
    _Alignas(ARENA_ALIGNMENT) char bytes[sizeof(uint64_t) * 2 * BLOCK];
} buffer;

typedef struct {
    const char *data;
    char *lanes;              /* room for a copy */
    size_t repeated, repeats; /* the element that `lanes` is filled with, and how many times */
} staging;

struct sweep_cursor {
    const sweep *sweep;
    staging stages[MAX_OPERANDS];
    bool has_begun; /* its periodic operands are expanded */
};

static const void *expand(const sweep *s, const operand *o, const staging *stage, size_t index,
                          size_t count, buffer *spare)
{
    gather(s, o, stage->data, index, count, o->widen ? spare->bytes : stage->lanes);
    if (o->widen)
        apply(o->widen, count, spare->bytes, stage->lanes);
    return stage->lanes;
}

/* The elements of a copy that serves blocks of up to `block`. */
static size_t copy_length(const sweep *s, const operand *o, size_t block)
{
    return smaller(s->count, block + (o->pattern == READ_PERIODIC ? o->period : 0));
}

static void expand_periodic(sweep_cursor *cursor, size_t block)
{
    const sweep *s = cursor->sweep;
    buffer spare;
    for (size_t i = 0; i < s->operand_count; i++) {
        const operand *o = &s->operands[i];
        if (o->pattern == READ_PERIODIC)
            expand(s, o, &cursor->stages[i], 0, copy_length(s, o, block), &spare);
    }
    cursor->has_begun = true;
}

static const void *as_lanes(const operand *o, const char *elements, size_t count, staging *stage)
{
    if (!o->widen)
        return elements;
    apply(o->widen, count, elements, stage->lanes);
    return stage->lanes;
}

static const void *read_block(const sweep *s, const operand *o, size_t index, size_t count,
                              staging *stage, buffer *spare)
{
    if (o->pattern == READ_PERIODIC)
        return stage->lanes + index % o->period * o->lane_size;
    if (o->pattern == READ_BY_ROWS && !s->stops_at_rows)
        return expand(s, o, stage, index, count, spare);
    if (o->pattern == READ_SCALAR && o->period == 1)
        return stage->data;

    if (s->stream && o->pattern == READ_FLAT && s->count - index >= count + READ_AHEAD)
        for (size_t at = 0; at < count * o->size; at += CACHE_LINE)
            __builtin_prefetch(stage->data + index * o->size + READ_AHEAD + at, 0, 2);

    size_t coordinates[MAX_RANK];
    size_t offset = o->pattern == READ_FLAT ? index : locate(s, o, index, coordinates);
    if (o->pattern == READ_BY_ROWS && o->strides[s->rank - 1] == 0) {
        if (offset != stage->repeated || count > stage->repeats) {
            expand(s, o, stage, index, count, spare);
            stage->repeated = offset;
            stage->repeats = count;
        }
        return stage->lanes;
    }
    return as_lanes(o, stage->data + offset * o->size, count, stage);
}

static void write_block(const sweep *s, row *r, char *out, buffer *spare)
{
    char *wide = spare->bytes, *narrow = spare->bytes + sizeof *spare / 2;
    char *result = s->stream ? narrow : out;
    r->out = s->narrow ? wide : result;
    s->kernel(r);
    if (s->narrow)
        apply(s->narrow, r->count, wide, result);
    if (s->stream)
        apply(s->stream, r->count * s->out_size, result, out);
}

/* `out` is where element `begin` goes, and `pieces` is as for sweep_piece(). `ctx` may be NULL for
 * a short range. */
static void sweep_blocks(const op_ctx *ctx, sweep_cursor *cursor, const void *const *pieces,
                         size_t begin, size_t end, char *out)
{
    const sweep *s = cursor->sweep;
    const size_t row_length = s->dims[s->rank - 1];
    buffer spare;
    pacer pace = {ctx};
    for (row r = {.args = s->args, .position = begin}; r.position < end; r.position += r.count) {
        const size_t done = r.position - begin;
        r.count = smaller(s->block, end - r.position);
        if (s->stream) /* back onto a cache line after a row that ended within one */
            r.count = smaller(r.count, s->block - r.position % s->block);
        if (s->stops_at_rows)
            r.count = smaller(r.count, row_length - r.position % row_length);
        for (size_t i = 0; i < s->operand_count; i++) {
            const operand *o = &s->operands[i];
            staging *stage = &cursor->stages[i];
            r.in[i] = pieces && pieces[i]
                          ? as_lanes(o, (const char *)pieces[i] + done * o->size, r.count, stage)
                          : read_block(s, o, r.position, r.count, stage, &spare);
        }
        write_block(s, &r, out + done * s->out_size, &spare);
        if (ctx && !keep_going(&pace, r.count))
            break;
    }
}

static void sweep_range(const op_ctx *ctx, const sweep *s, const void *const *data, size_t begin,
                        size_t end, char *out)
{
    buffer copies[MAX_OPERANDS];
    sweep_cursor cursor = {s};
    for (size_t i = 0; i < s->operand_count; i++)
        cursor.stages[i] = (staging){data[i], copies[i].bytes};
    expand_periodic(&cursor, smaller(BLOCK, end - begin));
    sweep_blocks(ctx, &cursor, NULL, begin, end, out);
    if (s->stream)
        atomic_thread_fence(memory_order_seq_cst);
}

/* A piece is read again at once, so it should not go round the cache. */
static const sweep *without_streaming(op_ctx *ctx, const sweep *s)
{
    if (!s->stream)
        return s;
    sweep *copy = ctx_copy(ctx, s, sizeof *s);
    if (copy) {
        copy->stream = NULL;
        copy->block = BLOCK;
    }
    return copy;
}

sweep_cursor *sweep_start(op_ctx *ctx, const sweep *s, const void *const *operands)
{
    sweep_cursor *cursor = ctx_zeroed(ctx, 1, sizeof *cursor);
    if (!cursor || !(cursor->sweep = without_streaming(ctx, s)))
        return NULL;
    for (size_t i = 0; i < s->operand_count; i++) {
        const operand *o = &s->operands[i];
        staging *stage = &cursor->stages[i];
        stage->data = operands[i];
        if (needs_copy(o) &&
            !(stage->lanes = ctx_alloc(ctx, copy_length(s, o, BLOCK), o->lane_size)))
            return NULL;
    }
    return cursor;
}

void sweep_piece(sweep_cursor *cursor, const void *const *pieces, size_t first, size_t count,
                 void *out)
{
    if (!cursor->has_begun)
        expand_periodic(cursor, BLOCK);
    sweep_blocks(NULL, cursor, pieces, first, first + count, out);
}

typedef struct {
    const op_ctx *ctx;
    const sweep *sweep;
    const void *const *operands;
    char *out;
} sweep_job;

static void sweep_chunk(void *state, size_t begin, size_t end, size_t worker)
{
    const sweep_job *job = state;
    sweep_range(job->ctx, job->sweep, job->operands, begin, end,
                job->out + begin * job->sweep->out_size);
}

bool sweep_run(op_ctx *ctx, const sweep *s, const void *const *operands, void *out)
{
    /* An operand's lines are in the cache when they are overwritten, so streaming would not help.
     */
    sweep own = *s;
    if (s->stream && out == operands[0]) {
        own.stream = NULL;
        own.block = BLOCK;
    }
    return parallel_for(ctx, s->count, 1, sweep_chunk, &(sweep_job){ctx, &own, operands, out});
}

typedef struct {
    const op_ctx *ctx;
    sweep sweep;
    const void *const *operands;
    const char *expected;
    atomic_bool differs;
} match_job;

static void match_chunk(void *state, size_t begin, size_t end, size_t worker)
{
    match_job *job = state;
    const size_t size = job->sweep.out_size;
    buffer result;
    for (size_t count; begin < end && !job->differs && !ctx_is_cancelled(job->ctx);
         begin += count) {
        count = smaller(sizeof result / size, end - begin);
        sweep_range(NULL, &job->sweep, job->operands, begin, begin + count, result.bytes);
        if (memcmp(result.bytes, job->expected + begin * size, count * size) != 0)
            job->differs = true;
    }
}

bool sweep_gives(op_ctx *ctx, const sweep *s, const void *const *operands, const void *expected)
{
    match_job job = {ctx, *s, operands, expected};
    job.sweep.stream = NULL;
    return parallel_for(ctx, s->count, 1, match_chunk, &job) && !job.differs;
}

void sweep_run_one(const sweep *s, const void *const *operands, size_t index, void *out)
{
    sweep_range(NULL, s, operands, index, index + 1, out);
}

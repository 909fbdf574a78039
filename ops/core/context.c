#include "ops/core/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "ops/core/cancel.h"
#include "ops/core/phrase.h"

/* Tens of microseconds: long enough to repay claiming it, short enough to stop promptly. */
enum { CHUNK_WORK = 1 << 18 };

/* The least work for each thread. A helper that sleeps takes some 50 microseconds to arrive, but
 * between the nodes of a model it stays awake. */
enum { WORK_FOR_SLEEPER = 1 << 19, WORK_WITHIN_MODEL = 1 << 14 };

enum { CHUNKS_PER_STRIPE = 4, MOST_STRIPES = 16, CACHE_LINE = 64 };

bool fail_no_memory(op_ctx *ctx)
{
    return fail(ctx, ERR_OVERLOADED, "", "no memory is free just now; try again shortly");
}

bool ctx_check_memory(op_ctx *ctx)
{
    const arena *a = ctx->arena;
    if (a->failure == ARENA_PAST_LIMIT)
        return fail_limit(ctx, "max_request_memory", "",
                          "the request needs %s more memory, which passes the limit of %s for one "
                          "request; send less",
                          bytes_phrase(a->refused_size).text, bytes_phrase(a->limit).text);
    return a->failure == ARENA_OK || fail_no_memory(ctx);
}

bool ctx_is_exhausted(const op_ctx *ctx)
{
    return ctx->arena->failure != ARENA_OK || ctx->error.code == ERR_DEADLINE;
}

bool ctx_check_time(op_ctx *ctx)
{
    if (!ctx_is_cancelled(ctx))
        return true;
    error_set(ctx, ERR_DEADLINE, "", NULL, "the time to compute one request ran out; send less");
    error_name_limit(ctx, "compute_timeout");
    return false;
}

bool ctx_check_work(op_ctx *ctx, double work)
{
    if (ctx->work_limit > 0 && work > ctx->work_limit)
        return fail_limit(
            ctx, "max_work", "",
            "this takes about %.3g operations, which passes the limit of %.3g; send less", work,
            ctx->work_limit);
    return true;
}

void *ctx_alloc(op_ctx *ctx, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = SIZE_MAX;
    void *memory = arena_alloc(ctx->arena, bytes);
    if (!memory)
        ctx_check_memory(ctx);
    return memory;
}

void *ctx_zeroed(op_ctx *ctx, size_t count, size_t size)
{
    void *memory = ctx_alloc(ctx, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *ctx_copy(op_ctx *ctx, const void *source, size_t size)
{
    void *memory = ctx_alloc(ctx, 1, size);
    return memory && size > 0 ? memcpy(memory, source, size) : memory;
}

char *ctx_string(op_ctx *ctx, const char *text, size_t size)
{
    char *copy = ctx_alloc(ctx, size + 1, 1);
    if (!copy)
        return NULL;
    if (size > 0)
        memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

char *ctx_printf(op_ctx *ctx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = ctx_alloc(ctx, size, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

bool tensor_allocate(op_ctx *ctx, tensor *t)
{
    t->data = ctx_alloc(ctx, tensor_count(t), dtype_size(t->dtype));
    return t->data != NULL;
}

typedef struct {
    _Alignas(CACHE_LINE) atomic_size_t next;
    size_t end;
} stripe;

typedef struct {
    const op_ctx *ctx;
    parallel_task *task;
    void *state;
    size_t chunk, stripe_count;
    stripe *stripes;
} parallel_job;

/* A worker begins with its own stripe of the items. From one node of a model to the next, it thus
 * tends to read what it wrote, which is still in its core's cache. */
static void claim_chunks(void *shared, size_t worker)
{
    const parallel_job *job = shared;
    for (size_t i = 0; i < job->stripe_count; i++) {
        stripe *s = &job->stripes[(worker + i) % job->stripe_count];
        while (!ctx_is_cancelled(job->ctx)) {
            size_t begin = atomic_fetch_add_explicit(&s->next, job->chunk, memory_order_relaxed);
            if (begin >= s->end)
                break;
            job->task(job->state, begin, begin + smaller(s->end - begin, job->chunk), worker);
        }
    }
}

/* At least one. */
static size_t items_for(size_t work, size_t item_work)
{
    return item_work >= work ? 1 : work / (item_work > 0 ? item_work : 1);
}

bool parallel_for(op_ctx *ctx, size_t count, size_t item_work, parallel_task *task, void *state)
{
    size_t least = items_for(ctx->session ? WORK_WITHIN_MODEL : WORK_FOR_SLEEPER, item_work);
    size_t workers = count / least < 2 ? 1 : smaller(count / least, ctx_workers(ctx));
    stripe stripes[MOST_STRIPES];
    parallel_job job = {
        ctx,    task, state, items_for(CHUNK_WORK, item_work), smaller(workers, MOST_STRIPES),
        stripes};
    size_t length = count;
    if (workers > 1) {
        /* Chunks of single elements stay whole cache lines. */
        size_t unit = item_work < CACHE_LINE ? CACHE_LINE : 1;
        size_t share = parts_of(count, workers * CHUNKS_PER_STRIPE * unit) * unit;
        job.chunk = smaller(job.chunk, share);
        length = parts_of(count, job.stripe_count * job.chunk) * job.chunk;
    }
    for (size_t i = 0; i < job.stripe_count; i++) {
        atomic_init(&stripes[i].next, i * length);
        stripes[i].end = smaller((i + 1) * length, count);
    }
    if (workers > 1)
        ctx->team->share(ctx->team, workers - 1, claim_chunks, &job);
    else
        claim_chunks(&job, 0);
    return ctx_check_time(ctx);
}

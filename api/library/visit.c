#include "api/library/visit.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "api/codecs/json_memory.h"
#include "api/library/stack.h"
#include "ops/core/handover.h"

enum { MILLISECONDS_BETWEEN_QUESTIONS = 100, HANDED_OVER_FROM = 2 * ARENA_SHARED_BLOCK };

static void take_thread(visit *v, lookout *own)
{
    v->callers.error_number = errno;
    /* glibc's is a constant, so this cannot fail and needs no freeing. */
    v->callers.locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    fegetenv(&v->callers.floats);
    fesetenv(FE_DFL_ENV);
    v->callers.lookout = lookout_post(own);
}

static void give_thread_back(const visit *v)
{
    lookout_post(v->callers.lookout);
    fesetenv(&v->callers.floats);
    uselocale(v->callers.locale);
    errno = v->callers.error_number;
}

bool visit_begin(visit *v, const opserve_engine *engine)
{
    take_thread(v, NULL);
    api_adopt_jansson();
    const api_env *env = engine ? &engine->env : default_env();
    arena_init(&v->memory, NULL, env->limits.max_request_memory);
    api_begin(&v->api, env, &v->memory);
    atomic_init(&v->is_stopped, false);
    v->api.op.team = engine ? engine->team : NULL;
    v->api.op.cancelled = &v->is_stopped;
    return check_stack(&v->api.op);
}

static int64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void ask_now_and_then(lookout *self)
{
    visit *v = (visit *)self;
    if (v->is_stopped || milliseconds() < v->next_question)
        return;
    arena *json_memory = json_use_arena(v->api.outer_memory);
    give_thread_back(v);
    v->is_stopped = v->should_stop(v->stop_argument) != 0;
    take_thread(v, self);
    json_use_arena(json_memory);
    v->next_question = milliseconds() + MILLISECONDS_BETWEEN_QUESTIONS;
}

void visit_allow_stopping(visit *v, int (*should_stop)(void *argument), void *argument)
{
    v->lookout.look = ask_now_and_then;
    v->should_stop = should_stop;
    v->stop_argument = argument;
    v->next_question = milliseconds() + MILLISECONDS_BETWEEN_QUESTIONS;
    lookout_post(&v->lookout);
}

void visit_end(visit *v)
{
    api_end(&v->api);
    give_thread_back(v);
}

op_error visit_error(const visit *v)
{
    if (v->is_stopped)
        return (op_error){ERR_DEADLINE, .message = "the call was stopped, as the program asked"};
    op_error whole = v->api.op.error;
    const size_t length = strlen(whole.message);
    if (whole.limit)
        snprintf(whole.message + length, sizeof whole.message - length,
                 ", or raise the engine's %s", whole.limit);
    return whole;
}

kept_bytes visit_keep(visit *v, byte_span bytes)
{
    void *block = bytes.size >= HANDED_OVER_FROM
                      ? arena_hand_over(&v->memory, bytes.bytes, bytes.size)
                      : NULL;
    if (block)
        return (kept_bytes){(void *)bytes.bytes, bytes.size, block};
    block = malloc(bytes.size + 1);
    if (block && bytes.size > 0)
        memcpy(block, bytes.bytes, bytes.size);
    return (kept_bytes){block, bytes.size, block};
}

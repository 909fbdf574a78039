#include "ops/core/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>

/* Waking a thread takes some 50 microseconds, which is longer than most nodes of a model. So a
 * thread that expects news soon keeps looking for this long before it sleeps. */
enum { WATCH_NANOSECONDS = 150000 };

/* Work that a caller has begun, and that helpers may join. It lies on the caller's stack. */
typedef struct offer {
    void (*work)(void *job, size_t worker);
    void *job;
    size_t wanted, joined; /* helpers */
    atomic_size_t working;
    pthread_cond_t all_left;
    LIST_ENTRY(offer) link;
} offer;

/* The lock guards all but the team. The atomic counts may also be watched without it. */
typedef struct {
    thread_team team;
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    LIST_HEAD(, offer) offers;
    size_t callers;           /* between thread_pool_enter and thread_pool_leave */
    size_t busy;              /* helpers that are working, or on their way */
    atomic_size_t on_the_way; /* helpers that were called, and have not yet looked at the offers */
    bool is_stopping;
    size_t thread_count;
    pthread_t threads[MAX_THREADS];
} thread_pool;

static long long nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* A look takes under a nanosecond, and giving up the core about a microsecond. */
enum { LOOKS_BETWEEN_YIELDS = 4000 };

static bool is_seen_soon(const atomic_size_t *count, bool as_zero)
{
    for (int i = 0; i < LOOKS_BETWEEN_YIELDS; i++)
        if ((*count == 0) == as_zero)
            return true;
    return false;
}

/* Returns once a count has become zero or has ceased to be, or after a while. Meanwhile any other
 * thread may have the core. */
static void watch(const atomic_size_t *count, bool until_zero)
{
    if (is_seen_soon(count, until_zero))
        return;
    long long end = nanoseconds() + WATCH_NANOSECONDS;
    do
        sched_yield();
    while (!is_seen_soon(count, until_zero) && nanoseconds() < end);
}

static offer *open_offer(thread_pool *pool)
{
    offer *o;
    LIST_FOREACH(o, &pool->offers, link)
    if (o->joined < o->wanted)
        break;
    return o;
}

/* The lock is held, but not during the work. */
static void join_offers(thread_pool *pool)
{
    for (offer *o; (o = open_offer(pool));) {
        size_t worker = ++o->joined;
        o->working++;
        pthread_mutex_unlock(&pool->lock);
        o->work(o->job, worker);
        pthread_mutex_lock(&pool->lock);
        o->wanted = 0; /* the work returns only when nothing is left to claim */
        if (--o->working == 0)
            pthread_cond_signal(&o->all_left);
    }
}

static void *help(void *state)
{
    thread_pool *pool = state;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping) {
        if (pool->on_the_way == 0) {
            pthread_cond_wait(&pool->has_news, &pool->lock);
            continue;
        }
        pool->on_the_way--;
        join_offers(pool);
        pool->busy--;
        pthread_mutex_unlock(&pool->lock);
        watch(&pool->on_the_way, false);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* A new thread inherits its maker's mask of signals. */
static bool add_thread(thread_pool *pool)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool is_started = pthread_create(&pool->threads[pool->thread_count], NULL, help, pool) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pool->thread_count += is_started;
    return is_started;
}

/* The lock is held. */
static void call_helpers(thread_pool *pool, size_t wanted)
{
    size_t callers = pool->callers > 0 ? pool->callers : 1;
    while (pool->on_the_way < wanted && callers + pool->busy < pool->team.size) {
        if (pool->busy == pool->thread_count && !add_thread(pool))
            return;
        pool->busy++;
        pool->on_the_way++;
        pthread_cond_signal(&pool->has_news);
    }
}

/* The caller waits only for helpers that have begun, so a busy pool cannot deadlock it. */
static void share(thread_team *team, size_t helpers, void (*work)(void *, size_t), void *job)
{
    thread_pool *pool = (thread_pool *)team;
    offer o = {work, job, helpers, .all_left = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&pool->lock);
    LIST_INSERT_HEAD(&pool->offers, &o, link);
    call_helpers(pool, helpers);
    pthread_mutex_unlock(&pool->lock);

    work(job, 0);
    watch(&o.working, true);

    pthread_mutex_lock(&pool->lock);
    LIST_REMOVE(&o, link);
    while (o.working > 0)
        pthread_cond_wait(&o.all_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_destroy(&o.all_left);
}

thread_team *thread_pool_start(size_t threads)
{
    thread_pool *pool = malloc(sizeof *pool);
    if (!pool)
        return NULL;
    *pool = (thread_pool){
        .team = {threads > 0 ? smaller(threads, MAX_THREADS) : 1, share},
        .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
        .has_news = PTHREAD_COND_INITIALIZER,
    };
    return &pool->team;
}

void thread_pool_stop(thread_team *team)
{
    thread_pool *pool = (thread_pool *)team;
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->has_news);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->has_news);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void thread_pool_enter(thread_team *team)
{
    thread_pool *pool = (thread_pool *)team;
    pthread_mutex_lock(&pool->lock);
    pool->callers++;
    pthread_mutex_unlock(&pool->lock);
}

void thread_pool_leave(thread_team *team)
{
    thread_pool *pool = (thread_pool *)team;
    pthread_mutex_lock(&pool->lock);
    pool->callers--;
    pthread_mutex_unlock(&pool->lock);
}

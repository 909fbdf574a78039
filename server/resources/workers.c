#include "server/resources/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <uv.h>

#include "server/resources/machine.h"

/* More than twice the pool's threads, so that collecting the finished always frees some. */
enum { TICKETS = 5 * MAX_THREADS };

typedef struct ticket {
    uv_work_t work;
    void (*task)(void);
    SLIST_ENTRY(ticket) link;
} ticket;

/* Work that a caller has begun, and that helpers may join. It lies on the caller's stack. */
typedef struct offer {
    void (*work)(void *job, size_t worker);
    void *job;
    size_t wanted, joined, working;
    pthread_cond_t all_left;
    LIST_ENTRY(offer) link;
} offer;

/* The lock guards all of this. A libuv loop may pass between threads but not serve two at once, so
 * this one, which only queues work, is touched only under the lock. Workers can thus call for
 * helpers without waiting for a network loop, and commands need none. */
static struct {
    pthread_mutex_t lock;
    uv_loop_t loop;
    thread_team team;
    SLIST_HEAD(, ticket) free_tickets;
    LIST_HEAD(, offer) offers;
    size_t tickets_made, tasks, helpers, helpers_on_the_way;
} workers = {PTHREAD_MUTEX_INITIALIZER};

static ticket tickets[TICKETS];

static offer *open_offer(void)
{
    offer *o;
    LIST_FOREACH (o, &workers.offers, link)
        if (o->joined < o->wanted)
            break;
    return o;
}

static void help(uv_work_t *work)
{
    pthread_mutex_lock(&workers.lock);
    workers.helpers_on_the_way--;
    for (offer *o; (o = open_offer());) {
        size_t worker = ++o->joined;
        o->working++;
        pthread_mutex_unlock(&workers.lock);
        o->work(o->job, worker);
        pthread_mutex_lock(&workers.lock);
        o->wanted = 0;
        if (--o->working == 0)
            pthread_cond_signal(&o->all_left);
    }
    workers.helpers--;
    pthread_mutex_unlock(&workers.lock);
}

static void run_task(uv_work_t *work)
{
    pthread_mutex_lock(&workers.lock);
    void (*task)(void) = ((ticket *)work)->task;
    pthread_mutex_unlock(&workers.lock);
    task();
    pthread_mutex_lock(&workers.lock);
    workers.tasks--;
    pthread_mutex_unlock(&workers.lock);
}

static void collect(uv_work_t *work, int status)
{
    SLIST_INSERT_HEAD(&workers.free_tickets, (ticket *)work, link);
}

static void queue_work(uv_work_cb run, void (*task)(void))
{
    if (SLIST_EMPTY(&workers.free_tickets) && workers.tickets_made < TICKETS)
        collect(&tickets[workers.tickets_made++].work, 0);
    while (SLIST_EMPTY(&workers.free_tickets))
        uv_run(&workers.loop, UV_RUN_NOWAIT);
    ticket *t = SLIST_FIRST(&workers.free_tickets);
    SLIST_REMOVE_HEAD(&workers.free_tickets, link);
    t->task = task;
    uv_queue_work(&workers.loop, &t->work, run, collect);
}

void workers_run(void (*task)(void))
{
    pthread_mutex_lock(&workers.lock);
    workers.tasks++;
    queue_work(run_task, task);
    pthread_mutex_unlock(&workers.lock);
}

/* The caller waits only for helpers that have begun, so a busy pool cannot deadlock it. */
static void share(thread_team *team, size_t helpers, void (*work)(void *, size_t), void *job)
{
    offer o = {work, job, helpers, .all_left = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&workers.lock);
    LIST_INSERT_HEAD(&workers.offers, &o, link);
    size_t callers = workers.tasks > 0 ? workers.tasks : 1;
    while (workers.helpers_on_the_way < helpers && callers + workers.helpers < team->size) {
        workers.helpers++;
        workers.helpers_on_the_way++;
        queue_work(help, NULL);
    }
    pthread_mutex_unlock(&workers.lock);

    work(job, 0);

    pthread_mutex_lock(&workers.lock);
    LIST_REMOVE(&o, link);
    while (o.working > 0)
        pthread_cond_wait(&o.all_left, &workers.lock);
    pthread_mutex_unlock(&workers.lock);
    pthread_cond_destroy(&o.all_left);
}

size_t workers_spare(void)
{
    return 1 + workers.team.size / 8;
}

thread_team *workers_start(size_t threads)
{
    if (threads == 0)
        threads = machine_cores();
    workers.team = (thread_team){smaller(threads, MAX_THREADS), share};
    /* libuv reads this once, at the first job. */
    char size[24];
    snprintf(size, sizeof size, "%zu", 2 * workers.team.size - 1 + workers_spare());
    return setenv("UV_THREADPOOL_SIZE", size, 1) == 0 && uv_loop_init(&workers.loop) == 0
               ? &workers.team
               : NULL;
}

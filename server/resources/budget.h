/* The memory of all requests, connections and loaded models together, and the large blocks kept for
 * reuse. For any thread. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "ops/core/arena.h"

/* A `compare` that is sent every tensor of a model has a few blocks for each. */
enum { MAX_IDLE_BLOCKS = 1024 };

typedef struct {
    void *address;
    size_t size;
    bool is_stale; /* it has lain unused since the last budget_trim */
} idle_block;

typedef struct {
    block_source for_models; /* unlike an account, it serves all threads at once */
    size_t limit, idle_limit;
    /* Optional: frees a plan that no request is using, or is false. Set it before threads start. */
    bool (*evict)(void *owner);
    void *evict_owner;
    atomic_size_t promised; /* to accounts, connections and models; the limit applies to this */
    atomic_size_t used;     /* the part of that which they really hold */
    atomic_size_t charged;  /* the connections' part */
    atomic_size_t kept;     /* the models' part */
    atomic_size_t holders;  /* accounts that have been promised something */
    atomic_size_t refusals; /* of memory that others held, and that a later try may get */
    atomic_size_t models_past_budget; /* refusals to `for_models` that no waiting would mend */
    atomic_size_t idle_size;
    pthread_mutex_t lock;             /* guards the idle blocks */
    idle_block idle[MAX_IDLE_BLOCKS]; /* oldest first */
    size_t idle_count;
} memory_budget;

void budget_init(memory_budget *budget, size_t limit, size_t idle_limit);

/* Counts memory that a library allocates, and that cannot be refused. */
void budget_charge(memory_budget *budget, size_t size);
void budget_refund(memory_budget *budget, size_t size);

/* Gives the system back the blocks that no request has taken since the last call. */
void budget_trim(memory_budget *budget);

/* One request's share, for one thread at a time. */
typedef struct {
    block_source source;
    memory_budget *budget;
    size_t used, promised;
    size_t reserved;     /* stays promised even while unused */
    bool is_exempt;      /* never refused, so that probes answer under any load */
    bool is_past_budget; /* it asked for more than even an idle server could give */
} memory_account;

void account_open(memory_account *account, memory_budget *budget);

/* Sets aside `size` in all, or is false. A size of 0 gives back whatever is unused. */
bool account_reserve(memory_account *account, size_t size);

/* The most that one large request can have. */
size_t budget_ceiling(const memory_budget *budget);

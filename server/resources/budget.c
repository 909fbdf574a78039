#include "server/resources/budget.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SMALL_REQUEST = 1 << 20, HUGE_PAGE = 2 << 20 };

/* AddressSanitizer guards only what comes from malloc. */
#ifdef __SANITIZE_ADDRESS__
static const size_t mapped_from = SIZE_MAX;
#else
static const size_t mapped_from = ARENA_SHARED_BLOCK;
#endif

/* The last sixteenth is for small requests, which large ones thus cannot shut out. */
size_t budget_ceiling(const memory_budget *budget)
{
    return budget->limit - budget->limit / 16;
}

/* The lock is held. */
static idle_block take_idle(memory_budget *budget, size_t index)
{
    idle_block block = budget->idle[index];
    memmove(&budget->idle[index], &budget->idle[index + 1],
            (--budget->idle_count - index) * sizeof block);
    budget->idle_size -= block.size;
    return block;
}

static bool has_surplus(const memory_budget *budget)
{
    return budget->idle_count > 0 &&
           (budget->idle[0].is_stale || budget->idle_count == MAX_IDLE_BLOCKS ||
            budget->idle_size > budget->idle_limit ||
            budget->idle_size + budget->used > budget->limit);
}

/* Unmapping takes milliseconds, so it lets go of the lock meanwhile. */
static void shed_surplus(memory_budget *budget)
{
    while (has_surplus(budget)) {
        idle_block block = take_idle(budget, 0);
        pthread_mutex_unlock(&budget->lock);
        munmap(block.address, block.size);
        pthread_mutex_lock(&budget->lock);
    }
}

void budget_trim(memory_budget *budget)
{
    pthread_mutex_lock(&budget->lock);
    shed_surplus(budget);
    for (size_t i = 0; i < budget->idle_count; i++)
        budget->idle[i].is_stale = true;
    pthread_mutex_unlock(&budget->lock);
}

static void make_room(memory_budget *budget)
{
    if (budget->idle_size + budget->used <= budget->limit)
        return;
    pthread_mutex_lock(&budget->lock);
    shed_surplus(budget);
    pthread_mutex_unlock(&budget->lock);
}

void budget_charge(memory_budget *budget, size_t size)
{
    budget->charged += size;
    budget->promised += size;
    budget->used += size;
    make_room(budget);
}

void budget_refund(memory_budget *budget, size_t size)
{
    budget->promised -= size;
    budget->used -= size;
    budget->charged -= size;
}

/* The newest, which is the likeliest to be in the processor's cache still. */
static void *reuse_block(memory_budget *budget, size_t size)
{
    void *block = NULL;
    pthread_mutex_lock(&budget->lock);
    for (size_t i = budget->idle_count; !block && i-- > 0;)
        if (budget->idle[i].size == size)
            block = take_idle(budget, i).address;
    pthread_mutex_unlock(&budget->lock);
    return block;
}

static void keep_block(memory_budget *budget, void *block, size_t size)
{
    pthread_mutex_lock(&budget->lock);
    shed_surplus(budget);
    budget->idle[budget->idle_count++] = (idle_block){block, size};
    budget->idle_size += size;
    shed_surplus(budget);
    pthread_mutex_unlock(&budget->lock);
}

static void *new_block(size_t size)
{
    void *block;
    if (size < mapped_from)
        return posix_memalign(&block, ARENA_ALIGNMENT, size) == 0 ? block : NULL;
    block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return NULL;
    if (size >= HUGE_PAGE)
        madvise(block, size, MADV_HUGEPAGE);
    return block;
}

/* Sixteen sizes to each power of two, so that like requests can share blocks. */
static size_t capacity_for(size_t size)
{
    if (size < mapped_from || size > SIZE_MAX / 2)
        return size;
    size_t step = (size_t)1 << (63 - __builtin_clzll(size) - 4);
    return (size + step - 1) & ~(step - 1);
}

typedef enum { GRANTED, REFUSED_FOR_NOW, PAST_BUDGET } grant;

/* Promises `more` if the total stays within `ceiling`. */
static grant try_to_promise(memory_budget *budget, size_t more, size_t ceiling)
{
    bool was_alone = budget->holders <= 1;
    size_t before = budget->promised;
    while (before <= ceiling - more)
        if (atomic_compare_exchange_weak(&budget->promised, &before, before + more))
            return GRANTED;
    /* Waiting helps only if there are other requests to end, or connections to close. */
    bool is_alone = was_alone && budget->holders <= 1;
    return is_alone && before > ceiling - more + budget->charged ? PAST_BUDGET : REFUSED_FOR_NOW;
}

/* Plans give way to whoever needs their memory, unless all the models' would not be enough. */
static grant promise(memory_budget *budget, size_t more, size_t ceiling)
{
    if (more > ceiling)
        return PAST_BUDGET;
    grant result = try_to_promise(budget, more, ceiling);
    while (result != GRANTED && budget->evict &&
           budget->promised <= ceiling - more + budget->kept && budget->evict(budget->evict_owner))
        result = try_to_promise(budget, more, ceiling);
    if (result == REFUSED_FOR_NOW)
        budget->refusals++;
    return result;
}

static bool promise_to_account(memory_account *account, size_t wanted)
{
    memory_budget *budget = account->budget;
    size_t ceiling = account->is_exempt       ? SIZE_MAX
                     : wanted > SMALL_REQUEST ? budget_ceiling(budget)
                                              : budget->limit;
    size_t more = wanted - account->promised;
    grant result = wanted > ceiling ? PAST_BUDGET : promise(budget, more, ceiling);
    account->is_past_budget |= result == PAST_BUDGET;
    return result == GRANTED;
}

/* Brings the account's promise to what it uses or has reserved, whichever is more. */
static bool settle(memory_account *account, size_t used, size_t reserved)
{
    memory_budget *budget = account->budget;
    size_t wanted = used > reserved ? used : reserved;
    /* An account counts as a holder from before its first byte until after its last. */
    bool is_new = account->promised == 0 && wanted > 0;
    if (is_new)
        budget->holders++;
    if (wanted > account->promised && !promise_to_account(account, wanted)) {
        if (is_new)
            budget->holders--;
        return false;
    }
    if (wanted < account->promised) {
        budget->promised -= account->promised - wanted;
        if (wanted == 0)
            budget->holders--;
    }
    budget->used += used - account->used;
    account->used = used;
    account->reserved = reserved;
    account->promised = wanted;
    return true;
}

bool account_reserve(memory_account *account, size_t size)
{
    return settle(account, account->used, size);
}

/* For a capacity that is counted as used already. */
static void *take_block(memory_budget *budget, size_t capacity)
{
    void *block = capacity >= mapped_from ? reuse_block(budget, capacity) : NULL;
    if (block)
        return block;
    make_room(budget);
    return new_block(capacity);
}

static void give_back_block(memory_budget *budget, void *block, size_t capacity)
{
    if (capacity >= mapped_from)
        keep_block(budget, block, capacity);
    else
        free(block);
}

static void *acquire(block_source *source, size_t size)
{
    memory_account *account = (memory_account *)source;
    size_t capacity = capacity_for(size), used;
    if (__builtin_add_overflow(account->used, capacity, &used) ||
        !settle(account, used, account->reserved))
        return NULL;
    void *block = take_block(account->budget, capacity);
    if (!block)
        settle(account, used - capacity, account->reserved);
    return block;
}

static void release(block_source *source, void *block, size_t size)
{
    memory_account *account = (memory_account *)source;
    size_t capacity = capacity_for(size);
    settle(account, account->used - capacity, account->reserved);
    give_back_block(account->budget, block, capacity);
}

void account_open(memory_account *account, memory_budget *budget)
{
    *account = (memory_account){{acquire, release}, budget};
}

static void forget_model_block(memory_budget *budget, size_t capacity)
{
    budget->promised -= capacity;
    budget->used -= capacity;
    budget->kept -= capacity;
}

/* The one account that may hold memory meanwhile is that of the request which loads or plans. */
static void *acquire_for_model(block_source *source, size_t size)
{
    memory_budget *budget = (memory_budget *)source;
    size_t capacity = capacity_for(size);
    grant result = promise(budget, capacity, budget_ceiling(budget));
    if (result == PAST_BUDGET)
        budget->models_past_budget++;
    if (result != GRANTED)
        return NULL;
    budget->used += capacity;
    budget->kept += capacity;
    void *block = take_block(budget, capacity);
    if (!block)
        forget_model_block(budget, capacity);
    return block;
}

static void release_for_model(block_source *source, void *block, size_t size)
{
    memory_budget *budget = (memory_budget *)source;
    size_t capacity = capacity_for(size);
    forget_model_block(budget, capacity);
    /* A large one, such as a file that has been parsed, is not likely to be asked for again. */
    if (capacity >= mapped_from && capacity >= HUGE_PAGE)
        munmap(block, capacity);
    else
        give_back_block(budget, block, capacity);
}

void budget_init(memory_budget *budget, size_t limit, size_t idle_limit)
{
    *budget = (memory_budget){{acquire_for_model, release_for_model},
                              limit,
                              idle_limit,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
}

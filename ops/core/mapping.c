#include "ops/core/mapping.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct mapping {
    struct mapping *next;
    char *start;
    size_t size;
} mapping;

/* Tensors do not say where their memory came from, so the process keeps one list. */
static mapping *mappings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void close_mapping(void *object)
{
    mapping *m = object;
    pthread_mutex_lock(&lock);
    mapping **link = &mappings;
    while (*link != m)
        link = &(*link)->next;
    *link = m->next;
    pthread_mutex_unlock(&lock);
    munmap(m->start, m->size);
}

const void *mapping_open(arena *owner, int file, size_t offset, size_t size)
{
    mapping *m = arena_alloc(owner, sizeof *m);
    if (!m)
        return NULL;
    size_t into_page = offset % (size_t)sysconf(_SC_PAGESIZE);
    m->size = into_page + size;
    m->start = mmap(NULL, m->size, PROT_READ, MAP_PRIVATE, file, (off_t)(offset - into_page));
    if (m->start == MAP_FAILED)
        return NULL;
    pthread_mutex_lock(&lock);
    m->next = mappings;
    mappings = m;
    pthread_mutex_unlock(&lock);
    return arena_on_release(owner, close_mapping, m) ? m->start + into_page : NULL;
}

void mapping_release_pages(const void *address)
{
    pthread_mutex_lock(&lock);
    for (const mapping *m = mappings; m; m = m->next)
        if ((uintptr_t)address - (uintptr_t)m->start < m->size)
            madvise(m->start, m->size, MADV_DONTNEED);
    pthread_mutex_unlock(&lock);
}

#include "api/codecs/json_memory.h"

#include <assert.h>
#include <pthread.h>
#include <setjmp.h>

static json_malloc_t program_allocate;
static json_free_t program_free;

static _Thread_local arena *current;
static _Thread_local jmp_buf *abandon_parse;

static void *allocate(size_t size)
{
    if (!current)
        return program_allocate(size);
    void *memory = arena_alloc(current, size);
    if (!memory && abandon_parse)
        longjmp(*abandon_parse, 1);
    return memory;
}

static void release(void *memory)
{
    if (!current)
        program_free(memory);
}

static void install(void)
{
    json_get_alloc_funcs(&program_allocate, &program_free);
    json_set_alloc_funcs(allocate, release);
    json_object_seed(0);
}

void json_install_allocator(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
}

arena *json_use_arena(arena *memory)
{
    /* Without the allocator, every request would leak its documents. */
    assert(program_allocate && "call api_adopt_jansson before the first request");
    arena *before = current;
    current = memory;
    return before;
}

static json_t *load(const char *text, size_t size, size_t flags, json_error_t *error)
{
    jmp_buf here;
    if (setjmp(here)) {
        abandon_parse = NULL;
        return NULL;
    }
    abandon_parse = &here;
    json_t *root = json_loadb(text, size, flags | JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, error);
    abandon_parse = NULL;
    return root;
}

json_t *json_load_in_arena(const char *text, size_t size, json_error_t *error)
{
    return load(text, size, 0, error);
}

json_t *json_load_with_nuls(const char *text, size_t size, json_error_t *error)
{
    return load(text, size, JSON_ALLOW_NUL, error);
}

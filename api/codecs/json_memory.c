#include "api/codecs/json_memory.h"

#include <pthread.h>
#include <setjmp.h>

static _Thread_local arena *current;
static _Thread_local jmp_buf *abandon_parse;

static void *allocate(size_t size)
{
    void *memory = arena_alloc(current, size);
    if (!memory && abandon_parse)
        longjmp(*abandon_parse, 1);
    return memory;
}

static void leave_to_the_arena(void *memory)
{
}

static void install(void)
{
    json_set_alloc_funcs(allocate, leave_to_the_arena);
    json_object_seed(0);
}

void json_use_arena(arena *memory)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    current = memory;
}

json_t *json_load_in_arena(const char *text, size_t size, json_error_t *error)
{
    jmp_buf here;
    if (setjmp(here)) {
        abandon_parse = NULL;
        return NULL;
    }
    abandon_parse = &here;
    json_t *root = json_loadb(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, error);
    abandon_parse = NULL;
    return root;
}

#include "api/library/stack.h"

#include <pthread.h>

/* A compare in subgraphs that nest 30 deep takes about half of this, and any other call less. */
enum { NEEDED_KIB = 448, ADVISED_KIB = 512 };

/* 0 if it is not known. For the main thread the C library reads a file, so it is asked once. */
static uintptr_t lowest_address(void)
{
    static _Thread_local bool is_asked;
    static _Thread_local void *lowest;
    pthread_attr_t attributes;
    size_t size;
    if (!is_asked && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    is_asked = true;
    return (uintptr_t)lowest;
}

bool check_stack(op_ctx *ctx)
{
    /* On a stack that lies elsewhere, this is large whether or not it wraps around. */
    const uintptr_t left_kib = ((uintptr_t)__builtin_frame_address(0) - lowest_address()) >> 10;
    return left_kib >= NEEDED_KIB ||
           fail(ctx, ERR_TOO_LARGE, "",
                "this thread has %zu KiB of stack left; give it %d KiB beyond what it uses itself",
                (size_t)left_kib, ADVISED_KIB);
}

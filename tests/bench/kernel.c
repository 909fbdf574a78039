/* Times one operator's prepared plan: bench_kernel CASE.json TENSORS.bin OUTPUT.bin THREADS
 * It writes the first output, then for each count on standard input executes the plan that often
 * and prints the wall and CPU seconds. */
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "api/case/call.h"
#include "server/command.h"
#include "server/resources/workers.h"

enum { HUGE_PAGE = 2 << 20 };

/* NumPy asks for huge pages for the peers' arrays, as the server does for its own. */
static void *acquire(block_source *self, size_t size)
{
    void *block;
    if (posix_memalign(&block, size > HUGE_PAGE ? HUGE_PAGE : ARENA_ALIGNMENT, size) != 0)
        return NULL;
    if (size > HUGE_PAGE)
        madvise(block, size, MADV_HUGEPAGE);
    return block;
}

static void release(block_source *self, void *block, size_t size)
{
    free(block);
}

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool save(const tensor *t, const char *path)
{
    FILE *file = fopen(path, "wb");
    return file &&
           (fwrite(t->data, 1, tensor_bytes(t), file) == tensor_bytes(t)) & (fclose(file) == 0);
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return complain("usage: bench_kernel CASE.json TENSORS.bin OUTPUT.bin THREADS");
    api_env env = {default_limits, isa_best()};
    static arena memory;
    static block_source source = {acquire, release};
    api_ctx api;
    arena_init(&memory, &source, SIZE_MAX);
    api_begin(&api, &env, &memory);
    op_ctx *ctx = &api.op;
    ctx->team = workers_start(strtoul(argv[4], NULL, 10));

    byte_span text, binary;
    api_case c;
    case_call bound;
    op_node node;
    op_plan plan;
    if (!read_file(ctx, argv[1], &text) || !read_file(ctx, argv[2], &binary) ||
        !case_parse(&api, text, binary, &c) || !case_to_call(ctx, &c, VALUES_REQUIRED, &bound) ||
        !node_infer(ctx, bound.op, &bound.call, &node) || !node_prepare(ctx, &node, &plan) ||
        !node_execute(ctx, &node, &plan))
        return complain_of(&ctx->error);
    if (!save(&node.out[0], argv[3]))
        return complain("cannot write %s", argv[3]);

    for (char line[32]; fgets(line, sizeof line, stdin);) {
        double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_THREAD_CPUTIME_ID);
        for (long count = strtol(line, NULL, 10); count > 0; count--)
            if (!node_execute(ctx, &node, &plan))
                return complain_of(&ctx->error);
        printf("%.9f %.9f\n", seconds(CLOCK_MONOTONIC) - wall,
               seconds(CLOCK_THREAD_CPUTIME_ID) - cpu);
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}

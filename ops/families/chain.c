#include "ops/families/chain.h"

#include "ops/core/cancel.h"

enum { SLOT_BYTES = SWEEP_PIECE * sizeof(uint64_t) };

typedef struct {
    sweep_cursor *cursors[MOST_LINKS];
    char *slots;
} chain_worker;

typedef struct {
    const op_ctx *ctx;
    const chain_link *links;
    size_t count, elements;
    const chain_worker *workers;
} chain_job;

static void run_link(const chain_link *link, sweep_cursor *cursor, char *slots, size_t first,
                     size_t count)
{
    const void *pieces[MAX_OPERANDS] = {0};
    for (size_t i = 0; i < link->operand_count; i++)
        if (!link->operands[i].data)
            pieces[i] = slots + link->operands[i].slot * SLOT_BYTES;
    char *out = link->out.data ? (char *)link->out.data + first * sweep_element_size(link->sweep)
                               : slots + link->out.slot * SLOT_BYTES;
    sweep_piece(cursor, pieces, first, count, out);
}

static void run_pieces(void *state, size_t begin, size_t end, size_t worker)
{
    const chain_job *job = state;
    const chain_worker *own = &job->workers[worker];
    pacer pace = {job->ctx};
    for (size_t piece = begin; piece < end; piece++) {
        size_t first = piece * SWEEP_PIECE, count = smaller(SWEEP_PIECE, job->elements - first);
        for (size_t i = 0; i < job->count; i++)
            run_link(&job->links[i], own->cursors[i], own->slots, first, count);
        if (!keep_going(&pace, count * job->count))
            return;
    }
}

static bool start_worker(op_ctx *ctx, const chain_link *links, size_t count, chain_worker *worker)
{
    size_t slots = 0;
    for (size_t i = 0; i < count; i++) {
        const void *operands[MAX_OPERANDS] = {0};
        for (size_t k = 0; k < links[i].operand_count; k++)
            operands[k] = links[i].operands[k].data;
        if (!(worker->cursors[i] = sweep_start(ctx, links[i].sweep, operands)))
            return false;
        if (!links[i].out.data && links[i].out.slot >= slots)
            slots = links[i].out.slot + 1;
    }
    worker->slots = ctx_alloc(ctx, slots, SLOT_BYTES);
    return worker->slots != NULL;
}

bool chain_run(op_ctx *ctx, const chain_link *links, size_t count, size_t elements)
{
    chain_worker *workers = ctx_alloc(ctx, ctx_workers(ctx), sizeof *workers);
    for (size_t i = 0; workers && i < ctx_workers(ctx); i++)
        if (!start_worker(ctx, links, count, &workers[i]))
            return false;
    return workers && parallel_for(ctx, parts_of(elements, SWEEP_PIECE), SWEEP_PIECE * count,
                                   run_pieces, &(chain_job){ctx, links, count, elements, workers});
}

/* The depthwise layers that kernels/direct_depthwise.h computes without staging. */
#include "ops/families/contraction/tiling.h"
#include "ops/kernels/direct_depthwise.h"

/* In positions. A band repays the kernel's preparation, and its input stays in the cache. */
enum { BAND_POSITIONS = 256, MOST_COLUMNS = 1 << 16, BLOCK_LANES = MOST_PANELS * LANES };

/* An output takes about as long as this many simple element operations. */
enum { OUTPUT_WORK = 2 };

static bool is_direct_axis(const window_axis *a)
{
    return a->kernel == DIRECT_SIDE && a->dilation == 1;
}

bool suits_direct_depthwise(const contraction_plan *p, const packed_weights *weights)
{
    const contraction *c = &p->c;
    const tiling *t = p->tiling;
    const window_axis *axes = c->window.axes;
    return t->form == FORM_DEPTHWISE_QUAD && t->kernels->direct_depthwise &&
           t->kernels->sizes->quads == UNSIGNED_QUADS && c->window.rank == 2 &&
           is_direct_axis(&axes[0]) && is_direct_axis(&axes[1]) && axes[1].stride <= 2 &&
           axes[1].output <= MOST_COLUMNS && c->input.step.group == 1 && c->output.group == 1 &&
           c->input.step.position == c->output.position && shape_count(&c->weights.batch) == 1 &&
           are_alike_in_codes(weights->panels, t->slices);
}

typedef struct {
    const op_node *node;
    const contraction_plan *plan;
    const packed_weights *weights;
    size_t band_height, bands, blocks;
} direct_job;

static void run_block(const direct_job *job, size_t batch, size_t band, size_t block)
{
    const contraction *c = &job->plan->c;
    const window_axis *down = &c->window.axes[0], *across = &c->window.axes[1];
    const size_t row = band * job->band_height, channel = block * BLOCK_LANES;
    depthwise_block b = {
        .input = (const uint8_t *)job->node->in[c->input.port].data +
                 operand_start(c, &c->input, batch, channel),
        .out = (uint8_t *)job->node->out[0].data + batch * c->output.batch +
               row * (size_t)across->output * c->output.position + channel,
        .lanes = smaller(BLOCK_LANES, c->groups - channel),
        .position_step = c->output.position,
        .height = down->input,
        .width = across->input,
        .top = window_source(down, (int64_t)row, 0),
        .left = window_source(across, 0, 0),
        .rows = (ptrdiff_t)smaller(job->band_height, (size_t)down->output - row),
        .columns = across->output,
        .row_stride = down->stride,
        .column_stride = across->stride,
        .flip = staged_flip(job->node, job->plan),
        .padding = (uint8_t)staged_padding(job->node, job->plan),
    };
    for (size_t i = 0; i < MOST_PANELS; i++) {
        const size_t own = b.lanes > BLOCK_LANES / 2 ? i : i % (MOST_PANELS / 2);
        const size_t slice = block * MOST_PANELS + smaller(own, (b.lanes - 1) / LANES);
        b.weights[i] = job->weights->values + slice * job->weights->panel_bytes;
        b.initial[i] = job->weights->initial + slice * LANES;
        b.rescalers[i] = &job->weights->panels[slice].rescalers;
    }
    const size_t next = (block + 1) * MOST_PANELS, slices = job->plan->tiling->slices;
    if (band == 0 && next < slices)
        fetch_ahead(job->weights->values + next * job->weights->panel_bytes,
                    smaller(MOST_PANELS, slices - next) * job->weights->panel_bytes);
    job->plan->tiling->kernels->direct_depthwise(&b);
}

static void run_blocks(void *state, size_t begin, size_t end, size_t worker)
{
    const direct_job *job = state;
    for (size_t item = begin; item < end; item++)
        run_block(job, item / job->blocks / job->bands, item / job->blocks % job->bands,
                  item % job->blocks);
}

bool run_direct_depthwise(op_ctx *ctx, const op_node *node, const contraction_plan *p,
                          const packed_weights *weights)
{
    const size_t height = (size_t)p->c.window.axes[0].output, width = p->positions / height;
    /* Workers split the image as those of the dense layers around it do. */
    const size_t workers = p->positions >= 2 * FEWEST_BAND_ROWS ? ctx_workers(ctx) : 1;
    const size_t bands = parts_of(parts_of(p->positions, BAND_POSITIONS), workers) * workers;
    /* The kernel may take two rows at once. */
    direct_job job = {node, p, weights, parts_of(height, 2 * bands) * 2};
    job.bands = parts_of(height, job.band_height);
    job.blocks = parts_of(p->c.groups, BLOCK_LANES);
    return parallel_for(ctx, shape_count(&p->c.batch) * job.bands * job.blocks,
                        job.band_height * width * BLOCK_LANES * OUTPUT_WORK, run_blocks, &job);
}

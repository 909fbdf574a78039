#include "ops/verify/identify/sending.h"

/* The probes of one design for one subject, which are sent or given up together. */
typedef struct {
    subject *subject;
    probe *first;
    size_t count, bytes;
} parcel;

typedef struct {
    op_ctx *ctx;
    probed_device *device;
    size_t spared_runs;
    bool is_broken;
} sender;

static size_t bytes_of(const op_node *node)
{
    size_t bytes = 0;
    for (size_t i = 0; i < node->input_count + node->output_count; i++) {
        const tensor *t = i < node->input_count ? &node->in[i] : &node->out[i - node->input_count];
        bytes += tensor_is_present(t) ? tensor_bytes(t) : 0;
    }
    return bytes;
}

static size_t list_parcels(const subject_list *subjects, probe *const *probes, parcel *parcels)
{
    size_t count = 0;
    for (size_t i = 0; i < subjects->count; i++) {
        parcel *last = NULL;
        for (probe *p = probes[i]; p; p = p->next) {
            if (!last || last->first->design != p->design) {
                last = &parcels[count++];
                *last = (parcel){&subjects->items[i], p};
            }
            last->count++;
            last->bytes += bytes_of(&p->run.node);
        }
    }
    return count;
}

static bool is_wanted(const parcel *p)
{
    return p->subject->status != SUBJECT_DECLINED && !p->subject->is_declined[p->first->design];
}

static size_t list_wanted_probes(const parcel *parcels, size_t count, probe **probes)
{
    size_t listed = 0;
    for (const parcel *at = parcels; at < parcels + count; at++) {
        probe *p = at->first;
        for (size_t i = 0; is_wanted(at) && i < at->count; i++, p = p->next)
            probes[listed++] = p;
    }
    return listed;
}

static bool write_probes(op_ctx *ctx, probe *const *probes, size_t count, written_model *model)
{
    stated_node *nodes = ctx_alloc(ctx, count, sizeof *nodes);
    for (size_t i = 0; nodes && i < count; i++) {
        const char *prefix = ctx_printf(ctx, "probe%zu_", i);
        if (!prefix || !state_node(ctx, probes[i]->run.op, &probes[i]->run.node, prefix, &nodes[i]))
            return false;
    }
    return nodes && write_model(ctx, nodes, count, model);
}

/* The model has the outputs of one node after another. */
static bool take_outputs(op_ctx *ctx, const tensor *outputs, probe *const *probes, size_t count)
{
    const tensor *next = outputs;
    for (size_t i = 0; i < count; i++) {
        const op_node *node = &probes[i]->run.node;
        for (const tensor *ours = node->out; ours < node->out + node->output_count; ours++) {
            const tensor *theirs = tensor_is_present(ours) ? next++ : ours;
            if (theirs->dtype != ours->dtype || tensor_count(theirs) != tensor_count(ours))
                return fail(ctx, ERR_DATA, "", "for %s it gave %s %s in place of %s %s", node->name,
                            dtype_name(theirs->dtype), shape_phrase(&theirs->shape).text,
                            dtype_name(ours->dtype), shape_phrase(&ours->shape).text);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const op_node *node = &probes[i]->run.node;
        tensor *observed = ctx_copy(ctx, node->out, node->output_count * sizeof *observed);
        for (size_t k = 0; observed && k < node->output_count; k++)
            observed[k].data = tensor_is_present(&observed[k]) ? outputs++->data : NULL;
        probes[i]->observed = observed;
    }
    return ctx_check_memory(ctx);
}

static phrase purpose_of(const parcel *parcels, size_t count, size_t probe_count)
{
    const subject *first = parcels->subject, *last = parcels[count - 1].subject;
    phrase p = {0};
    phrase_add(&p, "%zu probe%s of %s%s", probe_count, plural(probe_count), first->kind.op->name,
               first->kind.op == last->kind.op ? "" : " and others");
    return p;
}

static device_answer send_together(sender *x, const parcel *parcels, size_t count)
{
    size_t room = 0;
    for (size_t i = 0; i < count; i++)
        room += parcels[i].count;
    probe **probes = ctx_alloc(x->ctx, room, sizeof(probe *));
    const size_t listed = probes ? list_wanted_probes(parcels, count, probes) : 0;
    written_model model;
    if (listed == 0)
        return probes ? DEVICE_ANSWERED : DEVICE_BROKEN;
    if (!write_probes(x->ctx, probes, listed, &model))
        return ctx_is_exhausted(x->ctx) ? DEVICE_BROKEN : DEVICE_DECLINED;
    tensor *outputs = ctx_zeroed(x->ctx, model.output_count, sizeof *outputs);
    if (!outputs)
        return DEVICE_BROKEN;
    x->device->runs_left--;
    const device_answer answer =
        x->device->run(x->device, &model, purpose_of(parcels, count, listed).text, outputs);
    if (answer != DEVICE_ANSWERED || take_outputs(x->ctx, outputs, probes, listed))
        return answer;
    return ctx_is_exhausted(x->ctx) ? DEVICE_BROKEN : DEVICE_DECLINED;
}

/* A subject's first parcel is its plainest. A device that declines that lacks the operator. */
static void give_up(sender *x, const parcel *declined)
{
    subject *s = declined->subject;
    s->is_declined[declined->first->design] = true;
    if (!s->refusal)
        s->refusal = ctx_printf(x->ctx, "%s", x->ctx->error.message);
    const bool has_earlier_parcel = declined[-1].subject == s;
    if (s->status == SUBJECT_UNTRIED && !has_earlier_parcel)
        s->status = SUBJECT_DECLINED;
}

/* Between two subjects if there are several, and else after the first parcel. */
static size_t split_point(const parcel *parcels, size_t count)
{
    for (size_t away = 0; away <= count / 2; away++) {
        const size_t candidates[] = {count / 2 - away, count / 2 + away};
        for (const size_t *at = candidates; at < candidates + COUNT_OF(candidates); at++)
            if (*at > 0 && *at < count && parcels[*at - 1].subject != parcels[*at].subject)
                return *at;
    }
    return 1;
}

/* True if all were answered. One that `holds_fault` is split without a run of its own. */
static bool send_or_split(sender *x, const parcel *parcels, size_t count, bool holds_fault)
{
    if (x->is_broken || x->device->runs_left <= x->spared_runs)
        return false;
    if (!holds_fault || count == 1) {
        const arena_mark before = x->ctx->arena->top;
        const device_answer answer = send_together(x, parcels, count);
        x->is_broken = answer == DEVICE_BROKEN;
        if (answer != DEVICE_DECLINED)
            return answer == DEVICE_ANSWERED;
        arena_rewind(x->ctx->arena, before);
    }
    if (count == 1) {
        give_up(x, parcels);
        return false;
    }
    const size_t half = split_point(parcels, count);
    const bool is_first_sound = send_or_split(x, parcels, half, false);
    send_or_split(x, parcels + half, count - half, is_first_sound);
    return false;
}

bool send_probes(op_ctx *ctx, probed_device *device, const subject_list *subjects,
                 probe *const *probes, size_t spared_runs)
{
    size_t room = 0;
    for (size_t i = 0; i < subjects->count; i++)
        for (const probe *p = probes[i]; p; p = p->next)
            room++;
    /* An empty parcel stands before the first, so that each has one before it. */
    parcel *parcels = ctx_zeroed(ctx, room + 1, sizeof *parcels);
    if (!parcels)
        return false;
    parcels++;
    const size_t count = list_parcels(subjects, probes, parcels);
    sender x = {ctx, device, spared_runs};
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t bytes = parcels[end++].bytes;
        while (end < count && bytes + parcels[end].bytes <= device->most_bytes)
            bytes += parcels[end++].bytes;
        send_or_split(&x, parcels + first, end - first, false);
    }
    return !x.is_broken;
}

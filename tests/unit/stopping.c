/* Every operator, on extreme cases, notices a cancellation in time, takes no longer than the work
 * that it declares, and is refused cheaply or not at all. Times are this thread's CPU time, so a
 * busy host does not matter.
 *
 *     unit_stopping [PREFIX [ELEMENTS [CASES]]]
 *
 * The default sizes find loops that grow faster than their tensors. With 30000000 ELEMENTS each
 * case runs for a second, which also finds a slow single pass; that takes minutes. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "ops/core/cancel.h"
#include "ops/runtime/arithmetics.h"
#include "tests/unit/support/stretch.h"

#include "tests/unit/support/unit.h"

static const char *name_prefix = "";
static size_t cases = 24;

/* Sanitizers look for stray accesses, which the same cases show at a quarter of the size. */
#ifdef OPSERVE_SANITIZED
static size_t elements = 1 << 15;
#else
static size_t elements = 1 << 17;
#endif

/* In seconds. The time for a unit of work is generous enough for a build with sanitizers. */
static const double longest_gap = 0.5, time_for_work = 1e-6, time_for_tensor = 1e-5;

/* A run that declares more work than this is cancelled after `time_for_element` times `elements`.
 */
static const double most_finished_work = 1 << 20, time_for_element = 3e-8;

enum { HUNG_SECONDS = 20, CHEAP_BYTES = 32 << 20 };

static double cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static struct {
    double last_look, longest_gap, deadline;
    double cancelled_at; /* 0 until a look has found the deadline past */
    char subject[1024];
} watch;

/* Takes the place of ops/core/cancel.c. */
bool ctx_is_cancelled(const op_ctx *ctx)
{
    if (!ctx->cancelled || watch.cancelled_at > 0)
        return ctx->cancelled != NULL;
    double now = cpu_time();
    watch.longest_gap = fmax(watch.longest_gap, now - watch.last_look);
    watch.last_look = now;
    watch.cancelled_at = now > watch.deadline ? now : 0;
    return watch.cancelled_at > 0;
}

static void report_hang(int signal)
{
    static const char words[] = "Does not stop: ";
    bool is_written = write(STDERR_FILENO, words, strlen(words)) > 0 &&
                      write(STDERR_FILENO, watch.subject, strlen(watch.subject)) > 0;
    _exit(is_written ? 1 : 2);
}

static void set_watchdog(time_t seconds)
{
    signal(SIGPROF, report_hang);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

static double touched_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_minflt * (double)sysconf(_SC_PAGESIZE);
}

/* AddressSanitizer writes a byte of its own for every eight that are allocated, used or not. */
static double sanitizer_bytes(const op_ctx *ctx)
{
#ifdef OPSERVE_SANITIZED
    return (double)ctx->arena->limit / 8;
#else
    return 0;
#endif
}

static void describe(const op_entry *op, const op_call *call, uint64_t index)
{
    FILE *text = fmemopen(watch.subject, sizeof watch.subject - 1, "w");
    fprintf(text, "%s, %s, case %d, %zu inputs:", op->name, arithmetic_name(&call->arithmetic),
            (int)index, call->input_count);
    for (const tensor *in = call->inputs; in < call->inputs + smaller(call->input_count, 4); in++)
        if (tensor_is_present(in))
            fprintf(text, " %s%s", dtype_name(in->dtype), shape_phrase(&in->shape).text);
    for (const attr_value *a = call->attrs; a < call->attrs + call->attr_count; a++) {
        fprintf(text, " %s", a->name);
        for (size_t i = 0; a->kind == VALUE_INTS && i < a->ints.count; i++)
            fprintf(text, " %lld", (long long)a->ints.values[i]);
        if (a->kind == VALUE_INT)
            fprintf(text, " %lld", (long long)a->integer);
    }
    fclose(text);
}

typedef struct {
    size_t finished, cancelled, refused, faults;
} outcomes;

static void report_fault(outcomes *seen, const char *fault, double amount)
{
    printf("%s\n    %s: %.3g\n", watch.subject, fault, amount);
    seen->faults++;
}

static double input_bytes(const op_call *call)
{
    double bytes = 0;
    for (const tensor *in = call->inputs; in < call->inputs + call->input_count; in++)
        bytes += tensor_is_present(in) ? (double)(sizeof *in + tensor_bytes(in)) : 0;
    return bytes;
}

static void run_watched(op_ctx *ctx, const op_entry *op, const op_call *call, outcomes *seen)
{
    op_node node;
    op_plan plan;
    double touched = touched_bytes(), start = cpu_time();
    watch.last_look = start;
    watch.deadline = INFINITY;
    watch.longest_gap = watch.cancelled_at = 0;
    bool done = node_infer(ctx, op, call, &node);
    bool may_finish = node.work <= most_finished_work;
    double allowed = longest_gap + node.work * time_for_work +
                     (double)(node.input_count + node.output_count) * time_for_tensor;
    watch.deadline = start + (may_finish ? allowed : time_for_element * (double)elements);
    done = done && node_prepare(ctx, &node, &plan) && node_execute(ctx, &node, &plan);

    double gap = fmax(watch.longest_gap, cpu_time() - watch.last_look);
    bool is_cancelled = watch.cancelled_at > 0, is_refused = !done && !is_cancelled;
    if (gap > longest_gap)
        report_fault(seen, "seconds in which it would not have stopped", gap);
    if (is_cancelled && (done || ctx->error.code != ERR_DEADLINE))
        report_fault(seen, "it did not report the cancellation, but error code", ctx->error.code);
    if (is_cancelled && may_finish)
        report_fault(seen, "it takes far longer than its declared work", node.work);
    touched = touched_bytes() - touched;
    if (is_refused && touched > CHEAP_BYTES + 16 * input_bytes(call) + sanitizer_bytes(ctx))
        report_fault(seen, "bytes touched before its refusal", touched);
    seen->finished += done;
    seen->cancelled += is_cancelled;
    seen->refused += is_refused;
}

/* The operator's arithmetics take turns. */
static op_arithmetic arithmetic_for(const op_entry *op, uint64_t index)
{
    const arithmetic_def *base = arithmetic_at(index % arithmetic_count());
    return op_has_arithmetic(op, base) ? (op_arithmetic){base} : (op_arithmetic){0};
}

static void try_case(op_ctx *ctx, const op_entry *op, uint64_t index, outcomes *seen)
{
    static const atomic_bool is_watched;
    arena_mark before = ctx->arena->top;
    case_constraints wanted = {.arithmetic = arithmetic_for(op, index), .max_size = 6};
    generated_case c;
    op_call call;
    if (!generate_case(ctx, op, &wanted, 1, index, &c)) {
        wanted.max_size = 0; /* one block of a packed format is longer */
        assert_done(ctx, generate_case(ctx, op, &wanted, 1, index, &c));
    }
    if (stretch_case(ctx, op, &c, elements, &(rng){index}, &call)) {
        arena memory;
        arena_init(&memory, NULL, ctx->arena->limit);
        describe(op, &call, index);
        set_watchdog(HUNG_SECONDS);
        run_watched(&(op_ctx){.arena = &memory, .isa = ctx->isa, .cancelled = &is_watched}, op,
                    &call, seen);
        set_watchdog(0);
        arena_release(&memory);
    }
    arena_rewind(ctx->arena, before);
    ctx->arena->failure = ARENA_OK;
}

static void every_operator_stops_in_time_and_keeps_to_its_work(void **state)
{
    outcomes seen = {0};
    for (size_t i = 0; i < registry_size(); i++) {
        const op_entry *op = registry_at(i);
        if (strncmp(op->name, name_prefix, strlen(name_prefix)) != 0)
            continue;
        /* With one input and no attribute there is little to stretch. */
        const op_def *def = registry_default(op);
        bool is_plain =
            !def->attrs && port_count(def->inputs) == 1 && !(def->inputs->flags & PORT_VARIADIC);
        for (uint64_t index = 0; index < (is_plain ? parts_of(cases, 4) : cases); index++)
            try_case(&((api_ctx *)*state)->op, op, index, &seen);
    }
    printf("%zu finished, %zu cancelled, %zu refused\n", seen.finished, seen.cancelled,
           seen.refused);
    assert_int_equal(seen.faults, 0);
    assert_true(*name_prefix || (seen.finished > 0 && seen.cancelled > 0 && seen.refused > 0));
}

int main(int argc, char **argv)
{
    name_prefix = argc > 1 ? argv[1] : name_prefix;
    elements = argc > 2 ? strtoul(argv[2], NULL, 10) : elements;
    cases = argc > 3 ? strtoul(argv[3], NULL, 10) : cases;
    setvbuf(stdout, NULL, _IOLBF, 0);
    const struct CMUnitTest tests[] = {
        REQUEST_TEST(every_operator_stops_in_time_and_keeps_to_its_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

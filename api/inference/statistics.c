#include "api/inference/statistics.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    uint64_t successes, failures;
    uint64_t success_ns, failure_ns, input_ns, infer_ns, output_ns;
    uint64_t last_ms; /* since 1970 */
} totals;

typedef struct {
    const char *subject;
    totals totals;
} record;

/* perf_analyzer wants the counts of one reading to agree, so they share a lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *records;

static uint64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t statistics_clock(void)
{
    return nanoseconds(CLOCK_MONOTONIC);
}

static int by_subject(const void *a, const void *b)
{
    return strcmp(((const record *)a)->subject, ((const record *)b)->subject);
}

static record *find(const char *subject)
{
    record **found = tfind(&(record){subject}, &records, by_subject);
    return found ? *found : NULL;
}

static record *add(const char *subject)
{
    size_t size = strlen(subject) + 1;
    record *added = malloc(sizeof *added + size);
    if (!added)
        return NULL;
    *added = (record){memcpy(added + 1, subject, size)};
    if (tsearch(added, &records, by_subject))
        return added;
    free(added);
    return NULL;
}

void statistics_record(const char *subject, bool succeeded, const inference_times *times)
{
    uint64_t now_ms = nanoseconds(CLOCK_REALTIME) / 1000000;
    pthread_mutex_lock(&lock);
    record *own = find(subject);
    own = own ? own : add(subject);
    totals unkept = {0}, *sum = own ? &own->totals : &unkept;
    sum->last_ms = now_ms;
    if (succeeded) {
        sum->successes++;
        sum->success_ns += times->ended - times->began;
        sum->input_ns += times->decoded - times->began;
        sum->infer_ns += times->computed - times->decoded;
        sum->output_ns += times->ended - times->computed;
    } else {
        sum->failures++;
        sum->failure_ns += times->ended - times->began;
    }
    pthread_mutex_unlock(&lock);
}

json_t *statistics_json(const char *subject, const char *name, const char *version)
{
    pthread_mutex_lock(&lock);
    const record *own = find(subject);
    totals sum = own ? own->totals : (totals){0};
    pthread_mutex_unlock(&lock);
    const struct {
        const char *key;
        uint64_t count, ns;
    } stages[] = {
        {"success", sum.successes, sum.success_ns},
        {"fail", sum.failures, sum.failure_ns},
        {"queue", sum.successes, 0},
        {"compute_input", sum.successes, sum.input_ns},
        {"compute_infer", sum.successes, sum.infer_ns},
        {"compute_output", sum.successes, sum.output_ns},
        {"cache_hit", 0, 0},
        {"cache_miss", 0, 0},
    };
    json_t *by_stage = json_object();
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++)
        json_object_set_new(by_stage, stages[i].key,
                            json_pack("{sI sI}", "count", (json_int_t)stages[i].count, "ns",
                                      (json_int_t)stages[i].ns));
    return json_pack("{ss ss sI sI sI so s[]}", "name", name, "version", version, "last_inference",
                     (json_int_t)sum.last_ms, "inference_count", (json_int_t)sum.successes,
                     "execution_count", (json_int_t)sum.successes, "inference_stats", by_stage,
                     "batch_stats");
}

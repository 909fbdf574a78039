/* A program with state of its own, which it finds unchanged after it has called the library. */
#include <assert.h>
#include <jansson.h>
#include <locale.h>
#include <opserve.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static size_t allocations;

static void *count_allocation(size_t size)
{
    allocations++;
    return malloc(size);
}

static size_t thread_count(void)
{
    struct stat tasks;
    assert(stat("/proc/self/task", &tasks) == 0);
    return tasks.st_nlink;
}

static void read_handlers(void (*handlers[NSIG])(int))
{
    for (int number = 0; number < NSIG; number++) {
        struct sigaction action;
        handlers[number] = sigaction(number, NULL, &action) == 0 ? action.sa_handler : SIG_ERR;
    }
}

int main(void)
{
    void (*before[NSIG])(int), (*after[NSIG])(int);
    assert(setlocale(LC_ALL, ""));
    json_set_alloc_funcs(count_allocation, free);
    read_handlers(before);
    const size_t threads = thread_count();

    const char *text = "{\"op\": \"onnx.LeakyRelu\", \"attributes\": {\"alpha\": \"0.5\"},"
                       " \"inputs\": [{\"data\": [-0.5]}]}";
    const opserve_result *run = opserve_run(&(opserve_call){.json = text});
    const opserve_result *trace = opserve_trace(&(opserve_call){.json = text});
    assert(run->status == OPSERVE_OK && strstr(trace->text, "is -0.25"));
    printf("%g [%s]\n", *(const float *)run->outputs->data,
           trace->steps[trace->step_count - 1].value);
    opserve_result_free(run);
    opserve_result_free(trace);

    json_malloc_t allocate;
    json_get_alloc_funcs(&allocate, NULL);
    assert(allocate == count_allocation && allocations == 0);
    read_handlers(after);
    assert(memcmp(before, after, sizeof before) == 0 && thread_count() == threads);
    return 0;
}

#include "server/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "ops/core/phrase.h"

enum { SECONDS_BETWEEN_LOG_LINES = 10 };

#define CLEAR_LINE "\r\033[K"

cli_option progress_option(progress_line *line)
{
    return (cli_option){"progress", OPTION_SWITCH, &line->is_forced,
                        "Show progress, even off a terminal"};
}

static phrase progress_phrase(progress_line *line, size_t seconds)
{
    const size_t done = line->count.done, total = line->count.total, pass = line->count.passes;
    phrase text = {0};
    phrase_add(&text, "%s: %zu s", line->command, seconds);
    if (total > 0)
        phrase_add(&text, ", %zu of %zu %s", done, total, line->unit);
    if (pass > 1)
        phrase_add(&text, " in pass %zu", pass);
    return text;
}

/* False if the command has ended by then. */
static bool wait_until(progress_line *line, const struct timespec *time)
{
    pthread_mutex_lock(&line->lock);
    while (!line->must_stop && pthread_cond_timedwait(&line->stopping, &line->lock, time) == 0)
        continue;
    const bool goes_on = !line->must_stop;
    pthread_mutex_unlock(&line->lock);
    return goes_on;
}

/* A job in the background must not write over the prompt. */
static bool has_terminal(void)
{
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground < 0 || foreground == getpgrp();
}

static void *tick(void *state)
{
    progress_line *line = state;
    const bool is_terminal = isatty(STDERR_FILENO);
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    size_t seconds = 0;
    for (next.tv_sec++; wait_until(line, &next); next.tv_sec++) {
        const phrase text = progress_phrase(line, ++seconds);
        if (is_terminal && has_terminal())
            fprintf(stderr, CLEAR_LINE "%s", text.text);
        else if (!is_terminal && seconds % SECONDS_BETWEEN_LOG_LINES == 1)
            fprintf(stderr, "%s\n", text.text);
    }
    if (is_terminal && seconds > 0 && has_terminal())
        fputs(CLEAR_LINE, stderr);
    return NULL;
}

void progress_start(progress_line *line, const char *command, const char *unit)
{
    if (!line->is_forced && !isatty(STDERR_FILENO))
        return;
    line->command = command;
    line->unit = unit;
    pthread_mutex_init(&line->lock, NULL);
    pthread_condattr_t clock;
    pthread_condattr_init(&clock);
    pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
    pthread_cond_init(&line->stopping, &clock);
    line->is_running = pthread_create(&line->thread, NULL, tick, line) == 0;
}

void progress_stop(progress_line *line)
{
    if (!line->is_running)
        return;
    pthread_mutex_lock(&line->lock);
    line->must_stop = true;
    pthread_cond_signal(&line->stopping);
    pthread_mutex_unlock(&line->lock);
    pthread_join(line->thread, NULL);
    line->is_running = false;
}

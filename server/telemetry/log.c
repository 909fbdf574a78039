#include "server/telemetry/log.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BUFFER_SIZE = 2 << 20, BATCH_MICROSECONDS = 10000, LONGEST_TEXT = 200, TEXT_FIELDS = 8 };

static char buffers[2][BUFFER_SIZE];
static atomic_size_t dropped;

/* Requests fill one buffer, under the lock, while the thread writes the other. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    pthread_t thread;
    size_t filling, size;
    bool is_stopping;
} writer = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void write_lines(const char *text, size_t size)
{
    while (size > 0) {
        ssize_t written = write(STDOUT_FILENO, text, size);
        if (written >= 0) {
            text += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){STDOUT_FILENO, POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            break;
        }
    }
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\n')
            dropped++;
}

static void *write_batches(void *unused)
{
    for (bool is_last = false; !is_last;) {
        pthread_mutex_lock(&writer.lock);
        while (writer.size == 0 && !writer.is_stopping)
            pthread_cond_wait(&writer.has_news, &writer.lock);
        const char *text = buffers[writer.filling];
        size_t size = writer.size;
        writer.filling ^= 1;
        writer.size = 0;
        is_last = writer.is_stopping;
        pthread_mutex_unlock(&writer.lock);
        write_lines(text, size);
        if (!is_last)
            usleep(BATCH_MICROSECONDS);
    }
    return NULL;
}

bool log_start(void)
{
    return pthread_create(&writer.thread, NULL, write_batches, NULL) == 0;
}

void log_stop(void)
{
    pthread_mutex_lock(&writer.lock);
    writer.is_stopping = true;
    pthread_cond_signal(&writer.has_news);
    pthread_mutex_unlock(&writer.lock);
    pthread_timedjoin_np(writer.thread, NULL, &(struct timespec){time(NULL) + 2});
}

size_t log_dropped_lines(void)
{
    return dropped;
}

/* Percent-encodes what JSON or a terminal would not take as text, as a URL has it. */
static char *add_text(char *to, const char *key, const char *text)
{
    if (!text)
        return to;
    to = stpcpy(stpcpy(stpcpy(to, ",\""), key), "\":\"");
    for (size_t i = 0; text[i] && i < LONGEST_TEXT; i++) {
        unsigned char c = (unsigned char)text[i];
        if (c < ' ' || c > '~' || c == '"' || c == '\\' || c == '%')
            to += sprintf(to, "%%%02X", c);
        else
            *to++ = (char)c;
    }
    return stpcpy(to, "\"");
}

static char *add_time(char *to)
{
    static _Thread_local time_t second;
    static _Thread_local char date[32];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (now.tv_sec != second) {
        second = now.tv_sec;
        strftime(date, sizeof date, "%FT%T", gmtime_r(&second, &(struct tm){0}));
    }
    return to + sprintf(to, "{\"time\":\"%s.%03ldZ\"", date, now.tv_nsec / 1000000);
}

void log_request(const request_record *record)
{
    char line[TEXT_FIELDS * (3 * LONGEST_TEXT + 32)], *to = add_time(line);
    to = add_text(to, "request_id", record->id);
    to = add_text(to, "peer", record->peer);
    to = add_text(to, "method", record->method);
    to = add_text(to, "path", record->path);
    to = add_text(to, "op", record->subject);
    to = add_text(to, "code", record->error ? error_code_name(record->error) : NULL);
    size_t microseconds = record->nanoseconds / 1000;
    to += sprintf(to, ",\"status\":%u,\"bytes_in\":%zu,\"bytes_out\":%zu,\"ms\":%zu.%03zu}\n",
                  record->status, record->bytes_in, record->bytes_out, microseconds / 1000,
                  microseconds % 1000);
    size_t size = (size_t)(to - line);

    pthread_mutex_lock(&writer.lock);
    if (writer.size == 0)
        pthread_cond_signal(&writer.has_news);
    if (size <= BUFFER_SIZE - writer.size) {
        memcpy(buffers[writer.filling] + writer.size, line, size);
        writer.size += size;
    } else {
        dropped++;
    }
    pthread_mutex_unlock(&writer.lock);
}

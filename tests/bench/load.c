/* A closed-loop HTTP client on loopback that checks every reply:
 *   bench_load PORT REQUEST_FILE EXPECTED_BODY_FILE CONNECTIONS SECONDS
 * Prints replies per second and their 99th percentile in seconds. Any other reply ends it. */
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>

#include "server/command.h"

enum { MAX_CONNECTIONS = 256, MAX_REPLIES = 4000000, MAX_SECONDS = 60, BUFFER = 256 << 10 };

typedef struct {
    int socket;
    size_t sent, received; /* of the request; of the reply's body */
    size_t head_size;
    bool has_head;
    char head[2048];
    double started;
} connection;

static byte_span request, expected;
static float latencies[MAX_REPLIES];
static size_t replies;

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static void send_more(connection *c)
{
    while (c->sent < request.size) {
        ssize_t n = send(c->socket, request.bytes + c->sent, request.size - c->sent,
                         MSG_DONTWAIT | MSG_NOSIGNAL);
        if (n < 0 && errno == EAGAIN)
            return;
        if (n < 0)
            exit(complain("send: %s", strerror(errno)));
        c->sent += (size_t)n;
    }
}

static void begin(connection *c)
{
    c->sent = c->received = c->head_size = 0;
    c->has_head = false;
    c->started = now();
    send_more(c);
}

static void take(connection *c, const char *bytes, size_t size)
{
    for (; !c->has_head && size > 0 && c->head_size < sizeof c->head; size--) {
        c->head[c->head_size++] = *bytes++;
        c->has_head = c->head_size > 12 && memcmp(c->head + c->head_size - 4, "\r\n\r\n", 4) == 0;
    }
    if ((c->has_head && memcmp(c->head, "HTTP/1.1 200", 12) != 0) ||
        size > expected.size - c->received ||
        memcmp(bytes, expected.bytes + c->received, size) != 0)
        exit(complain("a wrong reply: %.*s", (int)c->head_size, c->head));
    c->received += size;
}

/* True once the whole reply is in. */
static bool receive_more(connection *c)
{
    static char buffer[BUFFER];
    while (c->received < expected.size) {
        ssize_t n = recv(c->socket, buffer, sizeof buffer, MSG_DONTWAIT);
        if (n < 0 && errno == EAGAIN)
            return false;
        if (n <= 0)
            exit(complain("the server closed a connection"));
        take(c, buffer, (size_t)n);
    }
    latencies[replies++] = (float)(now() - c->started);
    return true;
}

static void open_connection(connection *c, int poller, uint16_t port)
{
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    c->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (c->socket < 0 || connect(c->socket, (struct sockaddr *)&address, sizeof address) != 0)
        exit(complain("connect: %s", strerror(errno)));
    setsockopt(c->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    epoll_ctl(poller, EPOLL_CTL_ADD, c->socket,
              &(struct epoll_event){EPOLLIN | EPOLLOUT | EPOLLET, {.ptr = c}});
}

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

int main(int argc, char **argv)
{
    static arena memory;
    static connection connections[MAX_CONNECTIONS];
    arena_init(&memory, NULL, SIZE_MAX);
    op_ctx ctx = {&memory};
    size_t count = argc == 6 ? strtoul(argv[4], NULL, 10) : 0;
    double seconds = argc == 6 ? strtod(argv[5], NULL) : 0;
    if (count == 0 || count > MAX_CONNECTIONS || seconds > MAX_SECONDS)
        return complain("usage: bench_load PORT REQUEST EXPECTED CONNECTIONS SECONDS");
    if (!read_file(&ctx, argv[2], &request) || !read_file(&ctx, argv[3], &expected))
        return complain_of(&ctx.error);

    int poller = epoll_create1(0);
    for (size_t i = 0; i < count; i++)
        open_connection(&connections[i], poller, (uint16_t)strtoul(argv[1], NULL, 10));
    double start = now();
    for (size_t i = 0; i < count; i++)
        begin(&connections[i]);
    for (size_t busy = count; busy > 0;) {
        struct epoll_event events[MAX_CONNECTIONS];
        int ready = epoll_wait(poller, events, MAX_CONNECTIONS, 1000 * MAX_SECONDS);
        if (ready <= 0)
            return complain("the server does not answer");
        for (int i = 0; i < ready; i++) {
            connection *c = events[i].data.ptr;
            send_more(c);
            if (c->received == expected.size || !(events[i].events & EPOLLIN) || !receive_more(c))
                continue;
            if (now() - start < seconds && replies + count < MAX_REPLIES)
                begin(c);
            else
                busy--;
        }
    }
    double elapsed = now() - start;
    qsort(latencies, replies, sizeof *latencies, ascending);
    printf("%.3f %.9f\n", (double)replies / elapsed, latencies[replies * 99 / 100]);
    return EXIT_SUCCESS;
}

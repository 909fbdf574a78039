#include "server/net/listener.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "ops/core/phrase.h"
#include "server/command.h"
#include "server/net/loop.h"

enum { RETRY_MS = 10, BACKLOG = 8192, ACCEPTS_IN_A_ROW = 64 };

static net_loop *emptiest_loop(const service *s)
{
    net_loop *best = s->loops;
    for (size_t i = 1; i < s->settings.loops; i++)
        if (s->loops[i].load < best->load)
            best = &s->loops[i];
    return best;
}

typedef enum { ACCEPTED, NONE_WAITING, NO_ROOM } accept_result;

static accept_result accept_one(listener *l)
{
    service *s = l->service;
    if (s->connections >= s->settings.max_connections)
        return NO_ROOM;
    int socket = accept4(l->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket >= 0)
        return loop_adopt(emptiest_loop(s), socket) ? ACCEPTED : NO_ROOM;
    bool is_short = errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM;
    return is_short ? NO_ROOM : NONE_WAITING;
}

static void on_readable(uv_poll_t *readable, int status, int events);

static void on_retry(uv_timer_t *retry)
{
    listener *l = retry->data;
    uv_poll_start(&l->readable, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *readable, int status, int events)
{
    listener *l = readable->data;
    if (accept_one(l) != NO_ROOM) {
        for (int i = 1; i < ACCEPTS_IN_A_ROW && accept_one(l) == ACCEPTED;)
            i++;
        return;
    }
    /* The newcomer waits in the kernel's backlog while the loops make room. */
    uv_poll_stop(readable);
    uv_timer_start(&l->retry, on_retry, RETRY_MS, 0);
    for (size_t i = 0; i < l->service->settings.loops; i++)
        loop_ask_for_room(&l->service->loops[i]);
}

static int listen_at(const struct addrinfo *address)
{
    int on = 1, fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 ||
        (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
         bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, BACKLOG) == 0))
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static int open_socket(const char *host, size_t port)
{
    phrase port_text = {0};
    phrase_add(&port_text, "%zu", port);
    struct addrinfo *addresses;
    int failure = getaddrinfo(host, port_text.text, &(struct addrinfo){.ai_socktype = SOCK_STREAM},
                              &addresses);
    if (failure) {
        complain("--host %s: %s; give an address of this machine, such as 127.0.0.1 or 0.0.0.0",
                 quoted(host).text, gai_strerror(failure));
        return -1;
    }
    int fd = -1;
    for (const struct addrinfo *a = addresses; a && fd < 0; a = a->ai_next)
        fd = listen_at(a);
    if (fd < 0)
        complain("cannot listen on %s port %zu: %s; choose another --%s", quoted(host).text, port,
                 strerror(errno), errno == EADDRINUSE || errno == EACCES ? "port" : "host");
    freeaddrinfo(addresses);
    return fd;
}

bool listener_open(listener *l, service *s, uv_loop_t *loop)
{
    *l = (listener){s, open_socket(s->settings.host, s->settings.port)};
    if (l->socket < 0)
        return false;
    /* The port lies at the same place in both families' addresses. */
    struct sockaddr_in6 address = {0};
    getsockname(l->socket, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    l->port = ntohs(address.sin6_port);
    uv_poll_init(loop, &l->readable, l->socket);
    uv_timer_init(loop, &l->retry);
    l->readable.data = l->retry.data = l;
    on_retry(&l->retry);
    return true;
}

void listener_close(listener *l)
{
    /* Closing resets those in the backlog, whose clients believe that they are connected. */
    for (int i = 0; i < BACKLOG && accept_one(l) == ACCEPTED;)
        i++;
    uv_close((uv_handle_t *)&l->readable, NULL);
    uv_close((uv_handle_t *)&l->retry, NULL);
    close(l->socket);
}

/* One client's connection. Only its loop's thread touches it, but for the request of one that is
 * computing, which belongs to a worker. */
#pragma once

#include "server/net/loop.h"
#include "server/net/request.h"

typedef enum {
    PHASE_IDLE, /* until a request's first line has arrived */
    PHASE_RECEIVING,
    PHASE_COMPUTING,
    PHASE_SENDING,
    PHASE_LINGERING, /* discarding the rest of a refused request, so that its reply is not lost */
} connection_phase;

struct connection {
    net_loop *loop;
    struct MHD_Connection *http; /* NULL while lingering */
    int socket;
    char peer[INET6_ADDRSTRLEN];
    connection_phase phase;
    uint64_t since_ms;              /* when the phase began */
    uint64_t paced_ms, paced_bytes; /* when its pace was last judged, and its traffic by then */
    bool is_dropped;
    bool is_too_slow; /* why it was dropped */
    bool must_linger;
    uv_poll_t lingering;
    TAILQ_ENTRY(connection) link;
    STAILQ_ENTRY(connection) inbox_link;
    request request;
};

/* For any thread; the loop then calls connection_start. NULL if there is no memory. */
connection *connection_create(net_loop *loop, int socket);
void connection_start(connection *c);

void connection_enter(connection *c, connection_phase phase);

/* Ends it soon, whatever its phase. */
void connection_drop(connection *c);

/* libmicrohttpd's callback for connections that open and close. `owner` is the loop. */
void connection_notice(void *owner, struct MHD_Connection *http, void **context,
                       enum MHD_ConnectionNotificationCode code);

/* Drops those that are late, have left, or hold up others. */
void patrol_connections(net_loop *loop);

/* Drops a few that have long waited for their clients, to make room for new ones. */
void evict_connections(net_loop *loop);

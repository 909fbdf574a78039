/* One network thread: a libuv loop that drives a libmicrohttpd daemon. */
#pragma once

#include <microhttpd.h>
#include <sys/queue.h>
#include <uv.h>

#include "server/net/service.h"

typedef struct connection connection;

typedef struct net_loop {
    service *service;
    uv_loop_t uv;
    struct MHD_Daemon *daemon;
    uv_poll_t readable;
    uv_prepare_t before_waiting;
    uv_idle_t without_waiting;
    uv_timer_t patrol, job_clock;
    bool must_run; /* the daemon has something to do */

    TAILQ_HEAD(, connection) connections; /* the longest in its present phase first */
    connection *arriving;                 /* the one that the daemon is being given */
    size_t jobs_out;
    size_t refusals_seen;    /* the budget's count at the last patrol */
    uint64_t short_until_ms; /* memory counts as short until then */
    char id_prefix[sizeof "0123456789abcdef-"];
    uint64_t id_count;

    /* Other threads use only the rest. */
    atomic_size_t load; /* connections */
    atomic_bool must_make_room;
    uv_async_t wake;
    pthread_mutex_t lock;            /* guards the inbox */
    STAILQ_HEAD(, connection) inbox; /* new connections, and those whose job has finished */
    pthread_t thread;
} net_loop;

/* Complains if it is false. */
bool loop_open(net_loop *loop, service *s);

/* Returns once the service is draining and the loop's last connection has closed. */
void loop_run(net_loop *loop);

/* These are for any thread. loop_adopt closes the socket if it fails. */
bool loop_adopt(net_loop *loop, int socket);
void loop_post(net_loop *loop, connection *c);
void loop_ask_for_room(net_loop *loop);
void loop_wake(net_loop *loop);

/* Suspends the connection and queues its request's job. */
void loop_submit(net_loop *loop, connection *c);

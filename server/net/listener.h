/* The listening socket. It deals connections to the loops, and holds off while there is no room. */
#pragma once

#include <uv.h>

#include "server/net/service.h"

typedef struct {
    service *service;
    int socket;
    unsigned port; /* the real one, if the settings say 0 */
    uv_poll_t readable;
    uv_timer_t retry;
} listener;

/* Complains if it is false. */
bool listener_open(listener *l, service *s, uv_loop_t *loop);
void listener_close(listener *l);

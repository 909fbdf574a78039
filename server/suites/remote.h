/* Results from another Open Inference Protocol server. Only `opserve check` uses this. */
#pragma once

#include "api/reports/results.h"

typedef struct {
    result_source source;
    const char *url;
    const char *model;  /* NULL for each case's operator */
    const char *header; /* one more to send, or NULL */
    size_t timeout;     /* seconds for one request */
    void *handle;
    bool is_binary;
} result_server;

/* Takes the settings above, and asks the server what it offers. Close it even after a failure. */
bool server_open(api_ctx *api, result_server *server);
void server_close(result_server *server);

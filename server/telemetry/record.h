#pragma once

#include <stdint.h>

#include "ops/core/error.h"

/* The status recorded for a request that got no whole reply. */
enum { STATUS_TOO_SLOW = 408, STATUS_CLIENT_LEFT = 499 };

/* What the log and the metrics learn of one request. It holds no body, header or query. */
typedef struct {
    const char *id, *peer, *method, *path;
    const char *route, *subject; /* either may be NULL */
    unsigned status;
    error_code error;
    size_t bytes_in, bytes_out;
    uint64_t nanoseconds; /* from its first line to the end of the reply */
} request_record;

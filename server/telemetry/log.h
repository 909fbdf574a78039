/* One JSON line per request on standard output. A thread of its own writes them, so a reader that
 * stalls costs lines, never replies. */
#pragma once

#include "server/telemetry/record.h"

bool log_start(void);

/* For any thread. */
void log_request(const request_record *record);
size_t log_dropped_lines(void);

/* Waits a moment for the last lines to be written. */
void log_stop(void);

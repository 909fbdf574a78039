/* Metrics in Prometheus's text format. For any thread. */
#pragma once

#include "api/codecs/chain.h"
#include "server/telemetry/record.h"

void metrics_count(const request_record *record);

/* Writes what metrics_count has gathered. */
void metrics_write_requests(byte_chain *out);

/* Writes one without labels: a counter if its name ends with _total, or else a gauge. */
void metrics_write_value(byte_chain *out, const char *name, const char *help, double value);

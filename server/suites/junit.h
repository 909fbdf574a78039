/* JUnit XML, as CI systems read it. */
#pragma once

#include "api/codecs/chain.h"

/* Start from (junit_report){{ctx}}. It copies what it is given. */
typedef struct {
    byte_chain cases;
    size_t count, failures, skipped;
} junit_report;

void junit_pass(junit_report *report, const char *file, const char *name);
void junit_skip(junit_report *report, const char *file, const char *name);
void junit_fail(junit_report *report, const char *file, const char *name, const char *message,
                const char *details);

bool junit_write(const junit_report *report, const char *verdict, const char *path);

/* A verb's findings as one HTML file, which shows them as the web page does. */
#pragma once

#include "api/verb.h"

/* By its suffix. `path` may be NULL. */
bool is_report_file(const char *path);

/* Answers as verb_answer does, and writes the file. */
bool write_report_file(api_ctx *api, const api_verb *verb, api_case *c, api_reply *reply,
                       const char *path);

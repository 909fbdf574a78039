/* A verb's findings as one HTML file, which shows them as the web page does. */
#pragma once

#include "api/verb.h"

/* By its suffix. `path` may be NULL. */
bool is_report_file(const char *path);

/* `asked` is a copy of the case from before `verb` gave the reply. */
bool write_report_file(api_ctx *api, const char *verb, const api_case *asked, api_reply *reply,
                       const char *path);

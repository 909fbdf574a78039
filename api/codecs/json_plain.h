/* Reading a short, plain document in one pass, at a quarter of jansson's cost. */
#pragma once

#include "api/codecs/json_document.h"

/* By byte: it stands for itself within a JSON string, and is ASCII. */
extern const bool json_is_plain[256];

/* Fills the root and the cuts of a document whose text is set. False, with no error, for a long
 * text, for a mistake, and for anything unusual such as an escape. jansson then reads it. */
bool json_read_plain(api_ctx *api, json_document *document);

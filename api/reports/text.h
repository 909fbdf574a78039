/* The readable form of a reply, which it carries under "text". */
#pragma once

#include "api/codecs/reply.h"
#include "ops/core/phrase.h"

/* Adds one line. Control characters and stray bytes in it become '?'. */
void text_line(byte_chain *text, const char *format, ...) PRINTF_LIKE(2);

/* Puts the lines under "text". */
void reply_text(api_reply *reply, const byte_chain *text);

/* As in JSON, but without quotes around NaN and the infinities. */
phrase element_phrase(const tensor *t, size_t index);

shape coordinates_of(const tensor *t, size_t index);

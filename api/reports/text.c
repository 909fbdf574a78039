#include "api/reports/text.h"

#include <stdarg.h>
#include <stdio.h>

#include "api/codecs/number.h"

enum { LONGEST_LINE = 1024 };

void text_line(byte_chain *text, const char *format, ...)
{
    char line[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    make_printable(line);
    chain_text(text, line);
    chain_text(text, "\n");
}

void reply_text(api_reply *reply, const byte_chain *text)
{
    json_object_set_new(reply->root, "text", json_string_nocheck(chain_join(text)));
}

phrase element_phrase(const tensor *t, size_t index)
{
    if (t->dtype == DT_BYTES) {
        const byte_span text = tensor_string(t, index);
        phrase shown = quoted_span(text.bytes, text.size);
        make_printable(shown.text);
        return shown;
    }
    char number[NUMBER_TEXT_SIZE];
    int length = (int)(number_write(number, t->dtype, t->data, index) - number);
    int quotes = number[0] == '"';
    phrase p = {0};
    phrase_add(&p, "%.*s", length - 2 * quotes, number + quotes);
    return p;
}

shape coordinates_of(const tensor *t, size_t index)
{
    shape position = {.rank = t->shape.rank};
    shape_coordinates(&t->shape, index, position.dims);
    return position;
}

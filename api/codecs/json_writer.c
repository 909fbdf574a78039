#include "api/codecs/json_writer.h"

#include <string.h>

#include "api/codecs/json_data.h"
#include "api/codecs/json_plain.h"
#include "api/codecs/number.h"
#include "api/codecs/string_values.h"

enum { ON_ONE_LINE = -1, LONGEST_PLAIN = 62 };

/* Keys and names are short and need no escapes. jansson writes every other string. */
static bool write_string(byte_chain *out, const char *text)
{
    char plain[LONGEST_PLAIN + 2];
    size_t size = 0;
    while (json_is_plain[(unsigned char)text[size]])
        size++;
    if (!text[size] && size <= LONGEST_PLAIN) {
        memcpy(plain + 1, text, size);
        plain[0] = plain[size + 1] = '"';
        chain_write(out, plain, size + 2);
        return true;
    }
    const char *escaped = json_dumps(json_string_nocheck(text), JSON_ENCODE_ANY);
    if (!escaped)
        return ctx_check_memory(out->ctx) &&
               fail(out->ctx, ERR_DATA, "", "the reply holds text that is not UTF-8");
    chain_attach(out, escaped, strlen(escaped));
    return true;
}

static bool write_string_or_stand_in(byte_chain *out, const char *text, size_t size)
{
    if (size == 0 || text[0])
        return write_string(out, text);
    if (text[1] == STANDS_FOR_STRING) {
        uint64_t element;
        memcpy(&element, text + 2, sizeof element);
        const char *json = string_as_json(out->ctx, element_string(&element, 0));
        if (json)
            chain_attach(out, json, strlen(json));
        return json != NULL;
    }
    if (text[1] != STANDS_FOR_VALUES) {
        chain_write(out, text + 1, size - 1);
        return true;
    }
    tensor t;
    memcpy(&t, text + 2, sizeof t);
    return json_data_write(out, &t);
}

static void write_number(byte_chain *out, dtype type, const void *value)
{
    char text[NUMBER_TEXT_SIZE];
    chain_write(out, text, (size_t)(number_write(text, type, value, 0) - text));
}

static void break_line(byte_chain *out, int depth)
{
    if (depth == ON_ONE_LINE)
        return;
    chain_write(out, "\n", 1);
    for (int i = 0; i < depth; i++)
        chain_write(out, "  ", 2);
}

static bool write_value(byte_chain *out, json_t *value, int depth);

static bool write_container(byte_chain *out, json_t *container, int depth)
{
    bool is_object = json_is_object(container);
    size_t count = is_object ? json_object_size(container) : json_array_size(container);
    int inner = depth == ON_ONE_LINE ? depth : depth + 1;
    void *member = json_object_iter(container);
    chain_write(out, is_object ? "{" : "[", 1);
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            chain_write(out, ",", 1);
        break_line(out, inner);
        json_t *item = is_object ? json_object_iter_value(member) : json_array_get(container, i);
        if (is_object) {
            if (!write_string(out, json_object_iter_key(member)))
                return false;
            chain_write(out, ": ", depth == ON_ONE_LINE ? 1 : 2);
            member = json_object_iter_next(container, member);
        }
        if (!write_value(out, item, inner))
            return false;
    }
    if (count > 0)
        break_line(out, depth);
    chain_write(out, is_object ? "}" : "]", 1);
    return true;
}

static bool write_value(byte_chain *out, json_t *value, int depth)
{
    if (json_is_object(value) || json_is_array(value))
        return write_container(out, value, depth);
    if (json_is_string(value))
        return write_string_or_stand_in(out, json_string_value(value), json_string_length(value));
    if (json_is_integer(value))
        write_number(out, DT_I64, &(int64_t){json_integer_value(value)});
    else if (json_is_real(value))
        write_number(out, DT_F64, &(double){json_real_value(value)});
    else
        chain_text(out, json_is_true(value) ? "true" : json_is_false(value) ? "false" : "null");
    return true;
}

bool json_write(byte_chain *out, json_t *root, bool is_pretty)
{
    return write_value(out, root, is_pretty ? 0 : ON_ONE_LINE);
}

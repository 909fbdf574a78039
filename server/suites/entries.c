#include "server/suites/entries.h"

#include <string.h>

#include "api/codecs/json_fields.h"
#include "api/codecs/span.h"
#include "server/command.h"

/* Only counts them if `items` is NULL. */
static size_t split_lines(const char *path, byte_span text, suite_entry *items)
{
    const char *end = text.bytes + text.size;
    size_t count = 0, number = 1;
    for (const char *at = text.bytes, *next; at < end; at = next, number++) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        next = newline ? newline + 1 : end;
        if (json_skip_space(at, next) == next)
            continue;
        if (items)
            items[count] = (suite_entry){path, number, {at, (size_t)(next - at)}};
        count++;
    }
    return count;
}

/* Whether the first line is a whole object, as it is in JSON Lines. */
static bool starts_with_object(const suite_entry *first)
{
    size_t size = first->text.size;
    while (strchr(" \t\r\n", first->text.bytes[size - 1]) && size > 1)
        size--;
    return first->text.bytes[size - 1] == '}';
}

static bool split_document(op_ctx *ctx, const char *path, const json_document *whole,
                           suite_entries *entries)
{
    json_t *list = json_is_array(whole->root) ? whole->root : json_field(whole->root, "cases");
    entries->count = json_is_array(list) ? json_array_size(list) : 1;
    entries->items = ctx_alloc(ctx, entries->count, sizeof *entries->items);
    for (size_t i = 0; entries->items && i < entries->count; i++) {
        entries->items[i] = (suite_entry){path, i + 1, .document = *whole};
        if (json_is_array(list))
            entries->items[i].document.root = json_array_get(list, i);
    }
    return entries->items != NULL;
}

bool read_entries(api_ctx *api, const char *path, suite_entries *entries)
{
    op_ctx *ctx = &api->op;
    byte_span text;
    if (!read_file(ctx, path, &text))
        return false;
    if (span_is_utf16(text))
        return fail(ctx, ERR_MALFORMED, "", "%s is UTF-16; save it as UTF-8", path);
    text = span_without_bom(text);
    entries->count = split_lines(path, text, NULL);
    entries->items = ctx_alloc(ctx, entries->count, sizeof *entries->items);
    if (!entries->items)
        return false;
    split_lines(path, text, entries->items);
    json_document whole;
    if (entries->count == 0 || (entries->count > 1 && starts_with_object(entries->items)) ||
        !json_document_read(api, text, 1, &whole))
        return true;
    return split_document(ctx, path, &whole, entries);
}

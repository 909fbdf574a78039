#include "api/case/bare_tensors.h"

#include <string.h>

#include "api/codecs/span.h"

static bool is_bare(const json_t *entry)
{
    return json_is_array(entry) || json_is_number(entry);
}

static bool has_bare_tensor(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (is_bare(json_array_get(list, i)))
            return true;
    return false;
}

/* The value that follows the bracket, colon or comma at or after `at`, in text that is valid JSON.
 */
static json_cut value_after(const char *at, const char *end)
{
    at = json_skip_space(at, end);
    json_cut cut = {.begin = json_skip_space(at < end ? at + 1 : end, end), .is_data = true};
    json_measure_value(end, SIZE_MAX, &cut);
    return cut;
}

/* Where the value of a key of the outermost object starts; NULL if the text has no such key, as
 * when the case is one of a list. */
static const char *text_of_key(const json_document *document, const char *quoted_key)
{
    const char *at = json_skip_space(document->text, document->end), *end = document->end;
    for (char mark = '{'; at < end && *at == mark; mark = ',') {
        const json_cut key = value_after(at, end), value = value_after(key.end, end);
        if (span_is((byte_span){key.begin, (size_t)(key.end - key.begin)}, quoted_key))
            return value.begin;
        at = json_skip_space(value.end, end);
    }
    return NULL;
}

/* The values are taken from the text, since jansson's doubles would round a float twice. */
static bool wrap_list(op_ctx *ctx, json_document *document, const char *key, const char *quoted_key)
{
    const json_t *stated = json_object_get(document->root, key);
    if (!has_bare_tensor(stated))
        return true;
    const char *at = document->text ? text_of_key(document, quoted_key) : NULL;
    if (!at)
        return fail_key(ctx, ERR_MALFORMED, "", key, "write each of the %s as {\"data\": [1, 2]}",
                        key);
    json_t *list = json_array();
    size_t numbers = 0;
    for (size_t i = 0; i < json_array_size(stated); i++) {
        json_t *entry = json_array_get(stated, i);
        const json_cut cut = value_after(at, document->end);
        at = cut.end;
        numbers += json_is_number(entry);
        if (is_bare(entry) && !json_add_cut(ctx, document, cut))
            return false;
        json_array_append(list, is_bare(entry)
                                    ? json_pack("{sI}", "data", (json_int_t)document->cut_count - 1)
                                    : entry);
    }
    if (numbers == json_array_size(stated))
        return fail_key(ctx, ERR_MALFORMED, "", key,
                        "%s is a list of tensors; write one tensor as [[1, 2]], and two scalars as "
                        "[{\"data\": 1}, {\"data\": 2}]",
                        key);
    json_object_set(document->root, key, list);
    return ctx_check_memory(ctx);
}

bool wrap_bare_tensors(op_ctx *ctx, const json_document **document)
{
    json_t *root = (*document)->root;
    if (!has_bare_tensor(json_object_get(root, "inputs")) &&
        !has_bare_tensor(json_object_get(root, "outputs")))
        return true;
    json_document *copy = ctx_copy(ctx, *document, sizeof *copy);
    if (!copy)
        return false;
    copy->root = json_copy(root);
    *document = copy;
    return ctx_check_memory(ctx) && wrap_list(ctx, copy, "inputs", "\"inputs\"") &&
           wrap_list(ctx, copy, "outputs", "\"outputs\"");
}

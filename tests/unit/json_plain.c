/* Whatever the one-pass reader accepts, jansson reads alike. The texts are damaged at random. */
#include "api/codecs/json_plain.h"

#include <string.h>

#include "ops/core/random.h"

#include "tests/unit/support/unit.h"

enum { TEXTS = 6000, TOO_LONG_TO_BE_PLAIN = 5000 };

static const char *const sound[] = {
    "{\"op\":\"a.B\",\"attributes\":{\"x\":0.25,\"y\":-12,\"z\":[1e3,-0,2E-2,0]}}",
    " { \"inputs\" : [ {\"data\" : [[1, 2], [3, NaN]] , \"a\":true}, null, {\"data\":\"x]\"} ] }\n",
    "{\"a\":{},\"b\":[],\"aa\":false,\"data\":-0,\"n\":123456789012345678,\"r\":1.5e307,\"\":\"\"}",
};

static size_t damaged_text(rng *r, char *text)
{
    static const char marks[] = "{}[]\",:\\ \t.-+eE0019aabtn\x7f\xc3";
    const char *source = sound[rng_next(r) % COUNT_OF(sound)];
    size_t size = strlen(source);
    memcpy(text, source, size + 1);
    for (int64_t edits = rng_between(r, 0, 2); edits > 0; edits--) {
        size_t at = rng_next(r) % size;
        if (rng_one_in(r, 3)) {
            memmove(text + at, text + at + 1, size-- - at);
            continue;
        }
        if (rng_one_in(r, 2))
            memmove(text + at + 1, text + at, ++size - at);
        text[at] = marks[rng_next(r) % (sizeof marks - 1)];
    }
    return size;
}

static void assert_alike(const json_document *ours, json_t *a, const json_document *theirs,
                         json_t *b)
{
    assert_non_null(b);
    assert_int_equal(json_typeof(a), json_typeof(b));
    assert_int_equal(json_array_size(a), json_array_size(b));
    assert_int_equal(json_object_size(a), json_object_size(b));
    for (size_t i = 0; i < json_array_size(a); i++)
        assert_alike(ours, json_array_get(a, i), theirs, json_array_get(b, i));
    for (void *at = json_object_iter(a); at; at = json_object_iter_next(a, at)) {
        const char *key = json_object_iter_key(at);
        json_t *own = json_object_iter_value(at), *other = json_object_get(b, key);
        if (strcmp(key, "data") != 0) {
            assert_alike(ours, own, theirs, other);
            continue;
        }
        const json_cut *x = json_document_data(ours, own), *y = json_document_data(theirs, other);
        assert_true(x->begin == y->begin && x->end == y->end && x->commas == y->commas);
    }
    if (!json_is_array(a) && !json_is_object(a))
        assert_string_equal(json_dumps(a, JSON_ENCODE_ANY), json_dumps(b, JSON_ENCODE_ANY));
}

static void both_readers_agree(void **state)
{
    api_ctx *api = *state;
    static char text[TOO_LONG_TO_BE_PLAIN];
    rng r = {0};
    size_t accepted = 0;
    for (int i = 0; i < TEXTS; i++) {
        arena_mark before = api->op.arena->top;
        size_t size = damaged_text(&r, text);
        json_document ours = {.text = text, .end = text + size}, theirs;
        if (json_read_plain(api, &ours)) {
            memset(text + size, ' ', sizeof text - size);
            if (!json_document_read(api, (byte_span){text, sizeof text}, 1, &theirs))
                fail_msg("%.*s: %s", (int)size, text, api->op.error.message);
            assert_alike(&ours, ours.root, &theirs, theirs.root);
            accepted++;
        }
        arena_rewind(api->op.arena, before);
    }
    assert_in_range(accepted, TEXTS / 3, TEXTS * 2 / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {REQUEST_TEST(both_readers_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

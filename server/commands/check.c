#include <stdlib.h>
#include <string.h>

#include "api/reports/check.h"
#include "ops/core/phrase.h"
#include "server/command.h"

typedef struct {
    size_t passed, failed;
} tally;

static void check_line(const api_env *env, const char *path, size_t number, byte_span line,
                       tally *count)
{
    arena memory;
    api_ctx api;
    json_document document = {0};
    arena_init(&memory, NULL, env->limits.max_request_memory);
    api_begin(&api, env, &memory);
    if (json_document_read(&api, line, number, &document) && check_case(&api, &document)) {
        count->passed++;
    } else {
        const char *id = json_string_value(json_object_get(document.root, "id"));
        phrase label = id ? quoted(id) : (phrase){"the case"};
        make_printable(label.text);
        printf("%s:%zu: %s fails: %s\n", path, number, label.text, api.op.error.message);
        count->failed++;
    }
    arena_release(&memory);
}

static void check_lines(const api_env *env, const char *path, byte_span text, tally *count)
{
    const char *end = text.bytes + text.size;
    size_t number = 1;
    for (const char *at = text.bytes; at < end; number++) {
        const char *newline = memchr(at, '\n', (size_t)(end - at)),
                   *next = newline ? newline + 1 : end;
        if (json_skip_space(at, next) < next)
            check_line(env, path, number, (byte_span){at, (size_t)(next - at)}, count);
        at = next;
    }
}

static int run(const cli_command *self, int argc, char **argv)
{
    api_env env;
    cli_operands files = parse_options(self, argc, argv, NULL, &env);
    if (files.count == 0)
        return complain("check takes files of cases, one case to a line");
    tally count = {0};
    for (size_t i = 0; i < files.count; i++) {
        arena memory;
        arena_init(&memory, NULL, SIZE_MAX);
        op_ctx ctx = {.arena = &memory};
        byte_span text;
        bool is_read = read_file(&ctx, files.words[i], &text);
        if (is_read)
            check_lines(&env, files.words[i], text, &count);
        arena_release(&memory);
        if (!is_read)
            return complain_of(&ctx.error);
    }
    printf("%zu passed, %zu failed\n", count.passed, count.failed);
    if (count.passed + count.failed == 0)
        return complain("there was no case to check");
    return count.failed > 0 ? EXIT_MISMATCH : EXIT_SUCCESS;
}

const cli_command command_check = {"check", "FILE.jsonl...", "Run stored cases", NULL, run};

#include "server/command.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "ops/core/phrase.h"
#include "ops/core/thread_pool.h"
#include "server/resources/machine.h"

enum { LONGEST_COMPLAINT = 4096 };

int complain(const char *format, ...)
{
    char line[LONGEST_COMPLAINT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    make_printable(line);
    fprintf(stderr, "opserve: %s\n", line);
    return EXIT_REFUSED;
}

int complain_of(const op_error *error)
{
    return complain("%s (%s%s%s)", error_with_flag(error).message, error_code_name(error->code),
                    *error->where ? " at " : "", error->where);
}

bool print_reply(api_reply *reply, bool is_pretty)
{
    byte_chain out = {reply->ctx};
    return reply_write(reply, is_pretty, &out, NULL) && print_chain(&out);
}

void print_notes(const api_reply *reply, const char *printed_text)
{
    const json_t *notes = json_object_get(reply->root, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *note = json_string_value(json_array_get(notes, i));
        if (note && !(printed_text && strstr(printed_text, note)))
            complain("note: %s", note);
    }
}

static bool print_text(op_ctx *ctx, const char *text)
{
    byte_chain out = {ctx};
    chain_text(&out, text);
    chain_text(&out, *text && text[strlen(text) - 1] == '\n' ? "" : "\n");
    return print_chain(&out);
}

bool print_answer(api_reply *reply, bool as_json, bool as_text)
{
    if (as_json || !(as_text || isatty(STDOUT_FILENO)))
        return print_reply(reply, false);
    const char *text = json_string_value(json_object_get(reply->root, "text"));
    print_notes(reply, text);
    return text ? print_text(reply->ctx, text) : print_reply(reply, false);
}

cli_option threads_option(size_t *threads)
{
    return (cli_option){
        "threads",   OPTION_COUNT,        threads, "Threads that compute [one per core]", 1,
        MAX_THREADS, .has_variable = true};
}

void begin_work(api_ctx *api, api_env *env, arena *memory, size_t threads)
{
    arena_init(memory, NULL, env->limits.max_request_memory);
    api_begin(api, env, memory);
    api->op.team = thread_pool_start(threads > 0 ? threads : machine_cores());
}

int end_work(api_ctx *api, bool is_done, const api_reply *reply)
{
    arena_release(api->op.arena);
    thread_pool_stop(api->op.team);
    if (!is_done)
        return complain_of(&api->op.error);
    return reply->is_mismatch ? EXIT_MISMATCH : EXIT_SUCCESS;
}

/* What the command line's commands share. */
#pragma once

#include "api/codecs/reply.h"
#include "api/context.h"
#include "server/files.h"
#include "server/options.h"

/* Each file server/commands/NAME.c exports `const cli_command command_NAME`. */
typedef struct cli_command {
    const char *name;
    const char *operands; /* for the usage line */
    const char *summary;
    const char *details; /* optional lines for --help, each with its line end */
    /* argv[0] is the command's name. Returns the exit status. */
    int (*run)(const struct cli_command *self, int argc, char **argv);
    bool takes_words;    /* NAME=VALUE, which a user may write as a flag by mistake */
    const char *is_like; /* optional: the command whose operands and flags it shares */
} cli_command;

/* Runs the verb that `self` is named after. */
int run_verb_command(const cli_command *self, int argc, char **argv);

cli_option threads_option(size_t *threads);

/* Readies `api` for a command's one request. With 0 `threads`, there is one for each core. */
void begin_work(api_ctx *api, api_env *env, arena *memory, size_t threads);

/* Frees what that took, complains unless the work `is_done`, and gives the exit status. */
int end_work(api_ctx *api, bool is_done, const api_reply *reply);

/* Each prints one line to standard error and returns EXIT_REFUSED. Control characters become
 * '?', so a file's name cannot drive the terminal. */
int complain(const char *format, ...) PRINTF_LIKE(1);
int complain_of(const op_error *error);

/* To standard output. */
bool print_reply(api_reply *reply, bool is_pretty);

/* Notes tell what could mislead, so they reach standard error even where the JSON goes elsewhere.
 * Those that `printed_text` holds are left out; it may be NULL. */
void print_notes(const api_reply *reply, const char *printed_text);

/* Its text on a terminal, and else its JSON, unless a flag says otherwise. */
bool print_answer(api_reply *reply, bool as_json, bool as_text);

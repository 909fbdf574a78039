#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/case/case.h"
#include "api/case/word.h"
#include "api/codecs/span.h"
#include "api/reports/check.h"
#include "api/reports/text.h"
#include "server/command.h"
#include "server/suites/device.h"
#include "server/suites/entries.h"
#include "server/suites/folder.h"
#include "server/suites/junit.h"
#include "server/suites/remote.h"

typedef struct {
    const char *folder, *tolerance, *junit;
    bool shows_progress, is_verbose;
    result_server server;
    result_device device;
} check_flags;

typedef struct {
    const check_flags *flags;
    api_ctx *api;          /* lasts for the whole command; each case has its own */
    result_source *source; /* NULL to check the stored outputs */
    result_tally tally;
    junit_report junit;
    size_t total, passed, failed, skipped;
    size_t declined; /* of those skipped */
} checker;

static void clear_progress(const checker *k)
{
    if (k->flags->shows_progress && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

/* A terminal's line is rewritten for each percent; a log gets a line for each tenth. */
static void show_progress(const checker *k)
{
    if (!k->flags->shows_progress)
        return;
    bool is_terminal = isatty(STDERR_FILENO);
    size_t done = k->passed + k->failed + k->skipped, steps = is_terminal ? 100 : 10;
    if (done * steps / k->total != (done - 1) * steps / k->total)
        fprintf(stderr,
                is_terminal ? "\r%zu of %zu cases, %zu failed" : "%zu of %zu cases, %zu failed\n",
                done, k->total, k->failed);
}

static void print_case(const checker *k, const suite_entry *entry, const char *id,
                       const char *outcome, const char *reason)
{
    char place[PATH_MAX + sizeof(phrase)];
    snprintf(place, sizeof place, "%s:%zu: %s", entry->path, entry->number,
             id ? quoted(id).text : "the case");
    make_printable(place);
    clear_progress(k);
    printf("%s %s: %s\n", place, outcome, reason);
    fflush(stdout);
}

static void record_failure(checker *k, const suite_entry *entry, const char *id, const char *name,
                           const op_error *error, const byte_chain *report)
{
    op_error whole = error_with_flag(error);
    const char *details = chain_join(report);
    print_case(k, entry, id, "fails",
               k->flags->is_verbose && report->size > 0 && details ? details : whole.message);
    if (k->flags->junit)
        junit_fail(&k->junit, entry->path, name, whole.message, details ? details : "");
    k->failed++;
}

/* False if checking cannot go on. */
static bool check_entry(checker *k, const suite_entry *entry)
{
    arena memory;
    api_ctx api;
    arena_init(&memory, NULL, k->api->env->limits.max_request_memory);
    api_begin(&api, k->api->env, &memory);
    byte_chain report = {&api.op};
    json_document document = entry->document;
    bool is_read = document.root || json_document_read(&api, entry->text, entry->number, &document);
    bool is_skipped = is_read && k->source && !case_has_result(&document);
    bool passes =
        is_read && !is_skipped &&
        (k->source ? check_result(&api, &document, entry->number, k->source, &k->tally, &report)
                   : check_case(&api, &document));
    const char *id = json_string_value(json_object_get(document.root, "id"));
    if (k->source && k->source->has_declined) {
        if (k->flags->device.runner.command)
            print_case(k, entry, id, "is skipped", api.op.error.message);
        k->source->has_declined = false;
        k->declined++;
        is_skipped = true;
    }
    phrase number = {0};
    phrase_add(&number, "%zu", entry->number);
    bool is_broken = k->source && k->source->is_broken;
    if (is_broken) {
        k->api->op.error = api.op.error;
    } else if (passes || is_skipped) {
        ++*(passes ? &k->passed : &k->skipped);
        if (k->flags->junit)
            (passes ? junit_pass : junit_skip)(&k->junit, entry->path, id ? id : number.text);
    } else {
        record_failure(k, entry, id, id ? id : number.text, &api.op.error, &report);
    }
    api_end(&api);
    arena_release(&memory);
    return !is_broken;
}

static bool check_files(checker *k, cli_operands files)
{
    suite_entries *suites = ctx_alloc(&k->api->op, files.count, sizeof *suites);
    for (size_t i = 0; i < files.count; i++) {
        if (!suites || !read_entries(k->api, files.words[i], &suites[i]))
            return false;
        k->total += suites[i].count;
    }
    bool goes_on = true;
    for (size_t i = 0; i < files.count; i++) {
        for (size_t at = 0; goes_on && at < suites[i].count; at++) {
            goes_on = check_entry(k, &suites[i].items[at]);
            if (goes_on)
                show_progress(k);
        }
    }
    clear_progress(k);
    return goes_on;
}

static bool conclude(checker *k)
{
    op_ctx *ctx = &k->api->op;
    byte_chain text = {ctx};
    size_t unfit = k->skipped - k->declined;
    if (unfit > 0)
        text_line(&text, "Skipped %zu case%s of refusals or shapes.", unfit, plural(unfit));
    if (k->declined > 0)
        text_line(&text, "Skipped %zu case%s that the kernel declined.", k->declined,
                  plural(k->declined));
    if (k->source)
        results_verdict(&text, &k->tally, k->passed + k->failed);
    text_line(&text, "%zu passed, %zu failed", k->passed, k->failed);
    const char *summary = chain_join(&text);
    if (!summary || !print_chain(&text))
        return false;
    if (k->passed + k->failed == 0)
        return fail(ctx, ERR_DATA, "", "there was no case to check");
    return !k->flags->junit || junit_write(&k->junit, summary, k->flags->junit);
}

static bool read_tolerance_flag(api_ctx *api, const char *text, op_tolerance *tolerance)
{
    json_t *value = word_as_any(api, "--tolerance", span_of(text));
    return value && read_tolerance(&api->op, as_tolerance(value), tolerance);
}

static bool check_usage(op_ctx *ctx, const check_flags *f, cli_operands files)
{
    if (files.count == 0)
        return fail(ctx, ERR_MALFORMED, "", "check takes files of cases, one case to a line");
    const int sources =
        (f->folder != NULL) + (f->server.url != NULL) + (f->device.runner.command != NULL);
    if (sources > 1)
        return fail(ctx, ERR_MALFORMED, "", "give only one of --results, --server and --runner");
    if (f->server.model && !f->server.url)
        return fail(ctx, ERR_MALFORMED, "", "--model serves only with --server");
    if (f->tolerance && sources == 0)
        return fail(ctx, ERR_MALFORMED, "",
                    "--tolerance serves only with --results, --server or --runner");
    return true;
}

static int check(api_ctx *api, check_flags *flags, cli_operands files)
{
    op_ctx *ctx = &api->op;
    if (flags->junit && !junit_begin(ctx, flags->junit))
        return complain_of(&ctx->error);
    result_folder folder;
    op_tolerance tolerance;
    checker k = {flags, api, .junit = {{ctx}}};
    k.source = flags->folder                  ? &folder.source
               : flags->server.url            ? &flags->server.source
               : flags->device.runner.command ? &flags->device.source
                                              : NULL;
    k.tally.tolerance = flags->tolerance ? &tolerance : NULL;
    bool done = check_usage(ctx, flags, files) &&
                (!flags->tolerance || read_tolerance_flag(api, flags->tolerance, &tolerance)) &&
                (!flags->folder || folder_open(ctx, flags->folder, &folder)) &&
                (!flags->server.url || server_open(api, &flags->server)) &&
                (!flags->device.runner.command || device_open(ctx, &flags->device)) &&
                check_files(&k, files) && conclude(&k);
    server_close(&flags->server);
    if (done)
        return k.failed > 0 ? EXIT_MISMATCH : EXIT_SUCCESS;
    op_error refusal = error_with_flag(&ctx->error);
    if (flags->junit)
        junit_write_error(ctx, refusal.message, flags->junit);
    return complain_of(&refusal);
}

static void void_old_report(const char *path)
{
    arena memory;
    arena_init(&memory, NULL, SIZE_MAX);
    junit_begin(&(op_ctx){.arena = &memory}, path);
    arena_release(&memory);
}

static int run(const cli_command *self, int argc, char **argv)
{
    enum { DEFAULT_TIMEOUT = 60, LONGEST_TIMEOUT = 86400 };
    check_flags f = {.shows_progress = isatty(STDERR_FILENO),
                     .server.timeout = DEFAULT_TIMEOUT,
                     .device.runner = device_runner_defaults()};
    const cli_option options[] = {
        {"results", OPTION_TEXT, &f.folder, "Judge the outputs in this folder"},
        {"server", OPTION_TEXT, &f.server.url,
         "Judge the Open Inference Protocol server at this URL"},
        {"model", OPTION_TEXT, &f.server.model, "The server's name for the operator"},
        {"server-header", OPTION_TEXT, &f.server.header, "A header to send it, such as a token",
         .has_variable = true},
        {"timeout", OPTION_COUNT, &f.server.timeout, "Seconds to wait for each reply", 1,
         LONGEST_TIMEOUT},
        runner_option(&f.device.runner),
        runner_timeout_option(&f.device.runner),
        {"tolerance", OPTION_TEXT, &f.tolerance,
         "For the results: ulps, or {\"rtol\": R, \"atol\": A}"},
        {"junit", OPTION_TEXT, &f.junit, "Also write JUnit XML to this file",
         .on_wrong_usage = void_old_report},
        {"progress", OPTION_SWITCH, &f.shows_progress, "Show progress, even off a terminal"},
        {"verbose", OPTION_SWITCH, &f.is_verbose, "Print each mismatch's whole diagnosis",
         .letter = 'v'},
        {0},
    };
    api_env env;
    cli_operands files = parse_options(self, argc, argv, options, &env);
    arena memory;
    api_ctx api;
    arena_init(&memory, NULL, SIZE_MAX);
    api_begin(&api, &env, &memory);
    int status = check(&api, &f, files);
    arena_release(&memory);
    return status;
}

const cli_command command_check = {
    "check", "FILE.jsonl...", "Run stored cases, or judge your results for them",
    "  opserve check suite.jsonl --results out    reads out/ID.npy, .bin or .txt,\n"
    "                                             or out/ID/OUTPUT.npy\n"
    "  opserve check suite.jsonl --server http://board:8000 --junit report.xml\n"
    "  opserve check suite.jsonl --runner './on-board {model} {inputs} {outputs}'\n",
    run};

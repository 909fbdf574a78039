#include "server/devices/runner.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "api/codecs/npz.h"
#include "api/codecs/tensor_file.h"
#include "server/devices/process.h"
#include "server/devices/words.h"
#include "server/files.h"
#include "server/model_files.h"

enum { DEFAULT_TIMEOUT = 600, LONGEST_TIMEOUT = 7 * 86400 };

enum { MODEL_PATH, INPUTS_PATH, OUTPUTS_PATH, PATH_COUNT };
static const char *const marks[] = {"{model}", "{inputs}", "{outputs}", NULL};

device_runner device_runner_defaults(void)
{
    return (device_runner){.timeout = DEFAULT_TIMEOUT, .shows_progress = isatty(STDERR_FILENO)};
}

cli_option runner_option(device_runner *runner)
{
    return (cli_option){"runner", OPTION_TEXT, &runner->command,
                        "How to run a model on the device: 'COMMAND {model} {inputs} {outputs}'"};
}

cli_option runner_timeout_option(device_runner *runner)
{
    return (cli_option){"runner-timeout",
                        OPTION_COUNT,
                        &runner->timeout,
                        "Seconds to wait for one run of the device",
                        1,
                        LONGEST_TIMEOUT};
}

bool runner_open(op_ctx *ctx, device_runner *runner)
{
    if (!runner->command)
        return fail(ctx, ERR_MALFORMED, "",
                    "say how to run a model on the device: --runner 'COMMAND {model} {inputs} "
                    "{outputs}'");
    for (size_t i = 0; marks[i]; i++)
        if (!strstr(runner->command, marks[i]))
            return fail(ctx, ERR_MALFORMED, "",
                        "--runner lacks %s; write 'COMMAND {model} {inputs} {outputs}', in quotes",
                        marks[i]);
    runner->words = split_command(ctx, runner->command);
    return runner->words != NULL;
}

/* The last lines that it printed, as one line after a colon. A traceback ends with its reason. */
static const char *last_words(op_ctx *ctx, char *output)
{
    enum { MOST_LINES = 3, LONGEST = 480 };
    const char *lines[MOST_LINES] = {0};
    size_t count = 0;
    char *rest = NULL;
    for (char *line = strtok_r(output, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        while (isspace((unsigned char)*line))
            line++;
        if (line[strspn(line, "^~ ")]) /* Python underlines the place with these */
            lines[count++ % MOST_LINES] = line;
    }
    if (count == 0)
        return ", and printed nothing";
    const char *words = ctx_printf(ctx, "%.*s", LONGEST, lines[(count - 1) % MOST_LINES]);
    for (size_t back = 2; words && back <= smaller(count, MOST_LINES); back++) {
        const char *earlier = lines[(count - back) % MOST_LINES];
        if (strlen(earlier) + strlen(words) > LONGEST)
            break;
        words = ctx_printf(ctx, "%s | %s", earlier, words);
    }
    char *whole = words ? ctx_printf(ctx, ": %s", words) : NULL;
    if (whole)
        make_printable(whole);
    return whole ? whole : "";
}

static run_outcome report_failure(op_ctx *ctx, const device_runner *runner, process_result *result)
{
    const bool is_declined = result->ending == PROCESS_EXITED && result->number == EXIT_DECLINED;
    phrase what = {0};
    if (result->ending == PROCESS_TIMED_OUT)
        phrase_add(&what, "was stopped after the %zu s of --runner-timeout", runner->timeout);
    else if (result->ending == PROCESS_KILLED)
        phrase_add(&what, "died of signal %d (%s)", result->number, strsignal(result->number));
    else if (is_declined)
        phrase_add(&what, "declined the model");
    else if (result->number != 0)
        phrase_add(&what, "failed with status %d", result->number);
    else
        phrase_add(&what, "wrote no file at {outputs}");
    error_set(ctx, is_declined ? ERR_UNSUPPORTED : ERR_DATA, "", NULL, "the runner %s%s", what.text,
              last_words(ctx, result->output));
    return is_declined ? RUN_DECLINED : RUN_FAILED;
}

/* By its name, or by its position as np.savez names arrays that have none. The search starts where
 * a runner that keeps the model's order puts it. NULL if it is not there. */
static const tensor *find_output(const tensor *given, size_t count, const char *name,
                                 size_t position)
{
    phrase unnamed = {0};
    phrase_add(&unnamed, "arr_%zu", position);
    for (size_t i = 0; i < count; i++) {
        const tensor *t = &given[(position + i) % count];
        if (strcmp(t->name, name) == 0 || strcmp(t->name, unnamed.text) == 0)
            return t;
    }
    return NULL;
}

static phrase names_phrase(const tensor *given, size_t count)
{
    enum { MOST_SHOWN = 2 };
    phrase names = {0};
    for (size_t i = 0; i < smaller(count, MOST_SHOWN); i++)
        phrase_add(&names, "%s%s", i > 0 ? ", " : "", quoted(given[i].name).text);
    if (count > MOST_SHOWN)
        phrase_add(&names, " and %zu more", count - MOST_SHOWN);
    return count > 0 ? names : (phrase){"none"};
}

static bool read_outputs(api_ctx *api, const char *path, const written_model *model,
                         tensor *outputs)
{
    op_ctx *ctx = &api->op;
    byte_span file;
    tensor *given;
    size_t count;
    if (!read_file_within(ctx, path, api->env->limits.max_request_memory, &file))
        return false;
    if (!npz_has_magic(file))
        return fail(ctx, ERR_DATA, "",
                    "what the runner wrote at {outputs} is no .npz file; write it with np.savez");
    if (!npz_read(api, file, "", &given, &count))
        return error_prefix(ctx, "the runner's {outputs}");
    for (size_t i = 0; i < model->output_count; i++) {
        const char *name = model->outputs[i].name;
        const tensor *found = find_output(given, count, name, i);
        if (!found)
            return fail(ctx, ERR_DATA, "",
                        "the runner's %zu array%s the output %s: it saved %s. Save each output "
                        "under its name, or all without names in the model's order",
                        count, count == 1 ? " lacks" : "s lack", quoted(name).text,
                        names_phrase(given, count).text);
        outputs[i] = *found;
        outputs[i].name = name;
    }
    return true;
}

static bool write_request(op_ctx *ctx, const written_model *model, const char *const *paths)
{
    const arena_mark before = ctx->arena->top;
    byte_chain inputs = {ctx};
    const bool is_written =
        save_model(ctx, model, paths[MODEL_PATH]) &&
        tensor_file_write(&inputs, FORMAT_NPZ, model->inputs, model->input_count) &&
        write_file(&inputs, paths[INPUTS_PATH]);
    arena_rewind(ctx->arena, before);
    return is_written;
}

static run_outcome run_in(api_ctx *api, device_runner *runner, const char *folder,
                          const written_model *model, tensor *outputs)
{
    op_ctx *ctx = &api->op;
    const char *const paths[PATH_COUNT] = {ctx_printf(ctx, "%s/model.%s", folder, model->format),
                                           ctx_printf(ctx, "%s/inputs.npz", folder),
                                           ctx_printf(ctx, "%s/outputs.npz", folder)};
    char **words = ctx_check_memory(ctx) ? fill_marks(ctx, runner->words, marks, paths) : NULL;
    process_result result;
    if (!words || !write_request(ctx, model, paths) ||
        !run_process(ctx, words, runner->timeout, &drafts_are_unwanted, &result))
        return RUN_BROKEN;
    runner->runs++;
    if (result.ending != PROCESS_EXITED || result.number != 0 ||
        access(paths[OUTPUTS_PATH], F_OK) != 0)
        return report_failure(ctx, runner, &result);
    return read_outputs(api, paths[OUTPUTS_PATH], model, outputs) ? RUN_DONE : RUN_FAILED;
}

static bool check_arrays(op_ctx *ctx, const tensor *tensors, size_t count)
{
    for (const tensor *t = tensors; t < tensors + count; t++)
        if (tensor_is_container(t))
            return fail(ctx, ERR_UNSUPPORTED, "", "%s is a %s, which a .npz file cannot hold",
                        quoted(t->name).text, t->dtype == DT_SEQUENCE ? "sequence" : "optional");
    return true;
}

run_outcome runner_run(api_ctx *api, device_runner *runner, const written_model *model,
                       const char *purpose, tensor *outputs)
{
    op_ctx *ctx = &api->op;
    if (!check_arrays(ctx, model->inputs, model->input_count) ||
        !check_arrays(ctx, model->outputs, model->output_count))
        return RUN_DECLINED;
    if (runner->shows_progress && purpose)
        fprintf(stderr, "Run %zu of the device: %s\n", runner->runs + 1, purpose);
    const char *folder = scratch_folder_open(ctx);
    if (!folder)
        return RUN_BROKEN;
    const run_outcome outcome = run_in(api, runner, folder, model, outputs);
    scratch_folder_close(folder);
    return drafts_are_unwanted ? RUN_BROKEN : outcome;
}

#include <stdlib.h>
#include <string.h>

#include "api/case/form.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/tensor_file.h"
#include "ops/runtime/operator_advice.h"
#include "server/command.h"
#include "server/devices/learning.h"
#include "server/operands.h"

enum { DEFAULT_RUNS = 40, FEWEST_RUNS = 3, DEFAULT_MODEL_BYTES = 64 << 20 };

typedef struct {
    device_runner runner;
    learning_limits limits;
    const char *output, *datatype;
    size_t threads;
    bool as_json, as_text;
} identify_flags;

static bool is_dialect(const char *name)
{
    const op_dialect *dialect = dialect_named(name);
    return dialect && strcmp(dialect->name, name) == 0;
}

static bool read_probed_type(op_ctx *ctx, const char *name, dtype *type)
{
    *type = name ? dtype_from_name(name) : DT_NONE;
    return !name || dtype_in(*type, ON_I8 | ON_U8 | ON_I16 | ON_F32) ||
           fail(ctx, ERR_DATATYPE, "",
                "--datatype %s cannot be probed; give INT8, UINT8, INT16 or FP32",
                quoted(name).text);
}

/* The words are a dialect, and then any of its operators. */
static bool subjects_of_words(op_ctx *ctx, cli_operands words, const char *datatype,
                              subject_list *subjects)
{
    const char *dialect = words.words[0];
    const size_t count = words.count - 1;
    const op_entry **ops = ctx_alloc(ctx, count, sizeof(const op_entry *));
    dtype type;
    if (!ops || !read_probed_type(ctx, datatype, &type))
        return false;
    if (!is_among(dialect, NAMES("tflite", "circle", "onnx", "com.microsoft")))
        return fail(ctx, ERR_UNSUPPORTED, "",
                    "opserve writes no models of the dialect %s; give tflite, circle or onnx",
                    dialect);
    for (size_t i = 0; i < count; i++) {
        const char *word = words.words[i + 1];
        const char *name = strchr(word, '.') ? word : ctx_printf(ctx, "%s.%s", dialect, word);
        if (!name || !(ops[i] = registry_find(ctx, name)))
            return false;
    }
    return subjects_of_dialect(ctx, dialect, ops, count, type, subjects);
}

static bool open_model(api_ctx *api, identify_flags *f, cli_operands words, api_case *c,
                       test_bench *bench)
{
    op_ctx *ctx = &api->op;
    if (f->datatype)
        return fail(ctx, ERR_MALFORMED, "",
                    "a model tells its own datatypes; leave --datatype out");
    if (!has_suffix(words.words[0], model_suffixes))
        return fail(ctx, ERR_MALFORMED, "",
                    "%s is neither a dialect nor a model file; give tflite, "
                    "circle, onnx, or a file with such a suffix",
                    quoted(words.words[0]).text);
    if (!read_operands(api, words, json_object(), c))
        return false;
    if (!json_field(c->root, "seed"))
        json_object_set_new(c->root, "seed", json_integer(0));
    return bench_open(api, c, &f->runner, bench) || form_explain(ctx, c);
}

/* The file carries the report too, a line to a string. */
static bool save_profile(const api_reply *reply, const char *path)
{
    json_t *lines = json_array();
    const char *text = json_string_value(json_object_get(reply->root, "text"));
    for (size_t length; text && *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        if (length > 0)
            json_array_append_new(lines, json_stringn(text, length));
    }
    api_reply file = {reply->ctx, json_pack("{so}", "report", lines)};
    json_object_update(file.root, json_object_get(reply->root, "profile"));
    byte_chain contents = {reply->ctx};
    return reply_write(&file, true, &contents, NULL) && write_file(&contents, path);
}

static bool identify(api_ctx *api, identify_flags *f, cli_operands words, api_reply *reply)
{
    op_ctx *ctx = &api->op;
    const bool has_model = !is_dialect(words.words[0]);
    identification found = {0};
    api_case c;
    test_bench bench;
    if (!runner_open(ctx, &f->runner) ||
        !(has_model
              ? open_model(api, f, words, &c, &bench) && subjects_of_bench(&bench, &found.subjects)
              : subjects_of_words(ctx, words, f->datatype, &found.subjects)))
        return false;
    if (found.subjects.count == 0)
        return fail(
            ctx, ERR_UNSUPPORTED, "",
            "there is nothing to probe: identify learns quantized operators and FP32 layers");
    if (!learn_device(api, &f->runner, f->limits, has_model ? &bench : NULL, &found))
        return false;
    reply_identification(reply, &found);
    /* A file that cannot be written must not cost the user what took the device so long. */
    const bool is_saved = !f->output || save_profile(reply, f->output);
    const op_error error = ctx->error;
    const bool is_printed = print_answer(reply, f->as_json || !is_saved, f->as_text || f->output);
    if (!is_saved)
        ctx->error = error;
    return is_saved && is_printed;
}

static int run(const cli_command *self, int argc, char **argv)
{
    identify_flags f = {device_runner_defaults(), {DEFAULT_RUNS, DEFAULT_MODEL_BYTES}};
    const cli_option options[] = {
        runner_option(&f.runner),
        runner_timeout_option(&f.runner),
        {"output", OPTION_TEXT, &f.output, "Write the profile to this .json file", .letter = 'o'},
        {"datatype", OPTION_TEXT, &f.datatype, "Of a dialect's probes [INT8, and FP32 for layers]"},
        {"max-runs", OPTION_COUNT, &f.limits.most_runs, "Runs of the device", FEWEST_RUNS},
        {"max-probe-size", OPTION_BYTES, &f.limits.most_model_bytes,
         "Start another model when the tensors of one reach this", 1},
        {"json", OPTION_SWITCH, &f.as_json, "Print JSON, even on a terminal"},
        {"text", OPTION_SWITCH, &f.as_text, "Print a report for people, even into a pipe"},
        {"progress", OPTION_SWITCH, &f.runner.shows_progress, "Show progress, even off a terminal"},
        threads_option(&f.threads),
        {0},
    };
    api_env env;
    const cli_operands words = parse_options(self, argc, argv, options, &env);
    if (words.count == 0)
        return complain(
            "identify takes a dialect or a model, and --runner; see opserve identify --help");
    if (f.output && !has_suffix(f.output, NAMES(".json")))
        return complain("a profile is JSON; end the name after -o with .json");
    arena memory;
    api_ctx api;
    api_reply reply = {&api.op};
    begin_work(&api, &env, &memory, f.threads);
    const bool done = identify(&api, &f, words, &reply);
    return end_work(&api, done, &reply);
}

const cli_command command_identify = {
    "identify",
    "MODEL [INPUT...] | DIALECT [OP...] --runner 'COMMAND {model} {inputs} {outputs}'",
    "Work out a device's arithmetic from probes, and write it as a profile",
    "With a model, it probes that model's own nodes too, and tries the profile on the whole:\n"
    "  opserve identify model.tflite --runner './on-board {model} {inputs} {outputs}' -o npu.json\n"
    "  opserve run model.tflite x.npy profile=@npu.json\n"
    "The exit status is 1 if something that the device ran is not explained.\n",
    run,
    .takes_words = true};

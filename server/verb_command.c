#include <stdlib.h>

#include "api/case/form.h"
#include "api/codecs/json_fields.h"
#include "api/codecs/tensor_file.h"
#include "api/models/store.h"
#include "api/verb.h"
#include "server/command.h"
#include "server/extracted_file.h"
#include "server/operands.h"
#include "server/pb_folder.h"
#include "server/progress.h"
#include "server/report_file.h"

#define OPERANDS "CASE.json|OP|MODEL [FILE...] [NAME=VALUE...]"
#define OUTPUT_SUFFIXES ".npy, .npz, .safetensors, .pb, .bin, .txt, .json or .html"

static const char details[] =
    "A word NAME=VALUE gives a tensor's file (.npy, raw or text), an attribute, or a setting:\n"
    "  opserve run PReLU input_x=x.npy weight=w.npy -o y.npy\n"
    "  opserve run LeakyRelu x.npy negative_slope=0.1\n"
    "  opserve compare case.json output=device.bin tolerance=1\n"
    "  opserve compare original.onnx converted.tflite x.npy -o report.html\n"
    "  opserve trace case.json index=0,2\n"
    "  opserve extract model.tflite node=3 -o layer.h\n"
    "  opserve extract model.tflite nodes=3-7 -o part.tflite\n"
    "  opserve extract model.onnx outputs='*' -o exposed.onnx\n"
    "The settings are arithmetic, profile, opset, tolerance, rtol, atol and index; for a model\n"
    "also node, arithmetics, outputs, steps, step, turn, signature, seed, strict and dump_names.\n"
    "A tensor has NAME.datatype, NAME.shape, NAME.scale, NAME.zero_point, NAME.axis and\n"
    "NAME.format, and NAME.pattern picks its values out of a log. A .npz or .safetensors file\n"
    "gives tensors by name, and a folder gives each tensor file in it, matched by name. A MODEL\n"
    "is a .tflite, .circle or .onnx file. - is standard input.\n";

typedef struct {
    const char *path;
    const char *format; /* "pb" for a folder, or NULL */
    bool as_json, as_text;
} destination;

/* Unlike a word, a flag means the case's key even where an attribute or a tensor has that name. */
typedef struct {
    size_t steps, seed;
    bool is_strict;
} key_flags;

static json_t *keys_of(const key_flags *flags)
{
    json_t *keys = json_object();
    if (flags->steps != NOT_GIVEN)
        json_object_set_new(keys, "steps", json_integer((json_int_t)flags->steps));
    if (flags->seed != NOT_GIVEN)
        json_object_set_new(keys, "seed", json_integer((json_int_t)flags->seed));
    if (flags->is_strict)
        json_object_set_new(keys, "strict", json_true());
    return keys;
}

static bool check_has_tensors(const char *verb, const api_reply *reply)
{
    return reply->outputs || fail(reply->ctx, ERR_UNSUPPORTED, "",
                                  "%s gives no tensors; name a .json file after -o", verb);
}

static bool write_output_file(const char *verb, api_reply *reply, const char *path)
{
    file_format format = format_of_name(path);
    byte_chain out = {reply->ctx};
    if (format == FORMAT_UNKNOWN)
        return reply_write(reply, false, &out, NULL) && write_file(&out, path);
    return check_has_tensors(verb, reply) &&
           tensor_file_write(&out, format, reply->outputs, reply->output_count) &&
           write_file(&out, path);
}

static bool deliver(const char *verb, api_reply *reply, const destination *to)
{
    if (to->path) {
        print_notes(reply, NULL);
        if (!to->format)
            return write_output_file(verb, reply, to->path);
        return check_has_tensors(verb, reply) &&
               write_pb_folder(reply->ctx, reply->outputs, reply->output_count, to->path);
    }
    return print_answer(reply, to->as_json, to->as_text);
}

/* If it is the case's model that does not load, the verb says why. */
static void ignore_problem(const char *name, const char *problem)
{
}

static bool open_models(op_ctx *ctx, const api_case *c, const char *folder, api_env *env)
{
    if (!c->model || !folder)
        return true;
    env->models = store_open(ctx, env, folder, false, ignore_problem);
    return env->models || error_prefix(ctx, "--models");
}

int run_verb_command(const cli_command *self, int argc, char **argv)
{
    destination to = {0};
    key_flags keys = {.steps = NOT_GIVEN, .seed = NOT_GIVEN};
    size_t threads = 0;
    const char *models = NULL;
    progress_line progress = {0};
    const cli_option options[] = {
        {"output", OPTION_TEXT, &to.path, "Write a " OUTPUT_SUFFIXES " file", .letter = 'o'},
        {"format", OPTION_TEXT, &to.format, "pb: fill the folder after -o with output_N.pb"},
        {"json", OPTION_SWITCH, &to.as_json, "Print JSON, even on a terminal"},
        {"text", OPTION_SWITCH, &to.as_text, "Print a report for people, even into a pipe"},
        {"steps", OPTION_COUNT, &keys.steps, "Invoke a model this many times, keeping its state", 1,
         INT32_MAX},
        {"seed", OPTION_COUNT, &keys.seed, "Draw a model's missing inputs from this seed", 0,
         INT64_MAX},
        {"strict", OPTION_SWITCH, &keys.is_strict,
         "Count a model's inherited and reshaped differences as mismatches"},
        {"models", OPTION_TEXT, &models, "The folder of a model that a case names",
         .has_variable = true},
        threads_option(&threads),
        progress_option(&progress),
        {0},
    };
    api_env env;
    const cli_command described = {
        self->name,          OPERANDS,
        self->summary,       details,
        .takes_words = true, .is_like = strcmp(self->name, "run") == 0 ? NULL : "run"};
    cli_operands operands = parse_options(&described, argc, argv, options, &env);
    if (operands.count == 0)
        return complain("%s takes a case file, an operator or a model; see opserve %s --help",
                        self->name, self->name);
    if (to.format && (strcmp(to.format, "pb") != 0 || !to.path))
        return complain(
            "--format takes only pb, with a folder after -o; a file's name tells its format");
    const bool extracts_file = strcmp(self->name, "extract") == 0 && is_extracted_file(to.path);
    if (!extracts_file && !to.format && to.path && format_of_name(to.path) == FORMAT_UNKNOWN &&
        !has_suffix(to.path, NAMES(".json")) && !is_report_file(to.path))
        return complain("-o %s does not tell the format; end it with " OUTPUT_SUFFIXES, to.path);

    arena memory;
    api_ctx api;
    begin_work(&api, &env, &memory, threads);
    api_case c;
    api_reply reply = {&api.op, .is_sent_as_json = !to.path && !to.as_text};
    const char *range = extracts_file ? take_range_word(&operands) : NULL;
    bool done = read_operands(&api, operands, keys_of(&keys), &c);
    c.wants_binary = false;
    done = done && open_models(&api.op, &c, models, &env);
    const api_case asked = c;
    progress_start(&progress, self->name, "nodes");
    count_nodes_in(&progress.count);
    if (done && extracts_file)
        done = write_extracted_file(&api, &c, range, to.path) || form_explain(&api.op, &c);
    else if (done)
        done = verb_answer(&api, verb_find(self->name), &c, &reply) || form_explain(&api.op, &c);
    count_nodes_in(NULL);
    progress_stop(&progress);
    if (done && !to.format && is_report_file(to.path))
        done = write_report_file(&api, self->name, &asked, &reply, to.path);
    else if (done && !extracts_file)
        done = deliver(self->name, &reply, &to);
    const int status = end_work(&api, done, &reply);
    store_close(env.models);
    return status;
}

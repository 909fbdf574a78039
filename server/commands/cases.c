#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/codecs/json_fields.h"
#include "api/codecs/tensor_file.h"
#include "api/reports/c_header.h"
#include "server/command.h"
#include "server/progress.h"
#include "server/suites/case_folders.h"
#include "server/suites/entries.h"
#include "server/suites/layers.h"

typedef enum { AS_LINES, AS_JSON, AS_HEADER, AS_NPY, AS_RAW, AS_MODEL } suite_format;

typedef struct {
    size_t seed, count, opset, max_size, max_elements;
    const char *arithmetic, *datatypes, *output_datatypes, *exclude, *rank, *format, *name, *output;
} case_flags;

typedef struct {
    suite_request request;
    const layer_suite *layers; /* NULL if the cases are drawn */
    progress_line progress;
} case_source;

/* The list is written a case at a time, so its brackets and commas are too. */
static bool add_to_list(byte_chain *out, const suite_request *request, size_t index,
                        const generated_case *c, const char *id)
{
    byte_chain line = {out->ctx};
    const char *text = generated_case_line(&line, c, id) ? chain_join(&line) : NULL;
    if (!text)
        return false;
    chain_text(out, index == 0 ? "{\"cases\": [\n" : "");
    chain_attach(out, text, line.size - strlen("\n"));
    chain_text(out, index + 1 < request->count ? ",\n" : "\n]}\n");
    return true;
}

/* `root` is NULL unless each case also gets a folder there. */
static bool write_next(op_ctx *ctx, case_source *source, suite_format format,
                       const file_draft *file, const char *root)
{
    suite_request *request = &source->request;
    size_t index = request->suite.next;
    byte_chain out = {ctx};
    generated_case c;
    const char *id;
    if (source->layers ? !layer_suite_next(ctx, source->layers, request, &c, &id)
                       : !suite_request_next(ctx, request, &c, &id))
        return false;
    if (format == AS_HEADER) {
        if (index == 0)
            c_header_start(&out, request);
        if (!c_header_case(&out, request, index, &c, id))
            return false;
        if (index + 1 == request->count)
            c_header_end(&out, request);
    } else if (!(format == AS_JSON ? add_to_list(&out, request, index, &c, id)
                                   : generated_case_line(&out, &c, id))) {
        return false;
    }
    return write_chain(&out, file->stream, file->path) &&
           (!root || write_case_folder(&out, root, id, &c.node,
                                       format == AS_RAW ? FORMAT_RAW : FORMAT_NPY)) &&
           (format != AS_MODEL || write_case_model(ctx, root, id, request->suite.op, &c.node));
}

static bool write_list(op_ctx *ctx, case_source *source, suite_format format, const char *path,
                       const char *root)
{
    file_draft file;
    if (!file_draft_open(ctx, path, &file))
        return false;
    ctx->cancelled = &drafts_are_unwanted;
    bool done = true;
    while (done && source->request.suite.next < source->request.count) {
        arena_mark before = ctx->arena->top;
        done = ctx_check_time(ctx) && write_next(ctx, source, format, &file, root);
        arena_rewind(ctx->arena, before);
        source->progress.count.done++;
    }
    return file_draft_close(ctx, &file, done);
}

static bool write_folder(op_ctx *ctx, case_source *source, suite_format format, const char *path)
{
    folder_draft folder;
    if (!folder_draft_open(ctx, path, &folder))
        return false;
    const char *list = ctx_printf(ctx, "%s/" FOLDER_SUITE, folder.draft);
    bool is_whole = list && write_list(ctx, source, format, list, folder.draft);
    ctx->cancelled = NULL; /* clearing the old suite must not stop halfway */
    return folder_draft_close(ctx, &folder, is_whole, remove_generated_cases);
}

static bool write_suite(op_ctx *ctx, case_source *source, const case_flags *flags)
{
    int format = has_suffix(flags->output, NAMES(".h"))      ? AS_HEADER
                 : has_suffix(flags->output, NAMES(".json")) ? AS_JSON
                                                             : AS_LINES;
    if (flags->format &&
        !read_choice(ctx, flags->format, NAMES("jsonl", "json", "c", "npy", "raw", "model"),
                     ERR_UNSUPPORTED, "--format", &format))
        return false;
    if (format < AS_NPY)
        return write_list(ctx, source, (suite_format)format, flags->output, NULL);
    if (!flags->output)
        return fail(ctx, ERR_MALFORMED, "", "--format %s fills a folder; name one after -o",
                    flags->format);
    return write_folder(ctx, source, (suite_format)format, flags->output);
}

static bool add_ranks(op_ctx *ctx, json_t *root, const char *text)
{
    const char *range = strlen(text) == 3 && text[1] == '-' ? text + 2 : text;
    if (strspn(text, "0123456789") != 1 || strspn(range, "0123456789") != 1 || range[1])
        return fail(ctx, ERR_MALFORMED, "", "--rank is %s; give a rank such as 4, or ranks as 2-4",
                    quoted(text).text);
    json_object_update(root,
                       json_pack("{si si}", "min_rank", *text - '0', "max_rank", *range - '0'));
    return true;
}

static json_t *split_at_commas(op_ctx *ctx, const char *text)
{
    json_t *list = json_array();
    for (const char *end = text; end; text = end ? end + 1 : NULL) {
        end = strchr(text, ',');
        const char *item = ctx_string(ctx, text, end ? (size_t)(end - text) : strlen(text));
        json_array_append_new(list, item ? json_printable(ctx, item) : NULL);
    }
    return list;
}

/* An item that is no number stays text, for the request's reader to refuse. */
static json_t *read_sizes(op_ctx *ctx, const char *text)
{
    json_t *list = *text ? split_at_commas(ctx, text) : json_array();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        char *end;
        long long size = strtoll(item, &end, 10);
        if (end > item && !*end)
            json_array_set_new(list, i, json_integer(size));
    }
    return list;
}

static bool add_words(op_ctx *ctx, json_t *root, cli_operands words)
{
    json_t *attributes = json_object(), *shapes = json_object();
    json_object_set_new(root, "attributes", attributes);
    json_object_set_new(root, "shapes", shapes);
    for (size_t i = 1; i < words.count; i++) {
        char *name = words.words[i], *equals = strchr(name, '=');
        if (!equals)
            return fail(ctx, ERR_MALFORMED, "",
                        "%s follows the operator; fix an attribute as NAME=VALUE, or a shape as "
                        "INPUT.shape=1,8,8,3",
                        quoted(name).text);
        *equals = '\0';
        make_printable(name);
        char *dot = strrchr(name, '.');
        if (dot && strcmp(dot, ".shape") == 0) {
            *dot = '\0';
            json_object_set_new(shapes, name, read_sizes(ctx, equals + 1));
        } else {
            json_object_set_new(attributes, name, json_printable(ctx, equals + 1));
        }
    }
    return true;
}

static json_t *arithmetic_flag_json(op_ctx *ctx, const char *text)
{
    json_t *custom = *text == '{' ? json_loads(text, 0, NULL) : NULL;
    return custom ? custom : json_printable(ctx, text);
}

/* The flags become the document that the HTTP route takes, so that one reader checks both. */
static bool read_request(api_ctx *api, const case_flags *f, cli_operands words,
                         suite_request *request)
{
    op_ctx *ctx = &api->op;
    json_t *root =
        json_pack("{so sI sI so so so*}", "op", json_printable(ctx, words.words[0]), "seed",
                  (json_int_t)f->seed, "count",
                  (json_int_t)(f->count == NOT_GIVEN ? DEFAULT_CASE_COUNT : f->count), "arithmetic",
                  arithmetic_flag_json(ctx, f->arithmetic), "name", json_printable(ctx, f->name),
                  "datatypes", f->datatypes ? split_at_commas(ctx, f->datatypes) : NULL);
    const struct {
        const char *key;
        size_t value;
    } numbers[] = {
        {"opset", f->opset}, {"max_size", f->max_size}, {"max_elements", f->max_elements}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i].value > 0)
            json_object_set_new(root, numbers[i].key, json_integer((json_int_t)numbers[i].value));
    if (f->output_datatypes)
        json_object_set_new(root, "output_datatypes", split_at_commas(ctx, f->output_datatypes));
    if (f->exclude)
        json_object_set_new(root, "exclude", split_at_commas(ctx, f->exclude));
    return (!f->rank || add_ranks(ctx, root, f->rank)) && add_words(ctx, root, words) &&
           ctx_check_memory(ctx) && suite_request_read(api, &(json_document){root}, request);
}

static bool check_no_flag_is_word(op_ctx *ctx, const suite_request *request,
                                  const cli_option *options)
{
    const case_constraints *fixed = &request->suite.constraints;
    const attr_def *known = registry_default(request->suite.op)->attrs;
    for (; options->name; options++)
        for (size_t i = 0; i < fixed->attr_count; i++)
            if (strcmp(fixed->attrs[i].name, options->name) == 0 &&
                !attr_find(known, options->name))
                return fail(ctx, ERR_MALFORMED, "", "%s is a flag here; write --%s VALUE",
                            options->name, options->name);
    return true;
}

static bool read_layers(api_ctx *api, const case_flags *f, cli_operands words,
                        suite_request *request, layer_suite *layers)
{
    op_ctx *ctx = &api->op;
    if (f->opset || f->max_size || f->max_elements || f->datatypes || f->output_datatypes ||
        f->exclude || f->rank)
        return fail(
            ctx, ERR_MALFORMED, "",
            "a model's layers have their own datatypes, shapes and opset; leave those flags "
            "out");
    *request = (suite_request){.suite.seed = f->seed, .count = f->count, .name = f->name};
    return check_suite_name(ctx, f->name) &&
           read_arithmetic(ctx, arithmetic_flag_json(ctx, f->arithmetic),
                           &request->suite.constraints.arithmetic) &&
           layer_suite_open(api, words, request, layers);
}

static int run(const cli_command *self, int argc, char **argv)
{
    case_flags f = {.count = NOT_GIVEN, .arithmetic = "reference", .name = "opserve"};
    case_source source = {0};
    const cli_option options[] = {
        {"seed", OPTION_COUNT, &f.seed, "The same seed gives the same suite", 0, INT64_MAX},
        {"count", OPTION_COUNT, &f.count, "How many cases [20, or all of a model's layers]", 1,
         INT64_MAX},
        {"arithmetic", OPTION_TEXT, &f.arithmetic, "Whose rounding the outputs follow"},
        {"opset", OPTION_COUNT, &f.opset, "One ONNX opset for all cases", 1, INT32_MAX},
        {"datatype", OPTION_TEXT, &f.datatypes, "Of the first input, such as INT8,UINT8"},
        {"output-datatype", OPTION_TEXT, &f.output_datatypes, "Of the first output, such as INT8"},
        {"exclude", OPTION_TEXT, &f.exclude, "What the kernel lacks: broadcasting, groups or both"},
        {"rank", OPTION_TEXT, &f.rank, "Of the first input, such as 4 or 2-4"},
        {"max-size", OPTION_COUNT, &f.max_size, "The longest axis of an input", 1, MAX_CASE_AXIS},
        {"max-elements", OPTION_COUNT, &f.max_elements, "The largest tensor", 1, INT64_MAX},
        {"format", OPTION_TEXT, &f.format,
         "jsonl, json, c (a header), or npy, raw or model (a folder)"},
        {"name", OPTION_TEXT, &f.name, "What the names in a C header start with"},
        {"output", OPTION_TEXT, &f.output, "The file or folder to write", .letter = 'o'},
        {"out", OPTION_TEXT, &f.output}, /* as a prefix alone, it could mean --output-datatype */
        progress_option(&source.progress),
        {0},
    };
    api_env env;
    cli_operands words = parse_options(self, argc, argv, options, &env);
    if (words.count == 0)
        return complain("cases takes an operator or a model; opserve ops lists the operators");
    arena memory;
    api_ctx api;
    layer_suite layers;
    source.layers = names_a_model(words) ? &layers : NULL;
    arena_init(&memory, NULL, env.limits.max_request_memory);
    api_begin(&api, &env, &memory);
    bool done = source.layers ? read_layers(&api, &f, words, &source.request, &layers)
                              : read_request(&api, &f, words, &source.request) &&
                                    check_no_flag_is_word(&api.op, &source.request, options);
    source.progress.count.total = source.request.count;
    if (done && (f.output || !isatty(STDOUT_FILENO)))
        progress_start(&source.progress, self->name, "cases");
    done = done && write_suite(&api.op, &source, &f);
    progress_stop(&source.progress);
    arena_release(&memory);
    return done ? EXIT_SUCCESS : complain_of(&api.op.error);
}

const cli_command command_cases = {
    "cases",
    "OP [ATTRIBUTE=VALUE...] [INPUT.shape=SIZES...] | [OP] MODEL [INPUT...]",
    "Generate a suite of cases with their expected outputs",
    "  opserve cases tflite.ADD --datatype INT8 --count 200 -o suite.jsonl\n"
    "  opserve cases tflite.CONV_2D padding=SAME --max-elements 2000 -o suite.h\n"
    "  opserve cases onnx.Add --format npy -o suite\n"
    "  opserve cases tflite.CONV_2D model.tflite -o layers.h    that model's own layers\n",
    run,
    .takes_words = true};

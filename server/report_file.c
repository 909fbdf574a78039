/* The keys are those of `Findings` in api/web/types.d.ts. */
#include "server/report_file.h"

#include <string.h>

#include "api/codecs/json_fields.h"
#include "api/codecs/json_writer.h"
#include "api/codecs/tensor_file.h"
#include "api/web_files.h"
#include "server/command.h"
#include "server/files.h"

#define TEXT_PLACE "{{text}}"
#define FINDINGS_PLACE "{{findings}}"

bool is_report_file(const char *path)
{
    return path && has_suffix(path, NAMES(".html", ".htm"));
}

static json_t *keys_of(const api_case *c, const char *const *names)
{
    json_t *keys = json_object();
    for (const char *const *name = names; *name; name++)
        if (json_field(c->root, *name))
            json_object_set(keys, *name, json_field(c->root, *name));
    return keys;
}

/* `source` is a case with nothing but the model. NULL on failure. */
static json_t *subject_of(api_ctx *api, api_case source)
{
    api_case for_shapes = source;
    for_shapes.root = json_copy(source.root);
    api_reply described = {&api->op}, inferred = {&api->op};
    if (!ctx_check_memory(&api->op) || !verb_answer(api, verb_find("inspect"), &source, &described))
        return NULL;
    json_object_del(described.root, "text");
    /* A model with a node that cannot run is drawn with the shapes that its file declares. */
    const bool is_inferred = verb_answer(api, verb_find("shapes"), &for_shapes, &inferred);
    if (!is_inferred && ctx_is_exhausted(&api->op))
        return NULL;
    return json_pack("{sO sO}", "model", described.root, "inferred",
                     is_inferred ? json_object_get(inferred.root, "tensors") : json_array());
}

static bool add_subjects(api_ctx *api, const api_case *asked, const json_t *answer,
                         json_t *findings)
{
    json_t *subject = subject_of(
        api, (api_case){keys_of(asked, NAMES("signature")), .model = asked->model,
                        .model_file = asked->model_file, .model_path = asked->model_path});
    json_object_set_new(findings, "subject", subject);
    const char *reference = json_string_value(json_object_get(answer, "reference"));
    if (!subject || !reference)
        return subject != NULL;
    subject = subject_of(
        api, (api_case){json_object(), .model = asked->reference_file.bytes ? NULL : reference,
                        .model_file = asked->reference_file, .model_path = asked->reference_path});
    json_object_set_new(findings, "reference", subject);
    return subject != NULL;
}

static void write_as_text(byte_chain *out, const char *text)
{
    for (const char *letter = text; *letter; letter++)
        if (*letter == '&' || *letter == '<')
            chain_text(out, *letter == '&' ? "&amp;" : "&lt;");
        else
            chain_write(out, letter, 1);
}

/* In JSON a < stands only in a string. Escaped, it can start no tag that would end the script. */
static void write_as_script(byte_chain *out, const char *json)
{
    for (const char *bracket; (bracket = strchr(json, '<')); json = bracket + 1) {
        chain_attach(out, json, (size_t)(bracket - json));
        chain_text(out, "\\u003c");
    }
    chain_attach(out, json, strlen(json));
}

static bool write_page(op_ctx *ctx, const char *text, json_t *findings, const char *path)
{
    byte_chain document = {ctx}, out = {ctx};
    const char *json = ctx_check_memory(ctx) && json_write(&document, findings, false)
                           ? chain_join(&document)
                           : NULL;
    if (!json)
        return false;
    const char *page = web_file_find("report.html")->bytes.bytes;
    const char *text_place = strstr(page, TEXT_PLACE), *middle = text_place + strlen(TEXT_PLACE);
    const char *findings_place = strstr(middle, FINDINGS_PLACE);
    chain_attach(&out, page, (size_t)(text_place - page));
    write_as_text(&out, text ? text : "");
    chain_attach(&out, middle, (size_t)(findings_place - middle));
    write_as_script(&out, json);
    chain_text(&out, findings_place + strlen(FINDINGS_PLACE));
    return ctx_check_memory(ctx) && write_file(&out, path);
}

bool write_report_file(api_ctx *api, const char *verb, const api_case *asked, api_reply *reply,
                       const char *path)
{
    const bool has_model = asked->model || asked->model_file.bytes;
    if (!is_among(verb, has_model ? NAMES("compare", "diff", "inspect") : NAMES("compare")))
        return fail(&api->op, ERR_UNSUPPORTED, "",
                    "an HTML report is for compare, or for diff or inspect of a model; name a "
                    ".json file after -o");
    print_notes(reply, NULL);
    json_t *answer = strcmp(verb, "inspect") == 0 ? json_object() : json_copy(reply->root);
    json_object_del(answer, "text");
    json_t *settings = keys_of(asked, NAMES("arithmetic", "arithmetics", "seed", "tolerance",
                                            "steps", "signature", "strict"));
    json_t *findings = json_pack("{ss so so}", "verb", verb, "reply", answer, "settings", settings);
    return (!has_model || add_subjects(api, asked, answer, findings)) &&
           write_page(&api->op, json_string_value(json_object_get(reply->root, "text")), findings,
                      path);
}

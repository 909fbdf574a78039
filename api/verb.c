#include "api/verb.h"

#include <string.h>

#include "api/case/file.h"
#include "api/case/profile.h"
#include "api/codecs/notes.h"
#include "api/models/two_models.h"

#define ENTRY(file) extern const api_verb verbs_##file[];
#include "generated/verbs.inc"
#undef ENTRY

static const api_verb *const files[] = {
#define ENTRY(file) verbs_##file,
#include "generated/verbs.inc"
#undef ENTRY
};

static const api_verb *entry(const char *name, bool for_models, bool has_reference, size_t skip)
{
    for (size_t i = 0; i < COUNT_OF(files); i++)
        for (const api_verb *verb = files[i]; verb->name; verb++)
            if (verb->is_for_models == for_models && verb->takes_reference == has_reference &&
                (!name || strcmp(name, verb->name) == 0) && skip-- == 0)
                return verb;
    return NULL;
}

const api_verb *verb_at(size_t index)
{
    return entry(NULL, false, false, index);
}

const api_verb *verb_find(const char *name)
{
    return entry(name, false, false, 0);
}

static void note_readings(api_reply *reply, const case_tensor *tensors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *note = case_tensor_note(reply->ctx, &tensors[i]);
        if (note)
            reply_note(reply, note);
    }
}

bool verb_answer(api_ctx *api, const api_verb *verb, api_case *c, api_reply *reply)
{
    const char *name = verb->name;
    const bool has_reference = case_has_reference(c);
    const api_verb *chosen =
        c->model || c->model_file.bytes ? entry(name, true, has_reference, 0) : verb;
    if (has_reference && (!chosen || !chosen->takes_reference))
        return fail(&api->op, ERR_MALFORMED, "/reference",
                    "only compare takes two models, the reference and then the model; keep one");
    if (!chosen)
        return fail(&api->op, ERR_UNSUPPORTED, "/model", "%s takes an operator, not a model", name);
    reply->is_binary = c->wants_binary;
    if (!chosen->answer(api, c, reply))
        return false;
    note_readings(reply, c->inputs, c->input_count);
    note_readings(reply, c->outputs, c->output_count);
    if (c->profile)
        note_profile(reply, c);
    return ctx_check_memory(&api->op);
}

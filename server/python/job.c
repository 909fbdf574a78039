#include "server/python/job.h"

#include <stdlib.h>

#include "api/http/http.h"

static bool keep_reply(visit *v, python_job *job, byte_span json, const byte_span *tensors,
                       size_t count)
{
    job->kept = calloc(1 + count, sizeof *job->kept);
    for (size_t i = 0; job->kept && i <= count; i++) {
        job->kept[i] = visit_keep(v, i == 0 ? json : tensors[i - 1]);
        if (!job->kept[i].block)
            break;
        job->kept_count++;
    }
    return job->kept_count == 1 + count || fail_no_memory(&v->api.op);
}

bool answer_verb(visit *v, python_job *job)
{
    api_reply reply = {&v->api.op};
    byte_span json;
    return json_document_read(&v->api, job->text, 1, &job->request.document) &&
           local_answer(&v->api, &job->request, &reply) &&
           (json.bytes = local_reply_json(&reply, &json.size)) &&
           keep_reply(v, job, json, reply.trailing, reply.trailing_count);
}

static const char *no_header(void *connection, const char *name)
{
    return NULL;
}

bool answer_route(visit *v, python_job *job)
{
    const http_request request = {job->text.size > 0 ? "POST" : "GET", job->path, no_header,
                                  .body = job->text};
    http_response response;
    http_handle(&v->api, &request, &response);
    if (response.error != ERR_NONE)
        return false;
    byte_chain body = {&v->api.op};
    for (size_t i = 0; i < response.part_count; i++)
        chain_attach(&body, response.parts[i].bytes, response.parts[i].size);
    const char *json = chain_join(&body);
    return ctx_check_memory(&v->api.op) &&
           keep_reply(v, job, (byte_span){json, body.size}, NULL, 0);
}

bool open_engine(visit *v, python_job *job)
{
    return (job->opened = engine_open(&v->api, job->text)) != NULL;
}

bool open_model(visit *v, python_job *job)
{
    return (job->opened = model_open(&v->api, job->path, job->text)) != NULL;
}

void job_run(python_job *job, int (*should_stop)(void *argument), void *argument)
{
    visit v;
    const bool may_work = visit_begin(&v, job->engine);
    if (should_stop)
        visit_allow_stopping(&v, should_stop, argument);
    job->is_done = may_work && job->work(&v, job);
    if (!job->is_done) {
        http_response refusal;
        job->error = visit_error(&v);
        http_refuse(&job->error, "", &refusal);
        job->status = refusal.status;
    }
    arena_release(&v.memory);
    visit_end(&v);
}

#include "server/form.h"

#include <microhttpd.h>
#include <string.h>

#include "api/codecs/growth.h"
#include "ops/core/phrase.h"

/* The post processor moves its whole buffer for each line, so a small one bounds that cost. */
enum { BUFFER_SIZE = 16 << 10, SLICE = 4 * BUFFER_SIZE, PART_ALIGNMENT = 16 };

typedef struct {
    api_ctx *api;
    form_parts *form;
    size_t names_size;
    /* A part's headers are longer than its padding, so `next` trails what the post processor has
     * read. Whatever the body holds, it stays below `fed`. */
    char *next;
    const char *fed;
    bool has_failed;
} collector;

static bool refuse_form(op_ctx *ctx, const char *problem)
{
    return fail(ctx, ERR_MALFORMED, "", "the multipart body %s", problem);
}

static bool add_part(collector *c, const char *name, const char *file_name)
{
    op_ctx *ctx = &c->api->op;
    form_parts *form = c->form;
    size_t limit = c->api->env->limits.max_json_size;
    c->names_size += sizeof(form_part) + strlen(name) + (file_name ? strlen(file_name) : 0);
    if (c->names_size > limit)
        return fail(ctx, ERR_TOO_LARGE, "",
                    "the names of the parts pass the limit of %s; send fewer, or raise "
                    "--max-json-size",
                    bytes_phrase(limit).text);
    form->parts = with_room_for_one(ctx, form->parts, form->count, sizeof(form_part));
    if (!form->parts)
        return false;
    size_t padding = -(uintptr_t)c->next % PART_ALIGNMENT;
    c->next += padding <= (size_t)(c->fed - c->next) ? padding : 0;
    form->parts[form->count++] =
        (form_part){ctx_string(ctx, name, strlen(name)),
                    {c->next, 0},
                    file_name ? ctx_string(ctx, file_name, strlen(file_name)) : NULL};
    return ctx_check_memory(ctx);
}

static bool add_bytes(collector *c, const char *name, const char *file_name, uint64_t offset,
                      byte_span bytes)
{
    if (!name)
        return refuse_form(&c->api->op, "has a part with no name; give each name=\"...\", quoted");
    /* A part may be announced with no bytes, and then begin again at offset 0. */
    const form_part *last = c->form->count > 0 ? &c->form->parts[c->form->count - 1] : NULL;
    bool goes_on = last && (offset > 0 || (last->value.size == 0 && strcmp(last->name, name) == 0));
    if (!goes_on && !add_part(c, name, file_name))
        return false;
    if (bytes.size > (size_t)(c->fed - c->next))
        return refuse_form(&c->api->op, "nests its parts; send each at the top level");
    c->next = mempcpy(c->next, bytes.bytes, bytes.size);
    c->form->parts[c->form->count - 1].value.size += bytes.size;
    return true;
}

static enum MHD_Result collect(void *state, enum MHD_ValueKind kind, const char *name,
                               const char *file_name, const char *content_type,
                               const char *transfer_encoding, const char *bytes, uint64_t offset,
                               size_t size)
{
    collector *c = state;
    c->has_failed = !add_bytes(c, name, file_name, offset, (byte_span){bytes, size});
    return c->has_failed ? MHD_NO : MHD_YES;
}

/* libmicrohttpd takes all that follows "boundary=" for the boundary, "; charset=UTF-8" too. The
 * header lies in the connection's own buffer, so the rest is hidden while it looks. */
static struct MHD_PostProcessor *start_processor(struct MHD_Connection *connection, collector *c)
{
    const char *type =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_TYPE);
    const char *boundary = strstr(type, "boundary=");
    char *rest = boundary ? strchr(boundary, ';') : NULL;
    if (rest)
        *rest = '\0';
    struct MHD_PostProcessor *processor =
        MHD_create_post_processor(connection, BUFFER_SIZE, collect, c);
    if (rest)
        *rest = ';';
    return processor;
}

/* A browser sends a file input that was left empty as a file with no name and no bytes. */
static void drop_empty_inputs(form_parts *form)
{
    size_t kept = 0;
    for (const form_part *part = form->parts; part < form->parts + form->count; part++)
        if (!part->file_name || *part->file_name || part->value.size > 0)
            form->parts[kept++] = *part;
    form->count = kept;
}

bool read_multipart(api_ctx *api, void *connection, byte_span body, form_parts *parts)
{
    *parts = (form_parts){0};
    collector c = {api, parts, .next = (char *)body.bytes, .fed = body.bytes};
    struct MHD_PostProcessor *processor = start_processor(connection, &c);
    if (!processor)
        return refuse_form(&api->op, "has no boundary; let the client set Content-Type itself");
    bool is_well_formed = true;
    for (size_t at = 0; is_well_formed && !c.has_failed && at < body.size; at += SLICE) {
        size_t size = body.size - at < SLICE ? body.size - at : SLICE;
        c.fed = body.bytes + at + size;
        is_well_formed = MHD_post_process(processor, body.bytes + at, size) == MHD_YES;
        c.has_failed = c.has_failed || !ctx_check_time(&api->op);
    }
    /* Only this result shows that the body ended early. */
    is_well_formed &= MHD_destroy_post_processor(processor) == MHD_YES;
    if (c.has_failed)
        return false;
    if (!is_well_formed || parts->count == 0)
        return refuse_form(&api->op,
                           "is truncated, or does not match the boundary in Content-Type");
    drop_empty_inputs(parts);
    return true;
}

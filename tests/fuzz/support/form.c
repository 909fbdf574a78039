#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/fuzz/support/fuzz.h"

#define FORM_TYPE "multipart/form-data; boundary=" FUZZ_BOUNDARY

static struct MHD_Connection *connection;

static enum MHD_Result keep_connection(void *unused, struct MHD_Connection *http, const char *path,
                                       const char *method, const char *version, const char *upload,
                                       size_t *upload_size, void **context)
{
    connection = http;
    return MHD_YES;
}

/* libmicrohttpd parses forms only for a connection, so one is left waiting for its body. */
void *fuzz_form_connection(void)
{
    static const char head[] =
        "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\nContent-Type: " FORM_TYPE "\r\n\r\n";
    static struct MHD_Daemon *daemon;
    if (daemon)
        return connection;
    daemon = MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL,
                              keep_connection, NULL, MHD_OPTION_END);
    int ends[2];
    struct sockaddr_un address = {AF_UNIX};
    if (!daemon || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
        write(ends[0], head, strlen(head)) < 0 ||
        MHD_add_connection(daemon, ends[1], (struct sockaddr *)&address, sizeof address) != MHD_YES)
        abort();
    while (!connection)
        MHD_run(daemon);
    return connection;
}

void fuzz_post_form(const char *path, const char *accept, byte_span body)
{
    fuzz_serve(&(fuzz_request){
        "POST", path, {{"Content-Type", FORM_TYPE}, {accept ? "Accept" : NULL, accept}}, body});
}

void fuzz_post_parts(const char *path, const fuzz_part *parts, size_t count)
{
    char *body;
    size_t size;
    FILE *out = open_memstream(&body, &size);
    for (const fuzz_part *part = parts; part < parts + count; part++) {
        fprintf(out, "--" FUZZ_BOUNDARY "\r\nContent-Disposition: form-data; name=\"%s\"",
                part->name);
        if (part->file_name)
            fprintf(out, "; filename=\"%s\"", part->file_name);
        fputs("\r\n\r\n", out);
        fwrite(part->content.bytes, 1, part->content.size, out);
        fputs("\r\n", out);
    }
    fputs("--" FUZZ_BOUNDARY "--\r\n", out);
    fclose(out);
    fuzz_post_form(path, NULL, (byte_span){body, size});
    free(body);
}

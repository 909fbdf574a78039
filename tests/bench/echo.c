/* The ceiling: libmicrohttpd alone, sending each body back from a buffer that it reuses.
 *   bench_echo PORT */
#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *bytes;
    size_t size, room;
} buffer;

static void track(void *unused, struct MHD_Connection *connection, void **own,
                  enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        *own = calloc(1, sizeof(buffer));
    } else {
        free(((buffer *)*own)->bytes);
        free(*own);
    }
}

static enum MHD_Result echo(void *unused, struct MHD_Connection *connection, const char *path,
                            const char *method, const char *version, const char *upload,
                            size_t *upload_size, void **request)
{
    buffer *body = *request;
    if (!body) {
        *request = body =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
        const char *length =
            MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
        size_t size = length ? strtoul(length, NULL, 10) : 0;
        if (size > body->room) {
            free(body->bytes);
            *body = (buffer){malloc(size), 0, size};
        }
        body->size = 0;
        return MHD_YES;
    }
    if (*upload_size > body->room - body->size)
        return MHD_NO;
    if (*upload_size > 0) {
        memcpy(body->bytes + body->size, upload, *upload_size);
        body->size += *upload_size;
        *upload_size = 0;
        return MHD_YES;
    }
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body->size, body->bytes, MHD_RESPMEM_PERSISTENT);
    enum MHD_Result queued = MHD_queue_response(connection, MHD_HTTP_OK, response);
    MHD_destroy_response(response);
    return queued;
}

int main(int argc, char **argv)
{
    uint16_t port = argc == 2 ? (uint16_t)strtoul(argv[1], NULL, 10) : 0;
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_EPOLL, port, NULL, NULL, echo, NULL, MHD_OPTION_SOCK_ADDR,
                         &address, MHD_OPTION_NOTIFY_CONNECTION, track, NULL,
                         MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)64 << 10, MHD_OPTION_END);
    while (daemon && MHD_run_wait(daemon, -1) == MHD_YES)
        continue;
    return EXIT_FAILURE;
}

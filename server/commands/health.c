#include <errno.h>
#include <gnutls/gnutls.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ops/core/phrase.h"
#include "server/command.h"
#include "server/net/service.h"

enum { TIMEOUT_SECONDS = 3, REPLY_SIZE = 1024 };

static const char question[] =
    "GET /v2/health/ready HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";

/* Linux takes 0.0.0.0 and :: for this machine, so the server's own --host serves. */
static int connect_to(const char *host, size_t port)
{
    phrase port_text = {0};
    phrase_add(&port_text, "%zu", port);
    struct addrinfo *addresses, hints = {.ai_socktype = SOCK_STREAM};
    if (getaddrinfo(host, port_text.text, &hints, &addresses) != 0) {
        errno = EHOSTUNREACH;
        return -1;
    }
    struct timeval timeout = {TIMEOUT_SECONDS};
    int fd = -1;
    for (const struct addrinfo *a = addresses; a && fd < 0; a = a->ai_next) {
        fd = socket(a->ai_family, SOCK_STREAM, 0);
        if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) != 0 ||
                        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0 ||
                        connect(fd, a->ai_addr, a->ai_addrlen) != 0)) {
            close(fd);
            fd = -1;
        }
    }
    freeaddrinfo(addresses);
    return fd;
}

static bool ask_plainly(int fd, char *reply)
{
    return send(fd, question, strlen(question), 0) > 0 &&
           recv(fd, reply, REPLY_SIZE - 1, MSG_WAITALL) > 0;
}

/* The question holds no secret, so the certificate goes unchecked. */
static bool ask_over_tls(int fd, char *reply)
{
    gnutls_session_t session;
    gnutls_certificate_credentials_t credentials = NULL;
    if (gnutls_init(&session, GNUTLS_CLIENT | GNUTLS_NO_TICKETS) < 0)
        return false;
    gnutls_transport_set_int(session, fd);
    gnutls_handshake_set_timeout(session, 1000 * TIMEOUT_SECONDS);
    bool is_answered = gnutls_certificate_allocate_credentials(&credentials) == 0 &&
                       gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials) == 0 &&
                       gnutls_set_default_priority(session) == 0 &&
                       gnutls_handshake(session) == 0 &&
                       gnutls_record_send(session, question, strlen(question)) > 0 &&
                       gnutls_record_recv(session, reply, REPLY_SIZE - 1) > 0;
    gnutls_deinit(session);
    if (credentials)
        gnutls_certificate_free_credentials(credentials);
    return is_answered;
}

static int run(const cli_command *self, int argc, char **argv)
{
    const char *host = DEFAULT_HOST, *certificate = NULL;
    size_t port = DEFAULT_PORT;
    const cli_option options[] = {
        {"host", OPTION_TEXT, &host, "The server's --host", .has_variable = true},
        {"port", OPTION_COUNT, &port, "The server's --port", 1, 65535, .has_variable = true},
        {"tls-cert", OPTION_TEXT, &certificate, "The server's --tls-cert, if it has one",
         .has_variable = true},
        {0},
    };
    if (parse_own_options(self, argc, argv, options).count > 0)
        return complain("health takes only flags; see opserve health --help");
    signal(SIGPIPE, SIG_IGN);
    char reply[REPLY_SIZE] = "";
    int fd = connect_to(host, port);
    if (fd < 0) {
        complain("cannot reach %s port %zu: %s", quoted(host).text, port, strerror(errno));
        return EXIT_FAILURE;
    }
    bool is_answered = certificate ? ask_over_tls(fd, reply) : ask_plainly(fd, reply);
    close(fd);
    if (is_answered && strncmp(reply, "HTTP/1.1 200 ", strlen("HTTP/1.1 200 ")) == 0) {
        puts("ready");
        return EXIT_SUCCESS;
    }
    complain("the server on port %zu %s", port,
             is_answered ? "is not ready" : "gave no answer; give the same --tls-cert as it has");
    return EXIT_FAILURE;
}

const cli_command command_health = {"health", "", "Ask the local server whether it is ready",
                                    "The exit status is 0 if it is, and 1 if not.\n", run};

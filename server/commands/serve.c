#include <stdlib.h>
#include <string.h>

#include "api/models/folder.h"
#include "api/models/store.h"
#include "ops/core/phrase.h"
#include "server/command.h"
#include "server/net/service.h"
#include "server/resources/machine.h"
#include "server/resources/workers.h"

enum { DAY = 24 * 60 * 60, START_MEMORY = 64 << 20, CORES_PER_LOOP = 4 };

/* Leaves `text` alone if there is no path. */
static bool read_text(op_ctx *ctx, const char *flag, const char *path, const char **text)
{
    byte_span contents;
    if (!path)
        return true;
    if (!read_file(ctx, path, &contents))
        return error_prefix(ctx, flag);
    if (memchr(contents.bytes, '\0', contents.size))
        return fail(ctx, ERR_DATA, "", "%s: %s is binary or UTF-16; save it as UTF-8 text", flag,
                    path);
    return (*text = ctx_string(ctx, contents.bytes, contents.size)) != NULL;
}

static bool read_token(op_ctx *ctx, const char *path, const char **token)
{
    static const char space[] = " \t\r\n", byte_order_mark[] = "\xEF\xBB\xBF";
    const char *text = NULL;
    if (!read_text(ctx, "--token-file", path, &text) || !text)
        return !path;
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    text += strspn(text, space);
    size_t size = 0;
    while (text[size] > ' ' && text[size] <= '~')
        size++;
    if (size == 0 || text[size + strspn(text + size, space)])
        return fail(ctx, ERR_DATA, "",
                    "--token-file: %s must hold one word of ASCII, saved as UTF-8; make one with "
                    "openssl rand -hex 32",
                    path);
    return (*token = ctx_string(ctx, text, size)) != NULL;
}

/* Idle blocks stay with it until the process ends. */
static memory_budget budget;

static void report_model(const char *name, const char *problem)
{
    complain("the model %s is not ready: %s", quoted(name).text, problem);
}

static bool evict_plan(void *store)
{
    return store_evict_plan(store);
}

static bool report_notices(op_ctx *ctx, const char *folder)
{
    model_file *file;
    if (!scan_models(ctx, folder, &file))
        return false;
    for (; file; file = file->next)
        if (file->notice)
            complain("the model %s: %s", quoted(file->name).text, file->notice);
    return true;
}

static bool open_models(op_ctx *ctx, const char *folder, bool allows_control, api_env *env)
{
    if (!folder)
        return !allows_control || fail(ctx, ERR_DATA, "", "--allow-model-control needs --models");
    env->model_memory = &budget.for_models;
    env->models = store_open(ctx, env, folder, allows_control, report_model);
    if (!env->models || !report_notices(ctx, folder))
        return error_prefix(ctx, "--models");
    budget.evict = evict_plan;
    budget.evict_owner = env->models;
    return true;
}

static int run(const cli_command *self, int argc, char **argv)
{
    size_t cores = machine_cores();
    service_settings s = {
        .host = DEFAULT_HOST,
        .port = DEFAULT_PORT,
        .threads = cores,
        .loops = smaller(parts_of(cores, CORES_PER_LOOP), MAX_LOOPS),
        .max_memory = machine_memory() / 2,
        .max_idle_memory = 512 << 20,
        .max_connections = 4096,
        .max_queue = 1024,
        .connection_buffer = 64 << 10,
        .receive_timeout = 60,
        .compute_timeout = 60,
        .send_timeout = 60,
        .idle_timeout = 75,
    };
    const char *token_file = NULL, *certificate_file = NULL, *key_file = NULL, *models = NULL;
    bool allows_control = false, maps_models = false;
    cli_option options[] = {
        {"host", OPTION_TEXT, &s.host, "Address to listen on; 0.0.0.0 for all"},
        {"port", OPTION_COUNT, &s.port, "Port to listen on; 0 for any free one", 0, 65535},
        {"threads", OPTION_COUNT, &s.threads, "Threads that compute", 1, MAX_THREADS,
         .machines_default = "one per core"},
        {"loops", OPTION_COUNT, &s.loops, "Threads that serve the network", 1, MAX_LOOPS,
         .machines_default = "by the number of cores"},
        {"always-pool", OPTION_SWITCH, &s.always_pool, "Hand even tiny requests to a worker"},
        {"models", OPTION_TEXT, &models, "Serve the models of this folder"},
        {"allow-model-control", OPTION_SWITCH, &allows_control, "Let clients load and unload them"},
        {"map-models", OPTION_SWITCH, &maps_models, "Map their files, which must then not change"},
        {"token-file", OPTION_TEXT, &token_file, "Require the bearer token in this file"},
        {"tls-cert", OPTION_TEXT, &certificate_file, "Serve HTTPS with this PEM certificate chain"},
        {"tls-key", OPTION_TEXT, &key_file, "The certificate's PEM key"},
        {"no-log", OPTION_SWITCH, &s.no_log, "Print no line per request"},
        {"drain-delay", OPTION_COUNT, &s.drain_delay,
         "Seconds to go on serving, unready, after SIGTERM", 0, DAY},
        {"receive-timeout", OPTION_COUNT, &s.receive_timeout, "Seconds to send a request", 1, DAY},
        {"compute-timeout", OPTION_COUNT, &s.compute_timeout, "Seconds to compute it", 1, DAY},
        {"send-timeout", OPTION_COUNT, &s.send_timeout, "Seconds to read its reply", 1, DAY},
        {"idle-timeout", OPTION_COUNT, &s.idle_timeout, "Seconds between requests", 1, DAY},
        {"max-connections", OPTION_COUNT, &s.max_connections, "Open connections", 1, 1 << 20},
        {"connection-buffer", OPTION_BYTES, &s.connection_buffer,
         "Each one's room for headers and uploads", 8 << 10, 4 << 20},
        {"max-queue", OPTION_COUNT, &s.max_queue, "Requests waiting for a thread", 1},
        {"max-memory", OPTION_BYTES, &s.max_memory, "All requests' and models' memory together",
         16 << 20, (size_t)1 << 48, .machines_default = "half the machine's"},
        {"max-idle-memory", OPTION_BYTES, &s.max_idle_memory, "The part of it kept for reuse"},
        {0},
    };
    for (cli_option *option = options; option->name; option++)
        option->has_variable = true;
    api_env env;
    if (parse_options(self, argc, argv, options, &env).count > 0)
        return complain("serve takes only flags; see opserve serve --help");
    if (!certificate_file != !key_file)
        return complain("give --tls-cert and --tls-key together");

    env.maps_models = maps_models;
    budget_init(&budget, s.max_memory, s.max_idle_memory);
    arena memory;
    arena_init(&memory, NULL, START_MEMORY);
    op_ctx ctx = {.arena = &memory};
    bool is_set_up = read_token(&ctx, token_file, &s.token) &&
                     read_text(&ctx, "--tls-cert", certificate_file, &s.tls_certificate) &&
                     read_text(&ctx, "--tls-key", key_file, &s.tls_key) &&
                     open_models(&ctx, models, allows_control, &env);
    int status = is_set_up ? service_run(&s, &env, &budget)
                           : complain("%s", error_with_flag(&ctx.error).message);
    if (env.models)
        store_close(env.models);
    arena_release(&memory);
    return status;
}

const cli_command command_serve = {"serve", "", "Serve over HTTP until SIGTERM", NULL, run};

#include "server/devices/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "ops/core/phrase.h"

/* Milliseconds between looks at the process. It usually ends just after it closes its streams. */
enum { PAUSE_WHILE_OPEN = 50, PAUSE_ONCE_CLOSED = 1 };

#define NANOSECONDS 1000000000ull

/* Gives 0, or an error's number. */
static int start(char *const *words, int output, pid_t *process)
{
    posix_spawn_file_actions_t streams;
    posix_spawnattr_t settings;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&streams, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, output, STDERR_FILENO);
    posix_spawnattr_init(&settings);
    posix_spawnattr_setflags(&settings, POSIX_SPAWN_SETPGROUP);
    const int error = posix_spawnp(process, words[0], &streams, &settings, words, environ);
    posix_spawnattr_destroy(&settings);
    posix_spawn_file_actions_destroy(&streams);
    return error;
}

/* Waits up to `pause` for more output. False if none came. */
static bool read_more(struct pollfd *stream, int pause, char *kept)
{
    char fresh[KEPT_OUTPUT];
    if (poll(stream, 1, pause) <= 0)
        return false;
    const ssize_t size = read(stream->fd, fresh, sizeof fresh);
    if (size <= 0) {
        stream->fd = -1; /* which poll passes over */
        return false;
    }
    const size_t old = strlen(kept), staying = smaller(old, KEPT_OUTPUT - (size_t)size);
    memmove(kept, kept + old - staying, staying);
    for (size_t i = 0; i < (size_t)size; i++)
        kept[staying + i] = (char)(fresh[i] ? fresh[i] : ' ');
    kept[staying + (size_t)size] = '\0';
    return true;
}

/* The end of the stream is not waited for: a daemon that the program starts, as adb does, may
 * hold it open. */
static void watch(pid_t process, int output, size_t timeout, const atomic_bool *unwanted,
                  process_result *result)
{
    enum { READS_TO_EMPTY_A_PIPE = 256 };
    const uint64_t deadline = uv_hrtime() + timeout * NANOSECONDS;
    struct pollfd stream = {output, POLLIN};
    int status = 0;
    bool is_late = false;
    while (!is_late && waitpid(process, &status, WNOHANG) == 0) {
        read_more(&stream, stream.fd < 0 ? PAUSE_ONCE_CLOSED : PAUSE_WHILE_OPEN, result->output);
        is_late = *unwanted || uv_hrtime() > deadline;
    }
    if (is_late) {
        kill(-process, SIGKILL);
        waitpid(process, &status, 0);
    }
    for (int i = 0; i < READS_TO_EMPTY_A_PIPE && read_more(&stream, 0, result->output); i++)
        continue;
    result->ending = is_late               ? PROCESS_TIMED_OUT
                     : WIFSIGNALED(status) ? PROCESS_KILLED
                                           : PROCESS_EXITED;
    result->number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

bool run_process(op_ctx *ctx, char *const *words, size_t timeout, const atomic_bool *unwanted,
                 process_result *result)
{
    int ends[2];
    pid_t process;
    *result = (process_result){0};
    /* If whoever started opserve ignores this signal, no exit status would be kept. */
    signal(SIGCHLD, SIG_DFL);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(ctx, ERR_OVERLOADED, "", "cannot make a pipe: %s", strerror(errno));
    const int error = start(words, ends[1], &process);
    close(ends[1]);
    if (error == 0)
        watch(process, ends[0], timeout, unwanted, result);
    close(ends[0]);
    return error == 0 || fail(ctx, ERR_NOT_FOUND, "", "cannot start %s: %s", quoted(words[0]).text,
                              strerror(error));
}

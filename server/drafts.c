#include "server/drafts.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_NAME ".opserve-draft-"

enum { OPEN_FOLDERS = 8 };

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction former_actions[COUNT_OF(ending_signals)];
static atomic_int caught_signal;
static size_t draft_count;

atomic_bool drafts_are_unwanted;

static void note_signal(int number)
{
    caught_signal = number;
    drafts_are_unwanted = true;
}

/* A second Ctrl-C ends the process at once. A signal that is ignored, as under nohup, stays so. */
static void hold_signals(void)
{
    if (draft_count++ > 0)
        return;
    struct sigaction noting = {.sa_handler = note_signal,
                               .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        sigaction(ending_signals[i], NULL, &former_actions[i]);
        if (former_actions[i].sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &noting, NULL);
    }
}

static void release_signals(void)
{
    if (--draft_count > 0)
        return;
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaction(ending_signals[i], &former_actions[i], NULL);
    if (caught_signal)
        raise(caught_signal);
}

static bool check_wanted(op_ctx *ctx)
{
    return !drafts_are_unwanted || fail(ctx, ERR_DEADLINE, "", "interrupted");
}

bool fail_to_write(op_ctx *ctx, const char *path)
{
    return fail(ctx, ERR_DATA, "", "cannot write %s: %s", path, strerror(errno));
}

/* As it is under the name /dev/stdout, even if the shell has sent that to a file. */
static bool is_standard_output(const struct stat *file)
{
    struct stat own;
    return fstat(STDOUT_FILENO, &own) == 0 && own.st_dev == file->st_dev &&
           own.st_ino == file->st_ino;
}

/* Beside the target, since renaming cannot cross file systems. Leaves errno set if it is NULL. */
static FILE *create_draft(op_ctx *ctx, file_draft *file, mode_t mode)
{
    const char *slash = strrchr(file->target, '/');
    int folder_length = slash ? (int)(slash + 1 - file->target) : 0;
    for (unsigned attempt = 0;; attempt++) {
        const char *name = ctx_printf(ctx, "%.*s" DRAFT_NAME "%d-%u", folder_length, file->target,
                                      getpid(), attempt);
        int descriptor = name ? open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode) : -1;
        if (descriptor >= 0) {
            file->draft = name;
            return fdopen(descriptor, "wb");
        }
        if (!name || errno != EEXIST)
            return NULL;
    }
}

/* Renaming would part a file from its other names and its owner, and needs a writable folder. */
static FILE *create_replacement(op_ctx *ctx, file_draft *file, const struct stat *old)
{
    if (access(file->target, W_OK) != 0)
        return NULL;
    FILE *stream = create_draft(ctx, file, S_IRUSR | S_IWUSR);
    file->copies_over = !stream || old->st_nlink != 1 ||
                        fchown(fileno(stream), old->st_uid, old->st_gid) != 0 ||
                        fchmod(fileno(stream), old->st_mode & ACCESSPERMS) != 0;
    return stream ? stream : tmpfile();
}

/* Follows symbolic links, even to a file that does not exist yet. */
static const char *follow_links(op_ctx *ctx, const char *path)
{
    enum { MOST_LINKS = 40 };
    char next[PATH_MAX];
    for (int i = 0; path && i < MOST_LINKS; i++) {
        int length = (int)readlink(path, next, sizeof next);
        if (length <= 0)
            break;
        const char *slash = *next == '/' ? NULL : strrchr(path, '/');
        path = ctx_printf(ctx, "%.*s%.*s", slash ? (int)(slash + 1 - path) : 0, path, length, next);
    }
    return path;
}

/* A file with no links is one that was handed over as /dev/fd/N. */
static bool is_stream(const struct stat *file)
{
    return !S_ISREG(file->st_mode) || file->st_nlink == 0 || is_standard_output(file);
}

bool would_replace_file(const char *path)
{
    struct stat old;
    return strcmp(path, "-") != 0 && stat(path, &old) == 0 && !is_stream(&old);
}

bool file_draft_open(op_ctx *ctx, const char *path, file_draft *file)
{
    struct stat old;
    bool is_named = path && strcmp(path, "-") != 0, exists = is_named && stat(path, &old) == 0;
    if (is_named && !exists && errno != ENOENT)
        return fail_to_write(ctx, path);
    if (!is_named || (exists && is_standard_output(&old))) {
        *file = (file_draft){stdout, "standard output"};
        return true;
    }
    if (exists && is_stream(&old)) {
        *file = (file_draft){fopen(path, "wb"), path};
        return file->stream || fail_to_write(ctx, path);
    }
    *file = (file_draft){.path = path, .target = follow_links(ctx, path)};
    if (!file->target)
        return false;
    hold_signals();
    file->stream =
        exists ? create_replacement(ctx, file, &old) : create_draft(ctx, file, DEFFILEMODE);
    if (file->stream)
        return true;
    fail_to_write(ctx, path);
    release_signals();
    return false;
}

/* The room is claimed before the first byte changes, so a full disk leaves the old contents. */
static bool copy_over(int draft, const char *target)
{
    off_t size = lseek(draft, 0, SEEK_END), copied = 0;
    int old = open(target, O_WRONLY | O_CLOEXEC);
    if (old < 0)
        return false;
    bool goes_on =
        size == 0 || fallocate(old, FALLOC_FL_KEEP_SIZE, 0, size) == 0 || errno == EOPNOTSUPP;
    while (goes_on && copied < size)
        goes_on = sendfile(old, draft, &copied, (size_t)(size - copied)) > 0;
    goes_on = goes_on && ftruncate(old, size) == 0;
    return close(old) == 0 && goes_on;
}

static bool put_in_place(const file_draft *file)
{
    int draft = fileno(file->stream);
    /* A network file system may report a failed write only when a descriptor is closed. */
    if (close(dup(draft)) != 0)
        return false;
    if (!file->copies_over && rename(file->draft, file->target) == 0)
        return true;
    /* Renaming fails too for a file that is mounted on its own, as in a container. */
    return copy_over(draft, file->target);
}

bool file_draft_close(op_ctx *ctx, file_draft *file, bool is_whole)
{
    is_whole = is_whole && (fflush(file->stream) == 0 || fail_to_write(ctx, file->path));
    if (file->target)
        is_whole =
            is_whole && check_wanted(ctx) && (put_in_place(file) || fail_to_write(ctx, file->path));
    if (file->stream != stdout)
        fclose(file->stream);
    if (file->draft)
        unlink(file->draft);
    if (file->target)
        release_signals();
    return is_whole;
}

bool folder_draft_open(op_ctx *ctx, const char *path, folder_draft *folder)
{
    char *draft = ctx_printf(ctx, "%s/" DRAFT_NAME "XXXXXX", path);
    if (!draft)
        return false;
    hold_signals();
    *folder = (folder_draft){path, draft, .is_new = mkdir(path, ACCESSPERMS) == 0};
    if ((folder->is_new || errno == EEXIST) && mkdtemp(draft))
        return true;
    error_set(ctx, ERR_DATA, "", NULL, "cannot make the folder %s: %s", path, strerror(errno));
    if (folder->is_new)
        rmdir(path);
    release_signals();
    return false;
}

static int is_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* Folders come first, so that a file that lists them appears only when they all have. */
static int folders_first(const struct dirent **a, const struct dirent **b)
{
    return ((*b)->d_type == DT_DIR) - ((*a)->d_type == DT_DIR);
}

/* Moves all that is in `from`. A folder that is in both is merged. */
static bool move_contents(op_ctx *ctx, const char *from, const char *to)
{
    struct dirent **entries;
    int count = scandir(from, &entries, is_entry, folders_first);
    if (count < 0)
        return fail_to_write(ctx, to);
    bool goes_on = true;
    for (int i = 0; i < count; i++) {
        arena_mark before = ctx->arena->top;
        const char *source = ctx_printf(ctx, "%s/%s", from, entries[i]->d_name);
        const char *target = ctx_printf(ctx, "%s/%s", to, entries[i]->d_name);
        goes_on = goes_on && source && target;
        if (goes_on && rename(source, target) != 0)
            goes_on = errno == ENOTEMPTY || errno == EEXIST ? move_contents(ctx, source, target)
                                                            : fail_to_write(ctx, target);
        arena_rewind(ctx->arena, before);
        free(entries[i]);
    }
    free((void *)entries);
    return goes_on;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    remove(path);
    return 0;
}

const char *scratch_folder_open(op_ctx *ctx)
{
    const char *parent = getenv("TMPDIR");
    char *path = ctx_printf(ctx, "%s/opserve-XXXXXX", parent && *parent ? parent : P_tmpdir);
    if (!path)
        return NULL;
    hold_signals();
    if (mkdtemp(path))
        return path;
    fail_to_write(ctx, path);
    release_signals();
    return NULL;
}

void scratch_folder_close(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    release_signals();
}

bool folder_draft_close(op_ctx *ctx, folder_draft *folder, bool is_whole,
                        bool (*clear)(op_ctx *ctx, const char *path))
{
    is_whole = is_whole && check_wanted(ctx) && clear(ctx, folder->path) &&
               move_contents(ctx, folder->draft, folder->path);
    nftw(folder->draft, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (!is_whole && folder->is_new)
        rmdir(folder->path);
    release_signals();
    return is_whole;
}

/* The static functions that return an int give errno's value, or 0. */
#define _POSIX_C_SOURCE 200809L
#include "base/cpu.h"
#include "base/file.h"
#include "base/text.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <neap/files.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40
#define NAME_ATTEMPTS 100

struct neap_file_writer {
    int file;        /* -1 once closed */
    uint64_t offset; /* of the descriptor */
    char path[NP_PATH_BYTES];
    char target[NP_PATH_BYTES];    /* after links */
    char temporary[NP_PATH_BYTES]; /* empty if the target is written straight */
};

static int write_part(int file, neap_bytes part)
{
    for (size_t done = 0; done < part.count;) {
        ssize_t wrote = write(file, (const char *)part.data + done, part.count - done);
        if (wrote > 0) {
            done += (size_t)wrote;
        } else if (wrote == 0) {
            return ENOSPC;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

static void discard_signal(int number, const sigset_t *host_mask)
{
    if (!sigismember(host_mask, number)) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        sigtimedwait(&only, NULL, &(struct timespec){0});
    }
}

/* A closed pipe and a limit on file sizes each raise a signal that would end the host. */
static int write_parts(int file, const neap_bytes *parts, size_t count)
{
    sigset_t fatal;
    sigset_t host_mask;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &host_mask);
    int cause = 0;
    for (size_t i = 0; i < count && cause == 0; i++) {
        cause = write_part(file, parts[i]);
    }
    if (cause == EPIPE || cause == EFBIG) {
        discard_signal(cause == EPIPE ? SIGPIPE : SIGXFSZ, &host_mask);
    }
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
    return cause;
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Replaces what follows the first `kept` bytes of a path. */
static int replace_end(char path[NP_PATH_BYTES], size_t kept, const char *end, size_t length)
{
    if (kept + length >= NP_PATH_BYTES) {
        return ENAMETOOLONG;
    }
    memcpy(path + kept, end, length);
    path[kept + length] = '\0';
    return 0;
}

/* Such a link stands for a file that is open already, as /dev/stdout does. */
static bool names_descriptor(const char *path)
{
    return strncmp(path, "/dev/fd/", 8) == 0 ||
           (strncmp(path, "/proc/", 6) == 0 && strstr(path, "/fd/"));
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static int follow_links(const char *path, char target[NP_PATH_BYTES])
{
    int cause = replace_end(target, 0, path, strlen(path));
    for (int links = 0; cause == 0 && !names_descriptor(target); links++) {
        char link[NP_PATH_BYTES];
        ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0) {
            break;
        }
        size_t kept = link[0] == '/' ? 0 : folder_length(target);
        cause = links < MOST_LINKS ? replace_end(target, kept, link, (size_t)length) : ELOOP;
    }
    return cause;
}

static int create_beside(const char *target, mode_t mode, char path[NP_PATH_BYTES], int *file)
{
    size_t kept = folder_length(target);
    memcpy(path, target, kept);
    int cause = EEXIST;
    for (int attempt = 0; attempt < NAME_ATTEMPTS && cause == EEXIST; attempt++) {
        char name[64];
        np_text text = np_text_over(name, sizeof name);
        np_text_print(&text, ".neap-%ld-%" PRId64 ".tmp", (long)getpid(), np_clock() + attempt);
        cause = replace_end(path, kept, name, text.length);
        if (cause == 0) {
            *file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
            cause = *file < 0 ? errno : 0;
        }
    }
    return cause;
}

/* `old` is NULL if there is no such file yet. */
static int begin_replacing(neap_file_writer *w, const struct stat *old)
{
    if (old && faccessat(AT_FDCWD, w->target, W_OK, AT_EACCESS) != 0) {
        return errno;
    }
    int cause = create_beside(w->target, old ? 0600 : 0666, w->temporary, &w->file);
    if (cause == 0 && old) {
        /* Neither is always allowed, and some file systems have no permissions at all. */
        (void)!fchown(w->file, old->st_uid, old->st_gid);
        (void)fchmod(w->file, old->st_mode & 0777);
    }
    return cause;
}

static int begin(neap_file_writer *w, const char *path)
{
    *w = (neap_file_writer){.file = -1};
    int cause = path[0] ? replace_end(w->path, 0, path, strlen(path)) : ENOENT;
    cause = cause ? cause : follow_links(path, w->target);
    if (cause != 0) {
        return cause;
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (names_descriptor(w->target) || (exists && !S_ISREG(old.st_mode))) {
        w->file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
        return w->file < 0 ? errno : 0;
    }
    return begin_replacing(w, exists ? &old : NULL);
}

/* Puts the file in place, or removes it if there is a `cause` of failure. */
static int end(neap_file_writer *w, int cause)
{
    if (w->file < 0) {
        return cause ? cause : EBADF;
    }
    if (close(w->file) != 0 && cause == 0 && errno != EINTR) {
        cause = errno;
    }
    w->file = -1;
    if (w->temporary[0] && cause == 0 && rename(w->temporary, w->target) != 0) {
        cause = errno;
    }
    if (w->temporary[0] && cause != 0) {
        unlink(w->temporary);
    }
    return cause;
}

static neap_status status_of(int cause, const char *path, neap_error *error)
{
    return cause == 0 ? NEAP_OK : np_file_error(error, "write", path, cause);
}

neap_status neap_file_write(neap_context *context, const char *path, const neap_bytes *parts,
                            size_t count, neap_error *error)
{
    if (!context || !path || (count > 0 && !parts)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "writing a file needs a context, a path and the parts to write");
    }
    if (np_file_may_write(context, path, error) != NEAP_OK) {
        return NEAP_ERROR_FILE;
    }
    neap_file_writer w;
    int cause = begin(&w, path);
    return status_of(end(&w, cause ? cause : write_parts(w.file, parts, count)), path, error);
}

neap_status neap_file_create(neap_context *context, const char *path, neap_file_writer **writer,
                             neap_error *error)
{
    if (!context || !path || !writer) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "creating a file needs a context, a path and a place for the writer");
    }
    void *memory = NULL;
    neap_status status = np_file_may_write(context, path, error);
    status = status ? status : neap_allocate(context, sizeof **writer, &memory, error);
    status = status ? status : status_of(begin(memory, path), path, error);
    if (status != NEAP_OK) {
        neap_free(memory);
    }
    *writer = status == NEAP_OK ? memory : NULL;
    return status;
}

neap_status neap_file_write_at(neap_file_writer *writer, uint64_t offset, const void *bytes,
                               size_t count, neap_error *error)
{
    int cause = 0;
    if (offset != writer->offset && !writer->temporary[0]) {
        cause = ESPIPE;
    } else if (offset != writer->offset && lseek(writer->file, (off_t)offset, SEEK_SET) < 0) {
        cause = errno;
    }
    cause = cause ? cause : write_parts(writer->file, &(neap_bytes){bytes, count}, 1);
    writer->offset = offset + count;
    return status_of(cause ? end(writer, cause) : 0, writer->path, error);
}

neap_status neap_file_finish(neap_file_writer *writer, neap_error *error)
{
    return status_of(end(writer, 0), writer->path, error);
}

void neap_file_writer_release(neap_file_writer *writer)
{
    if (writer) {
        end(writer, ECANCELED);
        neap_free(writer);
    }
}

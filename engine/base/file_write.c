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

typedef struct contents {
    const neap_bytes *parts;
    size_t count;
} contents;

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
static int write_and_close(int file, contents all)
{
    sigset_t fatal;
    sigset_t host_mask;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &host_mask);
    int cause = 0;
    for (size_t i = 0; i < all.count && cause == 0; i++) {
        cause = write_part(file, all.parts[i]);
    }
    if (cause == EPIPE || cause == EFBIG) {
        discard_signal(cause == EPIPE ? SIGPIPE : SIGXFSZ, &host_mask);
    }
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
    if (close(file) != 0 && cause == 0 && errno != EINTR) {
        cause = errno;
    }
    return cause;
}

static int write_straight(const char *path, contents all)
{
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
    return file < 0 ? errno : write_and_close(file, all);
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
static int replace_file(const char *target, const struct stat *old, contents all)
{
    if (old && faccessat(AT_FDCWD, target, W_OK, AT_EACCESS) != 0) {
        return errno;
    }
    char temporary[NP_PATH_BYTES];
    int file = -1;
    int cause = create_beside(target, old ? 0600 : 0666, temporary, &file);
    if (cause != 0) {
        return cause;
    }
    if (old) {
        /* Neither is always allowed, and some file systems have no permissions at all. */
        (void)!fchown(file, old->st_uid, old->st_gid);
        (void)fchmod(file, old->st_mode & 0777);
    }
    cause = write_and_close(file, all);
    if (cause == 0 && rename(temporary, target) != 0) {
        cause = errno;
    }
    if (cause != 0) {
        unlink(temporary);
    }
    return cause;
}

static int write_file(const char *path, contents all)
{
    char target[NP_PATH_BYTES];
    int cause = follow_links(path, target);
    if (cause != 0) {
        return cause;
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (names_descriptor(target) || (exists && !S_ISREG(old.st_mode))) {
        return write_straight(path, all);
    }
    return replace_file(target, exists ? &old : NULL, all);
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
    int cause = path[0] ? write_file(path, (contents){parts, count}) : ENOENT;
    return cause == 0 ? NEAP_OK : np_file_error(error, "write", path, cause);
}

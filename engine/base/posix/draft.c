/* Where the file system allows it, a draft has no name until it is complete. Nothing is then left
 * of it when the process is killed. */
#define _GNU_SOURCE
#include "base/posix/files.h"

#include "base/text.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40
#define NAME_ATTEMPTS 100
#define COPY_BYTES 16384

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
int np_write_parts(int file, const neap_bytes *parts, size_t count)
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
        size_t kept = link[0] == '/' ? 0 : np_path_folder(target);
        cause = links < MOST_LINKS ? replace_end(target, kept, link, (size_t)length) : ELOOP;
    }
    return cause;
}

/* In the place of a closed standard stream, a file would receive what the host prints. */
static int open_draft(np_draft *d, const char *path, int flags, mode_t mode)
{
    int file = np_posix_open(path, flags, mode);
    bool is_standard = file >= 0 && file <= STDERR_FILENO;
    d->file = is_standard ? fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : file;
    int cause = d->file < 0 ? errno : 0;
    if (is_standard) {
        close(file);
    }
    if (is_standard && cause != 0 && flags & O_EXCL) {
        unlink(path);
    }
    return cause;
}

static int link_draft(const np_draft *d)
{
    char descriptor[32];
    (void)snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", d->file);
    return linkat(AT_FDCWD, descriptor, AT_FDCWD, d->temporary, AT_SYMLINK_FOLLOW) ? errno : 0;
}

/* Finds a free name beside the target: for the open file, or else for a new one with this mode. */
static int take_name(np_draft *d, mode_t mode)
{
    size_t kept = np_path_folder(d->target);
    memcpy(d->temporary, d->target, kept);
    int cause = EEXIST;
    for (int attempt = 0; attempt < NAME_ATTEMPTS && cause == EEXIST; attempt++) {
        char name[64];
        np_text text = np_text_over(name, sizeof name);
        np_text_print(&text, ".neap-%ld-%" PRId64 ".tmp", (long)getpid(), np_clock() + attempt);
        cause = replace_end(d->temporary, kept, name, text.length);
        if (cause == 0) {
            cause = d->file >= 0 ? link_draft(d)
                                 : open_draft(d, d->temporary, O_WRONLY | O_CREAT | O_EXCL, mode);
        }
    }
    if (cause != 0) {
        d->temporary[0] = '\0';
    }
    return cause;
}

static bool open_nameless(np_draft *d, mode_t mode)
{
#ifdef O_TMPFILE
    char folder[NP_PATH_BYTES];
    size_t kept = np_path_folder(d->target);
    memcpy(folder, d->target, kept);
    return replace_end(folder, kept, ".", 1) == 0 &&
           open_draft(d, folder, O_RDWR | O_TMPFILE, mode) == 0;
#else
    (void)d, (void)mode;
    return false;
#endif
}

/* Neither is always allowed, and some file systems have no permissions at all. */
static void copy_permissions(int file, const struct stat *from)
{
    (void)!fchown(file, from->st_uid, from->st_gid);
    (void)fchmod(file, from->st_mode & 0777);
}

/* `old` is NULL if there is no such file yet. */
static int begin_replacing(np_draft *d, const struct stat *old)
{
    if (old && faccessat(AT_FDCWD, d->target, W_OK, AT_EACCESS) != 0) {
        return errno;
    }
    mode_t mode = old ? 0600 : 0666;
    int cause = open_nameless(d, mode) ? 0 : take_name(d, mode);
    if (cause == 0 && old) {
        copy_permissions(d->file, old);
    }
    return cause;
}

int np_draft_begin(np_draft *draft, const char *path)
{
    *draft = (np_draft){.file = -1};
    int cause = path[0] ? follow_links(path, draft->target) : ENOENT;
    if (cause != 0) {
        return cause;
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    draft->is_straight = names_descriptor(draft->target) || (exists && !S_ISREG(old.st_mode));
    return draft->is_straight ? open_draft(draft, path, O_WRONLY | O_APPEND, 0)
                              : begin_replacing(draft, exists ? &old : NULL);
}

/* For a system that forbids links, or has no /proc. */
static int copy_to_named(np_draft *d)
{
    int nameless = d->file;
    d->file = -1;
    struct stat facts = {0};
    int cause = fstat(nameless, &facts) != 0 ? errno : take_name(d, 0600);
    for (off_t done = 0; cause == 0 && done < facts.st_size;) {
        char buffer[COPY_BYTES];
        ssize_t got = pread(nameless, buffer, sizeof buffer, done);
        if (got > 0) {
            cause = np_write_parts(d->file, &(neap_bytes){buffer, (size_t)got}, 1);
            done += got;
        } else if (got == 0 || errno != EINTR) {
            cause = got == 0 ? EIO : errno;
        }
    }
    if (cause == 0) {
        copy_permissions(d->file, &facts);
    }
    close(nameless);
    return cause;
}

static int put_in_place(np_draft *d, int cause)
{
    if (cause == 0 && !d->is_straight && !d->temporary[0] && take_name(d, 0) != 0) {
        cause = copy_to_named(d);
    }
    if (d->file >= 0 && close(d->file) != 0 && cause == 0 && errno != EINTR) {
        cause = errno;
    }
    d->file = -1;
    if (d->temporary[0] && cause == 0 && rename(d->temporary, d->target) != 0) {
        cause = errno;
    }
    if (d->temporary[0] && cause != 0) {
        unlink(d->temporary);
    }
    return cause;
}

/* Signals wait for the moment in which the draft has a name. */
int np_draft_end(np_draft *draft, int cause)
{
    if (draft->file < 0) {
        return cause ? cause : EBADF;
    }
    sigset_t interrupts;
    sigset_t host_mask;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGHUP);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &interrupts, &host_mask);
    cause = put_in_place(draft, cause);
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
    return cause;
}

#define _XOPEN_SOURCE 700
#include "base/posix/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(PATH_MAX <= NP_PATH_BYTES, "realpath() needs the room");

void np_cause_describe(int cause, char *text, size_t capacity)
{
    (void)strerror_r(cause, text, capacity);
}

size_t np_path_root(const char *path)
{
    return path[0] == '/';
}

int np_path_resolve(const char *path, char real[NP_PATH_BYTES])
{
    return realpath(path, real) ? 0 : errno;
}

static int take_facts(const struct stat *from, np_file_facts *facts)
{
    *facts = (np_file_facts){
        S_ISREG(from->st_mode), (uint64_t)from->st_size, {from->st_dev, from->st_ino}};
    return 0;
}

int np_path_inspect(const char *path, np_file_facts *facts)
{
    struct stat found;
    *facts = (np_file_facts){0};
    return stat(path, &found) == 0 ? take_facts(&found, facts) : errno;
}

int np_file_inspect(int file, np_file_facts *facts)
{
    struct stat found;
    *facts = (np_file_facts){0};
    return fstat(file, &found) == 0 ? take_facts(&found, facts) : errno;
}

void np_path_remove(const char *path)
{
    (void)unlink(path);
}

int np_folder_create(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 || mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno;
}

int np_posix_open(const char *path, int flags, unsigned mode)
{
    int file;
    do {
        file = open(path, flags | O_CLOEXEC | O_NOCTTY, mode);
    } while (file < 0 && errno == EINTR);
    return file;
}

int np_file_open(const char *path, bool is_resolved, int *file)
{
    *file = np_posix_open(path, O_RDONLY | (is_resolved ? O_NOFOLLOW | O_NONBLOCK : 0), 0);
    return *file < 0 ? errno : 0;
}

void np_file_close(int file)
{
    close(file);
}

int np_file_read_some(int file, int64_t offset, void *buffer, size_t capacity, size_t *count)
{
    ssize_t got;
    do {
        got = offset == NP_ONWARD ? read(file, buffer, capacity)
                                  : pread(file, buffer, capacity, (off_t)offset);
    } while (got < 0 && errno == EINTR);
    *count = got < 0 ? 0 : (size_t)got;
    return got < 0 ? errno : 0;
}

int np_file_seek(int file, uint64_t offset)
{
    return lseek(file, (off_t)offset, SEEK_SET) < 0 ? errno : 0;
}

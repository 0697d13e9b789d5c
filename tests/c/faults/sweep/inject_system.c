#define _GNU_SOURCE
#include "sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct file_system file_system;

#define WRAP(type, name, ...)        \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

static int fail_with(int cause)
{
    errno = cause;
    return -1;
}

static _Thread_local int64_t clock_step, clock_lead;

void hasten_clock(bool on)
{
    clock_step = on ? 1000000 : 0;
    clock_lead = 0;
}

WRAP(int64_t, np_clock, void)
{
    return __real_np_clock() + (clock_lead += clock_step);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*body)(void *argument), void *argument)
{
    return fault_strikes(THREADS, CALLER)
               ? EAGAIN
               : __real_pthread_create(thread, attributes, body, argument);
}

WRAP(void *, mmap, void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    if (fault_strikes(EXECUTABLE_MEMORY, CALLER)) {
        errno = ENOMEM;
        return MAP_FAILED; // NOLINT(performance-no-int-to-ptr)
    }
    count_resource(1);
    return __real_mmap(address, size, protection, flags, file, offset);
}

WRAP(int, mprotect, void *pages, size_t size, int protection)
{
    return fault_strikes(EXECUTABLE_MEMORY, CALLER) ? fail_with(EACCES)
                                                    : __real_mprotect(pages, size, protection);
}

WRAP(int, munmap, void *pages, size_t size)
{
    count_resource(-1);
    return __real_munmap(pages, size);
}

static bool is_stopped(uintptr_t caller, int cause)
{
    return (fault_strikes(DISK, caller) && fail_with(cause)) ||
           (fault_strikes(INTERRUPTS, caller) && fail_with(EINTR));
}

static size_t shortened(size_t count)
{
    return fault_is_armed(INTERRUPTS) && count > 64 ? count - count / 8 : count;
}

WRAP(int, open, const char *path, int flags, mode_t mode)
{
    if (file_system.lacks_nameless_files && (flags & O_TMPFILE) == O_TMPFILE) {
        return fail_with(EOPNOTSUPP);
    }
    return is_stopped(CALLER, ENFILE) ? -1 : __real_open(path, flags, mode);
}

WRAP(ssize_t, read, int file, void *bytes, size_t count)
{
    return is_stopped(CALLER, EIO) ? -1 : __real_read(file, bytes, shortened(count));
}

WRAP(ssize_t, pread, int file, void *bytes, size_t count, off_t offset)
{
    return is_stopped(CALLER, EIO) ? -1 : __real_pread(file, bytes, shortened(count), offset);
}

WRAP(ssize_t, write, int file, const void *bytes, size_t count)
{
    struct rlimit limit;
    if (fault_strikes(FILE_SIZE_LIMIT, CALLER) && getrlimit(RLIMIT_FSIZE, &limit) == 0) {
        limit.rlim_cur = (rlim_t)lseek(file, 0, SEEK_CUR) + count / 2;
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    return is_stopped(CALLER, ENOSPC) ? -1 : __real_write(file, bytes, shortened(count));
}

/* A file server may tell only now that it is full. */
WRAP(int, close, int file)
{
    int result = __real_close(file);
    return is_stopped(CALLER, EDQUOT) ? -1 : result;
}

WRAP(int, linkat, int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    if (file_system.lacks_links || fault_strikes(DISK, CALLER)) {
        return fail_with(file_system.lacks_links ? EPERM : ENOSPC);
    }
    int result = __real_linkat(from_folder, from, to_folder, to, flags);
    if (file_system.signal_at_link) {
        (void)raise(file_system.signal_at_link);
    }
    return result;
}

WRAP(int, rename, const char *from, const char *to)
{
    return fault_strikes(DISK, CALLER) ? fail_with(ENOSPC) : __real_rename(from, to);
}

/* Generated code for people to look at: a file of its bytes, and a line in perf's map. */
#define _DEFAULT_SOURCE
#include "backends/cpu/jit/jit.h"

#include "base/file_draft.h"
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A user's name becomes part of a path and of a line, so only letters and digits come through. */
static const char *harmless_name(np_region *work, const np_origin *origin)
{
    const char *given = !origin ? NULL : origin->site.node ? origin->site.node : origin->operation;
    char *name = np_region_print(work, "%.48s", given ? given : "map");
    for (char *c = name; *c; c++) {
        bool plain =
            (*c >= 'a' && *c <= 'z') || (*c >= 'A' && *c <= 'Z') || (*c >= '0' && *c <= '9');
        *c = (char)(plain ? *c : '_');
    }
    return name;
}

/* Anyone can plant a link or a file in /tmp, so this writes only to a plain file of our own. */
static bool write_own_file(const char *path, int flags, const void *bytes, size_t size)
{
    int file = open(path, flags | O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644);
    if (file < 0) {
        return false;
    }
    struct stat status;
    bool written = fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                   status.st_uid == geteuid() &&
                   np_write_parts(file, &(neap_bytes){bytes, size}, 1) == 0;
    close(file);
    return written;
}

/* Several functions may come from nodes of one name, so each takes the first number that is free.
 */
void np_jit_dump(np_region *work, const char *folder, const np_jit_pending *function,
                 const void *address)
{
    long process = getpid();
    const char *node = harmless_name(work, function->origin);
    unsigned long long start = (uintptr_t)address;
    mkdir(folder, 0777);
    const char *name = NULL;
    const char *path = NULL;
    for (int number = 0; !path || access(path, F_OK) == 0; number++) {
        name = np_region_print(work, "neap_%s_%ld_%d", node, process, number);
        path = np_region_print(work, "%s/%s.bin", folder, name);
    }
    write_own_file(path, O_EXCL, function->bytes, function->size);
    const char *line = np_region_print(work, "%llx %zx %s\n", start, function->size, name);
    write_own_file(np_region_print(work, "/tmp/perf-%ld.map", process), O_APPEND, line,
                   strlen(line));
}

/* Pages, generated code and loaded libraries. */
#define _DEFAULT_SOURCE
#include "base/platform.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void np_prefer_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    const size_t huge_page = (size_t)2 << 20;
    if (memory && bytes >= 2 * huge_page) {
        size_t skipped = -(uintptr_t)memory % huge_page;
        (void)madvise((char *)memory + skipped, (bytes - skipped) / huge_page * huge_page,
                      MADV_HUGEPAGE);
    }
#else
    (void)memory, (void)bytes;
#endif
}

void *np_code_map(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

bool np_code_seal(void *pages, size_t bytes)
{
    return mprotect(pages, bytes, PROT_READ | PROT_EXEC) == 0;
}

void np_code_unmap(void *pages, size_t bytes)
{
    munmap(pages, bytes);
}

/* Anyone can plant a link or a file in /tmp, so this writes only to a plain file of our own. */
static void write_own_file(const char *path, int flags, neap_bytes contents)
{
    int file = open(path, flags | O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0644);
    if (file < 0) {
        return;
    }
    struct stat status;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid()) {
        np_write_parts(file, &contents, 1);
    }
    close(file);
}

void np_code_dump(const char *path, neap_bytes code, const char *line)
{
    char map[48];
    (void)snprintf(map, sizeof map, "/tmp/perf-%ld.map", (long)getpid());
    write_own_file(path, O_EXCL, code);
    write_own_file(map, O_APPEND, (neap_bytes){line, strlen(line)});
}

void *np_library_open(const char *file, char *why, size_t capacity)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *cause = dlerror();
        (void)snprintf(why, capacity, "%s", cause ? cause : file);
    }
    return library;
}

void *np_library_find(void *library, const char *function)
{
    return dlsym(library, function);
}

#define _DEFAULT_SOURCE
#include "support/guard.h"

#include "support/test.h"

#include <sys/mman.h>

#define ROOM ((size_t)1 << 26)
#define GUARD ((size_t)1 << 16)

char *guarded_memory(int room, size_t bytes, bool at_end)
{
    static char *rooms[GUARDED_ROOMS];
    assert_true(room < GUARDED_ROOMS && bytes <= ROOM);
    if (!rooms[room]) {
        char *pages = mmap(NULL, ROOM + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_true(pages != MAP_FAILED);
        rooms[room] = pages + GUARD;
        assert_int_equal(mprotect(rooms[room], ROOM, PROT_READ | PROT_WRITE), 0);
    }
    return rooms[room] + (at_end ? ROOM - bytes : 0);
}

void *sparse_memory(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

void sparse_free(void *memory, size_t bytes)
{
    munmap(memory, bytes);
}

#define _DEFAULT_SOURCE
#include "base/pages.h"

#include <stdint.h>
#include <sys/mman.h>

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

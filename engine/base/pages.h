#ifndef NP_BASE_PAGES_H
#define NP_BASE_PAGES_H

#include <stddef.h>

/* Asks the system to back a large block with huge pages, which saves most of its page faults. It
 * does nothing for a small block, or where there are none. */
void np_prefer_huge_pages(void *memory, size_t bytes);

#endif

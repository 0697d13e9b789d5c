/* Memory beside pages that fault, or among pages that are never touched. */
#ifndef TESTS_SUPPORT_GUARD_H
#define TESTS_SUPPORT_GUARD_H

#include <stdbool.h>
#include <stddef.h>

enum { GUARDED_ROOMS = 256 };

/* Touches a guard page at its start or its end. Each room is mapped once and used again. */
char *guarded_memory(int room, size_t bytes, bool at_end);

/* Zeros that take no memory until their page is touched. */
void *sparse_memory(size_t bytes);
void sparse_free(void *memory, size_t bytes);

#endif

/* Memory beside pages that fault. */
#ifndef TESTS_SUPPORT_GUARD_H
#define TESTS_SUPPORT_GUARD_H

#include <stdbool.h>
#include <stddef.h>

enum { GUARDED_ROOMS = 256 };

/* Touches a guard page at its start or its end. Each room is mapped once and used again. */
char *guarded_memory(int room, size_t bytes, bool at_end);

#endif

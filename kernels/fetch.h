/* Asking for memory early. The address may lie past the end of its buffer. */
#ifndef NK_FETCH_H
#define NK_FETCH_H

#include <stdint.h>

/* Into the second cache. */
static inline __attribute__((always_inline)) void nk_fetch_ahead(uintptr_t address)
{
    __builtin_prefetch((const void *)address, 0, 2); // NOLINT(performance-no-int-to-ptr)
}

/* Into the first cache. */
static inline __attribute__((always_inline)) void nk_fetch_beyond(const void *address,
                                                                  int64_t bytes)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((const void *)((uintptr_t)address + (uintptr_t)bytes));
}

/* GCC deletes a function that only fetches, unless that has one of these. */
#define NK_KEEP_FETCHES() __asm__ volatile("")

#endif

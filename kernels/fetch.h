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

typedef enum nk_cache { NK_FIRST_CACHE, NK_SECOND_CACHE } nk_cache;

/* Each line of a run. GCC would delete a function that only fetches, but for the empty assembly. */
static inline __attribute__((always_inline)) void nk_fetch_run(nk_cache into, const void *address,
                                                               int64_t offset, int64_t bytes)
{
    enum { LINE_BYTES = 64 };
    __asm__ volatile("");
    for (int64_t at = offset; at < offset + bytes; at += LINE_BYTES) {
        if (into == NK_FIRST_CACHE) {
            nk_fetch_beyond(address, at);
        } else {
            nk_fetch_ahead((uintptr_t)address + (uintptr_t)at);
        }
    }
}

#endif

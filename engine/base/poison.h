/* Shows AddressSanitizer the edges of allocations that are cut from larger ones. */
#ifndef NP_BASE_POISON_H
#define NP_BASE_POISON_H

#if defined(__SANITIZE_ADDRESS__)
#define NP_POISONS
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define NP_POISONS
#endif
#endif

#ifdef NP_POISONS
#include <sanitizer/asan_interface.h>
#define NP_POISON(memory, bytes) __asan_poison_memory_region(memory, bytes)
#define NP_UNPOISON(memory, bytes) __asan_unpoison_memory_region(memory, bytes)
#define NP_RED_ZONE 16
#else
#define NP_POISON(memory, bytes) ((void)(memory), (void)(bytes))
#define NP_UNPOISON(memory, bytes) ((void)(memory), (void)(bytes))
#define NP_RED_ZONE 0
#endif

#endif

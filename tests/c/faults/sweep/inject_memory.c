#define _GNU_SOURCE
#include "sweep.h"

#include "base/region.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    (void)user;
    if (fault_strikes(HOST_MEMORY, bytes)) {
        return NULL;
    }
    count_resource(1);
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void release(void *user, void *memory, size_t bytes, size_t alignment)
{
    (void)user, (void)bytes, (void)alignment;
    count_resource(-1);
    free(memory);
}

const neap_allocator failing_allocator = {sizeof failing_allocator, NULL, allocate, release};

static _Noreturn void refuse(np_region *region)
{
    np_raise(region->trap, NEAP_ERROR_MEMORY, "out of memory in a region");
}

#define WRAP_REGION(type, name, parameters, arguments, allocates)  \
    type __real_np_region_##name parameters;                       \
    type __wrap_np_region_##name parameters;                       \
    type __wrap_np_region_##name parameters                        \
    {                                                              \
        if ((allocates) && fault_strikes(REGION_MEMORY, CALLER)) { \
            refuse(r);                                             \
        }                                                          \
        return __real_np_region_##name arguments;                  \
    }

WRAP_REGION(void *, allocate, (np_region * r, size_t count, size_t size), (r, count, size), true)
WRAP_REGION(void *, bulk, (np_region * r, size_t bytes), (r, bytes), true)
WRAP_REGION(void *, copy, (np_region * r, const void *data, size_t bytes), (r, data, bytes), true)
WRAP_REGION(char *, text, (np_region * r, const char *text), (r, text), text)
WRAP_REGION(char *, substring, (np_region * r, const char *text, size_t length), (r, text, length),
            text)
WRAP_REGION(void *, grow, (np_region * r, void *items, size_t count, size_t *capacity, size_t size),
            (r, items, count, capacity, size), count >= *capacity)

char *__wrap_np_region_print(np_region *region, const char *format, ...);
char *__wrap_np_region_print(np_region *region, const char *format, ...)
{
    if (fault_strikes(REGION_MEMORY, CALLER)) {
        refuse(region);
    }
    static _Thread_local char text[1 << 16];
    va_list args;
    va_start(args, format);
    assert_in_range(vsnprintf(text, sizeof text, format, args), 0, sizeof text - 1);
    va_end(args);
    return __real_np_region_text(region, text);
}

void __real_np_region_defer(np_region *region, void (*cleanup)(void *object), void *object);
void __wrap_np_region_defer(np_region *region, void (*cleanup)(void *object), void *object);
void __wrap_np_region_defer(np_region *region, void (*cleanup)(void *object), void *object)
{
    if (fault_strikes(REGION_MEMORY, CALLER)) {
        cleanup(object);
        refuse(region);
    }
    __real_np_region_defer(region, cleanup, object);
}

/* libpng allocates through the context. libsndfile, libvorbis and libogg are left out, since
 * they do not check all of their own allocations. */
static bool library_is_refused(const void *caller)
{
    Dl_info info;
    if (!fault_is_armed(LIBRARY_MEMORY) || !dladdr(caller, &info)) {
        return false;
    }
    const char *file = info.dli_fname;
    return (strstr(file, "libyaml") || strstr(file, "libjpeg") || strstr(file, "libFLAC")) &&
           fault_strikes(LIBRARY_MEMORY, (uintptr_t)caller);
}

/* libsndfile loses a FLAC decoder that has not started. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:FLAC__stream_decoder_new";
}

/* These stand in front of the sanitizer's functions, or else the C library's. They are first called
 * before the sanitizer is ready. */
static volatile bool has_started;

__attribute__((constructor)) static void start(void)
{
    has_started = true;
}

#define REPLACE(name, parameters, arguments)                                                    \
    void *__interceptor_##name parameters __attribute__((weak));                                \
    void *__libc_##name parameters;                                                             \
    __attribute__((visibility("default"), no_sanitize("address"))) void *name parameters        \
    {                                                                                           \
        if (has_started && library_is_refused(__builtin_return_address(0))) {                   \
            errno = ENOMEM;                                                                     \
            return NULL;                                                                        \
        }                                                                                       \
        return __interceptor_##name ? __interceptor_##name arguments : __libc_##name arguments; \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
REPLACE(malloc, (size_t bytes), (bytes))
REPLACE(calloc, (size_t count, size_t size), (count, size))
REPLACE(realloc, (void *memory, size_t bytes), (memory, bytes))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

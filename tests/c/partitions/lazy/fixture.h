/* The context and the lazy device that all of a program's tests share. */
#ifndef TESTS_LAZY_FIXTURE_H
#define TESTS_LAZY_FIXTURE_H

#include "lazy/lazy_device.h"

static lazy_device device;
static neap_context *context;

static inline int open_with(neap_context_options options, lazy_device wanted)
{
    options.threads = 1;
    context = context_with(options);
    device = wanted;
    add_lazy_device(context, &device);
    return 0;
}

static inline int open_device(void **state)
{
    (void)state;
    return open_with((neap_context_options){0}, (lazy_device){"lazy", "add|mul|fma|matmul"});
}

static inline int close_device(void **state)
{
    (void)state;
    neap_context_release(context);
    return !device.is_closed;
}

static inline neap_pipeline *on(const char *name, const char *text)
{
    return compiled_in(context, (neap_compile_options){.device = name}, text);
}

#endif

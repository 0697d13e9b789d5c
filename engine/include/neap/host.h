/* What a host may lend to a context: threads, files and a log. The context copies these structs.
 * Their functions may be called from any thread, until the context and everything made from it are
 * released. */
#ifndef NEAP_HOST_H
#define NEAP_HOST_H

#include <neap/core.h>

/* The host's threads. A context that has them starts none of its own. */
typedef struct neap_scheduler {
    size_t size;
    void *user;

    /* Must see to it that task(argument) is called once: at once or later, on any thread. Nothing
     * waits for a task that has not begun, so one may come even after the context is released. It
     * then only frees a little memory, and the allocator must still be there for that. */
    void (*submit)(void *user, void (*task)(void *argument), void *argument);
} neap_scheduler;

/* The host's files. A context that has them reads every graph, tensor and media file from here. */
typedef struct neap_reader {
    size_t size;
    void *user;

    /* Lends the whole of a file, or returns a failure and may explain it in `error`. The path has
     * no "." or empty parts, and ".." only at its start. */
    neap_status (*read)(void *user, const char *path, const void **contents, size_t *bytes,
                        neap_error *error);
    void (*release)(void *user, const void *contents, size_t bytes); /* may be NULL */
} neap_reader;

typedef enum neap_log_level { NEAP_LOG_INFO = 0, NEAP_LOG_WARNING = 1 } neap_log_level;

/* Hears of what went wrong without making a call fail. Without a log, that goes unsaid. */
typedef struct neap_log {
    size_t size;
    void *user;
    void (*write)(void *user, neap_log_level level, const char *message);
} neap_log;

#endif

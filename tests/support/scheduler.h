/* A host's scheduler, at the extremes that one may go to. */
#ifndef TESTS_SUPPORT_SCHEDULER_H
#define TESTS_SUPPORT_SCHEDULER_H

#include <neap/neap.h>
#include <pthread.h>

typedef enum scheduling {
    NO_SCHEDULER,
    AT_ONCE,
    ON_NEW_THREADS,
    ONLY_WHEN_DRAINED,
    SCHEDULING_COUNT
} scheduling;

typedef struct test_scheduler {
    neap_scheduler lent;
    scheduling mode;
    pthread_mutex_t lock;
    struct test_task *pending;
    int submitted;
} test_scheduler;

/* Gives what a context's options take, which is NULL for NO_SCHEDULER. */
const neap_scheduler *scheduler_open(test_scheduler *scheduler, scheduling mode);

/* Returns once every task so far has run. */
void scheduler_drain(test_scheduler *scheduler);

#endif

/* Worker threads that help a caller through numbered tasks. */
#ifndef NP_BASE_POOL_H
#define NP_BASE_POOL_H

#include "base/heap.h"

#define NP_MOST_THREADS 1024

typedef struct np_pool np_pool;

/* `thread` is below the work's `threads`, and unique among tasks that run at once; the caller is 0.
 * `continues` says that the last task run under this `thread` was `task - 1` of this work. */
typedef void (*np_task_function)(void *argument, int64_t task, int thread, bool continues);

/* What is left of one thread's share of paused work. Only the pool reads it. */
typedef struct np_share {
    uint64_t tasks;
    int64_t following;
} np_share;

/* Lets work stop between tasks, and go on later where each thread was. */
typedef struct np_pause {
    bool (*is_due)(void *argument);                    /* asked after each task, on its thread */
    bool (*is_unfinished)(void *argument, int thread); /* its last task must be run again */
    np_share *shares; /* one per thread of the work; NULL if it will not go on */
    bool resumes;     /* from `shares`; the work and the threads' memory are as before */
} np_pause;

typedef struct np_work {
    np_task_function run;
    void *argument;
    int64_t first, end; /* tasks */
    int threads;        /* at most this many take part, with the caller */
} np_work;

/* `threads` counts the caller. Workers compute with `flush_denormals`, and block every signal. */
neap_status np_pool_create(np_heap *heap, int threads, bool flush_denormals, np_pool **pool,
                           neap_error *error);
void np_pool_destroy(np_pool *pool);

/* Makes tasks of the host's scheduler, if it has `submit`, stand in for the workers. */
void np_pool_lend(np_pool *pool, const neap_scheduler *scheduler);

/* Starts the workers unless they run already. Any thread may call it. After a failure the pool
 * works with those that did start, and the next call tries the rest again. */
neap_status np_pool_start(np_pool *pool, neap_error *error);

/* Returns when every task is done, and allocates nothing. Each thread walks up a share of its own,
 * and then takes from the ends of the others'. The caller never waits for a worker to wake, and
 * works alone while the pool serves someone else or has not started. */
void np_pool_run(np_pool *pool, const np_work *work);

/* The same for at most NP_MOST_ROUND_TASKS tasks, until the pause is due. Returns whether all are
 * done. */
#define NP_MOST_ROUND_TASKS INT32_MAX
bool np_pool_run_until(np_pool *pool, const np_work *work, const np_pause *pause);

#endif

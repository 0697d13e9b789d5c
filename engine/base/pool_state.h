/* What pool.c, which shares out tasks, has in common with pool_workers.c, which brings threads. */
#ifndef NP_BASE_POOL_STATE_H
#define NP_BASE_POOL_STATE_H

#include "base/pool.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/types.h>

/* The gate is one word. From the lowest bit: the workers inside, the threads that are invited (0
 * while it is shut), and the number of the round. */
#define NP_GATE_INSIDE UINT64_C(0xffff)
#define NP_GATE_INVITED_SHIFT 16
#define NP_GATE_INVITED (NP_GATE_INSIDE << NP_GATE_INVITED_SHIFT)
#define NP_GATE_ROUND_SHIFT 32

typedef struct np_member {
    _Alignas(NP_ALIGNMENT) _Atomic uint64_t share;
    int64_t following;                         /* the task after the last that it ran */
    _Alignas(NP_ALIGNMENT) atomic_bool asleep; /* or, with a scheduler, without a task there */
    sem_t alarm;
    pthread_t thread;
    np_pool *pool;
} np_member;

struct np_pool {
    _Alignas(NP_ALIGNMENT) _Atomic uint64_t gate;
    np_work work; /* this and the next two belong to whoever has passed the gate */
    const np_pause *pause;
    pthread_t caller;
    atomic_bool stopping;
    _Alignas(NP_ALIGNMENT) atomic_bool taken; /* by a caller */
    atomic_int running;                       /* threads, with the caller */
    atomic_int references;                    /* the creator, and the scheduler's tasks */
    int threads;
    bool flush_denormals;
    neap_scheduler scheduler;
    pid_t process;
    pthread_mutex_t starting;
    np_member members[]; /* the first stands for the caller */
};

void np_pool_take_part(np_pool *pool, int thread);
void np_pool_wake(np_member *sleeper);

/* Returns once no worker is inside the gate. */
void np_pool_await_workers(np_pool *pool);

#endif

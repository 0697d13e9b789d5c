/* A pool's workers: threads of its own, or tasks of the host's scheduler. */
#define _POSIX_C_SOURCE 200809L
#include "base/pool_state.h"

#include "base/float_mode.h"
#include "base/platform.h"
#include "base/processor.h"
#include <sched.h>
#include <unistd.h>

/* A waiting thread spins for the first span, yields until the second ends, and then sleeps. */
#define SPIN_NS 30000
#define YIELD_NS 200000

typedef struct patience {
    unsigned turns;
    int64_t since;
    bool yielding;
} patience;

/* Waits a moment, or returns false if it is time to sleep. */
static bool linger(patience *wait)
{
    if (!wait->yielding && ++wait->turns % 32 != 0) {
        np_processor_relax();
        return true;
    }
    int64_t now = np_clock();
    wait->since = wait->since ? wait->since : now;
    wait->yielding = now - wait->since > SPIN_NS;
    if (wait->yielding) {
        sched_yield();
    }
    return now - wait->since < YIELD_NS;
}

void np_pool_await_workers(np_pool *pool)
{
    for (patience wait = {0}; atomic_load(&pool->gate) & NP_GATE_INSIDE;) {
        if (!linger(&wait)) {
            np_nap(SPIN_NS);
        }
    }
}

typedef struct worker {
    np_member *self;
    int thread;
    uint64_t last_round;
    bool is_nested; /* in the caller, whose scheduler has run the task at once */
} worker;

static bool is_invited(const worker *w, uint64_t gate)
{
    return (uint64_t)w->thread < (gate & NP_GATE_INVITED) >> NP_GATE_INVITED_SHIFT &&
           gate >> NP_GATE_ROUND_SHIFT != w->last_round;
}

/* Returns whether there was a round to take part in. */
static bool help(worker *w)
{
    np_pool *pool = w->self->pool;
    uint64_t gate = atomic_load_explicit(&pool->gate, memory_order_relaxed);
    do {
        if (!is_invited(w, gate)) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&pool->gate, &gate, gate + 1));
    w->is_nested = pthread_equal(pool->caller, pthread_self());
    np_pool_take_part(pool, w->thread);
    atomic_fetch_sub(&pool->gate, 1);
    w->last_round = gate >> NP_GATE_ROUND_SHIFT;
    return true;
}

/* The flag is raised before the last look at the gate, and np_pool_wake() reads it after the gate
 * opens, so one of the two sees the other. Returns false if the worker is needed after all. */
static bool retire(const worker *w)
{
    np_pool *pool = w->self->pool;
    atomic_store(&w->self->asleep, true);
    bool needed = is_invited(w, atomic_load(&pool->gate)) ||
                  (!pool->scheduler.submit && atomic_load(&pool->stopping));
    return !(needed && atomic_exchange(&w->self->asleep, false));
}

static void *serve(void *argument)
{
    np_member *self = argument;
    np_pool *pool = self->pool;
    worker w = {self, (int)(self - pool->members)};
    np_float_mode_enter(pool->flush_denormals);
    patience wait = {0};
    while (!atomic_load_explicit(&pool->stopping, memory_order_relaxed)) {
        if (help(&w)) {
            wait = (patience){0};
        } else if (!linger(&wait)) {
            for (bool sleeps = retire(&w); sleeps;) {
                sleeps = sem_wait(&self->alarm) != 0;
            }
            wait = (patience){0};
        }
    }
    return NULL;
}

static void release(np_pool *pool)
{
    if (atomic_fetch_sub(&pool->references, 1) != 1) {
        return;
    }
    for (int i = 0; i < pool->threads; i++) {
        sem_destroy(&pool->members[i].alarm);
    }
    pthread_mutex_destroy(&pool->starting);
    neap_free(pool);
}

/* The host's thread has other work, so it spins only briefly for the next step, and never yields.
 */
static void visit(void *argument)
{
    np_member *self = argument;
    np_pool *pool = self->pool;
    worker w = {self, (int)(self - pool->members)};
    np_float_mode mode = np_float_mode_enter(pool->flush_denormals);
    int64_t leaves_at = 0;
    do {
        for (bool stays = true; stays; np_processor_relax()) {
            if (help(&w) && !w.is_nested) {
                leaves_at = np_clock() + SPIN_NS;
            }
            stays = np_clock() < leaves_at;
        }
    } while (!retire(&w));
    np_float_mode_leave(mode);
    release(pool);
}

void np_pool_wake(np_member *sleeper)
{
    np_pool *pool = sleeper->pool;
    if (!atomic_load(&sleeper->asleep) || !atomic_exchange(&sleeper->asleep, false)) {
        return;
    }
    if (pool->scheduler.submit) {
        atomic_fetch_add(&pool->references, 1);
        pool->scheduler.submit(pool->scheduler.user, visit, sleeper);
    } else {
        sem_post(&sleeper->alarm);
    }
}

neap_status np_pool_create(np_heap *heap, int threads, bool flush_denormals, np_pool **pool,
                           neap_error *error)
{
    void *memory;
    size_t bytes = sizeof(np_pool) + (size_t)threads * sizeof(np_member);
    neap_status status = np_heap_allocate(heap, bytes, &memory, error);
    np_pool *made = *pool = memory;
    if (status != NEAP_OK) {
        return status;
    }
    *made = (np_pool){.running = 1,
                      .references = 1,
                      .process = getpid(),
                      .threads = threads,
                      .flush_denormals = flush_denormals};
    pthread_mutex_init(&made->starting, NULL);
    for (int i = 0; i < threads; i++) {
        made->members[i] = (np_member){.pool = made};
        sem_init(&made->members[i].alarm, 0, 0);
    }
    return NEAP_OK;
}

void np_pool_lend(np_pool *pool, const neap_scheduler *scheduler)
{
    if (!scheduler->submit) {
        return;
    }
    pool->scheduler = *scheduler;
    atomic_store(&pool->running, pool->threads);
    for (int i = 1; i < pool->threads; i++) {
        atomic_store(&pool->members[i].asleep, true);
    }
}

void np_pool_destroy(np_pool *pool)
{
    if (!pool) {
        return;
    }
    atomic_store(&pool->stopping, true);
    /* A child of fork has none of the threads. */
    bool has_threads = !pool->scheduler.submit && pool->process == getpid();
    int running = has_threads ? atomic_load(&pool->running) : 1;
    for (int i = 1; i < running; i++) {
        np_pool_wake(&pool->members[i]);
    }
    for (int i = 1; i < running; i++) {
        pthread_join(pool->members[i].thread, NULL);
    }
    release(pool);
}

/* Returns how many threads run now. */
static int start_missing_workers(np_pool *pool)
{
    int running = atomic_load(&pool->running);
    while (running < pool->threads &&
           np_thread_start(&pool->members[running].thread, serve, &pool->members[running])) {
        atomic_store(&pool->running, ++running);
    }
    return running;
}

neap_status np_pool_start(np_pool *pool, neap_error *error)
{
    if (atomic_load_explicit(&pool->running, memory_order_acquire) == pool->threads) {
        return NEAP_OK;
    }
    pthread_mutex_lock(&pool->starting);
    int running = start_missing_workers(pool);
    pthread_mutex_unlock(&pool->starting);
    if (running < pool->threads) {
        return neap_error_set(error, NEAP_ERROR_SYSTEM, NULL,
                              "the system refused to start thread %d of %d; ask for fewer threads",
                              running + 1, pool->threads);
    }
    return NEAP_OK;
}

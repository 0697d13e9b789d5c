#define _POSIX_C_SOURCE 200809L
#include "base/pool.h"

#include "base/checked.h"
#include "base/float_mode.h"
#include "base/processor.h"
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

/* A waiting thread spins for the first span, yields until the second ends, and then sleeps. */
#define SPIN_NS 30000
#define YIELD_NS 200000

/* Each thread wakes this many others, so that the caller makes few system calls. */
#define WAKES_EACH 4

/* The gate is one word. From the lowest bit: the workers inside, the threads that are invited (0
 * while it is shut), and the number of the round. */
#define GATE_INSIDE UINT64_C(0xffff)
#define GATE_INVITED_SHIFT 16
#define GATE_INVITED (GATE_INSIDE << GATE_INVITED_SHIFT)
#define GATE_ROUND_SHIFT 32

/* Tasks of one round, counted from its first, in one word. */
typedef struct share {
    uint32_t next, end;
} share;

typedef struct member {
    _Alignas(NP_ALIGNMENT) _Atomic uint64_t share;
    _Alignas(NP_ALIGNMENT) atomic_bool asleep;
    sem_t alarm;
    pthread_t thread;
    np_pool *pool;
} member;

struct np_pool {
    _Alignas(NP_ALIGNMENT) _Atomic uint64_t gate;
    np_work work; /* belongs to whoever has passed the gate */
    atomic_bool stopping;
    _Alignas(NP_ALIGNMENT) atomic_bool taken; /* by a caller */
    atomic_int running;                       /* threads, with the caller */
    int threads;
    bool flush_denormals;
    pthread_mutex_t starting;
    member members[]; /* the first stands for the caller */
};

static uint64_t pack(uint64_t next, uint64_t end)
{
    return next | end << 32;
}

static share unpack(uint64_t word)
{
    return (share){(uint32_t)word, (uint32_t)(word >> 32)};
}

static bool take_first(member *self, uint32_t *task)
{
    uint64_t word = atomic_load_explicit(&self->share, memory_order_relaxed);
    do {
        *task = unpack(word).next;
        if (*task == unpack(word).end) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&self->share, &word, word + 1));
    return true;
}

/* Takes the upper half, and not one task, so that the thief too walks up a run of them. */
static bool steal(member *victim, member *thief)
{
    uint64_t word = atomic_load_explicit(&victim->share, memory_order_relaxed);
    for (share left = unpack(word); left.next < left.end; left = unpack(word)) {
        uint32_t middle = left.next + (left.end - left.next) / 2;
        if (atomic_compare_exchange_weak(&victim->share, &word, pack(left.next, middle))) {
            atomic_store_explicit(&thief->share, pack(middle, left.end), memory_order_relaxed);
            return true;
        }
    }
    return false;
}

static bool steal_any(np_pool *pool, int thread, int threads)
{
    for (int i = 1; i < threads; i++) {
        if (steal(&pool->members[(thread + i) % threads], &pool->members[thread])) {
            return true;
        }
    }
    return false;
}

static void wake(member *sleeper)
{
    if (atomic_load(&sleeper->asleep) && atomic_exchange(&sleeper->asleep, false)) {
        sem_post(&sleeper->alarm);
    }
}

static void take_part(np_pool *pool, int thread)
{
    const np_work work = pool->work;
    for (int i = thread * WAKES_EACH + 1; i <= (thread + 1) * WAKES_EACH && i < work.threads; i++) {
        wake(&pool->members[i]);
    }
    int64_t following = -1;
    do {
        for (uint32_t task; take_first(&pool->members[thread], &task); following = task + 1) {
            work.run(work.argument, work.first + task, thread, task == following);
        }
    } while (steal_any(pool, thread, work.threads));
}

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

static bool invites(uint64_t gate, int thread, uint64_t last_round)
{
    return (uint64_t)thread < (gate & GATE_INVITED) >> GATE_INVITED_SHIFT &&
           gate >> GATE_ROUND_SHIFT != last_round;
}

/* The flag is raised before the last look at the gate, and wake() reads it after the gate opens,
 * so one of the two sees the other. */
static void sleep_until_woken(member *self, int thread, uint64_t last_round)
{
    np_pool *pool = self->pool;
    atomic_store(&self->asleep, true);
    bool needed = invites(atomic_load(&pool->gate), thread, last_round);
    if ((needed || atomic_load(&pool->stopping)) && atomic_exchange(&self->asleep, false)) {
        return;
    }
    while (sem_wait(&self->alarm) != 0) {
    }
}

static void *serve(void *argument)
{
    member *self = argument;
    np_pool *pool = self->pool;
    const int thread = (int)(self - pool->members);
    np_float_mode_enter(pool->flush_denormals);
    uint64_t last_round = 0;
    patience wait = {0};
    while (!atomic_load_explicit(&pool->stopping, memory_order_relaxed)) {
        uint64_t gate = atomic_load_explicit(&pool->gate, memory_order_relaxed);
        if (invites(gate, thread, last_round)) {
            if (atomic_compare_exchange_weak(&pool->gate, &gate, gate + 1)) {
                take_part(pool, thread);
                atomic_fetch_sub(&pool->gate, 1);
                last_round = gate >> GATE_ROUND_SHIFT;
                wait = (patience){0};
            }
        } else if (!linger(&wait)) {
            sleep_until_woken(self, thread, last_round);
            wait = (patience){0};
        }
    }
    return NULL;
}

static void run_round(np_pool *pool, np_work work)
{
    uint64_t count = (uint64_t)(work.end - work.first);
    uint64_t threads = (uint64_t)work.threads;
    for (uint64_t i = 0; i < threads; i++) {
        uint64_t word = pack(count * i / threads, count * (i + 1) / threads);
        atomic_store_explicit(&pool->members[i].share, word, memory_order_relaxed);
    }
    pool->work = work;
    atomic_fetch_add(&pool->gate, UINT64_C(1) << GATE_ROUND_SHIFT | threads << GATE_INVITED_SHIFT);
    take_part(pool, 0);

    patience wait = {0};
    uint64_t gate = atomic_fetch_sub(&pool->gate, threads << GATE_INVITED_SHIFT);
    for (; gate & GATE_INSIDE; gate = atomic_load(&pool->gate)) {
        if (!linger(&wait)) {
            nanosleep(&(struct timespec){.tv_nsec = SPIN_NS}, NULL);
        }
    }
}

void np_pool_run(np_pool *pool, const np_work *work)
{
    int64_t threads = np_least(work->threads, work->end - work->first);
    threads = np_least(threads, atomic_load_explicit(&pool->running, memory_order_acquire));
    if (threads < 2 || atomic_exchange_explicit(&pool->taken, true, memory_order_acquire)) {
        for (int64_t task = work->first; task < work->end; task++) {
            work->run(work->argument, task, 0, task > work->first);
        }
        return;
    }
    np_work round = {work->run, work->argument, .end = work->first, .threads = (int)threads};
    while (round.end < work->end) {
        round.first = round.end;
        round.end += np_least(work->end - round.first, INT32_MAX);
        run_round(pool, round);
    }
    atomic_store_explicit(&pool->taken, false, memory_order_release);
}

neap_status np_pool_create(np_heap *heap, int threads, bool flush_denormals, np_pool **pool,
                           neap_error *error)
{
    void *memory;
    size_t bytes = sizeof(np_pool) + (size_t)threads * sizeof(member);
    neap_status status = np_heap_allocate(heap, bytes, &memory, error);
    np_pool *made = *pool = memory;
    if (status != NEAP_OK) {
        return status;
    }
    *made = (np_pool){.running = 1, .threads = threads, .flush_denormals = flush_denormals};
    pthread_mutex_init(&made->starting, NULL);
    for (int i = 0; i < threads; i++) {
        made->members[i] = (member){.pool = made};
        sem_init(&made->members[i].alarm, 0, 0);
    }
    return NEAP_OK;
}

void np_pool_destroy(np_pool *pool)
{
    if (!pool) {
        return;
    }
    atomic_store(&pool->stopping, true);
    int running = atomic_load(&pool->running);
    for (int i = 1; i < running; i++) {
        wake(&pool->members[i]);
    }
    for (int i = 1; i < running; i++) {
        pthread_join(pool->members[i].thread, NULL);
    }
    for (int i = 0; i < pool->threads; i++) {
        sem_destroy(&pool->members[i].alarm);
    }
    pthread_mutex_destroy(&pool->starting);
    neap_free(pool);
}

/* Returns how many threads run now. New ones inherit the mask. */
static int start_missing_workers(np_pool *pool)
{
    sigset_t all;
    sigset_t host_mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &host_mask);
    int running = atomic_load(&pool->running);
    while (running < pool->threads) {
        member *worker = &pool->members[running];
        if (pthread_create(&worker->thread, NULL, serve, worker) != 0) {
            break;
        }
        atomic_store(&pool->running, ++running);
    }
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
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

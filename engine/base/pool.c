#define _POSIX_C_SOURCE 200809L
#include "base/pool_state.h"

#include "base/checked.h"

/* Each thread wakes this many others, so that the caller makes few system calls. */
#define WAKES_EACH 4

/* Tasks of one round, counted from its first, in one word. */
typedef struct share {
    uint32_t next, end;
} share;

static uint64_t pack(uint64_t next, uint64_t end)
{
    return next | end << 32;
}

static share unpack(uint64_t word)
{
    return (share){(uint32_t)word, (uint32_t)(word >> 32)};
}

static bool take_first(np_member *self, uint32_t *task)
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
static bool steal(np_member *victim, np_member *thief)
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

void np_pool_take_part(np_pool *pool, int thread)
{
    const np_work work = pool->work;
    const np_pause *pause = pool->pause;
    np_member *self = &pool->members[thread];
    for (int i = thread * WAKES_EACH + 1; i <= (thread + 1) * WAKES_EACH && i < work.threads; i++) {
        np_pool_wake(&pool->members[i]);
    }
    /* Only the caller is sure to run a task, so a worker that comes late does not hold it up. */
    bool is_due = pause && thread > 0 && pause->is_due(work.argument);
    int64_t following = self->following;
    for (uint32_t task; !is_due;) {
        if (take_first(self, &task)) {
            work.run(work.argument, work.first + task, thread, task == following);
            following = task + 1;
            is_due = pause && pause->is_due(work.argument);
            if (is_due && pause->is_unfinished(work.argument, thread)) {
                atomic_fetch_sub(&self->share, 1); /* thieves take only from the other end */
                following = -1;
            }
        } else if (!steal_any(pool, thread, work.threads)) {
            break;
        }
    }
    self->following = following;
}

static np_share share_at_start(const np_work *work, const np_pause *pause, int thread)
{
    if (pause && pause->resumes) {
        return pause->shares[thread];
    }
    uint64_t count = (uint64_t)(work->end - work->first);
    uint64_t threads = (uint64_t)work->threads;
    return (np_share){pack(count * thread / threads, count * (thread + 1) / threads), -1};
}

/* Returns whether the share is done. */
static bool keep_share(const np_pause *pause, int thread, np_share left)
{
    if (pause->shares) {
        pause->shares[thread] = left;
    }
    return unpack(left.tasks).next == unpack(left.tasks).end;
}

static bool run_round(np_pool *pool, const np_work *work, const np_pause *pause)
{
    for (int i = 0; i < work->threads; i++) {
        np_share start = share_at_start(work, pause, i);
        atomic_store_explicit(&pool->members[i].share, start.tasks, memory_order_relaxed);
        pool->members[i].following = start.following;
    }
    pool->work = *work;
    pool->pause = pause;
    pool->caller = pthread_self();
    uint64_t invited = (uint64_t)work->threads << NP_GATE_INVITED_SHIFT;
    atomic_fetch_add(&pool->gate, UINT64_C(1) << NP_GATE_ROUND_SHIFT | invited);
    np_pool_take_part(pool, 0);
    if (atomic_fetch_sub(&pool->gate, invited) & NP_GATE_INSIDE) {
        np_pool_await_workers(pool);
    }
    bool done = true;
    for (int i = 0; pause && i < work->threads; i++) {
        const np_member *member = &pool->members[i];
        done &= keep_share(pause, i, (np_share){atomic_load(&member->share), member->following});
    }
    return done;
}

/* The caller walks every share, each as the thread whose it is. */
static bool run_alone(const np_work *work, const np_pause *pause)
{
    bool done = true;
    bool is_due = false;
    for (int thread = 0; thread < work->threads; thread++) {
        np_share left = share_at_start(work, pause, thread);
        for (; !is_due && unpack(left.tasks).next < unpack(left.tasks).end; left.tasks++) {
            int64_t task = unpack(left.tasks).next;
            work->run(work->argument, work->first + task, thread, task == left.following);
            left.following = task + 1;
            is_due = pause->is_due(work->argument);
            if (is_due && pause->is_unfinished(work->argument, thread)) {
                left.following = -1;
                break;
            }
        }
        done &= keep_share(pause, thread, left);
    }
    return done;
}

static bool claim(np_pool *pool)
{
    return !atomic_exchange_explicit(&pool->taken, true, memory_order_acquire);
}

static void leave(np_pool *pool)
{
    atomic_store_explicit(&pool->taken, false, memory_order_release);
}

void np_pool_run(np_pool *pool, const np_work *work)
{
    int64_t threads = np_least(work->threads, work->end - work->first);
    threads = np_least(threads, atomic_load_explicit(&pool->running, memory_order_acquire));
    if (threads < 2 || !claim(pool)) {
        for (int64_t task = work->first; task < work->end; task++) {
            work->run(work->argument, task, 0, task > work->first);
        }
        return;
    }
    np_work round = {work->run, work->argument, .end = work->first, .threads = (int)threads};
    while (round.end < work->end) {
        round.first = round.end;
        round.end += np_least(work->end - round.first, NP_MOST_ROUND_TASKS);
        run_round(pool, &round, NULL);
    }
    leave(pool);
}

bool np_pool_run_until(np_pool *pool, const np_work *work, const np_pause *pause)
{
    if (work->threads < 2 || !claim(pool)) {
        return run_alone(work, pause);
    }
    bool done = run_round(pool, work, pause);
    leave(pool);
    return done;
}

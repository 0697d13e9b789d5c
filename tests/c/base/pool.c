#define _POSIX_C_SOURCE 200809L
#include "base/pool.h"
#include "support/test.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum { THREADS = 7, MOST_TASKS = 300, FIRST_TASK = 1000 };

static int threads_allowed = 1000;

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    return threads_allowed-- > 0 ? __real_pthread_create(thread, attributes, start, argument)
                                 : EAGAIN;
}

/* The plain fields show a race detector that the pool orders its tasks' writes. */
typedef struct tally {
    int threads;
    int runs[MOST_TASKS];
    int64_t last[THREADS];
    atomic_int mistakes;
} tally;

static void count_task(void *argument, int64_t task, int thread, bool continues)
{
    tally *t = argument;
    t->runs[task - FIRST_TASK]++;
    t->mistakes += thread >= t->threads || continues != (t->last[thread] == task - 1);
    t->last[thread] = task;
    if (task % 64 == 63) {
        sched_yield();
    }
}

/* Returns NULL if every round ran each of its tasks once. */
static void *run_rounds(void *pool)
{
    uint64_t seed = 5;
    for (int round = 0; round < 60; round++) {
        tally t = {.threads = (int)random_between(&seed, 1, THREADS)};
        int64_t count = random_between(&seed, 0, round % 2 ? 8 : MOST_TASKS);
        np_pool_run(pool, &(np_work){count_task, &t, FIRST_TASK, FIRST_TASK + count, t.threads});
        for (int task = 0; task < MOST_TASKS; task++) {
            if (t.mistakes > 0 || t.runs[task] != (task < count)) {
                return pool;
            }
        }
    }
    return NULL;
}

typedef struct meeting {
    atomic_int arrived;
    atomic_int well_prepared;
} meeting;

/* No task ends until all have begun, so each needs a thread of its own. */
static void meet(void *argument, int64_t task, int thread, bool continues)
{
    (void)task;
    (void)continues;
    meeting *m = argument;
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    volatile float tiny = 0x1p-126F;
    m->well_prepared += thread > 0 && sigismember(&mask, SIGINT) && tiny / 2 == 0;
    for (m->arrived++; m->arrived < THREADS;) {
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
}

static void assert_all_take_part(np_pool *pool)
{
    meeting m = {0};
    np_pool_run(pool, &(np_work){meet, &m, 0, THREADS, THREADS});
    assert_int_equal(m.well_prepared, THREADS - 1);
}

static void each_task_runs_once(void **state)
{
    neap_error error;
    assert_null(run_rounds(*state));
    assert_ok(np_pool_start(*state, &error));
    assert_null(run_rounds(*state));
}

static void sleeping_workers_wake(void **state)
{
    neap_error error;
    assert_ok(np_pool_start(*state, &error));
    for (long pause = 0; pause < 4000000; pause = 2 * pause + 20000) {
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
        assert_all_take_part(*state);
    }
}

static void callers_share_a_pool(void **state)
{
    neap_error error;
    assert_ok(np_pool_start(*state, &error));
    pthread_t callers[3];
    for (int i = 0; i < 3; i++) {
        assert_int_equal(pthread_create(&callers[i], NULL, run_rounds, *state), 0);
    }
    for (int i = 0; i < 3; i++) {
        void *failure;
        pthread_join(callers[i], &failure);
        assert_null(failure);
    }
}

static void a_refused_thread_is_tried_again(void **state)
{
    neap_error error;
    threads_allowed = 2;
    assert_fails(np_pool_start(*state, &error), NEAP_ERROR_SYSTEM, "thread 4 of 7");
    assert_null(run_rounds(*state));
    threads_allowed = 1000;
    assert_ok(np_pool_start(*state, &error));
    assert_all_take_part(*state);
}

static int create_pool(void **state)
{
    np_heap *heap;
    np_pool *pool = NULL;
    if (np_heap_create(NULL, 1 << 20, &heap, NULL) == NEAP_OK) {
        np_pool_create(heap, THREADS, true, &pool, NULL);
        np_heap_release(heap);
    }
    *state = pool;
    return !pool;
}

static int destroy_pool(void **state)
{
    np_pool_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(each_task_runs_once, create_pool, destroy_pool),
        cmocka_unit_test_setup_teardown(sleeping_workers_wake, create_pool, destroy_pool),
        cmocka_unit_test_setup_teardown(callers_share_a_pool, create_pool, destroy_pool),
        cmocka_unit_test_setup_teardown(a_refused_thread_is_tried_again, create_pool, destroy_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

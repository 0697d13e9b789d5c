#include "support/scheduler.h"

#include <stdlib.h>

typedef struct test_task {
    void (*run)(void *argument);
    void *argument;
    pthread_t thread;
    struct test_task *next;
} test_task;

static void *run_task(void *argument)
{
    const test_task *task = argument;
    task->run(task->argument);
    return NULL;
}

static void submit(void *user, void (*run)(void *argument), void *argument)
{
    test_scheduler *s = user;
    pthread_mutex_lock(&s->lock);
    s->submitted++;
    if (s->mode != AT_ONCE) {
        test_task *task = malloc(sizeof *task);
        if (!task) {
            abort();
        }
        *task = (test_task){run, argument, .next = s->pending};
        s->pending = task;
        if (s->mode == ON_NEW_THREADS && pthread_create(&task->thread, NULL, run_task, task) != 0) {
            abort();
        }
    }
    pthread_mutex_unlock(&s->lock);
    if (s->mode == AT_ONCE) {
        run(argument);
    }
}

const neap_scheduler *scheduler_open(test_scheduler *scheduler, scheduling mode)
{
    *scheduler = (test_scheduler){
        {sizeof scheduler->lent, scheduler, submit}, mode, PTHREAD_MUTEX_INITIALIZER};
    return mode == NO_SCHEDULER ? NULL : &scheduler->lent;
}

static test_task *take(test_scheduler *s)
{
    pthread_mutex_lock(&s->lock);
    test_task *task = s->pending;
    s->pending = task ? task->next : NULL;
    pthread_mutex_unlock(&s->lock);
    return task;
}

void scheduler_drain(test_scheduler *scheduler)
{
    for (test_task *task; (task = take(scheduler)); free(task)) {
        if (scheduler->mode == ON_NEW_THREADS) {
            pthread_join(task->thread, NULL);
        } else {
            run_task(task);
        }
    }
}

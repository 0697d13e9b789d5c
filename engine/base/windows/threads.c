/* Threads, locks and time. */
#include "base/windows/system.h"

#include "base/checked.h"
#include <sched.h>
#include <semaphore.h>

#define SECOND INT64_C(1000000000)
#define MILLISECOND INT64_C(1000000)
#define STACK_BYTES (8 << 20)
#define HIGH_RESOLUTION_TIMER 2 /* MinGW 10 lacks the name */

_Static_assert(sizeof(pthread_mutex_t) == sizeof(SRWLOCK), "one word");
_Static_assert(sizeof(pthread_cond_t) == sizeof(CONDITION_VARIABLE), "one word");

int64_t np_clock(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * SECOND +
           ticks.QuadPart % rate.QuadPart * SECOND / rate.QuadPart;
}

/* Sleep(1) may take 16 ms, which is a whole frame. */
void np_nap(int nanoseconds)
{
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION_TIMER, TIMER_ALL_ACCESS);
    const LARGE_INTEGER from_now = {.QuadPart = -nanoseconds / 100};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE)) {
        WaitForSingleObject(timer, INFINITE);
    } else {
        SwitchToThread();
    }
    if (timer) {
        CloseHandle(timer);
    }
}

static DWORD WINAPI run_thread(void *argument)
{
    const pthread_t *self = argument;
    self->body(self->argument);
    return 0;
}

bool np_thread_start(pthread_t *thread, void *(*body)(void *argument), void *argument)
{
    *thread = (pthread_t){.body = body, .argument = argument};
    thread->handle = CreateThread(NULL, STACK_BYTES, run_thread, thread,
                                  STACK_SIZE_PARAM_IS_A_RESERVATION, &thread->id);
    return thread->handle != NULL;
}

pthread_t np_thread_self(void)
{
    return (pthread_t){GetCurrentThreadId()};
}

void np_thread_join(pthread_t thread)
{
    WaitForSingleObject(thread.handle, INFINITE);
    CloseHandle(thread.handle);
}

void np_thread_detach(pthread_t thread)
{
    CloseHandle(thread.handle);
}

void np_thread_yield(void)
{
    SwitchToThread();
}

void np_mutex_lock(pthread_mutex_t *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void np_mutex_unlock(pthread_mutex_t *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void np_condition_signal(pthread_cond_t *condition)
{
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void np_condition_broadcast(pthread_cond_t *condition)
{
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

/* A timed wait may end a tick of the scheduler late. It ends early instead, as callers allow for,
 * and the last stretch goes by in naps. */
void np_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                       const struct timespec *until)
{
    enum { TICK_MS = 16, NAP_NS = 100000 };
    int64_t wait_ms = INFINITE;
    if (until) {
        const int64_t left = until->tv_sec * SECOND + until->tv_nsec - np_clock();
        wait_ms = np_least(left / MILLISECOND - TICK_MS, INT32_MAX);
    }
    if (wait_ms > 0) {
        SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, (DWORD)wait_ms,
                                  0);
    } else {
        np_mutex_unlock(mutex);
        np_nap(NAP_NS);
        np_mutex_lock(mutex);
    }
}

void np_semaphore_post(sem_t *semaphore)
{
    np_mutex_lock(&semaphore->lock);
    semaphore->count++;
    np_mutex_unlock(&semaphore->lock);
    np_condition_signal(&semaphore->posted);
}

int np_semaphore_wait(sem_t *semaphore)
{
    np_mutex_lock(&semaphore->lock);
    while (semaphore->count == 0) {
        np_condition_wait(&semaphore->posted, &semaphore->lock, NULL);
    }
    semaphore->count--;
    np_mutex_unlock(&semaphore->lock);
    return 0;
}

#define _POSIX_C_SOURCE 200809L
#include "base/platform.h"

#include <signal.h>
#include <time.h>

bool np_thread_start(pthread_t *thread, void *(*body)(void *argument), void *argument)
{
    sigset_t all;
    sigset_t host_mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &host_mask);
    bool started = pthread_create(thread, NULL, body, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
    return started;
}

void np_nap(int nanoseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

int64_t np_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

#define _POSIX_C_SOURCE 200809L
#include "base/thread.h"

#include <signal.h>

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

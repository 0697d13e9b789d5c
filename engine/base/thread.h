/* Starting the library's own threads. */
#ifndef NP_BASE_THREAD_H
#define NP_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* The new thread blocks every signal, so that those stay with the host's threads. */
bool np_thread_start(pthread_t *thread, void *(*body)(void *argument), void *argument);

#endif

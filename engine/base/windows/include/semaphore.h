/* See pthread.h. */
#ifndef NP_BASE_WINDOWS_SEMAPHORE_H
#define NP_BASE_WINDOWS_SEMAPHORE_H

#include <pthread.h>

typedef struct sem_t {
    unsigned count;
    pthread_mutex_t lock;
    pthread_cond_t posted;
} sem_t;

void np_semaphore_post(sem_t *semaphore);
int np_semaphore_wait(sem_t *semaphore);

#define sem_init(semaphore, is_shared, count) (*(semaphore) = (sem_t){count})
#define sem_destroy(semaphore) ((void)(semaphore))
#define sem_post np_semaphore_post
#define sem_wait np_semaphore_wait

#endif

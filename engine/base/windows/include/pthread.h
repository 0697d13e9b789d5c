/* The part of pthreads that the engine uses, on the system's own locks. MinGW's would allocate
 * behind the context's back, and cannot wait by a monotonic clock. */
#ifndef NP_BASE_WINDOWS_PTHREAD_H
#define NP_BASE_WINDOWS_PTHREAD_H

#include <time.h>

typedef struct pthread_t {
    unsigned long id;
    void *handle; /* this and the rest only if the engine started it */
    void *(*body)(void *argument);
    void *argument;
} pthread_t;

/* Each is the one word of Windows' own type, is ready when it is 0, and holds no resource. */
typedef struct pthread_mutex_t {
    void *word;
} pthread_mutex_t;

typedef struct pthread_cond_t {
    void *word;
} pthread_cond_t;

typedef int pthread_condattr_t;

pthread_t np_thread_self(void);
void np_thread_join(pthread_t thread);
void np_thread_detach(pthread_t thread);
void np_mutex_lock(pthread_mutex_t *mutex);
void np_mutex_unlock(pthread_mutex_t *mutex);
void np_condition_signal(pthread_cond_t *condition);
void np_condition_broadcast(pthread_cond_t *condition);

/* `until` is by np_clock(), or NULL. */
void np_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                       const struct timespec *until);

#define pthread_self np_thread_self
#define pthread_equal(a, b) ((a).id == (b).id)
#define pthread_join(thread, result) np_thread_join(thread)
#define pthread_detach np_thread_detach

// clang-format off
#define PTHREAD_MUTEX_INITIALIZER {0}
// clang-format on
#define pthread_mutex_init(mutex, attributes) ((mutex)->word = NULL)
#define pthread_mutex_destroy(mutex) ((void)(mutex))
#define pthread_mutex_lock np_mutex_lock
#define pthread_mutex_unlock np_mutex_unlock

#define pthread_condattr_init(attributes) ((void)(attributes))
#define pthread_condattr_setclock(attributes, clock) ((void)(attributes))
#define pthread_condattr_destroy(attributes) ((void)(attributes))
#define pthread_cond_init(condition, attributes) ((condition)->word = NULL)
#define pthread_cond_destroy(condition) ((void)(condition))
#define pthread_cond_signal np_condition_signal
#define pthread_cond_broadcast np_condition_broadcast
#define pthread_cond_wait(condition, mutex) np_condition_wait(condition, mutex, NULL)
#define pthread_cond_timedwait np_condition_wait

#endif

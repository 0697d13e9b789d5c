/* See pthread.h. */
#ifndef NP_BASE_WINDOWS_SCHED_H
#define NP_BASE_WINDOWS_SCHED_H

void np_thread_yield(void);

#define sched_yield np_thread_yield

#endif

/* Runs errands apart from their caller: on the host's scheduler, or on threads that start when they
 * are first needed and then sleep between errands. Any thread may use it. */
#ifndef NP_BASE_BACKGROUND_H
#define NP_BASE_BACKGROUND_H

#include "base/heap.h"

typedef struct np_background np_background;

/* Its memory is the sender's, and must last until `run` begins. */
typedef struct np_errand {
    void (*run)(void *argument);
    void *argument;
    struct np_errand *next;
} np_errand;

/* Without `scheduler->submit`, up to `threads` errands run at once. */
neap_status np_background_create(np_heap *heap, const neap_scheduler *scheduler, int threads,
                                 np_background **background, neap_error *error);

/* Lets its own threads finish every errand first. An errand may call it. */
void np_background_destroy(np_background *background);

/* Makes sure that there is a thread for errands. */
neap_status np_background_start(np_background *background, neap_error *error);

/* Needs an earlier start. The errand may have run by the time that this returns. */
void np_background_send(np_background *background, np_errand *errand);

/* Takes back an errand that still waits for one of the own threads, and says whether it did. */
bool np_background_recall(np_background *background, const np_errand *errand);

bool np_background_is_hosted(const np_background *background);

/* Whether an errand waits for one of the own threads, so that a long one should make way. */
bool np_background_is_crowded(np_background *background);

#endif

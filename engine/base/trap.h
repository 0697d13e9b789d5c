/* Early exits for work whose memory all lives in regions: parsing, lowering and planning.
 * Such code raises instead of returning a status, so it must own nothing outside a region. */
#ifndef NP_BASE_TRAP_H
#define NP_BASE_TRAP_H

#include "base/deadline.h"
#include <setjmp.h>
#include <stdarg.h>

typedef struct np_trap {
    jmp_buf *exit;
    neap_error *error;     /* may be NULL */
    const neap_site *site; /* where a raised error is placed; may be NULL */
    neap_status status;

    /* Such work allocates all the time, so its regions are what watches the clock. */
    np_deadline deadline;
    unsigned turns;
} np_trap;

/* Runs `body` in the default floating-point mode, and returns what it raised or NEAP_OK. It nests,
 * also on one trap, and restores `site` afterwards. */
neap_status np_protect(np_trap *trap, void (*body)(void *argument), void *argument);

/* Fills the trap's error as neap_error_set() does, and leaves the innermost np_protect(). */
_Noreturn void np_raise(np_trap *trap, neap_status code, const char *format, ...) NEAP_PRINTF(3, 4);

/* Leaves with an error that is already filled in, and places it as np_error_place() does. */
_Noreturn void np_propagate(np_trap *trap, neap_status code);

/* Raises soon after the deadline, and from then on every time. It is cheap enough for any loop. */
void np_check_time(np_trap *trap);

/* For a call that was given the trap's error: np_check(trap, f(..., trap->error)). */
static inline void np_check(np_trap *trap, neap_status status)
{
    if (status != NEAP_OK) {
        np_propagate(trap, status);
    }
}

#endif

/* The end of the time that one call may take. */
#ifndef NP_BASE_DEADLINE_H
#define NP_BASE_DEADLINE_H

#include <neap/core.h>

/* All zero for none. */
typedef struct np_deadline {
    int64_t at; /* by np_clock() */
    double limit_ms;
} np_deadline;

/* The clock's reading in this many milliseconds, which are not negative, but may be infinite. */
int64_t np_clock_after(double milliseconds);

/* A limit of 0 gives none, and then the clock is never read. */
static inline np_deadline np_deadline_in(double limit_ms)
{
    return limit_ms > 0 ? (np_deadline){np_clock_after(limit_ms), limit_ms} : (np_deadline){0};
}

bool np_deadline_passed(const np_deadline *deadline);

/* Gives NEAP_ERROR_LIMIT, and names the limit. */
neap_status np_deadline_error(const np_deadline *deadline, const neap_site *site,
                              neap_error *error);

#endif

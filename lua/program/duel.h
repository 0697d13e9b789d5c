/* Times a session's graph under two tunings, turn about. */
#ifndef PROGRAM_DUEL_H
#define PROGRAM_DUEL_H

#include "session.h"

typedef struct duel {
    neap_tuning holder, challenger;
    double seconds; /* to aim for; it takes a few runs, however long they are */

    double holder_us; /* the median time of a run */
    double ratio;     /* the median of the challenger's time over the holder's */
    bool won;         /* by the challenger, beyond the noise */
} duel;

/* The session holds its inputs. */
bool fight(const session *self, duel *match, neap_error *error);

#endif

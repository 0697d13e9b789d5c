/* Sizes and data for the inputs that have no file. */
#ifndef PROGRAM_STAND_INS_H
#define PROGRAM_STAND_INS_H

#include "session.h"

typedef struct planning {
    bool made;
    int64_t stand_in;   /* for the sizes that nothing gives; 0 if there are none */
    neap_spec *outputs; /* in the plan; the caller gives the room */
    neap_error obstacle;
} planning;

static inline bool is_open(neap_dimension dimension)
{
    return dimension.name || dimension.size == NEAP_ANY_SIZE;
}

/* Fails only where the fault is certainly the graph's or the files', and not a stand-in's. */
bool make_plan(session *self, planning *plan, neap_error *error);

/* Gives a tensor that suits a plan, which was made, to each input that lacks one. */
bool make_up_inputs(session *self, planning *plan, neap_error *error);

#endif

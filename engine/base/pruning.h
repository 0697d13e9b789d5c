/* Taking replaced things out of a catalogue. */
#ifndef NP_BASE_PRUNING_H
#define NP_BASE_PRUNING_H

#include "base/catalogue.h"

/* Destroys each thing that another has replaced, if `lets_go` agrees. Nothing may be added
 * meanwhile. */
void np_catalogue_prune(np_catalogue *catalogue, bool (*lets_go)(void *thing));

#endif

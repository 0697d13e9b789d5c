/* Taking replaced things out of a catalogue. */
#ifndef NP_BASE_PRUNING_H
#define NP_BASE_PRUNING_H

#include "base/catalogue.h"

#endif

#ifndef PROGRAM_PARTITIONS_H
#define PROGRAM_PARTITIONS_H

#include "session.h"

/* Those of the latest plan: as text, or as the member "partitions" if `out` is not NULL. */
void print_partitions(const session *self, json *out);

#endif

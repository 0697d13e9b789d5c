/* neap run GRAPH --block N */
#ifndef PROGRAM_STREAM_H
#define PROGRAM_STREAM_H

#include "batch.h"

/* Runs one file of the batch block by block, and writes its outputs. */
bool stream_files(session *self, const batch *files, size_t index, neap_error *error);

#endif

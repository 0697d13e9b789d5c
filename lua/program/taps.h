/* Nodes that the command line makes into outputs. */
#ifndef PROGRAM_TAPS_H
#define PROGRAM_TAPS_H

#include "session.h"

/* Compiles the session's graph, tapping each --tap, and each -o that names no output. */
bool create_with_taps(const session *self, neap_compile_options options, neap_pipeline **pipeline,
                      neap_error *error);

#endif

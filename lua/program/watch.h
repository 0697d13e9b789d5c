/* neap run GRAPH --watch */
#ifndef PROGRAM_WATCH_H
#define PROGRAM_WATCH_H

#include "session.h"

/* Like with_session(), but it loads and works again whenever a file changes, and shows failures
 * instead of ending. It returns only if there is no graph file to begin with. */
bool watch_session(neap_context *context, const arguments *args,
                   bool (*work)(session *self, neap_error *error), neap_error *error);

#endif

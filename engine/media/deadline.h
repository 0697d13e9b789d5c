/* The context's time limit on one call that decodes a file. */
#ifndef NP_MEDIA_DEADLINE_H
#define NP_MEDIA_DEADLINE_H

#include <neap/neap.h>

/* When a call that begins now must end, in seconds on a steady clock, or 0 for never. */
double np_media_deadline(const neap_context *context);

/* Gives NEAP_ERROR_LIMIT once it has passed. */
neap_status np_media_check_time(double deadline, const char *path, neap_error *error);

#endif

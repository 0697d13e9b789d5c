/* The values of -p. */
#ifndef PROGRAM_PARAMS_H
#define PROGRAM_PARAMS_H

#include "session.h"

bool set_params(session *self, neap_error *error);

#endif

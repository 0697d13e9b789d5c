#ifndef NP_FORMATS_KINDS_H
#define NP_FORMATS_KINDS_H

#include "base/trap.h"

/* Fails because a file is not what is `wanted`, and says what it is instead, if that is known. */
_Noreturn void np_refuse_kind(np_trap *trap, const char *wanted, const void *contents,
                              size_t bytes);

#endif

/* The floating-point mode of the calling thread. */
#ifndef NP_BASE_FLOAT_MODE_H
#define NP_BASE_FLOAT_MODE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct np_float_mode {
    uint64_t control;
    uint64_t status;
} np_float_mode;

/* Rounds to nearest with every exception masked, and returns the mode to restore. */
np_float_mode np_float_mode_enter(bool flush_denormals);
void np_float_mode_leave(np_float_mode saved);

#endif

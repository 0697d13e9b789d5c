/* IEEE half precision, in integer arithmetic. */
#ifndef NK_HALF_H
#define NK_HALF_H

#include <stdint.h>

float nk_half_to_float(uint16_t half);

/* Rounds once, to nearest with ties to even. */
uint16_t nk_half_from_double(double value);

#endif

/* Differences that the graph itself keeps from going below 0. */
#ifndef NP_ADVICE_ORDERED_H
#define NP_ADVICE_ORDERED_H

#include "advice/adviser.h"

/* Whether x - y cannot be negative, as in max(a, b) - min(a, b) and dilate(a) - erode(a). */
bool np_is_ordered(np_adviser *a, const neap_value *x, const neap_value *y);

/* By value: its uses, less those that a comparison guards, as in where(a > b, a - b, 0). */
int64_t *np_count_bare_uses(np_adviser *a);

#endif

/* What the shading, colour, lookup and simulation operations share. */
#ifndef NP_OPS_GRAPHICS_H
#define NP_OPS_GRAPHICS_H

#include "ops/elementwise.h"

/* The `to_float` operation. */
np_value *np_to_float(np_builder *b, np_value *x);

/* from + t (to - from): exact at t = 0 and between equal ends, though not always at t = 1. */
static inline np_value *np_blend(np_builder *b, np_value *from, np_value *to, np_value *t)
{
    return np_fma(b, t, np_sub(b, to, from), from);
}

/* An i32 for each value, which is the value itself where that fits. */
np_value *np_hash_key(np_builder *b, np_value *x);

enum { NP_MOST_COMPONENTS = 4 };

/* A short vector, taken apart. */
typedef struct np_components {
    np_value *items[NP_MOST_COMPONENTS];
    int count;
} np_components;

/* Fails unless there are from `least` to `most` along the axis. `what` names them. */
np_components np_take_apart(np_builder *b, np_value *x, int64_t axis, int least, int most,
                            const char *what);

/* Broadcasts the parts, which it overwrites, and joins them along a new axis. */
np_value *np_stack(np_builder *b, np_value **parts, int count, int64_t axis);

#endif

/* Small helpers of the kernels that work on floats. */
#ifndef NK_ISA_LANES_H
#define NK_ISA_LANES_H

#include "kernels/simd/vector.h"

#include <math.h>

/* For code that is inlined once with a constant NK_LANES, and once for the last vector of a row. */
NK_INLINE nk_f32 nk_load_lanes(const float *from, int lanes)
{
    return lanes == NK_LANES ? nk_f32_load(from) : nk_f32_load_part(from, lanes);
}

NK_INLINE void nk_store_lanes(float *to, nk_f32 value, int lanes)
{
    if (lanes == NK_LANES) {
        nk_f32_store(to, value);
    } else {
        nk_f32_store_part(to, value, lanes);
    }
}

/* Into the first cache. The address may lie past the end of the buffer. */
NK_INLINE void nk_fetch_beyond(const void *address, int64_t bytes)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((const void *)((uintptr_t)address + (uintptr_t)bytes));
}

/* Passes NaN on, and orders -0 below +0. */
NK_INLINE double nk_extreme(double x, double y, bool greatest)
{
    if (isnan(x) || isnan(y)) {
        return x + y;
    }
    bool x_is_below = x < y || (x == y && signbit(x));
    return x_is_below == greatest ? y : x;
}

#endif

/* Small helpers of the kernels that work on floats. */
#ifndef NK_ISA_LANES_H
#define NK_ISA_LANES_H

#include "kernels/fetch.h"
#include "kernels/simd/vector.h"

#include <math.h>

/* How many of the elements that are left the next vector takes. */
NK_INLINE int nk_lanes_for(int64_t left)
{
    return left < NK_LANES ? (int)left : NK_LANES;
}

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

/* Keeps an address in a register of its own, where the compiler would derive it from another. */
NK_INLINE const void *nk_opaque(const void *address)
{
    __asm__("" : "+r"(address));
    return address;
}

/* Loads `lanes` words from each of `runs` runs, the last of which stands in for any that are
 * missing, and turns them: each run becomes a lane. */
NK_INLINE void nk_load_square(nk_f32 square[NK_LANES], const void *from, int64_t pitch_bytes,
                              int64_t runs, int lanes)
{
#pragma GCC unroll 16
    for (int i = 0; i < NK_LANES; i++) {
        square[i] = lanes == NK_LANES ? nk_f32_from_bits(nk_quads_load(from))
                                      : nk_f32_load_part(from, lanes);
        from = nk_opaque((const char *)from + (i + 1 < runs ? pitch_bytes : 0));
    }
    nk_f32_transpose(square);
}

/* Stores `lanes` words of each of the first `runs` vectors. */
NK_INLINE void nk_store_square(float *to, int64_t pitch, const nk_f32 square[NK_LANES], int runs,
                               int lanes)
{
#pragma GCC unroll 16
    for (int i = 0; i < NK_LANES; i++) {
        if (i < runs) {
            nk_store_lanes(to + i * pitch, square[i], lanes);
        }
    }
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

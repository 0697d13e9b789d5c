/* The sine, cosine and tangent of any f32. A lane that holds a huge angle goes through f64, and
 * the others keep their quick result. */
#ifndef NK_MATHS_HUGE_ANGLES_H
#define NK_MATHS_HUGE_ANGLES_H

#include "kernels/maths/trigonometry.h"
#include "kernels/scalar_maths.h"

static __attribute__((noinline, cold, unused)) nk_f32
nk_f32_redo_lanes(nk_f32 results, nk_f32 x, unsigned lanes, double (*function)(double))
{
    float from[NK_LANES];
    float to[NK_LANES];
    nk_f32_store(from, x);
    nk_f32_store(to, results);
    for (int i = 0; i < NK_LANES; i++) {
        if (lanes >> i & 1) {
            to[i] = (float)function(from[i]);
        }
    }
    return nk_f32_load(to);
}

NK_INLINE nk_f32 nk_f32_mend_huge_angles(nk_f32 results, nk_f32 x, double (*function)(double))
{
    unsigned lanes = nk_mask_bits(nk_f32_is_huge_angle(x));
    return lanes ? nk_f32_redo_lanes(results, x, lanes, function) : results;
}

NK_UNARY(f32, sin, nk_f32_mend_huge_angles(nk_f32_sin_moderate(a), a, nk_sin))
NK_UNARY(f32, cos, nk_f32_mend_huge_angles(nk_f32_cos_moderate(a), a, nk_cos))
NK_UNARY(f32, tan, nk_f32_mend_huge_angles(nk_f32_tan_moderate(a), a, nk_tan))

#endif

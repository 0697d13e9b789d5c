/* Each function is one long chain of dependent instructions. Interleaving the chains of two vectors
 * saves up to a fifth of the time, and GCC does that only when asked. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("schedule-insns", "sched-pressure", "fp-contract=off")
#endif

#include "kernels/maths.h"

#include "kernels/isa/lanes.h"
#include "kernels/kernels.h"
#include "kernels/maths/branch_free.h"
#include "kernels/maths/huge_angles.h"
#include "kernels/scalar_maths.h"

/* A unary function never evaluates its second argument, so `b` may be NULL. */
#define APPLY_1(function, x, y) function(x)
#define APPLY_2(function, x, y) function(x, y)

#define WHOLE(function, operands, at) \
    APPLY_##operands(function, nk_f32_load(a + (at)), nk_f32_load(b + (at)))
#define PART(function, operands, at, n) \
    APPLY_##operands(function, nk_f32_load_part(a + (at), n), nk_f32_load_part(b + (at), n))

#define DEFINE(opcode, name, operands)                                                   \
    static void name##_f32(float *out, const float *a, const float *b, int64_t count)    \
    {                                                                                    \
        (void)b;                                                                         \
        int64_t i = 0;                                                                   \
        for (; i + 2 * NK_LANES <= count; i += 2 * NK_LANES) {                           \
            nk_f32 first = WHOLE(nk_f32_##name, operands, i);                            \
            nk_f32 second = WHOLE(nk_f32_##name, operands, i + NK_LANES);                \
            nk_f32_store(out + i, first);                                                \
            nk_f32_store(out + i + NK_LANES, second);                                    \
        }                                                                                \
        for (; i < count; i += NK_LANES) {                                               \
            int n = nk_lanes_for(count - i);                                             \
            nk_f32_store_part(out + i, PART(nk_f32_##name, operands, i, n), n);          \
        }                                                                                \
    }                                                                                    \
    static void name##_f64(double *out, const double *a, const double *b, int64_t count) \
    {                                                                                    \
        (void)b;                                                                         \
        for (int64_t i = 0; i < count; i++) {                                            \
            out[i] = APPLY_##operands(nk_##name, a[i], b[i]);                            \
        }                                                                                \
    }
NK_ALL_MATHS(DEFINE)

#define ENTRIES(opcode, name, operands) \
    .f32[NK_##opcode] = name##_f32, .f64[NK_##opcode] = name##_f64,
const nk_maths NK_PER_ISA(nk_maths) = {NK_ALL_MATHS(ENTRIES)};

#include "kernels/maths.h"

#include "kernels/kernels.h"
#include "kernels/maths/branch_free.h"
#include "kernels/maths/huge_angles.h"
#include "kernels/scalar_maths.h"

/* A unary function never evaluates its second argument, so `b` may be NULL. */
#define APPLY_1(function, x, y) function(x)
#define APPLY_2(function, x, y) function(x, y)

/* Whole vectors are loaded as they are, and only the last with a count. */
#define DEFINE(opcode, name, operands)                                                   \
    static void name##_f32(float *out, const float *a, const float *b, int64_t count)    \
    {                                                                                    \
        (void)b;                                                                         \
        int64_t i = 0;                                                                   \
        for (; i + NK_LANES <= count; i += NK_LANES) {                                   \
            nk_f32 result =                                                              \
                APPLY_##operands(nk_f32_##name, nk_f32_load(a + i), nk_f32_load(b + i)); \
            nk_f32_store(out + i, result);                                               \
        }                                                                                \
        if (NK_LANES > 1 && i < count) {                                                 \
            int n = (int)(count - i);                                                    \
            nk_f32 result = APPLY_##operands(nk_f32_##name, nk_f32_load_part(a + i, n),  \
                                             nk_f32_load_part(b + i, n));                \
            nk_f32_store_part(out + i, result, n);                                       \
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

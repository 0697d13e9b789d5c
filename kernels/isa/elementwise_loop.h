/* The loop of a map kernel on 32-bit lanes. */
#ifndef NK_ISA_ELEMENTWISE_LOOP_H
#define NK_ISA_ELEMENTWISE_LOOP_H

#include "kernels/isa/elementwise_parts.h"
#include "kernels/lane_opcodes.h"

#define NK_BLOCK (4 * NK_LANES)

typedef float nk_element_f32;
typedef int32_t nk_element_i32;

#define NK_APPLY(name, T, R, at)                                                          \
    nk_##R##_store(to + (at), name##_of(nk_##T##_load(a + (at)), nk_##T##_load(b + (at)), \
                                        nk_##T##_load(c + (at)), limits))

/* `expression` gives an R from the T vectors a, b and c, and from the `limits` of a storage. */
#define NK_LANE_KERNEL(name, T, R, expression)                                                  \
    NK_INLINE nk_##R name##_of(nk_##T a, nk_##T b, nk_##T c, nk_limits limits)                  \
    {                                                                                           \
        (void)b, (void)c, (void)limits;                                                         \
        return expression;                                                                      \
    }                                                                                           \
    NK_MAP_KERNEL(name)                                                                         \
    {                                                                                           \
        nk_element_##R *to = out;                                                               \
        const nk_element_##T *a = first->lanes, *b = second->lanes, *c = third->lanes;          \
        const int64_t steps[3] = {first->step, second->step, third->step};                      \
        const nk_limits limits = nk_limits_of((nk_storage)immediate);                           \
        for (; count >= NK_BLOCK; count -= NK_BLOCK) {                                          \
            NK_APPLY(name, T, R, 0);                                                            \
            NK_APPLY(name, T, R, NK_LANES);                                                     \
            NK_APPLY(name, T, R, 2 * NK_LANES);                                                 \
            NK_APPLY(name, T, R, 3 * NK_LANES);                                                 \
            to += NK_BLOCK, a += NK_BLOCK * steps[0], b += NK_BLOCK * steps[1],                 \
                c += NK_BLOCK * steps[2];                                                       \
        }                                                                                       \
        int i = 0;                                                                              \
        for (; i + NK_LANES <= count; i += NK_LANES) {                                          \
            NK_APPLY(name, T, R, i);                                                            \
        }                                                                                       \
        int n = (int)count - i;                                                                 \
        if (NK_LANES > 1 && n > 0) {                                                            \
            nk_##R last = name##_of(nk_##T##_load_part(a + i, n), nk_##T##_load_part(b + i, n), \
                                    nk_##T##_load_part(c + i, n), limits);                      \
            nk_##R##_store_part(to + i, last, n);                                               \
        }                                                                                       \
    }

#endif

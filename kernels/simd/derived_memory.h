/* The loads, stores and queries of vector.h that follow from an instruction set's own functions. */
#ifndef NK_SIMD_DERIVED_MEMORY_H
#define NK_SIMD_DERIVED_MEMORY_H

NK_INLINE nk_i32 nk_i32_iota(void)
{
    static const int32_t lanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return nk_i32_load(lanes);
}

// clang-format off
NK_DEFINE(nk_mask, nk_mask_first, (int n), nk_i32_lt(nk_i32_iota(), nk_i32_splat(n)))
NK_DEFINE(bool, nk_mask_any, (nk_mask m), nk_mask_bits(m) != 0)
NK_DEFINE(bool, nk_mask_all, (nk_mask m), nk_mask_bits(m) == (1U << NK_LANES) - 1)
// clang-format on

NK_INLINE float nk_f32_first(nk_f32 a)
{
    int32_t bits = nk_i32_first(nk_f32_bits(a));
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

NK_INLINE nk_f32 nk_f32_round_f16(nk_f32 a)
{
    uint16_t halves[NK_LANES];
    nk_f32_store_f16(halves, a);
    return nk_f32_load_f16(halves);
}

NK_INLINE nk_i32 nk_i32_load_u8_part(const uint8_t *p, int n)
{
    uint8_t staged[NK_LANES] = {0};
    for (int i = 0; i < n && i < NK_LANES; i++) {
        staged[i] = p[i];
    }
    return nk_i32_load_u8(staged);
}

NK_INLINE void nk_i32_store_8_part(void *p, nk_i32 a, int n)
{
    uint8_t staged[NK_LANES] = {0};
    nk_i32_store_8(staged, a);
    for (int i = 0; i < n && i < NK_LANES; i++) {
        ((uint8_t *)p)[i] = staged[i];
    }
}

#endif

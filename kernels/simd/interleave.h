/* The (de)interleaving of vector.h, over an instruction set's zip, unzip and permute. */
#ifndef NK_SIMD_INTERLEAVE_H
#define NK_SIMD_INTERLEAVE_H

/* Of three interleaved vectors, the lanes of number `part` that hold `channel`. Since 3 and the
 * lane count share no factor, each lane holds a channel in exactly one of them. */
NK_INLINE nk_mask nk_lanes_of_channel(int part, int channel)
{
    static const int32_t thirds[16] = {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0};
    return nk_i32_eq(nk_i32_load(thirds), nk_i32_splat((channel + 2 * part * NK_LANES) % 3));
}

NK_INLINE void nk_interleave_three(nk_f32 v[3])
{
    const int inverse_of_three = 11; /* modulo every lane count */
    nk_f32 placed[3];
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++) {
        nk_i32 element = nk_i32_sub(nk_i32_iota(), nk_i32_splat(c));
        placed[c] = nk_f32_permute(v[c], nk_i32_mul(element, nk_i32_splat(inverse_of_three)));
    }
#pragma GCC unroll 3
    for (int part = 0; part < 3; part++) {
        nk_f32 others = nk_f32_select(nk_lanes_of_channel(part, 1), placed[1], placed[2]);
        v[part] = nk_f32_select(nk_lanes_of_channel(part, 0), placed[0], others);
    }
}

NK_INLINE void nk_deinterleave_three(nk_f32 v[3])
{
    const nk_f32 parts[3] = {v[0], v[1], v[2]};
    nk_i32 pixels = nk_i32_mul(nk_i32_iota(), nk_i32_splat(3));
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++) {
        nk_f32 others = nk_f32_select(nk_lanes_of_channel(1, c), parts[1], parts[2]);
        nk_f32 placed = nk_f32_select(nk_lanes_of_channel(0, c), parts[0], others);
        v[c] = nk_f32_permute(placed, nk_i32_add(pixels, nk_i32_splat(c)));
    }
}

NK_INLINE void nk_swap_middle(nk_f32 v[4])
{
    nk_f32 second = v[1];
    v[1] = v[2];
    v[2] = second;
}

NK_INLINE void nk_f32_interleave(nk_f32 *v, int channels)
{
    if (channels == 2) {
        nk_f32_zip(v, v + 1);
    } else if (channels == 3) {
        nk_interleave_three(v);
    } else {
        nk_swap_middle(v);
        nk_f32_zip(v, v + 1);
        nk_f32_zip(v + 2, v + 3);
        nk_swap_middle(v);
        nk_f32_zip(v, v + 1);
        nk_f32_zip(v + 2, v + 3);
    }
}

NK_INLINE void nk_f32_deinterleave(nk_f32 *v, int channels)
{
    if (channels == 2) {
        nk_f32_unzip(v, v + 1);
    } else if (channels == 3) {
        nk_deinterleave_three(v);
    } else {
        nk_f32_unzip(v, v + 1);
        nk_f32_unzip(v + 2, v + 3);
        nk_swap_middle(v);
        nk_f32_unzip(v, v + 1);
        nk_f32_unzip(v + 2, v + 3);
        nk_swap_middle(v);
    }
}

#endif

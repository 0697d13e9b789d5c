/* Counters, index checks and broadcasts over tiles of lanes. */
#include "kernels/isa/elementwise_parts.h"
#include "kernels/simd/vector.h"

NK_INLINE int64_t checked(int64_t index, int64_t size, bool *inside, int64_t *outside)
{
    if (index >= -size && index < size) {
        return index < 0 ? index + size : index;
    }
    if (*inside) {
        *inside = false;
        *outside = index;
    }
    return 0;
}

static bool check_i32(void *out, const void *indices, int64_t size, int64_t count, int64_t *outside)
{
    int32_t *to = out;
    const int32_t *from = indices;
    int64_t i = 0;
    for (; size <= INT32_MAX && i + NK_LANES <= count; i += NK_LANES) {
        nk_i32 end = nk_i32_splat((int32_t)size);
        nk_i32 index = nk_i32_load(from + i);
        index = nk_i32_add(index, nk_i32_and(nk_i32_shift_right(index, 31), end));
        if (!nk_mask_all(nk_mask_and_not(nk_i32_lt(index, end), nk_i32_lt(index, nk_i32_zero())))) {
            break;
        }
        nk_i32_store(to + i, index);
    }
    bool inside = true;
    for (; i < count; i++) {
        to[i] = (int32_t)checked(from[i], size, &inside, outside);
    }
    return inside;
}

static bool check_i64(void *out, const void *indices, int64_t size, int64_t count, int64_t *outside)
{
    bool inside = true;
    for (int64_t i = 0; i < count; i++) {
        ((int64_t *)out)[i] = checked(((const int64_t *)indices)[i], size, &inside, outside);
    }
    return inside;
}

static void count_i32(void *out, int64_t first, int64_t stride, int64_t count)
{
    nk_i32 strides = nk_i32_splat((int32_t)stride);
    nk_i32 next = nk_i32_add(nk_i32_splat((int32_t)first), nk_i32_mul(nk_i32_iota(), strides));
    nk_i32 advance = nk_i32_mul(strides, nk_i32_splat(NK_LANES));
    int32_t *to = out;
    for (; count >= NK_LANES; count -= NK_LANES, to += NK_LANES) {
        nk_i32_store(to, next);
        next = nk_i32_add(next, advance);
    }
    if (count > 0) {
        nk_i32_store_part(to, next, (int)count);
    }
}

static void count_i64(void *out, int64_t first, int64_t stride, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        ((int64_t *)out)[i] = first + i * stride;
    }
}

static void repeat_32(void *out, const void *lanes, int64_t rows, int64_t columns)
{
    for (int64_t row = 0; row < rows; row++) {
        nk_i32 value = nk_i32_splat(((const int32_t *)lanes)[row]);
        for (int64_t i = 0; i < columns; i += NK_LANES) {
            nk_i32_store((int32_t *)out + row * columns + i, value);
        }
    }
}

static void repeat_64(void *out, const void *lanes, int64_t rows, int64_t columns)
{
    for (int64_t row = 0; row < rows; row++) {
        int64_t value = ((const int64_t *)lanes)[row];
        for (int64_t i = 0; i < columns; i++) {
            ((int64_t *)out)[row * columns + i] = value;
        }
    }
}

const nk_tile_positions NK_PER_ISA(nk_tile_positions) = {
    .check = {[NK_LANE_I32] = check_i32, [NK_LANE_I64] = check_i64},
    .count = {[NK_LANE_I32] = count_i32, [NK_LANE_I64] = count_i64},
    .repeat = {[NK_LANE_F32] = repeat_32,
               [NK_LANE_I32] = repeat_32,
               [NK_LANE_F64] = repeat_64,
               [NK_LANE_I64] = repeat_64},
};

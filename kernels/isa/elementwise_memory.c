/* Between elements in memory and tiles of lanes. Each storage has a vector loop for the layouts
 * that allow one, and finishes with a plain loop that takes any. */
#include "kernels/half.h"
#include "kernels/isa/elementwise_parts.h"
#include "kernels/simd/vector.h"

#define UNROLL 4
#define EACH_COPY(at) \
    _Pragma("GCC unroll 4") for (int64_t k = 0, at = i; k < UNROLL; k++, at += NK_LANES)
#define EACH_CHANNEL(c) _Pragma("GCC unroll 4") for (int c = 0; c < channels; c++)

/* The channels of NK_LANES pixels of bytes, side by side in each lane. */
NK_INLINE nk_i32 load_pixels(const void *from, int channels)
{
    return channels == 2   ? nk_i32_load_u16(from)
           : channels == 3 ? nk_i32_load_24(from)
                           : nk_i32_load(from);
}

NK_INLINE void store_pixels(void *to, nk_i32 pixels, int channels)
{
    if (channels == 2) {
        nk_i32_store_16(to, pixels);
    } else if (channels == 3) {
        nk_i32_store_24(to, pixels);
    } else {
        nk_i32_store(to, pixels);
    }
}

NK_INLINE nk_i32 load_vector(nk_storage storage, const void *from)
{
    switch (storage) {
    case NK_BOOL:
        return nk_i32_from_mask(nk_i32_gt(nk_i32_load_u8(from), nk_i32_zero()));
    case NK_U8:
        return nk_i32_load_u8(from);
    case NK_I8:
        return nk_i32_load_i8(from);
    case NK_U16:
        return nk_i32_load_u16(from);
    case NK_I16:
        return nk_i32_load_i16(from);
    case NK_F16:
        return nk_f32_bits(nk_f32_load_f16(from));
    default:
        return nk_i32_load(from);
    }
}

NK_INLINE void store_vector(nk_storage storage, void *to, nk_i32 lanes)
{
    switch (storage) {
    case NK_BOOL:
        nk_i32_store_8(to, nk_i32_and(lanes, nk_i32_splat(1)));
        break;
    case NK_U8:
        nk_i32_store_8(to, lanes);
        break;
    case NK_U16:
        nk_i32_store_16(to, lanes);
        break;
    case NK_F16:
        nk_f32_store_f16(to, nk_f32_from_bits(lanes));
        break;
    default:
        nk_i32_store(to, lanes);
    }
}

/* These two return how many columns they moved. All but the pointers and the count are constants.
 */
NK_INLINE int64_t load_vectors(nk_storage storage, int size, int channels, void *const *lanes,
                               const char *from, int64_t count)
{
    float *to[4];
    EACH_CHANNEL(c)
    {
        to[c] = lanes[c];
    }
    int64_t i = 0;
    for (; channels == 1 && i + UNROLL * NK_LANES <= count; i += UNROLL * NK_LANES) {
        EACH_COPY(at)
        {
            nk_f32_store(to[0] + at, nk_f32_from_bits(load_vector(storage, from + at * size)));
        }
    }
    for (from += i * size; i + NK_LANES <= count;
         i += NK_LANES, from += NK_LANES * channels * size) {
        nk_f32 v[4];
        if (storage == NK_U8 && channels > 1) {
            nk_i32 pixels = load_pixels(from, channels);
            EACH_CHANNEL(c)
            {
                nk_i32 shifted = nk_i32_shift_right_logical(pixels, 8 * c);
                v[c] = nk_f32_from_bits(nk_i32_and(shifted, nk_i32_splat(0xFF)));
            }
        } else {
            EACH_CHANNEL(c)
            {
                v[c] = nk_f32_from_bits(load_vector(storage, from + c * NK_LANES * size));
            }
            if (channels > 1) {
                nk_f32_deinterleave(v, channels);
            }
        }
        EACH_CHANNEL(c)
        {
            nk_f32_store(to[c] + i, v[c]);
        }
    }
    return i;
}

NK_INLINE int64_t store_vectors(nk_storage storage, int size, int channels, void *const *lanes,
                                char *to, int64_t count)
{
    const float *from[4];
    EACH_CHANNEL(c)
    {
        from[c] = lanes[c];
    }
    int64_t i = 0;
    for (; channels == 1 && i + UNROLL * NK_LANES <= count; i += UNROLL * NK_LANES) {
        EACH_COPY(at)
        {
            store_vector(storage, to + at * size, nk_f32_bits(nk_f32_load(from[0] + at)));
        }
    }
    for (to += i * size; i + NK_LANES <= count; i += NK_LANES, to += NK_LANES * channels * size) {
        nk_f32 v[4];
        EACH_CHANNEL(c)
        {
            v[c] = nk_f32_load(from[c] + i);
        }
        if (storage == NK_U8 && channels > 1) {
            nk_i32 pixels = nk_i32_zero();
            EACH_CHANNEL(c)
            {
                nk_i32 byte = nk_i32_and(nk_f32_bits(v[c]), nk_i32_splat(0xFF));
                pixels = nk_i32_or(pixels, nk_i32_shift_left(byte, 8 * c));
            }
            store_pixels(to, pixels, channels);
            continue;
        }
        if (channels > 1) {
            nk_f32_interleave(v, channels);
        }
        EACH_CHANNEL(c)
        {
            store_vector(storage, to + c * NK_LANES * size, nk_f32_bits(v[c]));
        }
    }
    return i;
}

/* Channels of the rarer storages are left to the plain loop, which keeps the library small. */
#define VECTORS(move, storage, size, lane_size)                                                  \
    (NK_LANES == 1 || (lane_size) == 8 || stride != channels ? 0                                 \
     : channels == 1                              ? move(storage, size, 1, lanes, memory, count) \
     : (storage) == NK_BOOL || (storage) == NK_I8 ? 0                                            \
     : channels == 2                              ? move(storage, size, 2, lanes, memory, count) \
     : channels == 3                              ? move(storage, size, 3, lanes, memory, count) \
                                                  : move(storage, size, 4, lanes, memory, count))

#define TRANSFER(name, move, storage, Element, Lane, statement)                      \
    static void name(void *const *lanes, void *memory, int64_t stride, int channels, \
                     int64_t count)                                                  \
    {                                                                                \
        int64_t moved = VECTORS(move, storage, (int)sizeof(Element), sizeof(Lane));  \
        for (int c = 0; c < channels && moved < count; c++) {                        \
            Lane *lane = (Lane *)lanes[c];                                           \
            Element *elements = (Element *)memory + c;                               \
            for (int64_t i = moved; i < count; i++) {                                \
                statement;                                                           \
            }                                                                        \
        }                                                                            \
    }

NK_INLINE int64_t gather_vectors(int32_t *out, const int32_t *table, int64_t table_count,
                                 const int32_t *positions, int64_t count)
{
    nk_i32 last = nk_i32_splat(table_count > INT32_MAX ? INT32_MAX : (int32_t)(table_count - 1));
    int64_t i = 0;
    for (; i + NK_LANES <= count; i += NK_LANES) {
        nk_i32 at = nk_i32_min(nk_i32_max(nk_i32_load(positions + i), nk_i32_zero()), last);
        nk_i32_store(out + i, nk_i32_gather(table, at));
    }
    return i;
}

/* `widen` makes a Lane of the Element x. */
#define READERS(name, storage, Element, Lane, widen)                                        \
    NK_INLINE Lane widen_##name(Element x)                                                  \
    {                                                                                       \
        return widen;                                                                       \
    }                                                                                       \
    TRANSFER(load_##name, load_vectors, storage, Element, Lane,                             \
             lane[i] = widen_##name(elements[i * stride]))                                  \
    static void gather_##name(void *out, const void *table, int64_t table_count,            \
                              const void *positions, nk_lane lane, int64_t count)           \
    {                                                                                       \
        bool narrow = lane == NK_LANE_I32;                                                  \
        int64_t i = (storage) == NK_I32 && narrow                                           \
                        ? gather_vectors(out, table, table_count, positions, count)         \
                        : 0;                                                                \
        for (; i < count; i++) {                                                            \
            int64_t at =                                                                    \
                narrow ? ((const int32_t *)positions)[i] : ((const int64_t *)positions)[i]; \
            at = at < 0 ? 0 : at < table_count ? at : table_count - 1;                      \
            ((Lane *)out)[i] = widen_##name(((const Element *)table)[at]);                  \
        }                                                                                   \
    }

#define WRITER(name, storage, Element, Lane, narrow)                                \
    TRANSFER(store_##name, store_vectors, storage, Element, Lane, Lane x = lane[i]; \
             elements[i * stride] = (Element)(narrow))

READERS(truth, NK_BOOL, uint8_t, int32_t, x ? -1 : 0)
READERS(u8, NK_U8, uint8_t, int32_t, x)
READERS(i8, NK_I8, int8_t, int32_t, (int32_t)x)
READERS(u16, NK_U16, uint16_t, int32_t, x)
READERS(i16, NK_I16, int16_t, int32_t, x)
READERS(f16, NK_F16, uint16_t, float, nk_half_to_float(x))
READERS(u32, NK_U32, uint32_t, int64_t, x)
READERS(32, NK_I32, int32_t, int32_t, x)
READERS(64, NK_I64, int64_t, int64_t, x)

WRITER(truth, NK_BOOL, uint8_t, int32_t, x & 1)
WRITER(8, NK_U8, uint8_t, int32_t, x)
WRITER(16, NK_U16, uint16_t, int32_t, x)
WRITER(f16, NK_F16, uint16_t, float, nk_half_from_double(x))
WRITER(u32, NK_U32, uint32_t, int64_t, x)
WRITER(32, NK_I32, int32_t, int32_t, x)
WRITER(64, NK_I64, int64_t, int64_t, x)

#define BY_STORAGE(verb, u8, i8, u16, i16)                                                       \
    {                                                                                            \
        [NK_BOOL] = verb##_truth, [NK_U8] = verb##_##u8, [NK_I8] = verb##_##i8,                  \
        [NK_U16] = verb##_##u16, [NK_I16] = verb##_##i16, [NK_U32] = verb##_u32,                 \
        [NK_I32] = verb##_32, [NK_I64] = verb##_64, [NK_F16] = verb##_f16, [NK_F32] = verb##_32, \
        [NK_F64] = verb##_64                                                                     \
    }

const nk_tile_memory NK_PER_ISA(nk_tile_memory) = {
    .load = BY_STORAGE(load, u8, i8, u16, i16),
    .store = BY_STORAGE(store, 8, 8, 16, 16),
    .gather = BY_STORAGE(gather, u8, i8, u16, i16),
};

/* Each function of the vector interface against plain C, lane by lane. */
#include "checks.h"

#include "kernels/half.h"
#include "kernels/simd/vector.h"
#include "support/guard.h"
#include "support/map_case.h"
#include <math.h>

typedef union lanes {
    float f[NK_LANES * NK_LANES + 4 * NK_LANES];
    int32_t i[NK_LANES * NK_LANES + 4 * NK_LANES];
    uint32_t u[NK_LANES];
    int16_t i16[2 * NK_LANES];
    uint16_t u16[2 * NK_LANES];
    int8_t i8[4 * NK_LANES];
    uint8_t u8[4 * NK_LANES];
} lanes;

static void expect_i32(nk_i32 got, const lanes *expected, const char *what)
{
    lanes result;
    nk_i32_store(result.i, got);
    for (int i = 0; i < NK_LANES; i++) {
        if (result.i[i] != expected->i[i]) {
            fail_msg("lane %d of %s is %x, not %x", i, what, result.u[i], expected->u[i]);
        }
    }
}

static void expect_f32(nk_f32 got, lanes *expected, const char *what)
{
    lanes result;
    nk_f32_store(result.f, got);
    for (int i = 0; i < NK_LANES; i++) {
        expected->i[i] = isnan(result.f[i]) && isnan(expected->f[i]) ? result.i[i] : expected->i[i];
    }
    expect_i32(nk_f32_bits(got), expected, what);
}

/* `lane` says what lane i of `vector` holds. */
#define CHECK(T, field, vector, lane)           \
    do {                                        \
        lanes expected;                         \
        for (int i = 0; i < NK_LANES; i++) {    \
            expected.field[i] = (lane);         \
        }                                       \
        expect_##T(vector, &expected, #vector); \
    } while (0)
#define F32(vector, lane) CHECK(f32, f, vector, lane)
#define I32(vector, lane) CHECK(i32, u, vector, (uint32_t)(lane))
#define MASK(vector, lane) I32(nk_i32_from_mask(vector), -(lane))

static int32_t fitted(float x)
{
    return x >= -0x1p31F && x < 0x1p31F ? (int32_t)x : INT32_MIN;
}

static void check_floats(const float *x, const float *y, const float *z)
{
    nk_f32 a = nk_f32_load(x);
    nk_f32 b = nk_f32_load(y);
    nk_f32 c = nk_f32_load(z);
    F32(nk_f32_add(a, b), x[i] + y[i]);
    F32(nk_f32_sub(a, b), x[i] - y[i]);
    F32(nk_f32_mul(a, b), x[i] * y[i]);
    F32(nk_f32_div(a, b), x[i] / y[i]);
    F32(nk_f32_sqrt(a), sqrtf(x[i]));
    F32(nk_f32_neg(a), -x[i]);
    F32(nk_f32_abs(a), fabsf(x[i]));
    F32(nk_f32_floor(a), floorf(x[i]));
    F32(nk_f32_ceil(a), ceilf(x[i]));
    F32(nk_f32_round(a), nearbyintf(x[i]));
    F32(nk_f32_truncate(a), truncf(x[i]));
    F32(nk_f32_fma(a, b, c), fmaf(x[i], y[i], z[i]));
    F32(nk_f32_fnma(a, b, c), fmaf(-x[i], y[i], z[i]));
    F32(nk_f32_fms(a, b, c), fmaf(x[i], y[i], -z[i]));
    F32(nk_f32_min_raw(a, b), x[i] < y[i] ? x[i] : y[i]);
    F32(nk_f32_max_raw(a, b), x[i] > y[i] ? x[i] : y[i]);
    F32(nk_f32_min(a, b),
        isnan(x[i]) || x[i] < y[i] || (x[i] == y[i] && signbit(x[i])) ? x[i] : y[i]);
    F32(nk_f32_max(a, b),
        isnan(x[i]) || x[i] > y[i] || (x[i] == y[i] && signbit(y[i])) ? x[i] : y[i]);
    F32(nk_f32_select(nk_f32_lt(a, b), b, c), x[i] < y[i] ? y[i] : z[i]);
    F32(nk_f32_splat(nk_f32_first(a)), x[0]);
    I32(nk_i32_truncate(a), fitted(x[i]));
    I32(nk_i32_nearest(a), fitted(nearbyintf(x[i])));
    MASK(nk_f32_eq(a, b), x[i] == y[i]);
    MASK(nk_f32_ne(a, b), x[i] != y[i]);
    MASK(nk_f32_le(a, b), x[i] <= y[i]);
    MASK(nk_f32_gt(a, b), x[i] > y[i]);
    MASK(nk_f32_ge(a, b), x[i] >= y[i]);
    MASK(nk_f32_is_nan(a), isnan(x[i]) != 0);
    uint16_t halves[NK_LANES];
    nk_f32_store_f16(halves, a);
    F32(nk_f32_load_f16(halves), nk_half_to_float(nk_half_from_double(x[i])));
}

static void check_integers(const lanes *x, const lanes *y, int n)
{
    nk_i32 a = nk_i32_load(x->i);
    nk_i32 b = nk_i32_load(y->i);
    I32(nk_i32_add(a, b), x->u[i] + y->u[i]);
    I32(nk_i32_sub(a, b), x->u[i] - y->u[i]);
    I32(nk_i32_mul(a, b), x->u[i] * y->u[i]);
    I32(nk_i32_neg(a), -x->u[i]);
    I32(nk_i32_abs(a), x->i[i] < 0 ? -x->u[i] : x->u[i]);
    I32(nk_i32_min(a, b), x->i[i] < y->i[i] ? x->i[i] : y->i[i]);
    I32(nk_i32_max(a, b), x->i[i] > y->i[i] ? x->i[i] : y->i[i]);
    I32(nk_i32_and(a, b), x->u[i] & y->u[i]);
    I32(nk_i32_or(a, b), x->u[i] | y->u[i]);
    I32(nk_i32_xor(a, b), x->u[i] ^ y->u[i]);
    I32(nk_i32_and_not(a, b), x->u[i] & ~y->u[i]);
    I32(nk_f32_bits(nk_f32_and_not(nk_f32_from_bits(a), nk_f32_from_bits(b))), x->u[i] & ~y->u[i]);
    I32(nk_i32_shift_left(a, n), x->u[i] << n);
    I32(nk_i32_shift_right(a, n), x->i[i] >> n);
    I32(nk_i32_shift_right_logical(a, n), x->u[i] >> n);
    I32(nk_i32_shift_left_by(a, b), y->u[i] < 32 ? x->u[i] << y->u[i] : 0);
    I32(nk_i32_shift_right_by(a, b), y->u[i] < 32 ? x->i[i] >> y->u[i] : -(x->i[i] < 0));
    I32(nk_i32_shift_right_logical_by(a, b), y->u[i] < 32 ? x->u[i] >> y->u[i] : 0);
    I32(nk_i32_dot_pairs(a, a, b),
        (int64_t)x->i[i] + x->i16[2 * i] * y->i16[2 * i] + x->i16[2 * i + 1] * y->i16[2 * i + 1]);
    I32(nk_i32_select(nk_i32_eq(a, b), nk_i32_iota(), b), x->i[i] == y->i[i] ? i : y->i[i]);
    F32(nk_f32_from_i32(a), (float)x->i[i]);
}

static void check_quads(const lanes *x, const lanes *y)
{
    lanes weights, moved;
    int32_t pairs[2 * NK_LANES];
    for (int i = 0; i < 4 * NK_LANES; i++) {
        weights.i8[i] = (int8_t)(y->i8[i] >> NK_DOT_SATURATES);
    }
    for (int i = 0; i < 2 * NK_LANES; i++) {
        pairs[i] = x->u8[2 * i] * weights.i8[2 * i] + x->u8[2 * i + 1] * weights.i8[2 * i + 1];
    }
    nk_i32 a = nk_quads_load(x), b = nk_quads_load(&weights);
    I32(nk_quads_dot(a, a, b), x->u[i] + (uint32_t)(pairs[2 * i] + pairs[2 * i + 1]));
    I32(nk_quads_dot_offset(a, nk_i32_zero(), b),
        x->u[i] - (uint32_t)(NK_DOT_OFFSET * (weights.i8[4 * i] + weights.i8[4 * i + 1] +
                                              weights.i8[4 * i + 2] + weights.i8[4 * i + 3])));
    nk_quads_store((char *)&moved + 1, a);
    I32(nk_quads_load((char *)&moved + 1), x->u[i]);
    I32(nk_quads_splat((char *)&moved + 1), x->u[0]);
#if NK_DOT_SATURATES
#define HALVES(vector, half)                     \
    do {                                         \
        for (int i = 0; i < 2 * NK_LANES; i++) { \
            moved.u16[i] = (uint16_t)(half);     \
        }                                        \
        expect_i32(vector, &moved, #vector);     \
    } while (0)
    HALVES(nk_quads_dot_halves(a, b), pairs[i]);
    HALVES(nk_i32_add_halves(a, b), x->u16[i] + weights.u16[i]);
    HALVES(nk_i32_sub_halves(a, b), x->u16[i] - weights.u16[i]);
#endif
}

static void check_masks(const lanes *x, const lanes *y, int n)
{
    nk_mask a = nk_i32_lt(nk_i32_load(x->i), nk_i32_load(y->i));
    nk_mask b = nk_mask_first(n);
    MASK(nk_mask_and(a, b), x->i[i] < y->i[i] && i < n);
    MASK(nk_mask_or(a, b), x->i[i] < y->i[i] || i < n);
    MASK(nk_mask_and_not(a, b), x->i[i] < y->i[i] && i >= n);
    MASK(nk_mask_not(b), i >= n);
    assert_int_equal(nk_mask_bits(b), (1U << n) - 1);
    assert_int_equal(nk_mask_any(b), n > 0);
    assert_int_equal(nk_mask_all(b), n == NK_LANES);
}

static void *before_guard(const lanes *x, int bytes)
{
    return memcpy(guarded_memory(0, (size_t)bytes, true), x, (size_t)bytes);
}

static void check_loads(const lanes *x, int n)
{
    F32(nk_f32_load_part(before_guard(x, 4 * n), n), i < n ? x->f[i] : 0);
    I32(nk_i32_load_part(before_guard(x, 4 * n), n), i < n ? x->i[i] : 0);
    I32(nk_i32_load_u8_part(before_guard(x, n), n), i < n ? x->u8[i] : 0);
    I32(nk_i32_load_i8(before_guard(x, NK_LANES)), x->i8[i]);
    I32(nk_i32_load_u16(before_guard(x, 2 * NK_LANES)), x->u16[i]);
    I32(nk_i32_load_i16(before_guard(x, 2 * NK_LANES)), x->i16[i]);
    I32(nk_i32_load_24(before_guard(x, 3 * NK_LANES)),
        x->u8[3 * i] | x->u8[3 * i + 1] << 8 | x->u8[3 * i + 2] << 16);
    nk_i32 index = nk_i32_sub(nk_i32_splat(n), nk_i32_iota());
    I32(nk_i32_gather(x->i + NK_LANES, index), x->i[NK_LANES + n - i]);
    F32(nk_f32_permute(nk_f32_load(x->f), index), x->f[(NK_LANES + n - i) % NK_LANES]);
    float line[NK_LANES + 16] = {0};
    memcpy(line + 8, x->f, sizeof(float) * NK_LANES);
    for (int offset = -4; offset <= 4; offset++) {
        F32(nk_f32_load_near(line + 8, offset), line[8 + offset + i]);
    }
}

/* `store` writes to p the low `size` bytes of the first `count` lanes of x. */
#define STORES(store, size, count)                                       \
    do {                                                                 \
        void *p = before_guard(y, (size) * (count));                     \
        store;                                                           \
        for (int i = 0; i < (count); i++) {                              \
            assert_memory_equal((char *)p + i * (size), &x->i[i], size); \
        }                                                                \
    } while (0)

static void check_stores(const lanes *x, const lanes *y, int n)
{
    nk_i32 a = nk_i32_load(x->i);
    STORES(nk_f32_store_part(p, nk_f32_from_bits(a), n), 4, n);
    STORES(nk_i32_store_part(p, a, n), 4, n);
    STORES(nk_i32_store_8_part(p, a, n), 1, n);
    STORES(nk_i32_store_16(p, a), 2, NK_LANES);
    STORES(nk_i32_store_24(p, a), 3, NK_LANES);
}

static void check_shuffles(const float *x, int channels)
{
    nk_f32 rows[NK_LANES + 4];
    for (int r = 0; r < NK_LANES + 4; r++) {
        rows[r] = nk_f32_load(x + r * NK_LANES);
    }
    nk_f32_deinterleave(rows, channels);
    for (int c = 0; c < channels; c++) {
        F32(rows[c], x[i * channels + c]);
    }
    nk_f32_interleave(rows, channels);
    nk_f32_transpose(rows);
    for (int r = 0; r < NK_LANES; r++) {
        F32(rows[r], x[i * NK_LANES + r]);
    }
}

void NK_PER_ISA(check_vectors)(void)
{
    uint64_t seed = 1;
    for (int round = 0; round < 12000 / NK_LANES; round++) {
        lanes x;
        lanes y;
        for (size_t i = 0; i < sizeof x.i / sizeof *x.i; i++) {
            x.i[i] = (int32_t)random_element(&seed, round % 4 ? NK_F32 : NK_I32);
            y.i[i] = (int32_t)random_element(&seed, round % 4 ? NK_F32 : NK_I32);
        }
        int n = (int)random_between(&seed, 0, NK_LANES);
        check_floats(x.f, y.f, x.f + NK_LANES);
        check_integers(&x, &y, (int)random_between(&seed, 0, 31));
        check_quads(&x, &y);
        check_masks(&x, &y, n);
        check_loads(&x, n);
        check_stores(&x, &y, n);
        check_shuffles(x.f, 2 + round % 3);
    }
}

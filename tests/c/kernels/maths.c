#include "kernels/maths.h"
#include "base/cpu.h"
#include "kernels/scalar_maths.h"
#include "support/maths_reference.h"
#include "support/maths_samples.h"
#include "support/test.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 20000, MOST_ULPS = 4 };

static const double special_sizes[] = {
    0,          DBL_TRUE_MIN, DBL_MIN, FLT_TRUE_MIN, FLT_MIN,    1e-20,
    0.5,        1 - 0x1p-24,  1,       1.5,          2,          3,
    4,          20,           88.72,   88.73,        89.41,      89.42,
    103.9,      104,          127.99,  128,          149,        150,
    709.7,      709.8,        710.4,   710.5,        745.1,      745.2,
    1024,       1074,         0x1p16,  65537,        0x1p24 - 1, 0x1p31,
    0x1p53 - 1, 1e22,         FLT_MAX, 1e300,        DBL_MAX,    INFINITY,
    NAN};
enum { SPECIALS = 2 * sizeof special_sizes / sizeof *special_sizes };
enum { COUNT = SPECIALS * SPECIALS + SAMPLES };

static double special(int i)
{
    return i % 2 ? -special_sizes[i / 2] : special_sizes[i / 2];
}

/* Every pair of special values, then random ones. */
static maths_sample sample_at(int i, uint64_t *seed, nk_opcode opcode, bool single)
{
    if (i < SPECIALS * SPECIALS) {
        return (maths_sample){special(i % SPECIALS), special(i / SPECIALS)};
    }
    return random_maths_sample(seed, opcode, single);
}

static void fill_floats(nk_opcode opcode, float *a, float *b)
{
    uint64_t seed = 7;
    for (int i = 0; i < COUNT; i++) {
        maths_sample sample = sample_at(i, &seed, opcode, true);
        a[i] = (float)maths_argument(opcode, sample.a);
        b[i] = (float)sample.b;
    }
}

static const nk_maths *portable(void)
{
    return nk_kernels_for(NK_ISA_SCALAR)->maths;
}

static float f32_result(nk_opcode opcode, float a, float b)
{
    float result;
    portable()->f32[opcode](&result, &a, &b, 1);
    return result;
}

/* Infinities and zeros that the reference gives as such are not approximated. */
static void check(nk_opcode opcode, maths_sample at, double got, long double exact, double error)
{
    bool must_match = isinf(exact) || exact == 0;
    if (error > MOST_ULPS || (must_match && got != exact)) {
        fail_msg("%s(%a, %a) is %a, not %La", nk_opcode_name(opcode), at.a, at.b, got, exact);
    }
}

static void f32_is_close_to_the_c_library(void **state)
{
    (void)state;
    static float a[COUNT], b[COUNT];
    for (int f = 0; f < maths_reference_count; f++) {
        const maths_reference *reference = &maths_references[f];
        fill_floats(reference->opcode, a, b);
        for (int i = 0; i < COUNT; i++) {
            float got = f32_result(reference->opcode, a[i], b[i]);
            double exact = reference->for_f32(a[i], b[i]);
            check(reference->opcode, (maths_sample){a[i], b[i]}, got, exact, f32_error(got, exact));
        }
    }
}

static void f64_is_close_to_the_c_library(void **state)
{
    (void)state;
    if (LDBL_MANT_DIG == DBL_MANT_DIG) {
        skip();
    }
    for (int f = 0; f < maths_reference_count; f++) {
        const maths_reference *reference = &maths_references[f];
        uint64_t seed = 7;
        for (int i = 0; i < COUNT; i++) {
            maths_sample at = sample_at(i, &seed, reference->opcode, false);
            double got;
            portable()->f64[reference->opcode](&got, &at.a, &at.b, 1);
            long double exact = reference->for_f64(at.a, at.b);
            check(reference->opcode, at, got, exact, f64_error(got, exact));
        }
    }
}

/* Runs in place, in pieces of every length, so that each value meets other lanes and the tail. */
static void check_same_bits(const nk_maths *maths, nk_opcode opcode)
{
    static float a[COUNT], b[COUNT], expected[COUNT];
    bool unary = nk_opcode_operands(opcode) == 1;
    fill_floats(opcode, a, b);
    portable()->f32[opcode](expected, a, b, COUNT);
    for (int first = 0, piece = 0; first < COUNT; piece++) {
        int count = piece % 40 < COUNT - first ? piece % 40 : COUNT - first;
        maths->f32[opcode](a + first, a + first, unary ? NULL : b + first, count);
        first += count;
    }
    for (int i = 0; i < COUNT; i++) {
        if (f32_error(a[i], expected[i]) != 0) {
            fail_msg("%s, case %d: %a, not %a", nk_opcode_name(opcode), i, a[i], expected[i]);
        }
    }
}

static void every_instruction_set_gives_the_same_bits(void **state)
{
    (void)state;
    np_cpu cpu;
    np_cpu_detect(&cpu);
    for (int isa = 0; isa < NK_ISA_COUNT; isa++) {
        for (int f = 0; cpu.runs[isa] && f < maths_reference_count; f++) {
            check_same_bits(nk_kernels_for(isa)->maths, maths_references[f].opcode);
        }
    }
}

static void whole_results_are_exact(void **state)
{
    (void)state;
    for (int base = -300; base <= 300; base++) {
        int64_t power = base;
        for (int exponent = 1; exponent <= 24 && llabs(power) <= 1 << 24; exponent++) {
            assert_true(f32_result(NK_POW, base, exponent) == power);
            assert_true(nk_pow(base, exponent) == power);
            power *= base;
        }
    }
    for (int exponent = -149; exponent < 128; exponent++) {
        float power = ldexpf(1, exponent);
        assert_true(f32_result(NK_EXP2, exponent, 0) == power && nk_exp2(exponent) == power);
        assert_true(f32_result(NK_LOG2, power, 0) == exponent && nk_log2(power) == exponent);
    }
    double ten_to_the = 1;
    for (int exponent = 0; exponent <= 10; exponent++) {
        assert_true(f32_result(NK_LOG10, ten_to_the, 0) == exponent);
        assert_true(nk_log10(ten_to_the) == exponent);
        ten_to_the *= 10;
    }
}

static void bounded_functions_reach_their_bounds_and_stay_within(void **state)
{
    (void)state;
    assert_true(f32_result(NK_COS, 0, 0) == 1 && nk_cos(0) == 1);
    assert_true(f32_result(NK_EXP, 0, 0) == 1 && f32_result(NK_SIGMOID, 0, 0) == 0.5F);
    for (int i = -5000; i < 5000; i++) {
        assert_true(f32_result(NK_SIN, (float)(NK_PI / 2 + i * 0x1p-23), 0) <= 1);
        assert_true(f32_result(NK_COS, (float)(NK_PI + i * 0x1p-22), 0) >= -1);
    }
    const nk_opcode saturating[] = {NK_TANH, NK_ERF, NK_SIGMOID};
    for (int f = 0; f < 3; f++) {
        assert_true(f32_result(saturating[f], 20, 0) == 1);
        assert_true(f32_result(saturating[f], INFINITY, 0) == 1);
        for (int i = 0; i < 20000; i++) {
            assert_true(f32_result(saturating[f], (float)i / 1000, 0) <= 1);
        }
    }
}

/* Of all doubles, this one lies closest to a multiple of pi / 2. */
static void the_hardest_angle_is_reduced_exactly(void **state)
{
    (void)state;
    double angle = ldexp(6381956970095103, 797);
    assert_true(f64_error(nk_cos(angle), cosl(angle)) <= 1);
}

static void turns_are_accurate_and_exact_at_the_quarters(void **state)
{
    (void)state;
    const double quarter_sines[] = {0, 1, 0, -1};
    for (long long whole = 1; whole <= 100; whole++) {
        for (long long part = -2 * whole; part <= 2 * whole; part++) {
            double sine, cosine;
            nk_turn(part + whole * 1000000007, whole, &sine, &cosine);
            long double angle = 2 * acosl(-1) * part / whole;
            assert_true(fabsl(sine - sinl(angle)) < 0x1p-52);
            assert_true(fabsl(cosine - cosl(angle)) < 0x1p-52);
            nk_turn(part, whole, &sine, &cosine);
            if (4 * part % whole == 0) {
                assert_true(sine == quarter_sines[4 * part / whole & 3]);
                assert_true(cosine == quarter_sines[(4 * part / whole + 1) & 3]);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(f32_is_close_to_the_c_library),
        cmocka_unit_test(f64_is_close_to_the_c_library),
        cmocka_unit_test(every_instruction_set_gives_the_same_bits),
        cmocka_unit_test(whole_results_are_exact),
        cmocka_unit_test(bounded_functions_reach_their_bounds_and_stay_within),
        cmocka_unit_test(the_hardest_angle_is_reduced_exactly),
        cmocka_unit_test(turns_are_accurate_and_exact_at_the_quarters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

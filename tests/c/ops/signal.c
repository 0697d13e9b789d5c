#include "support/ops.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>

#define PI 3.14159265358979323846
#define INVERSE NAMED("inverse", BOOL(true))
#define ONESIDED NAMED("onesided", BOOL(true))

static double complex number_at(neap_arg x, int64_t position)
{
    const neap_spec *spec = neap_tensor_spec(x.as.tensor);
    if (spec->shape[spec->rank - 1] == 1) {
        return element_at(x, position);
    }
    return element_at(x, 2 * position) + I * element_at(x, 2 * position + 1);
}

/* Along axis 1 of [outer, samples, inner, parts]. Of a long spectrum, a spread of the bins. */
static void check_dft(const char *spec, int64_t length, bool inverse)
{
    neap_arg x = RANDOM(spec, -1, 1);
    const int64_t *shape = neap_tensor_spec(x.as.tensor)->shape;
    neap_arg got = run_op(OP("dft", x, INT(length), INT(1), BOOL(inverse))).items[0];
    assert_int_equal(neap_tensor_count(got.as.tensor), shape[0] * length * shape[2] * 2);
    const double scale = inverse ? 1 / (double)length : 1;
    const double tolerance = (spec[1] == '6' ? 1e-13 : 1e-6) * sqrt((double)length) * scale;
    for (int64_t line = 0; line < shape[0] * shape[2]; line++) {
        int64_t outer = line / shape[2], inner = line % shape[2];
        for (int64_t k = length - 1; k >= 0; k -= 1 + length / 70 + length / 1000 * 101) {
            double complex sum = 0;
            for (int64_t i = 0; i < length && i < shape[1]; i++) {
                double angle = 2 * PI * (double)(i * k % length) / (double)length;
                sum += number_at(x, (outer * shape[1] + i) * shape[2] + inner) *
                       cexp(I * (inverse ? angle : -angle));
            }
            assert_true(cabs(number_at(got, (outer * length + k) * shape[2] + inner) -
                             sum * scale) <= tolerance);
        }
    }
}

static void short_lengths_match_the_definition(void **state)
{
    (void)state;
    for (int length = 1; length <= 68; length++) {
        char spec[32];
        (void)snprintf(spec, sizeof spec, "f64[1, %d, 1, %d]", length, 1 + length / 4 % 2);
        check_dft(spec, length, length % 3 == 0);
    }
}

static void long_and_prime_lengths_match_the_definition(void **state)
{
    (void)state;
    check_dft("f32[2, 512, 3, 1]", 512, false);
    check_dft("f32[2, 300, 2, 2]", 401, true);
    check_dft("f64[2, 9000, 2, 1]", 8820, true);
    check_dft("f32[1, 10007, 1, 2]", 10007, false);
    check_dft("f32[3, 5, 1, 1]", 12, false);
}

static void half_a_spectrum_restores_a_real_signal(void **state)
{
    (void)state;
    neap_arg ramp = COUNTING("f32[4, 1]");
    assert_op_near(OP("dft", ramp, ONESIDED), 1e-6, TENSOR("f32[3, 2]", 6, 0, -2, 2, -2, 0));
    assert_op_near(OP("dft", TENSOR("f32[3, 2]", 6, 5, -2, 2, -2, 7), INVERSE, ONESIDED), 1e-6,
                   ramp);
    static const char *const specs[] = {"f32[2, 15, 1]", "f16[1, 16, 1]", "f64[2, 134, 1]"};
    for (int i = 0; i < 3; i++) {
        neap_arg x = RANDOM(specs[i], -1, 1);
        neap_arg half = run_op(OP("dft", x, ONESIDED)).items[0];
        assert_op_near(
            OP("dft", half, INT(neap_tensor_spec(x.as.tensor)->shape[1]), INVERSE, ONESIDED),
            i == 1 ? 2e-3 : 1e-6, x);
    }
}

static void frames_overlap_and_take_the_window(void **state)
{
    (void)state;
    assert_op(OP("stft", COUNTING("f32[2, 5]"), TENSOR("f32[2]", 1, 2), INT(2)),
              TENSOR("f32[2, 2, 2, 2]", 2, 0, -2, 0, 8, 0, -4, 0, 17, 0, -7, 0, 23, 0, -9, 0));
    assert_op_near(OP("stft", COUNTING("f32[1, 5, 1]"), LEFT_OUT, INT(1), INT(4)), 1e-6,
                   TENSOR("f32[1, 2, 3, 2]", 6, 0, -2, 2, -2, 0, 10, 0, -2, 2, -2, 0));
    assert_op(OP("stft", COUNTING("f32[1, 2, 2]"), LEFT_OUT, INT(INT64_MAX)),
              TENSOR("f32[1, 1, 2, 2]", 2, 4, -2, -2));
}

static void windows_are_raised_cosines(void **state)
{
    (void)state;
    assert_op(OP("hann_window", INT(4)), TENSOR("f32[4]", 0, 0.5, 1, 0.5));
    assert_op_near(OP("hann_window", INT(4), BOOL(false), TEXT("f64")), 1e-15,
                   TENSOR("f64[4]", 0, 0.75, 0.75, 0));
    assert_op_near(OP("hamming_window", INT(3), BOOL(false)), 1e-7,
                   TENSOR("f32[3]", 4.0 / 46, 1, 4.0 / 46));
    assert_op(OP("hann_window", INT(1), BOOL(false)), TENSOR("f32[1]", 1));
    assert_op(OP("hann_window", INT(0)), COUNTING("f32[0]"));
}

static void bad_signals_are_named(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[1, 4, 2]");
    assert_op_fails(OP("dft", COUNTING("f32[4, 3]")), NEAP_ERROR_SHAPE, "last axis");
    assert_op_fails(OP("dft", x, NAMED("axis", INT(-1))), NEAP_ERROR_ARGUMENT, "last");
    assert_op_fails(OP("dft", x, ONESIDED), NEAP_ERROR_ARGUMENT, "real signal");
    assert_op_fails(OP("dft", x, INT(0)), NEAP_ERROR_ARGUMENT, "dft_length is 0");
    assert_op_fails(OP("dft", x, INT(INT64_MAX)), NEAP_ERROR_LIMIT, "limit");
    assert_op_fails(OP("stft", x, LEFT_OUT, INT(0)), NEAP_ERROR_ARGUMENT, "frame_step is 0");
    assert_op_fails(OP("stft", x, LEFT_OUT, INT(1), INT(5)), NEAP_ERROR_SHAPE, "shorter");
    assert_op_fails(OP("stft", x, COUNTING("f32[2]"), INT(1), INT(3)), NEAP_ERROR_SHAPE, "window");
    assert_op_fails(OP("hann_window", INT(-1)), NEAP_ERROR_ARGUMENT, "size is -1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_lengths_match_the_definition),
        cmocka_unit_test(long_and_prime_lengths_match_the_definition),
        cmocka_unit_test(half_a_spectrum_restores_a_real_signal),
        cmocka_unit_test(frames_overlap_and_take_the_window),
        cmocka_unit_test(windows_are_raised_cosines),
        cmocka_unit_test(bad_signals_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

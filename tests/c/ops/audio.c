/* Each audio operation on a whole signal, against its definition. */
#include "base/checked.h"
#include "support/ops.h"

#include <complex.h>
#include <math.h>

#define RESULT(...) run_op(OP(__VA_ARGS__)).items[0]
#define RATE(rate) NAMED("rate", INT(rate))

static const double pi = 3.14159265358979323846;

/* The analogue prototypes, at s = i * frequency / cutoff, for a level of 10^(gain / 40). */
static double complex prototype(int type, double complex s, double q, double level)
{
    const double complex poles = s * s + s / q + 1, root = sqrt(level) / q * s;
    const double complex responses[] = {1 / poles,
                                        s * s / poles,
                                        s / q / poles,
                                        (s * s + 1) / poles,
                                        (s * s - s / q + 1) / poles,
                                        (s * s + s * level / q + 1) / (s * s + s / level / q + 1),
                                        level * (s * s + root + level) / (level * s * s + root + 1),
                                        level * (level * s * s + root + 1) /
                                            (s * s + root + level)};
    return responses[type];
}

static void biquads_are_their_prototypes_with_the_frequency_warped(void **state)
{
    (void)state;
    static const char *const types[] = {"lowpass", "highpass", "bandpass", "notch",
                                        "allpass", "peak",     "lowshelf", "highshelf"};
    static const double impulse[600] = {1};
    for (int type = 0; type < 8; type++) {
        neap_arg y = RESULT("biquad", tensor_of("f64[600]", impulse, 600), INT(1000), FLOAT(1.5),
                            type < 5 ? LEFT_OUT : INT(-9), TEXT(types[type]), INT(8000));
        for (int hertz = 0; hertz < 4000; hertz += 500) {
            double complex response = 0;
            for (int t = 0; t < 600; t++) {
                response += element_at(y, t) * cexp(-2 * pi * I * hertz * t / 8000);
            }
            double complex s = I * tan(pi * hertz / 8000) / tan(pi / 8);
            assert_true(cabs(response - prototype(type, s, 1.5, pow(10, -9 / 40.0))) < 1e-12);
        }
    }
}

static void biquad_follows_controls_by_frame_and_channel(void **state)
{
    (void)state;
    enum { FRAMES = 300, CHANNELS = 15 };
    neap_arg x = RANDOM("f32[300, 15]", -1, 1), q = RANDOM("f32[15]", 0.5, 4);
    neap_arg cutoff = RESULT("mul", RANDOM("u8[300, 1]", 1, 2), FLOAT(2000.5));
    static double y[FRAMES * CHANNELS];
    for (int i = 0; i < FRAMES * CHANNELS; i++) {
        double angle = 2 * pi * element_at(cutoff, i / CHANNELS) / 48000;
        double alpha = sin(angle) / 2 / element_at(q, i % CHANNELS), b = (1 - cos(angle)) / 2;
        y[i] = b * element_at(x, i);
        if (i >= CHANNELS) {
            y[i] += 2 * b * element_at(x, i - CHANNELS) + 2 * cos(angle) * y[i - CHANNELS];
        }
        if (i >= 2 * CHANNELS) {
            y[i] += b * element_at(x, i - 2 * CHANNELS) - (1 - alpha) * y[i - 2 * CHANNELS];
        }
        y[i] /= 1 + alpha;
    }
    assert_op_near(OP("biquad", x, cutoff, q), 2e-7,
                   tensor_of("f32[300, 15]", y, FRAMES * CHANNELS));
}

static void biquad_takes_sections_and_stays_stable(void **state)
{
    (void)state;
    neap_arg impulse = TENSOR("f32[4]", 1, 0, 0, 0);
    assert_op(OP("biquad", impulse, NAMED("coefficients", FLOATS(1, 2, 3, -0.5, 0.25))),
              TENSOR("f32[4]", 1, 2.5, 4, 1.375));
    assert_op(OP("biquad", impulse,
                 NAMED("coefficients", TENSOR("f32[2, 6]", 2, 2, 0, 2, 0, 0, 1, 0, 0, 1, -0.5, 0))),
              TENSOR("f32[4]", 1, 1.5, 0.75, 0.375));
    neap_arg wild = RESULT("biquad", RANDOM("f32[2000, 4]", -1, 1),
                           TENSOR("f32[4]", NAN, -5, 1e9, 100), TENSOR("f32[4]", 1, 1, 0, NAN));
    assert_true(element_at(RESULT("reduce_max", RESULT("abs", wild)), 0) < 2);
    static const double click[20000] = {1};
    assert_true(
        element_at(RESULT("biquad", tensor_of("f32[20000]", click, 20000), INT(48)), 17000) == 0);

    assert_op_fails(OP("biquad", impulse), NEAP_ERROR_ARGUMENT, "either cutoff");
    assert_op_fails(OP("biquad", impulse, INT(4000), RATE(8000)), NEAP_ERROR_RANGE,
                    "half the rate");
    assert_op_fails(OP("biquad", impulse, INT(40), INT(1), INT(6)), NEAP_ERROR_ARGUMENT, "peak");
    assert_op(OP("biquad", impulse, INT(40), INT(1), INT(0)),
              RESULT("biquad", impulse, INT(40), INT(1)));
    assert_op_fails(OP("biquad", impulse, INT(40), RATE(0)), NEAP_ERROR_ARGUMENT, "rate");
    assert_op_fails(OP("biquad", impulse, FLOATS(1, 2)), NEAP_ERROR_SHAPE, "cutoff is f32[2]");
}

static void followers_go_at_their_time_constants(void **state)
{
    (void)state;
    const double up = 1 - exp(-1), fall = exp(-0.5);
    assert_op_near(OP("envelope", TENSOR("f32[3]", -1, 0, 0), FLOAT(0.1), FLOAT(0.2), INT(10)),
                   1e-7, TENSOR("f32[3]", up, up * fall, up * fall * fall));
    assert_op(OP("envelope", TENSOR("i16[2, 1]", -3, 2), INT(0), INT(0)),
              TENSOR("f32[2, 1]", 3, 2));
    assert_op_near(OP("smooth", TENSOR("f64[3]", 5, 5, 6), INT(1), RATE(1)), 1e-15,
                   TENSOR("f64[3]", 5, 5, 5 + up));
    assert_op_near(OP("smooth", TENSOR("f32[]", 1), INT(2), COUNTING("f32[2, 6]"), INT(0), INT(1)),
                   1e-7, TENSOR("f32[2, 1]", 1 - fall, up));
    assert_op_fails(OP("envelope", COUNTING("f32[2]"), INT(-1)), NEAP_ERROR_RANGE, "attack is -1");
}

static void check_fir(neap_arg x, neap_arg taps, int64_t frames, int channels)
{
    const int64_t count = neap_tensor_spec(taps.as.tensor)->shape[0];
    const int64_t responses = neap_tensor_count(taps.as.tensor) / count;
    const int64_t sources = neap_tensor_count(x.as.tensor) / frames;
    neap_arg y = RESULT("fir", x, taps);
    assert_int_equal(neap_tensor_count(y.as.tensor), frames * channels);
    for (int64_t i = np_most(0, frames - 200) * channels; i < frames * channels; i++) {
        const int64_t t = i / channels, c = i % channels;
        double sum = 0;
        for (int64_t k = 0; k < count && k <= t; k++) {
            sum += element_at(taps, k * responses + c % responses) *
                   element_at(x, (t - k) * sources + c % sources);
        }
        assert_true(fabs(element_at(y, i) - sum) < 1e-5);
    }
}

static void fir_convolves(void **state)
{
    (void)state;
    assert_op(OP("fir", TENSOR("f32[4]", 1, 0, 0, 10), FLOATS(1, 2, 3)),
              TENSOR("f32[4]", 1, 2, 3, 10));
    assert_op(OP("fir", TENSOR("f32[1]", 3), FLOATS(2)), TENSOR("f32[1]", 6));
    check_fir(RANDOM("f32[101, 3]", -1, 1), RANDOM("f32[33]", -1, 1), 101, 3);
    check_fir(RANDOM("f64[50, 2]", -1, 1), RANDOM("f32[70, 2]", -1, 1), 50, 2);
    check_fir(RANDOM("f32[99, 1]", -1, 1), RANDOM("f32[9, 2]", -1, 1), 99, 2);
    check_fir(RANDOM("f32[4130]", -1, 1), RANDOM("f32[4100]", -0.02, 0.02), 4130, 1);
    assert_op_fails(OP("fir", COUNTING("f32[4, 3]"), COUNTING("f32[2, 2]")), NEAP_ERROR_SHAPE,
                    "[4, 3]");
    assert_op_fails(OP("fir", COUNTING("f32[4]"), COUNTING("f32[0]")), NEAP_ERROR_SHAPE, "taps");
}

static void delay_shifts_blends_and_echoes(void **state)
{
    (void)state;
    neap_arg click = TENSOR("f32[6]", 8, 0, 0, 0, 0, 0), ramp = TENSOR("f32[4]", 1, 2, 3, 4);
    assert_op(OP("delay", ramp, INT(0)), ramp);
    assert_op(OP("delay", ramp, TENSOR("f32[]", 0.02), NAMED("max", FLOAT(0.02)), RATE(100)),
              TENSOR("f32[4]", 0, 0, 1, 2));
    assert_op(OP("delay", click, NAMED("frames", FLOAT(1.25))), TENSOR("f32[6]", 0, 6, 2, 0, 0, 0));
    assert_op(OP("delay", click, INT(2), FLOAT(-0.5), RATE(1)),
              TENSOR("f32[6]", 0, 0, 8, 0, -4, 0));
    assert_op(OP("delay", click, INT(0), FLOAT(0.5)), TENSOR("f32[6]", 0, 8, 4, 2, 1, 0.5));
    assert_op(OP("delay", COUNTING("f64[3, 2]"), NAMED("frames", INTS(0, 2))),
              TENSOR("f64[3, 2]", 0, 0, 2, 0, 4, 1));
    assert_op(OP("delay", ramp, TENSOR("f32[4]", NAN, -3, 0.5, 1e30), LEFT_OUT, INT(3), INT(1)),
              TENSOR("f32[4]", 1, 2, 2.5, 1));
    assert_op_fails(OP("delay", ramp, ramp), NEAP_ERROR_ARGUMENT, "as max");
    assert_op_fails(OP("delay", ramp), NEAP_ERROR_ARGUMENT, "either");
    assert_op_fails(OP("delay", ramp, INT(-1)), NEAP_ERROR_RANGE, "time is -1");
    assert_op_fails(OP("delay", ramp, INT(1), INT(2)), NEAP_ERROR_RANGE, "feedback is 2");
    assert_op_fails(OP("delay", ramp, FLOAT(1e30)), NEAP_ERROR_LIMIT, "2^28");
}

/* The greatest difference from a tone, away from the ends. */
static double resampling_error(int from, int to, double hertz, double amplitude)
{
    enum { FRAMES = 1200 };
    static double tone[FRAMES * 2];
    for (int t = 0; t < FRAMES; t++) {
        tone[2 * t] = sin(2 * pi * hertz * t / from);
        tone[2 * t + 1] = 1;
    }
    neap_arg y =
        RESULT("resample", tensor_of("f32[1200, 2]", tone, 2 * FRAMES), INT(from), INT(to));
    const int64_t frames = neap_tensor_spec(y.as.tensor)->shape[0];
    assert_int_equal(frames, ceil((double)FRAMES * to / from));
    double worst = 0;
    for (int64_t t = frames / 4; t < frames * 3 / 4; t++) {
        worst = fmax(worst,
                     fabs(element_at(y, 2 * t) - amplitude * sin(2 * pi * hertz * (double)t / to)));
        worst = fmax(worst, fabs(element_at(y, 2 * t + 1) - 1));
    }
    return worst;
}

static void resample_keeps_tones_and_stops_aliases(void **state)
{
    (void)state;
    assert_true(resampling_error(44100, 48000, 19000, 1) < 3e-5);
    assert_true(resampling_error(48000, 16000, 1000, 1) < 3e-5);
    assert_true(resampling_error(48000, 16000, 8050, 0) < 3e-5);
    assert_true(resampling_error(44100, 22051, 5000, 1) < 3e-5);
    neap_arg x = RANDOM("f64[40]", -1, 1);
    assert_op(OP("resample", x, INT(8000), INT(8000)), x);
    assert_op_near(OP("cast", RESULT("resample", x, INT(2), INT(3)), TEXT("f32")), 1e-6,
                   RESULT("resample", RESULT("cast", x, TEXT("f32")), INT(2), INT(3)));
    assert_op(OP("resample", COUNTING("f32[0, 2]"), INT(1), INT(2)), COUNTING("f32[0, 2]"));
    assert_op_fails(OP("resample", x, INT(0), INT(1)), NEAP_ERROR_ARGUMENT, "rates");
}

static void levels_and_spectra(void **state)
{
    (void)state;
    assert_op_near(OP("db_to_gain", TENSOR("f32[4]", 0, 20, -6, -INFINITY)), 3e-7,
                   TENSOR("f32[4]", 1, 10, 0.50118723, 0));
    assert_op_near(OP("gain_to_db", TENSOR("f32[3]", 1, -10, 0)), 2e-7,
                   TENSOR("f32[3]", 0, 20, -INFINITY));
    assert_op(OP("gain_to_db", TENSOR("f32[2]", 0, 1), INT(-90)), TENSOR("f32[2]", -90, 0));
    assert_op(OP("magnitude", TENSOR("f32[3, 2]", 3, -4, 0x3p100, 0x4p100, 0x3p-140, 0x4p-140)),
              TENSOR("f32[3]", 5, 0x5p100, 0x5p-140));
    assert_op_fails(OP("magnitude", COUNTING("f32[3]")), NEAP_ERROR_SHAPE, "imaginary");
    assert_op_near(OP("rfft", TENSOR("f32[4, 1]", 1, 2, 3, 4)), 1e-7,
                   TENSOR("f32[3, 1, 2]", 10, 0, -2, 2, -2, 0));
    neap_arg x = RANDOM("f32[2, 15]", -1, 1), stereo = RANDOM("f32[16, 2]", -1, 1);
    assert_op_near(OP("irfft", RESULT("rfft", x, LEFT_OUT, INT(-1)), INT(15), INT(-1)), 1e-6, x);
    assert_op_near(OP("irfft", RESULT("rfft", stereo)), 1e-6, stereo);
    assert_op_fails(OP("rfft", COUNTING("f32[0]")), NEAP_ERROR_ARGUMENT, "length is 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(biquads_are_their_prototypes_with_the_frequency_warped),
        cmocka_unit_test(biquad_follows_controls_by_frame_and_channel),
        cmocka_unit_test(biquad_takes_sections_and_stays_stable),
        cmocka_unit_test(followers_go_at_their_time_constants),
        cmocka_unit_test(fir_convolves),
        cmocka_unit_test(delay_shifts_blends_and_echoes),
        cmocka_unit_test(resample_keeps_tones_and_stops_aliases),
        cmocka_unit_test(levels_and_spectra),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/ops.h"

#include <math.h>
#include <string.h>

static const char *const borders[] = {"reflect", "edge", "wrap", "constant"};

/* Sizes below a window, across a vector, and across the strips of a wide row. */
static const char *const images[] = {"f32[1, 1]",      "u8[2, 3, 3]",   "f64[7, 9, 2]",
                                     "f32[13, 37, 1]", "u8[6, 347, 3]", "f32[5, 1026]",
                                     "f32[3, 11, 4]"};

static int64_t bordered(const char *border, int64_t at, int64_t length)
{
    while ((at < 0 || at >= length) && strcmp(border, "constant") != 0) {
        if (strcmp(border, "wrap") == 0) {
            at += at < 0 ? length : -length;
        } else if (strcmp(border, "edge") == 0 || length == 1) {
            at = at < 0 ? 0 : length - 1;
        } else {
            at = at < 0 ? -at : 2 * (length - 1) - at;
        }
    }
    return at >= 0 && at < length ? at : -1;
}

typedef struct window {
    int height, width;
    double weights[256];
    double (*extreme)(double a, double b); /* in place of weights */
} window;

static neap_arg filtered(neap_arg image, const window *w, const char *border)
{
    neap_spec spec = *neap_tensor_spec(image.as.tensor);
    int64_t channels = spec.rank == 3 ? spec.shape[2] : 1;
    spec.type = spec.type == NEAP_F64 ? NEAP_F64 : NEAP_F32;
    neap_error error;
    neap_tensor *result = NULL;
    assert_ok(neap_tensor_create(op_context(), &spec, &result, &error));
    for (int64_t at = 0; at < neap_tensor_count(result); at++) {
        double total = w->extreme ? element_at(image, at) : 0;
        for (int tap = 0; tap < w->height * w->width; tap++) {
            int64_t y = at / channels / spec.shape[1] + tap / w->width - w->height / 2;
            int64_t x = at / channels % spec.shape[1] + tap % w->width - w->width / 2;
            y = bordered(border, y, spec.shape[0]);
            x = bordered(border, x, spec.shape[1]);
            double value =
                y < 0 || x < 0
                    ? 0
                    : element_at(image, (y * spec.shape[1] + x) * channels + at % channels);
            total = w->extreme ? w->extreme(total, value) : total + w->weights[tap] * value;
        }
        assert_ok(neap_tensor_set_float(result, at, total, &error));
    }
    return adopt_tensor(result);
}

static void check_everywhere(const char *name, neap_arg argument, size_t result, const window *w)
{
    for (size_t i = 0; i < sizeof images / sizeof *images; i++) {
        for (size_t k = 0; k < sizeof borders / sizeof *borders; k++) {
            neap_arg image = RANDOM(images[i], 0, 9);
            op_results got = run_op(OP(name, image, argument, NAMED("border", TEXT(borders[k]))));
            assert_tensor(got.items[result], images[i][1] == '6' ? 1e-13 : 1e-5,
                          filtered(image, w, borders[k]));
        }
    }
}

static void gaussian_blur_has_normalised_sampled_weights(void **state)
{
    (void)state;
    const double sigmas[] = {0.3, 1.1, 2};
    for (size_t i = 0; i < sizeof sigmas / sizeof *sigmas; i++) {
        int radius = (int)ceil(3 * sigmas[i]);
        window w = {2 * radius + 1, 2 * radius + 1};
        double total = 0;
        for (int tap = 0; tap < w.height * w.width; tap++) {
            int dy = tap / w.width - radius;
            int dx = tap % w.width - radius;
            total += w.weights[tap] = exp(-(dx * dx + dy * dy) / (2 * sigmas[i] * sigmas[i]));
        }
        for (int tap = 0; tap < w.height * w.width; tap++) {
            w.weights[tap] /= total;
        }
        check_everywhere("gaussian_blur", FLOAT(sigmas[i]), 0, &w);
    }
    assert_op(OP("gaussian_blur", COUNTING("u8[2, 2]"), INT(0)), COUNTING("f32[2, 2]"));
    assert_op(OP("gaussian_blur", COUNTING("f16[0, 2]"), INT(1)), COUNTING("f16[0, 2]"));
    assert_op_near(OP("gaussian_blur", TENSOR("f32[30, 40]", 7), INT(60)), 1e-5,
                   TENSOR("f32[30, 40]", 7));
    assert_op_fails(OP("gaussian_blur", COUNTING("f32[2, 2]"), FLOAT(NAN)), NEAP_ERROR_RANGE,
                    "nan");
    assert_op_fails(OP("gaussian_blur", COUNTING("f32[4]"), INT(1)), NEAP_ERROR_SHAPE,
                    "rank 2 to 3");
}

static void square_windows(void **state)
{
    (void)state;
    window box = {5, 5};
    for (int tap = 0; tap < 25; tap++) {
        box.weights[tap] = 1.0 / 25;
    }
    check_everywhere("box_blur", INT(2), 0, &box);
    check_everywhere("erode", INT(1), 0, &(window){3, 3, .extreme = fmin});
    check_everywhere("dilate", INT(2), 0, &(window){5, 5, .extreme = fmax});
    assert_op_fails(OP("erode", COUNTING("f32[2, 2]"), INT(-1)), NEAP_ERROR_RANGE, "-1");
}

static void filter2d_and_sobel_correlate(void **state)
{
    (void)state;
    check_everywhere("filter2d", LIST(FLOATS(1, -2, 0.5, 3), FLOATS(0.25, 0, -1, 2)), 0,
                     &(window){2, 4, {1, -2, 0.5, 3, 0.25, 0, -1, 2}});
    check_everywhere("sobel", LEFT_OUT, 0, &(window){3, 3, {-1, 0, 1, -2, 0, 2, -1, 0, 1}});
    check_everywhere("sobel", LEFT_OUT, 1, &(window){3, 3, {-1, -2, -1, 0, 0, 0, 1, 2, 1}});
}

static void normals_lean_away_from_the_rise(void **state)
{
    (void)state;
    /* Heights of x + 3y, two pixels high each, rise by 2 to the right and by 6 down the image. */
    for (int y_down = 0; y_down < 2; y_down++) {
        neap_arg normals = run_op(OP("normal_map", COUNTING("f32[3, 3, 1]"), INT(2),
                                     NAMED("y_down", BOOL(y_down))))
                               .items[0];
        const double expected[] = {-2, y_down ? -6 : 6, 1};
        for (int c = 0; c < 3; c++) {
            assert_true(fabs(element_at(normals, 4 * 3 + c) - expected[c] / sqrt(41)) < 1e-6);
        }
    }
    assert_op_fails(OP("normal_map", COUNTING("f32[3, 3, 3]")), NEAP_ERROR_SHAPE, "[H, W, 1]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaussian_blur_has_normalised_sampled_weights),
        cmocka_unit_test(square_windows),
        cmocka_unit_test(filter2d_and_sobel_correlate),
        cmocka_unit_test(normals_lean_away_from_the_rise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

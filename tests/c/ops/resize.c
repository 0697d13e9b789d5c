#include "support/ops.h"

#include <math.h>

#define PI 3.14159265358979323846
#define ALIGNED(name) NAMED("coordinate_transformation_mode", TEXT(name))
#define LINEAR NAMED("mode", TEXT("linear"))

enum { BOX, TRIANGLE, CUBIC, LANCZOS, MOST_ELEMENTS = 100000 };

static const char *const filters[] = {"box", "linear", "cubic", "lanczos"};

static double filter_at(int filter, double x)
{
    double d = fabs(x);
    switch (filter) {
    case BOX:
        return x > -0.5 && x <= 0.5;
    case TRIANGLE:
        return fmax(0, 1 - d);
    case CUBIC:
        return d < 1   ? 1.5 * d * d * d - 2.5 * d * d + 1
               : d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2
                       : 0;
    default:
        return d == 0 ? 1 : d < 3 ? 3 * sin(PI * d) * sin(PI * d / 3) / (PI * PI * d * d) : 0;
    }
}

/* An antialiased resize of [outer, size, inner], with a weight for every element of the axis. */
static void resize_axis(int filter, const double *x, double *y, int64_t outer, int64_t size,
                        int64_t new_size, int64_t inner)
{
    static double weights[MOST_ELEMENTS];
    for (int64_t j = 0; j < new_size; j++) {
        double centre = ((double)j + 0.5) * (double)size / (double)new_size - 0.5;
        double total = 0;
        for (int64_t i = 0; i < size; i++) {
            weights[i] =
                filter_at(filter, ((double)i - centre) / fmax(1, (double)size / (double)new_size));
            total += weights[i];
        }
        for (int64_t n = 0; n < outer * inner; n++) {
            double sum = 0;
            for (int64_t i = 0; i < size; i++) {
                sum += weights[i] * x[(n / inner * size + i) * inner + n % inner];
            }
            y[(n / inner * new_size + j) * inner + n % inner] = sum / total;
        }
    }
}

static void check_against_loops(neap_arg x, neap_arg got, int filter, const int64_t *sizes,
                                int axes)
{
    static double buffers[2][MOST_ELEMENTS];
    const neap_spec *from = neap_tensor_spec(x.as.tensor), *to = neap_tensor_spec(got.as.tensor);
    int64_t outer = 1, inner = neap_tensor_count(x.as.tensor);
    for (int64_t i = 0; i < inner; i++) {
        buffers[0][i] = element_at(x, i);
    }
    for (int axis = 0; axis < axes; outer *= sizes[axis++]) {
        assert_int_equal(to->shape[axis], sizes[axis]);
        inner /= from->shape[axis];
        resize_axis(filter, buffers[axis % 2], buffers[!(axis % 2)], outer, from->shape[axis],
                    sizes[axis], inner);
    }
    assert_int_equal(to->type, from->type);
    double tolerance = to->type == NEAP_F64 ? 1e-11 : to->type == NEAP_F32 ? 2e-4 : 0.5002;
    for (int64_t i = 0; i < outer * inner; i++) {
        double expected = buffers[axes % 2][i];
        expected = to->type == NEAP_U8 ? fmin(fmax(expected, 0), 255) : expected;
        assert_true(fabs(element_at(got, i) - expected) <= tolerance);
    }
}

static void images_match_plain_loops(void **state)
{
    (void)state;
    static const struct {
        const char *spec;
        int64_t size[2];
    } cases[] = {
        {"u8[41, 290, 3]", {19, 97}}, {"u8[9, 7, 4]", {35, 150}}, {"f32[23, 700]", {33, 31}},
        {"f32[5, 6, 7]", {1, 13}},    {"u8[8, 9, 21]", {5, 14}},  {"u8[20, 3]", {7, 3}},
        {"i16[18, 11, 2]", {18, 5}},  {"f64[6, 9, 2]", {10, 4}},  {"u8[1, 1, 3]", {3, 2}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        neap_arg x = RANDOM(cases[i].spec, 0, 255);
        for (int filter = BOX; filter <= LANCZOS; filter++) {
            op_call call = OP("resize_image", x, int_list(cases[i].size, 2), TEXT(filters[filter]));
            check_against_loops(x, run_op(call).items[0], filter, cases[i].size, 2);
        }
    }
}

static void any_axes_resize(void **state)
{
    (void)state;
    static const int64_t sizes[][4] = {{2, 3, 9, 4}, {3, 2, 4, 11}, {5, 3, 5, 2}};
    neap_arg x = RANDOM("u8[2, 3, 5, 6]", 0, 255);
    for (int i = 0; i < 3; i++) {
        op_call call = OP("resize", x, int_list(sizes[i], 4), LINEAR,
                          NAMED("antialias", BOOL(true)), NAMED("exclude_outside", BOOL(true)));
        check_against_loops(x, run_op(call).items[0], TRIANGLE, sizes[i], 4);
    }
}

/* Interpolating 0, 1, 2... linearly shows the positions. */
static void each_transformation_has_its_positions(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[5]");
    assert_op(OP("resize", x, INT(2), LINEAR), TENSOR("f32[2]", 0.75, 3.25));
    assert_op(OP("resize", x, INT(2), LINEAR, ALIGNED("asymmetric")), TENSOR("f32[2]", 0, 2.5));
    assert_op(OP("resize", x, INT(3), LINEAR, ALIGNED("align_corners")), TENSOR("f32[3]", 0, 2, 4));
    assert_op(OP("resize", x, INT(1), LINEAR, ALIGNED("pytorch_half_pixel")), TENSOR("f32[1]", 0));
    assert_op(OP("resize", x, INT(2), LINEAR, ALIGNED("tf_half_pixel_for_nn")),
              TENSOR("f32[2]", 1.25, 3.75));
    assert_op(OP("resize", x, LEFT_OUT, FLOAT(0.5), LINEAR), TENSOR("f32[2]", 0.5, 2.5));
    assert_op(OP("resize", x, LEFT_OUT, FLOAT(0.5), LINEAR, ALIGNED("half_pixel_symmetric")),
              TENSOR("f32[2]", 1, 3));
    assert_op(OP("resize", x, INT(4), LINEAR, ALIGNED("tf_crop_and_resize"),
                 NAMED("roi", FLOATS(1.25, 0.125)), NAMED("extrapolation_value", FLOAT(-1))),
              TENSOR("f32[4]", -1, 3.5, 2, 0.5));
    assert_op(OP("resize", TENSOR("f32[3]", 1, 2, NAN), INT(5), LINEAR, ALIGNED("align_corners")),
              TENSOR("f32[5]", 1, 1.5, 2, NAN, NAN));
    assert_op(OP("resize", TENSOR("f32[4]", 0, 0, 32, 0), INT(2), NAMED("mode", TEXT("cubic"))),
              TENSOR("f32[2]", -3, 19));
}

static void nearest_rounds_ties_exactly(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[20]");
    assert_op(OP("resize", x, INT(6), NAMED("nearest_mode", TEXT("round_prefer_ceil"))),
              TENSOR("f32[6]", 1, 5, 8, 11, 15, 18));
    assert_op(OP("resize", x, INT(6)), TENSOR("f32[6]", 1, 4, 8, 11, 14, 18));
    assert_op(OP("resize", x, INT(3), ALIGNED("asymmetric"), NAMED("nearest_mode", TEXT("ceil"))),
              TENSOR("f32[3]", 0, 7, 14));
    assert_op(OP("resize", COUNTING("u8[10]"), LEFT_OUT, FLOAT(1.0F / 3), ALIGNED("asymmetric"),
                 NAMED("nearest_mode", TEXT("floor"))),
              TENSOR("u8[3]", 0, 3, 6));
    assert_op(OP("resize", COUNTING("i32[2, 2]"), LEFT_OUT, FLOATS(2, 3)),
              TENSOR("i32[4, 6]", 0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 2, 2, 2, 3,
                     3, 3));
    assert_op(OP("resize", INT_TENSOR("i64[2]", INT64_MAX - 1, INT64_MIN + 1), INT(3)),
              INT_TENSOR("i64[3]", INT64_MAX - 1, INT64_MAX - 1, INT64_MIN + 1));
    assert_op(OP("resize", TENSOR("bool[2]", 1, 0), INT(3)), TENSOR("bool[3]", 1, 1, 0));
    assert_op(OP("resize_image", COUNTING("u8[2, 4]"), INTS(1, 2), TEXT("nearest")),
              TENSOR("u8[1, 2]", 5, 7));
}

static void sizes_follow_the_policy(void **state)
{
    (void)state;
    neap_arg x = TENSOR("u8[1, 4, 6]", 7);
    neap_arg axes = NAMED("axes", INTS(-1, 1));
    assert_op(OP("resize", x, INTS(3, 5), axes), TENSOR("u8[1, 5, 3]", 7));
    assert_op(
        OP("resize", x, INTS(3, 5), axes, NAMED("keep_aspect_ratio_policy", TEXT("not_larger"))),
        TENSOR("u8[1, 2, 3]", 7));
    assert_op(
        OP("resize", x, INTS(3, 5), axes, NAMED("keep_aspect_ratio_policy", TEXT("not_smaller"))),
        TENSOR("u8[1, 5, 8]", 7));
    assert_op(OP("resize", TENSOR("f32[100]", 1), LEFT_OUT, FLOAT(0.29)), TENSOR("f32[29]", 1));
    assert_op(OP("resize", x, INTS(1, 0, 2), LINEAR), COUNTING("u8[1, 0, 2]"));
}

static void bad_requests_are_named(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[2, 2]");
    assert_op_fails(OP("resize", x), NEAP_ERROR_ARGUMENT, "either sizes or scales");
    assert_op_fails(OP("resize", x, INTS(1, 1), FLOATS(1, 1)), NEAP_ERROR_ARGUMENT, "not both");
    assert_op_fails(OP("resize", x, INT(3)), NEAP_ERROR_ARGUMENT, "needs 2");
    assert_op_fails(OP("resize", x, INTS(3, -1)), NEAP_ERROR_SHAPE, "-1");
    assert_op_fails(OP("resize", x, LEFT_OUT, FLOATS(1, -2)), NEAP_ERROR_ARGUMENT, "-2");
    assert_op_fails(OP("resize", x, INTS(3, 3), ALIGNED("tf_crop_and_resize")), NEAP_ERROR_ARGUMENT,
                    "roi");
    assert_op_fails(OP("resize_image", COUNTING("u8[0, 2]"), INTS(2, 2)), NEAP_ERROR_SHAPE,
                    "empty");
    assert_op_fails(OP("resize_image", x, INTS(1, INT64_C(1) << 50)), NEAP_ERROR_LIMIT, "limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_match_plain_loops),
        cmocka_unit_test(any_axes_resize),
        cmocka_unit_test(each_transformation_has_its_positions),
        cmocka_unit_test(nearest_rounds_ties_exactly),
        cmocka_unit_test(sizes_follow_the_policy),
        cmocka_unit_test(bad_requests_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

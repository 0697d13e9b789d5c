/* Results that other engines have got wrong. */
#include "support/ops.h"

#include <math.h>
#include <stdio.h>

enum { LONGEST = 70 };

static neap_arg vector_of(const char *type, const double *values, int count)
{
    char spec[32];
    snprintf(spec, sizeof spec, "%s[%d]", type, count);
    return tensor_of(spec, values, count);
}

/* Row i has its NaN at position i, or everywhere else. */
static neap_arg square_with_nans(const char *type, int length, bool alone)
{
    static double values[LONGEST * LONGEST];
    for (int i = 0; i < length * length; i++) {
        values[i] = (i / length == i % length) == alone ? NAN : 42;
    }
    char spec[32];
    snprintf(spec, sizeof spec, "%s[%d, %d]", type, length, length);
    return tensor_of(spec, values, length * length);
}

static void extremes_pass_nan_on_from_any_position(void **state)
{
    (void)state;
    assert_op(OP("reduce_max", TENSOR("f32[4]", NAN, NAN, NAN, 42)), TENSOR("f32[]", NAN));
    for (int length = 2; length <= LONGEST; length++) {
        const char *type = length % 5 ? "f32" : "f64";
        for (int variant = 0; variant < 4; variant++) {
            neap_arg x = square_with_nans(type, length, variant % 2);
            neap_arg axes = NAMED("axes", INT(variant / 2));
            char spec[32];
            snprintf(spec, sizeof spec, "%s[%d]", type, length);
            assert_op(OP("reduce_max", x, axes), TENSOR(spec, NAN));
            assert_op(OP("reduce_min", x, axes), TENSOR(spec, NAN));
        }
    }
}

static void activations_saturate_without_nan(void **state)
{
    (void)state;
    assert_op_near(OP("sigmoid", TENSOR("f32[2]", -90, 90)), 1e-38, TENSOR("f32[2]", 0, 1));
    assert_op(OP("tanh", TENSOR("f32[2]", 1e30, -1e30)), TENSOR("f32[2]", 1, -1));
    assert_op(OP("exp", TENSOR("f32[2]", -200, 200)), TENSOR("f32[2]", 0, INFINITY));
}

/* A running f32 sum would stop at 2^24. */
static void long_sums_do_not_stall(void **state)
{
    (void)state;
    neap_error error;
    neap_tensor *ones = NULL;
    assert_ok(
        neap_tensor_create(op_context(), &(neap_spec){NEAP_F32, 1, {1 << 25}}, &ones, &error));
    float *elements = neap_tensor_edit(ones);
    for (int i = 0; i < 1 << 25; i++) {
        elements[i] = 1;
    }
    assert_op(OP("sum", adopt_tensor(ones)), TENSOR("f32[]", 33554432));
}

static void nearest_resize_rounds_as_asked(void **state)
{
    (void)state;
    assert_op(OP("resize", COUNTING("f32[20]"), NAMED("sizes", INT(6)),
                 NAMED("mode", TEXT("nearest")),
                 NAMED("coordinate_transformation_mode", TEXT("half_pixel")),
                 NAMED("nearest_mode", TEXT("round_prefer_ceil"))),
              TENSOR("f32[6]", 1, 5, 8, 11, 15, 18));
}

static void integer_products_do_not_saturate(void **state)
{
    (void)state;
    assert_op(OP("matmul_integer", TENSOR("u8[1, 3]", 238, 115, 94),
                 TENSOR("i8[3, 1]", 125, 76, 35), TENSOR("u8[]", 42), TENSOR("i8[]", -26)),
              TENSOR("i32[1, 1]", 40214));
}

static void casts_saturate_in_lanes_and_in_the_tail(void **state)
{
    (void)state;
    double from[LONGEST];
    double to[LONGEST];
    for (int i = 0; i < LONGEST; i++) {
        from[i] = (const double[]){-1.5, 255.9, 300, NAN}[i % 4];
        to[i] = (const double[]){0, 255, 255, 0}[i % 4];
        assert_op(OP("cast", vector_of("f32", from, i + 1), TEXT("u8")),
                  vector_of("u8", to, i + 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extremes_pass_nan_on_from_any_position),
        cmocka_unit_test(activations_saturate_without_nan),
        cmocka_unit_test(long_sums_do_not_stall),
        cmocka_unit_test(nearest_resize_rounds_as_asked),
        cmocka_unit_test(integer_products_do_not_saturate),
        cmocka_unit_test(casts_saturate_in_lanes_and_in_the_tail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

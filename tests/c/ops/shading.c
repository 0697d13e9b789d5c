#include "support/ops.h"

#include <math.h>

static void lerp_is_exact_at_both_ends(void **state)
{
    (void)state;
    assert_op(OP("lerp", TENSOR("f32[]", 1e8), FLOAT(0.1), TENSOR("f32[2]", 0, 1)),
              TENSOR("f32[2]", 1e8, 0.1));
    assert_op(OP("lerp", TENSOR("u8[2]", 0, 200), INT(300), TENSOR("f64[2, 1]", 0.5, 2)),
              TENSOR("f64[2, 2]", 150, 250, 600, 400));
    assert_op(OP("lerp", TENSOR("u8[1]", 200), INT(300), INT(-1)), TENSOR("f32[1]", 100));
    assert_op(OP("lerp", TENSOR("f16[1]", 2), INT(4), FLOAT(0.25)), TENSOR("f16[1]", 2.5));
}

static void smoothstep_eases_between_its_edges(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[6]", 0, 1, 2, 3, 9, NAN);
    assert_op(OP("smoothstep", INT(1), INT(5), x), TENSOR("f32[6]", 0, 0, 0.15625, 0.5, 1, NAN));
    assert_op(OP("smoothstep", INT(5), INT(1), x), TENSOR("f32[6]", 1, 1, 0.84375, 0.5, 0, NAN));
    assert_op(OP("smoothstep", INT(2), INT(2), x), TENSOR("f32[6]", 0, 0, 1, 1, 1, NAN));
}

static void fract_stays_below_one(void **state)
{
    (void)state;
    assert_op(OP("fract", TENSOR("f32[5]", 1.25, -1.25, 3, -1e-20, INFINITY)),
              TENSOR("f32[5]", 0.25, 0.75, 0, 1 - 0x1p-24, NAN));
    assert_op(OP("fract", TENSOR("f64[]", -1e-20)), TENSOR("f64[]", 1 - 0x1p-53));
    assert_op(OP("fract", TENSOR("f16[]", -1e-6)), TENSOR("f16[]", 1 - 0x1p-11));
}

static void remap_maps_ranges(void **state)
{
    (void)state;
    neap_arg x = TENSOR("i32[4]", 10, 15, 20, 30);
    assert_op(OP("remap", x, INT(10), INT(20)), TENSOR("f32[4]", 0, 0.5, 1, 2));
    assert_op(OP("remap", x, INT(10), INT(20), INT(1), INT(-1), NAMED("clamp", BOOL(true))),
              TENSOR("f32[4]", 1, 0, -1, -1));
}

static void functions_of_numbers(void **state)
{
    (void)state;
    assert_op_near(OP("atan2", TENSOR("f32[3]", 1, -0.0, -2), TENSOR("i8[3]", -1, -1, 0)), 2e-7,
                   TENSOR("f32[3]", atan2(1, -1), atan2(-0.0, -1), atan2(-2, 0)));
    assert_op(OP("log2", TENSOR("i32[3]", 1024, 0, -1)), TENSOR("f32[3]", 10, -INFINITY, NAN));
    assert_op(OP("log10", TENSOR("f64[]", 1000)), TENSOR("f64[]", 3));
    assert_op(OP("exp2", TENSOR("f32[2]", -3, 128)), TENSOR("f32[2]", 0.125, INFINITY));
    assert_op(OP("rsqrt", TENSOR("f32[3]", 16, 0, -1)), TENSOR("f32[3]", 0.25, INFINITY, NAN));
}

static void dot_and_length_reduce_one_axis(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[2, 2]", 3, 4, 4, -3);
    assert_op(OP("dot", x, FLOATS(1, 10)), TENSOR("f32[2]", 43, -26));
    assert_op(OP("dot", x, x, INT(0), BOOL(true)), TENSOR("f32[1, 2]", 25, 25));
    assert_op(OP("dot", TENSOR("u8[7]", 200), TENSOR("u8[7]", 100)), TENSOR("i64[]", 140000));
    assert_op(OP("length", x), TENSOR("f32[2]", 5, 5));
    assert_op(OP("length", TENSOR("f16[2]", 3000, 4000)), TENSOR("f16[]", 5000));
    assert_op(OP("length", COUNTING("f32[2, 0]")), TENSOR("f32[2]", 0));
    assert_op_fails(OP("dot", x, COUNTING("f32[3]")), NEAP_ERROR_SHAPE, "[3]");
}

static void normalize_leaves_a_zero_vector(void **state)
{
    (void)state;
    assert_op(OP("normalize", TENSOR("i32[2, 3]", 3, 0, -4, 0, 0, 0)),
              TENSOR("f32[2, 3]", 0.6, 0, -0.8, 0, 0, 0));
}

static void cross_follows_the_right_hand(void **state)
{
    (void)state;
    assert_op(OP("cross", TENSOR("i32[2, 3]", 1, 0, 0, 1, 2, 3), INTS(4, 5, 6)),
              TENSOR("i32[2, 3]", 0, -6, 5, -3, 6, -3));
    assert_op(OP("cross", TENSOR("f32[3, 1]", 1, 2, 3), TENSOR("f32[3, 1]", 4, 5, 6), INT(0)),
              TENSOR("f32[3, 1]", -3, 6, -3));
    assert_op_fails(OP("cross", COUNTING("f32[2]"), COUNTING("f32[2]")), NEAP_ERROR_SHAPE,
                    "must hold 3 components");
}

static void stack_and_channels_are_inverses(void **state)
{
    (void)state;
    neap_arg even = TENSOR("u8[3]", 0, 2, 4);
    neap_arg odd = TENSOR("u8[3]", 1, 3, 5);
    assert_op(OP("channels", CONSTANT(COUNTING("u8[3, 2]"))), even, odd);
    assert_op(OP("channels", COUNTING("u8[3, 2]"), NAMED("count", INT(2))), even, odd);
    assert_op(OP("stack", LIST(even, odd)), COUNTING("u8[3, 2]"));
    assert_op(OP("stack", LIST(even, INT(9)), INT(0)), TENSOR("u8[2, 3]", 0, 2, 4, 9, 9, 9));
    assert_op_fails(OP("channels", even, NAMED("count", INT(2))), NEAP_ERROR_SHAPE, "count is 2");
    assert_op_fails(OP("stack", LIST(even, COUNTING("u8[2]"))), NEAP_ERROR_SHAPE, "[2]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lerp_is_exact_at_both_ends),
        cmocka_unit_test(smoothstep_eases_between_its_edges),
        cmocka_unit_test(fract_stays_below_one),
        cmocka_unit_test(remap_maps_ranges),
        cmocka_unit_test(functions_of_numbers),
        cmocka_unit_test(dot_and_length_reduce_one_axis),
        cmocka_unit_test(normalize_leaves_a_zero_vector),
        cmocka_unit_test(cross_follows_the_right_hand),
        cmocka_unit_test(stack_and_channels_are_inverses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/ops.h"

#include <math.h>

static void broadcasts_and_promotes(void **state)
{
    (void)state;
    assert_op(OP("add", COUNTING("f32[2, 1]"), TENSOR("i32[3]", 10, 20, 30)),
              TENSOR("f32[2, 3]", 10, 20, 30, 11, 21, 31));
    assert_op(OP("sub", TENSOR("u8[2]", 1, 200), TENSOR("i8[2]", 2, -100)),
              TENSOR("i16[2]", -1, 300));
    assert_op(OP("mul", TENSOR("u8[2]", 3, 200), INT(2)), TENSOR("u8[2]", 6, 144));
    assert_op(OP("mul", TENSOR("u8[2]", 3, 200), FLOAT(0.5)), TENSOR("f32[2]", 1.5, 100));
    assert_op(OP("add", COUNTING("f32[0, 3]"), COUNTING("f32[3]")), COUNTING("f32[0, 3]"));
    assert_op_fails(OP("add", COUNTING("u8[2]"), INT(300)), NEAP_ERROR_RANGE, "300");
    assert_op_fails(OP("add", COUNTING("f32[2]"), COUNTING("f32[3]")), NEAP_ERROR_SHAPE, "[3]");
}

static void divides_in_every_manner(void **state)
{
    (void)state;
    neap_arg x = TENSOR("i32[6]", 7, -7, 7, -7, 5, INT32_MIN);
    neap_arg y = TENSOR("i32[6]", 2, 2, -2, -2, 0, -1);
    assert_op(OP("div", x, y), TENSOR("f32[6]", 3.5, -3.5, -3.5, 3.5, INFINITY, 0x1p31));
    assert_op(OP("floor_div", x, y), TENSOR("i32[6]", 3, -4, -4, 3, 0, INT32_MIN));
    assert_op(OP("trunc_div", x, y), TENSOR("i32[6]", 3, -3, -3, 3, 0, INT32_MIN));
    assert_op(OP("mod", x, y), TENSOR("i32[6]", 1, 1, -1, -1, 0, 0));
    assert_op(OP("mod", x, y, BOOL(true)), TENSOR("i32[6]", 1, -1, 1, -1, 0, 0));
    neap_arg halves = TENSOR("f32[2]", 5.5, -5.5);
    assert_op(OP("floor_div", halves, INT(2)), TENSOR("f32[2]", 2, -3));
    assert_op(OP("trunc_div", halves, INT(2)), TENSOR("f32[2]", 2, -2));
    assert_op(OP("mod", halves, INT(2)), TENSOR("f32[2]", 1.5, 0.5));
    assert_op(OP("reciprocal", TENSOR("i32[3]", 4, -2, 0)), TENSOR("f32[3]", 0.25, -0.5, INFINITY));
}

static void constant_powers_agree_with_c(void **state)
{
    (void)state;
    const double bases[] = {-INFINITY, -4, -0.0, 0, 0.25, 4, INFINITY, NAN};
    const double exponents[] = {1, 2, 3, 4, 0.5, -0.5, -1, 0, -2};
    enum { COUNT = sizeof bases / sizeof *bases };
    for (size_t e = 0; e < sizeof exponents / sizeof *exponents; e++) {
        double powers[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            powers[i] = pow(bases[i], exponents[e]);
        }
        assert_op(OP("pow", tensor_of("f32[8]", bases, COUNT), FLOAT(exponents[e])),
                  tensor_of("f32[8]", powers, COUNT));
    }
}

static void powers_keep_types_and_shapes(void **state)
{
    (void)state;
    assert_op(OP("pow", TENSOR("i32[3]", 2, -3, 0), INT(3)), TENSOR("i32[3]", 8, -27, 0));
    assert_op(OP("pow", TENSOR("i32[3]", 2, -1, 1), INT(-1)), TENSOR("i32[3]", 0, -1, 1));
    assert_op(OP("pow", TENSOR("u8[1]", 9), FLOAT(0.5)), TENSOR("f32[1]", 3));
    assert_op(OP("pow", TENSOR("f16[]", 3), CONSTANT(TENSOR("f16[2]", 2))), TENSOR("f16[2]", 9));
    assert_op_near(OP("pow", TENSOR("f32[2]", 2, 9), TENSOR("f32[2]", 10, 1.5)), 1e-6,
                   TENSOR("f32[2]", 1024, 27));
}

static void handles_signs(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[4]", -2, 0, 3, NAN);
    assert_op(OP("neg", x), TENSOR("f32[4]", 2, -0.0, -3, NAN));
    assert_op(OP("abs", x), TENSOR("f32[4]", 2, 0, 3, NAN));
    assert_op(OP("sign", x), TENSOR("f32[4]", -1, 0, 1, NAN));
    assert_op(OP("sign", TENSOR("i8[3]", -128, 0, 9)), TENSOR("i8[3]", -1, 0, 1));
    assert_op(OP("sign", TENSOR("u32[2]", 0, 4e9)), TENSOR("u32[2]", 0, 1));
    assert_op(OP("identity", x), x);
}

static void bounds_pass_nan_on(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[4]", -3, -0.0, 5, NAN);
    assert_op(OP("min", x, INT(0)), TENSOR("f32[4]", -3, -0.0, 0, NAN));
    assert_op(OP("max", x, INT(0)), TENSOR("f32[4]", 0, 0, 5, NAN));
    assert_op(OP("clip", x, INT(-1), INT(1)), TENSOR("f32[4]", -1, -0.0, 1, NAN));
    assert_op(OP("clip", x, NAMED("max", INT(-1))), TENSOR("f32[4]", -3, -1, -1, NAN));
    assert_op(OP("clip", x, INT(2), INT(1)), TENSOR("f32[4]", 1, 1, 1, NAN));
    assert_op(OP("clip", x), x);
}

static void combines_lists(void **state)
{
    (void)state;
    neap_arg parts[] = {TENSOR("u8[2]", 200, 1), TENSOR("u8[2]", 100, 2), TENSOR("u8[]", 3)};
    neap_arg list = neap_arg_list(parts, 3);
    assert_op(OP("add_n", list), TENSOR("u8[2]", 47, 6));
    assert_op(OP("mean_n", list), TENSOR("f32[2]", 101, 2));
    assert_op(OP("min_n", list), TENSOR("u8[2]", 3, 1));
    assert_op(OP("max_n", list), TENSOR("u8[2]", 200, 3));
    assert_op(OP("add_n", LIST(parts[0])), parts[0]);
    assert_op(OP("mean_n", LIST(TENSOR("f16[]", 60000), TENSOR("f16[]", 60000))),
              TENSOR("f16[]", 60000));
}

static void casts_round_and_saturate(void **state)
{
    (void)state;
    assert_op(OP("cast", TENSOR("f32[4]", -1.5, 255.9, 300, NAN), TEXT("u8")),
              TENSOR("u8[4]", 0, 255, 255, 0));
    neap_arg x = TENSOR("f32[4]", -1.5, -0.25, 0.5, 2.75);
    assert_op(OP("cast", x, TEXT("i32")), TENSOR("i32[4]", -1, 0, 0, 2));
    assert_op(OP("cast", x, TEXT("i32"), TEXT("nearest")), TENSOR("i32[4]", -2, 0, 0, 3));
    assert_op(OP("cast", x, TEXT("i32"), TEXT("down")), TENSOR("i32[4]", -2, -1, 0, 2));
    assert_op(OP("cast", x, TEXT("i32"), TEXT("up")), TENSOR("i32[4]", -1, 0, 1, 3));
    neap_arg wide = TENSOR("i32[3]", -1, 0, 256);
    assert_op(OP("cast", wide, TEXT("u8")), TENSOR("u8[3]", 255, 0, 0));
    assert_op(OP("cast", wide, TEXT("u8"), NAMED("saturate", BOOL(true))),
              TENSOR("u8[3]", 0, 0, 255));
    assert_op(OP("cast_like", wide, TENSOR("bool[]", 0)), TENSOR("bool[3]", 1, 0, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(broadcasts_and_promotes),
        cmocka_unit_test(divides_in_every_manner),
        cmocka_unit_test(constant_powers_agree_with_c),
        cmocka_unit_test(powers_keep_types_and_shapes),
        cmocka_unit_test(handles_signs),
        cmocka_unit_test(bounds_pass_nan_on),
        cmocka_unit_test(combines_lists),
        cmocka_unit_test(casts_round_and_saturate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

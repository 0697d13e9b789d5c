#include "support/ops.h"

#include <math.h>

static void compares(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[4]", 1, 2, 3, NAN);
    assert_op(OP("lt", x, INT(2)), TENSOR("bool[4]", 1, 0, 0, 0));
    assert_op(OP("le", x, INT(2)), TENSOR("bool[4]", 1, 1, 0, 0));
    assert_op(OP("gt", x, INT(2)), TENSOR("bool[4]", 0, 0, 1, 0));
    assert_op(OP("ge", x, INT(2)), TENSOR("bool[4]", 0, 1, 1, 0));
    assert_op(OP("eq", x, INT(2)), TENSOR("bool[4]", 0, 1, 0, 0));
    assert_op(OP("ne", x, INT(2)), TENSOR("bool[4]", 1, 0, 1, 1));
    assert_op(OP("lt", INT_TENSOR("i64[]", INT64_MAX - 1), INT(INT64_MAX)), TENSOR("bool[]", 1));
    assert_op(OP("lt", TENSOR("bool[2]", 0, 1), TENSOR("bool[]", 1)), TENSOR("bool[2]", 1, 0));
}

static void selects(void **state)
{
    (void)state;
    assert_op(OP("where", TENSOR("bool[2, 1]", 1, 0), COUNTING("i16[2]"), INT(-1)),
              TENSOR("i16[2, 2]", 0, 1, -1, -1));
    assert_op(OP("where", TENSOR("f32[2]", 0.5, 0), FLOAT(1), FLOAT(2)), TENSOR("f32[2]", 1, 2));
}

static void combines_truths(void **state)
{
    (void)state;
    neap_arg x = TENSOR("bool[4]", 0, 0, 1, 1);
    neap_arg y = TENSOR("i32[4]", 0, 2, 0, 256);
    assert_op(OP("logical_and", x, y), TENSOR("bool[4]", 0, 0, 0, 1));
    assert_op(OP("logical_or", x, y), TENSOR("bool[4]", 0, 1, 1, 1));
    assert_op(OP("logical_xor", x, y), TENSOR("bool[4]", 0, 1, 1, 0));
    assert_op(OP("logical_not", y), TENSOR("bool[4]", 1, 0, 1, 0));
}

static void finds_special_values(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f16[4]", -INFINITY, 65504, INFINITY, NAN);
    assert_op(OP("is_nan", x), TENSOR("bool[4]", 0, 0, 0, 1));
    assert_op(OP("is_inf", x), TENSOR("bool[4]", 1, 0, 1, 0));
    assert_op(OP("is_inf", x, BOOL(false)), TENSOR("bool[4]", 0, 0, 1, 0));
    assert_op(OP("is_inf", x, BOOL(true), BOOL(false)), TENSOR("bool[4]", 1, 0, 0, 0));
    assert_op(OP("is_inf", x, BOOL(false), BOOL(false)), TENSOR("bool[4]", 0));
    assert_op(OP("is_inf", COUNTING("i32[2]")), TENSOR("bool[2]", 0));
}

static void works_on_bits(void **state)
{
    (void)state;
    neap_arg x = TENSOR("u8[2]", 0x0c, 0xf0);
    assert_op(OP("bitwise_and", x, INT(0x3a)), TENSOR("u8[2]", 0x08, 0x30));
    assert_op(OP("bitwise_or", x, INT(0x3a)), TENSOR("u8[2]", 0x3e, 0xfa));
    assert_op(OP("bitwise_xor", x, INT(0x3a)), TENSOR("u8[2]", 0x36, 0xca));
    assert_op(OP("bitwise_not", x), TENSOR("u8[2]", 0xf3, 0x0f));
    assert_op(OP("bit_shift", x, INT(2), TEXT("left")), TENSOR("u8[2]", 0x30, 0xc0));
    assert_op(OP("bit_shift", x, TENSOR("u8[2]", 2, 200), TEXT("right")), TENSOR("u8[2]", 3, 0));
    assert_op(OP("bit_shift", TENSOR("i8[]", -8), INT(1), TEXT("right")), TENSOR("i8[]", -4));
    assert_op_fails(OP("bitwise_or", x, COUNTING("f32[2]")), NEAP_ERROR_TYPE, "f32[2]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compares),        cmocka_unit_test(selects),
        cmocka_unit_test(combines_truths), cmocka_unit_test(finds_special_values),
        cmocka_unit_test(works_on_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

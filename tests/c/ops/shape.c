#include "support/ops.h"

static void reshapes(void **state)
{
    (void)state;
    neap_arg x = COUNTING("i16[2, 3, 4]");
    assert_op(OP("reshape", x, INTS(0, -1, 2)), COUNTING("i16[2, 6, 2]"));
    assert_op(OP("reshape", x, TENSOR("i64[2]", -1, 8)), COUNTING("i16[3, 8]"));
    assert_op(OP("reshape", COUNTING("f32[1, 1]"), EMPTY_LIST), COUNTING("f32[]"));
    assert_op(OP("reshape", COUNTING("f32[0, 3, 2]"), INTS(0, -1)), COUNTING("f32[0, 6]"));
    assert_op(OP("reshape", COUNTING("f32[0, 3]"), INTS(3, 0), BOOL(true)), COUNTING("f32[3, 0]"));
    assert_op_fails(OP("reshape", x, INTS(5, -1)), NEAP_ERROR_SHAPE, "[5, -1]");
    assert_op_fails(OP("reshape", x, INTS(-1, -1)), NEAP_ERROR_ARGUMENT, "only one");
    assert_op_fails(OP("reshape", x, INTS(2, 3, 4, 0)), NEAP_ERROR_SHAPE, "copies axis 3");
    assert_op(OP("flatten", x), COUNTING("i16[2, 12]"));
    assert_op(OP("flatten", x, INT(-1)), COUNTING("i16[6, 4]"));
    assert_op(OP("flatten", x, INT(3)), COUNTING("i16[24, 1]"));
}

static void adds_and_removes_axes(void **state)
{
    (void)state;
    neap_arg x = COUNTING("u8[1, 3, 1]");
    assert_op(OP("squeeze", x), COUNTING("u8[3]"));
    assert_op(OP("squeeze", x, INT(-1)), COUNTING("u8[1, 3]"));
    assert_op_fails(OP("squeeze", x, INT(1)), NEAP_ERROR_SHAPE, "axis 1");
    assert_op(OP("unsqueeze", COUNTING("u8[2, 3]"), INTS(-1, 1)), COUNTING("u8[2, 1, 3, 1]"));
    assert_op_fails(OP("unsqueeze", x, INTS(1, 1)), NEAP_ERROR_ARGUMENT, "twice");
    assert_op_fails(OP("unsqueeze", x, INTS(0, 1, 2, 3, 4, 5)), NEAP_ERROR_LIMIT, "rank");
}

static void transposes_and_expands(void **state)
{
    (void)state;
    assert_op(OP("transpose", COUNTING("f32[2, 3]")), TENSOR("f32[3, 2]", 0, 3, 1, 4, 2, 5));
    assert_op(OP("transpose", COUNTING("i64[2, 2, 2]"), INTS(1, -1, 0)),
              TENSOR("i64[2, 2, 2]", 0, 4, 1, 5, 2, 6, 3, 7));
    assert_op_fails(OP("transpose", COUNTING("u8[2, 3]"), INTS(0)), NEAP_ERROR_SHAPE, "perm");
    assert_op_fails(OP("transpose", COUNTING("u8[2, 3]"), INTS(1, 1)), NEAP_ERROR_ARGUMENT,
                    "twice");
    assert_op(OP("expand", COUNTING("u8[2, 1]"), INTS(2, 1, 2)),
              TENSOR("u8[2, 2, 2]", 0, 0, 1, 1, 0, 0, 1, 1));
    assert_op_fails(OP("expand", COUNTING("u8[2]"), INTS(3)), NEAP_ERROR_SHAPE, "[3]");
}

static void expects_a_pattern(void **state)
{
    (void)state;
    neap_arg x = COUNTING("u16[2, 3]");
    assert_op(OP("expect", x), x);
    assert_op(OP("expect", x, LIST(TEXT("u8"), TEXT("u16")), INTS(-1, 3)), x);
    assert_op(OP("expect", INT(2), TEXT("f64"), EMPTY_LIST), TENSOR("f64[]", 2));
    assert_op_fails(OP("expect", x, LIST(TEXT("u8"), TEXT("f32"))), NEAP_ERROR_TYPE, "u8 or f32");
    assert_op_fails(OP("expect", x, LEFT_OUT, INTS(-1, 4)), NEAP_ERROR_SHAPE, "u16[2, 3]");
    assert_op_fails(OP("expect", x, LEFT_OUT, EMPTY_LIST), NEAP_ERROR_SHAPE, "u16[2, 3]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reshapes),
        cmocka_unit_test(adds_and_removes_axes),
        cmocka_unit_test(transposes_and_expands),
        cmocka_unit_test(expects_a_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/ops.h"

static void slices_by_notation(void **state)
{
    (void)state;
    neap_arg x = COUNTING("i32[2, 3]");
    assert_op(OP("slice", x, TEXT("..., 0:2")), TENSOR("i32[2, 2]", 0, 1, 3, 4));
    assert_op(OP("slice", x, TEXT("::-1")), TENSOR("i32[2, 3]", 3, 4, 5, 0, 1, 2));
    assert_op(OP("slice", x, TEXT(" -1 , 2:0:-1, ")), TENSOR("i32[2]", 5, 4));
    assert_op(OP("slice", x, TEXT("None, :, newaxis, 1")), TENSOR("i32[1, 2, 1]", 1, 4));
    assert_op(OP("slice", x, TEXT("1, ..., -99:99:2")), TENSOR("i32[2]", 3, 5));
    assert_op(OP("slice", x, TEXT(":, -99::-1")), COUNTING("i32[2, 0]"));
    assert_op(OP("slice", x, TEXT("?, ?:"), NAMED("bounds", LIST(INT(1), TENSOR("i64[]", -2)))),
              TENSOR("i32[2]", 4, 5));
    assert_op(OP("slice", x, TEXT("")), x);
}

static void rejects_bad_notation(void **state)
{
    (void)state;
    neap_arg x = COUNTING("i32[2, 3]");
    assert_op_fails(OP("slice", x, TEXT("0:1.5")), NEAP_ERROR_SYNTAX, "character 4");
    assert_op_fails(OP("slice", x, TEXT("0,,1")), NEAP_ERROR_SYNTAX, "expected an integer");
    assert_op_fails(OP("slice", x, TEXT("..., ...")), NEAP_ERROR_SYNTAX, "second");
    assert_op_fails(OP("slice", x, TEXT("0, 0, 0")), NEAP_ERROR_SHAPE, "more axes");
    assert_op_fails(OP("slice", x, TEXT(":, 3")), NEAP_ERROR_RANGE, "index 3");
    assert_op_fails(OP("slice", x, TEXT("-3")), NEAP_ERROR_RANGE, "index -3");
    assert_op_fails(OP("slice", x, TEXT("::0")), NEAP_ERROR_ARGUMENT, "step");
    assert_op_fails(OP("slice", x, TEXT("?")), NEAP_ERROR_ARGUMENT, "bounds");
    assert_op_fails(OP("slice", x, TEXT(":"), NAMED("bounds", INT(1))), NEAP_ERROR_ARGUMENT,
                    "bounds");
    assert_op_fails(OP("slice", x, TEXT(":"), INTS(1)), NEAP_ERROR_ARGUMENT, "ends");
}

static void slices_by_integers(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[2, 3]");
    assert_op(OP("slice", x, INTS(1, 0), INTS(INT64_MAX, -1)), TENSOR("f32[1, 2]", 3, 4));
    assert_op(OP("slice", x, INT(-1), INT(INT64_MIN), INT(-1), INT(-2)),
              TENSOR("f32[2, 2]", 2, 0, 5, 3));
    assert_op(OP("slice", x, INT(-99), INT(INT64_MIN), INT(1), INT(INT64_MIN)),
              TENSOR("f32[2, 1]", 0, 3));
    assert_op(OP("slice", x, TENSOR("i32[1]", 1)), TENSOR("f32[1, 3]", 3, 4, 5));
    assert_op(OP("slice", COUNTING("u8[0]"), INT(0), INT(-9), INT(0), INT(-1)), COUNTING("u8[0]"));
    assert_op_fails(OP("slice", x, INTS(0, 0), INTS(1)), NEAP_ERROR_ARGUMENT, "ends has 1");
    assert_op_fails(OP("slice", x, INTS(0, 0), INTS(1, 1), INTS(1, -1)), NEAP_ERROR_ARGUMENT,
                    "twice");
}

static void splits_and_joins(void **state)
{
    (void)state;
    neap_arg x = COUNTING("u8[2, 3]");
    neap_arg left = TENSOR("u8[2, 2]", 0, 1, 3, 4);
    neap_arg right = TENSOR("u8[2, 1]", 2, 5);
    assert_op(OP("split", x, INTS(2, 0, 1), INT(1)), left, COUNTING("u8[2, 0]"), right);
    assert_op(OP("split", x, LEFT_OUT, INT(-1), INT(2)), left, right);
    assert_op(OP("split", x, TENSOR("i64[2]", 2, 1), INT(1), INT(2)), left, right);
    assert_op_fails(OP("split", x, INTS(1, 2)), NEAP_ERROR_SHAPE, "add up to 3");
    assert_op_fails(OP("split", x, INTS(3, -1)), NEAP_ERROR_ARGUMENT, "negative");
    assert_op_fails(OP("split", x), NEAP_ERROR_ARGUMENT, "num_outputs");
    assert_op(OP("concat", LIST(left, COUNTING("u8[2, 0]"), right), INT(-1)), x);
    assert_op(OP("concat", LIST(COUNTING("i32[2]"), FLOATS(0.5))), TENSOR("f32[3]", 0, 1, 0.5));
    assert_op_fails(OP("concat", LIST(left, right)), NEAP_ERROR_SHAPE, "[2, 1]");
}

#define MODE(name) NAMED("mode", TEXT(name))

static void pads(void **state)
{
    (void)state;
    neap_arg x = TENSOR("i16[3]", 1, 2, 3);
    assert_op(OP("pad", x, INTS(2, 1), INT(9)), TENSOR("i16[6]", 9, 9, 1, 2, 3, 9));
    assert_op(OP("pad", x, INTS(2, 1), MODE("edge")), TENSOR("i16[6]", 1, 1, 1, 2, 3, 3));
    assert_op(OP("pad", x, INTS(2, 1), MODE("reflect")), TENSOR("i16[6]", 3, 2, 1, 2, 3, 2));
    assert_op(OP("pad", x, INTS(2, 1), MODE("wrap")), TENSOR("i16[6]", 2, 3, 1, 2, 3, 1));
    assert_op(OP("pad", x, INTS(5, 0), MODE("reflect")), TENSOR("i16[8]", 2, 1, 2, 3, 2, 1, 2, 3));
    assert_op(OP("pad", x, INTS(0, 4), MODE("wrap")), TENSOR("i16[7]", 1, 2, 3, 1, 2, 3, 1));
    assert_op(OP("pad", x, INTS(-1, 1), MODE("wrap")), TENSOR("i16[3]", 2, 3, 2));
    assert_op(OP("pad", TENSOR("u8[1]", 7), INTS(1, 2), MODE("reflect")), TENSOR("u8[4]", 7));
    assert_op(OP("pad", COUNTING("f32[1, 2]"), INTS(1, 0, 0, 1), TENSOR("f32[]", -1)),
              TENSOR("f32[2, 3]", -1, -1, -1, 0, 1, -1));
    assert_op(OP("pad", COUNTING("f32[1, 2]"), INTS(1, 0), NAMED("axes", INT(-1))),
              TENSOR("f32[1, 3]", 0, 0, 1));
    assert_op(OP("pad", x, INTS(-4, 2), INT(9)), TENSOR("i16[1]", 9));
    assert_op_fails(OP("pad", x, INTS(1)), NEAP_ERROR_ARGUMENT, "needs 2");
    assert_op_fails(OP("pad", x, INTS(-2, -2)), NEAP_ERROR_SHAPE, "crop 4");
    assert_op_fails(OP("pad", COUNTING("u8[0]"), INTS(1, 1), MODE("edge")), NEAP_ERROR_SHAPE,
                    "no elements");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_by_notation),
        cmocka_unit_test(rejects_bad_notation),
        cmocka_unit_test(slices_by_integers),
        cmocka_unit_test(splits_and_joins),
        cmocka_unit_test(pads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/ops.h"

#include <math.h>

static void fills_a_shape(void **state)
{
    (void)state;
    assert_op(OP("constant_of_shape", INTS(2, 3)), TENSOR("f32[2, 3]", 0));
    assert_op(OP("constant_of_shape", EMPTY_LIST, INT(7), TEXT("u8")), TENSOR("u8[]", 7));
    assert_op(OP("constant_of_shape", TENSOR("i64[2]", 2, 1), TENSOR("i16[1]", -3)),
              TENSOR("i16[2, 1]", -3));
    assert_op(OP("constant_of_shape", INTS(0, 4), BOOL(true)), TENSOR("bool[0, 4]", 1));
    assert_op_fails(OP("constant_of_shape", INTS(2, -1)), NEAP_ERROR_SHAPE, "-1");
    assert_op_fails(OP("constant_of_shape", INTS(2), INTS(1, 2)), NEAP_ERROR_SHAPE, "one element");
    assert_op_fails(OP("constant_of_shape", INTS(2), INT(300), TEXT("u8")), NEAP_ERROR_RANGE,
                    "300");
}

static void counts(void **state)
{
    (void)state;
    assert_op(OP("range", INT(3), INT(9), INT(3)), TENSOR("i64[2]", 3, 6));
    assert_op(OP("range", TENSOR("i32[]", 10), INT(3), INT(-3)), TENSOR("i32[3]", 10, 7, 4));
    assert_op(OP("range", INT(0), TENSOR("i16[]", 100)), COUNTING("i16[100]"));
    assert_op(OP("range", INT(5), INT(1)), COUNTING("i64[0]"));
    assert_op(OP("range", INT(0), FLOAT(0.3), FLOAT(0.1)), TENSOR("f32[3]", 0, 0.1, 0.2));
    assert_op(OP("range", TENSOR("f64[]", 1), INT(0), FLOAT(-0.5)), TENSOR("f64[2]", 1, 0.5));
    assert_op(OP("range", INT(0), INT(3), NAMED("type", TEXT("f16"))), COUNTING("f16[3]"));
    assert_op_fails(OP("range", INT(0), INT(3), INT(0)), NEAP_ERROR_ARGUMENT, "delta");
    assert_op_fails(OP("range", INT(0), FLOAT(NAN)), NEAP_ERROR_ARGUMENT, "cannot count");

    const int64_t eighth = INT64_C(1) << 61;
    assert_op(OP("range", INT(INT64_MAX - 2), INT(INT64_MAX)),
              INT_TENSOR("i64[2]", INT64_MAX - 2, INT64_MAX - 1));
    assert_op(OP("range", INT(0), INT(INT64_MAX), INT(eighth)),
              INT_TENSOR("i64[4]", 0, eighth, 2 * eighth, 3 * eighth));
    assert_op(OP("range", INT_TENSOR("i64[]", INT64_MAX), INT(INT64_MIN), INT(INT64_MIN)),
              INT_TENSOR("i64[2]", INT64_MAX, -1));
    assert_op(OP("range", INT(INT64_MAX), INT(0)), COUNTING("i64[0]"));
    assert_op_fails(OP("range", INT(INT64_MIN), INT(INT64_MAX)), NEAP_ERROR_LIMIT, "2^56");
}

static void marks_indices(void **state)
{
    (void)state;
    assert_op(OP("one_hot", TENSOR("i64[4]", 1, -1, 3, -4), INT(3)),
              TENSOR("f32[4, 3]", 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    assert_op(OP("one_hot", TENSOR("f32[3]", 1, 0, 1), TENSOR("f32[]", 2), TENSOR("i8[2]", -1, 5),
                 INT(0)),
              TENSOR("i8[2, 3]", -1, 5, -1, 5, -1, 5));
    assert_op(OP("one_hot", INT_TENSOR("i64[]", INT64_C(1) << 32), INT(2)), TENSOR("f32[2]", 0));
    assert_op_fails(OP("one_hot", COUNTING("u8[2]"), INT(-1)), NEAP_ERROR_ARGUMENT, "depth");
    assert_op_fails(OP("one_hot", COUNTING("u8[2]"), INT(2), INTS(1, 2, 3)), NEAP_ERROR_SHAPE,
                    "[off, on]");
}

static void measures(void **state)
{
    (void)state;
    neap_arg x = COUNTING("u8[2, 3, 4]");
    assert_op(OP("shape_of", x), TENSOR("i64[3]", 2, 3, 4));
    assert_op(OP("shape_of", x, INT(-2), INT(99)), TENSOR("i64[2]", 3, 4));
    assert_op(OP("shape_of", x, INT(-99), INT(-1)), TENSOR("i64[2]", 2, 3));
    assert_op(OP("shape_of", x, INT(2), INT(1)), COUNTING("i64[0]"));
    assert_op(OP("size", x), TENSOR("i64[]", 24));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_a_shape),
        cmocka_unit_test(counts),
        cmocka_unit_test(marks_indices),
        cmocka_unit_test(measures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

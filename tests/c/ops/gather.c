#include "support/ops.h"

#define OUT_OF_RANGE(rule) NAMED("out_of_range", TEXT(rule))

/* Constant indices take other paths than those that come with a run. */
static void check_gather(neap_arg x, neap_arg indices, int axis, neap_arg expected)
{
    assert_op(OP("gather", x, indices, INT(axis)), expected);
    assert_op(OP("gather", x, CONSTANT(indices), INT(axis)), expected);
}

static void gathers_slices(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[2, 4]");
    check_gather(x, TENSOR("i64[]", -1), 0, TENSOR("f32[4]", 4, 5, 6, 7));
    check_gather(x, TENSOR("u8[2]", 3, 1), 1, TENSOR("f32[2, 2]", 3, 1, 7, 5));
    check_gather(x, TENSOR("i32[3]", 0, -1, 1), -1, TENSOR("f32[2, 3]", 0, 3, 1, 4, 7, 5));
    check_gather(x, TENSOR("i16[2, 1]", 1, 1), 0, TENSOR("f32[2, 1, 4]", 4, 5, 6, 7, 4, 5, 6, 7));
    check_gather(x, COUNTING("i64[0]"), 1, COUNTING("f32[2, 0]"));
    check_gather(COUNTING("i16[2, 2, 2]"), TENSOR("i64[3]", 1, 0, 0), 1,
                 TENSOR("i16[2, 3, 2]", 2, 3, 0, 1, 0, 1, 6, 7, 4, 5, 4, 5));
    check_gather(COUNTING("u8[50]"), COUNTING("i64[40]"), 0, COUNTING("u8[40]"));
}

static void handles_indices_out_of_range(void **state)
{
    (void)state;
    neap_arg x = TENSOR("u8[3]", 10, 11, 12);
    neap_arg indices = INT_TENSOR("i64[5]", -1, 3, -4, INT64_MAX, INT64_C(1) << 32);
    assert_op(OP("gather", x, indices, OUT_OF_RANGE("clamp")), TENSOR("u8[5]", 12, 12, 10, 12, 12));
    assert_op(OP("gather", x, indices, OUT_OF_RANGE("wrap")), TENSOR("u8[5]", 12, 10, 12, 11, 11));
    assert_op(OP("gather", x, INT(7), OUT_OF_RANGE("clamp")), TENSOR("u8[]", 12));
    assert_op_fails(OP("gather", x, indices), NEAP_ERROR_RANGE, "out of range");
    assert_op_fails(OP("gather", x, INT_TENSOR("i64[]", INT64_C(1) << 32)), NEAP_ERROR_RANGE,
                    "out of range");
    assert_op_fails(OP("gather", x, INT(3)), NEAP_ERROR_RANGE, "out of range");
    assert_op_fails(OP("gather", COUNTING("u8[0]"), indices, OUT_OF_RANGE("clamp")),
                    NEAP_ERROR_RANGE, "size 0");
    assert_op_fails(OP("gather", x, COUNTING("f32[2]")), NEAP_ERROR_TYPE, "integers");
}

static void gathers_elements(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f64[2, 3]");
    assert_op(OP("gather_elements", x, TENSOR("i32[1, 2]", 1, -2)), TENSOR("f64[1, 2]", 3, 1));
    assert_op(OP("gather_elements", x, TENSOR("i64[2, 2]", 2, 2, 0, 4), INT(1), TEXT("wrap")),
              TENSOR("f64[2, 2]", 2, 2, 3, 4));
    assert_op_fails(OP("gather_elements", x, TENSOR("i32[1, 1]", 2)), NEAP_ERROR_RANGE,
                    "out of range");
    assert_op_fails(OP("gather_elements", x, TENSOR("i32[1, 4]", 0)), NEAP_ERROR_SHAPE, "axis 1");
}

static void gathers_at_coordinates(void **state)
{
    (void)state;
    neap_arg x = COUNTING("i32[2, 2, 2]");
    assert_op(OP("gather_nd", x, TENSOR("i64[2, 2]", 0, 1, -1, 0)),
              TENSOR("i32[2, 2]", 2, 3, 4, 5));
    assert_op(OP("gather_nd", x, TENSOR("i64[3]", 1, 0, 1)), TENSOR("i32[]", 5));
    assert_op(OP("gather_nd", x, TENSOR("i64[2, 1]", 1, 0), INT(1)),
              TENSOR("i32[2, 2]", 2, 3, 4, 5));
    assert_op_fails(OP("gather_nd", x, TENSOR("i64[2]", 0, 2)), NEAP_ERROR_RANGE, "out of range");
    assert_op_fails(OP("gather_nd", x, TENSOR("i64[4]", 0)), NEAP_ERROR_SHAPE, "1 to 3");
    assert_op_fails(OP("gather_nd", x, TENSOR("i64[3, 1]", 0), INT(1)), NEAP_ERROR_SHAPE, "batch");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gathers_slices),
        cmocka_unit_test(handles_indices_out_of_range),
        cmocka_unit_test(gathers_elements),
        cmocka_unit_test(gathers_at_coordinates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

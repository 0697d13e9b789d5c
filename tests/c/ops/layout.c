#include "support/ops.h"

static void tiles(void **state)
{
    (void)state;
    assert_op(OP("tile", COUNTING("u8[2, 2]"), INTS(2, 2)),
              TENSOR("u8[4, 4]", 0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3));
    assert_op(OP("tile", COUNTING("f32[2, 2]"), INTS(0, 1)), COUNTING("f32[0, 2]"));
    assert_op_fails(OP("tile", COUNTING("u8[2, 2]"), INTS(2)), NEAP_ERROR_SHAPE, "repeats");
}

static void trades_depth_for_space(void **state)
{
    (void)state;
    neap_arg deep = COUNTING("f32[1, 8, 1, 2]");
    neap_arg dcr = TENSOR("f32[1, 2, 2, 4]", 0, 4, 1, 5, 8, 12, 9, 13, 2, 6, 3, 7, 10, 14, 11, 15);
    neap_arg crd = TENSOR("f32[1, 2, 2, 4]", 0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15);
    assert_op(OP("depth_to_space", deep, INT(2)), dcr);
    assert_op(OP("depth_to_space", deep, INT(2), TEXT("crd")), crd);
    assert_op(OP("space_to_depth", dcr, INT(2)), deep);
    assert_op(OP("space_to_depth", crd, INT(2), TEXT("crd")), deep);
    assert_op_fails(OP("depth_to_space", deep, INT(3)), NEAP_ERROR_SHAPE, "multiple of 9");
    assert_op_fails(OP("space_to_depth", deep, INT(0)), NEAP_ERROR_ARGUMENT, "blocksize");
}

static void keeps_triangles(void **state)
{
    (void)state;
    neap_arg x = TENSOR("i32[1, 2, 3]", 1, 2, 3, 4, 5, 6);
    assert_op(OP("trilu", x), TENSOR("i32[1, 2, 3]", 1, 2, 3, 0, 5, 6));
    assert_op(OP("trilu", x, TENSOR("i64[]", 1)), TENSOR("i32[1, 2, 3]", 0, 2, 3, 0, 0, 6));
    assert_op(OP("trilu", x, INT(-1), BOOL(false)), TENSOR("i32[1, 2, 3]", 0, 0, 0, 4, 0, 0));
    assert_op(OP("trilu", x, INT(INT64_MIN)), x);
    assert_op_fails(OP("trilu", COUNTING("u8[3]")), NEAP_ERROR_SHAPE, "rank 2");
    assert_op_fails(OP("trilu", x, FLOAT(0.5)), NEAP_ERROR_TYPE, "k must be");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles),
        cmocka_unit_test(trades_depth_for_space),
        cmocka_unit_test(keeps_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

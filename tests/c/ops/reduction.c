#include "support/ops.h"

#include <math.h>
#include <stdio.h>

static void each_kind_over_listed_axes(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[2, 3]", 1, -2, 3, 4, 5, -6);
    assert_op(OP("sum", x), TENSOR("f32[]", 5));
    assert_op(OP("reduce_sum", x, INT(0), BOOL(true)), TENSOR("f32[1, 3]", 5, 3, -3));
    assert_op(OP("mean", x, INT(0)), TENSOR("f32[3]", 2.5, 1.5, -1.5));
    assert_op(OP("reduce_mean", x, EMPTY_LIST, NAMED("noop_with_empty_axes", BOOL(true))), x);
    assert_op(OP("reduce_prod", x, INT(-1)), TENSOR("f32[2]", -6, -120));
    assert_op(OP("reduce_min", x, INTS(1, 0)), TENSOR("f32[]", -6));
    assert_op(OP("reduce_max", x, INT(1)), TENSOR("f32[2]", 3, 5));
    assert_op(OP("reduce_l1", x), TENSOR("f32[]", 21));
    assert_op(OP("reduce_sum_square", x), TENSOR("f32[]", 91));
    assert_op_near(OP("reduce_l2", x), 1e-6, TENSOR("f32[]", sqrt(91)));
    assert_op_near(OP("reduce_log_sum", x), 1e-6, TENSOR("f32[]", log(5)));
    assert_op_near(OP("reduce_log_sum_exp",
                      TENSOR("f32[3, 2]", 500, 500, -INFINITY, -INFINITY, INFINITY, 0), INT(1)),
                   1e-6, TENSOR("f32[3]", 500 + log(2), -INFINITY, INFINITY));
    assert_op(OP("sum", COUNTING("i16[2, 2, 2]"), INTS(0, 2)), TENSOR("i64[2]", 10, 18));
    assert_op_fails(OP("sum", x, INT(2)), NEAP_ERROR_RANGE, "no axis 2");
    assert_op_fails(OP("sum", x, INTS(1, -1)), NEAP_ERROR_ARGUMENT, "twice");
}

static void types_zeros_and_empty_axes(void **state)
{
    (void)state;
    assert_op(OP("sum", TENSOR("u8[5000]", 255)), TENSOR("i64[]", 1275000));
    assert_op(OP("sum", TENSOR("u16[70000]", 65535)), TENSOR("i64[]", 70000.0 * 65535));
    assert_op(OP("sum", TENSOR("bool[7]", 1)), TENSOR("i64[]", 7));
    assert_op(OP("mean", TENSOR("u8[2]", 255, 254)), TENSOR("f32[]", 254.5));
    assert_op(OP("sum", TENSOR("f16[4096]", 1)), TENSOR("f16[]", 4096));
    assert_op(OP("reduce_max", TENSOR("u32[5]", 1, 4e9, 2, 3, 4)), TENSOR("u32[]", 4e9));
    assert_op(OP("reduce_max", TENSOR("f32[5]", -0.0, -0.0, 0, -0.0, -1)), TENSOR("f32[]", 0));
    assert_op(OP("reduce_min", TENSOR("f64[5]", 0, 0, 0, -0.0, 1)), TENSOR("f64[]", -0.0));
    assert_op(OP("sum", COUNTING("f32[2, 0]"), INT(1)), TENSOR("f32[2]", 0));
    assert_op(OP("reduce_prod", COUNTING("f32[0]")), TENSOR("f32[]", 1));
    assert_op(OP("reduce_max", COUNTING("i8[0]")), TENSOR("i8[]", -128));
    assert_op(OP("mean", COUNTING("f32[0]")), TENSOR("f32[]", NAN));
}

static void extremes_of_long_rows_see_every_element(void **state)
{
    (void)state;
    enum { LENGTH = 131 };
    const double specials[] = {NAN, -0.0, -INFINITY, -3};
    for (size_t k = 0; k < sizeof specials / sizeof *specials; k++) {
        neap_arg rows = TENSOR("f32[131, 131]", k == 1 ? 0 : INFINITY);
        for (int64_t row = 0; row < LENGTH; row++) {
            neap_tensor_set_float(rows.as.tensor, row * LENGTH + row, specials[k], NULL);
        }
        assert_op(OP("reduce_min", rows, INT(1)), TENSOR("f32[131]", specials[k]));
        assert_op(OP("reduce_max", run_op(OP("neg", rows)).items[0], INT(1)),
                  TENSOR("f32[131]", -specials[k]));
    }
}

static void sums_are_accurate_and_ignore_the_layout(void **state)
{
    (void)state;
    const int sizes[][2] = {{3, 5},   {7, 35},    {13, 40},  {15, 2},   {17, 33},
                            {129, 7}, {768, 530}, {4097, 3}, {20000, 2}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        int length = sizes[i][0];
        int columns = sizes[i][1];
        char spec[32];
        (void)snprintf(spec, sizeof spec, "f32[%d, %d]", length, columns);
        neap_arg x = RANDOM(spec, 0, 1);
        neap_arg down = run_op(OP("sum", x, INT(0))).items[0];
        assert_op(OP("sum", run_op(OP("transpose", x)).items[0], INT(1)), down);
        for (int column = 0; column < columns; column++) {
            double exact = 0;
            for (int row = 0; row < length; row++) {
                exact += element_at(x, (int64_t)row * columns + column);
            }
            assert_true(fabs(element_at(down, column) - exact) <= 3e-7 * exact);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_over_listed_axes),
        cmocka_unit_test(types_zeros_and_empty_axes),
        cmocka_unit_test(extremes_of_long_rows_see_every_element),
        cmocka_unit_test(sums_are_accurate_and_ignore_the_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

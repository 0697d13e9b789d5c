#include "support/ops.h"

#include <math.h>

#define NO_EPSILON NAMED("epsilon", INT(0))

static void softmax_does_not_overflow(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[2, 2]", 1000, 1000 + log(3), -INFINITY, 5);
    assert_op_near(OP("softmax", x), 1e-4, TENSOR("f32[2, 2]", 0.25, 0.75, 0, 1));
    assert_op_near(OP("log_softmax", x, INT(0)), 1e-6,
                   TENSOR("f32[2, 2]", 0, 0, -INFINITY, -995 - log(3)));
    neap_arg rows = RANDOM("f32[40, 333]", -9, 9);
    neap_arg shares = run_op(OP("softmax", rows)).items[0];
    for (int64_t row = 0; row < 40 * 333; row += 333) {
        double total = 0;
        for (int64_t at = row; at < row + 333; at++) {
            total += exp(element_at(rows, at));
        }
        for (int64_t at = row; at < row + 333; at++) {
            assert_true(fabs(element_at(shares, at) * total / exp(element_at(rows, at)) - 1) <
                        3e-6);
        }
    }
}

static void trailing_axes(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[2, 2]", 1e6 + 1, 1e6 + 5, 3, -3);
    assert_op(OP("layer_normalization", x, FLOATS(1, 2), FLOATS(10, 20), NO_EPSILON),
              TENSOR("f32[2, 2]", 9, 22, 11, 18), TENSOR("f32[2, 1]", 1e6 + 3, 0),
              TENSOR("f32[2, 1]", 0.5, 1.0F / 3));
    assert_op(OP("rms_normalization", TENSOR("f16[2, 2]", 400, -400, 400, 400), INT(3), INT(0),
                 NO_EPSILON),
              TENSOR("f16[2, 2]", 3, -3, 3, 3));
    assert_op_fails(OP("layer_normalization", x, FLOATS(1, 2, 3)), NEAP_ERROR_SHAPE, "[3]");
}

static void channels(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[1, 2, 2]", 1, 3, 4, 8);
    neap_arg scale = FLOATS(2, 3);
    neap_arg bias = FLOATS(10, 20);
    assert_op(OP("instance_normalization", x, scale, bias, NO_EPSILON),
              TENSOR("f32[1, 2, 2]", 8, 12, 17, 23));
    assert_op_near(
        OP("group_normalization", x, LEFT_OUT, bias, INT(1), NO_EPSILON), 1e-6,
        TENSOR("f32[1, 2, 2]", 10 - 3 / sqrt(6.5), 10 - 1 / sqrt(6.5), 20, 20 + 4 / sqrt(6.5)));
    assert_op(OP("batch_normalization", x, scale, bias, FLOATS(1, 0), FLOATS(4, 16), NO_EPSILON),
              TENSOR("f32[1, 2, 2]", 10, 12, 23, 26));
    assert_op(OP("batch_normalization", x, scale, bias, FLOATS(1, 0), FLOATS(4, 16), INT(0),
                 FLOAT(0.5), BOOL(true)),
              TENSOR("f32[1, 2, 2]", 8, 12, 17, 23), TENSOR("f32[2]", 1.5, 3),
              TENSOR("f32[2]", 2.5, 10));
    assert_op_fails(OP("instance_normalization", x, FLOATS(1, 2, 3)), NEAP_ERROR_SHAPE,
                    "per channel");
    assert_op_fails(OP("group_normalization", x, NAMED("num_groups", INT(3))), NEAP_ERROR_SHAPE,
                    "3 groups");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(softmax_does_not_overflow),
        cmocka_unit_test(trailing_axes),
        cmocka_unit_test(channels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

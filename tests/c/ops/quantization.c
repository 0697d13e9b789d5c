#include "support/ops.h"

#include <math.h>

static void quantizes(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[6]", 1, 3, -3, 1000, -1000, NAN);
    assert_op(OP("quantize_linear", x, INT(2)), TENSOR("u8[6]", 0, 2, 0, 255, 0, 0));
    assert_op(OP("quantize_linear", x, TENSOR("f32[1]", 2), TENSOR("i8[1]", 1)),
              TENSOR("i8[6]", 1, 3, -1, 127, -128, 0));
    assert_op(OP("quantize_linear", x, INT(2), INT(-1), NAMED("output_dtype", TEXT("i16"))),
              TENSOR("i16[6]", -1, 1, -3, 499, -501, 0));
    assert_op_fails(OP("quantize_linear", x, INT(2), INT(300)), NEAP_ERROR_RANGE, "300");
    assert_op_fails(OP("quantize_linear", x, INT(2), TENSOR("f32[]", 0)), NEAP_ERROR_TYPE, "f32");
}

static void scales_per_axis_and_per_block(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[2, 3]", 4, 8, 12, 16, 20, 24);
    neap_arg scales = TENSOR("f32[2]", 2, 4);
    neap_arg zeros = TENSOR("u8[2]", 10, 20);
    neap_arg per_row = TENSOR("u8[2, 3]", 12, 14, 16, 24, 25, 26);
    assert_op(OP("quantize_linear", x, scales, zeros, INT(0)), per_row);
    assert_op(OP("dequantize_linear", per_row, scales, zeros, INT(0)), x);
    neap_arg blocks = TENSOR("f32[2, 2]", 1, 2, 4, 8);
    neap_arg per_block = TENSOR("u8[2, 3]", 4, 8, 6, 4, 5, 3);
    assert_op(OP("quantize_linear", x, blocks, NAMED("block_size", INT(2))), per_block);
    assert_op(OP("dequantize_linear", per_block, blocks, NAMED("block_size", INT(2))), x);
    assert_op_fails(OP("quantize_linear", x, scales), NEAP_ERROR_SHAPE, "axis 1");
    assert_op_fails(OP("quantize_linear", x, blocks, NAMED("block_size", INT(3))), NEAP_ERROR_SHAPE,
                    "[2, 1]");
}

static void dequantizes(void **state)
{
    (void)state;
    neap_arg x = TENSOR("i8[2]", -128, 127);
    assert_op(OP("dequantize_linear", x, FLOAT(0.5), INT(127)), TENSOR("f32[2]", -127.5, 0));
    assert_op(OP("dequantize_linear", x, TENSOR("f16[]", 2)), TENSOR("f16[2]", -256, 254));
    assert_op_fails(OP("dequantize_linear", COUNTING("f32[2]"), INT(1)), NEAP_ERROR_TYPE, "f32");
    assert_op_fails(OP("dequantize_linear", x, INT(1), TENSOR("u8[]", 0)), NEAP_ERROR_TYPE, "i8");
}

static void finds_its_own_scale(void **state)
{
    (void)state;
    assert_op(OP("dynamic_quantize_linear", TENSOR("f32[3]", -10, 7, 500)),
              TENSOR("u8[3]", 0, 9, 255), TENSOR("f32[]", 2), TENSOR("u8[]", 5));
    assert_op(OP("dynamic_quantize_linear", TENSOR("f32[2]", 0)), TENSOR("u8[2]", 0),
              TENSOR("f32[]", 1), TENSOR("u8[]", 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantizes),
        cmocka_unit_test(scales_per_axis_and_per_block),
        cmocka_unit_test(dequantizes),
        cmocka_unit_test(finds_its_own_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

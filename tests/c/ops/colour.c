#include "support/ops.h"

#include <math.h>

static void check_round_trip(const char *spec, const char *type, float scale)
{
    neap_arg levels = COUNTING(spec);
    neap_arg unit = run_op(OP("to_float", levels)).items[0];
    for (int i = 0; i < neap_tensor_count(levels.as.tensor); i++) {
        assert_true(element_at(unit, i) == (float)i / scale);
    }
    assert_op(OP("from_float", unit, TEXT(type)), levels);
}

static void every_level_is_correctly_rounded_and_comes_back(void **state)
{
    (void)state;
    check_round_trip("u8[256]", "u8", 255);
    check_round_trip("u16[65536]", "u16", 65535);
    check_round_trip("i16[32768]", "i16", 32768);
}

static void to_float_and_from_float_take_other_types(void **state)
{
    (void)state;
    assert_op(OP("to_float", TENSOR("f64[]", 2.5)), TENSOR("f64[]", 2.5));
    assert_op(OP("to_float", TENSOR("bool[2]", 0, 1)), TENSOR("f32[2]", 0, 1));
    assert_op(OP("to_float", TENSOR("i8[]", -128)), TENSOR("f32[]", -1));
    neap_arg x = TENSOR("f16[5]", -1, 0.5, 0.75, 7, NAN);
    assert_op(OP("from_float", x), TENSOR("u8[5]", 0, 128, 191, 255, 0));
    assert_op(OP("from_float", x, TEXT("u16")), TENSOR("u16[5]", 0, 32768, 49151, 65535, 0));
    assert_op(OP("from_float", x, TEXT("bool")), TENSOR("bool[5]", 0, 0, 1, 1, 0));
    assert_op(OP("from_float", x, TEXT("f32")), TENSOR("f32[5]", -1, 0.5, 0.75, 7, NAN));
    assert_op_fails(OP("to_float", COUNTING("i32[2]")), NEAP_ERROR_TYPE, "use cast");
    assert_op_fails(OP("from_float", COUNTING("u8[2]")), NEAP_ERROR_TYPE, "to_float");
}

static void luminance_has_rec_709_weights(void **state)
{
    (void)state;
    assert_op(OP("luminance", TENSOR("f32[4, 3]", 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1)),
              TENSOR("f32[4]", 0.2126, 0.7152, 0.0722, 1));
    assert_op_near(OP("luminance", TENSOR("u8[1, 1, 4]", 100, 200, 50, 9)), 2e-7,
                   TENSOR("f32[1, 1]", 21.26 + 143.04 + 3.61));
    assert_op(OP("luminance", TENSOR("f64[1, 1, 2]", 7, 9)), TENSOR("f64[1, 1]", 7));
    assert_op_fails(OP("luminance", COUNTING("u8[4, 5]")), NEAP_ERROR_SHAPE, "1 to 4 channels");
}

static void to_channels_converts_between_all_forms(void **state)
{
    (void)state;
    const neap_arg opaque_grey[] = {TENSOR("u8[1, 1, 1]", 7), TENSOR("u8[1, 1, 2]", 7, 255),
                                    TENSOR("u8[1, 1, 3]", 7), TENSOR("u8[1, 1, 4]", 7, 7, 7, 255)};
    for (int to = 0; to < 4; to++) {
        assert_op(OP("to_channels", TENSOR("u8[1, 1]", 7), INT(to + 1)), opaque_grey[to]);
        for (int from = 0; from < 4; from++) {
            assert_op(OP("to_channels", opaque_grey[from], INT(to + 1)), opaque_grey[to]);
        }
    }
    neap_arg rgba = TENSOR("u16[1, 1, 4]", 100, 200, 50, 9);
    assert_op(OP("to_channels", rgba, INT(2)), TENSOR("u16[1, 1, 2]", 168, 9));
    assert_op(OP("to_channels", rgba, INT(3)), TENSOR("u16[1, 1, 3]", 100, 200, 50));
    assert_op(OP("to_channels", TENSOR("f32[3]", 2, 3, 4), INT(4)), TENSOR("f32[4]", 2, 3, 4, 1));
    assert_op_fails(OP("to_channels", rgba, INT(5)), NEAP_ERROR_ARGUMENT, "is 5");
}

static void premultiply_scales_colours_by_alpha(void **state)
{
    (void)state;
    assert_op(OP("premultiply", TENSOR("u8[2, 4]", 255, 100, 1, 128, 1, 2, 3, 255)),
              TENSOR("u8[2, 4]", 128, 50, 1, 128, 1, 2, 3, 255));
    assert_op(OP("premultiply", TENSOR("f32[2]", 3, 0.5)), TENSOR("f32[2]", 1.5, 0.5));
    assert_op(OP("premultiply", COUNTING("f32[2, 3]")), COUNTING("f32[2, 3]"));
}

static void srgb_follows_the_standard(void **state)
{
    (void)state;
    neap_arg levels = COUNTING("u8[256]");
    neap_arg unit = run_op(OP("to_float", levels)).items[0];
    neap_arg linear = run_op(OP("srgb_to_linear", unit)).items[0];
    for (int i = 0; i < 256; i++) {
        double x = i / 255.0;
        double expected = x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
        assert_true(fabs(element_at(linear, i) - expected) <= 1e-6 * expected);
    }
    assert_op(OP("srgb_to_linear", levels), linear);
    assert_op_near(OP("linear_to_srgb", linear), 3e-7, unit);
}

static void srgb_keeps_black_white_and_alpha(void **state)
{
    (void)state;
    neap_arg fixed = TENSOR("f32[3]", 0, 1, NAN);
    assert_op(OP("srgb_to_linear", fixed), fixed);
    assert_op(OP("linear_to_srgb", fixed), fixed);
    assert_op_near(OP("linear_to_srgb", TENSOR("f64[2]", -1, 0.5), BOOL(true)), 1e-15,
                   TENSOR("f64[2]", -12.92, 0.5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_level_is_correctly_rounded_and_comes_back),
        cmocka_unit_test(to_float_and_from_float_take_other_types),
        cmocka_unit_test(luminance_has_rec_709_weights),
        cmocka_unit_test(to_channels_converts_between_all_forms),
        cmocka_unit_test(premultiply_scales_colours_by_alpha),
        cmocka_unit_test(srgb_follows_the_standard),
        cmocka_unit_test(srgb_keeps_black_white_and_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

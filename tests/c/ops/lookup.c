#include "support/ops.h"

#include <math.h>

static void lut1d_interpolates_and_clamps(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[7]", -INFINITY, 0, 0.125, 0.5, 0.875, 3, NAN);
    neap_arg table = TENSOR("u8[3]", 10, 50, 30);
    assert_op(OP("lut1d", x, table), TENSOR("f32[7]", 10, 10, 20, 50, 35, 30, NAN));
    assert_op(OP("lut1d", x, table, TEXT("nearest")), TENSOR("u8[7]", 10, 10, 10, 50, 30, 30, 10));
    assert_op(OP("lut1d", TENSOR("f32[]", 0.7), FLOATS(4)), TENSOR("f32[]", 4));
    assert_op_fails(OP("lut1d", x, COUNTING("f32[0]")), NEAP_ERROR_SHAPE, "empty");
}

static void lut1d_gives_each_level_its_own_entry(void **state)
{
    (void)state;
    neap_arg table = RANDOM("f32[256]", -1, 1);
    assert_op(OP("lut1d", COUNTING("u8[256]"), table), table);
}

static void lut1d_takes_a_curve_per_channel(void **state)
{
    (void)state;
    neap_arg table = TENSOR("f32[2, 3]", 0, 10, 100, 4, 20, 0);
    assert_op(OP("lut1d", TENSOR("f32[1, 3]", 0.25, 0.5, 1), table), TENSOR("f32[1, 3]", 1, 15, 0));
    assert_op(OP("lut1d", TENSOR("f32[2, 1]", 0.5, 1), table),
              TENSOR("f32[2, 3]", 2, 15, 50, 4, 20, 0));
    assert_op_fails(OP("lut1d", COUNTING("f32[2, 2]"), table), NEAP_ERROR_SHAPE, "columns");
}

static const int sizes[] = {2, 5, 3};

/* The weights as textbooks give them: a product of tents, or the tent of a simplex. */
static double weight_of(const double *offsets, bool tetrahedral)
{
    double product = 1;
    double most = 0;
    double least = 0;
    for (int i = 0; i < 3; i++) {
        product *= fmax(0, 1 - fabs(offsets[i]));
        most = fmax(most, offsets[i]);
        least = fmin(least, offsets[i]);
    }
    return tetrahedral ? fmax(0, 1 - (most - least)) : product;
}

static double graded(neap_arg x, neap_arg table, int position, bool tetrahedral)
{
    double sum = 0;
    for (int entry = 0; entry < sizes[0] * sizes[1] * sizes[2]; entry++) {
        double offsets[3];
        for (int i = 2, rest = entry; i >= 0; rest /= sizes[i--]) {
            double unit = fmin(fmax(element_at(x, position / 3 * 3 + i), 0), 1);
            offsets[i] = unit * (sizes[i] - 1) - rest % sizes[i];
        }
        sum += weight_of(offsets, tetrahedral) * element_at(table, 3 * entry + position % 3);
    }
    return sum;
}

static void lut3d_matches_a_weighted_sum_of_all_entries(void **state)
{
    (void)state;
    neap_arg x = RANDOM("f32[200, 3]", -0.2, 1.2);
    neap_arg table = RANDOM("f32[2, 5, 3, 3]", 0, 1);
    for (int tetrahedral = 0; tetrahedral < 2; tetrahedral++) {
        double expected[600];
        for (int i = 0; i < 600; i++) {
            expected[i] = graded(x, table, i, tetrahedral);
        }
        assert_op_near(OP("lut3d", x, table, TEXT(tetrahedral ? "tetrahedral" : "linear")), 1e-6,
                       tensor_of("f32[200, 3]", expected, 600));
    }
}

static void lut3d_takes_alpha_integers_and_either_order(void **state)
{
    (void)state;
    neap_arg identity = TENSOR("u8[2, 2, 2, 3]", 0, 0, 0, 0, 0, 255, 0, 255, 0, 0, 255, 255, 255, 0,
                               0, 255, 0, 255, 255, 255, 0, 255, 255, 255);
    neap_arg x = TENSOR("u8[4]", 51, 102, 204, 153);
    assert_op(OP("lut3d", x, identity), TENSOR("f32[4]", 0.2, 0.4, 0.8, 0.6));
    assert_op(OP("lut3d", x, identity, TEXT("nearest"), TEXT("bgr")),
              TENSOR("f32[4]", 1, 0, 0, 0.6));
    assert_op_fails(OP("lut3d", COUNTING("u8[2]"), identity), NEAP_ERROR_SHAPE, "3 to 4 channels");
    assert_op_fails(OP("lut3d", x, COUNTING("f32[2, 2, 2, 2]")), NEAP_ERROR_SHAPE, "[2, 2, 2, 2]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lut1d_interpolates_and_clamps),
        cmocka_unit_test(lut1d_gives_each_level_its_own_entry),
        cmocka_unit_test(lut1d_takes_a_curve_per_channel),
        cmocka_unit_test(lut3d_matches_a_weighted_sum_of_all_entries),
        cmocka_unit_test(lut3d_takes_alpha_integers_and_either_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/ops.h"

#include <math.h>
#include <stdio.h>

enum { POINTS = 4000 };

#define RESULT(...) run_op(OP(__VA_ARGS__)).items[0]

static double mean_product(neap_arg x, neap_arg y, double centre)
{
    double sum = 0;
    for (int i = 0; i < POINTS; i++) {
        sum += (element_at(x, i) - centre) * (element_at(y, i) - centre);
    }
    return sum / POINTS;
}

static void assert_unrelated(neap_arg x, neap_arg y, double centre)
{
    assert_true(fabs(mean_product(x, y, centre)) < 0.08 * mean_product(x, x, centre));
}

static void coordinates_hold_their_own_indices(void **state)
{
    (void)state;
    assert_op(OP("coordinates", INTS(2, 3), TEXT("i32")),
              TENSOR("i32[2, 3, 2]", 0, 0, 0, 1, 0, 2, 1, 0, 1, 1, 1, 2));
    assert_op(
        OP("coordinates", INTS(1, 2), NAMED("normalized", BOOL(true)), NAMED("order", TEXT("xy"))),
        TENSOR("f32[1, 2, 2]", 0.25, 0.5, 0.75, 0.5));
    assert_op(OP("coordinates", INT(0)), COUNTING("f32[0, 1]"));
    assert_op_fails(OP("coordinates", EMPTY_LIST), NEAP_ERROR_SHAPE, "1 to 7 sizes");
    assert_op_fails(OP("coordinates", INT(2), TEXT("u8"), BOOL(true)), NEAP_ERROR_TYPE, "u8");
}

static void hashes_of_a_count_are_uniform_and_unrelated(void **state)
{
    (void)state;
    neap_arg keys = COUNTING("i32[4000]");
    neap_arg hashes = RESULT("hash", keys);
    int bins[10] = {0};
    for (int i = 0; i < POINTS; i++) {
        assert_true(element_at(hashes, i) >= 0 && element_at(hashes, i) < 1);
        bins[(int)(element_at(hashes, i) * 10)]++;
    }
    for (int i = 0; i < 10; i++) {
        assert_in_range(bins[i], 320, 480);
    }
    assert_unrelated(hashes, RESULT("hash", keys, INT(1)), 0.5);
    assert_unrelated(hashes, RESULT("hash", RESULT("add", keys, INT(1))), 0.5);
    assert_unrelated(hashes, RESULT("hash", RESULT("add", keys, FLOAT(0.5))), 0.5);
    assert_unrelated(hashes, RESULT("hash", RESULT("add", COUNTING("i64[4000]"), INT(1LL << 32))),
                     0.5);
}

static void hashes_depend_on_values_and_not_on_types(void **state)
{
    (void)state;
    neap_arg expected = RESULT("hash", TENSOR("i32[3]", 0, -5, 100), INT(3));
    const char *const specs[] = {"i8[3]", "i64[3]", "f16[3]", "f32[3]", "f64[3]"};
    for (int i = 0; i < 5; i++) {
        assert_op(OP("hash", TENSOR(specs[i], -0.0, -5, 100), TENSOR("f32[]", 3)), expected);
    }
    assert_op(OP("hash", TENSOR("f32[]", -NAN)), RESULT("hash", TENSOR("f32[]", NAN)));
}

static void hash_combines_an_axis_in_order(void **state)
{
    (void)state;
    neap_arg pairs = RANDOM("i32[4000, 2]", -300, 300);
    neap_arg swapped = RESULT("slice", pairs, TEXT(":, ::-1"));
    assert_unrelated(RESULT("hash", pairs, INT(0), INT(-1)),
                     RESULT("hash", swapped, INT(0), INT(-1)), 0.5);
    assert_op_fails(OP("hash", pairs, INT(0), INT(0)), NEAP_ERROR_SHAPE, "1 to 64");
}

static void hash_gives_the_top_of_its_bits_as_a_fraction(void **state)
{
    (void)state;
    neap_arg keys = COUNTING("u8[50]");
    neap_arg bits = RESULT("hash", keys, NAMED("type", TEXT("u32")));
    neap_arg unit = RESULT("hash", keys);
    neap_arg half = RESULT("hash", keys, NAMED("type", TEXT("f16")));
    neap_arg coin = RESULT("hash", keys, NAMED("type", TEXT("bool")));
    for (int i = 0; i < 50; i++) {
        assert_true(element_at(unit, i) == floor(element_at(bits, i) / 256) * 0x1p-24);
        assert_true(element_at(half, i) == floor(element_at(unit, i) * 2048) / 2048);
        assert_true(element_at(coin, i) == (element_at(unit, i) >= 0.5));
    }
}

static neap_arg random_points(const char *type, int rank, double reach)
{
    char spec[32];
    snprintf(spec, sizeof spec, "%s[%d, %d]", type, POINTS, rank);
    return RANDOM(spec, -reach, reach);
}

static void noise_is_bounded_smooth_and_seeded(void **state)
{
    (void)state;
    for (int rank = 1; rank <= 4; rank++) {
        neap_arg x = random_points("f32", rank, 1000);
        neap_arg noise = RESULT("noise", x);
        for (int i = 0; i < POINTS; i++) {
            assert_true(fabs(element_at(noise, i)) <= 1);
        }
        assert_true(mean_product(noise, noise, 0) > 0.02);
        assert_op_near(OP("noise", RESULT("add", x, FLOAT(0.02))), 0.1, noise);
        assert_unrelated(noise, RESULT("noise", x, INT(1)), 0);
        assert_unrelated(noise, RESULT("noise", RESULT("neg", x)), 0);
        assert_unrelated(noise, RESULT("noise", RESULT("add", x, INT(2))), 0);
    }
}

static void noise_is_zero_on_the_lattice_with_no_crease(void **state)
{
    (void)state;
    neap_arg lattice = RANDOM("i32[4000, 2]", -9, 9);
    assert_op_near(OP("noise", lattice), 1e-30, TENSOR("f32[4000]", 0));
    neap_arg before = RESULT("noise", RESULT("sub", lattice, FLOAT(0x1p-7)));
    assert_op_near(OP("noise", RESULT("add", lattice, FLOAT(0x1p-7))), 1e-4, RESULT("neg", before));
}

static void octaves_add_finer_detail(void **state)
{
    (void)state;
    neap_arg x = random_points("f32", 2, 100);
    neap_arg coarse = RESULT("noise", x);
    assert_op_near(OP("noise", x, NAMED("octaves", INT(3)), NAMED("gain", INT(0))), 1e-7, coarse);
    neap_arg both = RESULT("noise", x, NAMED("octaves", INT(2)));
    double share = mean_product(both, coarse, 0) / mean_product(coarse, coarse, 0);
    assert_true(fabs(share - 1 / 1.5) < 0.03);
    assert_op_fails(OP("noise", x, NAMED("octaves", INT(0))), NEAP_ERROR_ARGUMENT, "from 1 to 16");
    assert_op_fails(OP("noise", COUNTING("f32[5]")), NEAP_ERROR_SHAPE, "1 to 4 coordinates");
}

static void noise_repeats_with_its_period(void **state)
{
    (void)state;
    neap_arg x = random_points("f64", 2, 10);
    neap_arg period = NAMED("period", INTS(3, 7));
    neap_arg octaves = NAMED("octaves", INT(3));
    assert_op_near(OP("noise", RESULT("add", x, INTS(-3, 14)), period, octaves), 1e-6,
                   RESULT("noise", x, period, octaves));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coordinates_hold_their_own_indices),
        cmocka_unit_test(hashes_of_a_count_are_uniform_and_unrelated),
        cmocka_unit_test(hashes_depend_on_values_and_not_on_types),
        cmocka_unit_test(hash_combines_an_axis_in_order),
        cmocka_unit_test(hash_gives_the_top_of_its_bits_as_a_fraction),
        cmocka_unit_test(noise_is_bounded_smooth_and_seeded),
        cmocka_unit_test(noise_is_zero_on_the_lattice_with_no_crease),
        cmocka_unit_test(octaves_add_finer_detail),
        cmocka_unit_test(noise_repeats_with_its_period),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

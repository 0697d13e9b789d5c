#include "support/ops.h"

#include <math.h>
#include <stdio.h>

static const char *const rules[] = {"none", "add", "mul", "max", "min"};

static double joined(int rule, double old, double update)
{
    const double results[] = {update, old + update, old * update, fmax(old, update),
                              fmin(old, update)};
    return results[rule];
}

/* Checks scatter_nd of whole rows against a loop. */
static void check_rows(const char *type, int rule, int64_t rows, int64_t width, neap_arg indices)
{
    static double expected[40000];
    const int64_t count = neap_tensor_count(indices.as.tensor);
    char specs[2][64];
    (void)snprintf(specs[0], sizeof specs[0], "%s[%ld, %ld]", type, (long)rows, (long)width);
    (void)snprintf(specs[1], sizeof specs[1], "%s[%ld, %ld]", type, (long)count, (long)width);
    neap_arg x = RANDOM(specs[0], 0, 2);
    neap_arg updates = RANDOM(specs[1], 0, 2);
    for (int64_t i = 0; i < rows * width; i++) {
        expected[i] = element_at(x, i);
    }
    for (int64_t i = 0; i < count * width; i++) {
        double *place =
            &expected[((int64_t)element_at(indices, i / width) + rows) % rows * width + i % width];
        *place = joined(rule, *place, element_at(updates, i));
    }
    assert_op_near(OP("scatter_nd", x, indices, updates, TEXT(rules[rule])),
                   type[0] != 'f'   ? 0
                   : type[1] == '1' ? 4e-3
                                    : 1e-6,
                   tensor_of(specs[0], expected, (size_t)(rows * width)));
}

static void every_rule_applies_in_order(void **state)
{
    (void)state;
    static const char *const types[] = {"u8", "i16", "u32", "i64", "f16", "f32", "f64"};
    for (int type = 0; type < 7; type++) {
        for (int rule = 0; rule < 5; rule++) {
            check_rows(types[type], rule, 5, 1 + 2 * type, TENSOR("i32[6, 1]", 3, -1, 0, 3, 4, 3));
        }
    }
}

static void large_work_splits_without_changing_the_order(void **state)
{
    (void)state;
    check_rows("i32", 0, 7, 1, RANDOM("i64[150000, 1]", -7, 6));
    check_rows("i32", 1, 40000, 1, RANDOM("i32[80000, 1]", 0, 39999));
    check_rows("f32", 0, 4, 9000, TENSOR("i64[3, 1]", 2, 0, 2));
    check_rows("f32", 3, 4, 9000, TENSOR("i64[3, 1]", 2, 0, 2));
}

static void constant_neighbours_go_together(void **state)
{
    (void)state;
    for (int rule = 0; rule < 2; rule++) {
        check_rows("f32", rule, 12, 1, CONSTANT(TENSOR("i64[9, 1]", 4, 5, 6, 7, 8, 9, 3, 4, 5)));
        check_rows("u8", rule, 12, 3, CONSTANT(TENSOR("i64[6, 1]", 4, 5, 6, 5, 6, 7)));
        check_rows("i32", rule, 10000, 1, CONSTANT(COUNTING("i64[9000, 1]")));
    }
}

static void elements_go_along_an_axis(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[2, 3]");
    assert_op(OP("scatter_elements", x, TENSOR("i64[2, 2]", 2, 0, -1, -1),
                 TENSOR("f32[2, 2]", 10, 11, 12, 13), INT(1)),
              TENSOR("f32[2, 3]", 11, 1, 10, 3, 4, 13));
    assert_op(OP("scatter_elements", x, TENSOR("i64[1, 2]", 1, 0), FLOAT(9)),
              TENSOR("f32[2, 3]", 0, 9, 2, 9, 4, 5));
    assert_op(OP("scatter_elements", x, TENSOR("u8[1, 1]", 2), FLOAT(9), INT(-1)),
              TENSOR("f32[2, 3]", 0, 1, 9, 3, 4, 5));
    assert_op(OP("scatter_elements", x, COUNTING("i64[0, 3]"), COUNTING("f32[0, 3]")), x);
    assert_op(OP("scatter_nd", x, TENSOR("i32[2]", 1, -2), FLOAT(9)),
              TENSOR("f32[2, 3]", 0, 1, 2, 3, 9, 5));
}

static void extremes_pass_nan_on(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[4]", NAN, 1, -0.0, 0);
    neap_arg updates = TENSOR("f32[4]", 1, NAN, 0, -0.0);
    assert_op(OP("scatter_elements", x, COUNTING("i32[4]"), updates, INT(0), TEXT("max")),
              TENSOR("f32[4]", NAN, NAN, 0, 0));
    assert_op(OP("scatter_elements", x, COUNTING("i32[4]"), updates, INT(0), TEXT("min")),
              TENSOR("f32[4]", NAN, NAN, -0.0, -0.0));
    assert_op(OP("scatter_elements", TENSOR("bool[2]", 1, 0), TENSOR("i32[3]", 0, 1, 1), BOOL(true),
                 INT(0), TEXT("add")),
              TENSOR("bool[2]", 1, 1));
}

static void indices_out_of_range_follow_the_rule(void **state)
{
    (void)state;
    neap_arg x = TENSOR("i32[3]", 0);
    neap_arg indices = TENSOR("i64[2]", 4, -7);
    neap_arg updates = TENSOR("i32[2]", 1, 2);
    assert_op(OP("scatter_elements", x, indices, updates, NAMED("out_of_range", TEXT("clamp"))),
              TENSOR("i32[3]", 2, 0, 1));
    assert_op(OP("scatter_elements", x, indices, updates, NAMED("out_of_range", TEXT("wrap"))),
              TENSOR("i32[3]", 0, 1, 2));
    assert_op_fails(OP("scatter_elements", x, TENSOR("i64[2]", 0, 3), updates), NEAP_ERROR_RANGE,
                    "3");
    assert_op_fails(OP("scatter_nd", COUNTING("i32[0]"), TENSOR("i64[2, 1]", 0), updates),
                    NEAP_ERROR_RANGE, "size 0");
    assert_op_fails(OP("scatter_nd", x, indices, updates), NEAP_ERROR_SHAPE, "last axis");
    assert_op_fails(OP("scatter_elements", x, TENSOR("f32[2]", 0), updates), NEAP_ERROR_TYPE,
                    "integers");
    assert_op_fails(OP("scatter_elements", x, indices, x), NEAP_ERROR_SHAPE, "[3]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rule_applies_in_order),
        cmocka_unit_test(large_work_splits_without_changing_the_order),
        cmocka_unit_test(constant_neighbours_go_together),
        cmocka_unit_test(elements_go_along_an_axis),
        cmocka_unit_test(extremes_pass_nan_on),
        cmocka_unit_test(indices_out_of_range_follow_the_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

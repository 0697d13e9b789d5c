#include "support/ops.h"

#include <math.h>
#include <stdlib.h>

enum { LONGEST = 40000 };

static void extremes_order_nan_zeros_and_ties(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[4, 3]", 1, -NAN, INFINITY, -0.0, 0, -1, 0, -0.0, 0, 7, 7, 7);
    assert_op(OP("arg_max", x, INT(1)), TENSOR("i64[4]", 1, 1, 0, 0));
    assert_op(OP("arg_min", x, INT(-1), BOOL(true)), TENSOR("i64[4, 1]", 0, 2, 1, 0));
    assert_op(OP("arg_max", x, INT(1), NAMED("select_last_index", BOOL(true))),
              TENSOR("i64[4]", 1, 1, 2, 2));
    assert_op(OP("arg_min", x), TENSOR("i64[3]", 1, 2, 1));
    assert_op(OP("arg_max", TENSOR("u32[3]", 5, 4e9, 6)), TENSOR("i64[]", 1));
    assert_op(OP("arg_min", INT_TENSOR("i64[3]", INT64_MIN + 1, INT64_MIN, 0)), TENSOR("i64[]", 1));
    assert_op(OP("arg_max", TENSOR("bool[3]", 0, 1, 1)), TENSOR("i64[]", 1));
    assert_op(OP("top_k", TENSOR("f64[5]", -0.0, NAN, 0, -INFINITY, 0), INT(5)),
              TENSOR("f64[5]", NAN, 0, 0, -0.0, -INFINITY), TENSOR("i64[5]", 1, 2, 4, 0, 3));
    assert_op(OP("top_k", x, INT(0)), COUNTING("f32[4, 0]"), COUNTING("i64[4, 0]"));
    assert_op_fails(OP("top_k", x, INT(4)), NEAP_ERROR_RANGE, "k is 4");
    assert_op_fails(OP("arg_max", COUNTING("f32[0, 2]")), NEAP_ERROR_SHAPE, "empty");
}

static int by_rank(const void *a, const void *b)
{
    const double *x = a, *y = b;
    double difference = x[0] != y[0] ? x[0] - y[0] : x[1] - y[1];
    return difference < 0 ? -1 : 1;
}

/* Along axis 1 of a spec of rank 3. */
static void check_top_k(const char *spec, int64_t k, bool largest)
{
    static double line[LONGEST][2];
    neap_arg x = RANDOM(spec, -100, 100);
    const int64_t *shape = neap_tensor_spec(x.as.tensor)->shape;
    op_results got = run_op(OP("top_k", x, INT(k), INT(1), BOOL(largest)));
    assert_int_equal(neap_tensor_count(got.items[1].as.tensor), shape[0] * k * shape[2]);
    for (int64_t n = 0; n < shape[0] * shape[2]; n++) {
        int64_t outer = n / shape[2], inner = n % shape[2];
        for (int64_t i = 0; i < shape[1]; i++) {
            line[i][0] =
                element_at(x, (outer * shape[1] + i) * shape[2] + inner) * (largest ? -1 : 1);
            line[i][1] = (double)i;
        }
        qsort(line, (size_t)shape[1], sizeof *line, by_rank);
        for (int64_t i = 0; i < k; i++) {
            int64_t at = (outer * k + i) * shape[2] + inner;
            assert_true(element_at(got.items[0], at) == line[i][0] * (largest ? -1 : 1));
            assert_true(element_at(got.items[1], at) == line[i][1]);
        }
    }
}

static void top_k_matches_a_stable_sort(void **state)
{
    (void)state;
    check_top_k("f32[3, 37, 2]", 1, true);
    check_top_k("f16[3, 37, 2]", 5, false);
    check_top_k("i8[2, 1500, 3]", 700, true);
    check_top_k("i64[1, 33000, 1]", 300, false);
    check_top_k("i16[1, 17000, 1]", 17000, true);
}

static void check_cum_sum(const char *spec, bool exclusive, bool reverse)
{
    neap_arg x = RANDOM(spec, -9, 20);
    const int64_t *shape = neap_tensor_spec(x.as.tensor)->shape;
    neap_arg got = run_op(OP("cum_sum", x, INT(1), BOOL(exclusive), BOOL(reverse))).items[0];
    for (int64_t n = 0; n < shape[0] * shape[2]; n++) {
        double sum = 0;
        for (int64_t i = 0; i < shape[1]; i++) {
            int64_t row = reverse ? shape[1] - 1 - i : i;
            int64_t at = (n / shape[2] * shape[1] + row) * shape[2] + n % shape[2];
            double expected = exclusive ? sum : sum + element_at(x, at);
            assert_true(fabs(element_at(got, at) - expected) <= 6e-8 * fabs(expected));
            sum += element_at(x, at);
        }
    }
}

static void running_sums_are_rounded_once(void **state)
{
    (void)state;
    for (int mode = 0; mode < 4; mode++) {
        check_cum_sum("f32[2, 3000, 1]", mode & 1, mode & 2);
        check_cum_sum("i32[2, 1025, 3]", mode & 1, mode & 2);
        check_cum_sum("f64[2, 5, 70]", mode & 1, mode & 2);
        check_cum_sum("f32[1, 1030, 65]", mode & 1, mode & 2);
    }
    check_cum_sum("f32[1, 1050000, 1]", false, true);
    assert_op(OP("cum_sum", TENSOR("u8[3]", 200, 100, 1)), TENSOR("u8[3]", 200, 44, 45));
    assert_op(OP("cum_sum", TENSOR("bool[3]", 1, 0, 1)), TENSOR("i64[3]", 1, 1, 2));
    assert_op(OP("cum_sum", COUNTING("f32[0, 2]")), COUNTING("f32[0, 2]"));
}

static void compact_keeps_both_kinds_in_order(void **state)
{
    (void)state;
    assert_op(OP("compact", COUNTING("u8[4, 2]"), TENSOR("f32[4, 1]", 0, 0.5, 0, -1)),
              TENSOR("u8[4, 2]", 2, 3, 6, 7, 0, 1, 4, 5), TENSOR("i64[]", 2));
    assert_op(OP("compact", COUNTING("f32[0]"), COUNTING("bool[0]")), COUNTING("f32[0]"),
              TENSOR("i64[]", 0));
    assert_op_fails(OP("compact", COUNTING("f32[3, 2]"), TENSOR("bool[2]", 1)), NEAP_ERROR_SHAPE,
                    "each row");

    static double expected[LONGEST];
    neap_arg mask = RANDOM("u8[40000]", 0, 1);
    size_t counts[2];
    size_t placed = 0;
    for (int kind = 1; kind >= 0; counts[kind--] = placed) {
        for (int64_t i = 0; i < LONGEST; i++) {
            if (element_at(mask, i) == kind) {
                expected[placed++] = (double)i;
            }
        }
    }
    assert_op(OP("compact", COUNTING("f32[40000]"), mask),
              tensor_of("f32[40000]", expected, LONGEST), TENSOR("i64[]", (double)counts[1]));
}

static void histograms_count_what_is_in_range(void **state)
{
    (void)state;
    assert_op(OP("histogram", TENSOR("f32[8]", 0, 0.25, 0.49, 1, NAN, -0.01, 1.01, 0.99), INT(4)),
              TENSOR("i64[4]", 1, 2, 0, 2));
    assert_op(OP("histogram", TENSOR("i8[4]", -128, -1, 0, 127), INT(2)), TENSOR("i64[2]", 2, 2));
    assert_op(OP("histogram", TENSOR("i64[4]", -3, 0, 3, 4), INT(3), FLOATS(-3, 3)),
              TENSOR("i64[3]", 1, 1, 1));
    assert_op(OP("histogram", COUNTING("f32[0]"), INT(2)), TENSOR("i64[2]", 0));
    assert_op_fails(OP("histogram", COUNTING("i32[3]")), NEAP_ERROR_ARGUMENT, "range");
    assert_op_fails(OP("histogram", COUNTING("u8[3]"), INT(0)), NEAP_ERROR_ARGUMENT, "bins is 0");
    assert_op_fails(OP("histogram", COUNTING("u8[3]"), INT(2), FLOATS(1, 1)), NEAP_ERROR_ARGUMENT,
                    "[1, 1]");

    double expected[256] = {0};
    neap_arg image = RANDOM("u8[200, 300]", 0, 255);
    for (int64_t i = 0; i < 60000; i++) {
        expected[(int)element_at(image, i)]++;
    }
    assert_op(OP("histogram", image), tensor_of("i64[256]", expected, 256));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extremes_order_nan_zeros_and_ties),
        cmocka_unit_test(top_k_matches_a_stable_sort),
        cmocka_unit_test(running_sums_are_rounded_once),
        cmocka_unit_test(compact_keeps_both_kinds_in_order),
        cmocka_unit_test(histograms_count_what_is_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

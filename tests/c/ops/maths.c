#include "support/ops.h"

#include <math.h>

enum { COUNT = 19 };

static void check_function(const char *name, double (*reference)(double), double low, double high)
{
    const char *specs[] = {"f32[19]", "f64[19]"};
    const double tolerances[] = {5e-7, 1e-14};
    for (size_t t = 0; t < 2; t++) {
        neap_arg x = RANDOM(specs[t], low, high);
        double expected[COUNT];
        for (int i = 0; i < COUNT; i++) {
            expected[i] = reference(element_at(x, i));
        }
        assert_op_near(OP(name, x), tolerances[t], tensor_of(specs[t], expected, COUNT));
    }
}

static void functions_agree_with_c(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        double (*reference)(double);
        double low, high;
    } functions[] = {
        {"sqrt", sqrt, 0, 9},    {"exp", exp, -5, 5},    {"expm1", expm1, -2, 2},
        {"log", log, 0.1, 9},    {"log1p", log1p, 0, 9}, {"erf", erf, -3, 3},
        {"sin", sin, -9, 9},     {"cos", cos, -9, 9},    {"tan", tan, -1, 1},
        {"asin", asin, -1, 1},   {"acos", acos, -1, 1},  {"atan", atan, -9, 9},
        {"sinh", sinh, -4, 4},   {"cosh", cosh, -4, 4},  {"tanh", tanh, -4, 4},
        {"asinh", asinh, -9, 9}, {"acosh", acosh, 1, 9}, {"atanh", atanh, -0.9, 0.9},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        check_function(functions[i].name, functions[i].reference, functions[i].low,
                       functions[i].high);
    }
}

static void rounds_in_each_direction(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[4]", -1.5, -0.5, 2.5, 2.75);
    assert_op(OP("floor", x), TENSOR("f32[4]", -2, -1, 2, 2));
    assert_op(OP("ceil", x), TENSOR("f32[4]", -1, -0.0, 3, 3));
    assert_op(OP("round", x), TENSOR("f32[4]", -2, -0.0, 2, 3));
    assert_op(OP("trunc", x), TENSOR("f32[4]", -1, -0.0, 2, 2));
    assert_op(OP("floor", COUNTING("i16[3]")), COUNTING("i16[3]"));
}

static void copes_with_extremes_and_integers(void **state)
{
    (void)state;
    assert_op(OP("tanh", TENSOR("f32[2]", 1e30, -1e30)), TENSOR("f32[2]", 1, -1));
    assert_op(OP("exp", TENSOR("f32[2]", -200, 200)), TENSOR("f32[2]", 0, INFINITY));
    assert_op(OP("sqrt", TENSOR("i32[2]", 9, -1)), TENSOR("f32[2]", 3, NAN));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_agree_with_c),
        cmocka_unit_test(rounds_in_each_direction),
        cmocka_unit_test(copes_with_extremes_and_integers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

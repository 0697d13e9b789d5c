#include "support/ops.h"

#include <math.h>

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double unit(double x)
{
    return fmin(fmax(x, 0), 1);
}

#define CHECK_FORMULA(formula, ...)                                               \
    do {                                                                          \
        double expected[sizeof samples / sizeof *samples];                        \
        for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {           \
            double x = samples[i];                                                \
            expected[i] = formula;                                                \
        }                                                                         \
        assert_op_near(OP(__VA_ARGS__), tolerance, tensor_of(spec, expected, 7)); \
    } while (0)

static void check_formulas(const char *spec, double tolerance)
{
    const double samples[] = {-7, -2.5, -0.25, 0, 0.5, 1.5, 6};
    const double root_2_over_pi = sqrt(2 / acos(-1));
    neap_arg in = tensor_of(spec, samples, 7);
    CHECK_FORMULA(sigmoid(x), "sigmoid", in);
    CHECK_FORMULA(fmax(x, 0), "relu", in);
    CHECK_FORMULA(x < 0 ? 0.01 * x : x, "leaky_relu", in);
    CHECK_FORMULA(x < 0 ? 3 * x : x, "prelu", in, INT(3));
    CHECK_FORMULA(x < 0 ? 2 * expm1(x) : x, "elu", in, INT(2));
    CHECK_FORMULA(3 * (x < 0 ? 2 * expm1(x) : x), "selu", in, INT(2), INT(3));
    CHECK_FORMULA(fmax(x, 0) + fmin(0, 2 * expm1(x / 2)), "celu", in, INT(2));
    CHECK_FORMULA(x * (1 + erf(x / sqrt(2))) / 2, "gelu", in);
    CHECK_FORMULA(x * (1 + tanh(root_2_over_pi * (x + 0.044715 * x * x * x))) / 2, "gelu", in,
                  TEXT("tanh"));
    CHECK_FORMULA(unit(0.2 * x + 0.5), "hard_sigmoid", in);
    CHECK_FORMULA(x * unit(x / 6 + 0.5), "hard_swish", in);
    CHECK_FORMULA(x * sigmoid(1.5 * x), "swish", in, FLOAT(1.5));
    CHECK_FORMULA(log(1 + exp(x)), "softplus", in);
    CHECK_FORMULA(x / (1 + fabs(x)), "softsign", in);
    CHECK_FORMULA(x * tanh(log(1 + exp(x))), "mish", in);
    CHECK_FORMULA(x > 0.5 ? x : 0, "thresholded_relu", in, FLOAT(0.5));
}

static void follow_their_formulas(void **state)
{
    (void)state;
    check_formulas("f16[7]", 1e-3);
    check_formulas("f32[7]", 5e-7);
    check_formulas("f64[7]", 1e-14);
}

static void have_limits_at_both_ends(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[5]", -INFINITY, -90, 90, INFINITY, NAN);
    const char *ramps[] = {"relu", "gelu", "hard_swish", "swish", "softplus", "mish"};
    for (size_t i = 0; i < sizeof ramps / sizeof *ramps; i++) {
        assert_op_near(OP(ramps[i], x), 1e-7, TENSOR("f32[5]", 0, 0, 90, INFINITY, NAN));
    }
    assert_op_near(OP("sigmoid", x), 1e-7, TENSOR("f32[5]", 0, 0, 1, 1, NAN));
    assert_op_near(OP("softsign", x), 1e-7, TENSOR("f32[5]", -1, -90. / 91, 90. / 91, 1, NAN));
}

static void take_integers_and_tensors_of_coefficients(void **state)
{
    (void)state;
    neap_arg x = TENSOR("i32[2]", -4, 4);
    assert_op(OP("relu", x), TENSOR("i32[2]", 0, 4));
    assert_op(OP("prelu", x, TENSOR("i32[2, 1]", 2, 3)), TENSOR("i32[2, 2]", -8, 4, -12, 4));
    assert_op(OP("leaky_relu", x, TENSOR("f32[]", 0.25)), TENSOR("f32[2]", -1, 4));
}

static void dropout_only_infers(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[3]");
    assert_op(OP("dropout", x), x, TENSOR("bool[3]", 1));
    assert_op(OP("dropout", x, FLOAT(0), TENSOR("bool[]", 1)), x);
    assert_op_fails(OP("dropout", x, FLOAT(0.5), BOOL(true)), NEAP_ERROR_UNSUPPORTED,
                    "training_mode");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follow_their_formulas),
        cmocka_unit_test(have_limits_at_both_ends),
        cmocka_unit_test(take_integers_and_tensors_of_coefficients),
        cmocka_unit_test(dropout_only_infers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What a graph knows and refuses while it is built. */
#include "support/yaml_graphs.h"

#include <stdlib.h>

static void check_pattern(const char *expression, const char *expected)
{
    long_text text = {0};
    append(&text,
           "inputs: {x: {type: f32, shape: [H, W, 3]}, n: {type: [u8, u16], shape: [H]}, any: {}}\n"
           "outputs: [y]\nnodes:\n  y: %s\n",
           expression);
    neap_graph *graph = yaml_graph(text.chars);
    char got[256];
    neap_pattern_format(&neap_graph_port(graph, NEAP_OUTPUTS, 0)->pattern, got, sizeof got);
    neap_graph_release(graph);
    free(text.chars);
    assert_string_equal(got, expected);
}

static void shapes_are_expressions_of_named_sizes(void **state)
{
    (void)state;
    check_pattern("reshape(x, [-1, 3])", "f32[H*W, 3]");
    check_pattern("reshape(reshape(x, [-1]), [W, -1])", "f32[W, 3*H]");
    check_pattern("concat([x, x, x], 1)", "f32[H, 3*W, 3]");
    check_pattern("reshape(x, [H * W * 3])", "f32[3*H*W]");
    check_pattern("sum(x, [0, 2], true) > 0", "bool[1, W, 1]");
    check_pattern("reshape(x, shape_of(x)[::-1])", "f32[3, W, H]");
    check_pattern("n + 1", "?[H]");
    check_pattern("x + any", "?[...]");
}

static void types_promote_as_in_pytorch(void **state)
{
    (void)state;
    const char *const cases[][3] = {{"u8[1]", "i8[1]", "i16[1]"},   {"u16[1]", "i8[1]", "i32[1]"},
                                    {"u32[1]", "i32[1]", "i64[1]"}, {"i64[1]", "f16[1]", "f16[1]"},
                                    {"bool[1]", "u8[1]", "u8[1]"},  {"f32[1]", "f64[1]", "f64[1]"},
                                    {"f32[1]", "f64[]", "f32[1]"},  {"u8[1]", "i64[]", "u8[1]"},
                                    {"u8[1]", "f64[]", "f64[1]"},   {"i16[]", "i64[]", "i64[]"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_op(OP("add", TENSOR(cases[i][0], 1), TENSOR(cases[i][1], 2)),
                  TENSOR(cases[i][2], 3));
    }
    assert_op(OP("mul", TENSOR("f64[1]", 1), FLOAT(0.1)), TENSOR("f64[1]", 0.1));
    assert_op(OP("mul", TENSOR("u8[2]", 3), FLOATS(0.5, 1)), TENSOR("f32[2]", 1.5, 3));
    assert_op_fails(OP("add", TENSOR("u8[1]", 1), INT(256)), NEAP_ERROR_RANGE, "256");
}

static void arguments_are_checked_by_name_and_kind(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[2, 2]");
    assert_op_fails(OP("gaussian_blur", x), NEAP_ERROR_ARGUMENT, "'sigma' is missing");
    assert_op_fails(OP("gaussian_blur", x, NAMED("sigm", INT(1))), NEAP_ERROR_NAME, "mean 'sigma'");
    assert_op_fails(OP("gaussian_blur", x, INT(1), NAMED("SIGMA", INT(1))), NEAP_ERROR_ARGUMENT,
                    "twice");
    assert_op_fails(OP("gaussian_blur", x, INT(1), TEXT("wrp")), NEAP_ERROR_ARGUMENT,
                    "mean 'wrap'");
    assert_op_fails(OP("gaussian_blur", x, TEXT("1")), NEAP_ERROR_ARGUMENT, "must be a number");
    assert_op_fails(OP("abs", x, x), NEAP_ERROR_ARGUMENT, "too many");
    assert_op_fails(OP("add", x, LIST(INTS(1, 2), INTS(3))), NEAP_ERROR_ARGUMENT,
                    "differ in length");
    assert_op_fails(OP("sum", x, FLOAT(0.5)), NEAP_ERROR_ARGUMENT, "an integer");
    assert_op_fails(OP("cast", x, TEXT("f8")), NEAP_ERROR_TYPE, "'f8'");
    assert_op_fails(OP("gausian_blur", x), NEAP_ERROR_NAME, "mean 'gaussian_blur'");
}

static void a_failed_call_leaves_the_graph_as_it_was(void **state)
{
    (void)state;
    neap_error error;
    neap_graph *graph = NULL;
    neap_graph *other = yaml_graph("inputs: {x: {}}\noutputs: [x]\n");
    const neap_value *x = NULL;
    assert_ok(neap_graph_create(op_context(), &graph, &error));
    neap_pattern pattern = {NEAP_TYPE_BIT(NEAP_F32), 2, {{0, "N"}, {-7}}};
    assert_fails(neap_graph_input(graph, "x", &pattern, NULL, &x, &error), NEAP_ERROR_SHAPE, "-7");
    assert_fails(neap_graph_dimension(graph, "N", NULL, &x, &error), NEAP_ERROR_NAME, "'N'");
    pattern.shape[1].size = 2;
    assert_ok(neap_graph_input(graph, "x", &pattern, NULL, &x, &error));
    assert_fails(neap_graph_input(graph, "N", NULL, NULL, NULL, &error), NEAP_ERROR_NAME,
                 "dimension");

    neap_site site = {"mine.c", 12, 0, "total"};
    neap_values results;
    neap_arg args[] = {neap_arg_value(x), INTS(1, 2, 3)};
    assert_fails(neap_graph_add(graph, "add", args, 2, &site, &results, &error), NEAP_ERROR_SHAPE,
                 "mine.c:12: node 'total': add: the shapes [N, 2] and [3] do not broadcast");
    args[1] = neap_arg_value(neap_graph_port(other, NEAP_INPUTS, 0)->value);
    assert_fails(neap_graph_add(graph, "add", args, 2, &site, &results, &error),
                 NEAP_ERROR_ARGUMENT, "another graph");
    assert_ok(neap_graph_dimension(graph, "N", NULL, &args[1].as.value, &error));
    assert_ok(neap_graph_add(graph, "add", args, 2, &site, &results, &error));
    assert_ok(neap_graph_output(graph, "y", results.items[0], NULL, &error));
    assert_tensor(result_of(graph, TENSOR("f32[3, 2]", 1)), 0, TENSOR("f32[3, 2]", 4));
    neap_graph_release(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_expressions_of_named_sizes),
        cmocka_unit_test(types_promote_as_in_pytorch),
        cmocka_unit_test(arguments_are_checked_by_name_and_kind),
        cmocka_unit_test(a_failed_call_leaves_the_graph_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/yaml_graphs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static neap_arg evaluate(const char *expression, neap_arg x)
{
    char text[1024];
    snprintf(text, sizeof text,
             "inputs: {x: {shape: [%s]}}\nparams: {gain: 2, n: {default: 1, type: i64}}\n"
             "constants: {k: 3}\nnodes:\n  y: |\n    %s\noutputs: [y]\n",
             neap_tensor_spec(x.as.tensor)->rank == 1 ? "N" : "H, W", expression);
    return result_of(yaml_graph(text), x);
}

#define assert_gives(expression, x, expected) assert_tensor(evaluate(expression, x), 0, expected)
#define assert_number(expression, spec, value) \
    assert_gives(expression, COUNTING("f32[1]"), TENSOR(spec, value))

static void operators_have_luas_precedence(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[2]", 2, 3);
    assert_gives("1 + x * 2", x, TENSOR("f32[2]", 5, 7));
    assert_gives("(1 + x) * 2", x, TENSOR("f32[2]", 6, 8));
    assert_gives("10 - x - 1", x, TENSOR("f32[2]", 7, 6));
    assert_gives("12 / x / 2", x, TENSOR("f32[2]", 3, 2));
    assert_gives("-x ^ 2", x, TENSOR("f32[2]", -4, -9));
    assert_gives("2 ^ x ^ 2", x, TENSOR("f32[2]", 16, 512));
    assert_gives("2 ^ -x * 8", x, TENSOR("f32[2]", 2, 1));
    assert_gives("-7 // x + -7 % x", x, TENSOR("f32[2]", -3, -1));
    assert_gives("x + 1 > 3", x, TENSOR("bool[2]", 0, 1));
    assert_gives("x < 3 or x > 9 and x > 9", x, TENSOR("bool[2]", 1, 0));
    assert_gives("not (x == 2) AND x <= 3", x, TENSOR("bool[2]", 0, 1));
    assert_gives("(x ~= 2) == (x != 2) and x >= 3", x, TENSOR("bool[2]", 0, 1));
}

static void arithmetic_between_literals_follows_lua(void **state)
{
    (void)state;
    assert_number("7 // -2", "i64[]", -4);
    assert_number("-7 % 3", "i64[]", 2);
    assert_number("7.5 % -2", "f32[]", -0.5);
    assert_number("7 / 2", "f32[]", 3.5);
    assert_number("2 ^ 10", "f32[]", 1024);
    assert_number("7 // 0 + 7 % 0", "i64[]", 0);
    assert_number("0x1F + 0o17 + 010", "i64[]", 56);
    assert_number("+.5 + 1. + 25e-2", "f32[]", 1.75);
    assert_number("-0.0", "f32[]", -0.0);
    assert_number("-inf", "f32[]", -INFINITY);
    assert_number(".inf - .INF", "f32[]", NAN);
    assert_number("9223372036854775808", "f32[]", 0x1p63);
    neap_arg x = COUNTING("f32[1]");
    assert_gives("9223372036854775807 + 1", x, INT_TENSOR("i64[]", INT64_MIN));
    assert_gives("-9223372036854775808 // -1", x, INT_TENSOR("i64[]", INT64_MIN));
}

static void literals_take_the_type_beside_them(void **state)
{
    (void)state;
    assert_gives("x * (1/255)", TENSOR("f64[1]", 7), TENSOR("f64[1]", 7 * (1.0 / 255)));
    assert_gives("x * (1/k)", TENSOR("f64[1]", 7), TENSOR("f64[1]", 7 * (1.0 / 3)));
    assert_gives("x * -1 + k", TENSOR("i8[1]", 7), TENSOR("i8[1]", -4));
    assert_gives("x + [1, k]", TENSOR("u8[2]", 7, 7), TENSOR("u8[2]", 8, 10));
}

static void calls_take_positions_names_and_words(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[2]", 1.5, 2.6);
    assert_gives("cast(x, u8)", x, TENSOR("u8[2]", 1, 2));
    assert_gives("CAST(x, Rounding = NEAREST, type=uint8,)", x, TENSOR("u8[2]", 2, 3));
    assert_gives("cast(x, 'i32', \"up\")", x, TENSOR("i32[2]", 2, 3));
    assert_gives("clip(x, null, gain)", x, TENSOR("f32[2]", 1.5, 2));
    assert_gives("reduce_max(x, keepdims=yes)", x, TENSOR("f32[1]", 2.6));
    assert_gives("concat([x, [1], x * 0], 0)", x, TENSOR("f32[5]", 1.5, 2.6, 1, 0, 0));
}

static void lists_mix_numbers_and_values(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[2, 3]");
    assert_gives("reshape(x, [H * W, 1])", x, COUNTING("f32[6, 1]"));
    assert_gives("x * [gain, 1, 0]", x, TENSOR("f32[2, 3]", 0, 1, 0, 6, 4, 0));
    assert_gives("[[gain, 1], [5, 6]]", x, TENSOR("f32[2, 2]", 2, 1, 5, 6));
    assert_gives("[H, W] * 2", x, TENSOR("i64[2]", 4, 6));
}

static void subscripts_are_numpys(void **state)
{
    (void)state;
    neap_arg x = COUNTING("i32[3, 4]");
    assert_gives("x[1]", x, TENSOR("i32[4]", 4, 5, 6, 7));
    assert_gives("x[..., -1]", x, TENSOR("i32[3]", 3, 7, 11));
    assert_gives("x[1:, ::-2]", x, TENSOR("i32[2, 2]", 7, 5, 11, 9));
    assert_gives("x[None, 0, newaxis, :1 + 1]", x, TENSOR("i32[1, 1, 2]", 0, 1));
    assert_gives("x[H - 1, n:W // 2 + 1]", x, TENSOR("i32[2]", 9, 10));
    assert_gives("-x[2][None:k:2]", x, TENSOR("i32[2]", -8, -10));
}

static void results_go_by_name_or_position(void **state)
{
    (void)state;
    neap_graph *graph = yaml_graph("inputs: {x: {type: f32, shape: [4]}}\n"
                                   "nodes: {best: 'top_k(x, 1)', parts: 'split(x, [1, 3])'}\n"
                                   "outputs: {a: best.Indices, b: best.0, c: best, d: parts.1}\n");
    op_results results = RUN(graph, TENSOR("f32[4]", 5, 6, 9, 7));
    assert_tensor(results.items[0], 0, TENSOR("i64[1]", 2));
    assert_tensor(results.items[1], 0, TENSOR("f32[1]", 9));
    assert_tensor(results.items[2], 0, TENSOR("f32[1]", 9));
    assert_tensor(results.items[3], 0, TENSOR("f32[3]", 6, 9, 7));
    neap_graph_release(graph);
}

static void any_name_can_be_used(void **state)
{
    (void)state;
    neap_graph *graph = yaml_graph("inputs: {höhe: f32}\n"
                                   "nodes:\n"
                                   "  y: höhe + 1\n  on: y * 2\n  no: on + 1\n  inf: no * 2\n"
                                   "  u8: inf + 1\n  nearest: u8 + 0.6\n"
                                   "  a `b`-c: cast(nearest, u8, nearest)\n"
                                   "  'null': 1 + `a ``b``-c`\n"
                                   "outputs: [null]\n");
    assert_tensor(result_of(graph, TENSOR("f32[]", 1)), 0, TENSOR("u8[]", 13));
}

static void a_long_expression_needs_no_deep_stack(void **state)
{
    (void)state;
    long_text text = {0};
    append(&text, "inputs: {x: {type: i32, shape: [1]}}\noutputs: [y]\nnodes:\n  y: x");
    for (int i = 1; i < 100000; i++) {
        append(&text, "+x");
    }
    neap_graph *graph = yaml_graph(text.chars);
    assert_int_equal(neap_graph_port(graph, NEAP_OUTPUTS, 0)->pattern.types,
                     NEAP_TYPE_BIT(NEAP_I32));
    neap_graph_release(graph);
    free(text.chars);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_have_luas_precedence),
        cmocka_unit_test(arithmetic_between_literals_follows_lua),
        cmocka_unit_test(literals_take_the_type_beside_them),
        cmocka_unit_test(calls_take_positions_names_and_words),
        cmocka_unit_test(lists_mix_numbers_and_values),
        cmocka_unit_test(subscripts_are_numpys),
        cmocka_unit_test(results_go_by_name_or_position),
        cmocka_unit_test(any_name_can_be_used),
        cmocka_unit_test(a_long_expression_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

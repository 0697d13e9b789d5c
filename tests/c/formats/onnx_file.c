/* The structure of ONNX files, sound and damaged. */
#include "support/contexts.h"
#include "support/protobuf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define X graph_input("x", ONNX_FLOAT, "N")
#define Y graph_output("y")

static piece small_model(void)
{
    return MODEL(13, graph_input("x", ONNX_FLOAT, "N 2"), initializer("w", TENSOR("f32[2]", 1, -1)),
                 NODE("Mul", "x w", "scaled"),
                 NODE_WITH("LeakyRelu", "scaled", "z", float_attribute("alpha", 0.5F)),
                 NODE_WITH("Transpose", "z", "y", INTS_ATTRIBUTE("perm", 1, 0)), Y);
}

static void runs_a_small_model(void **state)
{
    (void)state;
    assert_model(small_model(), LIST(TENSOR("f32[2, 2]", 1, 2, 3, 4)), 0,
                 TENSOR("f32[2, 2]", 1, 3, -1, -2));
}

static void rejects_every_truncation(void **state)
{
    (void)state;
    neap_error error;
    piece model = small_model();
    for (size_t count = 0; count < model.count; count++) {
        assert_model_fails(((piece){model.data, count}), NEAP_ERROR_FORMAT,
                           "model.onnx: truncated");
    }
}

static void survives_every_changed_byte(void **state)
{
    (void)state;
    piece model = small_model();
    unsigned char *bytes = (unsigned char *)model.data;
    const size_t memory = neap_context_memory_used(op_context());
    for (size_t bit = 0; bit < 8 * model.count; bit++) {
        neap_error error;
        bytes[bit / 8] ^= 1U << bit % 8;
        if (parse_model(model, "model.onnx", NULL, &error) != NEAP_OK) {
            assert_string_equal(error.file, "model.onnx");
        }
        parse_model(model, NULL, NULL, NULL);
        bytes[bit / 8] ^= 1U << bit % 8;
    }
    assert_int_equal(neap_context_memory_used(op_context()), memory);
}

static void check_stored(piece tensor, neap_arg expected)
{
    assert_model(MODEL(13, tensor, Y), EMPTY_LIST, 0, expected);
}

static void reads_typed_data(void **state)
{
    (void)state;
    const double doubles[] = {0.1, -2};
    check_stored(INITIALIZER("y", ONNX_FLOAT, "2", float_field(4, 1.5F), float_field(4, -2)),
                 TENSOR("f32[2]", 1.5, -2));
    check_stored(INITIALIZER("y", ONNX_DOUBLE, "2", bytes_field(10, doubles, sizeof doubles)),
                 TENSOR("f64[2]", 0.1, -2));
    check_stored(INITIALIZER("y", ONNX_INT8, "", int_field(5, -3)), TENSOR("i8[]", -3));
    check_stored(INITIALIZER("y", ONNX_UINT8, "2", text_field(5, "\x01\xff\x01")),
                 TENSOR("u8[2]", 1, 255));
    check_stored(INITIALIZER("y", ONNX_FLOAT16, "1", int_field(5, 0xc000)), TENSOR("f16[1]", -2));
    check_stored(INITIALIZER("y", ONNX_UINT32, "", int_field(11, UINT32_MAX)),
                 TENSOR("u32[]", UINT32_MAX));
    check_stored(INITIALIZER("y", ONNX_INT64, "", int_field(7, INT64_MIN)),
                 INT_TENSOR("i64[]", INT64_MIN));
    check_stored(INITIALIZER("y", ONNX_BOOL, "0 3", text_field(9, "")), COUNTING("bool[0, 3]"));
}

static void rejects_inconsistent_tensors(void **state)
{
    (void)state;
    neap_error error;
    piece four_bytes = text_field(9, "abcd");
    assert_model_fails(MODEL(13, INITIALIZER("y", ONNX_FLOAT, "2", four_bytes), Y),
                       NEAP_ERROR_FORMAT, "node 'y': a tensor of f32[2] needs 8 bytes, but has 4");
    assert_model_fails(MODEL(13, INITIALIZER("y", ONNX_INT64, "99999999999", int_field(7, 1)), Y),
                       NEAP_ERROR_FORMAT, "elements, but has 1");
    assert_model_fails(MODEL(13, INITIALIZER("y", ONNX_FLOAT, "-1", four_bytes), Y),
                       NEAP_ERROR_FORMAT, "negative");
    assert_model_fails(
        MODEL(13, INITIALIZER("y", ONNX_FLOAT, "4294967296 4294967296", four_bytes), Y),
        NEAP_ERROR_FORMAT, "too large");
    assert_model_fails(MODEL(13, INITIALIZER("y", ONNX_FLOAT, "1 1 1 1 1 1 1 1 1", four_bytes), Y),
                       NEAP_ERROR_LIMIT, "rank");
}

static void rejects_inconsistent_graphs(void **state)
{
    (void)state;
    neap_error error;
    assert_model_fails(MODEL(13, X, NODE("Abs", "ghost", "y"), Y), NEAP_ERROR_FORMAT,
                       "node 'y': 'ghost' is not");
    assert_model_fails(MODEL(13, X, Y), NEAP_ERROR_FORMAT, "'y' is not");
    assert_model_fails(MODEL(13, X), NEAP_ERROR_FORMAT, "no outputs");
    assert_model_fails(MODEL(13, X, NODE("Abs", "x", "y"), NODE("Neg", "x", "y"), Y),
                       NEAP_ERROR_FORMAT, "'y' twice");
    assert_model_fails(MODEL(13, NODE("Abs", "z", "y"), NODE("Neg", "y", "z"), Y), NEAP_ERROR_CYCLE,
                       "cycle");
    assert_model_fails(MODEL(13, X, NODE("Abs", "x x", "y"), Y), NEAP_ERROR_FORMAT, "2 inputs");
    assert_model_fails(MODEL(13, X, NODE("Abs", "x", "y z"), Y), NEAP_ERROR_FORMAT, "2 outputs");
    assert_model_fails(MODEL(13, X, NODE("Add", "x -", "y"), Y), NEAP_ERROR_ARGUMENT, "missing");
    assert_model_fails(MODEL(13, X, NODE_WITH("Abs", "x", "y", int_attribute("odd", 1)), Y),
                       NEAP_ERROR_FORMAT, "no attribute 'odd'");
    assert_model_fails(MODEL(13, initializer("a", COUNTING("f32[2]")),
                             initializer("b", COUNTING("f32[3]")),
                             NODE_WITH("Add", "a b", "y", text_field(3, "/sum")), Y),
                       NEAP_ERROR_SHAPE, "model.onnx: node '/sum': ");
}

static void takes_nodes_in_any_order_and_initializers_as_inputs(void **state)
{
    (void)state;
    piece model = MODEL(9, NODE("Sub", "a b", "y"), NODE("Mul", "a w", "b"), NODE("Neg", "x", "a"),
                        graph_input("w", ONNX_FLOAT, ""), X, initializer("w", TENSOR("f32[]", 3)),
                        INITIALIZER("unused", ONNX_STRING, "", text_field(6, "a")), Y, Y);
    assert_model(model, LIST(TENSOR("f32[2]", 1, 2)), 0, TENSOR("f32[2]", 2, 4));
}

static void keeps_only_meaningful_dimension_names(void **state)
{
    (void)state;
    neap_error error;
    neap_graph *graph = NULL;
    piece model = MODEL(13, graph_input("x", ONNX_UINT8, "batch ? None side side y -1 4"),
                        graph_input("y", ONNX_INT64, NULL), Y);
    assert_ok(parse_model(model, "model.onnx", &graph, &error));
    const neap_pattern *x = &neap_graph_port(graph, NEAP_INPUTS, 0)->pattern;
    assert_string_equal(x->shape[0].name, "batch");
    for (int axis = 1; axis < 7; axis++) {
        assert_null(x->shape[axis].name);
        assert_int_equal(x->shape[axis].size, NEAP_ANY_SIZE);
    }
    assert_int_equal(x->shape[7].size, 4);
    assert_int_equal(neap_graph_port(graph, NEAP_INPUTS, 1)->pattern.rank, NEAP_ANY_RANK);
    assert_string_equal(neap_graph_file(graph, 0), "model.onnx");
    neap_graph_release(graph);
}

static void lists_all_that_it_lacks(void **state)
{
    (void)state;
    neap_error error;
    piece model = JOIN(MODEL(17, X, NODE("NonZero", "x", "a"), NODE("Abs", "x", "b"),
                             NODE_WITH("Cast", "x", "c", int_attribute("to", ONNX_BFLOAT16)),
                             NODE_WITH("Gelu", "x", "d", text_field(7, "com.example")),
                             NODE("NonZero", "x", "y"), graph_input("s", ONNX_STRING, ""), Y),
                       opset("com.example", 1));
    assert_model_fails(model, NEAP_ERROR_UNSUPPORTED, "");
    assert_string_equal(
        error.message,
        "model.onnx: NonZero (opset 17) is not supported: nodes 'a', 'y'\n"
        "model.onnx: Cast (opset 17) with the type bfloat16 is not supported: node 'c'\n"
        "model.onnx: com.example.Gelu (opset 1) is not supported: node 'd'\n"
        "model.onnx: an input with the type string is not supported: input 's'");
    assert_string_equal(error.node, "a");
    assert_model_fails(MODEL(8, X, NODE("Abs", "x", "y"), Y), NEAP_ERROR_UNSUPPORTED,
                       "Abs (opset 8), outside opsets 9 to 27,");
    assert_model_fails(MODEL(28, X, NODE("Abs", "x", "y"), Y), NEAP_ERROR_UNSUPPORTED, "opset 28");
}

/* Node i turns n<i> into n<i + 1>. They are listed last to first, in one field of the graph. */
static piece chain(const char *op_type, size_t count)
{
    piece node = NODE(op_type, "n000000", "n000001");
    unsigned char *bytes = malloc(count * node.count);
    assert_non_null(bytes);
    for (size_t i = 0; i < count; i++) {
        unsigned char *at = memcpy(bytes + (count - 1 - i) * node.count, node.data, node.count);
        for (size_t k = 0; k < 2; k++) {
            char name[32];
            snprintf(name, sizeof name, "n%06zu", i + k);
            memcpy(at + 4 + 9 * k, name, 7);
        }
    }
    piece all = JOIN((piece){bytes, count * node.count}, graph_input("n000000", ONNX_FLOAT, "1"));
    free(bytes);
    return all;
}

static void names_hundreds_of_nodes_and_every_operator(void **state)
{
    (void)state;
    neap_error error;
    assert_model_fails(MODEL(13, chain("Shrink", 900)), NEAP_ERROR_UNSUPPORTED, "'n000001'");
    assert_non_null(strstr(error.message, "'n000900'"));
    assert_model_fails(MODEL(13, chain("Shrink", 9000), NODE("Det", "n000000", "y")),
                       NEAP_ERROR_UNSUPPORTED, " more\nmodel.onnx: Det (opset 13)");
}

static void loads_a_long_unsorted_chain(void **state)
{
    (void)state;
    neap_error error;
    piece model = MODEL(13, chain("Neg", 100000), graph_output("n100000"));
    assert_ok(parse_model(model, NULL, NULL, &error));
}

static piece call(const char *name, const char *inputs, const char *outputs, piece attributes)
{
    return JOIN(node_fields(name, inputs, outputs), text_field(7, "local"), attributes);
}

static piece function(const char *name, piece body)
{
    return MESSAGE(25, text_field(1, name), text_field(10, "local"), name_fields(4, "x high"),
                   name_fields(5, "y"), body);
}

static void inlines_local_functions(void **state)
{
    (void)state;
    neap_error error;
    const piece none = {0};
    piece reference = MESSAGE(5, text_field(1, "alpha"), text_field(21, "slope"), int_field(20, 1));
    piece fallback = MESSAGE(11, text_field(1, "slope"), float_field(2, 0.5F), int_field(20, 1));
    piece leak = function("Leak", JOIN(MESSAGE(7, node_fields("LeakyRelu", "x", "t"), reference),
                                       MESSAGE(7, node_fields("Clip", "t - high", "y")), fallback));
    piece graph = JOIN(X, initializer("five", TENSOR("f32[]", 5)),
                       MESSAGE(1, call("Leak", "x", "t", float_attribute("slope", 3))),
                       MESSAGE(1, call("Leak", "t five", "y", none)), Y);
    assert_model(JOIN(MODEL(13, graph), leak), LIST(TENSOR("f32[2]", -4, 9)), 0,
                 TENSOR("f32[2]", -6, 5));
    piece endless = function("Leak", MESSAGE(7, call("Leak", "x", "y", none)));
    assert_model_fails(JOIN(MODEL(13, graph), endless), NEAP_ERROR_LIMIT, "'Leak' calls itself");
}

/* Thousands of calls each pass a million fields, and allocate nothing meanwhile. */
static void the_time_limit_ends_the_reading_of_attributes(void **state)
{
    (void)state;
    piece fields = int_field(6, 0);
    for (int i = 0; i < 20; i++) {
        fields = JOIN(fields, fields);
    }
    piece value = MESSAGE(5, text_field(1, "value"), MESSAGE(5, int_field(2, ONNX_FLOAT), fields));
    piece calls = MESSAGE(1, call("Slow", "", "-", (piece){0}));
    for (int i = 0; i < 13; i++) {
        calls = JOIN(calls, calls);
    }
    piece model = JOIN(MODEL(13, calls, Y),
                       function("Slow", MESSAGE(7, node_fields("Constant", "", "y"), value)));
    neap_context *limited = derived_from(op_context(), (neap_derive_options){.time_limit_ms = 200});
    neap_error error;
    neap_graph *graph = NULL;
    assert_fails(neap_graph_parse_onnx(limited, model.data, model.count, NULL, &graph, &error),
                 NEAP_ERROR_LIMIT, "time_limit_ms");
    neap_context_release(limited);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_a_small_model),
        cmocka_unit_test(rejects_every_truncation),
        cmocka_unit_test(survives_every_changed_byte),
        cmocka_unit_test(reads_typed_data),
        cmocka_unit_test(rejects_inconsistent_tensors),
        cmocka_unit_test(rejects_inconsistent_graphs),
        cmocka_unit_test(takes_nodes_in_any_order_and_initializers_as_inputs),
        cmocka_unit_test(keeps_only_meaningful_dimension_names),
        cmocka_unit_test(lists_all_that_it_lacks),
        cmocka_unit_test(names_hundreds_of_nodes_and_every_operator),
        cmocka_unit_test(loads_a_long_unsorted_chain),
        cmocka_unit_test(inlines_local_functions),
        cmocka_unit_test(the_time_limit_ends_the_reading_of_attributes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

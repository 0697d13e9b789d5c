/* Where an ONNX operator means something else than Neap's operation, or than in another opset. */
#include "support/protobuf.h"
#include "support/scratch.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* x has no declared shape, so that the importer cannot lean on what the graph knows. */
#define ONE_NODE(version, type, ...) \
    MODEL(version, graph_input("x", type, NULL), __VA_ARGS__, graph_output("y"))

static void knows_every_listed_operator(void **state)
{
    (void)state;
    char list[8192] = "";
    scratch_load(test_data("onnx/operators.txt"), list, sizeof list);
    for (const char *name = strtok(list, " \n"); name; name = strtok(NULL, " \n")) {
        neap_error error;
        piece model = ONE_NODE(22, ONNX_FLOAT, NODE(name, "x", "y"));
        if (parse_model(model, NULL, NULL, &error) == NEAP_ERROR_UNSUPPORTED) {
            fail_msg("%s", error.message);
        }
    }
}

static void keeps_integer_types(void **state)
{
    (void)state;
    neap_arg x = TENSOR("i32[2]", -7, 16777217);
    piece two = initializer("two", TENSOR("i32[]", 2));
    assert_model(ONE_NODE(14, ONNX_INT32, two, NODE("Neg", "x", "n"), NODE("Div", "n two", "y")),
                 LIST(x), 0, TENSOR("i32[2]", 3, -8388608));
    assert_model(ONE_NODE(13, ONNX_INT32, NODE("ReduceSum", "x", "y")), LIST(x), 0,
                 TENSOR("i32[1]", 16777210));
    assert_model(ONE_NODE(13, ONNX_INT32, NODE("ReduceMean", "x", "y")),
                 LIST(TENSOR("i32[2]", 16777217, 16777218)), 0, TENSOR("i32[1]", 16777217));
    assert_model(
        ONE_NODE(15, ONNX_INT32, initializer("e", TENSOR("f32[]", 0.5)), NODE("Pow", "x e", "y")),
        LIST(TENSOR("i32[2]", 9, 99)), 0, TENSOR("i32[2]", 3, 9));
    assert_model(
        ONE_NODE(15, ONNX_FLOAT, initializer("e", TENSOR("f64[1]", 2)), NODE("Pow", "x e", "y")),
        LIST(TENSOR("f32[1]", 3)), 0, TENSOR("f32[1]", 9));
}

static void takes_attributes_that_became_inputs(void **state)
{
    (void)state;
    piece model = ONE_NODE(
        9, ONNX_FLOAT,
        NODE_WITH("Slice", "x", "a", INTS_ATTRIBUTE("starts", 1), INTS_ATTRIBUTE("ends", 99)),
        NODE_WITH("Clip", "a", "b", float_attribute("max", 3)),
        NODE_WITH("Pad", "b", "c", INTS_ATTRIBUTE("pads", 1, 0), float_attribute("value", 9)),
        NODE_WITH("Split", "c", "d rest", INTS_ATTRIBUTE("split", 4, 1)),
        NODE_WITH("TopK", "d", "e indices", int_attribute("k", 2)),
        NODE_WITH("Unsqueeze", "e", "y", INTS_ATTRIBUTE("axes", 0)));
    assert_model(model, LIST(COUNTING("f32[5]")), 0, TENSOR("f32[1, 2]", 9, 3));
}

static void old_clip_has_finite_defaults(void **state)
{
    (void)state;
    assert_model(ONE_NODE(10, ONNX_FLOAT, NODE_WITH("Clip", "x", "y", float_attribute("min", 0))),
                 LIST(TENSOR("f32[2]", -INFINITY, INFINITY)), 0, TENSOR("f32[2]", 0, FLT_MAX));
    assert_model(ONE_NODE(9, ONNX_FLOAT16, NODE_WITH("Clip", "x", "y", float_attribute("max", 1))),
                 LIST(TENSOR("f16[2]", -2, 2)), 0, TENSOR("f16[2]", -2, 1));
}

/* Before opset 13, this would give four quarters. */
static void takes_the_highest_opset_and_ignores_notes(void **state)
{
    (void)state;
    piece node = NODE_WITH("Softmax", "x", "y", int_attribute("__note", 1));
    assert_model(JOIN(ONE_NODE(11, ONNX_FLOAT, node), opset("ai.onnx", 13), opset("", 12)),
                 LIST(TENSOR("f32[1, 2, 2]", 0)), 0, TENSOR("f32[1, 2, 2]", 0.5));
}

static void reduces_with_onnx_defaults(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[2, 2]");
    piece no_axes = initializer("axes", COUNTING("i64[0]"));
    assert_model(
        ONE_NODE(11, ONNX_FLOAT, NODE_WITH("ReduceMax", "x", "y", INTS_ATTRIBUTE("axes", 1))),
        LIST(x), 0, TENSOR("f32[2, 1]", 1, 3));
    assert_model(ONE_NODE(18, ONNX_FLOAT, no_axes,
                          NODE_WITH("ReduceSum", "x axes", "y", int_attribute("keepdims", 0))),
                 LIST(x), 0, TENSOR("f32[]", 6));
    assert_model(ONE_NODE(18, ONNX_FLOAT, no_axes,
                          NODE_WITH("ReduceSumSquare", "x axes", "y",
                                    int_attribute("noop_with_empty_axes", 1))),
                 LIST(x), 0, TENSOR("f32[2, 2]", 0, 1, 4, 9));
    assert_model(ONE_NODE(13, ONNX_FLOAT, NODE("ArgMax", "x", "y")), LIST(x), 0,
                 TENSOR("i64[1, 2]", 1));
}

static void old_softmax_flattens(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[1, 2, 4]", 3);
    assert_model(ONE_NODE(11, ONNX_FLOAT, NODE("Softmax", "x", "y")), LIST(x), 1e-7,
                 TENSOR("f32[1, 2, 4]", 0.125));
    assert_model(ONE_NODE(13, ONNX_FLOAT, NODE("Softmax", "x", "y")), LIST(x), 1e-7,
                 TENSOR("f32[1, 2, 4]", 0.25));
}

static void old_resize_scales_from_the_corner(void **state)
{
    (void)state;
    assert_model(ONE_NODE(10, ONNX_FLOAT, initializer("s", TENSOR("f32[2]", 1.5, 0.6)),
                          NODE("Resize", "x s", "y")),
                 LIST(COUNTING("f32[2, 4]")), 0, TENSOR("f32[3, 2]", 0, 2, 0, 2, 4, 6));
    assert_model(ONE_NODE(9, ONNX_FLOAT, initializer("s", TENSOR("f32[2]", 1, 2)),
                          NODE_WITH("Upsample", "x s", "y", text_attribute("mode", "bilinear"))),
                 LIST(COUNTING("f32[1, 2]")), 0, TENSOR("f32[1, 4]", 0, 0.5, 1, 1));
    assert_model(ONE_NODE(11, ONNX_FLOAT, initializer("empty", COUNTING("f32[0]")),
                          initializer("sizes", TENSOR("i64[1]", 4)),
                          NODE("Resize", "x empty empty sizes", "y")),
                 LIST(COUNTING("f32[2]")), 0, TENSOR("f32[4]", 0, 0, 1, 1));
}

static void normalizes_as_each_opset_says(void **state)
{
    (void)state;
    piece groups = NODE_WITH("GroupNormalization", "x scale bias", "y",
                             int_attribute("num_groups", 2), float_attribute("epsilon", 0));
    piece factors = JOIN(initializer("scale", TENSOR("f32[2]", 2, 3)),
                         initializer("bias", TENSOR("f32[2]", 0, 10)));
    assert_model(ONE_NODE(18, ONNX_FLOAT, factors, groups), LIST(COUNTING("f32[1, 4, 1]")), 1e-6,
                 TENSOR("f32[1, 4, 1]", -2, 2, 7, 13));
    piece training = NODE_WITH("BatchNormalization", "x scale bias bias scale", "y mean var",
                               int_attribute("training_mode", 1), float_attribute("momentum", 0.5F),
                               float_attribute("epsilon", 0));
    op_results results =
        run_model(MODEL(15, graph_input("x", ONNX_FLOAT, "2 2"), factors, training,
                        graph_output("y"), graph_output("mean"), graph_output("var")),
                  NULL, LIST(COUNTING("f32[2, 2]")));
    assert_tensor(results.items[0], 1e-6, TENSOR("f32[2, 2]", -2, 7, 2, 13));
    assert_tensor(results.items[1], 1e-6, TENSOR("f32[2]", 0.5, 6));
    assert_tensor(results.items[2], 1e-6, TENSOR("f32[2]", 1.5, 2));
}

static void check_constant(piece attribute, neap_arg expected)
{
    assert_model(MODEL(13, NODE_WITH("Constant", "", "y", attribute), graph_output("y")),
                 EMPTY_LIST, 0, expected);
}

static void reads_every_form_of_constant(void **state)
{
    (void)state;
    check_constant(tensor_attribute("value", COUNTING("u8[2, 2]")), COUNTING("u8[2, 2]"));
    check_constant(int_attribute("value_int", -5), TENSOR("i64[]", -5));
    check_constant(INTS_ATTRIBUTE("value_ints", 0, 1), COUNTING("i64[2]"));
    check_constant(float_attribute("value_float", 0.5F), TENSOR("f32[]", 0.5));
    check_constant(MESSAGE(5, text_field(1, "value_floats"), float_field(7, 2)),
                   TENSOR("f32[1]", 2));
    neap_error error;
    assert_model_fails(MODEL(13, NODE("Constant", "", "y"), graph_output("y")), NEAP_ERROR_FORMAT,
                       "exactly one value");
}

static void leaves_out_optional_inputs_and_outputs(void **state)
{
    (void)state;
    assert_model(ONE_NODE(13, ONNX_FLOAT, initializer("one", TENSOR("f32[]", 1)),
                          NODE("Clip", "x - one", "a"), NODE("Split", "a -", "- y")),
                 LIST(TENSOR("f32[4]", 0, 0, -9, 9)), 0, TENSOR("f32[2]", -9, 1));
    assert_model(ONE_NODE(9, ONNX_FLOAT, NODE("Dropout", "x", "- y")), LIST(COUNTING("f32[2]")), 0,
                 TENSOR("f32[2]", 1));
}

static void folds_shape_chains_on_named_sizes(void **state)
{
    (void)state;
    piece model =
        MODEL(13, graph_input("x", ONNX_FLOAT, "N 2 3"), initializer("zero", TENSOR("i64[]", 0)),
              initializer("axes", TENSOR("i64[1]", 0)), initializer("rest", TENSOR("i64[1]", -1)),
              NODE("Shape", "x", "shape"), NODE("Gather", "shape zero", "n"),
              NODE("Unsqueeze", "n axes", "first"),
              NODE_WITH("Concat", "first rest", "wanted", int_attribute("axis", 0)),
              NODE("Reshape", "x wanted", "y"), graph_output("y"));
    neap_error error;
    neap_graph *graph = NULL;
    char text[64];
    assert_ok(parse_model(model, NULL, &graph, &error));
    neap_pattern_format(&neap_graph_port(graph, NEAP_OUTPUTS, 0)->pattern, text, sizeof text);
    neap_graph_release(graph);
    assert_string_equal(text, "f32[N, 6]");
    assert_model(model, LIST(COUNTING("f32[4, 2, 3]")), 0, COUNTING("f32[4, 6]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_every_listed_operator),
        cmocka_unit_test(keeps_integer_types),
        cmocka_unit_test(takes_attributes_that_became_inputs),
        cmocka_unit_test(old_clip_has_finite_defaults),
        cmocka_unit_test(takes_the_highest_opset_and_ignores_notes),
        cmocka_unit_test(reduces_with_onnx_defaults),
        cmocka_unit_test(old_softmax_flattens),
        cmocka_unit_test(old_resize_scales_from_the_corner),
        cmocka_unit_test(normalizes_as_each_opset_says),
        cmocka_unit_test(reads_every_form_of_constant),
        cmocka_unit_test(leaves_out_optional_inputs_and_outputs),
        cmocka_unit_test(folds_shape_chains_on_named_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

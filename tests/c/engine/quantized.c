/* Whole quantised layers: which of them become integer steps, and what they then give. */
#include "support/layers.h"
#include "support/pipelines.h"

#include <string.h>

static bool has_integer_step;

static void note_primitives(void *user, const char *pass, const char *text)
{
    (void)user;
    (void)pass;
    has_integer_step = strstr(text, "integer_matmul") || strstr(text, "integer_conv");
}

static neap_pipeline *compiled(const char *text, neap_fusion fusion)
{
    neap_error error;
    neap_graph *graph = yaml_graph(text);
    neap_pipeline *pipeline = NULL;
    neap_compile_options options = {sizeof options, .fusion = fusion, .dump = note_primitives};
    assert_ok(neap_pipeline_create(graph, &options, &pipeline, &error));
    neap_graph_release(graph);
    return pipeline;
}

static void assert_no_generic_kernel(neap_pipeline *pipeline)
{
    neap_error error;
    neap_advisories *list = NULL;
    assert_ok(neap_pipeline_advisories(pipeline, &list, &error));
    for (size_t i = 0; neap_advisories_at(list, i); i++) {
        assert_null(strstr(neap_advisories_at(list, i)->message, "generic"));
    }
    neap_advisories_release(list);
}

/* With one step for each node, dequantised factors stay floats. */
static void check_layer(const char *text, bool becomes_integer, const neap_arg *inputs,
                        size_t count)
{
    neap_pipeline *plain = compiled(text, NEAP_FUSION_ON), *fast = compiled(text, NEAP_FUSION_MAX);
    neap_arg expected = run_on(plain, inputs, count).items[0];
    assert_false(has_integer_step);
    assert_tensor(run_on(fast, inputs, count).items[0], 2e-5, expected);
    assert_int_equal(has_integer_step, becomes_integer);
    assert_no_generic_kernel(fast);
    neap_pipeline_release(plain);
    neap_pipeline_release(fast);
}

#define CHECK(inputs, y, becomes_integer, ...)                                             \
    check_layer("inputs: {" inputs "}\nnodes:\n  y: " y "\noutputs: [y]", becomes_integer, \
                ITEMS(neap_arg, __VA_ARGS__))
#define MATRIX(name, type) #name ": {type: " #type ", shape: [" #name "0, " #name "1]}, "
#define IMAGES(name, type) \
#name ": {type: " #type ", shape: [" #name "0, " #name "1, " #name "2, " #name "3]}, "
#define VECTOR(name, type) #name ": {type: " #type ", shape: [" #name "0]}, "
#define U8(shape) RANDOM("u8" shape, 0, 255)
#define I8(shape) RANDOM("i8" shape, -128, 127)
#define SCALES(shape) RANDOM("f32" shape, 0.001, 0.01)

static void dequantised_products_become_integer(void **state)
{
    (void)state;
    const neap_arg x = U8("[50, 37]"), w = I8("[37, 70]"), columns = SCALES("[70]");
    CHECK(MATRIX(x, u8) MATRIX(w, i8) VECTOR(s, f32),
          "relu(matmul(dequantize_linear(x, 0.02, 131), dequantize_linear(w, s)))", true, x, w,
          columns);
    CHECK(MATRIX(x, u8) MATRIX(w, i8) VECTOR(s, f32) VECTOR(z, u8),
          "matmul(dequantize_linear(x, s, z, axis=0), dequantize_linear(w, 0.01, -3))", true, x, w,
          SCALES("[50]"), U8("[50]"));
    CHECK(IMAGES(x, u8) MATRIX(w, i8) VECTOR(s, f32) VECTOR(z, i8),
          "gemm(flatten(dequantize_linear(x, 0.02, 9)), dequantize_linear(w, s, z, axis=0), s, "
          "trans_b=true, alpha=0.5)",
          true, U8("[3, 4, 3, 3]"), I8("[70, 36]"), columns, I8("[70]"));
    CHECK(MATRIX(x, u8) MATRIX(w, i8) VECTOR(s, f32),
          "gemm(dequantize_linear(x, 0.02), dequantize_linear(w, 0.01), s, trans_a=true)", true,
          U8("[37, 5]"), w, columns);
    CHECK(IMAGES(x, u8) IMAGES(w, u8),
          "matmul(transpose(dequantize_linear(x, 0.02, 99), [0, 2, 1, 3]), "
          "transpose(dequantize_linear(w, 0.01, 140), [0, 2, 3, 1]))",
          true, U8("[2, 9, 3, 8]"), U8("[2, 21, 3, 8]"));
}

static void dequantised_convolutions_become_integer(void **state)
{
    (void)state;
#define CONV(rest) \
    "conv(dequantize_linear(x, 0.02, -7), dequantize_linear(w, s, axis=0), s" rest ")"
#define OPERANDS IMAGES(x, i8) IMAGES(w, i8) VECTOR(s, f32)
    const neap_arg x = I8("[2, 6, 9, 10]"), scales = SCALES("[36]");
    CHECK(OPERANDS, "relu(" CONV(", pads=1") ")", true, x, I8("[36, 6, 3, 3]"), scales);
    CHECK(OPERANDS, CONV(", group=2, strides=2"), true, x, I8("[36, 3, 2, 3]"), scales);
    CHECK(OPERANDS, CONV(", group=6, pads=1"), false, x, I8("[6, 1, 3, 3]"), SCALES("[6]"));
    CHECK(IMAGES(x, i8) IMAGES(w, i8) VECTOR(s, f32) VECTOR(z, i8),
          "conv(dequantize_linear(x, s, z, axis=0), dequantize_linear(w, 0.01), pads=1)", true, x,
          I8("[5, 6, 3, 3]"), SCALES("[2]"), I8("[2]"));
}

static void scales_that_vary_within_a_sum_stay_inside(void **state)
{
    (void)state;
    CHECK(MATRIX(x, u8) MATRIX(w, i8) VECTOR(s, f32),
          "matmul(dequantize_linear(x, 0.02), dequantize_linear(w, s, axis=0))", false,
          U8("[5, 8]"), I8("[8, 8]"), SCALES("[8]"));
    CHECK(MATRIX(x, u8) MATRIX(w, i8) MATRIX(s, f32),
          "matmul(dequantize_linear(x, 0.02), dequantize_linear(w, s, axis=0, block_size=4))",
          false, U8("[5, 8]"), I8("[8, 3]"), SCALES("[2, 3]"));
    CHECK(IMAGES(x, u8) IMAGES(w, i8) VECTOR(s, f32),
          "conv(dequantize_linear(x, s), dequantize_linear(w, 0.01))", false, U8("[1, 4, 5, 5]"),
          I8("[4, 4, 2, 2]"), SCALES("[4]"));
}

static void sums_that_could_wrap_stay_floats(void **state)
{
    (void)state;
#define LONG_SUM "matmul(dequantize_linear(x, 0.5), dequantize_linear(w, 0.25, 127))"
    CHECK(MATRIX(x, u8) MATRIX(w, i8), LONG_SUM, false, TENSOR("u8[1, 33026]", 255),
          TENSOR("i8[33026, 1]", -128));
}

#define DYNAMIC_LAYER                                                   \
    "inputs: {" MATRIX(x, f32) MATRIX(w, i8)                            \
        VECTOR(s, f32) "}\n"                                            \
                       "nodes:\n"                                       \
                       "  q: dynamic_quantize_linear(x)\n"              \
                       "  sums: matmul_integer(q.y, w, q.zero_point)\n" \
                       "  y: cast(sums, f32) * (q.scale * s)\n"         \
                       "  bytes: q.y\n"                                 \
                       "  zero: q.zero_point\n"                         \
                       "  step: q.scale\n"                              \
                       "outputs: [y, sums, bytes, zero, step]"

static void dynamic_quantisation_is_exact_at_each_fusion(void **state)
{
    (void)state;
    enum { ROWS = 60, DEPTH = 90, COLUMNS = 80 };
    neap_arg x = RANDOM("f32[60, 90]", -1, 3), w = I8("[90, 80]"), s = SCALES("[80]");
    for (neap_fusion fusion = NEAP_FUSION_MAX; fusion <= NEAP_FUSION_OFF; fusion++) {
        neap_pipeline *pipeline = compiled(DYNAMIC_LAYER, fusion);
        op_results got = RUN_ON(pipeline, x, w, s);
        for (int64_t i = 0; i < ROWS * COLUMNS; i++) {
            double sum = 0;
            for (int64_t k = 0; k < DEPTH; k++) {
                sum += (element_at(got.items[2], i / COLUMNS * DEPTH + k) -
                        element_at(got.items[3], 0)) *
                       element_at(w, k * COLUMNS + i % COLUMNS);
            }
            float scale = (float)element_at(got.items[4], 0) * (float)element_at(s, i % COLUMNS);
            assert_true(element_at(got.items[1], i) == sum);
            assert_true(element_at(got.items[0], i) == (float)sum * scale);
        }
        assert_true(has_integer_step);
        assert_no_generic_kernel(pipeline);
        neap_pipeline_release(pipeline);
    }
}

static neap_arg first_rows(neap_arg matrix, int64_t rows)
{
    neap_spec spec = *neap_tensor_spec(matrix.as.tensor);
    spec.shape[0] = rows;
    double *values = new_values(spec);
    for (int64_t i = 0; i < count_of(spec); i++) {
        values[i] = element_at(matrix, i);
    }
    return tensor_from(spec, values);
}

/* The weights are quantised while planning, and take in the whole range of i8. */
static const char quantised_layer[] =
    "inputs: {x: {type: f32, shape: [N, 40]}}\n"
    "nodes:\n"
    "  floats: sin(cast(reshape(range(0, 2000, 1), [40, 50]), f32) * 0.7)\n"
    "  w: dequantize_linear(quantize_linear(floats, 0.0078, 0, output_dtype=i8), 0.0078)\n"
    "  sums: matmul(dequantize_linear(quantize_linear(x, 0.008, 128), 0.008, 128), w) + 0.3\n"
    "  y: quantize_linear(sums, 0.05, 100)\n"
    "outputs: [y, sums]";

static void a_row_does_not_depend_on_its_batch(void **state)
{
    (void)state;
    neap_error error;
    neap_arg x = RANDOM("f32[120, 40]", -1, 1);
    neap_pipeline *exact = compiled(quantised_layer, NEAP_FUSION_MAX);
    neap_pipeline *ranged = compiled(quantised_layer, NEAP_FUSION_MAX);
    op_results all = RUN_ON(exact, x);
    assert_ok(neap_pipeline_prepare_range(ranged, &SPEC(NEAP_F32, 1, 40), &SPEC(NEAP_F32, 120, 40),
                                          NULL, &error));
    assert_true(has_integer_step);
    for (int64_t rows = 1; rows <= 120; rows += rows < 9 ? 1 : 37) {
        neap_tensor *input = first_rows(x, rows).as.tensor;
        neap_tensor *outputs[] = {random_of(SPEC(NEAP_U8, rows, 50)).as.tensor,
                                  random_of(SPEC(NEAP_F32, rows, 50)).as.tensor};
        for (int i = 0; i < 2; i++) {
            assert_ok(neap_pipeline_run(i ? ranged : exact, &input, outputs, &error));
            assert_tensor(neap_arg_tensor(outputs[0]), 0, first_rows(all.items[0], rows));
            assert_tensor(neap_arg_tensor(outputs[1]), 0, first_rows(all.items[1], rows));
        }
        assert_int_equal(stats_of(ranged).allocations, 0);
    }
    assert_int_equal(stats_of(ranged).plans, 1);
    neap_pipeline_release(exact);
    neap_pipeline_release(ranged);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dequantised_products_become_integer),
        cmocka_unit_test(dequantised_convolutions_become_integer),
        cmocka_unit_test(scales_that_vary_within_a_sum_stay_inside),
        cmocka_unit_test(sums_that_could_wrap_stay_floats),
        cmocka_unit_test(dynamic_quantisation_is_exact_at_each_fusion),
        cmocka_unit_test(a_row_does_not_depend_on_its_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

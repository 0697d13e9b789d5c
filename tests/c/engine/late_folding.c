/* Large folded weights are computed late, but whatever else reads them still sees their elements.
 * The reference is the same graph with the weights as an input, where nothing folds. */
#include "support/pipelines.h"

#include <stdlib.h>

static const char *const cases[] = {
    "y: matmul(x, scaled)",
    "y: matmul(x, transpose(scaled))",
    "y: matmul(x, scaled) + matmul(x, scaled + 1)",
    "y: matmul(x, scaled) + scaled[0:5]",
    "y: matmul(x, scaled) + sum(scaled, axes=[0])",
    "y: matmul(x, scaled) + matmul(scaled[0:5], scaled)",
    "y: matmul(x, scaled) + gather(scaled, cast(abs(x[:, 0]), i64))",
    "y: gather(scaled, cast(abs(x), i64))",
    "y: gather(transpose(scaled)[1:], cast(abs(x), i64), axis=1) + gather(scaled, [3])[0]",
    "y: matmul(scaled, x[0])",
    "y: matmul(x, matmul(scaled, scaled))",
    "y: matmul(x, concat([scaled, scaled * 2], 1))",
    "y: conv(reshape(x, [1, 32, 5, 5]), reshape(scaled, [200, 32, 2, 2]))",
    "y: matmul(x, transpose(expand(scaled[3, 4], [160, 160])))",
    "y: gather(expand(scaled[3, 4], [9]), cast(abs(x), i64))",
    "y: scaled",
};

static neap_arg result_with(const char *declarations, const char *node, neap_fusion fusion,
                            const neap_arg *inputs, size_t count)
{
    long_text text = {0};
    append(&text, "inputs:\n  x: {type: f32, shape: [5, 160]}\n%s\nnodes:\n", declarations);
    append(&text, "  scaled: w * 3 - 1\n  %s\noutputs: [y]\n", node);
    neap_pipeline *pipeline =
        pipeline_in((neap_context_options){.threads = 1, .fusion = fusion}, text.chars);
    neap_arg result = run_on(pipeline, inputs, count).items[0];
    neap_pipeline_release(pipeline);
    free(text.chars);
    return result;
}

static void every_reader_sees_the_elements(void **state)
{
    neap_error error;
    const neap_arg inputs[] = {RANDOM("f32[5, 160]", -9, 9), RANDOM("f32[160, 160]", -1, 1)};
    assert_ok(neap_safetensors_write(*state, "w.safetensors",
                                     ITEMS(neap_named_tensor, {"w", inputs[1].as.tensor}), &error));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        neap_arg expected =
            result_with("  w: {type: f32, shape: [160, 160]}", cases[i], NEAP_FUSION_ON, inputs, 2);
        for (neap_fusion fusion = NEAP_FUSION_ON; fusion <= NEAP_FUSION_OFF; fusion++) {
            assert_tensor(
                result_with("constants: {w: {file: w.safetensors}}", cases[i], fusion, inputs, 1),
                0, expected);
        }
    }
}

static void plans_share_a_folded_table(void **state)
{
    (void)state;
    neap_pipeline *pipeline =
        PIPELINE("inputs: {at: {type: i64, shape: [N]}}\n"
                 "constants: {table: {type: f16, shape: [500, 100], value: 1.5}}\n"
                 "nodes:\n  y: gather(cast(table, f32) * 2, at)\noutputs: [y]\n");
    assert_tensor(RUN_ON(pipeline, TENSOR("i64[1]", 499)).items[0], 0, TENSOR("f32[1, 100]", 3));
    assert_tensor(RUN_ON(pipeline, TENSOR("i64[2]", 7)).items[0], 0, TENSOR("f32[2, 100]", 3));
    assert_in_range(neap_context_memory_used(neap_pipeline_context(pipeline)), 300000, 450000);
    neap_pipeline_release(pipeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_reader_sees_the_elements),
        cmocka_unit_test(plans_share_a_folded_table),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

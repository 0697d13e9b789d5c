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
    "y: matmul(scaled, x[0])",
    "y: matmul(x, matmul(scaled, scaled))",
    "y: matmul(x, concat([scaled, scaled * 2], 1))",
    "y: conv(reshape(x, [1, 32, 5, 5]), reshape(scaled, [200, 32, 2, 2]))",
    "y: scaled",
};

static neap_arg result_with(const char *declarations, const char *node, const neap_arg *inputs,
                            size_t count)
{
    long_text text = {0};
    append(&text, "inputs:\n  x: {type: f32, shape: [5, 160]}\n%s\nnodes:\n", declarations);
    append(&text, "  scaled: w * 3 - 1\n  %s\noutputs: [y]\n", node);
    neap_pipeline *pipeline =
        pipeline_in((neap_context_options){.threads = 1, .fusion = NEAP_FUSION_ON}, text.chars);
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
        assert_tensor(result_with("constants: {w: {file: w.safetensors}}", cases[i], inputs, 1), 0,
                      result_with("  w: {type: f32, shape: [160, 160]}", cases[i], inputs, 2));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_reader_sees_the_elements)};
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

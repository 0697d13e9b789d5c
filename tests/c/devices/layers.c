/* Pools, resizing and recurrent layers on a GPU, against the CPU. */
#include "support/device_cases.h"

/* Mostly zeros of either sign, and some NaN. */
#define TIES(spec) "(round(<" spec "> * 0.6) + 0 * sqrt(<" spec "> + 0.9))"

static void pools_of_every_kind(void **state)
{
    (void)state;
    ASSERT_AS_ON_CPU(
        0, "max_pool(" TIES("f32[2, 3, 9, 8]") ", [3, 2], strides=[2, 1], pads=[1, 0, 1, 1]) -> y",
        "max_pool(" TIES(
            "f32[2, 3, 9, 8]") ", [3, 2], dilations=[2, 3], pads=[1, 0, 1, 1]) -> indices",
        "max_pool(<i64[1, 11, 3]>, [2], pads=[3, 1], layout=nhwc) -> y",
        "max_pool(<i64[1, 11, 3]>, [2], pads=[3, 1], layout=nhwc) -> indices",
        "relu(average_pool(<f32[2, 5, 10, 7]>, [3, 3], strides=[2, 2], pads=[1, 1, 1, 1], "
        "ceil_mode=true))",
        "average_pool(<f64[1, 2, 6, 5, 8]>, [3, 2, 3], strides=[2, 2, 3], dilations=[1, 2, 2], "
        "pads=[1, 0, 2, 1, 1, 1], ceil_mode=true, count_include_pad=true)");
}

static void resizing_in_every_mode(void **state)
{
    (void)state;
    ASSERT_AS_ON_CPU(
        0, "resize_image(<u8[37, 53, 3]>, [11, 17], lanczos)",
        "resize_image(<u8[9, 7, 3]>, [20, 23], cubic)", "resize_image(<f32[31, 29]>, [7, 40], box)",
        "resize_image(<u8[9, 7, 3]>, [9, 10], nearest)",
        "resize(<f32[2, 3, 9, 20]>, [2, 3, 14, 20], mode=linear)",
        "resize(<f64[5, 6, 7]>, [8, 4, 9], mode=cubic, antialias=true, exclude_outside=true)");
}

#define LENGTHS "<i32[3]> % 6"

static void recurrent_layers(void **state)
{
    (void)state;
    ASSERT_AS_ON_CPU(
        2e-5,
        "lstm(<f32[5, 3, 4]>, <f32[2, 28, 4]>, <f32[2, 28, 7]>, <f32[2, 56]>, " LENGTHS
        ", <f32[2, 3, 7]>, <f32[2, 3, 7]>, <f32[2, 21]>, direction=bidirectional, clip=1.5, "
        "activations=[sigmoid, tanh, softsign, hard_sigmoid, elu, softplus]) -> y y_h y_c",
        "lstm(<f32[4, 2, 4]>, <f32[1, 280, 4]>, <f32[1, 280, 70]> * 0.2, input_forget=true) -> y "
        "y_h y_c",
        "gru(<f32[5, 3, 4]>, <f32[1, 27, 4]>, <f32[1, 27, 9]>, <f32[1, 54]>, " LENGTHS
        ", <f32[1, 3, 9]>, direction=reverse) -> y y_h",
        "gru(<f64[3, 3, 4]>, <f64[2, 15, 4]>, <f64[2, 15, 5]>, <f64[2, 30]>, "
        "direction=bidirectional, linear_before_reset=true, activations=[affine, leaky_relu, "
        "thresholded_relu, scaled_tanh], activation_alpha=[0.3, 0.1, 0.2, 0.9], "
        "activation_beta=[0.4, 0.7]) -> y y_h");
}

static void a_length_beyond_the_steps_is_an_error(void **state)
{
    (void)state;
    neap_error error;
    const char *text = "inputs: {x: {}, w: {}, r: {}, lengths: {type: i64}}\noutputs: {y: cell.y}\n"
                       "nodes: {cell: 'gru(x, w, r, sequence_lens=lengths)'}";
    const neap_arg x = RANDOM("f32[3, 2, 4]", -1, 1), w = RANDOM("f32[1, 15, 4]", -1, 1);
    const neap_arg r = RANDOM("f32[1, 15, 5]", -1, 1), too_long = TENSOR("i64[2]", 3, 4);
    FOR_EACH_GPU(device)
    {
        neap_pipeline *pipeline = pipeline_for(device, text);
        neap_tensor *inputs[] = {x.as.tensor, w.as.tensor, r.as.tensor, too_long.as.tensor},
                    *y = NULL;
        assert_fails(neap_pipeline_run(pipeline, inputs, &y, &error), NEAP_ERROR_RANGE, "index 4");
        assert_like_cpu(pipeline, text, 2e-5, x, w, r, TENSOR("i64[2]", 3, 0));
        neap_pipeline_release(pipeline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(pools_of_every_kind),
                                       cmocka_unit_test(resizing_in_every_mode),
                                       cmocka_unit_test(recurrent_layers),
                                       cmocka_unit_test(a_length_beyond_the_steps_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

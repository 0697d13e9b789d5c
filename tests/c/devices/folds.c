/* Reductions, rows and stencils on a GPU combine their terms in the CPU's order. */
#include "support/devices.h"

#include <math.h>

static void sums_have_the_same_bits_at_every_length(void **state)
{
    (void)state;
    static const char *const rows[] = {"f32[300, 5]", "f32[35, 17]",  "f32[3, 256]",
                                       "f32[9, 257]", "f32[2, 4096]", "f32[2, 1500]"};
    static const char *const columns[] = {"f32[2, 16, 150]",   "f32[3, 33, 5]",  "f32[2, 4096, 9]",
                                          "f32[2, 600, 2100]", "f32[2, 257, 2]", "f32[2, 2049, 7]"};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        assert_gpus_agree("sum(a, 1)", 0, RANDOM(rows[i], -1, 1));
        assert_gpus_agree("sum(a, 1)", 0, RANDOM(columns[i], -1, 1));
    }
    assert_gpus_agree("sum(a, 1)", 0, TENSOR("f32[2, 40]", -0.0));
}

static void extremes_pass_nan_on(void **state)
{
    (void)state;
    assert_gpus_agree("reduce_max(a, 1); reduce_min(b)", 0,
                      TENSOR("f32[3, 5]", 1, 2, 3, NAN, 4, -0.0, -1, 0, -2, -0.0, -INFINITY,
                             -INFINITY, -INFINITY, -INFINITY, -INFINITY),
                      RANDOM("i64[1000]", 1e17, 1e18));
}

static void a_softmax_is_one_kernel(void **state)
{
    (void)state;
    static const char text[] = "inputs: {x: {type: f32}}\noutputs: [y]\nnodes:\n  y: softmax(x)\n";
    FOR_EACH_GPU(device)
    {
        neap_pipeline *pipeline = pipeline_for(device, text);
        assert_like_cpu(pipeline, text, 1e-7, RANDOM("f32[501, 10]", -90, 90));
        assert_like_cpu(pipeline, text, 1e-7, RANDOM("f32[7, 1001]", -3, 3));
        assert_int_equal(stats_of(pipeline).device_steps, 1);
        neap_pipeline_release(pipeline);
    }
}

static void stencils_keep_their_borders(void **state)
{
    (void)state;
    assert_gpus_agree("gaussian_blur(a, 2, border=wrap) * a; erode(b, 2, edge);"
                      "filter2d(b, c, constant); normal_map(b)",
                      0, RANDOM("f32[5, 131, 2]", -1, 1), RANDOM("f32[19, 300]", -1, 1),
                      RANDOM("f32[2, 5]", -1, 1));
}

static void a_window_may_be_too_large_for_local_memory(void **state)
{
    (void)state;
    assert_gpus_agree("box_blur(a, 26) + 1", 0, RANDOM("f64[3, 4, 99]", -1, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_have_the_same_bits_at_every_length),
        cmocka_unit_test(extremes_pass_nan_on),
        cmocka_unit_test(a_softmax_is_one_kernel),
        cmocka_unit_test(stencils_keep_their_borders),
        cmocka_unit_test(a_window_may_be_too_large_for_local_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

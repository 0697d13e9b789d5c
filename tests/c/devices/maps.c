/* How maps walk memory on a GPU: packs and their tails, strides, tiles, tables and counters. */
#include "support/devices.h"

static void every_layout_reaches_the_right_elements(void **state)
{
    (void)state;
    assert_gpus_agree(
        "a[1:, ::-1] * a[:-1, :, 0:1]; a * cast([1, 2, 3], u8); b[:, 1:] + b[:1, :-1];"
        "transpose(b) - c; concat([c, c[:, ::2]], 1);"
        "gather(b, d, 1) + cast(coordinates([37, 9])[..., 1], f32)",
        0, RANDOM("u8[9, 53, 3]", 0, 255), RANDOM("f32[37, 70]", -1, 1),
        RANDOM("f32[70, 37]", -1, 1), RANDOM("i64[9]", -70, 69));
}

static void a_map_may_outgrow_32_bits_and_the_room_for_arguments(void **state)
{
    (void)state;
    static long_text sum;
    append(&sum, "b + slice(range(0, 5000000000, 1), '::1000000000'); 0");
    for (int i = 0; i < 20; i++) {
        append(&sum, " + a[%d:%d, ::-1, :, ::-1, :, ::-1, :, 1:]", i, i + 2);
    }
    assert_gpus_agree(sum.chars, 0, RANDOM("i32[21, 2, 2, 2, 2, 2, 2, 6]", -999, 999),
                      COUNTING("i64[5]"));
}

#define CHANGING_SIZES                                                                     \
    "inputs: {x: {type: u8, shape: [H, W, 3]}}\nparams: {gain: 2}\noutputs: [y]\nnodes:\n" \
    "  y: cast(gaussian_blur(x, 1) * gain, u8)\n"

static void other_sizes_and_params_reuse_the_kernels(void **state)
{
    (void)state;
    FOR_EACH_GPU(device)
    {
        neap_error error;
        neap_pipeline *pipeline = pipeline_for(device, CHANGING_SIZES);
        assert_like_cpu(pipeline, CHANGING_SIZES, 0, RANDOM("u8[20, 30, 3]", 0, 255));
        const uint64_t builds = builds_of(device);
        assert_like_cpu(pipeline, CHANGING_SIZES, 0, RANDOM("u8[67, 301, 3]", 0, 255));
        assert_like_cpu(pipeline, CHANGING_SIZES, 0, RANDOM("u8[2, 2, 3]", 0, 255));
        assert_ok(neap_pipeline_set(pipeline, ITEMS(neap_arg, NAMED("gain", FLOAT(0.5))), &error));
        assert_tensor(RUN_ON(pipeline, TENSOR("u8[5, 4, 3]", 101)).items[0], 0,
                      TENSOR("u8[5, 4, 3]", 50));
        assert_int_equal(builds_of(device), builds);
        neap_pipeline_release(pipeline);
    }
}

static void an_index_out_of_range_fails_that_run_alone(void **state)
{
    (void)state;
    FOR_EACH_GPU(device)
    {
        neap_error error;
        neap_pipeline *pipeline = pipeline_for(
            device,
            "inputs: {i: {type: i32}}\noutputs: [y]\nnodes:\n  y: gather([5.5, 6, 7], i - 9)\n");
        const neap_arg y = TENSOR("f32[5]", 0);
        assert_fails(run_into(pipeline, TENSOR("i32[5]", 9, 9, 9, 9, 50), y, &error),
                     NEAP_ERROR_RANGE, "41");
        assert_int_equal(error.line, 4);

        /* The columns that fill up the last pack hold an index that is out of range too. */
        assert_ok(run_into(pipeline, TENSOR("i32[5]", 9, 11, 6, 8, 10), y, &error));
        assert_tensor(y, 0, TENSOR("f32[5]", 5.5, 7, 5.5, 7, 6));
        neap_pipeline_release(pipeline);
    }
}

static void scans_scatters_and_ranks_keep_their_order(void **state)
{
    (void)state;
    assert_gpus_agree(
        "cum_sum(a, 1); cum_sum(a, 0, exclusive=true, reverse=true);"
        "cum_sum(a, 1, exclusive=true, reverse=true); arg_max(a, 1); arg_min(a, 1); cum_sum(b, 0)",
        0, RANDOM("i32[3, 4200]", -9, 9), TENSOR("f32[70, 2]", 0.1));
    assert_gpus_agree("scatter_elements(a, b, c, 0, add); scatter_elements(d, e, f, 0, add)", 0,
                      RANDOM("f32[5, 3]", -1, 1), RANDOM("i64[300, 3]", -5, 4),
                      RANDOM("f32[300, 3]", -1e4, 1e4), RANDOM("i64[5]", -1e12, 1e12),
                      RANDOM("i64[999]", 0, 4), RANDOM("i64[999]", -1e10, 1e10));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_reaches_the_right_elements),
        cmocka_unit_test(a_map_may_outgrow_32_bits_and_the_room_for_arguments),
        cmocka_unit_test(other_sizes_and_params_reuse_the_kernels),
        cmocka_unit_test(an_index_out_of_range_fails_that_run_alone),
        cmocka_unit_test(scans_scatters_and_ranks_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

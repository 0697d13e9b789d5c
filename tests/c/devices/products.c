/* Products and convolutions on a GPU have the CPU's bits, in every form of their kernels. */
#include "support/device_cases.h"
#include "support/layers.h"

static void matrices_of_every_shape_and_layout(void **state)
{
    (void)state;
    ASSERT_AS_ON_CPU(
        0, "relu(gemm(<f32[250, 37]>, <f32[37, 253]>, <f32[253]>)) + <f32[250, 253]>",
        "gemm(<f32[19, 127]>, <f32[121, 19]>, trans_a=true, trans_b=true)",
        "matmul(<f32[251, 41]>, <f32[41, 13]>)", "matmul(<f32[2, 1, 29, 45]>, <f32[3, 45, 31]>)",
        "matmul(<f32[3, 150]>, <f32[150, 70]>)", "matmul(<f32[70, 150]>, <f32[150]>)",
        "matmul(<f32[5, 1, 40]>, <f32[40, 33]>)",
        "matmul(<f32[3, 9, 40]>[::-1, 1:8:2, ::-1], <f32[40, 33]>)",
        "matmul(<f32[50, 5, 6]>, <f32[50, 6, 7]>)", "gemm(<f32[9, 0]>, <f32[0, 11]>, <f32[11]>)",
        "matmul(<f64[61, 33]>, <f64[33, 59]>)", "matmul(<i32[21, 35]> * 7654321, <i32[35, 19]>)",
        "matmul(<i64[21, 35]> * 76543210123456789, <i64[35, 19]>)",
        "matmul_integer(<u8[2, 17, 70]>, <i8[70, 29]>, <u8[2, 17, 1]>, <i8[29]>)");
}

static void convolutions_of_every_kind(void **state)
{
    (void)state;
    ASSERT_AS_ON_CPU(
        0,
        "relu(conv(<f32[2, 5, 13, 11]>, <f32[21, 5, 3, 2]>, <f32[21]>, pads=[1, 0, 2, 1], "
        "strides=[2, 1], dilations=[1, 3]))",
        "conv(<f32[1, 16, 16, 7]>, <f32[120, 7, 3, 3]>, pads=[1, 1, 1, 1], layout=nhwc)",
        "conv(<f32[3, 12, 31]>, <f32[27, 4, 5]>, <f32[27]>, group=3, pads=[4, 7])",
        "conv(<f32[1, 3, 5, 6, 7]>, <f32[9, 3, 2, 3, 2]>, auto_pad=same_upper, strides=[1, 2, 3])",
        "conv(<f32[2, 9, 7, 10]>, <f32[10, 1, 3, 3]>, <f32[10]>, group=10, pads=[1, 1, 1, 1], "
        "layout=nhwc)",
        "conv(<f64[2, 6, 9, 7]>, <f64[6, 2, 2, 3]>, group=3, strides=[2, 2], pads=[3, 3, 3, 3])",
        "conv(<f32[1, 4, 9, 9]>, <f32[12, 4, 3, 3]> / where(<f32[12, 4, 3, 3]> > 0.95, 0, 1), "
        "pads=[1, 1, 1, 1])",
        "conv(<f32[1, 1, 3]>, <f32[2, 1, 2]>, pads=[1000000000, 1000000000], strides=[1000000000])",
        "conv(<f32[2, 3, 3, 0]>, <f32[4, 0, 3, 3]>, <f32[4]>, layout=nhwc)",
        "conv(<f32[2, 41, 12, 21]>, <f32[13, 41, 1, 1]>)",
        "conv_transpose(<f32[2, 5, 3, 6]>, <f32[6, 7, 1, 1]>, layout=nhwc)",
        "conv_integer(<u8[2, 5, 3, 20]>, <i8[29, 20, 1, 1]>, <u8[]>, <i8[29]>, layout=nhwc)",
        "conv_integer(<u8[2, 18, 7, 9]>, <i8[22, 9, 3, 3]>, <u8[]>, <i8[22]>, group=2, pads=[1, 2, "
        "0, 1])");
}

static void transposed_convolutions_in_phases(void **state)
{
    (void)state;
    ASSERT_AS_ON_CPU(
        0,
        "conv_transpose(<f32[2, 9, 5, 6]>, <f32[9, 11, 4, 3]>, <f32[11]>, strides=[2, 2], pads=[1, "
        "0, 1, 1], output_padding=[1, 0])",
        "conv_transpose(<f32[1, 18, 5, 6]>, <f32[18, 10, 5, 2]>, <f32[20]>, group=2, strides=[4, "
        "3], dilations=[6, 2], pads=[3, 0, 2, 1])",
        "conv_transpose(<f32[2, 6, 7]>, <f32[6, 1, 3]>, group=6, strides=[5], dilations=[2])",
        "conv_transpose(<f32[2, 6, 1]>, <f32[6, 1, 3]>, group=6, strides=[1000], pads=[1, 0])");
}

/* It stays within the kernels of the greatest size, and a row does not depend on the others. */
static void a_range_keeps_its_form(void **state)
{
    (void)state;
    neap_error error;
    const char *text = "inputs: {x: {type: f32, shape: [N, 40]}, w: {type: f32}}\n"
                       "nodes: {y: 'matmul(x, w)'}\noutputs: [y]";
    const neap_spec least[] = {SPEC(NEAP_F32, 1, 40), SPEC(NEAP_F32, 40, 33)};
    const neap_spec most[] = {SPEC(NEAP_F32, 300, 40), least[1]};
    FOR_EACH_GPU(device)
    {
        neap_pipeline *pipeline = pipeline_for(device, text);
        assert_ok(neap_pipeline_prepare_range(pipeline, least, most, NULL, &error));
        const uint64_t builds = builds_of(device);
        for (int64_t rows = 1; rows <= 300; rows = rows * 3 + 1) {
            assert_like_cpu(pipeline, text, 0, random_of(SPEC(NEAP_F32, rows, 40)),
                            random_of(most[1]));
        }
        assert_int_equal(builds_of(device), builds);
        assert_int_equal(stats_of(pipeline).plans, 1);
        neap_pipeline_release(pipeline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(matrices_of_every_shape_and_layout),
                                       cmocka_unit_test(convolutions_of_every_kind),
                                       cmocka_unit_test(transposed_convolutions_in_phases),
                                       cmocka_unit_test(a_range_keeps_its_form)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

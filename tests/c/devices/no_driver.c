/* Where the loader looks first, the drivers' libraries are empty files. */
#include "support/contexts.h"

static void a_driver_that_does_not_load_is_named(void **state)
{
    (void)state;
    neap_error error;
    const neap_device *device;
    neap_context *context = context_with((neap_context_options){.threads = 1});
    static const char *const cases[][2] = {{"cuda", "libcuda.so.1"},
                                           {"cuda:0", "install NVIDIA's driver"},
                                           {"opencl", "libOpenCL.so.1"},
                                           {"opencl:0", "install an OpenCL loader"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_fails(neap_device_find(context, cases[i][0], &device, &error),
                     NEAP_ERROR_UNSUPPORTED, cases[i][1]);
    }
    assert_null(neap_device_at(context, 1));
    neap_pipeline *pipeline = pipeline_on(context, "inputs: {x: {}}\nnodes: {y: -x}\noutputs: [y]");
    const neap_arg y = TENSOR("f32[2]", 0);
    assert_ok(run_into(pipeline, TENSOR("f32[2]", 1, 2), y, &error));
    assert_tensor(y, 0, TENSOR("f32[2]", -1, -2));
    neap_pipeline_release(pipeline);
    neap_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_driver_that_does_not_load_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

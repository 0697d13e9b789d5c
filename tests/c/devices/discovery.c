/* Which devices the drivers offer, and what they say when they have none. */
#include "stand_in/control.h"
#include "support/gpu_runs.h"

#include <string.h>

static void assert_absent(const char *name, const char *words)
{
    neap_error error;
    const neap_device *device;
    neap_context *context = context_for("cpu");
    assert_fails(neap_device_find(context, name, &device, &error), NEAP_ERROR_UNSUPPORTED, words);
    neap_context_release(context);
}

static void assert_device(neap_context *context, const char *name, neap_device expected)
{
    neap_error error;
    const neap_device *device;
    assert_ok(neap_device_find(context, name, &device, &error));
    assert_string_equal(device->name, expected.name);
    assert_string_equal(device->description, expected.description);
    assert_int_equal(device->kind, expected.kind);
    assert_int_equal(device->memory, expected.memory);
    assert_int_equal(device->index, expected.index);
}

static void gpus_come_first_and_listing_opens_none(void **state)
{
    (void)state;
    driver->devices = 2;
    neap_context *context = context_for("cpu");
    const char *gpu = "Stand-in GPU 0";
    assert_device(context, "opencl", (neap_device){"opencl:0", gpu, NEAP_DEVICE_GPU});
    assert_device(context, "opencl:2",
                  (neap_device){"opencl:2", "Stand-in CPU", NEAP_DEVICE_GPU, .index = 2});
    assert_device(context, "gpu", (neap_device){"cuda:0", gpu, NEAP_DEVICE_GPU});
    assert_device(
        context, "cuda-pinned:1",
        (neap_device){"cuda-pinned:1", "Stand-in GPU 1", NEAP_DEVICE_CPU, NEAP_PINNED_MEMORY, 1});
    assert_non_null(neap_device_at(context, 12));
    assert_null(neap_device_at(context, 13));
    assert_int_equal(driver->objects, 0);
    neap_context_release(context);
}

static void opencl_says_what_is_missing(void **state)
{
    (void)state;
    driver->opencl_version = "OpenCL C 1.1 stand-in";
    assert_absent("opencl:0", "compiles OpenCL C 1.2");
    driver->devices = 0;
    assert_absent("opencl:0", "no OpenCL platform has a device");
    driver->platforms = 0;
    assert_absent("opencl:0", "there is no OpenCL platform");
}

static void cuda_says_what_is_missing(void **state)
{
    (void)state;
    driver->architecture = 30;
    assert_absent("cuda:0", "this is sm_30; install an older NVRTC");
    driver->cuda_version = 10020;
    assert_absent("cuda:0", "too new for the driver, which has CUDA 10.2");
    driver->start_code = 803;
    assert_absent("cuda:0", "does not start: CUDA reports an error (803)");
    driver->devices = 0;
    assert_absent("cuda:0", "has no device");
}

static void assert_built_with(const char *device, const char *option)
{
    neap_error error;
    neap_context *context = context_for(device);
    assert_ok(run_text_on_zeros(context, TWO_KERNELS, 10, &error));
    assert_non_null(strstr(driver->options, option));
    neap_context_release(context);
}

static void ptx_is_only_for_a_gpu_newer_than_nvrtc(void **state)
{
    (void)state;
    driver->cuda_version = 12000;
    assert_built_with("cuda:0", "=sm_86 --fmad=false");
    driver->cuda_version = 12080;
    driver->architecture = 120;
    assert_built_with("cuda:0", "=compute_90 --fmad=false");
}

static void opencl_divides_exactly_where_it_can(void **state)
{
    (void)state;
    assert_built_with("opencl:0", "-cl-fp32-correctly-rounded-divide-sqrt");
    assert_built_with("opencl:1", "-cl-std=CL1.2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {STAND_IN_TEST(gpus_come_first_and_listing_opens_none),
                                       STAND_IN_TEST(opencl_says_what_is_missing),
                                       STAND_IN_TEST(cuda_says_what_is_missing),
                                       STAND_IN_TEST(ptx_is_only_for_a_gpu_newer_than_nvrtc),
                                       STAND_IN_TEST(opencl_divides_exactly_where_it_can)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

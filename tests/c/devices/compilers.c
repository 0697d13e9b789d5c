/* With the real drivers: a build that fails, its dump, and a grid that takes several launches. */
#define _POSIX_C_SOURCE 200809L
#include "backends/gpu/driver.h"
#include "base/devices.h"
#include "support/devices.h"
#include "support/gpu_runs.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const np_gpu_calls *real_calls;

static np_gpu *gpu_in(neap_context *context, const char *name)
{
    neap_error error;
    const neap_device *device = NULL;
    assert_ok(neap_device_find(context, name, &device, &error));
    return np_gpu_of(np_device_of(device));
}

static neap_status build_spoilt(np_gpu *gpu, const char *source, void **program, neap_error *error)
{
    char *spoilt = strdup(source);
    strstr(strstr(spoilt, "neap_kernel_1"), "const int thread_x")[0] = 'k';
    const neap_status status = real_calls->build(gpu, spoilt, program, error);
    free(spoilt);
    return status;
}

static void a_failed_build_is_placed_and_its_source_is_saved(void **state)
{
    (void)state;
    neap_error error;
    setenv("NEAP_JIT_DUMP", "dump", 1);
    FOR_EACH_GPU(device)
    {
        neap_context *context;
        const neap_context_options options = {sizeof options, .device = device};
        assert_ok(neap_context_create(&options, &context, &error));
        np_gpu *gpu = gpu_in(context, device);
        np_gpu_calls calls = *(real_calls = gpu->calls);
        calls.build = build_spoilt;
        gpu->calls = &calls;
        assert_fails(run_text_on_zeros(context, TWO_KERNELS, 10, &error), NEAP_ERROR_SYSTEM,
                     "konst");
        assert_string_equal(error.node, "y");
        neap_context_release(context);

        glob_t files;
        static char source[65536];
        assert_int_equal(glob(device[0] == 'c' ? "dump/*.cu" : "dump/*.cl", 0, NULL, &files), 0);
        scratch_load(files.gl_pathv[0], source, sizeof source);
        assert_non_null(strstr(source, "neap_kernel_1"));
        globfree(&files);
    }
}

static void a_large_grid_is_split(void **state)
{
    (void)state;
    static const char text[] = "inputs: {x: {type: i32}}\noutputs: [y]\nnodes: {y: x + 1}";
    FOR_EACH_GPU(device)
    {
        gpu_in(op_context(), device)->most_groups = 3;
        neap_pipeline *pipeline = pipeline_for(device, text);
        assert_like_cpu(pipeline, text, 0, COUNTING("i32[100003]"));
        neap_pipeline_release(pipeline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_build_is_placed_and_its_source_is_saved),
        cmocka_unit_test(a_large_grid_is_split)};
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

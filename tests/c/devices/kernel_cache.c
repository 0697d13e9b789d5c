/* When kernels are built, and for how long they are kept. */
#include "stand_in/control.h"
#include "support/gpu_runs.h"

#include <stdio.h>

/* Each number gives another kernel. */
static const char *numbered_graph(int number)
{
    static char text[256];
    const char *const functions[] = {"sin", "cos", "exp", "tanh", "floor", "sqrt"};
    (void)snprintf(text, sizeof text,
                   "inputs: {x: {type: f32}}\noutputs: [y]\nnodes: {y: %s(%s(%s(x) + x) + x)}",
                   functions[number % 6], functions[number / 6 % 6], functions[number / 36]);
    return text;
}

static void pipelines_and_sizes_share_one_build(void **state)
{
    neap_error error;
    neap_context *context = context_for(*state);
    neap_context *derived = derived_from(context, (neap_derive_options){0});
    assert_ok(run_text_on_zeros(context, TWO_KERNELS, 100, &error));
    assert_ok(run_text_on_zeros(derived, TWO_KERNELS, 104, &error));
    const neap_device *device;
    neap_device_usage usage = {sizeof usage};
    assert_ok(neap_device_find(context, *state, &device, &error));
    neap_device_measure(device, &usage);
    assert_int_equal(usage.builds, 1);
    assert_int_equal(driver->builds, 1);
    neap_context_release(derived);
    neap_context_release(context);
}

static void only_idle_programs_go_and_the_oldest_first(void **state)
{
    enum { GRAPHS = 200 };
    neap_error error;
    neap_context *context = context_for(*state);
    neap_pipeline *held = strict_pipeline(context, TWO_KERNELS);
    assert_ok(run_on_zeros(held, 10, &error));
    for (int i = 0; i < GRAPHS; i++) {
        assert_ok(run_text_on_zeros(context, numbered_graph(i), 10, &error));
        assert_ok(run_text_on_zeros(context, numbered_graph(0), 10, &error));
    }
    assert_in_range(driver->programs, 100, 130);
    assert_ok(run_on_zeros(held, 10, &error));
    assert_int_equal(driver->builds, 1 + GRAPHS);
    assert_ok(run_text_on_zeros(context, numbered_graph(1), 10, &error));
    assert_int_equal(driver->builds, 2 + GRAPHS);
    neap_pipeline_release(held);
    neap_context_release(context);
}

static void a_prepared_range_builds_nothing_more(void **state)
{
    neap_error error;
    neap_context *context = context_for(*state);
    neap_pipeline *pipeline = strict_pipeline(context, TWO_KERNELS);
    assert_ok(neap_pipeline_prepare_range(pipeline, &(neap_spec){NEAP_F32, 1, {1}},
                                          &(neap_spec){NEAP_F32, 1, {5000}}, NULL, &error));
    const long builds = driver->builds;
    const neap_arg x = TENSOR("f32[5000]", 0), y = TENSOR("f32[5000]", 0);
    for (int64_t count = 1; count <= 5000; count += 1 + count / 9) {
        assert_ok(run_into(pipeline, vector_within(x, 0, count, 1), vector_within(y, 0, count, 1),
                           &error));
        assert_int_equal(stats_of(pipeline).allocations, 0);
    }
    assert_int_equal(driver->builds, builds);
    assert_int_equal(stats_of(pipeline).plans, 1);
    neap_pipeline_release(pipeline);
    neap_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {FOR_BOTH_DRIVERS(pipelines_and_sizes_share_one_build),
                                       FOR_BOTH_DRIVERS(only_idle_programs_go_and_the_oldest_first),
                                       FOR_BOTH_DRIVERS(a_prepared_range_builds_nothing_more)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

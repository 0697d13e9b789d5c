/* How the drivers use their libraries, and what becomes of each failure there. */
#include "stand_in/workloads.h"
#include "support/counted_memory.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>

static void a_warm_run_waits_once_and_copies_pinned_memory(void **state)
{
    neap_error error;
    neap_context *context = context_for(*state);
    neap_pipeline *pipeline = strict_pipeline(context, TWO_KERNELS);
    const neap_arg x = RANDOM("f32[1000]", 0, 1), y = TENSOR("f32[1000]", 0);
    assert_ok(run_into(pipeline, x, y, &error));
    const stand_in_state before = *driver;
    assert_ok(neap_pipeline_set_at(pipeline, 0, (neap_arg[]){FLOAT(3)}, &error));
    assert_ok(run_into(pipeline, x, y, &error));
    assert_int_equal(driver->waits, before.waits + 1);
    assert_int_equal(driver->launches, 2 * before.launches);
    assert_int_equal(driver->copies, before.copies + 3);
    assert_int_equal(driver->pageable_copies, before.pageable_copies);
    assert_int_equal(driver->objects, before.objects);
    assert_int_equal(driver->builds, 1);
    assert_int_equal(driver->queues, 1);
    assert_int_equal(stats_of(pipeline).allocations, 0);
    neap_pipeline_release(pipeline);
    neap_context_release(context);
}

static void a_job_in_slices_never_blocks(void **state)
{
    neap_error error;
    neap_context *context = context_for(*state);
    neap_pipeline *pipeline = strict_pipeline(context, TWO_KERNELS);
    const neap_arg x = RANDOM("f32[1000]", 0, 1), y = TENSOR("f32[1000]", 0);
    assert_ok(run_into(pipeline, x, y, &error));
    const long waits = driver->waits;
    for (int run = 0; run < 2; run++) {
        neap_job *job;
        assert_ok(neap_pipeline_begin(pipeline, &x.as.tensor, &y.as.tensor, &job, &error));
        for (bool ended = false; !ended;) {
            assert_ok(neap_job_step(job, 0.001, &ended, &error));
        }
        neap_job_release(job);
    }
    assert_int_equal(driver->waits, waits);
    neap_pipeline_release(pipeline);
    neap_context_release(context);
}

static void tensors_come_back_as_they_went(void **state)
{
    neap_error error;
    neap_context *context = context_for("cpu");
    const bool is_cuda = strcmp(*state, "cuda:0") == 0;
    const char *const route[] = {*state, is_cuda ? "cuda-pinned:0" : "opencl-pinned:0",
                                 is_cuda ? "cuda:1" : "opencl:1", *state, "cpu"};
    driver->devices = 2;
    const neap_arg x = RANDOM("i16[77, 3]", -1000, 1000);
    neap_tensor *tensor = neap_tensor_retain(x.as.tensor);
    for (size_t i = 0; i < sizeof route / sizeof *route; i++) {
        neap_tensor *moved;
        assert_ok(neap_tensor_to(context, tensor, route[i], &moved, &error));
        neap_tensor_release(tensor);
        tensor = moved;
    }
    assert_tensor(neap_arg_tensor(tensor), 0, x);
    neap_tensor_release(tensor);
    neap_context_release(context);
}

static void a_failed_build_shows_the_log_at_its_node(void **state)
{
    neap_error error;
    neap_context *context = context_for(*state);
    neap_pipeline *pipeline = strict_pipeline(context, TWO_KERNELS);
    driver->log = "neap_kernel_1(7): error: 100%s wrong\n";
    assert_fails(run_on_zeros(pipeline, 10, &error), NEAP_ERROR_SYSTEM, "error: 100%s wrong");
    assert_non_null(strstr(error.message, *state));
    assert_string_equal(error.node, "y");
    assert_int_equal(error.line, 6);
    assert_int_equal(run_on_zeros(pipeline, 10, NULL), NEAP_ERROR_SYSTEM);
    driver->log = NULL;
    driver->kernel_threads = 2;
    assert_fails(run_on_zeros(pipeline, 10, &error), NEAP_ERROR_UNSUPPORTED, "groups of 2 threads");
    assert_int_equal(driver->programs, 0);
    driver->kernel_threads = 1024;
    assert_ok(run_on_zeros(pipeline, 10, &error));
    neap_pipeline_release(pipeline);
    neap_context_release(context);
}

static void a_failed_launch_is_placed_at_its_node(void **state)
{
    neap_error error;
    neap_context *context = context_for(*state);
    neap_pipeline *pipeline = strict_pipeline(context, TWO_KERNELS);
    driver->failing = strcmp(*state, "cuda:0") ? "clEnqueueNDRangeKernel" : "cuLaunchKernel";
    assert_fails(run_on_zeros(pipeline, 10, &error), NEAP_ERROR_SYSTEM, "cannot launch a kernel");
    assert_non_null(strstr(error.message, "resources"));
    assert_string_equal(error.node, "s");
    driver->failing = NULL;
    assert_ok(run_on_zeros(pipeline, 10, &error));
    neap_pipeline_release(pipeline);
    neap_context_release(context);
}

static void memory_runs_out_when_it_is_asked_for(void **state)
{
    neap_error error;
    neap_context *context = context_for(*state);
    neap_pipeline *pipeline = strict_pipeline(context, TWO_KERNELS);
    driver->memory = 100000;
    assert_fails(run_on_zeros(pipeline, 30000, &error), NEAP_ERROR_MEMORY, "out of memory on");
    assert_int_equal(driver->launches, 0);
    assert_ok(run_on_zeros(pipeline, 1000, &error));
    neap_pipeline_release(pipeline);
    neap_context_release(context);
}

static neap_graph *two_kernels(neap_context *context)
{
    neap_error error;
    neap_graph *graph = NULL;
    assert_ok(
        neap_graph_parse_yaml(context, TWO_KERNELS, strlen(TWO_KERNELS), "t.yaml", &graph, &error));
    return graph;
}

/* Creates the pipeline unless that has been done, and runs it. */
static neap_status attempt(neap_graph *graph, const char *device, neap_pipeline **pipeline,
                           neap_error *error)
{
    const neap_compile_options options = {sizeof options, .device = device, .fallback = NEAP_OFF};
    const neap_status status =
        *pipeline ? NEAP_OK : neap_pipeline_create(graph, &options, pipeline, error);
    return status ? status : run_on_zeros(*pipeline, 10, error);
}

static void recover_and_release(neap_context *context, neap_graph *graph, const char *device,
                                neap_pipeline *pipeline)
{
    neap_error error;
    assert_ok(attempt(graph, device, &pipeline, &error));
    assert_null(neap_device_absence(context, 0));
    neap_pipeline_release(pipeline);
    neap_graph_release(graph);
    neap_context_release(context);
    assert_int_equal(driver->objects, 0);
}

static void any_call_of_the_driver_may_fail(void **state)
{
    neap_error error;
    long failures = 0;
    for (long turn = 1, calls = 0; calls >= turn - 1; turn++) {
        neap_context *context = context_for("cpu");
        neap_graph *graph = two_kernels(context);
        neap_pipeline *pipeline = NULL;
        driver->calls = 0;
        driver->fails_at = turn;
        if (attempt(graph, *state, &pipeline, &error) != NEAP_OK) {
            failures++;
            assert_non_null(strstr(error.message, *state));
            assert_non_null(strstr(error.message, "cannot"));
        }
        calls = driver->calls;
        driver->fails_at = 0;
        recover_and_release(context, graph, *state, pipeline);
    }
    assert_true(failures >= 15);
}

static void any_allocation_of_the_host_may_fail(void **state)
{
    neap_error error;
    counted_memory memory;
    const neap_context_options options = {.threads = 1, .allocator = counted_memory_open(&memory)};
    for (long turn = 1, calls = 0; calls >= turn - 1; turn++) {
        neap_context *context = context_with(options);
        neap_graph *graph = two_kernels(context);
        neap_pipeline *pipeline = NULL;
        const long start = memory.calls;
        memory.fails_at = start + turn;
        const neap_status status = attempt(graph, *state, &pipeline, &error);
        assert_true(status == NEAP_OK || status == NEAP_ERROR_MEMORY);
        calls = memory.calls - start;
        memory.fails_at = 0;
        recover_and_release(context, graph, *state, pipeline);
        assert_int_equal(memory.live, 0);
    }
}

static void *run_many_sizes(void *pipeline)
{
    for (int i = 0; i < 200; i++) {
        if (run_on_zeros(pipeline, 10 + i % 20, NULL) != NEAP_OK) {
            return NULL;
        }
    }
    return pipeline;
}

static void threads_share_one_queue_and_its_kernels(void **state)
{
    enum { THREADS = 4 };
    neap_context *context = context_for(*state);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, run_many_sizes, strict_pipeline(context, TWO_KERNELS));
    }
    for (int i = 0; i < THREADS; i++) {
        void *pipeline;
        pthread_join(threads[i], &pipeline);
        assert_non_null(pipeline);
        neap_pipeline_release(pipeline);
    }
    assert_int_equal(driver->queues, 1);
    neap_context_release(context);
}

static void the_locale_outlasts_nvrtc(void **state)
{
    (void)state;
    neap_error error;
    if (!setlocale(LC_ALL, "C.UTF-8")) {
        skip();
    }
    driver->resets_locale = true;
    neap_context *context = context_for("cuda:0");
    assert_ok(run_text_on_zeros(context, TWO_KERNELS, 10, &error));
    assert_string_equal(setlocale(LC_ALL, NULL), "C.UTF-8");
    neap_context_release(context);
}

static void has_no_fallback(void **state)
{
    neap_tensor *inputs[MOST_PORTS], *outputs[MOST_PORTS];
    random_inputs(*state, inputs);
    run_workload(*state, "opencl:0", inputs, outputs);
    assert_true(driver->launches > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOR_BOTH_DRIVERS(a_warm_run_waits_once_and_copies_pinned_memory),
        FOR_BOTH_DRIVERS(a_job_in_slices_never_blocks),
        FOR_BOTH_DRIVERS(tensors_come_back_as_they_went),
        FOR_BOTH_DRIVERS(a_failed_build_shows_the_log_at_its_node),
        FOR_BOTH_DRIVERS(a_failed_launch_is_placed_at_its_node),
        FOR_BOTH_DRIVERS(memory_runs_out_when_it_is_asked_for),
        FOR_BOTH_DRIVERS(any_call_of_the_driver_may_fail),
        FOR_BOTH_DRIVERS(any_allocation_of_the_host_may_fail),
        FOR_BOTH_DRIVERS(threads_share_one_queue_and_its_kernels),
        WORKLOADS(has_no_fallback, "u8[480, 640, 3]"),
        WORKLOAD(has_no_fallback, "face detector", "models/face-detector.onnx",
                 "f32[1, 3, 240, 320]"),
        STAND_IN_TEST(the_locale_outlasts_nvrtc)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A tensor on a device has two sides, and a stale one must never pass for the newest. */
#include "lazy/fixture.h"

#include <stdio.h>

#define INPUT "inputs: {x: {type: f32, shape: [N]}}\n"
static const char scaling[] = INPUT "params: {gain: [2]}\nnodes: {y: x * gain}\noutputs: [y]";

/* As the device's own side has it. */
static void assert_on_device(neap_arg tensor, neap_arg doubled)
{
    neap_pipeline *p = on("lazy", scaling);
    neap_tensor *y = NULL;
    neap_error error;
    assert_ok(neap_pipeline_run(p, &tensor.as.tensor, &y, &error));
    assert_tensor(neap_arg_tensor(y), 0, doubled);
    neap_tensor_release(y);
    neap_pipeline_release(p);
}

static void a_read_during_a_job_does_not_hide_its_result(void **state)
{
    (void)state;
    neap_error error;
    for (int is_on_cpu = 0; is_on_cpu < 2; is_on_cpu++) {
        neap_pipeline *p = on(is_on_cpu ? "cpu" : "lazy", scaling);
        neap_arg x = TENSOR("f32[2]", 1, 2), y = moved_to(context, "lazy", TENSOR("f32[2]", 7));
        neap_job *job = NULL;
        assert_ok(neap_pipeline_begin(p, &x.as.tensor, &y.as.tensor, &job, &error));
        assert_on_device(y, TENSOR("f32[2]", 14));
        assert_tensor(y, 0, TENSOR("f32[2]", 7));
        assert_ok(neap_job_wait(job, &error));
        assert_tensor(y, 0, TENSOR("f32[2]", 2, 4));
        assert_on_device(y, TENSOR("f32[2]", 4, 8));
        neap_job_release(job);
        neap_tensor_release(y.as.tensor);
        neap_pipeline_release(p);
    }
}

static void a_run_that_does_nothing_loses_nothing(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = on("cpu", scaling);
    neap_arg x = TENSOR("f32[2]", 1, 2), y = moved_to(context, "lazy", TENSOR("f32[2]", 7, 9));
    assert_fails(run_into(p, TENSOR("f32[3]", 1), y, &error), NEAP_ERROR_SHAPE, "output");
    neap_job *job = NULL;
    assert_ok(neap_pipeline_begin(p, &x.as.tensor, &y.as.tensor, &job, &error));
    neap_job_release(job);
    assert_tensor(y, 0, TENSOR("f32[2]", 7, 9));
    neap_tensor_release(y.as.tensor);
    neap_pipeline_release(p);
}

#define assert_fetch_fails(call)        \
    device.fails_at = device.calls + 1; \
    assert_fails(call, NEAP_ERROR_SYSTEM, "lazy:0: copying failed: the bus is down")

static void a_failed_fetch_is_an_error_and_loses_nothing(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = on("cpu", scaling);
    neap_graph *graph = yaml_graph(scaling);
    neap_arg t = moved_to(context, "lazy", TENSOR("f32[1]", 7));
    neap_tensor *tensor = t.as.tensor;
    neap_profile *profile = NULL;
    const neap_value *value = NULL;
    assert_fetch_fails(neap_tensor_set_float(tensor, 0, 1, &error));
    assert_fetch_fails(neap_pipeline_set_at(p, 0, &t, &error));
    assert_fetch_fails(neap_npy_write(context, "unwritten.npy", tensor, &error));
    assert_int_not_equal(remove("unwritten.npy"), 0);
    assert_fetch_fails(neap_graph_constant(graph, &t, NULL, &value, &error));
    assert_fetch_fails(neap_pipeline_profile(
        p, &(neap_profile_options){sizeof(neap_profile_options), .inputs = &tensor}, &profile,
        &error));
    device.fails_at = device.calls + 1;
    (void)neap_tensor_edit(tensor);
    assert_tensor(t, 0, TENSOR("f32[1]", 7));
    neap_tensor_release(tensor);
    neap_graph_release(graph);
    neap_pipeline_release(p);
}

static void replacing_all_elements_fetches_none(void **state)
{
    (void)state;
    neap_error error;
    neap_arg t = moved_to(context, "lazy", TENSOR("f32[2]", 7, 9));
    device.downloads = 0;
    assert_ok(neap_tensor_copy_in(t.as.tensor, (float[]){1, 2}, &error));
    assert_int_equal(device.downloads, 0);
    assert_on_device(t, TENSOR("f32[2]", 2, 4));
    neap_tensor_release(t.as.tensor);
}

static void a_range_may_have_an_empty_axis_anywhere(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = on("lazy", "inputs: {x: {type: f32, shape: [3, N]}}\noutputs: [y, z]\n"
                                  "nodes: {y: x * x + 1, z: 'matmul(x, transpose(x))'}");
    assert_ok(neap_pipeline_prepare_range(p, &(neap_spec){NEAP_F32, 2, {3, 0}},
                                          &(neap_spec){NEAP_F32, 2, {3, 9}}, NULL, &error));
    assert_tensor(RUN_ON(p, TENSOR("f32[3, 2]", 2)).items[1], 0, TENSOR("f32[3, 3]", 8));
    assert_tensor(RUN_ON(p, TENSOR("f32[3, 0]", 2)).items[1], 0, TENSOR("f32[3, 3]", 0));
    assert_tensor(RUN_ON(p, TENSOR("f32[3, 1]", 2)).items[0], 0, TENSOR("f32[3, 1]", 5));
    neap_pipeline_release(p);
}

/* The sum is too light for the device, unless nothing else is left to do. */
static void state_follows_its_plan_from_side_to_side(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = on("lazy", INPUT "state: {total: {type: f32, shape: [2], next: more}}\n"
                                        "nodes: {more: total + 1, y: 'sin(x[1:])'}\noutputs: [y]");
    static const char *const inputs[] = {"f32[1]", "f32[5]", "f32[1]", "f32[1]", "f32[5]"};
    for (size_t i = 0; i < 5; i++) {
        (void)RUN_ON(p, TENSOR(inputs[i], 0));
        assert_string_equal(partitions_of(p), i % 3 == 1 ? "cpu more y" : "lazy:0 more");
    }
    assert_true(first_state(p) == 5);
    neap_pipeline_release(p);

    p = on("lazy", INPUT "state: {last: {type: f32, shape: [N], init: 1, next: more}}\n"
                         "nodes: {more: last + x, y: last * x}\noutputs: [y]");
    for (int i = 0; i < 3; i++) {
        assert_tensor(RUN_ON(p, TENSOR("f32[2]", 1)).items[0], 0, TENSOR("f32[2]", 1));
        assert_tensor(RUN_ON(p, TENSOR("f32[2]", 1)).items[0], 0, TENSOR("f32[2]", 2));
        assert_tensor(RUN_ON(p, TENSOR("f32[3]", 2)).items[0], 0, TENSOR("f32[3]", 2));
    }
    assert_ok(neap_pipeline_set_state(p, 0, (neap_arg[]){TENSOR("f32[2]", 4, 5)}, &error));
    assert_tensor(RUN_ON(p, TENSOR("f32[2]", 1)).items[0], 0, TENSOR("f32[2]", 4, 5));
    neap_pipeline_release(p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_during_a_job_does_not_hide_its_result),
        cmocka_unit_test(a_run_that_does_nothing_loses_nothing),
        cmocka_unit_test(a_failed_fetch_is_an_error_and_loses_nothing),
        cmocka_unit_test(replacing_all_elements_fetches_none),
        cmocka_unit_test(a_range_may_have_an_empty_axis_anywhere),
        cmocka_unit_test(state_follows_its_plan_from_side_to_side)};
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* Tensors, state, params and constants that stay on a device between runs. */
#include "lazy/fixture.h"
#include "support/advice.h"

#include <string.h>

static const char scaling[] = "inputs: {x: {type: f32, shape: [N]}}\nparams: {gain: 2}\n"
                              "nodes: {y: x * gain}\noutputs: [y]";
static const char summing[] = "inputs: {x: {type: f32, shape: [2]}}\n"
                              "state: {total: {type: f32, shape: [2], init: 10, next: y}}\n"
                              "nodes: {y: total + x, z: total * x}\noutputs: [z]";

/* The copies since the last call. */
static int copies(void)
{
    const int count = device.uploads + device.downloads;
    device.uploads = device.downloads = 0;
    return count;
}

static neap_device_usage usage(void)
{
    neap_device_usage found = {sizeof found};
    const neap_device *about = NULL;
    assert_int_equal(neap_device_find(context, "lazy", &about, NULL), NEAP_OK);
    neap_device_measure(about, &found);
    return found;
}

static void a_tensor_on_a_device_works_like_any_other(void **state)
{
    (void)state;
    neap_error error;
    neap_arg t = moved_to(context, "lazy", vector_within(COUNTING("f32[6]"), 1, 3, 2));
    assert_string_equal(neap_tensor_device(t.as.tensor), "lazy:0");
    neap_arg same = moved_to(context, "lazy:0", t);
    assert_ptr_equal(same.as.tensor, t.as.tensor);
    assert_ok(neap_tensor_set_float(t.as.tensor, 1, 7, &error));
    neap_pipeline *there = on("lazy", scaling), *here = pipeline_on(context, scaling);
    neap_tensor *y = NULL;
    assert_ok(neap_pipeline_run(there, &t.as.tensor, &y, &error));
    assert_string_equal(neap_tensor_device(y), "lazy:0");
    assert_ok(neap_pipeline_run(here, &y, &t.as.tensor, &error));
    assert_ok(neap_pipeline_run(there, &t.as.tensor, &y, &error));
    neap_arg back = moved_to(context, "cpu", neap_arg_tensor(y));
    assert_string_equal(neap_tensor_device(back.as.tensor), "cpu");
    assert_tensor(back, 0, TENSOR("f32[3]", 8, 56, 40));
    char text[NEAP_TENSOR_TEXT];
    assert_string_equal(neap_tensor_format(y, text, sizeof text), "f32[3] [8, 56, 40]");
    assert_fails(neap_tensor_rewrap(y, neap_tensor_spec(y), text, NULL, &error),
                 NEAP_ERROR_ARGUMENT, "wrap");
    neap_tensor *all[] = {t.as.tensor, same.as.tensor, y, back.as.tensor};
    for (size_t i = 0; i < 4; i++) {
        neap_tensor_release(all[i]);
    }
    neap_pipeline_release(there);
    neap_pipeline_release(here);
}

static void resident_runs_copy_and_allocate_nothing(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = on("lazy", scaling);
    neap_arg x = moved_to(context, "lazy", TENSOR("f32[2]", 1, 3));
    assert_ok(run_into(p, x, x, &error));
    const uint64_t allocations = usage().allocations;
    (void)copies();
    device.waits = 0;
    for (int i = 0; i < 9; i++) {
        assert_ok(run_into(p, x, x, &error));
    }
    assert_int_equal(copies(), 0);
    assert_int_equal(device.waits, 9);
    assert_int_equal(usage().allocations, allocations);
    assert_int_equal(stats_of(p).allocations + stats_of(p).transfers, 0);
    assert_not_advised(p);

    assert_ok(neap_pipeline_set_at(p, 0, (neap_arg[]){FLOAT(0.5)}, &error));
    const uint64_t builds = usage().builds;
    assert_ok(run_into(p, x, x, &error));
    assert_int_equal(copies(), 1);
    assert_int_equal(usage().builds, builds);
    assert_tensor(x, 0, TENSOR("f32[2]", 512, 1536));
    assert_int_equal(copies(), 1);
    neap_tensor_release(x.as.tensor);
    neap_pipeline_release(p);
}

static void the_pool_serves_new_outputs(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = on("lazy", scaling);
    neap_tensor *x = NULL;
    assert_ok(
        neap_tensor_create_on(context, "lazy", &(neap_spec){NEAP_F32, 1, {5000}}, &x, &error));
    uint64_t allocations = 0;
    for (int i = 0; i < 5; i++) {
        neap_tensor *y = NULL;
        assert_ok(neap_pipeline_run(p, &x, &y, &error));
        assert_tensor(neap_arg_tensor(y), 0, TENSOR("f32[5000]", 0));
        neap_tensor_release(y);
        allocations = i ? allocations : usage().allocations;
    }
    assert_int_equal(usage().allocations, allocations);
    neap_tensor_release(x);
    neap_pipeline_release(p);
    assert_int_equal(usage().used_bytes, 0);
    assert_true(usage().pooled_bytes >= 40000);
}

static void state_stays_until_it_is_asked_for(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = on("lazy", summing);
    neap_arg x = moved_to(context, "lazy", TENSOR("f32[2]", 1, 2));
    neap_arg z = moved_to(context, "lazy", TENSOR("f32[2]", 0));
    assert_ok(run_into(p, x, z, &error));
    (void)copies();
    assert_ok(run_into(p, x, z, &error));
    assert_ok(run_into(p, x, z, &error));
    assert_int_equal(copies(), 0);
    char snapshot[256];
    size_t size;
    assert_ok(neap_pipeline_snapshot(p, snapshot, sizeof snapshot, &size, &error));
    assert_ok(run_into(p, x, z, &error));
    assert_true(first_state(p) == 14);

    assert_ok(run_into(p, x, z, &error));
    assert_ok(neap_pipeline_restore(p, snapshot, size, &error));
    assert_ok(run_into(p, x, z, &error));
    assert_tensor(z, 0, TENSOR("f32[2]", 13, 32));
    assert_ok(neap_pipeline_set_state(p, 0, (neap_arg[]){FLOAT(100)}, &error));
    assert_ok(run_into(p, x, z, &error));
    neap_graph *graph = yaml_graph(summing);
    assert_ok(neap_pipeline_reload(p, graph, &error));
    assert_ok(run_into(p, x, z, &error));
    assert_tensor(z, 0, TENSOR("f32[2]", 101, 204));
    assert_string_equal(stats_of(p).device, "lazy:0");
    assert_ok(neap_pipeline_reset(p, &error));
    assert_ok(run_into(p, x, z, &error));
    assert_true(first_state(p) == 11);
    neap_graph_release(graph);
    neap_tensor_release(x.as.tensor);
    neap_tensor_release(z.as.tensor);
    neap_pipeline_release(p);
}

static void a_range_runs_every_size_on_what_was_prepared(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = on("lazy", scaling);
    assert_ok(neap_pipeline_prepare_range(p, &(neap_spec){NEAP_F32, 1, {0}},
                                          &(neap_spec){NEAP_F32, 1, {3000}}, NULL, &error));
    const neap_device_usage before = usage();
    const neap_arg x = COUNTING("f32[3000]"), y = TENSOR("f32[3000]", -1);
    for (int64_t size = 1; size < 3000; size = 3 * size + 1) {
        assert_ok(run_into(p, vector_within(x, 0, size, 1), vector_within(y, 0, size, 1), &error));
        assert_true(element_at(y, size - 1) == 2.0 * (double)(size - 1) &&
                    element_at(y, size) == -1);
        assert_int_equal(stats_of(p).allocations, 0);
    }
    assert_int_equal(usage().allocations, before.allocations);
    assert_int_equal(usage().builds, before.builds);
    neap_pipeline_release(p);
}

static void plans_share_large_constants(void **state)
{
    (void)state;
    neap_pipeline *p =
        on("lazy", "inputs: {x: {type: f32, shape: [N, 256]}}\noutputs: [y]\nnodes:\n"
                   "  y: matmul(x, w)\n  w: cast(reshape(range(0, 16384), [256, 64]), f32)");
    (void)RUN_ON(p, TENSOR("f32[1, 256]", 1));
    const size_t used = usage().used_bytes;
    assert_true(used >= 65536);
    assert_true(element_at(RUN_ON(p, TENSOR("f32[2, 256]", 1)).items[0], 64) == 64 * 255 * 128);
    assert_true(usage().used_bytes < used + 65536);
    neap_pipeline_release(p);
}

static void a_job_does_not_wait_past_its_step(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = on("lazy", summing);
    neap_tensor *x = TENSOR("f32[2]", 1, 2).as.tensor, *z = NULL;
    for (int cancels = 0; cancels < 2; cancels++) {
        neap_job *job = NULL;
        assert_ok(neap_pipeline_begin(p, &x, &z, &job, &error));
        device.busy_polls = 20;
        bool ended = false;
        while (!ended && !(cancels && device.busy_polls < 10)) {
            const int polls = device.busy_polls;
            assert_ok(neap_job_step(job, 0, &ended, &error));
            assert_true(polls - device.busy_polls <= 1);
        }
        if (!cancels) {
            assert_tensor(neap_arg_tensor(neap_job_output(job, 0)), 0, TENSOR("f32[2]", 10, 20));
        }
        neap_job_release(job);
        assert_null(device.first);
        assert_true(first_state(p) == 11);
    }
    neap_pipeline_release(p);
}

static void an_immediate_operation_runs_where_its_operand_is(void **state)
{
    (void)state;
    neap_error error;
    neap_immediate *immediate = NULL;
    const neap_operation *add = NULL;
    assert_ok(neap_immediate_create(context, &immediate, &error));
    assert_ok(neap_operation_find("add", &add, &error));
    const neap_arg here = TENSOR("f32[2]", 1, 2), there = moved_to(context, "lazy", here);
    const neap_arg operands[] = {here, there};
    for (int i = 0; i < 2; i++) {
        neap_tensors results;
        assert_ok(neap_immediate_run(immediate, add, (neap_arg[]){here, operands[i]}, 2, &results,
                                     &error));
        assert_string_equal(neap_tensor_device(results.items[0]), i ? "lazy:0" : "cpu");
        assert_tensor(neap_arg_tensor(results.items[0]), 0, TENSOR("f32[2]", 2, 4));
    }
    neap_tensor_release(there.as.tensor);
    neap_immediate_release(immediate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tensor_on_a_device_works_like_any_other),
        cmocka_unit_test(resident_runs_copy_and_allocate_nothing),
        cmocka_unit_test(the_pool_serves_new_outputs),
        cmocka_unit_test(state_stays_until_it_is_asked_for),
        cmocka_unit_test(a_range_runs_every_size_on_what_was_prepared),
        cmocka_unit_test(plans_share_large_constants),
        cmocka_unit_test(a_job_does_not_wait_past_its_step),
        cmocka_unit_test(an_immediate_operation_runs_where_its_operand_is)};
    return cmocka_run_group_tests(tests, open_device, close_device);
}

#include "support/contexts.h"
#include "support/counted_memory.h"
#include "support/scheduler.h"

#include <math.h>
#include <sched.h>

/* A band, a product, a scan, a row step and a reduction, with a count of the runs. */
static const char mixed[] =
    "inputs: {x: {type: f32, shape: [N, N]}}\nparams: {gain: 1}\n"
    "state: {runs: {type: i32, shape: [], init: 0, next: more}}\n"
    "nodes:\n  more: runs + 1\n  soft: box_blur(gaussian_blur(x, 2) * gain, 3)\n"
    "  rows: softmax(cum_sum(matmul(soft, x), 0))\n  y: rows - mean(rows)\noutputs: [y]\n";

static neap_arg x, expected;

static int make_input(void **state)
{
    (void)state;
    x = RANDOM("f32[200, 200]", -1, 1);
    neap_pipeline *p = PIPELINE(mixed);
    expected = RUN_ON(p, x).items[0];
    neap_pipeline_release(p);
    return 0;
}

static neap_job *job_on(neap_pipeline *p, bool in_background)
{
    neap_error error;
    neap_job *job = NULL;
    assert_ok((in_background ? neap_pipeline_start : neap_pipeline_begin)(p, &x.as.tensor, NULL,
                                                                          &job, &error));
    return job;
}

static void assert_gives_expected(neap_job *job)
{
    assert_non_null(neap_job_output(job, 0));
    assert_null(neap_job_output(job, 1));
    assert_tensor(neap_arg_tensor(neap_job_output(job, 0)), 0, expected);
    neap_job_release(job);
}

static int step_to_end(neap_job *job)
{
    neap_error error;
    int steps = 0;
    for (bool ended = false; !ended; steps++) {
        assert_null(neap_job_output(job, 0));
        assert_ok(neap_job_step(job, 0, &ended, &error));
    }
    return steps;
}

static void every_way_of_running_gives_the_same_bits(void **state)
{
    (void)state;
    neap_error error;
    for (int i = 0; i < 2 * SCHEDULING_COUNT; i++) {
        test_scheduler s;
        neap_pipeline *p =
            pipeline_in((neap_context_options){.threads = i % 2 ? 3 : 1,
                                               .scheduler = scheduler_open(&s, i / 2)},
                        mixed);
        assert_tensor(RUN_ON(p, x).items[0], 0, expected);

        neap_job *job = job_on(p, false);
        int steps = step_to_end(job);
        assert_true(i % 2 || steps > (int)stats_of(p).steps);
        assert_gives_expected(job);

        job = job_on(p, true);
        assert_ok(neap_job_wait(job, &error));
        assert_gives_expected(job);

        job = job_on(p, true);
        scheduler_drain(&s);
        for (bool ended = false; !ended; sched_yield()) {
            assert_ok(neap_job_done(job, &ended, &error));
        }
        assert_gives_expected(job);
        assert_true(first_state(p) == 4);
        neap_pipeline_release(p);
        scheduler_drain(&s);
        assert_true((s.submitted > 0) == (s.mode != NO_SCHEDULER));
    }
}

static void a_begun_job_runs_only_when_asked(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE(mixed);
    neap_job *job = job_on(p, false);
    bool ended = true;
    for (int i = 0; i < 1000; i++) {
        assert_ok(neap_job_done(job, &ended, &error));
        assert_false(ended);
    }
    assert_ok(neap_pipeline_set(p, ITEMS(neap_arg, NAMED("gain", INT(5))), &error));
    assert_fails(neap_job_step(job, -1, NULL, &error), NEAP_ERROR_ARGUMENT, "milliseconds");
    assert_fails(neap_job_step(job, NAN, NULL, &error), NEAP_ERROR_ARGUMENT, "milliseconds");
    assert_ok(neap_job_step(job, INFINITY, &ended, &error));
    assert_true(ended);
    neap_job_cancel(job);
    assert_ok(neap_job_wait(job, &error));
    assert_gives_expected(job);
    neap_pipeline_release(p);
}

static void a_cancelled_job_leaves_the_state_and_frees_the_pipeline(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = pipeline_in((neap_context_options){.threads = 2}, mixed);
    for (int steps = 0; steps < 6; steps++) {
        neap_job *job = job_on(p, steps % 2);
        for (int i = 0; steps % 2 == 0 && i < steps; i++) {
            assert_ok(neap_job_step(job, 0, NULL, &error));
        }
        neap_job *second = NULL;
        assert_fails(neap_pipeline_start(p, &x.as.tensor, NULL, &second, &error), NEAP_ERROR_BUSY,
                     "running");
        assert_fails(run_into(p, x, expected, &error), NEAP_ERROR_BUSY, "running");
        assert_true(first_state(p) == 0);
        assert_int_equal(stats_of(p).runs, 0);
        neap_job_cancel(job);
        bool ended = false;
        assert_fails(neap_job_done(job, &ended, &error), NEAP_ERROR_CANCELLED, "cancelled");
        assert_true(ended);
        assert_null(neap_job_output(job, 0));
        assert_true(first_state(p) == 0);
        neap_job_release(job);
    }
    assert_tensor(RUN_ON(p, x).items[0], 0, expected);
    neap_pipeline_release(p);
}

static void a_failing_job_keeps_its_error(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE("inputs: {i: {type: i32}}\nconstants: {t: [5, 0, 1]}\n"
                                "state: {runs: {type: i32, shape: [], init: 0, next: more}}\n"
                                "nodes: {more: runs + 1, y: 'gather(t, i)'}\noutputs: [y]\n");
    neap_job *job = NULL;
    assert_fails(neap_pipeline_start(p, NULL, NULL, &job, &error), NEAP_ERROR_ARGUMENT, "missing");
    assert_fails(neap_pipeline_begin(p, &x.as.tensor, NULL, &job, &error), NEAP_ERROR_TYPE, "i32");
    assert_null(job);
    neap_arg outside = TENSOR("i32[2]", 1, 3);
    assert_ok(neap_pipeline_start(p, &outside.as.tensor, NULL, &job, &error));
    assert_fails(neap_job_wait(job, &error), NEAP_ERROR_RANGE, "node 'y'");
    assert_fails(neap_job_step(job, 1, NULL, &error), NEAP_ERROR_RANGE, "node 'y'");
    neap_job_release(job);
    assert_true(first_state(p) == 0);
    neap_pipeline_release(p);
}

static void a_job_outlives_what_it_was_made_from(void **state)
{
    (void)state;
    neap_error error;
    for (int i = 0; i < 2 * SCHEDULING_COUNT; i++) {
        test_scheduler s;
        counted_memory memory;
        neap_pipeline *p =
            pipeline_in((neap_context_options){.threads = 2,
                                               .allocator = counted_memory_open(&memory),
                                               .scheduler = scheduler_open(&s, i / 2)},
                        mixed);
        neap_tensor *input = NULL;
        assert_ok(neap_tensor_create(neap_pipeline_context(p), neap_tensor_spec(x.as.tensor),
                                     &input, &error));
        assert_ok(neap_tensor_copy_in(input, neap_tensor_data(x.as.tensor), &error));
        neap_job *job = NULL;
        assert_ok(neap_pipeline_start(p, &input, NULL, &job, &error));
        neap_tensor_release(input);
        neap_pipeline_release(p);
        if (i % 2) {
            assert_ok(neap_job_wait(job, &error));
            assert_gives_expected(job);
        } else {
            neap_job_release(job);
        }
        scheduler_drain(&s);
        assert_int_equal(memory.live, 0);
    }
}

static void jobs_take_turns_on_one_thread(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context = context_with((neap_context_options){.threads = 1});
    neap_pipeline *endless = pipeline_on(context, ENDLESS_GRAPH);
    neap_pipeline *brief = pipeline_on(context, mixed);
    neap_job *first = job_on(endless, true);
    neap_job *second = job_on(brief, true);
    for (bool ended = false; !ended; sched_yield()) {
        assert_ok(neap_job_done(second, &ended, &error));
    }
    assert_gives_expected(second);
    neap_job_release(first);
    neap_pipeline_release(brief);
    neap_pipeline_release(endless);
    neap_context_release(context);
}

/* Strips of a band that warms up, and lanes of a reduction down columns. */
static void long_tasks_pause_within(void **state)
{
    (void)state;
    neap_error error;
    neap_arg wide = RANDOM("f32[150, 2500]", -1, 1);
    for (int threads = 1; threads <= 3; threads += 2) {
        neap_pipeline *p = pipeline_in((neap_context_options){.threads = threads},
                                       "inputs: {x: {}}\nnodes: {y: 'sum(erode(exp(gaussian_blur(x "
                                       "* x, 4)), 3), 0)'}\noutputs: [y]");
        neap_job *job = NULL;
        assert_ok(neap_pipeline_begin(p, &wide.as.tensor, NULL, &job, &error));
        int steps = step_to_end(job);
        assert_true(threads > 1 || steps > 150);
        assert_tensor(neap_arg_tensor(neap_job_output(job, 0)), 0, RUN_ON(p, wide).items[0]);
        neap_job_release(job);
        neap_pipeline_release(p);
    }
}

static neap_tensor *spaced(neap_arg backing, const neap_spec *spec, const int64_t *strides)
{
    neap_error error;
    neap_tensor *view = NULL;
    assert_ok(neap_tensor_wrap(op_context(), spec, neap_tensor_edit(backing.as.tensor),
                               &(neap_wrap_options){sizeof(neap_wrap_options), strides}, &view,
                               &error));
    return adopt_tensor(view).as.tensor;
}

static void strided_buffers_are_copied_in_slices(void **state)
{
    (void)state;
    static const neap_spec specs[] = {{NEAP_F32, 1, {50001}},
                                      {NEAP_F32, 2, {17001, 3}},
                                      {NEAP_F32, 3, {2, 3, 9001}},
                                      {NEAP_F32, 4, {3, 7, 500, 5}}};
    neap_error error;
    neap_pipeline *p = PIPELINE("inputs: {x: {type: f32}}\nnodes: {y: x + 1}\noutputs: [y]\n");
    for (const neap_spec *spec = specs; spec != specs + 4; spec++) {
        int64_t strides[NEAP_MAX_RANK] = {8};
        for (int axis = 1; axis < spec->rank; axis++) {
            strides[axis] = strides[axis - 1] * spec->shape[axis - 1];
        }
        neap_arg target = TENSOR("f32[110000]", -1);
        neap_tensor *from = spaced(COUNTING("f32[110000]"), spec, strides);
        neap_tensor *to = spaced(target, spec, strides);
        neap_job *job = NULL;
        assert_ok(neap_pipeline_begin(p, &from, &to, &job, &error));
        assert_true(step_to_end(job) > 12);
        assert_ptr_equal(neap_job_output(job, 0), to);
        neap_job_release(job);
        const float *got = neap_tensor_data(target.as.tensor);
        for (int i = 0; i < 110000; i++) {
            assert_true(got[i] == (i % 2 == 0 && i / 2 < neap_tensor_count(to) ? i + 1 : -1));
        }
    }
    neap_pipeline_release(p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_running_gives_the_same_bits),
        cmocka_unit_test(a_begun_job_runs_only_when_asked),
        cmocka_unit_test(a_cancelled_job_leaves_the_state_and_frees_the_pipeline),
        cmocka_unit_test(a_failing_job_keeps_its_error),
        cmocka_unit_test(a_job_outlives_what_it_was_made_from),
        cmocka_unit_test(jobs_take_turns_on_one_thread),
        cmocka_unit_test(long_tasks_pause_within),
        cmocka_unit_test(strided_buffers_are_copied_in_slices),
    };
    return cmocka_run_group_tests(tests, make_input, NULL);
}

#include "support/contexts.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

/* The operation `probe` copies its operand, after doing what the test wants. */
typedef struct probe {
    neap_status (*act)(struct probe *probe, neap_error *error);
    int calls, releases;
    pthread_t thread;
    neap_tensor *kept;
    neap_pipeline *pipeline;
    neap_job *job;
    neap_immediate *immediate;
    const neap_operation *operation;
    bool keeps;
} probe;

static neap_status run_probe(const neap_call *call, neap_tensor *const *operands,
                             neap_tensor *const *results, neap_error *error)
{
    probe *p = call->user;
    p->calls++;
    p->thread = pthread_self();
    p->operation = call->operation;
    if (p->keeps && !p->kept) {
        p->kept = neap_tensor_retain(operands[0]);
    }
    neap_status status = p->act ? p->act(p, error) : NEAP_OK;
    return status ? status : neap_tensor_copy_in(results[0], neap_tensor_data(operands[0]), error);
}

static void release_probe(void *user)
{
    ((probe *)user)->releases++;
}

static neap_context *probing(neap_context *parent, probe *p)
{
    neap_context *context = derived_from(parent, (neap_derive_options){0});
    define_on(context, (neap_definition){.name = "probe",
                                         PARAMETERS({"x"}),
                                         .run = run_probe,
                                         .on_caller = true,
                                         .keeps_tensors = p->keeps,
                                         .user = p,
                                         .release = release_probe});
    return context;
}

static neap_pipeline *probe_pipeline(neap_context *parent, probe *p)
{
    neap_context *context = probing(parent, p);
    p->pipeline = pipeline_on(
        context, "inputs: {x: {}}\nstate: {runs: {type: i32, shape: [], init: 0, next: more}}\n"
                 "outputs: [y]\nnodes:\n  more: runs + 1\n"
                 "  y: probe(x + 1) * 2\n");
    neap_context_release(context);
    return p->pipeline;
}

static void an_operation_belongs_to_its_context(void **state)
{
    neap_error error;
    probe first = {0};
    probe second = {0};
    neap_context *context = probing(*state, &first);
    const neap_operation *found = NULL;
    assert_fails(neap_context_operation_find(*state, "probe", &found, &error), NEAP_ERROR_NAME,
                 "probe");
    const char *text = "nodes: {y: probe(1.5) + probe(1.5)}\noutputs: [y]";
    neap_graph *inner = NULL;
    assert_ok(neap_graph_parse_yaml(context, text, strlen(text), NULL, &inner, &error));
    define_on(context, (neap_definition){.name = "probe",
                                         PARAMETERS({"x"}),
                                         .run = run_probe,
                                         .replaces = true,
                                         .user = &second});
    found = neap_context_operation_at(context, neap_operation_count());
    assert_string_equal(neap_operation_family(found), "own");
    assert_null(neap_context_operation_at(context, neap_operation_count() + 1));

    neap_graph *outer = NULL;
    neap_values results;
    assert_ok(neap_graph_create(*state, &outer, &error));
    assert_ok(neap_graph_call(outer, inner, NULL, 0, NULL, &results, &error));
    assert_ok(neap_graph_output(outer, "y", results.items[0], NULL, &error));
    neap_graph_release(inner);
    neap_context_release(context);
    neap_pipeline *p = NULL;
    assert_ok(neap_pipeline_create(outer, NULL, &p, &error));
    neap_graph_release(outer);
    run_on(p, NULL, 0);
    assert_tensor(run_on(p, NULL, 0).items[0], 0, TENSOR("f32[]", 3));
    assert_true(first.calls == 4 && second.calls == 0 && first.releases == 0);
    neap_pipeline_release(p);
    assert_int_equal(first.releases, 1);
}

static void a_background_job_leaves_the_callback_to_its_caller(void **state)
{
    neap_error error;
    probe p = {.keeps = true};
    neap_arg x = COUNTING("f32[3]");
    assert_ok(neap_pipeline_start(probe_pipeline(*state, &p), &x.as.tensor, NULL, &p.job, &error));
    for (bool ended = false; !ended; sched_yield()) {
        assert_ok(neap_job_done(p.job, &ended, &error));
    }
    assert_true(p.calls == 1 && pthread_equal(p.thread, pthread_self()));
    assert_tensor(neap_arg_tensor(neap_job_output(p.job, 0)), 0, TENSOR("f32[3]", 2, 4, 6));
    neap_job_release(p.job);
    RUN_ON(p.pipeline, TENSOR("f32[3]", 9));
    neap_pipeline_release(p.pipeline);
    assert_tensor(neap_arg_tensor(p.kept), 0, TENSOR("f32[3]", 1, 2, 3));
    neap_tensor_release(p.kept);
}

static neap_status run_again(probe *p, neap_error *error)
{
    return run_into(p->pipeline, TENSOR("f32[]", 0), TENSOR("f32[]", 0), error);
}

static neap_status fail_oddly(probe *p, neap_error *error)
{
    (void)p, (void)error;
    return (neap_status)-7;
}

static neap_status wait_for_itself(probe *p, neap_error *error)
{
    return neap_job_wait(p->job, error);
}

static neap_status release_everything(probe *p, neap_error *error)
{
    (void)error;
    neap_job_release(p->job);
    neap_pipeline_release(p->pipeline);
    neap_immediate_release(p->immediate);
    return NEAP_OK;
}

static void a_failing_callback_leaves_the_state(void **state)
{
    neap_error error;
    probe p = {run_again};
    neap_arg x = TENSOR("f32[]", 1);
    assert_fails(run_into(probe_pipeline(*state, &p), x, x, &error), NEAP_ERROR_BUSY,
                 "t.yaml:6:6: node 'y': probe: the pipeline is running");
    p.act = fail_oddly;
    assert_fails(run_into(p.pipeline, x, x, &error), NEAP_ERROR_CALLBACK, "its callback failed");
    p.act = wait_for_itself;
    assert_ok(neap_pipeline_start(p.pipeline, &x.as.tensor, NULL, &p.job, &error));
    assert_fails(neap_job_wait(p.job, &error), NEAP_ERROR_BUSY, "own callback");
    neap_job_release(p.job);
    assert_true(first_state(p.pipeline) == 0);
    neap_pipeline_release(p.pipeline);
}

static void a_callback_may_release_what_runs_it(void **state)
{
    neap_error error;
    neap_arg x = TENSOR("f32[]", 1);
    probe p = {release_everything};
    assert_ok(run_into(probe_pipeline(*state, &p), x, x, &error));
    assert_true(element_at(x, 0) == 4 && p.releases == 1);
    assert_ok(neap_pipeline_start(probe_pipeline(*state, &p), &x.as.tensor, NULL, &p.job, &error));
    assert_fails(neap_job_wait(p.job, &error), NEAP_ERROR_CANCELLED, "cancelled");
    assert_int_equal(p.releases, 2);
}

static neap_status call_itself(probe *p, neap_error *error)
{
    neap_tensors results;
    neap_arg x = TENSOR("f32[]", 1);
    return p->calls == 3 ? NEAP_OK
                         : neap_immediate_run(p->immediate, p->operation, &x, 1, &results, error);
}

static void immediate_calls_nest(void **state)
{
    neap_error error;
    probe p = {call_itself};
    neap_context *context = probing(*state, &p);
    assert_ok(neap_immediate_create(context, &p.immediate, &error));
    const neap_operation *operation = NULL;
    neap_tensors results;
    neap_arg args[] = {TENSOR("f32[2]", 1, 2)};
    assert_ok(neap_context_operation_find(context, "probe", &operation, &error));
    assert_ok(neap_immediate_run(p.immediate, operation, args, 1, &results, &error));
    assert_tensor(neap_arg_tensor(results.items[0]), 0, args[0]);
    assert_fails(neap_immediate_run(p.immediate, operation, args, 1, &results, &error),
                 NEAP_ERROR_LIMIT, "nest deeper");
    p.act = release_everything;
    neap_context_release(context);
    assert_fails(neap_immediate_run(p.immediate, operation, args, 1, &results, &error),
                 NEAP_ERROR_CANCELLED, "released");
    assert_int_equal(p.releases, 1);
}

static int enter(void **state)
{
    *state = op_context();
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_operation_belongs_to_its_context),
        cmocka_unit_test(a_background_job_leaves_the_callback_to_its_caller),
        cmocka_unit_test(a_failing_callback_leaves_the_state),
        cmocka_unit_test(a_callback_may_release_what_runs_it),
        cmocka_unit_test(immediate_calls_nest),
    };
    return cmocka_run_group_tests(tests, enter, NULL);
}

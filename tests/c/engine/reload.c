#include "support/contexts.h"
#include "support/counted_memory.h"

#include <pthread.h>

static neap_status reload(neap_pipeline *p, const char *text, neap_error *error)
{
    neap_graph *graph = yaml_graph(text);
    neap_status status = neap_pipeline_reload(p, graph, error);
    neap_graph_release(graph);
    return status;
}

static void what_is_unchanged_is_kept(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p =
        PIPELINE("params: {same: 1, retyped: 1, limited: 1, gone: 1}\n"
                 "state: {kept: {next: kept + 1}, grown: {next: grown + 1}}\noutputs: [kept]\n");
    assert_ok(neap_pipeline_set(
        p,
        ITEMS(neap_arg, NAMED("same", INT(5)), NAMED("retyped", INT(5)), NAMED("limited", INT(5))),
        &error));
    run_on(p, NULL, 0);
    assert_ok(
        reload(p,
               "params: {added: 2, limited: {default: 2, max: 3}, same: 2,\n"
               "         retyped: {type: i32, default: 2}}\n"
               "state: {grown: {shape: [1], init: 7, next: grown}, kept: {init: 7, next: kept}}\n"
               "outputs: [added, limited, same, retyped, grown, kept]\n",
               &error));
    op_results results = run_on(p, NULL, 0);
    static const double expected[] = {2, 2, 5, 2, 7, 1};
    for (int i = 0; i < 6; i++) {
        assert_true(element_at(results.items[i], 0) == expected[i]);
    }
    assert_int_equal(stats_of(p).runs, 2);
    neap_pipeline_release(p);
}

static void operations_keep_their_state_by_name(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE("inputs: {x: {type: f32, shape: [1]}}\noutputs: [a, b]\n"
                                "nodes: {a: 'delay(x, frames=1)', b: 'delay(x * 2, frames=1)'}\n");
    RUN_ON(p, TENSOR("f32[1]", 3));
    assert_ok(reload(p,
                     "inputs: {x: {type: f32, shape: [1]}}\noutputs: [b, c]\n"
                     "nodes: {c: 'delay(x, frames=1)', b: 'delay(x * 9, frames=1)'}\n",
                     &error));
    op_results results = RUN_ON(p, TENSOR("f32[1]", 0));
    assert_tensor(results.items[0], 0, TENSOR("f32[1]", 6));
    assert_tensor(results.items[1], 0, TENSOR("f32[1]", 0));
    neap_pipeline_release(p);
}

/* Each output is a delay of one of the inputs, which `order` lists. All have one name, or none. */
static neap_graph *delays(const char *order, const char *name)
{
    neap_error error;
    neap_graph *g = yaml_graph("inputs: {a: {type: f32}, b: {type: f32}, c: {type: f32}}\n"
                               "outputs: {given: a}\n");
    for (; *order; order++) {
        const neap_port *input = neap_graph_port(g, NEAP_INPUTS, (size_t)(*order - 'a'));
        neap_values results;
        assert_ok(neap_graph_add(
            g, "delay", ITEMS(neap_arg, neap_arg_value(input->value), NAMED("frames", INT(1))),
            &(neap_site){.node = name}, &results, &error));
        assert_ok(neap_graph_output(g, input->name, results.items[0], NULL, &error));
    }
    return g;
}

static void assert_delays_stay_put(const char *old_name, const char *new_name)
{
    neap_error error;
    neap_graph *before = delays("ab", old_name), *after = delays("cab", new_name);
    neap_pipeline *p = NULL;
    assert_ok(neap_pipeline_create(before, NULL, &p, &error));
    neap_arg x[] = {TENSOR("f32[1]", 1), TENSOR("f32[1]", 2), TENSOR("f32[1]", 3)};
    run_on(p, x, 3);
    assert_ok(neap_pipeline_reload(p, after, &error));
    op_results results = run_on(p, x, 3);
    for (int i = 0; i < 3; i++) {
        assert_tensor(results.items[1 + i], 0, TENSOR("f32[1]", i));
    }
    neap_pipeline_release(p);
    neap_graph_release(before);
    neap_graph_release(after);
}

static void a_new_unnamed_operation_does_not_shift_the_others(void **state)
{
    (void)state;
    assert_delays_stay_put(NULL, NULL);
    assert_delays_stay_put("delay(x)", "delay(renamed)");
    assert_delays_stay_put("echo(x)/delay", "echo/delay(_, y)");
}

#define COUNTING_GRAPH(inputs, y)                                                \
    "inputs: {" inputs "}\nstate: {runs: {next: runs + 1}}\nparams: {gain: 1}\n" \
    "nodes: {y: '" y "'}\noutputs: [y]\n"
#define X "x: {type: f32, shape: [N]}"

static const neap_spec least = {NEAP_F32, 1, {0}}, most = {NEAP_F32, 1, {100}};

static void prepared_shapes_stay_prepared(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE(COUNTING_GRAPH(X, "x"));
    assert_ok(neap_pipeline_prepare_range(p, &least, &most, NULL, &error));
    assert_ok(neap_pipeline_prepare(p, &(neap_spec){NEAP_F32, 1, {500}}, NULL, &error));
    assert_ok(reload(p, COUNTING_GRAPH("w: {type: u8, shape: [N]}, " X, "x + w"), &error));
    uint64_t plans = stats_of(p).plans;
    assert_tensor(RUN_ON(p, TENSOR("u8[37]", 1), TENSOR("f32[37]", 2)).items[0], 0,
                  TENSOR("f32[37]", 3));
    RUN_ON(p, TENSOR("u8[500]", 1), TENSOR("f32[500]", 2));
    assert_int_equal(stats_of(p).plans, plans);

    assert_ok(reload(p, COUNTING_GRAPH("x: {type: f32, shape: [N, 2]}", "x + runs"), &error));
    assert_tensor(RUN_ON(p, TENSOR("f32[1, 2]", 0)).items[0], 0, TENSOR("f32[1, 2]", 2));
    neap_pipeline_release(p);
}

static void after_a_failure_the_old_graph_goes_on(void **state)
{
    (void)state;
    neap_error error;
    counted_memory memory = {0};
    neap_pipeline *p =
        pipeline_in((neap_context_options){.threads = 1, .allocator = counted_memory_open(&memory)},
                    COUNTING_GRAPH(X, "delay(x, frames=1) + runs"));
    assert_ok(neap_pipeline_prepare_range(p, &least, &most, NULL, &error));
    neap_arg x = TENSOR("f32[1]", 100), y = TENSOR("f32[1]", 0);
    assert_ok(run_into(p, x, y, &error));
    assert_fails(neap_pipeline_reload(p, NULL, &error), NEAP_ERROR_ARGUMENT, "graph");
    assert_fails(reload(p, COUNTING_GRAPH(X, "x + [1, 2, 3]"), &error), NEAP_ERROR_SHAPE,
                 "broadcast");
    int runs = 1;
    for (neap_status status = NEAP_ERROR_MEMORY; status != NEAP_OK; runs++) {
        assert_int_equal(status, NEAP_ERROR_MEMORY);
        assert_ok(run_into(p, x, y, &error));
        assert_true(element_at(y, 0) == 100 + runs);
        memory.fails_at = memory.calls + runs;
        status = reload(p, COUNTING_GRAPH(X, "delay(x, frames=1) - runs"), &error);
    }
    assert_ok(run_into(p, x, y, &error));
    assert_true(element_at(y, 0) == 100 - runs && runs > 10);
    neap_pipeline_release(p);
    assert_int_equal(memory.live, 0);
}

typedef struct setter {
    neap_pipeline *p;
    atomic_bool stop;
    atomic_int latest, failures;
} setter;

static void *keep_setting(void *argument)
{
    setter *s = argument;
    for (int value = 1; !s->stop; value++) {
        size_t index;
        s->failures += neap_pipeline_find(s->p, NEAP_PARAMS, "a", &index, NULL) != NEAP_OK;
        s->failures +=
            neap_pipeline_set(s->p, ITEMS(neap_arg, NAMED("a", INT(value)), NAMED("b", INT(value))),
                              NULL) != NEAP_OK;
        s->latest = value;
    }
    return NULL;
}

static void a_set_from_another_thread_is_whole_and_never_lost(void **state)
{
    (void)state;
#define WHOLE "{type: i32, default: 0}"
    static const char *const texts[] = {"params: {a: " WHOLE ", b: " WHOLE "}\noutputs: [a, b]\n",
                                        "params: {c: [1, 2, 3, 4, 5], b: " WHOLE ", a: " WHOLE
                                        "}\noutputs: [a, b]\n"};
    neap_error error;
    setter s = {PIPELINE(texts[0])};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_setting, &s), 0);
    bool sound = true;
    for (int i = 1; sound && (i < 300 || s.latest < 1000); i++) {
        int before = s.latest;
        sound = reload(s.p, texts[i % 2], &error) == NEAP_OK;
        op_results results = run_on(s.p, NULL, 0);
        sound = sound && element_at(results.items[0], 0) >= before &&
                element_at(results.items[0], 0) == element_at(results.items[1], 0);
    }
    s.stop = true;
    pthread_join(thread, NULL);
    assert_true(sound && s.failures == 0);
    neap_pipeline_release(s.p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_unchanged_is_kept),
        cmocka_unit_test(operations_keep_their_state_by_name),
        cmocka_unit_test(a_new_unnamed_operation_does_not_shift_the_others),
        cmocka_unit_test(prepared_shapes_stay_prepared),
        cmocka_unit_test(after_a_failure_the_old_graph_goes_on),
        cmocka_unit_test(a_set_from_another_thread_is_whole_and_never_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

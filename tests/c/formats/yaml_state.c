/* The key `state`, in loading and in saving. */
#include "support/pipelines.h"

static neap_error error;

static const char counters[] =
    "inputs: {x: {type: f32, shape: [2]}}\n"
    "state:\n"
    "  total: {shape: [2], next: sum}\n"
    "  count: {type: i32, init: 10, next: count + 1}\n"
    "  a: {init: [1, 2], next: b}\n"
    "  b: {init: [3, 4], next: a}\n"
    "  fresh: {type: bool, init: yes, next: false}\n"
    "  ring: {type: u8, shape: [20], init: 7, next: ring * 2}\n"
    "nodes: {sum: total + x}\n"
    "outputs: {sum: sum, count: count, a: a, fresh: fresh, last: 'ring[19]'}\n";

static void assert_counts(neap_graph *graph)
{
    neap_pipeline *pipeline;
    assert_ok(neap_pipeline_create(graph, NULL, &pipeline, &error));
    for (int run = 0; run < 3; run++) {
        op_results got = RUN_ON(pipeline, TENSOR("f32[2]", 1, 0.5));
        assert_tensor(got.items[0], 0, TENSOR("f32[2]", run + 1, 0.5 * (run + 1)));
        assert_tensor(got.items[1], 0, TENSOR("i32[]", 10 + run));
        assert_tensor(got.items[2], 0, run % 2 ? TENSOR("f32[2]", 3, 4) : TENSOR("f32[2]", 1, 2));
        assert_tensor(got.items[3], 0, TENSOR("bool[]", run == 0));
        assert_tensor(got.items[4], 0, TENSOR("u8[]", 7 << run));
    }
    neap_pipeline_release(pipeline);
}

static void state_goes_from_run_to_run_also_after_saving(void **state)
{
    (void)state;
    neap_graph *graph = yaml_graph(counters);
    assert_counts(graph);
    assert_ok(neap_graph_save(graph, "saved.yaml", &error));
    neap_graph *loaded = loaded_graph("saved.yaml");
    assert_counts(loaded);
    assert_string_equal(neap_graph_port(loaded, NEAP_STATES, 5)->name, "ring");
    neap_graph_release(loaded);
    neap_graph_release(graph);
}

static void state_needs_no_outputs(void **state)
{
    (void)state;
    neap_graph *graph = yaml_graph("state: {n: {next: n + 1}}\n");
    assert_int_equal(neap_graph_port_count(graph, NEAP_STATES), 1);
    assert_int_equal(neap_graph_port_count(graph, NEAP_OUTPUTS), 0);
    neap_graph_release(graph);
}

#define WITH_STATE(fields) "state:\n  s: " fields "\nnodes: {y: s + 1}\noutputs: [y]\n"

static void mistakes_are_placed(void **state)
{
    (void)state;
    assert_refused(WITH_STATE("0"), NEAP_ERROR_SYNTAX, 2, 6, "{init: 0, next: NODE}");
    assert_refused(WITH_STATE("{init: 0}"), NEAP_ERROR_ARGUMENT, 2, 3, "needs 'next'");
    assert_refused(WITH_STATE("{next: why}"), NEAP_ERROR_NAME, 2, 13, "unknown name 'why'");
    assert_refused(WITH_STATE("{nxt: y}"), NEAP_ERROR_NAME, 2, 7, "did you mean 'next'");
    assert_refused(WITH_STATE("{shape: [N], next: y}"), NEAP_ERROR_NAME, 2, 15, "no input has");
    assert_refused(WITH_STATE("{shape: [3], init: [1, 2], next: y}"), NEAP_ERROR_SHAPE, 2, 25,
                   "the list has 2");
    assert_refused(WITH_STATE("{type: u8, init: 256, next: y}"), NEAP_ERROR_RANGE, 2, 23, "256");
    assert_refused(WITH_STATE("{type: i32, next: y / 2}"), NEAP_ERROR_TYPE, 2, 24, "i32");
    assert_refused(WITH_STATE("{shape: [2], next: sum(y)}"), NEAP_ERROR_SHAPE, 2, 25, "[2]");
    assert_refused(WITH_STATE("{init: 0, file: s.npy, next: y}"), NEAP_ERROR_ARGUMENT, 2, 3,
                   "either 'init' or 'file'");
    assert_refused("params: {s: 1}\n" WITH_STATE("{next: y}"), NEAP_ERROR_NAME, 3, 3,
                   "already a param");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(state_goes_from_run_to_run_also_after_saving),
        cmocka_unit_test(state_needs_no_outputs),
        cmocka_unit_test(mistakes_are_placed),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

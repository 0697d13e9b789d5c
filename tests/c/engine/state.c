#include "support/contexts.h"

static const char summing[] = "inputs: {x: {type: f32, shape: [N]}}\n"
                              "state: {total: {init: 10, next: total + sum(x)}}\n"
                              "nodes: {y: x + total}\noutputs: [y]\n";

static neap_arg state_of(neap_pipeline *p, const char *name)
{
    neap_error error;
    size_t index;
    neap_tensor *value = NULL;
    assert_ok(neap_pipeline_find(p, NEAP_STATES, name, &index, &error));
    assert_ok(neap_pipeline_state(p, index, &value, &error));
    return adopt_tensor(value);
}

static void state_carries_over_runs_and_plans(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE(summing);
    assert_tensor(state_of(p, "total"), 0, TENSOR("f32[]", 10));
    assert_tensor(RUN_ON(p, TENSOR("f32[2]", 1, 2)).items[0], 0, TENSOR("f32[2]", 11, 12));
    assert_tensor(RUN_ON(p, TENSOR("f32[1]", 4)).items[0], 0, TENSOR("f32[1]", 17));
    RUN_ON(p, COUNTING("f32[0]"));
    assert_tensor(state_of(p, "total"), 0, TENSOR("f32[]", 17));
    neap_arg seven = INT(7);
    assert_ok(neap_pipeline_set_state(p, 0, &seven, &error));
    assert_tensor(RUN_ON(p, TENSOR("f32[1]", 1)).items[0], 0, TENSOR("f32[1]", 8));
    assert_ok(neap_pipeline_reset(p, &error));
    assert_tensor(RUN_ON(p, TENSOR("f32[1]", 1)).items[0], 0, TENSOR("f32[1]", 11));
    neap_pipeline_release(p);
}

static void all_updates_read_the_old_state(void **state)
{
    (void)state;
    static const char text[] =
        "inputs: {x: {type: i32, shape: [2]}}\nstate:\n"
        "  a: {type: i32, shape: [2], init: [1, 2], next: b}\n"
        "  b: {type: i32, shape: [2], init: [3, 4], next: 'a[::-1]'}\n"
        "  last: {type: i32, shape: [2], next: x}\n  both: {type: i32, shape: [2], next: y}\n"
        "  filled: {type: u8, shape: [2], next: 9}\n  kept: {init: 5, next: kept}\n"
        "nodes: {y: a + last}\noutputs: {y: y, a: a}\n";
    for (neap_fusion fusion = NEAP_FUSION_MAX; fusion <= NEAP_FUSION_OFF; fusion++) {
        neap_pipeline *p = pipeline_in((neap_context_options){.fusion = fusion}, text);
        RUN_ON(p, TENSOR("i32[2]", 10, 20));
        op_results second = RUN_ON(p, TENSOR("i32[2]", 30, 40));
        assert_tensor(second.items[0], 0, TENSOR("i32[2]", 13, 24));
        assert_tensor(second.items[1], 0, TENSOR("i32[2]", 3, 4));
        assert_tensor(state_of(p, "a"), 0, TENSOR("i32[2]", 2, 1));
        assert_tensor(state_of(p, "b"), 0, TENSOR("i32[2]", 4, 3));
        assert_tensor(state_of(p, "both"), 0, TENSOR("i32[2]", 13, 24));
        assert_tensor(state_of(p, "filled"), 0, TENSOR("u8[2]", 9));
        assert_tensor(state_of(p, "kept"), 0, TENSOR("f32[]", 5));
        neap_pipeline_release(p);
    }
}

static void an_output_over_its_input_leaves_the_update_right(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE("inputs: {x: {type: f32, shape: [3]}}\n"
                                "state: {last: {shape: [3], next: x}}\noutputs: {y: last}\n");
    neap_arg x = TENSOR("f32[3]", 1, 2, 3);
    assert_ok(run_into(p, x, x, &error));
    assert_tensor(x, 0, TENSOR("f32[3]", 0));
    assert_tensor(state_of(p, "last"), 0, TENSOR("f32[3]", 1, 2, 3));
    neap_pipeline_release(p);
}

static void a_failed_run_changes_no_state(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE("inputs: {i: {type: i32, shape: [1]}}\n"
                                "state: {runs: {next: runs + 1}}\nconstants: {table: [5.0, 6.0]}\n"
                                "nodes: {y: 'delay(cast(i, f32), frames=1) + gather(table, i)'}\n"
                                "outputs: [y]\n");
    RUN_ON(p, TENSOR("i32[1]", 1));
    assert_fails(run_into(p, TENSOR("i32[1]", 2), TENSOR("f32[1]", 0), &error), NEAP_ERROR_RANGE,
                 "out of range");
    assert_tensor(state_of(p, "runs"), 0, TENSOR("f32[]", 1));
    assert_tensor(RUN_ON(p, TENSOR("i32[1]", 0)).items[0], 0, TENSOR("f32[1]", 6));
    neap_pipeline_release(p);
}

static void an_operation_starts_afresh_with_other_channels(void **state)
{
    (void)state;
    neap_pipeline *p = PIPELINE("inputs: {x: {type: f32, shape: [T, C]}}\n"
                                "nodes: {y: 'delay(x, frames=1)'}\noutputs: [y]\n");
    RUN_ON(p, TENSOR("f32[2, 1]", 1, 2));
    assert_tensor(RUN_ON(p, TENSOR("f32[1, 1]", 3)).items[0], 0, TENSOR("f32[1, 1]", 2));
    assert_tensor(RUN_ON(p, TENSOR("f32[1, 2]", 4)).items[0], 0, TENSOR("f32[1, 2]", 0));
    assert_tensor(RUN_ON(p, TENSOR("f32[1, 1]", 5)).items[0], 0, TENSOR("f32[1, 1]", 0));
    neap_pipeline_release(p);
}

static void each_call_of_a_graph_has_its_own_state(void **state)
{
    (void)state;
    neap_error error;
    neap_graph *inner = yaml_graph(summing);
    neap_graph *outer = yaml_graph("inputs: {x: {type: f32, shape: [1]}}\noutputs: [x]\n");
    neap_values results = {&neap_graph_port(outer, NEAP_INPUTS, 0)->value, 1};
    const neap_site *sites[] = {NULL, NULL, &(neap_site){.node = "last"}};
    for (int i = 0; i < 3; i++) {
        neap_arg x = neap_arg_value(results.items[0]);
        assert_ok(neap_graph_call(outer, inner, &x, 1, sites[i], &results, &error));
    }
    neap_pipeline *p = NULL;
    assert_ok(neap_pipeline_create(outer, NULL, &p, &error));
    RUN_ON(p, TENSOR("f32[1]", 1));
    assert_tensor(state_of(p, "call/total"), 0, TENSOR("f32[]", 11));
    assert_tensor(state_of(p, "call2/total"), 0, TENSOR("f32[]", 21));
    assert_tensor(state_of(p, "last/total"), 0, TENSOR("f32[]", 31));
    neap_pipeline_release(p);
    neap_graph_release(inner);
    neap_graph_release(outer);
}

static void bad_updates_are_refused(void **state)
{
    (void)state;
    neap_error error;
    neap_graph *g = yaml_graph("inputs: {a: {type: f32, shape: [3]}, b: {type: i32, shape: [2]},\n"
                               "         c: {type: f32, shape: [N]}}\noutputs: [a]\n");
    const neap_value *s, *in[3];
    for (size_t i = 0; i < 3; i++) {
        in[i] = neap_graph_port(g, NEAP_INPUTS, i)->value;
    }
    const neap_tensor *initial = TENSOR("f32[2]", 1).as.tensor;
    assert_fails(neap_graph_state(g, "a", initial, NULL, &s, &error), NEAP_ERROR_NAME, "input");
    assert_fails(neap_graph_state(g, "s", NULL, NULL, &s, &error), NEAP_ERROR_ARGUMENT, "initial");
    assert_ok(neap_graph_state(g, "s", initial, NULL, &s, &error));
    neap_pipeline *before = NULL, *after = NULL;
    assert_ok(neap_pipeline_create(g, NULL, &before, &error));
    assert_fails(neap_graph_update(g, s, in[0], NULL, &error), NEAP_ERROR_SHAPE, "f32[3]");
    assert_fails(neap_graph_update(g, s, in[1], NULL, &error), NEAP_ERROR_TYPE, "i32[2]");
    assert_fails(neap_graph_update(g, in[0], s, NULL, &error), NEAP_ERROR_ARGUMENT, "only a state");
    assert_ok(neap_graph_update(g, s, in[2], NULL, &error));
    assert_fails(neap_graph_update(g, s, s, NULL, &error), NEAP_ERROR_ARGUMENT, "already");

    neap_spec specs[] = {{NEAP_F32, 1, {3}}, {NEAP_I32, 1, {2}}, {NEAP_F32, 1, {5}}};
    assert_ok(neap_pipeline_create(g, NULL, &after, &error));
    assert_ok(neap_pipeline_prepare(before, specs, NULL, &error));
    assert_fails(neap_pipeline_prepare(after, specs, NULL, &error), NEAP_ERROR_SHAPE, "f32[5]");
    neap_pipeline_release(before);
    neap_pipeline_release(after);
    neap_graph_release(g);
}

static void bad_values_leave_the_state_alone(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE("state: {s: {type: u8, shape: [2], init: 1, next: s + 1}}\n"
                                "nodes: {y: 'range(0, s[0])'}\noutputs: [y]\n");
    neap_arg too_large = INTS(2, 300), too_long = COUNTING("u8[3]");
    assert_fails(neap_pipeline_set_state(p, 0, &too_large, &error), NEAP_ERROR_RANGE, "state 's'");
    assert_fails(neap_pipeline_set_state(p, 0, &too_long, &error), NEAP_ERROR_SHAPE, "u8[3]");
    assert_fails(neap_pipeline_set_state(p, 1, &too_long, &error), NEAP_ERROR_RANGE, "no state 1");
    assert_fails(neap_pipeline_state(p, 0, &too_long.as.tensor, &error), NEAP_ERROR_SHAPE, "u8[3]");
    assert_fails(neap_pipeline_prepare(p, NULL, NULL, &error), NEAP_ERROR_UNSUPPORTED,
                 "cannot depend on state");
    assert_tensor(state_of(p, "s"), 0, TENSOR("u8[2]", 1));
    neap_pipeline_release(p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(state_carries_over_runs_and_plans),
        cmocka_unit_test(all_updates_read_the_old_state),
        cmocka_unit_test(an_output_over_its_input_leaves_the_update_right),
        cmocka_unit_test(a_failed_run_changes_no_state),
        cmocka_unit_test(an_operation_starts_afresh_with_other_channels),
        cmocka_unit_test(each_call_of_a_graph_has_its_own_state),
        cmocka_unit_test(bad_updates_are_refused),
        cmocka_unit_test(bad_values_leave_the_state_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

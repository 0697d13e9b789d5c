#include "support/profiles.h"

#include <stdlib.h>

typedef const char *text_pointer;

#define TAPS(...) ((neap_compile_options){.taps = ITEMS(text_pointer, __VA_ARGS__)})

static const char graph[] = "inputs: {x: {}}\n"
                            "nodes:\n"
                            "  scaled: (x + 1) * 0.3\n"
                            "  same: scaled\n"
                            "  best: top_k(x, 1)\n"
                            "  y: scaled + x\n"
                            "outputs: [y]";

static void a_tap_is_a_further_output(void **state)
{
    (void)state;
    neap_pipeline *p =
        pipeline_with(graph, TAPS("scaled", "y", "same", "best.indices", "best.0", "x", "same"));
    neap_arg x = TENSOR("f32[2]", 9, 19);
    op_results results = RUN_ON(p, x);
    assert_int_equal(results.count, 6);
    assert_string_equal(neap_pipeline_port(p, NEAP_OUTPUTS, 3)->name, "best.indices");
    assert_tensor(results.items[1], 1e-6, TENSOR("f32[2]", 3, 6));
    assert_tensor(results.items[2], 0, results.items[1]);
    assert_tensor(results.items[3], 0, INT_TENSOR("i64[1]", 1));
    assert_tensor(results.items[4], 0, TENSOR("f32[1]", 19));
    assert_tensor(results.items[5], 0, x);
    neap_pipeline_release(p);
}

static void the_other_outputs_keep_their_bits_and_snapshots(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = pipeline_with(graph, TAPS("scaled"));
    neap_pipeline *plain = pipeline_with(graph, (neap_compile_options){0});
    neap_arg x = RANDOM("f32[999]", -9, 9);
    assert_tensor(RUN_ON(p, x).items[0], 0, RUN_ON(plain, x).items[0]);
    char bytes[256];
    size_t size = 0;
    assert_ok(neap_pipeline_snapshot(plain, bytes, sizeof bytes, &size, &error));
    assert_ok(neap_pipeline_restore(p, bytes, size, &error));
    neap_pipeline_release(plain);
    neap_pipeline_release(p);
}

static void a_wrong_name_is_an_error(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = NULL;
    assert_fails(try_pipeline(graph, TAPS("scald"), &p, &error), NEAP_ERROR_NAME,
                 "did you mean 'scaled'?");
    assert_fails(try_pipeline(graph, TAPS("best.2"), &p, &error), NEAP_ERROR_NAME,
                 "values|indices");
    assert_fails(try_pipeline(graph, TAPS("best."), &p, &error), NEAP_ERROR_NAME, "2 results");
    assert_fails(try_pipeline(graph, TAPS("y.dx"), &p, &error), NEAP_ERROR_NAME, "one result");
    assert_fails(try_pipeline(graph, TAPS(NULL), &p, &error), NEAP_ERROR_ARGUMENT, "");
}

static void a_reload_finds_the_taps_again(void **state)
{
    (void)state;
    neap_error error;
    char name[] = "scaled";
    neap_pipeline *p = pipeline_with(graph, TAPS(name));
    name[0] = '?';
    neap_graph *next =
        yaml_graph("inputs: {x: {}}\nnodes: {scaled: x * 2, y: -scaled}\noutputs: [y]");
    for (int reloads = 0; reloads < 2; reloads++) {
        assert_ok(neap_pipeline_reload(p, next, &error));
        assert_tensor(RUN_ON(p, TENSOR("f32[]", 4)).items[1], 0, TENSOR("f32[]", 8));
    }
    neap_graph_release(next);
    neap_pipeline_release(p);
}

static void labels_move_and_reach_into_called_graphs(void **state)
{
    (void)state;
    neap_error error;
    long_text text = {0};
    append(&text, "graphs: {inner: '%s'}\ninputs: {x: {}}\nnodes:\n  y: inner(x) + 1\noutputs: [y]",
           save_text("inner.yaml", "inputs: {f: {}}\nnodes: {g: f * 2, h: -g}\noutputs: [h]"));
    neap_graph *outer = yaml_graph(text.chars), *other = yaml_graph(graph);
    assert_ok(
        neap_graph_label(outer, "mine", neap_graph_port(outer, NEAP_OUTPUTS, 0)->value, &error));
    assert_ok(
        neap_graph_label(outer, "mine", neap_graph_port(outer, NEAP_INPUTS, 0)->value, &error));
    assert_fails(
        neap_graph_label(other, "mine", neap_graph_port(outer, NEAP_INPUTS, 0)->value, &error),
        NEAP_ERROR_ARGUMENT, "another graph");
    neap_compile_options options = {sizeof options,
                                    .taps = ITEMS(text_pointer, "y/g", "y.h", "mine")};
    neap_pipeline *p = NULL;
    assert_ok(neap_pipeline_create(outer, &options, &p, &error));
    op_results results = RUN_ON(p, TENSOR("f32[]", 4));
    assert_tensor(results.items[1], 0, TENSOR("f32[]", 8));
    assert_tensor(results.items[2], 0, TENSOR("f32[]", -8));
    assert_tensor(results.items[3], 0, TENSOR("f32[]", 4));
    neap_pipeline_release(p);
    neap_graph_release(other);
    neap_graph_release(outer);
    free(text.chars);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tap_is_a_further_output),
        cmocka_unit_test(the_other_outputs_keep_their_bits_and_snapshots),
        cmocka_unit_test(a_wrong_name_is_an_error),
        cmocka_unit_test(a_reload_finds_the_taps_again),
        cmocka_unit_test(labels_move_and_reach_into_called_graphs),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

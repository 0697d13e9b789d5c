#include "support/yaml_graphs.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char blend[] = "inputs:\n"
                            "  a: {type: [f32, f64], shape: [N]}\n"
                            "  b: {type: [f32, f64], shape: [N]}\n"
                            "params: {mix: {default: 0.5, min: 0, max: 1}}\n"
                            "nodes: {y: a + (b - a) * mix}\n"
                            "outputs: {y: y, count: N, two: 2}\n";

/* The call is at line 4, column 6. */
#define CALLING(call)                                                                  \
    "graphs: {blend: blend.yaml}\n"                                                    \
    "inputs: {x: {type: f32, shape: [2]}}\nnodes:\n  z: " call "\nparams: {p: 0.25}\n" \
    "outputs: [z]\n"

static void assert_call(const char *text, neap_arg expected)
{
    assert_tensor(result_of(yaml_graph(text), TENSOR("f32[2]", 4, 8)), 0, expected);
}

static void a_graph_is_used_like_an_operation(void **state)
{
    (void)state;
    save_text("blend.yaml", blend);
    assert_call(CALLING("blend(x, x * 3)"), TENSOR("f32[2]", 8, 16));
    assert_call(CALLING("blend(b=[0, 0], a=x, mix=1).y"), TENSOR("f32[2]", 0, 0));
    assert_call(CALLING("blend(x, -x, mix=p)"), TENSOR("f32[2]", 2, 4));
    assert_call(CALLING("{op: blend, inputs: [x, -x], mix: 3/4}"), TENSOR("f32[2]", -2, -4));
    assert_call(CALLING("blend(x, x).count"), TENSOR("i64[]", 2));
    assert_call(CALLING("blend(x, x).2 * cast(x[0], u8)"), TENSOR("i64[]", 8));
}

static void a_wrong_call_is_placed_at_the_call(void **state)
{
    (void)state;
    save_text("blend.yaml", blend);
    assert_refused(CALLING("blend(x)"), NEAP_ERROR_ARGUMENT, 4, 6, "needs its input 'b'");
    assert_refused(CALLING("blend(x, x, 1)"), NEAP_ERROR_ARGUMENT, 4, 6, "too many");
    assert_refused(CALLING("blend(x, x, a=x)"), NEAP_ERROR_ARGUMENT, 4, 6, "twice");
    assert_refused(CALLING("blend(x, x, max=1)"), NEAP_ERROR_NAME, 4, 6, "did you mean 'mix'");
    assert_refused(CALLING("blend(x, x, mix=2)"), NEAP_ERROR_RANGE, 4, 6, "0 to 1");
    assert_refused(CALLING("blend(x, x, mix=x)"), NEAP_ERROR_SHAPE, 4, 6, "'z/mix'");
    assert_refused(CALLING("blend(x, x > 0)"), NEAP_ERROR_TYPE, 4, 6, "'z/b'");
    assert_refused(CALLING("blend(x, x[:1])"), NEAP_ERROR_SHAPE, 4, 6, "'z/b'");
    assert_refused(CALLING("blend(x, x).cuont"), NEAP_ERROR_NAME, 4, 18, "did you mean 'count'");
    assert_refused(CALLING("blned(x, x)"), NEAP_ERROR_NAME, 4, 6, "did you mean 'blend'");
}

static void assert_run_fails(const char *text, neap_arg x, neap_status code, const char *words)
{
    neap_error error;
    neap_graph *graph = yaml_graph(text);
    neap_pipeline *pipeline = NULL;
    neap_tensor *output = NULL;
    assert_ok(neap_pipeline_create(graph, NULL, &pipeline, &error));
    assert_fails(neap_pipeline_run(pipeline, &x.as.tensor, &output, &error), code, words);
    neap_pipeline_release(pipeline);
    neap_graph_release(graph);
}

static void sizes_that_come_later_are_checked_too(void **state)
{
    (void)state;
    static const char caller[] = "graphs: {fold: fold.yaml}\ninputs: {x: f32}\n"
                                 "nodes: {z: fold(x)}\noutputs: [z]\n";
    save_text("fold.yaml", "inputs: {m: {shape: [N, N]}}\n"
                           "nodes:\n  rows: reshape(m, [N * N // 2, 2])\noutputs: [rows]\n");
    assert_tensor(result_of(yaml_graph(caller), COUNTING("f32[4, 4]")), 0, COUNTING("f32[8, 2]"));
    assert_run_fails(caller, COUNTING("f32[2, 4]"), NEAP_ERROR_SHAPE, "t.yaml:3:12: node 'z/m'");
    assert_run_fails(caller, COUNTING("f32[3, 3]"), NEAP_ERROR_SHAPE,
                     "fold.yaml:3:9: node 'z/rows'");
}

static void a_broken_file_is_reported_once(void **state)
{
    (void)state;
    assert_int_equal(mkdir("lib", 0777), 0);
    save_text("lib/bad.yaml", "outputs: [nothing]\n");
    save_text("lib/user.yaml", "graphs: {bad: ../lib/bad.yaml}\noutputs: {y: bad()}\n");
    const neap_error *error = refusal_of(
        "graphs: {a: lib/bad.yaml, b: ./lib/bad.yaml, c: lib/user.yaml}\noutputs: {y: a() + c()}",
        NULL);
    assert_string_equal(error->message, "lib/bad.yaml:1:11: unknown name 'nothing'");
    assert_refused("graphs: {a: absent.yaml}\noutputs: {y: a(1)}", NEAP_ERROR_FILE, 1, 13,
                   "absent");
}

static void files_that_use_each_other_are_a_cycle(void **state)
{
    (void)state;
    save_text("a.yaml", "graphs: {b: b.yaml}\noutputs: {y: b()}\n");
    save_text("b.yaml", "outputs: {y: a()}\ngraphs: {a: ./a.yaml}\n");
    const neap_error *error = refusal_of("graphs: {a: a.yaml}\noutputs: {y: a()}", NULL);
    assert_int_equal(error->code, NEAP_ERROR_CYCLE);
    assert_string_equal(error->message,
                        "b.yaml:2:13: a cycle of graphs: a.yaml -> b.yaml -> a.yaml");
}

static void expansion_is_limited(void **state)
{
    (void)state;
    save_text("0.yaml", "inputs: {x: i32}\noutputs: {y: x + 1}\n");
    for (int i = 1; i <= 40; i++) {
        char path[32];
        char text[128];
        snprintf(path, sizeof path, "%d.yaml", i);
        snprintf(text, sizeof text,
                 "graphs: {f: %d.yaml, g: ./%d.yaml}\ninputs: {x: i32}\noutputs: {y: f(g(x))}\n",
                 i - 1, i - 1);
        save_text(path, text);
    }
    assert_tensor(result_of(loaded_graph("6.yaml"), TENSOR("i32[]", 1)), 0, TENSOR("i32[]", 65));
    const neap_error *error = refusal_of("graphs: {f: 30.yaml}\noutputs: []", NULL);
    check_status(error->code, NEAP_ERROR_LIMIT, "1000000 nodes", error, __FILE__, __LINE__);
    error = refusal_of("graphs: {f: 40.yaml}\noutputs: []", NULL);
    check_status(error->code, NEAP_ERROR_LIMIT, "graph_nesting", error, __FILE__, __LINE__);
    neap_limits limits = {.size = sizeof limits, .graph_nesting = 3};
    error = refusal_of("graphs: {f: 2.yaml, g: 3.yaml}\noutputs: []", &limits);
    check_status(error->code, NEAP_ERROR_LIMIT, "graph_nesting", error, __FILE__, __LINE__);
}

static void a_call_outlives_the_other_graphs_context(void **state)
{
    neap_error error;
    size_t used = neap_context_memory_used(*state);
    neap_graph *other = NULL;
    assert_ok(neap_graph_parse_yaml(*state, blend, strlen(blend), NULL, &other, &error));
    neap_graph *graph = NULL;
    assert_ok(neap_graph_create(op_context(), &graph, &error));
    neap_arg args[] = {TENSOR("f64[1]", 2), NAMED("b", TENSOR("f64[1]", 4))};
    neap_values results;
    assert_fails(neap_graph_call(graph, graph, NULL, 0, NULL, &results, &error), NEAP_ERROR_CYCLE,
                 "itself");
    assert_int_equal(neap_graph_call(graph, other, args, 1, NULL, &results, NULL),
                     NEAP_ERROR_ARGUMENT);
    assert_ok(neap_graph_call(graph, other, args, 2, NULL, &results, &error));
    assert_int_equal(results.count, 3);
    neap_graph_release(other);
    assert_int_equal(neap_context_memory_used(*state), used);
    assert_ok(neap_graph_output(graph, "y", results.items[0], NULL, &error));
    assert_int_equal(neap_graph_port_count(graph, NEAP_PARAMS), 0);
    assert_tensor(result_of(graph, LEFT_OUT), 0, TENSOR("f64[1]", 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_is_used_like_an_operation),
        cmocka_unit_test(a_wrong_call_is_placed_at_the_call),
        cmocka_unit_test(sizes_that_come_later_are_checked_too),
        cmocka_unit_test(a_broken_file_is_reported_once),
        cmocka_unit_test(files_that_use_each_other_are_a_cycle),
        cmocka_unit_test(expansion_is_limited),
        cmocka_unit_test(a_call_outlives_the_other_graphs_context),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

/* How many steps graphs become. Their results are compared with fusion off, and tested in depth by
 * random_graphs.c. */
#include "support/pipelines.h"

#include "api/pipeline.h"

#include <math.h>
#include <stdlib.h>

/* Returns the steps with fusion off. */
static uint64_t check_steps(uint64_t steps, const char *input, const char *nodes,
                            const char *outputs)
{
    long_text text = {0};
    append(&text, "inputs: {x: {}}\nparams: {k: 0.5}\nnodes:\n%s\noutputs: [%s]\n", nodes, outputs);
    neap_arg x = RANDOM(input, 0, 200);
    neap_pipeline *off = pipeline_in((neap_context_options){.fusion = NEAP_FUSION_OFF}, text.chars);
    op_results expected = RUN_ON(off, x);
    for (neap_fusion fusion = NEAP_FUSION_MAX; fusion <= NEAP_FUSION_ON; fusion++) {
        neap_pipeline *p = pipeline_in((neap_context_options){.fusion = fusion}, text.chars);
        op_results results = RUN_ON(p, x);
        assert_int_equal(stats_of(p).steps, steps);
        for (size_t i = 0; i < results.count; i++) {
            assert_tensor(results.items[i], fusion == NEAP_FUSION_MAX ? 1e-3 : 0,
                          expected.items[i]);
        }
        neap_pipeline_release(p);
    }
    uint64_t unfused = stats_of(off).steps;
    neap_pipeline_release(off);
    free(text.chars);
    return unfused;
}

static void a_chain_is_one_step_or_one_per_node(void **state)
{
    (void)state;
    assert_int_equal(check_steps(1, "f32[999]", "  a: x * k\n  b: a + x\n  y: tanh(b)", "y"), 3);
    assert_int_equal(check_steps(1, "u8[40, 50]", "  a: gaussian_blur(x, 1)\n  y: softmax(a)", "y"),
                     2);
}

static void maps_take_in_views_casts_and_several_outputs(void **state)
{
    (void)state;
    check_steps(1, "u8[30, 40]", "  y: cast(transpose(x)[::2, 1:], f32) * k", "y");
    check_steps(1, "f32[30, 40]", "  y: reshape(x + x[0], [-1]) * k", "y");
    check_steps(1, "f32[300]", "  a: sqrt(x)\n  b: a * k\n  c: a + k", "a, b, c");
    check_steps(1, "u8[30, 40, 3]", "  y: (transpose(x, [2, 0, 1]) - 0.5) * k", "y");
}

static void sums_over_channels_become_arithmetic(void **state)
{
    (void)state;
    check_steps(1, "u8[30, 40, 3]",
                "  v: to_float(x) * [1.2, 1, 0.9]\n  y: sqrt(v / (1 + sum(v, -1, true)))", "y");
    check_steps(1, "f32[500, 3]",
                "  c: x * k\n  y: stack([c[:, 2], c[:, 0] + c[:, 1], -c[:, 0]])\n  z: length(y)",
                "y, z");
}

static void a_gain_on_a_normalised_image_changes_last_bits_only(void **state)
{
    (void)state;
    neap_pipeline *p =
        PIPELINE("inputs: {x: {}}\nparams: {gain: [1.3, -40]}\noutputs: [a, b, c]\n"
                 "nodes: {a: to_float(x) * gain, b: gain * (x / 255), c: to_float(x) * 255}\n");
    op_results results = RUN_ON(p, COUNTING("u8[128, 2]"));
    for (int i = 0; i < 256; i++) {
        double exact = i / 255.0 * (i % 2 ? -40 : 1.3F);
        assert_true(fabs(element_at(results.items[0], i) - exact) <= 1.2e-7 * fabs(exact));
    }
    assert_tensor(results.items[1], 2e-7, results.items[0]);
    assert_tensor(results.items[2], 0, COUNTING("f32[128, 2]"));
    neap_error error;
    assert_ok(neap_pipeline_set(p, ITEMS(neap_arg, NAMED("gain", FLOATS(INFINITY, -0.0))), &error));
    assert_tensor(RUN_ON(p, TENSOR("u8[2]", 9)).items[0], 0, TENSOR("f32[2]", INFINITY, -0.0));
    neap_pipeline_release(p);
}

static void rows_and_bands_are_one_step(void **state)
{
    (void)state;
    check_steps(1, "f32[5, 20, 96]", "  y: softmax(x * k) + 1", "y");
    check_steps(1, "f32[100, 96]", "  y: relu(layer_normalization(x))", "y");
    check_steps(1, "u8[50, 700, 3]",
                "  s: sobel(gaussian_blur(luminance(x), 1))\n  y: sqrt(s.dx ^ 2 + s.dy ^ 2)", "y");
    check_steps(1, "f32[50, 60]", "  y: dilate(erode(x, 2) * k, 3) - x", "y");
}

static void constants_and_repeats_cost_no_step(void **state)
{
    (void)state;
    check_steps(1, "f32[8, 9]", "  y: x * sum(exp(range(0, 9) * 0.1))", "y");
    check_steps(1, "f32[8, 9]", "  y: reshape(x, shape_of(x)[::-1]) * k", "y");
    check_steps(2, "f32[8, 9]", "  y: cum_sum(x, 0) * cum_sum(x, 0)\n  unused: cum_sum(x, 1)", "y");
    check_steps(1, "f32[8, 9]", "  y: reshape(cum_sum(transpose(transpose(x)), 0), [-1])", "y");
}

static void equal_programs_report_their_own_node(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p =
        PIPELINE("inputs: {i: {type: i32}}\nconstants: {t: [5, 0, 1]}\noutputs: [b]\n"
                 "nodes:\n  a: gather(cast(t, i32), i)\n"
                 "  b: gather(cast(t, i32), cum_sum(a))\n");
    assert_fails(run_into(p, TENSOR("i32[9]", 0), TENSOR("i32[9]", 0), &error), NEAP_ERROR_RANGE,
                 "node 'b'");
    assert_fails(run_into(p, TENSOR("i32[9]", 3), TENSOR("i32[9]", 0), &error), NEAP_ERROR_RANGE,
                 "node 'a'");
    neap_pipeline_release(p);
}

static void a_job_can_stop_after_any_task(void **state)
{
    (void)state;
    neap_pipeline *p =
        PIPELINE("inputs: {x: {}}\noutputs: [y]\n"
                 "nodes: {y: 'cum_sum(box_blur(gaussian_blur(x, 2) * 3, 4), 1) + 1'}\n");
    neap_arg x = RANDOM("u8[300, 900]", 0, 255);
    neap_arg expected = RUN_ON(p, x).items[0];
    neap_arg y = TENSOR("f32[300, 900]", 0);
    neap_error error;
    neap_job *job = NULL;
    assert_ok(neap_pipeline_begin(p, &x.as.tensor, &y.as.tensor, &job, &error));
    int pauses = 0;
    for (bool ended = false; !ended; pauses++) {
        assert_ok(neap_job_step(job, 0, &ended, &error));
    }
    neap_job_release(job);
    assert_true(pauses > 3 * (int)p->plans->step_count);
    assert_tensor(y, 0, expected);
    neap_pipeline_release(p);
}

static void a_long_chain_plans_without_recursion(void **state)
{
    (void)state;
    enum { NODES = 100000 };
    neap_error error;
    neap_graph *graph = NULL;
    const neap_value *value = NULL;
    assert_ok(neap_graph_create(op_context(), &graph, &error));
    assert_ok(neap_graph_input(graph, "x", NULL, NULL, &value, &error));
    for (int i = 0; i < NODES; i++) {
        neap_arg args[] = {neap_arg_value(value), INT(1)};
        neap_values results;
        assert_ok(neap_graph_add(graph, i % 2 ? "add" : "transpose", args, 1 + i % 2, NULL,
                                 &results, &error));
        value = results.items[0];
    }
    assert_ok(neap_graph_output(graph, "y", value, NULL, &error));
    assert_tensor(result_of(graph, TENSOR("f32[2, 2]", 0, 1, 2, 3)), 0,
                  TENSOR("f32[2, 2]", 50000, 50001, 50002, 50003));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_is_one_step_or_one_per_node),
        cmocka_unit_test(maps_take_in_views_casts_and_several_outputs),
        cmocka_unit_test(sums_over_channels_become_arithmetic),
        cmocka_unit_test(a_gain_on_a_normalised_image_changes_last_bits_only),
        cmocka_unit_test(rows_and_bands_are_one_step),
        cmocka_unit_test(constants_and_repeats_cost_no_step),
        cmocka_unit_test(equal_programs_report_their_own_node),
        cmocka_unit_test(a_job_can_stop_after_any_task),
        cmocka_unit_test(a_long_chain_plans_without_recursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

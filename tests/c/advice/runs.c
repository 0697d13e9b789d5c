/* The advisories that come from what runs do, and the fix of each. */
#include "support/advice.h"

#include <stdio.h>

#define KEPT(text) kept_pipeline(PIPELINE(text))

static const char blur[] = "inputs:\n  x: {}\nparams:\n  sigma: 1\nnodes:\n"
                           "  y: gaussian_blur(x, sigma) + 1\noutputs:\n  - y\n";

static neap_pipeline *run_often(neap_pipeline *p, int shapes, int sigmas)
{
    for (int i = 0; i < 24; i++) {
        neap_error error;
        char spec[32];
        (void)snprintf(spec, sizeof spec, "f32[9, %d]", 20 + i % shapes);
        assert_ok(neap_pipeline_set(p, ITEMS(neap_arg, NAMED("sigma", INT(i % sigmas))), &error));
        assert_ok(run_into(p, COUNTING(spec), COUNTING(spec), &error));
    }
    return p;
}

static void a_steady_pipeline_gets_none(void **state)
{
    (void)state;
    assert_not_advised(KEPT(blur));
    assert_not_advised(run_often(KEPT(blur), 2, 1));
}

static void replanned_offers_the_range_that_it_saw(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = run_often(KEPT(blur), 24, 1);
    assert_advised(p, "replanned", 2, "shape of 'x' made 23 of 24 runs");
    assert_true(assert_advised(p, "replanned", 2, "({ x = { 9, { min = 20, max = 43 } } })"));
    assert_ok(neap_pipeline_apply(p, "replanned", "x", &error));
    uint64_t plans = stats_of(p).plans;
    assert_not_advised(run_often(p, 24, 1));
    assert_int_equal(stats_of(p).plans, plans);
}

static void replanned_names_a_value_that_changes(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = run_often(KEPT(blur), 1, 24);
    assert_false(assert_advised(p, "replanned", 4, "value of 'sigma'"));
    assert_fails(neap_pipeline_apply(p, "replanned", "sigma", &error), NEAP_ERROR_UNSUPPORTED,
                 "no fix of replanned to apply at 'sigma'");
}

static void output_allocated_needs_a_hot_loop(void **state)
{
    (void)state;
    neap_pipeline *p = KEPT(blur);
    neap_arg x = COUNTING("f32[9, 20]");
    for (int i = 0; i < 20; i++) {
        if (i == 7) {
            assert_not_advised(p);
        }
        RUN_ON(p, x);
    }
    assert_advised(p, "output_allocated", 8, "20 runs each allocated 720 bytes for 'y'");
    neap_error error;
    for (int i = 0; i < 5; i++) {
        assert_ok(run_into(p, x, COUNTING("f32[9, 20]"), &error));
    }
    assert_not_advised(p);
}

static void copied_operand_says_why(void **state)
{
    (void)state;
    static const char twice[] = "inputs: {x: {}}\nnodes: {y: x * 2}\noutputs:\n  - y\n";
    neap_error error;
    neap_arg all = COUNTING("f32[3000]"), dense = COUNTING("f32[1000]");
    neap_pipeline *p = RUN_HOT(KEPT(twice), vector_within(all, 1, 1000, 3));
    assert_advised(p, "copied_operand", 1, "input 'x', because its elements do not follow");
    assert_not_advised(RUN_HOT(p, dense));
    assert_advised(RUN_HOT(KEPT(twice), vector_within(all, 2999, 1000, -2)), "copied_operand", 1,
                   "'x'");

    neap_tensor *askew = NULL;
    assert_ok(neap_tensor_wrap(op_context(), neap_tensor_spec(dense.as.tensor),
                               (char *)neap_tensor_edit(all.as.tensor) + 1, NULL, &askew, &error));
    p = KEPT(twice);
    for (int i = 0; i < 10; i++) {
        assert_ok(run_into(p, dense, neap_arg_tensor(askew), &error));
    }
    neap_tensor_release(askew);
    assert_advised(p, "copied_operand", 4, "start 'y' at an address that is a multiple of 4");
}

/* A graph with its weights in this section. The text lasts until the next call. */
static const char *holding(const char *section)
{
    static char text[1 << 15];
    int at = snprintf(text, sizeof text, "inputs: {x: {}}\n%s: {w: [", section);
    for (int i = 0; i < 70 * 70; i++) {
        at += snprintf(text + at, sizeof text - (size_t)at, "%s%d.5%s", i % 70 ? "" : "[", i % 9,
                       i % 70 == 69 ? "]," : ",");
    }
    (void)snprintf(text + at, sizeof text - (size_t)at, "]}\noutputs: {y: 'matmul(x, w)'}\n");
    return text;
}

static void weights_repacked_needs_weights_that_stay(void **state)
{
    (void)state;
    static const char given[] = "inputs: {x: {}, w: {}}\nnodes:\n  y: matmul(x, transpose(w))\n"
                                "outputs: [y]\n";
    neap_arg x = RANDOM("f32[40, 70]", 0, 1), w = RANDOM("f32[70, 70]", 0, 1);
    neap_pipeline *p = RUN_HOT(KEPT(given), x, w);
    assert_advised(p, "weights_repacked", 3, "make 'w' a constant");
    (void)neap_tensor_edit(w.as.tensor);
    assert_not_advised(RUN_HOT(p, x, w));

    assert_advised(RUN_HOT(KEPT("inputs: {x: {}, w: {}}\noutputs: {y: 'matmul(x, w / 8)'}"), x, w),
                   "weights_repacked", 2, "the input 'w'");
    assert_advised(RUN_HOT(KEPT(holding("params")), x), "weights_repacked", 3, "the param 'w'");
    assert_not_advised(RUN_HOT(KEPT(holding("constants")), x));
    assert_not_advised(
        RUN_HOT(KEPT("inputs: {x: {}}\noutputs: {y: 'matmul(x, transpose(x))'}"), x));
}

static void an_output_that_nobody_reads_breaks_fusion(void **state)
{
    (void)state;
#define STAGES \
    "inputs: {x: {}}\nnodes: {soft: 'gaussian_blur(x, 1)', y: sobel(soft).dx}\noutputs:\n"
    neap_error error;
    neap_arg x = RANDOM("f32[128, 128]", 0, 1);
    assert_advised(RUN_HOT(KEPT(STAGES "  - y\n  - soft\n"), x), "fusion_broken", 5,
                   "take it out of the outputs");
    assert_not_advised(RUN_HOT(KEPT(STAGES "  - y\n"), x));

    neap_pipeline *p = KEPT(STAGES "  - y\n  - soft\n");
    neap_tensor *outputs[2] = {0};
    for (int i = 0; i < 10; i++) {
        assert_ok(neap_pipeline_run(p, &x.as.tensor, outputs, &error));
        assert_true(neap_tensor_get_float(outputs[1], 0) > 0);
    }
    neap_tensor_release(outputs[0]);
    neap_tensor_release(outputs[1]);
    assert_not_advised(p);
}

static void denormals_are_placed_at_their_source(void **state)
{
    (void)state;
#define FADING(next)                                                                        \
    "inputs: {x: {}}\nstate:\n  s: {shape: [64], init: 1e-37, next: n}\nnodes:\n  n: " next \
    "\noutputs: {y: n}\n"
    static const char tiny[] = "inputs: {x: {}}\nnodes:\n  y: x * 1e-20\noutputs: [y]\n";
    neap_arg zeros = TENSOR("f32[64]", 0);
    assert_advised(RUN_HOT(KEPT(tiny), TENSOR("f32[64]", 1e-40)), "denormals", 1, "the input 'x'");
    assert_advised(RUN_HOT(KEPT(tiny), TENSOR("f32[64]", 1e-20)), "denormals", 3, "the output 'y'");
    assert_not_advised(RUN_HOT(KEPT(tiny), TENSOR("f32[64]", 1e-10)));
    assert_advised(RUN_HOT(RUN_HOT(KEPT(FADING("s * 0.5 + x")), zeros), zeros), "denormals", 3,
                   "the state 's'");
    neap_pipeline *p = KEPT(FADING("where(abs(s * 0.5) < 1e-30, 0, s * 0.5) + x"));
    assert_not_advised(RUN_HOT(RUN_HOT(p, zeros), zeros));
    p = pipeline_in((neap_context_options){.threads = 1, .flush_denormals = true}, tiny);
    assert_not_advised(RUN_HOT(kept_pipeline(p), TENSOR("f32[64]", 1e-40)));
}

static neap_pipeline *with_budget(double budget_ms)
{
    neap_error error;
    neap_graph *graph = yaml_graph(blur);
    neap_pipeline *p = NULL;
    neap_compile_options options = {sizeof options, .threads = 1, .budget_ms = budget_ms};
    options.context = context_with((neap_context_options){.threads = 1});
    assert_ok(neap_pipeline_create(graph, &options, &p, &error));
    neap_context_release(options.context);
    neap_graph_release(graph);
    return kept_pipeline(p);
}

/* No machine keeps a budget of a nanosecond, and every one keeps that of a day. */
static void over_budget_names_the_nodes(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[90, 200]");
    neap_pipeline *p = RUN_HOT(with_budget(1e-6), x);
    assert_advised(p, "over_budget", 6, "10 of 10 runs passed the budget");
    assert_advised(p, "over_budget", 6, "s in 'y' (line 6)");
    assert_int_equal(stats_of(p).allocations, 0);
    assert_not_advised(RUN_HOT(with_budget(86400e3), x));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_pipeline_gets_none),
        cmocka_unit_test(replanned_offers_the_range_that_it_saw),
        cmocka_unit_test(replanned_names_a_value_that_changes),
        cmocka_unit_test(output_allocated_needs_a_hot_loop),
        cmocka_unit_test(copied_operand_says_why),
        cmocka_unit_test(weights_repacked_needs_weights_that_stay),
        cmocka_unit_test(an_output_that_nobody_reads_breaks_fusion),
        cmocka_unit_test(denormals_are_placed_at_their_source),
        cmocka_unit_test(over_budget_names_the_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

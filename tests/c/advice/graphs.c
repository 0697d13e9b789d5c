/* The advisories that come from a graph and its settings, and the fix of each. */
#include "support/advice.h"

#include <stdio.h>

/* The expression is at line 3. */
static neap_pipeline *over(const char *x, const char *k, const char *expression)
{
    char text[512];
    (void)snprintf(text, sizeof text,
                   "inputs: {x: {type: %s}, k: {type: %s}}\nnodes:\n  y: '%s'\noutputs: [y]\n", x,
                   k, expression);
    return kept_pipeline(PIPELINE(text));
}

static void wide_type_names_the_operand_to_cast(void **state)
{
    (void)state;
    const char *chain = "(x * k + x) * x";
    assert_advised(over("f32, shape: [N]", "f64, shape: [1]", chain), "wide_type", 3,
                   "make the input 'k' f32");
    assert_not_advised(over("f32, shape: [N]", "f64, shape: [1]", "(x * cast(k, f32) + x) * x"));
    assert_advised(over("i32, shape: [N, 8]", "u8", "x - sum(x, 1, true)"), "wide_type", 3,
                   "cast the result of sum to i32");
    assert_not_advised(over("i32, shape: [N, 8]", "u8", "x - cast(sum(x, 1, true), i32)"));
    assert_advised(over("f32, shape: [3]", "f64, shape: [3]", chain), "wide_type", 3, "'k' is f64");
    assert_advised(over("f32, shape: [N]", "u8", "cast(x, f64) * x"), "wide_type", 3,
                   "use the input 'x' without the cast");

    neap_pipeline *p = over("[f32, f64]", "[f32, f64]", chain);
    assert_not_advised(p);
    RUN_ON(p, COUNTING("f32[500]"), COUNTING("f64[500]"));
    assert_advised(p, "wide_type", 3, "'k' is f64");
}

static void wide_data_that_was_chosen_gets_none(void **state)
{
    (void)state;
    assert_not_advised(over("f64, shape: [N]", "f32, shape: [1]", "x * k + 1"));
    assert_not_advised(over("f32, shape: [N]", "f64, shape: []", "x * k * N"));
    assert_not_advised(
        over("i64, shape: [N]", "i32, shape: [N]", "gather(x, k, out_of_range=wrap)"));
    assert_not_advised(over("f32, shape: [N, 4]", "i32, shape: [2]", "shape_of(x) * k"));
}

static void narrow_type_follows_ranges(void **state)
{
    (void)state;
    static const char *const wrapping[][2] = {{"(x + k) // 2 + x", "add can reach 510"},
                                              {"pad(x // 2, [1, 1, 1, 1], 200) * 2", "reach 400"},
                                              {"x - k", "sub can reach -255"},
                                              {"x * 2", "cast the input 'x' to i32"},
                                              {"x // 2 + 129", "256"},
                                              {"clip(x, 0, 16) ^ 2", "pow can reach 256"},
                                              {"matmul(x, k)", "matmul"},
                                              {"max(x, k) - min(x // 2, 9)", "sub"},
                                              {"bit_shift(x, 2, left)", "reach 1020"},
                                              {"where(x > k, k - x, 0)", "sub"},
                                              {"max(where(x > k, x - k, 0), x - k)", "sub"}};
    static const char *const safe[] = {"cast(cast(x, i32) + k, u8, saturate=true)",
                                       "x // 2 + k // 2",
                                       "255 - x",
                                       "pad(x // 2, [1, 1, 1, 1]) * 2",
                                       "bitwise_xor(x // 4, k // 4) * 2",
                                       "where(x > k, x - k, k - x)",
                                       "where(x < 40, 0, x - 40)",
                                       "bit_shift(x // 16, 4, left)",
                                       "x // 16 * 16",
                                       "x + 0.5",
                                       "min(x, 200) + 55",
                                       "max(x, k) - min(x, k)",
                                       "dilate(x) - erode(x)",
                                       "x - x % 8",
                                       "cast(x > 9, u8) * k",
                                       "bitwise_and(x, 15) * 17",
                                       "clip(x, 0, 15) ^ 2",
                                       "bit_shift(x, 1, right) + 128",
                                       "cast(x, i16) * 2 - k",
                                       "where(x > k, 1, cast(x > 3, u8)) * 255"};
    const char *image = "u8, shape: [8, 8]";
    for (size_t i = 0; i < sizeof wrapping / sizeof *wrapping; i++) {
        assert_advised(over(image, image, wrapping[i][0]), "narrow_type", 3, wrapping[i][1]);
    }
    for (size_t i = 0; i < sizeof safe / sizeof *safe; i++) {
        assert_not_advised(over(image, image, safe[i]));
    }
    assert_advised(over("i16, shape: [N]", "i16, shape: [N]", "x + k"), "narrow_type", 3,
                   "i16 holds only -32768 to 32767");
}

static void a_generic_kernel_gets_a_fix_of_its_own(void **state)
{
    (void)state;
    assert_advised(over("f64, shape: [90, 200]", "u8", "gaussian_blur(x * 2, 1)"), "slow_path", 3,
                   "make the input 'x' f32");
    assert_advised(over("u8, shape: [90, 200]", "u8", "gaussian_blur(cast(x, f64), 1)"),
                   "slow_path", 3, "cast the input 'x' to f32 instead of f64");
    assert_not_advised(over("f64, shape: [90, 200]", "u8", "gaussian_blur(cast(x, f32), 1)"));
    const char *square = "i32, shape: [40, 40]", *maps = "f32, shape: [1, 8, 64, 64]";
    assert_advised(over(square, square, "matmul(x, k)"), "slow_path", 3,
                   "operands of matmul to f32");
    assert_not_advised(over(square, square, "matmul(cast(x, f32), cast(k, f32))"));
    assert_advised(over(maps, "u8", "max_pool(x, [2, 2]).indices"), "slow_path", 3,
                   "without its indices");
    assert_not_advised(over(maps, "u8", "max_pool(x, [2, 2]).y"));
}

static void a_wide_state_is_priced_too(void **state)
{
    (void)state;
    const char *text = "inputs: {x: {type: f64, shape: [90, 200]}}\n"
                       "state: {s: {type: f64, shape: [90, 200], next: x}}\n"
                       "outputs: {y: 'gaussian_blur(s, 1)'}\n";
    assert_advised(kept_pipeline(PIPELINE(text)), "slow_path", 3, "'s' f32");
}

static const char waves[] = "inputs: {x: {type: f32, shape: [N]}}\nstate: {n: {next: n + 1}}\n"
                            "outputs: {y: 'sin(x) * exp(-x) + n'}\n";

static void settings_can_hold_a_pipeline_back(void **state)
{
    (void)state;
    const neap_context_info *info = neap_context_describe(op_context());
    neap_pipeline *held = pipeline_in((neap_context_options){.threads = 1, "scalar"}, waves);
    neap_pipeline *interpreted =
        pipeline_in((neap_context_options){.threads = 1, .jit = NEAP_OFF}, waves);
    neap_pipeline *unhindered = kept_pipeline(PIPELINE(waves));
    RUN_ON(unhindered, COUNTING("f32[99]"));
    assert_not_advised(unhindered);
    check_advice(kept_pipeline(held), info->isas[1] ? "slow_path" : NULL, 3, "held at scalar",
                 __FILE__, __LINE__);
    check_advice(kept_pipeline(interpreted), stats_of(unhindered).jit_steps ? "slow_path" : NULL, 3,
                 "the JIT is off", __FILE__, __LINE__);
}

static void check_threads_applied(int of_context, int of_pipeline, const char *words)
{
    neap_error error;
    neap_graph *graph = yaml_graph(waves);
    neap_compile_options options = {sizeof options, .threads = of_pipeline, .replan = NEAP_OFF};
    options.context = context_with((neap_context_options){.threads = of_context});
    neap_pipeline *p = NULL;
    assert_ok(neap_pipeline_create(graph, &options, &p, &error));
    neap_graph_release(graph);
    neap_context_release(options.context);
    neap_arg x = TENSOR("f32[400000]", 0), y = TENSOR("f32[400000]", 9);
    assert_ok(neap_pipeline_prepare(kept_pipeline(p), neap_tensor_spec(x.as.tensor), NULL, &error));
    assert_ok(run_into(p, x, y, &error));
    assert_true(assert_advised(p, "thread_count", 3, words));
    assert_ok(neap_pipeline_apply(p, "thread_count", "y", &error));
    assert_int_equal(stats_of(p).threads, neap_context_describe(op_context())->usable_cores);
    assert_ok(run_into(p, x, y, &error));
    assert_true(element_at(y, 399999) == 1 && stats_of(p).allocations == 0);
    assert_not_advised(p);
}

static void thread_count_goes_both_ways(void **state)
{
    (void)state;
    int cores = neap_context_describe(op_context())->usable_cores;
    check_threads_applied(cores + 2, 0, "threads take turns");
    if (cores > 1) {
        check_threads_applied(cores, 1, "large work runs on one thread");
        neap_pipeline *p = kept_pipeline(PIPELINE(waves));
        RUN_ON(p, TENSOR("f32[400000]", 0));
        assert_false(assert_advised(p, "thread_count", 3, "NEAP_THREADS"));
    }
}

static neap_status count_calls(const neap_call *call, neap_tensor *const *operands,
                               neap_tensor *const *results, neap_error *error)
{
    ++*(int *)call->user;
    return neap_tensor_copy_in(results[0], neap_tensor_data(operands[0]), error);
}

static neap_status build_same(const neap_call *call, neap_graph *graph, const neap_value **results,
                              neap_error *error)
{
    neap_values made = {0};
    neap_status status = neap_graph_add(graph, "abs", call->args, 1, call->site, &made, error);
    *results = status ? NULL : made.items[0];
    return status;
}

static void a_callback_between_maps_breaks_fusion(void **state)
{
    (void)state;
#define AROUND(middle) \
    "inputs: {x: {type: f32, shape: [N]}}\nnodes:\n  m: " middle "\noutputs: {y: m + 1}\n"
    int calls = 0;
    neap_context *context = context_with((neap_context_options){.threads = 1});
    define_on(
        context,
        (neap_definition){.name = "called", PARAMETERS({"x"}), .run = count_calls, .user = &calls});
    define_on(context, (neap_definition){.name = "built", PARAMETERS({"x"}), .build = build_same});
    assert_advised(kept_pipeline(pipeline_on(context, AROUND("called(x * 2)"))), "fusion_broken", 3,
                   "define called with build");
    assert_int_equal(calls, 0);
    assert_not_advised(kept_pipeline(pipeline_on(context, AROUND("built(x * 2)"))));
    assert_not_advised(kept_pipeline(pipeline_on(context, AROUND("called(x) * 2"))));
    neap_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_type_names_the_operand_to_cast),
        cmocka_unit_test(wide_data_that_was_chosen_gets_none),
        cmocka_unit_test(narrow_type_follows_ranges),
        cmocka_unit_test(a_generic_kernel_gets_a_fix_of_its_own),
        cmocka_unit_test(a_wide_state_is_priced_too),
        cmocka_unit_test(settings_can_hold_a_pipeline_back),
        cmocka_unit_test(thread_count_goes_both_ways),
        cmocka_unit_test(a_callback_between_maps_breaks_fusion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/profiles.h"

#include "support/counted_memory.h"

#include <stdlib.h>
#include <string.h>

#define ON(context_) ((neap_compile_options){.context = (context_)})
#define step_at neap_profile_step_at

static neap_profile *profile_after_run(const char *text, neap_arg x)
{
    neap_pipeline *p = pipeline_with(text, ON(NULL));
    RUN_ON(p, x);
    neap_profile *profile = profile_of(p, NULL);
    assert_int_equal(profile->step_count, stats_of(p).steps);
    assert_int_equal(profile->arena_bytes, stats_of(p).arena_bytes);
    neap_pipeline_release(p);
    return profile;
}

static void each_node_has_its_fate_and_steps(void **state)
{
    (void)state;
    neap_profile *profile = profile_after_run("inputs: {x: {}}\n"
                                              "constants: {c: [1.0, 4.0]}\n"
                                              "nodes:\n"
                                              "  root: sqrt(c)\n"
                                              "  pairs: reshape(x, [-1, 2])\n"
                                              "  scaled: pairs * root\n"
                                              "  first: tanh(pairs)\n"
                                              "  second: tanh(pairs)\n"
                                              "  sum: scaled + first\n"
                                              "  unused: exp(x)\n"
                                              "  y: max(sum, second)\n"
                                              "outputs: [y]",
                                              RANDOM("f32[600]", 0, 1));
    static const char *const fates[][2] = {
        {"x", "source"},       {"root", "folded"},   {"pairs", "view"},  {"scaled", "computed"},
        {"first", "computed"}, {"second", "shared"}, {"unused", "dead"}, {"y", "computed"}};
    for (size_t i = 0; i < sizeof fates / sizeof *fates; i++) {
        assert_string_equal(node_named(profile, fates[i][0])->fate, fates[i][1]);
    }
    const neap_profile_node *scaled = node_named(profile, "scaled");
    assert_string_equal(scaled->file, "t.yaml");
    assert_string_equal(scaled->operation, "mul");
    assert_string_equal(scaled->label, "scaled");
    assert_int_equal(scaled->line, 6);
    assert_int_equal(scaled->results->shape[0], 300);
    assert_ptr_equal(neap_profile_node_at(profile, scaled->operands[1].node),
                     node_named(profile, "root"));
    assert_int_equal(profile->step_count, 1);
    assert_int_equal(step_at(profile, 0)->nodes.count, 6);
    assert_ptr_equal(neap_profile_node_at(profile, neap_profile_output_at(profile, 0)->value.node),
                     node_named(profile, "y"));
    assert_null(step_at(profile, 1));
    neap_profile_release(profile);
}

static void check_work(const char *expression, const char *input, uint64_t bytes,
                       uint64_t operations)
{
    long_text text = {0};
    append(&text, "inputs: {x: {}}\nparams: {k: 0.5}\nnodes:\n  y: %s\noutputs: [y]", expression);
    neap_profile *profile = profile_after_run(text.chars, RANDOM(input, 0, 1));
    const neap_profile_step *step = step_at(profile, profile->step_count - 1);
    assert_int_equal(step->bytes, bytes);
    assert_int_equal(step->operations, operations);
    neap_profile_release(profile);
    free(text.chars);
}

static void bytes_and_operations_follow_from_the_shapes(void **state)
{
    (void)state;
    check_work("x * k + x", "f32[1000]", 8004, 2000);
    check_work("x[:10] + k", "f32[1000]", 84, 10);
    check_work("matmul(x, x)", "f32[32, 32]", 8192, 65536);
    check_work("sum(x * x, -1)", "f32[10, 100]", 4040, 2000);
}

static void check_reason(const char *nodes, const char *outputs, const char *input,
                         const char *code)
{
    long_text text = {0};
    append(&text, "inputs: {x: {}}\nnodes:\n%s\noutputs: [%s]", nodes, outputs);
    neap_profile *profile = profile_after_run(text.chars, RANDOM(input, 0, 1));
    neap_indices steps = node_named(profile, "a")->steps;
    const neap_profile_step *step = step_at(profile, steps.items[steps.count - 1]);
    assert_string_equal(step->unfused_code, code);
    assert_non_null(strstr(step->unfused, "'a' (line 3)"));
    neap_profile_release(profile);
    free(text.chars);
}

static void neighbours_say_why_they_are_apart(void **state)
{
    (void)state;
    check_reason("  a: exp(x)\n  y: cum_sum(a, 0)", "y", "f32[500]", "needed_whole");
    check_reason("  a: cum_sum(x, 0)\n  y: exp(a)", "y", "f32[500]", "own_kernel");
    check_reason("  a: exp(x)\n  y: reshape(a, [-1, 1]) * a", "y", "f32[50]", "repeated");
    check_reason("  a: matmul(x, x)\n  y: exp(transpose(a))", "y", "f32[40, 40]", "layout");
    check_reason("  a: sum(x)\n  y: x / a", "y", "f32[500]", "one_row");
    check_reason("  a: sum(x, -1)\n  y: x * a", "y", "f32[40, 40]", "across_rows");
    check_reason("  a: gaussian_blur(x, 1)\n  y: gaussian_blur(a, 2)", "a, y", "f32[40, 40]",
                 "kept");
    check_reason("  a: exp(x)\n  y: a[:300] * 2\n  z: a[100:] * 3", "y, z", "f32[500]", "shared");
    check_reason("  a: exp(x)\n  y: sin(x[:300])", "a, y", "f32[500]", "independent");
    check_reason("  a: sum(x, -1)\n  y: cum_sum(a, 0)", "y", "f32[40, 40]", "needed_whole");
    check_reason("  a: matmul(x, x)\n  y: a + matmul(x, transpose(x))", "y", "f32[40, 40]",
                 "taken");
    check_reason("  a: sum(x, -1, true)\n  y: cum_sum(x, 0) / a", "y", "f32[40, 40]",
                 "not_adjacent");
    check_reason("  a: sum(x, -1, true)\n  y: x / a", "y", "f32[2, 1500000]", "long_rows");
}

static void check_first_reasons(const char *nodes, neap_compile_options options, const char *code,
                                size_t count)
{
    long_text text = {0};
    append(&text, "inputs: {x: {type: f32, shape: [64, 64]}}\nnodes:\n%s\noutputs: [y]", nodes);
    neap_pipeline *p = pipeline_with(text.chars, options);
    neap_profile *profile = profile_of(p, NULL);
    assert_true(profile->step_count > count);
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(step_at(profile, i)->unfused_code, code);
    }
    neap_profile_release(profile);
    neap_pipeline_release(p);
    free(text.chars);
}

static void passes_checks_and_full_steps_are_reasons(void **state)
{
    (void)state;
    check_first_reasons("  y: matmul(x, transpose(x))", (neap_compile_options){0}, "phase", 1);
    check_first_reasons("  y: sin(exp(x))", (neap_compile_options){.check_finite = true},
                        "check_finite", 4);
    long_text chain = {0};
    append(&chain, "  y: x[0]");
    for (int i = 1; i < 64; i++) {
        append(&chain, " + x[%d]", i);
    }
    check_first_reasons(chain.chars, (neap_compile_options){0}, "too_large", 1);
    free(chain.chars);
}

static void what_follows_from_a_range_is_steady(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE(
        "inputs: {x: {type: f32, shape: [N, 8]}}\nnodes: {a: 1 / N, y: x * a}\noutputs: [y]");
    assert_ok(neap_pipeline_prepare_range(p, &(neap_spec){NEAP_F32, 2, {1, 8}},
                                          &(neap_spec){NEAP_F32, 2, {64, 8}}, NULL, &error));
    neap_profile *profile = profile_of(p, NULL);
    assert_string_equal(step_at(profile, 0)->unfused_code, "steady");
    neap_profile_release(profile);
    neap_pipeline_release(p);
}

static void fusion_that_is_off_is_the_reason(void **state)
{
    (void)state;
    neap_pipeline *p = pipeline_with(
        "inputs: {x: {type: f32, shape: [64]}}\nnodes: {a: exp(x), y: sin(a)}\noutputs: [y]",
        (neap_compile_options){.fusion = NEAP_FUSION_OFF});
    neap_profile *profile = profile_of(p, NULL);
    assert_string_equal(step_at(profile, 0)->unfused_code, "fusion_off");
    assert_int_equal(neap_profile_buffer_at(profile, 0)->bytes, 256);
    assert_ptr_equal(neap_profile_node_at(profile, neap_profile_buffer_at(profile, 0)->node),
                     node_named(profile, "a"));
    assert_int_equal(stats_of(p).plans, 0);
    neap_profile_release(profile);
    neap_pipeline_release(p);
}

static const char stream[] = "inputs: {x: {type: f32, shape: [T, 2]}}\n"
                             "state: {total: {type: f32, shape: [], init: 0, next: more}}\n"
                             "nodes:\n"
                             "  more: total + sum(x)\n"
                             "  soft: smooth(x, 0.01, rate=1000)\n"
                             "  y: fir(soft, [0.5, 0.25, 0.25]) + total\n"
                             "outputs: [y]";

static void a_range_is_profiled_at_its_latest_size_and_state_stays(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = pipeline_with(stream, ON(NULL)), *plain = pipeline_with(stream, ON(NULL));
    assert_ok(neap_pipeline_prepare_range(p, &(neap_spec){NEAP_F32, 2, {2, 2}},
                                          &(neap_spec){NEAP_F32, 2, {40, 2}}, NULL, &error));
    neap_arg x = RANDOM("f32[23, 2]", -1, 1);
    for (int run = 0; run < 2; run++) {
        assert_tensor(RUN_ON(p, x).items[0], 0, RUN_ON(plain, x).items[0]);
        const neap_stats before = stats_of(p);
        neap_profile *profile = profile_of(p, NULL);
        assert_int_equal(node_named(profile, "y")->results->shape[0], 23);
        assert_int_equal(profile->step_count, before.steps);
        assert_int_not_equal(neap_profile_output_at(profile, 1)->state, NEAP_NO_INDEX);
        assert_int_equal(stats_of(p).runs, before.runs);
        assert_int_equal(stats_of(p).plans, before.plans);
        neap_profile_release(profile);
    }
    neap_pipeline_release(plain);
    neap_pipeline_release(p);
}

static void only_given_inputs_can_fail_for_their_values(void **state)
{
    (void)state;
    neap_error error;
    neap_profile *profile = NULL;
    neap_pipeline *p =
        pipeline_with("inputs: {x: {type: u8, shape: [N]}}\nconstants: {table: [1.0, 2.0]}\n"
                      "nodes:\n  a: gather(table, x)\n  y: cum_sum(a, 0)\noutputs: [y]",
                      ON(NULL));
    assert_fails(neap_pipeline_profile(p, NULL, &profile, &error), NEAP_ERROR_SHAPE,
                 "run or prepare first");
    RUN_ON(p, TENSOR("u8[99]", 1));
    neap_profile_release(profile_of(p, NULL));
    neap_tensor *input =
        (neap_tensor *)vector_within(TENSOR("u8[4]", 0, 9, 1, 9), 0, 2, 2).as.tensor;
    neap_profile_release(profile_of(p, &input));
    neap_profile_options options = {sizeof options, &input};
    input = (neap_tensor *)TENSOR("u8[2]", 0, 9).as.tensor;
    assert_fails(neap_pipeline_profile(p, &options, &profile, &error), NEAP_ERROR_RANGE, "index 9");
    input = NULL;
    assert_fails(neap_pipeline_profile(p, &options, &profile, &error), NEAP_ERROR_ARGUMENT,
                 "missing");
    options.runs = -1;
    assert_fails(neap_pipeline_profile(p, &options, &profile, &error), NEAP_ERROR_ARGUMENT, "runs");
    neap_pipeline_release(p);
}

static void an_input_that_decides_a_shape_keeps_its_value(void **state)
{
    (void)state;
    neap_profile *profile = profile_after_run("inputs: {x: {type: i64, shape: [2]}}\nparams: {k: "
                                              "2}\nnodes:\n  y: expand(k, x) * k\noutputs: [y]",
                                              INT_TENSOR("i64[2]", 7, 9));
    assert_int_equal(node_named(profile, "y")->results->shape[1], 9);
    neap_profile_release(profile);
}

static neap_status copy_operand(const neap_call *call, neap_tensor *const *operands,
                                neap_tensor *const *results, neap_error *error)
{
    (void)call;
    return neap_tensor_copy_in(results[0], neap_tensor_data(operands[0]), error);
}

static void callbacks_blocks_and_threads_show(void **state)
{
    (void)state;
    neap_context *context = context_with((neap_context_options){.threads = 3});
    define_on(context, (neap_definition){.name = "host", PARAMETERS({"x"}), .run = copy_operand});
    neap_pipeline *p = pipeline_with("inputs: {x: {type: f32, shape: [400000]}}\n"
                                     "nodes: {a: sin(x), b: host(a), y: exp(b)}\noutputs: [y]",
                                     ON(context));
    neap_profile *profile = profile_of(p, NULL);
    assert_int_equal(profile->threads, 3);
    assert_string_equal(step_at(profile, 0)->unfused_code, "callback");
    assert_string_equal(step_at(profile, 1)->isa, "host");
    neap_profile_release(profile);
    neap_pipeline_release(p);
    neap_context_release(context);

    long_text text = {0};
    append(&text,
           "graphs: {inner: '%s'}\ninputs: {x: {}}\nnodes:\n  y: blocks(x, graph=inner, size=8, "
           "hop=4)\noutputs: [y]",
           save_text("inner.yaml", "inputs: {f: {}}\nnodes: {g: f * f}\noutputs: [g]"));
    profile = profile_after_run(text.chars, RANDOM("f32[40, 1]", 0, 1));
    uint64_t operations = 0;
    for (size_t i = 0; i < profile->step_count; i++) {
        operations += step_at(profile, i)->operations;
    }
    assert_int_equal(operations, 80);
    neap_profile_release(profile);
    free(text.chars);
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    neap_error error;
    counted_memory memory = {0};
    neap_context *context = context_with(
        (neap_context_options){.threads = 1, .allocator = counted_memory_open(&memory)});
    neap_pipeline *p = pipeline_with(stream, ON(context));
    RUN_ON(p, RANDOM("f32[9, 2]", 0, 1));
    neap_profile_release(profile_of(p, NULL));
    const long live = memory.live;
    neap_status status = NEAP_ERROR_MEMORY;
    for (long spared = 1; status != NEAP_OK; spared++) {
        neap_profile *profile = NULL;
        memory.fails_at = memory.calls + spared;
        status = neap_pipeline_profile(p, NULL, &profile, &error);
        assert_true(status == NEAP_OK || (status == NEAP_ERROR_MEMORY && !profile));
        neap_profile_release(profile);
        assert_int_equal(memory.live, live);
    }
    neap_pipeline_release(p);
    neap_context_release(context);
}

static void the_machine_is_measured_once(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context = context_with((neap_context_options){.memory_limit = 1 << 20});
    neap_machine first = {sizeof first}, second = first;
    assert_ok(neap_context_machine(context, &first, &error));
    assert_ok(neap_context_machine(context, &second, &error));
    assert_true(first.operations_per_us > 0 && first.int8_operations_per_us > 0);
    assert_true(first.bytes_per_us[NEAP_LEVEL_L1] > 0 &&
                first.bytes_per_us[NEAP_LEVEL_MEMORY] == 0);
    assert_true(first.operations_per_us == second.operations_per_us);
    assert_fails(neap_context_machine(context, &(neap_machine){0}, &error), NEAP_ERROR_ARGUMENT,
                 "size");
    neap_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_node_has_its_fate_and_steps),
        cmocka_unit_test(bytes_and_operations_follow_from_the_shapes),
        cmocka_unit_test(neighbours_say_why_they_are_apart),
        cmocka_unit_test(passes_checks_and_full_steps_are_reasons),
        cmocka_unit_test(what_follows_from_a_range_is_steady),
        cmocka_unit_test(fusion_that_is_off_is_the_reason),
        cmocka_unit_test(a_range_is_profiled_at_its_latest_size_and_state_stays),
        cmocka_unit_test(only_given_inputs_can_fail_for_their_values),
        cmocka_unit_test(an_input_that_decides_a_shape_keeps_its_value),
        cmocka_unit_test(callbacks_blocks_and_threads_show),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(the_machine_is_measured_once),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

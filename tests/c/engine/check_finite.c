#include "support/profiles.h"

#include <math.h>
#include <stdlib.h>

/* The nodes begin on line 5. */
static neap_pipeline *checked(const char *nodes, neap_compile_options options)
{
    long_text text = {0};
    append(&text,
           "inputs: {x: {}}\nparams: {k: 0.3}\nconstants: {mask: [0, 0, -.inf], w: [[1e30, 1], "
           "[1e30, 1]]}\n"
           "nodes:\n%s\noutputs: [y]",
           nodes);
    neap_pipeline *p = pipeline_with(text.chars, options);
    free(text.chars);
    return p;
}

static const neap_compile_options checking = {.check_finite = true};

static void check_run_fails(neap_pipeline *p, neap_arg x, const char *node, int line,
                            const char *words)
{
    neap_error error;
    neap_tensor *input = (neap_tensor *)x.as.tensor, *output = NULL;
    assert_fails(neap_pipeline_run(p, &input, &output, &error), NEAP_ERROR_RANGE, words);
    assert_string_equal(error.node, node);
    assert_int_equal(error.line, line);
}

static void check_blame(const char *nodes, neap_arg x, const char *node, int line,
                        const char *words)
{
    for (neap_fusion fusion = NEAP_FUSION_MAX; fusion <= NEAP_FUSION_OFF; fusion++) {
        neap_pipeline *p =
            checked(nodes, (neap_compile_options){.fusion = fusion, .check_finite = true});
        check_run_fails(p, x, node, line, words);
        neap_pipeline_release(p);
    }
}

static void check_same_bits(const char *nodes, neap_arg x)
{
    neap_pipeline *p = checked(nodes, checking), *plain = checked(nodes, (neap_compile_options){0});
    assert_tensor(RUN_ON(p, x).items[0], 0, RUN_ON(plain, x).items[0]);
    neap_pipeline_release(plain);
    neap_pipeline_release(p);
}

static void the_first_maker_is_named_with_the_position(void **state)
{
    (void)state;
    check_blame("  a: x - 2\n  b: sqrt(a)\n  y: b * k + 1", TENSOR("f32[2, 3]", 2, 3, 4, 5, 1, 0),
                "b", 6, "the sqrt made a NaN at [1, 1]");
    check_blame("  a: x * 1e30\n  y: a + k", TENSOR("f32[2]", 1, 1e9), "a", 5,
                "an infinity at [1]");
    check_blame("  a: log(x)\n  y: cast(a, u8)", TENSOR("f64[2]", 1, 0), "a", 5,
                "negative infinity at [1]");
    check_blame("  a: x * x\n  y: 1 / a", TENSOR("f16[]", 300), "a", 5, "an infinity");
    check_blame("  a: matmul(x, w)\n  y: tanh(a)", TENSOR("f32[1, 2]", 1e9), "a", 5, "at [0, 0]");
    check_blame("  a: matmul(x, w)\n  y: exp(a)", TENSOR("f32[1, 2]", 1), "y", 6, "at [0, 0]");
    check_blame("  a: transpose(x)\n  y: 1 / (a - 39999)", COUNTING("f32[100, 500]"), "y", 6,
                "at [499, 79]");
}

static void inputs_and_params_are_said_to_bring_it(void **state)
{
    (void)state;
    neap_error error;
    check_blame("  y: x * k", TENSOR("f32[2]", 1, NAN), "x", 1, "the input brought a NaN at [1]");
    neap_pipeline *p = checked("  y: x * k", checking);
    neap_arg infinite = NAMED("k", FLOAT(INFINITY));
    assert_ok(neap_pipeline_set(p, &infinite, 1, &error));
    check_run_fails(p, TENSOR("f32[2]", 1), "k", 2, "the param brought an infinity");
    neap_pipeline_release(p);
}

static void state_stays_as_it_was(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = pipeline_with("inputs: {x: {type: f32, shape: []}}\n"
                                     "state: {s: {type: f32, shape: [], init: 2, next: y}}\n"
                                     "nodes: {y: s / x}\noutputs: [y]",
                                     checking);
    RUN_ON(p, TENSOR("f32[]", 4));
    check_run_fails(p, TENSOR("f32[]", 0), "y", 3, "the div made an infinity");
    assert_true(first_state(p) == 0.5);
    neap_arg broken = FLOAT(NAN);
    assert_ok(neap_pipeline_set_state(p, 0, &broken, &error));
    check_run_fails(p, TENSOR("f32[]", 1), "s", 2, "the state brought a NaN");
    neap_pipeline_release(p);
}

static void deliberate_infinities_pass(void **state)
{
    (void)state;
    neap_arg x = RANDOM("f32[4, 3]", -1, 1);
    check_same_bits("  y: softmax(x + mask)", x);
    check_same_bits("  y: -log_softmax(x + mask)", x);
    check_same_bits("  y: softmax(x + log([1, 1, 0]))", x);
    check_same_bits("  y: softmax(x * 200) + sigmoid(x * 1e4)", x);
    check_same_bits("  y: max(x, mask)", x);
}

static void a_mask_hides_no_mistake(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[3]", 1, 100, 1);
    check_blame("  a: exp(x + mask)\n  y: tanh(a)", x, "a", 5, "an infinity at [1]");
    check_blame("  a: x + mask\n  y: a * 0", x, "y", 6,
                "a NaN at [2], from an infinity that the constant 'mask'");
    check_blame("  a: log([1, 0, 1])\n  y: x + a", x, "a", 5,
                "the log made a negative infinity at [1]");
}

static void finite_runs_keep_their_bits(void **state)
{
    (void)state;
    check_same_bits("  a: x * k\n  b: a + x\n  y: b / 7 - b * x", RANDOM("f32[999]", -9, 9));
    check_same_bits("  y: to_float(x) * k + 0.1", RANDOM("u8[999]", 0, 255));
    check_same_bits("  a: reshape([0.1, 0.7, 1.3], [3, 1]) * [0.3, 0.9, 1.7]\n  y: a + x",
                    RANDOM("f32[99, 3, 3]", -1, 1));
    check_same_bits("  y: x * 2", TENSOR("f32[0]", 0));
    check_same_bits("  y: x * 2", TENSOR("i32[2]", 3));
}

static void a_range_is_checked_at_each_size(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = checked("  a: 1 / (x - 11)\n  y: a * k + x", checking);
    assert_ok(neap_pipeline_prepare_range(p, &(neap_spec){NEAP_F32, 2, {0, 3}},
                                          &(neap_spec){NEAP_F32, 2, {9, 3}}, NULL, &error));
    RUN_ON(p, COUNTING("f32[3, 3]"));
    check_run_fails(p, COUNTING("f32[5, 3]"), "a", 5, "at [3, 2]");
    assert_int_equal(stats_of(p).plans, 1);
    neap_profile_release(profile_of(p, NULL));
    neap_pipeline_release(p);
}

static void a_job_fails_in_the_same_way(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = checked("  a: 1 / (x - 39999)\n  y: tanh(a)", checking);
    neap_tensor *input = (neap_tensor *)COUNTING("f32[50000]").as.tensor, *output = NULL;
    neap_job *job = NULL;
    assert_ok(neap_pipeline_begin(p, &input, &output, &job, &error));
    neap_profile *profile = NULL;
    assert_fails(neap_pipeline_profile(p, NULL, &profile, &error), NEAP_ERROR_BUSY, "running");
    assert_fails(neap_job_wait(job, &error), NEAP_ERROR_RANGE, "an infinity at [39999]");
    neap_job_release(job);
    neap_profile_release(profile_of(p, NULL));
    neap_pipeline_release(p);
}

static void nodes_within_other_graphs_are_named(void **state)
{
    (void)state;
    const char *inner =
        save_text("inner.yaml", "inputs: {f: {}}\nnodes:\n  g: log(f)\n  h: tanh(g)\noutputs: [h]");
    const char *const uses[][2] = {{"inner(x)", "y/g"},
                                   {"blocks(x, graph=inner, size=4, hop=4)", "g"}};
    for (size_t i = 0; i < 2; i++) {
        long_text text = {0};
        append(&text, "graphs: {inner: '%s'}\ninputs: {x: {}}\nnodes:\n  y: %s\noutputs: [y]",
               inner, uses[i][0]);
        neap_pipeline *p = pipeline_with(text.chars, checking);
        check_run_fails(p, TENSOR("f32[4, 1]", 1, 1, -1, 1), uses[i][1], 3, "inner.yaml:3");
        neap_pipeline_release(p);
        free(text.chars);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_maker_is_named_with_the_position),
        cmocka_unit_test(inputs_and_params_are_said_to_bring_it),
        cmocka_unit_test(state_stays_as_it_was),
        cmocka_unit_test(deliberate_infinities_pass),
        cmocka_unit_test(a_mask_hides_no_mistake),
        cmocka_unit_test(finite_runs_keep_their_bits),
        cmocka_unit_test(a_range_is_checked_at_each_size),
        cmocka_unit_test(a_job_fails_in_the_same_way),
        cmocka_unit_test(nodes_within_other_graphs_are_named),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

#include "support/pipelines.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>

#define VECTOR "inputs: {x: {type: f32, shape: [N]}}\n"
#define DOUBLES VECTOR "nodes: {y: x * 2}\noutputs: [y]\n"
#define REVERSES VECTOR "nodes: {y: 'x[::-1] + 1'}\noutputs: [y]\n"

static void set_number(neap_pipeline *p, const char *name, double number)
{
    neap_error error;
    assert_ok(neap_pipeline_set(p, ITEMS(neap_arg, NAMED(name, FLOAT(number))), &error));
}

static void plans_are_cached_by_shape_and_evicted_unless_prepared(void **state)
{
    (void)state;
    neap_error error;
    neap_limits limits = {sizeof limits, .plans = 2};
    neap_pipeline *p = pipeline_in((neap_context_options){.limits = &limits}, DOUBLES);
    neap_spec output;
    assert_ok(neap_pipeline_prepare(p, &(neap_spec){NEAP_NO_TYPE, 1, {9}}, &output, &error));
    assert_true(output.type == NEAP_F32 && output.rank == 1 && output.shape[0] == 9);
    const char *const specs[] = {"f32[1]", "f32[2]", "f32[1]", "f32[3]",
                                 "f32[1]", "f32[9]", "f32[2]"};
    const uint64_t plans[] = {2, 3, 3, 4, 4, 4, 5};
    for (size_t i = 0; i < sizeof plans / sizeof *plans; i++) {
        assert_tensor(RUN_ON(p, TENSOR(specs[i], 4)).items[0], 0, TENSOR(specs[i], 8));
        assert_int_equal(stats_of(p).plans, plans[i]);
    }
    neap_pipeline_release(p);
}

static void a_param_replans_only_where_it_is_an_attribute(void **state)
{
    (void)state;
    neap_pipeline *p = PIPELINE(VECTOR "params: {gain: 2, stop: 1}\n"
                                       "nodes: {y: 'x[0:stop] * gain'}\noutputs: [y]\n");
    assert_tensor(RUN_ON(p, COUNTING("f32[4]")).items[0], 0, TENSOR("f32[1]", 0));
    set_number(p, "stop", 3);
    assert_tensor(RUN_ON(p, COUNTING("f32[4]")).items[0], 0, TENSOR("f32[3]", 0, 2, 4));
    set_number(p, "gain", -1.5);
    assert_tensor(RUN_ON(p, COUNTING("f32[4]")).items[0], 0, TENSOR("f32[3]", -0.0, -1.5, -3));
    assert_int_equal(stats_of(p).plans, 2);
    neap_pipeline_release(p);
}

static void an_input_that_decides_a_shape_ties_the_plan(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE("inputs: {x: {type: f32, shape: [6]}, s: {type: i64, shape: [2]}}\n"
                                "nodes: {y: 'reshape(x, s * 1)'}\noutputs: [y]\n");
    neap_spec specs[] = {{NEAP_F32, 1, {6}}, {NEAP_I64, 1, {2}}};
    assert_fails(neap_pipeline_prepare(p, specs, NULL, &error), NEAP_ERROR_UNSUPPORTED,
                 "input 's'");
    for (int i = 0; i < 2; i++) {
        assert_tensor(RUN_ON(p, COUNTING("f32[6]"), TENSOR("i64[2]", 2, 3)).items[0], 0,
                      COUNTING("f32[2, 3]"));
        assert_tensor(RUN_ON(p, COUNTING("f32[6]"), TENSOR("i64[2]", 6, 1)).items[0], 0,
                      COUNTING("f32[6, 1]"));
    }
    assert_int_equal(stats_of(p).plans, 2);
    neap_pipeline_release(p);
}

static void replan_off_refuses_other_shapes(void **state)
{
    (void)state;
    neap_error error;
    neap_graph *graph = yaml_graph(DOUBLES);
    neap_pipeline *p = NULL;
    neap_compile_options options = {sizeof options, .replan = NEAP_OFF};
    assert_ok(neap_pipeline_create(graph, &options, &p, &error));
    assert_ok(neap_pipeline_prepare(p, &(neap_spec){NEAP_F32, 1, {2}}, NULL, &error));
    assert_ok(run_into(p, COUNTING("f32[2]"), COUNTING("f32[2]"), &error));
    assert_fails(run_into(p, COUNTING("f32[3]"), COUNTING("f32[3]"), &error), NEAP_ERROR_SHAPE,
                 "f32[3] needs a new plan");
    neap_pipeline_release(p);
    neap_graph_release(graph);
}

static void wrong_inputs_name_their_declaration(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p =
        PIPELINE("inputs:\n  a: {type: [u8, u16], shape: [N, 3]}\n  b: {shape: [N]}\n"
                 "nodes:\n  y: sum(a, 1) + b\noutputs: [y]\n");
    neap_tensor *output = NULL;
    neap_tensor *inputs[] = {COUNTING("u16[2, 3]").as.tensor, COUNTING("f32[3]").as.tensor};
    assert_fails(neap_pipeline_run(p, inputs, &output, &error), NEAP_ERROR_SHAPE, "has made N = 2");
    assert_string_equal(error.file, "t.yaml");
    assert_string_equal(error.node, "b");
    assert_int_equal(error.line, 3);
    inputs[0] = COUNTING("f32[3, 3]").as.tensor;
    assert_fails(neap_pipeline_run(p, inputs, &output, &error), NEAP_ERROR_TYPE,
                 "must be u8|u16[N, 3], but got f32[3, 3]");
    inputs[0] = NULL;
    assert_fails(neap_pipeline_run(p, inputs, &output, &error), NEAP_ERROR_ARGUMENT, "missing");
    assert_null(output);
    assert_tensor(RUN_ON(p, COUNTING("u8[2, 3]"), TENSOR("f32[2]", 0.5)).items[0], 0,
                  TENSOR("f32[2]", 3.5, 12.5));
    neap_pipeline_release(p);
}

static void an_output_may_be_an_input_but_not_overlap_it(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE(REVERSES);
    neap_arg x = COUNTING("f32[100]");
    assert_ok(neap_pipeline_prepare(p, neap_tensor_spec(x.as.tensor), NULL, &error));
    assert_ok(run_into(p, x, x, &error));
    assert_int_equal(stats_of(p).allocations, 0);
    for (int i = 0; i < 100; i++) {
        assert_true(element_at(x, i) == 100 - i);
    }
    assert_fails(run_into(p, vector_within(x, 0, 50, 1), vector_within(x, 49, 50, 1), &error),
                 NEAP_ERROR_ARGUMENT, "overlaps the input 'x'");
    assert_fails(run_into(p, x, COUNTING("f32[99]"), &error), NEAP_ERROR_SHAPE, "f32[99]");
    assert_fails(run_into(p, x, vector_within(COUNTING("f32[1]"), 0, 100, 0), &error),
                 NEAP_ERROR_ARGUMENT, "overlaps itself");
    neap_pipeline_release(p);
}

static void fields_of_one_array_serve_as_input_and_output(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE(DOUBLES);
    neap_arg records = COUNTING("f32[3, 3]");
    assert_ok(
        run_into(p, vector_within(records, 0, 3, 3), vector_within(records, 2, 3, 3), &error));
    assert_tensor(records, 0, TENSOR("f32[3, 3]", 0, 1, 0, 3, 4, 6, 6, 7, 12));
    neap_pipeline_release(p);
}

static void a_refused_set_changes_nothing(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE(VECTOR "params:\n  a: {default: 0.1, min: 0.1, max: 4}\n"
                                       "  b: {default: [1, 2], type: u8}\n"
                                       "nodes: {y: x * a + b}\noutputs: [y]\n");
    set_number(p, "a", 2);
#define SET(...) neap_pipeline_set(p, ITEMS(neap_arg, NAMED("a", INT(3)), __VA_ARGS__), &error)
    assert_fails(SET(NAMED("a", INT(5))), NEAP_ERROR_RANGE, "takes 0.1 to 4, but got 5");
    assert_fails(SET(NAMED("b", INTS(1, 256))), NEAP_ERROR_RANGE, "cannot hold 256");
    assert_fails(SET(NAMED("b", INTS(1, 2, 3))), NEAP_ERROR_SHAPE, "u8[3]");
    assert_fails(SET(NAMED("b", TEXT("1"))), NEAP_ERROR_ARGUMENT, "text");
    assert_fails(SET(NAMED("c", INT(1))), NEAP_ERROR_NAME, "no param named 'c'");
    assert_tensor(RUN_ON(p, TENSOR("f32[2]", 10)).items[0], 0, TENSOR("f32[2]", 21, 22));
    assert_ok(SET(NAMED("b", INT(7))));
    assert_tensor(RUN_ON(p, TENSOR("f32[2]", 10)).items[0], 0, TENSOR("f32[2]", 37));
    neap_pipeline_release(p);
}

typedef struct sweep {
    neap_pipeline *pipeline;
    atomic_bool stop;
} sweep;

static void *sweep_params(void *argument)
{
    sweep *s = argument;
    for (int i = 0; !atomic_load(&s->stop); i = (i + 1) % 1000) {
        neap_pipeline_set(s->pipeline, ITEMS(neap_arg, NAMED("a", INT(i)), NAMED("b", INT(-i))),
                          NULL);
    }
    return NULL;
}

static void a_run_sees_all_of_a_set_or_none(void **state)
{
    (void)state;
    neap_error error;
    sweep s = {PIPELINE(VECTOR "params: {a: 0, b: 0}\nnodes: {y: x + a + b}\noutputs: [y]\n")};
    neap_arg x = TENSOR("f32[1]", 5);
    neap_arg y = TENSOR("f32[1]", 0);
    pthread_t setter;
    assert_int_equal(pthread_create(&setter, NULL, sweep_params, &s), 0);
    int torn = 0;
    for (int i = 0; i < 50000; i++) {
        torn += run_into(s.pipeline, x, y, &error) != NEAP_OK || element_at(y, 0) != 5;
    }
    atomic_store(&s.stop, true);
    pthread_join(setter, NULL);
    assert_int_equal(torn, 0);
    neap_pipeline_release(s.pipeline);
}

static void reenter(void *user, const char *pass, const char *text)
{
    (void)pass, (void)text;
    neap_error error;
    assert_fails(run_into(*(neap_pipeline **)user, COUNTING("f32[1]"), COUNTING("f32[1]"), &error),
                 NEAP_ERROR_BUSY, "running");
    function_called();
}

static void a_second_run_at_once_is_refused(void **state)
{
    (void)state;
    neap_error error;
    neap_graph *graph = yaml_graph(DOUBLES);
    neap_pipeline *p = NULL;
    neap_compile_options options = {sizeof options, .dump = reenter, .dump_user = &p};
    assert_ok(neap_pipeline_create(graph, &options, &p, &error));
    expect_function_call_any(reenter);
    assert_tensor(RUN_ON(p, TENSOR("f32[1]", 3)).items[0], 0, TENSOR("f32[1]", 6));
    neap_pipeline_release(p);
    neap_graph_release(graph);
}

static void the_callers_rounding_mode_neither_matters_nor_changes(void **state)
{
    (void)state;
    const char *text = "inputs: {x: {type: f32}}\nnodes: {y: 'gaussian_blur(x / 3 + 0.1, 1.3)'}\n"
                       "outputs: [y]\n";
    neap_arg x = RANDOM("f32[200, 600]", -1, 1);
    neap_arg results[2];
    for (int i = 0; i < 2; i++) {
        int mode = i ? FE_UPWARD : FE_TONEAREST;
        assert_int_equal(fesetround(mode), 0);
        neap_pipeline *p = pipeline_in((neap_context_options){.threads = 3}, text);
        results[i] = RUN_ON(p, x).items[0];
        int after = fegetround();
        assert_int_equal(fesetround(FE_TONEAREST), 0);
        assert_int_equal(after, mode);
        neap_pipeline_release(p);
    }
    assert_tensor(results[1], 0, results[0]);
}

static void denormals_are_kept_unless_flushed(void **state)
{
    (void)state;
    for (int flush = 0; flush < 2; flush++) {
        neap_pipeline *p = pipeline_in((neap_context_options){.flush_denormals = flush}, DOUBLES);
        assert_tensor(RUN_ON(p, TENSOR("f32[9]", 0x1p-140)).items[0], 0,
                      TENSOR("f32[9]", flush ? 0 : 0x1p-139));
        neap_pipeline_release(p);
    }
}

static void a_pipeline_keeps_the_graph_as_it_was(void **state)
{
    (void)state;
    neap_error error;
    neap_graph *graph = yaml_graph(DOUBLES);
    neap_pipeline *p = NULL;
    assert_ok(neap_pipeline_create(graph, NULL, &p, &error));
    const neap_value *late = NULL;
    assert_ok(neap_graph_input(graph, "late", NULL, NULL, &late, &error));
    assert_ok(neap_graph_output(graph, "more", late, NULL, &error));
    neap_graph_release(graph);
    op_results results = RUN_ON(p, TENSOR("f32[1]", 3));
    assert_int_equal(results.count, 1);
    assert_tensor(results.items[0], 0, TENSOR("f32[1]", 6));
    neap_pipeline_release(p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_are_cached_by_shape_and_evicted_unless_prepared),
        cmocka_unit_test(a_param_replans_only_where_it_is_an_attribute),
        cmocka_unit_test(an_input_that_decides_a_shape_ties_the_plan),
        cmocka_unit_test(replan_off_refuses_other_shapes),
        cmocka_unit_test(wrong_inputs_name_their_declaration),
        cmocka_unit_test(an_output_may_be_an_input_but_not_overlap_it),
        cmocka_unit_test(fields_of_one_array_serve_as_input_and_output),
        cmocka_unit_test(a_refused_set_changes_nothing),
        cmocka_unit_test(a_run_sees_all_of_a_set_or_none),
        cmocka_unit_test(a_second_run_at_once_is_refused),
        cmocka_unit_test(the_callers_rounding_mode_neither_matters_nor_changes),
        cmocka_unit_test(denormals_are_kept_unless_flushed),
        cmocka_unit_test(a_pipeline_keeps_the_graph_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

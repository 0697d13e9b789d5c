#include "support/contexts.h"
#include "support/counted_memory.h"

#define GRAPH(shape, y) \
    "inputs: {x: {type: f32, shape: " shape "}}\nnodes: {y: '" y "'}\noutputs: [y]\n"
#define SPEC(...) ((neap_spec){NEAP_F32, sizeof((int[]){__VA_ARGS__}) / sizeof(int), {__VA_ARGS__}})

static neap_pipeline *compiled(neap_graph *graph, neap_context *context, neap_switch replan)
{
    neap_error error;
    neap_pipeline *p = NULL;
    neap_compile_options options = {.size = sizeof options, .context = context, .replan = replan};
    assert_ok(neap_pipeline_create(graph, &options, &p, &error));
    return p;
}

static neap_tensor *noise(neap_spec spec, uint64_t *seed)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    assert_ok(neap_tensor_create(op_context(), &spec, &tensor, &error));
    for (int64_t i = 0; i < neap_tensor_count(tensor); i++) {
        ((float *)neap_tensor_edit(tensor))[i] = (float)(2 * random_unit(seed) - 1);
    }
    return tensor;
}

/* For a second input, which the lander has: one number for each row of the first. */
static neap_spec rows_of(neap_spec spec)
{
    return (neap_spec){NEAP_F32, 1, {spec.shape[0]}};
}

static void compare_at(neap_pipeline *exact, neap_pipeline *ranged, const counted_memory *memory,
                       neap_spec spec, uint64_t *seed)
{
    neap_error error;
    neap_tensor *x[] = {noise(spec, seed), noise(rows_of(spec), seed)};
    neap_tensor *expected[MOST_OP_RESULTS] = {0}, *got[MOST_OP_RESULTS];
    size_t count = neap_pipeline_port_count(exact, NEAP_OUTPUTS);
    assert_ok(neap_pipeline_run(exact, x, expected, &error));
    for (size_t i = 0; i < count; i++) {
        assert_ok(neap_tensor_create(op_context(), neap_tensor_spec(expected[i]), &got[i], &error));
    }
    long before = memory->calls;
    assert_ok(neap_pipeline_run(ranged, x, got, &error));
    assert_int_equal(memory->calls, before);
    for (size_t i = 0; i < count; i++) {
        assert_tensor_is(got[i], *neap_tensor_spec(expected[i]), neap_tensor_data(expected[i]));
        neap_tensor_release(got[i]);
        neap_tensor_release(expected[i]);
    }
    neap_tensor_release(x[0]);
    neap_tensor_release(x[1]);
}

/* Tries both ends, and then sizes of every magnitude. It releases the graph. */
static void check_range(neap_graph *graph, neap_spec least, neap_spec most, int runs)
{
    neap_error error;
    counted_memory memory = {0};
    neap_context *context = context_with(
        (neap_context_options){.threads = 2, .allocator = counted_memory_open(&memory)});
    neap_pipeline *exact = compiled(graph, NULL, NEAP_ON);
    neap_pipeline *ranged = compiled(graph, context, NEAP_OFF);
    assert_ok(neap_pipeline_prepare_range(ranged, (neap_spec[]){least, rows_of(least)},
                                          (neap_spec[]){most, rows_of(most)}, NULL, &error));
    uint64_t seed = 1;
    for (int run = 0; run < runs; run++) {
        neap_spec spec = run == 0 ? most : least;
        for (int axis = 0; run > 1 && axis < spec.rank; axis++) {
            int64_t width = most.shape[axis] - least.shape[axis];
            spec.shape[axis] +=
                random_between(&seed, 0, width >> random_between(&seed, 0, 3) * (run % 4));
        }
        compare_at(exact, ranged, &memory, spec, &seed);
    }
    assert_int_equal(stats_of(ranged).plans, 1);
    neap_pipeline_release(exact);
    neap_pipeline_release(ranged);
    neap_graph_release(graph);
    neap_context_release(context);
    assert_int_equal(memory.live, 0);
}

static void work_along_and_across_a_ranged_axis(void **state)
{
    (void)state;
    static const char *const texts[] = {
        GRAPH("[N, 8]", "softmax(x, 0) + mean(x * x, 0) - reduce_max(x)"),
        GRAPH("[N, 8]", "x / N + N * 0.1 + x / (N - 7.5) + to_float(cast(x * 99, u8)) * sqrt(N)"),
        GRAPH("[N, 8]", "x + unsqueeze(range(0, N) * 0.1, 1) / 3"),
        GRAPH("[N, 8]", "matmul(softmax(matmul(x, transpose(x))), x)"),
        GRAPH("[N, 8]", "sum(abs(unsqueeze(x, 1) - unsqueeze(x, 0)), 1)"),
        GRAPH("[N, 8]", "concat([x[1:], x[::-2] * 2, x[:5], cum_sum(x)], 0)"),
        GRAPH("[N, 8]", "gather(x, cast(x * 1000, i32), out_of_range=wrap)"),
        "inputs: {x: {type: f32, shape: [N, 8]}}\nnodes: {c: 'compact(x, x[:, 0] > 0)'}\n"
        "outputs: {values: c.values, count: c.count}\n",
        GRAPH("[T, 8]",
              "fir(delay(biquad(x, 900), frames=70), [1, 2.5, 3]) + random_normal([T, 8])"),
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        check_range(yaml_graph(texts[i]), SPEC(0, 8), SPEC(150, 8), 24);
    }
}

static void long_sums_keep_their_order(void **state)
{
    (void)state;
    check_range(yaml_graph(GRAPH("[N, 3]", "x + (mean(x, 0) - x) * 0.01 + sum(x * x)")), SPEC(0, 3),
                SPEC(100000, 3), 16);
    check_range(yaml_graph(GRAPH("[N]", "softmax(x)")), SPEC(4090), SPEC(4100), 24);
    check_range(yaml_graph(GRAPH("[N]", "sum(x)")), SPEC(8191), SPEC(8193), 12);
}

static void two_axes_range_apart(void **state)
{
    (void)state;
    check_range(yaml_graph(GRAPH("[H, W, 3]", "x + (x - gaussian_blur(x, 2)) * 1.5 - mean(x)")),
                SPEC(1, 1, 3), SPEC(120, 160, 3), 24);
    check_range(
        yaml_graph(
            GRAPH("[H, W]", "x * (1 - length(coordinates([H, W], normalized=true) - 0.5) * 0.7)")),
        SPEC(0, 0), SPEC(200, 300), 16);
    check_range(yaml_graph(GRAPH("[1, 8, H, W]",
                                 "max_pool(relu(conv(x, reshape(sin(range(0, 576)), [8, 8, 3, 3]), "
                                 "pads=[1, 1, 1, 1])), [2, 2], strides=[2, 2])")),
                SPEC(1, 8, 2, 2), SPEC(1, 8, 40, 50), 16);
}

static void the_lander_steers_any_number_of_agents(void **state)
{
    (void)state;
    check_range(loaded_graph(test_data("models/lander-policy.onnx")), SPEC(0, 162), SPEC(512, 162),
                40);
}

static void a_shape_outside_is_an_error_that_changes_nothing(void **state)
{
    (void)state;
    neap_error error;
    neap_graph *graph = yaml_graph("inputs: {x: {type: f32, shape: [N]}}\noutputs: {y: x}\n"
                                   "state: {seen: {type: i64, next: seen + N}}\n");
    neap_pipeline *strict = compiled(graph, NULL, NEAP_OFF), *lax = compiled(graph, NULL, NEAP_ON);
    neap_spec output;
    for (int i = 0; i < 2; i++) {
        assert_ok(neap_pipeline_prepare_range(strict, &SPEC(3), &SPEC(9), &output, &error));
        assert_int_equal(output.shape[0], 9);
    }
    assert_ok(neap_pipeline_prepare(strict, &SPEC(4), &output, &error));
    assert_int_equal(output.shape[0], 4);
    RUN_ON(strict, COUNTING("f32[5]"));
    neap_arg small = COUNTING("f32[2]"), large = COUNTING("f32[10]");
    assert_fails(run_into(strict, small, small, &error), NEAP_ERROR_SHAPE, "f32[3] to f32[9]");
    assert_fails(run_into(strict, large, large, &error), NEAP_ERROR_SHAPE, "replan is off");
    assert_true(first_state(strict) == 5 && stats_of(strict).plans == 1);

    assert_ok(neap_pipeline_prepare_range(lax, &SPEC(3), &SPEC(9), NULL, &error));
    for (int64_t n = 40; n >= 3; n--) {
        RUN_ON(lax, vector_within(COUNTING("f32[40]"), 0, n, 1));
    }
    assert_int_equal(stats_of(lax).plans, 1 + 40 - 9);
    neap_pipeline_release(strict);
    neap_pipeline_release(lax);
    neap_graph_release(graph);
}

static void prepare_says_what_it_cannot_resolve(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int least, most;
        neap_status code;
        const char *words;
    } cases[] = {
        {GRAPH("[N]", "rfft(x)"), 1, 5000, NEAP_ERROR_UNSUPPORTED, "node 'y': rfft: the range"},
        {GRAPH("[N]", "reshape(x, [-1, 2])"), 0, 5000, NEAP_ERROR_UNSUPPORTED, "reshape"},
        {GRAPH("[N]", "x + [1, 2, 3]"), 0, 50, NEAP_ERROR_SHAPE, "[50] and [3]"},
        {GRAPH("[N]", "x"), 5, 4, NEAP_ERROR_SHAPE, "no range from f32[5]"},
        {GRAPH("[N]", "x"), -1, 4, NEAP_ERROR_SHAPE, "-1"},
        {GRAPH("[4]", "x"), 1, 4, NEAP_ERROR_SHAPE, "fixed size"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        neap_error error;
        neap_pipeline *p = PIPELINE(cases[i].text);
        assert_fails(neap_pipeline_prepare_range(p, &SPEC(cases[i].least), &SPEC(cases[i].most),
                                                 NULL, &error),
                     cases[i].code, cases[i].words);
        assert_int_equal(stats_of(p).plans + stats_of(p).steps, 0);
        neap_pipeline_release(p);
    }
    check_range(yaml_graph(GRAPH("[N]", "rfft(x)")), SPEC(1), SPEC(12), 8);
}

static void a_size_that_the_graph_refuses_fails_only_its_run(void **state)
{
    (void)state;
    neap_error error;
    neap_graph *graph = yaml_graph(GRAPH("[N]", "x[2] ^ N"));
    neap_pipeline *p = compiled(graph, NULL, NEAP_OFF);
    assert_ok(neap_pipeline_prepare_range(p, &SPEC(0), &SPEC(99), NULL, &error));
    assert_fails(run_into(p, COUNTING("f32[2]"), COUNTING("f32[]"), &error), NEAP_ERROR_RANGE,
                 "index 2");
    neap_pipeline_release(p);
    check_range(graph, SPEC(3), SPEC(9), 20);
}

static void unnamed_axes_that_must_agree_are_tied(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE("inputs: {a: {type: f32}, b: {type: f32}}\n"
                                "nodes: {y: a + b}\noutputs: [y]\n");
    assert_ok(neap_pipeline_prepare_range(p, (neap_spec[]){SPEC(0), SPEC(0)},
                                          (neap_spec[]){SPEC(900), SPEC(900)}, NULL, &error));
    assert_tensor(RUN_ON(p, TENSOR("f32[77]", 1), TENSOR("f32[77]", 2)).items[0], 0,
                  TENSOR("f32[77]", 3));
    assert_tensor(RUN_ON(p, TENSOR("f32[1]", 1), TENSOR("f32[9]", 2)).items[0], 0,
                  TENSOR("f32[9]", 3));
    neap_tensor *unequal[] = {COUNTING("f32[5]").as.tensor, COUNTING("f32[6]").as.tensor},
                *y = NULL;
    assert_fails(neap_pipeline_run(p, unequal, &y, &error), NEAP_ERROR_SHAPE, "broadcast");
    assert_int_equal(stats_of(p).plans, 1);
    neap_pipeline_release(p);
}

static void a_field_of_structs_needs_no_allocation(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE(GRAPH("[N]", "x[::-1] + N"));
    assert_ok(neap_pipeline_prepare_range(p, &SPEC(0), &SPEC(4), NULL, &error));
    neap_arg structs = COUNTING("f32[8]");
    for (int64_t n = 3; n <= 4; n++) {
        neap_arg field = vector_within(structs, 1, n, 2);
        assert_ok(run_into(p, field, field, &error));
        assert_int_equal(stats_of(p).allocations, 0);
    }
    assert_tensor(structs, 0, TENSOR("f32[8]", 0, 11, 2, 8, 4, 10, 6, 12));
    neap_pipeline_release(p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_along_and_across_a_ranged_axis),
        cmocka_unit_test(long_sums_keep_their_order),
        cmocka_unit_test(two_axes_range_apart),
        cmocka_unit_test(the_lander_steers_any_number_of_agents),
        cmocka_unit_test(a_shape_outside_is_an_error_that_changes_nothing),
        cmocka_unit_test(prepare_says_what_it_cannot_resolve),
        cmocka_unit_test(a_size_that_the_graph_refuses_fails_only_its_run),
        cmocka_unit_test(unnamed_axes_that_must_agree_are_tied),
        cmocka_unit_test(a_field_of_structs_needs_no_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

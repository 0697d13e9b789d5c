/* What shares packed weights, and what must not. */
#include "support/weights.h"

#define assert_counts(context, expected_hits, expected_misses)       \
    do {                                                             \
        assert_int_equal(cache_of(context).hits, expected_hits);     \
        assert_int_equal(cache_of(context).misses, expected_misses); \
    } while (0)

static double sum_in_new_graph(neap_context *context, neap_tensor *w, const neap_arg *factor)
{
    neap_graph *graph = product_graph(context, w, factor);
    double sum = column_sum_of(graph);
    neap_graph_release(graph);
    return sum;
}

static neap_graph *caller_of(neap_graph *inner)
{
    neap_error error;
    neap_graph *graph = NULL;
    const neap_value *x = NULL;
    neap_values results;
    assert_ok(neap_graph_create(neap_graph_context(inner), &graph, &error));
    assert_ok(neap_graph_input(graph, "x", &neap_graph_port(inner, NEAP_INPUTS, 0)->pattern, NULL,
                               &x, &error));
    assert_ok(
        neap_graph_call(graph, inner, ITEMS(neap_arg, neap_arg_value(x)), NULL, &results, &error));
    assert_ok(neap_graph_output(graph, "y", results.items[0], NULL, &error));
    return graph;
}

static void plans_pipelines_and_graphs_share(void **state)
{
    (void)state;
    neap_context *context = context_with_limits(0, 0);
    size_t at_first = neap_context_memory_used(context);
    neap_tensor *w = filled_weights(context, 2);
    neap_graph *graph = product_graph(context, w, NULL), *outer = caller_of(graph);
    neap_pipeline *pipeline = planned(graph);
    assert_counts(context, 0, 1);
    assert_true(column_sum(pipeline, 9) == 2 * SIDE);
    assert_true(column_sum_of(graph) == 2 * SIDE);
    assert_true(column_sum_of(outer) == 2 * SIDE);
    assert_counts(context, 3, 1);
    assert_int_equal(cache_of(context).bytes_in_use, WEIGHT_BYTES);

    neap_pipeline_release(pipeline);
    neap_graph_release(outer);
    neap_graph_release(graph);
    assert_int_equal(cache_of(context).bytes_in_use, 0);
    assert_true(sum_in_new_graph(context, w, NULL) == 2 * SIDE);
    assert_counts(context, 4, 1);

    neap_tensor_release(w);
    assert_int_equal(cache_of(context).entries, 0);
    assert_int_equal(neap_context_memory_used(context), at_first);
    neap_context_release(context);
}

static void a_changed_tensor_is_packed_again(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context = context_with_limits(0, 0);
    neap_tensor *w = filled_weights(context, 1);
    float *kept = neap_tensor_edit(w);
    neap_graph *first = product_graph(context, w, NULL);
    neap_pipeline *old = planned(first);

    assert_ok(neap_tensor_set_float(w, 0, 2, &error));
    assert_true(sum_in_new_graph(context, w, NULL) == SIDE + 1);
    for (int row = 1; row < SIDE; row += 19) {
        kept[(ptrdiff_t)row * SIDE] = -1;
        assert_true(sum_in_new_graph(context, w, NULL) == SIDE - 1);
        kept[(ptrdiff_t)row * SIDE] = 1;
    }
    neap_tensor *ones = filled_weights(context, 1);
    assert_ok(neap_pipeline_run(old, &ones, &w, &error));
    assert_true(sum_in_new_graph(context, w, NULL) == SIDE * SIDE);

    assert_true(column_sum(old, 3) == SIDE);
    assert_int_equal(cache_of(context).entries, 2); /* the versions between are gone */
    neap_pipeline_release(old);
    neap_graph_release(first);
    neap_tensor_release(ones);
    neap_tensor_release(w);
    neap_context_release(context);
}

static void borrowed_memory_is_never_stale(void **state)
{
    (void)state;
    static float memory[SIDE * SIDE];
    neap_error error;
    neap_context *context = context_with_limits(0, 0);
    neap_tensor *w = NULL;
    assert_ok(neap_tensor_wrap(context, &(neap_spec){NEAP_F32, 2, {SIDE, SIDE}}, memory, NULL, &w,
                               &error));
    for (int value = 1; value <= 3; value++) {
        memory[(ptrdiff_t)(SIDE - 1) * SIDE] = (float)value;
        assert_true(sum_in_new_graph(context, w, NULL) == value);
        assert_true(sum_in_new_graph(context, w, NULL) == value);
    }
    assert_counts(context, 3, 3);
    neap_tensor_release(w);
    neap_context_release(context);
}

/* The entries outlive their tensors here, and even their tensors' contexts. */
static void a_reused_address_is_another_tensor(void **state)
{
    (void)state;
    neap_error error;
    neap_compile_options options = {sizeof options, context_with_limits(0, 0)};
    for (int value = 1; value <= 4; value++) {
        neap_context *context = context_with_limits(0, 0);
        neap_tensor *w = filled_weights(value % 2 ? context : op_context(), (float)value);
        neap_graph *graph = product_graph(context, w, NULL);
        for (int turn = 0; turn < 2; turn++) {
            neap_pipeline *pipeline = NULL;
            assert_ok(neap_pipeline_create(graph, &options, &pipeline, &error));
            assert_true(column_sum(pipeline, 1) == value * SIDE);
            neap_pipeline_release(pipeline);
        }
        neap_graph_release(graph);
        neap_context_release(context);
        neap_tensor_release(w);
    }
    assert_counts(options.context, 4, 4);
    neap_context_release(options.context);
}

static void folded_weights_go_by_all_that_made_them(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context = context_with_limits(0, 0);
    neap_tensor *w = filled_weights(context, 1), *scales = NULL;
    assert_ok(neap_tensor_create(context, &(neap_spec){NEAP_F32, 1, {SIDE}}, &scales, &error));
    assert_ok(neap_tensor_set_float(scales, 0, 5, &error));
    neap_arg factors[] = {INT(2), INT(3), neap_arg_tensor(scales)};
    const double expected[] = {2 * SIDE, 3 * SIDE, 5 * SIDE};
    for (int turn = 0; turn < 6; turn++) {
        assert_true(sum_in_new_graph(context, w, &factors[turn % 3]) == expected[turn % 3]);
    }
    assert_counts(context, 3, 3);
    assert_ok(neap_tensor_set_float(scales, 0, 7, &error));
    assert_true(sum_in_new_graph(context, w, &factors[2]) == 7 * SIDE);
    assert_true(sum_in_new_graph(context, w, NULL) == SIDE);
    neap_tensor_release(scales);
    neap_tensor_release(w);
    neap_context_release(context);
}

static void a_range_takes_its_weights_once(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context = context_with_limits(0, 0);
    neap_tensor *w = filled_weights(context, 1);
    neap_arg factor = INT(3);
    neap_graph *graph = product_graph(context, w, &factor);
    neap_pipeline *pipeline = NULL;
    assert_ok(neap_pipeline_create(graph, NULL, &pipeline, &error));
    assert_ok(neap_pipeline_prepare_range(pipeline, &(neap_spec){NEAP_F32, 2, {1, SIDE}},
                                          &(neap_spec){NEAP_F32, 2, {50, SIDE}}, NULL, &error));
    neap_cache_clear(context);
    uint64_t hits = cache_of(context).hits;
    for (int rows = 1; rows <= 50; rows += 7) {
        assert_true(column_sum(pipeline, rows) == 3 * SIDE);
    }
    assert_counts(context, hits, 1);
    neap_pipeline_release(pipeline);
    neap_graph_release(graph);
    neap_tensor_release(w);
    neap_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_pipelines_and_graphs_share),
        cmocka_unit_test(a_changed_tensor_is_packed_again),
        cmocka_unit_test(borrowed_memory_is_never_stale),
        cmocka_unit_test(a_reused_address_is_another_tensor),
        cmocka_unit_test(folded_weights_go_by_all_that_made_them),
        cmocka_unit_test(a_range_takes_its_weights_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

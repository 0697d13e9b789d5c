/* Large initializers stay in the memory that the file was read into. */
#include "support/protobuf.h"
#include "support/yaml_graphs.h"

static const char *saved(piece model)
{
    return scratch_save("m.onnx", model.data, model.count);
}

static void elements_survive_every_misalignment(void **state)
{
    (void)state;
    neap_arg wide = RANDOM("f64[2100]", -1, 1), narrow = RANDOM("f32[50, 90]", -1, 1);
    for (const char *name = "abcdefgh"; *name; name++) {
        neap_graph *graph =
            loaded_graph(saved(MODEL(13, initializer(name, wide), initializer("w", narrow),
                                     graph_output(name), graph_output("w"))));
        op_results results = run_graph(graph, NULL, 0);
        assert_tensor(results.items[0], 0, wide);
        assert_tensor(results.items[1], 0, narrow);
        neap_graph_release(graph);
    }
}

static void loading_needs_the_weights_only_once(void **state)
{
    (void)state;
    neap_error error;
    neap_context *context = NULL;
    neap_graph *graph = NULL;
    neap_context_options options = {sizeof options, 1, .memory_limit = 1500000};
    assert_ok(neap_context_create(&options, &context, &error));
    size_t at_first = neap_context_memory_used(context);
    piece weights = initializer("w", TENSOR("f32[500, 500]", 1));
    assert_ok(
        neap_graph_load(context, saved(MODEL(13, weights, graph_output("w"))), &graph, &error));
    neap_graph_release(graph);
    assert_int_equal(neap_context_memory_used(context), at_first);
    neap_context_release(context);
}

static void a_wrong_size_is_still_refused(void **state)
{
    static const char elements[20000];
    neap_error error;
    neap_graph *graph = NULL;
    piece weights = INITIALIZER("w", ONNX_FLOAT, "5001", bytes_field(9, elements, sizeof elements));
    assert_fails(
        neap_graph_load(*state, saved(MODEL(13, weights, graph_output("w"))), &graph, &error),
        NEAP_ERROR_FORMAT, "needs 20004 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_survive_every_misalignment),
        cmocka_unit_test(loading_needs_the_weights_only_once),
        cmocka_unit_test(a_wrong_size_is_still_refused),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

/* The shared models under a profile, check_finite and taps. */
#include "support/profiles.h"

static neap_pipeline *compiled(neap_graph *graph, neap_compile_options options)
{
    neap_error error;
    neap_pipeline *p = NULL;
    options.size = sizeof options;
    assert_ok(neap_pipeline_create(graph, &options, &p, &error));
    return p;
}

/* `size` goes where the model leaves one open, after the batch. */
static neap_arg input_for(const neap_port *port, int64_t size)
{
    neap_spec spec = {NEAP_F32, port->pattern.rank};
    for (int axis = 0; axis < spec.rank; axis++) {
        const neap_dimension *wanted = &port->pattern.shape[axis];
        spec.shape[axis] = !wanted->name && wanted->size >= 0 ? wanted->size : axis ? size : 1;
    }
    char text[NEAP_SPEC_TEXT];
    return RANDOM(neap_spec_format(&spec, text, sizeof text), 0, 1);
}

static void check_model(const char *name, int64_t size)
{
    neap_error error;
    neap_graph *graph = loaded_graph(test_data(name));
    neap_tensor *inputs[8], *outputs[2][16] = {0};
    for (size_t i = 0; i < neap_graph_port_count(graph, NEAP_INPUTS); i++) {
        inputs[i] =
            (neap_tensor *)input_for(neap_graph_port(graph, NEAP_INPUTS, i), size).as.tensor;
    }
    neap_pipeline *plain = compiled(graph, (neap_compile_options){0});
    assert_ok(neap_pipeline_run(plain, inputs, outputs[0], &error));
    neap_profile *profile = profile_of(plain, NULL);
    assert_int_equal(profile->step_count, stats_of(plain).steps);

    const neap_profile_step *step = neap_profile_step_at(profile, profile->step_count / 3);
    const neap_profile_node *node = neap_profile_node_at(profile, step->main_node);
    neap_pipeline *watched = compiled(
        graph, (neap_compile_options){.check_finite = true, .taps = &node->label, .tap_count = 1});
    assert_ok(neap_pipeline_run(watched, inputs, outputs[1], &error));
    const size_t count = neap_graph_port_count(graph, NEAP_OUTPUTS);
    for (size_t i = 0; i < count; i++) {
        assert_tensor(adopt_tensor(outputs[1][i]), 0, adopt_tensor(outputs[0][i]));
    }
    assert_memory_equal(neap_tensor_spec(adopt_tensor(outputs[1][count]).as.tensor)->shape,
                        node->results->shape, sizeof node->results->shape);
    neap_profile_release(profile);
    neap_pipeline_release(watched);
    neap_pipeline_release(plain);
    neap_graph_release(graph);
}

static void watching_changes_no_bit(void **state)
{
    (void)state;
    check_model("models/lander-policy.onnx", 1);
    check_model("models/face-detector.onnx", 64);
    check_model("models/speech-denoiser.onnx", 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(watching_changes_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

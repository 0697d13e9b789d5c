/* Random graphs give the CPU's bits on a GPU, wherever no approximated function is on the way.
 * NEAP_RANDOM_GRAPHS=COUNT,FIRST_SEED chooses which graphs. Each costs a build. */
#include "support/devices.h"
#include "support/graph_case.h"

static graph_case graph;

static bool approximates(const case_node *node)
{
    return node->kind == NODE_SOFTMAX ||
           (node->kind == NODE_MAP && neap_type_is_float(node->spec.type) &&
            (node->map == MAP_pow || (node->map >= MAP_exp && node->map <= MAP_erf)));
}

static void check_seed(const char *device, uint64_t seed)
{
    generate_graph(&graph, op_context(), seed);
    find_node_values(&graph);
    bool is_near[MOST_NODES] = {0};
    neap_tensor *expected[MOST_NODES] = {0};
    for (int i = 0; i < graph.count; i++) {
        const case_node *node = &graph.nodes[i];
        is_near[i] = approximates(node);
        for (int j = 0; j < node->operand_count; j++) {
            is_near[i] = is_near[i] || is_near[node->operands[j] - graph.nodes];
        }
        expected[i] = is_near[i] ? NULL : neap_tensor_retain(node->values);
    }
    const neap_compile_options options = {
        .size = sizeof options, .device = device, .fusion = NEAP_FUSION_ON, .fallback = NEAP_OFF};
    check_pipeline(&graph, &options, &seed, expected);
    for (int i = 0; i < graph.count; i++) {
        neap_tensor_release(expected[i]);
    }
    release_graph_case(&graph);
}

static void random_graphs_match_the_cpu(void **state)
{
    (void)state;
    uint64_t count = 1;
    uint64_t first = 1;
    choose_random_graphs(&count, &first);
    FOR_EACH_GPU(device)
    {
        for (uint64_t i = 0; i < count; i++) {
            check_seed(device, first + i);
        }
    }
}

/* A graph is left over only after a failure. */
static int tear_down(void **state)
{
    (void)state;
    if (graph.count > 0) {
        print_graph_case(&graph);
    }
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(random_graphs_match_the_cpu, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

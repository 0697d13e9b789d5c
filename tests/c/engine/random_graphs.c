/* Random graphs agree with a plain reference, and give the same bits however they run.
 * NEAP_RANDOM_GRAPHS=COUNT,FIRST_SEED chooses which graphs. */
#include "support/graph_case.h"

#include <stdlib.h>

enum { USUAL_COUNT = 300, MOST_THREADS = 5, MOST_CONTEXTS = 16 };

static const int thread_counts[] = {1, 2, MOST_THREADS};

typedef struct trial {
    neap_context *contexts[MOST_CONTEXTS]; /* four for each instruction set */
    int isa_count;
    graph_case graph;
    neap_compile_options options; /* of the latest run */
} trial;

static neap_context *create_context(const char *isa, bool jit, bool arena)
{
    neap_context_options options = {.size = sizeof options,
                                    .threads = MOST_THREADS,
                                    .isa = isa,
                                    .jit = jit ? NEAP_ON : NEAP_OFF,
                                    .arena = arena ? NEAP_ON : NEAP_OFF,
                                    .ignore_environment = true};
    neap_error error;
    neap_context *context = NULL;
    assert_ok(neap_context_create(&options, &context, &error));
    return context;
}

static int set_up(void **state)
{
    trial *t = *state = calloc(1, sizeof *t);
    neap_context *probe = create_context(NULL, false, false);
    for (const char *const *isa = neap_context_describe(probe)->isas; *isa; isa++) {
        for (int i = 0; i < 4; i++) {
            t->contexts[4 * t->isa_count + i] = create_context(*isa, i & 1, i & 2);
        }
        t->isa_count++;
    }
    neap_context_release(probe);
    return 0;
}

/* A graph is left over only after a failure or a crash. */
static int tear_down(void **state)
{
    trial *t = *state;
    if (t->graph.count > 0) {
        print_graph_case(&t->graph);
    }
    if (t->graph.count > 0 && t->options.context) {
        const neap_context_info *info = neap_context_describe(t->options.context);
        print_error("It ran on %s with %d threads, fusion %s, JIT %s and the arena %s.\n",
                    info->isa, t->options.threads, neap_fusion_name(t->options.fusion),
                    info->jit ? "on" : "off", info->arena ? "on" : "off");
    }
    for (int i = 0; t->graph.count == 0 && i < 4 * t->isa_count; i++) {
        neap_context_release(t->contexts[i]);
    }
    free(t);
    return 0;
}

/* Each instruction set runs with and without the JIT, which the scalar one lacks. The other choices
 * take turns. */
static void check_fusion(trial *t, neap_fusion fusion, uint64_t *seed)
{
    neap_tensor *expected[MOST_NODES] = {0};
    for (int i = 0; i < t->graph.count; i++) {
        const case_node *node = &t->graph.nodes[i];
        if (fusion != NEAP_FUSION_MAX || !node->rewritable) {
            expected[i] = neap_tensor_retain(node->values);
        }
    }
    int64_t turn = random_between(seed, 0, 5);
    int variants = 2 * t->isa_count;
    for (int i = fusion == NEAP_FUSION_OFF ? variants - 1 : 1; i < variants; i++, turn++) {
        t->options = (neap_compile_options){
            .size = sizeof t->options,
            .context = t->contexts[i / 2 * 4 + i % 2 + 2 * (random_between(seed, 0, 2) > 0)],
            .fusion = fusion,
            .threads = thread_counts[turn % 3]};
        check_pipeline(&t->graph, &t->options, seed, expected);
    }
    for (int i = 0; i < t->graph.count; i++) {
        neap_tensor_release(expected[i]);
    }
}

static void check_seed(trial *t, uint64_t seed)
{
    t->options.context = NULL;
    generate_graph(&t->graph, t->contexts[4 * (t->isa_count - 1)], seed);
    find_node_values(&t->graph);
    for (int i = 0; i < t->graph.count; i++) {
        check_node(&t->graph, &t->graph.nodes[i]);
    }
    check_fusion(t, NEAP_FUSION_OFF, &seed);
    check_fusion(t, NEAP_FUSION_ON, &seed);
    check_fusion(t, NEAP_FUSION_MAX, &seed);
    release_graph_case(&t->graph);
}

static void random_graphs_match_the_reference_however_they_run(void **state)
{
    uint64_t count = USUAL_COUNT;
    uint64_t first = 1;
    choose_random_graphs(&count, &first);
    for (uint64_t i = 0; i < count; i++) {
        check_seed(*state, first + i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(random_graphs_match_the_reference_however_they_run, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

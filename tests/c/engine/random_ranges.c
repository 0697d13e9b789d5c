/* Random graphs give the same bits through a prepared range as through a plan for each size. One or
 * two of a graph's sizes become named, and the nodes that cannot follow them are left out.
 * NEAP_RANDOM_GRAPHS=COUNT,FIRST_SEED chooses which graphs. */
#include "support/graph_case.h"
#include "support/pipelines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_COUNT = 150, SYMBOLS = 2, RUNS = 6, MOST_ELEMENTS = 20000 };

static const char *const names[SYMBOLS] = {"A", "B"};

typedef struct trial {
    graph_case graph;
    int64_t chosen[SYMBOLS]; /* the sizes that the names replace, or -1 */
    int64_t most[SYMBOLS];
    int64_t sizes[SYMBOLS]; /* of the latest run */
    bool kept[MOST_NODES];
    int input_nodes[MOST_NODES], output_nodes[MOST_NODES];
    int input_count, output_count;
    int resolved, compared;
} trial;

static int symbol_of(const trial *t, int64_t size)
{
    return size == t->chosen[0] ? 0 : size == t->chosen[1] ? 1 : -1;
}

static neap_spec spec_at(const trial *t, const case_node *node, const int64_t *sizes)
{
    neap_spec spec = node->spec;
    for (int axis = 0; axis < spec.rank; axis++) {
        int symbol = symbol_of(t, spec.shape[axis]);
        spec.shape[axis] = symbol < 0 ? spec.shape[axis] : sizes[symbol];
    }
    return spec;
}

/* With `sizes` the input has those, and otherwise the names. */
static const neap_value *add_leaf(trial *t, neap_graph *graph, const char *label, int index,
                                  const int64_t *sizes)
{
    const case_node *node = &t->graph.nodes[index];
    const neap_value *value = NULL;
    if (node->kind == NODE_DIMENSION) {
        int symbol = symbol_of(t, neap_tensor_get_int(node->values, 0));
        if (symbol >= 0 && !sizes &&
            !neap_graph_dimension(graph, names[symbol], NULL, &value, NULL)) {
            return value;
        }
    }
    neap_pattern pattern = {NEAP_TYPE_BIT(node->spec.type), node->spec.rank};
    bool is_input = node->kind == NODE_INPUT;
    for (int axis = 0; axis < pattern.rank; axis++) {
        int symbol = symbol_of(t, node->spec.shape[axis]);
        pattern.shape[axis] = symbol < 0 ? (neap_dimension){node->spec.shape[axis]}
                              : sizes    ? (neap_dimension){sizes[symbol]}
                                         : (neap_dimension){0, names[symbol]};
        is_input = is_input || symbol >= 0;
    }
    neap_error error;
    neap_arg contents = neap_arg_tensor(node->values);
    assert_ok(is_input ? neap_graph_input(graph, label, &pattern, NULL, &value, &error)
                       : neap_graph_constant(graph, &contents, NULL, &value, &error));
    t->input_nodes[t->input_count] = index;
    t->input_count += is_input;
    return value;
}

/* The shapes among its attributes follow the names too. */
static const neap_value *add_operation(const trial *t, neap_graph *graph, const char *label,
                                       case_node node, neap_arg *operands, const int64_t *sizes)
{
    neap_arg *shape = &node.attributes[0];
    bool has_shape = !strcmp(node.operation, "reshape") || !strcmp(node.operation, "expand");
    for (size_t i = 0; has_shape && i < shape->as.list.count; i++) {
        neap_arg size = shape->as.list.items[i];
        int symbol = size.kind == NEAP_ARG_INT ? symbol_of(t, size.as.integer) : -1;
        node.items[i] = symbol < 0 ? size
                        : sizes    ? neap_arg_int(sizes[symbol])
                                   : neap_arg_text(names[symbol]);
    }
    shape->as.list.items = has_shape ? node.items : shape->as.list.items;
    return add_case_operation(graph, label, &node, operands, NULL);
}

static neap_graph *build(trial *t, const int64_t *sizes)
{
    neap_error error;
    neap_graph *graph = NULL;
    assert_ok(neap_graph_create(t->graph.context, &graph, &error));
    neap_arg args[MOST_NODES];
    bool is_read[MOST_NODES] = {0};
    char labels[MOST_NODES][16];
    t->input_count = t->output_count = 0;
    for (int i = 0; i < t->graph.count; i++) {
        const case_node *node = &t->graph.nodes[i];
        neap_arg operands[MOST_OPERANDS];
        snprintf(labels[i], sizeof labels[i], "n%d", i);
        for (int j = 0; j < node->operand_count; j++) {
            operands[j] = args[node->operands[j] - t->graph.nodes];
            t->kept[i] &= t->kept[node->operands[j] - t->graph.nodes];
        }
        args[i] = node->attributes[0];
        if (t->kept[i] && node->kind != NODE_LITERAL) {
            args[i] = neap_arg_value(
                node->kind < NODE_MAP ? add_leaf(t, graph, labels[i], i, sizes)
                                      : add_operation(t, graph, labels[i], *node, operands, sizes));
            t->kept[i] = args[i].as.value != NULL;
        }
        for (int j = 0; t->kept[i] && j < node->operand_count; j++) {
            is_read[node->operands[j] - t->graph.nodes] = true;
        }
    }
    for (int i = 0; i < t->graph.count; i++) {
        const case_node *node = &t->graph.nodes[i];
        if (t->kept[i] && node->kind >= NODE_MAP && (node->is_output || !is_read[i])) {
            assert_ok(neap_graph_output(graph, labels[i], args[i].as.value, NULL, &error));
            t->output_nodes[t->output_count++] = i;
        }
    }
    return graph;
}

static bool choose_sizes(trial *t, uint64_t *seed)
{
    t->chosen[0] = t->chosen[1] = -1;
    int wanted = (int)random_between(seed, 1, SYMBOLS);
    for (int tries = 0, found = 0; tries < 20 && found < wanted; tries++) {
        const case_node *node = &t->graph.nodes[random_between(seed, 0, t->graph.count / 3)];
        int64_t size = node->spec.shape[random_between(seed, 0, 2)];
        if (node->kind == NODE_INPUT && size > 1 && symbol_of(t, size) < 0) {
            t->most[found] = size + random_between(seed, 1, 9);
            t->chosen[found++] = size;
        }
    }
    for (int i = 0; i < t->graph.count; i++) {
        neap_spec spec = spec_at(t, &t->graph.nodes[i], t->most);
        t->kept[i] = t->graph.nodes[i].kind < NODE_MAP || spec_count(&spec) <= MOST_ELEMENTS;
    }
    return t->chosen[0] > 0;
}

static neap_tensor *repeated(const trial *t, const case_node *node)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    neap_spec spec = spec_at(t, node, t->sizes);
    assert_ok(neap_tensor_create(t->graph.context, &spec, &tensor, &error));
    size_t have = neap_tensor_bytes(node->values), want = neap_tensor_bytes(tensor);
    for (size_t at = 0; have && at < want; at += have) {
        memcpy((char *)neap_tensor_edit(tensor) + at, neap_tensor_data(node->values),
               want - at < have ? want - at : have);
    }
    return tensor;
}

static void compare_run(trial *t, neap_pipeline *exact, neap_pipeline *ranged)
{
    neap_error error;
    neap_tensor *inputs[MOST_NODES], *expected[MOST_NODES] = {0}, *got[MOST_NODES] = {0};
    for (int i = 0; i < t->input_count; i++) {
        inputs[i] = repeated(t, &t->graph.nodes[t->input_nodes[i]]);
    }
    if (neap_pipeline_run(exact, inputs, expected, &error) != NEAP_OK) {
        assert_int_not_equal(neap_pipeline_run(ranged, inputs, got, &error), NEAP_OK);
    } else {
        assert_ok(neap_pipeline_run(ranged, inputs, got, &error));
        assert_int_equal(stats_of(ranged).allocations, t->output_count);
        t->compared++;
    }
    for (int i = 0; i < t->output_count && got[i]; i++) {
        check_same(&t->graph, t->output_nodes[i], got[i], expected[i]);
        neap_tensor_release(got[i]);
        neap_tensor_release(expected[i]);
    }
    for (int i = 0; i < t->input_count; i++) {
        neap_tensor_release(inputs[i]);
    }
}

static void check_range(trial *t, neap_graph *graph, uint64_t *seed)
{
    neap_error error;
    neap_pipeline *exact = NULL, *ranged = NULL;
    neap_compile_options options = {
        .size = sizeof options, .fusion = (neap_fusion)random_between(seed, 0, NEAP_FUSION_OFF)};
    assert_ok(neap_pipeline_create(graph, &options, &exact, &error));
    options.replan = NEAP_OFF;
    assert_ok(neap_pipeline_create(graph, &options, &ranged, &error));
    neap_spec least[MOST_NODES], most[MOST_NODES];
    for (int i = 0; i < t->input_count; i++) {
        least[i] = spec_at(t, &t->graph.nodes[t->input_nodes[i]], (int64_t[SYMBOLS]){0});
        most[i] = spec_at(t, &t->graph.nodes[t->input_nodes[i]], t->most);
    }
    neap_status status = neap_pipeline_prepare_range(ranged, least, most, NULL, &error);
    if (status != NEAP_ERROR_UNSUPPORTED) {
        assert_int_equal(status, neap_pipeline_prepare(exact, most, NULL, NULL));
    } else if (getenv("NEAP_RANDOM_GRAPHS")) {
        print_message("Seed %llu: %s\n", (unsigned long long)t->graph.seed, error.message);
    }
    for (int run = 0; status == NEAP_OK && run < RUNS; run++) {
        for (int i = 0; i < SYMBOLS; i++) {
            t->sizes[i] = random_between(seed, 0, run % 2 && t->most[i] > 9 ? 9 : t->most[i]);
        }
        compare_run(t, exact, ranged);
        assert_int_equal(stats_of(ranged).plans, 1);
    }
    t->resolved += status == NEAP_OK;
    neap_pipeline_release(exact);
    neap_pipeline_release(ranged);
}

static void ranges_give_the_bits_of_exact_plans(void **state)
{
    trial *t = *state = calloc(1, sizeof *t);
    uint64_t count = USUAL_COUNT, first = 1;
    choose_random_graphs(&count, &first);
    int tried = 0;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t seed = first + i;
        generate_graph(&t->graph, op_context(), seed);
        if (choose_sizes(t, &seed)) {
            neap_graph_release(build(t, t->most));
            neap_graph *graph = build(t, NULL);
            if (t->output_count > 0) {
                tried++;
                check_range(t, graph, &seed);
            }
            neap_graph_release(graph);
        }
        release_graph_case(&t->graph);
    }
    print_message("%d of %d ranges were resolved, and %d runs compared.\n", t->resolved, tried,
                  t->compared);
    assert_true(count < USUAL_COUNT || (t->resolved > tried * 9 / 10 && t->compared > tried));
}

/* A graph is left over only after a failure. */
static int report(void **state)
{
    trial *t = *state;
    if (t->graph.count > 0) {
        print_graph_case(&t->graph);
        for (int i = 0; i < SYMBOLS; i++) {
            print_error("The size %lld ranged up to %lld, and was %lld.\n", (long long)t->chosen[i],
                        (long long)t->most[i], (long long)t->sizes[i]);
        }
    }
    free(t);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(ranges_give_the_bits_of_exact_plans, report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

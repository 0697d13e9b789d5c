/* Every allocation fails in turn: once, and from then on. With the argument "thorough", so does
 * every request to a region, and not only the first from each place in the code. With the paths of
 * graphs, those take the place of the scenarios. */
#include "sweep/scenarios.h"

#include <string.h>

static bool is_thorough;

/* The last one is slow, and NULL ends the list. */
#define EVERYTHING \
    SCENARIOS(GRAPH_SCENARIOS, PIPELINE_SCENARIOS, FILE_SCENARIOS, is_thorough ? trials : NULL)

static void the_hosts_allocator_fails_once(void **state)
{
    (void)state;
    assert_true(sweep((fault_plan){HOST_MEMORY, NEAP_ERROR_MEMORY}, EVERYTHING) > 500);
}

static void the_hosts_allocator_fails_from_then_on(void **state)
{
    (void)state;
    assert_true(sweep((fault_plan){HOST_MEMORY, NEAP_ERROR_MEMORY, .lasts = true}, EVERYTHING) >
                500);
}

static void small_allocations_fail(void **state)
{
    (void)state;
    for (int lasts = 0; lasts <= is_thorough; lasts++) {
        const fault_plan plan = {REGION_MEMORY, NEAP_ERROR_MEMORY, lasts, .samples = !is_thorough};
        assert_true(sweep(plan, EVERYTHING) > 1000);
    }
}

static void malloc_fails_in_the_libraries(void **state)
{
    (void)state;
    for (int lasts = 0; lasts <= 1; lasts++) {
        const fault_plan plan = {LIBRARY_MEMORY, NEAP_ERROR_MEMORY, lasts, .samples = !is_thorough};
        assert_true(sweep(plan, SCENARIOS(yaml_files, yaml_mistakes, images)) > 30);
    }
}

static char **paths;

/* Sizes that the graph leaves open are 1. */
static neap_tensor *stand_in(neap_context *context, const neap_pattern *pattern)
{
    neap_spec spec = {NEAP_F32, pattern->rank < 0 ? 1 : pattern->rank, {1}};
    for (neap_type type = NEAP_BOOL; type <= NEAP_F64; type++) {
        spec.type = pattern->types == NEAP_TYPE_BIT(type) ? type : spec.type;
    }
    for (int axis = 0; axis < pattern->rank; axis++) {
        const neap_dimension *size = &pattern->shape[axis];
        spec.shape[axis] = size->name || size->size < 0 ? 1 : size->size;
    }
    return sample(context, spec);
}

/* The stand-ins may not suit the graph. Its refusal is then the result. */
static neap_status unless_refused(neap_status status, const neap_error *error)
{
    if (status != NEAP_OK && status != NEAP_ERROR_MEMORY) {
        note_text(error->message);
    }
    return status == NEAP_ERROR_MEMORY ? status : NEAP_OK;
}

static void given_graph(void)
{
    enum { MOST_PORTS = 64 };
    neap_error error;
    neap_context *context = open_context((neap_context_options){0});
    neap_graph *graph = NULL;
    TRY(unless_refused(neap_graph_load(context, *paths, &graph, &error), &error));
    neap_pipeline *p = graph ? compile_graph(graph, (neap_compile_options){0}) : NULL;
    neap_tensor *inputs[MOST_PORTS] = {0}, *outputs[MOST_PORTS] = {0};
    if (p) {
        assert_true(neap_pipeline_port_count(p, NEAP_INPUTS) <= MOST_PORTS &&
                    neap_pipeline_port_count(p, NEAP_OUTPUTS) <= MOST_PORTS);
        for (size_t i = 0; i < neap_pipeline_port_count(p, NEAP_INPUTS); i++) {
            inputs[i] = stand_in(context, &neap_pipeline_port(p, NEAP_INPUTS, i)->pattern);
        }
        TRY(unless_refused(neap_pipeline_run(p, inputs, outputs, &error), &error));
    }
    for (size_t i = 0; i < MOST_PORTS; i++) {
        neap_tensor_release(inputs[i]);
        if (outputs[i]) {
            note_tensor(&outputs[i]);
        }
    }
    neap_pipeline_release(p);
    neap_context_release(context);
}

static void allocations_fail_for_the_given_graphs(void **state)
{
    (void)state;
    long faults = 0;
    for (; *paths; paths++) {
        print_message("%s\n", *paths);
        faults += sweep((fault_plan){REGION_MEMORY, NEAP_ERROR_MEMORY, .samples = true},
                        SCENARIOS(given_graph));
        faults += sweep((fault_plan){HOST_MEMORY, NEAP_ERROR_MEMORY}, SCENARIOS(given_graph));
    }
    print_message("%ld faults\n", faults);
}

int main(int count, char **arguments)
{
    is_thorough = count > 1 && strcmp(arguments[1], "thorough") == 0;
    if (count > 1 && !is_thorough) {
        paths = arguments + 1;
        const struct CMUnitTest given[] = {cmocka_unit_test(allocations_fail_for_the_given_graphs)};
        return cmocka_run_group_tests(given, NULL, NULL);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hosts_allocator_fails_once),
        cmocka_unit_test(the_hosts_allocator_fails_from_then_on),
        cmocka_unit_test(small_allocations_fail),
        cmocka_unit_test(malloc_fails_in_the_libraries),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

/* Freezing a graph, and planning one for use inside another's step. */
#include "compile/planner.h"

#include "compile/digest.h"
#include "compile/taps.h"
#include "runtime/params.h"

#include <inttypes.h>

static void *copy_pointers(np_region *region, const void *items, size_t count)
{
    return count ? np_region_copy(region, items, count * sizeof(void *)) : NULL;
}

static size_t count_one_more(np_table *counts, np_region *region, const char *key)
{
    void **place = np_table_place_text(counts, region, key);
    *place = *place ? *place : NP_NEW(region, size_t, 1);
    return (*(size_t *)*place)++;
}

/* An operation's key leaves out the node's name, which a binding may have made up. */
static void find_keepers(np_recipe *recipe, np_region *region)
{
    np_table counts = {0};
    const uint64_t *digests = NULL;
    for (size_t i = 0; i < recipe->node_count; i++) {
        const np_node *node = recipe->nodes[i];
        np_keeper keeper = {recipe->keepers.count, node, node->name};
        if (node->kind == NP_NODE_OPERATION && node->op->keeps_state) {
            digests = digests ? digests : np_value_digests(recipe, region);
            const char *kin = np_region_print(region, "%s:%016" PRIx64, node->op->about.name,
                                              digests[node->results.items[0]->index]);
            keeper.key =
                np_region_print(region, "%s:%zu", kin, count_one_more(&counts, region, kin));
            keeper.ordinal = count_one_more(&counts, region, node->op->about.name);
        } else if (node->kind != NP_NODE_STATE) {
            continue;
        }
        NP_PUSH(region, &recipe->keepers, keeper);
    }
    for (size_t i = 0; i < recipe->keepers.count; i++) {
        np_keeper *keeper = &recipe->keepers.items[i];
        void **place = np_table_place_text(&recipe->keys, region, keeper->key);
        if (*place) {
            np_raise(region->trap, NEAP_ERROR_NAME,
                     "a state has the name '%s', which an operation needs for its own",
                     keeper->key);
        }
        *place = keeper;
    }
}

void np_recipe_freeze(np_recipe *recipe, const neap_graph *graph, np_region *region)
{
    recipe->nodes = copy_pointers(region, graph->nodes.items, graph->nodes.count);
    recipe->node_count = graph->nodes.count;
    recipe->value_count = graph->value_count;
    for (int kind = 0; kind < NP_PORT_KINDS; kind++) {
        size_t count = graph->ports[kind].count;
        recipe->ports[kind] =
            (np_port_list){copy_pointers(region, graph->ports[kind].items, count), count, count};
    }
    /* A state's port still changes if the graph is given its update later. */
    np_port_list *states = &recipe->ports[NEAP_STATES];
    for (size_t i = 0; i < states->count; i++) {
        states->items[i] = np_region_copy(region, states->items[i], sizeof(neap_port));
    }
    find_keepers(recipe, region);
    np_add_taps(recipe, graph, region);
    for (int kind = 0; kind < NP_PORT_KINDS; kind++) {
        np_ports_index(&recipe->ports[kind], region);
    }
}

static void free_plan(void *plan)
{
    np_plan_free(plan);
}

np_plan *np_plan_inner(np_builder *b, const neap_graph *graph, const neap_spec *inputs)
{
    np_planner *planner = b->planner;
    np_region *region = &planner->plan->region;
    np_recipe recipe = {.context = planner->recipe->context,
                        .fusion = planner->recipe->fusion,
                        .threads = 1,
                        .check_finite = planner->recipe->check_finite};
    np_recipe_freeze(&recipe, graph, b->region);
    np_params params;
    np_params_init(&params, region, &recipe.ports[NEAP_PARAMS]);
    np_plan_request request = {.inputs = inputs,
                               .params = params.latest,
                               params.offsets,
                               .surveys = planner->request->surveys};
    np_plan *plan = NULL;
    np_check(b->trap, np_compile(&recipe, &request, &plan, b->trap->error));
    np_region_defer(region, free_plan, plan);
    np_plan_bind(plan, np_region_bulk(region, plan->arena_bytes));
    for (size_t i = 0; i < plan->param_count; i++) {
        plan->slots[plan->input_count + i] = params.latest + params.offsets[i];
    }
    b->inner = (np_inner_facts){.latency = plan->latency};
    for (size_t i = 0; i < plan->state_count; i++) {
        b->inner.state_bytes += np_state_size(&plan->states[i].layout);
    }
    neap_spec *outputs = NP_NEW(b->region, neap_spec, plan->output_count);
    for (size_t i = 0; i < plan->output_count; i++) {
        outputs[i] = plan->outputs[i].spec;
    }
    b->inner.outputs = outputs;
    return plan;
}

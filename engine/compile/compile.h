/* From a frozen graph and the shapes of its inputs to a plan. */
#ifndef NP_COMPILE_COMPILE_H
#define NP_COMPILE_COMPILE_H

#include "graph/graph.h"
#include "runtime/plan.h"

/* A graph as it was when it was compiled, and how to plan it. */
typedef struct np_recipe {
    neap_context *context;
    const np_node *const *nodes;
    size_t node_count;
    size_t value_count;
    np_port_list ports[NP_PORT_KINDS];
    NP_LIST(np_keeper) keepers; /* in the order of their nodes */
    np_table keys;              /* to the keepers */
    neap_fusion fusion;
    int threads;
    void (*dump)(void *user, const char *pass, const char *text);
    void *dump_user;
} np_recipe;

/* Fills in the nodes, ports and keepers. It raises on the region's trap. */
void np_recipe_freeze(np_recipe *recipe, const neap_graph *graph, np_region *region);

typedef struct np_plan_request {
    const neap_spec *inputs;
    neap_tensor *const
        *input_values; /* for those that decide a shape; NULL if there are none yet */
    const char *params;
    const size_t *param_offsets;
} np_plan_request;

/* The plan borrows the graph's constants and origins. */
neap_status np_compile(const np_recipe *recipe, const np_plan_request *request, np_plan **plan,
                       neap_error *error);

#endif

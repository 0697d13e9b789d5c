/* From a frozen graph and the shapes of its inputs to a plan. */
#ifndef NP_COMPILE_COMPILE_H
#define NP_COMPILE_COMPILE_H

#include "graph/graph.h"
#include "ir/dim_range.h"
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
    bool check_finite;
    const np_target *devices; /* the targets after the CPU */
    int device_count;
    bool forbids_fallback;

    /* Freezing copies the names, and puts the taps after the graph's own outputs. */
    const char *const *taps;
    size_t tap_count;
    size_t tapped_outputs;
} np_recipe;

/* Fills in the nodes, ports and keepers. It raises on the region's trap. */
void np_recipe_freeze(np_recipe *recipe, const neap_graph *graph, np_region *region);

/* Shapes in which some axes take any size within the bounds of a symbol. */
typedef struct np_shape_range {
    int count;
    np_dim_bounds bounds[NP_MAX_RANGED];
    neap_spec *least, *most;           /* per input */
    int16_t (*symbols)[NEAP_MAX_RANK]; /* per input and axis, or -1 */
} np_shape_range;

typedef struct np_plan_request {
    const neap_spec *inputs;
    neap_tensor *const
        *input_values; /* for those that decide a shape; NULL if there are none yet */
    const char *params;
    const size_t *param_offsets;

    /* For a range, `inputs` are its `most`. If the plan fails for it, `doubt` may say why. */
    const np_shape_range *range;
    np_doubt *doubt;

    bool surveys;
} np_plan_request;

/* The plan borrows the graph's constants and origins. */
neap_status np_compile(const np_recipe *recipe, const np_plan_request *request, np_plan **plan,
                       neap_error *error);

/* For a plan with a range: whether it takes this input. `sizes` has one for each symbol, which are
 * -1 before the first input, and receives those that it finds. */
bool np_plan_admits(const np_plan *plan, size_t input, const neap_spec *spec, int64_t *sizes);
bool np_plan_has_sizes(const np_plan *plan, const int64_t *sizes);

/* Gives it steps for other sizes. It must then be bound again. If they outgrow the memory that was
 * set aside, it adds to `allocations`. */
neap_status np_plan_resize(np_plan *plan, const int64_t *sizes, uint64_t *allocations,
                           neap_error *error);
void np_plan_forget_sizes(np_plan *plan);

/* What any plan needs at the worst of its sizes. */
size_t np_plan_most_arena(const np_plan *plan);
int np_plan_most_threads(const np_plan *plan);

#endif

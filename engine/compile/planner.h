/* The phases of planning, in their order. They all raise on the planner's trap. */
#ifndef NP_COMPILE_PLANNER_H
#define NP_COMPILE_PLANNER_H

#include "compile/compile.h"
#include "runtime/backend.h"

/* Primitives, each after its operands, and the results that are wanted of them. */
typedef struct np_module {
    np_builder builder;
    /* The graph's own, the taps, the builder's states' next values, and perhaps the last check. */
    np_value **outputs;
    size_t output_count, first_tap, tap_count, update_count, check_count;
    bool changed; /* by a pass, so that it may have dead code */
    bool is_contracted;
} np_module;

/* Taps and checks must not change the bits of the rest, so they count as no use of a value. */
static inline bool np_only_watches(const np_module *module, size_t output)
{
    return output - module->first_tap < module->tap_count ||
           output >= module->output_count - module->check_count;
}

typedef struct np_planner {
    const np_recipe *recipe;
    const np_plan_request *request;
    np_trap trap;
    np_region work;
    np_dim_table dims;
    np_plan *plan;
    np_shape *input_shapes;
    np_table graph_data; /* the addresses of constants that outlive the plan */
    np_table provenance; /* of constants, for the cache of packed weights */
    np_table verdicts;   /* by the address of an origin */

    /* What a nested evaluation owns, here so that it is freed if the evaluation raises. */
    np_region nested_work;
    np_plan *nested_plan;
} np_planner;

typedef NP_LIST(np_stage *) np_stage_list;

/* lower.c: checks the inputs, and lowers the nodes that the outputs need. */
void np_lower_graph(np_planner *planner, np_module *module);

/* recipe.c: the builder's `plan_inner`. */
np_plan *np_plan_inner(np_builder *b, const neap_graph *graph, const neap_spec *inputs);

/* evaluate.c: computes values now, on the usual kernels, and turns each into a constant. */
void np_evaluate(np_planner *planner, np_value *const *values, size_t count);

/* Its two halves. */
void np_compute(np_planner *planner, np_value *const *values, size_t count, void *const *results);
void np_become_constant(np_value *value, const void *data);

/* passes/manager.c */
void np_run_passes(np_planner *planner, np_module *module);

/* fuse.c: the sink's first buffers are those of the plan's inputs, params and outputs, of
 * the module's updates, and then the rest of the state. */
np_stage_list np_fuse(np_module *module, neap_fusion fusion, np_sink *sink, const np_plan *plan);

/* sites.c: a temporary of the value's size. */
np_buffer *np_value_buffer(np_builder *b, np_sink *sink, const np_value *value);

/* group.c: joins stages into rows and bands, and has the back end compile each group. */
void np_compile_groups(np_stage_list stages, neap_fusion fusion, np_sink *sink);

/* memory.c: gives every buffer that a step uses its place. Without `graph_data`, constants stay
 * where they are; with it, those that it lacks are copied into the plan. */
void np_plan_memory(np_plan *plan, np_sink *sink, const np_table *graph_data, bool arena);

/* compile.c: an empty plan, and the phases from fusion on. A nested plan runs once, here and now.
 */
void np_plan_start(np_planner *planner, np_plan **plan);
void np_plan_finish(np_planner *planner, np_module *module, np_plan *plan, bool nested);
/* Has each back end finish, and returns what the CPU's said. */
bool np_finish_targets(np_sink *sink);
void np_plan_keep_steps(np_plan *plan, const np_sink *sink, bool generated);

#endif

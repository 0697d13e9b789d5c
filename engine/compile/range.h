/* A plan for a range of shapes. Its graph is lowered and fused once, into stages whose sizes are
 * expressions. For each size they are given their numbers, and become steps in memory that was set
 * aside for them, with the code and packed weights that the plan already has. */
#ifndef NP_COMPILE_RANGE_H
#define NP_COMPILE_RANGE_H

#include "compile/planner.h"

/* An expression, and where its number goes. */
typedef struct np_sized_place {
    void *place;
    neap_type type;
    np_dim size;
} np_sized_place;

typedef struct np_plan_range {
    np_shape_range shapes;
    int64_t sizes[NP_MAX_RANGED]; /* that the plan has now, if it `is_sized` */
    bool is_sized;

    np_region stages_region; /* the planner's, which holds the next six */
    np_dim_table dims;
    np_stage_list stages;
    np_buffer *buffers; /* as fusion left them */
    size_t buffer_count;
    NP_LIST(np_sized_place) places;
    struct np_known_size *known; /* per expression */
    uint64_t resizes;

    np_planner *planner; /* NULL once the plan is made */
    const np_backend *backend;
    neap_fusion fusion;
    np_trap trap;
    np_sink sink;

    char *room; /* for the two regions, which only allocate if they outgrow it */
    size_t keep_bytes, work_bytes;
    np_region keep, work;
    size_t arena_bytes; /* for any size */
    int threads;
    bool jit_refused;
} np_plan_range;

/* resize.c: makes the steps for the range's `sizes`, in the sink's regions. It raises. */
void np_range_schedule(np_plan *plan, np_plan_range *range);

/* resize.c: the same in the range's own regions. */
void np_range_resize(np_plan *plan, np_plan_range *range);

/* range.c: makes the planner's plan one for its range, and takes over the planner's memory. */
void np_range_create(np_planner *planner, np_stage_list stages, const np_sink *sink);

#endif

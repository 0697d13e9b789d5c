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

/* A region over memory that was set aside, which only allocates if it outgrows that. */
typedef struct np_reserve {
    np_region region;
    char *room;
    size_t bytes;
} np_reserve;

/* The steps for one size, kept in case it comes again. */
typedef struct np_sized_steps {
    int64_t sizes[NP_MAX_RANGED];
    uint64_t last_use; /* 0 while it holds none */
    np_reserve keep;
    np_plan plan; /* with its own copies of the ports and states */
} np_sized_steps;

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

    neap_fusion fusion;
    np_trap trap;
    np_sink sink;

    np_reserve work;
    np_sized_steps *recent;
    size_t recent_count;
    size_t arena_bytes; /* for any size */
    int threads;
    bool jit_refused;
} np_plan_range;

/* schedule.c: gives the ports and the buffers of sizes their numbers for the range's `sizes`. */
void np_range_fill_places(np_plan_range *range);

/* schedule.c: after that, makes the steps in the sink's regions. It raises. */
void np_range_schedule(np_plan *plan, np_plan_range *range);

/* resize.c: both, into the memory of `steps`. */
void np_range_resize(np_plan *plan, np_sized_steps *steps);

/* range.c: makes the planner's plan one for its range, and takes over the planner's memory. */
void np_range_create(np_planner *planner, np_stage_list stages, const np_sink *sink);

#endif

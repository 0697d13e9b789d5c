/* What a plan that is made for a profile notes about itself, in its own region. Others note
 * nothing. */
#ifndef NP_COMPILE_SURVEY_H
#define NP_COMPILE_SURVEY_H

#include "compile/planner.h"

typedef struct np_work_done {
    double bytes, operations;
    double saved;    /* of those operations, by an algorithm that needs fewer */
    bool is_integer; /* they are mostly products of bytes */
} np_work_done;

typedef struct np_step_note {
    NP_LIST(const np_origin *) origins; /* with repeats */
    np_work_done work;
    np_primitive kind; /* of its group's first stage */
    size_t group;      /* the first step of that */

    NP_LIST(size_t) reads;
    size_t neighbour; /* SIZE_MAX for the last step */
    np_apart apart;
    const np_origin *passed; /* the maker of what the neighbour reads, or NULL */
} np_step_note;

typedef struct np_buffer_note {
    size_t offset, bytes, first_step, last_step;
    const np_origin *origin;
} np_buffer_note;

typedef struct np_value_note {
    neap_type type; /* none unless it was lowered */
    np_shape shape;
    bool is_worked;  /* its node made more than views of what was there */
    bool varies;     /* from run to run */
    np_value *value; /* until the passes are done */

    /* After them: the node whose primitive now stands for it, under any views; or NULL. */
    const np_origin *maker;
} np_value_note;

typedef struct np_plan_survey {
    np_value_note *values; /* by the index of the graph's value */
    NP_LIST(np_step_note) steps;
    NP_LIST(np_buffer_note) buffers;
    bool is_unfused;
} np_plan_survey;

/* In the order of planning. The node was lowered into the builder's values from `first` on. */
np_plan_survey *np_survey_begin(np_planner *planner);
void np_survey_node(np_plan_survey *survey, const np_node *node, size_t first,
                    np_value *const *values);
void np_survey_lowered(np_planner *planner, const np_builder *b);
void np_survey_passes(np_planner *planner, const np_builder *b);

/* The group has just become the sink's steps from `first` on. */
void np_survey_group(np_sink *sink, const np_group *group, size_t first);
void np_survey_memory(const np_plan *plan, const np_sink *sink);

/* work.c */
np_work_done np_group_work(const np_group *group, np_region *scratch);

#endif

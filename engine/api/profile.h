/* A profile plans the pipeline's graph once more, with a survey, and times that plan. So ordinary
 * plans and runs carry nothing for it. */
#ifndef NP_API_PROFILE_H
#define NP_API_PROFILE_H

#include "api/pipeline.h"
#include "compile/survey.h"
#include "runtime/timing.h"
#include <neap/profile.h>

typedef struct np_profile {
    neap_profile summary;
    np_region region; /* holds the profile itself */
    neap_profile_step *steps;
    neap_profile_node *nodes;
    neap_profile_output *outputs;
    neap_profile_span *spans;
    neap_profile_buffer *buffers;
} np_profile;

typedef struct np_profiler {
    neap_pipeline *pipeline;
    neap_profile_options options;
    np_trap trap;
    np_region work;
    np_recipe recipe;
    np_plan *plan;
    np_timing timing;
    np_profile *profile;
} np_profiler;

/* The phases of a profile, which raise. profile_plan.c: makes the plan, and points its slots at
 * memory. */
void np_profile_plan(np_profiler *p);

/* profile_steps.c */
void np_profile_steps(np_profiler *p);

/* profile_graph.c: the nodes and outputs, and which nodes each step and buffer has. */
void np_profile_graph(np_profiler *p);

#endif

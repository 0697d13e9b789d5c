/* Turns a graph, its plans and the facts of its runs into advisories. */
#ifndef NP_ADVICE_ADVICE_H
#define NP_ADVICE_ADVICE_H

#include "advice/facts.h"
#include <neap/advisory.h>

/* What lasts from one look at a pipeline to the next, and through a reload. */
typedef struct np_advice_memory {
    np_region region;
    np_silence_list silences;
    np_table delivered;    /* the places that on_advisory has had */
    np_table measurements; /* so that asking again takes no time, and gives the same costs */
    np_region measured;    /* holds those */
} np_advice_memory;

/* The pipeline that is advised on. */
typedef struct np_subject {
    const np_recipe *recipe;
    uint64_t digest;
    const np_silence_list *silences; /* this and the next are the graph's */
    const np_label_list *labels;
    const np_facts *facts;
    const np_plan *plans; /* the latest in use first; NULL before the first */
    const char *params;
    const size_t *param_offsets;
    double budget_ms;
    np_advice_memory *memory;
} np_subject;

/* With `only_new`, it leaves out those that such a call has given before. */
neap_status np_advise(const np_subject *subject, bool only_new, neap_advisories **list,
                      neap_error *error);

/* Whether the input's new plans would stop with the range of shapes that runs have seen. */
bool np_range_would_help(const np_subject *subject, size_t input);

/* The number of threads to plan for instead, or 0 if that is not for the pipeline to change. */
int np_better_threads(const np_subject *subject);

#endif

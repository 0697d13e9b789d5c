/* Advisories: what is slow in a pipeline, where, and how to fix it. */
#ifndef NEAP_ADVISORY_H
#define NEAP_ADVISORY_H

#include <neap/pipeline.h>

typedef struct neap_advisories neap_advisories;

/* No text is NULL. */
typedef struct neap_advisory {
    const char *code;
    const char *severity; /* "info" or "warning" */
    const char *node;
    const char *file;
    int line;
    const char *message;
    const char *fix;
    double cost_us;   /* the estimated loss per run */
    uint64_t count;   /* the runs that it applied to */
    const char *text; /* all of the above, ready to print */
    bool can_apply;   /* see neap_pipeline_apply() */
} neap_advisory;

/* Every code in turn, and NULL past the last. */
NEAP_API const char *neap_advisory_code(size_t index);

/* What the graph, plans and runs so far give cause for, once per place, the costliest first. Where
 * there is something to report, it may spend some milliseconds on measuring the cost. */
NEAP_API neap_status neap_pipeline_advisories(neap_pipeline *pipeline, neap_advisories **list,
                                              neap_error *error);

/* Carries out the fix of an advisory that has `can_apply`, given its code and node. The results
 * stay the same. Any other gives NEAP_ERROR_UNSUPPORTED. */
NEAP_API neap_status neap_pipeline_apply(neap_pipeline *pipeline, const char *code,
                                         const char *node, neap_error *error);

/* Leaves a code out of the advisories: at the nodes and ports with this name, or everywhere if
 * `node` is NULL. The name of a called graph's node stands for all that it holds. An unknown code
 * or node gives NEAP_ERROR_NAME and a suggestion. It lasts through a reload. */
NEAP_API neap_status neap_pipeline_silence(neap_pipeline *pipeline, const char *code,
                                           const char *node, neap_error *error);

/* The same for every pipeline that is compiled from the graph afterwards. The node must be there
 * already. In a graph that calls this one, it holds for the copied nodes. */
NEAP_API neap_status neap_graph_silence(neap_graph *graph, const char *code, const char *node,
                                        const neap_site *site, neap_error *error);

/* The same for the node that makes a value, which needs no name. */
NEAP_API neap_status neap_graph_silence_value(neap_graph *graph, const char *code,
                                              const neap_value *value, const neap_site *site,
                                              neap_error *error);

/* An empty list, for the advisories that a binding raises itself. */
NEAP_API neap_status neap_advisories_create(neap_context *context, neap_advisories **list,
                                            neap_error *error);

/* Adds one to any list, in its place by cost. It copies the texts, and works out `severity` and
 * `text`. It replaces one that has the same code and site. */
NEAP_API neap_status neap_advisories_add(neap_advisories *list, const char *code,
                                         const neap_site *site, const char *message,
                                         const char *fix, double cost_us, uint64_t count,
                                         neap_error *error);

/* NULL past the last one. An advisory lives as long as its list. */
NEAP_API const neap_advisory *neap_advisories_at(const neap_advisories *list, size_t index);
NEAP_API void neap_advisories_release(neap_advisories *list);

#endif

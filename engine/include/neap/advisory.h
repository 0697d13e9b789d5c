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
} neap_advisory;

/* What the plans and runs so far give cause for, once per place, the costliest first. */
NEAP_API neap_status neap_pipeline_advisories(neap_pipeline *pipeline, neap_advisories **list,
                                              neap_error *error);

/* NULL past the last one. An advisory lives as long as its list. */
NEAP_API const neap_advisory *neap_advisories_at(const neap_advisories *list, size_t index);
NEAP_API void neap_advisories_release(neap_advisories *list);

#endif

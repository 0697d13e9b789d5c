/* One graph while its nodes are copied into another. The functions raise on that one's trap. */
#ifndef NP_OPS_EXPANSION_H
#define NP_OPS_EXPANSION_H

#include "graph/nodes.h"

typedef struct np_expansion {
    neap_graph *graph;
    const neap_graph *other;
    const neap_arg *args;
    size_t count;
    neap_site site;
    neap_values results;

    np_region region;
    const neap_arg **given[NEAP_PARAMS + 1]; /* by kind of port, then by port */
    const neap_value **copies;               /* by the index of the other graph's value */
} np_expansion;

const char *np_expansion_title(const np_expansion *e);

/* The call's own place, for one of the other graph's names. */
neap_site np_site_of_call(const np_expansion *e, const char *name);

neap_site np_site_of_copy(const np_expansion *e, const np_node *node);

const neap_value *np_expansion_share(const np_expansion *e, neap_tensor *tensor, bool is_literal,
                                     const neap_site *site);

/* Another context's memory would not count against this one's limit, or outlive its allocator. */
const neap_value *np_copy_constant(const np_expansion *e, const np_node *node);

/* A dimension becomes nodes only if something reads it. */
const neap_value *np_copy_of(const np_expansion *e, const neap_value *value);

/* `sizes` has a number or a value for each axis of the pattern. */
const neap_value *np_expect_port(const np_expansion *e, const neap_value *value,
                                 const neap_port *port, const neap_arg *sizes);

/* expansion_arguments.c */
void np_match_arguments(np_expansion *e);
void np_bind_input(const np_expansion *e, const np_node *node);
void np_bind_param(const np_expansion *e, const np_node *node);

#endif

/* The engine's calls to the functions of an operation that a script defined. */
#ifndef NPL_CALLBACKS_H
#define NPL_CALLBACKS_H

#include "object.h"
#include <neap/plugin.h>

/* The entries of a definition's list of functions. The first is `build` or `run`. */
enum { NPL_WORK = 1, NPL_SHAPE };

/* The definition's `user`. */
typedef struct npl_callbacks {
    npl_gate *gate;
    int functions;    /* the registry's key for that list */
    bool takes_graph; /* `build` gets it after its arguments */
} npl_callbacks;

neap_status npl_build(const neap_call *call, neap_graph *graph, const neap_value **results,
                      neap_error *error);
neap_status npl_shape(const neap_call *call, const neap_spec *operands, neap_spec *results,
                      neap_error *error);
neap_status npl_compute(const neap_call *call, neap_tensor *const *operands,
                        neap_tensor *const *results, neap_error *error);

#endif

/* Reading the tables of a pipeline's inputs and outputs, by name. */
#ifndef NPL_PORTS_H
#define NPL_PORTS_H

#include "arguments.h"

/* Where run, start, begin and prepare have their arguments. */
enum { NPL_PIPELINE_AT = 1, NPL_INPUTS_AT, NPL_OUTPUTS_AT };

typedef struct npl_ports {
    neap_tensor **tensors; /* in the scratch; NULL where none was given */
    size_t count;
    size_t missing;
} npl_ports;

/* Raises if an input is missing. */
npl_ports npl_read_inputs(npl_arguments *args, const neap_pipeline *pipeline);
npl_ports npl_read_outputs(npl_arguments *args, const neap_pipeline *pipeline);

/* Whether there is a table to walk. */
bool npl_has_ports(lua_State *L, neap_port_kind kind);

/* The port that the key of the current entry of lua_next() names. */
size_t npl_find_port(lua_State *L, const neap_pipeline *pipeline, neap_port_kind kind);

_Noreturn void npl_fail_missing(lua_State *L, const neap_port *input);

#endif

/* Graphs: named inputs, params, constants, state, nodes and outputs.
 * One thread at a time may use a graph. A failed call leaves it as it was. The graph copies what
 * it is given, and every `site` may be NULL. */
#ifndef NEAP_GRAPH_H
#define NEAP_GRAPH_H

#include <neap/operation.h>

typedef struct neap_graph neap_graph;

#define NEAP_TYPE_BIT(type) (1u << (unsigned)(type))
#define NEAP_ANY_RANK (-1)
#define NEAP_ANY_SIZE (-1)

/* A fixed size, a name that stands for the same size everywhere, or NEAP_ANY_SIZE. */
typedef struct neap_dimension {
    int64_t size;
    const char *name;
} neap_dimension;

/* What an input accepts, or what is known of a value before there is a plan. */
typedef struct neap_pattern {
    unsigned types; /* NEAP_TYPE_BITs; 0 for any */
    int rank;
    neap_dimension shape[NEAP_MAX_RANK];
} neap_pattern;

typedef struct neap_param_options {
    size_t size;
    const double *min;
    const double *max;
    const char *description;
} neap_param_options;

typedef enum neap_port_kind {
    NEAP_INPUTS = 0,
    NEAP_PARAMS = 1,
    NEAP_OUTPUTS = 2,
    NEAP_STATES = 3
} neap_port_kind;

/* An input, param, output or state. In an output's pattern, a name may be an expression: "H*W". */
typedef struct neap_port {
    const char *name;
    neap_pattern pattern;
    neap_site site;
    const neap_value *value;
    const neap_tensor *initial; /* of a param or state; with named sizes, what fills it */
    double min, max;            /* of a param; infinite where not limited */
    const char *description;
    const neap_value *next; /* of a state; NULL until it is updated */
} neap_port;

/* The results of a node. */
typedef struct neap_values {
    const neap_value *const *items;
    size_t count;
} neap_values;

NEAP_API neap_status neap_graph_create(neap_context *context, neap_graph **graph,
                                       neap_error *error);
NEAP_API neap_graph *neap_graph_retain(neap_graph *graph);
NEAP_API void neap_graph_release(neap_graph *graph);
NEAP_API neap_context *neap_graph_context(const neap_graph *graph);

/* Inputs, params, state and dimensions share one namespace. Outputs have their own. */
NEAP_API neap_status neap_graph_input(neap_graph *graph, const char *name,
                                      const neap_pattern *pattern, const neap_site *site,
                                      const neap_value **value, neap_error *error);

/* `initial` gives the param its type, shape and first value. */
NEAP_API neap_status neap_graph_param(neap_graph *graph, const char *name,
                                      const neap_tensor *initial, const neap_param_options *options,
                                      const neap_site *site, const neap_value **value,
                                      neap_error *error);

/* `initial` gives the state its type, its shape, and its value at first and after a reset. In each
 * run, `value` is what the last successful run left. */
NEAP_API neap_status neap_graph_state(neap_graph *graph, const char *name,
                                      const neap_tensor *initial, const neap_site *site,
                                      const neap_value **value, neap_error *error);

/* The same with a shape of its own, whose sizes are numbers or names from earlier inputs.
 * `initial` is repeated to fill it, and so is one number or has the shape of its last axes. The
 * state starts afresh in a run that gives it another shape. */
NEAP_API neap_status neap_graph_shaped_state(neap_graph *graph, const char *name,
                                             const neap_tensor *initial, int rank,
                                             const neap_dimension *shape, const neap_site *site,
                                             const neap_value **value, neap_error *error);

/* Says once what replaces `state` when a run succeeds: a value of its type and shape. A literal
 * takes that type, and one number fills the state. */
NEAP_API neap_status neap_graph_update(neap_graph *graph, const neap_value *state,
                                       const neap_value *next, const neap_site *site,
                                       neap_error *error);

/* `contents` is a tensor, which is copied, or a literal, which stays one. */
NEAP_API neap_status neap_graph_constant(neap_graph *graph, const neap_arg *contents,
                                         const neap_site *site, const neap_value **value,
                                         neap_error *error);

/* The size that an input's pattern gave this name, as an i64 scalar. */
NEAP_API neap_status neap_graph_dimension(neap_graph *graph, const char *name,
                                          const neap_site *site, const neap_value **value,
                                          neap_error *error);

/* Adds a node. What can be checked without the inputs' sizes is checked here. */
NEAP_API neap_status neap_graph_add(neap_graph *graph, const char *operation, const neap_arg *args,
                                    size_t count, const neap_site *site, neap_values *results,
                                    neap_error *error);

/* Adds a copy of another graph's nodes. `args` give its inputs, by name or in order, and any of its
 * params by name; the others keep their initial values. The results are its outputs, in order.
 * Each call has its own copy of the state, named "NODE/NAME" after the site's node, or else
 * "call/NAME", "call2/NAME" and so on. */
NEAP_API neap_status neap_graph_call(neap_graph *graph, const neap_graph *other,
                                     const neap_arg *args, size_t count, const neap_site *site,
                                     neap_values *results, neap_error *error);

NEAP_API neap_status neap_graph_output(neap_graph *graph, const char *name, const neap_value *value,
                                       const neap_site *site, neap_error *error);

/* Ports keep the order of their declaration, and live as long as the graph. */
NEAP_API size_t neap_graph_port_count(const neap_graph *graph, neap_port_kind kind);
NEAP_API const neap_port *neap_graph_port(const neap_graph *graph, neap_port_kind kind,
                                          size_t index);

/* The files that the graph was loaded from, its own first. NULL past the last. */
NEAP_API const char *neap_graph_file(const neap_graph *graph, size_t index);

/* Empty where the graph has none. */
NEAP_API const char *neap_graph_name(const neap_graph *graph);
NEAP_API const char *neap_graph_description(const neap_graph *graph);

/* The names in `pattern` live as long as the graph. */
NEAP_API neap_status neap_value_describe(const neap_value *value, neap_pattern *pattern,
                                         neap_error *error);

/* "u8|u16[H, W, 3]". Writes at most `capacity` bytes, always terminated, and returns `text`. */
NEAP_API char *neap_pattern_format(const neap_pattern *pattern, char *text, size_t capacity);

#endif

/* The upper of the two levels: the user's graph. Nodes are only appended, each after those that it
 * reads, and never change, so a pipeline can share them. */
#ifndef NP_GRAPH_GRAPH_H
#define NP_GRAPH_GRAPH_H

#include "base/context.h"
#include "graph/descriptor.h"
#include "graph/silence.h"
#include <neap/graph.h>

typedef enum np_node_kind {
    NP_NODE_INPUT,
    NP_NODE_PARAM,
    NP_NODE_CONSTANT,
    NP_NODE_DIMENSION,
    NP_NODE_OPERATION,
    NP_NODE_STATE
} np_node_kind;

typedef struct np_node {
    np_node_kind kind;
    np_origin origin;
    neap_graph *graph;
    neap_values results;

    size_t port; /* of an input, param or state; for a dimension, the input that first has it */
    int axis;    /* of that input */
    const char *name; /* of an input, param, state or dimension */

    neap_tensor *tensor; /* a constant's or initial value's contiguous elements */
    bool is_literal;     /* and then they are f64, i64 or bool */

    /* Only for a state with named sizes: each axis's dimension, or NULL where it is a number. */
    const struct np_node *const *dimensions;
    const struct np_node *const *input_dimensions; /* the same for every input */

    /* One argument per parameter, without names. Tensors have become constant nodes and names of
     * dimensions their values; types and choices are text. */
    const np_op *op;
    const neap_arg *args;
} np_node;

/* How much of a value's type and shape is known before there is a plan. */
typedef enum np_certainty {
    NP_CERTAIN,
    NP_SHAPE_CERTAIN, /* the type is that for the first type of each input */
    NP_PRESUMED,      /* both are those for the params' initial values */
    NP_UNKNOWN
} np_certainty;

struct neap_value {
    const np_node *node;
    size_t result; /* among its node's */
    size_t index;  /* among the graph's values */
    np_certainty certainty;
    neap_type type;
    np_shape shape;
    const np_dim *contents;
    int64_t latency; /* as far as it is known */
};

enum { NP_PORT_KINDS = NEAP_STATES + 1 };

/* Every front end words these limits alike. */
#define NP_TOO_MANY_NODES "the graph has more than %zu nodes after expansion (the limit nodes)"
#define NP_TOO_DEEP_GRAPHS "graphs nest deeper than %zu levels (the limit graph_nesting)"

typedef struct np_port_list {
    const neap_port **items;
    size_t count, capacity;
    np_table places; /* by name, in a long list that no longer changes */
} np_port_list;

/* It no longer counts once its value's node has been taken back. */
typedef struct np_label {
    const char *name;
    const neap_value *value;
} np_label;

typedef NP_LIST(np_label) np_label_list;

struct neap_graph {
    atomic_int references;
    neap_context *context;
    np_trap trap;
    np_region region;
    np_region scratch; /* for one call */
    int edit_depth;
    size_t build_depth; /* of the host's operations */
    bool is_sealed;     /* while the host's shape rule interrupts an edit */
    np_dim_table dims;
    NP_LIST(const np_node *) nodes;
    size_t value_count;
    size_t inner_nodes; /* of the graphs that its operations hold */
    np_port_list ports[NP_PORT_KINDS];
    np_table names; /* inputs, params, state and dimensions, to their nodes */
    np_table output_names;
    np_label_list labels; /* only ever appended */
    np_table texts;       /* shares one copy of each file name */
    np_silence_list silences;
    NP_LIST(const char *) files;
    const char *name, *description;
};

/* Runs `body` under the graph's trap, so that it can use the graph's regions. If it raises, the
 * nodes that it added are taken back. */
neap_status np_graph_edit(neap_graph *graph, const neap_site *site, void (*body)(void *argument),
                          void *argument, neap_error *error);

/* Raises unless the limit leaves room for that many more nodes. */
void np_graph_check_room(neap_graph *graph, size_t nodes);

/* Makes np_port_find() quick, once the list is complete. */
void np_ports_index(np_port_list *ports, np_region *region);

/* The index of the port with this name. The error suggests a similar one. */
neap_status np_port_find(const np_port_list *ports, neap_port_kind kind, const char *name,
                         size_t *index, neap_error *error);

/* Whether a param's limits admit the number, or all of the elements. */
neap_status np_param_check(const neap_port *param, double number, neap_error *error);
neap_status np_param_check_all(const neap_port *param, const neap_tensor *elements,
                               neap_error *error);

/* Calls `visit` on each value among a node's arguments. */
void np_node_visit(const np_node *node, void (*visit)(void *user, const neap_value *value),
                   void *user);

/* Whether a declared state can have this type and shape. */
bool np_state_admits(const np_node *state, const neap_spec *spec);

/* The value that replaces a declared state, given what its update lowered to. */
np_value *np_next_value(np_builder *b, const np_value *state, np_value *given);

/* A constant node as a primitive. */
np_value *np_node_constant(np_builder *b, const np_node *node);

/* neap_graph_add() with the descriptor at hand. */
neap_status np_graph_add(neap_graph *graph, const np_op *op, const neap_arg *args, size_t count,
                         const neap_site *site, neap_values *results, neap_error *error);

/* A constant that retains `tensor` instead of copying it. It must be `direct`, and never change. */
neap_status np_graph_share(neap_graph *graph, neap_tensor *tensor, bool is_literal,
                           const neap_site *site, const neap_value **value, neap_error *error);

/* Adds to neap_graph_file(), unless it is there. */
neap_status np_graph_note_file(neap_graph *graph, const char *path, neap_error *error);

/* Either may be NULL. */
neap_status np_graph_set_title(neap_graph *graph, const char *name, const char *description,
                               neap_error *error);

#endif

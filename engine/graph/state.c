/* Declared state. */
#include "graph/nodes.h"

#include "ir/maps.h"
#include "ir/state.h"
#include "ir/views.h"

typedef struct state_edit {
    neap_graph *graph;
    const char *name;
    const neap_tensor *initial;
    const neap_value *state, *next;
} state_edit;

static void add_state(void *argument)
{
    state_edit *edit = argument;
    neap_graph *graph = edit->graph;
    neap_port *port = np_graph_add_held(graph, NEAP_STATES, edit->name, edit->initial);
    NP_PUSH(&graph->region, &graph->ports[NEAP_STATES], port);
    edit->state = port->value;
}

neap_status neap_graph_state(neap_graph *graph, const char *name, const neap_tensor *initial,
                             const neap_site *site, const neap_value **value, neap_error *error)
{
    state_edit edit = {graph, name, initial};
    neap_status status = np_graph_edit(graph, site, add_state, &edit, error);
    if (status == NEAP_OK && value) {
        *value = edit.state;
    }
    return status;
}

np_value *np_next_value(np_builder *b, const np_value *state, np_value *given)
{
    if (!given->literal) {
        return given;
    }
    np_value *pair[] = {np_scalar(b, state->type, 0), given};
    np_promote(b, pair, 2);
    return given->shape.rank == 0 ? np_broadcast(b, pair[1], &state->shape) : pair[1];
}

/* As far as it can be known before there is a plan. */
static void check_next(neap_graph *graph, const np_node *state, const neap_value *next)
{
    if (next->certainty > NP_SHAPE_CERTAIN) {
        return;
    }
    np_origin origin = {graph->trap.site ? *graph->trap.site : state->origin.site, "update"};
    origin.site.node = state->name;
    np_builder b = np_graph_builder(graph, np_region_copy(&graph->scratch, &origin, sizeof origin));
    b.keeper = &(np_keeper){.key = state->name};
    np_value *live = np_declared_state(&b, state->tensor, &state->results.items[0]->shape);
    np_value *given = next->node->kind == NP_NODE_CONSTANT
                          ? np_node_constant(&b, next->node)
                          : np_emit(&b, NP_INPUT, next->certainty ? live->type : next->type,
                                    &next->shape, NULL, 0, NULL, 0);
    np_update(&b, live, np_next_value(&b, live, given));
}

static void add_update(void *argument)
{
    state_edit *edit = argument;
    neap_graph *graph = edit->graph;
    np_graph_check_value(graph, edit->state);
    np_graph_check_value(graph, edit->next);
    const np_node *node = edit->state->node;
    if (node->kind != NP_NODE_STATE) {
        np_raise(&graph->trap, NEAP_ERROR_ARGUMENT,
                 "only a state can be updated, but this value comes from %s",
                 node->origin.operation);
    }
    neap_port *port = (neap_port *)graph->ports[NEAP_STATES].items[node->port];
    if (port->next) {
        np_raise(&graph->trap, NEAP_ERROR_ARGUMENT, "the state '%s' has its update already",
                 node->name);
    }
    check_next(graph, node, edit->next);
    port->next = edit->next;
}

neap_status neap_graph_update(neap_graph *graph, const neap_value *state, const neap_value *next,
                              const neap_site *site, neap_error *error)
{
    return np_graph_edit(graph, site, add_update, &(state_edit){graph, .state = state, next},
                         error);
}

/* Calls one graph from another by copying its nodes. */
#include "base/error.h"
#include "graph/label.h"
#include "ops/expansion.h"

static neap_arg *copy_args(const np_expansion *e, const neap_arg *args, size_t count)
{
    neap_arg *copies = NP_NEW(&e->graph->scratch, neap_arg, count);
    for (size_t i = 0; i < count; i++) {
        copies[i] = args[i];
        if (args[i].kind == NEAP_ARG_VALUE) {
            copies[i].as.value = np_copy_of(e, args[i].as.value);
        } else if (args[i].kind == NEAP_ARG_LIST) {
            copies[i].as.list.items = copy_args(e, args[i].as.list.items, args[i].as.list.count);
        }
    }
    return copies;
}

static void copy_operation(const np_expansion *e, const np_node *node)
{
    np_trap *trap = &e->graph->trap;
    size_t count = 0;
    while (node->op->parameters[count].name) {
        count++;
    }
    neap_site site = np_site_of_copy(e, node);
    neap_values results = {0};
    np_check(trap, np_graph_add(e->graph, node->op, copy_args(e, node->args, count), count, &site,
                                &results, trap->error));
    if (results.count != node->results.count) {
        np_raise(trap, NEAP_ERROR_SHAPE, "%s in %s has %zu results there, but %zu in this call",
                 node->op->about.name, np_expansion_title(e), node->results.count, results.count);
    }
    for (size_t i = 0; i < results.count; i++) {
        e->copies[node->results.items[i]->index] = results.items[i];
    }
}

static neap_dimension size_in_caller(const np_expansion *e, const np_node *state,
                                     const np_node *dimension)
{
    const neap_port *input = e->other->ports[NEAP_INPUTS].items[dimension->port];
    const neap_value *given = e->copies[input->value->index];
    bool is_known = given->certainty <= NP_SHAPE_CERTAIN;
    np_dim size = given->shape.dims[dimension->axis];
    if (is_known && np_dim_is_number(size)) {
        return (neap_dimension){size.code};
    }
    for (size_t i = 0; is_known && i < e->graph->nodes.count; i++) {
        const np_node *own = e->graph->nodes.items[i];
        if (own->kind == NP_NODE_DIMENSION &&
            np_dim_same(own->results.items[0]->contents[0], size)) {
            return (neap_dimension){NEAP_ANY_SIZE, own->name};
        }
    }
    np_raise(
        &e->graph->trap, NEAP_ERROR_SHAPE,
        "the state '%.200s' of %s has the size %.200s, so axis %d of what is given for '%.200s' "
        "must be a fixed size or a named dimension of an input",
        state->name, np_expansion_title(e), dimension->name, dimension->axis, input->name);
}

/* "CALL/NAME", "CALL2/NAME" and so on, or NULL if that one is taken. */
static const char *free_name(const np_expansion *e, const np_node *state, size_t repeat)
{
    np_region *scratch = &e->graph->scratch;
    const char *name = np_region_print(scratch, "%s%.0zu/%s", e->site.node ? e->site.node : "call",
                                       repeat > 1 ? repeat : 0, state->name);
    const np_node *taken = np_table_get_text(&e->graph->names, name);
    return taken && taken->graph ? NULL : name;
}

/* A loop makes any number of calls under one name, so this searches by halves. */
static const char *state_name(const np_expansion *e, const np_node *state)
{
    size_t taken = 0, open = 1;
    while (!free_name(e, state, open)) {
        taken = open;
        open *= 2;
    }
    while (open - taken > 1) {
        size_t middle = taken + (open - taken) / 2;
        *(free_name(e, state, middle) ? &open : &taken) = middle;
    }
    return free_name(e, state, open);
}

static void copy_state(const np_expansion *e, const np_node *node)
{
    neap_graph *graph = e->graph;
    const char *name = state_name(e, node);
    neap_site site = np_site_of_copy(e, node);
    const neap_pattern *pattern = &e->other->ports[NEAP_STATES].items[node->port]->pattern;
    neap_dimension shape[NEAP_MAX_RANK];
    for (int axis = 0; axis < pattern->rank; axis++) {
        shape[axis] = pattern->shape[axis].name ? size_in_caller(e, node, node->dimensions[axis])
                                                : pattern->shape[axis];
    }
    np_check(&graph->trap,
             neap_graph_shaped_state(graph, name, node->tensor, pattern->rank, shape, &site,
                                     &e->copies[node->results.items[0]->index], graph->trap.error));
}

static void copy_updates(const np_expansion *e)
{
    const np_port_list *states = &e->other->ports[NEAP_STATES];
    for (size_t i = 0; i < states->count; i++) {
        const neap_port *port = states->items[i];
        if (port->next) {
            np_check(&e->graph->trap,
                     neap_graph_update(e->graph, e->copies[port->value->index],
                                       np_copy_of(e, port->next), &e->site, e->graph->trap.error));
        }
    }
}

static void copy_node(const np_expansion *e, const np_node *node)
{
    if (node->kind == NP_NODE_INPUT) {
        np_bind_input(e, node);
    } else if (node->kind == NP_NODE_PARAM) {
        np_bind_param(e, node);
    } else if (node->kind == NP_NODE_CONSTANT) {
        e->copies[node->results.items[0]->index] = np_copy_constant(e, node);
    } else if (node->kind == NP_NODE_OPERATION) {
        copy_operation(e, node);
    } else if (node->kind == NP_NODE_STATE) {
        copy_state(e, node);
    }
}

static void collect_outputs(np_expansion *e)
{
    const np_port_list *outputs = &e->other->ports[NEAP_OUTPUTS];
    const neap_value **items = NP_NEW(&e->graph->region, const neap_value *, outputs->count);
    for (size_t i = 0; i < outputs->count; i++) {
        const neap_port *port = outputs->items[i];
        items[i] = np_copy_of(e, port->value);
        if (port->value->node->is_literal) {
            items[i] =
                np_expect_port(e, items[i], port, NULL); /* an output has a type of its own */
        }
    }
    e->results = (neap_values){items, outputs->count};
}

static void label(const np_expansion *e, const char *name, const neap_value *value)
{
    np_trap *trap = &e->graph->trap;
    if (value && name && name[0]) {
        np_check(trap, neap_graph_label(e->graph, name, value, trap->error));
    }
}

static void copy_labels(const np_expansion *e)
{
    for (size_t i = 0; i < e->other->labels.count; i++) {
        const np_label *own = &e->other->labels.items[i];
        if (own->value->node->graph) {
            label(e, np_site_of_call(e, own->name).node, e->copies[own->value->index]);
        }
    }
    for (size_t i = 0; e->site.node && i < e->results.count; i++) {
        const char *output = e->other->ports[NEAP_OUTPUTS].items[i]->name;
        label(e, np_region_print(&e->graph->scratch, "%s.%s", e->site.node, output),
              e->results.items[i]);
    }
}

static void expand(void *argument)
{
    np_expansion *e = argument;
    np_trap *trap = &e->graph->trap;
    if (e->other == e->graph) {
        np_raise(trap, NEAP_ERROR_CYCLE, "a graph cannot call itself");
    }
    np_match_arguments(e);
    size_t certain = e->other->inner_nodes;
    for (size_t i = 0; i < e->other->nodes.count; i++) {
        certain += !e->other->nodes.items[i]->name;
    }
    np_graph_check_room(e->graph, certain);
    np_table labels = {0};
    if (e->other->silences.count > 0) {
        labels = np_index_labels(e->other->labels.items, e->other->labels.count, &e->region);
    }
    e->copies = NP_NEW(&e->region, const neap_value *, e->other->value_count);
    for (size_t i = 0; i < e->other->nodes.count; i++) {
        const np_node *node = e->other->nodes.items[i];
        copy_node(e, node);
        neap_site copy = np_site_of_copy(e, node);
        np_silence_inherit(e->graph, e->other, &labels, &node->origin.site, &copy);
        np_region_reset(&e->graph->scratch);
    }
    copy_updates(e);
    collect_outputs(e);
    copy_labels(e);
    for (size_t i = 0; i < e->other->files.count; i++) {
        np_check(trap, np_graph_note_file(e->graph, e->other->files.items[i], trap->error));
    }
}

neap_status neap_graph_call(neap_graph *graph, const neap_graph *other, const neap_arg *args,
                            size_t count, const neap_site *site, neap_values *results,
                            neap_error *error)
{
    if (!graph || !other || !results || (!args && count > 0)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, site,
                              "a call needs two graphs, its arguments and a place for results");
    }
    np_expansion e = {graph,
                      other,
                      args,
                      count,
                      site ? *site : (neap_site){0},
                      .region = {.heap = graph->context->heap, .trap = &graph->trap}};
    size_t file_count = graph->files.count;
    neap_status status = np_graph_edit(graph, site, expand, &e, error);
    np_region_free(&e.region);
    if (status == NEAP_OK) {
        *results = e.results;
    } else {
        graph->files.count = file_count;
    }
    return status;
}

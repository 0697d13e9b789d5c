/* A graph's inputs, params, dimensions and outputs. */
#include "graph/nodes.h"

#include "base/error.h"

#include <inttypes.h>
#include <math.h>
#include <neap/device.h>
#include <string.h>

#define ALL_TYPES (NEAP_TYPE_BIT(NEAP_F64 + 1) - NEAP_TYPE_BIT(NEAP_BOOL))

typedef struct port_edit {
    neap_graph *graph;
    const char *name;
    const neap_pattern *pattern;
    const neap_tensor *initial;
    const neap_param_options *options;
    const neap_value *value;
} port_edit;

static const np_node *named_node(const neap_graph *graph, const char *name)
{
    const np_node *node = np_table_get_text(&graph->names, name);
    return node && node->graph ? node : NULL;
}

static void check_named(neap_graph *graph, const char *name, const char *what)
{
    if (!name || !*name) {
        np_raise(&graph->trap, NEAP_ERROR_NAME, "every %s needs a name", what);
    }
}

static np_node *create_named(neap_graph *graph, np_node_kind kind, const char *what,
                             const char *name)
{
    check_named(graph, name, what);
    const np_node *other = named_node(graph, name);
    if (other) {
        np_raise(&graph->trap, NEAP_ERROR_NAME, "the %s '%s' has the name of an earlier %s", what,
                 name, other->origin.operation);
    }
    np_node *node = np_node_create(graph, kind, what);
    node->name = np_region_text(&graph->region, name);
    if (!node->origin.site.node) {
        node->origin.site.node = node->name;
    }
    return node;
}

static neap_value *append_named(np_node *node)
{
    neap_graph *graph = node->graph;
    neap_value *value = np_node_append(node, 1);
    *np_table_place_text(&graph->names, &graph->region, node->name) = node;
    return value;
}

static neap_port *create_port(neap_graph *graph, const char *name, neap_site site)
{
    neap_port *port = NP_NEW(&graph->region, neap_port, 1);
    *port = (neap_port){
        .name = name, .site = site, .min = -INFINITY, .max = INFINITY, .description = ""};
    return port;
}

static np_dim declare_size(np_builder *b, const np_node *input, int axis, neap_dimension *size)
{
    static const np_dim_bounds any_size = {0, NP_MOST_ELEMENTS};
    neap_graph *graph = input->graph;
    if (!size->name) {
        if (size->size < NEAP_ANY_SIZE || size->size > any_size.high) {
            np_fail(b, NEAP_ERROR_SHAPE, "%" PRId64 " is not a size", size->size);
        }
        return size->size < 0 ? np_dim_symbol(b, NULL, any_size) : np_dim_of(size->size);
    }
    np_dim symbol = np_dim_symbol(b, size->name, any_size);
    const np_node *known = named_node(graph, size->name);
    if (!known || known->kind != NP_NODE_DIMENSION) {
        np_node *node = create_named(graph, NP_NODE_DIMENSION, "dimension", size->name);
        node->port = input->port;
        node->axis = axis;
        neap_value *value = append_named(node);
        value->certainty = NP_CERTAIN;
        value->type = NEAP_I64;
        value->contents = np_region_copy(&graph->region, &symbol, sizeof symbol);
        known = node;
    }
    *size = (neap_dimension){NEAP_ANY_SIZE, known->name};
    return symbol;
}

static void add_input(void *argument)
{
    port_edit *edit = argument;
    neap_graph *graph = edit->graph;
    np_node *node = create_named(graph, NP_NODE_INPUT, "input", edit->name);
    node->port = graph->ports[NEAP_INPUTS].count;
    np_builder b = np_graph_builder(graph, &node->origin);
    neap_port *port = create_port(graph, node->name, node->origin.site);
    neap_pattern *pattern = &port->pattern;
    *pattern = edit->pattern ? *edit->pattern : (neap_pattern){.rank = NEAP_ANY_RANK};
    if (pattern->types & ~ALL_TYPES) {
        np_fail(&b, NEAP_ERROR_TYPE, "the pattern has an unknown type");
    }
    if (pattern->rank < NEAP_ANY_RANK || pattern->rank > NEAP_MAX_RANK) {
        np_fail(&b, NEAP_ERROR_LIMIT, "rank %d is outside the rank limit of 0 to %d", pattern->rank,
                NEAP_MAX_RANK);
    }
    neap_value *value = append_named(node);
    const np_node **dimensions = NP_NEW(&graph->region, const np_node *, NEAP_MAX_RANK);
    for (int axis = 0; axis < pattern->rank; axis++) {
        neap_dimension *size = &pattern->shape[axis];
        np_shape_append(&b, &value->shape, declare_size(&b, node, axis, size));
        dimensions[axis] = size->name ? named_node(graph, size->name) : NULL;
    }
    node->input_dimensions = dimensions;
    value->type = pattern->types ? (neap_type)__builtin_ctz(pattern->types) : NEAP_F32;
    if (pattern->rank != NEAP_ANY_RANK) {
        value->certainty = __builtin_popcount(pattern->types) == 1 ? NP_CERTAIN : NP_SHAPE_CERTAIN;
    }
    edit->value = port->value = value;
    NP_PUSH(&graph->region, &graph->ports[NEAP_INPUTS], port);
}

neap_status np_param_check(const neap_port *param, double number, neap_error *error)
{
    bool limited = isfinite(param->min) || isfinite(param->max);
    /* A limit such as 0.1 must admit its own rounded value. */
    double rounded[3] = {number, param->min, param->max};
    neap_type type = param->initial->spec.type;
    char texts[3][NP_NUMBER_TEXT];
    for (int i = 0; limited && neap_type_is_float(type) && i < 3; i++) {
        np_element_set_float(texts[i], type, rounded[i]);
        rounded[i] = np_element_float(texts[i], type);
    }
    if (!limited || (rounded[0] >= rounded[1] && rounded[0] <= rounded[2])) {
        return NEAP_OK;
    }
    for (int i = 0; i < 3; i++) {
        np_format_float(rounded[i], neap_type_is_float(type) ? type : NEAP_F64, texts[i]);
    }
    return neap_error_set(error, NEAP_ERROR_RANGE, &param->site,
                          "the param '%s' takes %s to %s, but got %s", param->name, texts[1],
                          texts[2], texts[0]);
}

neap_status np_param_check_all(const neap_port *param, const neap_tensor *elements,
                               neap_error *error)
{
    bool limited = isfinite(param->min) || isfinite(param->max);
    neap_status status = NEAP_OK;
    for (int64_t i = 0; limited && status == NEAP_OK && i < elements->count; i++) {
        status = np_param_check(param, neap_tensor_get_float(elements, i), error);
    }
    return status;
}

neap_port *np_graph_add_held(neap_graph *graph, neap_port_kind kind, const char *name,
                             const neap_tensor *initial)
{
    np_node *node = kind == NEAP_PARAMS ? create_named(graph, NP_NODE_PARAM, "param", name)
                                        : create_named(graph, NP_NODE_STATE, "state", name);
    node->port = graph->ports[kind].count;
    np_builder b = np_graph_builder(graph, &node->origin);
    if (!initial) {
        np_fail(&b, NEAP_ERROR_ARGUMENT, "it needs an initial value");
    }
    neap_port *port = create_port(graph, node->name, node->origin.site);
    port->initial = node->tensor = np_tensor_in(&graph->region, &initial->spec);
    np_check(b.trap, neap_tensor_fetch(initial, b.trap->error));
    neap_tensor_copy_out(initial, node->tensor->data);
    neap_value *value = append_named(node);
    value->certainty = NP_CERTAIN;
    value->type = initial->spec.type;
    value->shape = np_shape_of(&b, initial->spec.rank, initial->spec.shape);
    port->pattern = np_value_pattern(value);
    port->value = value;
    return port;
}

static void add_param(void *argument)
{
    port_edit *edit = argument;
    neap_graph *graph = edit->graph;
    np_trap *trap = &graph->trap;
    neap_port *port = np_graph_add_held(graph, NEAP_PARAMS, edit->name, edit->initial);
    neap_param_options options;
    np_check(trap, np_options_read(edit->options, &options, sizeof options, "neap_param_options",
                                   trap->error));
    port->min = options.min ? *options.min : port->min;
    port->max = options.max ? *options.max : port->max;
    if (options.description) {
        port->description = np_region_text(&graph->region, options.description);
    }
    np_check(trap, np_param_check_all(port, port->initial, trap->error));
    edit->value = port->value;
    NP_PUSH(&graph->region, &graph->ports[NEAP_PARAMS], port);
}

const neap_value *np_graph_find_dimension(neap_graph *graph, const char *name)
{
    check_named(graph, name, "dimension");
    const np_node *node = named_node(graph, name);
    if (node && node->kind == NP_NODE_DIMENSION) {
        return node->results.items[0];
    }
    np_suggestion suggestion = {.word = name};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (graph->nodes.items[i]->kind == NP_NODE_DIMENSION) {
            np_suggest(&suggestion, graph->nodes.items[i]->name);
        }
    }
    np_raise(&graph->trap, NEAP_ERROR_NAME, "no input has a dimension named '%s'%s", name,
             suggestion.text);
}

static void find_dimension(void *argument)
{
    port_edit *edit = argument;
    edit->value = np_graph_find_dimension(edit->graph, edit->name);
}

static void add_output(void *argument)
{
    port_edit *edit = argument;
    neap_graph *graph = edit->graph;
    check_named(graph, edit->name, "output");
    np_graph_check_value(graph, edit->value);
    if (np_table_get_text(&graph->output_names, edit->name)) {
        np_raise(&graph->trap, NEAP_ERROR_NAME, "there is an output named '%s' already",
                 edit->name);
    }
    neap_port *port = create_port(graph, np_region_text(&graph->region, edit->name),
                                  np_graph_keep_site(graph, graph->trap.site));
    port->site.node = port->site.node ? port->site.node : port->name;
    port->value = edit->value;
    port->pattern = np_value_pattern(edit->value);
    NP_RESERVE(&graph->region, &graph->ports[NEAP_OUTPUTS]);
    *np_table_place_text(&graph->output_names, &graph->region, edit->name) = port;
    NP_PUSH(&graph->region, &graph->ports[NEAP_OUTPUTS], port);
}

static neap_status edit_ports(port_edit edit, void (*body)(void *argument), const neap_site *site,
                              const neap_value **value, neap_error *error)
{
    neap_status status = np_graph_edit(edit.graph, site, body, &edit, error);
    if (status == NEAP_OK && value) {
        *value = edit.value;
    }
    return status;
}

neap_status neap_graph_input(neap_graph *graph, const char *name, const neap_pattern *pattern,
                             const neap_site *site, const neap_value **value, neap_error *error)
{
    return edit_ports((port_edit){graph, name, pattern}, add_input, site, value, error);
}

neap_status neap_graph_param(neap_graph *graph, const char *name, const neap_tensor *initial,
                             const neap_param_options *options, const neap_site *site,
                             const neap_value **value, neap_error *error)
{
    return edit_ports((port_edit){graph, name, NULL, initial, options}, add_param, site, value,
                      error);
}

neap_status neap_graph_dimension(neap_graph *graph, const char *name, const neap_site *site,
                                 const neap_value **value, neap_error *error)
{
    return edit_ports((port_edit){graph, name}, find_dimension, site, value, error);
}

neap_status neap_graph_output(neap_graph *graph, const char *name, const neap_value *value,
                              const neap_site *site, neap_error *error)
{
    return edit_ports((port_edit){graph, name, .value = value}, add_output, site, NULL, error);
}

static const neap_port *port_at(const np_port_list *ports, size_t index)
{
    return index < ports->count ? ports->items[index] : NULL;
}

size_t neap_graph_port_count(const neap_graph *graph, neap_port_kind kind)
{
    return (unsigned)kind < NP_PORT_KINDS ? graph->ports[kind].count : 0;
}

const neap_port *neap_graph_port(const neap_graph *graph, neap_port_kind kind, size_t index)
{
    return (unsigned)kind < NP_PORT_KINDS ? port_at(&graph->ports[kind], index) : NULL;
}

void np_ports_index(np_port_list *ports, np_region *region)
{
    enum { SOON_SEARCHED = 8 };
    for (size_t i = 0; ports->count > SOON_SEARCHED && i < ports->count; i++) {
        *np_table_place_text(&ports->places, region, ports->items[i]->name) = &ports->items[i];
    }
}

neap_status np_port_find(const np_port_list *ports, neap_port_kind kind, const char *name,
                         size_t *index, neap_error *error)
{
    static const char *const kinds[] = {"input", "param", "output", "state"};
    for (size_t i = 0; ports->places.count == 0 && i < ports->count; i++) {
        if (strcmp(ports->items[i]->name, name) == 0) {
            *index = i;
            return NEAP_OK;
        }
    }
    const neap_port **place = np_table_get_text(&ports->places, name);
    if (place) {
        *index = (size_t)(place - ports->items);
        return NEAP_OK;
    }
    if (!error) {
        return NEAP_ERROR_NAME;
    }
    np_suggestion suggestion = {.word = name};
    char known[256];
    np_text listed = np_text_over(known, sizeof known);
    for (size_t i = 0; i < ports->count; i++) {
        np_suggest(&suggestion, ports->items[i]->name);
        np_text_print(&listed, "%s'%s'", i ? ", " : "; the graph has ", ports->items[i]->name);
    }
    return neap_error_set(error, NEAP_ERROR_NAME, NULL, "there is no %s named '%s'%s", kinds[kind],
                          name, *suggestion.text ? suggestion.text : known);
}

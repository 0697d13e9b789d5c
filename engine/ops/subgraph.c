/* Calls one graph from another by copying its nodes. */
#include "base/error.h"
#include "graph/label.h"
#include "graph/nodes.h"

typedef struct expansion {
    neap_graph *graph;
    const neap_graph *other;
    const neap_arg *args;
    size_t count;
    neap_site site;
    neap_values results;

    np_region region;
    const neap_arg **given[NEAP_PARAMS + 1]; /* by kind of port, then by port */
    const neap_value **copies;               /* by the index of the other graph's value */
} expansion;

static const char *title(const expansion *e)
{
    const char *file = neap_graph_file(e->other, 0);
    return file ? file : e->other->name[0] ? e->other->name : "the graph";
}

static _Noreturn void fail_unknown(const expansion *e, const char *name)
{
    np_suggestion suggestion = {.word = name};
    for (int kind = NEAP_INPUTS; kind <= NEAP_PARAMS; kind++) {
        for (size_t i = 0; i < e->other->ports[kind].count; i++) {
            np_suggest(&suggestion, e->other->ports[kind].items[i]->name);
        }
    }
    np_raise(&e->graph->trap, NEAP_ERROR_NAME, "%s has no input or param '%.200s'%s", title(e),
             name, suggestion.text);
}

static const neap_arg **named_place(const expansion *e, const char *name)
{
    const np_node *node = np_table_get_text(&e->other->names, name);
    if (!node || !node->graph || (node->kind != NP_NODE_INPUT && node->kind != NP_NODE_PARAM)) {
        fail_unknown(e, name);
    }
    return &e->given[node->kind == NP_NODE_INPUT ? NEAP_INPUTS : NEAP_PARAMS][node->port];
}

static void match_arguments(expansion *e)
{
    np_trap *trap = &e->graph->trap;
    const np_port_list *inputs = &e->other->ports[NEAP_INPUTS];
    for (int kind = NEAP_INPUTS; kind <= NEAP_PARAMS; kind++) {
        e->given[kind] = NP_NEW(&e->region, const neap_arg *, e->other->ports[kind].count);
    }
    size_t position = 0;
    for (const neap_arg *arg = e->args; arg != e->args + e->count; arg++) {
        if (!arg->name && position == inputs->count) {
            np_raise(trap, NEAP_ERROR_ARGUMENT,
                     "too many arguments: %s has %zu input%s, and its params go by name", title(e),
                     inputs->count, inputs->count == 1 ? "" : "s");
        }
        const char *name = arg->name ? arg->name : inputs->items[position++]->name;
        const neap_arg **place = named_place(e, name);
        if (arg->kind != NEAP_ARG_NONE && *place) {
            np_raise(trap, NEAP_ERROR_ARGUMENT, "'%.200s' is given twice", name);
        }
        *place = arg->kind != NEAP_ARG_NONE ? arg : *place;
    }
    for (size_t i = 0; i < inputs->count; i++) {
        if (!e->given[NEAP_INPUTS][i]) {
            np_raise(trap, NEAP_ERROR_ARGUMENT, "%s needs its input '%.200s'", title(e),
                     inputs->items[i]->name);
        }
    }
}

/* The call's own place, for one of the other graph's names. */
static neap_site site_of_call(const expansion *e, const char *name)
{
    neap_site site = e->site;
    if (name) {
        site.node =
            site.node ? np_region_print(&e->graph->scratch, "%s/%s", site.node, name) : name;
    }
    return site;
}

static neap_site site_of_copy(const expansion *e, const np_node *node)
{
    neap_site own = node->origin.site;
    neap_site site = site_of_call(e, own.node);
    return own.file || own.line ? (neap_site){own.file, own.line, own.column, site.node} : site;
}

static const neap_value *add(const expansion *e, const char *operation, const neap_arg *args,
                             size_t count, const neap_site *site)
{
    np_trap *trap = &e->graph->trap;
    neap_values results = {0};
    np_check(trap, neap_graph_add(e->graph, operation, args, count, site, &results, trap->error));
    return results.items[0];
}

static const neap_value *share(const expansion *e, neap_tensor *tensor, bool is_literal,
                               const neap_site *site)
{
    np_trap *trap = &e->graph->trap;
    const neap_value *value = NULL;
    np_check(trap, np_graph_share(e->graph, tensor, is_literal, site, &value, trap->error));
    return value;
}

/* Another context's memory would not count against this one's limit, or outlive its allocator. */
static const neap_value *copy_constant(const expansion *e, const np_node *node)
{
    neap_tensor *tensor = node->tensor;
    if (e->other->context != e->graph->context) {
        tensor = np_tensor_in(&e->graph->scratch, &node->tensor->spec);
        neap_tensor_copy_out(node->tensor, tensor->data);
    }
    neap_site site = site_of_copy(e, node);
    return share(e, tensor, node->is_literal, &site);
}

/* A dimension becomes nodes only if something reads it. */
static const neap_value *copy_of(const expansion *e, const neap_value *value)
{
    const np_node *node = value->node;
    if (!e->copies[value->index] && node->kind == NP_NODE_DIMENSION) {
        neap_site site = site_of_call(e, node->name);
        const neap_value *input = e->other->ports[NEAP_INPUTS].items[node->port]->value;
        neap_arg args[] = {neap_arg_value(e->copies[input->index]),
                           neap_arg_text(np_region_print(&e->graph->scratch, "%d", node->axis))};
        args[0] = neap_arg_value(add(e, "shape_of", args, 1, &site));
        e->copies[value->index] = add(e, "slice", args, 2, &site);
    }
    return e->copies[value->index];
}

/* `sizes` has a number or a value for each axis of the pattern. */
static const neap_value *expect(const expansion *e, const neap_value *value, const neap_port *port,
                                const neap_arg *sizes)
{
    const neap_pattern *pattern = &port->pattern;
    neap_arg types[NEAP_F64];
    size_t type_count = 0;
    for (neap_type type = NEAP_BOOL; type <= NEAP_F64; type++) {
        if (pattern->types & NEAP_TYPE_BIT(type)) {
            types[type_count++] = neap_arg_text(neap_type_name(type));
        }
    }
    neap_arg args[3] = {neap_arg_value(value)};
    if (type_count > 0) {
        args[1] = neap_arg_list(types, type_count);
    }
    if (sizes && pattern->rank != NEAP_ANY_RANK) {
        args[2] = neap_arg_list(sizes, (size_t)pattern->rank);
    }
    neap_site site = site_of_call(e, port->name);
    return args[1].kind || args[2].kind ? add(e, "expect", args, 3, &site) : value;
}

/* Checks a value against the fixed sizes of a port, and those that earlier inputs have named. With
 * `is_bound`, also against its own earlier axes. Returns whether it left one of those open. */
static bool check_port(const expansion *e, const neap_value *value, const neap_port *port,
                       bool is_bound)
{
    neap_arg sizes[NEAP_MAX_RANK];
    bool is_open = false;
    for (int axis = 0; axis < port->pattern.rank; axis++) {
        const neap_dimension *size = &port->pattern.shape[axis];
        const np_node *named = size->name ? np_table_get_text(&e->other->names, size->name) : NULL;
        bool is_own = named && named->port == port->value->node->port;
        bool repeats = is_own && named->axis != axis;
        bool is_known = named && (!is_own || (repeats && is_bound));
        sizes[axis] = is_known ? neap_arg_value(copy_of(e, named->results.items[0]))
                               : neap_arg_int(size->size);
        is_open |= repeats && !is_bound;
    }
    e->copies[port->value->index] = expect(e, value, port, sizes);
    return is_open;
}

static const neap_value *as_value(const expansion *e, const neap_arg *arg)
{
    if (arg->kind != NEAP_ARG_VALUE) {
        return np_graph_keep_constant(e->graph, arg);
    }
    np_graph_check_value(e->graph, arg->as.value);
    return arg->as.value;
}

static void bind_input(const expansion *e, const np_node *node)
{
    const neap_port *port = e->other->ports[NEAP_INPUTS].items[node->port];
    if (check_port(e, as_value(e, e->given[NEAP_INPUTS][node->port]), port, false)) {
        check_port(e, e->copies[port->value->index], port, true);
    }
}

/* Fails at the call, with the words of an error that is placed elsewhere or nowhere. */
static void check_at_call(const expansion *e, const neap_port *param, neap_status status)
{
    np_trap *trap = &e->graph->trap;
    if (status != NEAP_OK) {
        np_raise(trap, status, "'%.200s' of %s: %s", param->name, title(e),
                 trap->error ? trap->error->message : "");
    }
}

/* A literal takes the param's type, and one number fills it. */
static const neap_value *fit_literal(const expansion *e, const neap_port *param,
                                     const neap_tensor *literal)
{
    neap_spec spec = literal->spec.rank == 0 ? param->initial->spec : literal->spec;
    spec.type = param->initial->spec.type;
    neap_tensor *tensor = np_tensor_in(&e->graph->scratch, &spec);
    neap_error *error = e->graph->trap.error;
    for (int64_t i = 0; i < tensor->count; i++) {
        int64_t from = literal->spec.rank == 0 ? 0 : i;
        check_at_call(
            e, param,
            literal->spec.type == NEAP_F64
                ? neap_tensor_set_float(tensor, i, neap_tensor_get_float(literal, from), error)
                : neap_tensor_set_int(tensor, i, neap_tensor_get_int(literal, from), error));
    }
    neap_site site = site_of_call(e, param->name);
    return share(e, tensor, false, &site);
}

static void bind_param(const expansion *e, const np_node *node)
{
    const neap_port *port = e->other->ports[NEAP_PARAMS].items[node->port];
    const neap_arg *given = e->given[NEAP_PARAMS][node->port];
    if (!given) {
        e->copies[port->value->index] = copy_constant(e, node);
        return;
    }
    const neap_value *value = as_value(e, given);
    if (value->node->is_literal) {
        value = fit_literal(e, port, value->node->tensor);
    }
    const neap_tensor *fixed = value->node->kind == NP_NODE_CONSTANT ? value->node->tensor : NULL;
    neap_port unplaced = *port;
    unplaced.site = e->site;
    for (int64_t i = 0; fixed && i < fixed->count; i++) {
        np_check(&e->graph->trap,
                 np_param_check(&unplaced, neap_tensor_get_float(fixed, i), e->graph->trap.error));
    }
    if (fixed && np_spec_equal(&fixed->spec, &port->initial->spec)) {
        e->copies[port->value->index] = value;
    } else {
        check_port(e, value, port, false);
    }
}

static neap_arg *copy_args(const expansion *e, const neap_arg *args, size_t count)
{
    neap_arg *copies = NP_NEW(&e->graph->scratch, neap_arg, count);
    for (size_t i = 0; i < count; i++) {
        copies[i] = args[i];
        if (args[i].kind == NEAP_ARG_VALUE) {
            copies[i].as.value = copy_of(e, args[i].as.value);
        } else if (args[i].kind == NEAP_ARG_LIST) {
            copies[i].as.list.items = copy_args(e, args[i].as.list.items, args[i].as.list.count);
        }
    }
    return copies;
}

static void copy_operation(const expansion *e, const np_node *node)
{
    np_trap *trap = &e->graph->trap;
    size_t count = 0;
    while (node->op->parameters[count].name) {
        count++;
    }
    neap_site site = site_of_copy(e, node);
    neap_values results = {0};
    np_check(trap, np_graph_add(e->graph, node->op, copy_args(e, node->args, count), count, &site,
                                &results, trap->error));
    if (results.count != node->results.count) {
        np_raise(trap, NEAP_ERROR_SHAPE, "%s in %s has %zu results there, but %zu in this call",
                 node->op->about.name, title(e), node->results.count, results.count);
    }
    for (size_t i = 0; i < results.count; i++) {
        e->copies[node->results.items[i]->index] = results.items[i];
    }
}

static void copy_state(const expansion *e, const np_node *node)
{
    neap_graph *graph = e->graph;
    const char *caller = e->site.node ? e->site.node : "call";
    const char *name = np_region_print(&graph->scratch, "%s/%s", caller, node->name);
    for (size_t repeat = 2;; repeat++) {
        const np_node *taken = np_table_get_text(&graph->names, name);
        if (!taken || !taken->graph) {
            break;
        }
        name = np_region_print(&graph->scratch, "%s%zu/%s", caller, repeat, node->name);
    }
    neap_site site = site_of_copy(e, node);
    np_check(&graph->trap,
             neap_graph_state(graph, name, node->tensor, &site,
                              &e->copies[node->results.items[0]->index], graph->trap.error));
}

static void copy_updates(const expansion *e)
{
    const np_port_list *states = &e->other->ports[NEAP_STATES];
    for (size_t i = 0; i < states->count; i++) {
        const neap_port *port = states->items[i];
        if (port->next) {
            np_check(&e->graph->trap,
                     neap_graph_update(e->graph, e->copies[port->value->index],
                                       copy_of(e, port->next), &e->site, e->graph->trap.error));
        }
    }
}

static void copy_node(const expansion *e, const np_node *node)
{
    if (node->kind == NP_NODE_INPUT) {
        bind_input(e, node);
    } else if (node->kind == NP_NODE_PARAM) {
        bind_param(e, node);
    } else if (node->kind == NP_NODE_CONSTANT) {
        e->copies[node->results.items[0]->index] = copy_constant(e, node);
    } else if (node->kind == NP_NODE_OPERATION) {
        copy_operation(e, node);
    } else if (node->kind == NP_NODE_STATE) {
        copy_state(e, node);
    }
}

static void collect_outputs(expansion *e)
{
    const np_port_list *outputs = &e->other->ports[NEAP_OUTPUTS];
    const neap_value **items = NP_NEW(&e->graph->region, const neap_value *, outputs->count);
    for (size_t i = 0; i < outputs->count; i++) {
        const neap_port *port = outputs->items[i];
        items[i] = copy_of(e, port->value);
        if (port->value->node->is_literal) {
            items[i] = expect(e, items[i], port, NULL); /* an output has a type of its own */
        }
    }
    e->results = (neap_values){items, outputs->count};
}

static void label(const expansion *e, const char *name, const neap_value *value)
{
    np_trap *trap = &e->graph->trap;
    if (value && name && name[0]) {
        np_check(trap, neap_graph_label(e->graph, name, value, trap->error));
    }
}

static void copy_labels(const expansion *e)
{
    for (size_t i = 0; i < e->other->labels.count; i++) {
        const np_label *own = &e->other->labels.items[i];
        if (own->value->node->graph) {
            label(e, site_of_call(e, own->name).node, e->copies[own->value->index]);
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
    expansion *e = argument;
    np_trap *trap = &e->graph->trap;
    if (e->other == e->graph) {
        np_raise(trap, NEAP_ERROR_CYCLE, "a graph cannot call itself");
    }
    match_arguments(e);
    e->copies = NP_NEW(&e->region, const neap_value *, e->other->value_count);
    for (size_t i = 0; i < e->other->nodes.count; i++) {
        const np_node *node = e->other->nodes.items[i];
        copy_node(e, node);
        neap_site copy = site_of_copy(e, node);
        np_silence_inherit(e->graph, e->other, &node->origin.site, &copy);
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
    expansion e = {graph,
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

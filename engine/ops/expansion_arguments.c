/* Binds a call's arguments to the other graph's inputs and params. */
#include "ops/expansion.h"

#include "base/error.h"
#include "ir/state.h"

static _Noreturn void fail_unknown(const np_expansion *e, const char *name)
{
    np_suggestion suggestion = {.word = name};
    for (int kind = NEAP_INPUTS; kind <= NEAP_PARAMS; kind++) {
        for (size_t i = 0; i < e->other->ports[kind].count; i++) {
            np_suggest(&suggestion, e->other->ports[kind].items[i]->name);
        }
    }
    np_raise(&e->graph->trap, NEAP_ERROR_NAME, "%s has no input or param '%.200s'%s",
             np_expansion_title(e), name, suggestion.text);
}

static const neap_arg **named_place(const np_expansion *e, const char *name)
{
    const np_node *node = np_table_get_text(&e->other->names, name);
    if (!node || !node->graph || (node->kind != NP_NODE_INPUT && node->kind != NP_NODE_PARAM)) {
        fail_unknown(e, name);
    }
    return &e->given[node->kind == NP_NODE_INPUT ? NEAP_INPUTS : NEAP_PARAMS][node->port];
}

void np_match_arguments(np_expansion *e)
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
                     "too many arguments: %s has %zu input%s, and its params go by name",
                     np_expansion_title(e), inputs->count, inputs->count == 1 ? "" : "s");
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
            np_raise(trap, NEAP_ERROR_ARGUMENT, "%s needs its input '%.200s'",
                     np_expansion_title(e), inputs->items[i]->name);
        }
    }
}

/* Checks a value against the fixed sizes of a port, and those that earlier inputs have named. With
 * `is_bound`, also against its own earlier axes. Returns whether it left one of those open. */
static bool check_port(const np_expansion *e, const neap_value *value, const neap_port *port,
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
        sizes[axis] = is_known ? neap_arg_value(np_copy_of(e, named->results.items[0]))
                               : neap_arg_int(size->size);
        is_open |= repeats && !is_bound;
    }
    e->copies[port->value->index] = np_expect_port(e, value, port, sizes);
    return is_open;
}

static const neap_value *as_value(const np_expansion *e, const neap_arg *arg)
{
    if (arg->kind != NEAP_ARG_VALUE) {
        return np_graph_keep_constant(e->graph, arg);
    }
    np_graph_check_value(e->graph, arg->as.value);
    return arg->as.value;
}

void np_bind_input(const np_expansion *e, const np_node *node)
{
    const neap_port *port = e->other->ports[NEAP_INPUTS].items[node->port];
    if (check_port(e, as_value(e, e->given[NEAP_INPUTS][node->port]), port, false)) {
        check_port(e, e->copies[port->value->index], port, true);
    }
}

/* Fails at the call, with the words of an error that is placed elsewhere or nowhere. */
static void check_at_call(const np_expansion *e, const neap_port *param, neap_status status)
{
    np_trap *trap = &e->graph->trap;
    if (status != NEAP_OK) {
        np_raise(trap, status, "'%.200s' of %s: %s", param->name, np_expansion_title(e),
                 trap->error ? trap->error->message : "");
    }
}

/* A literal takes the param's type, and one number fills it. */
static const neap_value *fit_literal(const np_expansion *e, const neap_port *param,
                                     const neap_tensor *literal)
{
    neap_spec spec = literal->spec.rank == 0 ? param->initial->spec : literal->spec;
    spec.type = param->initial->spec.type;
    neap_tensor *tensor = np_tensor_in(&e->graph->scratch, &spec);
    neap_error *error = e->graph->trap.error;
    for (int64_t i = 0; i < np_least(literal->count, tensor->count); i++) {
        check_at_call(
            e, param,
            literal->spec.type == NEAP_F64
                ? neap_tensor_set_float(tensor, i, neap_tensor_get_float(literal, i), error)
                : neap_tensor_set_int(tensor, i, neap_tensor_get_int(literal, i), error));
    }
    if (literal->count < tensor->count) {
        size_t size = neap_type_size(spec.type);
        np_repeat_bytes(tensor->data + size, tensor->bytes - size, tensor->data, size);
    }
    neap_site site = np_site_of_call(e, param->name);
    return np_expansion_share(e, tensor, false, &site);
}

void np_bind_param(const np_expansion *e, const np_node *node)
{
    const neap_port *port = e->other->ports[NEAP_PARAMS].items[node->port];
    const neap_arg *given = e->given[NEAP_PARAMS][node->port];
    if (!given) {
        e->copies[port->value->index] = np_copy_constant(e, node);
        return;
    }
    const neap_value *value = as_value(e, given);
    if (value->node->is_literal) {
        value = fit_literal(e, port, value->node->tensor);
    }
    const neap_tensor *fixed = value->node->kind == NP_NODE_CONSTANT ? value->node->tensor : NULL;
    neap_port unplaced = *port;
    unplaced.site = e->site;
    if (fixed) {
        np_check(&e->graph->trap, np_param_check_all(&unplaced, fixed, e->graph->trap.error));
    }
    if (fixed && np_spec_equal(&fixed->spec, &port->initial->spec)) {
        e->copies[port->value->index] = value;
    } else {
        check_port(e, value, port, false);
    }
}

#include "compile/planner.h"

#include "compile/checks.h"
#include "compile/provenance.h"
#include "compile/survey.h"
#include "graph/call.h"
#include "ir/constants.h"
#include "ir/state.h"

#include <inttypes.h>

typedef struct lowering {
    np_planner *planner;
    np_builder *b;
    np_value **values; /* by the index of the graph's value */
    bool *needed;
    int64_t *latencies;
    int64_t latency; /* the greatest among the arguments of the node in hand */
    np_checks checks;
} lowering;

static _Noreturn void refuse_input(np_planner *planner, size_t index, neap_status code,
                                   const char *more)
{
    const neap_port *port = planner->recipe->ports[NEAP_INPUTS].items[index];
    char wanted[512];
    char got[NEAP_SPEC_TEXT];
    planner->trap.site = &port->site;
    np_raise(&planner->trap, code, "the input must be %s, but got %s%s",
             neap_pattern_format(&port->pattern, wanted, sizeof wanted),
             neap_spec_format(&planner->request->inputs[index], got, sizeof got), more);
}

typedef struct named_size {
    int64_t size;
    const char *input;
} named_size;

static void check_input(np_planner *planner, size_t index, np_table *named)
{
    const neap_port *port = planner->recipe->ports[NEAP_INPUTS].items[index];
    const neap_pattern *pattern = &port->pattern;
    const neap_spec *spec = &planner->request->inputs[index];
    if (pattern->types && !(pattern->types & NEAP_TYPE_BIT(spec->type))) {
        refuse_input(planner, index, NEAP_ERROR_TYPE, "");
    }
    if (pattern->rank != NEAP_ANY_RANK && pattern->rank != spec->rank) {
        refuse_input(planner, index, NEAP_ERROR_SHAPE, "");
    }
    for (int axis = 0; axis < pattern->rank; axis++) {
        const neap_dimension *wanted = &pattern->shape[axis];
        if (!wanted->name) {
            if (wanted->size != NEAP_ANY_SIZE && wanted->size != spec->shape[axis]) {
                refuse_input(planner, index, NEAP_ERROR_SHAPE, "");
            }
            continue;
        }
        void **place = np_table_place_text(named, &planner->work, wanted->name);
        if (!*place) {
            named_size first = {spec->shape[axis], port->name};
            *place = np_region_copy(&planner->work, &first, sizeof first);
        }
        const named_size *known = *place;
        if (known->size != spec->shape[axis]) {
            refuse_input(planner, index, NEAP_ERROR_SHAPE,
                         np_region_print(&planner->work, ", and '%s' has made %s = %" PRId64,
                                         known->input, wanted->name, known->size));
        }
    }
}

static void make_symbols(np_planner *planner, np_builder *b, np_dim *symbols)
{
    const np_shape_range *range = planner->request->range;
    const np_port_list *inputs = &planner->recipe->ports[NEAP_INPUTS];
    for (int symbol = 0; range && symbol < range->count; symbol++) {
        const char *name = NULL;
        for (size_t at = 0; !name && at < inputs->count * NEAP_MAX_RANK; at++) {
            const neap_pattern *pattern = &inputs->items[at / NEAP_MAX_RANK]->pattern;
            int axis = (int)(at % NEAP_MAX_RANK);
            if (axis < pattern->rank && range->symbols[at / NEAP_MAX_RANK][axis] == symbol) {
                name = pattern->shape[axis].name;
            }
        }
        symbols[symbol] = np_dim_symbol(b, name, range->bounds[symbol]);
    }
}

static void describe_inputs(np_planner *planner, np_builder *b)
{
    const np_shape_range *range = planner->request->range;
    np_dim symbols[NP_MAX_RANGED];
    make_symbols(planner, b, symbols);
    np_plan *plan = planner->plan;
    const np_port_list *ports = planner->recipe->ports;
    plan->inputs = NP_NEW(&plan->region, np_plan_port, ports[NEAP_INPUTS].count);
    plan->input_count = ports[NEAP_INPUTS].count;
    plan->param_count = ports[NEAP_PARAMS].count;
    planner->input_shapes = NP_NEW(b->region, np_shape, plan->input_count);
    np_table named = {0};
    for (size_t i = 0; i < plan->input_count; i++) {
        const neap_spec *spec = &planner->request->inputs[i];
        int64_t count;
        np_check(&planner->trap, np_spec_measure(spec, &count, planner->trap.error));
        check_input(planner, i, &named);
        np_plan_port *port = &plan->inputs[i];
        port->spec = (neap_spec){spec->type, spec->rank};
        for (int axis = 0; axis < spec->rank; axis++) {
            int symbol = range ? range->symbols[i][axis] : -1;
            np_dim size = symbol < 0 ? np_dim_of(spec->shape[axis]) : symbols[symbol];
            np_shape_append(b, &planner->input_shapes[i], size);
            port->spec.shape[axis] = size.code;
        }
        port->bytes = (size_t)count * neap_type_size(spec->type);
    }
}

static void mark(void *user, const neap_value *value)
{
    ((lowering *)user)->needed[value->index] = true;
}

static bool is_needed(const lowering *l, const np_node *node)
{
    for (size_t i = 0; i < node->results.count; i++) {
        if (l->needed[node->results.items[i]->index]) {
            return true;
        }
    }
    return false;
}

static void mark_needed(lowering *l)
{
    const np_recipe *recipe = l->planner->recipe;
    for (size_t i = 0; i < recipe->ports[NEAP_OUTPUTS].count; i++) {
        l->needed[recipe->ports[NEAP_OUTPUTS].items[i]->value->index] = true;
    }
    for (size_t i = 0; i < recipe->ports[NEAP_STATES].count; i++) {
        const neap_port *state = recipe->ports[NEAP_STATES].items[i];
        if (state->next) {
            mark(l, state->value);
            mark(l, state->next);
        }
    }
    for (size_t i = recipe->node_count; i-- > 0;) {
        if (is_needed(l, recipe->nodes[i])) {
            np_node_visit(recipe->nodes[i], mark, l);
        }
    }
}

static np_value *resolve(np_call *call, const neap_value *value)
{
    return ((lowering *)call->resolver)->values[value->index];
}

static const void *evaluate(np_builder *b, np_value *value)
{
    np_evaluate(b->planner, &value, 1);
    return value->data;
}

static np_value *emit_source(np_builder *b, np_primitive kind, size_t port, neap_type type,
                             const np_shape *shape)
{
    np_source source = {(int64_t)port};
    return np_emit(b, kind, type, shape, NULL, 0, &source, sizeof source);
}

static np_value *lower_state(const np_planner *planner, np_builder *b, const np_node *node)
{
    np_shape shape = node->results.items[0]->shape;
    for (int axis = 0; node->dimensions && axis < shape.rank; axis++) {
        const np_node *named = node->dimensions[axis];
        if (named) {
            shape.dims[axis] = planner->input_shapes[named->port].dims[named->axis];
        }
    }
    return np_declared_state(b, node->tensor, &shape);
}

static np_value *lower_leaf(np_planner *planner, np_builder *b, const np_node *node)
{
    switch (node->kind) {
    case NP_NODE_INPUT:
        return emit_source(b, NP_INPUT, node->port, planner->request->inputs[node->port].type,
                           &planner->input_shapes[node->port]);
    case NP_NODE_PARAM: {
        const neap_spec *spec = &node->tensor->spec;
        np_shape shape = np_shape_of(b, spec->rank, spec->shape);
        return emit_source(b, NP_PARAM, node->port, spec->type, &shape);
    }
    case NP_NODE_STATE:
        return lower_state(planner, b, node);
    case NP_NODE_DIMENSION:
        return np_size(b, planner->input_shapes[node->port].dims[node->axis]);
    default:
        *np_table_place(&planner->graph_data, &planner->work, &node->tensor->data,
                        sizeof node->tensor->data) = node->tensor;
        np_provenance_of_tensor(&planner->provenance, &planner->work, node->tensor);
        return np_node_constant(b, node);
    }
}

static void note_latency(void *user, const neap_value *value)
{
    lowering *l = user;
    l->latency = np_most(l->latency, l->latencies[value->index]);
}

static void lower_operation(lowering *l, const np_node *node)
{
    l->latency = l->b->latency = 0;
    np_node_visit(node, note_latency, l);
    np_call call = {l->b, node->op, node->args, resolve, l};
    node->op->lower(l->b, &call);
    if (call.results.count != node->results.count) {
        np_fail(l->b, NEAP_ERROR_SHAPE, "it gives %zu results here, but %zu when it was added",
                call.results.count, node->results.count);
    }
    for (size_t i = 0; i < call.results.count; i++) {
        l->values[node->results.items[i]->index] = call.results.items[i];
        l->latencies[node->results.items[i]->index] = l->latency + l->b->latency;
    }
}

static void lower_nodes(lowering *l)
{
    const np_recipe *recipe = l->planner->recipe;
    np_builder *b = l->b;
    size_t keepers = 0;
    for (size_t i = 0; i < recipe->node_count; i++) {
        const np_node *node = recipe->nodes[i];
        bool keeps = keepers < recipe->keepers.count && recipe->keepers.items[keepers].node == node;
        b->keeper = keeps ? &recipe->keepers.items[keepers++] : NULL;
        if (!is_needed(l, node)) {
            continue;
        }
        b->origin = &node->origin;
        b->trap->site = &node->origin.site;
        const size_t first = b->values.count;
        if (node->kind == NP_NODE_OPERATION) {
            lower_operation(l, node);
        } else {
            l->values[node->results.items[0]->index] = lower_leaf(l->planner, b, node);
        }
        if (l->planner->plan->survey) {
            np_survey_node(l->planner->plan->survey, node, first, l->values);
        }
        if (recipe->check_finite) {
            np_check_node(&l->checks, node, first, l->needed);
        }
    }
    b->trap->site = NULL;
}

static void lower_updates(lowering *l)
{
    const np_port_list *states = &l->planner->recipe->ports[NEAP_STATES];
    for (size_t i = 0; i < states->count; i++) {
        const neap_port *port = states->items[i];
        if (port->next) {
            const np_value *state = l->values[port->value->index];
            l->b->origin = state->origin;
            np_update(l->b, state, np_next_value(l->b, state, l->values[port->next->index]));
        }
    }
}

static void collect_outputs(lowering *l, np_module *module)
{
    const np_port_list *outputs = &l->planner->recipe->ports[NEAP_OUTPUTS];
    np_plan *plan = l->planner->plan;
    np_builder *b = l->b;
    module->outputs = NP_NEW(b->region, np_value *, outputs->count + b->states.count + 1);
    module->tap_count =
        (size_t)np_least((int64_t)l->planner->recipe->tapped_outputs, (int64_t)outputs->count);
    module->first_tap = outputs->count - module->tap_count;
    for (size_t i = 0; i < outputs->count; i++) {
        size_t index = outputs->items[i]->value->index;
        module->outputs[module->output_count++] = l->values[index];
        plan->latency = np_most(plan->latency, i < module->first_tap ? l->latencies[index] : 0);
    }
    for (size_t i = 0; i < b->states.count; i++) {
        if (b->states.items[i].next) {
            module->outputs[module->output_count++] = b->states.items[i].next;
            module->update_count++;
        }
    }
}

static void collect_checks(lowering *l, np_module *module)
{
    for (size_t i = 0; i < module->first_tap; i++) {
        np_check_output(&l->checks, l->planner->recipe->ports[NEAP_OUTPUTS].items[i]->value);
    }
    module->outputs[module->output_count++] = l->checks.last;
    module->check_count = 1;
}

void np_lower_graph(np_planner *planner, np_module *module)
{
    size_t count = planner->recipe->value_count;
    np_builder *b = &module->builder;
    describe_inputs(planner, b);
    b->evaluate = evaluate;
    b->plan_inner = np_plan_inner;
    b->planner = planner;
    lowering l = {planner, b, NP_NEW(b->region, np_value *, count), NP_NEW(b->region, bool, count),
                  NP_NEW(b->region, int64_t, count)};
    if (planner->recipe->check_finite) {
        l.checks = np_checks_begin(b, l.values, count);
    }
    mark_needed(&l);
    lower_nodes(&l);
    lower_updates(&l);
    collect_outputs(&l, module);
    if (l.checks.last) {
        collect_checks(&l, module);
    }
    b->admits_empty = true; /* the passes only make shapes that there are already */
}

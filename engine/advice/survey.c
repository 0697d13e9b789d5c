/* What the rules need to know of the graph, for the inputs in hand. */
#include "advice/adviser.h"

#include "compile/planner.h"

#include <string.h>

enum { GUESSED_ELEMENTS = 1 << 16, GUESSED_RANK = 2 };

/* Gives every open axis one size, and returns whether all inputs are then of a modest size. */
static bool guess_inputs(np_adviser *a, int64_t size)
{
    bool fits = true;
    for (size_t i = 0; i < a->recipe->ports[NEAP_INPUTS].count; i++) {
        const neap_port *port = a->recipe->ports[NEAP_INPUTS].items[i];
        neap_spec *spec = &a->inputs[i];
        bool is_guessed = false;
        double elements = 1;
        spec->type = port->value->type ? port->value->type : NEAP_F32;
        spec->rank = port->pattern.rank == NEAP_ANY_RANK ? GUESSED_RANK : port->pattern.rank;
        for (int axis = 0; axis < spec->rank; axis++) {
            is_guessed |= np_axis_is_open(&port->pattern, axis);
            spec->shape[axis] =
                np_axis_is_open(&port->pattern, axis) ? size : port->pattern.shape[axis].size;
            elements *= (double)spec->shape[axis];
        }
        fits = fits && (!is_guessed || elements <= 4 * GUESSED_ELEMENTS);
        a->is_guessed |= is_guessed;
    }
    return fits;
}

static void free_plan(void *plan)
{
    np_plan_free(plan);
}

/* Running short of memory or time is an error, but a graph that refuses the inputs is not. */
static void check_resources(np_adviser *a, neap_status status, const neap_error *error)
{
    if (status == NEAP_ERROR_MEMORY) {
        np_raise(a->work.trap, status, "%s", error->message);
    }
    np_check_time(a->work.trap);
}

void np_choose_plan(np_adviser *a)
{
    a->inputs = NP_NEW(&a->work, neap_spec, a->recipe->ports[NEAP_INPUTS].count);
    a->plan = a->subject.plans;
    if (a->plan) {
        for (size_t i = 0; i < a->plan->input_count; i++) {
            a->inputs[i] = a->plan->inputs[i].spec;
        }
        return;
    }
    for (int64_t size = GUESSED_ELEMENTS; !guess_inputs(a, size) && size > 1;) {
        size /= 2;
    }
    np_recipe quiet = *a->recipe;
    quiet.dump = NULL;
    np_plan_request request = {a->inputs, NULL, a->subject.params, a->subject.param_offsets};
    np_plan *plan = NULL;
    neap_error *error = NP_NEW(&a->work, neap_error, 1);
    check_resources(a, np_compile(&quiet, &request, &plan, error), error);
    np_region_defer(&a->work, free_plan, plan);
    a->plan = plan;
}

const neap_site *np_main_site(const np_adviser *a)
{
    const np_step *heaviest = NULL;
    for (size_t i = 0; a->plan && i < a->plan->step_count; i++) {
        const np_step *step = &a->plan->steps[i];
        heaviest = !heaviest || step->cycles > heaviest->cycles ? step : heaviest;
    }
    const np_port_list *ports = a->recipe->ports;
    return heaviest ? &heaviest->origin->site
                    : &ports[ports[NEAP_OUTPUTS].count ? NEAP_OUTPUTS : NEAP_STATES].items[0]->site;
}

neap_tensor **np_tied_inputs(const np_adviser *a, np_region *region)
{
    neap_tensor **inputs = NP_NEW(region, neap_tensor *, a->recipe->ports[NEAP_INPUTS].count);
    for (size_t i = 0; i < a->plan->ties.count; i++) {
        const np_tie *tie = &a->plan->ties.items[i];
        if (!tie->is_param) {
            inputs[tie->port] = np_tensor_in(region, &a->inputs[tie->port]);
            memcpy(inputs[tie->port]->data, tie->data, tie->bytes);
        }
    }
    return inputs;
}

static void mark_read(void *user, const neap_value *value)
{
    np_surveyed *values = user;
    values[value->index].is_needed = values[value->index].is_read = true;
}

static void mark_needed(const np_recipe *recipe, np_surveyed *values)
{
    for (int kind = NEAP_OUTPUTS; kind <= NEAP_STATES; kind++) {
        for (size_t i = 0; i < recipe->ports[kind].count; i++) {
            const neap_port *port = recipe->ports[kind].items[i];
            const neap_value *value = kind == NEAP_STATES ? port->next : port->value;
            if (value) {
                values[value->index].is_needed = true;
            }
        }
    }
    for (size_t i = recipe->node_count; i-- > 0;) {
        const np_node *node = recipe->nodes[i];
        for (size_t k = 0; k < node->results.count; k++) {
            if (values[node->results.items[k]->index].is_needed) {
                np_node_visit(node, mark_read, values);
                break;
            }
        }
    }
}

static void describe(np_surveyed *own, neap_type type, const np_shape *shape)
{
    own->spec = (neap_spec){type, shape->rank};
    own->count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t size = np_dim_is_number(shape->dims[axis]) ? shape->dims[axis].code : 256;
        own->spec.shape[axis] = size;
        own->count = NP_MUL_FITS(own->count, size, &own->count) ? own->count : INT64_MAX;
    }
}

typedef struct lowering {
    np_adviser *a;
    np_planner planner;
    np_recipe recipe; /* with every needed value as an output */
    np_plan_request request;
} lowering;

static void lower_all(void *argument)
{
    lowering *l = argument;
    np_planner *planner = &l->planner;
    np_plan_start(planner, &planner->plan);
    np_module module = {
        .builder = {.trap = &planner->trap, .region = &planner->work, .dims = &planner->dims}};
    np_lower_graph(planner, &module);
    const np_port_list *wanted = &l->recipe.ports[NEAP_OUTPUTS];
    for (size_t i = 0; i < wanted->count; i++) {
        describe(&l->a->values[wanted->items[i]->value->index], module.outputs[i]->type,
                 &module.outputs[i]->shape);
    }
}

/* The graph presumes each input's first type, and knows no sizes. Lowering it tells the truth. */
static void describe_as_lowered(np_adviser *a, np_port_list wanted)
{
    neap_error *error = NP_NEW(&a->work, neap_error, 1);
    lowering l = {a, {&l.recipe, &l.request, {.error = error}}, *a->recipe};
    l.recipe.dump = NULL;
    l.recipe.check_finite = false;
    l.recipe.tapped_outputs = 0;
    l.recipe.ports[NEAP_OUTPUTS] = wanted;
    l.request = (np_plan_request){a->inputs, np_tied_inputs(a, &a->work), a->subject.params,
                                  a->subject.param_offsets};
    np_planner *planner = &l.planner;
    planner->trap.deadline = a->work.trap->deadline;
    planner->nested_work = planner->work = (np_region){a->work.heap, &planner->trap};
    planner->dims.region = &planner->work;
    neap_status status = np_protect(&planner->trap, lower_all, &l);
    np_plan_free(planner->nested_plan);
    np_plan_free(planner->plan);
    np_region_free(&planner->nested_work);
    np_region_free(&planner->work);
    check_resources(a, status, error);
}

const np_surveyed *np_survey(np_adviser *a)
{
    if (a->values) {
        return a->values;
    }
    a->values = NP_NEW(&a->work, np_surveyed, a->value_count);
    a->values[a->literal.index].is_literal = true;
    mark_needed(a->recipe, a->values);
    np_port_list wanted = {0};
    for (size_t i = 0; i < a->recipe->node_count; i++) {
        const np_node *node = a->recipe->nodes[i];
        for (size_t k = 0; k < node->results.count; k++) {
            const neap_value *value = node->results.items[k];
            np_surveyed *own = &a->values[value->index];
            own->is_literal = node->is_literal;
            if (own->is_needed) {
                describe(own, value->certainty == NP_UNKNOWN ? NEAP_NO_TYPE : value->type,
                         &value->shape);
                neap_port *port =
                    np_region_copy(&a->work, &(neap_port){.value = value}, sizeof *port);
                NP_PUSH(&a->work, &wanted, port);
            }
        }
    }
    if (a->plan) {
        describe_as_lowered(a, wanted);
    }
    return a->values;
}

const np_node *np_node_of(np_adviser *a, const np_origin *origin)
{
    for (size_t i = a->nodes.count; i < a->recipe->node_count; i++) {
        const np_origin *own = &a->recipe->nodes[i]->origin;
        *np_table_place(&a->nodes, &a->work, &own, sizeof(void *)) = (void *)a->recipe->nodes[i];
    }
    return np_table_get(&a->nodes, &origin, sizeof(void *));
}

np_operand_list np_operands_of(np_adviser *a, const np_node *node)
{
    NP_LIST(const neap_arg *) args = {0};
    for (size_t at = 0; node->op && node->op->parameters[at].name; at++) {
        neap_parameter_kind kind = node->op->parameters[at].kind;
        const neap_arg *arg = &node->args[at];
        if (kind == NEAP_OPERANDS && arg->kind == NEAP_ARG_LIST) {
            for (size_t i = 0; i < arg->as.list.count; i++) {
                NP_PUSH(&a->work, &args, &arg->as.list.items[i]);
            }
        } else if (kind <= NEAP_OPERANDS && arg->kind != NEAP_ARG_NONE) {
            NP_PUSH(&a->work, &args, arg);
        }
    }
    const neap_value **values = NP_NEW(&a->work, const neap_value *, args.count);
    for (size_t i = 0; i < args.count; i++) {
        values[i] = args.items[i]->kind == NEAP_ARG_VALUE ? args.items[i]->as.value : &a->literal;
    }
    return (np_operand_list){values, args.items, args.count};
}

bool np_node_is(const np_node *node, const char *names)
{
    return node->op && !node->op->owner && np_word_index(names, node->op->about.name) >= 0;
}

static bool is_named_apart(const neap_site *own, const neap_site *from)
{
    return own->node && (!from->node || strcmp(own->node, from->node) != 0);
}

const char *np_value_words(np_adviser *a, const neap_value *value, const neap_site *from)
{
    const np_node *node = value->node;
    const neap_site *own = &node->origin.site;
    if (node->name) {
        return NP_WORDS(a, "the %s '%s'", node->origin.operation, node->name);
    }
    const char *line =
        own->line && own->line != from->line ? NP_WORDS(a, " (line %d)", own->line) : "";
    if (is_named_apart(own, from)) {
        return NP_WORDS(a, "'%s'%s", own->node, line);
    }
    return node->op ? NP_WORDS(a, "the result of %s%s", node->origin.operation, line)
                    : NP_WORDS(a, "the constant%s", line);
}

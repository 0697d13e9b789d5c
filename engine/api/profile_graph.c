/* A profile's graph: the user's nodes, and what the plan made of each. */
#include "api/profile.h"

#include "compile/range.h"

#include <stdlib.h>
#include <string.h>

typedef NP_LIST(size_t) index_list;

typedef struct tracing {
    np_profiler *p;
    np_region *keep, *work;
    np_table by_origin; /* to the profile's nodes */
    index_list *steps;  /* per node */
    NP_LIST(neap_profile_edge) operands;
} tracing;

static size_t index_of(const tracing *t, const np_origin *origin)
{
    const neap_profile_node *node = np_table_get(&t->by_origin, &origin, sizeof origin);
    return node ? (size_t)(node - t->p->profile->nodes) : NEAP_NO_INDEX;
}

static neap_profile_edge edge_to(const tracing *t, const neap_value *value)
{
    return (neap_profile_edge){index_of(t, &value->node->origin), value->result};
}

static const char *keep_text(const tracing *t, const char *text)
{
    return text ? np_region_text(t->keep, text) : "";
}

static void add_operand(void *user, const neap_value *value)
{
    tracing *t = user;
    NP_PUSH(t->work, &t->operands, edge_to(t, value));
}

static const np_value_note *note_on(const tracing *t, const np_node *node, size_t result)
{
    return &t->p->plan->survey->values[node->results.items[result]->index];
}

static const neap_spec *describe_results(const tracing *t, const np_node *node)
{
    const np_plan_range *range = t->p->plan->range;
    neap_spec *specs = NP_NEW(t->keep, neap_spec, node->results.count);
    for (size_t i = 0; i < node->results.count; i++) {
        const np_value_note *note = note_on(t, node, i);
        specs[i] = (neap_spec){note->type, note->shape.rank};
        for (int axis = 0; axis < note->shape.rank; axis++) {
            np_dim size = note->shape.dims[axis];
            specs[i].shape[axis] =
                range ? np_dim_value(&range->dims, size, range->sizes) : size.code;
        }
    }
    return specs;
}

static void describe_node(tracing *t, size_t index)
{
    const np_node *const *nodes = &t->p->recipe.nodes[index];
    const np_origin *origin = &nodes[0]->origin;
    neap_profile_node *made = &t->p->profile->nodes[index];
    const bool has_same_file = index > 0 && nodes[-1]->origin.site.file == origin->site.file;
    t->operands.count = 0;
    np_node_visit(*nodes, add_operand, t);
    *made = (neap_profile_node){
        .name = keep_text(t, nodes[0]->name ? nodes[0]->name : origin->site.node),
        .operation = keep_text(t, origin->operation),
        .file = has_same_file ? made[-1].file : keep_text(t, origin->site.file),
        .line = origin->site.line,
        .operands = np_region_copy(t->keep, t->operands.items,
                                   t->operands.count * sizeof(neap_profile_edge)),
        .operand_count = t->operands.count,
        .results = describe_results(t, *nodes),
        .result_count = nodes[0]->results.count,
        .label = ""};
    *np_table_place(&t->by_origin, t->work, &origin, sizeof origin) = made;
}

static void add_labels(const tracing *t)
{
    const np_label_list *labels = &t->p->pipeline->labels;
    np_table given = {0};
    for (size_t i = labels->count; i-- > 0;) {
        const np_label *label = &labels->items[i];
        const size_t index = index_of(t, &label->value->node->origin);
        if (index == NEAP_NO_INDEX || np_table_get_text(&given, label->name)) {
            continue;
        }
        neap_profile_node *node = *np_table_place_text(&given, t->work, label->name) =
            &t->p->profile->nodes[index];
        node->label = node->label[0] ? node->label : keep_text(t, label->name);
    }
}

static void add_step(tracing *t, size_t node, size_t step)
{
    index_list *own = &t->steps[node];
    if (!own->count || own->items[own->count - 1] != step) {
        NP_PUSH(t->work, own, step);
    }
}

static void add_own_steps(tracing *t)
{
    const np_plan *plan = t->p->plan;
    for (size_t step = 0; step < plan->step_count; step++) {
        const np_step_note *note = &plan->survey->steps.items[step];
        t->p->profile->steps[step].main_node = index_of(t, plan->steps[step].origin);
        for (size_t i = 0; i < note->origins.count; i++) {

            const size_t node = index_of(t, note->origins.items[i]);
            if (node != NEAP_NO_INDEX) {
                add_step(t, node, step);
            }
        }
    }
}

/* What the notes on all of a node's results come to. */
static np_value_note sum_of_notes(const tracing *t, const np_node *node)
{
    np_value_note sum = {0};
    for (size_t i = 0; i < node->results.count; i++) {
        const np_value_note *note = note_on(t, node, i);
        sum.type = note->type;
        sum.is_worked = sum.is_worked || note->is_worked;
        sum.varies = sum.varies || note->varies;
        sum.maker = sum.maker ? sum.maker : note->maker;
    }
    return sum;
}

/* For an operation without steps of its own. `readers` has the first step of each of its readers.
 */
static const char *adopt_steps(tracing *t, size_t index, const np_value_note *note,
                               const index_list *readers)
{
    if (!note->varies) {
        return "folded";
    }
    const size_t maker = note->is_worked ? index_of(t, note->maker) : NEAP_NO_INDEX;
    const bool is_absorbed = maker != NEAP_NO_INDEX && t->p->recipe.nodes[maker]->op;
    const index_list *from = is_absorbed ? &t->steps[maker] : readers;
    for (size_t i = 0; maker != index && i < from->count; i++) {
        add_step(t, index, from->items[i]);
    }
    if (!note->is_worked) {
        return "view";
    }
    const bool has_twin =
        is_absorbed && t->p->recipe.nodes[maker]->op == t->p->recipe.nodes[index]->op;
    return !t->steps[index].count ? "dead" : has_twin ? "shared" : "computed";
}

static bool leads_a_step(const tracing *t, size_t node)
{
    const index_list *own = &t->steps[node];
    bool leads = false;
    for (size_t i = 0; !leads && i < own->count; i++) {
        leads = t->p->profile->steps[own->items[i]].main_node == node;
    }
    return leads;
}

static const char *settle(tracing *t, size_t index, const index_list *readers)
{
    const np_node *node = t->p->recipe.nodes[index];
    const np_value_note note = sum_of_notes(t, node);
    if (!node->op) {
        return "source";
    }
    if (!note.type) {
        return "dead";
    }
    if (!t->steps[index].count) {
        return adopt_steps(t, index, &note, readers);
    }
    return note.is_worked || leads_a_step(t, index) ? "computed" : "view";
}

static int by_index(const void *x, const void *y)
{
    return (*(const size_t *)x > *(const size_t *)y) - (*(const size_t *)x < *(const size_t *)y);
}

static neap_indices keep_sorted(const tracing *t, const index_list *list)
{
    size_t *items = np_region_copy(t->keep, list->items, list->count * sizeof *items);
    qsort(items, list->count, sizeof *items, by_index);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        items[count] = items[i];
        count += count == 0 || items[count - 1] != items[i];
    }
    return (neap_indices){items, count};
}

/* From the last node back, so that work that went into a reader's is found in that one's steps. */
static void settle_nodes(tracing *t)
{
    np_profile *profile = t->p->profile;
    index_list *readers = NP_NEW(t->work, index_list, profile->summary.node_count);
    index_list *members = NP_NEW(t->work, index_list, profile->summary.step_count);
    for (size_t index = profile->summary.node_count; index-- > 0;) {
        neap_profile_node *node = &profile->nodes[index];
        node->fate = settle(t, index, &readers[index]);
        node->steps = keep_sorted(t, &t->steps[index]);
        for (size_t i = 0; node->steps.count && i < node->operand_count; i++) {
            NP_PUSH(t->work, &readers[node->operands[i].node], node->steps.items[0]);
        }
        for (size_t i = 0; i < node->steps.count; i++) {
            NP_PUSH(t->work, &members[node->steps.items[i]], index);
        }
    }
    for (size_t step = 0; step < profile->summary.step_count; step++) {
        profile->steps[step].nodes = keep_sorted(t, &members[step]);
    }
}

static void describe_outputs(const tracing *t)
{
    np_profile *profile = t->p->profile;
    const np_port_list *ports = t->p->recipe.ports;
    profile->outputs =
        NP_NEW(t->keep, neap_profile_output, ports[NEAP_OUTPUTS].count + ports[NEAP_STATES].count);
    for (int kind = NEAP_OUTPUTS; kind <= NEAP_STATES; kind++) {
        for (size_t i = 0; i < ports[kind].count; i++) {
            const neap_port *port = ports[kind].items[i];
            const neap_value *value = kind == NEAP_STATES ? port->next : port->value;
            if (value) {
                profile->outputs[profile->summary.output_count++] = (neap_profile_output){
                    keep_text(t, port->name), edge_to(t, value),
                    kind == NEAP_STATES ? edge_to(t, port->value).node : NEAP_NO_INDEX};
            }
        }
    }
}

static void describe_buffers(const tracing *t)
{
    np_profile *profile = t->p->profile;
    const np_plan_survey *survey = t->p->plan->survey;
    profile->summary.buffer_count = survey->buffers.count;
    profile->buffers = NP_NEW(t->keep, neap_profile_buffer, survey->buffers.count);
    for (size_t i = 0; i < survey->buffers.count; i++) {
        const np_buffer_note *note = &survey->buffers.items[i];
        profile->buffers[i] = (neap_profile_buffer){note->offset, note->bytes, note->first_step,
                                                    note->last_step, index_of(t, note->origin)};
    }
}

void np_profile_graph(np_profiler *p)
{
    np_profile *profile = p->profile;
    const size_t count = profile->summary.node_count = p->recipe.node_count;
    tracing t = {p, &profile->region, &p->work, .steps = NP_NEW(&p->work, index_list, count)};
    profile->nodes = NP_NEW(t.keep, neap_profile_node, count);
    for (size_t i = 0; i < count; i++) {
        describe_node(&t, i);
    }
    add_labels(&t);
    add_own_steps(&t);
    settle_nodes(&t);
    describe_outputs(&t);
    describe_buffers(&t);
}

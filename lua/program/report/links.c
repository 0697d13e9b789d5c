#include "report.h"

#include <stdlib.h>
#include <string.h>

typedef struct search {
    const neap_profile *profile;
    data_links found;
    link_end reader;
    size_t turn;     /* counts the readers, from 1 */
    size_t *seen;    /* for each node, the turn in which it was last met */
    size_t *linked;  /* the same for each step that was linked to a reader */
    size_t *waiting; /* nodes to look at */
    size_t waiting_count;
} search;

static void add_link(data_links *list, data_link link)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity * 2 + 64;
        data_link *larger = allocate_zeros(list->capacity, sizeof *larger);
        for (size_t i = 0; i < list->count; i++) {
            larger[i] = list->items[i];
        }
        free(list->items);
        list->items = larger;
    }
    list->items[list->count++] = link;
}

static void meet(search *self, size_t node)
{
    if (node < self->profile->node_count && self->seen[node] != self->turn) {
        self->seen[node] = self->turn;
        self->waiting[self->waiting_count++] = node;
    }
}

static void meet_operands(search *self, const neap_profile_node *node)
{
    for (size_t i = 0; i < node->operand_count; i++) {
        meet(self, node->operands[i].node);
    }
}

/* The last step before the reader that works on this node, or NEAP_NO_INDEX. */
static size_t maker_of(const search *self, const neap_profile_node *node)
{
    size_t maker = NEAP_NO_INDEX;
    for (size_t i = 0; i < node->steps.count; i++) {
        size_t step = node->steps.items[i];
        if (self->reader.kind == END_OUTPUT || step < self->reader.index) {
            maker = maker == NEAP_NO_INDEX || step > maker ? step : maker;
        }
    }
    return maker;
}

static void link_from_step(search *self, size_t step, size_t node)
{
    if (self->linked[step] != self->turn) {
        self->linked[step] = self->turn;
        add_link(&self->found, (data_link){{END_STEP, step}, self->reader, node});
    }
}

/* Where the reader goes on with a node that an earlier step began, it links that step. */
static bool link_beginning(search *self, size_t node)
{
    neap_indices steps = neap_profile_node_at(self->profile, node)->steps;
    bool was_begun = false;
    for (size_t i = 0; i < steps.count; i++) {
        const neap_profile_step *step = neap_profile_step_at(self->profile, steps.items[i]);
        if (step->main_node == node && step->neighbour == self->reader.index) {
            link_from_step(self, steps.items[i], NEAP_NO_INDEX);
            was_begun = true;
        }
    }
    return was_begun;
}

static bool is_operation(const neap_profile_node *node, const char *name)
{
    return strcmp(node->operation, name) == 0;
}

/* Goes back through views and absorbed nodes, to the steps and ports that hold the data. */
static void link_waiting(search *self)
{
    while (self->waiting_count > 0) {
        size_t index = self->waiting[--self->waiting_count];
        const neap_profile_node *node = neap_profile_node_at(self->profile, index);
        size_t maker = maker_of(self, node);
        if (maker != NEAP_NO_INDEX) {
            link_from_step(self, maker, index);
        } else if (is_operation(node, "input") || is_operation(node, "param") ||
                   is_operation(node, "state")) {
            add_link(&self->found, (data_link){{END_NODE, index}, self->reader, index});
        } else if (!is_operation(node, "shape_of") && !is_operation(node, "size")) {
            meet_operands(self, node);
        }
    }
}

static void link_step(search *self, size_t index)
{
    neap_indices nodes = neap_profile_step_at(self->profile, index)->nodes;
    self->reader = (link_end){END_STEP, index};
    self->turn++;
    for (size_t i = 0; i < nodes.count; i++) {
        self->seen[nodes.items[i]] = self->turn;
    }
    for (size_t i = 0; i < nodes.count; i++) {
        if (!link_beginning(self, nodes.items[i])) {
            meet_operands(self, neap_profile_node_at(self->profile, nodes.items[i]));
        }
    }
    link_waiting(self);
}

/* What a step makes for state, or for another node's use, may be the value of no node. */
static void link_unread_steps(search *self)
{
    for (size_t i = 0; i < self->profile->step_count; i++) {
        const neap_profile_step *step = neap_profile_step_at(self->profile, i);
        if (!self->linked[i] && step->neighbour != NEAP_NO_INDEX) {
            add_link(&self->found,
                     (data_link){{END_STEP, i}, {END_STEP, step->neighbour}, NEAP_NO_INDEX});
        }
    }
}

data_links find_links(const neap_profile *profile)
{
    search self = {profile};
    self.seen = allocate_zeros(profile->node_count, sizeof *self.seen);
    self.waiting = allocate_zeros(profile->node_count, sizeof *self.waiting);
    self.linked = allocate_zeros(profile->step_count, sizeof *self.linked);
    for (size_t i = 0; i < profile->step_count; i++) {
        link_step(&self, i);
    }
    for (size_t i = 0; i < profile->output_count; i++) {
        self.reader = (link_end){END_OUTPUT, i};
        self.turn++;
        meet(&self, neap_profile_output_at(profile, i)->value.node);
        link_waiting(&self);
    }
    link_unread_steps(&self);
    free(self.seen);
    free(self.waiting);
    free(self.linked);
    return self.found;
}

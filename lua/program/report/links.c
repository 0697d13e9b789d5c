#include "report.h"

#include <stdlib.h>
#include <string.h>

typedef struct search {
    const neap_profile *profile;
    data_links found;
    link_end reader;
    size_t turn;     /* counts the readers, from 1 */
    size_t *seen;    /* for each node, the turn in which it was last met */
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

/* The last step that works on this node, or NEAP_NO_INDEX. */
static size_t maker_of(const neap_profile_node *node)
{
    size_t maker = NEAP_NO_INDEX;
    for (size_t i = 0; i < node->steps.count; i++) {
        size_t step = node->steps.items[i];
        maker = maker == NEAP_NO_INDEX || step > maker ? step : maker;
    }
    return maker;
}

static bool is_operation(const neap_profile_node *node, const char *name)
{
    return strcmp(node->operation, name) == 0;
}

/* Goes back through views and absorbed nodes, to the ports that a step reads, or to what an output
 * comes from. */
static void link_waiting(search *self)
{
    while (self->waiting_count > 0) {
        size_t index = self->waiting[--self->waiting_count];
        const neap_profile_node *node = neap_profile_node_at(self->profile, index);
        size_t maker = maker_of(node);
        if (maker != NEAP_NO_INDEX) {
            if (self->reader.kind == END_OUTPUT) {
                add_link(&self->found, (data_link){{END_STEP, maker}, self->reader, index});
            }
        } else if (is_operation(node, "input") || is_operation(node, "param") ||
                   is_operation(node, "state")) {
            add_link(&self->found, (data_link){{END_NODE, index}, self->reader, index});
        } else if (!is_operation(node, "shape_of") && !is_operation(node, "size")) {
            meet_operands(self, node);
        }
    }
}

/* Whether the reader goes on with a node from where an earlier step left it. */
static bool was_begun(const search *self, size_t node)
{
    neap_indices reads = neap_profile_step_at(self->profile, self->reader.index)->reads;
    bool found = false;
    for (size_t i = 0; !found && i < reads.count; i++) {
        found = neap_profile_step_at(self->profile, reads.items[i])->main_node == node;
    }
    return found;
}

static void link_step(search *self, size_t index)
{
    const neap_profile_step *step = neap_profile_step_at(self->profile, index);
    self->reader = (link_end){END_STEP, index};
    self->turn++;
    for (size_t i = 0; i < step->reads.count; i++) {
        size_t writer = step->reads.items[i];
        size_t carried = neap_profile_step_at(self->profile, writer)->main_node;
        const neap_profile_node *node = neap_profile_node_at(self->profile, carried);
        bool is_finished = node && maker_of(node) == writer;
        add_link(
            &self->found,
            (data_link){{END_STEP, writer}, self->reader, is_finished ? carried : NEAP_NO_INDEX});
    }
    for (size_t i = 0; i < step->nodes.count; i++) {
        if (!was_begun(self, step->nodes.items[i])) {
            meet_operands(self, neap_profile_node_at(self->profile, step->nodes.items[i]));
        }
    }
    link_waiting(self);
}

data_links find_links(const neap_profile *profile)
{
    search self = {profile};
    self.seen = allocate_zeros(profile->node_count, sizeof *self.seen);
    self.waiting = allocate_zeros(profile->node_count, sizeof *self.waiting);
    for (size_t i = 0; i < profile->step_count; i++) {
        link_step(&self, i);
    }
    for (size_t i = 0; i < profile->output_count; i++) {
        self.reader = (link_end){END_OUTPUT, i};
        self.turn++;
        meet(&self, neap_profile_output_at(profile, i)->value.node);
        link_waiting(&self);
    }
    free(self.seen);
    free(self.waiting);
    return self.found;
}

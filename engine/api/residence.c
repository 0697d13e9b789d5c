#include "api/residence.h"

#include "base/tensor_device.h"
#include "runtime/traffic.h"

static np_crossing *crossings_of(const np_plan *plan, size_t slot)
{
    return plan->traffic ? plan->traffic->by_slot[slot] : NULL;
}

static size_t output_slot(const np_plan *plan, size_t output)
{
    return plan->input_count + plan->param_count + output;
}

/* The copy between that slot and the device, which may be NULL. */
static np_crossing *find(const np_plan *plan, size_t slot, const np_device *device, bool inward)
{
    np_crossing *c = crossings_of(plan, slot);
    while (c && (np_is_cpu(c->source) != inward ||
                 (device && (inward ? c->destination : c->source)->device != device))) {
        c = c->next;
    }
    return c;
}

static void displace(np_plan *plan, np_crossing *c, const np_block *block, size_t offset)
{
    char **slot = &plan->slots[np_device_slot(c)];
    c->resident = (np_spot){block, offset};
    c->displaced = *slot;
    *slot = (char *)&c->resident;
}

static void note_pinned(const np_plan *plan, size_t slot, const neap_tensor *tensor)
{
    np_device *pinned = tensor->mirror->block.device;
    for (np_crossing *c = crossings_of(plan, slot); c; c = c->next) {
        const np_target *device = np_is_cpu(c->source) ? c->destination : c->source;
        c->pinned =
            plan->slots[slot] == tensor->data && pinned->host == device->device ? pinned : NULL;
    }
}

np_device *np_output_device(const neap_pipeline *p, neap_tensor *const *inputs, size_t output)
{
    const np_crossing *c = find(p->plans, output_slot(p->plans, output), NULL, false);
    for (size_t i = 0; c && i < p->plans->input_count; i++) {
        if (np_tensor_home(inputs[i]) == c->source->device) {
            return c->source->device;
        }
    }
    return p->plans->targets[0].device;
}

static neap_status take_input(np_plan *plan, size_t input, const neap_tensor *tensor,
                              neap_error *error)
{
    np_device *home = np_tensor_home(tensor);
    np_crossing *c = home ? find(plan, input, home, true) : NULL;
    if (c) {
        displace(plan, c, &tensor->mirror->block, 0);
        c->is_idle = true;
    }
    const bool is_read_here = c ? !c->is_sole : plan->inputs[input].touch.step >= 0;
    neap_status status = is_read_here ? neap_tensor_fetch(tensor, error) : NEAP_OK;
    return status || !c ? status : np_tensor_push(tensor, error);
}

/* The last read on the device of any input that is this very tensor. */
static bool is_free_by(const np_plan *plan, neap_tensor *const *inputs, const neap_tensor *tensor,
                       np_touch write)
{
    bool is_free = true;
    for (size_t i = 0; is_free && i < plan->input_count; i++) {
        const np_crossing *c =
            inputs[i] == tensor ? find(plan, i, np_tensor_home(tensor), true) : NULL;
        is_free = !c || np_may_overwrite(c->touch, write);
    }
    return is_free;
}

static neap_status take_output(np_plan *plan, neap_tensor *const *inputs, size_t slot,
                               const neap_tensor *tensor, neap_error *error)
{
    np_device *home = np_tensor_home(tensor);
    np_crossing *c = home ? find(plan, slot, home, false) : NULL;
    np_newer newer = NP_HOST_NEWER;
    if (c && is_free_by(plan, inputs, tensor, c->touch)) {
        displace(plan, c, &tensor->mirror->block, 0);
        c->is_idle = c->is_sole;
        newer = c->is_sole ? NP_DEVICE_NEWER : NP_NEITHER_NEWER;
    } else if (c && c->is_sole && is_free_by(plan, inputs, tensor, (np_touch){c->step})) {
        c->resident = (np_spot){&tensor->mirror->block};
        newer = NP_DEVICE_NEWER;
    }
    if (newer == NP_DEVICE_NEWER) {
        plan->slots[slot] = tensor->data; /* so that nothing is copied out of staging */
    }
    /* A run that fails must not leave stale or uninitialised elements as the newest. */
    neap_status status = newer == NP_HOST_NEWER ? neap_tensor_fetch(tensor, error) : NEAP_OK;
    if (status == NEAP_OK) {
        tensor->mirror->newer = newer;
    }
    return status;
}

/* Again, since a read during a job has levelled the sides before the job wrote to one. */
static void leave_output(const np_plan *plan, size_t slot, const neap_tensor *tensor, bool is_whole)
{
    np_device *home = np_tensor_home(tensor);
    const np_crossing *c = home ? find(plan, slot, home, false) : NULL;
    if (c && c->resident.block) {
        tensor->mirror->newer = is_whole && !c->is_sole ? NP_NEITHER_NEWER : NP_DEVICE_NEWER;
    } else if (home && tensor->mirror->newer == NP_NEITHER_NEWER) {
        tensor->mirror->newer = NP_HOST_NEWER;
    }
}

/* The device on which the state can stay: one that alone reads it and writes its successor. */
static np_device *home_of_state(const np_plan *plan, const np_plan_state *state)
{
    const np_crossing *live = find(plan, (size_t)state->live_slot, NULL, true);
    const np_crossing *next = find(plan, (size_t)state->next_slot, NULL, false);
    const bool stays =
        live && live->is_sole && !state->layout.is_history &&
        (next ? next->is_sole && next->source == live->destination : !state->changes);
    return stays ? live->destination->device : NULL;
}

static neap_status make_room(np_state_cell *cell, np_device *home, neap_error *error)
{
    np_mirror *mirror = &cell->mirror;
    if (mirror->block.device == home && mirror->block.bytes > 0) {
        return NEAP_OK;
    }
    neap_status status = np_cell_fetch(cell, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_block_release(&mirror->block);
    mirror->block.device = home;
    mirror->newer = NP_HOST_NEWER;
    return np_block_reserve(&mirror->block, np_state_size(&cell->layout), error);
}

neap_status np_residence_prepare(const np_plan *plan, const np_plan_state *state, neap_error *error)
{
    np_device *home = home_of_state(plan, state);
    return home ? make_room(state->cell, home, error) : NEAP_OK;
}

static neap_status take_state(np_plan *plan, const np_plan_state *state, neap_error *error)
{
    np_state_cell *cell = state->cell;
    np_mirror *mirror = &cell->mirror;
    np_device *home = home_of_state(plan, state);
    neap_status status = home ? make_room(cell, home, error) : np_cell_fetch(cell, error);
    if (status != NEAP_OK) {
        return status;
    }
    cell->is_resident = home != NULL;
    if (!home || !cell->memory->started) {
        mirror->newer = NP_HOST_NEWER;
    }
    const int slots[] = {state->live_slot, state->next_slot};
    for (int i = 0; home && i < 1 + state->changes; i++) {
        np_crossing *c = crossings_of(plan, (size_t)slots[i]);
        displace(plan, c, &mirror->block, (size_t)(plan->slots[slots[i]] - cell->memory->halves));
        c->is_idle = true;
    }
    return home ? np_mirror_level(mirror, NP_HOST_NEWER, plan->slots[state->live_slot],
                                  cell->memory->position, cell->layout.bytes, error)
                : NEAP_OK;
}

neap_status np_residence_begin(np_plan *plan, neap_tensor *const *inputs,
                               neap_tensor *const *outputs, neap_error *error)
{
    neap_status status = NEAP_OK;
    for (size_t i = 0; status == NEAP_OK && i < plan->input_count; i++) {
        if (inputs[i]->mirror) {
            note_pinned(plan, i, inputs[i]);
            status = take_input(plan, i, inputs[i], error);
        }
    }
    for (size_t i = 0; status == NEAP_OK && plan->traffic && i < plan->state_count; i++) {
        status = take_state(plan, &plan->states[i], error);
    }
    for (size_t i = 0; status == NEAP_OK && i < plan->output_count; i++) {
        if (outputs[i]->mirror) {
            note_pinned(plan, output_slot(plan, i), outputs[i]);
            status = take_output(plan, inputs, output_slot(plan, i), outputs[i], error);
        }
    }
    return status;
}

void np_residence_end(np_plan *plan, neap_tensor *const *outputs, neap_status status)
{
    for (size_t i = 0; i < plan->output_count; i++) {
        if (outputs[i]) {
            leave_output(plan, output_slot(plan, i), outputs[i], status == NEAP_OK);
        }
    }
    for (size_t i = 0; plan->traffic && i < plan->traffic->crossings.count; i++) {
        np_crossing *c = plan->traffic->crossings.items[i];
        if (c->displaced) {
            plan->slots[np_device_slot(c)] = c->displaced;
        }
        c->resident = (np_spot){0};
        c->displaced = NULL;
        c->pinned = NULL;
        c->is_idle = false;
    }
}

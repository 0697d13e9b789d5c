/* Lays out the arena by lifetime: a buffer takes the best-fitting hole when its first step comes,
 * or the very place of an operand that the same step reads for the last time. */
#include "compile/lifetimes.h"
#include "compile/survey.h"

#include <string.h>

typedef struct hole {
    int64_t offset, bytes;
} hole;

typedef struct layout {
    const np_sink *sink;
    np_lifetime *lifetimes; /* by slot */
    int target;
    NP_LIST(hole) holes; /* by offset */
    int64_t top;
} layout;

static int64_t padded(int64_t bytes)
{
    return np_round_up(bytes, NP_ALIGNMENT);
}

static void merge_touch(np_touch *touch, const np_use *use)
{
    *touch =
        (np_touch){use->step, touch->step != use->step || touch->tag == use->tag ? use->tag : 0};
}

static np_lifetime *find_lifetimes(const np_sink *sink)
{
    np_lifetime *lifetimes = NP_NEW(sink->work, np_lifetime, sink->buffers.count);
    for (size_t slot = 0; slot < sink->buffers.count; slot++) {
        lifetimes[slot].first.step = lifetimes[slot].last.step = -1;
    }
    for (size_t i = 0; i < sink->uses.count; i++) {
        const np_use *use = &sink->uses.items[i];
        np_lifetime *life = &lifetimes[use->buffer->slot];
        if (life->first.step < 0 || life->first.step == use->step) {
            merge_touch(&life->first, use);
        }
        merge_touch(&life->last, use);
        life->uses++;
    }
    return lifetimes;
}

static void remove_hole(layout *l, size_t at)
{
    memmove(l->holes.items + at, l->holes.items + at + 1, (--l->holes.count - at) * sizeof(hole));
}

static int64_t take(layout *l, int64_t bytes)
{
    hole *best = NULL;
    hole *last = NULL;
    for (size_t i = 0; i < l->holes.count; i++) {
        last = &l->holes.items[i];
        best = last->bytes >= bytes && (!best || last->bytes < best->bytes) ? last : best;
    }
    if (!best) {
        int64_t offset = last && last->offset + last->bytes == l->top ? last->offset : l->top;
        l->holes.count -= offset != l->top;
        l->top = offset + bytes;
        if (l->top > NP_DIM_LIMIT) {
            np_raise(l->sink->trap, NEAP_ERROR_LIMIT, "the arena would pass the memory limit");
        }
        return offset;
    }
    int64_t offset = best->offset;
    *best = (hole){offset + bytes, best->bytes - bytes};
    if (best->bytes == 0) {
        remove_hole(l, (size_t)(best - l->holes.items));
    }
    return offset;
}

static void give_back(layout *l, hole freed)
{
    NP_PUSH(l->sink->work, &l->holes, freed);
    hole *holes = l->holes.items;
    size_t at = l->holes.count - 1;
    for (; at > 0 && holes[at - 1].offset > freed.offset; at--) {
        holes[at] = holes[at - 1];
    }
    holes[at] = freed;
    for (size_t left = at + 1; left-- > (at ? at - 1 : 0);) {
        if (left + 1 < l->holes.count &&
            holes[left].offset + holes[left].bytes == holes[left + 1].offset) {
            holes[left].bytes += holes[left + 1].bytes;
            remove_hole(l, left + 1);
        }
    }
}

static bool is_in_arena(const layout *l, const np_buffer *buffer)
{
    return buffer->target == l->target && buffer->kind == NP_BUFFER_TEMPORARY &&
           buffer->most_bytes > 0;
}

static void place(layout *l, const np_buffer *buffer, const np_use *uses, size_t count)
{
    np_lifetime *life = &l->lifetimes[buffer->slot];
    life->placed = true;
    for (const np_use *use = uses; life->first.tag && use < uses + count; use++) {
        np_lifetime *donor = &l->lifetimes[use->buffer->slot];
        if (is_in_arena(l, use->buffer) && use->buffer->most_bytes == buffer->most_bytes &&
            !donor->passed_on && donor->first.step < use->step && donor->last.step == use->step &&
            donor->last.tag == life->first.tag) {
            donor->passed_on = true;
            life->offset = donor->offset;
            return;
        }
    }
    life->offset = take(l, padded(buffer->most_bytes));
}

static void lay_out_step(layout *l, const np_use *uses, size_t count)
{
    for (const np_use *use = uses; use < uses + count; use++) {
        if (is_in_arena(l, use->buffer) && !l->lifetimes[use->buffer->slot].placed) {
            place(l, use->buffer, uses, count);
        }
    }
    for (const np_use *use = uses; use < uses + count; use++) {
        np_lifetime *life = &l->lifetimes[use->buffer->slot];
        if (is_in_arena(l, use->buffer) && life->last.step == use->step && !life->passed_on &&
            !life->released) {
            life->released = true;
            give_back(l, (hole){life->offset, padded(use->buffer->most_bytes)});
        }
    }
}

static void lay_out(layout *l)
{
    const np_use *uses = l->sink->uses.items;
    for (size_t first = 0, end = 0; first < l->sink->uses.count; first = end) {
        while (end < l->sink->uses.count && uses[end].step == uses[first].step) {
            end++;
        }
        lay_out_step(l, uses + first, end - first);
    }
}

int64_t np_lay_out(np_sink *sink, np_lifetime *lifetimes, int target)
{
    layout l = {sink, lifetimes, target};
    lay_out(&l);
    return l.top;
}

static char *allocate_alone(np_plan *plan, size_t bytes)
{
    void *memory;
    np_trap *trap = plan->region.trap;
    np_check(trap, np_heap_allocate(plan->region.heap, bytes, &memory, trap->error));
    np_region_defer(&plan->region, neap_free, memory);
    return memory;
}

static void plan_scratch(np_plan *plan, const np_sink *sink, bool arena)
{
    plan->scratch = NP_NEW(sink->keep, char *, plan->threads);
    plan->scratch_offsets = arena ? NP_NEW(sink->keep, size_t, plan->threads) : NULL;
    for (int thread = 0; thread < plan->threads; thread++) {
        int64_t bytes = 0;
        for (size_t i = 0; i < plan->step_count; i++) {
            if (plan->steps[i].threads > thread) {
                bytes = np_most(bytes, (int64_t)plan->steps[i].scratch_bytes);
            }
        }
        if (!arena) {
            plan->scratch[thread] = allocate_alone(plan, (size_t)bytes);
            continue;
        }
        plan->scratch_offsets[thread] = plan->arena_bytes;
        plan->arena_bytes =
            (size_t)np_least((int64_t)plan->arena_bytes, NP_DIM_LIMIT) + (size_t)padded(bytes);
    }
}

static char *constant_address(np_plan *plan, const np_buffer *buffer, const np_table *graph_data)
{
    if (!graph_data || np_table_get(graph_data, &buffer->data, sizeof buffer->data)) {
        return (char *)buffer->data;
    }
    return memcpy(np_region_bulk(&plan->region, (size_t)buffer->bytes), buffer->data,
                  (size_t)buffer->bytes);
}

static void place_in_arena(np_plan *plan, const np_buffer *buffer, int64_t offset, bool arena)
{
    if (arena) {
        plan->placements.items[plan->placements.count++] =
            (np_placement){buffer->slot, (size_t)offset};
    } else {
        plan->slots[buffer->slot] = allocate_alone(plan, (size_t)buffer->bytes);
    }
}

/* The rows for a history wait until the commit, so they share their place with nothing. */
static void place_state(np_plan *plan, const np_buffer *buffer, layout *l, bool arena)
{
    np_plan_state *state = &plan->states[buffer->port];
    if (buffer->slot != state->next_slot) {
        return;
    }
    state->changes = l->lifetimes[buffer->slot].first.step >= 0;
    if (state->layout.is_history) {
        state->appended_bytes = (size_t)buffer->bytes;
        l->holes.count = 0;
        place_in_arena(plan, buffer, arena ? take(l, padded(buffer->most_bytes)) : 0, arena);
    }
}

void np_plan_memory(np_plan *plan, np_sink *sink, const np_table *graph_data, bool arena)
{
    layout l = {sink, find_lifetimes(sink)};
    if (arena) {
        lay_out(&l);
    }
    plan->slots = NP_NEW(sink->keep, char *, sink->buffers.count);
    plan->placements.items = NP_NEW(sink->keep, np_placement, sink->buffers.count);
    plan->placements.count = 0;
    for (size_t slot = 0; slot < sink->buffers.count; slot++) {
        const np_buffer *buffer = sink->buffers.items[slot];
        const np_lifetime *life = &l.lifetimes[slot];
        if (buffer->target != 0) {
            continue;
        }
        if (buffer->kind == NP_BUFFER_INPUT) {
            plan->inputs[buffer->port].touch = life->last;
        } else if (buffer->kind == NP_BUFFER_OUTPUT) {
            plan->outputs[buffer->port].touch = life->first;
        } else if (buffer->kind == NP_BUFFER_STATE) {
            place_state(plan, buffer, &l, arena);
        } else if (life->first.step < 0 || buffer->kind == NP_BUFFER_PARAM) {
            plan->slots[slot] = buffer->sizes ? (char *)buffer->data : NULL;
        } else if (buffer->kind == NP_BUFFER_CONSTANT) {
            plan->slots[slot] = constant_address(plan, buffer, graph_data);
        } else {
            place_in_arena(plan, buffer, life->offset, arena);
        }
    }
    plan->arena_bytes = (size_t)l.top;
    plan_scratch(plan, sink, arena);
    if (sink->traffic) {
        np_plan_device_memory(plan, sink, l.lifetimes);
    }
    if (sink->survey) {
        np_survey_memory(plan, sink);
    }
}

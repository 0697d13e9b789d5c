#include "compile/lifetimes.h"

#include "base/device_constants.h"
#include "runtime/traffic.h"

/* A range asks again for each size. */
static const np_block *constant_block(np_sink *sink, const np_buffer *buffer)
{
    const struct {
        char tag[4];
        int slot;
    } key = {"con", buffer->slot};
    const np_block *block = np_table_get(&sink->compiled, &key, sizeof key);
    if (!block) {
        block = np_device_constant(sink->targets[buffer->target].device, sink->lasting,
                                   buffer->data, (size_t)buffer->bytes);
        *np_table_place(&sink->compiled, sink->lasting, &key, sizeof key) = (void *)block;
    }
    return block;
}

static np_spot spot_of(np_sink *sink, const np_buffer *buffer, const np_lifetime *life)
{
    const np_target *target = &sink->targets[buffer->target];
    switch (buffer->kind) {
    case NP_BUFFER_CONSTANT:
        return (np_spot){constant_block(sink, buffer)};
    case NP_BUFFER_PARAM:
        return (np_spot){&np_sink_kept_param(sink, buffer)->block};
    case NP_BUFFER_FAULTS:
        return (np_spot){&target->faults->block};
    default:
        return (np_spot){target->arena, (size_t)life->offset};
    }
}

/* A lack of memory is put down to the step that first uses this buffer. */
static void blame(np_sink *sink, const np_lifetime *life)
{
    sink->trap->site = &sink->steps.items[life->first.step].origin->site;
}

static void blame_largest(np_sink *sink, const np_lifetime *lifetimes, int target)
{
    int64_t most = -1;
    for (size_t slot = 0; slot < sink->buffers.count; slot++) {
        const np_buffer *buffer = sink->buffers.items[slot];
        if (buffer->target == target && lifetimes[slot].uses > 0 &&
            buffer->kind == NP_BUFFER_TEMPORARY && buffer->most_bytes > most) {
            most = buffer->most_bytes;
            blame(sink, &lifetimes[slot]);
        }
    }
}

static void reserve(np_sink *sink, np_lifetime *lifetimes, int index)
{
    blame_largest(sink, lifetimes, index);
    const np_target *target = &sink->targets[index];
    const size_t arena_bytes = (size_t)np_lay_out(sink, lifetimes, index);
    const size_t staged = sink->traffic->most_staged[index];
    np_check(sink->trap, np_block_reserve(target->arena, arena_bytes, sink->trap->error));
    if (target->staging->device) {
        np_check(sink->trap, np_block_reserve(target->staging, staged ? staged : NP_ALIGNMENT,
                                              sink->trap->error));
    }
}

static void index_crossings(np_sink *sink, const np_lifetime *lifetimes)
{
    np_traffic *traffic = sink->traffic;
    traffic->by_slot = NP_NEW(sink->keep, np_crossing *, sink->buffers.count);
    for (size_t i = 0; i < traffic->crossings.count; i++) {
        np_crossing *c = traffic->crossings.items[i];
        const bool inward = np_is_cpu(c->source);
        if (!c->table && (inward || np_is_cpu(c->destination))) {
            const int slot = inward ? c->from : c->to;
            c->touch = inward ? lifetimes[c->to].last : lifetimes[c->from].first;
            c->is_sole = lifetimes[slot].uses == 1;
            c->next = traffic->by_slot[slot];
            traffic->by_slot[slot] = c;
        }
    }
}

void np_plan_device_memory(np_plan *plan, np_sink *sink, np_lifetime *lifetimes)
{
    unsigned reserved = 0;
    for (size_t slot = 0; slot < sink->buffers.count; slot++) {
        const np_buffer *buffer = sink->buffers.items[slot];
        if (buffer->target == 0 || lifetimes[slot].uses == 0) {
            continue;
        }
        if (!(reserved >> buffer->target & 1)) {
            reserved |= 1U << buffer->target;
            reserve(sink, lifetimes, buffer->target);
        }
        blame(sink, &lifetimes[slot]);
        const np_spot spot = spot_of(sink, buffer, &lifetimes[slot]);
        plan->slots[slot] = np_region_copy(sink->keep, &spot, sizeof spot);
    }
    sink->trap->site = NULL;
    index_crossings(sink, lifetimes);
    plan->traffic = sink->traffic;
}

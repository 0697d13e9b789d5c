#include "runtime/backend.h"

np_buffer *np_sink_temporary(np_sink *sink, int64_t bytes)
{
    np_buffer *buffer = NP_NEW(sink->work, np_buffer, 1);
    buffer->slot = (int)sink->buffers.count;
    buffer->target = (int)(sink->target - sink->targets);
    buffer->bytes = buffer->most_bytes = bytes;
    NP_PUSH(sink->work, &sink->buffers, buffer);
    return buffer;
}

np_place np_sink_use(np_sink *sink, np_buffer *buffer, bool writes, int tag)
{
    NP_PUSH(sink->work, &sink->uses, (np_use){buffer, (int)sink->steps.count, writes, tag});
    return (np_place){buffer->slot, 0};
}

static np_place use_access(np_sink *sink, const np_access *access, bool writes)
{
    np_place place = np_sink_use(sink, access->buffer, writes, 0);
    place.offset = access->offset * (int64_t)neap_type_size(access->type);
    return place;
}

np_place np_sink_read(np_sink *sink, const np_access *access)
{
    return use_access(sink, access, false);
}

np_place np_sink_write(np_sink *sink, const np_access *access)
{
    return use_access(sink, access, true);
}

np_place np_sink_next_state(np_sink *sink, const np_access *state)
{
    return np_sink_use(sink, sink->buffers.items[sink->states[state->buffer->port].next_slot], true,
                       0);
}

void np_sink_need_data(const np_sink *sink, const np_buffer *constant)
{
    if (!constant->data) {
        np_raise(sink->trap, NEAP_ERROR_UNSUPPORTED,
                 "this size needs weights in a form that its range has not prepared; prepare a "
                 "narrower range");
    }
}

void np_sink_add(np_sink *sink, const np_step *step)
{
    np_step added = *step;
    added.origin = step->origin ? step->origin : sink->origin;
    added.device = sink->target == sink->targets ? NULL : sink->target->device;
    /* A thread must have enough work to repay waking it. */
    double worth = step->ordered ? 1 : step->cycles / (double)sink->context->tuning.thread_cycles;
    worth = worth < (double)step->task_count ? worth : (double)step->task_count;
    added.threads = worth < 1 ? 1 : worth < sink->threads ? (int)worth : sink->threads;
    NP_PUSH(sink->work, &sink->steps, added);
}

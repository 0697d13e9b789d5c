#include "base/transfer.h"
#include "runtime/traffic.h"

#include <string.h>

void np_task_check(const np_task *task, neap_status status)
{
    if (status != NEAP_OK) {
        task->fault->status = status;
        task->fault->raised = true;
    }
}

static neap_buffer side_of(const np_crossing *c, const np_task *task, const np_target *target,
                           int slot)
{
    if (!np_is_cpu(target)) {
        return np_device_buffer(task, (np_place){slot});
    }
    if (c->resident.block && !c->displaced) {
        return np_block_at(c->resident.block, c->resident.offset);
    }
    return (neap_buffer){&(c->pinned ? c->pinned : target->device)->about,
                         c->table ? (void *)c->table : task->slots[slot]};
}

static bool needs_sending(np_kept_param *param, const void *value, size_t bytes)
{
    if (param->sent_bytes == bytes && memcmp(param->sent, value, bytes) == 0) {
        return false;
    }
    memcpy(param->sent, value, param->sent_bytes = bytes);
    return true;
}

static void run(const void *state, const np_task *task)
{
    np_crossing *c = (np_crossing *)state;
    neap_buffer from = side_of(c, task, c->source, c->from);
    neap_buffer to = side_of(c, task, c->destination, c->to);
    const bool copies =
        !c->is_idle && (!c->param || needs_sending(c->param, from.handle, c->bytes));
    c->has_crossed = copies && from.device != to.device;
    if (!copies) {
        return;
    }
    const bool is_staged = c->staged_at != NP_NOT_STAGED && !c->pinned;
    if (is_staged && np_is_addressable(&from)) {
        const np_block *staging = c->destination->staging;
        memcpy((char *)staging->handle + c->staged_at, from.handle, c->bytes);
        from = np_block_at(staging, c->staged_at);
    } else if (is_staged && np_is_addressable(&to)) {
        to = np_block_at(c->source->staging, c->staged_at);
    }
    np_task_check(task, np_transfer(to, from, c->bytes, task->fault->error));
}

np_kept_param *np_sink_kept_param(np_sink *sink, const np_buffer *buffer)
{
    const struct {
        char tag[4];
        int slot;
    } key = {"par", buffer->slot};
    np_kept_param *param = np_table_get(&sink->compiled, &key, sizeof key);
    if (!param) {
        param = NP_NEW(sink->lasting, np_kept_param, 1);
        param->block.device = sink->targets[buffer->target].device;
        param->sent = np_region_bulk(sink->lasting, (size_t)buffer->most_bytes);
        np_block_hold(&param->block, sink->lasting);
        np_check(sink->trap,
                 np_block_reserve(&param->block, (size_t)buffer->most_bytes, sink->trap->error));
        *np_table_place(&sink->compiled, sink->lasting, &key, sizeof key) = param;
    }
    return param;
}

static size_t take_staging(np_sink *sink, const np_crossing *c, const np_buffer *to)
{
    np_traffic *traffic = sink->traffic;
    if (!sink->target->staging->device || (!np_is_cpu(c->source) && !np_is_cpu(c->destination))) {
        return NP_NOT_STAGED;
    }
    /* The start is for the record of faults. */
    const size_t at = NP_ALIGNMENT + traffic->staged_bytes;
    const size_t bytes = (size_t)np_round_up(to->most_bytes, NP_ALIGNMENT);
    size_t *most = &traffic->most_staged[sink->target - sink->targets];
    traffic->staged_bytes += bytes;
    *most = at + bytes > *most ? at + bytes : *most;
    return at;
}

static void add_crossing(np_sink *sink, np_crossing draft, np_buffer *to)
{
    np_crossing *c = np_region_copy(sink->keep, &draft, sizeof draft);
    c->destination = &sink->targets[to->target];
    c->to = np_sink_use(sink, to, true, 0).slot;
    c->bytes = (size_t)to->bytes;
    c->staged_at = take_staging(sink, c, to);
    c->param = to->kind == NP_BUFFER_PARAM ? np_sink_kept_param(sink, to) : NULL;
    c->origin = sink->origin;
    c->step = (int)sink->steps.count;
    NP_PUSH(sink->keep, &sink->traffic->crossings, c);
    np_sink_add(sink, &(np_step){run, c, .task_count = 1, .ordered = true,
                                 .kernel = np_is_cpu(c->destination) ? "download" : "upload"});
}

void np_compile_transfer(np_sink *sink, const np_stage *stage)
{
    np_buffer *from = stage->operands[0].buffer;
    add_crossing(sink,
                 (np_crossing){&sink->targets[from->target],
                               .from = np_sink_use(sink, from, false, 0).slot,
                               .partition = (size_t) * (const int64_t *)stage->details},
                 stage->result.buffer);
}

np_buffer *np_sink_table(np_sink *sink, const void *data, size_t bytes)
{
    np_buffer *buffer = np_sink_temporary(sink, (int64_t)bytes);
    add_crossing(sink, (np_crossing){sink->targets, .table = data, .partition = SIZE_MAX}, buffer);
    return buffer;
}

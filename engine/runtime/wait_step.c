/* The end of a device's partition: its queue runs dry, and what it has found comes to light. */
#include "base/platform.h"
#include "base/transfer.h"
#include "runtime/cursor.h"
#include "runtime/traffic.h"

#include <string.h>

enum { POLL_NS = 50000 };

typedef struct waiting {
    const np_target *target;
    const np_traffic *traffic;
    size_t first, end;       /* among its crossings */
    np_fault_record *record; /* NULL if no step can fault */
} waiting;

static neap_status clear_faults(const np_device_faults *faults, neap_error *error)
{
    static const np_fault_record none;
    return np_transfer_now(np_block_at(&faults->block, 0),
                           np_host_buffer(faults->block.device, &none), sizeof none, error);
}

static neap_buffer record_place(const waiting *w)
{
    const np_block *staging = w->target->staging;
    return staging->device ? np_block_at(staging, 0) : np_host_buffer(w->target->device, w->record);
}

/* Returns false if the run's turn ended first. */
static bool await_device(const waiting *w, const np_task *task, neap_status *status)
{
    bool is_done = false;
    const bool polls = task->bookmark && task->bookmark->turn->until != INT64_MAX;
    for (;;) {
        *status = np_device_wait(w->target->device, polls ? &is_done : NULL, task->fault->error);
        if (*status != NEAP_OK || !polls || is_done) {
            return true;
        }
        if (np_task_pauses(task, 1)) {
            return false;
        }
        np_nap(POLL_NS);
    }
}

static void unstage(const waiting *w, const np_task *task)
{
    for (size_t i = w->first; i < w->end; i++) {
        const np_crossing *c = w->traffic->crossings.items[i];
        if (np_is_cpu(c->destination) && c->has_crossed && c->staged_at != NP_NOT_STAGED &&
            !c->pinned) {
            memcpy(task->slots[c->to], (char *)w->target->staging->handle + c->staged_at, c->bytes);
        }
    }
}

static void run(const void *state, const np_task *task)
{
    const waiting *w = state;
    const np_device_faults *faults = w->target->faults;
    neap_status status = NEAP_OK;
    if (w->record && np_task_resumed_at(task) == 0) {
        status = np_transfer(record_place(w), np_block_at(&faults->block, 0), sizeof *w->record,
                             task->fault->error);
    }
    if (status == NEAP_OK && !await_device(w, task, &status)) {
        return;
    }
    const np_fault_record *record = record_place(w).handle;
    if (w->record && status == NEAP_OK && record->code > 0 &&
        (size_t)record->code <= faults->origins.count) {
        np_fault_report(task->fault, faults->origins.items[record->code - 1], record->index,
                        record->size);
    } else if (status == NEAP_OK) {
        unstage(w, task);
    }
    np_task_check(task, status);
}

void np_compile_wait(np_sink *sink)
{
    np_traffic *traffic = sink->traffic;
    waiting *w = NP_NEW(sink->keep, waiting, 1);
    *w = (waiting){sink->target, traffic, traffic->first_unwaited, traffic->crossings.count,
                   traffic->may_fault ? NP_NEW(sink->keep, np_fault_record, 1) : NULL};
    traffic->first_unwaited = w->end;
    traffic->staged_bytes = 0;
    traffic->may_fault = false;
    traffic->waits++;
    np_sink_add(sink, &(np_step){run, w, .task_count = 1, .ordered = true, .kernel = "wait"});
}

static np_device_faults *faults_of(np_sink *sink)
{
    if (!sink->target->faults) {
        np_device_faults *faults = NP_NEW(sink->lasting, np_device_faults, 1);
        faults->block.device = sink->target->device;
        np_block_hold(&faults->block, sink->lasting);
        np_check(sink->trap,
                 np_block_reserve(&faults->block, sizeof(np_fault_record), sink->trap->error));
        np_check(sink->trap, clear_faults(faults, sink->trap->error));
        sink->target->faults = faults;
    }
    return sink->target->faults;
}

np_place np_sink_fault_record(np_sink *sink)
{
    np_buffer *buffer = np_sink_temporary(sink, 0);
    buffer->kind = NP_BUFFER_FAULTS;
    faults_of(sink);
    sink->traffic->may_fault = true;
    return np_sink_use(sink, buffer, true, 0);
}

int32_t np_sink_fault_code(np_sink *sink, const np_origin *origin)
{
    np_device_faults *faults = faults_of(sink);
    int32_t *code = np_table_get(&faults->codes, &origin, sizeof(void *));
    if (!code) {
        NP_PUSH(sink->lasting, &faults->origins, origin);
        code = NP_NEW(sink->lasting, int32_t, 1);
        *code = (int32_t)faults->origins.count;
        *np_table_place(&faults->codes, sink->lasting, &origin, sizeof(void *)) = code;
    }
    return *code;
}

void np_plan_settle(const np_plan *plan)
{
    for (int i = 1; plan->traffic && i < plan->target_count; i++) {
        const np_target *target = &plan->targets[i];
        if (target->arena->bytes > 0) {
            (void)np_device_wait(target->device, NULL, NULL);
        }
        if (target->faults) {
            (void)clear_faults(target->faults, NULL);
        }
    }
    for (size_t i = 0; plan->traffic && i < plan->traffic->crossings.count; i++) {
        np_kept_param *param = plan->traffic->crossings.items[i]->param;
        if (param) {
            param->sent_bytes = 0;
        }
    }
}

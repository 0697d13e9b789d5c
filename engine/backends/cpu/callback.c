/* The step that calls the host, and the copies that take its results apart. */
#include "ir/callback.h"

#include "backends/cpu/primitives.h"
#include "base/error.h"
#include "base/float_mode.h"
#include <string.h>

/* The operands, and then the results. A step belongs to one pipeline, so runs take turns at it. */
typedef struct calling {
    const neap_definition *definition;
    const neap_context *context;
    neap_call call;
    size_t count;
    np_place *places;
    neap_tensor **views; /* pointed at the places before each call */
    neap_tensor **copies;
} calling;

static neap_status call_host(const calling *c, neap_tensor *const *tensors, neap_error *error)
{
    neap_error given;
    np_callback_prime(&given);
    np_float_mode mode = np_float_mode_enter(false);
    neap_status status =
        c->definition->run(&c->call, tensors, tensors + c->call.operand_count, &given);
    np_float_mode_leave(mode);
    return status ? np_callback_failure(&c->call, status, &given, error) : NEAP_OK;
}

static neap_status call_on_copies(const calling *c, neap_error *error)
{
    const size_t operands = c->call.operand_count;
    neap_status status = NEAP_OK;
    size_t made = 0;
    for (; made < c->count; made++) {
        const neap_tensor *view = c->views[made];
        status = np_tensor_allocate(c->context->heap, &view->spec, &c->copies[made], error);
        if (status != NEAP_OK) {
            np_error_place(error, c->call.site);
            break;
        }
        c->copies[made]->read_only = view->read_only;
        if (made < operands) {
            memcpy(c->copies[made]->data, view->data, view->bytes);
        } else {
            memset(c->copies[made]->data, 0, view->bytes);
        }
    }
    status = status ? status : call_host(c, c->copies, error);
    for (size_t i = 0; i < made; i++) {
        if (i >= operands && status == NEAP_OK) {
            memcpy(c->views[i]->data, c->copies[i]->data, c->views[i]->bytes);
        }
        neap_tensor_release(c->copies[i]);
    }
    return status;
}

static void run_call(const void *state, const np_task *task)
{
    const calling *c = state;
    for (size_t i = 0; i < c->count; i++) {
        neap_tensor *view = c->views[i];
        view->data = view->bytes ? np_address(task, c->places[i]) : view->data;
        view->version++;
    }
    np_fault *fault = task->fault;
    fault->status = c->definition->keeps_tensors ? call_on_copies(c, fault->error)
                                                 : call_host(c, c->views, fault->error);
    fault->raised = fault->status != NEAP_OK;
}

static const neap_arg *keep_args(np_region *keep, const neap_arg *args, size_t count)
{
    neap_arg *kept = np_region_copy(keep, args, count * sizeof *args);
    for (neap_arg *arg = kept; arg != kept + count; arg++) {
        if (arg->kind == NEAP_ARG_LIST) {
            arg->as.list.items = keep_args(keep, arg->as.list.items, arg->as.list.count);
        } else if (arg->kind == NEAP_ARG_TEXT) {
            arg->as.text = np_region_text(keep, arg->as.text);
        }
    }
    return kept;
}

static neap_spec spec_of(const np_access *access)
{
    neap_spec spec = {access->type, access->rank};
    memcpy(spec.shape, access->shape, (size_t)access->rank * sizeof *spec.shape);
    return spec;
}

static void release_view(void *view)
{
    neap_tensor_release(view);
}

static void add_view(np_sink *sink, calling *c, neap_spec spec, np_place place)
{
    neap_wrap_options options = {sizeof options, .read_only = c->count < c->call.operand_count};
    neap_tensor **view = &c->views[c->count];
    np_check(sink->trap, neap_tensor_wrap((neap_context *)sink->context, &spec, c, &options, view,
                                          sink->trap->error));
    np_region_defer(sink->keep, release_view, *view);
    c->places[c->count++] = place;
}

static void compile_call(np_sink *sink, const np_stage *stage, const np_callback *callback)
{
    const size_t results = callback->call.result_count;
    const size_t count = callback->call.operand_count + results;
    calling *c = NP_NEW(sink->keep, calling, 1);
    *c = (calling){callback->definition, sink->context, callback->call};
    c->call.args = keep_args(sink->keep, c->call.args, c->call.count);
    c->places = NP_NEW(sink->keep, np_place, count);
    c->views = NP_NEW(sink->keep, neap_tensor *, count);
    c->copies = NP_NEW(sink->keep, neap_tensor *, count);
    for (int i = 0; i < stage->operand_count; i++) {
        add_view(sink, c, spec_of(&stage->operands[i]), np_sink_read(sink, &stage->operands[i]));
    }
    const np_place first = np_sink_write(sink, &stage->result);
    for (size_t i = 0; i < results; i++) {
        add_view(sink, c, results > 1 ? callback->specs[i] : spec_of(&stage->result),
                 (np_place){first.slot, first.offset + callback->offsets[i]});
    }
    np_sink_add(sink, &(np_step){run_call, c, 1, .cycles = (double)np_access_count(&stage->result),
                                 .kernel = "callback", .on_caller = c->definition->on_caller});
}

typedef struct unpacking {
    np_place from, to;
    int64_t bytes;
} unpacking;

enum { BYTES_PER_TASK = 2 * NP_TASK_CYCLES };

static void run_unpacking(const void *state, const np_task *task)
{
    const unpacking *u = state;
    int64_t at = task->index * BYTES_PER_TASK;
    memcpy((char *)np_address(task, u->to) + at, (const char *)np_address(task, u->from) + at,
           (size_t)np_least(BYTES_PER_TASK, u->bytes - at));
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_callback_details *details = stage->details;
    if (details->result == NP_THE_CALL) {
        compile_call(sink, stage, details->callback);
        return;
    }
    unpacking *u = NP_NEW(sink->keep, unpacking, 1);
    u->from = np_sink_read(sink, &stage->operands[0]);
    u->from.offset += details->callback->offsets[details->result];
    u->to = np_sink_write(sink, &stage->result);
    u->bytes = np_access_bytes(&stage->result);
    np_sink_add(sink, &(np_step){run_unpacking, u, np_ceil_div(u->bytes, BYTES_PER_TASK),
                                 .cycles = (double)u->bytes / 8, .kernel = "copy"});
}

const np_cpu_primitive np_cpu_callback = {compile};

/* One run: check the caller's buffers, point the plan's slots at them, and drain its tasks. */
#include "api/residence.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/tensor_device.h"
#include "runtime/cursor.h"
#include "runtime/traffic.h"

#include <string.h>

enum { FEW_OUTPUTS = 32 };

static const neap_port *port_of(const neap_pipeline *p, neap_port_kind kind, size_t index)
{
    return p->recipe.ports[kind].items[index];
}

static neap_status bind_inputs(neap_pipeline *p, neap_tensor *const *inputs, neap_error *error)
{
    np_plan *plan = p->plans;
    for (size_t i = 0; i < plan->input_count; i++) {
        np_note_buffer(&p->facts, NEAP_INPUTS, i, inputs[i]);
        plan->slots[i] = inputs[i]->data;
        p->uses_devices |= inputs[i]->mirror != NULL;
        if (!inputs[i]->direct) {
            neap_status status = np_pipeline_stage(p, i, plan->inputs[i].bytes, error);
            if (status != NEAP_OK) {
                return status;
            }
            plan->slots[i] = p->staging[i].memory;
            p->is_staged = true;
        }
    }
    return NEAP_OK;
}

static bool same_memory(const neap_tensor *a, const neap_tensor *b)
{
    if (a->data != b->data || a->bytes != b->bytes) {
        return false;
    }
    return (a->contiguous && b->contiguous) ||
           (np_spec_equal(&a->spec, &b->spec) &&
            memcmp(a->strides, b->strides, a->spec.rank * sizeof *a->strides) == 0);
}

static neap_status check_output(const neap_pipeline *p, neap_tensor *const *outputs, size_t index,
                                neap_error *error)
{
    const neap_site *site = &port_of(p, NEAP_OUTPUTS, index)->site;
    const neap_tensor *output = outputs[index];
    const neap_spec *wanted = &p->plans->outputs[index].spec;
    if (!np_spec_equal(wanted, &output->spec)) {
        char texts[2][NEAP_SPEC_TEXT];
        return neap_error_set(
            error, wanted->type != output->spec.type ? NEAP_ERROR_TYPE : NEAP_ERROR_SHAPE, site,
            "the output is %s, but the tensor given for it is %s",
            neap_spec_format(wanted, texts[0], sizeof texts[0]),
            neap_spec_format(&output->spec, texts[1], sizeof texts[1]));
    }
    if (output->read_only || (!output->contiguous && np_tensor_overlaps_itself(output))) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, site,
                              "the tensor given for the output %s",
                              output->read_only ? "is read-only" : "overlaps itself");
    }
    for (size_t other = 0; other < index && !p->is_lone[index]; other++) {
        if (!p->is_new[other] && np_tensors_overlap(output, outputs[other])) {
            return neap_error_set(error, NEAP_ERROR_ARGUMENT, site,
                                  "the output overlaps the output '%s'",
                                  port_of(p, NEAP_OUTPUTS, other)->name);
        }
    }
    return NEAP_OK;
}

static neap_status bind_given_output(neap_pipeline *p, neap_tensor *const *inputs,
                                     const neap_tensor *output, size_t index, char **slot,
                                     neap_error *error)
{
    np_plan *plan = p->plans;
    bool direct = output->direct;
    for (size_t i = 0; i < plan->input_count && !p->is_lone[index]; i++) {
        if (!np_tensors_overlap(output, inputs[i])) {
            continue;
        }
        if (!same_memory(output, inputs[i])) {
            return neap_error_set(
                error, NEAP_ERROR_ARGUMENT, &port_of(p, NEAP_OUTPUTS, index)->site,
                "the output overlaps the input '%s' without being its very buffer",
                port_of(p, NEAP_INPUTS, i)->name);
        }
        direct = direct && (!inputs[i]->direct || np_plan_in_place(plan, i, index));
    }
    size_t port = plan->input_count + index;
    p->is_staged |= !direct;
    p->uses_devices |= output->mirror != NULL;
    neap_status status =
        direct ? NEAP_OK : np_pipeline_stage(p, port, plan->outputs[index].bytes, error);
    if (status == NEAP_OK) {
        *slot = direct ? output->data : p->staging[port].memory;
    }
    return status;
}

static char **output_slots(const np_plan *plan)
{
    return plan->slots + plan->input_count + plan->param_count;
}

/* Among many ports, comparing each output with every other would outweigh the run. */
static void find_lone_outputs(neap_pipeline *p, neap_tensor *const *inputs,
                              neap_tensor *const *outputs)
{
    size_t count = 0;
    for (; count < p->plans->input_count; count++) {
        p->spans[count] = (np_tensor_span){inputs[count]};
    }
    for (size_t i = 0; i < p->plans->output_count; i++) {
        if (!p->is_new[i]) {
            p->spans[count++] = (np_tensor_span){outputs[i], &p->is_lone[i]};
        }
    }
    np_find_lone_tensors(p->spans, count);
}

static neap_status bind_outputs(neap_pipeline *p, neap_tensor *const *inputs, neap_tensor **outputs,
                                neap_error *error)
{
    np_plan *plan = p->plans;
    char **slots = output_slots(plan);
    if (plan->output_count > FEW_OUTPUTS) {
        find_lone_outputs(p, inputs, outputs);
    }
    neap_status status = NEAP_OK;
    for (size_t i = 0; status == NEAP_OK && i < plan->output_count; i++) {
        if (!p->is_new[i]) {
            status = check_output(p, outputs, i, error);
            status =
                status ? status : bind_given_output(p, inputs, outputs[i], i, &slots[i], error);
            continue;
        }
        const neap_spec *spec = &plan->outputs[i].spec;
        status =
            plan->traffic
                ? np_tensor_allocate_on(np_output_device(p, inputs, i), spec, &outputs[i], error)
                : np_tensor_allocate(p->recipe.context->heap, spec, &outputs[i], error);
        if (status == NEAP_OK) {
            slots[i] = outputs[i]->data;
            p->facts.last_allocations++;
        } else {
            outputs[i] = NULL;
            np_error_place(error, &port_of(p, NEAP_OUTPUTS, i)->site);
        }
    }
    return status;
}

static void deliver_outputs(neap_pipeline *p, neap_tensor **outputs)
{
    for (size_t i = 0; i < p->plans->output_count; i++) {
        if (p->is_new[i]) {
            np_note_allocation(&p->facts, i, outputs[i]);
        } else {
            np_note_buffer(&p->facts, NEAP_OUTPUTS, i, outputs[i]);
            outputs[i]->version++;
        }
    }
}

static neap_status bind_all(neap_pipeline *p, neap_tensor *const *inputs, neap_tensor **outputs,
                            neap_error *error)
{
    for (size_t i = 0; i < p->recipe.ports[NEAP_INPUTS].count; i++) {
        if (!inputs[i]) {
            return neap_error_set(error, NEAP_ERROR_ARGUMENT, &port_of(p, NEAP_INPUTS, i)->site,
                                  "the input is missing");
        }
    }
    char *params = np_params_acquire(&p->params);
    neap_status status = np_pipeline_select(p, inputs, params, error);
    status = status ? status : bind_inputs(p, inputs, error);
    status = status ? status : bind_outputs(p, inputs, outputs, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_plan *plan = p->plans;
    for (size_t i = 0; i < plan->param_count; i++) {
        plan->slots[plan->input_count + i] = params + p->params.offsets[i];
    }
    np_cells_bind(plan);
    p->uses_devices |= plan->traffic != NULL;
    return p->uses_devices ? np_residence_begin(plan, inputs, outputs, error) : NEAP_OK;
}

neap_status np_run_begin(neap_pipeline *p, neap_tensor *const *inputs, neap_tensor **outputs,
                         neap_error *error)
{
    if ((!outputs && p->recipe.ports[NEAP_OUTPUTS].count) ||
        (!inputs && p->recipe.ports[NEAP_INPUTS].count)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "a run needs inputs and outputs");
    }
    for (size_t i = 0; i < p->recipe.ports[NEAP_OUTPUTS].count; i++) {
        p->is_new[i] = !outputs[i];
    }
    p->facts.last_allocations = 0;
    p->is_staged = p->uses_devices = false;
    /* A graph without inputs may be given NULL, and then reads nothing of what stands in. */
    neap_status status = bind_all(p, inputs ? inputs : outputs, outputs, error);
    if (status != NEAP_OK) {
        np_run_finish(p, outputs, status);
    }
    return status;
}

static void give_up_outputs(neap_pipeline *p, neap_tensor **outputs)
{
    for (size_t i = 0; i < p->recipe.ports[NEAP_OUTPUTS].count; i++) {
        if (p->is_new[i]) {
            neap_tensor_release(outputs[i]);
            outputs[i] = NULL;
        } else if (!outputs[i]->read_only) {
            outputs[i]->version++; /* it may be partly written */
        }
    }
}

void np_run_finish(neap_pipeline *p, neap_tensor **outputs, neap_status status)
{
    if (status == NEAP_OK) {
        deliver_outputs(p, outputs);
        np_note_run(&p->facts, &p->recipe, p->plans);
        np_cells_commit(&p->cells, p->plans);
    } else {
        if (p->uses_devices) {
            np_plan_settle(p->plans);
        }
        give_up_outputs(p, outputs);
    }
    if (p->uses_devices) {
        np_residence_end(p->plans, outputs, status);
    }
}

static bool allocates_output(const neap_pipeline *p, neap_tensor *const *outputs)
{
    for (size_t i = 0; outputs && i < p->recipe.ports[NEAP_OUTPUTS].count; i++) {
        if (!outputs[i]) {
            return true;
        }
    }
    return false;
}

static void note_times(neap_pipeline *p, np_run_times *times, bool allocated)
{
    np_float_mode mode = np_float_mode_enter(false);
    double budget_ns = p->options.budget_ms * 1e6;
    times->end = np_clock();
    if (budget_ns > 0 && (double)(times->end - times->start) > budget_ns) {
        np_note_overrun(&p->facts, p->plans, times, (int64_t)budget_ns);
    }
    if (p->calls_host) {
        np_note_callbacks(&p->facts, p->plans, times);
    }
    if (allocated) {
        np_note_allocating_run(&p->facts, times);
    }
    np_float_mode_leave(mode);
}

static neap_status run(neap_pipeline *p, neap_tensor *const *inputs, neap_tensor **outputs,
                       neap_error *error)
{
    const np_deadline deadline = np_context_deadline(p->context);
    const bool allocates = allocates_output(p, outputs);
    const bool is_timed =
        p->options.budget_ms > 0 || ((p->calls_host || allocates) && np_run_is_sampled(&p->facts));
    const uint64_t plans = p->facts.plans;
    np_run_times times = {is_timed ? np_clock() : 0};
    neap_status status = np_run_begin(p, inputs, outputs, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_cursor cursor;
    np_cursor_start(&cursor, p->plans, p->context, error);
    if (p->is_staged) {
        cursor.inputs = inputs;
        cursor.outputs = outputs;
    }
    if (is_timed) {
        times.bound = np_clock();
        times.planned = p->facts.plans != plans;
        times.step_ends = cursor.step_ends =
            p->plans->step_count <= p->step_room ? p->step_ends : NULL;
    }
    status = np_cursor_drain(&cursor, &deadline);
    if (is_timed && status == NEAP_OK) {
        note_times(p, &times, allocates);
    }
    np_run_finish(p, outputs, status);
    return status;
}

neap_status neap_pipeline_run(neap_pipeline *pipeline, neap_tensor *const *inputs,
                              neap_tensor **outputs, neap_error *error)
{
    neap_status status = np_pipeline_enter(pipeline, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_pipeline *held = np_pipeline_hold_for_news(pipeline);
    status = run(pipeline, inputs, outputs, error);
    np_pipeline_leave(pipeline);
    np_pipeline_tell_news(held, status);
    return status;
}

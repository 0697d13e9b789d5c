/* Preparing plans ahead of the runs that must not wait for them. */
#include "api/pipeline.h"

#include "base/error.h"

#include <inttypes.h>
#include <string.h>

/* Gives an axis, and the first that has its name, the bounds that both allow. */
static void narrow_axis(const np_port_list *inputs, neap_spec *least, neap_spec *most, size_t input,
                        int axis)
{
    const np_node *first = inputs->items[input]->value->node->input_dimensions[axis];
    if (first && inputs->items[first->port]->pattern.rank == most[first->port].rank) {
        int64_t *low = &least[first->port].shape[first->axis];
        int64_t *high = &most[first->port].shape[first->axis];
        *low = least[input].shape[axis] = np_most(*low, least[input].shape[axis]);
        *high = most[input].shape[axis] = np_least(*high, most[input].shape[axis]);
    }
}

neap_status np_narrow_by_names(const np_port_list *inputs, neap_spec *least, neap_spec *most,
                               neap_error *error)
{
    /* The first axis of a name gathers the bounds of all, and then hands them out. */
    for (size_t i = 0; i < inputs->count; i++) {
        int rank = inputs->items[i]->pattern.rank;
        for (int axis = 0; rank == most[i].rank && axis < rank; axis++) {
            narrow_axis(inputs, least, most, i, axis);
        }
    }
    for (size_t i = 0; i < inputs->count; i++) {
        const neap_port *port = inputs->items[i];
        for (int axis = 0; port->pattern.rank == most[i].rank && axis < most[i].rank; axis++) {
            narrow_axis(inputs, least, most, i, axis);
            if (least[i].shape[axis] > most[i].shape[axis] || most[i].shape[axis] == NP_UNBOUNDED) {
                return neap_error_set(error, NEAP_ERROR_SHAPE, &port->site,
                                      "no size of %s is within the ranges of all the inputs",
                                      port->pattern.shape[axis].name);
            }
        }
    }
    return NEAP_OK;
}

static neap_status check_range(const neap_port *port, neap_spec *least, neap_spec *most,
                               neap_error *error)
{
    least->type = most->type = most->type ? most->type : port->value->type;
    int64_t count;
    neap_status status = np_spec_measure(most, &count, error);
    status = status ? status : np_spec_measure(least, &count, error);
    if (status != NEAP_OK) {
        np_error_place(error, &port->site);
        return status;
    }
    bool ordered = least->rank == most->rank;
    for (int axis = 0; ordered && axis < most->rank; axis++) {
        ordered = least->shape[axis] <= most->shape[axis];
    }
    char texts[2][NEAP_SPEC_TEXT];
    return ordered ? NEAP_OK
                   : neap_error_set(error, NEAP_ERROR_SHAPE, &port->site,
                                    "there is no range from %s up to %s",
                                    neap_spec_format(least, texts[0], sizeof texts[0]),
                                    neap_spec_format(most, texts[1], sizeof texts[1]));
}

bool np_pipeline_has_prepared(const neap_pipeline *p, const neap_spec *least, const neap_spec *most)
{
    size_t inputs = p->recipe.ports[NEAP_INPUTS].count;
    for (size_t i = 0; i < p->preparations.count; i++) {
        const np_preparation *known = &p->preparations.items[i];
        bool covers = true;
        for (size_t k = 0; covers && k < inputs; k++) {
            covers = np_spec_within(&least[k], &known->least[k], &known->most[k]) &&
                     np_spec_within(&most[k], &known->least[k], &known->most[k]);
        }
        if (covers) {
            return true;
        }
    }
    return false;
}

static void record(void *argument)
{
    neap_pipeline *p = argument;
    size_t bytes = p->recipe.ports[NEAP_INPUTS].count * sizeof(neap_spec);
    np_preparation made = {np_region_copy(&p->region, p->wanted.least, bytes),
                           np_region_copy(&p->region, p->wanted.most, bytes)};
    NP_PUSH(&p->region, &p->preparations, made);
    p->facts.has_news = true;
}

/* Once the shapes that runs have planned for are prepared, those plans are in the past. */
static void forgive_replans(neap_pipeline *p)
{
    np_port_facts *inputs = p->facts.ports[NEAP_INPUTS];
    size_t count = p->recipe.ports[NEAP_INPUTS].count;
    for (size_t i = 0; i < count; i++) {
        if (!np_spec_within(&inputs[i].least, &p->wanted.least[i], &p->wanted.most[i]) ||
            !np_spec_within(&inputs[i].most, &p->wanted.least[i], &p->wanted.most[i])) {
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!inputs[i].by_value) {
            inputs[i].replans.count = 0;
            inputs[i].replan_ns = 0;
        }
    }
}

neap_status np_pipeline_prepare(neap_pipeline *p, const neap_spec *least, const neap_spec *most,
                                neap_error *error)
{
    const np_port_list *inputs = &p->recipe.ports[NEAP_INPUTS];
    np_preparation *wanted = &p->wanted;
    if (inputs->count > 0 && (!least || !most)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "each input needs a spec");
    }
    bool is_range = false;
    neap_status status = NEAP_OK;
    for (size_t i = 0; status == NEAP_OK && i < inputs->count; i++) {
        wanted->least[i] = least[i];
        wanted->most[i] = most[i];
        status = check_range(inputs->items[i], &wanted->least[i], &wanted->most[i], error);
        is_range = is_range || (!status && !np_spec_equal(&wanted->least[i], &wanted->most[i]));
    }
    if (status == NEAP_OK && is_range) {
        status = np_narrow_by_names(inputs, wanted->least, wanted->most, error);
        status = status ? status : np_pipeline_cover(p, error);
    }
    memcpy(p->specs, wanted->most, inputs->count * sizeof(neap_spec));
    status = status ? status : np_pipeline_select(p, NULL, np_params_acquire(&p->params), error);
    if (status != NEAP_OK) {
        return status;
    }
    p->plans->prepared = true;
    for (np_plan *plan = p->plans; status == NEAP_OK && plan; plan = is_range ? plan->next : NULL) {
        status = np_pipeline_reserve_staging(p, plan, error);
    }
    if (status == NEAP_OK && !np_pipeline_has_prepared(p, wanted->least, wanted->most)) {
        np_trap trap = {.error = error};
        p->region.trap = &trap;
        status = np_protect(&trap, record, p);
        p->region.trap = NULL;
    }
    if (status == NEAP_OK) {
        forgive_replans(p);
    }
    return status;
}

neap_status neap_pipeline_prepare_range(neap_pipeline *pipeline, const neap_spec *least,
                                        const neap_spec *most, neap_spec *outputs,
                                        neap_error *error)
{
    neap_status status = np_pipeline_enter(pipeline, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_pipeline *held = np_pipeline_hold_for_news(pipeline);
    uint64_t of_last_run = pipeline->facts.last_allocations;
    status = np_pipeline_prepare(pipeline, least, most, error);
    for (size_t i = 0; status == NEAP_OK && outputs && i < pipeline->plans->output_count; i++) {
        outputs[i] = pipeline->plans->outputs[i].spec;
    }
    pipeline->facts.last_allocations = of_last_run;
    np_pipeline_leave(pipeline);
    np_pipeline_tell_news(held, status);
    return status;
}

neap_status neap_pipeline_prepare(neap_pipeline *pipeline, const neap_spec *inputs,
                                  neap_spec *outputs, neap_error *error)
{
    return neap_pipeline_prepare_range(pipeline, inputs, inputs, outputs, error);
}

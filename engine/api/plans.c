/* A pipeline's cache of plans. */
#include "api/pipeline.h"

#include "base/error.h"

#include <string.h>

typedef struct difference {
    bool found;
    neap_port_kind kind;
    size_t port;
    bool by_value;
} difference;

static bool holds_bytes(const neap_tensor *tensor, const char *bytes)
{
    if (tensor->contiguous) {
        return memcmp(tensor->data, bytes, tensor->bytes) == 0;
    }
    size_t size = neap_type_size(tensor->spec.type);
    for (int64_t i = 0; i < tensor->count; i++) {
        const char *element = tensor->data;
        for (int64_t axis = tensor->spec.rank - 1, rest = i; axis >= 0; axis--) {
            element += rest % tensor->spec.shape[axis] * tensor->strides[axis];
            rest /= tensor->spec.shape[axis];
        }
        if (memcmp(element, bytes + i * size, size) != 0) {
            return false;
        }
    }
    return true;
}

static difference compare(const neap_pipeline *p, const np_plan *plan, neap_tensor *const *inputs,
                          const char *params)
{
    for (size_t i = 0; i < plan->input_count; i++) {
        if (!np_spec_equal(&plan->inputs[i].spec, inputs ? &inputs[i]->spec : &p->specs[i])) {
            return (difference){true, NEAP_INPUTS, i, false};
        }
    }
    for (size_t i = 0; i < plan->ties.count; i++) {
        const np_tie *tie = &plan->ties.items[i];
        if (tie->is_param
                ? memcmp(params + p->params.offsets[tie->port], tie->data, tie->bytes) != 0
                : !inputs || !holds_bytes(inputs[tie->port], tie->data)) {
            return (difference){true, tie->is_param ? NEAP_PARAMS : NEAP_INPUTS, tie->port, true};
        }
    }
    return (difference){false};
}

static neap_status refuse_replan(const neap_pipeline *p, difference cause, neap_error *error)
{
    const neap_port *port = p->recipe.ports[cause.kind].items[cause.port];
    char got[NEAP_SPEC_TEXT];
    return neap_error_set(
        error, NEAP_ERROR_SHAPE, &port->site,
        "%s needs a new plan, but replan is off; prepare it first",
        cause.by_value ? "this value" : neap_spec_format(&p->specs[cause.port], got, sizeof got));
}

/* The old arena stays if there is no memory for the new one, so that prepared plans still run. */
static neap_status grow_arena(neap_pipeline *p, size_t bytes, neap_error *error)
{
    if (p->arena && bytes <= p->arena_bytes) {
        return NEAP_OK;
    }
    void *arena;
    neap_status status = np_heap_allocate(p->recipe.context->heap, bytes, &arena, error);
    if (status == NEAP_OK) {
        neap_free(p->arena);
        p->arena = arena;
        p->arena_bytes = bytes;
        for (np_plan *plan = p->plans; plan; plan = plan->next) {
            np_plan_bind(plan, arena);
        }
    }
    return status;
}

static void evict_oldest(neap_pipeline *p)
{
    size_t unprepared = 0;
    for (np_plan **link = &p->plans; *link; link = &(*link)->next) {
        np_plan *plan = *link;
        if (!plan->prepared && ++unprepared > p->recipe.context->limits.plans) {
            *link = plan->next;
            np_plan_free(plan);
            return;
        }
    }
}

static neap_status make_plan(neap_pipeline *p, neap_tensor *const *inputs, const char *params,
                             neap_error *error)
{
    for (size_t i = 0; inputs && i < p->recipe.ports[NEAP_INPUTS].count; i++) {
        p->specs[i] = inputs[i]->spec;
    }
    difference cause = inputs && p->plans ? compare(p, p->plans, inputs, params) : (difference){0};
    if (cause.found && p->options.replan == NEAP_OFF) {
        return refuse_replan(p, cause, error);
    }
    int64_t start = np_clock();
    uint64_t allocations = np_heap_allocations(p->recipe.context->heap);
    np_plan *plan = NULL;
    np_plan_request request = {p->specs, inputs, params, p->params.offsets};
    neap_status status = np_compile(&p->recipe, &request, &plan, error);
    if (status == NEAP_OK && plan->threads > 1) {
        status = np_pool_start(p->recipe.context->pool, error);
    }
    status = status ? status : np_cells_attach(&p->cells, plan, error);
    status = status ? status : grow_arena(p, plan->arena_bytes, error);
    if (status != NEAP_OK) {
        np_plan_free(plan);
        np_cells_collect(&p->cells, &p->recipe, p->plans);
        return status;
    }
    np_plan_bind(plan, p->arena);
    plan->prepared = !inputs;
    plan->next = p->plans;
    p->plans = plan;
    evict_oldest(p);
    np_cells_collect(&p->cells, &p->recipe, p->plans);
    p->facts.plans++;
    p->facts.last_allocations += np_heap_allocations(p->recipe.context->heap) - allocations;
    if (cause.found) {
        np_port_facts *facts = &p->facts.ports[cause.kind][cause.port];
        facts->replans++;
        facts->replan_ns += np_clock() - start;
        facts->by_value = cause.by_value;
    }
    return NEAP_OK;
}

neap_status np_pipeline_select(neap_pipeline *p, neap_tensor *const *inputs, const char *params,
                               neap_error *error)
{
    np_plan **link = &p->plans;
    while (*link && compare(p, *link, inputs, params).found) {
        link = &(*link)->next;
    }
    np_plan *plan = *link;
    if (!plan) {
        neap_status status = make_plan(p, inputs, params, error);
        if (status != NEAP_OK) {
            return status;
        }
    } else if (plan != p->plans) {
        *link = plan->next;
        plan->next = p->plans;
        p->plans = plan;
    }
    return NEAP_OK;
}

neap_status np_pipeline_stage(neap_pipeline *p, np_plan_port *port, neap_error *error)
{
    if (port->staging) {
        return NEAP_OK;
    }
    p->facts.last_allocations++;
    return np_tensor_allocate(p->recipe.context->heap, &port->spec, &port->staging, error);
}

/* An output that could be given as an input's buffer, but cannot be written over it, needs its
 * staging before the run that must not allocate. */
neap_status np_pipeline_reserve_staging(neap_pipeline *p, np_plan *plan, neap_error *error)
{
    neap_status status = NEAP_OK;
    for (size_t o = 0; o < plan->output_count; o++) {
        for (size_t i = 0; status == NEAP_OK && i < plan->input_count; i++) {
            if (np_spec_equal(&plan->inputs[i].spec, &plan->outputs[o].spec) &&
                !np_plan_in_place(plan, i, o)) {
                status = np_pipeline_stage(p, &plan->outputs[o], error);
            }
        }
    }
    return status;
}

neap_status np_pipeline_cover(neap_pipeline *p, neap_error *error)
{
    (void)p;
    return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL, "the range cannot be resolved");
}

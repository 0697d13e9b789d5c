/* A pipeline's cache of plans. */
#include "api/residence.h"

#include "advice/adviser.h"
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
        return memcmp(neap_tensor_data(tensor), bytes, tensor->bytes) == 0;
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

/* Either runs' tensors, or specs alone. */
typedef struct given_inputs {
    neap_tensor *const *tensors;
    const neap_spec *specs;
    int64_t sizes[NP_MAX_RANGED]; /* found by the latest comparison with a range */
} given_inputs;

static difference compare(const neap_pipeline *p, const np_plan *plan, given_inputs *given,
                          const char *params)
{
    neap_tensor *const *inputs = given->tensors;
    if (plan->range) {
        memset(given->sizes, -1, sizeof given->sizes);
    }
    for (size_t i = 0; i < plan->input_count; i++) {
        const neap_spec *spec = inputs ? &inputs[i]->spec : &given->specs[i];
        if (plan->range ? !np_plan_admits(plan, i, spec, given->sizes)
                        : !np_spec_equal(&plan->inputs[i].spec, spec)) {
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

static const char *range_hint(const neap_pipeline *p, size_t input, char *hint, size_t capacity)
{
    np_text text = np_text_over(hint, capacity);
    const np_preparation *last =
        p->preparations.count ? &p->preparations.items[p->preparations.count - 1] : NULL;
    if (last && !np_spec_equal(&last->least[input], &last->most[input])) {
        char texts[2][NEAP_SPEC_TEXT];
        np_text_print(&text, " (the prepared range is %s to %s)",
                      neap_spec_format(&last->least[input], texts[0], sizeof texts[0]),
                      neap_spec_format(&last->most[input], texts[1], sizeof texts[1]));
    }
    return hint;
}

static neap_status refuse_replan(const neap_pipeline *p, difference cause, neap_error *error)
{
    const neap_port *port = p->recipe.ports[cause.kind].items[cause.port];
    char got[NEAP_SPEC_TEXT];
    char hint[2 * NEAP_SPEC_TEXT + 64];
    return neap_error_set(error, NEAP_ERROR_SHAPE, &port->site,
                          "%s needs a new plan, but replan is off; prepare it first%s",
                          cause.by_value ? "this value"
                                         : neap_spec_format(&p->specs[cause.port], got, sizeof got),
                          cause.by_value ? "" : range_hint(p, cause.port, hint, sizeof hint));
}

/* The old arena stays if there is no memory for the new one, so that prepared plans still run. */
static neap_status grow_arena(neap_pipeline *p, const np_plan *wanting, size_t bytes,
                              neap_error *error)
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
    } else {
        np_error_place(error, np_main_site(&(np_adviser){.recipe = &p->recipe, .plan = wanting}));
    }
    return status;
}

static neap_status attach_state(neap_pipeline *p, np_plan *plan, neap_error *error)
{
    for (size_t i = 0; i < plan->state_count; i++) {
        np_plan_state *state = &plan->states[i];
        neap_status status = np_cells_obtain(&p->cells, plan->region.heap, state->keeper,
                                             state->part, &state->layout, &state->cell, error);
        status = status ? status : np_residence_prepare(plan, state, error);
        if (status != NEAP_OK) {
            np_error_place(error, &p->recipe.keepers.items[state->keeper].node->origin.site);
            return status;
        }
    }
    return NEAP_OK;
}

/* The other sizes of a range may have more steps. */
static neap_status grow_step_room(neap_pipeline *p, const np_plan *plan, neap_error *error)
{
    size_t room = plan->step_count + (plan->range ? plan->step_count + 16 : 0);
    for (size_t i = 0; i < plan->step_count; i++) {
        p->calls_host |= np_step_calls_host(&plan->steps[i]);
    }
    if ((p->options.budget_ms == 0 && !p->calls_host) || room <= p->step_room) {
        return NEAP_OK;
    }
    void *memory;
    neap_status status = np_heap_allocate(p->context->heap, room * sizeof(int64_t), &memory, error);
    if (status == NEAP_OK) {
        neap_free(p->step_ends);
        p->step_ends = memory;
        p->step_room = room;
    }
    return status;
}

void np_pipeline_drop_plan(neap_pipeline *p, np_plan *plan)
{
    np_plan **link = &p->plans;
    while (*link != plan) {
        link = &(*link)->next;
    }
    *link = plan->next;
    np_plan_free(plan);
    np_cells_collect(&p->cells, &p->recipe, p->plans);
}

static void evict_oldest(neap_pipeline *p)
{
    size_t unprepared = 0;
    for (np_plan *plan = p->plans; plan; plan = plan->next) {
        if (!plan->prepared && ++unprepared > p->context->limits.plans) {
            np_pipeline_drop_plan(p, plan);
            return;
        }
    }
}

neap_status np_pipeline_add_plan(neap_pipeline *p, const np_plan_request *request,
                                 neap_error *error)
{
    np_plan *plan = NULL;
    neap_status status = np_compile(&p->recipe, request, &plan, error);
    if (status == NEAP_OK && np_plan_most_threads(plan) > 1) {
        status = np_pool_start(p->recipe.context->pool, error);
    }
    status = status ? status : attach_state(p, plan, error);
    status = status ? status : grow_step_room(p, plan, error);
    status = status ? status : grow_arena(p, plan, np_plan_most_arena(plan), error);
    if (status != NEAP_OK) {
        np_plan_free(plan);
        np_cells_collect(&p->cells, &p->recipe, p->plans);
        return status;
    }
    np_plan_bind(plan, p->arena);
    plan->next = p->plans;
    p->plans = plan;
    return NEAP_OK;
}

/* The plan that takes the most inputs shows best which one is new. */
static difference nearest_difference(const neap_pipeline *p, given_inputs *given,
                                     const char *params)
{
    difference nearest = {0};
    for (const np_plan *plan = p->plans; plan; plan = plan->next) {
        difference found = compare(p, plan, given, params);
        if (!nearest.found ||
            (plan->range && !nearest.by_value && (found.by_value || found.port > nearest.port))) {
            nearest = found;
        }
    }
    return nearest;
}

/* A shape within a prepared range lacks a plan only if the graph refuses it, so that says why. */
static neap_status explain_gap(neap_pipeline *p, const np_plan_request *request, neap_error *error)
{
    np_plan *plan = NULL;
    neap_status status = np_pipeline_has_prepared(p, p->specs, p->specs)
                             ? np_compile(&p->recipe, request, &plan, error)
                             : NEAP_OK;
    np_plan_free(plan);
    return status;
}

static neap_status make_plan(neap_pipeline *p, given_inputs *given, const char *params,
                             neap_error *error)
{
    neap_tensor *const *inputs = given->tensors;
    for (size_t i = 0; inputs && i < p->recipe.ports[NEAP_INPUTS].count; i++) {
        p->specs[i] = inputs[i]->spec;
    }
    difference cause = inputs ? nearest_difference(p, given, params) : (difference){0};
    np_plan_request request = {p->specs, inputs, params, p->params.offsets};
    if (cause.found && p->options.replan == NEAP_OFF) {
        neap_status status = cause.by_value ? NEAP_OK : explain_gap(p, &request, error);
        return status ? status : refuse_replan(p, cause, error);
    }
    int64_t start = np_clock();
    uint64_t allocations = np_heap_allocations(p->context->heap);

    neap_status status = np_pipeline_add_plan(p, &request, error);
    if (status != NEAP_OK) {
        return status;
    }
    p->plans->prepared = !inputs;
    evict_oldest(p);
    p->facts.plans++;
    p->facts.last_allocations += np_heap_allocations(p->context->heap) - allocations;
    if (inputs) {
        np_note_shapes(&p->facts, p->specs, p->plans->input_count);
    }
    if (cause.found) {
        np_note_replan(&p->facts, &p->facts.ports[cause.kind][cause.port], cause.by_value,
                       np_clock() - start);
    }
    return NEAP_OK;
}

/* It only allocates if this size needs more than was set aside. */
static neap_status resize(neap_pipeline *p, np_plan *plan, const int64_t *sizes, neap_error *error)
{
    size_t arena_bytes = p->arena_bytes;
    neap_status status = np_plan_resize(plan, sizes, &p->facts.last_allocations, error);
    status = status ? status : grow_arena(p, plan, plan->arena_bytes, error);
    if (status == NEAP_OK && plan->threads > np_plan_most_threads(plan)) {
        status = np_pool_start(p->recipe.context->pool, error);
    }
    if (status != NEAP_OK) {
        np_plan_forget_sizes(plan);
        return status;
    }
    p->facts.last_allocations += p->arena_bytes != arena_bytes;
    np_plan_bind(plan, p->arena);
    return NEAP_OK;
}

neap_status np_pipeline_select(neap_pipeline *p, neap_tensor *const *inputs, const char *params,
                               neap_error *error)
{
    given_inputs given;
    given.tensors = inputs;
    given.specs = p->specs;
    np_plan **link = &p->plans;
    while (*link && compare(p, *link, &given, params).found) {
        link = &(*link)->next;
    }
    np_plan *plan = *link;
    if (!plan) {
        return make_plan(p, &given, params, error);
    }
    if (plan != p->plans) {
        *link = plan->next;
        plan->next = p->plans;
        p->plans = plan;
    }
    return plan->range && !np_plan_has_sizes(plan, given.sizes)
               ? resize(p, plan, given.sizes, error)
               : NEAP_OK;
}

np_plan *np_pipeline_find_plan(const neap_pipeline *p, const neap_spec *least,
                               const neap_spec *most, const char *params)
{
    np_plan *plan = p->plans;
    while (plan && (compare(p, plan, &(given_inputs){.specs = least}, params).found ||
                    compare(p, plan, &(given_inputs){.specs = most}, params).found)) {
        plan = plan->next;
    }
    return plan;
}

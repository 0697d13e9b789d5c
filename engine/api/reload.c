/* Reloading: a whole new pipeline is made beside the old one, and then they trade contents. */
#include "api/pipeline.h"

#include "compile/digest.h"

#include <inttypes.h>
#include <sched.h>
#include <string.h>

enum { TRADING = 1, VISITOR = 2 };

void np_pipeline_visit(neap_pipeline *p)
{
    while (atomic_fetch_add(&p->visitors, VISITOR) & TRADING) {
        atomic_fetch_sub(&p->visitors, VISITOR);
        while (atomic_load(&p->visitors) & TRADING) {
            sched_yield();
        }
    }
}

void np_pipeline_end_visit(neap_pipeline *p)
{
    atomic_fetch_sub(&p->visitors, VISITOR);
}

typedef struct reload {
    neap_pipeline *old, *fresh;
    np_trap trap;
    np_region region;
} reload;

static bool find_port(const neap_pipeline *p, neap_port_kind kind, const char *name, size_t *index)
{
    return np_port_find(&p->recipe.ports[kind], kind, name, index, NULL) == NEAP_OK;
}

static bool is_within_limits(const neap_port *param, const char *elements)
{
    neap_type type = param->initial->spec.type;
    bool within = true;
    for (int64_t i = 0; within && i < param->initial->count; i++) {
        double number = np_element_float(elements + (size_t)i * neap_type_size(type), type);
        within = np_param_check(param, number, NULL) == NEAP_OK;
    }
    return within;
}

static void carry_params(void *argument)
{
    reload *r = argument;
    neap_pipeline *old = r->old, *fresh = r->fresh;
    const char *from = np_params_begin(&old->params);
    char *to = np_params_begin(&fresh->params);
    for (size_t i = 0, at; i < fresh->recipe.ports[NEAP_PARAMS].count; i++) {
        const neap_port *port = fresh->recipe.ports[NEAP_PARAMS].items[i];
        if (find_port(old, NEAP_PARAMS, port->name, &at) &&
            np_spec_equal(&port->initial->spec,
                          &old->recipe.ports[NEAP_PARAMS].items[at]->initial->spec) &&
            is_within_limits(port, from + old->params.offsets[at])) {
            memcpy(to + fresh->params.offsets[i], from + old->params.offsets[at],
                   port->initial->bytes);
        }
    }
    np_params_end(&fresh->params, true);
    np_params_end(&old->params, false);
}

enum { BY_STEM = 1, ANY_ARGUMENTS = 2 };

/* Equal for the same declared state, or for the same operation under the same name or none. A name
 * such as "biquad(x)" lists a script's variables, which are no part of its stem. */
static const char *kin_of(np_region *region, const np_node *node, int leeway)
{
    np_text key = {.region = region};
    np_text_print(&key, "%p %" PRIx64 " ", (const void *)node->op,
                  leeway & ANY_ARGUMENTS ? 0 : np_node_digest(node));
    const char *name = node->op ? node->origin.site.node : node->name;
    while (name && *name) {
        size_t length = strcspn(name, node->op && leeway & BY_STEM ? "(" : "");
        np_text_add(&key, name, length);
        name += length + strcspn(name + length, "/");
    }
    return key.chars;
}

typedef struct candidate {
    const np_keeper *keeper;
    bool is_taken;
    struct candidate *next; /* of its kin */
} candidate;

/* For each old keeper its successor, or NULL. Among kin, those with unchanged arguments pair up
 * first, so that inserting one does not shift the rest, and then the others in their order. */
static const np_keeper **match_keepers(reload *r)
{
    np_region *region = &r->region;
    const np_recipe *old = &r->old->recipe, *fresh = &r->fresh->recipe;
    const np_keeper **heirs = NP_NEW(region, const np_keeper *, old->keepers.count);
    candidate *candidates = NP_NEW(region, candidate, fresh->keepers.count);
    for (int leeway = 0; leeway <= (BY_STEM | ANY_ARGUMENTS); leeway++) {
        np_table firsts = {0};
        for (size_t k = fresh->keepers.count; k-- > 0;) {
            const np_keeper *keeper = &fresh->keepers.items[k];
            if (!candidates[k].is_taken) {
                void **first =
                    np_table_place_text(&firsts, region, kin_of(region, keeper->node, leeway));
                candidates[k] = (candidate){keeper, false, *first};
                *first = &candidates[k];
            }
        }
        for (size_t i = 0; firsts.count > 0 && i < old->keepers.count; i++) {
            const np_node *node = old->keepers.items[i].node;
            void **first = heirs[i]
                               ? NULL
                               : np_table_place_text(&firsts, region, kin_of(region, node, leeway));
            candidate *heir = first ? *first : NULL;
            if (heir) {
                heirs[i] = heir->keeper;
                heir->is_taken = true;
                *first = heir->next;
            }
        }
    }
    return heirs;
}

static void carry_state(reload *r)
{
    const np_keeper **heirs = match_keepers(r);
    np_check(&r->trap, np_cells_fetch(&r->old->cells, r->trap.error));
    for (np_state_cell *cell = r->old->cells.first; cell; cell = cell->next) {
        const np_keeper *heir = heirs[cell->keeper];
        np_state_cell *copy;
        if (cell->memory->started && heir && np_keeper_admits(heir, cell->part, &cell->layout)) {
            np_state_layout layout = cell->layout;
            layout.initial = NULL; /* it goes with the old graph */
            np_check(&r->trap, np_cells_obtain(&r->fresh->cells, r->region.heap, heir->index,
                                               cell->part, &layout, &copy, r->trap.error));
            np_state_assign(&copy->layout, copy->memory,
                            np_state_live(&cell->layout, cell->memory));
        }
    }
}

/* Fits what was prepared for an input, if anything, to its new pattern. */
static bool fit_input(const neap_port *port, bool was_there, neap_spec *least, neap_spec *most)
{
    const neap_pattern *pattern = &port->pattern;
    if (!was_there) {
        *least = *most = (neap_spec){port->value->type, pattern->rank};
    }
    bool fits = (!pattern->types || pattern->types & NEAP_TYPE_BIT(most->type)) &&
                (pattern->rank == NEAP_ANY_RANK ? was_there : pattern->rank == most->rank);
    for (int axis = 0; fits && axis < pattern->rank; axis++) {
        int64_t size = pattern->shape[axis].size;
        if (pattern->shape[axis].name && !was_there) {
            most->shape[axis] = NP_UNBOUNDED; /* for the other inputs with that name to narrow */
        } else if (pattern->shape[axis].name || size == NEAP_ANY_SIZE) {
            fits = was_there;
        } else {
            fits = !was_there || (least->shape[axis] <= size && size <= most->shape[axis]);
            least->shape[axis] = most->shape[axis] = size;
        }
    }
    return fits;
}

/* What the new inputs no longer accept is dropped. Any other failure fails the reload. */
static void prepare_again(reload *r, const np_preparation *before)
{
    const np_port_list *inputs = &r->fresh->recipe.ports[NEAP_INPUTS];
    neap_spec *least = NP_NEW(&r->region, neap_spec, inputs->count);
    neap_spec *most = NP_NEW(&r->region, neap_spec, inputs->count);
    for (size_t i = 0, at; i < inputs->count; i++) {
        bool was_there = find_port(r->old, NEAP_INPUTS, inputs->items[i]->name, &at);
        if (was_there) {
            least[i] = before->least[at];
            most[i] = before->most[at];
        }
        if (!fit_input(inputs->items[i], was_there, &least[i], &most[i])) {
            return;
        }
    }
    if (np_narrow_by_names(inputs, least, most, NULL) == NEAP_OK) {
        np_check(&r->trap, neap_pipeline_prepare_range(r->fresh, least, most, NULL, r->trap.error));
    }
}

static void carry_over(void *argument)
{
    reload *r = argument;
    carry_params(r);
    carry_state(r);
    for (size_t i = 0; i < r->old->preparations.count; i++) {
        prepare_again(r, &r->old->preparations.items[i]);
    }
}

static void trade_contents(reload *r)
{
    neap_pipeline *old = r->old, *fresh = r->fresh;
    fresh->facts.runs = fresh->facts.earlier_runs = old->facts.runs;
    fresh->facts.has_news = true;
    fresh->facts.plans += old->facts.plans;
    fresh->facts.last_allocations = old->facts.last_allocations;
    atomic_fetch_or(&old->visitors, TRADING);
    while (atomic_load(&old->visitors) != TRADING) {
        sched_yield();
    }
    (void)np_protect(&r->trap, carry_params, r); /* again, for what was set meanwhile */
    enum { FIRST = offsetof(neap_pipeline, graph), BYTES = sizeof(neap_pipeline) - FIRST };
    char held[BYTES];
    memcpy(held, (char *)old + FIRST, BYTES);
    memcpy((char *)old + FIRST, (char *)fresh + FIRST, BYTES);
    memcpy((char *)fresh + FIRST, held, BYTES);
    atomic_fetch_and(&old->visitors, ~TRADING);
}

neap_status neap_pipeline_reload(neap_pipeline *pipeline, neap_graph *graph, neap_error *error)
{
    if (!graph) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "a reload needs a graph");
    }
    neap_status status = np_pipeline_enter(pipeline, error);
    if (status != NEAP_OK) {
        return status;
    }
    reload r = {pipeline, .trap = {.error = error}};
    r.trap.deadline = np_context_deadline(pipeline->context);
    r.region = (np_region){.heap = pipeline->context->heap, .trap = &r.trap};
    neap_compile_options options = pipeline->options;
    options.on_advisory = NULL; /* both stay with the old pipeline */
    options.advisory_release = NULL;
    options.taps = pipeline->recipe.taps;
    status = neap_pipeline_create(graph, &options, &r.fresh, error);
    status = status ? status : np_protect(&r.trap, carry_over, &r);
    if (status == NEAP_OK) {
        trade_contents(&r);
    }
    np_region_free(&r.region);
    neap_pipeline_release(r.fresh);
    np_pipeline_leave(pipeline);
    return status;
}

#include "advice/trial.h"

#include "runtime/cursor.h"

#include <string.h>

/* A longer run is tried on a part of its inputs, and one that stays far too long is not tried. */
enum { LONG_US = 20000, TOO_LONG_US = 200000 };

typedef struct contender {
    const np_recipe *recipe;
    np_plan *plan;
    const np_trial *selecting; /* or NULL */
    int64_t *step_ends;
    double selected_share; /* of the time, in the quickest run */
    int64_t quickest_ns;
    const np_deadline *deadline;
    bool failed;
} contender;

typedef struct bench {
    np_adviser *a;
    const np_trial *trial;
    np_trap trap;
    np_region region;
    neap_spec *specs;
    neap_tensor **inputs;
    np_outcome outcome;
} bench;

static void free_plan(void *plan)
{
    np_plan_free(plan);
}

/* NULL if the recipe refuses these inputs. */
static np_plan *plan_for(bench *b, const np_recipe *recipe)
{
    const np_subject *subject = &b->a->subject;
    np_plan_request request = {b->specs, b->inputs, subject->params, subject->param_offsets};
    np_plan *plan = NULL;
    (void)np_compile(recipe, &request, &plan, NULL);
    np_region_defer(&b->region, free_plan, plan);
    return plan;
}

static np_outcome estimate(const np_trial *trial, const neap_context *context, const np_plan *plan)
{
    np_outcome outcome = {0};
    for (const np_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        outcome.whole += np_step_us(context, step);
        if (trial->selects && trial->selects(step, trial->about)) {
            outcome.selected += np_step_us(context, step);
        }
    }
    outcome.saved = (trial->selects ? outcome.selected : outcome.whole) / 2;
    return outcome;
}

static double estimated_us(const bench *b, const contender *c)
{
    return estimate(b->trial, c->recipe->context, c->plan).whole;
}

/* Divides the open axes that have the largest size. */
static void shrink_inputs(bench *b, double factor)
{
    const np_port_list *ports = &b->a->recipe->ports[NEAP_INPUTS];
    int64_t largest = 0;
    for (int is_cutting = 0; is_cutting < 2; is_cutting++) {
        for (size_t at = 0; at < ports->count * NEAP_MAX_RANK; at++) {
            size_t input = at / NEAP_MAX_RANK;
            int axis = (int)(at % NEAP_MAX_RANK);
            int64_t *size = &b->specs[input].shape[axis];
            if (axis >= b->specs[input].rank || b->inputs[input] ||
                !np_axis_is_open(&ports->items[input]->pattern, axis)) {
                continue;
            }
            largest = np_most(largest, *size);
            if (is_cutting && *size == largest) {
                *size = np_least(*size, (int64_t)((double)*size / factor) + 1);
            }
        }
    }
}

/* Repeats what runs have seen there, so that indices are valid and denormals as common. */
static void fill(char *data, const neap_spec *spec, const np_sample *sample)
{
    size_t size = neap_type_size(spec->type);
    size_t bytes = (size_t)np_product(spec->shape, spec->rank) * size, filled = 0;
    bool is_seen = sample->count > 0 && sample->type == spec->type;
    for (int i = 0; i < (is_seen ? sample->count : 1) && filled < bytes; i++, filled += size) {
        if (is_seen) {
            memcpy(data + filled, &sample->elements[i], size);
        } else {
            np_element_set_float(data + filled, spec->type, 0.75);
        }
    }
    for (; filled < bytes; filled *= 2) {
        memcpy(data + filled, data, filled < bytes - filled ? filled : bytes - filled);
    }
}

static void make_inputs(bench *b)
{
    for (size_t i = 0; i < b->a->recipe->ports[NEAP_INPUTS].count; i++) {
        if (!b->inputs[i]) {
            b->inputs[i] = np_tensor_in(&b->region, &b->specs[i]);
            fill(b->inputs[i]->data, &b->specs[i],
                 &b->a->facts->ports[NEAP_INPUTS][i].contents.typical);
        }
    }
}

/* Nothing is committed, so each run starts from the same state. */
static void bind_state(bench *b, const np_plan_state *state, char **slots)
{
    const np_sample *seen = &b->a->facts->keepers[state->keeper].typical;
    size_t bytes = np_state_size(&state->layout);
    np_state_memory *memory = memset(np_region_bulk(&b->region, bytes), 0, bytes);
    np_state_bind(state, memory, slots);
    if (seen->denormals > 0 && seen->type == state->layout.spec.type) {
        fill(slots[state->live_slot], &state->layout.spec, seen);
    }
}

static void bind(bench *b, contender *c)
{
    np_plan *plan = c->plan;
    np_plan_bind(plan, np_region_bulk(&b->region, plan->arena_bytes));
    char **slot = plan->slots;
    for (size_t i = 0; i < plan->input_count; i++) {
        *slot++ = b->inputs[i]->data;
    }
    for (size_t i = 0; i < plan->param_count; i++) {
        *slot++ = (char *)b->a->subject.params + b->a->subject.param_offsets[i];
    }
    for (size_t i = 0; i < plan->output_count; i++) {
        *slot++ = np_region_bulk(&b->region, plan->outputs[i].bytes);
    }
    for (size_t i = 0; i < plan->state_count; i++) {
        bind_state(b, &plan->states[i], plan->slots);
    }
    if (plan->threads > 1) {
        np_check(&b->trap, np_pool_start(c->recipe->context->pool, NULL));
    }
    c->step_ends = c->selecting ? NP_NEW(&b->region, int64_t, plan->step_count) : NULL;
    c->quickest_ns = INT64_MAX;
    c->deadline = &b->trap.deadline;
}

static void note_selected(contender *c, int64_t start)
{
    int64_t selected = 0, begun = start;
    for (size_t i = 0; i < c->plan->step_count; begun = c->step_ends[i++]) {
        if (c->selecting->selects(&c->plan->steps[i], c->selecting->about)) {
            selected += c->step_ends[i] - begun;
        }
    }
    if (begun > start && begun - start < c->quickest_ns) {
        c->quickest_ns = begun - start;
        c->selected_share = (double)selected / (double)c->quickest_ns;
    }
}

static void run(void *argument)
{
    contender *c = argument;
    np_cursor cursor = {c->plan, c->recipe->context, .step_ends = c->step_ends};
    int64_t start = c->selecting ? np_clock() : 0;
    c->failed = c->failed || np_cursor_drain(&cursor, c->deadline) != NEAP_OK;
    if (c->selecting && !c->failed) {
        note_selected(c, start);
    }
}

static void race(bench *b, contender *before, contender *after)
{
    make_inputs(b);
    bind(b, before);
    if (after->plan) {
        bind(b, after);
    }
    bool is_shared = before->plan->threads > 1 || (after->plan && after->plan->threads > 1);
    np_timed pieces[] = {{run, before, is_shared}, {run, after, is_shared}};
    np_time(b->a, pieces, after->plan ? 2 : 1);
    if (before->failed) {
        return;
    }
    double planned_us = estimated_us(b, before);
    double scale = planned_us > 0 ? b->outcome.whole / planned_us : 1;
    np_outcome *outcome = &b->outcome;
    double expected_share = after->plan && outcome->whole > 0 ? outcome->saved / outcome->whole : 0;
    outcome->whole = pieces[0].us * scale;
    outcome->selected = outcome->whole * before->selected_share;
    outcome->saved = after->plan && !after->failed ? (pieces[0].us - pieces[1].us) * scale
                     : before->selecting           ? outcome->selected / 2
                                                   : outcome->whole / 2;
    /* Only a busy machine makes a fix that removes most of the work look like a loss. */
    if (outcome->saved <= 0 && expected_share > 0.5) {
        outcome->saved = outcome->whole * expected_share;
    }
}

static bool calls_host(const neap_graph *graph);

/* A graph within an operation keeps its callbacks in every variant. */
static bool hides_callback(const np_node *node)
{
    for (size_t at = 0; node->op && node->op->parameters[at].name; at++) {
        if (node->args[at].kind == NEAP_ARG_GRAPH && calls_host(node->args[at].as.graph)) {
            return true;
        }
    }
    return false;
}

static bool calls_host(const neap_graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (np_is_callback(graph->nodes.items[i]) || hides_callback(graph->nodes.items[i])) {
            return true;
        }
    }
    return false;
}

static bool may_run(const np_adviser *a)
{
    for (size_t i = 0; i < a->recipe->node_count; i++) {
        if (hides_callback(a->recipe->nodes[i])) {
            return false;
        }
    }
    /* A variant on a device would take seconds to build. */
    return a->recipe->device_count == 0 && np_clock() < a->measures_until;
}

static void open_bench(bench *b)
{
    size_t bytes = b->a->recipe->ports[NEAP_INPUTS].count * sizeof(neap_spec);
    b->specs = np_region_copy(&b->region, b->a->inputs, bytes);
    b->inputs = np_tied_inputs(b->a, &b->region);
}

static void hold_trial(void *argument)
{
    bench *b = argument;
    const np_trial *trial = b->trial;
    open_bench(b);
    contender before = {trial->before, plan_for(b, trial->before), trial->selects ? trial : NULL};
    if (!before.plan) {
        return;
    }
    b->outcome = estimate(trial, before.recipe->context, before.plan);
    if (b->outcome.whole > LONG_US) {
        shrink_inputs(b, b->outcome.whole / LONG_US);
        np_plan *smaller = plan_for(b, before.recipe);
        before.plan = smaller ? smaller : before.plan;
        if (!smaller) {
            open_bench(b);
        }
    }
    contender after = {trial->after, trial->after ? plan_for(b, trial->after) : NULL};
    if (after.plan && b->outcome.whole > 0) {
        b->outcome.saved =
            b->outcome.whole * (1 - estimated_us(b, &after) / estimated_us(b, &before));
    }
    if (estimated_us(b, &before) < TOO_LONG_US) {
        race(b, &before, &after);
    }
}

/* A trial that runs short of memory or time leaves its outcome at the best estimate so far. */
static void use_bench(bench *b, void (*body)(void *argument), void *argument)
{
    b->trap.deadline = b->a->work.trap->deadline;
    b->region = (np_region){b->a->work.heap, &b->trap};
    (void)np_protect(&b->trap, body, argument);
    np_region_free(&b->region);
}

np_outcome np_try(np_adviser *a, const np_trial *trial)
{
    bench b = {a, trial, .outcome = estimate(trial, a->recipe->context, a->plan)};
    if (may_run(a)) {
        use_bench(&b, hold_trial, &b);
    }
    return b.outcome;
}

typedef struct census {
    bench bench;
    const np_recipe *variant;
    bool (*counts)(const np_step *step);
    int64_t count;
} census;

static void take_census(void *argument)
{
    census *c = argument;
    open_bench(&c->bench);
    const np_plan *plan = plan_for(&c->bench, c->variant);
    c->count = plan ? 0 : -1;
    for (size_t i = 0; plan && i < plan->step_count; i++) {
        c->count += c->counts(&plan->steps[i]);
    }
}

int64_t np_count_steps(np_adviser *a, const np_recipe *variant, bool (*counts)(const np_step *step))
{
    np_recipe on_cpu = *variant;
    on_cpu.device_count = 0; /* which builds nothing, and fuses alike */
    census c = {{a}, &on_cpu, counts, -1};
    use_bench(&c.bench, take_census, &c);
    return c.count;
}

#include "advice/facts.h"

#include "runtime/traffic.h"

#include <string.h>

/* Every one of the first runs is sampled. The prime keeps later samples out of step with buffers
 * that take turns. */
enum { FIRST_RUNS = 2 * NP_HOT_RUNS, SAMPLE_PERIOD = 31, DENORMAL_ONE_IN = 8 };

void np_facts_init(np_facts *facts, const np_recipe *recipe, np_region *region)
{
    for (int kind = 0; kind < NP_PORT_KINDS; kind++) {
        facts->ports[kind] = NP_NEW(region, np_port_facts, recipe->ports[kind].count);
    }
    facts->keepers = NP_NEW(region, np_contents_facts, recipe->keepers.count);
}

static uint64_t this_run(const np_facts *facts)
{
    return np_facts_runs(facts) + 1;
}

/* A count is news each time that it doubles. */
static void add_to(np_facts *facts, np_tally *tally, uint64_t runs)
{
    uint64_t before = tally->count;
    *tally = (np_tally){before + runs, this_run(facts)};
    facts->has_news |= (before ^ tally->count) > before;
}

static void note_input(const np_facts *facts, np_port_facts *own, const neap_tensor *buffer)
{
    np_tensor_note_read(buffer);
    if (own->tensor != (uintptr_t)buffer || own->data != (uintptr_t)buffer->data ||
        own->version != buffer->version) {
        own->tensor = (uintptr_t)buffer;
        own->data = (uintptr_t)buffer->data;
        own->version = buffer->version;
        own->contents.changed = this_run(facts);
    }
}

void np_note_buffer(np_facts *facts, neap_port_kind kind, size_t port, const neap_tensor *buffer)
{
    np_port_facts *own = &facts->ports[kind][port];
    if (kind == NEAP_INPUTS) {
        note_input(facts, own, buffer);
    } else if (!own->is_read) {
        own->is_read = neap_tensor_is_borrowed(buffer) ||
                       atomic_load_explicit(&buffer->was_read, memory_order_relaxed);
    }
    if (!buffer->direct) {
        add_to(facts, &own->copies, 1);
        own->copied = buffer->spec;
        own->is_contiguous = buffer->contiguous;
        memcpy(own->strides, buffer->strides, sizeof own->strides);
    }
}

/* How soon an address comes back tells how many outputs the host holds before it frees them. */
void np_note_allocation(np_facts *facts, size_t output, const neap_tensor *tensor)
{
    np_port_facts *own = &facts->ports[NEAP_OUTPUTS][output];
    uintptr_t address = (uintptr_t)tensor->data;
    add_to(facts, &own->allocations, 1);
    own->allocated_bytes += tensor->bytes;
    uint64_t since = own->allocations.count - own->marked;
    own->cycle = address == own->data ? since : own->cycle;
    if (address == own->data || since >= own->marked) {
        own->data = address;
        own->marked = own->allocations.count;
    }
}

void np_note_allocating_run(np_facts *facts, const np_run_times *times)
{
    int64_t ns = times->end - times->start, mean = facts->allocating_ns;
    if (!times->planned) {
        facts->allocating_ns = mean ? mean + (ns - mean) / 4 : ns;
    }
}

void np_note_shapes(np_facts *facts, const neap_spec *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        np_port_facts *own = &facts->ports[NEAP_INPUTS][i];
        if (own->most.type != inputs[i].type || own->most.rank != inputs[i].rank) {
            own->changed_kind = own->most.type != NEAP_NO_TYPE;
            own->least = own->most = inputs[i];
        }
        for (int axis = 0; axis < inputs[i].rank; axis++) {
            own->least.shape[axis] = np_least(own->least.shape[axis], inputs[i].shape[axis]);
            own->most.shape[axis] = np_most(own->most.shape[axis], inputs[i].shape[axis]);
        }
    }
}

void np_note_replan(np_facts *facts, np_port_facts *cause, bool by_value, int64_t ns)
{
    add_to(facts, &cause->replans, 1);
    cause->replan_ns += ns;
    cause->by_value = by_value;
}

static void rank_step(np_slow_step *slowest, np_slow_step step)
{
    for (int i = 0; i < NP_SLOWEST_STEPS; i++) {
        if (step.ns > slowest[i].ns) {
            np_slow_step displaced = slowest[i];
            slowest[i] = step;
            step = displaced;
        }
    }
}

void np_note_overrun(np_facts *facts, const np_plan *plan, const np_run_times *times,
                     int64_t budget_ns)
{
    np_overruns *over = &facts->overruns;
    add_to(facts, &over->tally, 1);
    over->ns = times->end - times->start;
    over->excess_ns += over->ns - budget_ns;
    over->setup_ns = times->bound - times->start;
    over->planned = times->planned;
    memset(over->slowest, 0, sizeof over->slowest);
    int64_t begun = times->bound;
    for (size_t i = 0; times->step_ends && i < plan->step_count; i++) {
        const np_origin *origin = plan->steps[i].origin;
        if (i + 1 == plan->step_count || plan->steps[i + 1].origin != origin) {
            rank_step(over->slowest, (np_slow_step){*origin, times->step_ends[i] - begun});
            begun = times->step_ends[i];
        }
    }
}

bool np_step_calls_host(const np_step *step)
{
    return strcmp(step->kernel, "callback") == 0;
}

/* An interruption only ever adds time, so a time may fall at once, but rises by steps. */
void np_note_callbacks(np_facts *facts, const np_plan *plan, const np_run_times *times)
{
    for (size_t i = 0, at = 0; times->step_ends && i < plan->step_count && at < NP_TIMED_CALLBACKS;
         i++) {
        if (np_step_calls_host(&plan->steps[i])) {
            int64_t ns = times->step_ends[i] - (i ? times->step_ends[i - 1] : times->bound);
            int64_t before = facts->callbacks[at].ns;
            facts->callbacks[at].origin = plan->steps[i].origin;
            facts->callbacks[at++].ns = before ? np_least(ns, before + before / 4 + 1) : ns;
        }
    }
}

static bool is_denormal(const char *element, neap_type type)
{
    uint32_t single = 0;
    uint64_t twice = 0;
    if (type == NEAP_F32) {
        memcpy(&single, element, sizeof single);
    } else if (type == NEAP_F64) {
        memcpy(&twice, element, sizeof twice);
    }
    return (single << 1 && !(single << 1 >> 24)) || (twice << 1 && !(twice << 1 >> 53));
}

/* The places are a step apart that is odd, and so falls on each channel in turn. */
static np_sample take_sample(const neap_spec *spec, const char *data)
{
    int64_t elements = np_product(spec->shape, spec->rank);
    size_t size = neap_type_size(spec->type);
    np_sample sample = {spec->type, (int)np_least(elements, NP_SAMPLE_SIZE)};
    int64_t step = np_most(1, (elements / NP_SAMPLE_SIZE - 1) | 1);
    for (int i = 0; i < sample.count; i++) {
        const char *element = data + (size_t)(step / 2 + i * step) * size;
        memcpy(&sample.elements[i], element, size);
        sample.denormals += is_denormal(element, spec->type);
    }
    return sample;
}

static void look_at(np_facts *facts, np_contents_facts *own, const neap_spec *spec,
                    const np_plan *plan, size_t slot)
{
    if (np_slot_is_bypassed(plan, slot)) {
        own->changed = this_run(facts);
        return;
    }
    np_sample sample = take_sample(spec, plan->slots[slot]);
    if (memcmp(sample.elements, own->latest.elements, sizeof sample.elements) != 0) {
        own->changed = this_run(facts);
    }
    own->latest = sample;
    bool is_rife = sample.denormals > 0 && sample.denormals * DENORMAL_ONE_IN >= sample.count;
    if (is_rife || own->denormals.count == 0) {
        own->typical = sample;
    }
    if (is_rife && own->denormals.latest != this_run(facts)) {
        add_to(facts, &own->denormals, this_run(facts) - facts->sampled_run);
    }
}

static void sample_buffers(np_facts *facts, const np_recipe *recipe, const np_plan *plan)
{
    size_t slot = 0;
    for (size_t i = 0; i < plan->input_count; i++) {
        look_at(facts, &facts->ports[NEAP_INPUTS][i].contents, &plan->inputs[i].spec, plan, slot++);
    }
    for (size_t i = 0; i < plan->param_count; i++) {
        look_at(facts, &facts->ports[NEAP_PARAMS][i].contents,
                &recipe->ports[NEAP_PARAMS].items[i]->initial->spec, plan, slot++);
    }
    for (size_t i = 0; i < plan->output_count; i++) {
        look_at(facts, &facts->ports[NEAP_OUTPUTS][i].contents, &plan->outputs[i].spec, plan,
                slot++);
    }
    for (size_t i = 0; i < plan->state_count; i++) {
        const np_plan_state *state = &plan->states[i];
        look_at(facts, &facts->keepers[state->keeper], &state->layout.spec, plan,
                (size_t)state->live_slot);
    }
    facts->sampled_run = this_run(facts);
}

bool np_run_is_sampled(const np_facts *facts)
{
    return this_run(facts) <= FIRST_RUNS || this_run(facts) - facts->sampled_run >= SAMPLE_PERIOD;
}

void np_note_run(np_facts *facts, const np_recipe *recipe, const np_plan *plan)
{
    uint64_t run = this_run(facts);
    if (np_run_is_sampled(facts)) {
        sample_buffers(facts, recipe, plan);
    }
    facts->has_news |= (run & (run - 1)) == 0;
    facts->runs++;
}

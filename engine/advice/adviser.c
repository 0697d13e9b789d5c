#include "advice/adviser.h"

#include <string.h>

/* After this long, the rest of the costs come from the steps' own estimates. */
enum { MEASURING_MS = 1000 };

/* No measurement tells a smaller loss from none. */
#define LEAST_COST_US 0.01

static neap_site labelled(np_adviser *a, const neap_site *site)
{
    if (!a->has_labels) {
        a->labels = np_index_labels(a->subject.labels->items, a->subject.labels->count, &a->work);
        a->has_labels = true;
    }
    return np_labelled_site(&a->labels, site);
}

static bool is_silenced(const np_adviser *a, np_code code, const neap_site *site)
{
    return np_is_silenced(&a->silences, code, site) ||
           np_is_silenced(&a->subject.memory->silences, code, site);
}

bool np_is_wanted(np_adviser *a, np_code code, const neap_site *site)
{
    neap_site shown = labelled(a, site);
    return !is_silenced(a, code, site) && !is_silenced(a, code, &shown) &&
           !(a->only_new &&
             np_table_get_text(&a->subject.memory->delivered,
                               np_place_key(&a->work, neap_advisory_code(code), &shown)));
}

static const char *with_guess(np_adviser *a, const np_finding *finding)
{
    if (!a->is_guessed || !a->plan || finding->code == NP_CODE_NARROW_TYPE) {
        return finding->message;
    }
    char spec[NEAP_SPEC_TEXT];
    return NP_WORDS(a, "%s; the cost supposes that '%s' is %s", finding->message,
                    a->recipe->ports[NEAP_INPUTS].items[0]->name,
                    neap_spec_format(&a->inputs[0], spec, sizeof spec));
}

void np_report(np_adviser *a, np_finding finding)
{
    if (!np_is_wanted(a, finding.code, finding.site)) {
        return;
    }
    if (finding.code != NP_CODE_NARROW_TYPE && !(finding.cost_us > LEAST_COST_US)) {
        finding.cost_us = LEAST_COST_US;
    }
    neap_site shown = labelled(a, finding.site);
    neap_advisory *own = np_list_place(a->list, neap_advisory_code(finding.code), &shown);
    if (!own->message || finding.cost_us > own->cost_us) {
        own->message = np_region_text(&a->list->region, with_guess(a, &finding));
        own->fix = np_region_text(&a->list->region, finding.fix);
        own->count = finding.count;
        own->can_apply = finding.can_apply;
    }
    own->cost_us += finding.cost_us;
}

typedef struct measurement {
    uint64_t setting;
    double result;
} measurement;

static uint64_t setting_of(const np_adviser *a)
{
    uint64_t hash = a->subject.digest + (uint64_t)a->recipe->threads;
    for (size_t i = 0; i < a->recipe->ports[NEAP_INPUTS].count; i++) {
        const neap_spec *spec = &a->inputs[i];
        hash = np_hash(hash + spec->type, spec->shape, (size_t)spec->rank * sizeof *spec->shape);
    }
    return np_stir(hash + (a->runs >= NP_HOT_RUNS)) | 1;
}

double np_recall(np_adviser *a, double (*measure)(np_adviser *a, const void *about),
                 const void *about)
{
    np_advice_memory *memory = a->subject.memory;
    const uintptr_t key[] = {(uintptr_t)measure, (uintptr_t)about};
    void **place = np_table_place(&memory->measurements, &memory->measured, key, sizeof key);
    measurement *known = *place = *place ? *place : NP_NEW(&memory->measured, measurement, 1);
    if (known->setting != setting_of(a)) {
        known->result = measure(a, about);
        known->setting = setting_of(a);
    }
    return known->result;
}

static void free_measured(void *region)
{
    np_region_free(region);
}

/* Their keys are addresses, so each reload and each new plan leaves some behind. */
static void tidy_measurements(np_adviser *a)
{
    enum { MOST_PER_VALUE = 16 };
    np_advice_memory *memory = a->subject.memory;
    if (!memory->measured.heap) {
        np_region_defer(&memory->region, free_measured, &memory->measured);
        memory->measured.heap = memory->region.heap;
    }
    if (memory->measurements.count > MOST_PER_VALUE * a->value_count) {
        np_region_free(&memory->measured);
        memory->measurements = (np_table){0};
    }
    memory->measured.trap = memory->region.trap;
}

/* Every key goes in before any is marked, so that a failure loses no advisory. */
static void mark_delivered(np_adviser *a)
{
    np_advice_memory *memory = a->subject.memory;
    const char **keys = NP_NEW(&a->work, const char *, a->list->items.count);
    for (size_t i = 0; i < a->list->items.count; i++) {
        const neap_advisory *own = a->list->items.items[i];
        keys[i] =
            np_place_key(&a->work, own->code, &(neap_site){own->file, own->line, 0, own->node});
        (void)np_table_place_text(&memory->delivered, &memory->region, keys[i]);
    }
    for (size_t i = 0; i < a->list->items.count; i++) {
        *np_table_place_text(&memory->delivered, &memory->region, keys[i]) = memory;
    }
}

static void gather(void *argument)
{
    np_adviser *a = argument;
    static const np_node literal = {NP_NODE_CONSTANT, .is_literal = true};
    a->literal = (neap_value){&literal, .index = a->recipe->value_count};
    a->value_count = a->recipe->value_count + 1;
    for (size_t i = 0; i < a->subject.silences->count; i++) {
        np_silence_push(&a->silences, &a->work, a->subject.silences->items[i]);
    }
    tidy_measurements(a);
    np_choose_plan(a);
    np_advise_on_plans(a);
    np_advise_on_buffers(a);
    np_advise_on_budget(a);
    np_advise_on_narrow_types(a);
    np_advise_on_wide_types(a);
    np_advise_on_weights(a);
    np_advise_on_fusion(a);
    np_advise_on_settings(a);
    np_advise_on_denormals(a);
    np_advise_on_devices(a);
    np_list_finish(a->list);
    if (a->only_new) {
        mark_delivered(a);
    }
}

neap_status np_advise(const np_subject *subject, bool only_new, neap_advisories **list,
                      neap_error *error)
{
    neap_context *context = subject->recipe->context;
    np_trap trap = {.error = error, .deadline = np_context_deadline(context)};
    double limit_ms = context->info.time_limit_ms / 4;
    np_adviser a = {*subject,
                    subject->recipe,
                    subject->facts,
                    np_facts_runs(subject->facts),
                    only_new,
                    {.heap = context->heap, .trap = &trap},
                    .measures_until = np_clock_after(
                        limit_ms > 0 && limit_ms < MEASURING_MS ? limit_ms : MEASURING_MS)};
    neap_status status = neap_advisories_create(context, &a.list, error);
    if (status != NEAP_OK) {
        return status;
    }
    a.list->region.trap = subject->memory->region.trap = &trap;
    status = np_protect(&trap, gather, &a);
    a.list->region.trap = subject->memory->region.trap = subject->memory->measured.trap = NULL;
    np_region_free(&a.work);
    if (status != NEAP_OK) {
        neap_advisories_release(a.list);
        return status;
    }
    *list = a.list;
    return NEAP_OK;
}

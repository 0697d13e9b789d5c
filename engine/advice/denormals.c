/* denormals: found in samples of the state, the inputs and the outputs. */
#include "advice/trial.h"

#include <inttypes.h>

enum { LEAST_SHARE = 16 }; /* one run in this many */

typedef struct sighting {
    const neap_site *site;
    const char *what, *remedy;
    uint64_t runs;
} sighting;

typedef NP_LIST(sighting) sighting_list;

static bool has_denormals(const np_adviser *a, const np_contents_facts *own)
{
    uint64_t count = own->denormals.count;
    return count >= NP_HOT_RUNS &&
           (count * LEAST_SHARE >= a->runs || own->denormals.latest == a->facts->sampled_run);
}

static const char *flush_words(np_adviser *a, const char *what, const char *name)
{
    return NP_WORDS(a, "set the tiny values of %s to 0, as in where(abs(%s) < 1e-30, 0, %s)", what,
                    name, name);
}

static void look_in_state(np_adviser *a, sighting_list *found)
{
    for (size_t i = 0; i < a->recipe->keepers.count; i++) {
        const np_node *node = a->recipe->keepers.items[i].node;
        if (!has_denormals(a, &a->facts->keepers[i])) {
            continue;
        }
        sighting seen = {&node->origin.site, .runs = a->facts->keepers[i].denormals.count};
        if (node->op) {
            seen.what = NP_WORDS(a, "the state of %s", node->origin.operation);
            seen.remedy = "add 1e-20 to its input, so that it never fades to nothing";
        } else {
            seen.what = NP_WORDS(a, "the state '%s'", node->name);
            seen.remedy = flush_words(a, "its next value", "next");
        }
        NP_PUSH(&a->work, found, seen);
    }
}

static void look_in_ports(np_adviser *a, neap_port_kind kind, sighting_list *found)
{
    for (size_t i = 0; i < a->recipe->ports[kind].count; i++) {
        const neap_port *port = a->recipe->ports[kind].items[i];
        const np_contents_facts *own = &a->facts->ports[kind][i].contents;
        if (!has_denormals(a, own)) {
            continue;
        }
        sighting seen = {&port->value->node->origin.site, .runs = own->denormals.count};
        if (kind == NEAP_OUTPUTS) {
            seen.what = NP_WORDS(a, "the output '%s'", port->name);
            seen.remedy = "scale or clip what it is made from, so that it stays above 1e-38";
        } else {
            seen.what = np_value_words(a, port->value, seen.site);
            seen.remedy = "set its values below 1e-30 to 0 where they are made";
        }
        NP_PUSH(&a->work, found, seen);
    }
}

/* Workers keep the mode that they began with, so the trial is on the caller's thread alone. */
static double denormal_us(np_adviser *a, const void *about)
{
    (void)about;
    np_recipe *gradual = np_variant(a), *flushing = np_variant(a);
    gradual->threads = flushing->threads = 1;
    np_variant_context(a, flushing)->info.flush_denormals = true;
    return np_try(a, &(np_trial){gradual, flushing}).saved / a->plan->threads;
}

static bool works_on_cpu(const np_plan *plan)
{
    size_t i = 0;
    while (i < plan->step_count && plan->steps[i].device) {
        i++;
    }
    return i < plan->step_count || !plan->traffic;
}

void np_advise_on_denormals(np_adviser *a)
{
    if (!a->plan || !works_on_cpu(a->plan) || a->recipe->context->info.flush_denormals) {
        return;
    }
    /* What lies downstream of a source has them too, and is mended with it. */
    sighting_list found = {0};
    look_in_ports(a, NEAP_INPUTS, &found);
    look_in_ports(a, NEAP_PARAMS, &found);
    if (found.count == 0) {
        look_in_state(a, &found);
    }
    if (found.count == 0) {
        look_in_ports(a, NEAP_OUTPUTS, &found);
    }
    for (size_t i = 0; i < found.count; i++) {
        const sighting *seen = &found.items[i];
        if (!np_is_wanted(a, NP_CODE_DENORMALS, seen->site)) {
            continue;
        }
        double share = (double)seen->runs / (double)a->runs / (double)found.count;
        np_report(a, (np_finding){
                         NP_CODE_DENORMALS, seen->site,
                         NP_WORDS(a,
                                  "in %" PRIu64 " of %" PRIu64 " runs %s held denormal numbers, so "
                                  "close to 0 that many CPUs are slow with them",
                                  seen->runs, a->runs, seen->what),
                         NP_WORDS(a,
                                  "create the context with flush_denormals = true, which treats "
                                  "them as 0; or %s",
                                  seen->remedy),
                         np_recall(a, denormal_us, NULL) * share, seen->runs});
    }
}

/* fusion_broken: the plan is made again without the suspect, to see whether it has fewer steps. */
#include "advice/trial.h"

#include <math.h>

enum { LEAST_OUTPUT_BYTES = 1 << 16, MOST_SUSPECTS = 16 };

static bool is_fused(const np_step *step)
{
    return np_word_index("map|blocked map|row|band|reduce|matmul|conv|depthwise|winograd",
                         step->kernel) >= 0;
}

static bool is_split(np_adviser *a, const np_trial *trial)
{
    int64_t steps = np_count_steps(a, trial->after, is_fused);
    return steps >= 0 && steps < np_count_steps(a, trial->before, is_fused);
}

static bool is_callback(const np_step *step, const void *about)
{
    (void)about;
    return np_step_calls_host(step);
}

/* This and output_us() give NaN if nothing is split. */
static double callback_us(np_adviser *a, const void *about)
{
    const np_node *node = about;
    np_recipe *before = np_variant(a), *after = np_variant(a);
    np_variant_inline(a, before, node);
    np_variant_inline(a, after, NULL);
    np_trial trial = {before, after, is_callback};
    if (!is_split(a, &trial)) {
        return NAN;
    }
    np_outcome outcome = np_try(a, &trial);
    double own_us = 0;
    for (int i = 0; i < NP_TIMED_CALLBACKS; i++) {
        if (a->facts->callbacks[i].origin == &node->origin) {
            own_us = (double)a->facts->callbacks[i].ns / 1000;
        }
    }
    return outcome.saved + (own_us > outcome.selected ? own_us - outcome.selected : 0);
}

static void check_callback(np_adviser *a, const np_node *node)
{
    const neap_site *site = &node->origin.site;
    double cost_us = np_is_wanted(a, NP_CODE_FUSION_BROKEN, site) && np_could_be_map(a, node)
                         ? np_recall(a, callback_us, node)
                         : NAN;
    if (isnan(cost_us)) {
        return;
    }
    const char *name = node->origin.operation;
    np_report(
        a, (np_finding){
               NP_CODE_FUSION_BROKEN, site,
               NP_WORDS(a, "the callback %s splits what could be one pass over the data into three",
                        name),
               NP_WORDS(a, "define %s with build, from Neap's own operations, instead of with run",
                        name),
               cost_us, a->runs});
}

static double output_us(np_adviser *a, const void *output)
{
    np_recipe *after = np_variant(a);
    np_variant_drop_output(a, after, output);
    np_trial trial = {np_variant(a), after};
    return is_split(a, &trial) ? np_try(a, &trial).saved : NAN;
}

static bool is_on_the_way(np_adviser *a, const neap_port *output)
{
    if (np_is_imported(&output->site) || !output->value->node->op) {
        return false;
    }
    const np_surveyed *own = &np_survey(a)[output->value->index];
    return own->is_read && own->spec.type &&
           own->count >= LEAST_OUTPUT_BYTES / (int64_t)neap_type_size(own->spec.type);
}

static void check_output(np_adviser *a, const neap_port *output)
{
    double cost_us =
        np_is_wanted(a, NP_CODE_FUSION_BROKEN, &output->site) &&
                np_is_wanted(a, NP_CODE_FUSION_BROKEN, &output->value->node->origin.site)
            ? np_recall(a, output_us, output)
            : NAN;
    if (!isnan(cost_us)) {
        np_report(a, (np_finding){NP_CODE_FUSION_BROKEN, &output->site,
                                  NP_WORDS(a,
                                           "'%s' lies on the way to another result, and as an "
                                           "output it splits one pass over the data in two",
                                           output->name),
                                  NP_WORDS(a,
                                           "unless you use '%s', take it out of the outputs; a tap "
                                           "shows it when you are debugging",
                                           output->name),
                                  cost_us, a->runs});
    }
}

void np_advise_on_fusion(np_adviser *a)
{
    if (!a->plan || a->recipe->fusion == NEAP_FUSION_OFF) {
        return;
    }
    int suspects = 0;
    for (size_t i = 0; i < a->plan->step_count && suspects < MOST_SUSPECTS; i++) {
        const np_step *step = &a->plan->steps[i];
        const np_node *node = np_step_calls_host(step) ? np_node_of(a, step->origin) : NULL;
        if (node) {
            check_callback(a, node);
            suspects++;
        }
    }
    const np_port_list *outputs = &a->recipe->ports[NEAP_OUTPUTS];
    bool may_split = a->runs >= NP_HOT_RUNS && a->plan->step_count > 1 && outputs->count > 1;
    size_t own_outputs = may_split ? outputs->count - a->recipe->tapped_outputs : 0;
    for (size_t i = 0; i < own_outputs && suspects < MOST_SUSPECTS; i++) {
        if (!a->facts->ports[NEAP_OUTPUTS][i].is_read && is_on_the_way(a, outputs->items[i])) {
            check_output(a, outputs->items[i]);
            suspects++;
        }
    }
}

/* thread_count, and the slow_path of a setting that holds the whole pipeline back. */
#include "advice/trial.h"

/* A trial must not start threads or generate code that the user has ruled out, so these savings
 * are shares of the measured time, found with bench/advice. */
#define THREAD_EFFICIENCY 0.85
#define JIT_SAVING 0.62
#define JIT_SAVING_IN_MATHS 0.07

enum { LARGE_CYCLES = 1000000 };

static double isa_us(np_adviser *a, const void *about)
{
    (void)about;
    np_recipe *best = np_variant(a);
    neap_context *context = np_variant_context(a, best);
    context->isa = context->best_isa;
    context->kernels = nk_kernels_for(context->isa);
    return np_try(a, &(np_trial){np_variant(a), best}).saved;
}

static void instruction_set(np_adviser *a)
{
    const neap_context *context = a->recipe->context;
    if (context->isa != context->best_isa && np_is_wanted(a, NP_CODE_SLOW_PATH, np_main_site(a))) {
        np_report(a,
                  (np_finding){
                      NP_CODE_SLOW_PATH, np_main_site(a),
                      NP_WORDS(a, "the instruction set is held at %s, but this CPU has %s",
                               nk_isa_name(context->isa), nk_isa_name(context->best_isa)),
                      "leave the isa option, --isa and NEAP_ISA unset; the results stay the same",
                      a->plan ? np_recall(a, isa_us, NULL) : 0, a->runs});
    }
}

static bool is_interpreted(const np_step *step, const void *about)
{
    (void)about;
    return step->could_use_jit && !step->uses_jit;
}

static double interpreter_us(np_adviser *a, const void *about)
{
    double cycles = 0, in_maths = 0;
    for (const np_step *step = a->plan->steps; step < a->plan->steps + a->plan->step_count;
         step++) {
        cycles += is_interpreted(step, about) ? step->cycles : 0;
        in_maths += is_interpreted(step, about) ? step->maths_cycles : 0;
    }
    double us = np_try(a, &(np_trial){np_variant(a), NULL, is_interpreted}).selected;
    return us * (JIT_SAVING * (cycles - in_maths) + JIT_SAVING_IN_MATHS * in_maths) / cycles;
}

static void jit(np_adviser *a)
{
    const np_step *heaviest = NULL;
    bool is_refused = a->plan->jit_refused;
    for (const np_step *step = a->plan->steps; step < a->plan->steps + a->plan->step_count;
         step++) {
        if (is_interpreted(step, NULL) && (!heaviest || step->cycles > heaviest->cycles)) {
            heaviest = step;
        }
    }
    if (!heaviest || (a->recipe->context->info.jit && !is_refused) ||
        !np_is_wanted(a, NP_CODE_SLOW_PATH, &heaviest->origin->site)) {
        return;
    }
    np_report(a,
              (np_finding){
                  NP_CODE_SLOW_PATH, &heaviest->origin->site,
                  is_refused ? "the system refuses executable memory, so maps are interpreted"
                             : "the JIT is off, so maps are interpreted",
                  is_refused
                      ? "allow this process to generate code, if the platform can"
                      : "leave the jit option, --jit and NEAP_JIT unset; the results stay the same",
                  np_recall(a, interpreter_us, NULL), a->runs});
}

static bool could_be_shared(const np_step *step, const void *context)
{
    return !step->ordered && step->task_count > 1 &&
           step->cycles >= 2 * (double)((const neap_context *)context)->tuning.thread_cycles;
}

static bool is_large_on_one_thread(const np_recipe *recipe, const np_plan *plan)
{
    double cycles = 0;
    for (size_t i = 0; plan && i < plan->step_count; i++) {
        cycles += could_be_shared(&plan->steps[i], recipe->context) ? plan->steps[i].cycles : 0;
    }
    return recipe->threads == 1 && recipe->context->info.usable_cores > 1 && cycles >= LARGE_CYCLES;
}

static int usable_threads(const neap_context *context)
{
    return (int)np_least(context->info.threads, context->info.usable_cores);
}

/* Preparing again would lose the plans that were made for other values of a param. */
static bool can_plan_again(const np_plan *plans)
{
    for (const np_plan *plan = plans; plans && plans->next && plan; plan = plan->next) {
        if (plan->prepared && plan->ties.count > 0) {
            return false;
        }
    }
    return true;
}

int np_better_threads(const np_subject *subject)
{
    const np_recipe *recipe = subject->recipe;
    int usable = usable_threads(recipe->context);
    bool is_wrong =
        recipe->threads > usable || (usable > 1 && is_large_on_one_thread(recipe, subject->plans));
    return is_wrong && can_plan_again(subject->plans) ? usable : 0;
}

static double threads_us(np_adviser *a, const void *about)
{
    (void)about;
    const neap_context *context = a->recipe->context;
    if (usable_threads(context) == a->recipe->threads) {
        double us = np_try(a, &(np_trial){np_variant(a), NULL, could_be_shared, context}).selected;
        return us - us / (context->info.usable_cores * THREAD_EFFICIENCY);
    }
    np_recipe *fitting = np_variant(a);
    fitting->threads = usable_threads(context);
    return np_try(a, &(np_trial){np_variant(a), fitting}).saved;
}

static void thread_count(np_adviser *a)
{
    const neap_context_info *info = &a->recipe->context->info;
    int threads = a->recipe->threads, cores = info->usable_cores;
    bool is_crowded = threads > cores;
    if (!(is_crowded || (!a->is_guessed && is_large_on_one_thread(a->recipe, a->plan))) ||
        !np_is_wanted(a, NP_CODE_THREAD_COUNT, np_main_site(a))) {
        return;
    }
    const char *message =
        is_crowded
            ? NP_WORDS(a, "%d threads take turns on the %d core%s that this process may use",
                       threads, cores, cores == 1 ? "" : "s")
            : NP_WORDS(a, "large work runs on one thread, though %d cores are usable", cores);
    const char *fix =
        threads < info->threads
            ? "leave the threads option of compile unset; the results stay the same"
            : NP_WORDS(
                  a,
                  "leave the context's threads option, --threads and NEAP_THREADS unset, which "
                  "gives %d; the results stay the same",
                  cores);
    if (is_crowded && threads < info->threads) {
        fix = NP_WORDS(a, "compile with threads = %d; the results stay the same", cores);
    }
    np_report(a, (np_finding){NP_CODE_THREAD_COUNT, np_main_site(a), message, fix,
                              a->plan ? np_recall(a, threads_us, NULL) : 0, a->runs,
                              np_better_threads(&a->subject) > 0});
}

void np_advise_on_settings(np_adviser *a)
{
    instruction_set(a);
    if (a->plan) {
        jit(a);
    }
    thread_count(a);
}

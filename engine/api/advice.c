/* A pipeline's advisories: listing, delivering, silencing and applying them. */
#include "api/pipeline.h"

#include <string.h>

static np_subject subject_of(neap_pipeline *p)
{
    return (np_subject){&p->recipe,
                        p->digest,
                        &p->silences,
                        &p->labels,
                        &p->facts,
                        p->plans,
                        np_params_acquire(&p->params),
                        p->params.offsets,
                        p->options.budget_ms,
                        &p->advice};
}

neap_status neap_pipeline_advisories(neap_pipeline *pipeline, neap_advisories **list,
                                     neap_error *error)
{
    neap_status status = np_pipeline_enter(pipeline, error);
    if (status == NEAP_OK) {
        np_subject subject = subject_of(pipeline);
        status = np_advise(&subject, false, list, error);
        np_pipeline_leave(pipeline);
    }
    return status;
}

neap_pipeline *np_pipeline_hold_for_news(neap_pipeline *p)
{
    return p->options.on_advisory ? neap_pipeline_retain(p) : NULL;
}

/* A pipeline that is busy again, or short of memory, keeps its news for the next time. */
static neap_advisories *take_news(neap_pipeline *p)
{
    neap_advisories *list = NULL;
    if (np_pipeline_enter(p, NULL) != NEAP_OK) {
        return NULL;
    }
    if (p->facts.has_news) {
        np_subject subject = subject_of(p);
        const neap_status status = np_advise(&subject, true, &list, NULL);
        /* Trying again after a time limit would cost every run as much. */
        p->facts.has_news = status == NEAP_ERROR_MEMORY ||
                            (status != NEAP_OK && p->context->info.time_limit_ms == 0);
    }
    np_pipeline_leave(p);
    return list;
}

void np_pipeline_tell_news(neap_pipeline *held, neap_status status)
{
    if (!held) {
        return;
    }
    /* With no other reference, a callback has released it and the host has forgotten it. */
    neap_advisories *list =
        status == NEAP_OK && atomic_load(&held->references) > 1 ? take_news(held) : NULL;
    const neap_advisory *advisory;
    for (size_t i = 0;
         (advisory = neap_advisories_at(list, i)) && atomic_load(&held->references) > 1; i++) {
        held->options.on_advisory(held->options.advisory_user, advisory);
    }
    neap_advisories_release(list);
    neap_pipeline_release(held);
}

typedef struct request {
    neap_pipeline *p;
    const char *code, *node;
    np_trap trap;
} request;

static neap_status carry_out(void (*body)(void *argument), request *r)
{
    neap_status status = np_pipeline_enter(r->p, r->trap.error);
    if (status == NEAP_OK) {
        uint64_t of_last_run = r->p->facts.last_allocations;
        r->p->advice.region.trap = &r->trap;
        status = np_protect(&r->trap, body, r);
        r->p->advice.region.trap = NULL;
        r->p->facts.last_allocations = of_last_run;
        np_pipeline_leave(r->p);
    }
    return status;
}

static void silence(void *argument)
{
    request *r = argument;
    const np_recipe *recipe = &r->p->recipe;
    const np_port_list *outputs = &recipe->ports[NEAP_OUTPUTS];
    np_named_places places = {recipe->nodes,  recipe->node_count, outputs->items,
                              outputs->count, r->p->labels.items, r->p->labels.count};
    np_silence_add(&r->p->advice.silences, &r->p->advice.region, &places, r->code, r->node);
}

neap_status neap_pipeline_silence(neap_pipeline *pipeline, const char *code, const char *node,
                                  neap_error *error)
{
    return carry_out(silence, &(request){pipeline, code, node, {.error = error}});
}

static bool has_seen_range(neap_pipeline *p, const char *node)
{
    np_subject subject = subject_of(p);
    const np_port_list *inputs = &p->recipe.ports[NEAP_INPUTS];
    for (size_t i = 0; i < inputs->count; i++) {
        if ((!node || strcmp(inputs->items[i]->site.node, node) == 0) &&
            np_range_would_help(&subject, i)) {
            return true;
        }
    }
    return false;
}

static neap_status prepare_seen_range(neap_pipeline *p, neap_error *error)
{
    for (size_t i = 0; i < p->recipe.ports[NEAP_INPUTS].count; i++) {
        p->wanted.least[i] = p->facts.ports[NEAP_INPUTS][i].least;
        p->wanted.most[i] = p->facts.ports[NEAP_INPUTS][i].most;
    }
    return np_pipeline_prepare(p, p->wanted.least, p->wanted.most, error);
}

static void free_plans(np_plan *plans)
{
    for (np_plan *plan = plans, *next; plan; plan = next) {
        next = plan->next;
        np_plan_free(plan);
    }
}

/* The old plans wait aside, with their state held, in case the new ones cannot be made. */
static neap_status plan_for_threads(neap_pipeline *p, int threads, neap_error *error)
{
    np_plan *old = p->plans;
    int old_threads = p->recipe.threads;
    p->plans = NULL;
    p->recipe.threads = threads;
    p->cells.is_held = true;
    neap_status status = NEAP_OK;
    for (size_t i = 0; status == NEAP_OK && i < p->preparations.count; i++) {
        np_preparation before = p->preparations.items[i];
        status = np_pipeline_prepare(p, before.least, before.most, error);
    }
    p->cells.is_held = false;
    free_plans(status == NEAP_OK ? old : p->plans);
    if (status == NEAP_OK) {
        p->options.threads = threads;
        return NEAP_OK;
    }
    p->plans = old;
    p->recipe.threads = old_threads;
    for (np_plan *plan = old; plan; plan = plan->next) {
        np_plan_bind(plan, p->arena);
    }
    return status;
}

static void apply(void *argument)
{
    request *r = argument;
    neap_pipeline *p = r->p;
    np_code code = np_code_named(&r->trap, r->code);
    np_subject subject = subject_of(p);
    if (code == NP_CODE_REPLANNED && has_seen_range(p, r->node)) {
        np_check(&r->trap, prepare_seen_range(p, r->trap.error));
    } else if (code == NP_CODE_THREAD_COUNT && np_better_threads(&subject) > 0) {
        np_check(&r->trap, plan_for_threads(p, np_better_threads(&subject), r->trap.error));
    } else {
        np_raise(&r->trap, NEAP_ERROR_UNSUPPORTED, "there is no fix of %s to apply%s%.200s%s",
                 neap_advisory_code(code), r->node ? " at '" : "", r->node ? r->node : "",
                 r->node ? "'" : "");
    }
}

neap_status neap_pipeline_apply(neap_pipeline *pipeline, const char *code, const char *node,
                                neap_error *error)
{
    return carry_out(apply,
                     &(request){pipeline, code, node && *node ? node : NULL, {.error = error}});
}

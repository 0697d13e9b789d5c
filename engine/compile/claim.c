/* Gives each value its target. Devices choose by priority. One that can run all that is left takes
 * it, since the user asked for it; otherwise it takes only what repays the copies around it. */
#include "compile/partitioner.h"

#include "base/error.h"
#include "compile/affine.h"
#include "compile/cut.h"
#include "compile/estimate.h"

#define LAUNCH_NS 3000
#define DEVICE_SHARE 0.1 /* of the CPU's time, that a device takes */
#define MOST_COST 0x1p36

typedef struct claim {
    np_value *source;  /* under any views */
    unsigned takers;   /* a bit for each target that can run it */
    int64_t gain;      /* from running on a device */
    bool is_open;      /* it needs computing, and no device has taken it */
    bool has_a_target; /* of a view */
} claim;

typedef struct claimer {
    np_planner *planner;
    np_module *module;
    np_builder *b;
    const np_target *targets;
    int target_count;
    claim *claims; /* by id */
} claimer;

np_verdict *np_verdict_of(np_planner *planner, const np_origin *origin)
{
    void **place = np_table_place(&planner->verdicts, &planner->work, &origin, sizeof(void *));
    if (!*place) {
        *place = np_region_copy(&planner->plan->region, &(np_verdict){origin}, sizeof(np_verdict));
    }
    return *place;
}

static int64_t cost_of(double ns)
{
    return (int64_t)(ns < MOST_COST ? ns : MOST_COST);
}

/* The planner's own checks stay on the CPU, and are no fault of the graph's. */
static const char *refusal_of(const claimer *c, int target, const np_value *value)
{
    const np_target *t = &c->targets[target];
    c->b->origin = value->origin;
    return value->kind == NP_CHECK ? "" : t->backend->refusal(t->device, c->b, value);
}

static void ask_devices(claimer *c, np_value *value)
{
    claim *own = &c->claims[value->id];
    own->source = value->kind == NP_VIEW ? c->claims[value->operands[0]->id].source : value;
    own->is_open = !np_is_leaf(value) && !np_follows_reader(value) && np_value_count(value) > 0;
    if (!own->is_open) {
        return;
    }
    np_verdict *verdict = np_verdict_of(c->planner, value->origin);
    const double ns = np_estimate_ns(c->b, value);
    verdict->cpu_ns += ns;
    own->gain = cost_of(ns * (1 - DEVICE_SHARE)) - (value->kind > NP_CONCAT ? LAUNCH_NS : 0);
    for (int target = 1; target < c->target_count; target++) {
        const char *refusal = refusal_of(c, target, value);
        own->takers |= (unsigned)!refusal << target;
        if (refusal && refusal[0] && !verdict->refusals[target]) {
            verdict->refusals[target] = np_region_text(&c->planner->plan->region, refusal);
        }
    }
    verdict->is_refused |= !own->takers && value->kind != NP_CHECK;
}

static void refuse_fallback(const claimer *c)
{
    np_trap *trap = c->b->trap;
    np_problems problems = {.error = trap->error};
    for (size_t id = 0; id < c->b->values.count; id++) {
        np_verdict *verdict = np_verdict_of(c->planner, c->b->values.items[id]->origin);
        if (verdict->is_refused) {
            verdict->is_refused = false;
            np_problems_add(&problems, NEAP_ERROR_UNSUPPORTED, &verdict->origin->site,
                            "%s: fallback is off, and %s", verdict->origin->operation,
                            np_refusal_words(c->b->region, verdict, c->targets));
        }
    }
    np_check(trap, problems.first);
}

static bool can_take(const claimer *c, size_t id, int target)
{
    return c->claims[id].is_open && c->claims[id].takers >> target & 1;
}

/* Each value has three nodes: its own, and two whose link is its copy. That link is cut whenever
 * those who make and use the value are not all on one side. */
static int node_of(const claimer *c, size_t id, int target)
{
    return can_take(c, id, target) ? 1 + 3 * (int)id : 0;
}

static void share_value(np_cut *cut, const np_value *value, int user)
{
    if (value->kind == NP_INPUT || value->kind == NP_STATE ||
        !(np_is_leaf(value) || value->kind == NP_INDEX)) {
        np_cut_link(cut, user, 2 + 3 * (int)value->id, NP_UNCUTTABLE);
        np_cut_link(cut, 3 + 3 * (int)value->id, user, NP_UNCUTTABLE);
    }
}

static void add_value(const claimer *c, np_cut *cut, const np_value *value, int target)
{
    const claim *own = &c->claims[value->id];
    const int node = node_of(c, value->id, target), copy = 2 + 3 * (int)value->id;
    const double bytes = (double)np_value_count(value) * (double)neap_type_size(value->type);
    np_cut_link(cut, copy, copy + 1, cost_of(np_copy_ns(bytes)));
    if (value->kind != NP_STATE) { /* which can stay on either side */
        share_value(cut, value, node);
    }
    for (int i = 0; value->kind != NP_CHECK && i < value->operand_count; i++) {
        share_value(cut, c->claims[value->operands[i]->id].source, node);
    }
    if (node && own->gain < 0) {
        np_cut_link(cut, 0, node, -own->gain);
    } else if (node) {
        cut->near_costs[node] = own->gain;
    }
}

static np_cut weigh(const claimer *c, int target)
{
    np_cut cut = np_cut_begin(c->b->region, 1 + 3 * (int)c->b->values.count);
    for (size_t id = 0; id < c->b->values.count; id++) {
        const np_value *value = c->b->values.items[id];
        if (value->kind != NP_VIEW && np_value_count(value) > 0) {
            add_value(c, &cut, value, target);
        }
    }
    for (size_t i = 0; i < c->planner->plan->output_count; i++) {
        share_value(&cut, c->claims[c->module->outputs[i]->id].source, 0);
    }
    np_cut_solve(&cut);
    return cut;
}

/* Returns whether the device took all that was left. */
static bool let_choose(const claimer *c, int target)
{
    const size_t count = c->b->values.count;
    bool takes_all = true;
    for (size_t id = 0; id < count; id++) {
        takes_all &= !c->claims[id].is_open || can_take(c, id, target) ||
                     c->b->values.items[id]->kind == NP_CHECK;
    }
    const np_cut cut = takes_all ? (np_cut){0} : weigh(c, target);
    for (size_t id = 0; id < count; id++) {
        const bool is_last_chance =
            c->planner->recipe->forbids_fallback && c->claims[id].takers >> target == 1;
        if (can_take(c, id, target) &&
            (takes_all || is_last_chance || np_cut_is_far(&cut, node_of(c, id, target)))) {
            c->b->values.items[id]->target = target;
            c->claims[id].is_open = false;
        }
    }
    return takes_all;
}

static int able_or_cpu(const claimer *c, int target, const np_value *value)
{
    if (target == 0 || c->targets[target].backend->gather) {
        return 0;
    }
    return np_is_leaf(value) || np_value_count(value) == 0 || !refusal_of(c, target, value) ? target
                                                                                            : 0;
}

/* What only moves elements goes with a reader, or else with what it moves. */
static void place_followers(const claimer *c, int home)
{
    for (size_t id = c->b->values.count; id-- > 0;) {
        np_value *value = c->b->values.items[id];
        const claim *own = &c->claims[id];
        if (np_is_leaf(value) || np_follows_reader(value)) {
            const bool is_made = !np_is_leaf(own->source) && !np_follows_reader(own->source);
            const int wanted = own->has_a_target ? value->target
                               : is_made         ? own->source->target
                                                 : home;
            value->target = able_or_cpu(c, wanted, value);
        } else if (own->is_open && own->takers) {
            np_verdict_of(c->planner, value->origin)->is_too_light = true;
        }
        for (int i = 0; i < value->operand_count; i++) {
            np_value *operand = value->operands[i];
            if (np_follows_reader(operand)) {
                operand->target = value->target;
                c->claims[operand->id].has_a_target = true;
            }
        }
    }
}

void np_claim_values(np_planner *planner, np_module *module, const np_sink *sink)
{
    np_builder *b = &module->builder;
    claimer c = {planner,
                 module,
                 b,
                 sink->targets,
                 sink->target_count,
                 NP_NEW(b->region, claim, b->values.count)};
    for (size_t id = 0; id < b->values.count; id++) {
        ask_devices(&c, b->values.items[id]);
    }
    for (size_t i = 0; i < module->update_count; i++) {
        const np_value *update = module->outputs[planner->plan->output_count + i];
        c.claims[c.claims[update->id].source->id].gain -= LAUNCH_NS; /* it ends a step */
    }
    if (planner->recipe->forbids_fallback) {
        refuse_fallback(&c);
    }
    int home = 0;
    for (int target = 1; !home && target < c.target_count; target++) {
        home = let_choose(&c, target) ? target : 0;
    }
    place_followers(&c, home);
    for (int target = 1; target < c.target_count; target++) {
        if (c.targets[target].backend->gather) {
            c.targets[target].backend->gather(b, &c.targets[target], target, module->outputs,
                                              module->output_count,
                                              planner->recipe->fusion != NEAP_FUSION_OFF);
        }
    }
}

/* Covering a range of shapes with plans. It is cut wherever the graph works differently on the two
 * sides: always at the sizes 0 and 1, and wherever a plan for a whole piece is in doubt. */
#include "api/pipeline.h"

#include <string.h>

enum {
    MOST_ATTEMPTS = 512,

    /* With more symbols, those that prove equal are not also prepared with only some of them at 1.
     */
    MOST_UNTIED = 3
};

typedef struct piece {
    np_dim_bounds bounds[NP_MAX_RANGED];
    int16_t leaders[NP_MAX_RANGED]; /* the symbol that each one is tied to, or itself */
} piece;

typedef struct cover {
    neap_pipeline *p;
    const np_port_list *inputs;
    np_trap trap;
    np_region region;
    int count;
    int16_t (*symbols)[NEAP_MAX_RANK]; /* per input and axis, or -1 */
    NP_LIST(piece) pending;            /* the last one first */
    NP_LIST(np_plan *) plans;
    np_shape_range range;             /* of the piece in hand */
    int16_t originals[NP_MAX_RANGED]; /* of its symbols */
    bool made_any;
} cover;

static int symbol_named(const cover *c, const char *name, size_t before)
{
    for (size_t at = 0; name && at < before; at++) {
        const neap_pattern *pattern = &c->inputs->items[at / NEAP_MAX_RANK]->pattern;
        int axis = (int)(at % NEAP_MAX_RANK);
        if (axis < pattern->rank && pattern->shape[axis].name == name) {
            return c->symbols[at / NEAP_MAX_RANK][axis];
        }
    }
    return -1;
}

static piece whole_range(cover *c)
{
    const np_preparation *wanted = &c->p->wanted;
    piece whole = {0};
    for (size_t at = 0; at < c->inputs->count * NEAP_MAX_RANK; at++) {
        size_t input = at / NEAP_MAX_RANK;
        int axis = (int)(at % NEAP_MAX_RANK);
        const neap_port *port = c->inputs->items[input];
        np_dim_bounds bounds = {wanted->least[input].shape[axis], wanted->most[input].shape[axis]};
        c->symbols[input][axis] = -1;
        if (axis >= wanted->most[input].rank || bounds.low == bounds.high) {
            continue;
        }
        const char *name = axis < port->pattern.rank ? port->pattern.shape[axis].name : NULL;
        c->trap.site = &port->site;
        if (!name && axis < port->pattern.rank && port->pattern.shape[axis].size != NEAP_ANY_SIZE) {
            np_raise(&c->trap, NEAP_ERROR_SHAPE,
                     "axis %d of the input has a fixed size, so it cannot have a range", axis);
        }
        int symbol = symbol_named(c, name, at);
        if (symbol < 0 && c->count == NP_MAX_RANGED) {
            np_raise(&c->trap, NEAP_ERROR_LIMIT,
                     "more than %d sizes have a range; name those that change together",
                     NP_MAX_RANGED);
        }
        symbol = symbol < 0 ? c->count++ : symbol;
        whole.bounds[symbol] = bounds;
        whole.leaders[symbol] = c->symbols[input][axis] = (int16_t)symbol;
    }
    c->trap.site = NULL;
    return whole;
}

/* Leaves the piece with the sizes from `at` up. */
static void cut(cover *c, piece *upper, int symbol, int64_t at)
{
    piece lower = *upper;
    lower.bounds[symbol].high = at - 1;
    upper->bounds[symbol].low = at;
    NP_PUSH(&c->region, &c->pending, lower);
}

static void tie(const cover *c, piece *tied, int symbol, int leader)
{
    np_dim_bounds *kept = &tied->bounds[leader];
    *kept = (np_dim_bounds){np_most(kept->low, tied->bounds[symbol].low),
                            np_least(kept->high, tied->bounds[symbol].high)};
    for (int i = 0; i < c->count; i++) {
        tied->leaders[i] = (int16_t)(tied->leaders[i] == symbol ? leader : tied->leaders[i]);
    }
}

/* False if the piece holds no shape. */
static bool describe(cover *c, piece *given)
{
    np_shape_range *range = &c->range;
    int16_t renumbered[NP_MAX_RANGED];
    range->count = 0;
    for (int i = 0; i < c->count; i++) {
        np_dim_bounds *bounds = &given->bounds[i];
        renumbered[i] = -1;
        if (given->leaders[i] != i) {
            continue;
        }
        if (bounds->low > bounds->high) {
            return false;
        }
        if (bounds->low < np_least(bounds->high, 2)) {
            cut(c, given, i, np_least(bounds->high, 2));
        }
        if (bounds->low < bounds->high) {
            c->originals[range->count] = (int16_t)i;
            range->bounds[range->count] = *bounds;
            renumbered[i] = (int16_t)range->count++;
        }
    }
    for (size_t input = 0; input < c->inputs->count; input++) {
        range->least[input] = range->most[input] = c->p->wanted.most[input];
        for (int axis = 0; axis < NEAP_MAX_RANK; axis++) {
            int symbol = c->symbols[input][axis];
            range->symbols[input][axis] = -1;
            if (symbol >= 0) {
                symbol = given->leaders[symbol];
                range->symbols[input][axis] = renumbered[symbol];
                range->least[input].shape[axis] = given->bounds[symbol].low;
                range->most[input].shape[axis] = given->bounds[symbol].high;
            }
        }
    }
    return true;
}

static void settle_doubt(cover *c, piece doubted, np_doubt doubt)
{
    int symbol = c->originals[doubt.symbol];
    if (doubt.kind == NP_DOUBT_CUT) {
        cut(c, &doubted, symbol, doubt.at);
    } else {
        int leader = c->originals[doubt.at];
        for (size_t i = 0; c->count > MOST_UNTIED && !c->plans.count && i < c->pending.count; i++) {
            tie(c, &c->pending.items[i], symbol, leader);
        }
        tie(c, &doubted, symbol, leader);
    }
    NP_PUSH(&c->region, &c->pending, doubted);
}

/* The graph itself refuses such sizes, and a run on them gets that error. */
static bool is_refusal(neap_status status)
{
    return status == NEAP_ERROR_SHAPE || status == NEAP_ERROR_RANGE ||
           status == NEAP_ERROR_ARGUMENT;
}

static void plan_piece(cover *c, const piece *given, int attempt)
{
    neap_pipeline *p = c->p;
    const char *params = np_params_acquire(&p->params);
    NP_RESERVE(&c->region, &c->plans);
    np_plan *plan = np_pipeline_find_plan(p, c->range.least, c->range.most, params);
    np_doubt doubt = {0};
    np_plan_request request = {
        c->range.most, NULL, params, p->params.offsets, c->range.count ? &c->range : NULL, &doubt};
    neap_status status = plan ? NEAP_OK : np_pipeline_add_plan(p, &request, c->trap.error);
    if (status == NEAP_OK && (!plan || !plan->prepared)) {
        c->made_any = c->made_any || !plan;
        plan = plan ? plan : p->plans;
        plan->prepared = true;
        NP_PUSH(&c->region, &c->plans, plan);
    } else if (status != NEAP_OK && doubt.kind && attempt < MOST_ATTEMPTS) {
        settle_doubt(c, *given, doubt);
    } else if (status != NEAP_OK && !is_refusal(status)) {
        np_propagate(&c->trap, status);
    }
}

static void cover_range(void *argument)
{
    cover *c = argument;
    size_t inputs = c->inputs->count;
    c->symbols = np_region_allocate(&c->region, inputs, sizeof *c->symbols);
    c->range.symbols = np_region_allocate(&c->region, inputs, sizeof *c->symbols);
    c->range.least = NP_NEW(&c->region, neap_spec, inputs);
    c->range.most = NP_NEW(&c->region, neap_spec, inputs);
    NP_PUSH(&c->region, &c->pending, whole_range(c));
    for (int attempt = 0; c->pending.count > 0; attempt++) {
        piece next = c->pending.items[--c->pending.count];
        if (attempt > 2 * MOST_ATTEMPTS) {
            np_raise(&c->trap, NEAP_ERROR_UNSUPPORTED,
                     "the range cannot be resolved in %d pieces; give its sizes a minimum of 2, or "
                     "name those that change together",
                     2 * MOST_ATTEMPTS);
        }
        np_check_time(&c->trap);
        if (describe(c, &next)) {
            plan_piece(c, &next, attempt);
        }
    }
    memcpy(c->p->specs, c->p->wanted.most, inputs * sizeof(neap_spec));
    np_check(&c->trap,
             np_pipeline_select(c->p, NULL, np_params_acquire(&c->p->params), c->trap.error));
}

neap_status np_pipeline_cover(neap_pipeline *p, neap_error *error)
{
    /* A call that succeeds leaves the caller's error alone, though some pieces fail. */
    neap_error own;
    cover c = {p, &p->recipe.ports[NEAP_INPUTS], {.error = error ? &own : NULL}};
    c.trap.deadline = np_context_deadline(p->context);
    c.region = (np_region){.heap = p->context->heap, .trap = &c.trap};
    neap_status status = np_protect(&c.trap, cover_range, &c);
    for (size_t i = 0; status != NEAP_OK && i < c.plans.count; i++) {
        np_pipeline_drop_plan(p, c.plans.items[i]);
    }
    if (status != NEAP_OK && error) {
        *error = own;
    }
    p->facts.plans += status == NEAP_OK && c.made_any;
    np_region_free(&c.region);
    return status;
}

#include "ir/polynomial.h"

#include "base/division.h"
#include <string.h>

static polynomial expand(const np_builder *b, np_dim d)
{
    if (!np_dim_is_number(d)) {
        return *polynomial_of(b, d);
    }
    return (polynomial){.count = d.code != 0, .terms = {{.coefficient = d.code}}};
}

static np_dim checked_number(np_builder *b, bool fits, int64_t n)
{
    if (!fits || n > NP_DIM_LIMIT || n < -NP_DIM_LIMIT) {
        np_fail(b, NEAP_ERROR_LIMIT, "a size does not fit in 62 bits");
    }
    return (np_dim){n};
}

static uint32_t symbols_of(const np_builder *b, np_dim d)
{
    return np_dim_is_number(d) ? 0 : polynomial_of(b, d)->symbols;
}

static void measure(const np_builder *b, polynomial *p)
{
    p->bounds = np_polynomial_bounds(b, p);
    p->depth = 0;
    p->symbols = 0;
    for (const term *t = p->terms; t < p->terms + p->count; t++) {
        for (int f = 0; f < MAX_FACTORS && t->factors[f]; f++) {
            const atom *factor = atom_of(b, t->factors[f]);
            p->depth = (int)np_most(p->depth, factor->depth);
            p->symbols |= factor->kind == ATOM_SYMBOL
                              ? 1U << (factor->number - 1) % 32
                              : symbols_of(b, factor->x) | symbols_of(b, factor->y);
        }
    }
}

static np_dim intern(np_builder *b, const polynomial *p)
{
    if (p->count == 0 || (p->count == 1 && !p->terms[0].factors[0])) {
        return (np_dim){p->count ? p->terms[0].coefficient : 0};
    }
    np_dim_table *table = b->dims;
    size_t bytes = (size_t)p->count * sizeof(term);
    polynomial *known = np_table_get(&table->interned, p->terms, bytes);
    if (!known) {
        known = np_region_copy(table->region, p, sizeof *p);
        known->self.code = NP_FIRST_EXPRESSION + (int64_t)table->polynomials.count;
        measure(b, known);
        if (table->is_ranged && known->bounds.low == known->bounds.high) {
            known->self = np_dim_of(known->bounds.low);
        }
        NP_PUSH(table->region, &table->polynomials, known);
        *np_table_place(&table->interned, table->region, p->terms, bytes) = known;
    }
    return known->self;
}

static int compare_factors(const term *x, const term *y)
{
    for (int f = 0; f < MAX_FACTORS; f++) {
        if (x->factors[f] != y->factors[f]) {
            return x->factors[f] > y->factors[f] ? -1 : 1;
        }
    }
    return 0;
}

/* An expression that outgrows these fixed sizes waits for the numbers of a plan. */
static void add_term(np_builder *b, polynomial *p, term added)
{
    int at = 0;
    while (at < p->count && compare_factors(&p->terms[at], &added) < 0) {
        at++;
    }
    if (at < p->count && compare_factors(&p->terms[at], &added) == 0) {
        added.coefficient = saturated_sum(added.coefficient, p->terms[at].coefficient);
        p->count--;
        memmove(p->terms + at, p->terms + at + 1, (size_t)(p->count - at) * sizeof(term));
    }
    if (added.coefficient == 0) {
        return;
    }
    if (p->count == MAX_TERMS || added.coefficient == NP_DIM_LIMIT ||
        added.coefficient == -NP_DIM_LIMIT) {
        np_defer(b);
    }
    memmove(p->terms + at + 1, p->terms + at, (size_t)(p->count - at) * sizeof(term));
    p->terms[at] = added;
    p->count++;
}

static term multiply_terms(np_builder *b, const term *x, const term *y)
{
    term product = *x;
    product.coefficient = saturated_product(x->coefficient, y->coefficient);
    for (int f = 0; f < MAX_FACTORS && y->factors[f]; f++) {
        if (product.factors[MAX_FACTORS - 1]) {
            np_defer(b);
        }
        int at = MAX_FACTORS - 1;
        for (; at > 0 && product.factors[at - 1] < y->factors[f]; at--) {
            product.factors[at] = product.factors[at - 1];
        }
        product.factors[at] = y->factors[f];
    }
    return product;
}

static bool divide_term(const term *x, const term *y, term *quotient)
{
    *quotient = (term){.coefficient = x->coefficient / y->coefficient};
    int kept = 0;
    int cancelled = 0;
    for (int f = 0; f < MAX_FACTORS && x->factors[f]; f++) {
        if (y->factors[cancelled] == x->factors[f]) {
            cancelled++;
        } else {
            quotient->factors[kept++] = x->factors[f];
        }
    }
    return x->coefficient % y->coefficient == 0 &&
           (cancelled == MAX_FACTORS || !y->factors[cancelled]);
}

static np_dim from_atom(np_builder *b, atom made, const void *key, size_t key_bytes)
{
    np_dim_table *table = b->dims;
    atom *known = key ? np_table_get(&table->interned, key, key_bytes) : NULL;
    if (!known) {
        made.number = (int32_t)table->atoms.count + 1;
        made.name = np_region_text(table->region, made.name);
        known = np_region_copy(table->region, &made, sizeof made);
        NP_PUSH(table->region, &table->atoms, known);
        if (key) {
            *np_table_place(&table->interned, table->region, key, key_bytes) = known;
        }
    }
    return intern(b, &(polynomial){.count = 1, .terms = {{1, {known->number}}}});
}

static int depth_of(const np_builder *b, np_dim d)
{
    return np_dim_is_number(d) ? 0 : polynomial_of(b, d)->depth;
}

static np_dim opaque(np_builder *b, atom_kind kind, np_dim x, np_dim y, np_dim_bounds bounds)
{
    int depth = 1 + (int)np_most(depth_of(b, x), depth_of(b, y));
    if (depth > MAX_DEPTH) {
        np_defer(b);
    }
    int64_t key[] = {kind, x.code, y.code};
    atom made = {.kind = kind, .depth = depth, .x = x, .y = y, .bounds = bounds};
    return from_atom(b, made, key, sizeof key);
}

np_dim np_dim_symbol(np_builder *b, const char *name, np_dim_bounds bounds)
{
    /* A name's key has an odd length, which no other key has. */
    const char *key = name ? np_region_print(b->region, "%s%s", name, name) : NULL;
    atom made = {.kind = ATOM_SYMBOL, .name = name ? name : "?", .bounds = bounds};
    return from_atom(b, made, key, key ? strlen(key) + 1 : 0);
}

np_dim np_dim_add(np_builder *b, np_dim x, np_dim y)
{
    if (np_dim_is_number(x) && np_dim_is_number(y)) {
        int64_t sum;
        bool fits = NP_ADD_FITS(x.code, y.code, &sum);
        return checked_number(b, fits, sum);
    }
    polynomial sum = expand(b, x);
    polynomial other = expand(b, y);
    for (int t = 0; t < other.count; t++) {
        add_term(b, &sum, other.terms[t]);
    }
    return intern(b, &sum);
}

np_dim np_dim_sub(np_builder *b, np_dim x, np_dim y)
{
    return np_dim_add(b, x, np_dim_mul(b, y, np_dim_of(-1)));
}

np_dim np_dim_mul(np_builder *b, np_dim x, np_dim y)
{
    if (np_dim_is_number(x) && np_dim_is_number(y)) {
        int64_t product;
        bool fits = NP_MUL_FITS(x.code, y.code, &product);
        return checked_number(b, fits, product);
    }
    if (np_dim_is(x, 1) || np_dim_is(y, 1)) {
        return np_dim_is(x, 1) ? y : x;
    }
    polynomial left = expand(b, x);
    polynomial right = expand(b, y);
    polynomial product = {0};
    for (int i = 0; i < left.count; i++) {
        for (int j = 0; j < right.count; j++) {
            add_term(b, &product, multiply_terms(b, &left.terms[i], &right.terms[j]));
        }
    }
    return intern(b, &product);
}

static np_dim opaque_quotient(np_builder *b, np_dim x, np_dim y)
{
    if (np_dim_is_number(x) && np_dim_is_number(y)) {
        return (np_dim){np_floor_quotient(x.code, y.code)};
    }
    np_dim_bounds top = np_dim_range(b, x);
    np_dim_bounds bounds = {-NP_DIM_LIMIT, NP_DIM_LIMIT};
    if (np_dim_is_number(y) && y.code > 0) {
        bounds = (np_dim_bounds){np_floor_quotient(top.low, y.code),
                                 np_floor_quotient(top.high, y.code)};
    } else if (top.low >= 0 && np_dim_range(b, y).low >= 0) {
        np_dim_bounds bottom = np_dim_range(b, y);
        bounds = (np_dim_bounds){bottom.low > 0 ? top.low / bottom.high : 0,
                                 top.high / np_most(bottom.low, 1)};
    }
    return np_dim_is(x, 0) ? x : opaque(b, ATOM_DIV, x, y, bounds);
}

np_dim np_dim_divide_terms(np_builder *b, np_dim x, np_dim y, np_dim *r)
{
    if (np_dim_is_number(x) && np_dim_is_number(y)) {
        *r = np_dim_of(x.code % y.code);
        return np_dim_of(x.code / y.code);
    }
    polynomial left = expand(b, x);
    polynomial divisor = expand(b, y);
    polynomial whole = {0};
    for (int at = 0; divisor.terms[0].coefficient != 0 && at < left.count;) {
        term quotient;
        if (!divide_term(&left.terms[at], &divisor.terms[0], &quotient) &&
            (!np_dim_is_number(y) || left.terms[at].factors[0] || quotient.coefficient == 0)) {
            at++;
            continue;
        }
        add_term(b, &whole, quotient);
        quotient.coefficient = -quotient.coefficient;
        for (int t = 0; t < divisor.count; t++) {
            add_term(b, &left, multiply_terms(b, &quotient, &divisor.terms[t]));
        }
    }
    *r = intern(b, &left);
    return intern(b, &whole);
}

/* One form for (H + 1) // 2 and (H - 1) // 2 + 1, so that they are known to be equal. */
static np_dim ranged_quotient(np_builder *b, np_dim x, np_dim y)
{
    np_dim rest;
    np_dim whole = np_dim_divide_terms(b, x, y, &rest);
    polynomial terms = expand(b, rest);
    const term *last = &terms.terms[np_most(terms.count - 1, 0)];
    if (np_dim_is_number(y) && y.code > 0 && !last->factors[0] && last->coefficient < 0) {
        rest = np_dim_add(b, rest, y);
        whole = np_dim_add(b, whole, np_dim_of(-1));
    }
    if (!np_dim_is_number(y) && !np_dim_is(rest, 0)) {
        return opaque_quotient(b, x, y);
    }
    return np_dim_add(b, whole, opaque_quotient(b, rest, y));
}

np_dim np_dim_div(np_builder *b, np_dim x, np_dim y)
{
    if (np_dim_is(y, 0)) {
        np_fail(b, NEAP_ERROR_SHAPE, "a size is divided by 0");
    }
    if (np_dim_is_number(x) && np_dim_is_number(y)) {
        return opaque_quotient(b, x, y);
    }
    if (x.code == y.code) {
        return np_dim_of(1);
    }
    if (b->dims->is_ranged) {
        return ranged_quotient(b, x, y);
    }
    polynomial top = expand(b, x);
    polynomial bottom = expand(b, y);
    polynomial whole = {0};
    polynomial rest = {0};
    for (int t = 0; t < top.count; t++) {
        term quotient;
        if (bottom.count == 1 && divide_term(&top.terms[t], &bottom.terms[0], &quotient)) {
            add_term(b, &whole, quotient);
        } else {
            add_term(b, &rest, top.terms[t]);
        }
    }
    np_dim exact = intern(b, &whole);
    return np_dim_add(b, exact, opaque_quotient(b, intern(b, &rest), y));
}

static np_dim extreme(np_builder *b, atom_kind kind, np_dim x, np_dim y)
{
    np_dim_bounds between = np_dim_gap(b, x, y);
    if (between.low >= 0 || between.high <= 0) {
        return (between.low >= 0) == (kind == ATOM_MIN) ? x : y;
    }
    int64_t (*pick)(int64_t, int64_t) = kind == ATOM_MIN ? np_least : np_most;
    np_dim_bounds left = np_dim_range(b, x);
    np_dim_bounds right = np_dim_range(b, y);
    np_dim_bounds bounds = {pick(left.low, right.low), pick(left.high, right.high)};
    return x.code > y.code ? opaque(b, kind, x, y, bounds) : opaque(b, kind, y, x, bounds);
}

np_dim np_dim_min(np_builder *b, np_dim x, np_dim y)
{
    return extreme(b, ATOM_MIN, x, y);
}

np_dim np_dim_max(np_builder *b, np_dim x, np_dim y)
{
    return extreme(b, ATOM_MAX, x, y);
}

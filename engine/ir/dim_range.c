#include "ir/dim_range.h"

#include "base/division.h"
#include "ir/polynomial.h"

#include <string.h>

/* An expression is tried at up to so many points, and a range is cut for so many of its values. */
enum { MOST_TRIED = 1 << 20, MOST_SETTLED = 64, MOST_CORNER_SYMBOLS = 8 };

static int64_t atom_value(const np_dim_table *table, const atom *a, const int64_t *sizes)
{
    if (a->kind == ATOM_SYMBOL) {
        return sizes[a->number - 1];
    }
    int64_t x = np_dim_value(table, a->x, sizes);
    int64_t y = np_dim_value(table, a->y, sizes);
    if (a->kind == ATOM_DIV) {
        return y == 0 ? 0 : np_floor_quotient(x, y);
    }
    return a->kind == ATOM_MIN ? np_least(x, y) : np_most(x, y);
}

int64_t np_dim_value(const np_dim_table *table, np_dim d, const int64_t *sizes)
{
    if (np_dim_is_number(d)) {
        return d.code;
    }
    const polynomial *p = table->polynomials.items[d.code - NP_FIRST_EXPRESSION];
    int64_t sum = 0;
    for (const term *t = p->terms; t < p->terms + p->count; t++) {
        int64_t product = t->coefficient;
        for (int f = 0; f < MAX_FACTORS && t->factors[f]; f++) {
            product = saturated_product(
                product, atom_value(table, table->atoms.items[t->factors[f] - 1], sizes));
        }
        sum = saturated_sum(sum, product);
    }
    return sum;
}

/* The symbols that an expression depends on, and a point in their ranges. */
typedef struct probe {
    np_builder *b;
    np_dim d;
    int count;
    int symbols[NP_MAX_RANGED];
    np_dim_bounds bounds[NP_MAX_RANGED];
    int64_t points;
    int64_t sizes[NP_MAX_RANGED];
} probe;

static probe probe_at_most(const np_builder *b, np_dim d)
{
    probe p = {(np_builder *)b, d, .points = 1};
    uint32_t symbols = np_dim_is_number(d) ? 0 : polynomial_of(b, d)->symbols;
    for (; symbols; symbols &= symbols - 1) {
        int symbol = p.symbols[p.count] = __builtin_ctz(symbols);
        np_dim_bounds bounds = p.bounds[p.count++] = atom_of(b, symbol + 1)->bounds;
        p.sizes[symbol] = bounds.high;
        p.points = saturated_product(p.points, bounds.high - bounds.low + 1);
    }
    return p;
}

static int64_t value_at(const probe *p)
{
    return np_dim_value(p->b->dims, p->d, p->sizes);
}

int64_t np_dim_at_most(const np_builder *b, np_dim d)
{
    if (np_dim_is_number(d)) {
        return d.code;
    }
    probe p = probe_at_most(b, d);
    return value_at(&p);
}

/* Walks from the upper corner to a point with the other answer, and cuts where the answer turns. */
static _Noreturn void cut_towards(const probe *other)
{
    probe p = probe_at_most(other->b, other->d);
    bool answer = value_at(&p) > 0;
    int symbol = 0;
    int64_t above = 0;
    for (int i = 0; i < p.count && (value_at(&p) > 0) == answer; i++) {
        symbol = p.symbols[i];
        above = p.sizes[symbol];
        p.sizes[symbol] = other->sizes[symbol];
    }
    for (int64_t below = p.sizes[symbol]; above - below > 1;) {
        p.sizes[symbol] = below + (above - below) / 2;
        *((value_at(&p) > 0) == answer ? &above : &below) = p.sizes[symbol];
    }
    p.b->dims->doubt = (np_doubt){NP_DOUBT_CUT, symbol, above};
    np_defer(p.b);
}

static void try_corners(probe p, bool answer)
{
    for (unsigned corner = 1; p.count <= MOST_CORNER_SYMBOLS && corner < 1U << p.count; corner++) {
        for (int i = 0; i < p.count; i++) {
            p.sizes[p.symbols[i]] = corner >> i & 1 ? p.bounds[i].low : p.bounds[i].high;
        }
        if ((value_at(&p) > 0) != answer) {
            cut_towards(&p);
        }
    }
}

/* Bounds cannot tell that N - 2 * (N // 2) is never negative. */
static void try_all_points(probe p, bool answer)
{
    np_dim_bounds seen = {INT64_MAX, INT64_MIN};
    for (int64_t point = 0; point < p.points; point++) {
        for (int64_t i = 0, rest = point; i < p.count; i++) {
            int64_t width = p.bounds[i].high - p.bounds[i].low + 1;
            p.sizes[p.symbols[i]] = p.bounds[i].high - rest % width;
            rest /= width;
        }
        int64_t value = value_at(&p);
        if ((value > 0) != answer) {
            cut_towards(&p);
        }
        seen = (np_dim_bounds){np_least(seen.low, value), np_most(seen.high, value)};
    }
    ((polynomial *)polynomial_of(p.b, p.d))->bounds = seen;
}

static bool decide(np_builder *b, np_dim d, bool loosely)
{
    np_dim_bounds bounds = np_dim_range(b, d);
    if (bounds.low > 0 || bounds.high <= 0) {
        return bounds.low > 0;
    }
    probe p = probe_at_most(b, d);
    bool answer = value_at(&p) > 0;
    if (!loosely || p.count == 1) {
        try_corners(p, answer);
    }
    if (!loosely && p.points > MOST_TRIED) {
        np_defer(b);
    }
    if (!loosely) {
        try_all_points(p, answer);
    }
    return answer;
}

bool np_dim_decide(np_builder *b, np_dim d)
{
    return decide(b, d, false);
}

bool np_dim_decide_loosely(np_builder *b, np_dim d)
{
    return decide(b, d, true);
}

int64_t np_dim_settle(np_builder *b, np_dim d)
{
    np_dim_bounds bounds = np_dim_range(b, d);
    if (saturated_sum(bounds.high, -bounds.low) >= MOST_SETTLED &&
        probe_at_most(b, d).points > MOST_SETTLED) {
        np_defer(b);
    }
    np_dim number = np_dim_of(np_dim_at_most(b, d));
    (void)np_dim_decide(b, np_dim_sub(b, number, d));
    (void)np_dim_decide(b, np_dim_sub(b, d, number));
    return number.code;
}

static bool is_lone_symbol(const np_builder *b, const term *t)
{
    return t->factors[0] && !t->factors[1] && atom_of(b, t->factors[0])->kind == ATOM_SYMBOL;
}

void np_dim_tie(np_builder *b, np_dim x, np_dim y)
{
    np_dim difference = np_dim_sub(b, x, y);
    const polynomial *p = np_dim_is_number(difference) ? NULL : polynomial_of(b, difference);
    if (p && p->count == 2 && is_lone_symbol(b, &p->terms[0]) && is_lone_symbol(b, &p->terms[1]) &&
        p->terms[0].coefficient == -p->terms[1].coefficient) {
        b->dims->doubt =
            (np_doubt){NP_DOUBT_TIE, p->terms[0].factors[0] - 1, p->terms[1].factors[0] - 1};
        np_defer(b);
    }
}

np_dim np_first_expression(const np_dim_table *table, const void *details, size_t bytes)
{
    for (size_t at = 0; at + sizeof(np_dim) <= bytes; at += sizeof(np_dim)) {
        np_dim word;
        memcpy(&word, (const char *)details + at, sizeof word);
        if (np_is_expression(table, word.code)) {
            return word;
        }
    }
    return np_dim_of(0);
}

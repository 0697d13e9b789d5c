/* What values an expression can take, and the questions that this answers. */
#include "ir/dim_range.h"
#include "ir/polynomial.h"

typedef struct pinned_atoms {
    int count;
    int32_t numbers[MAX_TERMS * MAX_FACTORS];
    int64_t values[MAX_TERMS * MAX_FACTORS];
} pinned_atoms;

static np_dim_bounds bounds_product(np_dim_bounds x, np_dim_bounds y)
{
    int64_t corners[] = {saturated_product(x.low, y.low), saturated_product(x.low, y.high),
                         saturated_product(x.high, y.low), saturated_product(x.high, y.high)};
    return (np_dim_bounds){
        np_least(np_least(corners[0], corners[1]), np_least(corners[2], corners[3])),
        np_most(np_most(corners[0], corners[1]), np_most(corners[2], corners[3]))};
}

static np_dim_bounds atom_bounds(const np_builder *b, const pinned_atoms *pinned, int32_t number)
{
    for (int i = 0; pinned && i < pinned->count; i++) {
        if (pinned->numbers[i] == number) {
            return (np_dim_bounds){pinned->values[i], pinned->values[i]};
        }
    }
    return atom_of(b, number)->bounds;
}

/* Of the polynomial, or of its slope along an atom. */
static np_dim_bounds sum_bounds(const np_builder *b, const polynomial *p,
                                const pinned_atoms *pinned, int32_t along)
{
    np_dim_bounds sum = {0, 0};
    for (const term *t = p->terms; t < p->terms + p->count; t++) {
        np_dim_bounds product = {t->coefficient, t->coefficient};
        int64_t power = 0;
        for (int f = 0; f < MAX_FACTORS && t->factors[f]; f++) {
            if (t->factors[f] != along || power++ > 0) {
                product = bounds_product(product, atom_bounds(b, pinned, t->factors[f]));
            }
        }
        product = along ? bounds_product(product, (np_dim_bounds){power, power}) : product;
        sum = (np_dim_bounds){saturated_sum(sum.low, product.low),
                              saturated_sum(sum.high, product.high)};
    }
    return sum;
}

/* An extreme lies at one end of each atom along which the polynomial only rises or only falls.
 * That shows H * W - W to be positive. */
static int64_t extreme_bound(const np_builder *b, const polynomial *p, bool highest)
{
    pinned_atoms pinned;
    pinned.count = 0;
    for (int before = -1; before < pinned.count;) {
        before = pinned.count;
        for (int at = 0; at < p->count * MAX_FACTORS; at++) {
            int32_t number = p->terms[at / MAX_FACTORS].factors[at % MAX_FACTORS];
            np_dim_bounds own = number ? atom_bounds(b, &pinned, number) : (np_dim_bounds){0};
            if (own.low >= own.high) {
                continue;
            }
            np_dim_bounds slope = sum_bounds(b, p, &pinned, number);
            if (slope.low >= 0 || slope.high <= 0) {
                pinned.numbers[pinned.count] = number;
                pinned.values[pinned.count++] = (slope.low >= 0) == highest ? own.high : own.low;
            }
        }
    }
    np_dim_bounds bounds = sum_bounds(b, p, &pinned, 0);
    return highest ? bounds.high : bounds.low;
}

np_dim_bounds np_polynomial_bounds(const np_builder *b, const polynomial *p)
{
    return b->dims->is_ranged
               ? (np_dim_bounds){extreme_bound(b, p, false), extreme_bound(b, p, true)}
               : sum_bounds(b, p, NULL, 0);
}

np_dim_bounds np_dim_range(const np_builder *b, np_dim d)
{
    return np_dim_is_number(d) ? (np_dim_bounds){d.code, d.code} : polynomial_of(b, d)->bounds;
}

np_dim_bounds np_dim_gap(np_builder *b, np_dim x, np_dim y)
{
    if (!np_dim_is_number(x) && !np_dim_is_number(y)) {
        return np_dim_range(b, np_dim_sub(b, y, x));
    }
    np_dim_bounds from = np_dim_range(b, x);
    np_dim_bounds to = np_dim_range(b, y);
    return (np_dim_bounds){saturated_sum(to.low, -from.high), saturated_sum(to.high, -from.low)};
}

int64_t np_dim_fixed(np_builder *b, np_dim d)
{
    if (np_dim_is_number(d)) {
        return d.code;
    }
    if (!b->dims->is_ranged) {
        np_defer(b);
    }
    return np_dim_settle(b, d);
}

bool np_dim_equal(np_builder *b, np_dim x, np_dim y)
{
    bool differ = np_dim_surely_differ(b, x, y);
    if (x.code != y.code && !differ && !b->dims->is_ranged) {
        np_defer(b);
    }
    return !differ;
}

bool np_dim_less(np_builder *b, np_dim x, np_dim y)
{
    bool less = np_dim_surely_less(b, x, y);
    if (!less && np_dim_gap(b, x, y).high > 0 && !b->dims->is_ranged) {
        np_defer(b);
    }
    return less;
}

bool np_dim_surely_differ(np_builder *b, np_dim x, np_dim y)
{
    np_dim_bounds between = np_dim_gap(b, x, y);
    if (between.low > 0 || between.high < 0 || x.code == y.code || !b->dims->is_ranged) {
        return between.low > 0 || between.high < 0;
    }
    np_dim_tie(b, x, y);
    return np_dim_surely_less(b, x, y) || np_dim_surely_less(b, y, x);
}

bool np_dim_surely_less(np_builder *b, np_dim x, np_dim y)
{
    np_dim_bounds between = np_dim_gap(b, x, y);
    if (between.low > 0 || between.high <= 0 || !b->dims->is_ranged) {
        return between.low > 0;
    }
    return np_dim_decide(b, np_dim_sub(b, y, x));
}

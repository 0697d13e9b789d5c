/* Rewrites that change last bits. They look through views, which come and go with sizes of 1, so
 * that they depend on the graph alone. */
#include "compile/passes/passes.h"

#include "compile/passes/ranged_constants.h"
#include "ir/maps.h"
#include "ir/views.h"

#include <math.h>

enum { MOST_VIEWS = 4 };

/* Gives the factors of a product that nothing else uses, seen through the same views as it is. */
static bool take_factors(np_builder *b, const np_value *term, np_value **factors, int views)
{
    if (term->uses != 1 || term->stands_for_constant) {
        return false;
    }
    if (np_is_map(term, NK_MUL)) {
        factors[0] = term->operands[0];
        factors[1] = term->operands[1];
        return true;
    }
    if (term->kind != NP_VIEW || views == MOST_VIEWS ||
        !take_factors(b, term->operands[0], factors, views + 1)) {
        return false;
    }
    const np_view_details *view = term->details;
    for (int i = 0; i < 2; i++) {
        factors[i] = np_view(b, factors[i], &term->shape, view->offset, view->strides);
    }
    return true;
}

static np_value *negated(np_builder *b, np_value *x)
{
    double number;
    return np_is_uniform(x, &number) ? np_broadcast(b, np_scalar(b, x->type, -number), &x->shape)
                                     : np_unary(b, NK_NEG, x);
}

static np_value *fuse_multiply(np_builder *b, np_value *sum)
{
    bool subtracts = np_is_map(sum, NK_SUB);
    np_value *factors[2];
    if (take_factors(b, sum->operands[0], factors, 0)) {
        np_value *addend = subtracts ? negated(b, sum->operands[1]) : sum->operands[1];
        return np_fma(b, factors[0], factors[1], addend);
    }
    if (take_factors(b, sum->operands[1], factors, 0)) {
        return np_fma(b, factors[0], subtracts ? negated(b, factors[1]) : factors[1],
                      sum->operands[0]);
    }
    return sum;
}

/* A factor in two parts of one sign keeps exact quotients exact, and infinities infinite. */
static np_value *times_two_parts(np_builder *b, np_value *x, double factor)
{
    float high = (float)factor;
    if (high == factor) {
        return np_mul(b, x, np_scalar(b, NEAP_F32, high));
    }
    high = fabsf(high) > fabs(factor) ? nextafterf(high, 0) : high;
    np_value *low = np_mul(b, x, np_scalar(b, NEAP_F32, factor - high));
    return np_fma(b, x, np_scalar(b, NEAP_F32, high), low);
}

static np_value *multiply_by_reciprocal(np_builder *b, np_value *quotient)
{
    double divisor;
    if (quotient->type != NEAP_F32 || !np_is_uniform(quotient->operands[1], &divisor) ||
        !(fabs(divisor) > 0x1p-30 && fabs(divisor) < 0x1p30)) {
        return np_divide_by_ranged(b, quotient);
    }
    return times_two_parts(b, quotient->operands[0], 1 / divisor);
}

/* The factor, if the value is a narrow integer times a fraction in two parts, as `to_float` and a
 * division make it. Otherwise 0. */
static double fraction_of_integer(const np_value *value)
{
    if (value->type != NEAP_F32 || !np_is_map(value, NK_FMA) ||
        !np_is_map(value->operands[2], NK_MUL)) {
        return 0;
    }
    const np_value *x = value->operands[0];
    const np_value *low_part = value->operands[2];
    double high;
    double low;
    bool matches = np_is_map(x, NK_CONVERT) && x->operands[0]->type <= NEAP_I16 &&
                   low_part->operands[0] == x && np_is_uniform(value->operands[1], &high) &&
                   np_is_uniform(low_part->operands[1], &low);
    return matches && high > 0x1p-17 && high < 1 && fabs(low) < high * 0x1p-22 ? high + low : 0;
}

/* In to_float(image) * gain, dividing the gain instead takes the division out of the loop. */
static np_value *scale_the_gain(np_builder *b, np_value *product)
{
    for (int i = 0; i < 2; i++) {
        np_value *gain = product->operands[1 - i];
        const np_value *source = gain->kind == NP_VIEW ? gain->operands[0] : gain;
        double fraction = fraction_of_integer(product->operands[i]);
        if (fraction != 0 && (source->kind == NP_PARAM || source->kind == NP_CONSTANT ||
                              source->stands_for_constant)) {
            np_value *integer = product->operands[i]->operands[0];
            np_value *result = np_mul(b, integer, times_two_parts(b, gain, fraction));
            result->uses = product->uses;
            return result;
        }
    }
    return product;
}

static np_value *contract(np_builder *b, np_value *value, void *user)
{
    (void)user;
    if ((value->type != NEAP_F32 && value->type != NEAP_F64) || value->stands_for_constant) {
        return value;
    }
    if (np_is_map(value, NK_ADD) || np_is_map(value, NK_SUB)) {
        return fuse_multiply(b, value);
    }
    if (np_is_map(value, NK_MUL)) {
        return scale_the_gain(b, value);
    }
    return np_is_map(value, NK_DIV) ? multiply_by_reciprocal(b, value) : value;
}

void np_contract(np_planner *planner, np_module *module)
{
    (void)planner;
    np_rewrite(module, contract, NULL);
    module->is_contracted = true;
}

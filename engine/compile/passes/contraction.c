/* Rewrites that change last bits. They look through views, which come and go with sizes of 1, so
 * that they depend on the graph alone. */
#include "compile/passes/passes.h"

#include "ir/maps.h"
#include "ir/views.h"

#include <math.h>

enum { MOST_VIEWS = 4 };

static bool is_map(const np_value *value, nk_opcode opcode)
{
    return value->kind == NP_MAP &&
           ((const np_map_details *)value->details)->opcode == (int32_t)opcode;
}

/* Gives the factors of a product that nothing else uses, seen through the same views as it is. */
static bool take_factors(np_builder *b, const np_value *term, np_value **factors, int views)
{
    if (term->uses != 1) {
        return false;
    }
    if (is_map(term, NK_MUL)) {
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
    bool subtracts = is_map(sum, NK_SUB);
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

/* A reciprocal in two parts of one sign keeps exact quotients exact, and infinities infinite. */
static np_value *multiply_by_reciprocal(np_builder *b, np_value *quotient)
{
    double divisor;
    if (quotient->type != NEAP_F32 || !np_is_uniform(quotient->operands[1], &divisor) ||
        !(fabs(divisor) > 0x1p-30 && fabs(divisor) < 0x1p30)) {
        return quotient;
    }
    np_value *x = quotient->operands[0];
    double reciprocal = 1 / (double)(float)divisor;
    float high = (float)reciprocal;
    if (high == reciprocal) {
        return np_mul(b, x, np_scalar(b, NEAP_F32, high));
    }
    high = fabsf(high) > fabs(reciprocal) ? nextafterf(high, 0) : high;
    np_value *low = np_mul(b, x, np_scalar(b, NEAP_F32, reciprocal - high));
    return np_fma(b, x, np_scalar(b, NEAP_F32, high), low);
}

static np_value *contract(np_builder *b, np_value *value, void *user)
{
    (void)user;
    if (value->type != NEAP_F32 && value->type != NEAP_F64) {
        return value;
    }
    if (is_map(value, NK_ADD) || is_map(value, NK_SUB)) {
        return fuse_multiply(b, value);
    }
    return is_map(value, NK_DIV) ? multiply_by_reciprocal(b, value) : value;
}

void np_contract(np_planner *planner, np_module *module)
{
    (void)planner;
    np_rewrite(module, contract, NULL);
}

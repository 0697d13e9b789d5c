/* What the tables of elementwise operations share. */
#ifndef NP_OPS_ELEMENTWISE_H
#define NP_OPS_ELEMENTWISE_H

#include "ops/registry.h"

#define NP_X NP_OPERAND("x", "The values.")
#define NP_X_AND_Y                        \
    NP_OPERAND("x", "The left operand."), \
        NP_OPERAND("y", "The right operand. It broadcasts with x.")

/* The descriptors of operations that are one opcode, which is their variant. */
#define NP_UNARY_OP(name, opcode, help)                           \
    {                                                             \
        {name, help}, np_lower_unary, NP_PARAMETERS(NP_X), opcode \
    }
#define NP_BINARY_OP(name, opcode, help)                                       \
    {                                                                          \
        {name, help}, np_lower_binary, NP_PARAMETERS(NP_X_AND_Y), opcode, true \
    }

static inline void np_lower_unary(np_builder *b, np_call *call)
{
    np_yield(call, np_unary(b, (nk_opcode)call->op->variant, np_operand(call, "x")));
}

static inline void np_lower_binary(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_yield(call, np_binary(b, (nk_opcode)call->op->variant, x, np_operand(call, "y")));
}

/* For a formula of several steps, which should round to f16 only at its end. */
static inline np_value *np_without_f16(np_builder *b, np_value *x)
{
    return x->type == NEAP_F16 ? np_cast(b, x, NEAP_F32) : x;
}

/* Casts to `type`, but fails for an integer literal that does not fit. */
static inline np_value *np_fit(np_builder *b, np_value *x, neap_type type)
{
    if (x->literal && type != NEAP_BOOL) {
        np_value *pair[] = {x, np_scalar(b, type, 0)};
        np_promote(b, pair, 2);
        x = pair[0];
    }
    return np_cast(b, x, type);
}

/* An operand that must have one element, as a scalar. NULL if it was left out. */
static inline np_value *np_scalar_operand(np_builder *b, np_call *call, const char *name)
{
    np_value *x = np_operand(call, name);
    if (!x || x->shape.rank == 0) {
        return x;
    }
    if (np_dim_surely_differ(b, np_shape_count(b, &x->shape), np_dim_of(1))) {
        np_fail(b, NEAP_ERROR_SHAPE, "%s must have one element, but is %s", name,
                np_value_text(b, x));
    }
    return np_reshape(b, x, &(np_shape){0});
}

#endif

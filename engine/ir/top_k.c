#include "ir/top_k.h"

#include "ir/around_axis.h"
#include "ir/maps.h"
#include "ir/reduce.h"

/* The bits of floats order as integers once those of the negative ones are turned round. */
static np_value *float_keys(np_builder *b, np_value *x)
{
    bool wide = x->type == NEAP_F64;
    neap_type type = wide ? NEAP_I64 : NEAP_I32;
    x = np_cast(b, x, wide ? NEAP_F64 : NEAP_F32);
    np_value *bits = np_bitcast(b, x, type);
    np_value *highest = np_integer(b, np_type_highest(type));
    np_value *negative = np_binary(b, NK_LT, bits, np_integer(b, 0));
    np_value *keys = np_where(b, negative, np_binary(b, NK_XOR, bits, highest), bits);
    return np_where(b, np_binary(b, NK_NE, x, x), highest, keys);
}

/* Integers of which the largest are the wanted ones. */
static np_value *keys_of(np_builder *b, np_value *x, bool largest)
{
    bool wide = x->type == NEAP_I64 || x->type == NEAP_U32;
    np_value *keys =
        neap_type_is_float(x->type) ? float_keys(b, x) : np_cast(b, x, wide ? NEAP_I64 : NEAP_I32);
    return largest ? keys : np_not(b, keys);
}

np_value *np_top_k(np_builder *b, np_value *x, int axis, np_dim k, bool largest)
{
    np_value *keys = np_around_axis(b, keys_of(b, x, largest), axis);
    np_shape chosen = keys->shape;
    np_shape result = x->shape;
    chosen.dims[1] = result.dims[axis] = k;
    return np_reshape(b, np_emit(b, NP_TOP_K, NEAP_I64, &chosen, &keys, 1, NULL, 0), &result);
}

/* The primitive is one step, but has no vectors. Beyond a few elements, two reductions are faster.
 */
np_value *np_arg_extreme(np_builder *b, np_value *x, int axis, bool largest, bool last)
{
    enum { FEW_ELEMENTS = 64 };
    np_dim count = np_shape_count(b, &x->shape);
    if (!last && np_dim_is_number(count) && count.code <= FEW_ELEMENTS) {
        return np_top_k(b, x, axis, np_dim_of(1), largest);
    }
    np_value *keys = keys_of(b, x, largest);
    np_value *best = np_reduce(b, NP_REDUCE_MAX, keys, 1U << axis, true);
    neap_type type = np_index_type(b, x->shape.dims[axis]);
    np_value *indices = np_coordinate(b, type, &x->shape, axis);
    np_value *loser = np_integer(b, last ? 0 : np_type_highest(type));
    np_value *candidates = np_where(b, np_binary(b, NK_EQ, keys, best), indices, loser);
    np_reduction pick = last ? NP_REDUCE_MAX : NP_REDUCE_MIN;
    return np_cast(b, np_reduce(b, pick, candidates, 1U << axis, true), NEAP_I64);
}

#include "ir/pool.h"

#include "ir/maps.h"

/* The fastest type in which the elements keep their values. */
static neap_type comparable_type(neap_type type)
{
    if (type == NEAP_F32 || neap_type_size(type) <= 2) {
        return NEAP_F32;
    }
    return type == NEAP_I64 ? NEAP_I64 : NEAP_F64;
}

np_value *np_pool_windows(np_builder *b, np_pooling pooling, np_value *x, const np_window *window,
                          bool overhang)
{
    if (x->type == NEAP_BOOL) {
        np_fail(b, NEAP_ERROR_TYPE, "cannot pool bool; cast it to a number first");
    }
    np_shape shape = np_window_result(b, x, window, overhang, x->shape.dims[x->shape.rank - 1]);
    if (pooling == NP_POOL_AVERAGE || pooling == NP_POOL_PADDED_AVERAGE) {
        x = np_floating(b, x);
    }
    np_value *wide = np_cast(b, x, comparable_type(x->type));
    np_pool_details details = {*window, pooling};
    bool positions = pooling == NP_POOL_ARGMAX;
    np_value *result = np_emit(b, NP_POOL, positions ? NEAP_I64 : wide->type, &shape, &wide, 1,
                               &details, sizeof details);
    return positions ? result : np_cast(b, result, x->type);
}

#include "ir/scatter.h"

#include "ir/maps.h"
#include "ir/views.h"

static np_value *emit(np_builder *b, np_scatter_details details, np_value *x, np_value *positions,
                      np_value *updates)
{
    np_value *operands[] = {x, positions, updates};
    return np_emit(b, NP_SCATTER, x->type, &x->shape, operands, 3, &details, sizeof details);
}

static neap_type combining_type(neap_type type)
{
    if (neap_type_is_float(type)) {
        return type;
    }
    return type == NEAP_I64 || type == NEAP_U32 ? NEAP_I64 : NEAP_I32;
}

np_value *np_scatter(np_builder *b, np_scatter_rule rule, np_value *x, np_value *positions,
                     np_value *updates)
{
    neap_type type = x->type;
    neap_type working = rule == NP_SCATTER_REPLACE ? type : combining_type(type);
    if (type == NEAP_BOOL && rule == NP_SCATTER_ADD) {
        rule = NP_SCATTER_MAX;
    }
    np_shape spread = {3, {x->shape.dims[0], positions->shape.dims[1], x->shape.dims[2]}};
    updates = np_broadcast(b, np_cast(b, np_cast(b, updates, type), working), &spread);
    np_scatter_details details = {.rule = (int32_t)rule};
    return np_cast(b, emit(b, details, np_cast(b, x, working), positions, updates), type);
}

np_value *np_permute_rows(np_builder *b, np_value *x, np_value *positions)
{
    x = np_cast(b, x, x->type);
    return emit(b, (np_scatter_details){NP_SCATTER_REPLACE, true}, x, positions, x);
}

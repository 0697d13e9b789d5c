#include "ir/scan.h"

#include "ir/around_axis.h"
#include "ir/maps.h"

static neap_type summing_type(neap_type type)
{
    if (neap_type_is_float(type)) {
        return np_working_type(type);
    }
    return type == NEAP_I64 ? NEAP_I64 : NEAP_I32;
}

np_value *np_scan(np_builder *b, np_value *x, int axis, np_scan_details details)
{
    neap_type type = x->type == NEAP_BOOL ? NEAP_I64 : x->type;
    np_value *lines = np_around_axis(b, np_cast(b, x, summing_type(type)), axis);
    np_value *sums =
        np_emit(b, NP_SCAN, lines->type, &lines->shape, &lines, 1, &details, sizeof details);
    return np_cast(b, np_reshape(b, sums, &x->shape), type);
}

#include "ir/maps.h"

#include <inttypes.h>

typedef enum category { NO_CATEGORY, BOOLEANS, INTEGERS, FLOATS } category;

static category category_of(neap_type type)
{
    if (type == NEAP_NO_TYPE) {
        return NO_CATEGORY;
    }
    return type == NEAP_BOOL ? BOOLEANS : neap_type_is_float(type) ? FLOATS : INTEGERS;
}

static bool holds(neap_type wide, neap_type narrow)
{
    return np_type_lowest(wide) <= np_type_lowest(narrow) &&
           np_type_highest(wide) >= np_type_highest(narrow);
}

static neap_type promote_pair(neap_type x, neap_type y)
{
    if (category_of(x) != category_of(y)) {
        return category_of(x) > category_of(y) ? x : y;
    }
    if (category_of(x) != INTEGERS) {
        return x > y ? x : y;
    }
    neap_type type = NEAP_U8;
    while (!holds(type, x) || !holds(type, y)) {
        type++;
    }
    return type;
}

/* Tensors with axes come first, then scalars, then literals. A later kind counts only if it is of a
 * higher category. */
neap_type np_common_type(np_value *const *values, int count)
{
    neap_type by_priority[3] = {NEAP_NO_TYPE, NEAP_NO_TYPE, NEAP_NO_TYPE};
    for (int i = 0; i < count; i++) {
        int priority = values[i]->literal ? 2 : values[i]->shape.rank == 0;
        by_priority[priority] = promote_pair(by_priority[priority], values[i]->type);
    }
    neap_type type = NEAP_NO_TYPE;
    for (int priority = 0; priority < 3; priority++) {
        if (category_of(by_priority[priority]) > category_of(type)) {
            type = by_priority[priority];
        }
    }
    return type;
}

static void check_literal_fits(np_builder *b, const neap_tensor *literal, neap_type type)
{
    for (int64_t i = 0; literal->spec.type == NEAP_I64 && i < literal->count; i++) {
        int64_t integer = ((const int64_t *)(const void *)literal->data)[i];
        if (integer < np_type_lowest(type) || integer > np_type_highest(type)) {
            np_fail(b, NEAP_ERROR_RANGE,
                    "the literal %" PRId64 " does not fit in %s; cast the tensor to a wider type",
                    integer, neap_type_name(type));
        }
    }
}

void np_promote(np_builder *b, np_value **values, int count)
{
    neap_type type = np_common_type(values, count);
    for (int i = 0; i < count; i++) {
        if (values[i]->literal && np_type_is_integer(type)) {
            check_literal_fits(b, values[i]->literal, type);
        }
        values[i] = np_cast(b, values[i], type);
    }
}

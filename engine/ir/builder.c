#include "ir/builder.h"

#include "ir/dim_range.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const char *np_primitive_name(np_primitive kind)
{
    static const char *const names[] = {
#define NAME(kind, name) #name,
        NP_PRIMITIVES(NAME)
#undef NAME
    };
    return names[kind];
}

void np_fail(np_builder *b, neap_status code, const char *format, ...)
{
    char what[2048];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(what, sizeof what, format, args);
    va_end(args);
    if (!b->origin) {
        np_raise(b->trap, code, "%s", what);
    }
    b->trap->site = &b->origin->site;
    np_raise(b->trap, code, "%s: %s", b->origin->operation, what);
}

void np_defer(np_builder *b)
{
    b->deferred = true;
    if (b->dims->is_ranged) {
        np_fail(b, NEAP_ERROR_UNSUPPORTED,
                "the range cannot be resolved, since this works differently from one size to the "
                "next; prepare each shape by itself");
    }
    np_fail(b, NEAP_ERROR_SHAPE, "this cannot be known before the inputs' sizes are");
}

/* Lowerings treat an empty axis apart, so in a range it is empty for all sizes or none. */
static np_dim settled_size(np_builder *b, np_dim size)
{
    bool is_open = np_dim_is_number(size) || !b->dims->is_ranged || b->admits_empty;
    return is_open || np_dim_decide(b, size) ? size : np_dim_of(np_dim_fixed(b, size));
}

/* With this bound on every shape, even an empty one, no stride or byte count overflows. */
static int64_t check_size(np_builder *b, const np_shape *shape)
{
    int64_t count = 1;
    bool is_empty = false;
    for (int axis = 0; axis < shape->rank; axis++) {
        np_dim size = shape->dims[axis];
        if (size.code < 0) {
            np_fail(b, NEAP_ERROR_SHAPE, "the shape %s has a negative size",
                    np_shape_text(b, shape));
        }
        int64_t most =
            np_dim_is_number(size) || b->dims->is_ranged ? np_dim_range(b, size).high : 1;
        if (!NP_MUL_FITS(count, np_most(most, 1), &count) || count > NP_MOST_ELEMENTS) {
            np_fail(b, NEAP_ERROR_LIMIT, "the shape %s passes the limit of 2^56 elements",
                    np_shape_text(b, shape));
        }
        is_empty = is_empty || most == 0;
    }
    return is_empty ? 0 : count;
}

np_dim np_ranged_part(const np_builder *b, const np_value *x)
{
    np_dim part = np_first_expression(b->dims, x->shape.dims, x->shape.rank * sizeof(np_dim));
    return np_dim_is_number(part) ? np_first_expression(b->dims, x->details, x->details_size)
                                  : part;
}

np_value *np_emit(np_builder *b, np_primitive kind, neap_type type, const np_shape *shape,
                  np_value *const *operands, int operand_count, const void *details,
                  size_t details_size)
{
    np_value *value = NP_NEW(b->region, np_value, 1);
    value->kind = kind;
    value->type = type;
    value->shape.rank = shape->rank;
    for (int axis = 0; axis < shape->rank; axis++) {
        value->shape.dims[axis] = settled_size(b, shape->dims[axis]);
    }
    value->most_elements = check_size(b, &value->shape);
    if (operand_count) {
        value->operand_count = operand_count;
        value->operands = np_region_copy(b->region, operands, operand_count * sizeof *operands);
    }
    if (details_size) {
        value->details = np_region_copy(b->region, details, details_size);
        value->details_size = details_size;
    }
    value->is_ranged = b->dims->is_ranged && !np_dim_is_number(np_ranged_part(b, value));
    value->origin = b->origin;
    value->id = b->values.count;
    NP_PUSH(b->region, &b->values, value);
    return value;
}

const char *np_value_text(np_builder *b, const np_value *x)
{
    return np_region_print(b->region, "%s%s", neap_type_name(x->type), np_shape_text(b, &x->shape));
}

int np_axis_of(np_builder *b, int64_t axis, int rank)
{
    if (axis < -rank || axis >= rank) {
        np_fail(b, NEAP_ERROR_RANGE, "there is no axis %" PRId64 " at rank %d; axes count from 0",
                axis, rank);
    }
    return (int)(axis < 0 ? axis + rank : axis);
}

void np_expect_rank(np_builder *b, const np_value *x, const char *what, int least, int most)
{
    if (x->shape.rank >= least && x->shape.rank <= most) {
        return;
    }
    const char *more = least == most           ? ""
                       : most >= NEAP_MAX_RANK ? " or more"
                                               : np_region_print(b->region, " to %d", most);
    np_fail(b, NEAP_ERROR_SHAPE, "%s must have rank %d%s, but is %s", what, least, more,
            np_value_text(b, x));
}

const void *np_known(np_builder *b, np_value *x)
{
    if (x->kind == NP_CONSTANT) {
        return x->data;
    }
    if (!b->evaluate) {
        np_defer(b);
    }
    return b->evaluate(b, x);
}

const np_dim *np_known_dims(np_builder *b, np_value *x)
{
    if (x->contents) {
        return x->contents;
    }
    neap_type type = x->literal ? x->literal->spec.type : x->type;
    const char *element = x->literal ? x->literal->data : np_known(b, x);
    int64_t count = np_dim_fixed(b, np_shape_count(b, &x->shape));
    np_dim *dims = NP_NEW(b->region, np_dim, count);
    for (int64_t i = 0; i < count; i++, element += neap_type_size(type)) {
        double number = np_element_float(element, type);
        if (number != floor(number)) {
            char text[NP_NUMBER_TEXT];
            np_fail(b, NEAP_ERROR_TYPE, "expected a whole number, but got %s",
                    np_format_float(number, type, text));
        }
        dims[i] = np_dim_of(np_element_int(element, type));
    }
    return dims;
}

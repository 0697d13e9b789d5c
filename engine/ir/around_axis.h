/* The form in which a primitive that works along one axis takes its operand. */
#ifndef NP_IR_AROUND_AXIS_H
#define NP_IR_AROUND_AXIS_H

#include "ir/views.h"

/* x as [outer, length, inner]. */
static inline np_value *np_around_axis(np_builder *b, np_value *x, int axis)
{
    np_dim outer = np_shape_span(b, &x->shape, 0, axis);
    np_dim inner = np_shape_span(b, &x->shape, axis + 1, x->shape.rank);
    return np_reshape(b, x, &(np_shape){3, {outer, x->shape.dims[axis], inner}});
}

#endif

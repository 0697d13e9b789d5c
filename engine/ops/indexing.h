/* Counting and reading by index, which several families of operations share. */
#ifndef NP_OPS_INDEXING_H
#define NP_OPS_INDEXING_H

#include "ops/registry.h"

/* A size as a scalar of `type`. */
static inline np_value *np_size_as(np_builder *b, np_dim size, neap_type type)
{
    return np_cast(b, np_size(b, size), type);
}

/* Whether a float position along an axis of this size needs f64. In f32 the last one would round
 * to a neighbour, which may lie in the next row. */
static inline bool np_outgrows_f32(np_builder *b, np_dim size)
{
    return np_dim_surely_less(b, np_dim_of(1 << 24), size);
}

/* 0, 1, ... up to `count`, as i32 or i64. */
static inline np_value *np_count_up(np_builder *b, neap_type type, np_dim count)
{
    return np_coordinate(b, type, &(np_shape){1, {count}}, 0);
}

/* How many of start, start + step, ... come before `stop`. The step is not 0. */
static inline np_dim np_steps_between(np_builder *b, np_dim start, np_dim stop, int64_t step)
{
    np_dim one = np_dim_of(1);
    np_dim span = step > 0 ? np_dim_sub(b, stop, start) : np_dim_sub(b, start, stop);
    np_dim stride = np_dim_of(step > 0 ? step : -np_dim_of(step).code);
    np_dim count = np_dim_add(b, np_dim_div(b, np_dim_sub(b, span, one), stride), one);
    return np_dim_max(b, count, np_dim_of(0));
}

/* Puts the axes of `indices` in the place of `axis`. Every index must lie from 0 up to its size. */
np_value *np_take(np_builder *b, np_value *x, int axis, np_value *indices);

#endif

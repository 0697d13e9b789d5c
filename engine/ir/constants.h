/* Values without operands. */
#ifndef NP_IR_CONSTANTS_H
#define NP_IR_CONSTANTS_H

#include "ir/builder.h"

/* Scalar literals, which take the type of the value beside them. */
np_value *np_number(np_builder *b, double number);
np_value *np_integer(np_builder *b, int64_t integer);

/* A scalar of exactly this type, converted as by `cast`. */
np_value *np_scalar(np_builder *b, neap_type type, double number);

/* A constant whose zeroed elements the caller fills in through `data` before using it. */
np_value *np_new_constant(np_builder *b, neap_type type, const np_shape *shape, void **data);

/* These borrow their elements, which must outlive the plan. */
np_value *np_constant(np_builder *b, neap_type type, const np_shape *shape, const void *data);
np_value *np_tensor_constant(np_builder *b, const neap_tensor *tensor);

/* A literal from a tensor of f64, i64 or bool. */
np_value *np_literal(np_builder *b, const neap_tensor *exact);

/* Dimensions as an i64 value, with one for each element of `shape`; and one as a scalar. */
np_value *np_sizes(np_builder *b, const np_shape *shape, const np_dim *sizes);
np_value *np_size(np_builder *b, np_dim size);

/* Each element's coordinate along `axis`, as i32 or i64. It costs no memory. */
np_value *np_coordinate(np_builder *b, neap_type type, const np_shape *shape, int axis);

/* Whether every element is one known number, as in a scalar constant or a broadcast of one. */
bool np_is_uniform(const np_value *x, double *number);

#endif

/* Arithmetic on the elements of small integer values, so that chains from shapes fold as they are
 * built, with or without symbols. */
#ifndef NP_IR_CONTENTS_H
#define NP_IR_CONTENTS_H

#include "ir/builder.h"

/* The number of elements of a value that can have contents, or -1. */
int np_contents_count(neap_type type, const np_shape *shape);

/* For a view, map, gather or concat that was just emitted: a constant if its elements follow from
 * its operands' and are all numbers; otherwise `value`, with contents if they follow. */
np_value *np_fold_contents(np_builder *b, np_value *value);

#endif

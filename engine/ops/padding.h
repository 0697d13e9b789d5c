/* Extending an axis past its ends. */
#ifndef NP_OPS_PADDING_H
#define NP_OPS_PADDING_H

#include "ir/stencil.h"

/* A negative count crops, before the other end copies from x. `filler` is a scalar of x's type, for
 * NP_BORDER_CONSTANT. */
np_value *np_pad_axis(np_builder *b, np_value *x, int axis, np_dim before, np_dim after,
                      np_border border, np_value *filler);

#endif

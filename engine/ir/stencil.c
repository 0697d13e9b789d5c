#include "ir/stencil.h"

#include "ir/maps.h"

np_value *np_stencil(np_builder *b, np_value *x, np_value *weights,
                     const np_stencil_details *details)
{
    np_expect_rank(b, x, "the image", 2, 3);
    neap_type working = np_working_type(x->type);
    np_value *operands[] = {np_cast(b, x, working), weights ? np_cast(b, weights, working) : NULL};
    np_value *result = np_emit(b, NP_STENCIL, working, &x->shape, operands, weights ? 2 : 1,
                               details, sizeof *details);
    return x->type == NEAP_F16 ? np_cast(b, result, NEAP_F16) : result;
}

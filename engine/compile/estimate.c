#include "compile/estimate.h"

#include "compile/affine.h"
#include "ir/conv.h"
#include "ir/dim_range.h"
#include "ir/pool.h"
#include "ir/program.h"
#include "ir/recurrent.h"
#include "ir/stencil.h"

#define PER_PRODUCT 0.03 /* a multiply and an add, among many */
#define PER_ELEMENT 0.15
#define PER_MATHS_FUNCTION 0.8

static double count_of(const np_value *value)
{
    return (double)np_value_count(value);
}

static double size_of(const np_builder *b, const np_value *value, int axis)
{
    return (double)np_most(np_dim_at_most(b, value->shape.dims[axis]), 1);
}

static double taps_of(const np_value *value)
{
    return value->kind == NP_STENCIL
               ? np_stencil_taps(value->details)
               : np_window_taps(&((const np_pool_details *)value->details)->window);
}

double np_estimate_ns(const np_builder *b, const np_value *value)
{
    np_value *const *operands = value->operands;
    const double count = count_of(value);
    switch (value->kind) {
    case NP_MAP: {
        const nk_opcode opcode = ((const np_map_details *)value->details)->opcode;
        return count * (np_is_maths_function(opcode) ? PER_MATHS_FUNCTION : PER_ELEMENT);
    }
    case NP_STENCIL:
    case NP_POOL:
        return count * (PER_ELEMENT + 2 * PER_PRODUCT * taps_of(value));
    case NP_MATMUL:
    case NP_INTEGER_MATMUL:
        return count * PER_PRODUCT * size_of(b, operands[0], operands[0]->shape.rank - 1);
    case NP_CONV:
    case NP_INTEGER_CONV: {
        const bool transposed = ((const np_conv_details *)value->details)->transposed;
        return (transposed ? count_of(operands[0]) : count) * PER_PRODUCT * count_of(operands[1]) /
               size_of(b, operands[1], 0);
    }
    case NP_RECURRENT:
        return size_of(b, operands[0], 0) * size_of(b, operands[0], 1) * PER_PRODUCT *
               count_of(operands[NP_RECURRENT_WEIGHTS]);
    case NP_CONCAT:
    case NP_GATHER:
        return 2 * count * PER_ELEMENT;
    default:
        return (count + (value->operand_count ? count_of(operands[0]) : 0)) * PER_ELEMENT;
    }
}

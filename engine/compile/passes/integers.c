/* Finds the products and convolutions whose factors are widened bytes, less a zero point, and runs
 * them on the bytes. That is exact. With fusion = max the factors may also be dequantised floats,
 * whose scales then move behind the sums. */
#include "compile/passes/passes.h"
#include "compile/passes/views.h"

#include "ir/integer.h"
#include "ir/maps.h"
#include "ir/views.h"

enum { MOST_LINKS = 16, GREATEST_TERM = UINT8_MAX * UINT8_MAX };

/* (bytes - zero) * scale, all of one shape. The last two may be NULL. */
typedef struct factor {
    np_value *bytes, *zero, *scale;
} factor;

static bool is_byte(neap_type type)
{
    return type == NEAP_U8 || type == NEAP_I8;
}

static np_value *through(np_builder *b, const np_value *view, np_value *part)
{
    const np_view_details *details = view->details;
    return np_view(b, part, &view->shape, details->offset, details->strides);
}

static bool take_apart(np_builder *b, np_value *value, factor *f, int links)
{
    if (is_byte(value->type)) {
        *f = (factor){value};
        return true;
    }
    bool is_link = value->kind == NP_VIEW || np_is_map(value, NK_CONVERT) ||
                   np_is_map(value, value->type == NEAP_I32 ? NK_SUB : NK_MUL);
    if (!is_link || (value->type != NEAP_I32 && value->type != NEAP_F32) || links == MOST_LINKS ||
        !take_apart(b, value->operands[0], f, links + 1)) {
        return false;
    }
    if (value->kind == NP_VIEW) {
        f->bytes = through(b, value, f->bytes);
        f->zero = f->zero ? through(b, value, f->zero) : NULL;
        f->scale = f->scale ? through(b, value, f->scale) : NULL;
        return true;
    }
    if (np_is_map(value, NK_CONVERT)) {
        return value->operands[0]->type != NEAP_F32;
    }
    np_value **part = value->type == NEAP_I32 ? &f->zero : &f->scale;
    bool first = !*part;
    *part = value->operands[1];
    return first;
}

/* Makes each axis along which *part stays the same 1 long. Fails unless `summed` are among them. */
static bool shrink(np_builder *b, np_value **part, unsigned summed)
{
    if (!*part) {
        return true;
    }
    np_value *source = np_merged_view(b, *part);
    np_shape shape = source->shape;
    np_view_details walk = {0};
    np_shape_strides(b, &shape, walk.strides);
    if (source->kind == NP_VIEW) {
        walk = *(const np_view_details *)source->details;
        source = source->operands[0];
    }
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = np_dim_is(walk.strides[axis], 0) ? np_dim_of(1) : shape.dims[axis];
        if (summed >> axis & 1 && !np_dim_is(shape.dims[axis], 1)) {
            return false;
        }
    }
    *part = np_view(b, source, &shape, walk.offset, walk.strides);
    return true;
}

/* The axes of a factor, as bits, along which its zero point and scale must stay the same. */
static unsigned summed_axes(const np_value *product, int operand)
{
    int rank = product->shape.rank;
    return product->kind == NP_CONV ? ~1U : 1U << (rank - 1 - operand);
}

/* Whether the bytes' own type holds the zero point. */
static bool zero_fits(const factor *f)
{
    const np_value *zero = f->zero ? np_under_views(f->zero) : NULL;
    neap_type type = f->bytes->type;
    if (!zero || zero->kind != NP_CONSTANT) {
        return !zero || (np_is_map(zero, NK_CONVERT) && zero->operands[0]->type == type);
    }
    const int32_t *numbers = zero->data;
    for (int64_t i = np_value_count(zero); i-- > 0;) {
        if (numbers[i] < np_type_lowest(type) || numbers[i] > np_type_highest(type)) {
            return false;
        }
    }
    return true;
}

static np_value *zero_operand(np_builder *b, const factor *f, unsigned summed)
{
    np_shape shape = f->bytes->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = summed >> axis & 1 ? np_dim_of(1) : shape.dims[axis];
    }
    return np_broadcast(b, f->zero ? f->zero : np_scalar(b, NEAP_I32, 0), &shape);
}

static np_value *sum_bytes(np_builder *b, const np_value *product, const factor *factors)
{
    np_value *operands[NP_INTEGER_OPERANDS];
    for (int i = 0; i < 2; i++) {
        operands[NP_INTEGER_X + i] = factors[i].bytes;
        operands[NP_INTEGER_X_ZERO + i] = zero_operand(b, &factors[i], summed_axes(product, i));
    }
    return np_emit(b, product->kind == NP_CONV ? NP_INTEGER_CONV : NP_INTEGER_MATMUL, NEAP_I32,
                   &product->shape, operands, NP_INTEGER_OPERANDS, product->details,
                   product->details_size);
}

/* A dot product of bytes is of no use where channels do not mix, and short sums are exact in f32.
 */
static np_value *sum_floats(np_builder *b, const np_value *conv, const factor *factors)
{
    np_value *operands[2];
    for (int i = 0; i < 2; i++) {
        np_value *wide = np_cast(b, factors[i].bytes, NEAP_I32);
        operands[i] =
            np_cast(b, factors[i].zero ? np_sub(b, wide, factors[i].zero) : wide, NEAP_F32);
    }
    return np_emit(b, NP_CONV, NEAP_F32, &conv->shape, operands, 2, conv->details,
                   conv->details_size);
}

static np_value *scaled(np_builder *b, np_value *sums, const np_value *product, factor *factors)
{
    np_value *scale = factors[1].scale;
    if (scale && product->kind == NP_CONV) {
        scale = np_move_axis(b, scale, 0, scale->shape.rank - 1);
    }
    if (factors[0].scale) {
        scale = scale ? np_mul(b, factors[0].scale, scale) : factors[0].scale;
    }
    return scale ? np_mul(b, sums, scale) : sums;
}

static bool find_factors(np_builder *b, const np_value *product, factor *factors)
{
    for (int i = 0; i < 2; i++) {
        unsigned summed = summed_axes(product, i);
        if (!take_apart(b, product->operands[i], &factors[i], 0) ||
            !shrink(b, &factors[i].zero, summed) || !shrink(b, &factors[i].scale, summed)) {
            return false;
        }
    }
    return true;
}

static int64_t most_terms(np_builder *b, const np_value *product)
{
    const np_value *w = product->operands[1];
    int64_t terms = 1;
    for (int axis = 0; axis < w->shape.rank; axis++) {
        terms *=
            summed_axes(product, 1) >> axis & 1 ? np_dim_range(b, w->shape.dims[axis]).high : 1;
    }
    return terms;
}

static np_value *use_bytes(np_builder *b, np_value *value, void *user)
{
    bool is_float = value->type == NEAP_F32 && *(const neap_fusion *)user == NEAP_FUSION_MAX;
    const np_conv_details *conv = value->kind == NP_CONV ? value->details : NULL;
    factor factors[2];
    if (!(conv ? !conv->transposed : value->kind == NP_MATMUL) ||
        !(is_float || value->type == NEAP_I32) || np_value_count(value) == 0 ||
        !find_factors(b, value, factors)) {
        return value;
    }
    int64_t depth = most_terms(b, value);
    bool bounded = zero_fits(&factors[0]) && zero_fits(&factors[1]);
    if (((conv || is_float) && !bounded) || (is_float && depth > INT32_MAX / GREATEST_TERM)) {
        return value;
    }
    const np_dim *filters = value->operands[1]->shape.dims;
    bool depthwise = conv && np_dim_is(filters[0], conv->groups) && np_dim_is(filters[1], 1);
    np_value *sums = depthwise && depth <= (1 << 24) / GREATEST_TERM ? sum_floats(b, value, factors)
                                                                     : sum_bytes(b, value, factors);
    sums = scaled(b, np_cast(b, sums, value->type), value, factors);
    return value->operand_count > 2 ? np_add(b, sums, value->operands[2]) : sums;
}

void np_use_integers(np_planner *planner, np_module *module)
{
    neap_fusion fusion = planner->recipe->fusion;
    np_rewrite(module, use_bytes, &fusion);
}

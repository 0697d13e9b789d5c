#include "ir/reduce.h"

#include "ir/maps.h"
#include "ir/program.h"
#include "ir/views.h"

#include <math.h>

static np_value *identity_of(np_builder *b, np_reduction reduction, neap_type type)
{
    if (reduction == NP_REDUCE_SUM || reduction == NP_REDUCE_PRODUCT) {
        return np_scalar(b, type, reduction == NP_REDUCE_PRODUCT);
    }
    if (type == NEAP_BOOL) {
        return np_scalar(b, type, reduction == NP_REDUCE_MIN);
    }
    return np_scalar(b, type, reduction == NP_REDUCE_MIN ? INFINITY : -INFINITY);
}

/* The primitive's tree as plain arithmetic, which fuses with its neighbours. */
static np_value *unroll(np_builder *b, np_reduction reduction, np_value *x, int axis)
{
    static const nk_opcode opcodes[] = {NK_ADD, NK_MUL, NK_MIN, NK_MAX};
    int length = (int)np_dim_fixed(b, x->shape.dims[axis]);
    np_value *lanes[NP_MAX_CHANNELS] = {0};
    for (int i = 0; i < length; i++) {
        lanes[i] = np_pick(b, x, axis, np_dim_of(i));
    }
    for (int half = NP_MAX_CHANNELS / 2; half > 0; half /= 2) {
        for (int i = 0; i < half && i + half < length; i++) {
            lanes[i] = np_binary(b, opcodes[reduction], lanes[i], lanes[i + half]);
        }
    }
    return lanes[0];
}

static np_value *reduce_slabs(np_builder *b, np_reduction reduction, np_value *x, np_dim outer,
                              np_dim length, np_dim inner)
{
    np_reduce_details details = {reduction};
    x = np_reshape(b, x, &(np_shape){3, {outer, length, inner}});
    np_shape shape = {3, {outer, np_dim_of(1), inner}};
    return np_emit(b, NP_REDUCE, x->type, &shape, &x, 1, &details, sizeof details);
}

/* Short blocks keep tasks bounded, and let the maps before them work in the cache. In a range the
 * last block is never empty, but there may be no others. */
static np_value *reduce_blocks(np_builder *b, np_reduction reduction, np_value *x)
{
    np_dim outer = x->shape.dims[0], length = x->shape.dims[1], inner = x->shape.dims[2];
    np_dim block = np_dim_of(NP_REDUCE_LENGTH);
    bool is_ranged = !np_dim_is_number(length);
    np_dim blocks = np_dim_div(b, np_dim_sub(b, length, np_dim_of(is_ranged)), block);
    np_dim whole = np_dim_mul(b, blocks, block);
    np_dim rest = np_dim_min(b, np_dim_sub(b, length, whole), block);
    b->admits_empty = true;
    np_value *heads = reduce_slabs(b, reduction, np_slice(b, x, 1, np_dim_of(0), whole, 1),
                                   np_dim_mul(b, outer, blocks), block, inner);
    np_value *parts[2] = {np_reshape(b, heads, &(np_shape){3, {outer, blocks, inner}})};
    b->admits_empty = false;
    if (np_dim_is(rest, 0)) {
        return parts[0];
    }
    rest = np_dim_max(b, rest, np_dim_of(1));
    parts[1] = reduce_slabs(b, reduction, np_slice(b, x, 1, whole, rest, 1), outer, rest, inner);
    return np_concat(b, parts, 2, 1);
}

/* Arithmetic can be contracted and the primitive cannot, so a range is cut where this changes. */
static bool is_short(np_builder *b, np_dim length)
{
    return (np_dim_is_number(length) || b->dims->is_ranged) &&
           np_dim_less(b, length, np_dim_of(NP_MAX_CHANNELS + 1));
}

static bool needs_blocks(np_builder *b, np_dim length)
{
    return (np_dim_is_number(length) || b->dims->is_ranged) &&
           np_dim_range(b, length).high > NP_REDUCE_LENGTH;
}

/* Reduces the axes from `first` up to `end`. The result's shape is for the caller to set. */
static np_value *reduce_span(np_builder *b, np_reduction reduction, np_value *x, int first, int end)
{
    np_dim length = np_shape_span(b, &x->shape, first, end);
    if (end == first + 1 && is_short(b, length)) {
        return unroll(b, reduction, x, first);
    }
    np_dim outer = np_shape_span(b, &x->shape, 0, first);
    np_dim inner = np_shape_span(b, &x->shape, end, x->shape.rank);
    x = np_reshape(b, x, &(np_shape){3, {outer, length, inner}});
    if (is_short(b, length)) {
        return unroll(b, reduction, x, 1);
    }
    while (needs_blocks(b, length)) {
        x = reduce_blocks(b, reduction, x);
        x = reduction == NP_REDUCE_SUM && x->type == NEAP_I32 ? np_cast(b, x, NEAP_I64) : x;
        length = x->shape.dims[1];
    }
    return reduce_slabs(b, reduction, x, outer, length, inner);
}

static np_value *reduce_axes(np_builder *b, np_reduction reduction, np_value *x, unsigned axes)
{
    int first = __builtin_ctz(axes);
    int count = __builtin_popcount(axes);
    if (axes >> first == (1U << count) - 1) {
        return reduce_span(b, reduction, x, first, first + count);
    }
    int rank = x->shape.rank;
    int order[NEAP_MAX_RANK];
    for (int axis = 0, kept = 0, reduced = rank - count; axis < rank; axis++) {
        order[axes & 1U << axis ? reduced++ : kept++] = axis;
    }
    return reduce_span(b, reduction, np_transpose(b, x, order), rank - count, rank);
}

static np_dim reduced_count(np_builder *b, const np_value *x, unsigned axes)
{
    np_dim count = np_dim_of(1);
    for (int axis = 0; axis < x->shape.rank; axis++) {
        if (axes & 1U << axis) {
            count = np_dim_mul(b, count, x->shape.dims[axis]);
        }
    }
    return count;
}

np_value *np_reduce(np_builder *b, np_reduction reduction, np_value *x, unsigned axes,
                    bool keep_axes)
{
    bool accumulates = reduction == NP_REDUCE_SUM || reduction == NP_REDUCE_PRODUCT;
    neap_type type = accumulates && !neap_type_is_float(x->type) ? NEAP_I64 : x->type;
    axes &= (1U << x->shape.rank) - 1;
    np_shape shape = {0};
    for (int axis = 0; axis < x->shape.rank; axis++) {
        if (!(axes & 1U << axis) || keep_axes) {
            np_shape_append(b, &shape, axes & 1U << axis ? np_dim_of(1) : x->shape.dims[axis]);
        }
    }
    if (np_dim_is(np_shape_count(b, &x->shape), 0)) {
        return np_broadcast(b, identity_of(b, reduction, type), &shape);
    }
    static const neap_type lane_types[] = {NEAP_F32, NEAP_I32, NEAP_F64, NEAP_I64};
    /* One block of narrow integers adds up within i32, which has SIMD kernels. */
    bool starts_narrow = reduction == NP_REDUCE_SUM && x->type <= NEAP_I16;
    x = np_cast(b, x, starts_narrow ? NEAP_I32 : lane_types[nk_storage_lane((nk_storage)type)]);
    return np_cast(b, axes ? np_reshape(b, reduce_axes(b, reduction, x, axes), &shape) : x, type);
}

np_value *np_mean(np_builder *b, np_value *x, unsigned axes, bool keep_axes)
{
    neap_type working = np_working_type(x->type);
    np_value *sum = np_reduce(b, NP_REDUCE_SUM, np_cast(b, x, working), axes, keep_axes);
    np_value *count = np_cast(b, np_size(b, reduced_count(b, x, axes)), working);
    return np_cast(b, np_div(b, sum, count), x->type == NEAP_F16 ? NEAP_F16 : working);
}

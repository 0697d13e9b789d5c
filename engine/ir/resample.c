#include "ir/resample.h"

#include "ir/maps.h"
#include "ir/views.h"

/* With more channels than this, they fill vectors by themselves. */
#define FEW_CHANNELS 15

/* Looking through a longer axis would hold up the check of the memory limit. */
#define LONGEST_PATTERN (1 << 20)

/* Element i of the result is element first + i / repeats * step. */
typedef struct pattern {
    int64_t first, step, repeats;
} pattern;

static bool find_pattern(const np_resample_axis *axis, np_dim from, np_dim to, pattern *found)
{
    *found = (pattern){0, 1, 1};
    if (axis->filter != NP_RESAMPLE_NEAREST || !np_dim_is_number(from) || !np_dim_is_number(to)) {
        return axis->filter == NP_RESAMPLE_KEEP;
    }
    const int64_t size = from.code, new_size = to.code;
    if (new_size > LONGEST_PATTERN) {
        return false;
    }
    found->first = np_resample_nearest(axis, size, new_size, 0);
    if (new_size % size == 0) {
        found->repeats = new_size / size;
    } else {
        found->step = np_resample_nearest(axis, size, new_size, new_size > 1) - found->first;
    }
    for (int64_t i = 0; i < new_size; i++) {
        if (np_resample_nearest(axis, size, new_size, i) !=
            found->first + i / found->repeats * found->step) {
            return false;
        }
    }
    return true;
}

/* Picking at a whole factor is a view. NULL if that is not what the axes do, or if it would copy
 * a few channels at a time, which is slower than the primitive. */
static np_value *as_view(np_builder *b, np_value *x, const np_shape *shape,
                         const np_resample_axis *axes)
{
    np_dim strides[NEAP_MAX_RANK];
    np_shape_strides(b, &x->shape, strides);
    np_shape walk = {0};
    np_dim steps[NEAP_MAX_RANK];
    np_dim offset = np_dim_of(0);
    for (int axis = 0; axis < shape->rank; axis++) {
        pattern p;
        bool has_channels = strides[axis].code > 1 && strides[axis].code <= FEW_CHANNELS;
        if ((has_channels && axes[axis].filter != NP_RESAMPLE_KEEP) ||
            !find_pattern(&axes[axis], x->shape.dims[axis], shape->dims[axis], &p) ||
            walk.rank + 1 + (p.repeats > 1) > NEAP_MAX_RANK) {
            return NULL;
        }
        offset = np_dim_add(b, offset, np_dim_mul(b, np_dim_of(p.first), strides[axis]));
        steps[walk.rank] = np_dim_mul(b, np_dim_of(p.step), strides[axis]);
        np_shape_append(b, &walk, p.repeats > 1 ? x->shape.dims[axis] : shape->dims[axis]);
        if (p.repeats > 1) {
            steps[walk.rank] = np_dim_of(0);
            np_shape_append(b, &walk, np_dim_of(p.repeats));
        }
    }
    return np_reshape(b, np_view(b, x, &walk, offset, steps), shape);
}

/* Resizes the axes from `first` to `last`, which are one or two. One alone becomes the rows, or
 * the columns if it is `across`. */
static np_value *emit_pass(np_builder *b, np_value *x, const np_shape *shape,
                           const np_resample_axis *axes, int first, int last, bool across,
                           neap_type type)
{
    const np_dim one = np_dim_of(1);
    np_shape from = {4,
                     {np_shape_span(b, &x->shape, 0, first), one, one,
                      np_shape_span(b, &x->shape, last + 1, shape->rank)}};
    np_shape to = from;
    np_shape result = x->shape;
    np_resample_details details = {0};
    for (int axis = first, place = across && first == last ? 2 : 1; axis <= last; axis++, place++) {
        *(place == 1 ? &details.rows : &details.columns) = axes[axis];
        from.dims[place] = x->shape.dims[axis];
        to.dims[place] = result.dims[axis] = shape->dims[axis];
    }
    x = np_reshape(b, x, &from);
    return np_reshape(b, np_emit(b, NP_RESAMPLE, type, &to, &x, 1, &details, sizeof details),
                      &result);
}

static bool can_go_across(np_builder *b, const np_value *x, int axis, int64_t most_channels)
{
    np_dim channels = np_shape_span(b, &x->shape, axis + 1, x->shape.rank);
    return x->type != NEAP_F64 && !np_dim_surely_less(b, np_dim_of(most_channels), channels);
}

/* x is u8, f32 or f64, and so is the result. The outer axes go first. */
static np_value *in_passes(np_builder *b, np_value *x, const np_shape *shape,
                           const np_resample_axis *axes)
{
    const neap_type type = x->type;
    int final = shape->rank - 1;
    while (axes[final].filter == NP_RESAMPLE_KEEP) {
        final--;
    }
    for (int axis = 0; axis <= final; axis++) {
        if (axes[axis].filter != NP_RESAMPLE_KEEP) {
            int first = axis;
            axis += axis + 1 == final && can_go_across(b, x, final, NP_RESAMPLE_MOST_CHANNELS);
            x = emit_pass(b, x, shape, axes, first, axis, can_go_across(b, x, axis, FEW_CHANNELS),
                          type == NEAP_U8 && axis < final ? NEAP_F32 : type);
        }
    }
    return x;
}

static neap_type primitive_type(neap_type type)
{
    if (type == NEAP_BOOL || type == NEAP_U8) {
        return NEAP_U8;
    }
    return neap_type_size(type) <= 2 || type == NEAP_F32 ? NEAP_F32 : NEAP_F64;
}

static np_value *in_primitive_type(np_builder *b, np_value *x, const np_shape *shape,
                                   const np_resample_axis *axes)
{
    np_value *resized = in_passes(b, np_cast(b, x, primitive_type(x->type)), shape, axes);
    if (np_type_is_integer(x->type) && resized->type != x->type) {
        return np_convert(b, resized, x->type, NP_ROUND_NEAREST, true);
    }
    return np_cast(b, resized, x->type);
}

np_value *np_resample(np_builder *b, np_value *x, const np_shape *shape,
                      const np_resample_axis *axes)
{
    bool picks = true;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (np_dim_is(shape->dims[axis], 0)) {
            return np_broadcast(b, np_scalar(b, x->type, 0), shape);
        }
        picks = picks && axes[axis].filter <= NP_RESAMPLE_NEAREST;
    }
    if (np_dim_is(np_shape_count(b, &x->shape), 0)) {
        np_fail(b, NEAP_ERROR_SHAPE, "cannot resize the empty %s to %s", np_value_text(b, x),
                np_shape_text(b, shape));
    }
    np_value *view = picks ? as_view(b, x, shape, axes) : NULL;
    if (view) {
        return view;
    }
    if (picks && x->type == NEAP_I64) { /* f64 holds only half of one exactly */
        np_value *bits = np_integer(b, 32);
        np_value *high = in_primitive_type(b, np_binary(b, NK_SHIFT_RIGHT, x, bits), shape, axes);
        np_value *low = in_primitive_type(b, np_cast(b, x, NEAP_U32), shape, axes);
        return np_add(b, np_binary(b, NK_SHIFT_LEFT, high, bits), np_cast(b, low, NEAP_I64));
    }
    return in_primitive_type(b, x, shape, axes);
}

/* Merges views of views, and moves transposes past the work that does not care about the order of
 * axes, so that they meet and cancel. A network then keeps one layout between its layers. */
#include "compile/passes/views.h"

#include "compile/passes/passes.h"

#include "ir/resample.h"
#include "ir/views.h"

np_value *np_merged_view(np_builder *b, np_value *view)
{
    while (view->kind == NP_VIEW && view->operands[0]->kind == NP_VIEW && np_value_count(view)) {
        const np_value *under = view->operands[0];
        np_domain domain = np_domain_of(view);
        np_domain shape = np_domain_of(under);
        np_affine walk = np_affine_of_view(view);
        np_affine inner = np_affine_of_view(under);
        if (!np_compose(b, &domain, &walk, &shape, &inner, &walk, NULL)) {
            break;
        }
        view = np_view(b, under->operands[0], &view->shape, walk.offset, walk.strides);
    }
    return view;
}

static bool is_transpose(np_builder *b, const np_value *value, int *order)
{
    return np_is_permutation(b, value, order) && !np_is_reshape(b, value) &&
           value->operands[0]->kind != NP_CONSTANT;
}

static np_value *sink_transposes(np_builder *b, np_value *value)
{
    int order[NEAP_MAX_RANK];
    bool found = false;
    for (int i = 0; i < value->operand_count; i++) {
        if (value->operands[i]->kind != NP_VIEW) {
            return value;
        }
        found = found || is_transpose(b, value->operands[i], order);
    }
    if (!found) {
        return value;
    }
    int back[NEAP_MAX_RANK];
    np_shape shape = value->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        back[order[axis]] = axis;
        shape.dims[axis] = value->shape.dims[order[axis]];
    }
    np_value **operands = NP_NEW(b->region, np_value *, value->operand_count);
    for (int i = 0; i < value->operand_count; i++) {
        operands[i] = np_merged_view(b, np_transpose(b, value->operands[i], order));
    }
    np_concat_details moved = {0};
    if (value->kind == NP_CONCAT) {
        moved.axis = back[((const np_concat_details *)value->details)->axis];
    }
    const void *details = value->kind == NP_CONCAT ? &moved : value->details;
    return np_transpose(b,
                        np_emit(b, value->kind, value->type, &shape, operands, value->operand_count,
                                details, value->details_size),
                        back);
}

/* Reducing the rows of a transposed matrix is reducing its columns, in the same order. */
static np_value *reduce_in_place(np_builder *b, np_value *reduce)
{
    np_value *operand = reduce->operands[0];
    int order[NEAP_MAX_RANK];
    if (!is_transpose(b, operand, order) || !np_dim_is(operand->shape.dims[2], 1)) {
        return reduce;
    }
    np_value *columns = np_merged_view(b, np_transpose(b, operand, (int[]){2, 1, 0}));
    np_shape shape = columns->shape;
    shape.dims[1] = np_dim_of(1);
    return np_reshape(b,
                      np_emit(b, NP_REDUCE, reduce->type, &shape, &columns, 1, reduce->details,
                              reduce->details_size),
                      &reduce->shape);
}

/* Planes that lie interleaved are resampled as channels, which keeps the order of every sum. */
static np_value *resample_in_place(np_builder *b, np_value *resample)
{
    np_value *x = resample->operands[0];
    const np_shape from = x->shape, to = resample->shape;
    int order[NEAP_MAX_RANK];
    x = np_is_reshape(b, x) ? x->operands[0] : x;
    if (!np_value_count(x) || !is_transpose(b, x, order)) {
        return resample;
    }
    int axis = order[x->shape.rank - 1];
    np_dim outer = np_shape_span(b, &x->shape, 0, axis), planes = x->shape.dims[axis];
    np_dim inner = np_shape_span(b, &x->shape, axis + 1, x->shape.rank);
    np_dim channels = np_dim_mul(b, from.dims[3], planes);
    x = np_merged_view(
        b, np_move_axis(b, np_reshape(b, x, &(np_shape){3, {outer, planes, inner}}), 1, 2));
    np_dim rest;
    np_dim_divide_terms(b, from.dims[0], np_dim_mul(b, outer, planes), &rest);
    if (!np_dim_is(rest, 0) || !np_is_reshape(b, x) || channels.code > NP_RESAMPLE_MOST_CHANNELS) {
        return resample;
    }
    np_dim images = np_dim_div(b, from.dims[0], planes);
    x = np_merged_view(
        b, np_reshape(b, x, &(np_shape){4, {images, from.dims[1], from.dims[2], channels}}));
    np_value *y = np_emit(b, NP_RESAMPLE, resample->type,
                          &(np_shape){4, {images, to.dims[1], to.dims[2], channels}}, &x, 1,
                          resample->details, resample->details_size);
    inner = np_dim_div(b, np_shape_count(b, &y->shape), np_dim_mul(b, outer, planes));
    y = np_move_axis(b, np_reshape(b, y, &(np_shape){3, {outer, inner, planes}}), 2, 1);
    return np_merged_view(b, np_reshape(b, np_merged_view(b, y), &to));
}

static np_value *simplify(np_builder *b, np_value *value, void *user)
{
    (void)user;
    switch (value->kind) {
    case NP_VIEW:
        return np_merged_view(b, value);
    case NP_MAP:
    case NP_CONCAT:
        return sink_transposes(b, value);
    case NP_REDUCE:
        return reduce_in_place(b, value);
    case NP_RESAMPLE:
        return resample_in_place(b, value);
    default:
        return value;
    }
}

void np_merge_views(np_planner *planner, np_module *module)
{
    (void)planner;
    np_rewrite(module, simplify, NULL);
}

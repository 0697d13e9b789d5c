/* Merges views of views, and moves transposes past the work that does not care about the order of
 * axes, so that they meet and cancel. A network then keeps one layout between its layers. */
#include "compile/passes/views.h"

#include "compile/passes/passes.h"

#include "ir/views.h"

np_value *np_merged_view(np_builder *b, np_value *view)
{
    while (view->kind == NP_VIEW && view->operands[0]->kind == NP_VIEW && np_value_count(view)) {
        const np_value *under = view->operands[0];
        np_domain domain = np_domain_of(view);
        np_domain shape = np_domain_of(under);
        np_affine walk = np_affine_of_view(view);
        np_affine inner = np_affine_of_view(under);
        if (!np_compose(&domain, &walk, &shape, &inner, &walk, NULL)) {
            break;
        }
        np_dim strides[NEAP_MAX_RANK];
        for (int axis = 0; axis < domain.rank; axis++) {
            strides[axis] = np_dim_of(walk.strides[axis]);
        }
        view = np_view(b, under->operands[0], &view->shape, np_dim_of(walk.offset), strides);
    }
    return view;
}

static bool is_transpose(np_builder *b, const np_value *value, int *order)
{
    return np_is_permutation(value, order) && !np_is_reshape(b, value) &&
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
    default:
        return value;
    }
}

void np_merge_views(np_planner *planner, np_module *module)
{
    (void)planner;
    np_rewrite(module, simplify, NULL);
}

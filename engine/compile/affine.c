#include "compile/affine.h"

#include "base/checked.h"

np_domain np_domain_of(const np_value *value)
{
    np_domain domain = {value->shape.rank};
    for (int axis = 0; axis < domain.rank; axis++) {
        domain.extents[axis] = value->shape.dims[axis].code;
    }
    return domain;
}

int64_t np_domain_count(const np_domain *domain)
{
    return np_product(domain->extents, domain->rank);
}

int64_t np_value_count(const np_value *value)
{
    np_domain domain = np_domain_of(value);
    return np_domain_count(&domain);
}

bool np_is_leaf(const np_value *value)
{
    return value->kind <= NP_CONSTANT;
}

np_affine np_affine_dense(const np_domain *domain)
{
    np_affine dense = {0};
    int64_t stride = 1;
    for (int axis = domain->rank - 1; axis >= 0; stride *= domain->extents[axis--]) {
        dense.strides[axis] = stride;
    }
    return dense;
}

np_affine np_affine_of_view(const np_value *view)
{
    const np_view_details *details = view->details;
    np_affine walk = {details->offset.code};
    for (int axis = 0; axis < view->shape.rank; axis++) {
        walk.strides[axis] = details->strides[axis].code;
    }
    return walk;
}

/* Joins the axes that the walk crosses evenly, since carries between those do no harm. */
static void merge_axes(np_domain *shape, np_affine *walk)
{
    int rank = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t extent = shape->extents[axis];
        int64_t stride = walk->strides[axis];
        if (extent == 1) {
            continue;
        }
        if (rank > 0 && walk->strides[rank - 1] == stride * extent) {
            extent *= shape->extents[--rank];
        }
        shape->extents[rank] = extent;
        walk->strides[rank++] = stride;
    }
    shape->rank = rank;
}

static void digits_of(int64_t position, const np_domain *shape, int64_t *digits)
{
    for (int axis = shape->rank - 1; axis > 0; axis--) {
        digits[axis] = position % shape->extents[axis];
        position /= shape->extents[axis];
    }
    digits[0] = position;
}

bool np_compose(const np_domain *domain, const np_affine *walk, const np_domain *shape,
                const np_affine *inner, np_affine *both, np_split *split)
{
    np_domain merged = *shape;
    np_affine layout = *inner;
    merge_axes(&merged, &layout);
    int64_t reach[2][NP_MAX_LOOPS]; /* the least and the greatest coordinate on each axis */
    digits_of(walk->offset, &merged, reach[0]);
    np_affine result = {layout.offset};
    for (int k = 0; k < merged.rank; k++) {
        result.offset += (reach[1][k] = reach[0][k]) * layout.strides[k];
    }
    np_split helps = {0};
    for (int axis = 0; axis < domain->rank; axis++) {
        int64_t extent = domain->extents[axis];
        int64_t steps[NP_MAX_LOOPS];
        digits_of(extent > 1 ? walk->strides[axis] : 0, &merged, steps);
        for (int k = 0; k < merged.rank; k++) {
            result.strides[axis] += steps[k] * layout.strides[k];
            reach[steps[k] > 0][k] += steps[k] * (extent - 1);
            int64_t lap = steps[k] ? merged.extents[k] / (steps[k] < 0 ? -steps[k] : steps[k]) : 0;
            if (lap > 1 && lap < extent && extent % lap == 0) {
                helps = (np_split){axis, lap};
            }
        }
    }
    for (int k = 0; k < merged.rank; k++) {
        if (reach[0][k] < 0 || reach[1][k] >= merged.extents[k]) {
            if (split) {
                *split = helps;
            }
            return false;
        }
    }
    *both = result;
    return true;
}

void np_affine_split(np_affine *walk, np_split split)
{
    for (int axis = NP_MAX_LOOPS - 1; axis > split.axis; axis--) {
        walk->strides[axis] = walk->strides[axis - 1];
    }
    walk->strides[split.axis] *= split.inner;
}

bool np_is_permutation(const np_value *view, int *order)
{
    if (view->kind != NP_VIEW || np_value_count(view) != np_value_count(view->operands[0])) {
        return false;
    }
    np_domain shape = np_domain_of(view);
    np_affine walk = np_affine_of_view(view);
    int rank = 0;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.extents[axis] == 1) {
            order[rank++] = axis;
        }
    }
    int first = rank;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.extents[axis] == 1) {
            continue;
        }
        int at = rank++;
        for (; at > first && walk.strides[order[at - 1]] < walk.strides[axis]; at--) {
            order[at] = order[at - 1];
        }
        order[at] = axis;
    }
    int64_t stride = 1;
    for (int at = rank - 1; at >= first; stride *= shape.extents[order[at--]]) {
        if (walk.strides[order[at]] != stride) {
            return false;
        }
    }
    return stride > 0;
}

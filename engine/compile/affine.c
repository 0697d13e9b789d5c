#include "compile/affine.h"

np_domain np_domain_of(const np_value *value)
{
    np_domain domain = {value->shape.rank};
    for (int axis = 0; axis < domain.rank; axis++) {
        domain.extents[axis] = value->shape.dims[axis];
    }
    return domain;
}

static np_dim count_points(np_builder *b, const np_domain *domain)
{
    np_dim count = np_dim_of(1);
    for (int axis = 0; axis < domain->rank; axis++) {
        count = np_dim_mul(b, count, domain->extents[axis]);
    }
    return count;
}

bool np_domain_matches(np_builder *b, const np_domain *domain, const np_value *value)
{
    return np_dim_same(count_points(b, domain), np_shape_count(b, &value->shape));
}

bool np_is_leaf(const np_value *value)
{
    return value->kind <= NP_CONSTANT;
}

np_affine np_affine_dense(np_builder *b, const np_domain *domain)
{
    np_affine dense = {0};
    np_dim stride = np_dim_of(1);
    for (int axis = domain->rank - 1; axis >= 0; axis--) {
        dense.strides[axis] = stride;
        stride = np_dim_mul(b, stride, domain->extents[axis]);
    }
    return dense;
}

np_affine np_affine_of_view(const np_value *view)
{
    const np_view_details *details = view->details;
    np_affine walk = {details->offset};
    for (int axis = 0; axis < view->shape.rank; axis++) {
        walk.strides[axis] = details->strides[axis];
    }
    return walk;
}

static void add_product(np_builder *b, np_dim *sum, np_dim x, np_dim y)
{
    if (!np_dim_is(x, 0) && !np_dim_is(y, 0)) {
        *sum = np_dim_add(b, *sum, np_dim_mul(b, x, y));
    }
}

static bool extend_reach(np_builder *b, np_dim *reach, np_dim stride, np_dim extent)
{
    np_dim_bounds bounds = np_dim_range(b, stride);
    add_product(b, &reach[bounds.low >= 0], stride, np_dim_add(b, extent, np_dim_of(-1)));
    return bounds.low >= 0 || bounds.high <= 0;
}

bool np_affine_reach(np_builder *b, const np_domain *domain, const np_affine *walk, np_dim *reach)
{
    bool known = true;
    reach[0] = reach[1] = walk->offset;
    for (int axis = 0; known && axis < domain->rank; axis++) {
        known = extend_reach(b, reach, walk->strides[axis], domain->extents[axis]);
    }
    return known;
}

/* Joins the axes that the walk crosses evenly, since carries between those do no harm. */
static void merge_axes(np_builder *b, np_domain *shape, np_affine *walk)
{
    int rank = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        np_dim extent = shape->extents[axis];
        np_dim stride = walk->strides[axis];
        if (np_dim_is(extent, 1)) {
            continue;
        }
        if (rank > 0 && np_dim_same(walk->strides[rank - 1], np_dim_mul(b, stride, extent))) {
            extent = np_dim_mul(b, extent, shape->extents[--rank]);
        }
        shape->extents[rank] = extent;
        walk->strides[rank++] = stride;
    }
    shape->rank = rank;
}

/* Any digits that add up will do, as the caller checks their reach. Those of a stride have a sign.
 */
static void digits_of(np_builder *b, np_dim position, const np_domain *shape, bool is_stride,
                      np_dim *digits)
{
    for (int axis = shape->rank - 1; axis > 0; axis--) {
        np_dim extent = shape->extents[axis];
        position = np_dim_divide_terms(b, position, extent, &digits[axis]);
        if (!is_stride && np_dim_range(b, digits[axis]).high < 0) {
            digits[axis] = np_dim_add(b, digits[axis], extent);
            position = np_dim_add(b, position, np_dim_of(-1));
        }
    }
    digits[0] = position;
}

/* Where steps of this size along a domain's axis go round an axis of the shape several times. */
static bool find_split(np_builder *b, np_dim extent, np_dim step, np_dim round, np_split *split)
{
    np_dim rest;
    step = np_dim_range(b, step).high <= 0 ? np_dim_sub(b, np_dim_of(0), step) : step;
    split->inner = np_dim_divide_terms(b, round, step, &rest);
    if (np_dim_range(b, split->inner).low < 1 || np_dim_is(split->inner, 1)) {
        return false;
    }
    split->outer = np_dim_divide_terms(b, extent, split->inner, &rest);
    return np_dim_is(rest, 0) && np_dim_range(b, split->outer).high > 1;
}

static np_split helpful_split(np_builder *b, const np_domain *domain, const np_affine *walk,
                              const np_domain *shape)
{
    np_split helps = {0};
    for (int axis = 0; axis < domain->rank; axis++) {
        np_dim steps[NP_MAX_LOOPS] = {0};
        digits_of(b, walk->strides[axis], shape, true, steps);
        for (int k = 0; k < shape->rank; k++) {
            np_split found = {axis};
            if (!np_dim_is(steps[k], 0) &&
                find_split(b, domain->extents[axis], steps[k], shape->extents[k], &found)) {
                helps = found;
            }
        }
    }
    return helps;
}

bool np_compose(np_builder *b, const np_domain *domain, const np_affine *walk,
                const np_domain *shape, const np_affine *inner, np_affine *both, np_split *split)
{
    np_domain merged = *shape;
    np_affine layout = *inner;
    merge_axes(b, &merged, &layout);
    np_dim digits[NP_MAX_LOOPS] = {0};
    np_dim reach[NP_MAX_LOOPS][2] = {0}; /* the least and the greatest coordinate on each axis */
    digits_of(b, walk->offset, &merged, false, digits);
    np_affine result = {layout.offset};
    for (int k = 0; k < merged.rank; k++) {
        add_product(b, &result.offset, reach[k][0] = reach[k][1] = digits[k], layout.strides[k]);
    }
    /* The walk stays within the whole, so the first axis holds if the others do. */
    bool holds = true;
    for (int axis = 0; axis < domain->rank; axis++) {
        np_dim extent = domain->extents[axis];
        digits_of(b, np_dim_is(extent, 1) ? np_dim_of(0) : walk->strides[axis], &merged, true,
                  digits);
        for (int k = 0; k < merged.rank; k++) {
            add_product(b, &result.strides[axis], digits[k], layout.strides[k]);
            holds = holds && (k == 0 || extend_reach(b, reach[k], digits[k], extent));
        }
    }
    for (int k = 1; holds && k < merged.rank; k++) {
        holds = np_dim_range(b, reach[k][0]).low >= 0 &&
                np_dim_gap(b, reach[k][1], merged.extents[k]).low > 0;
    }
    if (holds) {
        *both = result;
    } else if (split) {
        *split = helpful_split(b, domain, walk, &merged);
    }
    return holds;
}

void np_affine_split(np_builder *b, np_affine *walk, np_split split)
{
    for (int axis = NP_MAX_LOOPS - 1; axis > split.axis; axis--) {
        walk->strides[axis] = walk->strides[axis - 1];
    }
    walk->strides[split.axis] = np_dim_mul(b, walk->strides[split.axis], split.inner);
}

bool np_is_permutation(np_builder *b, const np_value *view, int *order)
{
    np_domain shape = np_domain_of(view);
    if (view->kind != NP_VIEW || np_value_count(view) == 0 ||
        !np_domain_matches(b, &shape, view->operands[0])) {
        return false;
    }
    np_affine walk = np_affine_of_view(view);
    int first = 0;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (np_dim_is(shape.extents[axis], 1)) {
            order[first++] = axis;
        }
    }
    np_dim stride = np_dim_of(1);
    for (int at = shape.rank - 1; at >= first; at--) {
        int axis = 0;
        while (axis < shape.rank &&
               (np_dim_is(shape.extents[axis], 1) || !np_dim_same(walk.strides[axis], stride))) {
            axis++;
        }
        if (axis == shape.rank) {
            return false;
        }
        order[at] = axis;
        stride = np_dim_mul(b, stride, shape.extents[axis]);
    }
    return true;
}

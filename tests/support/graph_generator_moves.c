/* Random nodes that move elements: views, joins, padding and gathers. */
#include "support/graph_generator.h"

const char *const border_names[4] = {"reflect", "edge", "wrap", "constant"};

static case_node *new_view(generator *g, const char *operation, case_node *x)
{
    case_node *node = new_node(g, NODE_VIEW, operation, x);
    for (int axis = 0; axis < x->spec.rank; axis++) {
        node->strides[axis] = spec_span(&x->spec, axis + 1, x->spec.rank);
    }
    return node;
}

static int draw_axis(generator *g, int rank)
{
    return one_in(g, 3) ? rank - 1 : (int)draw(g, 0, rank - 1);
}

static case_node *slice_of(generator *g, case_node *x, int axis, int64_t start, int64_t count,
                           int64_t step)
{
    case_node *node = new_view(g, "slice", x);
    int64_t size = x->spec.shape[axis];
    int64_t end = start + count * step;
    node->spec.shape[axis] = count;
    node->offset = start * node->strides[axis];
    node->strides[axis] *= step;
    add_list(node, "starts", (int64_t[]){start < size && one_in(g, 3) ? start - size : start}, 1);
    add_list(node, "ends", (int64_t[]){end < 0 ? INT64_MIN : end}, 1);
    add_list(node, "axes", (int64_t[]){axis}, 1);
    add_list(node, "steps", &step, 1);
    return node;
}

case_node *add_slice(generator *g, case_node *x)
{
    static const int64_t steps[] = {1, 1, 1, 2, 3, -1, -1, -2};
    if (x->spec.rank == 0 || spec_count(&x->spec) == 0) {
        return x;
    }
    int axis = draw_axis(g, x->spec.rank);
    int64_t size = x->spec.shape[axis];
    int64_t step = DRAW_FROM(g, steps);
    int64_t skipped = one_in(g, 2) ? 0 : draw(g, 0, (size - 1) / 2);
    int64_t most = (size - 1 - skipped) / (step < 0 ? -step : step) + 1;
    int64_t count = one_in(g, 2) ? most : one_in(g, 20) ? 0 : draw(g, 1, most);
    return slice_of(g, x, axis, step > 0 ? skipped : size - 1 - skipped, count, step);
}

/* Reads one tensor at two places, which is what makes working in place unsafe. */
case_node *add_shifted_pair(generator *g, case_node *x)
{
    if (x->spec.rank == 0 || spec_count(&x->spec) == 0) {
        return x;
    }
    int axis = draw_axis(g, x->spec.rank);
    int64_t size = x->spec.shape[axis];
    if (one_in(g, 2)) {
        return add_map(g, MAP_sub, x, slice_of(g, x, axis, size - 1, one_in(g, 3) ? 1 : size, -1));
    }
    case_node *later = slice_of(g, x, axis, 1, size - 1, 1);
    return add_map(g, MAP_sub, later, slice_of(g, x, axis, 0, size - 1, 1));
}

case_node *add_transpose(generator *g, case_node *x)
{
    case_node *node = new_node(g, NODE_VIEW, "transpose", x);
    int rank = x->spec.rank;
    int64_t order[NEAP_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        int64_t other = draw(g, 0, axis);
        order[axis] = order[other];
        order[other] = axis;
    }
    for (int axis = 0; axis < rank; axis++) {
        node->spec.shape[axis] = x->spec.shape[order[axis]];
        node->strides[axis] = spec_span(&x->spec, (int)order[axis] + 1, rank);
    }
    add_list(node, "perm", order, rank);
    return node;
}

/* Fusion "max" contracts such a sum, even through a view. */
case_node *add_product_sum(generator *g, case_node *x)
{
    x = add_map(g, MAP_mul, x, draw_partner(g, x));
    x = one_in(g, 2) ? x : one_in(g, 2) ? add_slice(g, x) : add_transpose(g, x);
    case_node *other = draw_partner(g, x);
    map_rule map = one_in(g, 2) ? MAP_add : MAP_sub;
    return one_in(g, 2) ? add_map(g, map, x, other) : add_map(g, map, other, x);
}

/* Deals the small factors of the old sizes out to the new axes, in order or at random. */
case_node *add_reshape(generator *g, case_node *x)
{
    neap_spec spec = {
        x->spec.type, (int)draw(g, spec_count(&x->spec) != 1, MOST_CASE_RANK), {1, 1, 1, 1, 1}};
    bool in_order = !one_in(g, 3);
    int to = 0;
    for (int axis = 0; axis < x->spec.rank; axis++) {
        for (int64_t rest = x->spec.shape[axis]; rest != 1;) {
            int64_t factor = rest > 3 && rest % 3 == 0 ? 3 : rest > 2 && rest % 2 == 0 ? 2 : rest;
            spec.shape[to] *= factor;
            rest = factor == rest ? 1 : rest / factor;
            to = in_order ? to + (to + 1 < spec.rank && one_in(g, 2))
                          : (int)draw(g, 0, spec.rank - 1);
        }
    }
    case_node *node = new_node(g, NODE_VIEW, "reshape", x);
    node->spec = spec;
    for (int axis = 0; axis < spec.rank; axis++) {
        node->strides[axis] = spec_span(&spec, axis + 1, spec.rank);
    }
    if (spec.rank > 0 && spec_count(&spec) > 0 && one_in(g, 2)) {
        spec.shape[draw(g, 0, spec.rank - 1)] = -1;
    }
    add_list(node, "shape", spec.shape, spec.rank);
    add_attribute(node, "allowzero", neap_arg_bool(true));
    return node;
}

case_node *add_expand(generator *g, case_node *x)
{
    case_node *node = new_node(g, NODE_VIEW, "expand", x);
    int added = x->spec.rank < MOST_CASE_RANK && one_in(g, 2);
    node->spec.rank += added;
    int64_t room = MOST_CASE_ELEMENTS / (spec_count(&x->spec) + 1);
    for (int axis = node->spec.rank - 1; axis >= 0; axis--) {
        int64_t size = axis < added ? 1 : x->spec.shape[axis - added];
        node->strides[axis] = size == 1 ? 0 : spec_span(&x->spec, axis - added + 1, x->spec.rank);
        node->spec.shape[axis] = size == 1 && room >= 6 ? draw(g, 1, 6) : size;
        room /= size == 1 ? node->spec.shape[axis] : 1;
    }
    add_list(node, "shape", node->spec.shape, node->spec.rank);
    return node;
}

static void insert_axis(neap_spec *spec, int axis, int64_t size)
{
    for (int i = spec->rank++; i > axis; i--) {
        spec->shape[i] = spec->shape[i - 1];
    }
    spec->shape[axis] = size;
}

static case_node *join(generator *g, case_node **parts, int count, int axis, bool stacked)
{
    case_node *node = new_node(g, NODE_JOIN, stacked ? "stack" : "concat", parts[0]);
    if (stacked) {
        insert_axis(&node->spec, axis, 1);
    }
    for (int i = 1; i < count; i++) {
        add_operand(node, parts[i]);
        node->spec.shape[axis] += stacked ? 1 : parts[i]->spec.shape[axis];
    }
    node->spec.type = promoted_type(parts, count);
    node->axis = axis;
    add_attribute(node, "axis", neap_arg_int(one_in(g, 2) ? axis : axis - node->spec.rank));
    return node;
}

/* A node of x's shape. */
static case_node *variation(generator *g, case_node *x)
{
    if (one_in(g, 3)) {
        return x;
    }
    return one_in(g, 2) ? add_map(g, MAP_mul, x, new_literal(g, false))
                        : add_map(g, MAP_abs, x, NULL);
}

case_node *add_join(generator *g, case_node *x)
{
    bool stacked = x->spec.rank == 0 || (x->spec.rank < MOST_CASE_RANK && one_in(g, 3));
    int axis = draw_axis(g, x->spec.rank + stacked);
    int count = (int)draw(g, 1, MOST_OPERANDS);
    if ((spec_count(&x->spec) + 1) * count > MOST_CASE_ELEMENTS) {
        return x;
    }
    case_node *parts[MOST_OPERANDS] = {variation(g, x)};
    for (int i = 1; i < count; i++) {
        neap_spec spec = x->spec;
        spec.type = draw_type(g);
        if (!stacked) {
            spec.shape[axis] = draw(g, 0, spec.shape[axis]);
        }
        parts[i] = one_in(g, 2) ? new_source(g, spec) : variation(g, x);
    }
    return join(g, parts, count, axis, stacked);
}

static case_node *draw_channel(generator *g, case_node *x)
{
    int last = x->spec.rank - 1;
    return variation(g, slice_of(g, x, last, draw(g, 0, x->spec.shape[last] - 1), 1, 1));
}

/* Takes channels apart, combines them, and puts them together again, as shaders do. */
case_node *add_channel_mix(generator *g, case_node *x)
{
    int last = x->spec.rank - 1;
    if (last < 0 || x->spec.shape[last] == 0 ||
        spec_span(&x->spec, 0, last) > MOST_CASE_ELEMENTS / 4) {
        return x;
    }
    int count = (int)draw(g, 1, MOST_OPERANDS);
    case_node *parts[MOST_OPERANDS] = {draw_channel(g, x)};
    for (int i = 1; i < count; i++) {
        parts[i] = draw_channel(g, x);
        parts[i] = one_in(g, 2) ? add_map(g, MAP_add, parts[i], parts[i - 1]) : parts[i];
    }
    return join(g, parts, count, last, false);
}

case_node *add_pad(generator *g, case_node *x)
{
    int64_t count = spec_count(&x->spec);
    if (x->spec.rank == 0 || count == 0 || count > MOST_CASE_ELEMENTS / 7) {
        return x;
    }
    case_node *node = new_node(g, NODE_PAD, "pad", x);
    node->axis = draw_axis(g, x->spec.rank);
    node->border = (border_rule)draw(g, BORDER_REFLECT, BORDER_CONSTANT);
    node->offset = draw(g, 0, 3);
    int64_t after = draw(g, 0, 3);
    node->spec.shape[node->axis] += node->offset + after;
    add_list(node, "pads", (int64_t[]){node->offset, after}, 2);
    add_list(node, "axes", (int64_t[]){node->axis}, 1);
    add_attribute(node, "mode", neap_arg_text(border_names[node->border]));
    return node;
}

/* Some lie out of range, unless that would be an error. */
static case_node *draw_indices(generator *g, neap_spec spec, int64_t size, bool strict)
{
    neap_error error;
    case_node *indices = new_source(g, spec);
    int64_t reach = strict ? size : 2 * size + 1;
    reach = reach < highest_of(spec.type) ? reach : highest_of(spec.type);
    for (int64_t i = 0; i < spec_count(&spec); i++) {
        int64_t index = draw(g, lowest_of(spec.type) < 0 ? -reach : 0, reach - 1);
        assert_ok(neap_tensor_set_int(indices->values, i, index, &error));
    }
    return indices;
}

case_node *add_gather(generator *g, case_node *x)
{
    int64_t count = spec_count(&x->spec);
    if (x->spec.rank == 0 || count == 0) {
        return x;
    }
    int axis = draw_axis(g, x->spec.rank);
    int64_t size = x->spec.shape[axis];
    neap_spec spec = {(neap_type)draw(g, NEAP_U8, NEAP_I64)};
    spec.rank = (int)draw(g, 0, x->spec.rank < MOST_CASE_RANK ? 2 : 1);
    spec.shape[0] = draw(g, 0, size);
    spec.shape[1] = count < MOST_CASE_ELEMENTS / 3 ? draw(g, 1, 3) : 1;
    border_rule border = (border_rule)draw(g, BORDER_EDGE, BORDER_CONSTANT);
    case_node *indices = draw_indices(g, spec, size, border == BORDER_CONSTANT);
    if (border != BORDER_CONSTANT && one_in(g, 2)) {
        indices = add_map(g, MAP_mul, indices, indices);
    }
    case_node *node = new_node(g, NODE_GATHER, "gather", x);
    add_operand(node, indices);
    node->axis = axis;
    node->border = border;
    node->spec.rank = axis;
    for (int i = 0; i < spec.rank; i++) {
        node->spec.shape[node->spec.rank++] = spec.shape[i];
    }
    for (int i = axis + 1; i < x->spec.rank; i++) {
        node->spec.shape[node->spec.rank++] = x->spec.shape[i];
    }
    add_attribute(node, "axis", neap_arg_int(axis));
    if (border != BORDER_CONSTANT) {
        add_attribute(node, "out_of_range",
                      neap_arg_text(border == BORDER_EDGE ? "clamp" : "wrap"));
    }
    return node;
}

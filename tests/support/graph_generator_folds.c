/* Random nodes that combine many elements: reductions, row patterns and stencils. */
#include "support/graph_generator.h"

#include <math.h>

static case_node *reduce(generator *g, fold_rule fold, case_node *x, unsigned axes, bool keep)
{
    static const char *const names[] = {"sum", "mean", "reduce_min", "reduce_max", "reduce_prod"};
    neap_type type = x->spec.type;
    fold = fold == FOLD_PRODUCT && neap_type_is_float(type) ? FOLD_SUM : fold;
    case_node *node = new_node(g, NODE_REDUCE, names[fold], x);
    node->fold = fold;
    node->axes = axes;
    if (!neap_type_is_float(type) && fold != FOLD_MIN && fold != FOLD_MAX) {
        node->spec.type = fold == FOLD_MEAN ? NEAP_F32 : NEAP_I64;
    }
    int64_t listed[NEAP_MAX_RANK];
    int count = 0;
    node->spec.rank = 0;
    for (int axis = 0; axis < x->spec.rank; axis++) {
        bool reduced = axes >> axis & 1;
        if (reduced) {
            listed[count++] = one_in(g, 2) ? axis : axis - x->spec.rank;
        }
        if (!reduced || keep) {
            node->spec.shape[node->spec.rank++] = reduced ? 1 : x->spec.shape[axis];
        }
    }
    if (count > 0 && (count < x->spec.rank || one_in(g, 2))) {
        add_list(node, "axes", listed, count);
    }
    add_attribute(node, "keepdims", neap_arg_bool(keep));
    return node;
}

case_node *add_reduction(generator *g, case_node *x)
{
    unsigned axes = x->spec.rank > 0 ? (unsigned)draw(g, 1, (1 << x->spec.rank) - 1) : 0;
    fold_rule fold = (fold_rule)draw(g, FOLD_SUM, FOLD_PRODUCT);
    return reduce(g, fold, x, axes, one_in(g, 2));
}

static case_node *softmax(generator *g, case_node *x, int axis)
{
    case_node *node = new_node(g, NODE_SOFTMAX, "softmax", x);
    node->spec.type = fractional_type(x->spec.type);
    node->axis = axis;
    add_attribute(node, "axis", neap_arg_int(axis));
    return node;
}

static case_node *spelled_out_softmax(generator *g, case_node *x, unsigned axes)
{
    x = add_map(g, MAP_sub, x, reduce(g, FOLD_MAX, x, axes, true));
    x = add_map(g, MAP_exp, x, NULL);
    return add_map(g, MAP_div, x, reduce(g, FOLD_SUM, x, axes, true));
}

static case_node *spelled_out_norm(generator *g, case_node *x, unsigned axes)
{
    x = add_map(g, MAP_sub, x, reduce(g, FOLD_MEAN, x, axes, true));
    case_node *variance = reduce(g, FOLD_MEAN, add_map(g, MAP_mul, x, x), axes, true);
    return add_map(g, MAP_div, x, add_map(g, MAP_sqrt, variance, NULL));
}

case_node *add_row_pattern(generator *g, case_node *x)
{
    if (x->spec.rank == 0) {
        return x;
    }
    int axis = one_in(g, 4) ? (int)draw(g, 0, x->spec.rank - 1) : x->spec.rank - 1;
    unsigned axes = one_in(g, 4) ? (1U << x->spec.rank) - (1U << axis) : 1U << axis;
    switch (draw(g, 0, 3)) {
    case 0:
        return neap_type_is_float(x->spec.type) ? softmax(g, x, axis) : x;
    case 1:
        return spelled_out_softmax(g, x, axes);
    case 2:
        return spelled_out_norm(g, x, axes);
    default:
        return add_map(g, MAP_add, x,
                       reduce(g, (fold_rule)draw(g, FOLD_SUM, FOLD_MAX), x, axes, true));
    }
}

static case_node *new_stencil(generator *g, const char *operation, case_node *x, int height,
                              int width)
{
    case_node *node = new_node(g, NODE_STENCIL, operation, x);
    node->spec.type = fractional_type(x->spec.type);
    node->height = height;
    node->width = width;
    node->border = (border_rule)draw(g, BORDER_REFLECT, BORDER_CONSTANT);
    add_attribute(node, "border", neap_arg_text(border_names[node->border]));
    return node;
}

static void set_separable(case_node *node, const double *down, const double *across, double divisor)
{
    for (int tap = 0; tap < node->height * node->width; tap++) {
        node->weights[tap] = down[tap / node->width] * across[tap % node->width] / divisor;
    }
}

static case_node *gaussian_blur(generator *g, case_node *x)
{
    static const double sigmas[] = {0.25, 0.5, 1, 1.25, 2};
    double sigma = DRAW_FROM(g, sigmas);
    int radius = (int)ceil(3 * sigma);
    double bell[16] = {0};
    double sum = 0;
    for (int i = -radius; i <= radius; i++) {
        sum += bell[i + radius] = exp(-i * i / (2 * sigma * sigma));
    }
    case_node *node = new_stencil(g, "gaussian_blur", x, 2 * radius + 1, 2 * radius + 1);
    set_separable(node, bell, bell, sum * sum);
    add_attribute(node, "sigma", neap_arg_float(sigma));
    return node;
}

static case_node *sobel_part(generator *g, case_node *x, int result)
{
    static const double passes[2][3] = {{1, 2, 1}, {-1, 0, 1}};
    case_node *node = new_stencil(g, "sobel", x, 3, 3);
    set_separable(node, passes[result], passes[1 - result], 1);
    node->result = result;
    return node;
}

static case_node *sobel(generator *g, case_node *x)
{
    case_node *first = sobel_part(g, x, one_in(g, 2));
    return one_in(g, 2) ? first : add_map(g, MAP_max, first, sobel_part(g, x, 1 - first->result));
}

static case_node *filter2d(generator *g, case_node *x)
{
    neap_spec spec = {NEAP_F32, 2, {draw(g, 1, 5)}};
    spec.shape[1] = draw(g, 1, 5);
    generator calm = {g->c, random_bits(&g->seed), TAME};
    case_node *kernel = new_source(&calm, spec);
    case_node *node = new_stencil(g, "filter2d", x, (int)spec.shape[0], (int)spec.shape[1]);
    add_operand(node, kernel);
    for (int tap = 0; tap < spec_count(&spec); tap++) {
        node->weights[tap] = (double)node_element(kernel, tap);
    }
    return node;
}

/* A box blur, an erosion or a dilation. */
static case_node *window(generator *g, case_node *x, fold_rule fold)
{
    static const char *const names[] = {[FOLD_MEAN] = "box_blur", "erode", "dilate"};
    int radius = (int)draw(g, 0, 3);
    case_node *node = new_stencil(g, names[fold], x, 2 * radius + 1, 2 * radius + 1);
    static const double ones[] = {1, 1, 1, 1, 1, 1, 1};
    set_separable(node, ones, ones, node->height * node->width);
    node->fold = fold == FOLD_MEAN ? FOLD_SUM : fold;
    add_attribute(node, "radius", neap_arg_int(radius));
    return node;
}

case_node *add_stencil(generator *g, case_node *x)
{
    if (x->spec.rank < 2 || x->spec.rank > 3) {
        return x;
    }
    switch (draw(g, 0, 4)) {
    case 0:
        return gaussian_blur(g, x);
    case 1:
        return sobel(g, x);
    case 2:
        return filter2d(g, x);
    default:
        return window(g, x, (fold_rule)draw(g, FOLD_MEAN, FOLD_MAX));
    }
}

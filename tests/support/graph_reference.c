/* Checks each node of a random graph, one element at a time. */
#include "support/graph_case.h"

#include <float.h>
#include <math.h>

/* Larger nodes are sampled. Runs are still compared with each other in full. */
enum { MOST_CHECKED = 2048 };

long double node_element(const case_node *node, int64_t position)
{
    assert_true(position >= 0 && position < neap_tensor_count(node->values));
    if (neap_type_is_float(node->spec.type)) {
        return neap_tensor_get_float(node->values, position);
    }
    return neap_tensor_get_int(node->values, position);
}

static expectation expect_broadcast_map(const case_node *node, int64_t position)
{
    long double operands[MOST_OPERANDS];
    for (int i = 0; i < node->operand_count; i++) {
        const neap_spec *spec = &node->operands[i]->spec;
        int64_t from = 0;
        int64_t stride = 1;
        int64_t rest = position;
        for (int back = 1; back <= spec->rank; back++) {
            int64_t size = node->spec.shape[node->spec.rank - back];
            from += spec->shape[spec->rank - back] == 1 ? 0 : rest % size * stride;
            stride *= spec->shape[spec->rank - back];
            rest /= size;
        }
        operands[i] = node_element(node->operands[i], from);
    }
    return expect_map(node, operands);
}

static long double viewed_element(const case_node *node, int64_t position)
{
    int64_t from = node->offset;
    for (int axis = node->spec.rank - 1; axis >= 0; axis--) {
        from += position % node->spec.shape[axis] * node->strides[axis];
        position /= node->spec.shape[axis];
    }
    return node_element(node->operands[0], from);
}

/* A position, as the axes before, within and after a span of axes. */
typedef struct place {
    int64_t outer, along, inner, inner_size;
} place;

static place place_of(const neap_spec *spec, int first, int end, int64_t position)
{
    int64_t inner = spec_span(spec, end, spec->rank);
    int64_t size = spec_span(spec, first, end);
    return (place){position / inner / size, position / inner % size, position % inner, inner};
}

static long double element_along(const case_node *x, place at, int64_t along, int64_t size)
{
    return node_element(x, (at.outer * size + along) * at.inner_size + at.inner);
}

static long double joined_element(const case_node *node, int64_t position)
{
    place at = place_of(&node->spec, node->axis, node->axis + 1, position);
    for (case_node *const *part = node->operands;; part++) {
        const neap_spec *spec = &(*part)->spec;
        int64_t size = spec->rank < node->spec.rank ? 1 : spec->shape[node->axis];
        if (at.along < size) {
            return converted(element_along(*part, at, at.along, size), spec->type, node->spec.type,
                             CAST_ZERO);
        }
        at.along -= size;
    }
}

/* -1 stands for the constant. */
static int64_t inside(int64_t i, int64_t size, border_rule border)
{
    if (border == BORDER_WRAP) {
        return (i % size + size) % size;
    }
    if (i >= 0 && i < size) {
        return i;
    }
    if (border == BORDER_REFLECT && size > 1) {
        return inside(i < 0 ? -i : 2 * (size - 1) - i, size, border);
    }
    return border == BORDER_CONSTANT ? -1 : i < 0 ? 0 : size - 1;
}

static long double padded_element(const case_node *node, int64_t position)
{
    place at = place_of(&node->spec, node->axis, node->axis + 1, position);
    int64_t size = node->operands[0]->spec.shape[node->axis];
    int64_t from = inside(at.along - node->offset, size, node->border);
    return from < 0 ? 0 : element_along(node->operands[0], at, from, size);
}

static long double gathered_element(const case_node *node, int64_t position)
{
    const case_node *indices = node->operands[1];
    place at = place_of(&node->spec, node->axis, node->axis + indices->spec.rank, position);
    int64_t size = node->operands[0]->spec.shape[node->axis];
    int64_t index = (int64_t)node_element(indices, at.along);
    index = inside(index < 0 ? index + size : index, size, node->border);
    return element_along(node->operands[0], at, index, size);
}

typedef struct fold {
    fold_rule rule;
    neap_type type;
    long double value, magnitudes;
    int64_t count;
} fold;

static fold begin_fold(const case_node *node)
{
    fold f = {node->fold, node->spec.type, node->fold == FOLD_PRODUCT};
    if (f.rule == FOLD_MIN || f.rule == FOLD_MAX) {
        f.value = f.rule == FOLD_MIN ? INFINITY : -INFINITY;
        f.value =
            f.type == NEAP_BOOL ? f.value > 0 : converted(f.value, NEAP_F64, f.type, CAST_ZERO);
    }
    return f;
}

static void take_in(fold *f, long double x)
{
    f->count++;
    if (f->rule == FOLD_MIN || f->rule == FOLD_MAX) {
        f->value =
            extreme_of(f->value, converted(x, f->type, f->type, CAST_ZERO), f->rule == FOLD_MAX);
    } else if (neap_type_is_float(f->type)) {
        f->value += x;
        f->magnitudes += isfinite(x) ? fabsl(x) : 0;
    } else {
        uint64_t a = (uint64_t)(int64_t)f->value;
        uint64_t b = (uint64_t)(int64_t)x;
        f->value = (int64_t)(f->rule == FOLD_SUM ? a + b : a * b);
    }
}

/* `roundings` bounds how many of them a term goes through. A partial sum may also overflow. */
static expectation end_fold(fold f, double roundings)
{
    if (f.rule == FOLD_MIN || f.rule == FOLD_MAX || !neap_type_is_float(f.type)) {
        return (expectation){f.value};
    }
    if (f.magnitudes > (f.type == NEAP_F64 ? DBL_MAX : FLT_MAX) / 2) {
        return (expectation){0, INFINITY};
    }
    long double divisor = f.rule == FOLD_MEAN ? f.count : 1;
    long double slack =
        roundings * epsilon_of(f.type == NEAP_F16 ? NEAP_F32 : f.type) * f.magnitudes;
    return (expectation){f.value / divisor,
                         (slack + epsilon_of(f.type) * fabsl(f.value)) / divisor + LDBL_MIN};
}

static void fold_axes(fold *f, const case_node *node, int axis, int64_t from, int64_t position,
                      int64_t kept)
{
    const case_node *x = node->operands[0];
    if (axis == x->spec.rank) {
        take_in(f, node_element(x, from));
        return;
    }
    int64_t size = x->spec.shape[axis];
    if (!(node->axes >> axis & 1)) {
        kept /= size;
        fold_axes(f, node, axis + 1, from * size + position / kept, position % kept, kept);
        return;
    }
    for (int64_t i = 0; i < size; i++) {
        fold_axes(f, node, axis + 1, from * size + i, position, kept);
    }
}

static expectation expect_reduction(const case_node *node, int64_t position)
{
    fold f = begin_fold(node);
    fold_axes(&f, node, 0, 0, position, spec_count(&node->spec));
    return end_fold(f, 1 + log2((double)f.count + 1) / 2);
}

static expectation expect_softmax(const case_node *node, int64_t position)
{
    const case_node *x = node->operands[0];
    place at = place_of(&node->spec, node->axis, node->axis + 1, position);
    int64_t size = node->spec.shape[node->axis];
    long double top = -INFINITY;
    long double sum = 0;
    for (int64_t i = 0; i < size; i++) {
        top = extreme_of(top, element_along(x, at, i, size), true);
    }
    for (int64_t i = 0; i < size; i++) {
        sum += exp((double)(element_along(x, at, i, size) - top));
    }
    long double exponent = node_element(x, position) - top;
    long double value = expl(exponent) / sum;
    long double roundings = node->spec.type == NEAP_F16 ? 1 : 16 + fminl(-exponent, 1000);
    return (expectation){value, roundings * epsilon_of(node->spec.type) * value + LDBL_MIN, true};
}

/* Beside an infinity the result depends on the order of the passes, and on skipped zero weights. */
static expectation expect_stencil(const case_node *node, int64_t position)
{
    place at = place_of(&node->spec, 1, 2, position);
    const int64_t *shape = node->spec.shape;
    fold f = begin_fold(node);
    for (int tap = 0; tap < node->height * node->width; tap++) {
        place from = at;
        from.outer =
            inside(at.outer + tap / node->width - node->height / 2, shape[0], node->border);
        from.along = inside(at.along + tap % node->width - node->width / 2, shape[1], node->border);
        bool outside = from.outer < 0 || from.along < 0;
        long double x = outside ? 0 : element_along(node->operands[0], from, from.along, shape[1]);
        if (f.rule == FOLD_SUM && !(fabsl(x) < FLT_MAX / 16)) {
            return (expectation){0, INFINITY};
        }
        take_in(&f, f.rule == FOLD_SUM ? x * node->weights[tap] : x);
    }
    return end_fold(f, 2 + f.count / 2.0);
}

static expectation expect(const case_node *node, int64_t position)
{
    switch (node->kind) {
    case NODE_MAP:
        return expect_broadcast_map(node, position);
    case NODE_VIEW:
        return (expectation){viewed_element(node, position)};
    case NODE_JOIN:
        return (expectation){joined_element(node, position)};
    case NODE_PAD:
        return (expectation){padded_element(node, position)};
    case NODE_GATHER:
        return (expectation){gathered_element(node, position)};
    case NODE_REDUCE:
        return expect_reduction(node, position);
    case NODE_SOFTMAX:
        return expect_softmax(node, position);
    default:
        return expect_stencil(node, position);
    }
}

/* An approximate result lies between its rounded bounds, give or take a few denormals. */
static bool meets(long double got, expectation e, neap_type type)
{
    if (isnan(got) || isnan(e.value)) {
        return (isnan(got) && isnan(e.value)) || (isinf(e.tolerance) && e.value == 0);
    }
    if (e.tolerance == 0 || isinf(e.value)) {
        return got == e.value && !signbit(got) == !signbit(e.value);
    }
    long double slack = e.tolerance + 64 * (type == NEAP_F64 ? DBL_TRUE_MIN : FLT_TRUE_MIN);
    return got >= converted(e.value - slack, NEAP_F64, type, CAST_ZERO) &&
           got <= converted(e.value + slack, NEAP_F64, type, CAST_ZERO);
}

void check_node(const graph_case *c, case_node *node)
{
    if (node->kind < NODE_MAP) {
        return;
    }
    int64_t count = spec_count(&node->spec);
    int64_t cost = node->kind == NODE_SOFTMAX ? node->spec.shape[node->axis] : 0;
    int64_t checked = MOST_CHECKED / (1 + cost / 64) + 2;
    checked = checked < count ? checked : count;
    node->rewritable = checked < count && node->kind == NODE_MAP && is_scaling(node->map) &&
                       neap_type_is_float(node->spec.type);
    for (int i = 0; i < node->operand_count; i++) {
        node->rewritable |= node->operands[i]->rewritable;
    }
    uint64_t seed = c->seed;
    for (int64_t i = 0; i < checked; i++) {
        int64_t position =
            random_between(&seed, i * count / checked, (i + 1) * count / checked - 1);
        position = i == 0 ? 0 : i == checked - 1 ? count - 1 : position;
        expectation e = expect(node, position);
        node->rewritable |= e.rewritable;
        if (!meets(node_element(node, position), e, node->spec.type)) {
            fail_msg("element %lld of n%d is %.21Lg, but should be %.21Lg within %.3Lg",
                     (long long)position, (int)(node - c->nodes), node_element(node, position),
                     e.value, e.tolerance);
        }
    }
}

/* The outline of a random graph, and its leaves. */
#include "support/graph_generator.h"

#include <float.h>
#include <math.h>

/* No step adds more nodes than this. */
enum { LONGEST_STEP = 32 };

neap_type draw_type(generator *g)
{
    return one_in(g, 3) ? (neap_type)draw(g, NEAP_BOOL, NEAP_F64) : g->usual_type;
}

case_node *new_node(generator *g, node_kind kind, const char *operation, case_node *x)
{
    assert_true(g->c->count < MOST_NODES);
    case_node *node = &g->c->nodes[g->c->count++];
    *node = (case_node){.kind = kind, .operation = operation};
    if (x) {
        node->spec = x->spec;
        add_operand(node, x);
    }
    return node;
}

void add_operand(case_node *node, case_node *operand)
{
    assert_true(node->operand_count < MOST_OPERANDS);
    node->operands[node->operand_count++] = operand;
}

void add_attribute(case_node *node, const char *name, neap_arg value)
{
    assert_true(node->attribute_count < MOST_ATTRIBUTES);
    node->attributes[node->attribute_count++] = neap_arg_named(name, value);
}

void add_list(case_node *node, const char *name, const int64_t *items, int count)
{
    assert_true(node->item_count + count <= MOST_ITEMS);
    add_attribute(node, name, neap_arg_list(node->items + node->item_count, count));
    for (int i = 0; i < count; i++) {
        node->items[node->item_count++] = neap_arg_int(items[i]);
    }
}

static double draw_float(generator *g)
{
    static const double extremes[] = {NAN,   INFINITY, -INFINITY, -0.0, FLT_MAX,
                                      1e-40, -3e9,     70000,     255.5};
    if (g->temper == TAME) {
        return (double)draw(g, -8, 8) / 2;
    }
    return g->temper == WILD && one_in(g, 16) ? DRAW_FROM(g, extremes)
                                              : 8 * random_unit(&g->seed) - 4;
}

static int64_t draw_integer(generator *g, neap_type type)
{
    int64_t lowest = lowest_of(type);
    int64_t highest = highest_of(type);
    if (g->temper == WILD && one_in(g, 8)) {
        return one_in(g, 2) ? lowest : highest;
    }
    if (g->temper == WILD && type == NEAP_I64) {
        return (int64_t)random_bits(&g->seed) >> draw(g, 0, 63);
    }
    int64_t reach = g->temper == TAME ? 4 : g->temper == ORDINARY ? 300 : highest;
    return draw(g, lowest > -reach ? lowest : -reach, highest < reach ? highest : reach);
}

static case_node *new_leaf(generator *g, node_kind kind, const char *name, neap_spec spec)
{
    neap_error error;
    case_node *node = new_node(g, kind, name, NULL);
    node->spec = spec;
    assert_ok(neap_tensor_create(g->c->context, &spec, &node->values, &error));
    for (int64_t i = spec_count(&spec) - 1; i >= 0; i--) {
        if (spec.type == NEAP_BOOL) {
            uint8_t *bytes = neap_tensor_edit(node->values);
            bytes[i] = (uint8_t)(draw(g, 0, 1) << (g->temper == WILD ? i % 8 : 0));
        } else if (neap_type_is_float(spec.type)) {
            assert_ok(neap_tensor_set_float(node->values, i, draw_float(g), &error));
        } else {
            assert_ok(neap_tensor_set_int(node->values, i, draw_integer(g, spec.type), &error));
        }
    }
    return node;
}

case_node *new_input(generator *g, neap_spec spec)
{
    case_node *node = new_leaf(g, NODE_INPUT, "input", spec);
    node->axes = one_in(g, 2) ? (unsigned)draw(g, 0, (1 << spec.rank) - 1) : 0;
    return node;
}

case_node *new_source(generator *g, neap_spec spec)
{
    if (one_in(g, 4)) {
        return new_leaf(g, NODE_CONSTANT, "constant", spec);
    }
    if (one_in(g, 3) && spec_count(&spec) <= 64) {
        return new_leaf(g, NODE_PARAM, "param", spec);
    }
    return new_input(g, spec);
}

case_node *new_literal(generator *g, bool may_be_negative)
{
    static const double fractions[] = {0.5, -0.5, 1.5, 0.25, 0.1, 2.2};
    static const int64_t integers[] = {0, 1, 1, 2, 2, 3, 7, 100};
    neap_error error;
    bool whole = one_in(g, 2);
    case_node *node =
        new_leaf(g, NODE_LITERAL, "literal", (neap_spec){whole ? NEAP_I64 : NEAP_F64});
    double number = whole ? (double)DRAW_FROM(g, integers) : DRAW_FROM(g, fractions);
    number = may_be_negative && number != 0 && one_in(g, 4) ? -number : number;
    assert_ok(neap_tensor_set_float(node->values, 0, number, &error));
    add_attribute(node, NULL, whole ? neap_arg_int((int64_t)number) : neap_arg_float(number));
    return node;
}

case_node *new_dimension(generator *g, const case_node *input, int axis)
{
    neap_error error;
    case_node *node = new_leaf(g, NODE_DIMENSION, "dimension", (neap_spec){NEAP_I64});
    assert_ok(neap_tensor_set_int(node->values, 0, input->spec.shape[axis], &error));
    return node;
}

static int64_t draw_size(generator *g)
{
    static const int64_t sizes[] = {1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17, 33};
    return one_in(g, 40) ? 0 : DRAW_FROM(g, sizes);
}

/* Stretches one or two axes, so that the tensor has about `count` elements. */
static void grow(generator *g, neap_spec *spec, int axes, int64_t count)
{
    int64_t now = spec_count(spec);
    if (axes > 0 && now > 0 && now < count) {
        int64_t first = one_in(g, 3) ? 1 : draw(g, 1, (int64_t)sqrt((double)count / (double)now));
        spec->shape[draw(g, 0, axes - 1)] *= first;
        spec->shape[draw(g, 0, axes - 1)] *= count / now / first;
    }
}

typedef case_node *(*step)(generator *g, case_node *x);

/* Steps that tend to fuse into one kind of engine step, on the shapes that suit it. */
typedef struct theme {
    int least_rank, most_rank;
    bool has_channels;
    step steps[8];
} theme;

static const step any_step[] = {add_random_map,   add_random_map,  add_random_map,  add_random_map,
                                add_cast,         add_where,       add_slice,       add_slice,
                                add_shifted_pair, add_product_sum, add_transpose,   add_reshape,
                                add_expand,       add_join,        add_channel_mix, add_pad,
                                add_gather,       add_reduction,   add_row_pattern, add_stencil};

static const theme themes[] = {
    {0, MOST_CASE_RANK, false, {add_random_map, add_cast, add_where}},
    {0, 3, false, {add_product_sum}},
    {0, MOST_CASE_RANK, false, {NULL}},
    {1, MOST_CASE_RANK, false, {add_slice, add_transpose, add_reshape, add_join, add_random_map}},
    {1, 4, false, {add_row_pattern, add_reduction, add_random_map}},
    {2, 4, true, {add_channel_mix, add_row_pattern, add_random_map, add_cast}},
    {2, 2, false, {add_stencil, add_stencil, add_random_map, add_random_map, add_cast}},
    {3, 3, true, {add_stencil, add_stencil, add_random_map, add_channel_mix, add_cast}},
};

static neap_spec draw_spec(generator *g, const theme *t)
{
    neap_spec spec = {draw_type(g)};
    spec.rank = (int)draw(g, t->least_rank, t->most_rank);
    for (int axis = 0; axis < spec.rank; axis++) {
        bool is_channels = t->has_channels && axis == spec.rank - 1;
        bool has_room = spec_span(&spec, 0, axis) < 300;
        spec.shape[axis] = is_channels || !has_room ? draw(g, 1, 4) : draw_size(g);
    }
    int64_t count = one_in(g, 16)  ? draw(g, 50000, MOST_CASE_ELEMENTS / 2)
                    : one_in(g, 3) ? draw(g, 100, 6000)
                                   : 0;
    grow(g, &spec, spec.rank - t->has_channels, count);
    return spec;
}

static step draw_step(generator *g, const theme *t)
{
    int count = 0;
    while (t->steps[count]) {
        count++;
    }
    return count == 0 || one_in(g, 6) ? DRAW_FROM(g, any_step) : t->steps[draw(g, 0, count - 1)];
}

static case_node *draw_node(generator *g)
{
    case_node *node = &g->c->nodes[draw(g, 0, g->c->count - 1)];
    return node->kind == NODE_LITERAL ? draw_node(g) : node;
}

void generate_graph(graph_case *c, neap_context *context, uint64_t seed)
{
    c->context = context;
    c->seed = seed;
    c->count = 0;
    generator g = {c, random_bits(&seed)};
    g.temper = (temper)draw(&g, TAME, WILD);
    g.usual_type = one_in(&g, 3) ? (neap_type)draw(&g, NEAP_BOOL, NEAP_F64) : NEAP_F32;
    const theme *t = &DRAW_FROM(&g, themes);
    case_node *x = new_input(&g, draw_spec(&g, t));
    int64_t longest = one_in(&g, 16) && spec_count(&x->spec) < 10000 ? 64 : 12;
    for (int64_t steps = draw(&g, 1, longest); steps > 0 && c->count + LONGEST_STEP < MOST_NODES;
         steps--) {
        if (one_in(&g, 6)) {
            x->is_output = !one_in(&g, 4);
            x = draw_node(&g);
        }
        step next = draw_step(&g, t);
        x = next(&g, x);
    }
    x->is_output = true;
    while (one_in(&g, 3)) {
        draw_node(&g)->is_output = true;
    }
}

void release_graph_case(graph_case *c)
{
    for (int i = 0; i < c->count; i++) {
        neap_tensor_release(c->nodes[i].values);
    }
    c->count = 0;
}

/* Random elementwise nodes, and the rules for their types and shapes. */
#include "support/graph_generator.h"

static const char *const map_names[] = {
#define NAME(name) #name,
    CASE_MAPS(NAME)
#undef NAME
};

static int category_of(neap_type type)
{
    return type == NEAP_NO_TYPE ? 0 : type == NEAP_BOOL ? 1 : neap_type_is_float(type) ? 3 : 2;
}

static neap_type wider_of(neap_type x, neap_type y)
{
    neap_type later = x > y ? x : y;
    neap_type earlier = x > y ? y : x;
    if (category_of(earlier) != 2 || category_of(later) != 2 ||
        (lowest_of(later) <= lowest_of(earlier) && highest_of(later) >= highest_of(earlier))) {
        return later;
    }
    return later == NEAP_I8 ? NEAP_I16 : later <= NEAP_I16 ? NEAP_I32 : NEAP_I64;
}

/* As in PyTorch, scalars and then literals matter only if they are of a higher category. */
neap_type promoted_type(case_node *const *nodes, int count)
{
    neap_type tensors = NEAP_NO_TYPE;
    neap_type scalars = NEAP_NO_TYPE;
    neap_type literals = NEAP_NO_TYPE;
    for (int i = 0; i < count; i++) {
        neap_type type = nodes[i]->spec.type;
        if (nodes[i]->kind == NODE_LITERAL) {
            literals = wider_of(literals, type == NEAP_F64 ? NEAP_F32 : type);
        } else if (nodes[i]->spec.rank == 0) {
            scalars = wider_of(scalars, type);
        } else {
            tensors = wider_of(tensors, type);
        }
    }
    neap_type type = category_of(scalars) > category_of(tensors) ? scalars : tensors;
    return category_of(literals) > category_of(type) ? literals : type;
}

static bool broadcast_into(neap_spec *x, const neap_spec *y)
{
    neap_spec both = x->rank > y->rank ? *x : *y;
    const neap_spec *shorter = x->rank > y->rank ? y : x;
    int64_t *sizes = both.shape + both.rank - shorter->rank;
    for (int axis = 0; axis < shorter->rank; axis++) {
        if (sizes[axis] == 1) {
            sizes[axis] = shorter->shape[axis];
        } else if (shorter->shape[axis] != 1 && shorter->shape[axis] != sizes[axis]) {
            return false;
        }
    }
    *x = both;
    return spec_count(x) <= MOST_CASE_ELEMENTS;
}

case_node *draw_partner(generator *g, case_node *x)
{
    for (int tries = one_in(g, 2) ? 0 : 4; tries > 0; tries--) {
        case_node *node = &g->c->nodes[draw(g, 0, g->c->count - 1)];
        neap_spec both = x->spec;
        if (node->kind != NODE_LITERAL && broadcast_into(&both, &node->spec)) {
            return node;
        }
    }
    const case_node *first = g->c->nodes;
    if (first->axes & 1 && one_in(g, 6)) {
        return new_dimension(g, first, 0);
    }
    bool whole = one_in(g, 2);
    neap_spec spec = {draw_type(g)};
    spec.rank = whole ? x->spec.rank : (int)draw(g, 0, x->spec.rank);
    for (int axis = 0; axis < spec.rank; axis++) {
        spec.shape[axis] =
            whole || !one_in(g, 3) ? x->spec.shape[x->spec.rank - spec.rank + axis] : 1;
    }
    return new_source(g, spec);
}

static case_node *draw_second(generator *g, case_node *x)
{
    bool has_sign = neap_type_is_float(x->spec.type) || lowest_of(x->spec.type) < 0;
    return one_in(g, 3) ? new_literal(g, has_sign) : draw_partner(g, x);
}

static bool is_among(map_rule map, map_rule first, map_rule last)
{
    return map >= first && map <= last;
}

/* Another map stands in where the types do not allow this one. */
static map_rule allowed_map(map_rule map, neap_type common)
{
    if (common == NEAP_BOOL && is_among(map, MAP_sub, MAP_pow)) {
        return MAP_bitwise_xor;
    }
    if (common == NEAP_BOOL && is_among(map, MAP_neg, MAP_round)) {
        return MAP_logical_not;
    }
    return neap_type_is_float(common) && is_among(map, MAP_bitwise_and, MAP_bitwise_xor) ? MAP_add
                                                                                         : map;
}

case_node *add_map(generator *g, map_rule map, case_node *x, case_node *y)
{
    neap_type common = promoted_type((case_node *[]){x, y}, y ? 2 : 1);
    map = allowed_map(map, common);
    case_node *node = new_node(g, NODE_MAP, map_names[map], x);
    if (y) {
        add_operand(node, y);
        assert_true(broadcast_into(&node->spec, &y->spec));
    }
    bool logical = is_among(map, MAP_logical_and, MAP_logical_or) || map == MAP_logical_not;
    bool fractional = map == MAP_div || is_among(map, MAP_sqrt, MAP_erf);
    node->map = map;
    node->common = logical ? NEAP_BOOL : fractional ? fractional_type(common) : common;
    node->spec.type = is_among(map, MAP_lt, MAP_ne) ? NEAP_BOOL : node->common;
    return node;
}

case_node *add_random_map(generator *g, case_node *x)
{
    static const map_rule usual[] = {MAP_add, MAP_sub, MAP_mul, MAP_mul, MAP_div, MAP_max};
    map_rule map = one_in(g, 2) ? DRAW_FROM(g, usual) : (map_rule)draw(g, 0, MAP_logical_not);
    if (map >= MAP_neg) {
        return add_map(g, map, x, NULL);
    }
    case_node *y = draw_second(g, x);
    return one_in(g, 3) ? add_map(g, map, y, x) : add_map(g, map, x, y);
}

case_node *add_cast(generator *g, case_node *x)
{
    static const char *const roundings[] = {"zero", "nearest", "down", "up"};
    case_node *node = new_node(g, NODE_MAP, "cast", x);
    node->map = MAP_cast;
    node->common = x->spec.type;
    node->spec.type = one_in(g, 4)   ? NEAP_U8
                      : one_in(g, 2) ? draw_type(g)
                                     : (neap_type)draw(g, NEAP_BOOL, NEAP_F64);
    add_attribute(node, "type", neap_arg_text(neap_type_name(node->spec.type)));
    if (category_of(node->spec.type) == 2 && one_in(g, 2)) {
        node->cast = neap_type_is_float(x->spec.type) ? (cast_rule)draw(g, CAST_ZERO, CAST_UP)
                                                      : CAST_SATURATE;
        if (node->cast == CAST_SATURATE) {
            add_attribute(node, "saturate", neap_arg_bool(true));
        } else {
            add_attribute(node, "rounding", neap_arg_text(roundings[node->cast]));
        }
    }
    return node;
}

case_node *add_where(generator *g, case_node *x)
{
    case_node *condition =
        one_in(g, 3) ? draw_partner(g, x) : add_map(g, MAP_lt, x, draw_second(g, x));
    case_node *other = draw_second(g, x);
    neap_spec spec = x->spec;
    if (!broadcast_into(&spec, &condition->spec) || !broadcast_into(&spec, &other->spec)) {
        return x;
    }
    case_node *node = new_node(g, NODE_MAP, "where", condition);
    bool swapped = one_in(g, 2);
    add_operand(node, swapped ? other : x);
    add_operand(node, swapped ? x : other);
    node->map = MAP_where;
    node->spec = spec;
    node->spec.type = node->common = promoted_type(node->operands + 1, 2);
    return node;
}

/* Lookup tables, whose first and last entries stand at 0 and 1. */
#include "ops/graphics.h"
#include "ops/indexing.h"

enum { LINEAR, NEAREST, TETRAHEDRAL };

typedef struct lookup {
    np_value *table;
    neap_type position_type, result_type;
    bool nearest;
} lookup;

/* Where a value falls along one axis: the position of the entry before it, the step to the next
 * one, which is 0 at the end, and how far it lies between them. */
typedef struct bracket {
    np_value *first, *step, *fraction;
} bracket;

static lookup read_lookup(np_builder *b, np_call *call, np_value *table)
{
    np_dim count = np_shape_count(b, &table->shape);
    if (np_dim_is(count, 0)) {
        np_fail(b, NEAP_ERROR_SHAPE, "the table is empty: %s", np_value_text(b, table));
    }
    bool nearest = np_choice(call, "interpolation") == NEAREST;
    neap_type type = nearest ? table->type : np_fraction_type(table->type);
    return (lookup){table, np_index_type(b, count), type, nearest};
}

static bracket locate(np_builder *b, const lookup *l, np_value *x, int axis)
{
    const np_shape *shape = &l->table->shape;
    np_dim last = np_dim_sub(b, shape->dims[axis], np_dim_of(1));
    np_value *stride =
        np_size_as(b, np_shape_span(b, shape, axis + 1, shape->rank), l->position_type);

    np_value *unit = np_working_float(b, np_to_float(b, x));
    unit = np_outgrows_f32(b, shape->dims[axis]) ? np_cast(b, unit, NEAP_F64) : unit;
    unit = np_clamp(b, unit, np_number(b, 0), np_number(b, 1));
    np_value *end = np_size_as(b, last, unit->type);
    np_value *place = np_mul(b, unit, end);
    np_value *whole = np_unary(b, l->nearest ? NK_ROUND : NK_FLOOR, place);
    return (bracket){np_mul(b, np_cast(b, whole, l->position_type), stride),
                     np_where(b, np_binary(b, NK_LT, whole, end), stride, np_integer(b, 0)),
                     np_sub(b, place, whole)};
}

static np_value *entries_at(np_builder *b, const lookup *l, np_value *position)
{
    np_value *entries = np_gather(b, l->table, position);
    return l->nearest ? entries : np_working_float(b, entries);
}

/* Blends the entries around `position` along each of the axes. */
static np_value *multilinear(np_builder *b, const lookup *l, np_value *position,
                             const bracket *axes, int count)
{
    if (count == 0 || l->nearest) {
        return entries_at(b, l, position);
    }
    np_value *from = multilinear(b, l, position, axes + 1, count - 1);
    np_value *to = multilinear(b, l, np_add(b, position, axes->step), axes + 1, count - 1);
    return np_blend(b, from, to, axes->fraction);
}

static void lower_lut1d(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *table = np_operand(call, "table");
    np_expect_rank(b, table, "table", 1, 2);
    lookup l = read_lookup(b, call, table);
    bracket at = locate(b, &l, x, 0);
    np_value *position = at.first;
    if (l.table->shape.rank == 2) {
        np_dim columns = l.table->shape.dims[1];
        np_dim channels = x->shape.rank > 0 ? x->shape.dims[x->shape.rank - 1] : columns;
        if (np_dim_surely_less(b, np_dim_of(1), np_dim_min(b, channels, columns)) &&
            np_dim_surely_differ(b, channels, columns)) {
            np_fail(b, NEAP_ERROR_SHAPE,
                    "the last axis of %s must be 1 or match the columns of the table %s",
                    np_value_text(b, x), np_shape_text(b, &l.table->shape));
        }
        position = np_add(b, position, np_count_up(b, l.position_type, columns));
    }
    np_yield(call, np_cast(b, multilinear(b, &l, position, &at, 1), l.result_type));
}

static void sort_pair(np_builder *b, bracket *larger, bracket *smaller)
{
    bracket x = *larger;
    bracket y = *smaller;
    np_value *swap = np_binary(b, NK_LT, x.fraction, y.fraction);
    larger->step = np_where(b, swap, y.step, x.step);
    larger->fraction = np_where(b, swap, y.fraction, x.fraction);
    smaller->step = np_where(b, swap, x.step, y.step);
    smaller->fraction = np_where(b, swap, x.fraction, y.fraction);
}

/* Walks to the cell's far corner, along the axes in the order given: by falling fraction. */
static np_value *tetrahedral(np_builder *b, const lookup *l, np_value *position,
                             const bracket *axes)
{
    np_value *corner = entries_at(b, l, position);
    np_value *sum = corner;
    for (int i = 0; i < 3; i++) {
        position = np_add(b, position, axes[i].step);
        np_value *next = entries_at(b, l, position);
        sum = np_fma(b, axes[i].fraction, np_sub(b, next, corner), sum);
        corner = next;
    }
    return sum;
}

static void lower_lut3d(np_builder *b, np_call *call)
{
    np_components pixel = np_take_apart(b, np_operand(call, "x"), -1, 3, 4, "channels");
    np_value *table = np_operand(call, "table");
    np_expect_rank(b, table, "table", 4, 4);
    lookup l = read_lookup(b, call, np_to_float(b, table));
    if (np_dim_surely_differ(b, l.table->shape.dims[3], np_dim_of(3))) {
        np_fail(b, NEAP_ERROR_SHAPE, "the table must have 3 channels on its last axis, but is %s",
                np_shape_text(b, &l.table->shape));
    }
    bool blue_first = np_choice(call, "order") == 1;
    bracket axes[3];
    np_value *first = np_integer(b, 0);
    for (int i = 0; i < 3; i++) {
        axes[i] = locate(b, &l, pixel.items[i], blue_first ? 2 - i : i);
        first = np_add(b, first, axes[i].first);
    }
    bool by_tetrahedra = np_choice(call, "interpolation") == TETRAHEDRAL;
    for (int i = 0; by_tetrahedra && i < 3; i++) {
        sort_pair(b, &axes[i % 2], &axes[i % 2 + 1]);
    }
    for (int i = 0; i < 3; i++) {
        np_value *at = np_add(b, first, np_integer(b, i));
        pixel.items[i] =
            by_tetrahedra ? tetrahedral(b, &l, at, axes) : multilinear(b, &l, at, axes, 3);
    }
    if (pixel.count == 4) {
        pixel.items[3] = np_to_float(b, pixel.items[3]);
    }
    np_yield(call, np_cast(b, np_stack(b, pixel.items, pixel.count, -1), l.result_type));
}

static const np_op ops[] = {
    {{"lut1d", "Looks values up in a curve whose entries are spread evenly from 0 to 1."},
     lower_lut1d,
     NP_PARAMETERS(
         NP_OPERAND("x", "The values, clamped to [0, 1]. Integers first go through `to_float`."),
         NP_OPERAND("table", "[N], or [N, C] for a curve per channel. There, a last axis of 1 in x "
                             "makes it a colour map."),
         NP_CHOICE("interpolation", "linear|nearest", "linear",
                   "Linear gives floats on the table's scale; nearest keeps the table's type."))},
    {{"lut3d", "Grades colours through a cube of colours that spans 0 to 1 on each axis."},
     lower_lut3d,
     NP_PARAMETERS(
         NP_OPERAND("x", "RGB or RGBA, clamped to [0, 1]. Integers first go through `to_float`. "
                         "Alpha passes through."),
         NP_OPERAND("table", "[R, G, B, 3]. Integers first go through `to_float`."),
         NP_CHOICE("interpolation", "linear|nearest|tetrahedral", "linear",
                   "Tetrahedral reads half as many entries, and keeps greys on the diagonal."),
         NP_CHOICE("order", "rgb|bgr", "rgb",
                   "The table's axes. The lines of a .cube file come in bgr order."))},
};

NP_DEFINE_OPS(lookup, ops);

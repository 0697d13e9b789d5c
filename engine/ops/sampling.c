/* Reading between the elements of a table, as maps around gathers. Positions count elements from
 * the centre of the first. */
#include "ops/indexing.h"

#define MOST_TAPS 4

typedef enum filter { LINEAR, NEAREST, CUBIC } filter;

/* REFLECT turns round on the outermost elements, and MIRROR just past them. */
typedef enum border { EDGE, WRAP, REFLECT, MIRROR, CONSTANT } border;

typedef struct tap {
    np_value *offset; /* in the table */
    np_value *weight; /* NULL for the only tap */
    np_value *inside; /* NULL if always */
} tap;

typedef struct sampler {
    np_value *table;
    filter filter;
    border border;
    double cubic_a;
    neap_type float_type, index_type;
    neap_type value_type; /* that the table is read as */
    np_value *fill;
    int axis_count;
    tap taps[NEAP_MAX_RANK][MOST_TAPS];
} sampler;

static int tap_count(filter kind)
{
    return kind == NEAREST ? 1 : kind == LINEAR ? 2 : MOST_TAPS;
}

static np_value *plus(np_builder *b, np_value *x, double number)
{
    return number == 0 ? x : np_add(b, x, np_number(b, number));
}

static np_value *times(np_builder *b, np_value *x, double number)
{
    return np_mul(b, x, np_number(b, number));
}

static np_value *modulo(np_builder *b, np_value *x, np_value *period)
{
    return np_sub(b, x, np_mul(b, np_unary(b, NK_FLOOR, np_div(b, x, period)), period));
}

/* A whole position, as the one inside that the border gives it. */
static np_value *fold(np_builder *b, border kind, np_value *position, np_value *size)
{
    np_value *last = plus(b, size, -1);
    if (kind == WRAP) {
        position = modulo(b, position, size);
    } else if (kind == MIRROR) {
        position = modulo(b, position, times(b, size, 2));
        position = np_binary(b, NK_MIN, position, np_sub(b, np_add(b, size, last), position));
    } else if (kind == REFLECT) {
        np_value *period = np_binary(b, NK_MAX, times(b, last, 2), np_number(b, 1));
        position = modulo(b, position, period);
        position = np_binary(b, NK_MIN, position, np_sub(b, period, position));
    }
    return np_clamp(b, position, np_number(b, 0), last);
}

/* `t` is how far the position lies past the second of four taps, or the first of two. */
static np_value *weight_of(np_builder *b, const sampler *s, int index, np_value *t)
{
    np_value *rest = np_sub(b, np_number(b, 1), t);
    if (s->filter == LINEAR) {
        return index == 0 ? rest : t;
    }
    np_value *near = index < 2 ? t : rest;
    np_value *far = index < 2 ? rest : t;
    if (index == 0 || index == 3) {
        return np_mul(b, times(b, near, s->cubic_a), np_mul(b, far, far));
    }
    np_value *slope = plus(b, times(b, near, s->cubic_a + 2), -s->cubic_a - 3);
    return plus(b, np_mul(b, slope, np_mul(b, near, near)), 1);
}

static void add_axis(np_builder *b, sampler *s, int axis, np_value *position)
{
    const np_shape *shape = &s->table->shape;
    np_value *size = np_size_as(b, shape->dims[axis], s->float_type);
    np_value *stride = np_size_as(b, np_shape_span(b, shape, axis + 1, shape->rank), s->index_type);
    if (s->border == EDGE || s->border == CONSTANT) { /* so that infinity has weights */
        position = np_clamp(b, position, np_number(b, -MOST_TAPS), plus(b, size, MOST_TAPS));
    }
    np_value *whole = np_unary(b, s->filter == NEAREST ? NK_ROUND : NK_FLOOR, position);
    tap *taps = s->taps[s->axis_count++];
    for (int i = 0; i < tap_count(s->filter); i++) {
        np_value *wanted = plus(b, whole, s->filter == CUBIC ? i - 1 : i);
        np_value *taken = fold(b, s->border, wanted, size);
        taps[i] = (tap){.offset = np_mul(b, np_cast(b, taken, s->index_type), stride)};
        if (s->filter != NEAREST) {
            taps[i].weight = weight_of(b, s, i, np_sub(b, position, whole));
        }
        if (s->border == CONSTANT) {
            taps[i].inside = np_binary(b, NK_EQ, taken, wanted);
        }
    }
}

/* Sums over the taps of the axes from `level` on. */
static np_value *interpolate(np_builder *b, const sampler *s, int level, np_value *offset)
{
    if (level == s->axis_count) {
        return np_cast(b, np_gather(b, s->table, offset), s->value_type);
    }
    np_value *sum = NULL;
    for (int i = 0; i < tap_count(s->filter); i++) {
        const tap *t = &s->taps[level][i];
        np_value *value = interpolate(b, s, level + 1, np_add(b, offset, t->offset));
        if (t->inside) {
            value = np_where(b, t->inside, value, s->fill);
        }
        if (t->weight) {
            value = sum ? np_fma(b, t->weight, value, sum) : np_mul(b, t->weight, value);
        }
        sum = value;
    }
    return sum;
}

static sampler begin_sampler(np_builder *b, np_value *table, const np_value *coordinates,
                             int first_axis, int end_axis)
{
    if (np_dim_is(np_shape_span(b, &table->shape, first_axis, end_axis), 0) &&
        np_dim_surely_less(b, np_dim_of(0), np_shape_count(b, &coordinates->shape))) {
        np_fail(b, NEAP_ERROR_SHAPE, "cannot sample the empty %s", np_value_text(b, table));
    }
    bool wide = table->type == NEAP_F64 || coordinates->type == NEAP_F64;
    for (int axis = first_axis; axis < end_axis; axis++) {
        wide = wide || np_outgrows_f32(b, table->shape.dims[axis]);
    }
    return (sampler){.table = table,
                     .float_type = wide ? NEAP_F64 : NEAP_F32,
                     .index_type = np_index_type(b, np_shape_count(b, &table->shape))};
}

/* One of the coordinates in the last axis, as a float. */
static np_value *coordinate_of(np_builder *b, const sampler *s, np_value *coordinates, int which)
{
    np_value *all = np_cast(b, coordinates, s->float_type);
    return np_pick(b, all, coordinates->shape.rank - 1, np_dim_of(which));
}

static np_shape grid_result_shape(np_builder *b, const np_value *x, const np_value *grid)
{
    const int rank = x->shape.rank;
    np_expect_rank(b, x, "x", 3, NEAP_MAX_RANK);
    if (grid->shape.rank != rank ||
        np_dim_surely_differ(b, grid->shape.dims[0], x->shape.dims[0]) ||
        np_dim_surely_differ(b, grid->shape.dims[rank - 1], np_dim_of(rank - 2))) {
        np_fail(b, NEAP_ERROR_SHAPE, "for %s, the grid must be [%s, %d sizes, %d], but is %s",
                np_value_text(b, x), np_dim_text(b, x->shape.dims[0]), rank - 2, rank - 2,
                np_value_text(b, grid));
    }
    np_shape shape = x->shape;
    for (int axis = 2; axis < rank; axis++) {
        shape.dims[axis] = grid->shape.dims[axis - 1];
    }
    return shape;
}

static void lower_grid_sample(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *grid = np_operand(call, "grid");
    const int rank = x->shape.rank;
    const np_shape result = grid_result_shape(b, x, grid);
    const bool corners = np_bool(call, "align_corners");
    const border borders[] = {CONSTANT, EDGE, corners ? REFLECT : MIRROR};
    sampler s = begin_sampler(b, x, grid, 2, rank);
    s.filter = (filter)np_choice(call, "mode");
    s.border = borders[np_choice(call, "padding_mode")];
    s.cubic_a = -0.75;
    s.value_type = s.filter == NEAREST ? x->type : s.float_type;
    s.fill = np_scalar(b, s.value_type, 0);

    const np_dim one = np_dim_of(1);
    np_shape points = {3, {result.dims[0], one, np_shape_span(b, &result, 2, rank)}};
    for (int axis = 2; axis < rank; axis++) {
        np_value *unit = np_reshape(b, coordinate_of(b, &s, grid, rank - 1 - axis), &points);
        np_value *size = np_size_as(b, x->shape.dims[axis], s.float_type);
        np_value *doubled = np_mul(b, plus(b, unit, 1), corners ? plus(b, size, -1) : size);
        add_axis(b, &s, axis, times(b, corners ? doubled : plus(b, doubled, -1), 0.5));
    }
    np_value *planes = np_count_up(b, s.index_type, np_shape_span(b, &x->shape, 0, 2));
    planes = np_reshape(b, planes, &(np_shape){3, {result.dims[0], result.dims[1], one}});
    np_value *plane_size = np_size_as(b, np_shape_span(b, &x->shape, 2, rank), s.index_type);
    np_value *y = interpolate(b, &s, 0, np_mul(b, planes, plane_size));
    np_yield(call, np_reshape(b, np_cast(b, y, x->type), &result));
}

static void lower_sample(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *uv = np_operand(call, "uv");
    np_expect_rank(b, x, "x", 2, 3);
    const int last = uv->shape.rank - 1;
    if (last < 0 || np_dim_surely_differ(b, uv->shape.dims[last], np_dim_of(2))) {
        np_fail(b, NEAP_ERROR_SHAPE, "the last axis of uv must have size 2, but it is %s",
                np_value_text(b, uv));
    }
    sampler s = begin_sampler(b, x, uv, 0, 2);
    s.filter = (filter)np_choice(call, "filter");
    s.border = (border)np_choice(call, "border");
    s.cubic_a = -0.5;
    s.value_type = s.float_type;
    s.fill = np_scalar(b, s.value_type, np_float(call, "value"));

    const bool has_channels = x->shape.rank == 3;
    for (int axis = 0; axis < 2; axis++) {
        np_value *position = np_mul(b, coordinate_of(b, &s, uv, 1 - axis),
                                    np_size_as(b, x->shape.dims[axis], s.float_type));
        /* A texel owns its lower edge, whereas rounding would give ties to the even ones. */
        position = s.filter == NEAREST ? np_unary(b, NK_FLOOR, position) : plus(b, position, -0.5);
        add_axis(b, &s, axis, has_channels ? np_unsqueeze(b, position, last) : position);
    }
    np_value *channels = has_channels ? np_count_up(b, s.index_type, x->shape.dims[2])
                                      : np_scalar(b, s.index_type, 0);
    neap_type type = np_fraction_type(x->type);
    np_yield(call, np_cast(b, interpolate(b, &s, 0, channels), type));
}

static const np_op ops[] = {
    {{"grid_sample", "Reads x between its elements, at the points of a grid. It keeps x's type."},
     lower_grid_sample,
     NP_PARAMETERS(
         NP_OPERAND("x", "[N, C, H, W], or with another number of spatial axes."),
         NP_OPERAND("grid", "[N, H', W', 2]: points from -1 to 1, with the innermost axis first."),
         NP_CHOICE("mode", "linear|nearest|cubic", "linear", "The interpolation."),
         NP_CHOICE("padding_mode", "zeros|border|reflection", "zeros", "What lies outside x."),
         NP_BOOL("align_corners", "false", "Puts -1 and 1 at the outer centres, not the edges."))},
    {{"sample", "Reads a texture at coordinates, as a shader does. Integers give f32, unscaled."},
     lower_sample,
     NP_PARAMETERS(
         NP_OPERAND("x", "The image, as [H, W] or [H, W, C]."),
         NP_OPERAND("uv", "[..., 2]: (0, 0) is the top left corner, and (1, 0) the top right."),
         NP_CHOICE("filter", "linear|nearest|cubic", "linear",
                   "The interpolation; cubic is Catmull-Rom."),
         NP_CHOICE("border", "edge|wrap|reflect|mirror|constant", "edge",
                   "What lies outside. mirror repeats the edge, and reflect does not."),
         NP_FLOAT("value", "0", "The value of a constant border."))},
};

NP_DEFINE_OPS(sampling, ops);

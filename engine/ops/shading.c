/* The functions of shading languages. */
#include "ir/reduce.h"
#include "ops/graphics.h"

np_components np_take_apart(np_builder *b, np_value *x, int64_t axis, int least, int most,
                            const char *what)
{
    np_expect_rank(b, x, what, 1, NEAP_MAX_RANK);
    int along = np_axis_of(b, axis, x->shape.rank);
    int64_t count = np_dim_fixed(b, x->shape.dims[along]);
    if (count < least || count > most) {
        const char *range = least < most ? np_region_print(b->region, " to %d", most) : "";
        np_fail(b, NEAP_ERROR_SHAPE, "axis %d of %s must hold %d%s %s", along, np_value_text(b, x),
                least, range, what);
    }
    np_components parts = {.count = (int)count};
    for (int i = 0; i < count; i++) {
        parts.items[i] = np_pick(b, x, along, np_dim_of(i));
    }
    return parts;
}

np_value *np_stack(np_builder *b, np_value **parts, int count, int64_t axis)
{
    np_promote(b, parts, count);
    np_shape shape = {0};
    for (int i = 0; i < count; i++) {
        shape = np_shape_broadcast(b, &shape, &parts[i]->shape);
    }
    int along = np_axis_of(b, axis, shape.rank + 1);
    for (int i = 0; i < count; i++) {
        parts[i] = np_unsqueeze(b, np_broadcast(b, parts[i], &shape), along);
    }
    return np_concat(b, parts, count, along);
}

/* Reads the first operands in a common working type, and gives the result's type. */
static neap_type read_floats(np_builder *b, np_call *call, np_value **values, int count)
{
    for (int i = 0; i < count; i++) {
        values[i] = np_operand(call, call->op->parameters[i].name);
    }
    neap_type type = np_fraction_type(np_common_type(values, count));
    for (int i = 0; i < count; i++) {
        values[i] = np_cast(b, values[i], type == NEAP_F16 ? NEAP_F32 : type);
    }
    return type;
}

/* Exact at both ends. */
static np_value *lerp(np_builder *b, np_value *from, np_value *to, np_value *t)
{
    return np_fma(b, t, to, np_fma(b, np_unary(b, NK_NEG, t), from, from));
}

static np_value *progress(np_builder *b, np_value *x, np_value *from, np_value *to)
{
    return np_div(b, np_sub(b, x, from), np_sub(b, to, from));
}

static np_value *saturated(np_builder *b, np_value *x)
{
    return np_clamp(b, x, np_number(b, 0), np_number(b, 1));
}

static void lower_lerp(np_builder *b, np_call *call)
{
    np_value *v[3];
    neap_type type = read_floats(b, call, v, 3);
    np_yield(call, np_cast(b, lerp(b, v[0], v[1], v[2]), type));
}

static void lower_smoothstep(np_builder *b, np_call *call)
{
    np_value *v[3];
    neap_type type = read_floats(b, call, v, 3);
    np_value *t = saturated(b, progress(b, v[2], v[0], v[1]));
    /* Equal edges would give 0 / 0 there. */
    t = np_where(b, np_binary(b, NK_EQ, v[2], v[1]), np_number(b, 1), t);
    np_value *falling = np_fma(b, t, np_number(b, -2), np_number(b, 3));
    np_yield(call, np_cast(b, np_mul(b, np_mul(b, t, t), falling), type));
}

static void lower_remap(np_builder *b, np_call *call)
{
    np_value *v[5];
    neap_type type = read_floats(b, call, v, 5);
    np_value *t = progress(b, v[0], v[1], v[2]);
    t = np_bool(call, "clamp") ? saturated(b, t) : t;
    np_yield(call, np_cast(b, lerp(b, v[3], v[4], t), type));
}

/* The difference would round up to 1 for a tiny negative number. */
static void lower_fract(np_builder *b, np_call *call)
{
    np_value *x = np_floating(b, np_operand(call, "x"));
    double gap = x->type == NEAP_F64 ? 0x1p-53 : x->type == NEAP_F32 ? 0x1p-24 : 0x1p-11;
    np_value *fraction = np_sub(b, x, np_unary(b, NK_FLOOR, x));
    np_yield(call, np_binary(b, NK_MIN, fraction, np_number(b, 1 - gap)));
}

static void lower_atan2(np_builder *b, np_call *call)
{
    np_value *v[2];
    neap_type type = read_floats(b, call, v, 2);
    np_yield(call, np_cast(b, np_binary(b, NK_ATAN2, v[0], v[1]), type));
}

static void lower_rsqrt(np_builder *b, np_call *call)
{
    np_value *x;
    neap_type type = read_floats(b, call, &x, 1);
    np_yield(call, np_cast(b, np_div(b, np_number(b, 1), np_unary(b, NK_SQRT, x)), type));
}

static np_value *dot(np_builder *b, np_call *call, np_value *x, np_value *y, bool keep_axis)
{
    np_value *products = np_mul(b, x, y);
    unsigned axis = 1U << np_axis(call, "axis", products->shape.rank);
    return np_reduce(b, NP_REDUCE_SUM, products, axis, keep_axis);
}

static void lower_dot(np_builder *b, np_call *call)
{
    np_value *v[] = {np_operand(call, "x"), np_operand(call, "y")};
    neap_type type = np_common_type(v, 2);
    type = neap_type_is_float(type) ? type : NEAP_I64;
    neap_type wide = type == NEAP_F16 ? NEAP_F32 : type;
    np_value *x = np_cast(b, v[0], wide);
    np_value *sum = dot(b, call, x, np_cast(b, v[1], wide), np_bool(call, "keepdims"));
    np_yield(call, np_cast(b, sum, type));
}

static void lower_length(np_builder *b, np_call *call)
{
    np_value *x;
    neap_type type = read_floats(b, call, &x, 1);
    np_value *square = dot(b, call, x, x, np_bool(call, "keepdims"));
    np_yield(call, np_cast(b, np_unary(b, NK_SQRT, square), type));
}

static void lower_normalize(np_builder *b, np_call *call)
{
    np_value *x;
    neap_type type = read_floats(b, call, &x, 1);
    np_value *length = np_unary(b, NK_SQRT, dot(b, call, x, x, true));
    length = np_where(b, np_binary(b, NK_EQ, length, np_number(b, 0)), np_number(b, 1), length);
    np_yield(call, np_cast(b, np_div(b, x, length), type));
}

static void lower_cross(np_builder *b, np_call *call)
{
    np_value *v[] = {np_operand(call, "x"), np_operand(call, "y")};
    np_promote(b, v, 2);
    int rank = (int)np_most(v[0]->shape.rank, v[1]->shape.rank);
    int from_end = np_axis(call, "axis", rank) - rank;
    np_components x = np_take_apart(b, np_without_f16(b, v[0]), from_end, 3, 3, "components");
    np_components y = np_take_apart(b, np_without_f16(b, v[1]), from_end, 3, 3, "components");
    np_value *parts[3];
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        int last = (i + 2) % 3;
        np_value *forward = np_mul(b, x.items[next], y.items[last]);
        parts[i] = np_sub(b, forward, np_mul(b, x.items[last], y.items[next]));
    }
    np_yield(call, np_cast(b, np_stack(b, parts, 3, from_end), v[0]->type));
}

static void lower_stack(np_builder *b, np_call *call)
{
    np_value_list parts = np_operands(call, "values");
    np_yield(call, np_stack(b, parts.items, parts.count, np_int(call, "axis")));
}

static void lower_channels(np_builder *b, np_call *call)
{
    bool counted = np_given(call, "count");
    if (counted) {
        np_promise(call, np_int(call, "count"));
    }
    np_value *x = np_operand(call, "x");
    int axis = np_axis(call, "axis", x->shape.rank);
    np_dim size = x->shape.dims[axis];
    if (!counted && !np_dim_is_number(size)) {
        np_fail(b, NEAP_ERROR_SHAPE, "axis %d of %s has no fixed size, so give `count`", axis,
                np_value_text(b, x));
    }
    np_dim count = counted ? np_dim_of(np_int(call, "count")) : size;
    if (np_dim_surely_differ(b, size, count)) {
        np_fail(b, NEAP_ERROR_SHAPE, "count is %s, but axis %d of %s differs",
                np_dim_text(b, count), axis, np_value_text(b, x));
    }
    np_promise(call, count.code);
    for (int64_t i = 0; i < count.code; i++) {
        np_yield(call, np_pick(b, x, axis, np_dim_of(i)));
    }
}

#define VECTORS NP_OPERAND("x", "The vectors.")
#define OTHER_VECTORS NP_OPERAND("y", "The other vectors. They broadcast with x.")
#define VECTOR_AXIS NP_INT("axis", "-1", "The axis that holds the components.")
#define KEEP_AXIS NP_BOOL("keepdims", "false", "Keeps that axis, with a size of 1.")

static const np_op ops[] = {
    {{"lerp", "Blends linearly, as GLSL's mix. It goes on past both ends."},
     lower_lerp,
     NP_PARAMETERS(NP_OPERAND("x", "The result where t is 0."),
                   NP_OPERAND("y", "The result where t is 1."),
                   NP_OPERAND("t", "How far to go from x to y."))},
    {{"smoothstep", "Eases from 0 to 1 between two edges. As in GLSL, the edges come first."},
     lower_smoothstep,
     NP_PARAMETERS(NP_OPERAND("edge0", "Where the result is 0."),
                   NP_OPERAND("edge1", "Where the result is 1. It may lie below edge0."), NP_X)},
    {{"fract", "x - floor(x), always below 1."}, lower_fract, NP_PARAMETERS(NP_X)},
    {{"remap", "Maps one range linearly onto another."},
     lower_remap,
     NP_PARAMETERS(NP_X, NP_OPERAND("from_low", "The value that becomes to_low."),
                   NP_OPERAND("from_high", "The value that becomes to_high."),
                   NP_OPERAND_OR("to_low", "0", "The start of the new range."),
                   NP_OPERAND_OR("to_high", "1", "The end of the new range."),
                   NP_BOOL("clamp", "false", "Keeps the result within the new range."))},
    {{"atan2", "The angle of the point (x, y), from -pi to pi."},
     lower_atan2,
     NP_PARAMETERS(NP_OPERAND("y", "The vertical coordinate."),
                   NP_OPERAND("x", "The horizontal coordinate."))},
    NP_UNARY_OP("log2", NK_LOG2, "The logarithm to base 2."),
    NP_UNARY_OP("log10", NK_LOG10, "The logarithm to base 10."),
    NP_UNARY_OP("exp2", NK_EXP2, "2 to the power of x."),
    {{"rsqrt", "1 / sqrt(x), at full precision."}, lower_rsqrt, NP_PARAMETERS(NP_X)},
    {{"dot", "The dot products of vectors. Integers give i64."},
     lower_dot,
     NP_PARAMETERS(VECTORS, OTHER_VECTORS, VECTOR_AXIS, KEEP_AXIS)},
    {{"cross", "The cross products of vectors with three components."},
     lower_cross,
     NP_PARAMETERS(VECTORS, OTHER_VECTORS, VECTOR_AXIS)},
    {{"length", "The Euclidean lengths of vectors."},
     lower_length,
     NP_PARAMETERS(VECTORS, VECTOR_AXIS, KEEP_AXIS)},
    {{"normalize", "Scales vectors to a length of 1. A vector of length 0 stays as it is."},
     lower_normalize,
     NP_PARAMETERS(VECTORS, VECTOR_AXIS)},
    {{"stack", "Joins values along a new axis, the last by default. The inverse of `channels`."},
     lower_stack,
     NP_PARAMETERS(NP_OPERANDS("values", "The parts. They broadcast, so one can be a number."),
                   NP_INT("axis", "-1", "The place of the new axis."))},
    {{"channels", "Gives each position along an axis as a result, without that axis.", "*"},
     lower_channels,
     NP_PARAMETERS(NP_X, NP_INT("axis", "-1", "The axis to take apart."),
                   NP_INT("count", NP_OPTIONAL, "Its size, where the graph leaves that open."))},
};

NP_DEFINE_OPS(shading, ops);

/* Grids, hashes and noise. Unless an operand has 64 bits, they use only i32 and f32 arithmetic. */
#include "ops/graphics.h"
#include "ops/indexing.h"

#include <math.h>

enum { MOST_OCTAVES = 16, LONGEST_HASHED_AXIS = 64 };

/* Odd numbers without a pattern: the leading bits of the fractions of the roots of 3, 5, 7, 11. */
static const uint32_t spreaders[NP_MOST_COMPONENTS] = {0xbb67ae85, 0x3c6ef373, 0xa54ff53b,
                                                       0x510e527f};

static void lower_coordinates(np_builder *b, np_call *call)
{
    np_shape shape = np_shape_from(call, "shape");
    neap_type type = np_type(call, "type");
    bool normalized = np_bool(call, "normalized");
    if (shape.rank < 1 || shape.rank >= NEAP_MAX_RANK) {
        np_fail(b, NEAP_ERROR_SHAPE, "shape must have 1 to %d sizes, but is %s", NEAP_MAX_RANK - 1,
                np_shape_text(b, &shape));
    }
    if (normalized && !neap_type_is_float(type)) {
        np_fail(b, NEAP_ERROR_TYPE, "normalized coordinates must be floats, not %s",
                neap_type_name(type));
    }
    bool reversed = np_choice(call, "order") == 1;
    np_value *parts[NEAP_MAX_RANK];
    for (int axis = 0; axis < shape.rank; axis++) {
        np_value *part = np_coordinate(b, np_index_type(b, shape.dims[axis]), &shape, axis);
        if (normalized) {
            np_value *size = np_size_as(b, shape.dims[axis], type == NEAP_F16 ? NEAP_F32 : type);
            part = np_div(b, np_add(b, np_cast(b, part, size->type), np_number(b, 0.5)), size);
        }
        parts[reversed ? shape.rank - 1 - axis : axis] = np_cast(b, part, type);
    }
    np_yield(call, np_stack(b, parts, shape.rank, -1));
}

static np_value *word(np_builder *b, uint32_t bits)
{
    return np_scalar(b, NEAP_I32, (int32_t)bits);
}

static np_value *shifted_down(np_builder *b, np_value *x, int count)
{
    return np_binary(b, NK_SHIFT_RIGHT_LOGICAL, x, np_integer(b, count));
}

/* A permutation of i32 in which every bit depends on every bit, and 0 stays 0. The numbers are
 * those of MurmurHash3's finalizer, which is in the public domain. */
static np_value *scramble(np_builder *b, np_value *x)
{
    x = np_mul(b, np_binary(b, NK_XOR, x, shifted_down(b, x, 16)), word(b, 0x85ebca6b));
    x = np_mul(b, np_binary(b, NK_XOR, x, shifted_down(b, x, 13)), word(b, 0xc2b2ae35));
    return np_binary(b, NK_XOR, x, shifted_down(b, x, 16));
}

/* Whole numbers count by value, so -0 is 0. Other floats count by their bits, and all NaNs alike.
 */
static np_value *float_key(np_builder *b, np_value *x)
{
    neap_type integer = x->type == NEAP_F64 ? NEAP_I64 : NEAP_I32;
    np_value *whole = np_cast(b, x, integer);
    np_value *is_whole = np_binary(b, NK_EQ, np_cast(b, whole, x->type), x);
    np_value *key = np_where(b, is_whole, whole, np_bitcast(b, x, integer));
    return np_where(b, np_binary(b, NK_NE, x, x), np_integer(b, 0x7fc00000), key);
}

np_value *np_hash_key(np_builder *b, np_value *x)
{
    x = neap_type_is_float(x->type) ? float_key(b, np_working_float(b, x)) : np_cast(b, x, x->type);
    np_value *low = np_cast(b, x, NEAP_I32);
    if (x->type != NEAP_I64) {
        return low;
    }
    np_value *high = np_cast(b, shifted_down(b, np_sub(b, x, low), 32), NEAP_I32);
    return np_binary(b, NK_XOR, low, scramble(b, high));
}

static np_value *absorb(np_builder *b, np_value *state, np_value *x)
{
    np_value *spread = np_mul(b, np_hash_key(b, x), word(b, spreaders[0]));
    return scramble(b, np_binary(b, NK_XOR, state, spread));
}

static np_value *seeded_state(np_builder *b, np_call *call)
{
    return scramble(b, np_add(b, np_hash_key(b, np_operand(call, "seed")), word(b, spreaders[1])));
}

static np_value *absorb_axis(np_builder *b, np_value *state, np_value *x, int axis)
{
    int64_t count = np_dim_fixed(b, x->shape.dims[axis]);
    if (count < 1 || count > LONGEST_HASHED_AXIS) {
        np_fail(b, NEAP_ERROR_SHAPE, "axis %d of %s must hold 1 to %d values", axis,
                np_value_text(b, x), LONGEST_HASHED_AXIS);
    }
    for (int i = 0; i < count; i++) {
        state = absorb(b, state, np_pick(b, x, axis, np_dim_of(i)));
    }
    return state;
}

static void lower_hash(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    neap_type type = np_type(call, "type");
    np_value *state = seeded_state(b, call);
    state = np_given(call, "axis") ? absorb_axis(b, state, x, np_axis(call, "axis", x->shape.rank))
                                   : absorb(b, state, x);
    if (!neap_type_is_float(type)) {
        np_yield(call, np_cast(b, type == NEAP_BOOL ? shifted_down(b, state, 31) : state, type));
        return;
    }
    int bits = type == NEAP_F16 ? 11 : 24;
    np_value *top = np_cast(b, shifted_down(b, state, 32 - bits), type);
    np_yield(call, np_mul(b, top, np_number(b, 1.0 / (1 << bits))));
}

/* A point's cell along one axis: the keys of its two walls, and the offsets from them. */
typedef struct cell_axis {
    np_value *keys[2], *offsets[2];
    np_value *ease;
} cell_axis;

typedef struct cell {
    cell_axis axes[NP_MOST_COMPONENTS];
    int rank;
} cell;

/* 6 t^5 - 15 t^4 + 10 t^3, whose first two derivatives vanish at the walls. */
static np_value *ease(np_builder *b, np_value *t)
{
    np_value *line = np_fma(b, t, np_number(b, 6), np_number(b, -15));
    return np_mul(b, np_mul(b, np_mul(b, t, t), t), np_fma(b, line, t, np_number(b, 10)));
}

static cell_axis locate(np_builder *b, np_value *x, np_value *period, uint32_t spreader)
{
    np_value *wall = np_unary(b, NK_FLOOR, x);
    np_value *t = np_cast(b, np_sub(b, x, wall), NEAP_F32);
    cell_axis axis = {.offsets = {t, np_sub(b, t, np_number(b, 1))}, .ease = ease(b, t)};
    for (int side = 0; side < 2; side++) {
        np_value *index = np_add(b, np_cast(b, wall, NEAP_I32), np_integer(b, side));
        if (period) {
            np_value *place = np_add(b, wall, np_number(b, side + 0.5));
            np_value *laps = np_unary(b, NK_FLOOR, np_div(b, place, period));
            index = np_sub(b, index, np_cast(b, np_mul(b, laps, period), NEAP_I32));
        }
        axis.keys[side] = scramble(b, np_add(b, index, word(b, spreader)));
    }
    return axis;
}

/* The height of a corner's plane above the point. Each byte of the hash leads one component of the
 * slope, which is normalised; in one dimension that would leave only its sign. */
static np_value *corner_height(np_builder *b, const cell *c, np_value *key, unsigned corner)
{
    np_value *hash = scramble(b, key);
    np_value *height = np_scalar(b, NEAP_F32, 0);
    np_value *square = np_scalar(b, NEAP_F32, 1);
    for (int i = 0; i < c->rank; i++) {
        np_value *bits = np_binary(b, NK_SHIFT_LEFT, hash, np_integer(b, 8 * i));
        np_value *slope = np_cast(b, bits, NEAP_F32);
        height = np_fma(b, slope, c->axes[i].offsets[corner >> i & 1], height);
        square = np_fma(b, slope, slope, square);
    }
    return c->rank == 1 ? np_mul(b, height, np_number(b, 0x1p-31))
                        : np_div(b, height, np_unary(b, NK_SQRT, square));
}

/* Blends the corners that share the sides chosen so far, which are the bits of `corner`. */
static np_value *blend_corners(np_builder *b, const cell *c, int axis, np_value *key,
                               unsigned corner)
{
    if (axis == c->rank) {
        return corner_height(b, c, key, corner);
    }
    np_value *sides[2];
    for (unsigned side = 0; side < 2; side++) {
        np_value *further = np_binary(b, NK_XOR, key, c->axes[axis].keys[side]);
        sides[side] = blend_corners(b, c, axis + 1, further, corner | side << axis);
    }
    return np_blend(b, sides[0], sides[1], c->axes[axis].ease);
}

/* Later octaves are shifted, or all of them would be 0 at whole coordinates. */
static np_value *octave(np_builder *b, const np_components *point, np_value *period,
                        np_value *frequency, np_value *state, int number)
{
    cell c = {.rank = point->count};
    for (int i = 0; i < c.rank; i++) {
        np_value *shift = np_number(b, (spreaders[i] * (uint32_t)number >> 24) / 256.0);
        np_value *x = np_fma(b, point->items[i], frequency, shift);
        np_value *cells = NULL;
        if (period) {
            cells = np_mul(b, np_pick(b, period, 0, np_dim_of(i)), frequency);
            cells = np_binary(b, NK_MAX, np_unary(b, NK_ROUND, cells), np_number(b, 1));
        }
        c.axes[i] = locate(b, x, cells, spreaders[i]);
    }
    return blend_corners(b, &c, 0, absorb(b, state, word(b, number)), 0);
}

static void lower_noise(np_builder *b, np_call *call)
{
    np_value *x = np_working_float(b, np_operand(call, "x"));
    np_components point = np_take_apart(b, x, -1, 1, NP_MOST_COMPONENTS, "coordinates");
    int64_t octaves = np_int(call, "octaves");
    if (octaves < 1 || octaves > MOST_OCTAVES) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "octaves must be from 1 to %d, but is %lld", MOST_OCTAVES,
                (long long)octaves);
    }
    np_value *period = np_operand(call, "period");
    if (period) {
        np_shape one_per_axis = {1, {np_dim_of(point.count)}};
        period = np_broadcast(b, np_cast(b, period, x->type), &one_per_axis);
    }
    np_value *lacunarity = np_cast(b, np_operand(call, "lacunarity"), x->type);
    np_value *gain = np_cast(b, np_operand(call, "gain"), NEAP_F32);
    np_value *state = seeded_state(b, call);

    np_value *frequency = np_scalar(b, x->type, 1);
    np_value *amplitude = np_scalar(b, NEAP_F32, 1);
    np_value *total = amplitude;
    np_value *sum = octave(b, &point, period, frequency, state, 0);
    for (int i = 1; i < octaves; i++) {
        frequency = np_mul(b, frequency, lacunarity);
        amplitude = np_mul(b, amplitude, gain);
        total = np_add(b, total, np_unary(b, NK_ABS, amplitude));
        sum = np_fma(b, octave(b, &point, period, frequency, state, i), amplitude, sum);
    }
    /* An octave peaks at half its cell's diagonal. */
    np_yield(call, np_mul(b, sum, np_div(b, np_number(b, 2 / sqrt(point.count)), total)));
}

#define SEED NP_OPERAND_OR("seed", "0", "Any number. It broadcasts with the result.")

static const np_op ops[] = {
    {{"coordinates", "A grid that holds each element's own indices, along a new last axis."},
     lower_coordinates,
     NP_PARAMETERS(NP_INTS("shape", NP_REQUIRED, "The grid's sizes."),
                   NP_TYPE("type", "f32", "The result's type."),
                   NP_BOOL("normalized", "false", "Gives (index + 0.5) / size, between 0 and 1."),
                   NP_CHOICE("order", "axes|xy", "axes",
                             "For an image, axes gives (row, column) and xy (column, row)."))},
    {{"noise", "Smooth gradient noise from -1 to 1, as f32. Its features are about 1 apart, and "
               "one octave is 0 at whole coordinates."},
     lower_noise,
     NP_PARAMETERS(
         NP_OPERAND("x", "Points, with 1 to 4 coordinates on the last axis, which is dropped."),
         SEED, NP_OPERAND_OR("lacunarity", "2", "Each octave's frequency over the one before."),
         NP_OPERAND_OR("gain", "0.5", "Each octave's amplitude over the one before."),
         NP_OPERAND_OR("period", NP_OPTIONAL,
                       "A whole number, or one per coordinate, after which the noise repeats. The "
                       "lacunarity must then be whole too."),
         NP_INT("octaves", "1", "How many layers of finer noise to add up, from 1 to 16."))},
    {{"hash", "A random-looking value that depends only on x and the seed. It is not for "
              "cryptography."},
     lower_hash,
     NP_PARAMETERS(
         NP_OPERAND("x", "The keys. A whole number that fits i32 hashes alike in every type."),
         SEED, NP_INT("axis", NP_OPTIONAL, "Gives one hash for the up to 64 keys along this axis."),
         NP_TYPE("type", "f32", "Floats lie in [0, 1). Integers hold up to 32 random bits."))},
};

NP_DEFINE_OPS(simulation, ops);

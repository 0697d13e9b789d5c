/* Random values. The n-th that a node draws is Threefry-2x32 with 13 rounds (Salmon, Moraes, Dror
 * and Shaw, 2011) of the counter n, under a key of the seed and the stream. None of this may
 * change: saved games and replays rely on the values. */
#include "ir/state.h"
#include "kernels/scalar_maths.h"
#include "ops/graphics.h"

enum { UNIFORM, NORMAL };
enum { ROUNDS = 13, KEY_PARITY = 0x1bd11bda };

/* 64 bits, as two of i32, which is what runs in SIMD. */
typedef struct words {
    np_value *low, *high;
} words;

static np_value *shifted(np_builder *b, nk_opcode opcode, np_value *x, int count)
{
    return np_binary(b, opcode, x, np_integer(b, count));
}

/* For 0 <= n < 2^31, the low word carries exactly when it loses its top bit. */
static words advanced(np_builder *b, words counter, np_value *n)
{
    np_value *low = np_add(b, counter.low, n);
    np_value *lost = np_binary(b, NK_AND, counter.low, np_not(b, low));
    return (words){low, np_add(b, counter.high, shifted(b, NK_SHIFT_RIGHT_LOGICAL, lost, 31))};
}

static words threefry(np_builder *b, words x, words key)
{
    static const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    np_value *both = np_binary(b, NK_XOR, key.low, key.high);
    np_value *keys[] = {key.low, key.high, np_binary(b, NK_XOR, both, np_integer(b, KEY_PARITY))};
    for (int round = 0; round < ROUNDS; round++) {
        if (round % 4 == 0) {
            const int turn = round / 4;
            x.low = np_add(b, x.low, keys[turn % 3]);
            x.high = np_add(b, x.high, np_add(b, keys[(turn + 1) % 3], np_integer(b, turn)));
        }
        x.low = np_add(b, x.low, x.high);
        np_value *up = shifted(b, NK_SHIFT_LEFT, x.high, rotations[round % 8]);
        np_value *down = shifted(b, NK_SHIFT_RIGHT_LOGICAL, x.high, 32 - rotations[round % 8]);
        x.high = np_binary(b, NK_XOR, np_binary(b, NK_OR, up, down), x.low);
    }
    return x;
}

/* Streams that the user names, those that nodes have by default, and the two operations all have
 * keys of their own. */
static words key_for(np_builder *b, np_call *call)
{
    const bool named = np_given(call, "stream");
    const int64_t stream = named ? np_int(call, "stream") : (int64_t)b->keeper->ordinal;
    if (stream < 0 || stream >= 1 << 29) {
        np_fail(b, NEAP_ERROR_RANGE, "stream must be from 0 to 2^29 - 1");
    }
    np_value *seed = np_hash_key(b, np_scalar_operand(b, call, "seed"));
    const int64_t word = 4 * stream + 2 * !named + call->op->variant;
    return (words){seed, np_scalar(b, NEAP_I32, (double)word)};
}

static words draw(np_builder *b, np_call *call, const np_shape *shape)
{
    const np_dim count = np_shape_count(b, shape);
    if (b->planner && np_index_type(b, count) != NEAP_I32) {
        np_fail(b, NEAP_ERROR_LIMIT, "one run draws at most 2^31 - 1 values, but the shape is %s",
                np_shape_text(b, shape));
    }
    const words key = key_for(b, call);
    np_value *state = np_state(b, NEAP_I32, &(np_shape){1, {np_dim_of(2)}});
    words drawn = {np_pick(b, state, 0, np_dim_of(0))};
    drawn.high = np_pick(b, state, 0, np_dim_of(1));
    const words next = advanced(b, drawn, np_cast(b, np_size(b, count), NEAP_I32));
    np_update(b, state, np_stack(b, (np_value *[]){next.low, next.high}, 2, 0));
    np_value *index = np_reshape(b, np_coordinate(b, NEAP_I32, &(np_shape){1, {count}}, 0), shape);
    return threefry(b, advanced(b, drawn, index), key);
}

/* The top bits of a word as a fraction, times 2^-below. */
static np_value *fraction(np_builder *b, np_value *word, neap_type type, int bits, int below)
{
    np_value *top = np_cast(b, shifted(b, NK_SHIFT_RIGHT_LOGICAL, word, 32 - bits), type);
    return np_mul(b, top, np_number(b, 1 / (double)(INT64_C(1) << (bits + below))));
}

/* Every product here is exact, so contraction changes nothing. */
static np_value *unit(np_builder *b, words bits, neap_type type)
{
    if (type == NEAP_F32) {
        return fraction(b, bits.low, type, 24, 0);
    }
    np_value *coarse = fraction(b, bits.low, type, 27, 0);
    return np_add(b, coarse, fraction(b, bits.high, type, 26, 27));
}

static np_value *bound(np_builder *b, np_call *call, const char *name, neap_type type,
                       const np_shape *shape)
{
    return np_broadcast(b, np_cast(b, np_operand(call, name), type), shape);
}

static void lower_uniform(np_builder *b, np_call *call)
{
    const np_shape shape = np_shape_from(call, "shape");
    const neap_type type = np_type(call, "type");
    if (type == NEAP_BOOL) {
        np_fail(b, NEAP_ERROR_TYPE, "the type cannot be bool; compare the result with a chance");
    }
    const bool whole = !neap_type_is_float(type);
    const neap_type working = whole || type == NEAP_F64 ? NEAP_F64 : NEAP_F32;
    np_value *u = unit(b, draw(b, call, &shape), working);
    np_value *low = bound(b, call, "low", working, &shape);
    np_value *high = bound(b, call, "high", working, &shape);
    np_value *y = np_blend(b, low, high, u);
    if (type == NEAP_F16) {
        y = np_cast(b, y, type);
        high = np_cast(b, high, type);
    }
    y = np_where(b, np_binary(b, NK_EQ, y, high), low, y); /* rounding can reach the open end */
    np_yield(call, np_convert(b, y, type, whole ? NP_ROUND_DOWN : NP_ROUND_ZERO, false));
}

/* Box and Muller's method. The radius takes 31 bits, and so reaches 6.6 deviations. */
static void lower_normal(np_builder *b, np_call *call)
{
    const np_shape shape = np_shape_from(call, "shape");
    const neap_type type = np_type(call, "type");
    if (!neap_type_is_float(type)) {
        np_fail(b, NEAP_ERROR_TYPE, "the type must be a float, not %s", neap_type_name(type));
    }
    const neap_type working = np_working_type(type);
    const words bits = draw(b, call, &shape);
    np_value *u = np_add(b, fraction(b, bits.low, working, 31, 0), np_number(b, 0x1p-32));
    np_value *radius = np_unary(b, NK_SQRT, np_mul(b, np_unary(b, NK_LOG, u), np_number(b, -2)));
    np_value *turn = fraction(b, bits.high, working, working == NEAP_F64 ? 31 : 24, 0);
    np_value *z = np_mul(b, radius, np_unary(b, NK_COS, np_mul(b, turn, np_number(b, 2 * NK_PI))));
    np_value *deviation = bound(b, call, "std", working, &shape);
    np_yield(call,
             np_cast(b, np_fma(b, z, deviation, bound(b, call, "mean", working, &shape)), type));
}

#define SHAPE NP_INTS("shape", NP_REQUIRED, "The result's sizes.")
#define SEED_AND_STREAM                                                                         \
    NP_OPERAND_OR("seed", "0", "Any number."),                                                  \
        NP_INT("stream", NP_OPTIONAL,                                                           \
               "Tells apart nodes with one seed. By default each has its own, by its place in " \
               "the graph.")

static const np_op ops[] = {
    {{"random_uniform", "The next values of an even distribution."},
     lower_uniform,
     NP_PARAMETERS(SHAPE, NP_OPERAND_OR("low", "0", "The lowest value."),
                   NP_OPERAND_OR("high", "1", "The end, which is left out."), SEED_AND_STREAM,
                   NP_TYPE("type", "f32", "The result's type. Integers round down.")),
     UNIFORM,
     .keeps_state = true},
    {{"random_normal", "The next values of a normal distribution."},
     lower_normal,
     NP_PARAMETERS(SHAPE, NP_OPERAND_OR("mean", "0", "The centre."),
                   NP_OPERAND_OR("std", "1", "The standard deviation."), SEED_AND_STREAM,
                   NP_TYPE("type", "f32", "The result's type, a float.")),
     NORMAL,
     .keeps_state = true},
};

NP_DEFINE_OPS(random, ops);

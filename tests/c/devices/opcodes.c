/* Each opcode means on a GPU what it means on the CPU, for every pair of awkward values. */
#include "support/devices.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static const double reals[] = {0,        -0.0,      1,
                               -1,       0.5,       -0.5,
                               1.5,      2.5,       -2.5,
                               3,        -7.25,     0.1,
                               127.5,    -128.5,    255.5,
                               32767.5,  65504,     65519.9,
                               65520,    0x1p31,    0x1p32,
                               -0x1p31,  0x1p63,    -0x1p63,
                               0x1p-25,  0x3p-25,   1e-40,
                               90,       -90,       1e30,
                               INFINITY, -INFINITY, 1 + 0x1.00001p-11 + 0x1p-40,
                               FLT_MAX,  NAN};

static const int64_t wholes[] = {
    0,         1,          -1,        2,         -2,
    3,         7,          -7,        31,        32,
    63,        64,         127,       128,       255,
    -129,      32768,      65535,     16777217,  INT32_MAX,
    INT32_MIN, UINT32_MAX, INT64_MAX, INT64_MIN, (1LL << 60) + (1LL << 36) + 1};

/* The first or the second of every pair. */
static neap_arg pairs_of(const char *type, bool is_second)
{
    enum { REALS = sizeof reals / sizeof *reals, WHOLES = sizeof wholes / sizeof *wholes };
    double real_pairs[REALS * REALS];
    int64_t whole_pairs[REALS * REALS];
    for (int i = 0; i < REALS * REALS; i++) {
        const int at = is_second ? i % REALS : i / REALS;
        real_pairs[i] = reals[at];
        whole_pairs[i] = wholes[at % WHOLES];
    }
    char spec[NEAP_SPEC_TEXT];
    (void)snprintf(spec, sizeof spec, "%s[%d]", *type == 'f' ? type : "i64", REALS * REALS);
    if (*type == 'f') {
        return tensor_of(spec, real_pairs, (size_t)REALS * REALS);
    }
    const neap_arg wide = int_tensor_of(spec, whole_pairs, (size_t)REALS * REALS);
    return run_op(OP("cast", wide, TEXT(type))).items[0];
}

#define PAIRS(type) pairs_of(type, false), pairs_of(type, true)

#define ORDER(x, y)                                                           \
    "stack([" x " < " y ", " x " <= " y ", " x " == " y ", " x " != " y "]);" \
    "stack([min(" x ", " y "), max(" x ", " y "), where(" x " < " y ", -" x ", abs(" y "))]);"

#define FLOAT_ARITHMETIC(x, y)                                                     \
    ORDER(x, y)                                                                    \
    "stack([" x " + " y ", " x " - " y ", " x " / " y ", " x " * " y " + " x "]);" \
    "stack([floor(" x "), ceil(" x "), round(" x "), trunc(" x ")]);"              \
    "stack([sqrt(" x "), mod(" x ", " y ", fmod=true)]);"

static void floats_round_alike(void **state)
{
    (void)state;
    assert_gpus_agree(FLOAT_ARITHMETIC("a", "b") FLOAT_ARITHMETIC("c", "d") "e * f - e", 0,
                      PAIRS("f32"), PAIRS("f64"), PAIRS("f16"));
}

#define INTEGER_ARITHMETIC(x, y)                                                                  \
    ORDER(x, y)                                                                                   \
    "stack([" x " + " y ", " x " - " y ", " x " * " y ", pow(" x ", " y ")]);"                    \
    "stack([" x " // " y ", " x " % " y ", trunc_div(" x ", " y "), bitwise_xor(" x ", " y ")]);" \
    "stack([bit_shift(" x ", " y ", left), bit_shift(" x ", " y ", right), bitwise_and(" x ", " y \
    "), bitwise_or(" x ", " y ")]);"

static void integers_wrap_and_survive_division_by_zero(void **state)
{
    (void)state;
    assert_gpus_agree(INTEGER_ARITHMETIC("a", "b") INTEGER_ARITHMETIC(
                          "c", "d") "e * f + e // f; cast(a, u32) * cast(b, u32); hash(a); hash(c);"
                                    "cast(a, u16) - cast(b, u16); where(g, not g, a < b)",
                      0, PAIRS("i32"), PAIRS("i64"), PAIRS("i8"), pairs_of("bool", true));
}

static void casts_saturate_and_round_once(void **state)
{
    (void)state;
    static const char *const types[] = {"bool", "u8",  "i8",  "u16", "i16", "u32",
                                        "i32",  "i64", "f16", "f32", "f64"};
    static long_text casts;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        append(&casts, "stack([cast(a, %s), cast(b, %s), cast(c, %s), cast(d, %s)]);", types[i],
               types[i], types[i], types[i]);
    }
    append(&casts, "stack([cast(a, u8, nearest), cast(a, u8, up), cast(b, u8, down)]);"
                   "stack([cast(a, i16, nearest), cast(c, i16, saturate=true)]);"
                   "cast(e, f32) + cast(f, f32) + cast(g, f32) + cast(h, f32)");
    assert_gpus_agree(casts.chars, 0, pairs_of("f32", true), pairs_of("f64", true),
                      pairs_of("i64", true), pairs_of("i32", true), pairs_of("u8", true),
                      pairs_of("u16", true), pairs_of("i16", true), pairs_of("u32", true));
}

#define MATHS(x, y)                                                                \
    "stack([exp(" x "), exp2(" x "), expm1(" x "), softplus(" x ")]);"             \
    "stack([log(" x "), log2(" x "), log10(" x "), log1p(" x ")]);"                \
    "stack([sigmoid(" x "), erf(" x "), pow(" x ", " y "), atan2(" x ", " y ")]);" \
    "stack([sin(" x "), cos(" x "), tan(" x "), atan(" x ")]);"                    \
    "stack([asin(" x "), acos(" x "), sinh(" x "), cosh(" x ")]);"                 \
    "stack([tanh(" x "), asinh(" x "), acosh(" x "), atanh(" x ")]);"

static void maths_is_close_and_has_the_same_limits(void **state)
{
    (void)state;
    assert_gpus_agree(MATHS("a", "b"), 2e-6, PAIRS("f32"));
    assert_gpus_agree("stack([sigmoid(a), softplus(a), pow(a, b), sin(a)])", 1e-13, PAIRS("f64"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_round_alike),
        cmocka_unit_test(integers_wrap_and_survive_division_by_zero),
        cmocka_unit_test(casts_saturate_and_round_once),
        cmocka_unit_test(maths_is_close_and_has_the_same_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What the engine takes from MinGW's C library, or has replaced there. */
#include "harness.h"

#include "base/text.h"
#include <immintrin.h>
#include <math.h>

double np_soft_fma(double a, double b, double c);
float np_soft_fmaf(float a, float b, float c);

static uint64_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state ^ state >> 29) * 0xbf58476d1ce4e5b9U ^ state >> 32;
}

/* Runs of ones and zeros make ties, and the ends of the exponent's range make the special cases. */
static uint64_t awkward_bits(int fraction_bits, int exponent_bits)
{
    const uint64_t top = (UINT64_C(1) << exponent_bits) - 1;
    const uint64_t exponents[] = {
        0,      1, top, top - 1, top / 4, random_bits() & top, top / 2 + random_bits() % 64 - 32,
        top / 2};
    const uint64_t run = (UINT64_MAX >> random_bits() % 64) << random_bits() % 64;
    const uint64_t fractions[] = {0, run, ~run, run | 1, random_bits()};
    const uint64_t exponent = exponents[random_bits() % ARRAYSIZE(exponents)];
    return (random_bits() % 2 << exponent_bits | exponent) << fraction_bits |
           (fractions[random_bits() % ARRAYSIZE(fractions)] & ((UINT64_C(1) << fraction_bits) - 1));
}

static double awkward_double(void)
{
    return (union {
               uint64_t bits;
               double value;
           }){awkward_bits(52, 11)}
        .value;
}

static float awkward_float(void)
{
    return (union {
               uint32_t bits;
               float value;
           }){(uint32_t)awkward_bits(23, 8)}
        .value;
}

static bool is_same(double a, double b)
{
    return a == b ? !signbit(a) == !signbit(b) : a != a && b != b;
}

__attribute__((target("fma"))) static void fma_equals_the_instruction(void)
{
    EXPECT(__builtin_cpu_supports("fma"));
    for (int i = 0; i < 1000000; i++) {
        const double a = awkward_double(), b = awkward_double();
        const double c = i % 4 ? awkward_double() : -(a * b);
        const __m128d expected = _mm_fmadd_sd(_mm_set_sd(a), _mm_set_sd(b), _mm_set_sd(c));
        EXPECT(is_same(np_soft_fma(a, b, c), _mm_cvtsd_f64(expected)));
        const float x = awkward_float(), y = awkward_float();
        const float z = i % 4 ? awkward_float() : -(x * y);
        const __m128 single = _mm_fmadd_ss(_mm_set_ss(x), _mm_set_ss(y), _mm_set_ss(z));
        EXPECT(is_same(np_soft_fmaf(x, y, z), _mm_cvtss_f32(single)));
    }
}

static void check_text(void)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"0.1", 0x1.999999999999ap-4},
                 {"1e23", 0x1.52d02c7e14af6p76},
                 {"5e-324", 0x1p-1074},
                 {"2.225073858507201e-308", 0x0.fffffffffffffp-1022},
                 {"1.7976931348623157e308", 0x1.fffffffffffffp1023},
                 {"0.3", 0x1.3333333333333p-2}};
    char text[NP_NUMBER_TEXT];
    double value;
    for (size_t i = 0; i < ARRAYSIZE(cases); i++) {
        EXPECT(np_parse_float(cases[i].text, strlen(cases[i].text), &value) > 0);
        EXPECT(value == cases[i].value);
        EXPECT(strcmp(np_format_float(value, NEAP_F64, text), cases[i].text) == 0);
    }
    static const char past_a_tie[] = "9007199254740993.00000000000000000000000001";
    EXPECT(np_parse_float(past_a_tie, strlen(past_a_tie), &value) > 0 && value == 0x1p53 + 2);
}

static void text_is_exact_in_every_rounding_mode(void)
{
    const unsigned before = _mm_getcsr();
    for (unsigned mode = 4; mode-- > 0;) {
        _mm_setcsr(_MM_MASK_MASK | mode << 13);
        check_text();
        EXPECT((_mm_getcsr() & ~_MM_EXCEPT_MASK) == (_MM_MASK_MASK | mode << 13));
    }
    _mm_setcsr(before);
}

static void messages_take_the_formats_of_c99(void)
{
    neap_error_set(&error, NEAP_ERROR_RANGE, NULL, "%zu %lld %g", (size_t)1 << 40, -(1LL << 40),
                   1e-5);
    EXPECT(strcmp(error.message, "1099511627776 -1099511627776 1e-05") == 0);
}

/* The jump unwinds through every level of the parser. */
static void an_error_leaves_deep_calls(void)
{
    char yaml[512] = "inputs: {x: f32}\noutputs: [y]\nnodes:\n  y: ";
    memset(yaml + strlen(yaml), '(', 300);
    EXPECT(!compile_yaml(context, yaml, &error) && error.code == NEAP_ERROR_LIMIT);
}

const test number_tests[] = {TEST(fma_equals_the_instruction),
                             TEST(text_is_exact_in_every_rounding_mode),
                             TEST(messages_take_the_formats_of_c99),
                             TEST(an_error_leaves_deep_calls),
                             {0}};

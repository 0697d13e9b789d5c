/* Generated code may divide through a shared reciprocal. Each row here has one divisor, and
 * dividends of one size, so that whole vectors take that way or fall back. */
#include "support/pipelines.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { COLUMNS = 131, LEAST_EXPONENT = -150, EXPONENTS = 279, SIGNIFICAND = 1 << 23 };

typedef struct table {
    neap_arg x, y;
    float *dividends, *divisors;
} table;

static table table_of(int rows)
{
    char specs[2][32];
    (void)snprintf(specs[0], sizeof specs[0], "f32[%d, %d]", rows, COLUMNS);
    (void)snprintf(specs[1], sizeof specs[1], "f32[%d, 1]", rows);
    const neap_arg x = TENSOR(specs[0], 0), y = TENSOR(specs[1], 0);
    return (table){x, y, neap_tensor_edit(x.as.tensor), neap_tensor_edit(y.as.tensor)};
}

static neap_arg quotients(table t, neap_context_options options)
{
    neap_pipeline *pipeline =
        pipeline_in(options, "inputs: {x: {type: f32}, y: {type: f32}}\noutputs: {z: x / y}\n");
    const neap_arg result = RUN_ON(pipeline, t.x, t.y).items[0];
    neap_pipeline_release(pipeline);
    return result;
}

static void assert_as_interpreted(table t)
{
    for (int flushes = 0; flushes < 2; flushes++) {
        neap_context_options options = {.flush_denormals = flushes};
        const neap_arg got = quotients(t, options);
        options.jit = NEAP_OFF;
        assert_tensor(got, 0, quotients(t, options));
    }
}

/* The x for which x / y comes `miss` units of the product from half way between two floats. */
static float nearly_a_tie(uint32_t y, int miss, int shift)
{
    uint32_t inverse = y;
    for (int i = 0; i < 4; i++) {
        inverse *= 2 - y * inverse;
    }
    const uint64_t tie = ((0 - (uint32_t)miss) * inverse & (4 * SIGNIFICAND - 1)) | 2 * SIGNIFICAND;
    return (float)((tie * y + (uint64_t)miss) >> shift);
}

static void near_ties_round_correctly(void **state)
{
    (void)state;
    enum { ROWS = 2000 };
    const table t = table_of(ROWS);
    uint64_t seed = 1;
    for (int row = 0; row < ROWS; row++) {
        const uint32_t y = (uint32_t)random_between(&seed, SIGNIFICAND, 2 * SIGNIFICAND - 1) | 1;
        t.divisors[row] = (float)(row == 0 ? 2 * SIGNIFICAND - 1 : y);
        for (int i = 0; i < COLUMNS; i++) {
            t.dividends[row * COLUMNS + i] = nearly_a_tie(y, (i / 2 - 32) | 1, 24 + i % 2);
        }
    }
    assert_as_interpreted(t);
}

static float around(uint64_t *seed, int exponent)
{
    const double size = random_bits(seed) % 4 ? 1 + random_unit(seed) : 1;
    return ldexpf((float)(random_bits(seed) % 2 ? size : -size), exponent);
}

static void every_pair_of_sizes_divides_alike(void **state)
{
    (void)state;
    enum { APART = 3, SIZES = EXPONENTS / APART };
    const table t = table_of(SIZES * EXPONENTS);
    uint64_t seed = 2;
    for (int row = 0; row < SIZES * EXPONENTS; row++) {
        const int exponent = LEAST_EXPONENT + row / EXPONENTS * APART + row % APART;
        t.divisors[row] = around(&seed, LEAST_EXPONENT + row % EXPONENTS);
        for (int i = 0; i < COLUMNS; i++) {
            t.dividends[row * COLUMNS + i] = around(&seed, exponent);
        }
    }
    assert_as_interpreted(t);
}

static void special_values_divide_alike(void **state)
{
    (void)state;
    static const float sizes[] = {0, FLT_TRUE_MIN, FLT_MIN, 3, FLT_MAX, INFINITY, NAN};
    enum { VALUES = 2 * sizeof sizes / sizeof *sizes };
    const table t = table_of(VALUES * VALUES);
    for (int row = 0; row < VALUES * VALUES; row++) {
        t.divisors[row] = copysignf(sizes[row % VALUES / 2], row % 2 ? -1.0F : 1.0F);
        for (int i = 0; i < COLUMNS; i++) {
            t.dividends[row * COLUMNS + i] =
                copysignf(sizes[row / VALUES / 2], row / VALUES % 2 ? -1.0F : 1.0F);
        }
    }
    assert_as_interpreted(t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(near_ties_round_correctly),
        cmocka_unit_test(every_pair_of_sizes_divides_alike),
        cmocka_unit_test(special_values_divide_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

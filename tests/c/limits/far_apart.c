/* Elements that lie far apart, in memory or along one axis. The pages between them are never
 * touched. */
#include "base/checked.h"
#include "support/contexts.h"
#include "support/guard.h"

#include <stdio.h>

enum { ROWS = 69, COLUMNS = 40 };

/* Of the view v, which the kernels read where it lies. */
static const char *const formulas[] = {
    "v * 3 + 1",
    "transpose(v) + 1",
    "v[:, 0] * 3",
    "v[::-1, 0] * 3",
    "matmul(v, transpose(v))",
    "matmul(v[-3:], transpose(v))",
    "matmul(transpose(v[:, :3]), v)",
    "conv(v[None, :, :, None], reshape(v[:9, 0], [1, 1, 3, 3]), pads=1, layout=nhwc)",
    "conv(v[None], reshape(v[:3], [40, 1, 3]), group=40, layout=nhwc)",
    "conv_transpose(v[None], reshape(v[:3], [40, 1, 3]), strides=2, layout=nhwc)",
    "max_pool(v[None], kernel_shape=3, layout=nhwc).y",
    "rfft(v)",
    "envelope(v, attack=v / 1000)",
    "delay(v, frames=v, max=64)"};

static neap_tensor *evaluated(neap_context *context, neap_tensor *x, const char *formula)
{
    char text[256];
    snprintf(text, sizeof text,
             "inputs: {x: {type: [u8, f32]}}\nnodes: {v: 'x[:, :%d]'}\noutputs: {y: '%s'}", COLUMNS,
             formula);
    neap_error error;
    neap_pipeline *pipeline = pipeline_on(context, text);
    neap_tensor *y = NULL;
    assert_ok(neap_pipeline_run(pipeline, &x, &y, &error));
    neap_pipeline_release(pipeline);
    return y;
}

static neap_tensor *rows_in(neap_context *context, float *memory, int64_t pitch)
{
    for (int64_t i = 0; i < ROWS * COLUMNS; i++) {
        memory[i / COLUMNS * pitch + i % COLUMNS] = (float)(i * 7 % 61);
    }
    neap_error error;
    neap_tensor *x = NULL;
    assert_ok(neap_tensor_wrap(context, &(neap_spec){NEAP_F32, 2, {ROWS, pitch}}, memory, NULL, &x,
                               &error));
    return x;
}

/* The operations' own tests check the results for rows that lie side by side. */
static void check_pitch(neap_context *context, int64_t pitch)
{
    static float packed[ROWS * COLUMNS];
    const size_t bytes = (size_t)(ROWS * pitch) * sizeof(float);
    float *memory = sparse_memory(bytes);
    neap_tensor *near = rows_in(context, packed, COLUMNS), *far = rows_in(context, memory, pitch);
    for (size_t i = 0; i < NP_COUNT(formulas); i++) {
        neap_tensor *expected = evaluated(context, near, formulas[i]);
        neap_tensor *got = evaluated(context, far, formulas[i]);
        for (int64_t at = 0; at < neap_tensor_count(expected); at++) {
            if (neap_tensor_get_float(got, at) != neap_tensor_get_float(expected, at)) {
                fail_msg("%s differs at %lld, for a pitch of %lld", formulas[i], (long long)at,
                         (long long)pitch);
            }
        }
        neap_tensor_release(expected);
        neap_tensor_release(got);
    }
    neap_tensor_release(near);
    neap_tensor_release(far);
    sparse_free(memory, bytes);
}

/* The longest stride that generated code takes, the next, and one that passes 2^32 elements. */
static void strides_pass_32_bits(void **state)
{
    (void)state;
    static const int64_t pitches[] = {(1 << 23) - 1, 1 << 23, (1 << 26) + 5};
    neap_context *context = context_with((neap_context_options){.memory_limit = 16 << 20});
    for (size_t i = 0; i < NP_COUNT(pitches); i++) {
        check_pitch(context, pitches[i]);
    }
    neap_context_release(context);
}

/* The rows of x[2, length] are 1, 0, ... 0, 2 and 3, 0, ... 5, 4. */
static void check_ends(neap_context *context, int64_t length)
{
    static const struct {
        const char *formula;
        double expected;
    } readings[] = {{"sample(x, [[1, 0.25]])", 2},
                    {"sample(x, [[1, 0.25]], filter=nearest)", 2},
                    {"sample(x, [[1, 0.25]], border=constant)", 1},
                    {"sample(x, [[0, 0.75]], border=wrap)", 3.5},
                    {"grid_sample(x[None], [[[1]]], align_corners=true)", 2},
                    {"lut1d([1.0], reshape(x, [-1]))", 4},
                    {"lut1d([1.0], reshape(x, [-1, 2]))", 5}};
    uint8_t *memory = sparse_memory((size_t)(2 * length));
    memory[0] = 1;
    memory[length - 1] = 2;
    memory[length] = 3;
    memory[2 * length - 2] = 5;
    memory[2 * length - 1] = 4;
    neap_error error;
    neap_tensor *x = NULL;
    assert_ok(
        neap_tensor_wrap(context, &(neap_spec){NEAP_U8, 2, {2, length}}, memory, NULL, &x, &error));
    for (size_t i = 0; i < NP_COUNT(readings); i++) {
        neap_tensor *y = evaluated(context, x, readings[i].formula);
        assert_true(neap_tensor_get_float(y, 0) == readings[i].expected);
        neap_tensor_release(y);
    }
    neap_tensor_release(x);
    sparse_free(memory, (size_t)(2 * length));
}

static void float_positions_pass_24_bits(void **state)
{
    (void)state;
    neap_context *context = context_with((neap_context_options){.memory_limit = 16 << 20});
    check_ends(context, (1 << 24) + 1);
    check_ends(context, 1 << 25);
    check_ends(context, (INT64_C(1) << 31) + 1);
    neap_context_release(context);
}

static void refuse(const char *formula, neap_spec x, const char *words)
{
    char text[256];
    snprintf(text, sizeof text, "inputs: {x: f32}\noutputs: {y: '%s'}", formula);
    neap_error error;
    neap_pipeline *pipeline = pipeline_in((neap_context_options){.memory_limit = 16 << 20}, text);
    assert_fails(neap_pipeline_prepare(pipeline, &x, NULL, &error), NEAP_ERROR_LIMIT, words);
    neap_pipeline_release(pipeline);
}

static void too_much_working_memory_is_refused(void **state)
{
    (void)state;
    refuse("filter2d(x, expand(1.0, [32765, 1]), wrap)",
           (neap_spec){NEAP_F32, 2, {1, INT64_C(1) << 47}}, "working memory");
    refuse("conv_transpose(x, expand(x, [1, 1, 1073741824]), strides=1073741824, pads=[0, "
           "1073741823])",
           (neap_spec){NEAP_F32, 3, {1, 1, 1}}, "memory limit");
    refuse("top_k(x, 36028797018963968).indices", (neap_spec){NEAP_F32, 1, {INT64_C(1) << 56}},
           "working memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(strides_pass_32_bits),
                                       cmocka_unit_test(float_positions_pass_24_bits),
                                       cmocka_unit_test(too_much_working_memory_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

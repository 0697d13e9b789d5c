/* Reads and writes near the ends of tensors of more than 2^32 elements, whose other pages are never
 * touched. scripts/check_huge_tensors.lua goes through whole ones.
 *
 * usage: test_limits_huge [thorough], which then also folds and scans one, in 9 GB of memory */
#include "base/checked.h"
#include "support/contexts.h"
#include "support/guard.h"

#include <stdio.h>

#define SIDE INT64_C(65543)
#define COUNT (SIDE * SIDE)
#define LAST (SIDE - 1)

static uint8_t element_for(int64_t position)
{
    return (uint8_t)(position % 251 + 1);
}

typedef struct reading {
    const char *expression; /* gives `count` bytes of x, from `first` on */
    int64_t first, step, count;
} reading;

static const reading readings[] = {
    {"x[-1] * 1", LAST *SIDE, 1, SIDE},
    {"x[::2048, -1]", LAST, 2048 * SIDE, 33},
    {"transpose(x[::-1024, -70:])[-2]", COUNT - 2, -1024 * SIDE, 65},
    {"reshape(x, [-1])[2147483600:2147483700]", 2147483600, 1, 100},
    {"reshape(x, [-1])[4294967250:4294967350]", 4294967250, 1, 100},
    {"gather(reshape(x, [-1]), range(0, 40) * 110000000 + at)", 7, 110000000, 40},
    {"gather(reshape(x, [-1]), cast(-at - range(0, 40), i32))", COUNT - 7, -1, 40},
    {"gather(x, cast(65549 - at, i32))", LAST *SIDE, 1, SIDE},
    {"gather_nd(x, stack([range(0, 33) * 2048, at + range(0, 33)]))", 7, 2048 * SIDE + 1, 33},
    {"reduce_max(x[-1:], axes=0)", LAST *SIDE, 1, SIDE},
    {"cast(matmul_integer(x[::4096, 9:10], cast([[1]], i8)), u8)", 9, 4096 * SIDE, 17}};

static void check_reading(neap_context *context, uint8_t *memory, const reading *r)
{
    for (int64_t i = 0; i < r->count; i++) {
        memory[r->first + i * r->step] = element_for(r->first + i * r->step);
    }
    char text[256];
    snprintf(text, sizeof text,
             "inputs: {x: u8}\nparams: {at: {default: 7, type: i64}}\noutputs: {y: '%s'}",
             r->expression);
    neap_error error;
    neap_pipeline *pipeline = pipeline_on(context, text);
    neap_tensor *x = NULL, *y = NULL;
    assert_ok(neap_tensor_wrap(context, &(neap_spec){NEAP_U8, 2, {SIDE, SIDE}}, memory, NULL, &x,
                               &error));
    assert_ok(neap_pipeline_run(pipeline, &x, &y, &error));
    assert_int_equal(neap_tensor_count(y), r->count);
    for (int64_t i = 0; i < r->count; i++) {
        assert_int_equal(neap_tensor_get_int(y, i), element_for(r->first + i * r->step));
        assert_int_equal(neap_tensor_get_int(x, r->first + i * r->step), neap_tensor_get_int(y, i));
    }
    neap_tensor_release(x);
    neap_tensor_release(y);
    neap_pipeline_release(pipeline);
}

static void check_writing(neap_context *context, uint8_t *memory)
{
    neap_error error;
    neap_pipeline *pipeline = pipeline_on(context, "outputs: {y: 'cast(range(0, 33) + 1, u8)'}");
    const neap_wrap_options column = {sizeof column, (int64_t[]){2048 * SIDE}};
    neap_tensor *y = NULL;
    assert_ok(
        neap_tensor_wrap(context, &(neap_spec){NEAP_U8, 1, {33}}, memory + 1, &column, &y, &error));
    assert_ok(neap_pipeline_run(pipeline, NULL, &y, &error));
    for (int64_t i = 0; i < 33; i++) {
        assert_int_equal(memory[1 + i * 2048 * SIDE], i + 1);
    }
    neap_tensor_release(y);
    neap_pipeline_release(pipeline);
}

static void positions_pass_32_bits(void **state)
{
    (void)state;
    for (neap_switch jit = NEAP_ON; jit <= NEAP_OFF; jit++) {
        uint8_t *memory = sparse_memory(COUNT);
        neap_context *context =
            context_with((neap_context_options){.jit = jit, .memory_limit = 16 << 20});
        for (size_t i = 0; i < NP_COUNT(readings); i++) {
            check_reading(context, memory, &readings[i]);
        }
        check_writing(context, memory);
        neap_context_release(context);
        sparse_free(memory, COUNT);
    }
}

static void folds_pass_31_bits(void **state)
{
    (void)state;
    const int64_t rows = 32800, count = rows * SIDE, peak = (INT64_C(1) << 31) + 70000;
    const struct {
        const char *expression;
        int64_t at, expected;
    } folds[] = {{"reduce_max(x, axes=0)", peak % SIDE, 40},
                 {"sum(x, axes=1)", rows - 1, 17},
                 {"arg_max(flat)", 0, peak},
                 {"top_k(flat, 2).indices", 1, count - 1},
                 {"cum_sum(flat)", count - 2, 43}};
    int32_t *memory = sparse_memory((size_t)count * sizeof *memory);
    memory[5] = 3;
    memory[peak] = 40;
    memory[count - 1] = 17;
    neap_error error;
    neap_context *context = context_with((neap_context_options){.memory_limit = (size_t)9 << 30});
    neap_tensor *x = NULL;
    assert_ok(neap_tensor_wrap(context, &(neap_spec){NEAP_I32, 2, {rows, SIDE}}, memory, NULL, &x,
                               &error));
    for (size_t i = 0; i < NP_COUNT(folds); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "inputs: {x: i32}\nnodes: {flat: 'reshape(x, [-1])'}\noutputs: {y: '%s'}",
                 folds[i].expression);
        neap_pipeline *pipeline = pipeline_on(context, text);
        neap_tensor *y = NULL;
        assert_ok(neap_pipeline_run(pipeline, &x, &y, &error));
        assert_int_equal(neap_tensor_get_int(y, folds[i].at), folds[i].expected);
        neap_tensor_release(y);
        neap_pipeline_release(pipeline);
    }
    neap_tensor_release(x);
    neap_context_release(context);
    sparse_free(memory, (size_t)count * sizeof *memory);
}

int main(int argc, char **argv)
{
    (void)argv;
    const struct CMUnitTest quick[] = {cmocka_unit_test(positions_pass_32_bits)};
    const struct CMUnitTest thorough[] = {cmocka_unit_test(folds_pass_31_bits)};
    return cmocka_run_group_tests(quick, NULL, NULL) ||
           (argc > 1 && cmocka_run_group_tests(thorough, NULL, NULL));
}

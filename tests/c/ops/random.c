#include "support/pipelines.h"

#include <math.h>

#define RESULT(...) run_op(OP(__VA_ARGS__)).items[0]
#define SEED(seed) NAMED("seed", seed)
#define STREAM(stream) NAMED("stream", INT(stream))
#define TYPE(type) NAMED("type", TEXT(type))

/* Threefry-2x32-13, from the paper. The result is its first word above its second. */
static uint64_t reference_bits(uint32_t seed, uint32_t stream, uint64_t counter)
{
    static const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    const uint32_t keys[] = {seed, stream, seed ^ stream ^ 0x1bd11bda};
    uint32_t a = (uint32_t)counter + keys[0], b = (uint32_t)(counter >> 32) + keys[1];
    for (uint32_t done = 1; done <= 13; done++) {
        const int rotation = rotations[(done - 1) % 8];
        a += b;
        b = (b << rotation | b >> (32 - rotation)) ^ a;
        if (done % 4 == 0) {
            a += keys[done / 4 % 3];
            b += keys[(done / 4 + 1) % 3] + done / 4;
        }
    }
    return (uint64_t)a << 32 | b;
}

static double reference_unit(uint32_t seed, uint32_t stream, uint64_t counter)
{
    return (double)(reference_bits(seed, stream, counter) >> 40) * 0x1p-24;
}

/* Saved games rely on these. No release may change them. */
static void values_are_pinned(void **state)
{
    (void)state;
    assert_int_equal(reference_bits(0, 0, 0), 0x9d1c5ec68bd50731); /* as Random123 publishes it */
    neap_arg drawn = RESULT("random_uniform", INTS(7, 11), SEED(TENSOR("f32[]", -42)), STREAM(5));
    for (int i = 0; i < 77; i++) {
        assert_true(element_at(drawn, i) == reference_unit((uint32_t)-42, 4 * 5, i));
    }
    assert_op(OP("random_uniform", INT(4)),
              TENSOR("f32[4]", 0.80766845, 0.7327235, 0.29872692, 0.51884156));
    assert_op(OP("random_normal", INT(4)),
              TENSOR("f32[4]", -0.8435369, -0.8915784, -0.59280306, 0.1026956));
    assert_op(OP("random_uniform", INT(2), SEED(FLOAT(0.5)), TYPE("f64")),
              TENSOR("f64[2]", 0.5416215502294137, 0.7276317221619683));
    assert_op(OP("random_normal", INT(2), SEED(INT(INT64_C(1) << 40)), TYPE("f64")),
              TENSOR("f64[2]", -0.016513699094778476, -0.5544794894591139));
    assert_op(OP("random_uniform", INT(6), INT(1), INT(7), TYPE("u8")),
              TENSOR("u8[6]", 5, 5, 2, 4, 4, 4));
}

static void normal_values_follow_box_and_muller(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    neap_arg drawn = RESULT("random_normal", INT(COUNT), INT(3), INT(2), INT(9), INT(1));
    int within_one = 0;
    for (int i = 0; i < COUNT; i++) {
        const uint64_t bits = reference_bits(9, 4 * 1 + 1, i);
        const double u = ((double)(bits >> 33) + 0.5) * 0x1p-31, turn = (uint32_t)bits * 0x1p-32;
        const double z = sqrt(-2 * log(u)) * cos(2 * acos(-1) * turn);
        assert_true(fabs(element_at(drawn, i) - (3 + 2 * z)) < (u < 0.99 ? 1e-5 : 1e-3));
        within_one += fabs(element_at(drawn, i) - 3) < 2;
    }
    assert_true(fabs((double)within_one / COUNT - 0.6827) < 0.01);
}

static void uniform_values_leave_out_the_end(void **state)
{
    (void)state;
    assert_op(OP("reduce_max", RESULT("random_uniform", INT(20000), TYPE("f16"))),
              TENSOR("f16[]", 1 - 0x1p-11));
    assert_op(OP("random_uniform", INT(50), INT(1), FLOAT(1 + 0x1p-23)), TENSOR("f32[50]", 1));
    neap_arg dice = RESULT("random_uniform", INTS(500, 2), INTS(-3, 10), INTS(3, 12), TYPE("i32"));
    assert_op(OP("reduce_min", dice, INT(0)), TENSOR("i32[2]", -3, 10));
    assert_op(OP("reduce_max", dice, INT(0)), TENSOR("i32[2]", 2, 11));
    assert_op_fails(OP("random_uniform", INT(1), TYPE("bool")), NEAP_ERROR_TYPE, "bool");
    assert_op_fails(OP("random_normal", INT(1), TYPE("u8")), NEAP_ERROR_TYPE, "float");
    assert_op_fails(OP("random_normal", INT(1), STREAM(-1)), NEAP_ERROR_RANGE, "stream");
    assert_op_fails(OP("random_normal", INTS(65536, 32768)), NEAP_ERROR_LIMIT, "2^31");
}

static void each_node_counts_its_own_draws(void **state)
{
    (void)state;
    neap_error error;
    neap_pipeline *p = PIPELINE("inputs: {x: {shape: [N]}}\n"
                                "params: {seed: 1}\n"
                                "nodes:\n"
                                "  a: random_uniform([N], seed=seed)\n"
                                "  b: random_uniform([], seed=seed)\n"
                                "outputs: [a, b]\n");
    op_results first = RUN_ON(p, COUNTING("f32[3]"));
    assert_ok(neap_pipeline_set(p, (neap_arg[]){SEED(INT(2))}, 1, &error));
    op_results second = RUN_ON(p, COUNTING("f32[2]"));
    assert_true(element_at(first.items[0], 2) == reference_unit(1, 2, 2));
    assert_true(element_at(first.items[1], 0) == reference_unit(1, 6, 0));
    assert_true(element_at(second.items[0], 1) == reference_unit(2, 2, 4));
    assert_true(element_at(second.items[1], 0) == reference_unit(2, 6, 1));
    neap_pipeline_release(p);
}

/* Only the first few of each run's values are read, and so only those are computed. */
static void the_count_goes_past_32_bits(void **state)
{
    (void)state;
    enum { COUNT = INT32_MAX - 2 };
    neap_pipeline *p = PIPELINE("inputs: {x: f32}\n"
                                "nodes:\n"
                                "  all: random_uniform([2147483645])\n"
                                "  first: all[0:16]\n"
                                "outputs: [first]\n");
    for (uint64_t run = 0; run < 4; run++) {
        neap_arg drawn = RUN_ON(p, COUNTING("f32[]")).items[0];
        for (int i = 0; i < 16; i++) {
            assert_true(element_at(drawn, i) == reference_unit(0, 2, run * COUNT + i));
        }
    }
    neap_pipeline_release(p);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_pinned),
        cmocka_unit_test(normal_values_follow_box_and_muller),
        cmocka_unit_test(uniform_values_leave_out_the_end),
        cmocka_unit_test(each_node_counts_its_own_draws),
        cmocka_unit_test(the_count_goes_past_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

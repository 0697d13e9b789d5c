/* The softmax kernel gives the bits of the separate steps, which a softmax across columns takes. */
#include "support/caller_buffer.h"
#include "support/contexts.h"

#include <math.h>
#include <stdio.h>

enum { ROWS = 37 };

static const char along_rows[] = "inputs: {x: {type: f32}}\noutputs: {y: softmax(x)}\n";

static neap_arg turned(neap_arg x)
{
    return run_op(OP("transpose", x)).items[0];
}

static neap_arg in_separate_steps(neap_arg x)
{
    return turned(run_op(OP("softmax", turned(x), INT(0))).items[0]);
}

static neap_arg awkward_rows(int length)
{
    static const float odd[] = {NAN, INFINITY, -INFINITY, 0, -0.0F, 95, -1e30F};
    char spec[32];
    (void)snprintf(spec, sizeof spec, "f32[%d, %d]", ROWS, length);
    const neap_arg x = RANDOM(spec, -9, -1);
    float *values = neap_tensor_edit(x.as.tensor);
    uint64_t seed = (uint64_t)length;
    for (int row = 0; row < ROWS - 1; row += 2) {
        values[row * length + random_between(&seed, 0, length - 1)] = odd[row % 7];
    }
    for (int i = 0; i < length; i++) {
        values[length + i] = -INFINITY;
    }
    return x;
}

static void rows_of_any_length_have_the_same_bits(void **state)
{
    (void)state;
    static const int lengths[] = {5, 8, 9, 16, 17, 32, 33, 64, 100, 128, 129, 391, 4096};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        const neap_arg x = awkward_rows(lengths[i]), expected = in_separate_steps(x);
        assert_op(OP("softmax", x), expected);

        neap_error error;
        neap_pipeline *pipeline = PIPELINE(along_rows);
        for (int at_end = 0; at_end < 2; at_end++) {
            const neap_arg y = beside_guard(x, 1, at_end);
            assert_ok(run_into(pipeline, beside_guard(x, 0, at_end), y, &error));
            assert_tensor(y, 0, expected);
        }
        assert_int_equal(stats_of(pipeline).jit_steps, 0);
        neap_pipeline_release(pipeline);
    }
}

static void neighbours_get_what_they_share_with_it(void **state)
{
    (void)state;
    static const char *const neighbours[] = {"reduce_max(x, -1)", "log_softmax(x)",
                                             "softmax(y * 3)", "y - x", "sum(y, -1)"};
    for (int i = 0; i < 2 * 5; i++) {
        char text[200];
        (void)snprintf(
            text, sizeof text,
            "inputs: {x: {type: f32}}\nnodes: {y: softmax(x), z: '%s'}\noutputs: [y, z]\n",
            neighbours[i / 2]);
        const neap_arg x = awkward_rows(i % 2 ? 20 : 200);
        neap_pipeline *fused =
            compiled_in(op_context(), (neap_compile_options){.fusion = NEAP_FUSION_ON}, text);
        neap_pipeline *apart =
            compiled_in(op_context(), (neap_compile_options){.fusion = NEAP_FUSION_OFF}, text);
        const op_results got = RUN_ON(fused, x);
        assert_tensor(got.items[0], 0, in_separate_steps(x));
        assert_tensor(got.items[1], 0, RUN_ON(apart, x).items[1]);
        neap_pipeline_release(fused);
        neap_pipeline_release(apart);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_any_length_have_the_same_bits),
        cmocka_unit_test(neighbours_get_what_they_share_with_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Maps that run on the tiles of a product, a convolution or a pool. Each graph must give the bits
 * that it gives node by node, however the work is cut up. */
#include "support/pipelines.h"

#include "api/pipeline.h"

#include <stdlib.h>

typedef struct tiled_graph {
    uint64_t steps; /* with the one that packs `w` */
    const char *x, *w, *other;
    const char *nodes, *outputs;
} tiled_graph;

static op_results run_with(neap_context_options options, const char *text, const neap_arg *inputs,
                           uint64_t *steps)
{
    neap_pipeline *p = pipeline_in(options, text);
    op_results results = run_on(p, inputs, 3);
    *steps = stats_of(p).steps;
    neap_pipeline_release(p);
    return results;
}

static void check_graph(tiled_graph g)
{
    static const neap_tuning tunings[] = {{sizeof(neap_tuning)},
                                          {sizeof(neap_tuning), 1, 1, 1},
                                          {sizeof(neap_tuning), 700, 3000, 100}};
    long_text text = {0};
    append(&text, "inputs: {x: {}, w: {}, r: {}}\nnodes:\n%s\noutputs: [%s]\n", g.nodes,
           g.outputs ? g.outputs : "y");
    neap_arg inputs[] = {RANDOM(g.x, -1, 1), RANDOM(g.w, -1, 1), RANDOM(g.other, -1, 1)};
    uint64_t steps;
    op_results expected =
        run_with((neap_context_options){.fusion = NEAP_FUSION_OFF}, text.chars, inputs, &steps);
    const char *const *isa = neap_context_describe(op_context())->isas;
    for (int turn = 0; *isa; isa += turn++ % 3 == 2) {
        op_results got = run_with((neap_context_options){.fusion = NEAP_FUSION_ON,
                                                         .isa = *isa,
                                                         .threads = 1 + turn % 3,
                                                         .jit = turn % 3 == 1 ? NEAP_OFF : NEAP_ON,
                                                         .tuning = &tunings[turn % 3]},
                                  text.chars, inputs, &steps);
        assert_int_equal(steps, g.steps);
        for (size_t i = 0; i < got.count; i++) {
            assert_tensor(got.items[i], 0, expected.items[i]);
        }
    }
    free(text.chars);
}

static void products_take_the_map_after_them(void **state)
{
    (void)state;
    static const tiled_graph graphs[] = {
        {2, "f32[67, 90]", "f32[90, 211]", "f32[211]", "  y: tanh(matmul(x, w) + r)"},
        {2, "f32[500, 7]", "f32[7, 5]", "f32[500, 5]", "  y: relu(matmul(x, w) + r)"},
        {2, "f32[40, 9]", "f32[9, 50]", "f32[40, 1]", "  y: cast(matmul(x, w) * r * 99, i8)"},
        {2, "f32[3, 25, 9]", "f32[3, 9, 33]", "f32[25, 33]", "  y: matmul(x, w) - r"},
        {2, "f32[2, 13, 9]", "f32[9, 20]", "f32[2, 1, 20]", "  y: matmul(x, w) * r"},
        {1, "f32[9]", "f32[9, 304]", "f32[304]", "  y: matmul(x, w) > r"},
        {1, "f32[70, 9]", "f32[9]", "f32[70]", "  y: matmul(x, w) + r"},
        {2, "f64[20, 9]", "f64[9, 21]", "f64[21]", "  y: abs(matmul(x, w) + r)"},
        {1, "f32[20, 0]", "f32[0, 21]", "f32[21]", "  y: matmul(x, w) + r"},
        {2, "f32[30, 9]", "f32[9, 40]", "f32[40]", "  m: matmul(x, w)\n  y: m * r\n  z: m + r",
         "m, y, z"},
    };
    for (size_t i = 0; i < sizeof graphs / sizeof *graphs; i++) {
        check_graph(graphs[i]);
    }
}

static void tiles_land_in_another_order(void **state)
{
    (void)state;
    check_graph((tiled_graph){2, "f32[19, 9]", "f32[9, 72]", "f32[3, 1, 24]",
                              "  y: transpose(reshape(matmul(x, w), [19, 3, 24]), [1, 0, 2]) + r"});
    check_graph((tiled_graph){2, "f32[4, 19, 9]", "f32[4, 9, 20]", "f32[]",
                              "  y: transpose(matmul(x, w), [1, 0, 2]) * r"});
    check_graph((tiled_graph){3, "f32[19, 9]", "f32[9, 40]", "f32[19, 7]",
                              "  y: concat([r, relu(matmul(x, w))], 1)"});
}

static void a_product_waits_for_its_map(void **state)
{
    (void)state;
    check_graph((tiled_graph){4, "f32[19, 9]", "f32[9, 40]", "f32[9, 30]",
                              "  a: matmul(x, w)\n  b: matmul(x, r)\n  y: relu(a)\n  z: tanh(b)",
                              "y, z"});
}

static void other_readers_get_steps_of_their_own(void **state)
{
    (void)state;
    check_graph((tiled_graph){3, "f32[19, 9]", "f32[9, 40]", "f32[]",
                              "  m: matmul(x, w)\n  y: m[:, :20] * m[:, 20:]"});
    check_graph((tiled_graph){3, "f32[19, 9]", "f32[9, 40]", "f32[19]",
                              "  y: transpose(matmul(x, w)) + r"});
    check_graph(
        (tiled_graph){3, "f32[19, 9]", "f32[9, 40]", "f32[2, 1, 1]", "  y: matmul(x, w) + r"});
}

#define NHWC ", layout=nhwc, pads=[1, 2, 1, 0]"

static void windows_take_it_at_every_border(void **state)
{
    (void)state;
    static const tiled_graph graphs[] = {
        {2, "f32[2, 9, 11, 5]", "f32[40, 5, 3, 3]", "f32[2, 9, 11, 40]",
         "  y: relu(conv(x, w" NHWC ") + r)"},
        {2, "f32[1, 9, 11, 5]", "f32[20, 5, 3, 3]", "f32[11, 1]",
         "  y: cast(conv(x, w" NHWC ") * r, f16)"},
        {2, "f32[1, 9, 11, 6]", "f32[36, 3, 3, 3]", "f32[9, 1, 36]",
         "  y: conv(x, w, group=2" NHWC ") * r"},
        {2, "f32[2, 30, 31, 19]", "f32[19, 1, 3, 3]", "f32[19]",
         "  y: clip(conv(x, w, group=19" NHWC ") * r, 0, 1)"},
        {2, "f32[1, 5, 7, 4]", "f32[4, 18, 3, 3]", "f32[18]",
         "  y: conv_transpose(x, w, strides=[2, 3]" NHWC ") * r"},
        {1, "f32[2, 9, 11, 21]", "f32[]", "f32[21]", "  y: max_pool(x, [3, 3]" NHWC ") + r"},
    };
    for (size_t i = 0; i < sizeof graphs / sizeof *graphs; i++) {
        check_graph(graphs[i]);
    }
}

/* Naming the convolution as an output, or narrowing the map's result, moves the tiles elsewhere. */
static void winograd_takes_it_too(void **state)
{
    (void)state;
    static const char *const endings[] = {"  y: abs(c + r)\noutputs: [y, c]",
                                          "  y: abs(c + r)\noutputs: [y]",
                                          "  y: cast(abs(c + r), f64)\noutputs: [y]"};
    neap_arg inputs[] = {RANDOM("f32[2, 21, 30, 9]", -1, 1), RANDOM("f32[]", 0, 1),
                         RANDOM("f32[2, 21, 1, 37]", -1, 1)};
    neap_arg expected = {0};
    for (int i = 0; i < 3; i++) {
        long_text text = {0};
        append(&text,
               "inputs: {x: {}, unused: {}, r: {}}\nnodes:\n"
               "  w: sin(reshape(range(0.0, 2997.0, 1.0), [37, 9, 3, 3]))\n"
               "  c: conv(x, w" NHWC ")\n%s\n",
               endings[i]);
        uint64_t steps;
        op_results got =
            run_with((neap_context_options){.threads = 1 + i}, text.chars, inputs, &steps);
        assert_int_equal(steps, 1);
        if (i == 0) {
            neap_arg sum = run_op(OP("add", got.items[1], inputs[2])).items[0];
            expected = run_op(OP("abs", sum)).items[0];
        }
        assert_tensor(run_op(OP("cast", got.items[0], TEXT("f32"))).items[0], 0, expected);
        free(text.chars);
    }
}

static void batch_norms_fold_into_short_sums(void **state)
{
    (void)state;
    static const char *const layers[] = {"conv(x, w, mean, pads=[1, 1, 1, 1])",
                                         "conv(x, w[:, :1], group=6)",
                                         "conv(x, w, strides=[9, 9])"};
    neap_arg inputs[] = {RANDOM("f32[2, 5, 4, 6]", -1, 1), RANDOM("f32[]", 0, 1),
                         RANDOM("f32[]", 0, 1)};
    for (int i = 0; i < 3; i++) {
        long_text text = {0};
        append(
            &text,
            "inputs: {image: {}, a: {}, b: {}}\nconstants: {mean: [1, -2, 0.5, 0, 3, 1]}\nnodes:\n"
            "  x: transpose(image, [0, 3, 1, 2])\n"
            "  w: reshape(sin(range(0.0, 324.0, 1.0)), [6, 6, 3, 3])\n  c: %s\n"
            "  n: batch_normalization(c, mean - 1.5, -mean, mean * 0.3, abs(mean) + 0.1)\n"
            "  y: transpose(n, [0, 2, 3, 1])\noutputs: [y]\n",
            layers[i]);
        neap_arg exact = run_with((neap_context_options){.fusion = NEAP_FUSION_ON}, text.chars,
                                  inputs, &(uint64_t){0})
                             .items[0];
        neap_pipeline *p = PIPELINE(text.chars);
        assert_tensor(run_on(p, inputs, 3).items[0], 1e-5, exact);
        assert_int_equal(stats_of(p).steps, 1);
        assert_false(p->plans->steps[0].could_use_jit);
        neap_pipeline_release(p);
        free(text.chars);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_take_the_map_after_them),
        cmocka_unit_test(tiles_land_in_another_order),
        cmocka_unit_test(a_product_waits_for_its_map),
        cmocka_unit_test(other_readers_get_steps_of_their_own),
        cmocka_unit_test(windows_take_it_at_every_border),
        cmocka_unit_test(winograd_takes_it_too),
        cmocka_unit_test(batch_norms_fold_into_short_sums),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

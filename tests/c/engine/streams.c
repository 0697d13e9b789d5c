/* Operations that keep state, on a signal that comes in blocks. */
#include "support/pipelines.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 1500, CHANNELS = 3, LONGEST_BLOCK = 300 };

static neap_error error;

/* Each is a formula of x, and of a ramp that sweeps from 0 to 1 and rests there. */
static const char *const formulas[] = {
    "biquad(x, [100, 1000, 9000], 3, 6, peak)",
    "biquad(x, 200 + 5000 * ramp) + biquad(cast(x, f64), 15000)",
    "envelope(x, 0.001, 0.0001) * smooth(gain, 0.001, x, 0) + smooth(x, ramp / 100)",
    "fir(x, [1, -2, 3, 0.5, 0.1]) + fir(x[:, 0:1], random_taps)",
    "delay(x, frames=700.5) + delay(x, frames=3.25, feedback=0.9)",
    "delay(x, ramp * [0.001, 0.002, 0.01], ramp - 0.5, max=0.01)",
    "x * random_uniform([N, 3]) + random_normal([N, 1])",
    "blocks(x, inner, 64, 24, tone=gain * 900)",
};

static const char inner_text[] =
    "inputs: {frame: {type: f32, shape: [64, C]}}\n"
    "params: {tone: 500}\n"
    "state: {last: {type: f32, shape: [64, 1], next: mono}}\n"
    "nodes:\n"
    "  mono: mean(frame, 1, keepdims=true)\n"
    "  echo: delay(biquad(frame, tone), frames=100, feedback=0.5)\n"
    "  y: irfft(rfft(echo + last)[0:20], 64) + random_uniform([64, 1])\n"
    "outputs: [y]\n";

static neap_pipeline *pipeline_for(const char *formula)
{
    char text[1024];
    save_text("inner.yaml", inner_text);
    (void)snprintf(text, sizeof text,
                   "graphs: {inner: inner.yaml}\n"
                   "inputs: {both: {type: f32, shape: [N, 4]}}\n"
                   "params: {gain: 0.7}\n"
                   "nodes:\n"
                   "  x: both[:, 0:3]\n"
                   "  ramp: both[:, 3:4]\n"
                   "  random_taps: hash(reshape(range(0, 1200, 1), [400, 3]))\n"
                   "  y: cast(%s, f32)\n"
                   "outputs: [y]\n",
                   formula);
    return PIPELINE(text);
}

/* Noise and then silence, in which the tails die away. */
static float *test_signal(void)
{
    static float signal[FRAMES][CHANNELS + 1];
    uint64_t seed = 1;
    for (int t = 0; t < FRAMES; t++) {
        for (int c = 0; c < CHANNELS; c++) {
            signal[t][c] = t < FRAMES / 2 ? (float)random_unit(&seed) - 0.5F : 0;
        }
        signal[t][CHANNELS] = fminf((float)t / 500, 1);
    }
    return signal[0];
}

static void run_frames(neap_pipeline *p, float *y, int64_t first, int64_t count)
{
    neap_context *context = neap_pipeline_context(p);
    neap_tensor *in = NULL, *out = NULL;
    assert_ok(neap_tensor_wrap(context, &(neap_spec){NEAP_F32, 2, {count, CHANNELS + 1}},
                               test_signal() + first * (CHANNELS + 1), NULL, &in, &error));
    assert_ok(neap_tensor_wrap(context, &(neap_spec){NEAP_F32, 2, {count, CHANNELS}},
                               y + first * CHANNELS, NULL, &out, &error));
    assert_ok(neap_pipeline_run(p, &in, &out, &error));
    neap_tensor_release(in);
    neap_tensor_release(out);
}

static void run_in_blocks(neap_pipeline *p, float *y, int64_t at, uint64_t seed)
{
    for (int turn = 0; at < FRAMES; turn++) {
        int64_t count = turn % 2 ? turn / 2 % 5 : random_between(&seed, 1, LONGEST_BLOCK);
        count = count < FRAMES - at ? count : FRAMES - at;
        run_frames(p, y, at, count);
        at += count;
    }
}

static void any_cutting_gives_the_same_bytes(void **state)
{
    (void)state;
    static float whole[FRAMES * CHANNELS], cut[FRAMES * CHANNELS];
    for (size_t i = 0; i < sizeof formulas / sizeof *formulas; i++) {
        neap_pipeline *p = pipeline_for(formulas[i]);
        run_frames(p, whole, 0, FRAMES);
        assert_true(isfinite(whole[2000]) && whole[2000] != 0);
        assert_ok(neap_pipeline_reset(p, &error));
        run_in_blocks(p, memset(cut, 0, sizeof cut), 0, i);
        assert_memory_equal(whole, cut, sizeof whole);

        const neap_spec least = {NEAP_F32, 2, {0, CHANNELS + 1}};
        const neap_spec most = {NEAP_F32, 2, {LONGEST_BLOCK, CHANNELS + 1}};
        neap_pipeline_release(p);
        p = pipeline_for(formulas[i]);
        assert_ok(neap_pipeline_prepare_range(p, &least, &most, NULL, &error));
        const uint64_t plans = stats_of(p).plans;
        run_in_blocks(p, memset(cut, 0, sizeof cut), 0, i + 100);
        assert_memory_equal(whole, cut, sizeof whole);
        assert_int_equal(stats_of(p).plans, plans);
        neap_pipeline_release(p);
    }
}

static void a_snapshot_replays_the_same_bytes(void **state)
{
    (void)state;
    static float first[FRAMES * CHANNELS], again[FRAMES * CHANNELS];
    static char snapshot[1 << 16];
    for (size_t i = 0; i < sizeof formulas / sizeof *formulas; i++) {
        neap_pipeline *p = pipeline_for(formulas[i]), *fresh = pipeline_for(formulas[i]);
        size_t size = 0;
        run_frames(p, first, 0, 333);
        assert_ok(neap_pipeline_snapshot(p, snapshot, sizeof snapshot, &size, &error));
        run_frames(p, first, 333, FRAMES - 333);
        for (int other = 0; other < 2; other++) {
            assert_ok(neap_pipeline_restore(other ? fresh : p, snapshot, size, &error));
            run_frames(other ? fresh : p, memset(again, 0, sizeof again), 333, FRAMES - 333);
            assert_memory_equal(first + 333 * CHANNELS, again + 333 * CHANNELS,
                                sizeof(float) * (FRAMES - 333) * CHANNELS);
        }
        neap_pipeline_release(p);
        neap_pipeline_release(fresh);
    }
}

static neap_pipeline *blocks_of(const char *inner, const char *formula)
{
    char text[512];
    save_text("inner.yaml", inner);
    (void)snprintf(text, sizeof text,
                   "graphs: {inner: inner.yaml}\ninputs: {x: f32}\nnodes:\n  y: %s\noutputs: [y]\n",
                   formula);
    return PIPELINE(text);
}

static void blocks_adds_up_frames_and_reports_its_latency(void **state)
{
    (void)state;
    neap_pipeline *p = blocks_of("inputs: {frame: {type: f32, shape: [4]}}\n"
                                 "state: {n: {type: f32, init: 1, next: more}}\n"
                                 "nodes: {more: n * 10, y: frame * n}\n"
                                 "outputs: [y]\n",
                                 "blocks(x, inner, size=4, hop=2)");
    /* The frames are [0 0 1 2], [1 2 3 4] and [3 4 5 6], times 1, 10 and 100. */
    assert_tensor(RUN_ON(p, TENSOR("f32[7, 1]", 1, 2, 3, 4, 5, 6, 7)).items[0], 0,
                  TENSOR("f32[7, 1]", 0, 0, 0, 11, 22, 330, 440));
    assert_int_equal(stats_of(p).latency, 3);
    neap_pipeline_release(p);

    p = blocks_of("inputs: {frame: f32}\noutputs: {y: 'cast(frame, f64) * [1, 2]'}\n",
                  "blocks(cast(blocks(x, inner, 2), f32), inner, 3)");
    assert_int_equal(stats_of(p).latency, 1 + 2); /* before any shape is known */
    assert_tensor(RUN_ON(p, TENSOR("f32[5, 1]", 1, 2, 3, 4, 5)).items[0], 0,
                  TENSOR("f64[5, 2]", 0, 0, 0, 0, 0, 0, 1, 4, 2, 8));
    assert_int_equal(stats_of(p).latency, 1 + 2);
    neap_pipeline_release(p);
}

static void a_fault_inside_blocks_leaves_the_state(void **state)
{
    (void)state;
    neap_pipeline *p = blocks_of("inputs: {frame: f32}\n"
                                 "nodes:\n"
                                 "  y: delay(gather([10.0, 20, 30], cast(frame, i32)), frames=1)\n"
                                 "outputs: [y]\n",
                                 "blocks(x, inner, 2)");
    assert_tensor(RUN_ON(p, TENSOR("f32[3]", 0, 1, 2)).items[0], 0, TENSOR("f32[3]", 0, 0, 10));
    assert_fails(run_into(p, TENSOR("f32[3]", 0, 0, 7), COUNTING("f32[3]"), &error),
                 NEAP_ERROR_RANGE, "inner.yaml:3");
    assert_tensor(RUN_ON(p, TENSOR("f32[3]", 1, 0, 0)).items[0], 0, TENSOR("f32[3]", 20, 30, 20));
    neap_pipeline_release(p);
}

static void assert_blocks_fails(const char *inner, neap_arg more, neap_status code,
                                const char *words)
{
    neap_graph *graph = yaml_graph(inner);
    assert_op_fails(OP("blocks", COUNTING("f32[8]"), neap_arg_graph(graph), INT(4), more), code,
                    words);
    neap_graph_release(graph);
}

static void blocks_says_what_does_not_fit(void **state)
{
    (void)state;
    const char *plain =
        "inputs: {x: f32}\nparams: {k: {default: 1, max: 2}}\noutputs: {y: x * k}\n";
    assert_blocks_fails(plain, INT(5), NEAP_ERROR_ARGUMENT, "hop is 5");
    assert_blocks_fails(plain, NAMED("k", INT(3)), NEAP_ERROR_RANGE, "2");
    assert_blocks_fails(plain, NAMED("k", INTS(1, 1)), NEAP_ERROR_SHAPE, "'k'");
    assert_blocks_fails(plain, NAMED("j", INT(1)), NEAP_ERROR_NAME, "'j'");
    assert_blocks_fails("inputs: {x: {shape: [5]}}\noutputs: [x]\n", LEFT_OUT, NEAP_ERROR_SHAPE,
                        "a frame is f32[4]");
    assert_blocks_fails("inputs: {x: f32}\noutputs: {y: sum(x)}\n", LEFT_OUT, NEAP_ERROR_SHAPE,
                        "must give 4 frames");
    assert_blocks_fails("inputs: {x: f32, y: f32}\noutputs: [x]\n", LEFT_OUT, NEAP_ERROR_ARGUMENT,
                        "one input");
    assert_op_fails(OP("blocks", COUNTING("f32[8]"), INT(1), INT(4)), NEAP_ERROR_ARGUMENT,
                    "must be a graph");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_cutting_gives_the_same_bytes),
        cmocka_unit_test(a_snapshot_replays_the_same_bytes),
        cmocka_unit_test(blocks_adds_up_frames_and_reports_its_latency),
        cmocka_unit_test(a_fault_inside_blocks_leaves_the_state),
        cmocka_unit_test(blocks_says_what_does_not_fit),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

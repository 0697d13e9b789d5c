/* Work on short inner axes, and on images whose channels come last. */
#include "support/caller_buffer.h"
#include "support/pipelines.h"

#include <stdio.h>
#include <stdlib.h>

enum { RANK = 5 };

/* The position in a tensor of `shape` from which a transpose takes its element `at`. */
static int64_t source_of(int64_t at, const int64_t *shape, const int64_t *order)
{
    int64_t index[RANK], position = 0;
    for (int axis = RANK - 1; axis >= 0; at /= shape[order[axis--]]) {
        index[order[axis]] = at % shape[order[axis]];
    }
    for (int axis = 0; axis < RANK; axis++) {
        position = position * shape[axis] + index[axis];
    }
    return position;
}

static void check_transpose(const char *type, const int64_t *shape, const int64_t *order)
{
    char spec[64];
    (void)snprintf(spec, sizeof spec, "%s[%d, %d, %d, %d, %d]", type, (int)shape[0], (int)shape[1],
                   (int)shape[2], (int)shape[3], (int)shape[4]);
    neap_arg x = RANDOM(spec, 0, 250);
    neap_arg y = run_op(OP("transpose", x, int_list(order, RANK))).items[0];
    for (int64_t at = 0; at < shape[0] * shape[1] * shape[2] * shape[3] * shape[4]; at++) {
        assert_true(element_at(y, at) == element_at(x, source_of(at, shape, order)));
    }
}

static void short_axes_move_anywhere(void **state)
{
    (void)state;
    static const char *const types[] = {"f32", "f32", "u8", "i64"};
    uint64_t seed = 1;
    for (int i = 0; i < 60; i++) {
        int64_t shape[RANK], order[RANK] = {0};
        for (int axis = 0; axis < RANK; axis++) {
            int64_t other = random_between(&seed, 0, axis);
            order[axis] = order[other];
            order[other] = axis;
            shape[axis] = random_between(&seed, 1, axis == RANK - 1 ? 7 : 4);
        }
        shape[i % 3] = random_between(&seed, 17, 400);
        check_transpose(types[i % 4], shape, order);
    }
}

static void narrow_elements_turn_as_words(void **state)
{
    (void)state;
    check_transpose("u8", (int64_t[]){1, 2, 83, 101, 1}, (int64_t[]){0, 1, 3, 2, 4});
    check_transpose("u16", (int64_t[]){1, 2, 83, 45, 3}, (int64_t[]){0, 1, 3, 2, 4});
}

/* The result's rows, columns and channels each run forwards, or backwards if their bit is set. */
static void check_rotation(const char *type, int height, int width, int channels, int reversed)
{
    char spec[64], text[160];
    (void)snprintf(spec, sizeof spec, "%s[%d, %d, %d]", type, height, width, channels);
    (void)snprintf(text, sizeof text,
                   "inputs: {x: {}}\noutputs: {y: 'transpose(x, [1, 0, 2])[::%d, ::%d, ::%d]'}\n",
                   reversed & 1 ? -1 : 1, reversed & 2 ? -1 : 1, reversed & 4 ? -1 : 1);
    const neap_arg x = RANDOM(spec, 0, 250);
    neap_pipeline *pipeline = PIPELINE(text);
    const neap_arg y = RUN_ON(pipeline, beside_guard(x, 0, reversed & 2)).items[0];
    for (int at = 0; at < height * width * channels; at++) {
        int column = at / channels / height, row = at / channels % height, channel = at % channels;
        column = reversed & 1 ? width - 1 - column : column;
        row = reversed & 2 ? height - 1 - row : row;
        channel = reversed & 4 ? channels - 1 - channel : channel;
        assert_true(element_at(y, at) ==
                    element_at(x, (row * width + column) * channels + channel));
    }
    neap_pipeline_release(pipeline);
}

static void images_turn_every_way(void **state)
{
    (void)state;
    static const char *const types[] = {"u8", "u16", "f32", "i64"};
    uint64_t seed = 1;
    for (int i = 0; i < 4 * 4 * 8; i++) {
        const int height = (int)random_between(&seed, 8, 90);
        check_rotation(types[i % 4], height, (int)random_between(&seed, 8, 150), 1 + i / 4 % 4,
                       i / 16);
    }
    /* Beyond the second cache, tiles are turned in strips. */
    check_rotation("f32", 701, 803, 1, 1);
    check_rotation("u8", 1001, 803, 3, 3);
}

static void arithmetic_follows_a_change_of_columns(void **state)
{
    (void)state;
    neap_pipeline *p =
        PIPELINE("inputs: {x: {}, gain: {}, table: {}}\noutputs: [y]\nnodes:\n"
                 "  y: transpose(x, [1, 0, 2]) * gain + gather(table, [2, 0, 1])[:, None]\n");
    neap_arg x = RANDOM("i32[3, 1001, 2]", -99, 99), gain = RANDOM("i32[1001, 1, 2]", -9, 9);
    neap_arg y = RUN_ON(p, x, gain, TENSOR("i32[3]", 10, 20, 30)).items[0];
    for (int64_t at = 0; at < 1001 * 6; at++) {
        int64_t row = at / 6, plane = at / 2 % 3, channel = at % 2;
        double product =
            element_at(x, (plane * 1001 + row) * 2 + channel) * element_at(gain, row * 2 + channel);
        assert_true(element_at(y, at) == product + (double)((plane + 2) % 3 + 1) * 10);
    }
    neap_pipeline_release(p);
}

/* Resizing planes is tested against a reference in ops/resize.c. */
static void check_resize(const char *spec, const char *mode, int height, int width)
{
    long_text text = {0};
    append(&text,
           "inputs: {x: {}}\noutputs: [y]\nnodes:\n  planes: transpose(x, [0, 3, 1, 2])\n"
           "  y: transpose(resize(planes, sizes=[%d, %d], axes=[2, 3], mode=%s), [0, 2, 3, 1])\n",
           height, width, mode);
    neap_arg x = RANDOM(spec, 0, 255),
             planes = run_op(OP("transpose", x, INTS(0, 3, 1, 2))).items[0];
    neap_arg sizes = NAMED("sizes", INTS(height, width)), how = NAMED("mode", TEXT(mode));
    planes = run_op(OP("resize", planes, sizes, how, NAMED("axes", INTS(2, 3)))).items[0];
    neap_arg expected = run_op(OP("transpose", planes, INTS(0, 2, 3, 1))).items[0];
    assert_op(OP("resize", x, sizes, how, NAMED("axes", INTS(1, 2))), expected);

    neap_pipeline *p = PIPELINE(text.chars);
    assert_tensor(RUN_ON(p, x).items[0], 0, expected);
    assert_int_equal(stats_of(p).steps, 1);
    neap_pipeline_release(p);
    free(text.chars);
}

static void resizing_keeps_channels_last_and_its_bits(void **state)
{
    (void)state;
    check_resize("f32[1, 9, 11, 3]", "linear", 18, 22);
    check_resize("f32[2, 9, 11, 12]", "linear", 13, 47);
    check_resize("f32[3, 20, 30, 70]", "cubic", 7, 11);
    check_resize("f32[2, 6, 5, 8]", "nearest", 9, 7);
    check_resize("f32[2, 6, 40, 33]", "nearest", 12, 80);
    check_resize("f32[2, 6, 5, 20]", "linear", 6, 9);
    check_resize("f32[2, 6, 5, 20]", "linear", 11, 5);
    check_resize("u8[2, 9, 11, 19]", "linear", 14, 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_axes_move_anywhere),
        cmocka_unit_test(narrow_elements_turn_as_words),
        cmocka_unit_test(images_turn_every_way),
        cmocka_unit_test(arithmetic_follows_a_change_of_columns),
        cmocka_unit_test(resizing_keeps_channels_last_and_its_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

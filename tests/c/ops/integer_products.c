/* Products and convolutions of bytes against plain loops: on each instruction set, with and without
 * its dot product, and with every operand beside a guard page. */
#include "base/context.h"
#include "support/guard.h"
#include "support/layers.h"

#include <stdio.h>
#include <string.h>

enum { X, W, X_ZERO, W_ZERO, OPERANDS, MOST_PATHS = 8 };

typedef enum filling { ANY, EXTREME, SEVEN_BITS, FILLINGS } filling;

typedef struct trial {
    const char *operation;
    neap_arg operands[OPERANDS];
    unsigned constants; /* a bit for each operand */
    const neap_arg *attributes;
    size_t attribute_count;
} trial;

static neap_context *paths[MOST_PATHS];
static size_t path_count;
static uint64_t seed = 8;

static neap_context *add_path(const char *isa, int threads)
{
    neap_error error;
    neap_context_options options = {.size = sizeof options, .threads = threads, .isa = isa};
    assert_ok(neap_context_create(&options, &paths[path_count], &error));
    return paths[path_count++];
}

static int open_paths(void **state)
{
    (void)state;
    add_path(NULL, 3)->tuning.block_bytes = 1;
    for (const char *const *isa = paths[0]->info.isas; *isa; isa++) {
        const neap_context *context = add_path(*isa, 1);
        if (context->cpu.has_dot_products[context->isa]) {
            add_path(*isa, 1)->cpu.has_dot_products[context->isa] = false;
        }
    }
    return 0;
}

static int close_paths(void **state)
{
    (void)state;
    while (path_count > 0) {
        neap_context_release(paths[--path_count]);
    }
    return 0;
}

static bool toss(void)
{
    return random_bits(&seed) >> 20 & 1;
}

static neap_type byte_type(void)
{
    return toss() ? NEAP_U8 : NEAP_I8;
}

static neap_arg bytes_of(neap_spec spec, filling fill)
{
    int64_t lowest = spec.type == NEAP_U8 ? 0 : -128, margin = fill == SEVEN_BITS ? 64 : 0;
    double *values = new_values(spec);
    for (int64_t i = 0; i < count_of(spec); i++) {
        int64_t step = fill == EXTREME ? 255 * toss() : random_between(&seed, margin, 255 - margin);
        values[i] = (double)(lowest + step);
    }
    return tensor_from(spec, values);
}

static neap_tensor *beside_guard(neap_context *context, const neap_spec *spec, size_t bytes,
                                 int room)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    char *memory = guarded_memory(room, bytes, random_between(&seed, 0, 3) > 0);
    assert_ok(neap_tensor_wrap(context, spec, memset(memory, 0x55, bytes), NULL, &tensor, &error));
    return tensor;
}

static neap_pipeline *compile(neap_context *context, const trial *t, neap_tensor **inputs)
{
    neap_error error;
    neap_graph *graph = NULL;
    assert_ok(neap_graph_create(context, &graph, &error));
    neap_arg args[OPERANDS + 8];
    for (int i = 0; i < OPERANDS; i++) {
        args[i] = t->operands[i];
        if (t->constants >> i & 1) {
            continue;
        }
        const neap_tensor *given = args[i].as.tensor;
        const neap_spec *spec = neap_tensor_spec(given);
        const neap_value *value = NULL;
        neap_pattern pattern = {NEAP_TYPE_BIT(spec->type), spec->rank};
        for (int axis = 0; axis < spec->rank; axis++) {
            pattern.shape[axis].size = spec->shape[axis];
        }
        assert_ok(neap_graph_input(graph, (char[]){'a' + i, 0}, &pattern, NULL, &value, &error));
        args[i] = neap_arg_value(value);
        *inputs = beside_guard(context, spec, neap_tensor_bytes(given), i);
        neap_tensor_copy_out(given, neap_tensor_edit(*inputs++));
    }
    for (size_t i = 0; i < t->attribute_count; i++) {
        args[OPERANDS + i] = t->attributes[i];
    }
    neap_values results;
    neap_pipeline *pipeline = NULL;
    assert_ok(neap_graph_add(graph, t->operation, args, OPERANDS + t->attribute_count, NULL,
                             &results, &error));
    assert_ok(neap_graph_output(graph, "y", results.items[0], NULL, &error));
    assert_ok(neap_pipeline_create(graph, NULL, &pipeline, &error));
    neap_graph_release(graph);
    return pipeline;
}

static void check(const trial *t, neap_arg expected)
{
    neap_error error;
    for (size_t path = 0; path < path_count; path++) {
        neap_tensor *inputs[OPERANDS] = {0};
        neap_pipeline *pipeline = compile(paths[path], t, inputs);
        neap_tensor *output = beside_guard(paths[path], neap_tensor_spec(expected.as.tensor),
                                           neap_tensor_bytes(expected.as.tensor), OPERANDS);
        assert_ok(neap_pipeline_run(pipeline, inputs, &output, &error));
        assert_tensor(neap_arg_tensor(output), 0, expected);
        neap_pipeline_release(pipeline);
        neap_tensor_release(output);
        for (int i = 0; i < OPERANDS; i++) {
            neap_tensor_release(inputs[i]);
        }
    }
}

/* The element of a tensor that broadcasts to these coordinates. */
static int64_t at(neap_arg tensor, const int64_t *coordinates, int rank)
{
    const neap_spec *spec = neap_tensor_spec(tensor.as.tensor);
    int64_t position = 0;
    for (int i = 0; i < spec->rank; i++) {
        int64_t size = spec->shape[i];
        position = position * size + (size > 1 ? coordinates[rank - spec->rank + i] : 0);
    }
    return neap_tensor_get_int(tensor.as.tensor, position);
}

/* Factor X or W less its zero point, broadcast to `spec`. */
static int *centred(const trial *t, int factor, neap_spec spec)
{
    int *values = test_malloc((size_t)count_of(spec) * sizeof *values);
    for (int64_t i = 0, place[NEAP_MAX_RANK]; i < count_of(spec); i++) {
        coordinates_of(spec, i, place);
        values[i] = (int)(at(t->operands[factor], place, spec.rank) -
                          at(t->operands[X_ZERO + factor], place, spec.rank));
    }
    return values;
}

/* The product has the shape [outer, inner, rows, columns]. */
static void check_product(const trial *t, neap_spec result, int64_t depth)
{
    int64_t rows = result.shape[2], columns = result.shape[3];
    int *x = centred(t, X, SPEC(NEAP_I32, result.shape[0], result.shape[1], rows, depth));
    int *w = centred(t, W, SPEC(NEAP_I32, result.shape[0], result.shape[1], depth, columns));
    double *sums = new_values(result);
    for (int64_t i = 0; i < count_of(result); i++) {
        int64_t row = i / columns, sum = 0;
        for (int64_t k = 0; k < depth; k++) {
            sum +=
                (int64_t)x[row * depth + k] * w[(row / rows * depth + k) * columns + i % columns];
        }
        sums[i] = (int32_t)sum;
    }
    test_free(x);
    test_free(w);
    check(t, tensor_from(result, sums));
}

static int64_t maybe(int64_t size)
{
    return toss() ? size : 1;
}

/* Half of them are the zero point that needs no correction. */
static neap_arg zeros_for(neap_spec spec)
{
    return toss()                 ? bytes_of(spec, ANY)
           : spec.type == NEAP_U8 ? TENSOR("u8[]", 128)
                                  : TENSOR("i8[]", 0);
}

static void check_random_product(int64_t outer, int64_t inner, int64_t rows, int64_t depth,
                                 int64_t columns, filling fill)
{
    neap_spec x = SPEC(byte_type(), outer, maybe(inner), rows, depth);
    neap_spec w = SPEC(byte_type(), maybe(outer), inner, depth, columns);
    if (toss()) {
        x.shape[1] = inner;
        w.shape[1] = 1;
    }
    trial t = {"matmul_integer",
               {bytes_of(x, fill == SEVEN_BITS ? EXTREME : fill), bytes_of(w, fill),
                zeros_for(SPEC(x.type, maybe(x.shape[1]), maybe(rows), 1)),
                zeros_for(SPEC(w.type, maybe(w.shape[1]), 1, maybe(columns)))},
               .constants = (unsigned)(random_bits(&seed) >> 20 & 14) | (fill == SEVEN_BITS) << W};
    check_product(&t, SPEC(NEAP_I32, outer, inner, rows, columns), depth);
}

static void every_tile_and_remainder_is_exact(void **state)
{
    (void)state;
    for (int i = 0; i < 210; i++) {
        check_random_product(1, 1, 1 + i % 14, random_between(&seed, 1, 70), 1 + i / 3 + i % 3 * 31,
                             i % FILLINGS);
    }
}

static void batches_broadcast_on_either_side(void **state)
{
    (void)state;
    for (int i = 0; i < 90; i++) {
        check_random_product(maybe(2), 3, random_between(&seed, 1, 9), 4 * maybe(3) + toss(),
                             random_between(&seed, 1, 20), i % FILLINGS);
    }
}

static void passes_bands_and_blocks_join_up(void **state)
{
    (void)state;
    for (filling fill = 0; fill < FILLINGS; fill++) {
        check_random_product(1, 1, 13, 2100 + fill, 35, fill);
        check_random_product(1, 1, 1 + fill, 1100, 130, fill);
        check_random_product(1, 1, 151 + fill, 132 + fill, 129 + fill, fill);
        check_random_product(1, 1, 49 + fill, 531 + fill, 40 + fill, fill);
    }
}

/* 255 * 128 is the most that a pair of products can be and still fit in 16 bits. */
static void one_pair_of_weights_can_saturate(void **state)
{
    (void)state;
    static const int pairs[][2] = {{127, 1},   {127, 2}, {-128, 0},
                                   {-128, -1}, {65, 64}, {-128, -128}};
    for (int i = 0; i < 12; i++) {
        neap_spec spec = SPEC(NEAP_I8, 8, 70);
        double *w = new_values(spec);
        int64_t first = (4 + i / 6 * 2) * 70 + random_between(&seed, 0, 69);
        w[first] = pairs[i % 6][0];
        w[first + 70] = pairs[i % 6][1];
        trial t = {"matmul_integer",
                   {TENSOR("u8[1, 1, 7, 8]", 255), tensor_from(spec, w), TENSOR("u8[]", 0),
                    TENSOR("i8[]", 0)},
                   .constants = 14};
        check_product(&t, SPEC(NEAP_I32, 1, 1, 7, 70), 8);
    }
}

static void long_sums_wrap(void **state)
{
    (void)state;
    trial t = {"matmul_integer",
               {TENSOR("u8[1, 1, 1, 70000]", 255), TENSOR("i8[70000, 1]", -128), TENSOR("u8[]", 0),
                TENSOR("i8[]", 127)}};
    check(&t, TENSOR("i32[1, 1, 1, 1]", 4294967296.0 - 70000.0 * 255 * 255));
}

static neap_arg convolved(const trial *t, const test_window *window, int64_t groups)
{
    neap_spec image = *neap_tensor_spec(t->operands[X].as.tensor);
    neap_spec kernel = *neap_tensor_spec(t->operands[W].as.tensor),
              places = window_positions(window);
    neap_spec result = stacked(NEAP_I32, image.shape[0], kernel.shape[0], places);
    int64_t taps = count_of(window->kernel), pixels = count_of(window->image);
    int64_t filters = kernel.shape[0], channels = kernel.shape[1], count = count_of(places);
    int *x = centred(t, X, image), *w = centred(t, W, kernel);
    double *sums = new_values(result);
    for (int64_t link = 0, place[NEAP_MAX_RANK]; link < count * taps; link++) {
        tap_coordinates(window, places, link / taps, link % taps, place);
        int64_t pixel = position_of(window->image, place);
        for (int64_t plane = 0; pixel >= 0 && plane < image.shape[0] * filters; plane++) {
            int64_t group = plane / (filters / groups);
            for (int64_t c = 0; c < channels; c++) {
                sums[plane * count + link / taps] +=
                    x[(group * channels + c) * pixels + pixel] *
                    w[(plane % filters * channels + c) * taps + link % taps];
            }
        }
    }
    test_free(x);
    test_free(w);
    return tensor_from(result, sums);
}

static void check_layer(const test_window *window, int64_t groups, int64_t inputs, int64_t outputs,
                        filling fill)
{
    neap_spec x = stacked(byte_type(), maybe(2), groups * inputs, window->image);
    neap_spec w = stacked(byte_type(), groups * outputs, inputs, window->kernel);
    neap_spec w_zero = {w.type, w.rank, {maybe(w.shape[0]), 1, 1, 1, 1}};
    bool last = toss();
    trial t = {"conv_integer",
               {bytes_of(x, fill == SEVEN_BITS ? EXTREME : fill), bytes_of(w, fill),
                zeros_for(SPEC(x.type, 1)), zeros_for(w_zero)},
               (unsigned)(random_bits(&seed) >> 20 & 14) | (fill == SEVEN_BITS) << W,
               ITEMS(neap_arg, WINDOW_ATTRIBUTES(window), NAMED("group", INT(groups)),
                     NAMED("layout", TEXT(last ? "nhwc" : "nchw")))};
    neap_arg expected = convolved(&t, window, groups);
    t.operands[X] = last ? channels_last(t.operands[X]) : t.operands[X];
    check(&t, last ? channels_last(expected) : expected);
}

static void windows_and_groups_are_exact(void **state)
{
    (void)state;
    for (int i = 0; i < 120; i++) {
        test_window window = random_window(&seed);
        int64_t inputs = maybe(random_between(&seed, 2, 9));
        check_layer(&window, maybe(3), inputs, maybe(random_between(&seed, 2, 20)), i % FILLINGS);
    }
}

static void usual_layers_are_exact(void **state)
{
    (void)state;
    for (filling fill = 0; fill < FILLINGS; fill++) {
        test_window window = {SPEC(0, 13, 14), SPEC(0, 3, 3), {1, 1}, {1, 1}, {1, 1, 1, 1}};
        check_layer(&window, 1, 3, 17, fill);
        check_layer(&window, 1, 20, 66, fill);
        check_layer(&window, 19, 1, 1, fill);
        window = (test_window){SPEC(0, 9, 11), SPEC(0, 1, 1), {1, 1}, {1, 1}};
        check_layer(&window, 1, 24, 33, fill);
        check_layer(&window, 2, 8, 16, fill);
    }
}

/* The sum of 259 of the greatest terms is the first that f32 cannot hold. */
static void long_depthwise_sums_are_exact(void **state)
{
    (void)state;
    for (int64_t taps = 258; taps < 260; taps++) {
        char x[32], w[32];
        snprintf(x, sizeof x, "u8[1, 2, %d]", (int)taps);
        snprintf(w, sizeof w, "u8[2, 1, %d]", (int)taps);
        trial t = {"conv_integer",
                   {TENSOR(x, 255), TENSOR(w, 255), TENSOR("u8[]", 0), TENSOR("u8[]", 0)},
                   0,
                   ITEMS(neap_arg, NAMED("group", INT(2)))};
        check(&t, TENSOR("i32[1, 2, 1]", 255.0 * 255 * (double)taps));
    }
}

static void odd_zero_points_keep_their_meaning(void **state)
{
    (void)state;
    neap_arg x = TENSOR("u8[1, 2]", 5, 7), w = TENSOR("i8[2, 1]", 3, 4);
    assert_op(OP("matmul_integer", x, w, TENSOR("u8[1, 2]", 1, 2)), TENSOR("i32[1, 1]", 32));
    assert_op(OP("matmul_integer", x, w, TENSOR("i8[]", -3)), TENSOR("i32[1, 1]", 64));
    assert_op(OP("conv_integer", TENSOR("u8[1, 2, 1]", 5, 7), TENSOR("i8[1, 2, 2]", 9, 3, 9, 4),
                 TENSOR("i8[]", -3), NAMED("pads", INTS(1, 0))),
              TENSOR("i32[1, 1, 1]", 64));
}

static void empty_sums_are_zero(void **state)
{
    (void)state;
    assert_op(OP("matmul_integer", COUNTING("i8[9, 0]"), COUNTING("u8[0, 3]"), INT(5), INT(6)),
              TENSOR("i32[9, 3]", 0));
    assert_op(OP("matmul_integer", COUNTING("u8[9, 0]"), CONSTANT(COUNTING("i8[0, 3]")), INT(5)),
              TENSOR("i32[9, 3]", 0));
    assert_op(OP("conv_integer", COUNTING("u8[1, 0, 4]"), COUNTING("i8[2, 0, 3]"), INT(5)),
              TENSOR("i32[1, 2, 2]", 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tile_and_remainder_is_exact),
        cmocka_unit_test(batches_broadcast_on_either_side),
        cmocka_unit_test(passes_bands_and_blocks_join_up),
        cmocka_unit_test(one_pair_of_weights_can_saturate),
        cmocka_unit_test(long_sums_wrap),
        cmocka_unit_test(windows_and_groups_are_exact),
        cmocka_unit_test(usual_layers_are_exact),
        cmocka_unit_test(long_depthwise_sums_are_exact),
        cmocka_unit_test(odd_zero_points_keep_their_meaning),
        cmocka_unit_test(empty_sums_are_zero),
    };
    return cmocka_run_group_tests(tests, open_paths, close_paths);
}

#include "support/layers.h"

/* A convolution links a wide image, under the window, with a narrow one, at the window's positions.
 * The transposed one runs from the narrow to the wide, with the same weights. */
typedef struct layer {
    test_window window;
    neap_type type;
    int64_t batch, groups, wide_channels, narrow_channels; /* the channels of one group */
    bool transposed, is_winograd;
} layer;

static void add_link(const layer *l, neap_arg x, neap_arg w, int64_t position, int64_t tap,
                     double *sums)
{
    neap_spec positions = window_positions(&l->window);
    int64_t at[NEAP_MAX_RANK];
    tap_coordinates(&l->window, positions, position, tap, at);
    int64_t pixel = position_of(l->window.image, at);
    int64_t pixels = count_of(l->window.image), places = count_of(positions),
            taps = count_of(l->window.kernel);
    for (int64_t plane = 0; pixel >= 0 && plane < l->batch * l->groups * l->narrow_channels;
         plane++) {
        int64_t filter = plane % (l->groups * l->narrow_channels),
                narrow = plane * places + position;
        for (int64_t c = 0; c < l->wide_channels; c++) {
            int64_t wide = (plane / l->narrow_channels * l->wide_channels + c) * pixels + pixel;
            double weight = element_at(w, (filter * l->wide_channels + c) * taps + tap);
            sums[l->transposed ? wide : narrow] +=
                weight * element_at(x, l->transposed ? narrow : wide);
        }
    }
}

static void check_layer(const layer *l)
{
    const test_window *window = &l->window;
    neap_spec positions = window_positions(window);
    neap_spec wide = stacked(l->type, l->batch, l->groups * l->wide_channels, window->image);
    neap_spec narrow = stacked(l->type, l->batch, l->groups * l->narrow_channels, positions);
    neap_spec result = l->transposed ? wide : narrow;
    neap_arg x = random_of(l->transposed ? narrow : wide),
             bias = random_of(SPEC(l->type, result.shape[1]));
    neap_arg w = random_of(stacked(l->type, narrow.shape[1], l->wide_channels, window->kernel));

    double *sums = new_values(result);
    for (int64_t i = 0; i < count_of(result); i++) {
        sums[i] = element_at(bias, i / count_of(l->transposed ? window->image : positions) %
                                       result.shape[1]);
    }
    for (int64_t position = 0; position < count_of(positions); position++) {
        for (int64_t tap = 0; tap < count_of(window->kernel); tap++) {
            add_link(l, x, w, position, tap, sums);
        }
    }

    int rank = window->image.rank;
    int64_t unreached[3];
    for (int i = 0; i < rank; i++) {
        int64_t padded = window->image.shape[i] + window->pads[i] + window->pads[rank + i];
        unreached[i] = (padded - (window->kernel.shape[i] - 1) * window->dilations[i] - 1) %
                       window->strides[i];
    }
    const char *name = l->transposed ? "conv_transpose" : "conv";
    neap_arg last = l->transposed
                        ? NAMED("output_padding", int_list(unreached, (size_t)rank))
                        : NAMED("kernel_shape", int_list(window->kernel.shape, (size_t)rank));
    neap_arg group = NAMED("group", INT(l->groups));
    neap_arg got =
        run_op(OP(name, x, CONSTANT(w), bias, WINDOW_ATTRIBUTES(window), group, last)).items[0];
    assert_tensor(got, l->type == NEAP_F32 ? 5e-5 : 1e-12, tensor_from(result, sums));
    /* Only constant weights go through Winograd's transforms. */
    neap_arg nhwc = NAMED("layout", TEXT("nhwc"));
    assert_op(OP(name, channels_last(x), l->is_winograd ? CONSTANT(w) : w, bias,
                 WINDOW_ATTRIBUTES(window), group, last, nhwc),
              channels_last(got));
    if (l->is_winograd) {
        assert_op_near(OP(name, x, w, bias, WINDOW_ATTRIBUTES(window)), 1e-4, got);
    }
}

static void random_layers_match_the_reference(void **state)
{
    (void)state;
    static const int64_t channels[][3] = {{1, 3, 17}, {1, 9, 5}, {2, 3, 2}, {19, 1, 1}, {70, 1, 1},
                                          {3, 1, 2},  {2, 1, 9}, {1, 1, 1}, {3, 2, 1}};
    static const neap_type types[] = {NEAP_F32, NEAP_F32, NEAP_F64, NEAP_F32,
                                      NEAP_F32, NEAP_I32, NEAP_I64};
    uint64_t seed = 1;
    for (int i = 0; i < 126; i++) {
        const int64_t *c = channels[i % 9];
        check_layer(&(layer){random_window(&seed), types[i % 7], 1 + (i % 5 == 0), c[0], c[1], c[2],
                             i % 2});
    }
}

static void transposed_taps_reach_their_phases(void **state)
{
    (void)state;
    for (int64_t stride = 5; stride <= 12; stride++) {
        for (int64_t dilation = 2; dilation <= 9; dilation++) {
            test_window window = {
                SPEC(NEAP_F32, 70), SPEC(NEAP_F32, 6), {stride}, {dilation}, {stride - 4, 1}};
            check_layer(&(layer){window, NEAP_F32, 1, 1, 2, 2, .transposed = true});
        }
    }
}

static void deep_and_large_layers_are_cut_up(void **state)
{
    (void)state;
    test_window window = {SPEC(NEAP_F32, 6, 7), SPEC(NEAP_F32, 3, 3), {1, 1}, {1, 1}, {1, 1, 1, 1}};
    window.dilations[1] = 2;
    check_layer(&(layer){window, NEAP_F32, 1, 1, 140, 35});
    check_layer(&(layer){window, NEAP_F32, 1, 1, 60, 9});
    window.image = SPEC(NEAP_F32, 45, 43);
    check_layer(&(layer){window, NEAP_F32, 1, 1, 3, 8});
    check_layer(&(layer){window, NEAP_F32, 1, 17, 1, 1});
    window.dilations[1] = 1;
    for (int64_t width = 5; width < 16; width++) {
        window.image = SPEC(NEAP_F32, 4, width);
        check_layer(&(layer){window, NEAP_F32, 2, width % 2 ? 64 : 101, 1, 1});
    }
    for (int64_t channels = 1; channels <= 8; channels++) {
        window.image = SPEC(NEAP_F32, 3, 140 + channels);
        check_layer(&(layer){window, NEAP_F32, 1, channels, 1, 1});
    }
}

static void winograd_covers_every_remainder_and_border(void **state)
{
    (void)state;
    test_window window = {.kernel = SPEC(NEAP_F32, 3, 3), {1, 1}, {1, 1}};
    for (int64_t i = 0; i < 12; i++) {
        window.image = SPEC(NEAP_F32, 3 + i % 5, 3 + i);
        for (int side = 0; side < 4; side++) {
            window.pads[side] = (i + side * (i / 3)) % 4;
        }
        check_layer(
            &(layer){window, NEAP_F32, 1 + i % 2, 1, 8 + i, 1 + 3 * i, .is_winograd = true});
    }
    window.image = SPEC(NEAP_F32, 37, 41);
    check_layer(&(layer){window, NEAP_F32, 1, 1, 8, 17, .is_winograd = true});
    window = (test_window){SPEC(NEAP_F32, 3, 5), window.kernel, {1, 1}, {1, 1}, {1, 0, 1, 0}};
    check_layer(&(layer){window, NEAP_F32, 1, 1, 130, 257, .is_winograd = true});
}

static void empty_sizes_work(void **state)
{
    (void)state;
    test_window window = {SPEC(NEAP_F32, 4), SPEC(NEAP_F32, 3), {1}, {1}, {1, 1}};
    for (int transposed = 0; transposed < 2; transposed++) {
        check_layer(&(layer){window, NEAP_F32, 0, 1, 2, 3, transposed});
        check_layer(&(layer){window, NEAP_F32, 1, 1, 0, 3, transposed});
        check_layer(&(layer){window, NEAP_F32, 1, 1, 2, 0, transposed});
    }
    neap_arg none = COUNTING("f32[1, 1, 0]"), w = COUNTING("f32[1, 1, 3]");
    assert_op(OP("conv", none, w), none);
    assert_op(OP("conv", none, w, TENSOR("f32[1]", 7), NAMED("pads", INT(2))),
              TENSOR("f32[1, 1, 2]", 7));
}

static void padding_is_chosen_as_in_onnx(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[1, 1, 3]", 1, 2, 3), w = TENSOR("f32[1, 1, 2]", 1, 10);
    neap_arg upper = NAMED("auto_pad", TEXT("same_upper")),
             lower = NAMED("auto_pad", TEXT("same_lower"));
    assert_op(OP("conv", x, w, upper), TENSOR("f32[1, 1, 3]", 21, 32, 3));
    assert_op(OP("conv", x, w, lower), TENSOR("f32[1, 1, 3]", 10, 21, 32));
    assert_op(OP("conv", x, w, lower, NAMED("strides", INT(3))), TENSOR("f32[1, 1, 1]", 21));
    assert_op(OP("conv_transpose", x, w), TENSOR("f32[1, 1, 4]", 1, 12, 23, 30));
    assert_op(OP("conv_transpose", x, w, upper), TENSOR("f32[1, 1, 3]", 1, 12, 23));
    assert_op(OP("conv_transpose", x, w, lower), TENSOR("f32[1, 1, 3]", 12, 23, 30));
    assert_op(OP("conv_transpose", x, w, NAMED("output_shape", INT(3))),
              TENSOR("f32[1, 1, 3]", 12, 23, 30));
    assert_op(OP("conv_transpose", x, w, NAMED("output_shape", INTS(1, 1, 5))),
              TENSOR("f32[1, 1, 5]", 1, 12, 23, 30, 0));
}

static void quantised_padding_is_the_zero_point(void **state)
{
    (void)state;
    neap_arg x = TENSOR("u8[1, 1, 2]", 11, 255), w = TENSOR("i8[2, 1, 2]", 1, 2, -128, 127);
    neap_arg zeros = TENSOR("i8[2]", 0, 127), pads = NAMED("pads", INTS(1, 0));
    assert_op(OP("conv_integer", x, w, INT(10), zeros, pads),
              TENSOR("i32[1, 2, 2]", 2, 491, 0, -255));
    assert_op(OP("qlinear_conv", x, FLOAT(0.5), INT(10), w, TENSOR("f32[2]", 4, 1), zeros, FLOAT(2),
                 INT(100), TENSOR("i32[2]", 1, -8), pads),
              TENSOR("u8[1, 2, 2]", 103, 255, 98, 34));
}

static void mistakes_are_named(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[1, 2, 4, 4]"), w = COUNTING("f32[3, 2, 3, 3]");
    assert_op_fails(OP("conv", x, COUNTING("f32[3, 1, 3, 3]")), NEAP_ERROR_SHAPE,
                    "x has 2 channels");
    assert_op_fails(OP("conv", x, COUNTING("f32[3, 2, 3]")), NEAP_ERROR_SHAPE, "w ");
    assert_op_fails(OP("conv", x, w, COUNTING("f32[2]")), NEAP_ERROR_SHAPE, "each of 3 channels");
    assert_op_fails(OP("conv", x, w, NAMED("group", INT(0))), NEAP_ERROR_ARGUMENT, "group is 0");
    assert_op_fails(OP("conv", x, w, NAMED("strides", INT(0))), NEAP_ERROR_ARGUMENT,
                    "strides must be from 1");
    assert_op_fails(OP("conv", x, w, NAMED("pads", INTS(1, 1, 1))), NEAP_ERROR_ARGUMENT,
                    "pads has 3 numbers");
    assert_op_fails(OP("conv", x, w, NAMED("pads", INT(INT64_MAX))), NEAP_ERROR_ARGUMENT,
                    "pads must be from 0");
    assert_op_fails(OP("conv", x, w, NAMED("dilations", INT(2))), NEAP_ERROR_SHAPE,
                    "the window spans 5");
    assert_op_fails(OP("conv", x, w, NAMED("kernel_shape", INTS(3, 2))), NEAP_ERROR_SHAPE,
                    "kernel_shape has 2");
    assert_op_fails(OP("conv_transpose", x, COUNTING("f32[2, 1, 1, 1]"), NAMED("pads", INT(3))),
                    NEAP_ERROR_SHAPE, "the pads remove 6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_layers_match_the_reference),
        cmocka_unit_test(transposed_taps_reach_their_phases),
        cmocka_unit_test(deep_and_large_layers_are_cut_up),
        cmocka_unit_test(winograd_covers_every_remainder_and_border),
        cmocka_unit_test(empty_sizes_work),
        cmocka_unit_test(padding_is_chosen_as_in_onnx),
        cmocka_unit_test(quantised_padding_is_the_zero_point),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

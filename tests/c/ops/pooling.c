#include "base/element.h"
#include "support/layers.h"

#include <math.h>

typedef struct summary {
    double sum, count, greatest, index;
} summary;

static summary summarise(const test_window *window, neap_arg x, int64_t output)
{
    neap_spec positions = window_positions(window);
    summary s = {.greatest = -INFINITY, .index = -1};
    for (int64_t tap = 0; tap < count_of(window->kernel); tap++) {
        int64_t at[NEAP_MAX_RANK];
        tap_coordinates(window, positions, output % count_of(positions), tap, at);
        int64_t pixel = position_of(window->image, at);
        if (pixel < 0) {
            continue;
        }
        int64_t index = output / count_of(positions) * count_of(window->image) + pixel;
        double value = element_at(x, index);
        s.sum += value;
        s.count++;
        s.index = value > s.greatest ? (double)index : s.index;
        s.greatest = fmax(s.greatest, value);
    }
    return s;
}

static double lowest_of(neap_type type)
{
    return neap_type_is_float(type) ? -INFINITY : (double)np_type_lowest(type);
}

static void check_pools(const test_window *window, neap_type type, int64_t batch, int64_t channels)
{
    neap_arg x = random_of(stacked(type, batch, channels, window->image));
    neap_spec result = stacked(type, batch, channels, window_positions(window));
    neap_spec means = result, indices = result;
    means.type = neap_type_is_float(type) ? type : NEAP_F32;
    indices.type = NEAP_I64;
    double *greatest = new_values(result), *index = new_values(result);
    double *mean = new_values(result), *padded_mean = new_values(result);
    for (int64_t i = 0; i < count_of(result); i++) {
        summary s = summarise(window, x, i);
        greatest[i] = s.count > 0 ? s.greatest : lowest_of(type);
        index[i] = s.index;
        mean[i] = s.sum / s.count;
        padded_mean[i] = s.sum / (double)count_of(window->kernel);
    }
    neap_arg size = int_list(window->kernel.shape, (size_t)window->kernel.rank);
    assert_op(OP("max_pool", x, size, WINDOW_ATTRIBUTES(window)), tensor_from(result, greatest),
              tensor_from(indices, index));
    assert_op_near(OP("average_pool", x, size, WINDOW_ATTRIBUTES(window)), 1e-6,
                   tensor_from(means, mean));
    assert_op_near(OP("average_pool", channels_last(x), size, WINDOW_ATTRIBUTES(window),
                      NAMED("count_include_pad", BOOL(true)), NAMED("layout", TEXT("nhwc"))),
                   1e-6, channels_last(tensor_from(means, padded_mean)));
}

static void random_windows_match_the_reference(void **state)
{
    (void)state;
    static const int64_t channels[] = {1, 3, 16, 27, 70};
    static const neap_type types[] = {NEAP_F32, NEAP_F64, NEAP_F32, NEAP_U8,
                                      NEAP_F32, NEAP_I32, NEAP_I64};
    uint64_t seed = 2;
    for (int i = 0; i < 70; i++) {
        test_window window = random_window(&seed);
        check_pools(&window, types[i % 7], i % 3, channels[i % 5]);
    }
    test_window large = {
        SPEC(NEAP_F32, 61, 70), SPEC(NEAP_F32, 3, 3), {2, 2}, {1, 1}, {1, 1, 1, 1}};
    check_pools(&large, NEAP_F32, 1, 9);
}

static void ceil_mode_keeps_windows_that_start_on_the_input(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[1, 1, 4]", 3, 6, 9, 12), ceiling = NAMED("ceil_mode", BOOL(true));
    assert_op(OP("max_pool", x, INT(3), INT(2), ceiling), TENSOR("f32[1, 1, 2]", 9, 12));
    assert_op(OP("max_pool", x, INT(1), INT(2), ceiling), TENSOR("f32[1, 1, 2]", 3, 9));
    assert_op(OP("average_pool", x, INT(3), INT(2), INT(1), ceiling,
                 NAMED("count_include_pad", BOOL(true))),
              TENSOR("f32[1, 1, 3]", 3, 9, 6));
}

static void maxima_order_special_values(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[1, 1, 8]", NAN, 1, 1, NAN, -0.0, 0.0, -INFINITY, -INFINITY);
    assert_op(OP("max_pool", x, INT(2), INT(2)), TENSOR("f32[1, 1, 4]", NAN, NAN, 0.0, -INFINITY),
              TENSOR("i64[1, 1, 4]", 0, 3, 5, 6));
    assert_op(OP("max_pool", INT_TENSOR("i64[1, 1, 2]", INT64_MAX - 1, INT64_MAX - 2), INT(2)),
              INT_TENSOR("i64[1, 1, 1]", INT64_MAX - 1));
}

static void indices_follow_the_layout_and_storage_order(void **state)
{
    (void)state;
    neap_arg x = TENSOR("f32[1, 2, 2, 3]", 0, 0, 9, 0, 0, 0, 0, 0, 0, 0, 9, 0);
    assert_op(OP("max_pool", x, INTS(2, 3), NAMED("storage_order", INT(1))),
              TENSOR("f32[1, 2, 1, 1]", 9), TENSOR("i64[1, 2, 1, 1]", 4, 9));
    assert_op(OP("max_pool", channels_last(x), INTS(2, 3), NAMED("layout", TEXT("nhwc"))),
              TENSOR("f32[1, 1, 1, 2]", 9), TENSOR("i64[1, 1, 1, 2]", 4, 9));
}

static void global_pools_keep_the_rank(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[1, 2, 2, 3]");
    assert_op(OP("global_average_pool", x), TENSOR("f32[1, 2, 1, 1]", 2.5, 8.5));
    assert_op(OP("global_max_pool", x), TENSOR("f32[1, 2, 1, 1]", 5, 11));
    assert_op(OP("global_max_pool", x, TEXT("nhwc")), TENSOR("f32[1, 1, 1, 3]", 9, 10, 11));
}

static void mistakes_are_named(void **state)
{
    (void)state;
    neap_arg x = COUNTING("f32[1, 2, 4, 4]");
    assert_op_fails(OP("max_pool", x, INT(5)), NEAP_ERROR_SHAPE, "the window spans 5");
    assert_op_fails(OP("max_pool", x, INT(0)), NEAP_ERROR_ARGUMENT, "kernel_shape must be from 1");
    assert_op_fails(OP("max_pool", x, EMPTY_LIST), NEAP_ERROR_ARGUMENT, "kernel_shape is empty");
    assert_op_fails(OP("max_pool", x, INT(2), NAMED("storage_order", INT(2))), NEAP_ERROR_ARGUMENT,
                    "storage_order");
    assert_op_fails(OP("average_pool", COUNTING("f32[4, 4]"), INT(2)), NEAP_ERROR_SHAPE, "x ");
    assert_op_fails(OP("average_pool", TENSOR("bool[1, 1, 2]", 1), INT(2)), NEAP_ERROR_TYPE,
                    "bool");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_windows_match_the_reference),
        cmocka_unit_test(ceil_mode_keeps_windows_that_start_on_the_input),
        cmocka_unit_test(maxima_order_special_values),
        cmocka_unit_test(indices_follow_the_layout_and_storage_order),
        cmocka_unit_test(global_pools_keep_the_rank),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "ir/window.h"

static np_dim ceil_divide(np_builder *b, np_dim x, int64_t divisor)
{
    return np_dim_div(b, np_dim_add(b, x, np_dim_of(divisor - 1)), np_dim_of(divisor));
}

static np_dim count_windows(np_builder *b, np_dim input, const np_window_axis *axis, bool overhang)
{
    np_dim to_end = np_dim_add(b, input, axis->before);
    np_dim padded = np_dim_add(b, to_end, axis->after);
    np_dim slack = np_dim_sub(b, padded, np_dim_of(np_window_extent(axis)));
    if (!overhang) {
        return np_dim_add(b, np_dim_div(b, slack, np_dim_of(axis->stride)), np_dim_of(1));
    }
    np_dim count = np_dim_add(b, ceil_divide(b, slack, axis->stride), np_dim_of(1));
    return np_dim_min(b, count, ceil_divide(b, to_end, axis->stride));
}

np_shape np_window_result(np_builder *b, const np_value *x, const np_window *window, bool overhang,
                          np_dim channels)
{
    np_shape shape = {1, {x->shape.dims[0]}};
    for (int i = 0; i < window->rank; i++) {
        const np_window_axis *axis = &window->axes[i];
        np_dim input = x->shape.dims[i + 1];
        np_dim count = count_windows(b, input, axis, overhang);
        bool none = np_dim_surely_less(b, count, np_dim_of(1));
        if (none && !np_dim_is(input, 0)) {
            np_fail(b, NEAP_ERROR_SHAPE,
                    "the window spans %lld on spatial axis %d, but the input has %s there, padded "
                    "by %s and %s",
                    (long long)np_window_extent(axis), i, np_dim_text(b, input),
                    np_dim_text(b, axis->before), np_dim_text(b, axis->after));
        }
        np_shape_append(b, &shape, none ? np_dim_of(0) : count);
    }
    np_shape_append(b, &shape, channels);
    return shape;
}

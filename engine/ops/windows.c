#include "ops/windows.h"

bool np_channels_come_first(np_call *call)
{
    return np_choice(call, "layout") == 0;
}

np_value *np_channels_last(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_expect_rank(b, x, "x", 3, NP_MAX_WINDOW_RANK + 2);
    return np_channels_come_first(call) ? np_move_axis(b, x, 1, x->shape.rank - 1) : x;
}

np_value *np_restore_layout(np_builder *b, np_call *call, np_value *result)
{
    int last = result->shape.rank - 1;
    return np_channels_come_first(call) ? np_move_axis(b, result, last, 1) : result;
}

static int64_t bounded(np_builder *b, const char *name, int64_t number, int64_t least)
{
    if (number < least || number > NP_WINDOW_LIMIT) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "%s must be from %lld to %lld, not %lld", name,
                (long long)least, (long long)NP_WINDOW_LIMIT, (long long)number);
    }
    return number;
}

void np_read_per_axis(np_builder *b, np_call *call, const char *name, int count, int64_t least,
                      int64_t *numbers)
{
    np_int_list given = np_ints(call, name);
    if (given.count > 1 && given.count != count) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "%s has %d numbers, but %s takes %d", name, given.count,
                np_value_text(b, np_operand(call, "x")), count);
    }
    for (int i = 0; i < count; i++) {
        numbers[i] = given.count ? bounded(b, name, given.items[i % given.count], least) : least;
    }
}

np_window np_read_window(np_builder *b, np_call *call, int rank, const int64_t *sizes)
{
    int64_t strides[NP_MAX_WINDOW_RANK], dilations[NP_MAX_WINDOW_RANK];
    int64_t pads[2 * NP_MAX_WINDOW_RANK] = {0};
    np_read_per_axis(b, call, "strides", rank, 1, strides);
    np_read_per_axis(b, call, "dilations", rank, 1, dilations);
    if (np_choice(call, "auto_pad") == NP_AUTO_PAD_NOTSET) {
        np_read_per_axis(b, call, "pads", 2 * rank, 0, pads);
    }
    np_window window = {.rank = rank};
    for (int i = 0; i < rank; i++) {
        window.axes[i] =
            (np_window_axis){bounded(b, "a window's size", sizes[i], 1), strides[i], dilations[i],
                             np_dim_of(pads[i]), np_dim_of(pads[rank + i])};
    }
    return window;
}

void np_share_padding(np_builder *b, np_window_axis *axis, np_dim total, bool surplus_after)
{
    np_dim half = np_dim_div(b, np_dim_add(b, total, np_dim_of(!surplus_after)), np_dim_of(2));
    axis->before = np_dim_max(b, half, np_dim_of(0));
    axis->after = np_dim_sub(b, total, axis->before);
}

void np_pad_to_same(np_builder *b, np_call *call, const np_value *x, np_window *window)
{
    int mode = np_choice(call, "auto_pad");
    if (mode != NP_AUTO_PAD_SAME_UPPER && mode != NP_AUTO_PAD_SAME_LOWER) {
        return;
    }
    for (int i = 0; i < window->rank; i++) {
        np_window_axis *axis = &window->axes[i];
        np_dim input = x->shape.dims[i + 1], stride = np_dim_of(axis->stride);
        np_dim moves = np_dim_div(b, np_dim_sub(b, input, np_dim_of(1)), stride);
        np_dim reach =
            np_dim_add(b, np_dim_mul(b, moves, stride), np_dim_of(np_window_extent(axis)));
        np_dim total = np_dim_max(b, np_dim_sub(b, reach, input), np_dim_of(0));
        np_share_padding(b, axis, total, mode == NP_AUTO_PAD_SAME_UPPER);
    }
}

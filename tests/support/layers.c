#include "support/layers.h"

#include <stdlib.h>

int64_t count_of(neap_spec spec)
{
    int64_t count = 1;
    for (int i = 0; i < spec.rank; i++) {
        count *= spec.shape[i];
    }
    return count;
}

void coordinates_of(neap_spec spec, int64_t position, int64_t *coordinates)
{
    for (int i = spec.rank - 1; i >= 0; i--) {
        coordinates[i] = position % spec.shape[i];
        position /= spec.shape[i];
    }
}

int64_t position_of(neap_spec spec, const int64_t *coordinates)
{
    int64_t position = 0;
    for (int i = 0; i < spec.rank; i++) {
        if (coordinates[i] < 0 || coordinates[i] >= spec.shape[i]) {
            return -1;
        }
        position = position * spec.shape[i] + coordinates[i];
    }
    return position;
}

neap_arg random_of(neap_spec spec)
{
    char text[NEAP_SPEC_TEXT];
    neap_spec_format(&spec, text, sizeof text);
    return neap_type_is_float(spec.type) ? RANDOM(text, -1, 1) : RANDOM(text, 0, 100);
}

double *new_values(neap_spec spec)
{
    double *values = calloc((size_t)count_of(spec) + 1, sizeof(double));
    assert_non_null(values);
    return values;
}

neap_arg tensor_from(neap_spec spec, double *values)
{
    char text[NEAP_SPEC_TEXT];
    neap_spec_format(&spec, text, sizeof text);
    neap_arg tensor = tensor_of(text, values, (size_t)count_of(spec));
    free(values);
    return tensor;
}

neap_arg channels_last(neap_arg tensor)
{
    neap_spec from = *neap_tensor_spec(tensor.as.tensor), to = from;
    for (int i = 1; i < from.rank; i++) {
        to.shape[i] = from.shape[i + 1 < from.rank ? i + 1 : 1];
    }
    double *values = new_values(to);
    int64_t channels = from.shape[1], count = count_of(from);
    for (int64_t i = 0; i < count; i++) {
        int64_t pixels = count / from.shape[0] / channels;
        int64_t image = i / pixels / channels, channel = i / pixels % channels;
        values[(image * pixels + i % pixels) * channels + channel] = element_at(tensor, i);
    }
    return tensor_from(to, values);
}

test_window random_window(uint64_t *seed)
{
    int rank = (int)random_between(seed, 1, 3);
    test_window w = {.image.rank = rank, .kernel.rank = rank};
    for (int i = 0; i < rank; i++) {
        w.kernel.shape[i] = random_between(seed, 1, 5 - rank);
        w.strides[i] = random_between(seed, 1, 5 - rank);
        w.dilations[i] = random_between(seed, 1, 5 - rank);
        w.pads[i] = random_between(seed, 0, 4 - rank);
        w.pads[rank + i] = random_between(seed, 0, 4 - rank);
        w.image.shape[i] =
            (w.kernel.shape[i] - 1) * w.dilations[i] + random_between(seed, 1, 12 / rank);
    }
    return w;
}

neap_spec window_positions(const test_window *window)
{
    neap_spec positions = window->image;
    for (int i = 0; i < positions.rank; i++) {
        int64_t padded = positions.shape[i] + window->pads[i] + window->pads[positions.rank + i];
        int64_t reach = (window->kernel.shape[i] - 1) * window->dilations[i];
        positions.shape[i] = (padded - reach - 1) / window->strides[i] + 1;
    }
    return positions;
}

void tap_coordinates(const test_window *window, neap_spec positions, int64_t position, int64_t tap,
                     int64_t *at)
{
    int64_t within[NEAP_MAX_RANK] = {0};
    coordinates_of(positions, position, at);
    coordinates_of(window->kernel, tap, within);
    for (int i = 0; i < positions.rank; i++) {
        at[i] = at[i] * window->strides[i] + within[i] * window->dilations[i] - window->pads[i];
    }
}

neap_spec stacked(neap_type type, int64_t first, int64_t second, neap_spec spatial)
{
    neap_spec spec = {.type = type, .rank = spatial.rank + 2, .shape = {first, second}};
    for (int i = 0; i < spatial.rank; i++) {
        spec.shape[i + 2] = spatial.shape[i];
    }
    return spec;
}

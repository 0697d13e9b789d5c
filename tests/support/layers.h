/* For the tests of network layers: tensors whose shapes are computed, and the walks over them that
 * the references need. */
#ifndef TESTS_SUPPORT_LAYERS_H
#define TESTS_SUPPORT_LAYERS_H

#include "support/ops.h"

#define SPEC(element, ...)                                                   \
    ((neap_spec){.type = (element),                                          \
                 .rank = sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), \
                 .shape = {__VA_ARGS__}})

int64_t count_of(neap_spec spec);

/* Between a row-major position and its coordinates. A position outside the shape is -1. */
void coordinates_of(neap_spec spec, int64_t position, int64_t *coordinates);
int64_t position_of(neap_spec spec, const int64_t *coordinates);

/* Floats from -1 to 1, or integers from 0 to 100. */
neap_arg random_of(neap_spec spec);

/* Zeros, for a reference to fill; and the tensor that takes them over. */
double *new_values(neap_spec spec);
neap_arg tensor_from(neap_spec spec, double *values);

/* A copy with the second axis moved to the end. */
neap_arg channels_last(neap_arg tensor);

typedef struct test_window {
    neap_spec image, kernel; /* the spatial sizes alone */
    int64_t strides[3], dilations[3], pads[6];
} test_window;

/* Of rank 1 to 3, on an image in which it fits at least once without padding. */
test_window random_window(uint64_t *seed);

/* The spatial sizes of the result, rounded down. */
neap_spec window_positions(const test_window *window);

/* Fills `at` with where a tap of the window lies when that is at one of `positions`. */
void tap_coordinates(const test_window *window, neap_spec positions, int64_t position, int64_t tap,
                     int64_t *at);

#define WINDOW_ATTRIBUTES(window)                                                         \
    NAMED("strides", int_list((window)->strides, (size_t)(window)->kernel.rank)),         \
        NAMED("dilations", int_list((window)->dilations, (size_t)(window)->kernel.rank)), \
        NAMED("pads", int_list((window)->pads, 2 * (size_t)(window)->kernel.rank))

/* [first, second, spatial...] */
neap_spec stacked(neap_type type, int64_t first, int64_t second, neap_spec spatial);

#endif

/* The transforms of Winograd's minimal filtering, for 3 x 3 weights on f32. A tile of `side` by
 * `side` outputs takes (side + 2)^2 products, one at each position, where directly it takes 9 for
 * each output. The channels are contiguous, and `position_step` floats lie between positions. */
#ifndef NK_WINOGRAD_H
#define NK_WINOGRAD_H

#include <stdint.h>

#define NK_WINOGRAD_MOST_POSITIONS 36

/* Neighbouring tiles of one row. Steps count floats. */
typedef struct nk_winograd_run {
    const float *products;
    int64_t position_step;
    int64_t tile_step; /* whole vectors, and at most a panel */
    const float *bias; /* or NULL */
    float *result;
    int64_t pixel_step, row_step;
    int64_t height, width, channels; /* of the outputs that exist */
} nk_winograd_run;

typedef struct nk_winograd {
    /* From nine lines, one per tap, of `columns` floats. That is a number of whole vectors. */
    void (*weights)(float *to, int64_t position_step, const float *taps, int64_t columns);

    /* From one pixel per position. It writes whole vectors. */
    void (*input)(float *to, int64_t position_step, const float *const *pixels, int64_t channels);

    void (*output)(const nk_winograd_run *run);
} nk_winograd;

#endif

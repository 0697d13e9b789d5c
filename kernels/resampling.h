/* Weighted sums of neighbouring rows and columns. A sum begins with its first product and takes in
 * the others by FMA, in order. Elements are u8 or f32; u8 rounds to nearest and saturates. */
#ifndef NK_RESAMPLING_H
#define NK_RESAMPLING_H

#include "kernels/opcodes.h"
#include <stdint.h>

/* The elements that one element of the result comes from. */
typedef struct nk_window {
    int64_t first, count; /* at least one */
    int64_t weights;      /* where its own begin */
} nk_window;

typedef struct nk_taps {
    const nk_window *windows;
    const void *weights;
    int64_t widest; /* the largest count */
} nk_taps;

/* The rows that one row of the result comes from. */
typedef struct nk_blend {
    const void *first;
    const float *weights;
    int64_t count;
} nk_blend;

typedef struct nk_resample_format {
    nk_storage from, to;
    int64_t from_stride, to_stride; /* between rows, in elements */
} nk_resample_format;

#define NK_RESAMPLE_ROWS 16
#define NK_RESAMPLE_FEWEST 3 /* rows that are worth vectors */

/* With this many, a pixel fills vectors by itself. */
#define NK_RESAMPLE_MANY_CHANNELS 8

/* Up to NK_RESAMPLE_ROWS rows of the result, for some of its pixels. */
typedef struct nk_resample_tile {
    nk_resample_format format;
    const nk_blend *rows; /* each begins at pixel `source_first` */
    int row_count;
    int64_t source_first, source_count; /* all pixels that the windows touch */
    const nk_window *windows;           /* one per pixel of the tile */
    const float *weights;
    int64_t pixels, channels;
    void *to;

    /* For NK_RESAMPLE_ROWS floats per element of a row of the source and of the tile, and then
     * NK_RESAMPLE_SLACK bytes. One float per element is enough below NK_RESAMPLE_FEWEST rows,
     * and from NK_RESAMPLE_MANY_CHANNELS on. */
    float *scratch;
} nk_resample_tile;

#define NK_RESAMPLE_SLACK (32 * 1024)

typedef struct nk_resampling {
    /* `count` elements of one row. */
    void (*blend_rows)(const nk_resample_format *format, const nk_blend *row, void *to,
                       int64_t count);

    /* Down the columns and then along the rows. */
    void (*resample_tile)(const nk_resample_tile *tile);
} nk_resampling;

#endif

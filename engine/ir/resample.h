/* The resampling primitive, which resizes one axis or two neighbouring ones. */
#ifndef NP_IR_RESAMPLE_H
#define NP_IR_RESAMPLE_H

#include "ir/builder.h"
#include "kernels/resampling.h"

typedef enum np_resample_filter {
    NP_RESAMPLE_KEEP, /* leaves the axis as it is */
    NP_RESAMPLE_NEAREST,
    NP_RESAMPLE_BOX,
    NP_RESAMPLE_LINEAR,
    NP_RESAMPLE_CUBIC,
    NP_RESAMPLE_LANCZOS
} np_resample_filter;

/* Where an element of the result lies in the operand. These are ONNX's. */
typedef enum np_alignment {
    NP_HALF_PIXEL,
    NP_HALF_PIXEL_SYMMETRIC,
    NP_PYTORCH_HALF_PIXEL,
    NP_ALIGN_CORNERS,
    NP_ASYMMETRIC,
    NP_TF_HALF_PIXEL_FOR_NN,
    NP_TF_CROP_AND_RESIZE
} np_alignment;

typedef enum np_nearest_rule {
    NP_PREFER_FLOOR,
    NP_PREFER_CEIL,
    NP_ALWAYS_FLOOR,
    NP_ALWAYS_CEIL
} np_nearest_rule;

typedef struct np_resample_axis {
    int16_t filter, alignment, nearest_rule;
    bool antialias;       /* widens the filter when shrinking */
    bool exclude_outside; /* rather than repeat the edge */
    double cubic_a;

    /* The scale as a fraction, which keeps ties exact. Both are 0 for that of the sizes. */
    double scaled, unscaled;
    double crop_start, crop_end;
} np_resample_axis;

/* Where the width changes, more channels than this would make a tile outgrow the caches. */
#define NP_RESAMPLE_MOST_CHANNELS 1024

/* The operand is [planes, height, width, channels], and the result has another height and width.
 * Each is u8 or f32; or both are f64, and then the width is kept. An element is one chain of FMAs
 * down a column, in f32, and then one along the row. u8 rounds to nearest and saturates. */
typedef struct np_resample_details {
    np_resample_axis rows, columns;
} np_resample_details;

/* `axes` has one entry for each of x's. The result has x's type, rounded and saturated. */
np_value *np_resample(np_builder *b, np_value *x, const np_shape *shape,
                      const np_resample_axis *axes);

/* For an axis that goes from `size` to `new_size` elements, neither 0: where an element of the
 * result lies, and the one element nearest to that. */
double np_resample_position(const np_resample_axis *axis, int64_t size, int64_t new_size,
                            int64_t index);
int64_t np_resample_nearest(const np_resample_axis *axis, int64_t size, int64_t new_size,
                            int64_t index);

/* The weights of such an axis, as f32 or f64, for a back end. */
nk_taps np_resample_taps(np_region *region, const np_resample_axis *axis, int64_t size,
                         int64_t new_size, neap_type type);

#endif

/* The stencil primitive: a window that slides over the rows and columns of an image. */
#ifndef NP_IR_STENCIL_H
#define NP_IR_STENCIL_H

#include "ir/builder.h"

typedef enum np_border {
    NP_BORDER_REFLECT, /* without repeating the edge */
    NP_BORDER_EDGE,
    NP_BORDER_WRAP,
    NP_BORDER_CONSTANT /* zeros */
} np_border;

#define NP_BORDER_NAMES "reflect|edge|wrap|constant"

typedef enum np_stencil_kind {
    NP_STENCIL_SEPARABLE, /* `height` weights down the columns, then `width` along the rows */
    NP_STENCIL_DENSE,     /* height x width weights, row-major; a correlation */
    NP_STENCIL_MIN,       /* no weights */
    NP_STENCIL_MAX
} np_stencil_kind;

/* How the weights of one separable pass mirror about their middle. Mirrored taps are added or
 * subtracted before they are weighted, so this is part of the result's bits. */
typedef enum np_symmetry { NP_NO_SYMMETRY, NP_EVEN, NP_ODD } np_symmetry;

/* Result [y, x] covers rows from y - height / 2 and columns from x - width / 2. */
typedef struct np_stencil_details {
    int32_t kind;
    int32_t border;
    int32_t height, width;
    int32_t vertical_symmetry, horizontal_symmetry;
} np_stencil_details;

/* For each element of the result, over both passes where there are two. */
static inline double np_stencil_taps(const np_stencil_details *s)
{
    return s->kind == NP_STENCIL_DENSE ? (double)s->height * s->width
                                       : (double)s->height + s->width;
}

/* `x` is [H, W] or [H, W, C], and the result has its shape. It is f64 for f64, f16 for f16, and
 * otherwise f32; the primitive itself is f32 or f64 throughout. `weights` is NULL for MIN and MAX,
 * and may change between runs. */
np_value *np_stencil(np_builder *b, np_value *x, np_value *weights,
                     const np_stencil_details *details);

#endif

/* NumPy's notation for slices: "..., 0:3", "::-1", "2, None". */
#ifndef NP_OPS_SLICE_NOTATION_H
#define NP_OPS_SLICE_NOTATION_H

#include "graph/call.h"

typedef enum np_subscript_kind {
    NP_SUBSCRIPT_RANGE,
    NP_SUBSCRIPT_INDEX, /* in `start` */
    NP_SUBSCRIPT_NEW_AXIS,
    NP_SUBSCRIPT_ELLIPSIS
} np_subscript_kind;

typedef struct np_subscript {
    np_subscript_kind kind;
    bool has_start, has_stop;
    np_dim start, stop;
    int64_t step;
} np_subscript;

typedef NP_LIST(np_subscript) np_subscripts;

/* Each `?` stands for the next of `bounds`, which must all be used. There is at most one ellipsis.
 */
np_subscripts np_parse_subscripts(np_builder *b, const char *text, np_dim_list bounds);

#endif

/* The primitive that fails a run on a NaN or an infinity. */
#ifndef NP_IR_CHECK_H
#define NP_IR_CHECK_H

#include "ir/builder.h"

/* What an infinity means that none of the node's operands had. A NaN always fails. */
typedef enum np_new_infinity {
    NP_INFINITY_FAILS,
    NP_INFINITY_IS_SUSPECT, /* it fails if it reaches an output */
    NP_INFINITY_IS_MEANT
} np_new_infinity;

/* The operands are the values to check, and then an i64 that only orders the checks. Then comes the
 * finding of each of the node's operands that may hold infinities, and after it that operand
 * itself, if the node works on it element by element. The result is a finding. */
typedef struct np_check_details {
    int32_t infinity;
    int32_t is_output;
} np_check_details;

enum { NP_CHECKED, NP_CHECK_BEFORE, NP_CHECK_SOURCES };

/* Where a value's infinities come from. */
typedef struct np_check_finding {
    const np_origin *origin; /* NULL if it has none */
    bool is_suspect;
    double number;
    int rank;
    int64_t position[NEAP_MAX_RANK];
} np_check_finding;

/* The first of the float elements from `first` up to `end` that is not finite, or `end`. */
int64_t np_first_not_finite(const void *elements, neap_type type, int64_t first, int64_t end);

#endif

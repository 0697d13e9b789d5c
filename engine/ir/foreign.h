/* Primitives that a host's back end runs as one. The details are a chain of these links, and the
 * operands are those of the links in turn, without the results that they pass on. */
#ifndef NP_IR_FOREIGN_H
#define NP_IR_FOREIGN_H

#include "ir/conv.h"
#include "ir/pool.h"
#include "ir/reduce.h"

/* All in whole words, in which a range fills in its sizes. */
typedef struct np_link_tensor {
    int64_t type, rank;
    np_dim shape[NEAP_MAX_RANK];
} np_link_tensor;

typedef struct np_link {
    const np_origin *origin;
    int64_t kind, operand_count;
    int64_t passed_operands; /* a bit for each that is the result of the link before */
    np_link_tensor passed, result;
    union {
        np_map_details map;
        np_reduce_details reduce;
        np_conv_details conv;
        np_pool_details pool;
    } details;
} np_link;

static inline size_t np_link_count(size_t details_size)
{
    return details_size / sizeof(np_link);
}

#endif

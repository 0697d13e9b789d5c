/* The lower of the two levels: primitives, each with one result. A value is both. */
#ifndef NP_IR_VALUE_H
#define NP_IR_VALUE_H

#include "base/tensor.h"
#include "ir/dim.h"
#include "kernels/opcodes.h"

/* X(kind, name). Those from REDUCE on run as stages of their own, and each has a header in this
 * folder with its details and its constructor. */
#define NP_PRIMITIVES(X)                                                             \
    X(INPUT, input)       /* np_source */                                            \
    X(PARAM, param)       /* np_source */                                            \
    X(STATE, state)       /* np_source: among the builder's states */                \
    X(SIZES, sizes)       /* an np_dim for each element */                           \
    X(CONSTANT, constant) /* `data` */                                               \
    X(VIEW, view)         /* np_view_details */                                      \
    X(INDEX, index)       /* each element is its own row-major position */           \
    X(MAP, map)           /* np_map_details; the operands have the result's shape */ \
    X(GATHER, gather)     /* a table of any shape, and positions in it */            \
    X(CONCAT, concat)     /* np_concat_details */                                    \
    X(REDUCE, reduce)                                                                \
    X(STENCIL, stencil)                                                              \
    X(POOL, pool)                                                                    \
    X(MATMUL, matmul)                                                                \
    X(CONV, conv)                                                                    \
    X(INTEGER_MATMUL, integer_matmul)                                                \
    X(INTEGER_CONV, integer_conv)                                                    \
    X(RECURRENT, recurrent)                                                          \
    X(SCATTER, scatter)                                                              \
    X(SCAN, scan)                                                                    \
    X(TOP_K, top_k)                                                                  \
    X(FFT, fft)                                                                      \
    X(RESAMPLE, resample)                                                            \
    X(CALLBACK, callback)                                                            \
    X(FILTER, filter)                                                                \
    X(DELAY, delay)                                                                  \
    X(FIR, fir)                                                                      \
    X(BLOCKS, blocks)                                                                \
    X(POLYPHASE, polyphase)                                                          \
    X(CHECK, check)                                                                  \
    X(FOREIGN, foreign)   /* primitives that a host's back end runs as one */        \
    X(TRANSFER, transfer) /* this and the next are only ever stages */               \
    X(WAIT, wait)

typedef enum np_primitive {
#define NP_ENUMERATE(kind, name) NP_##kind,
    NP_PRIMITIVES(NP_ENUMERATE)
#undef NP_ENUMERATE
        NP_PRIMITIVE_COUNT
} np_primitive;

/* The user's node that a primitive or step came from. */
typedef struct np_origin {
    neap_site site;
    const char *operation; /* or "input", "param", "state", "constant", "dimension", "output" */
} np_origin;

typedef struct np_source {
    int64_t port;
} np_source;

/* Element [i, j, ...] is the operand's row-major element offset + i * strides[0] + ... */
typedef struct np_view_details {
    np_dim offset;
    np_dim strides[NEAP_MAX_RANK];
} np_view_details;

typedef enum np_rounding {
    NP_ROUND_ZERO,
    NP_ROUND_NEAREST,
    NP_ROUND_DOWN,
    NP_ROUND_UP
} np_rounding;

/* One scalar operation on element types. NK_CONVERT is `cast`. */
typedef struct np_map_details {
    int32_t opcode;
    int16_t rounding;
    int16_t saturate;
    np_dim bound; /* of NK_CHECK_INDEX */
} np_map_details;

typedef struct np_concat_details {
    int64_t axis;
} np_concat_details;

typedef struct np_value {
    np_primitive kind;
    neap_type type;
    np_shape shape;
    int operand_count;
    struct np_value **operands;
    const void *details;
    size_t details_size;
    const np_origin *origin;
    size_t id; /* its place in the builder's list, after all its operands */
    int64_t most_elements;
    int target; /* that computes it; 0 is the CPU */

    bool is_ranged;           /* its shape or details depend on the sizes of a range */
    bool stands_for_constant; /* a plan for one shape would have folded it */

    const void *data; /* a constant's row-major elements */

    /* Set while a constant may still take the type of the tensor beside it: its exact numbers, as
     * f64, i64 or bool. Until then its own type is f32, i64 or bool. */
    const neap_tensor *literal;

    /* The elements of a small integer value, where they follow from shapes and constants. */
    const np_dim *contents;

    /* For the pass in progress. */
    struct np_value *replacement;
    struct np_value *copy; /* NULL outside an evaluation */
    size_t uses;
    bool is_watched; /* a tap or a check needs it, which is not among its uses */
} np_value;

#define NP_MAX_CONTENTS 32

const char *np_primitive_name(np_primitive kind);

#endif

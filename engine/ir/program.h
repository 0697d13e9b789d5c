/* A scalar program: typed SSA that computes one column of a map from its streams. */
#ifndef NP_IR_PROGRAM_H
#define NP_IR_PROGRAM_H

#include "ir/value.h"

#define NP_MAX_STREAMS 128
#define NP_MAX_CHANNELS 4

typedef enum np_stream_role {
    NP_STREAM_READ,
    NP_STREAM_WRITE,
    NP_STREAM_COUNTER, /* a position without memory, for NK_INDEX */
    NP_STREAM_TABLE    /* a whole buffer, for NK_GATHER */
} np_stream_role;

/* How a program walks one buffer. Channel c of column i is element i * column_stride + c. */
typedef struct np_stream {
    np_stream_role role;
    nk_storage storage;
    int64_t column_stride; /* in elements; 0 or negative too, unless it is written */

    /* 1, or 2 to 4 and then equal to column_stride. All channels of a read stream exist, even those
     * that are not loaded, and all channels of a written one are stored. */
    int channels;
    int64_t table_count; /* at least 1 */
} np_stream;

typedef struct np_instruction {
    nk_opcode opcode;
    nk_lane lane;    /* of the result, or of the stored value */
    int operands[3]; /* earlier instructions */
    int stream;      /* of LOAD, STORE, INDEX and GATHER */
    int64_t immediate;
    bool varies; /* from column to column; otherwise once per row is enough */
    const np_origin *origin;
} np_instruction;

static inline bool np_has_stream(nk_opcode opcode)
{
    return opcode >= NK_LOAD && opcode <= NK_GATHER;
}

/* From one column to the next; for a counter, in positions. */
static inline int64_t np_column_bytes(const np_stream *stream)
{
    return stream->column_stride *
           (stream->role == NP_STREAM_COUNTER ? 1 : nk_storage_size(stream->storage));
}

/* One that takes dozens of instructions. */
static inline bool np_is_maths_function(nk_opcode opcode)
{
    return opcode >= NK_ATAN2 || opcode == NK_POW;
}

/* No instruction is dead or repeated, and the stores come last. A written stream may be the same
 * memory as a read stream that walks it in the same way. */
typedef struct np_program {
    const np_instruction *instructions;
    int instruction_count;
    const np_stream *streams;
    int stream_count;
} np_program;

#endif

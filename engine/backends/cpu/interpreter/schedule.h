/* A scalar program as a list of kernel calls over tiles. A tile is part of one row, or several
 * whole short rows end to end. What does not vary along a row is computed once for each row, or
 * once for the call if the streams that it comes from stand still. */
#ifndef NP_BACKENDS_CPU_INTERPRETER_SCHEDULE_H
#define NP_BACKENDS_CPU_INTERPRETER_SCHEDULE_H

#include "backends/cpu/map_code.h"
#include "kernels/elementwise.h"

#define NP_TILE_MOST_ROWS (NK_UNIFORM_BYTES / 8)

typedef enum np_action_kind {
    NP_ACTION_MAP,
    NP_ACTION_MATHS_F32,
    NP_ACTION_MATHS_F64,
    NP_ACTION_LOAD,
    NP_ACTION_STORE,
    NP_ACTION_COUNT,
    NP_ACTION_GATHER,
    NP_ACTION_CHECK,
    NP_ACTION_SPREAD /* makes a value of each row an operand for the tile */
} np_action_kind;

/* Values are numbered. The scratch begins with an nk_operand for each, which says where it is now.
 */
typedef struct np_action {
    np_action_kind kind;
    nk_opcode opcode; /* of a map kernel */
    int result;       /* a load has one for each channel, counting up from this */
    int operands[NP_MAX_CHANNELS];
    int stream;  /* that it uses or, for a kernel, may write straight into; or -1 */
    bool direct; /* the stream's elements are lanes side by side, so they need no copy */
    nk_lane lane, operand_lane;
    size_t homes[NP_MAX_CHANNELS]; /* of the results, in the scratch */
    int64_t immediate;
    uint64_t sources; /* the np_stream_bit() of each stream that it depends on */
    const np_origin *origin;
    union {
        nk_map_kernel map;
        void (*f32)(float *out, const float *a, const float *b, int64_t count);
        void (*f64)(double *out, const double *a, const double *b, int64_t count);
        nk_transfer transfer;
        nk_gather gather;
    } kernel;
} np_action;

typedef struct np_tile_stream {
    int64_t stride, column_bytes; /* for a counter, both are in positions */
    int64_t table_count;
    int channels;
} np_tile_stream;

/* If these two are the same memory, going without copies would overwrite what is still needed. */
typedef struct np_hazard {
    int written, read;
} np_hazard;

typedef struct np_schedule {
    const nk_elementwise *kernels;
    np_action *row_actions, *tile_actions;
    int row_action_count, tile_action_count;
    const nk_operand *constants; /* the first values */
    int constant_count;
    const np_tile_stream *streams;
    int stream_count;
    const np_hazard *hazards;
    int hazard_count;
    uint64_t row_sources; /* of all row actions */
    uint64_t fetched;     /* the streams whose next tile is fetched ahead */
    int64_t tile;         /* lanes */
    bool joins_rows;
} np_schedule;

/* Streams that share a bit can only make each other's actions run more often. */
static inline uint64_t np_stream_bit(int stream)
{
    return (uint64_t)1 << stream % 64;
}

/* The operands may repeat. */
static inline int np_action_operands(const np_action *action)
{
    return action->kind == NP_ACTION_LOAD || action->kind == NP_ACTION_COUNT ? 0 : NP_MAX_CHANNELS;
}

static inline int np_action_results(const np_schedule *schedule, const np_action *action)
{
    return action->kind == NP_ACTION_LOAD ? schedule->streams[action->stream].channels
                                          : action->kind != NP_ACTION_STORE;
}

void np_schedule_run(const np_map_code *code, np_map_call *call);

#endif

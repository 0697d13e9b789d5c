/* What fusion hands to a back end: stages over buffers, with every size a number. Until
 * then, those of a plan for a range hold the codes of expressions. */
#ifndef NP_RUNTIME_STAGE_H
#define NP_RUNTIME_STAGE_H

#include "ir/program.h"
#include "runtime/apart.h"

typedef enum np_buffer_kind {
    NP_BUFFER_TEMPORARY,
    NP_BUFFER_INPUT,
    NP_BUFFER_PARAM,
    NP_BUFFER_OUTPUT,
    NP_BUFFER_CONSTANT,
    NP_BUFFER_STATE, /* live, or its successor */
    NP_BUFFER_FAULTS /* a device's np_fault_record */
} np_buffer_kind;

/* A run finds a buffer's address in its slot. Only alignment to the element is promised. */
typedef struct np_buffer {
    np_buffer_kind kind;
    int slot;
    int target; /* in whose memory it is */
    size_t port;
    int64_t bytes;
    int64_t most_bytes;    /* at any size of a range */
    const void *data;      /* of a constant, readable while planning; or of `sizes` */
    const np_value *sizes; /* that a range's plan writes here, as a param of its own */

    /* For fusion and the memory planner. */
    const struct np_stage *last_reader, *last_writer;
    int writers;
    bool varies; /* with the inputs, and not just with params */

    const np_origin *origin; /* of the value that fusion put here, or NULL */
    np_apart apart;
} np_buffer;

/* A strided tensor in a buffer. Offset and strides count elements. */
typedef struct np_access {
    np_buffer *buffer;
    neap_type type;
    int rank;
    int64_t shape[NEAP_MAX_RANK];
    int64_t strides[NEAP_MAX_RANK];
    int64_t offset;
} np_access;

#define NP_MAX_LOOPS 12

/* Where a program's stream starts, and how each loop moves it, in elements. */
typedef struct np_walk {
    np_buffer *buffer; /* NULL for a counter */
    int64_t offset;
    int64_t strides[NP_MAX_LOOPS];
} np_walk;

/* What all the sizes of a nest share, in a plan for a range. */
typedef struct np_nest_range {
    int64_t most_iterations;
    bool changes_program; /* a stride along the columns, or the size of a table, is ranged */
    np_program program;   /* as fusion made it */
    void *notes;          /* the back end's own, on that very program */
} np_nest_range;

/* A program in a nest of at least two loops. The last one walks the columns. */
typedef struct np_loop_nest {
    np_program program;
    int depth;
    int64_t extents[NP_MAX_LOOPS];
    np_walk *walks;       /* one per stream */
    np_nest_range *range; /* or NULL */
} np_loop_nest;

/* Fused maps, or one other primitive. Its result is never empty, though an operand may be. */
typedef struct np_stage {
    np_primitive kind;
    const np_origin *origin;
    size_t position; /* among the plan's stages */
    int target;

    np_loop_nest *nest;                 /* of NP_MAP */
    NP_LIST(const np_origin *) members; /* of the values in that, for a survey or a partition */

    const void *details;
    size_t details_size;
    np_access *operands; /* row-major, unless the back end said that it takes their strides */
    int operand_count;
    np_access result; /* row-major from offset 0, and apart from every operand */

    /* A map that reads each element of the result once, along its rows. Nothing else reads a
     * transient result, so it needs no buffer. */
    const struct np_stage *epilogue;
    bool is_transient;
} np_stage;

typedef enum np_group_kind {
    NP_GROUP_SINGLE,
    NP_GROUP_ROW,  /* maps and reductions that each turn row y of their operands into row y */
    NP_GROUP_BAND, /* the same with stencils, which also read the rows around y */
    NP_GROUP_TILE  /* a stage and its epilogue */
} np_group_kind;

/* Stages that become one step. The `inner` buffers are used by nothing else, so a few of their rows
 * at a time are enough. */
typedef struct np_group {
    np_group_kind kind;
    np_stage **stages;
    int stage_count;
    int64_t rows;
    np_buffer **inner;
    int inner_count;
} np_group;

int64_t np_access_count(const np_access *access);
int64_t np_access_bytes(const np_access *access);
bool np_access_is_dense(const np_access *access);

int64_t np_nest_iterations(const np_loop_nest *nest);

/* If a stream reads across its columns with a long stride, but along `loop` with that of a pixel at
 * most, either way: that stride. Otherwise 0. */
int64_t np_nest_crossing_step(const np_loop_nest *nest, int stream, int loop);

/* Whether that step is 1. */
bool np_nest_crosses(const np_loop_nest *nest, int stream, int loop);

/* A loop that some stream crosses in that way, or -1. Such a nest is best walked in square tiles.
 */
int np_nest_crossed_loop(const np_loop_nest *nest);

/* Whether two streams touch the same bytes of their buffers in each iteration. */
bool np_nest_walks_alike(const np_loop_nest *nest, int stream, int other);

void np_stage_replace(np_stage *stage, const np_buffer *old, np_buffer *replacement);

/* Calls `visit` on each buffer that the stage reads or writes, perhaps more than once. */
void np_stage_visit(const np_stage *stage,
                    void (*visit)(void *user, np_buffer *buffer, bool writes), void *user);

#endif

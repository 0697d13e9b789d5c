/* A scalar program made runnable. The interpreter and generated code share one calling convention.
 */
#ifndef NP_BACKENDS_CPU_MAP_CODE_H
#define NP_BACKENDS_CPU_MAP_CODE_H

#include "runtime/backend.h"

typedef struct np_stream_cursor {
    union {
        char *address;    /* of row 0, column 0, channel 0; or of a table */
        int64_t position; /* of a counter */
    } at;
    int64_t row_step; /* bytes to the next row; for a counter, positions */
} np_stream_cursor;

/* A block of at least one row and one column. The code may change every field. It touches no byte
 * of a stream outside the block, and only needs addresses aligned to their element. */
typedef struct np_map_call {
    int64_t rows, columns;
    char *scratch; /* aligned to NP_ALIGNMENT */
    np_fault *fault;
    np_stream_cursor streams[NP_MAX_STREAMS];
} np_map_call;

typedef struct np_map_code {
    void (*run)(const struct np_map_code *code, np_map_call *call);
    const void *state;
    size_t scratch_bytes;
} np_map_code;

/* What the calls will look like, for choosing tiles and unrolling. They are only hints. */
typedef struct np_map_hints {
    int64_t columns;
    int64_t elements; /* rows times columns in a whole run */

    /* Other code will read these streams, one bit each, `lookahead` columns on. Fetching that while
     * this code computes hides the wait. */
    uint64_t prefetched;
    int64_t lookahead;
} np_map_hints;

/* Both keep what they need of `program` in the sink's `keep` region. */
void np_interpret(np_sink *sink, const np_program *program, np_map_hints hints, np_map_code *code);

/* Whether code can be generated for this program on the context's instruction set. */
bool np_jit_supports(const neap_context *context, const np_program *program);

/* False where the interpreter is the faster of the two. */
bool np_jit_helps(np_map_hints hints);

/* Replaces `code`, made by np_interpret(), with generated code once np_jit_finish() has succeeded.
 * `code` must stay where it is, and its scratch_bytes may grow at once. */
void np_jit_add(np_sink *sink, const np_program *program, np_map_hints hints, np_map_code *code);

/* Makes all of the plan's generated code executable. If the system refuses, it returns false and
 * the interpreter stays in place. */
bool np_jit_finish(np_sink *sink);

#endif
